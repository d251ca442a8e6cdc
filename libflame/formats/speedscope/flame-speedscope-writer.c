/* Writes each thread's timeline as one of speedscope's "evented" profiles and, if samples are
 * shown, its merged graph as a "sampled" one. */

#include "libflame/analysis/flame-measure.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/analysis/flame-tree.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/flame-version.h"
#include "libflame/formats/io/flame-output.h"
#include "libflame/formats/json/flame-json-quoter.h"
#include "libflame/formats/speedscope/flame-speedscope.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

typedef struct
{
  FlameProfile *profile;
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  GArray *frames;          /* the labels that are in use */
  guint32 *frame_of_label; /* counted from 1 */
  guint n_profiles;
  gboolean repeats_scopes; /* the profiles from here on hold those of earlier ones again */
} Writer;

static guint32
ensure_frame (Writer *self, guint32 label)
{
  if (self->frame_of_label[label] == 0)
    self->frame_of_label[label] = g_array_append_val (self->frames, label)->len;
  return self->frame_of_label[label] - 1;
}

static void
write_events (Writer *self, const FlameThread *thread)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (self->profile, thread);
  const char *separator = "\n";
  FlameStep step;

  while (flame_walk_next (walk, &step))
    {
      gboolean opens = step.kind == FLAME_STEP_ENTER;

      if (step.kind == FLAME_STEP_GAP)
        continue;
      if (opens && !flame_output_count_scope (self->output, self->profile))
        return;

      flame_output_text (self->output, separator);
      flame_output_text (self->output,
                         opens ? "{\"type\":\"O\",\"frame\":" : "{\"type\":\"C\",\"frame\":");
      flame_output_int (self->output, ensure_frame (self, thread->paths[step.scope->id].label));
      flame_output_text (self->output, ",\"at\":");
      flame_output_int (self->output, opens ? step.start_ns : step.end_ns);
      flame_output_text (self->output, "}");
      separator = ",\n";
    }
}

static char *
name_thread (const FlameProcess *process, const FlameThread *thread)
{
  g_autofree char *name = flame_thread_describe (thread);

  return process->is_main ? g_steal_pointer (&name)
                          : g_strdup_printf ("%s %" G_GINT64_FORMAT ": %s",
                                             *process->name != '\0' ? process->name : "worker",
                                             process->pid, name);
}

static void
open_profile (Writer *self, const char *type, const char *name, gint64 end_ns, const char *key)
{
  flame_output_printf (self->output,
                       "%s\n{\"type\":\"%s\",\"name\":%s,\"unit\":\"nanoseconds\","
                       "\"startValue\":0,\"endValue\":%" G_GINT64_FORMAT ",\"%s\":[",
                       self->n_profiles++ > 0 ? "]}," : "", type,
                       flame_json_quote (self->quoter, name), end_ns, key);
}

/* A stack for each node that has time of its own, and then their weights. */
static void
write_stacks (Writer *self, const FlameTree *tree)
{
  g_autoptr (GString) stack = g_string_new (NULL);
  g_autoptr (GString) weights = g_string_new (NULL);
  g_autofree gsize *lengths = g_new0 (gsize, tree->max_depth + 1);

  for (guint32 i = flame_tree_get_next (tree, 0);
       i != 0 && flame_output_progress (self->output, 0, 0); i = flame_tree_get_next (tree, i))
    {
      const FlameNode *node = &tree->nodes[i];

      g_string_truncate (stack, lengths[node->depth - 1]);
      g_string_append_printf (stack, "%c%u", node->depth > 1 ? ',' : '[',
                              ensure_frame (self, node->label));
      lengths[node->depth] = stack->len;
      if (node->self_ns == 0)
        continue;

      flame_output_printf (self->output, "%s\n%s]", weights->len > 0 ? "," : "", stack->str);
      g_string_append_printf (weights, "%s%" G_GINT64_FORMAT, weights->len > 0 ? "," : "",
                              node->self_ns);
    }

  flame_output_text (self->output, "],\n\"weights\":[");
  flame_output_text (self->output, weights->str);
}

