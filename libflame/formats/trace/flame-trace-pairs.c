/* Finds the beginning that each end belongs to. */

#include "libflame/formats/trace/flame-trace-store.h"

/* How far an end looks for its name, which keeps the cost linear. */
#define MAX_SEARCH 64

typedef struct
{
  const FlameTraceEdge *edge;
  GArray *items;
  guint index;
} Open;

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  const FlameTraceEdge *first = a;
  const FlameTraceEdge *second = b;

  return first->group != second->group ? FLAME_COMPARE (first->group, second->group)
                                       : FLAME_COMPARE (first->time_ns, second->time_ns);
}

static void
begin (FlameTraceStore *self, GArray *stack, const FlameTraceEdge *edge)
{
  FlameTraceThread *thread = flame_trace_store_get_thread (self, edge->thread);
  gboolean is_scope = edge->kind == FLAME_TRACE_SCOPE;
  Open open = { edge, is_scope ? thread->scopes : thread->others };
  FlameTraceItem item = {
    .start_ns = edge->time_ns,
    .end_ns = self->last_ns,
    .label = edge->label,
    .flags = edge->flags | FLAME_EVENT_CUT,
    .kind = edge->kind,
    .depth = is_scope ? MIN (stack->len, FLAME_MAX_INPUT_DEPTH) + 1 : 0,
  };

  open.index = open.items->len;
  g_array_append_val (open.items, item);
  g_array_append_val (stack, open);
}

/* The index of the innermost open item with the name of @end, preferably on the same thread.
 * Returns the stack's length if there is none. */
static guint
find_namesake (GArray *stack, const FlameTraceEdge *end)
{
  guint found = stack->len;

  for (guint i = stack->len; end->name != 0 && i > 0 && stack->len - i < MAX_SEARCH; i--)
    {
      const FlameTraceEdge *edge = g_array_index (stack, Open, i - 1).edge;

      if (edge->name == end->name && edge->thread == end->thread)
        return i - 1;
      if (edge->name == end->name && found == stack->len)
        found = i - 1;
    }

  return found;
}

/* In an unsorted file, the end of an item of no length may be listed before its beginning. If so,
 * swaps the two and returns TRUE. */
static gboolean
fetch_beginning (FlameTraceEdge *end, const FlameTraceEdge *limit)
{
  for (FlameTraceEdge *edge = end + 1;
       edge < limit && edge - end <= MAX_SEARCH && edge->time_ns == end->time_ns; edge++)
    if (!edge->is_end && edge->name == end->name)
      {
        FlameTraceEdge beginning = *edge;

        *edge = *end;
        *end = beginning;
        return TRUE;
      }

  return FALSE;
}

static void
end (FlameTraceStore *self, GArray *stack, guint index, const FlameTraceEdge *edge)
{
  const Open *open = &g_array_index (stack, Open, index);
  FlameTraceItem *item = &g_array_index (open->items, FlameTraceItem, open->index);

  item->end_ns = edge->time_ns;
  item->flags = open->edge->flags | edge->flags;

  if (item->kind == FLAME_TRACE_SCOPE)
    {
      if (open->edge->thread_time_ns != FLAME_TRACE_ABSENT &&
          edge->thread_time_ns != FLAME_TRACE_ABSENT)
        {
          item->cpu_ns =
              CLAMP (edge->thread_time_ns - open->edge->thread_time_ns, 0, FLAME_MAX_TIME_NS);
          flame_builder_get_info (self->import->builder)->flags |= FLAME_PROFILE_CPU_TIME;
        }
      if (index != stack->len - 1)
        flame_trace_store_get_thread (self, edge->thread)->is_in_order = FALSE;
    }

  g_array_remove_index (stack, index);
}

/* An end need not repeat its beginning's name. So one with a name that is not open is taken for a
 * stray only while there are more ends than beginnings. */
static void
pair_group (FlameTraceStore *self,
            GArray *stack,
            FlameTraceEdge *first,
            const FlameTraceEdge *limit,
            gboolean was_unsorted)
{
  gint64 n_strays = 0;

  g_array_set_size (stack, 0);
  for (const FlameTraceEdge *edge = first; edge < limit; edge++)
    n_strays += edge->is_end ? 1 : -1;

  for (FlameTraceEdge *edge = first; edge < limit; edge++)
    {
      guint index = edge->is_end ? find_namesake (stack, edge) : 0;
      gboolean is_unknown = edge->is_end && edge->name != 0 && index == stack->len;
      gboolean may_be_early = is_unknown && was_unsorted && n_strays <= 0;

      if (!edge->is_end || (may_be_early && fetch_beginning (edge, limit)))
        begin (self, stack, edge);
      else if (stack->len > 0 && !(is_unknown && n_strays > 0))
        end (self, stack, MIN (index, stack->len - 1), edge);
      else
        {
          flame_import_skip (self->import);
          n_strays--;
        }
    }
}

static void
pair_edges (FlameTraceStore *self, GArray *array)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Open));
  gboolean was_unsorted = flame_trace_sort (array, compare_edges);
  gsize n_edges;
  g_autofree FlameTraceEdge *edges = g_array_steal (array, &n_edges);

  for (gsize first = 0, i = 1; i <= n_edges; i++)
    if (i == n_edges || edges[i].group != edges[first].group)
      {
        pair_group (self, stack, &edges[first], &edges[i], was_unsorted);
        first = i;
      }
}

static void
cut_endless (FlameTraceStore *self, GArray *scopes)
{
  for (guint i = 0; i < scopes->len; i++)
    {
      FlameTraceItem *item = &g_array_index (scopes, FlameTraceItem, i);

      if (item->end_ns == FLAME_TRACE_ABSENT)
        {
          item->end_ns = self->last_ns;
          item->flags |= FLAME_EVENT_CUT;
        }
    }
}

void
flame_trace_store_pair (FlameTraceStore *self)
{
  for (guint i = 0; i < self->threads->len; i++)
    {
      FlameTraceThread *thread = flame_trace_store_get_thread (self, i);

      thread->is_in_order = thread->scopes->len == 0 || (self->is_ours && thread->edges->len == 0);
      cut_endless (self, thread->scopes);
      pair_edges (self, thread->edges);
    }

  pair_edges (self, self->async_edges);
}
