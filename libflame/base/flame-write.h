#pragma once

#include <glib.h>

/* Writes all of @data, and returns 0 or the errno of the failure. A closed pipe and a limit on file
 * size are such failures: their signals never reach the application. Safe in a forked child. */
int flame_write_all (int fd, gconstpointer data, gsize size);
