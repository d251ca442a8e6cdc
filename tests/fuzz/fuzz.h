#pragma once

#include <glib.h>
#include <stdint.h>

/* What each target defines. It is called by libFuzzer, or by replay.c; it aborts on a fault, and
 * otherwise returns 0. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
