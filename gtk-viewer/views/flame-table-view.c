/* The Table tab: a row for each name, or a call tree. The digest has the rows in order. */

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/views/flame-list.h"
#include "gtk-viewer/views/flame-views.h"

#define NAME_CHARS 22
#define LOCATION_CHARS 22
#define FIGURE_CHARS 8
#define CELL_MARGIN 6
#define ROW_PADDING 2
#define MIN_NAME_WIDTH 60
#define ROWS_PER_FRAME 3

static const guint columns[] = {
  FLAME_COLUMN_NAME,          FLAME_COLUMN_CHANGE,   FLAME_COLUMN_CHANGE_PERCENT,
  FLAME_COLUMN_BASELINE,      FLAME_COLUMN_CALLS,    FLAME_COLUMN_SELF,
  FLAME_COLUMN_SELF_PER_CALL, FLAME_COLUMN_TOTAL,    FLAME_COLUMN_TOTAL_PER_CALL,
  FLAME_COLUMN_CPU,           FLAME_COLUMN_P50,      FLAME_COLUMN_P95,
  FLAME_COLUMN_MAX,           FLAME_COLUMN_LOCATION,
};

#define N_COLUMNS G_N_ELEMENTS (columns)

struct _FlameTableView
{
  FlameView parent_instance;

  GtkToggleButton *call_tree;
  GtkToggleButton *bottom_up;
  FlameList *list;
  GtkWidget *titles[N_COLUMNS]; /* buttons, whose places are those of the columns */

  char *order;              /* what the user last chose of the rows and their order */
  gboolean seeks_selection; /* which is shown once its branch has opened */
};

G_DEFINE_FINAL_TYPE (FlameTableView, flame_table_view, FLAME_TYPE_VIEW)

static const FlameTableModel *
get_model (gpointer self)
{
  return &flame_view_get_digest (self)->model;
}

static int
lay_out (gpointer view, FlameCell *cells, int width, int line_height)
{
  for (guint i = 0; i < N_COLUMNS; i++)
    {
      GtkWidget *title = FLAME_TABLE_VIEW (view)->titles[i];
      graphene_rect_t bounds;

      if (!gtk_widget_get_visible (title) ||
          !gtk_widget_compute_bounds (title, gtk_widget_get_parent (title), &bounds))
        bounds = flame_rect (0, 0, 0, 0);

      cells[i] = (FlameCell){
        .x = bounds.origin.x + CELL_MARGIN,
        .y = ROW_PADDING,
        .width = bounds.size.width - 2 * CELL_MARGIN,
        .title = flame_column_get_title (columns[i]),
        .is_figure = !flame_column_has_text (columns[i]),
        .is_dim = columns[i] == FLAME_COLUMN_LOCATION,
        .is_path = columns[i] == FLAME_COLUMN_LOCATION,
      };
    }

  return line_height + 2 * ROW_PADDING;
}

static guint32
get_node (gpointer view, guint position)
{
  return flame_table_model_get_line (get_model (view), position)->node;
}

static FlameRowLook
describe_row (gpointer view, guint position, char **texts)
{
  const FlameTableModel *model = get_model (view);
  const FlameLine *line = flame_table_model_get_line (model, position);
  FlameRowLook look = { FLAME_BRANCH_NONE };

  for (guint i = 0; i < N_COLUMNS; i++)
    if (flame_table_model_has_column (model, columns[i]))
      texts[i] = flame_table_model_format (model, position, columns[i]);

  if (model->tree == NULL)
    return look;

  look.branch = line->is_open ? FLAME_BRANCH_OPEN : FLAME_BRANCH_CLOSED;
  if (model->tree->nodes[line->node].n_children == 0)
    look.branch = FLAME_BRANCH_LEAF;
  look.depth = model->tree->nodes[line->node].depth;
  look.indent = (look.depth - 1.0) / model->max_depth;
  return look;
}

static void
set_open (gpointer view, guint position, gboolean is_open)
{
  if (get_model (view)->tree != NULL)
    flame_document_set_branch (flame_view_get_document (view), get_node (view, position), is_open);
}

static guint
get_parent (gpointer view, guint position)
{
  guint32 parent = get_model (view)->tree->nodes[get_node (view, position)].parent;

  while (parent != 0 && get_node (view, position) != parent)
    position--;
  return position;
}

