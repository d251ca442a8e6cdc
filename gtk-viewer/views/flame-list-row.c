/* One row of a FlameList. It draws its cells itself, which is far cheaper than a widget for each.
 */

#include "gtk-viewer/views/flame-list-row.h"

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"

#define DIM_ALPHA 0.6f
#define BAR_ALPHA 0.25f
#define ARROW_WIDTH 16
#define MAX_INDENT_STEP 12
#define MAX_INDENT_SHARE 0.55 /* of the first cell */
#define BAR_HEIGHT 3

G_DEFINE_FINAL_TYPE (FlameListRow, flame_list_row, GTK_TYPE_WIDGET)

static void
set_look (FlameListRow *self, FlameRowLook look)
{
  FlameRowLook old = self->look;
  g_autofree char *old_emphasis = old.emphasis;

  self->look = look;
  if (g_strcmp0 (old_emphasis, look.emphasis) != 0)
    g_clear_object (&self->layouts[0]);
  if (self->layouts[0] == NULL || old.branch != look.branch || old.depth != look.depth ||
      old.indent != look.indent || old.weight != look.weight)
    gtk_widget_queue_draw (GTK_WIDGET (self));

  if (old.depth != look.depth && look.depth == 0)
    gtk_accessible_reset_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LEVEL);
  else if (old.depth != look.depth)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LEVEL,
                                    look.depth, -1);

  if (old.branch == look.branch)
    return;

  g_clear_object (&self->arrow);
  if (look.branch < FLAME_BRANCH_CLOSED)
    gtk_accessible_reset_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED);
  else
    gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED,
                                 look.branch == FLAME_BRANCH_OPEN, -1);
}

void
flame_list_row_fill (FlameListRow *self, char **texts, guint n_texts, FlameRowLook look)
{
  g_autoptr (GString) description = g_string_new (NULL);

  set_look (self, look);
  for (guint i = 0; i < n_texts; i++)
    {
      const char *title = self->cells[i].title;

      if (g_strcmp0 (self->texts[i], texts[i]) != 0)
        {
          g_clear_object (&self->layouts[i]);
          gtk_widget_queue_draw (GTK_WIDGET (self));
        }

      g_free (self->texts[i]);
      self->texts[i] = texts[i];
      if (i > 0 && texts[i] != NULL && *texts[i] != '\0')
        g_string_append_printf (description, "%s%s%s%s", description->len > 0 ? "; " : "",
                                title != NULL ? title : "", title != NULL ? " " : "", texts[i]);
    }

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, texts[0],
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description->str, -1);
}

void
flame_list_row_set_selected (FlameListRow *self, gboolean selected)
{
  if (selected)
    gtk_widget_set_state_flags (GTK_WIDGET (self), GTK_STATE_FLAG_SELECTED, FALSE);
  else
    gtk_widget_unset_state_flags (GTK_WIDGET (self), GTK_STATE_FLAG_SELECTED);

  gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_SELECTED, selected, -1);
}

static gboolean
is_rtl (FlameListRow *self)
{
  return gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;
}

/* How much of the first cell comes before its text. A deep tree takes smaller steps. */
static int
get_indent (FlameListRow *self)
{
  if (self->look.branch == FLAME_BRANCH_NONE)
    return 0;
  return ARROW_WIDTH + (int) MIN ((self->look.depth - 1.0) * MAX_INDENT_STEP,
                                  self->look.indent * self->cells[0].width * MAX_INDENT_SHARE);
}

static int
get_arrow_x (FlameListRow *self)
{
  const FlameCell *cell = &self->cells[0];

  return cell->x +
         (is_rtl (self) ? cell->width - get_indent (self) : get_indent (self) - ARROW_WIDTH);
}

gboolean
flame_list_row_has_arrow_at (FlameListRow *self, double x)
{
  return self->look.branch >= FLAME_BRANCH_CLOSED && x >= get_arrow_x (self) - ARROW_WIDTH / 4.0 &&
         x < get_arrow_x (self) + ARROW_WIDTH;
}

/* A short name may also be a part of a longer word. */
static const char *
find_word (const char *text, const char *word)
{
  gsize length = strlen (word);

  for (const char *start = text; length > 0 && (start = strstr (start, word)) != NULL; start++)
    if ((start == text || start[-1] == ' ') && strchr (" ;,", start[length]) != NULL)
      return start;
  return NULL;
}

static PangoLayout *
create_layout (FlameListRow *self, guint index)
{
  const FlameCell *cell = &self->cells[index];
  const char *text = self->texts[index];
  const char *slash = cell->is_path ? strrchr (text, '/') : NULL;
  const char *emphasis = index == 0 ? self->look.emphasis : NULL;
  const char *start = emphasis != NULL ? find_word (text, emphasis) : NULL;
  PangoLayout *layout =
      gtk_widget_create_pango_layout (GTK_WIDGET (self), slash != NULL ? slash + 1 : text);
  g_autoptr (PangoAttrList) attributes = NULL;

  pango_layout_set_auto_dir (layout, FALSE);
  if (!cell->wraps)
    {
      pango_layout_set_ellipsize (layout,
                                  cell->is_path ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
      return layout;
    }

  attributes = flame_sentence_make_attributes (text);
  if (start != NULL)
    {
      PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);

      bold->start_index = start - text;
      bold->end_index = bold->start_index + strlen (emphasis);
      pango_attr_list_insert (attributes, bold);
    }

  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_attributes (layout, attributes);
  return layout;
}

