#pragma once

/* The files of functions that an interpreter runs. */

#include <glib.h>

/* @file as the interpreter has it, which for GJS is a URI. */
char *flame_script_get_path (const char *file);

/* Whether it belongs to the language or its binding, and not to the application. */
gboolean flame_script_is_system (const char *path);
