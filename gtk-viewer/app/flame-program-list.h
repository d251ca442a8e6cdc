#pragma once

#include <gtk/gtk.h>

#include "libflame/collect/flame-programs.h"

/* The programs that can be attached to, kept up to date while it is on the screen. "chosen" gives
 * a FlameProgram. */
#define FLAME_TYPE_PROGRAM_LIST (flame_program_list_get_type ())
G_DECLARE_FINAL_TYPE (FlameProgramList, flame_program_list, FLAME, PROGRAM_LIST, GtkBox)

/* "editor (4711)". */
char *flame_program_format_title (const FlameProgram *program);
