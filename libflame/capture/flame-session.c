/* Makes, finds and removes the directories of sessions. */

#include "libflame/capture/flame-session.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "libflame/capture/flame-mapping.h"
#include "libflame/flame-error.h"

#define VISITORS_NAME "visitors"

#define MAX_LEFTOVERS 8
#define MAX_LEFTOVER_SIZE \
  (G_GINT64_CONSTANT (256) << 20) /* in all, or a tenth of the file system */
#define MAX_LEFTOVER_AGE_S (24 * 60 * 60)
#define FOUND_DEAD_NAME "found-dead"

/* Until it is this old, an empty session may be one that another process is just making. */
#define MAX_EMPTY_AGE_US (10 * G_TIME_SPAN_SECOND)

typedef struct
{
  char *directory;
  gint64 changed_us;
} Found;

static const char *
get_runtime_directory (void)
{
  const char *directory = secure_getenv ("XDG_RUNTIME_DIR");

  return directory != NULL && g_path_is_absolute (directory) ? directory : NULL;
}

static const char *
get_parent_directory (void)
{
  const char *directory = get_runtime_directory ();
  struct statfs status;

  /* On an overlay, as in a container, a mapping does not keep the lock that shows it to be alive.
   */
  if (directory == NULL ||
      (statfs (directory, &status) == 0 && status.f_type == OVERLAYFS_SUPER_MAGIC))
    return "/dev/shm";
  return directory;
}

static gboolean
is_private_directory (const char *path, struct stat *status)
{
  return lstat (path, status) == 0 && S_ISDIR (status->st_mode) && status->st_uid == geteuid () &&
         (status->st_mode & 0077) == 0;
}

static void
remove_directory (const char *path)
{
  /* A worker may add its file meanwhile. */
  for (int attempt = 0; attempt < 3 && rmdir (path) != 0; attempt++)
    {
      g_autoptr (GDir) directory = g_dir_open (path, 0, NULL);
      const char *name;

      while (directory != NULL && (name = g_dir_read_name (directory)) != NULL)
        {
          g_autofree char *file = g_build_filename (path, name, NULL);

          unlink (file);
        }
    }
}

static void prune_leftovers (void);

static FlameSession *
session_new (const char *directory, FlameControl *control)
{
  gsize size = directory != NULL ? strlen (directory) + 1 : 0;
  FlameSession *self = malloc (sizeof *self + size);

  if (self != NULL)
    *self = (FlameSession){ size > 0 ? memcpy (self + 1, directory, size) : NULL, control };
  return self;
}

static FlameSession *
fail (const char *cause, GError **error)
{
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO,
               "cannot keep the recording in %s: %s (XDG_RUNTIME_DIR chooses the place)",
               get_parent_directory (), cause);
  return NULL;
}

FlameSession *
flame_session_new (gboolean scripted_clock, GError **error)
{
  g_autofree char *directory =
      g_build_filename (get_parent_directory (), FLAME_DIRECTORY_PREFIX "XXXXXX", NULL);
  g_autofree char *path = NULL;
  FlameControl *control;
  struct stat status;

  if (get_runtime_directory () != NULL && stat (get_runtime_directory (), &status) == 0 &&
      status.st_uid != geteuid ())
    return fail ("it belongs to another user", error);

  prune_leftovers ();
  if (mkdtemp (directory) == NULL)
    return fail (strerror (errno), error);

  path = g_build_filename (directory, FLAME_CONTROL_NAME, NULL);
  control = flame_map_new_file (path, sizeof *control);
  if (control == NULL || !flame_reserve (control, sizeof *control))
    {
      fail (strerror (errno), error);
      if (control != NULL)
        munmap (control, sizeof *control);
      remove_directory (directory);
      return NULL;
    }

  flame_control_init (control, scripted_clock);
  return session_new (directory, control);
}

FlameSession *
flame_session_new_private (gboolean scripted_clock)
{
  FlameControl *control = flame_map_private (sizeof *control);

  if (control == NULL)
    return NULL;

  flame_control_init (control, scripted_clock);
  return session_new (NULL, control);
}

static FlameSession *
open_with (const char *directory, gpointer (*map) (const char *path, gsize size))
{
  g_autoptr (FlameSession) self = NULL;
  FlameControl *control;
  char path[PATH_MAX];
  struct stat status;

  snprintf (path, sizeof path, "%s/" FLAME_CONTROL_NAME, directory);
  if (!is_private_directory (directory, &status) || (control = map (path, sizeof *control)) == NULL)
    return NULL;

  self = session_new (directory, control);
  return flame_control_is_valid (control) ? g_steal_pointer (&self) : NULL;
}

FlameSession *
flame_session_open (const char *directory)
{
  return open_with (directory, flame_map_file);
}

FlameSession *
flame_session_visit (const char *directory)
{
  return open_with (directory, flame_map_file_unseen);
}

int
flame_session_hold (FlameSession *self)
{
  g_autofree char *path = g_build_filename (self->directory, VISITORS_NAME, NULL);
  int fd = open (path, O_RDONLY | O_CREAT | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, 0600);

  if (fd >= 0)
    TEMP_FAILURE_RETRY (flock (fd, LOCK_SH));
  return fd;
}

