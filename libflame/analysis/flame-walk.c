/* Goes through a timeline, which is stored as one row for each depth, as if it were a tree. */

#include "libflame/analysis/flame-walk.h"

typedef struct
{
  const FlameEvent *parent; /* the scope that was entered in the row above */
  gsize next;               /* the row's first scope that was neither entered nor skipped */
  gint64 covered_until_ns;  /* -1 before the first scope of row 0 */
} Level;

struct _FlameWalk
{
  const FlameThread *thread;
  gint64 min_duration_ns;
  guint row;
  Level levels[]; /* one more than there are rows, for the gaps in the deepest scopes */
};

gboolean
flame_gap_is_shown (gint64 start_ns, gint64 end_ns, gint64 min_duration_ns)
{
  if (min_duration_ns <= 0)
    return start_ns < end_ns;
  return start_ns / min_duration_ns < end_ns / min_duration_ns;
}

static gboolean
is_child (const FlameThread *thread, const FlameEvent *scope, const FlameEvent *parent)
{
  return thread->paths[scope->id].parent == parent->id && scope->start_ns >= parent->start_ns &&
         scope->end_ns <= parent->end_ns;
}

FlameWalk *
flame_walk_new (FlameProfile *profile, const FlameThread *thread)
{
  FlameWalk *self = g_malloc0 (sizeof (FlameWalk) + (thread->n_rows + 1) * sizeof (Level));

  self->thread = thread;
  self->min_duration_ns = profile->info.min_duration_ns;
  self->levels[0].covered_until_ns = -1;
  return self;
}

static const FlameEvent *
peek_child (FlameWalk *self)
{
  Level *level = &self->levels[self->row];

  if (self->row == self->thread->n_rows)
    return NULL;

  for (;; level->next++)
    {
      const FlameEvent *scope = flame_series_get (self->thread->rows[self->row], level->next);

      if (scope == NULL || level->parent == NULL || is_child (self->thread, scope, level->parent))
        return scope;
      if (scope->start_ns >= level->parent->end_ns)
        return NULL;
    }
}

gboolean
flame_walk_next (FlameWalk *self, FlameStep *step)
{
  Level *level = &self->levels[self->row];
  const FlameEvent *child = peek_child (self);
  const FlameEvent *parent = level->parent;
  gint64 from_ns = level->covered_until_ns;
  gint64 until_ns;

  if (child == NULL && parent == NULL)
    return FALSE;

  until_ns = child != NULL ? child->start_ns : parent->end_ns;
  if (from_ns >= 0 && flame_gap_is_shown (from_ns, until_ns, self->min_duration_ns))
    {
      *step = (FlameStep){ FLAME_STEP_GAP, self->row, from_ns, until_ns, parent };
      level->covered_until_ns = until_ns;
    }
  else if (child != NULL)
    {
      *step = (FlameStep){ FLAME_STEP_ENTER, self->row++, child->start_ns, child->end_ns, child };
      level->next++;
      level->covered_until_ns = child->end_ns;
      level[1].parent = child;
      level[1].covered_until_ns = child->start_ns;
    }
  else
    {
      self->row--;
      *step = (FlameStep){ FLAME_STEP_LEAVE, self->row, parent->start_ns, parent->end_ns, parent };
    }
  return TRUE;
}

/* The first scope at @depth that is the parent or a child of @scope. */
static const FlameEvent *
find_relative (const FlameThread *thread, const FlameEvent *scope, guint depth)
{
  gboolean is_above = depth < thread->paths[scope->id].depth;
  const FlameSeries *row;

  if (depth == 0 || depth > thread->n_rows)
    return NULL;

  row = thread->rows[depth - 1];
  for (gsize i = flame_series_find (row, scope->start_ns - 1);; i++)
    {
      const FlameEvent *other = flame_series_get (row, i);

      if (other == NULL || other->start_ns > scope->end_ns)
        return NULL;
      if (is_above ? is_child (thread, scope, other) : is_child (thread, other, scope))
        return other;
    }
}

const FlameEvent *
flame_scope_get_parent (const FlameThread *thread, const FlameEvent *scope)
{
  return find_relative (thread, scope, thread->paths[scope->id].depth - 1);
}

const FlameEvent *
flame_scope_get_first_child (const FlameThread *thread, const FlameEvent *scope)
{
  return find_relative (thread, scope, thread->paths[scope->id].depth + 1);
}
