/* The Stalls tab: the worst stalls, each as a sentence. */

#include "gtk-viewer/views/flame-list.h"
#include "gtk-viewer/views/flame-views.h"
#include "libflame/analysis/flame-notes.h"

#define MAX_ROWS 100
#define MARGIN_X 12
#define MARGIN_Y 6

struct _FlameStallsView
{
  FlameView parent_instance;

  GtkLabel *summary;
  FlameList *list;
  const FlameCulprit *culprits[MAX_ROWS]; /* the digest's */
};

G_DEFINE_FINAL_TYPE (FlameStallsView, flame_stalls_view, FLAME_TYPE_VIEW)

static gboolean
is_listed (FlameDigest *digest, const FlameCulprit *culprit)
{
  const FlameRange *range = flame_query_get_range (&digest->query);

  return range == NULL ||
         flame_ranges_overlap (*range, flame_event_get_range (&culprit->stall->event));
}

static int
lay_out (gpointer view, FlameCell *cells, int width, int line_height)
{
  int room = MAX (1, width - 2 * MARGIN_X);

  cells[0] = (FlameCell){ MARGIN_X, MARGIN_Y, room, .wraps = TRUE };
  cells[1] = (FlameCell){ MARGIN_X, 2, room, .wraps = TRUE, .is_dim = TRUE };
  return 2 * line_height + 2 * MARGIN_Y;
}

static char *
describe_start (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree char *start = flame_format_duration (culprit->stall->event.start_ns);
  g_autofree char *cpu = flame_format_duration (culprit->stall->event.cpu_ns);
  const FlameProcess *process = flame_profile_find_process (profile, culprit->thread->info.pid);
  g_autofree char *worker = process->is_main ? NULL : flame_describe_process (process);
  g_autofree char *when = culprit->stall == culprit->thread->startup
                              ? g_strdup_printf (_ ("Start-up · CPU %s"), cpu)
                              : g_strdup_printf (_ ("At %s · CPU %s"), start, cpu);

  return g_strjoin (" · ", when, worker, NULL);
}

static char *
get_text (gpointer view, guint position, guint cell)
{
  FlameProfile *profile = flame_view_get_digest (view)->profile;
  const FlameCulprit *culprit = FLAME_STALLS_VIEW (view)->culprits[position];

  return cell == 0 ? flame_culprit_describe (profile, culprit) : describe_start (profile, culprit);
}

static void
activate_row (gpointer view, guint position)
{
  const FlameCulprit *culprit = FLAME_STALLS_VIEW (view)->culprits[position];

  flame_document_reveal_spot (flame_view_get_document (view),
                              flame_lanes_find_stall (flame_view_get_digest (view)->lanes,
                                                      culprit->thread, culprit->stall));
}

static void
flame_stalls_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameStallsView *self = FLAME_STALLS_VIEW (view);
  g_autofree char *loop = NULL;
  g_autofree char *left_out = NULL;
  g_autofree char *summary = NULL;
  guint n_rows = 0;

  for (guint i = 0; digest != NULL && i < digest->culprits->len && n_rows < MAX_ROWS; i++)
    if (is_listed (digest, &g_array_index (digest->culprits, FlameCulprit, i)))
      self->culprits[n_rows++] = &g_array_index (digest->culprits, FlameCulprit, i);

  flame_list_refill (self->list, n_rows);
  if (digest == NULL)
    return;

  loop = flame_profile_describe_loop (digest->profile);
  if (flame_query_get_range (&digest->query) != NULL)
    left_out = g_strdup (_ ("Only those in the range are listed."));
  else if (n_rows < flame_stalls_count (digest->profile, NULL))
    left_out = g_strdup (_ ("Only the worst are listed."));

  summary = g_strjoin (" ", loop != NULL ? loop : "", left_out, NULL);
  flame_label_show_text (self->summary, g_strstrip (summary));
}

static void
flame_stalls_view_explain (FlameView *view, FlameDigest *digest, FlameExcuse *excuse)
{
  g_autofree char *limit = flame_format_duration (digest->profile->info.stall_ns);
  g_autofree char *text =
      g_strdup_printf (_ ("The main loop was never busy for more than %s at a time."), limit);
  gboolean has_range = flame_query_get_range (&digest->query) != NULL;

  for (guint i = 0; i < digest->culprits->len; i++)
    if (is_listed (digest, &g_array_index (digest->culprits, FlameCulprit, i)))
      return;

  if (!flame_stalls_were_watched (digest->profile))
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("No Main Loop"),
                             _ ("No main loop was watched in these threads.") };
  else
    *excuse = (FlameExcuse){ "object-select-symbolic",
                             has_range ? _ ("No Stalls in This Range") : _ ("No Stalls"),
                             g_intern_string (text) };
}

static gboolean
flame_stalls_view_grab_focus (GtkWidget *widget)
{
  flame_view_sync (FLAME_VIEW (widget));
  return gtk_widget_grab_focus (GTK_WIDGET (FLAME_STALLS_VIEW (widget)->list));
}

static void
flame_stalls_view_class_init (FlameStallsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_stalls_view_grab_focus;
  FLAME_VIEW_CLASS (klass)->update = flame_stalls_view_update;
  FLAME_VIEW_CLASS (klass)->explain = flame_stalls_view_explain;

  g_type_ensure (FLAME_TYPE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-stalls-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameStallsView, summary);
  gtk_widget_class_bind_template_child (widget_class, FlameStallsView, list);
}

static void
flame_stalls_view_init (FlameStallsView *self)
{
  static const FlameListFuncs funcs = { 2, 2, lay_out, get_text, NULL, activate_row };

  gtk_widget_init_template (GTK_WIDGET (self));
  flame_list_set_up (self->list, &funcs, self, NULL);
}
