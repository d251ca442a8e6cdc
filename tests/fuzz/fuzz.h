#pragma once

#include <glib.h>
#include <stdint.h>

/* The name of the target, since one program serves for all formats. */
#define FUZZ_TARGET (g_getenv ("FUZZ_TARGET"))

/* What each target defines. It is called by libFuzzer, or by replay.c; it aborts on a fault, and
 * otherwise returns 0. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