static void
select_row (gpointer view, guint position)
{
  FlameDocument *document = flame_view_get_document (view);

  if (position == GTK_INVALID_LIST_POSITION)
    flame_document_select_name (document, 0);
  else if (get_model (view)->tree != NULL)
    flame_document_select_node (document, get_node (view, position));
  else
    flame_document_select_name (document, flame_table_model_get_name (get_model (view), position));
}

static void
activate_row (gpointer view, guint position)
{
  FlameDocument *document = flame_view_get_document (view);
  const FlameLine *line = flame_table_model_get_line (get_model (view), position);

  if (get_model (view)->tree != NULL)
    set_open (view, position, !line->is_open);
  else if (line->row != NULL && line->row->is_span)
    flame_document_reveal_spot (
        document, flame_lanes_find_span (flame_view_get_digest (view)->lanes, line->row->slowest));
  else if (line->row != NULL)
    flame_document_reveal_slowest (document, line->row->name);
}

/* The keys may be ahead of the digest. */
static FlameSorting
get_sorting (FlameTableView *self)
{
  const FlameQuery *query = flame_document_get_query (flame_view_get_document (self));

  if (query->has_sorting && flame_table_model_has_column (get_model (self), query->sorting.column))
    return query->sorting;
  return get_model (self)->sorting;
}

/* A second time reverses the order. */
static void
sort_by (FlameTableView *self, guint column)
{
  FlameSorting old = get_sorting (self);

  flame_document_set_sorting (flame_view_get_document (self),
                              (FlameSorting){ column, old.column == column && !old.is_reversed });
  flame_compat_announce (GTK_WIDGET (self), flame_column_get_title (column));
}

static void
on_title_clicked (FlameTableView *self, GtkWidget *title)
{
  FLAME_PROFILER_SCOPE ();

  for (guint i = 0; i < N_COLUMNS; i++)
    if (self->titles[i] == title && flame_view_get_digest (self) != NULL)
      sort_by (self, columns[i]);
}

static gboolean
sort_by_key (GtkWidget *widget, GVariant *step, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameTableView *self = FLAME_TABLE_VIEW (widget);
  guint index = 0;

  if (flame_view_get_digest (self) == NULL)
    return FALSE;

  while (columns[index] != get_sorting (self).column)
    index++;

  do
    index = (index + N_COLUMNS + g_variant_get_int32 (step)) % N_COLUMNS;
  while (!flame_table_model_has_column (get_model (self), columns[index]));

  sort_by (self, columns[index]);
  return TRUE;
}

static GtkLabel *
get_title_label (FlameTableView *self, guint index)
{
  return GTK_LABEL (gtk_button_get_child (GTK_BUTTON (self->titles[index])));
}

static void
update_titles (FlameTableView *self, const FlameTableModel *model)
{
  for (guint i = 0; i < N_COLUMNS; i++)
    {
      gboolean is_sorted = model->sorting.column == columns[i];
      gboolean ascends = flame_column_has_text (columns[i]) != model->sorting.is_reversed;
      GtkAccessibleSort sort =
          ascends ? GTK_ACCESSIBLE_SORT_ASCENDING : GTK_ACCESSIBLE_SORT_DESCENDING;
      const char *arrow = ascends ? " ▴" : " ▾";
      g_autofree char *text =
          g_strconcat (flame_column_get_title (columns[i]), is_sorted ? arrow : NULL, NULL);

      gtk_widget_set_visible (self->titles[i], flame_table_model_has_column (model, columns[i]));
      gtk_label_set_label (get_title_label (self, i), text);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->titles[i]),
                                      GTK_ACCESSIBLE_PROPERTY_SORT,
                                      is_sorted ? sort : GTK_ACCESSIBLE_SORT_NONE, -1);
    }
}

static guint
find_selection (FlameView *view, FlameDigest *digest)
{
  FlameDocument *document = flame_view_get_document (view);

  return digest != NULL
             ? flame_table_model_find (&digest->model, flame_document_get_name (document),
                                       flame_document_get_node (document))
             : GTK_INVALID_LIST_POSITION;
}

