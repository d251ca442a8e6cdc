/* Keeps a trace's events by thread until the file ends, and then builds the profile from them. */

#include "libflame/formats/trace/flame-trace-store.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-figures.h"

/* Names that stand for ids get numbers from here on, above any that Linux gives out. */
#define FIRST_NAMED_ID 10000000

static void
thread_free (gpointer data)
{
  FlameTraceThread *thread = data;

  g_array_unref (thread->scopes);
  g_array_unref (thread->others);
  g_array_unref (thread->edges);
  g_free (thread);
}

void
flame_trace_store_init (FlameTraceStore *self, FlameImport *import)
{
  *self = (FlameTraceStore){
    .import = import,
    .first_ns = G_MAXINT64,
    .last_ns = G_MININT64,
    .processes = g_ptr_array_new_with_free_func (g_free),
    .threads = g_ptr_array_new_with_free_func (thread_free),
    .async_edges = g_array_new (FALSE, FALSE, sizeof (FlameTraceEdge)),
    .stalls = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_stall_unref),
    .stall_samples = g_array_new (FALSE, FALSE, sizeof (FlameTraceSamples)),
    .texts = g_string_chunk_new (1024),
    .pids = flame_pool_new (sizeof (gint64), sizeof (gint64)),
    .thread_ids = flame_pool_new (sizeof (gint64[2]), sizeof (gint64[2])),
    .named_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
}

void
flame_trace_store_clear (FlameTraceStore *self)
{
  g_string_chunk_free (self->texts);
  flame_pool_free (self->pids);
  flame_pool_free (self->thread_ids);
  g_hash_table_unref (self->named_ids);
  g_ptr_array_unref (self->processes);
  g_ptr_array_unref (self->threads);
  g_array_unref (self->async_edges);
  g_ptr_array_unref (self->stalls);
  g_array_unref (self->stall_samples);
}

guint
flame_trace_number_key (GHashTable *numbers, const char *key)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, key));

  if (number == 0)
    {
      number = g_hash_table_size (numbers) + 1;
      g_hash_table_insert (numbers, g_strdup (key), GUINT_TO_POINTER (number));
    }
  return number;
}

static gint64
resolve_id (FlameTraceStore *self, const FlameTraceEvent *event, FlameTraceId id, gint64 fallback)
{
  if (id.number != FLAME_TRACE_ABSENT)
    return id.number;
  if (id.name == 0)
    return fallback;

  return FIRST_NAMED_ID +
         flame_trace_number_key (self->named_ids, flame_trace_event_get_text (event, id.name));
}

static FlameTraceProcess *
ensure_process (FlameTraceStore *self, gint64 pid, const char *name)
{
  guint index = flame_pool_intern (self->pids, &pid) - 1;

  if (index == self->processes->len)
    {
      FlameTraceProcess process = { pid, g_string_chunk_insert_const (self->texts, name) };

      g_ptr_array_add (self->processes, g_memdup2 (&process, sizeof process));
    }
  return g_ptr_array_index (self->processes, index);
}

static void
add_thread (FlameTraceStore *self, const FlameTraceEvent *event, gint64 pid, gint64 tid)
{
  FlameTraceThread *thread = g_new0 (FlameTraceThread, 1);

  thread->info = (FlameThreadInfo){ .pid = pid, .tid = tid, .n_threads = 1 };
  thread->process = ensure_process (self, pid, flame_trace_event_get_text (event, event->pid.name));
  thread->name = g_string_chunk_insert_const (self->texts,
                                              flame_trace_event_get_text (event, event->tid.name));
  thread->scopes = g_array_new (FALSE, FALSE, sizeof (FlameTraceItem));
  thread->others = g_array_new (FALSE, FALSE, sizeof (FlameTraceItem));
  thread->edges = g_array_new (FALSE, FALSE, sizeof (FlameTraceEdge));
  thread->first_ns = G_MAXINT64;

  g_ptr_array_add (self->threads, thread);
  flame_input_check_threads (self->import->input, self->threads->len);
}

guint
flame_trace_store_find_thread (FlameTraceStore *self, const FlameTraceEvent *event)
{
  gint64 pid = resolve_id (self, event, event->pid, 0);
  gint64 tid = resolve_id (self, event, event->tid, pid);
  guint index = flame_pool_intern (self->thread_ids, (gint64[]){ pid, tid }) - 1;

  if (index == self->threads->len)
    add_thread (self, event, pid, tid);
  return index;
}

/* Prefers a thread with scopes, and after that the one whose tid is the pid. */
static int
rank_as_main (const FlameTraceThread *thread)
{
  return 2 * (thread->scopes->len > 0) + (thread->info.tid == thread->info.pid);
}

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  const FlameThreadInfo *first = &(*(FlameTraceThread *const *) a)->info;
  const FlameThreadInfo *second = &(*(FlameTraceThread *const *) b)->info;

  return first->pid != second->pid ? FLAME_COMPARE (first->pid, second->pid)
                                   : FLAME_COMPARE (first->tid, second->tid);
}

/* Other tools do not say which is the main process, or a main thread. The order of their events
 * must make no difference, so the main process is the one whose scopes begin first. */
