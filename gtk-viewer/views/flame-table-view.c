/* The Table tab: a row for each name, sorted by any column. */

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/document/flame-table-model.h"
#include "gtk-viewer/views/flame-views.h"

#define NAME_CHARS 22
#define LOCATION_CHARS 18
#define FIGURE_CHARS 7
#define MAX_ROWS_SORTED_AT_ONCE 5000

static const guint column_order[] = {
  FLAME_COLUMN_NAME,          FLAME_COLUMN_CHANGE,   FLAME_COLUMN_CHANGE_PERCENT,
  FLAME_COLUMN_BASELINE,      FLAME_COLUMN_CALLS,    FLAME_COLUMN_SELF,
  FLAME_COLUMN_SELF_PER_CALL, FLAME_COLUMN_TOTAL,    FLAME_COLUMN_TOTAL_PER_CALL,
  FLAME_COLUMN_CPU,           FLAME_COLUMN_P50,      FLAME_COLUMN_P95,
  FLAME_COLUMN_MAX,           FLAME_COLUMN_LOCATION,
};

struct _FlameTableView
{
  FlameView parent_instance;

  GtkColumnView *list;
  GtkColumnViewColumn *columns[FLAME_N_VIEW_COLUMNS];
  GListStore *items;
  GtkSortListModel *sorted;
  GtkSingleSelection *selection;
  gboolean is_updating;

  /* The sorting that the keys last chose. A click on a title does not update it. */
  guint sort_position;
  GtkSortType sort_type;
};

G_DEFINE_FINAL_TYPE (FlameTableView, flame_table_view, FLAME_TYPE_VIEW)

static gboolean
is_text (guint column)
{
  return column < FLAME_N_COLUMNS && flame_column_is_text (column);
}

static void
update_cell (GtkInscription *cell, FlameTableItem *item)
{
  guint column = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (cell), "column"));
  g_autofree char *text = flame_table_item_format (item, column);
  const char *slash = column == FLAME_COLUMN_LOCATION ? strrchr (text, '/') : NULL;

  gtk_inscription_set_text (cell, slash != NULL ? slash + 1 : text);
  if (is_text (column))
    gtk_widget_set_tooltip_text (GTK_WIDGET (cell), text);
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *list_item, gpointer data)
{
  FLAME_PROFILER_SCOPE ();
  guint column = GPOINTER_TO_UINT (data);
  GtkInscription *cell = GTK_INSCRIPTION (gtk_inscription_new (NULL));

  if (column == FLAME_COLUMN_NAME)
    gtk_inscription_set_min_chars (cell, NAME_CHARS);
  else
    gtk_inscription_set_min_chars (cell, is_text (column) ? LOCATION_CHARS : FIGURE_CHARS);

  gtk_inscription_set_xalign (cell, is_text (column) ? 0 : 1);
  gtk_inscription_set_text_overflow (cell, column == FLAME_COLUMN_LOCATION
                                               ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START
                                               : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END);
  if (column == FLAME_COLUMN_LOCATION)
    gtk_widget_add_css_class (GTK_WIDGET (cell), "dim-label");

  g_object_set_data (G_OBJECT (cell), "column", data);
  gtk_list_item_set_child (list_item, GTK_WIDGET (cell));
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *list_item)
{
  FLAME_PROFILER_SCOPE ();
  GtkWidget *cell = gtk_list_item_get_child (list_item);
  FlameTableItem *item = gtk_list_item_get_item (list_item);

  g_signal_connect_swapped (item, "changed", G_CALLBACK (update_cell), cell);
  update_cell (GTK_INSCRIPTION (cell), item);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *list_item)
{
  FLAME_PROFILER_SCOPE ();

  g_signal_handlers_disconnect_by_data (gtk_list_item_get_item (list_item),
                                        gtk_list_item_get_child (list_item));
}

/* The first click on a figure's title puts the largest first. */
static int
compare_items (gconstpointer a, gconstpointer b, gpointer data)
{
  guint column = GPOINTER_TO_UINT (data);

  return flame_table_item_compare ((gpointer) (is_text (column) ? a : b),
                                   (gpointer) (is_text (column) ? b : a), column);
}

