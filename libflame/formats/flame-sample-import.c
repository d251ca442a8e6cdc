/* Gathers the samples of another tool's file, and turns their weights into time. */

#include "libflame/formats/flame-sample-import.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "libflame/base/flame-module-file.h"

#define MAX_RATES 10000

typedef struct
{
  gint64 pid;
  gint64 tid;
  FlameThreadBuilder *builder;
  gint64 weight;
} Thread;

void
flame_sample_import_init (FlameSampleImport *self, FlameImport *import)
{
  self->import = import;
  self->samples = g_array_new (FALSE, FALSE, sizeof (FlameRawSample));
  self->threads = flame_pool_new (offsetof (Thread, builder), sizeof (Thread));
}

void
flame_sample_import_clear (FlameSampleImport *self)
{
  g_clear_pointer (&self->samples, g_array_unref);
  g_clear_pointer (&self->threads, flame_pool_free);
}

static Thread *
get_thread (FlameSampleImport *self, guint32 thread)
{
  return flame_pool_get (self->threads, thread);
}

guint32
flame_sample_import_add_thread (FlameSampleImport *self, gint64 pid, gint64 tid)
{
  guint32 id = flame_pool_intern (self->threads, &(Thread){ pid, tid });
  Thread *thread = get_thread (self, id);

  if (thread->builder == NULL)
    {
      if (!flame_input_check_threads (self->import->input, id))
        return 0;

      thread->builder = flame_builder_add_thread (self->import->builder, pid, tid);
      flame_thread_builder_get_info (thread->builder)->is_main = pid == tid;
    }

  return id;
}

FlameThreadBuilder *
flame_sample_import_get_thread (FlameSampleImport *self, guint32 thread)
{
  return thread < flame_pool_get_length (self->threads) ? get_thread (self, thread)->builder : NULL;
}

guint32
flame_sample_import_find_main_thread (FlameSampleImport *self)
{
  const Thread *heaviest = NULL;

  for (guint32 i = 1; i < flame_pool_get_length (self->threads); i++)
    if (heaviest == NULL || get_thread (self, i)->weight > heaviest->weight)
      heaviest = get_thread (self, i);

  return heaviest != NULL ? flame_sample_import_add_thread (self, heaviest->pid, heaviest->pid) : 0;
}

guint32
flame_sample_import_add_frame (FlameSampleImport *self,
                               FlameLabel label,
                               const char *module_path,
                               guint64 address,
                               guint inline_depth)
{
  FlameBuilder *builder = self->import->builder;
  FlameStackFrame frame = { .address = address, .inline_depth = inline_depth };
  const char *slash = strrchr (module_path, '/');
  g_autofree char *bracketed = NULL;

  /* Linux tools write what is no file in brackets: the kernel, its modules and the vDSO. */
  if (module_path[0] == '[' || flame_module_is_system (module_path))
    label.flags |= FLAME_LABEL_SYSTEM;

  if (label.name[0] == '\0' && module_path[0] == '\0')
    label.name = FLAME_NAME_UNKNOWN;
  else if (label.name[0] == '\0' && module_path[0] == '[')
    label.name = module_path;
  else if (label.name[0] == '\0')
    {
      bracketed = g_strdup_printf ("[%s]", slash != NULL ? slash + 1 : module_path);
      label.name = bracketed;
    }

  /* With no build id, so that nobody names it again: other tools' addresses are offsets in the file
   * or places in memory, and neither need be an address of the module's own. */
  if (module_path[0] != '\0')
    frame.module = flame_builder_add_module (builder, module_path, "");

  frame.label = flame_builder_copy_label (builder, &label);
  return flame_builder_add_frame (builder, &frame);
}

void
flame_sample_import_add (FlameSampleImport *self, const FlameRawSample *sample)
{
  Thread *thread = get_thread (self, sample->thread);

  if (self->samples->len == FLAME_MAX_INPUT_SAMPLES)
    flame_input_fail (self->import->input, FLAME_ERROR_TOO_LARGE,
                      _ ("it has more than the limit of %d samples"), FLAME_MAX_INPUT_SAMPLES);
  else if (sample->thread != 0)
    {
      thread->weight = flame_add_saturating (thread->weight, sample->weight);
      g_array_append_vals (self->samples, sample, 1);
    }
}

