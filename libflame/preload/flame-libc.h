#pragma once

/* Gives the stub's stand-ins for libc the probe's functions, which it looks up through @library. */
void flame_libc_connect (void *library);