static void
add_column (FlameTableView *self, guint id)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (compare_items, GUINT_TO_POINTER (id), NULL));
  g_autoptr (GtkColumnViewColumn) column = NULL;

  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), GUINT_TO_POINTER (id));
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), NULL);

  column = gtk_column_view_column_new (flame_column_get_title (id), factory);
  gtk_column_view_column_set_sorter (column, sorter);
  gtk_column_view_column_set_expand (column, is_text (id));
  gtk_column_view_column_set_resizable (column, is_text (id));
  gtk_column_view_append_column (self->list, column);
  self->columns[id] = column;
}

static void
sort (FlameTableView *self, guint position, GtkSortType type)
{
  self->sort_position = position;
  self->sort_type = type;

  /* Without this, the previous column keeps its arrow. */
  gtk_column_view_sort_by_column (self->list, NULL, type);
  gtk_column_view_sort_by_column (self->list, self->columns[column_order[position]], type);
}

static void
sort_by (FlameTableView *self, guint column)
{
  for (guint i = 0; i < G_N_ELEMENTS (column_order); i++)
    if (column_order[i] == column)
      sort (self, i, GTK_SORT_ASCENDING);
}

/* GTK's column titles do not take the focus. */
static gboolean
sort_by_key (GtkWidget *widget, GVariant *step, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameTableView *self = FLAME_TABLE_VIEW (widget);
  guint n_columns = G_N_ELEMENTS (column_order);
  guint position = self->sort_position;

  do
    position = (position + n_columns + g_variant_get_int32 (step)) % n_columns;
  while (!gtk_column_view_column_get_visible (self->columns[column_order[position]]));

  sort (self, position,
        position == self->sort_position && self->sort_type == GTK_SORT_ASCENDING
            ? GTK_SORT_DESCENDING
            : GTK_SORT_ASCENDING);
  flame_compat_announce (widget, flame_column_get_title (column_order[position]));
  return TRUE;
}

static guint
get_n_items (FlameTableView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->sorted));
}

static guint32
get_name_at (FlameTableView *self, guint position)
{
  g_autoptr (FlameTableItem) item = g_list_model_get_item (G_LIST_MODEL (self->sorted), position);

  return item != NULL ? flame_table_item_get_name (item) : 0;
}

/* Returns whether the row was not selected before. */
static gboolean
select_row (FlameTableView *self)
{
  guint32 name = flame_document_get_name (flame_view_get_document (self));
  guint position = 0;

  if (get_name_at (self, gtk_single_selection_get_selected (self->selection)) == name)
    return FALSE;

  while (name != 0 && position < get_n_items (self) && get_name_at (self, position) != name)
    position++;
  if (name == 0 || position == get_n_items (self))
    position = GTK_INVALID_LIST_POSITION;

  self->is_updating = TRUE;
  gtk_single_selection_set_selected (self->selection, position);
  self->is_updating = FALSE;
  return position != GTK_INVALID_LIST_POSITION;
}

static void
flame_table_view_update_selection (FlameView *view, FlameDigest *digest)
{
  FlameTableView *self = FLAME_TABLE_VIEW (view);

  if (select_row (self))
    flame_compat_scroll_to_row (self->list, gtk_single_selection_get_selected (self->selection),
                                FALSE);
}

static void
update_columns (FlameTableView *self, FlameDigest *digest)
{
  gboolean compares = digest != NULL && digest->baseline_table != NULL;
  gboolean compared = gtk_column_view_column_get_visible (self->columns[FLAME_COLUMN_CHANGE]);

  gtk_column_view_column_set_visible (self->columns[FLAME_COLUMN_CPU],
                                      digest != NULL &&
                                          flame_profile_knows_waiting (digest->profile));
  for (guint id = FLAME_N_COLUMNS; id < FLAME_N_VIEW_COLUMNS; id++)
    gtk_column_view_column_set_visible (self->columns[id], compares);

  if (compares != compared)
    sort_by (self, compares ? FLAME_COLUMN_CHANGE : FLAME_COLUMN_SELF);
}

/* The list follows its rows when they move, but whoever is at the top wants to see the top. */
static void
stay_at_top (FlameTableView *self)
{
  if (flame_view_get_digest (self) != NULL && get_n_items (self) > 0 &&
      gtk_adjustment_get_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list))) == 0)
    flame_compat_scroll_to_row (self->list, 0, FALSE);
}

