#include "libflame/cli/flame-child.h"
#include "libflame/cli/flame-command.h"

static const GOptionEntry options[] = { FLAME_SAMPLING_OPTION, G_OPTION_ENTRY_NULL };

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameLaunch) launch = NULL;

  if (!flame_child_check_sampling (error))
    return flame_option_error (error, "--sampling");

  launch = flame_launch_new (FALSE, error);
  return launch != NULL ? flame_child_run (launch, operands, g_get_environ (), NULL, error)
                        : FLAME_EXIT_TROUBLE;
}

const FlameCommand flame_command_run = {
  .name = "run",
  .operands = "[--] COMMAND...",
  .summary = "Run a program with the profiler ready, but not recording",
  .details = "In any GTK 4 program, Ctrl+Shift+F12 opens the panel, which records and exports.\n"
             "The exit status is the program's.\n\n"
             "Example:\n"
             "  flame-profiler run -- gnome-text-editor --standalone",
  .flags = FLAME_COMMAND_RUNS_PROGRAM,
  .min_operands = 1,
  .max_operands = G_MAXUINT,
  .options = options,
  .run = run,
};
