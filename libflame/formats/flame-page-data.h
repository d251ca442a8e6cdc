#pragma once

#include "libflame/formats/flame-output.h"

/* The JSON that the script in page/ shows, safe inside a script element. @filter, which may be
 * NULL, chooses the table's rows. */
void flame_page_data_write (FlameProfile *profile, const char *filter, FlameOutput *output);
