#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/cli/flame-answer.h"
#include "libflame/cli/flame-listing.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/formats/flame-grid.h"

static gboolean wants_json;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON" },
  G_OPTION_ENTRY_NULL,
};

static const char *
get_state (FlameActivity activity)
{
  if (activity == FLAME_ACTIVITY_COMPUTING)
    return "computing";
  return activity == FLAME_ACTIVITY_STOPPED ? "stopped" : "waiting";
}

static JsonArray *
list_parts (FlameProfile *profile, const FlameCulprit *culprit)
{
  JsonArray *parts = json_array_new ();

  for (guint i = 0; i < culprit->parts->len; i++)
    {
      const FlamePart *part = &g_array_index (culprit->parts, FlamePart, i);
      JsonObject *json = json_object_new ();

      json_object_set_array_member (json, "path", flame_answer_list_path (profile, part));
      json_object_set_int_member (json, "duration_ns", part->duration_ns);
      json_object_set_string_member (json, "state", get_state (part->activity));
      json_array_add_object_element (parts, json);
    }
  return parts;
}

/* NULL, which json-glib writes as null, if there is none. */
static JsonObject *
describe_blocker (FlameProfile *profile, const FlameBlocker *blocker)
{
  g_autofree char *name = flame_blocker_get_name (blocker);
  JsonObject *json;

  if (blocker->tid == 0)
    return NULL;

  json = json_object_new ();
  json_object_set_string_member (json, "thread", name);
  json_object_set_array_member (json, "path", flame_answer_list_path (profile, &blocker->part));
  return json;
}

static JsonObject *
describe_culprit (FlameProfile *profile, const FlameCulprit *culprit)
{
  const FlameEvent *event = &culprit->stall->event;
  guint32 system_call = culprit->main.system_call;
  g_autofree char *sentence = flame_culprit_describe (profile, culprit);
  JsonObject *json = json_object_new ();

  json_object_set_string_member (json, "description", sentence);
  json_object_set_int_member (json, "start_ns", event->start_ns);
  json_object_set_int_member (json, "duration_ns", flame_event_get_duration (event));
  json_object_set_int_member (json, "cpu_ns", event->cpu_ns);
  json_object_set_array_member (json, "path", flame_answer_list_path (profile, &culprit->main));
  json_object_set_string_member (json, "calling",
                                 system_call != 0 ? profile->labels[system_call].name : NULL);
  json_object_set_int_member (json, "pid", culprit->thread->info.pid);
  json_object_set_int_member (json, "iterations", culprit->stall->n_iterations);
  json_object_set_boolean_member (json, "spinning", (event->flags & FLAME_EVENT_SPIN) != 0);
  json_object_set_boolean_member (json, "unfinished", (event->flags & FLAME_EVENT_UNFINISHED) != 0);
  json_object_set_array_member (json, "parts", list_parts (profile, culprit));
  json_object_set_object_member (json, "blocked_by", describe_blocker (profile, &culprit->blocker));
  return json;
}

static void
write_json (FlameProfile *profile, FlameOutput *output)
{
  g_autoptr (GArray) culprits = flame_stalls_list (profile);
  JsonObject *json = json_object_new ();

  flame_answer_begin (output, "stalls");
  for (guint i = 0; i < culprits->len; i++)
    flame_answer_add_item (output, i,
                           describe_culprit (profile, &g_array_index (culprits, FlameCulprit, i)));

  json_object_set_int_member (json, "count", flame_stalls_count (profile, NULL));
  json_object_set_boolean_member (json, "watched", flame_stalls_were_watched (profile));
  flame_answer_set_startup (json, profile);
  flame_answer_end (output, json, profile);
}

static void
write_text (FlameProfile *profile, FlameOutput *output)
{
  g_autofree char *list = flame_format_stall_list (profile);
  g_autofree char *sampling = flame_profile_describe_sampling (profile);

  flame_output_text (output, list);
  if (sampling != NULL)
    flame_output_line (output, "%s", sampling);
  flame_output_notes (output, "Note: ", profile);
}

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameProfile) profile = flame_read_profile (operands[0], error);
  g_autoptr (FlameOutput) output = profile != NULL ? flame_output_open ("-", NULL, error) : NULL;

  if (output == NULL)
    return FLAME_EXIT_TROUBLE;

  (wants_json ? write_json : write_text) (profile, output);
  return flame_exit_status (flame_output_finish (output, error));
}

const FlameCommand flame_command_stalls = {
  .name = "stalls",
  .operands = "FILE",
  .summary = "Name the cause of each stall of the main loop, worst first",
  .details = "Examples:\n"
             "  flame-profiler stalls profile.flame\n"
             "  flame-profiler stalls profile.flame --source main --json",
  .flags = FLAME_COMMAND_READS_PROFILE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
