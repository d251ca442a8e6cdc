/* Fills a GtkListBox with rows of a text and a dim note. Rows are reused, so that an update costs
 * little and the focus stays where it is. */

#include "gtk-viewer/panel/flame-rows.h"

#include "gtk-viewer/document/flame-describe.h"

#define MIN_CHARS 12

static GtkListBoxRow *
add_row (GtkListBox *list, GtkOrientation orientation)
{
  gboolean is_one_line = orientation == GTK_ORIENTATION_HORIZONTAL;
  GtkWidget *box = gtk_box_new (orientation, is_one_line ? 12 : 2);
  GtkLabel *text = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, NULL);
  GtkLabel *note = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);

  gtk_label_set_ellipsize (is_one_line ? text : note, PANGO_ELLIPSIZE_END);
  gtk_label_set_wrap (text, !is_one_line);
  gtk_label_set_wrap_mode (text, PANGO_WRAP_WORD_CHAR);

  /* To wrap at no width at all, Pango shapes the text again for each letter. */
  gtk_label_set_width_chars (text, is_one_line ? -1 : MIN_CHARS);
  gtk_widget_add_css_class (GTK_WIDGET (note), "dim-label");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (text));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (note));
  gtk_list_box_append (list, box);

  return GTK_LIST_BOX_ROW (gtk_widget_get_parent (box));
}

void
flame_rows_set (GtkListBox *list,
                guint index,
                GtkOrientation orientation,
                const char *text,
                const char *note,
                guint tag)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (list, index);
  g_autofree char *shown = flame_shorten (text);
  GtkWidget *box;

  if (row == NULL)
    row = add_row (list, orientation);

  box = gtk_list_box_row_get_child (row);
  gtk_label_set_label (GTK_LABEL (gtk_widget_get_first_child (box)), shown);
  gtk_label_set_label (GTK_LABEL (gtk_widget_get_last_child (box)), note);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, shown,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, note, -1);
  g_object_set_data (G_OBJECT (row), "tag", GUINT_TO_POINTER (tag));
}

gboolean
flame_rows_has (GtkListBox *list, guint index, const char *text, const char *note, guint tag)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (list, index);
  GtkWidget *box = row != NULL ? gtk_list_box_row_get_child (row) : NULL;
  g_autofree char *shown = flame_shorten (text);

  return box != NULL && flame_rows_get_tag (row) == tag &&
         g_str_equal (gtk_label_get_label (GTK_LABEL (gtk_widget_get_first_child (box))), shown) &&
         g_str_equal (gtk_label_get_label (GTK_LABEL (gtk_widget_get_last_child (box))), note);
}

void
flame_rows_truncate (GtkListBox *list, guint n_rows, int *allowance)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, n_rows)) != NULL &&
         (allowance == NULL || (*allowance)-- > 0))
    gtk_list_box_remove (list, GTK_WIDGET (row));
}

guint
flame_rows_get_tag (GtkListBoxRow *row)
{
  return GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (row), "tag"));
}
