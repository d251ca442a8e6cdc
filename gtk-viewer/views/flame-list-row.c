/* One row of a FlameList. It draws its cells itself, which is far cheaper than a widget for each.
 */

#include "gtk-viewer/views/flame-list-row.h"

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/document/flame-tasks.h"

#define DIM_ALPHA 0.6f

G_DEFINE_FINAL_TYPE (FlameListRow, flame_list_row, GTK_TYPE_WIDGET)

void
flame_list_row_set_texts (FlameListRow *self, char **texts, guint n_texts)
{
  g_autoptr (GString) description = g_string_new (NULL);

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

/* A new width makes Pango shape the text again, so one line is given none while it fits. */
static PangoLayout *
get_layout (FlameListRow *self, guint index)
{
  const FlameCell *cell = &self->cells[index];
  const char *slash = cell->is_path ? strrchr (self->texts[index], '/') : NULL;
  PangoLayout *layout = self->layouts[index];
  int width = 0;

  if (layout == NULL)
    {
      layout = self->layouts[index] = gtk_widget_create_pango_layout (
          GTK_WIDGET (self), slash != NULL ? slash + 1 : self->texts[index]);
      pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
      pango_layout_set_auto_dir (layout, FALSE);
      pango_layout_set_ellipsize (layout,
                                  cell->is_path ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
    }

  if (cell->n_lines == 1)
    pango_layout_get_pixel_size (layout, &width, NULL);
  if (cell->n_lines > 1 || width > cell->width || pango_layout_get_width (layout) >= 0)
    pango_layout_set_width (layout, cell->width * PANGO_SCALE);

  pango_layout_set_height (layout, -cell->n_lines);
  return layout;
}

static void
flame_list_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FlameListRow *self = FLAME_LIST_ROW (widget);
  gboolean is_rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;

  for (guint i = 0; i < FLAME_MAX_CELLS; i++)
    {
      const FlameCell *cell = &self->cells[i];
      PangoRectangle extents;
      PangoLayout *layout;
      GdkRGBA color;
      int x;

      if (self->texts[i] == NULL || cell->width <= 0)
        continue;

      layout = get_layout (self, i);
      pango_layout_get_pixel_extents (layout, NULL, &extents);
      x = cell->x - extents.x + (cell->is_figure != is_rtl ? cell->width - extents.width : 0);
      flame_compat_get_color (widget, &color);
      color.alpha *= cell->is_dim ? DIM_ALPHA : 1;

      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, cell->y));
      gtk_snapshot_append_layout (snapshot, layout, &color);
      gtk_snapshot_restore (snapshot);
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
