/* Works out from their times which scopes are inside which. */

#include "libflame/formats/trace/flame-trace-nest.h"

#include "libflame/analysis/flame-figures.h"
#include "libflame/base/flame-units.h"

/* Tools round a start and a length each to a microsecond, so ends may be out by this much. */
#define ROUNDING_NS FLAME_NS_PER_US

/* Scopes that overlap go into copies of their thread. This limit keeps the cost linear. */
#define MAX_LANES 16

typedef struct
{
  FlameNest nest;
  gint64 now_ns;
} Lane;

gboolean
flame_trace_sort (GArray *array, GCompareFunc compare)
{
  gsize width = g_array_get_element_size (array);

  for (guint i = 1; i < array->len; i++)
    if (compare (array->data + (i - 1) * width, array->data + i * width) > 0)
      {
        g_array_sort (array, compare);
        return TRUE;
      }

  return FALSE;
}

static int
compare_outermost_first (gconstpointer a, gconstpointer b)
{
  const FlameTraceItem *first = a;
  const FlameTraceItem *second = b;

  return first->start_ns != second->start_ns ? FLAME_COMPARE (first->start_ns, second->start_ns)
                                             : FLAME_COMPARE (second->end_ns, first->end_ns);
}

/* Reorders scopes that are listed after their children. Read backwards, a scope comes before its
 * children; it is held on a stack until they have their places. */
static void
put_parents_first (FlameTraceItem *items, guint n_items)
{
  g_autofree FlameTraceItem *held = g_new (FlameTraceItem, n_items);
  guint n_held = 0;

  for (guint i = n_items; i-- > 0;)
    {
      for (; n_held > 0 && items[i].start_ns < held[n_held - 1].start_ns; n_held--)
        items[i + n_held] = held[n_held - 1];
      held[n_held++] = items[i];
    }

  memcpy (items, held, n_held * sizeof *held);
}

/* Some tools, clang for one, write a scope when it ends, and so after its children. */
static gboolean
has_children_first (const FlameTraceItem *items, guint n_items)
{
  gboolean has_proof = FALSE;

  for (guint i = 1; i < n_items; i++)
    {
      if (items[i].end_ns < items[i - 1].end_ns - ROUNDING_NS)
        return FALSE;
      has_proof |= compare_outermost_first (&items[i], &items[i - 1]) < 0;
    }

  return has_proof;
}

static gboolean
starts_are_in_order (const FlameTraceItem *items, guint n_items)
{
  for (guint i = 1; i < n_items; i++)
    if (items[i].start_ns < items[i - 1].start_ns)
      return FALSE;

  return TRUE;
}

/* Between scopes with the same times, the order in the file decides which is the parent. */
static void
put_in_order (GArray *scopes)
{
  FlameTraceItem *items = (FlameTraceItem *) scopes->data;

  if (has_children_first (items, scopes->len))
    put_parents_first (items, scopes->len);
  flame_trace_sort (scopes, compare_outermost_first);
}

static gboolean
is_outside (const FlameEvent *scope, guint depth, const FlameNest *nest)
{
  gint64 overlap_ns = nest->scopes[nest->depth - 1].end_ns - scope->start_ns;

  if (depth > 0)
    return depth <= nest->depth || overlap_ns < 0;

  return overlap_ns <= 0 ||
         (overlap_ns <= ROUNDING_NS && flame_event_get_duration (scope) > 2 * overlap_ns);
}

static const FlameEvent *
get_innermost (const Lane *lane)
{
  return lane->nest.depth > 0 ? &lane->nest.scopes[lane->nest.depth - 1] : NULL;
}

/* What has no end of its own ends with its parent. */
static gboolean
fits (const FlameEvent *scope, const Lane *lane)
{
  const FlameEvent *parent = get_innermost (lane);

  return parent == NULL || (scope->flags & FLAME_EVENT_CUT) ||
         scope->end_ns - parent->end_ns <= ROUNDING_NS;
}

/* The lane in which @scope has the parent that began last, or else an empty one; or NULL. */
static Lane *
choose_lane (Lane *lanes, guint n_lanes, const FlameEvent *scope, guint depth)
{
  Lane *best = NULL;
  gint64 best_ns = G_MININT64;

  for (Lane *lane = lanes; lane < lanes + n_lanes; lane++)
    {
      gint64 start_ns;

      while (lane->nest.depth > 0 && is_outside (scope, depth, &lane->nest))
        lane->now_ns = flame_nest_leave_until (&lane->nest, lane->nest.depth - 1);

      start_ns = lane->nest.depth > 0 ? get_innermost (lane)->start_ns : -1;
      if (fits (scope, lane) && start_ns > best_ns)
        {
          best = lane;
          best_ns = start_ns;
        }
    }
  return best;
}

static FlameThreadBuilder *
copy_thread (FlameImport *import, FlameThreadBuilder *thread, const char *name)
{
  const FlameThreadInfo *info = flame_thread_builder_get_info (thread);
  FlameThreadBuilder *copy = flame_builder_add_thread (import->builder, info->pid, info->tid);

  flame_thread_builder_get_info (copy)->is_main = info->is_main;
  flame_thread_builder_set_name (copy, name);
  return copy;
}

static gboolean
enter (Lane *lane, FlameEvent scope)
{
  scope.start_ns = lane->now_ns = MAX (scope.start_ns, lane->now_ns);
  scope.end_ns = MAX (scope.end_ns, lane->now_ns);
  if (lane->nest.depth > 0)
    scope.end_ns = MIN (scope.end_ns, get_innermost (lane)->end_ns);
  return flame_nest_enter (&lane->nest, scope);
}

void
flame_trace_nest_scopes (FlameTraceNesting *self,
                         GArray *scopes,
                         gboolean is_in_order,
                         FlameThreadBuilder *thread,
                         const char *name)
{
  Lane lanes[MAX_LANES] = { { { self->import, thread } } };
  guint n_lanes = 1;

  is_in_order = is_in_order && starts_are_in_order ((FlameTraceItem *) scopes->data, scopes->len);
  if (!is_in_order)
    put_in_order (scopes);

  for (guint i = 0; i < scopes->len; i++)
    {
      const FlameTraceItem *item = &g_array_index (scopes, FlameTraceItem, i);
      FlameEvent scope = flame_trace_item_to_event (item, self->origin_ns);
      Lane *lane;

      if (scope.end_ns > FLAME_MAX_TIME_NS)
        {
          flame_import_skip (self->import);
          continue;
        }

      lane = choose_lane (lanes, n_lanes, &scope, is_in_order ? item->depth : 0);
      if (lane == NULL && n_lanes < MAX_LANES)
        {
          lane = &lanes[n_lanes++];
          lane->nest = (FlameNest){ self->import, copy_thread (self->import, thread, name) };
        }
      else if (lane == NULL)
        {
          lane = lanes;
          scope.flags |= FLAME_EVENT_CUT;
          self->n_shortened++;
        }

      self->n_moved += lane != lanes && lane->nest.depth == 0;
      if (!enter (lane, scope))
        break;
    }

  for (guint i = 0; i < n_lanes; i++)
    {
      flame_nest_leave_until (&lanes[i].nest, 0);
      flame_nest_clear (&lanes[i].nest);
    }
  g_free (g_array_steal (scopes, NULL));
}