/* Whether the user has chosen other rows, or another order, since the last time. */
static gboolean
update_order (FlameTableView *self, FlameDigest *digest)
{
  const FlameQuery *query = &digest->query;
  g_autofree char *previous = self->order;

  self->order = g_strdup_printf ("%u %u %d %d %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                                 query->subject.serial, digest->model.sorting.column,
                                 digest->model.sorting.is_reversed, query->shows_call_tree,
                                 query->bottom_up, query->range.start_ns, query->range.end_ns,
                                 query->search != NULL ? query->search : "");
  return g_strcmp0 (previous, self->order) != 0;
}

static void
flame_table_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameTableView *self = FLAME_TABLE_VIEW (view);
  const FlameQuery *query = flame_document_get_query (flame_view_get_document (view));
  guint position = find_selection (view, digest);

  gtk_toggle_button_set_active (self->call_tree, query->shows_call_tree);
  gtk_toggle_button_set_active (self->bottom_up, query->bottom_up);
  gtk_widget_set_visible (GTK_WIDGET (self->bottom_up), query->shows_call_tree);

  flame_list_refill (self->list, digest != NULL ? digest->model.lines->len : 0);
  flame_list_select (self->list, position);
  if (digest == NULL)
    return;

  update_titles (self, &digest->model);
  if ((update_order (self, digest) || is_new) && (!is_new || position == GTK_INVALID_LIST_POSITION))
    flame_list_rewind (self->list);
  if (self->seeks_selection && position != GTK_INVALID_LIST_POSITION)
    flame_list_scroll_to (self->list, position);
  self->seeks_selection &= position == GTK_INVALID_LIST_POSITION;
}

static void
flame_table_view_update_selection (FlameView *view, FlameDigest *digest)
{
  FlameTableView *self = FLAME_TABLE_VIEW (view);
  FlameDocument *document = flame_view_get_document (view);
  guint32 node = flame_document_get_node (document);
  guint selected = flame_list_get_selected (self->list);
  guint position = find_selection (view, digest);

  /* A span, or a name that only the baseline has, is selected in the list alone. */
  if (selected != GTK_INVALID_LIST_POSITION && !flame_document_has_selection (document) &&
      flame_table_model_get_name (&digest->model, selected) == 0)
    return;

  flame_list_select (self->list, position);
  flame_list_scroll_to (self->list, position);
  self->seeks_selection =
      position == GTK_INVALID_LIST_POSITION && node != FLAME_NO_NODE && digest->model.tree != NULL;
  if (self->seeks_selection)
    flame_document_set_branch (document, digest->graph->nodes[node].parent, TRUE);
}

static void
flame_table_view_step_match (FlameView *view, FlameDigest *digest, gboolean forward)
{
  FlameList *list = FLAME_TABLE_VIEW (view)->list;
  guint position = flame_list_get_selected (list);
  guint n_lines = digest->model.lines->len;

  if (n_lines == 0)
    return;

  if (position == GTK_INVALID_LIST_POSITION)
    position = forward ? n_lines - 1 : 0;

  /* A call tree also has the callers of the matches. */
  for (guint i = 0; i < n_lines; i++)
    {
      position = (position + (forward ? 1 : n_lines - 1)) % n_lines;
      if (digest->model.tree == NULL ||
          flame_matches_has_name (digest->matches,
                                  flame_table_model_get_name (&digest->model, position)))
        break;
    }

  flame_list_select (list, position);
  flame_list_scroll_to (list, position);
  select_row (view, position);
}

static void
flame_table_view_explain (FlameView *view, FlameDigest *digest, FlameExcuse *excuse)
{
  if (digest->model.lines->len > 0)
    return;

  flame_view_explain_empty_tree (view, digest, excuse);
  if (excuse->title == NULL)
    *excuse = (FlameExcuse){ "edit-find-symbolic", _ ("No Matches"),
                             _ ("No name or location contains that text.") };
}

static gboolean
flame_table_view_grab_focus (GtkWidget *widget)
{
  flame_view_sync (FLAME_VIEW (widget));
  return gtk_widget_grab_focus (GTK_WIDGET (FLAME_TABLE_VIEW (widget)->list));
}

static void
on_call_tree_toggled (FlameTableView *self, GtkToggleButton *button)
{
  FLAME_PROFILER_SCOPE ();

  flame_document_set_call_tree (flame_view_get_document (self),
                                gtk_toggle_button_get_active (button));
}

static void
on_bottom_up_toggled (FlameTableView *self, GtkToggleButton *button)
{
  FLAME_PROFILER_SCOPE ();

  flame_document_set_bottom_up (flame_view_get_document (self),
                                gtk_toggle_button_get_active (button));
}