static gboolean
is_locked (const char *directory, const char *name)
{
  g_autofree char *path = g_build_filename (directory, name, NULL);
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  gboolean is_mapped = fd >= 0 && flame_file_is_mapped (fd);

  if (fd >= 0)
    close (fd);
  return is_mapped;
}

gboolean
flame_session_is_running (FlameSession *self)
{
  return !FLAME_LOAD (self->control->is_closed) && is_locked (self->directory, FLAME_CONTROL_NAME);
}

void
flame_session_free (FlameSession *self)
{
  munmap (self->control, sizeof *self->control);
  free (self);
}

void
flame_session_remove (FlameSession *self)
{
  FLAME_STORE (self->control->is_closed, TRUE);
  if (self->directory != NULL && !is_locked (self->directory, VISITORS_NAME))
    remove_directory (self->directory);
}

void
flame_session_name_capture (FlameSession *self, guint number, GPid pid, char path[PATH_MAX])
{
  snprintf (path, PATH_MAX, "%s/%u-%d", self->directory, number, pid);
}

gboolean
flame_session_parse_capture_name (const char *name, guint *number, GPid *pid)
{
  char *end;

  *number = strtoul (name, &end, 10);
  if (end == name || *end != '-')
    return FALSE;

  *pid = (GPid) strtol (end + 1, &end, 10);
  return *end == '\0' && *pid > 0;
}

/* The space that a session's captures take, which is more than 0 if there is any. */
static gint64
measure_captures (const char *path)
{
  g_autoptr (GDir) directory = g_dir_open (path, 0, NULL);
  const char *name;
  gint64 size = 0;

  while (directory != NULL && (name = g_dir_read_name (directory)) != NULL)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);
      struct stat status;

      if (g_ascii_isdigit (name[0]) && lstat (file, &status) == 0)
        size += MAX (status.st_blocks * 512, 1);
    }

  return size;
}

/* What we remove must be ours, not a user's folder with a name like it.
 * @status becomes that of the control file. */
static gboolean
is_session_directory (const char *name, const char *path, struct stat *status)
{
  g_autofree char *control_path = g_build_filename (path, FLAME_CONTROL_NAME, NULL);

  return g_str_has_prefix (name, FLAME_DIRECTORY_PREFIX) &&
         strlen (name) == strlen (FLAME_DIRECTORY_PREFIX "XXXXXX") &&
         is_private_directory (path, status) && lstat (control_path, status) == 0 &&
         S_ISREG (status->st_mode);
}

/* The age counts from when a session was first found dead: it may have run for days before. */
static gboolean
has_expired (const char *directory)
{
  g_autofree char *path = g_build_filename (directory, FOUND_DEAD_NAME, NULL);
  struct stat status;

  if (stat (path, &status) == 0)
    return time (NULL) - status.st_mtime > MAX_LEFTOVER_AGE_S;

  mknod (path, S_IFREG | 0600, 0);
  return FALSE;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  gint64 first_us = ((const Found *) a)->changed_us;
  gint64 second_us = ((const Found *) b)->changed_us;

  return (first_us < second_us) - (first_us > second_us);
}

static GArray *
find_sessions (void)
{
  g_autoptr (GDir) parent = g_dir_open (get_parent_directory (), 0, NULL);
  GArray *sessions = g_array_new (FALSE, FALSE, sizeof (Found));
  const char *name;

  while (parent != NULL && (name = g_dir_read_name (parent)) != NULL)
    {
      g_autofree char *path = g_build_filename (get_parent_directory (), name, NULL);
      struct stat status;

      if (is_session_directory (name, path, &status))
        {
          Found found = { g_steal_pointer (&path),
                          status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 };

          g_array_append_val (sessions, found);
        }
    }

  g_array_sort (sessions, compare_newest_first);
  return sessions;
}

static void
prune_leftovers (void)
{
  g_autoptr (GArray) sessions = find_sessions ();
  guint n_leftovers = 0;
  gint64 room = MAX_LEFTOVER_SIZE;
  struct statfs status;

  if (statfs (get_parent_directory (), &status) == 0 && status.f_blocks > 0)
    room = MIN (room, (gint64) (status.f_blocks * status.f_bsize / 10));

  for (guint i = 0; i < sessions->len; i++)
    {
      g_autofree char *directory = g_array_index (sessions, Found, i).directory;
      gint64 age_us = g_get_real_time () - g_array_index (sessions, Found, i).changed_us;
      gint64 size;

      if (is_locked (directory, FLAME_CONTROL_NAME) || is_locked (directory, VISITORS_NAME))
        continue;

      /* The newest stays whatever its size: it may be the crash that the user is about to recover.
       */
      room -= size = measure_captures (directory);
      if (size > 0 ? ++n_leftovers > (room >= 0 ? MAX_LEFTOVERS : 1) || has_expired (directory)
                   : age_us > MAX_EMPTY_AGE_US)
        remove_directory (directory);
    }
}

GStrv
flame_session_list (void)
{
  g_autoptr (GArray) sessions = find_sessions ();
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (guint i = 0; i < sessions->len; i++)
    {
      g_autofree char *directory = g_array_index (sessions, Found, i).directory;

      g_strv_builder_add (list, directory);
    }

  return g_strv_builder_end (list);
}
