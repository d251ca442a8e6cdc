/* Writes each thread's timeline as one of speedscope's "evented" profiles. */

#include "libflame/analysis/flame-notes.h"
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
open_profile (Writer *self, const char *name)
{
  flame_output_printf (self->output,
                       "\n{\"type\":\"evented\",\"name\":%s,\"unit\":\"nanoseconds\","
                       "\"startValue\":0,\"endValue\":%" G_GINT64_FORMAT ",\"events\":[",
                       flame_json_quote (self->quoter, name), self->profile->info.duration_ns);
}

static void
write_profiles (Writer *self)
{
  const FlameProcess *process = self->profile->processes;
  gboolean is_first = TRUE;

  for (guint i = 0; i < self->profile->n_threads; i++)
    {
      const FlameThread *thread = self->profile->threads[i];
      g_autofree char *name = NULL;

      if (thread->n_rows == 0)
        continue;

      while (process->pid != thread->info.pid)
        process++;

      name = name_thread (process, thread);
      flame_output_text (self->output, is_first ? "" : "]},");
      open_profile (self, name);
      write_events (self, thread);
      is_first = FALSE;
    }

  /* speedscope does not open a file with no profile. */
  if (is_first)
    open_profile (self, "main");
  flame_output_text (self->output, "]}");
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
flame_speedscope_write (FlameProfile *profile,
                        const FlameWriteOptions *options,
                        FlameOutput *output)
{
  g_autoptr (FlameJsonQuoter) quoter = flame_json_quoter_new (profile, FLAME_JSON_PLAIN);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *frame_of_label = g_new0 (guint32, profile->n_labels);
  Writer writer = { profile, output, quoter, frames, frame_of_label };

  for (guint i = 0; i < profile->n_threads; i++)
    for (guint path = 1; path < profile->threads[i]->n_paths; path++)
      ensure_frame (&writer, profile->threads[i]->paths[path].label);
  flame_output_printf (output,
                       "{\"$schema\":\"" SCHEMA "\",\"exporter\":\"flame-profiler@" FLAME_VERSION_S
                       "\",\"name\":%s,\"activeProfileIndex\":0,\"shared\":{\"frames\":[",
                       flame_json_quote (quoter, flame_profile_get_program (profile)));
  write_frames (&writer);
  flame_output_text (output, "]},\n\"profiles\":[");
  write_profiles (&writer);
  flame_output_text (output, "]}\n");
}