gint64
flame_sample_import_get_start (FlameSampleImport *self)
{
  gint64 start_ns = G_MAXINT64;

  for (guint i = 0; i < self->samples->len; i++)
    start_ns = MIN (start_ns, g_array_index (self->samples, FlameRawSample, i).time_ns);
  return start_ns;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (*(const double *) a, *(const double *) b);
}

/* The time between two samples of a thread is what the second is worth, if the thread ran all the
 * while, and else more. So this takes the lower quartile. Returns 0 if no thread has two. */
static double
estimate_ns_per_weight (FlameSampleImport *self)
{
  g_autofree const FlameRawSample **latest =
      g_new0 (const FlameRawSample *, flame_pool_get_length (self->threads));
  g_autoptr (GArray) rates = g_array_new (FALSE, FALSE, sizeof (double));
  guint stride = self->samples->len / MAX_RATES + 1;
  guint n_pairs = 0;

  for (guint i = 0; i < self->samples->len; i++)
    {
      const FlameRawSample *sample = &g_array_index (self->samples, FlameRawSample, i);
      const FlameRawSample *before = latest[sample->thread];

      if (before != NULL && sample->time_ns > before->time_ns && sample->weight > 0 &&
          n_pairs++ % stride == 0)
        {
          double rate = (double) (sample->time_ns - before->time_ns) / (double) sample->weight;

          g_array_append_val (rates, rate);
        }
      latest[sample->thread] = sample;
    }

  g_array_sort (rates, compare_doubles);
  return rates->len > 0 ? g_array_index (rates, double, rates->len / 4) : 0;
}

static double
choose_ns_per_weight (FlameSampleImport *self, FlameWeightUnit unit)
{
  FlameProfileInfo *info = flame_builder_get_info (self->import->builder);
  double estimate;

  if (unit == FLAME_WEIGHT_NS || self->samples->len == 0)
    return 1;

  estimate = unit == FLAME_WEIGHT_CYCLES ? estimate_ns_per_weight (self) : 0;
  info->flags |= estimate > 0 ? FLAME_PROFILE_ESTIMATED : FLAME_PROFILE_COUNTS;
  return estimate > 0 ? estimate : FLAME_NS_PER_US;
}

void
flame_sample_import_commit (FlameSampleImport *self, gint64 origin_ns, FlameWeightUnit unit)
{
  FlameProfileInfo *info = flame_builder_get_info (self->import->builder);
  double ns_per_weight = choose_ns_per_weight (self, unit);
  double total_ns = 0;

  for (guint i = 0; i < self->samples->len; i++)
    {
      const FlameRawSample *raw = &g_array_index (self->samples, FlameRawSample, i);
      FlameThreadBuilder *thread = get_thread (self, raw->thread)->builder;
      FlameSample sample = { .stack = raw->stack, .state = raw->state };
      double weight_ns = (double) raw->weight * ns_per_weight;
      gboolean has_time = raw->time_ns != FLAME_NO_TIME;

      total_ns += weight_ns;
      sample.time_ns = has_time ? raw->time_ns - origin_ns : 0;
      if (total_ns > (double) FLAME_MAX_TIME_NS || sample.time_ns > FLAME_MAX_TIME_NS)
        {
          flame_input_fail (self->import->input, FLAME_ERROR_TOO_LARGE,
                            _ ("its samples last longer than the limit of 36 years"));
          return;
        }

      sample.weight_ns = unit == FLAME_WEIGHT_NS ? raw->weight : llround (weight_ns);
      flame_thread_builder_add_to_totals (thread, &sample);
      if (has_time)
        {
          flame_thread_builder_add_sample (thread, &sample);
          info->duration_ns = MAX (info->duration_ns, sample.time_ns + 1);
        }
      self->import->has_content = TRUE;
    }

  g_free (g_array_steal (self->samples, NULL));
}
