/* Lays samples out as scopes. Where they have times, a scope lasts for as long as samples that
 * follow one another have its frame. Where they have none, the timeline looks like the flame graph.
 */

#include "libflame/analysis/flame-stack-layout.h"

#include "libflame/analysis/flame-figures.h"

typedef struct
{
  FlameThreadBuilder *copy;
  FlameProfile *profile;
  GHashTable *path_of_stack;
  GArray *scopes; /* FlameEvent */
} Layout;

static guint32
add_path (Layout *self, guint32 stack)
{
  guint32 path =
      GPOINTER_TO_UINT (g_hash_table_lookup (self->path_of_stack, GUINT_TO_POINTER (stack)));
  g_autoptr (GArray) labels = NULL;

  if (path != FLAME_ROOT_PATH)
    return path;

  labels = flame_profile_list_stack (self->profile, stack);
  for (guint i = 0; i < labels->len; i++)
    path = flame_thread_builder_add_path (self->copy, path, g_array_index (labels, guint32, i));
  g_hash_table_insert (self->path_of_stack, GUINT_TO_POINTER (stack), GUINT_TO_POINTER (path));
  return path;
}

/* Ends and begins scopes until those of the path @to are open in place of those of @from.
 * @starts_ns has the start of the open scope at each depth. */
static void
move (Layout *self, guint32 from, guint32 to, GArray *starts_ns, gint64 now_ns)
{
  const FlamePath *paths = flame_thread_builder_get_paths (self->copy, NULL);

  g_array_set_size (starts_ns, MAX (starts_ns->len, paths[to].depth + 1));
  while (from != to)
    if (paths[from].depth >= paths[to].depth)
      {
        FlameEvent scope = { g_array_index (starts_ns, gint64, paths[from].depth), now_ns,
                             .id = from };

        g_array_append_val (self->scopes, scope);
        from = paths[from].parent;
      }
    else
      {
        g_array_index (starts_ns, gint64, paths[to].depth) = now_ns;
        to = paths[to].parent;
      }
}

static void
lay_out_in_time (Layout *self, const FlameThread *thread)
{
  g_autoptr (GArray) starts_ns = g_array_new (FALSE, FALSE, sizeof (gint64));
  guint32 open = FLAME_ROOT_PATH;
  gint64 now_ns = 0;

  for (guint i = 0; i < thread->n_samples; i++)
    {
      const FlameSample *sample = &thread->samples[i];
      gint64 end_ns = MAX (sample->time_ns + (sample->weight_ns > 0), now_ns);
      guint32 path = add_path (self, sample->stack);

      if (end_ns - sample->weight_ns > now_ns)
        {
          move (self, open, FLAME_ROOT_PATH, starts_ns, now_ns);
          open = FLAME_ROOT_PATH;
          now_ns = end_ns - sample->weight_ns;
        }

      move (self, open, path, starts_ns, now_ns);
      open = path;
      now_ns = end_ns;
    }

  move (self, open, FLAME_ROOT_PATH, starts_ns, now_ns);
}

static void
lay_out_as_graph (Layout *self, const FlameThread *thread)
{
  g_autofree gint64 *totals_ns = NULL;
  g_autofree gint64 *filled_until_ns = NULL;
  const FlamePath *paths;
  guint n_paths;

  for (guint i = 0; i < thread->n_sample_totals; i++)
    add_path (self, thread->sample_totals[i].stack);

  paths = flame_thread_builder_get_paths (self->copy, &n_paths);
  totals_ns = g_new0 (gint64, n_paths);
  filled_until_ns = g_new0 (gint64, n_paths);
  for (guint i = 0; i < thread->n_sample_totals; i++)
    flame_accumulate (&totals_ns[add_path (self, thread->sample_totals[i].stack)],
                      thread->sample_totals[i].weight_ns);
  for (guint32 i = n_paths - 1; i > FLAME_ROOT_PATH; i--)
    flame_accumulate (&totals_ns[paths[i].parent], totals_ns[i]);

  for (guint32 i = FLAME_ROOT_PATH + 1; i < n_paths; i++)
    {
      FlameEvent scope = { .start_ns = filled_until_ns[paths[i].parent], .id = i };

      filled_until_ns[i] = scope.start_ns;
      filled_until_ns[paths[i].parent] = scope.end_ns =
          flame_add_saturating (scope.start_ns, totals_ns[i]);
      g_array_append_val (self->scopes, scope);
    }

  g_array_sort (self->scopes, flame_event_compare);
}

void
flame_stacks_lay_out (FlameThreadBuilder *copy, FlameProfile *profile, const FlameThread *thread)
{
  g_autoptr (GHashTable) path_of_stack = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  Layout layout = { copy, profile, path_of_stack, scopes };

  (thread->n_samples > 0 ? lay_out_in_time : lay_out_as_graph) (&layout, thread);
  for (guint i = 0; i < scopes->len; i++)
    flame_thread_builder_add_call (copy, &g_array_index (scopes, FlameEvent, i));
}
