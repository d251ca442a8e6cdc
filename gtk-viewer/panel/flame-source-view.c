/* The source of the selection, with each line's share of its samples. It takes the place of the
 * details, and reads no file while it is hidden. */

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/document/flame-source.h"
#include "gtk-viewer/panel/flame-panel-parts.h"
#include "gtk-viewer/panel/flame-transfer.h"
#include "gtk-viewer/views/flame-list.h"

#define SHARE_CHARS 5
#define CELL_MARGIN 6

enum
{
  CELL_CODE,
  CELL_NUMBER,
  CELL_SHARE,
  N_CELLS,
};

/* What is asked of the other thread, and its answer. */
typedef struct
{
  FlameProfile *profile;
  const FlameLabel *label; /* may be NULL */
  GArray *ranges;
  const char *extent; /* what they are, in words; NULL if there are none */
  char *chosen_path;

  FlameLineShares *shares;
  FlameSource *source;
  GError *error;
} Reading;

struct _FlameSourceView
{
  FlameView parent_instance;

  GtkLabel *title;
  GtkLabel *location;
  GtkWidget *edit_button;
  GtkLabel *warning;
  GtkLabel *note;
  GtkWidget *locate_button;
  FlameList *list;

  Reading *shown; /* NULL at first */
  gboolean is_reading;
  gboolean is_stale;
  GHashTable *chosen_paths; /* where the user has found each file that a profile names */
};

G_DEFINE_FINAL_TYPE (FlameSourceView, flame_source_view, FLAME_TYPE_VIEW)

static void start_reading (FlameSourceView *self);

static void
reading_free (Reading *reading)
{
  g_clear_object (&reading->profile);
  g_array_unref (reading->ranges);
  g_free (reading->chosen_path);
  g_clear_pointer (&reading->shares, flame_line_shares_free);
  g_clear_pointer (&reading->source, flame_source_free);
  g_clear_error (&reading->error);
  g_free (reading);
}

static void
free_in_thread (GTask *task, gpointer object, gpointer reading, GCancellable *cancellable)
{
  reading_free (reading);
  g_task_return_boolean (task, TRUE);
}

/* It may hold the last reference to a large profile. */
static void
discard_reading (Reading *reading)
{
  g_autoptr (GTask) task = flame_task_new (NULL, NULL, NULL, NULL);

  g_task_set_task_data (task, reading, NULL);
  g_task_run_in_thread (task, free_in_thread);
}

static guint
count_lines (FlameSourceView *self)
{
  return self->shown != NULL && self->shown->source != NULL ? self->shown->source->lines->len : 0;
}

static int
lay_out (gpointer view, FlameCell *cells, int width, int line_height)
{
  g_autofree char *last = g_strdup_printf ("%u", count_lines (view));
  g_autoptr (PangoLayout) digit =
      gtk_widget_create_pango_layout (GTK_WIDGET (FLAME_SOURCE_VIEW (view)->list), "0");
  int char_width;
  int x = CELL_MARGIN;

  pango_layout_get_pixel_size (digit, &char_width, NULL);
  cells[CELL_SHARE] = (FlameCell){ x, 0, SHARE_CHARS * char_width, _ ("Share"), .is_figure = TRUE };
  x += cells[CELL_SHARE].width + CELL_MARGIN;
  cells[CELL_NUMBER] = (FlameCell){
    x, 0, (int) strlen (last) * char_width, _ ("Line"), .is_figure = TRUE, .is_dim = TRUE
  };
  x += cells[CELL_NUMBER].width + 2 * CELL_MARGIN;
  cells[CELL_CODE] = (FlameCell){ x, 0, width - x - CELL_MARGIN };
  return line_height + 2;
}

static char *
format_share (gint64 weight_ns, const FlameLineShares *shares)
{
  double percent = 100.0 * (double) weight_ns / (double) shares->total_ns;

  if (percent < 0.1)
    return g_strdup_printf ("<%.1f%%", 0.1);
  return g_strdup_printf ("%.*f%%", percent < 99.95, percent);
}

