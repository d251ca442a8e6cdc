/* Sums the samples of a function or a scope by the line that it had reached.
 *
 * A scope has no frames of its own. Its lines are those of its holder: of all the functions that
 * its samples have in its file, the one that begins last, but not after the scope. */

#include "libflame/analysis/flame-line-shares.h"

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/base/flame-bisect.h"

static gboolean
is_same_code (const FlameLabel *a, const FlameLabel *b)
{
  /* Equal text has one address. */
  return a->name_id == b->name_id && a->file == b->file && a->line == b->line;
}

static gboolean
ends_with_path (const char *path, const char *end)
{
  gsize rest;

  while (g_str_has_prefix (end, "./") || g_str_has_prefix (end, "../"))
    end = strchr (end, '/') + 1;

  rest = strlen (path) - strlen (end);
  return g_str_has_suffix (path, end) && (rest == 0 || path[rest - 1] == '/');
}

/* A scope has its file as the compiler was given it, and debug data may add the directory. */
static gboolean
is_in_file_of (const FlameLabel *function, const FlameLabel *scope)
{
  return *scope->file != '\0' && ends_with_path (function->file, scope->file);
}

static const FlameStackFrame *
get_frame (FlameProfile *profile, guint32 stack)
{
  return &profile->frames[profile->stacks[stack].frame];
}

/* For each stack, the innermost part of it that ends in @function, or 0. */
static guint32 *
find_calls (FlameProfile *profile, const FlameLabel *function)
{
  guint32 *calls = g_new0 (guint32, profile->n_stacks);

  for (guint32 i = 1; i < profile->n_stacks; i++)
    calls[i] = is_same_code (&profile->labels[get_frame (profile, i)->label], function)
                   ? i
                   : calls[profile->stacks[i].caller];
  return calls;
}

static gboolean *
find_paths_inside (FlameProfile *profile, const FlameThread *thread, const FlameLabel *scope)
{
  gboolean *is_inside = g_new0 (gboolean, thread->n_paths);

  for (guint32 i = 1; i < thread->n_paths; i++)
    is_inside[i] = is_inside[thread->paths[i].parent] ||
                   is_same_code (flame_profile_get_path_label (profile, thread, i), scope);
  return is_inside;
}

static const FlameSample *
get_samples (FlameProfile *profile, const FlameThread *thread, const FlameRange *range, guint *n)
{
  if (range != NULL)
    return flame_thread_find_samples (thread, &(FlameEvent){ range->start_ns, range->end_ns }, n);

  *n = flame_profile_has_samples (profile) ? thread->n_sample_totals : thread->n_samples;
  return flame_profile_has_samples (profile) ? thread->sample_totals : thread->samples;
}

/* For each stack, the weight of its samples inside @label. */
static gint64 *
weigh_stacks (FlameProfile *profile, const FlameLabel *label, const GArray *ranges)
{
  g_autofree guint32 *calls = find_calls (profile, label);
  gint64 *weights_ns = g_new0 (gint64, profile->n_stacks);

  for (guint i = 0; i < profile->n_threads; i++)
    {
      g_autofree gboolean *is_inside = find_paths_inside (profile, profile->threads[i], label);

      for (guint j = 0; j < MAX (ranges->len, 1); j++)
        {
          const FlameRange *range = ranges->len > 0 ? &g_array_index (ranges, FlameRange, j) : NULL;
          guint n_left;

          for (const FlameSample *sample =
                   get_samples (profile, profile->threads[i], range, &n_left);
               n_left-- > 0; sample++)
            if (flame_profile_counts_sample (profile, sample) &&
                (is_inside[sample->path] || calls[sample->stack] != 0))
              flame_accumulate (&weights_ns[sample->stack], sample->weight_ns);
        }
    }
  return weights_ns;
}