static void
flame_table_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameTableView *self = FLAME_TABLE_VIEW (view);

  self->is_updating = TRUE;
  if (is_new)
    g_list_store_remove_all (self->items);

  gtk_sort_list_model_set_incremental (self->sorted, digest != NULL && digest->table->n_rows >
                                                                           MAX_ROWS_SORTED_AT_ONCE);
  update_columns (self, digest);
  flame_table_items_update (self->items, digest);
  gtk_sorter_changed (gtk_column_view_get_sorter (self->list), GTK_SORTER_CHANGE_DIFFERENT);
  self->is_updating = FALSE;

  select_row (self);
}

static void
on_selected (FlameTableView *self)
{
  FLAME_PROFILER_SCOPE ();
  FlameDocument *document = flame_view_get_document (self);
  guint32 name = get_name_at (self, gtk_single_selection_get_selected (self->selection));

  if (!self->is_updating && document != NULL && name != flame_document_get_name (document))
    flame_document_select_name (document, name);
}

static void
on_activate (FlameTableView *self, guint position)
{
  FLAME_PROFILER_SCOPE ();
  guint32 name = get_name_at (self, position);

  if (name != 0)
    flame_document_reveal_slowest (flame_view_get_document (self), name);
}

static void
flame_table_view_step_match (FlameView *view, FlameDigest *digest, gboolean forward)
{
  FlameTableView *self = FLAME_TABLE_VIEW (view);
  guint position = gtk_single_selection_get_selected (self->selection);
  guint n_items = get_n_items (self);

  if (n_items == 0)
    return;

  if (position == GTK_INVALID_LIST_POSITION)
    position = forward ? n_items - 1 : 0;

  position = (position + (forward ? 1 : n_items - 1)) % n_items;
  gtk_single_selection_set_selected (self->selection, position);
  flame_compat_scroll_to_row (self->list, position, FALSE);
}

static void
flame_table_view_explain (FlameView *view, FlameDigest *digest, FlameExcuse *excuse)
{
  flame_view_sync (view);
  flame_view_explain_empty_tree (view, digest, excuse);
  if (excuse->title == NULL && get_n_items (FLAME_TABLE_VIEW (view)) == 0)
    *excuse = (FlameExcuse){ "edit-find-symbolic", _ ("No Matches"),
                             _ ("No name or location contains that text.") };
}

static gboolean
flame_table_view_grab_focus (GtkWidget *widget)
{
  FlameTableView *self = FLAME_TABLE_VIEW (widget);
  guint position = gtk_single_selection_get_selected (self->selection);

  if (get_n_items (self) == 0)
    return FALSE;

  flame_compat_scroll_to_row (self->list, position != GTK_INVALID_LIST_POSITION ? position : 0,
                              TRUE);
  return gtk_widget_get_focus_child (widget) != NULL;
}

static void
flame_table_view_class_init (FlameTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);

  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_table_view_grab_focus;
  view_class->update = flame_table_view_update;
  view_class->update_selection = flame_table_view_update_selection;
  view_class->step_match = flame_table_view_step_match;
  view_class->explain = flame_table_view_explain;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-table-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameTableView, list);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);

  gtk_widget_class_add_binding (widget_class, GDK_KEY_a, 0, sort_by_key, "i", -1);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_s, 0, sort_by_key, "i", 0);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_d, 0, sort_by_key, "i", 1);
}

static void
flame_table_view_init (FlameTableView *self)
{
  g_autoptr (GtkSingleSelection) selection = gtk_single_selection_new (NULL);
  g_autoptr (GtkSortListModel) sorted = NULL;

  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < G_N_ELEMENTS (column_order); i++)
    add_column (self, column_order[i]);

  self->items = g_list_store_new (FLAME_TYPE_TABLE_ITEM);
  self->sorted = sorted = gtk_sort_list_model_new (
      G_LIST_MODEL (self->items), g_object_ref (gtk_column_view_get_sorter (self->list)));
  self->selection = selection;
  gtk_single_selection_set_autoselect (selection, FALSE);
  gtk_single_selection_set_can_unselect (selection, TRUE);
  gtk_single_selection_set_model (selection, G_LIST_MODEL (sorted));
  gtk_column_view_set_model (self->list, GTK_SELECTION_MODEL (selection));
  update_columns (self, NULL);

  g_signal_connect_object (selection, "selection-changed", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (sorted, "items-changed", G_CALLBACK (stay_at_top), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}