static FlameRowLook
describe_line (gpointer view, guint position, char **texts)
{
  const Reading *shown = FLAME_SOURCE_VIEW (view)->shown;
  gint64 weight_ns = flame_line_shares_get (shown->shares, position + 1);

  texts[CELL_CODE] = g_strdup (shown->source->lines->pdata[position]);
  texts[CELL_NUMBER] = g_strdup_printf ("%u", position + 1);
  texts[CELL_SHARE] = weight_ns > 0 ? format_share (weight_ns, shown->shares) : NULL;
  return (FlameRowLook){ .weight = (double) weight_ns / (double) MAX (shown->shares->total_ns, 1) };
}

static char *
describe_shares (const Reading *reading)
{
  const FlameLineShares *shares = reading->shares;
  g_autofree char *total = flame_format_duration (shares->total_ns);
  g_autofree char *unplaced = NULL;
  g_autofree char *basis = NULL;

  if (shares->total_ns == 0)
    return g_strdup (_ ("No sample fell here, so the lines have no shares."));
  if (shares->unplaced_ns == shares->total_ns)
    return g_strdup (_ ("The samples do not tell their lines."));

  /* Translators: a duration, and a phrase such as "in the range" */
  basis = g_strdup_printf (_ ("Shares of %s sampled %s, callees included."), total,
                           reading->extent
                               ?: shares->is_of_stalls ? _ ("during stalls")
                                                       : _ ("in the whole recording"));
  if (shares->unplaced_ns == 0)
    return g_steal_pointer (&basis);

  /* Translators: a sentence such as "Shares of 3 s sampled", and a percentage */
  unplaced = format_share (shares->unplaced_ns, shares);
  return g_strdup_printf (_ ("%s %s has no line."), basis, unplaced);
}

static const char *
get_warning (const Reading *reading)
{
  if (reading->error != NULL)
    return reading->error->message;
  if (reading->source != NULL)
    return reading->source->warning;
  return _ ("The profile does not tell where this is in the source. A function has a location if "
            "it was built with debug information.");
}

static void
show_heading (FlameSourceView *self, const Reading *reading)
{
  const FlameLabel *label = reading->label;
  g_autofree char *name = flame_shorten (label != NULL ? label->name : "");
  g_autofree char *path =
      reading->source != NULL ? g_filename_display_name (reading->source->path) : NULL;
  g_autofree char *location = path != NULL ? flame_shorten (path) : NULL;
  g_autofree char *warning = get_warning (reading) ? flame_shorten (get_warning (reading)) : NULL;
  g_autofree char *note = reading->source != NULL ? describe_shares (reading) : NULL;

  if (warning != NULL && !g_str_equal (warning, gtk_label_get_label (self->warning)))
    flame_compat_announce (GTK_WIDGET (self), warning);

  gtk_label_set_label (self->title, name);
  flame_label_show_text (self->location, location);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->location), location);
  flame_label_show_text (self->warning, warning);
  flame_label_show_text (self->note, note);
  gtk_widget_set_sensitive (self->edit_button, reading->source != NULL);
  gtk_widget_set_visible (self->locate_button, reading->error != NULL);
}

static gboolean
has_same_place (const Reading *a, const Reading *b)
{
  return a != NULL && a->source != NULL && g_str_equal (a->source->path, b->source->path) &&
         a->label->line == b->label->line;
}

