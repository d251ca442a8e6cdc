/* Finds this user's running and crashed programs by their sessions, and recovers a recording. */

#include "libflame/collect/flame-programs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-capture.h"
#include "libflame/collect/flame-collector.h"
#include "libflame/flame-error.h"

void
flame_program_free (FlameProgram *self)
{
  g_free (self->directory);
  g_free (self->name);
  g_free (self);
}

static char *
read_proc_file (GPid pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : NULL;
}

/* The last capture of the process @wanted or, with 0, of any process. NULL if there is none. */
static char *
find_capture (const char *directory, GPid wanted)
{
  g_autoptr (GDir) files = g_dir_open (directory, 0, NULL);
  const char *name;
  char *path = NULL;
  guint number, last = 0;
  GPid pid;

  while (files != NULL && (name = g_dir_read_name (files)) != NULL)
    if (flame_session_parse_capture_name (name, &number, &pid) && number > last &&
        (wanted == 0 || pid == wanted))
      {
        g_free (path);
        path = g_build_filename (directory, name, NULL);
        last = number;
      }
  return path;
}

static char *
find_name (const FlameProgram *self)
{
  g_autofree char *command = self->is_running ? read_proc_file (self->pid, "cmdline") : NULL;
  g_autofree char *capture = find_capture (self->directory, self->pid);
  FlameStoredHeader header = { 0 };
  int fd;

  if (command != NULL && *command != '\0')
    return g_filename_display_basename (command);

  fd = capture != NULL ? open (capture, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
  if (fd >= 0)
    {
      TEMP_FAILURE_RETRY (pread (fd, &header, sizeof header, 0));
      close (fd);
    }
  return g_utf8_make_valid (header.program, strnlen (header.program, sizeof header.program));
}

/* Gives the session under the name of its process @pid or, for 0 and for the command that launched
 * it, of its main one. */
static FlameProgram *
describe (FlameSession *session, GPid pid)
{
  FlameProgram *self = g_new0 (FlameProgram, 1);
  g_autofree char *capture = find_capture (session->directory, 0);

  self->directory = g_strdup (session->directory);
  self->pid = pid != 0 && pid != session->control->owner_pid
                  ? pid
                  : FLAME_LOAD (session->control->main_pid);
  self->started_us = session->control->created_us;
  self->is_running = flame_session_is_running (session);
  self->is_recording =
      self->is_running && flame_state_is_recording (FLAME_LOAD (session->control->state));
  self->has_capture = capture != NULL;
  self->name = find_name (self);
  return self;
}

static gboolean
has_process (const FlameSession *session, GPid pid)
{
  g_autofree char *capture = find_capture (session->directory, pid);

  return capture != NULL || pid == session->control->owner_pid || pid == session->control->main_pid;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE ((*(FlameProgram *const *) b)->started_us,
                        (*(FlameProgram *const *) a)->started_us);
}

/* With a @pid other than 0, only those that it was a part of. */
static GPtrArray *
list (GPid pid)
{
  GPtrArray *programs = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_program_free);
  g_auto (GStrv) directories = flame_session_list ();

  for (char **directory = directories; *directory != NULL; directory++)
    {
      g_autoptr (FlameSession) session = flame_session_visit (*directory);
      g_autoptr (FlameProgram) program = NULL;

      if (session != NULL && (pid == 0 || has_process (session, pid)))
        program = describe (session, pid);
      if (program != NULL && (program->is_running || program->has_capture))
        g_ptr_array_add (programs, g_steal_pointer (&program));
    }

  g_ptr_array_sort (programs, compare_newest_first);
  return programs;
}

GPtrArray *
flame_programs_list (void)
{
  return list (0);
}

/* The directory of the control block that @pid has mapped. This also finds a process that has
 * stored nothing yet, and one with another XDG_RUNTIME_DIR. */
static char *
find_mapped_directory (GPid pid, gboolean *is_removed)
{
  g_autofree char *maps = read_proc_file (pid, "maps");
  g_autoptr (GRegex) regex = g_regex_new (" rw-s[^/\\n]*(/.*/" FLAME_DIRECTORY_PREFIX
                                          "\\w{6})/" FLAME_CONTROL_NAME "( \\(deleted\\))?$",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (maps == NULL || !g_regex_match (regex, maps, 0, &match))
    return NULL;

  *is_removed = g_match_info_get_match_count (match) > 2;
  return g_match_info_fetch (match, 1);
}

static gboolean
is_foreign (GPid pid)
{
  g_autofree char *status = read_proc_file (pid, "status");
  const char *ids = status != NULL ? strstr (status, "\nUid:\t") : NULL;

  /* /proc may hide other users' processes. */
  if (ids == NULL)
    return kill (pid, 0) != 0 && errno == EPERM;
  return g_ascii_strtoull (ids + strlen ("\nUid:\t"), NULL, 10) != geteuid ();
}

FlameProgram *
flame_program_find (GPid pid, GError **error)
{
  gboolean exists = kill (pid, 0) == 0 || errno == EPERM;
  gboolean is_removed = FALSE;
  g_autofree char *directory = find_mapped_directory (pid, &is_removed);
  g_autoptr (FlameSession) session = directory != NULL ? flame_session_visit (directory) : NULL;
  g_autoptr (GPtrArray) programs = list (pid);

  if (session != NULL)
    return describe (session, pid);
  if (directory == NULL && programs->len > 0)
    return g_ptr_array_steal_index (programs, 0);

  if (!exists)
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                 _ ("There is no process %d, and none has left a recording under that id."), pid);
  else if (is_foreign (pid))
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                 _ ("Process %d belongs to another user, and only that user can attach to it."),
                 pid);
  else if (is_removed)
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO,
                 _ ("Cannot attach to process %d: the directory of its recording was removed."),
                 pid);
  else if (directory != NULL)
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                 _ ("Cannot attach to process %d: it is in a sandbox, or has another version of "
                    "the profiler."),
                 pid);
  else
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                 _ ("The profiler is off in process %d. Start the program with “flame-profiler "
                    "run” or, if it links the library, with FLAME_PROFILER=1."),
                 pid);
  return NULL;
}

static FlameProfile *
collect_newest (GPid pid)
{
  g_autoptr (GPtrArray) programs = list (pid);

  for (guint i = 0; i < programs->len; i++)
    {
      const FlameProgram *program = programs->pdata[i];
      g_autoptr (FlameSession) session =
          program->has_capture ? flame_session_open (program->directory) : NULL;
      g_autoptr (FlameCollector) collector = session != NULL ? flame_collector_new (session) : NULL;

      if (collector != NULL)
        return flame_collector_collect (collector, NULL);
    }
  return NULL;
}

FlameProfile *
flame_recover (GPid pid, GError **error)
{
  FlameProfile *profile = collect_newest (pid);
  g_autoptr (GString) others = NULL;
  g_autoptr (GPtrArray) programs = NULL;

  if (profile != NULL)
    return profile;

  programs = flame_programs_list ();
  others = g_string_new (NULL);
  for (guint i = 0; i < programs->len; i++)
    if (((FlameProgram *) programs->pdata[i])->has_capture)
      g_string_append_printf (others,
                              others->len > 0 ? ", %d" : "; there is a recording of process %d",
                              ((FlameProgram *) programs->pdata[i])->pid);

  if (pid == 0)
    g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_IO,
                         "no running or crashed program has stored a recording");
  else
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, "process %d has stored no recording%s", pid,
                 others->str);
  return NULL;
}
