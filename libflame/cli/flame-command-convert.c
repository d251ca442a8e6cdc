#include "libflame/base/flame-units.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"

static char *destination;
static char *format_id;
static char *min_duration;
static char *prune;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &destination, "The file to write", "FILE" },
  { "to", 0, 0, G_OPTION_ARG_FILENAME, &format_id, "The format, if not that of the file's name",
    "FORMAT" },
  { "min-duration", 0, 0, G_OPTION_ARG_FILENAME, &min_duration,
    "Keep only longer scopes in the timeline", "DURATION" },
  { "prune", 0, 0, G_OPTION_ARG_FILENAME, &prune, "Call graphs omit what is lighter; 5% by default",
    "PERCENT" },
  G_OPTION_ENTRY_NULL,
};

static int
run (char **operands, GError **error)
{
  FlameWriteOptions write_options = FLAME_WRITE_OPTIONS_INIT;
  g_autoptr (FlameProfile) whole = NULL;
  g_autoptr (FlameProfile) profile = NULL;
  g_autofree char *caveat = NULL;
  const FlameFormat *format;
  gint64 min_duration_ns = 0;

  if (destination == NULL)
    return flame_usage_error (error, "Name the file to write with -o");
  if (format_id == NULL && g_str_equal (destination, "-"))
    return flame_usage_error (error, "Name the format of standard output with --to");
  if (min_duration != NULL && !flame_parse_duration (min_duration, &min_duration_ns, error))
    return flame_option_error (error, "--min-duration");
  if (prune != NULL && !flame_parse_percent (prune, &write_options.prune_percent, error))
    return flame_option_error (error, "--prune");
  if (write_options.prune_percent > 100)
    return flame_usage_error (error, "--prune: “%s” is more than 100%%", prune);

  format = format_id != NULL ? flame_format_for_id (format_id, error)
                             : flame_format_for_path (destination, error);
  whole = format != NULL ? flame_read_profile (operands[0], error) : NULL;
  if (whole == NULL)
    return FLAME_EXIT_TROUBLE;

  profile = flame_profile_drop_short (whole, min_duration_ns);
  flame_terminal_say_notes (profile);
  if (format->find_caveat != NULL && (caveat = format->find_caveat (profile)) != NULL)
    flame_terminal_say ("%s", caveat);
  return flame_exit_status (
      flame_write_profile (profile, destination, format, &write_options, error));
}

const FlameCommand flame_command_convert = {
  .name = "convert",
  .operands = "FILE -o FILE",
  .summary = "Write a profile in another format",
  .details = "The input is recognised by its content, and may be gzipped. The formats are\n"
             "flame, bfg, trace, speedscope, folded, sysprof and pprof, which can also be\n"
             "read, and callgrind, pstats, dot, png, html, svg and text. The text of perf\n"
             "script and cpuprofile files are only read. \"-\" is standard input or output.\n\n"
             "Examples:\n"
             "  flame-profiler convert profile.flame -o profile.html\n"
             "  flame-profiler convert profile.flame -o calls.dot --prune 1%\n"
             "  flame-profiler convert profile.flame -o - --to folded --source main",
  .flags = FLAME_COMMAND_READS_PROFILE | FLAME_COMMAND_WRITES_TABLE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