/* Takes @reading. */
static void
show_reading (FlameSourceView *self, Reading *reading)
{
  Reading *previous = self->shown;
  guint n_lines;

  self->shown = reading;
  n_lines = count_lines (self);
  show_heading (self, reading);
  flame_list_refill (self->list, n_lines);

  if (n_lines == 0)
    flame_list_select (self->list, GTK_INVALID_LIST_POSITION);
  else if (!has_same_place (previous, reading) || flame_list_get_selected (self->list) >= n_lines)
    {
      guint line = reading->shares->heaviest_line ?: reading->label->line;

      flame_list_select (self->list, CLAMP (line, 1, n_lines) - 1);
      flame_list_center (self->list, flame_list_get_selected (self->list));
    }

  g_clear_pointer (&previous, discard_reading);
}

static void
read_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  FLAME_PROFILER_SCOPE ();
  Reading *reading = data;
  const FlameLabel *label = reading->label;

  if (label != NULL && *label->file != '\0')
    reading->source =
        flame_source_read (reading->profile, label, reading->chosen_path, &reading->error);
  if (reading->source != NULL)
    reading->shares = flame_line_shares_new (reading->profile, label, reading->ranges);

  g_task_return_boolean (task, TRUE);
}

static void
on_read (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (FlameSourceView) self = user_data;
  Reading *reading = g_task_get_task_data (G_TASK (result));

  self->is_reading = FALSE;
  if (flame_view_get_document (self) == NULL)
    {
      discard_reading (reading);
      return;
    }

  show_reading (self, reading);
  if (self->is_stale && gtk_widget_get_mapped (GTK_WIDGET (self)))
    start_reading (self);
}

static void
add_range (GArray *ranges, FlameDigest *digest, FlameSpot spot)
{
  const FlameFrameTime *frame = flame_lanes_get_frame (digest->lanes, spot);
  FlameRange range = frame != NULL ? frame->range : flame_event_get_range (spot.event);

  g_array_append_val (ranges, range);
}

/* The time that the user is looking at, and the words for it. */
static const char *
list_ranges (FlameDocument *document, GArray *ranges)
{
  FlameDigest *digest = flame_document_get_digest (document);
  const FlameSubject *subject = digest->subject;

  if (flame_digest_find_culprit (digest, flame_document_get_spot (document)) != NULL)
    {
      add_range (ranges, digest, flame_document_get_spot (document));
      return _ ("in the selection");
    }

  for (guint i = 0; subject != NULL && i < subject->spots->len; i++)
    add_range (ranges, digest, g_array_index (subject->spots, FlameSpot, i));
  if (subject != NULL && ranges->len > 0)
    return subject->finding != NULL ? _ ("in this finding") : _ ("in this stall");

  if (flame_query_get_range (&digest->query) == NULL)
    return NULL;
  g_array_append_val (ranges, digest->query.range);
  return _ ("in the range");
}

/* The task holds no widget: its last reference may be dropped on the worker thread. */
static void
start_reading (FlameSourceView *self)
{
  FlameDigest *digest = flame_view_get_digest (self);
  g_autoptr (GTask) task = NULL;
  Reading *reading;

  self->is_stale = self->is_reading;
  if (self->is_reading || digest == NULL)
    return;

  reading = g_new0 (Reading, 1);
  reading->profile = g_object_ref (digest->profile);
  reading->label = flame_find_selected_label (flame_view_get_document (self));
  reading->ranges = g_array_new (FALSE, FALSE, sizeof (FlameRange));
  reading->extent = list_ranges (flame_view_get_document (self), reading->ranges);
  if (reading->label != NULL)
    reading->chosen_path =
        g_strdup (g_hash_table_lookup (self->chosen_paths, reading->label->file));

  self->is_reading = TRUE;
  task = flame_task_new (NULL, NULL, on_read, g_object_ref (self));
  g_task_set_task_data (task, reading, NULL);
  g_task_run_in_thread (task, read_in_thread);
}

static void
flame_source_view_update_selection (FlameView *view, FlameDigest *digest)
{
  start_reading (FLAME_SOURCE_VIEW (view));
}

static void
flame_source_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  start_reading (FLAME_SOURCE_VIEW (view));
}

