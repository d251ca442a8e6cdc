/* The Stalls tab: the worst stalls, each as a sentence. */

#include "gtk-viewer/views/flame-views.h"
#include "libflame/analysis/flame-notes.h"

struct _FlameStallsView
{
  FlameSentenceView parent_instance;

  const FlameCulprit *culprits[FLAME_MAX_SENTENCES]; /* the digest's */
};

G_DEFINE_FINAL_TYPE (FlameStallsView, flame_stalls_view, FLAME_TYPE_SENTENCE_VIEW)

static gboolean
is_listed (FlameDigest *digest, const FlameCulprit *culprit)
{
  const FlameEvent *event = &culprit->stall->event;

  return flame_range_touches (&digest->query.range, event->start_ns, event->end_ns) &&
         (digest->matches == NULL || flame_matches_has_stall (digest->matches, culprit->stall));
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

static FlameSentence
flame_stalls_view_describe (FlameSentenceView *view, FlameDigest *digest, guint position)
{
  const FlameCulprit *culprit = FLAME_STALLS_VIEW (view)->culprits[position];

  return (FlameSentence){ flame_culprit_describe (digest->profile, culprit),
                          describe_start (digest->profile, culprit), &culprit->main };
}

static void
flame_stalls_view_activate (FlameSentenceView *view, FlameDigest *digest, guint position)
{
  flame_document_open_stall (flame_view_get_document (view),
                             FLAME_STALLS_VIEW (view)->culprits[position]);
}

static char *
describe_list (FlameDigest *digest, guint n_rows)
{
  g_autofree char *loop = flame_profile_describe_loop (digest->profile);
  const char *left_out = NULL;

  if (digest->matches != NULL)
    left_out = _ ("Only those that the search finds are listed.");
  else if (flame_query_get_range (&digest->query) != NULL)
    left_out = _ ("Only those in the range are listed.");
  else if (n_rows < flame_stalls_count (digest->profile, NULL))
    left_out = _ ("Only the worst are listed.");

  return g_strchug (g_strjoin (" ", loop != NULL ? loop : "", left_out, NULL));
}

static void
flame_stalls_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameStallsView *self = FLAME_STALLS_VIEW (view);
  g_autofree char *heading = NULL;
  guint n_rows = 0;

  for (guint i = 0; digest != NULL && i < digest->culprits->len && n_rows < FLAME_MAX_SENTENCES;
       i++)
    if (is_listed (digest, &g_array_index (digest->culprits, FlameCulprit, i)))
      self->culprits[n_rows++] = &g_array_index (digest->culprits, FlameCulprit, i);

  heading = digest != NULL ? describe_list (digest, n_rows) : NULL;
  flame_sentence_view_refill (self, heading, n_rows, is_new);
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
  else if (digest->matches != NULL && digest->culprits->len > 0)
    *excuse = (FlameExcuse){ "edit-find-symbolic", _ ("No Matches"),
                             _ ("No stall here has that text in its sentence or its stack.") };
  else
    *excuse = (FlameExcuse){ "object-select-symbolic",
                             has_range ? _ ("No Stalls in This Range") : _ ("No Stalls"),
                             g_intern_string (text) };
}

static void
flame_stalls_view_class_init (FlameStallsViewClass *klass)
{
  FlameSentenceViewClass *sentence_class = FLAME_SENTENCE_VIEW_CLASS (klass);

  FLAME_VIEW_CLASS (klass)->update = flame_stalls_view_update;
  FLAME_VIEW_CLASS (klass)->explain = flame_stalls_view_explain;
  sentence_class->title = N_ ("Stalls, worst first");
  sentence_class->describe = flame_stalls_view_describe;
  sentence_class->activate = flame_stalls_view_activate;
}

static void
flame_stalls_view_init (FlameStallsView *self)
{
}
