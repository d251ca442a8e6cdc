#pragma once

#include "libflame/formats/io/flame-output.h"

/* The JSON that page.js shows, safe inside a script element. @filter, which may be
 * NULL, chooses the table's rows. */
void flame_page_data_write (FlameProfile *profile, const char *filter, FlameOutput *output);
