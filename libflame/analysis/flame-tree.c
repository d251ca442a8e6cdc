/* Merges the call paths of all threads into the tree of a flame graph, top-down or bottom-up. */

#include "libflame/analysis/flame-tree.h"

#include "libflame/analysis/flame-draft.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-sample-work.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/base/flame-rc-box.h"

/* Inverting visits about twice this many callers at most, or a few for each node. */
#define MIN_INVERT_STEPS 500000

static void
add_calls (FlameNode *node, gint64 n_calls, gint64 n_kept, gint64 max_ns, gint64 cpu_ns)
{
  flame_accumulate (&node->n_calls, n_calls);
  flame_accumulate (&node->n_kept, n_kept);
  flame_accumulate (&node->cpu_ns, cpu_ns);
  node->max_ns = MAX (node->max_ns, max_ns);
}

static void
count_scope (const FlameEvent *scope, gint64 overlap_ns, gpointer user_data)
{
  FlameTally *tally = (FlameTally *) user_data + scope->id;
  gint64 duration_ns = flame_event_get_duration (scope);
  gint64 cpu_ns = MAX (scope->cpu_ns, 0);

  if (overlap_ns < duration_ns)
    cpu_ns = (double) MIN (cpu_ns, duration_ns) * overlap_ns / duration_ns;

  tally->n_calls++;
  tally->n_kept++;
  tally->total_ns += overlap_ns;
  tally->max_ns = MAX (tally->max_ns, overlap_ns);
  flame_accumulate (&tally->cpu_ns, cpu_ns);
}

/* Fills in @hosts, and returns the time of the outermost scopes. */
static gint64
draft_add_scopes (FlameTrie *draft,
                  FlameProfile *profile,
                  const FlameThread *thread,
                  const FlameRange *range,
                  FlameHost *hosts)
{
  g_autofree FlameTally *tallies = g_new0 (FlameTally, thread->n_paths);
  g_autofree gint64 *children_ns = g_new0 (gint64, thread->n_paths);

  if (range != NULL)
    flame_thread_foreach_scope (thread, range, count_scope, tallies);

  for (guint i = 1; i < thread->n_paths; i++)
    {
      const FlamePath *path = &thread->paths[i];

      hosts[i].node = hosts[path->parent].node;
      if (!flame_path_is_part_of_parent (profile, thread, i))
        hosts[i].node = flame_draft_descend (draft, profile, hosts[i].node, path->label, 0);
      if (range == NULL)
        tallies[i] = path->tally;
    }

  for (guint i = thread->n_paths; i-- > 1;)
    {
      const FlameTally *tally = &tallies[i];
      FlameNode *node = flame_trie_get (draft, hosts[i].node);
      gint64 total_ns = MAX (tally->total_ns, children_ns[i]);

      hosts[i].self_ns = total_ns - children_ns[i];
      if (!flame_path_is_part_of_parent (profile, thread, i))
        {
          flame_draft_locate (node, profile, thread->paths[i].label, total_ns);
          add_calls (node, tally->n_calls, tally->n_kept, tally->max_ns, tally->cpu_ns);
        }
      flame_accumulate (&node->self_ns, hosts[i].self_ns);
      flame_accumulate (&children_ns[thread->paths[i].parent], total_ns);
    }
  return children_ns[FLAME_ROOT_PATH];
}

static void
draft_add_thread (FlameTrie *draft,
                  FlameProfile *profile,
                  const FlameThread *thread,
                  const FlameRange *range,
                  gboolean shows_samples)
{
  g_autofree FlameHost *hosts = g_new0 (FlameHost, thread->n_paths);
  gint64 scopes_ns = 0;

  if (flame_profile_shows_scopes (profile))
    scopes_ns = draft_add_scopes (draft, profile, thread, range, hosts);

  /* A thread cannot spend more time in a range than the range has. */
  hosts[FLAME_ROOT_PATH].self_ns =
      range != NULL ? range->end_ns - range->start_ns - scopes_ns : G_MAXINT64;
  if (thread->n_sample_totals > 0 && shows_samples)
    flame_draft_hang_samples (draft, profile, thread, range, hosts);
}

/* Sums the totals, and chains the children in which anything ran. A node's chain starts at its
 * first_child; the array that is returned gives each child's next sibling. */
static guint32 *
draft_link (FlameNode *nodes, guint n_nodes)
{
  guint32 *next_sibling = g_new0 (guint32, n_nodes);

  for (guint i = n_nodes - 1; i > 0; i--)
    {
      FlameNode *node = &nodes[i];
      FlameNode *parent = &nodes[node->parent];

      flame_accumulate (&node->total_ns, node->self_ns);
      if (node->total_ns == 0 && node->n_calls == 0 && node->first_child == 0)
        continue;

      flame_accumulate (&parent->total_ns, node->total_ns);
      if (node->parent == 0)
        flame_accumulate (&parent->cpu_ns, node->cpu_ns);
      next_sibling[i] = parent->first_child;
      parent->first_child = i;
    }
  return next_sibling;
}

static int
compare_siblings (const void *a, const void *b, void *user_data)
{
  const FlameNode *x = a;
  const FlameNode *y = b;
  FlameProfile *profile = user_data;

  if (x->total_ns != y->total_ns)
    return FLAME_COMPARE (y->total_ns, x->total_ns);
  if ((x->name ^ y->name) & FLAME_FUNCTION)
    return FLAME_COMPARE (x->name, y->name);
  return strcmp (profile->labels[x->label].name, profile->labels[y->label].name);
}

