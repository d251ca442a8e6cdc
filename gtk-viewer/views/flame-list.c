/* A list that never keeps the application's main thread for long.
 *
 * GTK's own lists make and update some 200 rows of widgets at once, which takes many frames' time.
 * This one has a widget only for each row in sight, and for the row with the cursor, which holds
 * the focus. A tick callback fills a few of them in each frame, from the top down. Until its turn,
 * a row keeps its old text, and a row that has just come into sight is missing. */

#include "gtk-viewer/views/flame-list.h"

#include "gtk-viewer/canvas/flame-pacer.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-describe.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-bisect.h"

#define NOWHERE GTK_INVALID_LIST_POSITION
#define MAX_SENTENCE_LENGTH 2000

struct _FlameList
{
  GtkWidget parent_instance;

  const FlameListFuncs *funcs;
  gpointer view;
  GtkWidget *header;
  GPtrArray *rows; /* those that are not in use are NOWHERE, and hidden */
  GtkAdjustment *adjustments[2];
  guint tick;
  gboolean is_appearing; /* all around it is drawn anew in the next frame, which is enough work */

  FlameCell cells[FLAME_MAX_CELLS];
  int header_height;
  int row_height;  /* 0 until the first allocation */
  GArray *heights; /* int, if cells wrap: of each row when it was last in sight, or 0 */

  guint n_rows;
  guint cursor;
  guint selected;
  guint to_reveal; /* at the next allocation */
  gboolean centers;
};

/* The adjustments are in the order of GtkOrientation. */
enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_FINAL_TYPE_WITH_CODE (FlameList,
                               flame_list,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static int
get_height (FlameList *self, guint position)
{
  int height = self->heights != NULL ? g_array_index (self->heights, int, position) : 0;

  return height > 0 ? height : self->row_height;
}

static gint64
get_top (FlameList *self, guint position)
{
  gint64 top = 0;

  if (self->heights == NULL)
    return (gint64) position * self->row_height;

  for (guint i = 0; i < position; i++)
    top += get_height (self, i);
  return top;
}

static void
get_visible_rows (FlameList *self, guint *first, guint *end)
{
  GtkAdjustment *adjustment = self->adjustments[GTK_ORIENTATION_VERTICAL];
  gint64 top = (gint64) gtk_adjustment_get_value (adjustment);
  gint64 bottom = top + (gint64) gtk_adjustment_get_page_size (adjustment);
  guint n_rows = self->row_height > 0 ? self->n_rows : 0;

  *first = FLAME_BISECT (i, 0, n_rows, get_top (self, i + 1) > top);
  *end = FLAME_BISECT (i, *first, n_rows, get_top (self, i) > bottom);
}

static FlameListRow *
find_row (FlameList *self, guint position)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (FLAME_LIST_ROW (self->rows->pdata[i])->position == position)
      return self->rows->pdata[i];

  return NULL;
}

static void
on_row_activated (FlameList *self, FlameListRow *row)
{
  FLAME_PROFILER_SCOPE ();

  if (row->position < self->n_rows)
    self->funcs->activate (self->view, row->position);
}

/* Only names of hundreds of characters make a sentence that is too long to shape. */
static char *
tidy_text (const FlameCell *cell, const char *text)
{
  if (cell->wraps && strlen (text) <= MAX_SENTENCE_LENGTH)
    return flame_text_make_printable (text);
  return flame_shorten (text);
}

