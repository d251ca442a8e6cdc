/* Draws boxes and text in the colours of a widget's theme, and caches shaped text. */

#include "gtk-viewer/canvas/flame-painter.h"

#include <math.h>

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-describe.h"
#include "libflame/analysis/flame-hue.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/model/flame-profile-private.h"

#define N_HUES 360
#define N_CHANGE_STEPS 8
#define MAX_CACHED_TEXTS 4096
#define ROW_PADDING 5
#define TEXT_MARGIN 4
#define MIN_LABELED_WIDTH 30
#define MIN_HINTED_WIDTH 240
#define MIN_DURATION_WIDTH 64
#define TOOTH_SIZE 4
#define WAITING_BAR_HEIGHT 3

/* A line of text that has been shaped once, and can be cut to any width without shaping it
 * again. */
typedef struct
{
  GskRenderNode *node; /* NULL if the text is blank */
  GArray *edges;       /* float: where it may be cut, from left to right */
  float width;
} Text;

struct _FlamePainter
{
  GtkWidget *widget;
  GtkSnapshot *snapshot;

  guint font_serial;
  int text_height;
  GHashTable *texts[2]; /* in FLAME_INK_TEXT and FLAME_INK_DIM_TEXT */

  GdkRGBA inks[FLAME_N_INKS];
  GdkRGBA hues[N_HUES];
  GdkRGBA pale_hues[N_HUES];
  GdkRGBA changes[2 * N_CHANGE_STEPS + 1];
};

static void
text_free (gpointer data)
{
  Text *text = data;

  g_clear_pointer (&text->node, gsk_render_node_unref);
  g_array_unref (text->edges);
  g_free (text);
}

FlamePainter *
flame_painter_new (GtkWidget *widget)
{
  FlamePainter *self = g_new0 (FlamePainter, 1);

  self->widget = widget;
  for (guint i = 0; i < G_N_ELEMENTS (self->texts); i++)
    self->texts[i] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, text_free);
  return self;
}

void
flame_painter_free (FlamePainter *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->texts); i++)
    g_hash_table_unref (self->texts[i]);
  g_free (self);
}

static void
forget_texts (FlamePainter *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->texts); i++)
    g_hash_table_remove_all (self->texts[i]);
}

int
flame_painter_get_row_height (FlamePainter *self)
{
  guint serial = pango_context_get_serial (gtk_widget_get_pango_context (self->widget));

  if (serial != self->font_serial)
    {
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (self->widget, "Xg");

      pango_layout_get_pixel_size (layout, NULL, &self->text_height);
      self->font_serial = serial;
      forget_texts (self);
    }

  return self->text_height + ROW_PADDING;
}

