#pragma once

#include <glib.h>

/* A name's place on the colour wheel, in degrees: the same in every run, view and export. */
static inline guint
flame_name_get_hue (const char *name)
{
  /* The multiplication sets apart names that differ only in their last letter. */
  return (guint64) (g_str_hash (name) * 0x9e3779b1u) * 360 >> 32;
}