static FlameListRow *
fill_row (FlameList *self, guint position)
{
  FlameListRow *row = find_row (self, position) ?: find_row (self, NOWHERE);
  char *texts[FLAME_MAX_CELLS] = { NULL };
  FlameRowLook look = self->funcs->describe (self->view, position, texts);

  if (row == NULL)
    {
      row = g_object_new (FLAME_TYPE_LIST_ROW, NULL);
      row->cells = self->cells;
      row->position = NOWHERE;
      g_ptr_array_add (self->rows, row);
      g_signal_connect_swapped (row, "activate", G_CALLBACK (on_row_activated), self);

      /* The header comes last, so that it gets the pointer before a row that has slid under it. */
      gtk_widget_insert_before (GTK_WIDGET (row), GTK_WIDGET (self), self->header);
    }

  for (guint i = 0; i < self->funcs->n_cells; i++)
    {
      g_autofree char *text = texts[i];

      texts[i] = text != NULL ? tidy_text (&self->cells[i], text) : NULL;
    }

  if (self->heights != NULL &&
      (row->position != position || g_strcmp0 (row->texts[0], texts[0]) != 0))
    gtk_widget_queue_resize (GTK_WIDGET (self));
  else if (self->heights != NULL || row->position != position)
    gtk_widget_queue_allocate (GTK_WIDGET (self));

  row->position = position;
  row->is_stale = FALSE;
  flame_list_row_fill (row, texts, self->funcs->n_cells, look);
  if (self->funcs->select != NULL)
    flame_list_row_set_selected (row, position == self->selected);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_RELATION_POS_IN_SET,
                                  position + 1, GTK_ACCESSIBLE_RELATION_SET_SIZE, self->n_rows, -1);
  gtk_widget_set_child_visible (GTK_WIDGET (row), TRUE);
  return row;
}

/* The first row in sight that is missing or out of date, or NOWHERE. */
static guint
find_unfilled (FlameList *self)
{
  guint position;
  guint end;

  for (get_visible_rows (self, &position, &end); position < end; position++)
    {
      FlameListRow *row = find_row (self, position);

      if (row == NULL || row->is_stale)
        return position;
    }

  return NOWHERE;
}

static void
put_away_rows (FlameList *self)
{
  guint first;
  guint end;

  get_visible_rows (self, &first, &end);
  for (guint i = 0; i < self->rows->len; i++)
    {
      FlameListRow *row = self->rows->pdata[i];

      if (row->position >= self->n_rows ||
          (row->position != self->cursor && (row->position < first || row->position >= end)))
        {
          row->position = NOWHERE;
          gtk_widget_set_child_visible (GTK_WIDGET (row), FALSE);
        }
    }
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameList *self = FLAME_LIST (widget);
  guint n_left =
      self->is_appearing || flame_frame_is_reserved (clock) ? 0 : self->funcs->rows_per_frame;
  guint position;

  self->is_appearing = FALSE;

  /* A hidden view is not told of changes, so n_rows may be out of date. */
  put_away_rows (self);
  while (gtk_widget_get_mapped (widget) && (position = find_unfilled (self)) != NOWHERE)
    {
      if (n_left-- == 0)
        return G_SOURCE_CONTINUE;
      fill_row (self, position);
    }

  self->tick = 0;
  return G_SOURCE_REMOVE;
}

static void
queue_fill (FlameList *self)
{
  if (self->tick == 0 && find_unfilled (self) != NOWHERE)
    self->tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_tick, NULL, NULL);
}

static gboolean
flame_list_grab_focus (GtkWidget *widget)
{
  FlameList *self = FLAME_LIST (widget);

  return self->n_rows > 0 && gtk_widget_grab_focus (GTK_WIDGET (fill_row (self, self->cursor)));
}

