/* Replaces a file in one step, or not at all.
 *
 * g_file_replace() does not promise that: it writes a new file under its final name, and overwrites
 * one that is reached through a link in place, so a failure leaves half a file.
 * g_file_set_contents() needs the whole file in memory. */

#include "libflame/formats/io/flame-destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd"
#define MAX_LINKS 40
#define NEW_FILE_MODE 0666

static int
errno_of (int result)
{
  return result < 0 ? errno : 0;
}

/* The end of a chain of symbolic links, which need not exist. NULL if the chain leads through a
 * descriptor, as /dev/stdout does: whoever opened that expects the data in that very file. */
static char *
follow_links (const char *path)
{
  g_autofree char *current = g_strdup (path);
  struct stat proc, status;
  gboolean has_proc = stat (DESCRIPTORS, &proc) == 0;

  for (guint i = 0; i < MAX_LINKS && lstat (current, &status) == 0 && S_ISLNK (status.st_mode); i++)
    {
      g_autofree char *directory = g_path_get_dirname (current);
      g_autofree char *link = g_file_read_link (current, NULL);

      if (link == NULL || (has_proc && status.st_dev == proc.st_dev))
        return NULL;

      g_free (current);
      current =
          g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (directory, link, NULL);
    }

  return g_steal_pointer (&current);
}

/* Creates the new file beside the target, or links it there if it is open already. The name is not
 * random, since that would take numbers out of the application's g_random_int() sequence. */
static int
name_temporary (FlameDestination *self)
{
  g_autofree char *directory = g_path_get_dirname (self->target);
  g_autofree char *descriptor = g_strdup_printf (DESCRIPTORS "/%d", self->fd);
  int failure = EEXIST;

  for (guint serial = 0; failure == EEXIST; serial++)
    {
      g_autofree char *name = g_strdup_printf ("%s/.flame-%d-%u", directory, getpid (), serial);

      if (self->fd >= 0)
        failure = errno_of (linkat (AT_FDCWD, descriptor, AT_FDCWD, name, AT_SYMLINK_FOLLOW));
      else
        {
          self->fd = open (name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
          failure = errno_of (self->fd);
        }

      if (failure == 0)
        self->temporary = g_steal_pointer (&name);
    }

  return failure;
}

/* Prefers O_TMPFILE, which leaves nothing behind even after SIGKILL. Not all file systems have it.
 */
static int
open_temporary (FlameDestination *self)
{
  g_autofree char *directory = g_path_get_dirname (self->target);

  if (access (DESCRIPTORS, F_OK) == 0)
    self->fd = open (directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);

  return self->fd >= 0 ? 0 : name_temporary (self);
}

/* Failing is fine: only root may give a file away, and some file systems have no modes. */
static void
copy_permissions (int fd, const struct stat *old)
{
  gboolean has_group =
      fchown (fd, old->st_uid, old->st_gid) == 0 || fchown (fd, -1, old->st_gid) == 0;

  fchmod (fd, old->st_mode & (S_IRWXU | (has_group ? S_IRWXG : 0) | S_IRWXO));
}

int
flame_destination_open (FlameDestination *self, const char *path)
{
  struct stat old;
  int failure;

  *self = (FlameDestination){ .fd = -1 };

  if (g_str_equal (path, "-"))
    {
      self->fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
      return errno_of (self->fd);
    }

  self->replaces = stat (path, &old) == 0;
  if (!self->replaces && (errno != ENOENT || *path == '\0'))
    return errno;

  if (!self->replaces || S_ISREG (old.st_mode))
    self->target = follow_links (path);

  if (self->target == NULL)
    {
      self->fd = TEMP_FAILURE_RETRY (open (path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
      return errno_of (self->fd);
    }

  /* Renaming would pay no heed to a file's being read-only. */
  if (self->replaces && faccessat (AT_FDCWD, self->target, W_OK, AT_EACCESS) < 0)
    return errno;

  failure = open_temporary (self);
  if (failure == 0 && self->replaces)
    copy_permissions (self->fd, &old);
  return failure;
}

int
flame_destination_commit (FlameDestination *self)
{
  int failure = 0;
  int fd = self->fd;

  if (self->target == NULL)
    return 0;

  /* A power cut must not take both the old file and the new. */
  if (self->replaces && TEMP_FAILURE_RETRY (fdatasync (fd)) < 0 && errno != EINVAL)
    return errno;

  if (self->temporary == NULL)
    failure = name_temporary (self);
  if (failure != 0)
    return failure;

  self->fd = -1;
  if ((close (fd) < 0 && errno != EINTR) || rename (self->temporary, self->target) < 0)
    return errno;

  g_clear_pointer (&self->temporary, g_free);
  return 0;
}

void
flame_destination_clear (FlameDestination *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL)
    unlink (self->temporary);

  g_free (self->temporary);
  g_free (self->target);
  *self = (FlameDestination){ .fd = -1 };
}