static gboolean
toggle_by_key (GtkWidget *widget, GVariant *is_bottom_up, gpointer user_data)
{
  FlameTableView *self = FLAME_TABLE_VIEW (widget);
  GtkToggleButton *button =
      g_variant_get_boolean (is_bottom_up) ? self->bottom_up : self->call_tree;

  if (gtk_widget_get_visible (GTK_WIDGET (button)))
    gtk_toggle_button_set_active (button, !gtk_toggle_button_get_active (button));
  return TRUE;
}

static void
flame_table_view_finalize (GObject *object)
{
  g_free (FLAME_TABLE_VIEW (object)->order);

  G_OBJECT_CLASS (flame_table_view_parent_class)->finalize (object);
}

static void
flame_table_view_class_init (FlameTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_table_view_finalize;
  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_table_view_grab_focus;
  view_class->update = flame_table_view_update;
  view_class->update_selection = flame_table_view_update_selection;
  view_class->step_match = flame_table_view_step_match;
  view_class->explain = flame_table_view_explain;

  g_type_ensure (FLAME_TYPE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-table-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameTableView, list);
  gtk_widget_class_bind_template_child (widget_class, FlameTableView, call_tree);
  gtk_widget_class_bind_template_child (widget_class, FlameTableView, bottom_up);
  gtk_widget_class_bind_template_callback (widget_class, on_call_tree_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_bottom_up_toggled);

  gtk_widget_class_add_binding (widget_class, GDK_KEY_t, 0, toggle_by_key, "b", FALSE);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_b, 0, toggle_by_key, "b", TRUE);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_a, 0, sort_by_key, "i", -1);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_s, 0, sort_by_key, "i", 0);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_d, 0, sort_by_key, "i", 1);
}

/* The grip moves with the pointer, so @dx is what is left to do. */
static void
on_grip_dragged (FlameTableView *self, double dx)
{
  FLAME_PROFILER_SCOPE ();
  GtkWidget *name = self->titles[0];
  graphene_rect_t bounds;

  if (!gtk_widget_compute_bounds (name, name, &bounds))
    return;
  if (gtk_widget_get_direction (name) == GTK_TEXT_DIR_RTL)
    dx = -dx;

  gtk_label_set_width_chars (get_title_label (self, 0), -1);
  gtk_widget_set_hexpand (name, FALSE);
  gtk_widget_set_size_request (name, MAX (MIN_NAME_WIDTH, bounds.size.width + dx), -1);
}

/* For changing the width of the names. */
static GtkWidget *
create_grip (FlameTableView *self)
{
  GtkWidget *grip = gtk_separator_new (GTK_ORIENTATION_VERTICAL);
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_grip_dragged), self);
  gtk_widget_add_controller (grip, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_cursor_from_name (grip, "col-resize");
  return grip;
}

static GtkWidget *
create_header (FlameTableView *self)
{
  GtkWidget *header = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  for (guint i = 0; i < N_COLUMNS; i++)
    {
      gboolean has_text = flame_column_has_text (columns[i]);
      int n_chars = has_text ? LOCATION_CHARS : FIGURE_CHARS;
      GtkWidget *title = gtk_button_new_with_label (flame_column_get_title (columns[i]));

      self->titles[i] = title;
      gtk_label_set_width_chars (get_title_label (self, i), i == 0 ? NAME_CHARS : n_chars);
      gtk_label_set_xalign (get_title_label (self, i), has_text ? 0 : 1);
      gtk_button_set_has_frame (GTK_BUTTON (title), FALSE);
      gtk_widget_set_can_focus (title, FALSE);
      gtk_widget_set_hexpand (title, i == 0);
      g_signal_connect_swapped (title, "clicked", G_CALLBACK (on_title_clicked), self);
      gtk_box_append (GTK_BOX (header), title);
    }

  gtk_box_insert_child_after (GTK_BOX (header), create_grip (self), self->titles[0]);
  return header;
}

static void
flame_table_view_init (FlameTableView *self)
{
  static const FlameListFuncs funcs = {
    N_COLUMNS,  ROWS_PER_FRAME, lay_out,  describe_row,
    select_row, activate_row,   set_open, get_parent,
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  flame_list_set_up (self->list, &funcs, self, create_header (self));
}
