/* Puts the time of stripped libraries down to kinds of work.
 *
 * A kind goes in front of the frame that gives it away. A library's unnamed frames go, and their
 * time stays with the named function of that library that called them. If another's did, as when a
 * hash table calls back, it goes to the kind; only if there is none does the address stay. */

#include "libflame/analysis/flame-sample-work.h"

#include "libflame/analysis/flame-text.h"
#include "libflame/analysis/flame-work-signs.h"

static guint32
get_flags (FlameProfile *profile, GArray *labels, guint index)
{
  return profile->labels[g_array_index (labels, guint32, index)].flags &
         (FLAME_LABEL_SYSTEM | FLAME_LABEL_ADDRESS);
}

/* All of the main thread's work lies below its first two functions, so those say nothing. */
static gboolean
is_application (FlameProfile *profile, GArray *labels, guint index)
{
  const char *name = profile->labels[g_array_index (labels, guint32, index)].name;

  return !(get_flags (profile, labels, index) & FLAME_LABEL_SYSTEM) &&
         !flame_name_is_marker (name) && !g_str_equal (name, "main") &&
         !g_str_equal (name, "_start");
}

/* The index after the last function of the application's that has a name, but at least @n_outside.
 * @has_address tells whether unnamed ones follow, and the result is G_MAXUINT if none do: the name
 * then says enough. */
static guint
find_start (FlameProfile *profile, GArray *labels, guint n_outside, gboolean *has_address)
{
  *has_address = FALSE;
  for (guint n = labels->len; n > 0 && n >= n_outside; n--)
    if (is_application (profile, labels, n - 1))
      {
        if (!(get_flags (profile, labels, n - 1) & FLAME_LABEL_ADDRESS))
          return *has_address ? n : G_MAXUINT;
        *has_address = TRUE;
      }
  return n_outside;
}

static FlameWork
find_work_of_path (FlameProfile *profile, const FlameThread *thread, guint32 path)
{
  const FlameLabel *scope = flame_profile_get_path_label (profile, thread, path);

  if (scope->flags & FLAME_LABEL_SYSTEM && g_str_has_prefix (scope->name, FLAME_PREFIX_SLOT))
    scope = flame_profile_get_path_label (profile, thread, thread->paths[path].parent);
  return flame_work_find_for_scope (scope->name);
}

/* The innermost @n_frames of @stack, outermost first. */
static guint32 *
list_frames (FlameProfile *profile, guint32 stack, guint n_frames)
{
  guint32 *frames = g_new (guint32, n_frames);

  for (; n_frames > 0; stack = profile->stacks[stack].caller)
    frames[--n_frames] = profile->stacks[stack].frame;
  return frames;
}

/* Appends @frames to @labels, below @work if that is known. */
static void
rewrite (FlameProfile *profile,
         const guint32 *frames,
         guint n_frames,
         FlameWork work,
         gboolean follows_application,
         GArray *labels)
{
  const FlameWorkSign *signs = flame_work_get_frame_signs (profile);
  /* The last frame that was kept, unless a kind came after it. Frame 0 is of no library. */
  const FlameStackFrame *named = follows_application ? profile->frames : NULL;
  const FlameStackFrame *dropped = NULL;
  guint rank = 0;

  if (work != FLAME_WORK_UNKNOWN)
    g_array_append_val (labels, profile->work_labels[work]);

  for (guint i = 0; i < n_frames; i++)
    {
      const FlameStackFrame *frame = &profile->frames[frames[i]];
      guint32 flags = profile->labels[frame->label].flags;
      FlameWorkSign sign = signs[frames[i]];

      if (sign.rank > rank && sign.work != work)
        {
          work = sign.work;
          g_array_append_val (labels, profile->work_labels[work]);
          named = NULL;
        }
      rank = MAX (rank, sign.rank);

      dropped = flags & FLAME_LABEL_SYSTEM && flags & FLAME_LABEL_ADDRESS ? frame : NULL;
      if (dropped == NULL)
        g_array_append_val (labels, (named = frame)->label);
    }

  if (dropped != NULL && named != NULL && named->module != dropped->module)
    g_array_append_vals (
        labels, work != FLAME_WORK_UNKNOWN ? &profile->work_labels[work] : &dropped->label, 1);
}

void
flame_sample_name_work (FlameProfile *profile,
                        const FlameThread *thread,
                        const FlameSample *sample,
                        GArray *labels,
                        guint n_outside)
{
  gboolean has_application;
  guint start = find_start (profile, labels, n_outside, &has_application);
  guint n_frames = labels->len - start;
  FlameWork work = FLAME_WORK_UNKNOWN;
  g_autofree guint32 *frames = NULL;
  const FlameWorkSign *signs;
  gboolean has_sign = FALSE;

  if (start == G_MAXUINT || sample->stack == 0 || profile->n_modules <= 1)
    return;

  signs = flame_work_get_frame_signs (profile);
  frames = list_frames (profile, sample->stack, n_frames);
  for (guint i = 0; i < n_frames; i++)
    has_sign |= signs[frames[i]].rank > 0;

  if (!has_sign && !has_application)
    work = find_work_of_path (profile, thread, sample->path);

  /* With neither a kind nor a scope to take their time, addresses are all there is. */
  if (has_sign || sample->path != FLAME_ROOT_PATH)
    rewrite (profile, frames, n_frames, work, has_application, g_array_set_size (labels, start));
}