static void
set_cursor (FlameList *self, guint position)
{
  self->cursor = position;
  if (gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

void
flame_list_refill (FlameList *self, guint n_rows)
{
  /* The scrolled window has to see whether it needs a scroll bar. */
  if (self->n_rows != n_rows)
    gtk_widget_queue_resize (GTK_WIDGET (self));

  self->is_appearing |= self->n_rows == 0 && self->row_height > 0;
  self->n_rows = n_rows;
  if (self->heights != NULL)
    g_array_set_size (self->heights, n_rows);
  for (guint i = 0; i < self->rows->len; i++)
    FLAME_LIST_ROW (self->rows->pdata[i])->is_stale = TRUE;

  set_cursor (self, MIN (self->cursor, MAX (n_rows, 1) - 1));
  put_away_rows (self);
  queue_fill (self);
}

void
flame_list_select (FlameList *self, guint position)
{
  gboolean has_moved = self->selected != position;

  self->selected = position;
  for (guint i = 0; i < self->rows->len; i++)
    {
      FlameListRow *row = self->rows->pdata[i];

      flame_list_row_set_selected (row, position != NOWHERE && row->position == position);
    }

  /* At once, or the old text of the row would look selected until its turn came. */
  if (position != NOWHERE)
    fill_row (self, position);
  if (position != NOWHERE && has_moved)
    set_cursor (self, position);
}

guint
flame_list_get_selected (FlameList *self)
{
  return self->selected;
}

guint
flame_list_get_cursor (FlameList *self)
{
  return self->cursor;
}

void
flame_list_scroll_to (FlameList *self, guint position)
{
  self->to_reveal = position;
  self->centers = FALSE;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

void
flame_list_center (FlameList *self, guint position)
{
  flame_list_scroll_to (self, position);
  self->centers = TRUE;
}

static void
go_to (FlameList *self, guint position, gboolean selects)
{
  set_cursor (self, position);
  flame_list_scroll_to (self, position);
  if (selects && self->funcs->select != NULL)
    {
      flame_list_select (self, position);
      self->funcs->select (self->view, position);
    }
}

gboolean
flame_list_choose (FlameList *self, guint position)
{
  if (self->funcs->select == NULL || position >= self->n_rows)
    return FALSE;

  go_to (self, position, TRUE);
  return TRUE;
}

void
flame_list_rewind (FlameList *self)
{
  go_to (self, 0, FALSE);
}

static void
toggle (FlameList *self)
{
  guint position = self->selected == self->cursor ? NOWHERE : self->cursor;

  flame_list_select (self, position);
  self->funcs->select (self->view, position);
}

static void
on_click (FlameList *self, int n_presses, double x, double y, GtkEventController *gesture)
{
  FLAME_PROFILER_SCOPE ();
  gpointer picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  FlameListRow *row = FLAME_IS_LIST_ROW (picked) ? picked : NULL;
  double left = gtk_adjustment_get_value (self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  gboolean has_control = gtk_event_controller_get_current_event_state (gesture) & GDK_CONTROL_MASK;

  if (row != NULL)
    go_to (self, row->position, !has_control);
  if (row != NULL || picked == self)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  if (row == NULL)
    return;

  if (flame_list_row_has_arrow_at (row, left + x))
    self->funcs->set_open (self->view, row->position, row->look.branch == FLAME_BRANCH_CLOSED);
  else if (self->funcs->select == NULL || n_presses == 2)
    gtk_widget_activate (GTK_WIDGET (row));
  else if (has_control)
    toggle (self);
}

/* Opens a branch or goes into it; closes it or goes to its parent. FALSE if this is no tree. */
static gboolean
climb (FlameList *self, gboolean inwards)
{
  FlameBranch branch = fill_row (self, self->cursor)->look.branch;

  if (branch == (inwards ? FLAME_BRANCH_CLOSED : FLAME_BRANCH_OPEN))
    self->funcs->set_open (self->view, self->cursor, inwards);
  else if (branch == FLAME_BRANCH_OPEN)
    go_to (self, MIN (self->cursor + 1, self->n_rows - 1), TRUE);
  else if (branch != FLAME_BRANCH_NONE && !inwards)
    go_to (self, self->funcs->get_parent (self->view, self->cursor), TRUE);

  return branch != FLAME_BRANCH_NONE;
}

/* As in GTK's lists, Ctrl moves the cursor without the selection, and Ctrl+Space toggles that. */
static gboolean
on_key (FlameList *self, guint key, guint keycode, GdkModifierType state)
{
  FLAME_PROFILER_SCOPE ();
  int height = gtk_widget_get_height (GTK_WIDGET (self)) - self->header_height;
  gint64 page = MAX (1, height / MAX (self->row_height, 1) - 1);
  gint64 position = self->cursor;
  gboolean is_space = key == GDK_KEY_space || key == GDK_KEY_KP_Space;

  if (self->n_rows == 0 || (state & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    return climb (self, (key == GDK_KEY_Left) ==
                            (gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL));

  if (key == GDK_KEY_Up || key == GDK_KEY_KP_Up)
    position--;
  else if (key == GDK_KEY_Down || key == GDK_KEY_KP_Down)
    position++;
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_KP_Page_Up)
    position -= page;
  else if (key == GDK_KEY_Page_Down || key == GDK_KEY_KP_Page_Down)
    position += page;
  else if (key == GDK_KEY_Home || key == GDK_KEY_KP_Home)
    position = 0;
  else if (key == GDK_KEY_End || key == GDK_KEY_KP_End)
    position = self->n_rows - 1;
  else if (!is_space || self->funcs->select == NULL)
    return GDK_EVENT_PROPAGATE; /* the window activates the row that has the focus */
  else if (state & GDK_CONTROL_MASK)
    toggle (self);

  go_to (self, CLAMP (position, 0, self->n_rows - 1), !(state & GDK_CONTROL_MASK));
  return GDK_EVENT_STOP;
}

/* The whole list is one stop for the Tab key. */
static gboolean
flame_list_focus (GtkWidget *widget, GtkDirectionType direction)
{
  if (gtk_widget_get_focus_child (widget) != NULL || !gtk_widget_grab_focus (widget))
    return FALSE;

  flame_list_scroll_to (FLAME_LIST (widget), FLAME_LIST (widget)->cursor);
  return TRUE;
}

static int
configure (GtkAdjustment *adjustment, double size, int page, int step)
{
  gtk_adjustment_configure (adjustment, gtk_adjustment_get_value (adjustment), 0, MAX (size, page),
                            step, page * 0.9, page);
  return gtk_adjustment_get_value (adjustment);
}

/* Returns the height of a row. */
static int
lay_out_cells (FlameList *self, int width, int line_height)
{
  FlameCell old[FLAME_MAX_CELLS];
  gboolean have_moved = FALSE;
  int height;

  memcpy (old, self->cells, sizeof old);
  height = self->funcs->lay_out (self->view, self->cells, width, line_height);
  for (guint i = 0; i < self->funcs->n_cells; i++)
    have_moved |= old[i].x != self->cells[i].x || old[i].width != self->cells[i].width;

  for (guint i = 0; i < self->rows->len; i++)
    {
      FlameListRow *row = self->rows->pdata[i];

      if (have_moved)
        gtk_widget_queue_draw (GTK_WIDGET (row));
      if (self->heights != NULL && row->position != NOWHERE)
        g_array_index (self->heights, int, row->position) = flame_list_row_measure_text (row);
    }

  return height;
}

/* Returns how much of the first rows is out of sight. */
static int
scroll_vertically (FlameList *self, int page)
{
  GtkAdjustment *adjustment = self->adjustments[GTK_ORIENTATION_VERTICAL];

  configure (adjustment, (double) get_top (self, self->n_rows), page, self->row_height);
  if (self->to_reveal < self->n_rows && self->centers)
    gtk_adjustment_set_value (adjustment, (double) get_top (self, self->to_reveal) - page / 2.0);
  else if (self->to_reveal < self->n_rows)
    gtk_adjustment_clamp_page (adjustment, (double) get_top (self, self->to_reveal),
                               (double) get_top (self, self->to_reveal + 1));

  /* Rows that are still missing may turn out higher than was guessed. */
  if (self->heights == NULL || find_unfilled (self) == NOWHERE)
    self->to_reveal = NOWHERE;
  return gtk_adjustment_get_value (adjustment);
}

static void
flame_list_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FLAME_PROFILER_SCOPE ();
  FlameList *self = FLAME_LIST (widget);
  g_autoptr (PangoLayout) sample = gtk_widget_create_pango_layout (widget, "Xg");
  GtkRequisition header = { 0 };
  GtkAllocation place;
  int line_height;
  int top;

  pango_layout_get_pixel_size (sample, NULL, &line_height);
  if (self->header != NULL)
    gtk_widget_get_preferred_size (self->header, &header, NULL);

  place = (GtkAllocation){ 0, 0, MAX (width, header.width), header.height };
  place.x =
      -configure (self->adjustments[GTK_ORIENTATION_HORIZONTAL], place.width, width, line_height);
  if (self->header != NULL)
    gtk_widget_size_allocate (self->header, &place, -1);

  self->header_height = header.height;
  self->row_height = lay_out_cells (self, place.width, line_height);
  top = scroll_vertically (self, MAX (0, height - header.height));

  for (guint i = 0; i < self->rows->len; i++)
    {
      FlameListRow *row = self->rows->pdata[i];
      GtkRequisition least;

      if (row->position == NOWHERE)
        continue;

      gtk_widget_get_preferred_size (GTK_WIDGET (row), &least, NULL);
      place.height = MAX (get_height (self, row->position), least.height);
      place.y = CLAMP (header.height + get_top (self, row->position) - top, -place.height, height);
      gtk_widget_size_allocate (GTK_WIDGET (row), &place, -1);
    }

  queue_fill (self);
}

static void
flame_list_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FlameList *self = FLAME_LIST (widget);

  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, self->header_height,
                                                         gtk_widget_get_width (widget),
                                                         gtk_widget_get_height (widget)));
  for (guint i = 0; i < self->rows->len; i++)
    gtk_widget_snapshot_child (widget, self->rows->pdata[i], snapshot);
  gtk_snapshot_pop (snapshot);

  if (self->header != NULL)
    gtk_widget_snapshot_child (widget, self->header, snapshot);
}

static void
on_scrolled (FlameList *self)
{
  queue_fill (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
flame_list_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, FLAME_LIST (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
flame_list_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GtkAdjustment **adjustment;

  if (id > PROP_VADJUSTMENT)
    return;

  adjustment = &FLAME_LIST (object)->adjustments[id - PROP_HADJUSTMENT];
  if (*adjustment != NULL)
    g_signal_handlers_disconnect_by_data (*adjustment, object);

  g_clear_object (adjustment);
  *adjustment =
      g_object_ref_sink (g_value_get_object (value) ?: gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (on_scrolled), object,
                           G_CONNECT_SWAPPED);
}

static void
flame_list_finalize (GObject *object)
{
  FlameList *self = FLAME_LIST (object);

  g_ptr_array_unref (self->rows);
  g_clear_pointer (&self->heights, g_array_unref);
  g_object_unref (self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_object_unref (self->adjustments[GTK_ORIENTATION_VERTICAL]);

  G_OBJECT_CLASS (flame_list_parent_class)->finalize (object);
}

static void
flame_list_class_init (FlameListClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = flame_list_get_property;
  object_class->set_property = flame_list_set_property;
  object_class->finalize = flame_list_finalize;
  widget_class->focus = flame_list_focus;
  widget_class->grab_focus = flame_list_grab_focus;
  widget_class->size_allocate = flame_list_size_allocate;
  widget_class->snapshot = flame_list_snapshot;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");

  /* The names that themes know from GtkListBox. */
  gtk_widget_class_set_css_name (widget_class, "list");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
flame_list_init (FlameList *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->rows = g_ptr_array_new ();
  self->selected = self->to_reveal = NOWHERE;
  flame_widget_own_children (widget);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_add_css_class (widget, "flame-list");

  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (widget, click);
  gtk_widget_add_controller (widget, keys);
}

void
flame_list_set_up (FlameList *self, const FlameListFuncs *funcs, gpointer view, GtkWidget *header)
{
  g_assert (funcs->n_cells <= FLAME_MAX_CELLS);

  self->funcs = funcs;
  self->view = view;
  self->header = header;
  if (header != NULL)
    gtk_widget_set_parent (header, GTK_WIDGET (self));

  /* A row that is filled before the first allocation needs the titles of its cells. */
  funcs->lay_out (view, self->cells, 0, 0);
  if (self->cells[0].wraps)
    self->heights = g_array_new (FALSE, TRUE, sizeof (int));
}