static gboolean
is_thread (const FlameProcess *process, const FlameThread *thread, gpointer wanted)
{
  return thread == wanted;
}

static void
write_timeline (Writer *self, const FlameProcess *process, FlameThread *thread)
{
  g_autofree char *name = name_thread (process, thread);

  if (thread->n_rows == 0)
    return;

  open_profile (self, "evented", name, self->profile->info.duration_ns, "events");
  write_events (self, thread);
}

static void
write_graph (Writer *self, const FlameProcess *process, FlameThread *thread)
{
  g_autofree char *owner = name_thread (process, thread);
  g_autofree char *name = g_strconcat (owner, self->repeats_scopes ? ", with samples" : "", NULL);
  g_autoptr (FlameProfile) alone = flame_profile_filter (self->profile, is_thread, thread);
  g_autoptr (FlameTree) tree = flame_tree_new (alone, NULL);

  if (tree->nodes[0].total_ns == 0)
    return;

  open_profile (self, "sampled", name, tree->nodes[0].total_ns, "samples");
  write_stacks (self, tree);
}

static void
write_threads (Writer *self, void (*write) (Writer *, const FlameProcess *, FlameThread *))
{
  const FlameProcess *process = self->profile->processes;

  for (guint i = 0; i < self->profile->n_threads; i++)
    {
      while (process->pid != self->profile->threads[i]->info.pid)
        process++;
      write (self, process, self->profile->threads[i]);
    }
}

/* Returns the index of the one to open with. */
static guint
write_profiles (Writer *self)
{
  guint n_timelines;

  if (flame_profile_shows_scopes (self->profile))
    write_threads (self, write_timeline);

  n_timelines = self->n_profiles;
  self->repeats_scopes = n_timelines > 0;
  if (flame_profile_shows_samples (self->profile))
    write_threads (self, write_graph);

  /* speedscope does not open a file with no profile. */
  if (self->n_profiles == 0)
    open_profile (self, "evented", "main", self->profile->info.duration_ns, "events");
  flame_output_text (self->output, "]}");
  return self->n_profiles > n_timelines ? n_timelines : 0;
}

static void
write_frames (Writer *self)
{
  for (guint i = 0; i < self->frames->len; i++)
    {
      guint32 id = g_array_index (self->frames, guint32, i);
      const FlameLabel *label = &self->profile->labels[id];

      flame_output_text (self->output, i > 0 ? ",\n{\"name\":" : "\n{\"name\":");
      flame_output_text (self->output, flame_json_quote_name (self->quoter, id));
      if (*label->file != '\0')
        flame_output_printf (self->output, ",\"file\":%s",
                             flame_json_quote (self->quoter, label->file));
      if (label->line != 0)
        flame_output_printf (self->output, ",\"line\":%u", label->line);
      flame_output_text (self->output, "}");
    }
}

void
flame_speedscope_write (FlameProfile *given, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameProfile) profile = flame_profile_lay_out_stacks (given);
  g_autoptr (FlameJsonQuoter) quoter = flame_json_quoter_new (profile, FLAME_JSON_PLAIN);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *frame_of_label = g_new0 (guint32, profile->n_labels);
  Writer writer = { profile, output, quoter, frames, frame_of_label };

  flame_output_printf (output,
                       "{\"$schema\":\"" SCHEMA
                       "\",\"exporter\":\"" FLAME_SPEEDSCOPE_EXPORTER FLAME_VERSION_S
                       "\",\"name\":%s,\"profiles\":[",
                       flame_json_quote (quoter, flame_profile_get_program (profile)));

  /* Only the profiles tell which frames there are. */
  flame_output_printf (output, "],\"activeProfileIndex\":%u,\n\"shared\":{\"frames\":[",
                       write_profiles (&writer));
  write_frames (&writer);
  flame_output_text (output, "]}}\n");
}
