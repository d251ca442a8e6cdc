/* Names the frames of a finished profile again, and copies the rest of it around them. */

#include "libflame/symbols/flame-symbolize.h"

#include "libflame/base/flame-module-file.h"

/* Each array leads from a number in the old profile to what stands for it in the new one. */
typedef struct
{
  FlameProfile *old;
  FlameSymbols *symbols;
  FlameBuilder *builder;
  guint32 *modules;
  guint32 *labels;
  GPtrArray *frames; /* an array each, since inlined functions come to light */
  guint32 *stacks;
} Renaming;

static gboolean
can_improve (FlameProfile *profile, const FlameStackFrame *frame)
{
  const FlameLabel *label = &profile->labels[frame->label];

  return frame->module != 0 && frame->inline_depth == 0 &&
         (label->flags & FLAME_LABEL_ADDRESS ||
          (label->file[0] == '\0' &&
           !flame_module_is_system (profile->modules[frame->module].path)));
}

/* Opens only the modules that have something to gain, since each may be a download. */
static void
copy_modules (Renaming *self)
{
  g_autofree gboolean *is_wanted = g_new0 (gboolean, MAX (self->old->n_modules, 1));

  for (guint i = 1; i < self->old->n_frames; i++)
    is_wanted[self->old->frames[i].module] |= can_improve (self->old, &self->old->frames[i]);

  for (guint i = 1; i < self->old->n_modules; i++)
    {
      FlameModule module = self->old->modules[i];

      if (is_wanted[i] && flame_symbols_get_state (self->symbols, &module) == FLAME_MODULE_FINE)
        module.state = FLAME_MODULE_FINE;
      self->modules[i] = flame_builder_copy_module (self->builder, &module);
    }
}

/* NULL unless there is more to tell of @frame than it has. */
static GArray *
find_better (Renaming *self, const FlameStackFrame *frame)
{
  g_autoptr (GArray) found = NULL;
  const FlameSymbol *symbol;

  if (!can_improve (self->old, frame))
    return NULL;

  found = flame_symbols_find (self->symbols, &self->old->modules[frame->module], frame->address);
  symbol = &g_array_index (found, FlameSymbol, 0);
  return symbol->file != NULL ||
                 self->old->labels[frame->label].flags & ~symbol->flags & FLAME_LABEL_ADDRESS
             ? g_steal_pointer (&found)
             : NULL;
}

static const char *
get_prefix (const char *name)
{
  return g_str_has_prefix (name, FLAME_PREFIX_SLOT)     ? FLAME_PREFIX_SLOT
         : g_str_has_prefix (name, FLAME_PREFIX_SIGNAL) ? FLAME_PREFIX_SIGNAL
                                                        : "";
}

/* Gives the frame's new label. */
static guint32
copy_frame (Renaming *self, FlameStackFrame frame, gboolean *is_improved)
{
  const FlameLabel *label = &self->old->labels[frame.label];
  g_autoptr (GArray) found = find_better (self, &frame);
  GArray *frames;

  frame.module = self->modules[frame.module];
  if (found != NULL)
    {
      *is_improved = TRUE;
      frames = flame_symbols_add_frames (found, get_prefix (label->name), self->builder, &frame);
    }
  else
    {
      frame.label = flame_builder_copy_label (self->builder, label);
      frames =
          g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint32)),
                               &(guint32){ flame_builder_add_frame (self->builder, &frame) }, 1);
    }

  g_ptr_array_add (self->frames, frames);
  return frame.label;
}

/* A scope has only a label. It gets the new one of that label's frames if they all agree, which two
 * builds of one library may not. */
static guint
copy_frames_and_labels (Renaming *self)
{
  g_autofree gboolean *is_disputed = g_new0 (gboolean, self->old->n_labels);
  g_autofree gboolean *is_improved = g_new0 (gboolean, self->old->n_labels);
  guint n_improved = 0;

  for (guint i = 0; i < self->old->n_frames; i++)
    {
      guint32 old = self->old->frames[i].label;
      guint32 label = copy_frame (self, self->old->frames[i], &is_improved[old]);

      is_disputed[old] |= self->labels[old] != 0 && self->labels[old] != label;
      self->labels[old] = label;
    }

  for (guint i = 0; i < self->old->n_labels; i++)
    {
      if (self->labels[i] == 0 || is_disputed[i])
        self->labels[i] = flame_builder_copy_label (self->builder, &self->old->labels[i]);
      n_improved += is_improved[i];
    }
  return n_improved;
}

static void
copy_stacks (Renaming *self)
{
  for (guint i = 1; i < self->old->n_stacks; i++)
    {
      const GArray *frames = g_ptr_array_index (self->frames, self->old->stacks[i].frame);
      guint32 stack = self->stacks[self->old->stacks[i].caller];

      for (guint j = 0; j < frames->len; j++)
        stack = flame_builder_add_native_stack (self->builder, stack,
                                                g_array_index (frames, guint32, j));
      self->stacks[i] = stack;
    }
}

