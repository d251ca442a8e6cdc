/* Finds the beginning that each end belongs to. */

#include "libflame/analysis/flame-figures.h"
#include "libflame/formats/flame-trace-store.h"

/* How far down an end looks for its name, which keeps the cost linear. */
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

/* The innermost of its name, and if possible of its thread; or else the innermost of all. */
static guint
find_beginning (GArray *stack, const FlameTraceEdge *end)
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

  return MIN (found, stack->len - 1);
}

static void
end (FlameTraceStore *self, GArray *stack, const FlameTraceEdge *edge)
{
  guint index = find_beginning (stack, edge);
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

static void
pair_edges (FlameTraceStore *self, GArray *edges)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Open));

  flame_trace_sort (edges, compare_edges);
  for (guint i = 0; i < edges->len; i++)
    {
      const FlameTraceEdge *edge = &g_array_index (edges, FlameTraceEdge, i);

      if (i > 0 && edge->group != edge[-1].group)
        g_array_set_size (stack, 0);

      if (!edge->is_end)
        begin (self, stack, edge);
      else if (stack->len > 0)
        end (self, stack, edge);
      else
        flame_import_skip (self->import);
    }

  g_free (g_array_steal (edges, NULL));
}

void
flame_trace_store_pair (FlameTraceStore *self)
{
  for (guint i = 0; i < self->threads->len; i++)
    {
      FlameTraceThread *thread = flame_trace_store_get_thread (self, i);

      thread->is_in_order = thread->scopes->len == 0 || (self->is_ours && thread->edges->len == 0);
      pair_edges (self, thread->edges);
    }

  pair_edges (self, self->async_edges);
}