static FlameTraceProcess *
choose_mains (FlameTraceStore *self)
{
  const FlameTraceThread *earliest = NULL;

  g_ptr_array_sort (self->threads, compare_threads);
  for (guint i = 0; i < self->threads->len; i++)
    {
      FlameTraceThread *thread = flame_trace_store_get_thread (self, i);

      if (thread->process->main == NULL ||
          rank_as_main (thread) > rank_as_main (thread->process->main))
        thread->process->main = thread;
      if (earliest == NULL || thread->first_ns < earliest->first_ns)
        earliest = thread;
    }

  return earliest != NULL ? earliest->process : NULL;
}

static void
describe_process (FlameTraceStore *self, const FlameTraceProcess *process, gboolean is_main)
{
  flame_builder_set_process (self->import->builder, &(FlameProcess){ process->pid, process->name,
                                                                     process->problem, is_main });
}

/* A thread that has nothing to show is left out, and so is a process of such threads. */
static FlameThreadBuilder *
ensure_builder (FlameTraceStore *self, FlameTraceThread *thread)
{
  if (thread->builder == NULL)
    {
      thread->info.is_main |= thread == thread->process->main;
      thread->builder =
          flame_builder_add_thread (self->import->builder, thread->info.pid, thread->info.tid);
      *flame_thread_builder_get_info (thread->builder) = thread->info;
      flame_thread_builder_set_name (thread->builder, thread->name);
      describe_process (self, thread->process, thread->process == self->main_process);
    }
  return thread->builder;
}

static gboolean
add_stall (FlameTraceStore *self, FlameThreadBuilder *thread, const FlameEvent *event)
{
  FlameStall *stall = g_ptr_array_index (self->stalls, event->id);
  FlameSample *samples = g_array_index (self->stall_samples, FlameTraceSamples, event->id);
  gboolean is_added;

  stall->event.start_ns = event->start_ns;
  stall->event.end_ns = event->end_ns;
  stall->event.flags = event->flags;
  if (samples[0].weight_ns == 0 && samples[0].stack != 0)
    samples[0].weight_ns = flame_event_get_duration (event);

  is_added = flame_thread_builder_add_stall (thread, stall);
  for (gsize i = 0; is_added && i < sizeof (FlameTraceSamples) / sizeof *samples; i++)
    {
      samples[i].time_ns = event->start_ns;
      is_added = samples[i].weight_ns == 0 || flame_thread_builder_add_sample (thread, &samples[i]);
    }
  return is_added;
}

static gboolean
add_other (FlameTraceStore *self, FlameTraceThread *thread, FlameTraceItem *item, gint64 origin_ns)
{
  FlameEvent event = flame_trace_item_to_event (item, origin_ns);
  gboolean is_of_process = item->kind == FLAME_TRACK_SPANS || item->kind == FLAME_TRACK_COUNTER;
  FlameThreadBuilder *builder =
      ensure_builder (self, is_of_process && !self->is_ours ? thread->process->main : thread);

  return item->kind == FLAME_TRACE_STALL
             ? add_stall (self, builder, &event)
             : flame_thread_builder_add_event (builder, item->kind, &event);
}

static void
build_thread (FlameTraceStore *self, FlameTraceThread *thread, FlameTraceNesting *nesting)
{
  gint64 origin_ns = nesting->origin_ns;

  if (thread->scopes->len > 0 || (self->is_ours && thread->is_described))
    ensure_builder (self, thread);

  for (guint i = 0; i < thread->others->len; i++)
    if (add_other (self, thread, &g_array_index (thread->others, FlameTraceItem, i), origin_ns))
      self->import->has_content = TRUE;
    else
      flame_import_skip (self->import);

  flame_trace_nest_scopes (nesting, thread->scopes, thread->is_in_order, thread->builder,
                           thread->name);
}

/* One stray event at 0 among times since 1970 must not push all scopes off the timeline. */
static gint64
find_origin (FlameTraceStore *self)
{
  gint64 origin_ns = self->is_ours ? MIN (self->first_ns, 0) : self->first_ns;
  gint64 first_scope_ns = G_MAXINT64;

  for (guint i = 0; i < self->threads->len; i++)
    first_scope_ns = MIN (first_scope_ns, flame_trace_store_get_thread (self, i)->first_ns);

  return first_scope_ns != G_MAXINT64 && first_scope_ns - origin_ns > FLAME_MAX_TIME_NS
             ? first_scope_ns
             : origin_ns;
}

void
flame_trace_store_build (FlameTraceStore *self)
{
  FlameTraceNesting nesting = { self->import, find_origin (self) };

  if (self->is_ours)
    for (guint i = 0; i < self->processes->len; i++)
      describe_process (self, g_ptr_array_index (self->processes, i), i == 0);
  else
    self->main_process = choose_mains (self);

  for (guint i = 0; i < self->threads->len && flame_input_check (self->import->input, NULL); i++)
    build_thread (self, flame_trace_store_get_thread (self, i), &nesting);

  if (nesting.n_moved > 0)
    flame_builder_add_warning (
        self->import->builder,
        g_dngettext (
            GETTEXT_PACKAGE, "%s: %zu scope overlaps another, and is shown beside its thread",
            "%s: %zu scopes overlap others, and are shown beside their threads", nesting.n_moved),
        flame_input_get_name (self->import->input), nesting.n_moved);
  if (nesting.n_shortened > 0)
    flame_builder_add_warning (
        self->import->builder,
        g_dngettext (GETTEXT_PACKAGE, "%s: shortened %zu scope that outlasted its parent",
                     "%s: shortened %zu scopes that outlasted their parents", nesting.n_shortened),
        flame_input_get_name (self->import->input), nesting.n_shortened);
}