static GdkRGBA
fade (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

/* Boxes are pale under dark text and deep under light text, so that the theme's text is legible. */
static GdkRGBA
make_fill (float hue_degrees, float strength, gboolean dark)
{
  GdkRGBA color = { .alpha = 1 };

  gtk_hsv_to_rgb (hue_degrees / 360, strength * (dark ? 0.52f : 0.38f),
                  dark ? 0.36f + 0.12f * strength : 0.86f + 0.08f * strength, &color.red,
                  &color.green, &color.blue);
  return color;
}

static void
mix_colors (FlamePainter *self, GdkRGBA text)
{
  gboolean dark = 0.3 * text.red + 0.59 * text.green + 0.11 * text.blue > 0.5;
  GdkRGBA *phases = &self->inks[FLAME_INK_PHASES];

  self->inks[FLAME_INK_TEXT] = text;
  self->inks[FLAME_INK_DIM_TEXT] = fade (text, 0.68f);
  self->inks[FLAME_INK_FAINT] = fade (text, 0.3f);
  self->inks[FLAME_INK_LINE] = fade (text, 0.14f);
  self->inks[FLAME_INK_WASH] = fade (text, 0.05f);
  self->inks[FLAME_INK_MUTED] = fade (text, 0.1f);
  self->inks[FLAME_INK_NEUTRAL] = make_fill (220, 0.3f, dark);
  self->inks[FLAME_INK_GOOD] = make_fill (140, 0.9f, dark);
  self->inks[FLAME_INK_BAD] = dark ? (GdkRGBA){ 0.72f, 0.2f, 0.2f, 1 } : make_fill (2, 1.4f, dark);
  self->inks[FLAME_INK_BAD_WASH] = fade (self->inks[FLAME_INK_BAD], 0.35f);
  phases[FLAME_PHASE_DELAY] = make_fill (36, 1.7f, dark);
  phases[FLAME_PHASE_UPDATE] = make_fill (150, 1.3f, dark);
  phases[FLAME_PHASE_LAYOUT] = make_fill (285, 1.1f, dark);
  phases[FLAME_PHASE_PAINT] = make_fill (208, 1.5f, dark);
  phases[FLAME_PHASE_OTHER] = self->inks[FLAME_INK_FAINT];

  for (guint i = 0; i < N_HUES; i++)
    {
      self->hues[i] = make_fill (i, 1, dark);
      self->pale_hues[i] = fade (make_fill (i, 0.7f, dark), 0.4f);
    }

  /* Blue and red, which colour-blind eyes tell apart. */
  for (int i = -N_CHANGE_STEPS; i <= N_CHANGE_STEPS; i++)
    self->changes[i + N_CHANGE_STEPS] =
        make_fill (i < 0 ? 212 : 2, i != 0 ? 0.25f + 1.15f * ABS (i) / N_CHANGE_STEPS : 0, dark);
}

void
flame_painter_begin (FlamePainter *self, GtkSnapshot *snapshot)
{
  GdkRGBA text;

  self->snapshot = snapshot;
  flame_painter_get_row_height (self);

  flame_compat_get_color (self->widget, &text);
  if (!gdk_rgba_equal (&text, &self->inks[FLAME_INK_TEXT]))
    {
      mix_colors (self, text);
      forget_texts (self);
    }

  flame_compat_get_accent (self->widget, &self->inks[FLAME_INK_ACCENT]);
  self->inks[FLAME_INK_ACCENT_WASH] = fade (self->inks[FLAME_INK_ACCENT], 0.16f);
}

const GdkRGBA *
flame_painter_get_ink (FlamePainter *self, FlameInk ink)
{
  return &self->inks[ink];
}

const GdkRGBA *
flame_painter_get_name_color (FlamePainter *self, const char *name, gboolean is_function)
{
  if (*name == '\0' || g_str_equal (name, FLAME_NAME_PROFILER))
    return &self->inks[FLAME_INK_NEUTRAL];

  return &(is_function ? self->pale_hues : self->hues)[flame_name_get_hue (name)];
}

const GdkRGBA *
flame_painter_get_change_color (FlamePainter *self, double change)
{
  return &self->changes[N_CHANGE_STEPS + lround (CLAMP (change, -1, 1) * N_CHANGE_STEPS)];
}

void
flame_painter_fill (FlamePainter *self, FlameInk ink, graphene_rect_t rect)
{
  if (rect.size.width > 0 && rect.size.height > 0)
    gtk_snapshot_append_color (self->snapshot, &self->inks[ink], &rect);
}

void
flame_painter_outline (FlamePainter *self, FlameInk ink, graphene_rect_t rect, float width)
{
  const GdkRGBA color = self->inks[ink];
  GskRoundedRect outline;

  /* Wide enough to be seen around the narrowest box. */
  graphene_rect_inset (&rect, MIN (0, floorf (rect.size.width / 2) - width), 0);
  gsk_rounded_rect_init_from_rect (&outline, &rect, 0);
  gtk_snapshot_append_border (self->snapshot, &outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ color, color, color, color });
}

static Text *
shape_text (FlamePainter *self, FlameInk ink, const char *string)
{
  g_autofree char *line = flame_shorten (string);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (self->widget, line);
  g_autoptr (PangoLayoutIter) iter = pango_layout_get_iter (layout);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  Text *text = g_new0 (Text, 1);

  text->edges = g_array_new (FALSE, FALSE, sizeof (float));
  do
    {
      PangoRectangle cluster;

      pango_layout_iter_get_cluster_extents (iter, NULL, &cluster);
      text->width = PANGO_PIXELS (cluster.x + cluster.width);
      g_array_append_val (text->edges, text->width);
    }
  while (pango_layout_iter_next_cluster (iter));

  gtk_snapshot_append_layout (snapshot, layout, &self->inks[ink]);
  text->node = gtk_snapshot_free_to_node (snapshot);
  return text;
}

static const Text *
get_text (FlamePainter *self, FlameInk ink, const char *string)
{
  Text *text = g_hash_table_lookup (self->texts[ink], string);

  if (text == NULL)
    {
      text = shape_text (self, ink, string);
      g_hash_table_insert (self->texts[ink], g_strdup (string), text);
    }

  return text;
}

static void
put_text (FlamePainter *self, const Text *text, graphene_point_t origin)
{
  if (text->node == NULL)
    return;

  gtk_snapshot_save (self->snapshot);
  gtk_snapshot_translate (self->snapshot, &origin);
  gtk_snapshot_append_node (self->snapshot, text->node);
  gtk_snapshot_restore (self->snapshot);
}

