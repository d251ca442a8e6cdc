/* Finds and reads the source files that a profile names, and opens them in an editor.
 *
 * A profile may come from anyone, and name any path. So only a regular file is opened, only as much
 * is read as it claims to have, and its type never chooses the program that gets it. */

#include "gtk-viewer/document/flame-source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/flame-error.h"

#define TAB_WIDTH 4
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What comes between an editor's command and its file, before the line's number. */
static const struct
{
  const char *program;
  const char *option;
} editors[] = {
  { "code", "--goto %f:" }, { "codium", "--goto %f:" }, { "emacs", "+" },
  { "geany", "+" },         { "gedit", "+" },           { "gvim", "+" },
  { "kate", "--line " },    { "kwrite", "--line " },
};

/* The file of the module that has @label, as far as that is known. */
static char *
find_binary (FlameProfile *profile, const FlameLabel *label)
{
  const FlameModule *module = flame_label_find_module (label, profile);

  if (module != NULL && g_path_is_absolute (module->path))
    return g_strdup (module->path);
  return flame_profile_find_process (profile, getpid ()) != NULL
             ? g_file_read_link ("/proc/self/exe", NULL)
             : NULL;
}

/* A relative path counts from where the compiler ran, which is mostly a directory above what it
 * built. Failing that, it counts from here. */
static char *
locate (const char *file, const char *binary)
{
  g_autofree char *directory = g_strdup (binary ?: "");

  for (char *slash; !g_path_is_absolute (file) && (slash = strrchr (directory, '/')) != NULL;)
    {
      g_autofree char *path = NULL;

      *slash = '\0';
      path = g_canonicalize_filename (file, slash > directory ? directory : "/");
      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }

  return g_canonicalize_filename (file, NULL);
}

/* NULL if nothing is wrong with it. */
static const char *
check_file (int result, const struct stat *status)
{
  if (result != 0)
    return errno == ENOENT ? _ ("there is no such file on this machine") : g_strerror (errno);
  if (!S_ISREG (status->st_mode))
    return _ ("it is not a regular file");
  return status->st_size > FLAME_MAX_SOURCE_SIZE ? _ ("it is larger than 8 MiB") : NULL;
}

/* Gives what went wrong, or NULL. */
static const char *
read_text (const char *path, struct stat *status, char **text)
{
  const char *problem = check_file (stat (path, status), status); /* opening a device has effects */
  int fd = problem == NULL ? open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
  gssize length = 0;

  if (problem == NULL)
    problem = check_file (fd < 0 ? -1 : fstat (fd, status), status);
  if (problem == NULL)
    {
      *text = g_malloc0 (status->st_size + 1);
      length = TEMP_FAILURE_RETRY (read (fd, *text, status->st_size));
      if (length < 0)
        problem = g_strerror (errno);
      else if (memchr (*text, '\0', length) != NULL)
        problem = _ ("it is not text");
    }

  if (fd >= 0)
    close (fd);
  return problem;
}

static char *
tidy_line (const char *start, const char *end)
{
  g_autofree char *valid = g_utf8_make_valid (start, end - start);
  GString *line = g_string_new (NULL);
  guint column = 0;

  for (const char *c = g_strchomp (valid); *c != '\0'; c = g_utf8_next_char (c))
    do
      g_string_append_unichar (line, *c == '\t' ? ' ' : g_utf8_get_char (c));
    while (++column % TAB_WIDTH != 0 && *c == '\t');

  return g_string_free (line, FALSE);
}

static GPtrArray *
split_lines (const char *text)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (g_free);

  if (g_str_has_prefix (text, BYTE_ORDER_MARK))
    text += strlen (BYTE_ORDER_MARK);

  while (*text != '\0')
    {
      const char *end = text + strcspn (text, "\r\n");

      g_ptr_array_add (lines, tidy_line (text, end));
      text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
  return lines;
}

static gint64
get_change_time_us (const struct stat *status)
{
  return status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

/* A profile has no checksum of the source, so times have to tell. */
static const char *
find_change (FlameProfile *profile, const struct stat *source, const char *binary)
{
  gint64 recorded_us = profile->info.started_at_us;
  struct stat status;

  if (recorded_us != 0 && get_change_time_us (source) > recorded_us)
    return _ ("This file has changed since the recording began, so its lines may have moved.");
  if (binary != NULL && stat (binary, &status) == 0 &&
      get_change_time_us (source) > get_change_time_us (&status))
    return _ ("This file has changed since the program was built, so its lines may have moved.");
  return NULL;
}

FlameSource *
flame_source_read (FlameProfile *profile, const FlameLabel *label, const char *path, GError **error)
{
  g_autofree char *binary = find_binary (profile, label);
  g_autofree char *found = locate (path ?: label->file, binary);
  g_autofree char *text = NULL;
  struct stat status;
  const char *problem = read_text (found, &status, &text);
  FlameSource *self;

  if (problem != NULL)
    {
      g_autofree char *name = g_filename_display_name (path ?: label->file);

      g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, _ ("Cannot show “%s”: %s."), name, problem);
      return NULL;
    }

  self = g_new (FlameSource, 1);
  self->path = g_steal_pointer (&found);
  self->lines = split_lines (text);
  self->warning =
      label->line > self->lines->len
          ? g_strdup_printf (_ ("This file has changed: it ends before line %u."), label->line)
          : g_strdup (find_change (profile, &status, binary));
  return self;
}

void
flame_source_free (FlameSource *self)
{
  g_free (self->path);
  g_ptr_array_unref (self->lines);
  g_free (self->warning);
  g_free (self);
}

/* @editor, or a command that starts it at @line. GIO puts the file at the end, or in place of %f.
 */
static GAppInfo *
aim_editor (GAppInfo *editor, guint line)
{
  const char *executable = g_app_info_get_executable (editor) ?: "";
  g_autofree char *program = g_path_get_basename (executable);

  for (guint i = 0; i < G_N_ELEMENTS (editors); i++)
    if (g_str_equal (program, editors[i].program) && strchr (executable, '%') == NULL)
      {
        g_autofree char *quoted = g_shell_quote (executable);
        g_autofree char *command = g_strdup_printf ("%s %s%u", quoted, editors[i].option, line);

        return g_app_info_create_from_commandline (command, NULL, G_APP_INFO_CREATE_NONE, NULL);
      }

  return g_object_ref (editor);
}

gboolean
flame_source_edit (const char *path, guint line, GError **error)
{
  g_autoptr (GAppInfo) usual = g_app_info_get_default_for_type ("text/plain", FALSE);
  g_autoptr (GAppLaunchContext) context = g_app_launch_context_new ();
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GAppInfo) editor = NULL;

  if (usual == NULL)
    {
      g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                           _ ("There is no editor for plain text. Choose one with “gio mime "
                              "text/plain”."));
      return FALSE;
    }

  /* Or the editor would join the recording. */
  g_app_launch_context_unsetenv (context, "FLAME_PROFILER");
  g_app_launch_context_unsetenv (context, "FLAME_PROFILER_OUTPUT");
  g_app_launch_context_unsetenv (context, "FLAME_PROFILER_SESSION");

  editor = aim_editor (usual, MAX (line, 1));
  return g_app_info_launch (editor, &(GList){ file }, context, error);
}
