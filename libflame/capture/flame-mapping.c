/* Maps the files of a session so that touching them can never raise SIGBUS. */

#include "libflame/capture/flame-mapping.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static void
close_keeping_errno (const int *fd)
{
  FLAME_KEEP_ERRNO ();

  if (*fd >= 0)
    close (*fd);
}

static gpointer
map (int fd, gsize size, int lock)
{
  gpointer memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  if (memory == MAP_FAILED)
    return NULL;

  /* Only flame_file_is_mapped() takes the lock that this waits for, and only for a moment. */
  TEMP_FAILURE_RETRY (flock (fd, lock));
  madvise (memory, size, MADV_DONTDUMP);
  return memory;
}

gpointer
flame_map_new_file (const char *path, gsize size)
{
  __attribute__ ((cleanup (close_keeping_errno))) int fd = -1;
  struct rlimit limit;

  /* Going past the limit would raise SIGXFSZ. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
    {
      errno = EFBIG;
      return NULL;
    }

  fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return fd >= 0 && ftruncate (fd, size) == 0 ? map (fd, size, LOCK_SH) : NULL;
}

static gpointer
map_existing (const char *path, gsize size, int lock)
{
  __attribute__ ((cleanup (close_keeping_errno))) int fd =
      open (path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  struct stat status;

  if (fd < 0 || fstat (fd, &status) != 0)
    return NULL;

  errno = EINVAL;
  return (gsize) status.st_size == size ? map (fd, size, lock) : NULL;
}

gpointer
flame_map_file (const char *path, gsize size)
{
  return map_existing (path, size, LOCK_SH);
}

gpointer
flame_map_file_unseen (const char *path, gsize size)
{
  return map_existing (path, size, LOCK_UN);
}

gpointer
flame_map_private (gsize size)
{
  gpointer memory =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  if (memory == MAP_FAILED)
    return NULL;

  /* Clearing a huge page would stall the scope that first touched it. */
  madvise (memory, size, MADV_NOHUGEPAGE);
  return memory;
}

/* For Linux before 5.14, which cannot populate a mapping. It has the kernel write to each page,
 * which fails with an error where our own store would raise SIGBUS. */
static gboolean
reserve_by_writing (char *start, const char *end, gsize page_size)
{
  for (char *word = start; word < end; word += page_size - (guintptr) word % page_size)
    {
      if (syscall (SYS_getcpu, word, NULL, NULL) != 0)
        return FALSE;
      memset (word, 0, sizeof (unsigned));
    }
  return TRUE;
}

gboolean
flame_reserve (gpointer start, gsize size)
{
  gsize page_size = getpagesize ();
  gsize misalignment = (guintptr) start % page_size;

  if (madvise ((char *) start - misalignment, size + misalignment, MADV_POPULATE_WRITE) == 0 ||
      (errno == EINVAL && reserve_by_writing (start, (char *) start + size, page_size)))
    return TRUE;

  errno = ENOSPC;
  return FALSE;
}

gboolean
flame_file_is_mapped (int fd)
{
  if (flock (fd, LOCK_EX | LOCK_NB) != 0)
    return TRUE;

  flock (fd, LOCK_UN);
  return FALSE;
}
