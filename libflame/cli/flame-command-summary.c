#include "libflame/analysis/flame-findings.h"
#include "libflame/cli/flame-answer.h"
#include "libflame/cli/flame-listing.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/formats/flame-grid.h"

static gboolean wants_json;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON" },
  G_OPTION_ENTRY_NULL,
};

static JsonObject *
describe_finding (FlameProfile *profile, const FlameFinding *finding)
{
  JsonObject *json = json_object_new ();

  json_object_set_string_member (json, "kind", flame_finding_kind_get_id (finding->kind));
  json_object_set_int_member (json, "count", finding->count);
  json_object_set_int_member (json, "total_ns", finding->total_ns);
  json_object_set_int_member (json, "worst_ns", finding->worst_ns);
  json_object_set_array_member (json, "path", flame_answer_list_path (profile, &finding->cause));
  json_object_set_string_member (json, "description", finding->description);
  return json;
}

/* NULL, which json-glib writes as null, if there are none. */
static JsonObject *
describe_frames (const FlameFrameFigures *frames)
{
  JsonObject *json;

  if (frames->count == 0)
    return NULL;

  json = json_object_new ();
  json_object_set_int_member (json, "count", frames->count);
  json_object_set_int_member (json, "late", frames->n_late);
  json_object_set_int_member (json, "p95_ns", frames->p95_ns);
  return json;
}

static void
write_json (const FlameSummary *summary, FlameOutput *output)
{
  JsonObject *json = json_object_new ();

  flame_answer_begin (output, "findings");
  for (guint i = 0; i < summary->n_findings; i++)
    flame_answer_add_item (output, i, describe_finding (summary->profile, &summary->findings[i]));

  flame_answer_set_startup (json, summary->profile);
  json_object_set_object_member (json, "frames", describe_frames (&summary->frames));
  flame_answer_end (output, json, summary->profile);
}

static void
write_text (const FlameSummary *summary, FlameOutput *output)
{
  g_autofree char *text = flame_format_summary (summary, 0);

  flame_output_text (output, text);
  flame_output_notes (output, "Note: ", summary->profile);
}

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameProfile) profile = flame_read_profile (operands[0], error);
  g_autoptr (FlameOutput) output = profile != NULL ? flame_output_open ("-", NULL, error) : NULL;
  g_autoptr (FlameSummary) summary = NULL;

  if (output == NULL)
    return FLAME_EXIT_TROUBLE;

  summary = flame_summary_new (profile);
  (wants_json ? write_json : write_text) (summary, output);
  return flame_exit_status (flame_output_finish (output, error));
}

const FlameCommand flame_command_summary = {
  .name = "summary",
  .operands = "FILE",
  .summary = "Say what is most worth fixing: start-up, stalls, late frames and spins",
  .details = "Each cause has one line, and the one that took most time comes first.\n\n"
             "Examples:\n"
             "  flame-profiler summary profile.flame\n"
             "  flame-profiler summary profile.flame --source main --json",
  .flags = FLAME_COMMAND_READS_PROFILE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
