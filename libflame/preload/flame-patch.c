/* Overwrites a pointer in a page that may be read-only. */

#include "libflame/preload/flame-patch.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libflame/preload/flame-segment.h"

/* Keeps one thread from protecting a page that another is about to write to. */
static pthread_mutex_t patch_lock = PTHREAD_MUTEX_INITIALIZER;

static void
lock_patches (void)
{
  pthread_mutex_lock (&patch_lock);
}

static void
unlock_patches (void)
{
  pthread_mutex_unlock (&patch_lock);
}

__attribute__ ((constructor)) static void
prepare_for_forks (void)
{
  pthread_atfork (lock_patches, unlock_patches, unlock_patches);
}

gboolean
flame_patch (gpointer *place, gpointer value)
{
  FlameSegment segment = { .protection = PROT_READ | PROT_WRITE };
  char *page = (char *) place - (guintptr) place % getpagesize ();
  gboolean is_constant;
  gboolean can_write;

  flame_segment_find (place, &segment);
  is_constant = !(segment.protection & PROT_WRITE);

  lock_patches ();
  can_write = !is_constant || mprotect (page, 1, segment.protection | PROT_WRITE) == 0;
  if (can_write)
    g_atomic_pointer_set (place, value);
  if (can_write && is_constant)
    mprotect (page, 1, segment.protection);
  unlock_patches ();
  return can_write;
}