FlameTree *
flame_draft_finish (FlameTrie *draft, FlameProfile *profile)
{
  FlameTree *self = g_atomic_rc_box_new0 (FlameTree);
  FlameNode *drafted = flame_trie_get (draft, 0);
  g_autofree guint32 *next_sibling = draft_link (drafted, flame_trie_get_length (draft));

  self->profile = g_object_ref (profile);
  self->nodes = g_new (FlameNode, flame_trie_get_length (draft));
  self->nodes[self->n_nodes++] = drafted[0];

  for (guint i = 0; i < self->n_nodes; i++)
    {
      FlameNode *node = &self->nodes[i];
      guint32 first_child = self->n_nodes;
      gint64 offset_ns = node->offset_ns;

      for (guint32 child = node->first_child; child != 0; child = next_sibling[child])
        self->nodes[self->n_nodes++] = drafted[child];

      node->first_child = first_child;
      node->n_children = self->n_nodes - first_child;
      qsort_r (self->nodes + first_child, node->n_children, sizeof *node, compare_siblings,
               profile);

      for (guint child = first_child; child < self->n_nodes; child++)
        {
          self->nodes[child].parent = i;
          self->nodes[child].depth = node->depth + 1;
          self->nodes[child].offset_ns = offset_ns;
          flame_accumulate (&offset_ns, self->nodes[child].total_ns);
        }
      self->max_depth = node->depth;
    }
  return self;
}

static gboolean
timeline_lacks_calls (const FlameThread *thread)
{
  gint64 n_calls = 0;

  for (guint i = 1; i < thread->n_paths; i++)
    flame_accumulate (&n_calls, thread->paths[i].tally.n_calls);
  for (guint i = 0; i < thread->n_rows; i++)
    n_calls -= (gint64) flame_series_get_length (thread->rows[i]);
  return n_calls > 0;
}

FlameTree *
flame_tree_new (FlameProfile *profile, const FlameRange *range)
{
  g_autoptr (FlameTrie) draft = flame_trie_new (sizeof (FlameNode));
  gboolean shows_samples = flame_profile_shows_samples (profile);
  FlameTree *self;

  for (guint i = 0; i < profile->n_threads; i++)
    draft_add_thread (draft, profile, profile->threads[i], range, shows_samples);

  self = flame_draft_finish (draft, profile);
  for (guint i = 0; range != NULL && i < profile->n_threads; i++)
    self->timeline_only |=
        profile->show != FLAME_SHOW_SAMPLES && timeline_lacks_calls (profile->threads[i]);
  return self;
}

guint32
flame_tree_get_next (const FlameTree *self, guint32 index)
{
  if (self->nodes[index].n_children > 0)
    return self->nodes[index].first_child;

  for (; index != 0; index = self->nodes[index].parent)
    {
      const FlameNode *parent = &self->nodes[self->nodes[index].parent];

      if (index + 1 < parent->first_child + parent->n_children)
        return index + 1;
    }
  return 0;
}

static gint64
get_self_cpu (const FlameTree *self, const FlameNode *node)
{
  gint64 cpu_ns = node->cpu_ns;

  for (guint i = 0; i < node->n_children; i++)
    cpu_ns = MAX (0, cpu_ns - self->nodes[node->first_child + i].cpu_ns);
  return cpu_ns;
}

/* Most functions of a stack only lead to others, and have neither calls nor time of their own. */
static gboolean
starts_chain (const FlameNode *node)
{
  return !(node->name & FLAME_FUNCTION) || node->self_ns > 0 || node->n_calls > 0;
}

FlameTree *
flame_tree_invert (const FlameTree *self)
{
  g_autoptr (FlameTrie) draft = flame_trie_new (sizeof (FlameNode));
  double max_steps = MAX (MIN_INVERT_STEPS, self->n_nodes);
  double n_steps = 0;
  guint n_chains = 0;
  double total_ns = 1; /* summed here, since the root's may have saturated */
  gboolean truncated = FALSE;
  FlameTree *inverted;

  for (guint i = 1; i < self->n_nodes; i++)
    if (starts_chain (&self->nodes[i]))
      {
        n_chains++;
        n_steps += self->nodes[i].depth;
        total_ns += self->nodes[i].self_ns;
      }

  for (const FlameNode *leaf = self->nodes + 1; leaf < self->nodes + self->n_nodes; leaf++)
    if (starts_chain (leaf))
      {
        /* Half of the steps are shared out equally, and half by weight. */
        double share = 1 + max_steps / n_chains + max_steps * (leaf->self_ns / total_ns);
        guint length = n_steps <= max_steps ? leaf->depth : MIN (leaf->depth, share);
        gint64 cpu_ns = get_self_cpu (self, leaf);
        const FlameNode *caller = leaf;
        guint32 node = 0;

        for (guint i = 0; i < length; i++, caller = &self->nodes[caller->parent])
          {
            node = flame_draft_descend (draft, self->profile, node, caller->label,
                                        caller->name & FLAME_FUNCTION);
            add_calls (flame_trie_get (draft, node), leaf->n_calls, leaf->n_kept, leaf->max_ns,
                       cpu_ns);
          }
        flame_accumulate (&((FlameNode *) flame_trie_get (draft, node))->self_ns, leaf->self_ns);
        truncated |= length < leaf->depth;
      }

  inverted = flame_draft_finish (draft, self->profile);
  inverted->timeline_only = self->timeline_only;
  inverted->truncated = truncated;
  return inverted;
}

static void
flame_tree_clear (FlameTree *self)
{
  g_object_unref (self->profile);
  g_free (self->nodes);
}

FLAME_DEFINE_RC_BOX (FlameTree, flame_tree);
