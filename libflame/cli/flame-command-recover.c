#include "libflame/cli/flame-command.h"
#include "libflame/cli/flame-saving.h"
#include "libflame/collect/flame-programs.h"

static char *destination;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &destination, "The file to write", "FILE" },
  G_OPTION_ENTRY_NULL,
};

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameProfile) profile = NULL;
  guint64 pid = 0;

  if (destination == NULL)
    return flame_usage_error (error, "Name the file to write with -o");
  if (operands[0] != NULL && !g_ascii_string_to_unsigned (operands[0], 10, 1, G_MAXINT, &pid, NULL))
    return flame_usage_error (error, "“%s” is not a process id", operands[0]);

  if (flame_check_recording_path (destination, error))
    profile = flame_recover (pid, error);
  return flame_exit_status (profile != NULL && flame_save_recording (profile, destination, error));
}

const FlameCommand flame_command_recover = {
  .name = "recover",
  .operands = "[PID] -o FILE",
  .summary = "Save what a dead or running program has recorded",
  .details = "Without PID, it takes the program that started last. A running program is not\n"
             "disturbed, so this also shows where a frozen one is stuck.\n\n"
             "Examples:\n"
             "  flame-profiler recover -o crash.flame\n"
             "  flame-profiler recover $(pidof app) -o frozen.html",
  .max_operands = 1,
  .options = options,
  .run = run,
};
