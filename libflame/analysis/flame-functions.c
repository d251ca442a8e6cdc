/* Sums the samples of all threads by function. */

#include "libflame/analysis/flame-functions.h"

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/model/flame-pool.h"

/* A function while it is being summed. Its key in the pool ends before @last_stack. */
typedef struct
{
  const char *file; /* equal text has one address */
  guint32 line;
  guint32 name_id;
  guint32 module;
  guint32 last_stack; /* that was added to its total */
  FlameFunction function;
} Entry;

/* For each frame, the number of its function in @entries. */
static guint32 *
identify_frames (FlameProfile *profile, FlamePool *entries)
{
  guint32 *entry_of_frame = g_new (guint32, profile->n_frames);

  for (guint i = 0; i < profile->n_frames; i++)
    {
      const FlameStackFrame *frame = &profile->frames[i];
      const FlameLabel *label = &profile->labels[frame->label];
      Entry key = { label->file, label->line, label->name_id, frame->module };

      entry_of_frame[i] = flame_pool_intern (entries, &key);
      ((Entry *) flame_pool_get (entries, entry_of_frame[i]))->function =
          (FlameFunction){ label, &profile->modules[frame->module] };
    }
  return entry_of_frame;
}

static gint64 *
weigh_stacks (FlameProfile *profile)
{
  gint64 *weights_ns = g_new0 (gint64, profile->n_stacks);

  for (guint i = 0; i < profile->n_threads; i++)
    for (guint j = 0; j < profile->threads[i]->n_sample_totals; j++)
      {
        const FlameSample *total = &profile->threads[i]->sample_totals[j];

        if (flame_profile_counts_sample (profile, total))
          flame_accumulate (&weights_ns[total->stack], total->weight_ns);
      }
  return weights_ns;
}

static void
sum_stacks (FlameProfile *profile, Entry *entries, const guint32 *entry_of_frame)
{
  g_autofree gint64 *weights_ns = weigh_stacks (profile);

  for (guint32 stack = 1; stack < profile->n_stacks; stack++)
    for (guint32 at = stack; at != 0 && weights_ns[stack] > 0; at = profile->stacks[at].caller)
      {
        Entry *entry = &entries[entry_of_frame[profile->stacks[at].frame]];

        if (at == stack)
          flame_accumulate (&entry->function.self_ns, weights_ns[stack]);
        if (entry->last_stack != stack)
          flame_accumulate (&entry->function.total_ns, weights_ns[stack]);
        entry->last_stack = stack;
      }
}

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const FlameFunction *x = a;
  const FlameFunction *y = b;
  FlameColumn sort = GPOINTER_TO_INT (user_data);

  if (sort == FLAME_COLUMN_SELF && x->self_ns != y->self_ns)
    return FLAME_COMPARE (y->self_ns, x->self_ns);
  if (sort != FLAME_COLUMN_NAME && x->total_ns != y->total_ns)
    return FLAME_COMPARE (y->total_ns, x->total_ns);
  return g_ascii_strcasecmp (x->label->name, y->label->name);
}

GArray *
flame_functions_list (FlameProfile *profile, const char *filter, FlameColumn sort)
{
  g_autoptr (FlamePool) pool = flame_pool_new (offsetof (Entry, last_stack), sizeof (Entry));
  g_autofree guint32 *entry_of_frame = identify_frames (profile, pool);
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (FlameFunction));
  Entry *entries = flame_pool_get (pool, 0);

  sum_stacks (profile, entries, entry_of_frame);
  for (guint i = 1; i < flame_pool_get_length (pool); i++)
    if (entries[i].function.total_ns > 0 &&
        (filter == NULL || flame_label_matches (entries[i].function.label, filter)))
      g_array_append_val (functions, entries[i].function);

  g_array_sort_with_data (functions, compare_functions, GINT_TO_POINTER (sort));
  return functions;
}