/* The file may have been edited since it was last on show. */
static void
flame_source_view_map (GtkWidget *widget)
{
  FLAME_PROFILER_SCOPE ();
  FlameSourceView *self = FLAME_SOURCE_VIEW (widget);

  GTK_WIDGET_CLASS (flame_source_view_parent_class)->map (widget);

  if (!self->is_reading)
    start_reading (self);
}

static void
edit_in_thread (GTask *task, gpointer object, gpointer place, GCancellable *cancellable)
{
  FLAME_PROFILER_SCOPE ();
  GError *error = NULL;
  const char *path;
  guint line;

  g_variant_get (place, "(^&ayu)", &path, &line);
  if (flame_source_edit (path, line, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
complain (FlameSourceView *self, const GError *error)
{
  if (error == NULL || flame_view_get_document (self) == NULL)
    return;

  flame_label_show_text (self->warning, error->message);
  flame_compat_announce (GTK_WIDGET (self), error->message);
}

static void
on_edited (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (FlameSourceView) self = user_data;
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  complain (self, error);
}

static void
edit_line (gpointer view, guint position)
{
  g_autoptr (GTask) task = flame_task_new (NULL, NULL, on_edited, g_object_ref (view));
  const char *path = FLAME_SOURCE_VIEW (view)->shown->source->path;

  g_task_set_task_data (task, g_variant_ref_sink (g_variant_new ("(^ayu)", path, position + 1)),
                        (GDestroyNotify) g_variant_unref);
  g_task_run_in_thread (task, edit_in_thread);
}

static void
on_edit_clicked (FlameSourceView *self)
{
  FLAME_PROFILER_SCOPE ();

  edit_line (self, flame_list_get_cursor (self->list));
}

static void
on_located (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameSourceView *self = FLAME_SOURCE_VIEW (object);
  g_autofree char *named = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = flame_compat_choose_file_finish (result, NULL);
  const char *path = file != NULL ? flame_file_get_path (file, &error) : NULL;

  complain (self, error);
  if (path == NULL)
    return;

  g_hash_table_insert (self->chosen_paths, g_steal_pointer (&named), g_strdup (path));
  start_reading (self);
}

static void
on_locate_clicked (FlameSourceView *self)
{
  FLAME_PROFILER_SCOPE ();

  flame_compat_choose_file (GTK_WIDGET (self), _ ("Locate Source File"), NULL, on_located,
                            g_strdup (self->shown->label->file));
}

static void
select_line (gpointer view, guint position)
{
}

static void
flame_source_view_finalize (GObject *object)
{
  FlameSourceView *self = FLAME_SOURCE_VIEW (object);

  g_clear_pointer (&self->shown, discard_reading);
  g_hash_table_unref (self->chosen_paths);

  G_OBJECT_CLASS (flame_source_view_parent_class)->finalize (object);
}

static void
flame_source_view_class_init (FlameSourceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_source_view_finalize;
  widget_class->map = flame_source_view_map;
  FLAME_VIEW_CLASS (klass)->update = flame_source_view_update;
  FLAME_VIEW_CLASS (klass)->update_selection = flame_source_view_update_selection;

  g_type_ensure (FLAME_TYPE_LIST);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-source-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, title);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, location);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, edit_button);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, warning);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, note);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, locate_button);
  gtk_widget_class_bind_template_child (widget_class, FlameSourceView, list);
  gtk_widget_class_bind_template_callback (widget_class, on_edit_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_locate_clicked);
}

static void
flame_source_view_init (FlameSourceView *self)
{
  static const FlameListFuncs funcs = {
    .n_cells = N_CELLS,
    .rows_per_frame = 8,
    .lay_out = lay_out,
    .describe = describe_line,
    .select = select_line,
    .activate = edit_line,
  };

  self->chosen_paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_direction (GTK_WIDGET (self->list), GTK_TEXT_DIR_LTR);
  flame_list_set_up (self->list, &funcs, self, NULL);
}