/* A new width makes Pango shape the text again, so one line is given none while it fits. */
static PangoLayout *
get_layout (FlameListRow *self, guint index)
{
  const FlameCell *cell = &self->cells[index];
  int room = MAX (1, cell->width - (index == 0 ? get_indent (self) : 0));
  PangoLayout *layout;
  int width = 0;

  if (self->layouts[index] == NULL)
    self->layouts[index] = create_layout (self, index);

  layout = self->layouts[index];
  if (!cell->wraps)
    pango_layout_get_pixel_size (layout, &width, NULL);
  if (cell->wraps || width > room || pango_layout_get_width (layout) >= 0)
    pango_layout_set_width (layout, room * PANGO_SCALE);
  return layout;
}

static gboolean
shows_cell (FlameListRow *self, guint index)
{
  return self->texts[index] != NULL && self->cells[index].width > 0;
}

int
flame_list_row_measure_text (FlameListRow *self)
{
  int total = self->cells[0].y;

  for (guint i = 0; i < FLAME_MAX_CELLS; i++)
    if (shows_cell (self, i) && self->cells[i].wraps)
      {
        int height;

        pango_layout_get_pixel_size (get_layout (self, i), NULL, &height);
        total += self->cells[i].y + height;
      }

  return total;
}

static void
put_layout (FlameListRow *self,
            GtkSnapshot *snapshot,
            PangoLayout *layout,
            graphene_point_t origin,
            gboolean is_dim)
{
  GdkRGBA color;

  flame_compat_get_color (GTK_WIDGET (self), &color);
  color.alpha *= is_dim ? DIM_ALPHA : 1;

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &origin);
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
draw_arrow (FlameListRow *self, GtkSnapshot *snapshot)
{
  const char *closed = is_rtl (self) ? "◂" : "▸";

  if (self->arrow == NULL)
    self->arrow = gtk_widget_create_pango_layout (
        GTK_WIDGET (self), self->look.branch == FLAME_BRANCH_OPEN ? "▾" : closed);

  put_layout (self, snapshot, self->arrow,
              GRAPHENE_POINT_INIT (get_arrow_x (self) + ARROW_WIDTH / 4.0f, self->cells[0].y),
              TRUE);
}

static void
draw_bar (FlameListRow *self, GtkSnapshot *snapshot)
{
  const FlameCell *cell = &self->cells[0];
  int width = MAX (1, (int) (self->look.weight * cell->width));
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  GdkRGBA color;

  flame_compat_get_color (GTK_WIDGET (self), &color);
  color.alpha *= cell->wraps ? BAR_ALPHA : BAR_ALPHA / 2;
  gtk_snapshot_append_color (
      snapshot, &color,
      &GRAPHENE_RECT_INIT (cell->x + (is_rtl (self) ? cell->width - width : 0),
                           cell->wraps ? height - 2 * BAR_HEIGHT : 0, width,
                           cell->wraps ? BAR_HEIGHT : height));
}

static void
flame_list_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FlameListRow *self = FLAME_LIST_ROW (widget);
  int top = 0;

  if (self->look.branch >= FLAME_BRANCH_CLOSED)
    draw_arrow (self, snapshot);
  if (self->look.weight > 0)
    draw_bar (self, snapshot);

  for (guint i = 0; i < FLAME_MAX_CELLS; i++)
    if (shows_cell (self, i))
      {
        const FlameCell *cell = &self->cells[i];
        PangoLayout *layout = get_layout (self, i);
        int indent = i == 0 ? get_indent (self) : 0;
        PangoRectangle extents;
        int x;

        pango_layout_get_pixel_extents (layout, NULL, &extents);
        x = cell->is_figure != is_rtl (self) ? cell->width - indent - extents.width : indent;
        put_layout (self, snapshot, layout,
                    GRAPHENE_POINT_INIT (cell->x + x - extents.x, top + cell->y),
                    cell->is_dim || self->look.is_dim);
        if (cell->wraps)
          top += cell->y + extents.height;
      }
}

/* The whole text of a cell that shows only a part of it. */
static gboolean
flame_list_row_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
  FLAME_PROFILER_SCOPE ();
  FlameListRow *self = FLAME_LIST_ROW (widget);

  for (guint i = 0; i < FLAME_MAX_CELLS; i++)
    {
      const FlameCell *cell = &self->cells[i];

      if (self->layouts[i] != NULL && *self->texts[i] != '\0' && x >= cell->x &&
          x < cell->x + cell->width &&
          (cell->is_path || pango_layout_is_ellipsized (self->layouts[i])))
        {
          gtk_tooltip_set_text (tooltip, self->texts[i]);
          return TRUE;
        }
    }

  return FALSE;
}

static void
flame_list_row_finalize (GObject *object)
{
  FlameListRow *self = FLAME_LIST_ROW (object);

  for (guint i = 0; i < FLAME_MAX_CELLS; i++)
    {
      g_free (self->texts[i]);
      g_clear_object (&self->layouts[i]);
    }

  g_clear_object (&self->arrow);
  g_free (self->look.emphasis);

  G_OBJECT_CLASS (flame_list_row_parent_class)->finalize (object);
}

static void
flame_list_row_class_init (FlameListRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_list_row_finalize;
  widget_class->snapshot = flame_list_row_snapshot;
  widget_class->query_tooltip = flame_list_row_query_tooltip;

  gtk_widget_class_set_activate_signal (widget_class,
                                        g_signal_new ("activate", G_TYPE_FROM_CLASS (klass),
                                                      G_SIGNAL_ACTION | G_SIGNAL_RUN_LAST, 0, NULL,
                                                      NULL, NULL, G_TYPE_NONE, 0));
  gtk_widget_class_set_css_name (widget_class, "row");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST_ITEM);
}

static void
flame_list_row_init (FlameListRow *self)
{
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "activatable");
}
