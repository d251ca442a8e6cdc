#pragma once

#include <gtk/gtk.h>

#include "gtk-viewer/layout/flame-box.h"
#include "libflame/analysis/flame-frame-times.h"

/* Draws boxes and text for one widget. */
typedef struct _FlamePainter FlamePainter;

typedef enum
{
  FLAME_INK_TEXT,
  FLAME_INK_DIM_TEXT,
  FLAME_INK_FAINT,
  FLAME_INK_LINE,
  FLAME_INK_WASH, /* a faint background */
  FLAME_INK_ACCENT,
  FLAME_INK_ACCENT_WASH,
  FLAME_INK_NEUTRAL, /* a box with no name, or several */
  FLAME_INK_MUTED,   /* a box that a search has not found */
  FLAME_INK_GOOD,
  FLAME_INK_BAD,
  FLAME_INK_BAD_WASH,
  FLAME_INK_PHASES, /* add a FlamePhase to it */
  FLAME_N_INKS = FLAME_INK_PHASES + FLAME_N_PHASES,
} FlameInk;

FlamePainter *flame_painter_new (GtkWidget *widget);
void flame_painter_free (FlamePainter *self);

int flame_painter_get_row_height (FlamePainter *self);

/* Later calls draw into @snapshot. */
void flame_painter_begin (FlamePainter *self, GtkSnapshot *snapshot);

const GdkRGBA *flame_painter_get_ink (FlamePainter *self, FlameInk ink);

/* The same for a name in every profile. A sampled function is paler than a scope. */
const GdkRGBA *
flame_painter_get_name_color (FlamePainter *self, const char *name, gboolean is_function);

/* From -1, much faster, through 0 to 1, much slower. */
const GdkRGBA *flame_painter_get_change_color (FlamePainter *self, double change);

void flame_painter_fill (FlamePainter *self, FlameInk ink, graphene_rect_t rect);
void flame_painter_outline (FlamePainter *self, FlameInk ink, graphene_rect_t rect, float width);

/* One line at the left of @rect, ellipsized to fit. Returns the width that it took. */
float
flame_painter_write (FlamePainter *self, FlameInk ink, graphene_rect_t rect, const char *string);

/* With @label and the duration, as far as they fit. */
void flame_painter_draw_box (FlamePainter *self,
                             const FlameBox *box,
                             const GdkRGBA *color,
                             const char *label);

/* Colourless, so that it is not taken for a scope; with no @label, only a line. */
void flame_painter_draw_gap (FlamePainter *self, const FlameBox *box, const char *label);

/* Underlines as much of a box as its share of time that was not spent computing. */
void flame_painter_draw_waiting (FlamePainter *self, const FlameBox *box);

static inline graphene_rect_t
flame_rect (float x, float y, float width, float height)
{
  return (graphene_rect_t){ { x, y }, { width, height } };
}
