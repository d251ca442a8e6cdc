#pragma once

#include <glib.h>

#define FLAME_N_HUES 23

/* A name's place on the colour wheel, in degrees: the same in every run, view and export. */
static inline guint
flame_name_get_hue (const char *name)
{
  /* The multiplication sets apart names that differ only in their last letter. */
  guint step = (g_str_hash (name) * 0x9e3779b1u >> 16) % FLAME_N_HUES;

  /* From orange to purple: red is kept for what went wrong. */
  return 24 + 296 * step / (FLAME_N_HUES - 1);
}
