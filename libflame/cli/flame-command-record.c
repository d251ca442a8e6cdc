#include "libflame/base/flame-units.h"
#include "libflame/cli/flame-child.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-saving.h"
#include "libflame/cli/flame-terminal.h"

#define DEFAULT_DESTINATION "profile.flame"

static char *destination;
static char *min_duration;
static char *buffer_size;
static char *stall;
static char *delay;
static char *duration;
static gboolean wants_cpu_time;

typedef struct
{
  FlameLaunch *launch;
  const char *program;
  const char *path;
  gboolean has_failed;
} Recording;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &destination,
    "The file to write; " DEFAULT_DESTINATION " by default", "FILE" },
  { "min-duration", 0, 0, G_OPTION_ARG_FILENAME, &min_duration,
    "Keep only longer scopes in the timeline; 1ms by default", "DURATION" },
  { "buffer", 0, 0, G_OPTION_ARG_FILENAME, &buffer_size,
    "The cap on each process's recording; 64M by default", "SIZE" },
  { "cpu-time", 0, 0, G_OPTION_ARG_NONE, &wants_cpu_time, "Record each scope's CPU time too" },
  FLAME_SAMPLING_OPTION,
  { "stall", 0, 0, G_OPTION_ARG_FILENAME, &stall,
    "A loop that is busy for longer has stalled; 50ms by default", "DURATION" },
  { "delay", 0, 0, G_OPTION_ARG_FILENAME, &delay, "Begin to record this long after the launch",
    "DURATION" },
  { "duration", 0, 0, G_OPTION_ARG_FILENAME, &duration,
    "Save after this long, and let the program run on", "DURATION" },
  G_OPTION_ENTRY_NULL,
};

/* The options reach the program as the variables that the library reads. */
static GStrv
build_environ (void)
{
  GStrv envp = g_get_environ ();

  if (min_duration != NULL)
    envp = g_environ_setenv (envp, "FLAME_PROFILER_MIN_DURATION", min_duration, TRUE);
  if (buffer_size != NULL)
    envp = g_environ_setenv (envp, "FLAME_PROFILER_BUFFER", buffer_size, TRUE);
  if (stall != NULL)
    envp = g_environ_setenv (envp, "FLAME_PROFILER_STALL", stall, TRUE);
  return wants_cpu_time ? g_environ_setenv (envp, "FLAME_PROFILER_CPU_TIME", "1", TRUE) : envp;
}

static gboolean
has_anything (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];

      if (thread->n_paths > 1 || thread->n_tracks > 0 || thread->n_stalls > 0 ||
          thread->info.n_iterations > 0 || thread->n_sample_totals > 0)
        return TRUE;
    }
  return FALSE;
}

/* Returns FALSE if there was something to save, and it is not saved. */
static gboolean
save (FlameLaunch *launch, const char *program, const char *path)
{
  g_autoptr (FlameProfile) profile = flame_launch_collect (launch);
  g_autoptr (GError) error = NULL;

  if (flame_launch_find_loss (launch) != NULL)
    {
      flame_terminal_say ("The recording is lost, so “%s” was not written: its directory “%s” was "
                          "removed while “%s” ran. XDG_RUNTIME_DIR chooses the place.",
                          path, flame_launch_find_loss (launch), program);
      return FALSE;
    }

  if (!has_anything (profile))
    {
      flame_terminal_say_notes (profile);
      flame_terminal_say (
          "Nothing was recorded, so “%s” was not written: “%s” ran no scope or "
          "loop that could be seen, and gave no sample. A program is out of sight if it "
          "is linked statically, is setuid or sandboxed, or hands its work to a copy "
          "that is already running.",
          path, program);
      return TRUE;
    }

  if (flame_save_recording (profile, path, &error))
    return TRUE;

  flame_launch_keep (launch);
  flame_terminal_say ("%s", error->message);
  flame_terminal_say ("The recording is still stored. Save it with “flame-profiler recover "
                      "%" G_GINT64_FORMAT " -o FILE”",
                      profile->processes[0].pid);
  return FALSE;
}

static void
finish (gpointer data)
{
  Recording *self = data;

  self->has_failed = !save (self->launch, self->program, self->path);
}

static gboolean
parse_duration (const char *option, const char *text, gint64 *duration_ns, GError **error)
{
  if (text == NULL || flame_parse_duration (text, duration_ns, error))
    return TRUE;

  flame_option_error (error, option);
  return FALSE;
}

static int
run (char **operands, GError **error)
{
  Recording recording = { NULL, operands[0], destination ?: DEFAULT_DESTINATION };
  FlameWindow window = { .on_over = finish, .user_data = &recording };
  g_autoptr (FlameLaunch) launch = NULL;
  gint64 unused;
  int status;

  if (!parse_duration ("--min-duration", min_duration, &unused, error) ||
      !parse_duration ("--stall", stall, &unused, error) ||
      !parse_duration ("--delay", delay, &window.delay_ns, error) ||
      !parse_duration ("--duration", duration, &window.duration_ns, error))
    return FLAME_EXIT_TROUBLE;
  if (duration != NULL && window.duration_ns == 0)
    return flame_usage_error (error, "--duration: 0 would record nothing");
  if (buffer_size != NULL && !flame_parse_size (buffer_size, &unused, error))
    return flame_option_error (error, "--buffer");
  if (!flame_child_check_sampling (error))
    return flame_option_error (error, "--sampling");

  if (!flame_check_recording_path (recording.path, error) ||
      (recording.launch = launch = flame_launch_new (TRUE, error)) == NULL)
    return FLAME_EXIT_TROUBLE;

  status = flame_child_run (launch, operands, build_environ (), &window, error);
  if (*error == NULL && !window.has_begun)
    flame_terminal_say (
        "Nothing was recorded, so “%s” was not written: “%s” ended within the delay of %s.",
        recording.path, recording.program, delay);
  else if (*error == NULL && !window.is_over)
    finish (&recording);
  return recording.has_failed ? FLAME_EXIT_TROUBLE : status;
}

const FlameCommand flame_command_record = {
  .name = "record",
  .operands = "[--] COMMAND...",
  .summary = "Run a program, save its profile and print its summary",
  .details = "Any program will do, with or without scopes of its own. Its children are\n"
             "recorded too, and the profile is saved however it ends. The file's name picks\n"
             "the format. The exit status is the program's, or 2 if the save failed.\n\n"
             "Examples:\n"
             "  flame-profiler record -- ./app document.txt\n"
             "  flame-profiler record -o startup.html --min-duration 100us -- ./app\n"
             "  flame-profiler record --delay 5s --duration 10s -- ./app",
  .flags = FLAME_COMMAND_RUNS_PROGRAM,
  .min_operands = 1,
  .max_operands = G_MAXUINT,
  .options = options,
  .run = run,
};
