#pragma once

#include "demo-image.h"

/* Has a worker process find out how large @image is as a PNG. The result is text, as "412 kB". */
void demo_encoder_measure_async (const DemoImage *image,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
char *demo_encoder_measure_finish (GAsyncResult *result, GError **error);

/* What that process runs. Returns its exit status. */
int demo_encoder_main (void);
