/* Makes this process's capture, and gets its pages from the kernel as they are needed. */

#include "libflame/record/flame-storage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libflame/base/flame-message.h"
#include "libflame/capture/flame-mapping.h"
#include "libflame/record/flame-helper.h"

#define RESERVE_STEP 4096

/* On a disk that fills up later, these still keep the newest part of the timeline. */
#define N_FIRST_BLOCKS 2

static gboolean
reserve_bytes (FlameStorage *self, FlameRegionId region, gsize size)
{
  gsize reserved = self->reserved[region];

  size = (size + RESERVE_STEP - 1) / RESERVE_STEP * RESERVE_STEP;
  if (size <= reserved)
    return TRUE;
  if (!flame_reserve ((char *) flame_storage_get (self, region, 0) + reserved, size - reserved))
    return FALSE;

  FLAME_RELEASE (self->reserved[region], size);
  return TRUE;
}

static gboolean
fill_in (FlameStorage *self, const FlameSettings *settings, gboolean was_forked)
{
  const FlameRegion *regions = self->geometry.regions;

  memset (self->reserved, 0, sizeof self->reserved);
  if (self->header == NULL)
    return FALSE;

  for (FlameRegionId id = 0; id < FLAME_N_REGIONS; id++)
    if (!reserve_bytes (self, id,
                        MIN (regions[id].n_items, id == FLAME_REGION_RECORDS ? N_FIRST_BLOCKS : 1) *
                            regions[id].item_size))
      {
        munmap (self->header, self->geometry.size);
        return FALSE;
      }

  *self->header = (FlameStoredHeader){
    .magic = FLAME_CAPTURE_MAGIC,
    .buffer_size = settings->buffer_size,
    .min_duration_ns = settings->min_duration_ns,
    .stall_ns = settings->stall_ns,
    .has_cpu_time = settings->cpu_time,
    .was_forked = was_forked,
    .n_paths = 1,
  };
  g_strlcpy (self->header->program, program_invocation_short_name, sizeof self->header->program);
  return TRUE;
}

/* The file gets its name only once it can be read. */
static gboolean
open_file (FlameStorage *self,
           FlameSession *session,
           const FlameSettings *settings,
           gboolean was_forked)
{
  guint number = FLAME_FETCH_ADD (session->control->n_joined, 1) + 1;
  g_autofree char *path = flame_session_name_capture (session, number, getpid ());
  g_autofree char *draft_path = g_strconcat (path, ".new", NULL);

  self->header = flame_map_new_file (draft_path, self->geometry.size);
  if (fill_in (self, settings, was_forked))
    {
      self->number = number;
      rename (draft_path, path);
      return TRUE;
    }

  if (!FLAME_LOAD (session->control->is_closed))
    flame_message ("cannot keep the recording in %s: %s; recording in private memory",
                   session->directory, strerror (errno));
  unlink (draft_path);
  return FALSE;
}

static gboolean
has_room (FlameControl *control)
{
  if (FLAME_LOAD (control->n_joined) - FLAME_LOAD (control->n_removed) < FLAME_MAX_PROCESSES)
    return TRUE;

  if (FLAME_FETCH_ADD (control->n_refused, 1) == 0)
    flame_message ("a recording holds %d processes; further ones are left out",
                   FLAME_MAX_PROCESSES);
  return FALSE;
}

FlameStorage *
flame_storage_new (FlameSession *session, const FlameSettings *settings, gboolean was_forked)
{
  g_autofree FlameStorage *self = g_new0 (FlameStorage, 1);

  pthread_mutex_init (&self->reserve_lock, NULL);
  flame_geometry_init (&self->geometry, settings->buffer_size, settings->cpu_time);
  if (session->directory != NULL && has_room (session->control) &&
      open_file (self, session, settings, was_forked))
    return g_steal_pointer (&self);

  self->header = flame_map_private (self->geometry.size);
  return fill_in (self, settings, was_forked) ? g_steal_pointer (&self) : NULL;
}

void
flame_storage_free (FlameStorage *self)
{
  munmap (self->header, self->geometry.size);
  g_free (self);
}

gboolean
flame_storage_reserve (FlameStorage *self, FlameRegionId region, gsize n_items)
{
  gsize size = n_items * self->geometry.regions[region].item_size;
  gboolean is_reserved;

  if (n_items > flame_storage_get_capacity (self, region))
    return FALSE;
  if (size <= FLAME_ACQUIRE (self->reserved[region]))
    return TRUE;
  if (FLAME_LOAD (self->is_disk_full))
    return FALSE;

  pthread_mutex_lock (&self->reserve_lock);
  is_reserved = reserve_bytes (self, region, size);
  pthread_mutex_unlock (&self->reserve_lock);

  if (!is_reserved)
    flame_storage_report_full (self);
  return is_reserved;
}

void
flame_storage_report_full (FlameStorage *self)
{
  guint32 was_full = FALSE;

  /* A helper has no standard error, so it leaves this to the next thread that finds no room. */
  if (!flame_helper_is_this_thread () && FLAME_SWAP (self->is_disk_full, was_full, TRUE))
    flame_message ("no space is left for the recording; it goes on in the space that it has");
}

gint64
flame_storage_take (FlameStorage *self, FlameRegionId region, guint32 *n_used, guint32 limit)
{
  guint32 index = FLAME_LOAD (*n_used);

  while (index < limit && flame_storage_reserve (self, region, index + 1))
    if (FLAME_SWAP (*n_used, index, index + 1))
      return index;
  return -1;
}

void
flame_storage_write (gpointer target, gconstpointer source, gsize size)
{
  for (gsize i = 0; i < size / sizeof (guint64); i++)
    {
      guint64 word;

      memcpy (&word, (const char *) source + i * sizeof word, sizeof word);
      FLAME_STORE (((guint64 *) target)[i], word);
    }
}

void
flame_storage_count_lost_call (FlameStorage *self, guint32 epoch)
{
  guint64 none = (guint64) epoch << FLAME_UNCOUNTED_BITS;
  guint64 old = FLAME_LOAD (self->header->uncounted);

  while (!FLAME_SWAP (self->header->uncounted, old,
                      ((old ^ none) >> FLAME_UNCOUNTED_BITS ? none : old) + 1))
    ;
}