/* Paths that turn out to have one name become one. */
static guint32 *
copy_paths (Renaming *self, const FlameThread *thread, FlameThreadBuilder *copy)
{
  guint32 *paths = g_new0 (guint32, thread->n_paths);

  for (guint i = 1; i < thread->n_paths; i++)
    {
      const FlamePath *path = &thread->paths[i];
      FlamePath known;

      paths[i] =
          flame_thread_builder_add_path (copy, paths[path->parent], self->labels[path->label]);
      known = flame_thread_builder_get_paths (copy, NULL)[paths[i]];
      flame_tally_add (&known.tally, &path->tally);
      flame_thread_builder_set_tally (copy, paths[i], &known.tally);
      flame_thread_builder_set_path_flags (copy, paths[i], known.flags | path->flags);
    }
  return paths;
}

static FlameEvent
renumber (const FlameEvent *event, const guint32 *ids)
{
  FlameEvent copy = *event;

  copy.id = ids[event->id];
  return copy;
}

static FlameStall *
copy_stall (const FlameStall *stall, const guint32 *paths)
{
  FlameStall *copy = flame_stall_new ();
  GArray *scopes = copy->scopes;

  *copy = *stall;
  copy->scopes = g_array_set_size (scopes, stall->scopes->len);
  for (guint i = 0; i < scopes->len; i++)
    g_array_index (scopes, FlameEvent, i) =
        renumber (&g_array_index (stall->scopes, FlameEvent, i), paths);
  return copy;
}

static const FlameSample *
copy_sample (Renaming *self, const FlameSample *sample, const guint32 *paths, FlameSample *copy)
{
  *copy = *sample;
  copy->path = paths[sample->path];
  copy->stack = self->stacks[sample->stack];
  if (sample->state < FLAME_SAMPLE_BLOCKER)
    copy->outer_stack = self->stacks[sample->outer_stack];
  return copy;
}

static void
copy_thread (Renaming *self, const FlameThread *thread)
{
  FlameThreadBuilder *copy =
      flame_builder_add_thread (self->builder, thread->info.pid, thread->info.tid);
  g_autofree guint32 *paths = copy_paths (self, thread, copy);
  FlameSample sample;
  FlameEvent event;

  flame_thread_builder_set_name (copy, thread->name);
  for (guint i = 0; i < thread->n_rows; i++)
    for (gsize j = 0; j < flame_series_get_length (thread->rows[i]); j++)
      {
        event = renumber (flame_series_get (thread->rows[i], j), paths);
        flame_thread_builder_add_scope (copy, &event);
      }

  for (guint i = 0; i < thread->n_tracks; i++)
    for (gsize j = 0; j < flame_series_get_length (thread->tracks[i].events); j++)
      {
        event = renumber (flame_series_get (thread->tracks[i].events, j), self->labels);
        flame_thread_builder_add_event (copy, thread->tracks[i].kind, &event);
      }

  for (guint i = 0; i < thread->n_stalls; i++)
    {
      g_autoptr (FlameStall) stall = copy_stall (thread->stalls[i], paths);

      flame_thread_builder_add_stall (copy, stall);
    }

  if (thread->startup != NULL)
    {
      g_autoptr (FlameStall) startup = copy_stall (thread->startup, paths);

      flame_thread_builder_set_startup (copy, startup);
    }

  for (guint i = 0; i < thread->n_samples; i++)
    flame_thread_builder_add_sample (copy, copy_sample (self, &thread->samples[i], paths, &sample));
  for (guint i = 0; i < thread->n_sample_totals; i++)
    flame_thread_builder_add_to_totals (
        copy, copy_sample (self, &thread->sample_totals[i], paths, &sample));

  *flame_thread_builder_get_info (copy) = thread->info;
}

FlameProfile *
flame_profile_symbolize (FlameProfile *self, FlameSymbols *symbols, guint *n_improved)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autofree guint32 *modules = g_new0 (guint32, MAX (self->n_modules, 1));
  g_autofree guint32 *labels = g_new0 (guint32, self->n_labels);
  g_autofree guint32 *stacks = g_new0 (guint32, MAX (self->n_stacks, 1));
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Renaming renaming = { self, symbols, builder, modules, labels, frames, stacks };

  *flame_builder_get_info (builder) = self->info;
  copy_modules (&renaming);
  *n_improved = copy_frames_and_labels (&renaming);
  copy_stacks (&renaming);

  for (guint i = 0; i < self->n_processes; i++)
    flame_builder_set_process (builder, &self->processes[i]);
  for (guint i = 0; i < self->n_threads; i++)
    copy_thread (&renaming, self->threads[i]);
  return flame_builder_build (builder);
}