float
flame_painter_write (FlamePainter *self, FlameInk ink, graphene_rect_t rect, const char *string)
{
  graphene_point_t origin = {
    rect.origin.x,
    rect.origin.y + floorf ((rect.size.height - self->text_height) / 2),
  };
  const Text *ellipsis;
  const Text *text;
  float room;

  g_assert (ink < G_N_ELEMENTS (self->texts));

  if (g_hash_table_size (self->texts[ink]) > MAX_CACHED_TEXTS)
    g_hash_table_remove_all (self->texts[ink]);

  text = get_text (self, ink, string);
  if (text->width <= rect.size.width)
    {
      put_text (self, text, origin);
      return text->width;
    }

  ellipsis = get_text (self, ink, "…");
  room = rect.size.width - ellipsis->width;
  rect.size.width = 0;
  for (guint i = 0; i < text->edges->len && g_array_index (text->edges, float, i) <= room; i++)
    rect.size.width = g_array_index (text->edges, float, i);

  if (rect.size.width > 0)
    {
      gtk_snapshot_push_clip (self->snapshot, &rect);
      put_text (self, text, origin);
      gtk_snapshot_pop (self->snapshot);
      origin.x += rect.size.width;
      put_text (self, ellipsis, origin);
    }

  return room + ellipsis->width;
}

/* A torn edge, to the right of @rect. */
static void
draw_teeth (FlamePainter *self, const graphene_rect_t *rect, const GdkRGBA *color)
{
  for (int y = 0; y < (int) rect->size.height; y++)
    {
      int length = ABS (y % (2 * TOOTH_SIZE) - TOOTH_SIZE);

      if (length > 0)
        gtk_snapshot_append_color (
            self->snapshot, color,
            &GRAPHENE_RECT_INIT (rect->origin.x + rect->size.width, rect->origin.y + y, length, 1));
    }
}

static void
write_in_box (FlamePainter *self, const FlameBox *box, graphene_rect_t rect, const char *label)
{
  g_autofree char *duration = NULL;
  float taken;

  graphene_rect_inset (&rect, TEXT_MARGIN, 0);
  if (*label == '[' && get_text (self, FLAME_INK_TEXT, label)->width > rect.size.width)
    label = flame_name_skip_prefix (label);

  taken = flame_painter_write (self,
                               box->kind == FLAME_BOX_GAP || box->name & FLAME_FUNCTION
                                   ? FLAME_INK_DIM_TEXT
                                   : FLAME_INK_TEXT,
                               rect, label);
  if (rect.size.width - taken < MIN_DURATION_WIDTH)
    return;

  duration = flame_format_duration (box->duration_ns);
  rect.origin.x += taken + 2 * TEXT_MARGIN;
  rect.size.width -= taken + 2 * TEXT_MARGIN;
  flame_painter_write (self, FLAME_INK_DIM_TEXT, rect, duration);
}

void
flame_painter_draw_box (FlamePainter *self,
                        const FlameBox *box,
                        const GdkRGBA *color,
                        const char *label)
{
  graphene_rect_t rect = box->rect;

  /* A line of background parts it from its neighbours. */
  if (box->kind != FLAME_BOX_MERGED && rect.size.width > FLAME_BOX_MIN_WIDTH)
    rect.size.width--;

  if ((box->flags & FLAME_EVENT_UNFINISHED) && rect.size.width > 2 * TOOTH_SIZE)
    {
      rect.size.width -= TOOTH_SIZE;
      draw_teeth (self, &rect, color);
    }

  gtk_snapshot_append_color (self->snapshot, color, &rect);
  if (box->kind != FLAME_BOX_MERGED && rect.size.width >= MIN_LABELED_WIDTH)
    write_in_box (self, box, rect, label);
  else if (rect.size.width >= MIN_HINTED_WIDTH && rect.size.height >= self->text_height)
    {
      graphene_rect_inset (&rect, TEXT_MARGIN, 0);
      flame_painter_write (self, FLAME_INK_DIM_TEXT, rect, _ ("many; zoom in to see them"));
    }
}

void
flame_painter_draw_gap (FlamePainter *self, const FlameBox *box, const char *label)
{
  graphene_rect_t rect = box->rect;

  rect.size.width--;
  if (label == NULL)
    {
      rect.origin.y += floorf (rect.size.height / 2);
      rect.size.height = 1;
      flame_painter_fill (self, FLAME_INK_LINE, rect);
      return;
    }

  flame_painter_fill (self, FLAME_INK_WASH, rect);
  if (rect.size.width >= get_text (self, FLAME_INK_DIM_TEXT, label)->width + 2 * TEXT_MARGIN)
    write_in_box (self, box, rect, label);
}

void
flame_painter_draw_waiting (FlamePainter *self, const FlameBox *box)
{
  graphene_rect_t rect = box->rect;

  if (box->kind != FLAME_BOX_SINGLE || box->cpu_ns >= box->duration_ns)
    return;

  rect.size.width = floor ((rect.size.width - 1) * (1 - (double) box->cpu_ns / box->duration_ns));
  rect.origin.y += rect.size.height - WAITING_BAR_HEIGHT;
  rect.size.height = WAITING_BAR_HEIGHT;
  flame_painter_fill (self, FLAME_INK_DIM_TEXT, rect);
}