/* A function is its own holder. */
static const FlameLabel *
find_holder (FlameProfile *profile, const FlameLabel *label, const gint64 *weights_ns)
{
  g_autofree gboolean *is_caller = g_new0 (gboolean, profile->n_stacks);
  const FlameLabel *holder = NULL;

  for (guint32 i = profile->n_stacks - 1; i > 0; i--)
    {
      const FlameLabel *function = &profile->labels[get_frame (profile, i)->label];

      if (weights_ns[i] == 0 && !is_caller[i])
        continue;

      is_caller[profile->stacks[i].caller] = TRUE;
      if (is_same_code (function, label))
        return label;
      if (function->line > (holder != NULL ? holder->line : 0) && function->line <= label->line &&
          is_in_file_of (function, label))
        holder = function;
    }
  return holder ?: label;
}

static guint
find_line (const GArray *lines, guint32 line)
{
  return FLAME_BISECT (i, 0, lines->len, g_array_index (lines, FlameLineShare, i).line >= line);
}

static void
add_to_line (FlameLineShares *self, guint32 line, gint64 weight_ns)
{
  guint index = find_line (self->lines, line);
  FlameLineShare *share;

  if (flame_line_shares_get (self, line) == 0)
    g_array_insert_vals (self->lines, index, &(FlameLineShare){ line }, 1);

  share = &g_array_index (self->lines, FlameLineShare, index);
  flame_accumulate (&share->weight_ns, weight_ns);
  if (share->weight_ns > self->heaviest_ns)
    {
      self->heaviest_ns = share->weight_ns;
      self->heaviest_line = line;
    }
}

FlameLineShares *
flame_line_shares_new (FlameProfile *profile, const FlameLabel *label, const GArray *ranges)
{
  FlameLineShares *self = g_new0 (FlameLineShares, 1);
  g_autofree gint64 *weights_ns = weigh_stacks (profile, label, ranges);
  g_autofree guint32 *calls = find_calls (profile, find_holder (profile, label, weights_ns));

  self->lines = g_array_new (FALSE, FALSE, sizeof (FlameLineShare));
  self->is_of_stalls = !flame_profile_has_samples (profile);
  for (guint32 i = 0; i < profile->n_stacks; i++)
    {
      guint32 line = get_frame (profile, calls[i])->line;

      flame_accumulate (&self->total_ns, weights_ns[i]);
      if (line == 0)
        flame_accumulate (&self->unplaced_ns, weights_ns[i]);
      else if (weights_ns[i] > 0)
        add_to_line (self, line, weights_ns[i]);
    }
  return self;
}

void
flame_line_shares_free (FlameLineShares *self)
{
  g_array_unref (self->lines);
  g_free (self);
}

gint64
flame_line_shares_get (const FlameLineShares *self, guint32 line)
{
  guint index = find_line (self->lines, line);
  const FlameLineShare *shares = (const FlameLineShare *) self->lines->data;

  return index < self->lines->len && shares[index].line == line ? shares[index].weight_ns : 0;
}

static guint32
find_only_module (FlameProfile *profile,
                  const FlameLabel *label,
                  gboolean (*matches) (const FlameLabel *function, const FlameLabel *label),
                  gboolean *has_any)
{
  guint32 module = 0;

  for (const FlameStackFrame *frame = profile->frames + 1;
       frame < profile->frames + profile->n_frames; frame++)
    if ((!*has_any || frame->module != module) && matches (&profile->labels[frame->label], label))
      {
        if (*has_any)
          return 0;
        module = frame->module;
        *has_any = TRUE;
      }
  return module;
}

const FlameModule *
flame_label_find_module (const FlameLabel *label, FlameProfile *profile)
{
  gboolean is_function = FALSE;
  guint32 module = find_only_module (profile, label, is_same_code, &is_function);

  if (!is_function && *label->file != '\0')
    module = find_only_module (profile, label, is_in_file_of, &is_function);
  return module != 0 ? &profile->modules[module] : NULL;
}
