/* Makes this process's capture, and gets its pages from the kernel as they are needed. */

#include "libflame/record/flame-storage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "libflame/base/flame-message.h"
#include "libflame/capture/flame-mapping.h"
#include "libflame/record/flame-glib.h"
#include "libflame/record/flame-helper.h"

#define RESERVE_STEP 4096

/* On a disk that fills up later, these still keep the newest part of the timeline. */
#define N_FIRST_BLOCKS 2

/* Under a limit on address space, the buffer takes one part in this many. */
#define ADDRESS_LIMIT_SHARE 16

static gboolean
reserve_pages (FlameStorage *self, gpointer start, gsize size)
{
  return FLAME_FETCH_ADD (self->room, -(gint64) size) >= (gint64) size &&
         flame_reserve (start, size);
}

/* After this, no other reservation is tried. */
static void
report_full (FlameStorage *self)
{
  guint32 was_full = FALSE;

  /* A helper has no standard error, so it leaves this to the next thread that finds no room. */
  if (!flame_helper_has_id (gettid ()) && FLAME_SWAP (self->is_disk_full, was_full, TRUE))
    flame_message ("no space is left for the recording; it goes on in the space that it has");
}

static gboolean
reserve_bytes (FlameStorage *self, FlameRegionId region, gsize size)
{
  gsize reserved = self->reserved[region];

  size = (size + RESERVE_STEP - 1) / RESERVE_STEP * RESERVE_STEP;
  if (size <= reserved)
    return TRUE;
  if (!reserve_pages (self, (char *) flame_storage_get (self, region, 0) + reserved,
                      size - reserved))
    return FALSE;

  FLAME_RELEASE (self->reserved[region], size);
  return TRUE;
}

static gboolean
fill_in (FlameStorage *self, const FlameSettings *settings, gboolean was_forked)
{
  const FlameRegion *regions = self->geometry.regions;

  memset (self->reserved, 0, sizeof self->reserved);
  self->room = G_MAXINT64;
  for (FlameRegionId id = 0; id < FLAME_N_REGIONS; id++)
    self->mapped[id] = (id + 1 < FLAME_N_REGIONS ? regions[id + 1].offset : self->geometry.size) -
                       regions[id].offset;
  if (self->header == NULL)
    return FALSE;

  for (FlameRegionId id = 0; id < FLAME_N_REGIONS; id++)
    if ((id < FLAME_REGION_FRAMES || id > FLAME_REGION_SAMPLES) &&
        !reserve_bytes (self, id,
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
    .has_glib = flame_glib_get () != NULL,
    .n_paths = 1,
  };
  snprintf (self->header->program, sizeof self->header->program, "%s",
            program_invocation_short_name);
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
  static char path[PATH_MAX], draft_path[PATH_MAX + 4];
  struct statvfs space;

  flame_session_name_capture (session, number, getpid (), path);
  snprintf (draft_path, sizeof draft_path, "%s.new", path);
  self->header = flame_map_new_file (draft_path, self->geometry.size);
  if (fill_in (self, settings, was_forked))
    {
      /* A desktop breaks if its run-time directory is full, so half of what is free stays so. */
      if (statvfs (session->directory, &space) == 0 && space.f_blocks > 0)
        self->room = (gint64) (space.f_bavail * space.f_frsize / 2);
      self->number = number;
      self->header->joined_at = flame_clock_read (&session->control->clock);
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

  if (FLAME_FETCH_ADD (control->n_left_out, 1) == 0)
    flame_message ("a recording holds %d processes; further ones are left out",
                   FLAME_MAX_PROCESSES);
  return FALSE;
}

/* @size, or less under a tight limit on the process's address space, as in a 32-bit process. */
static gsize
fit_address_limit (guint64 size)
{
  static int has_complained;
  struct rlimit limit = { RLIM_INFINITY };
  guint64 share;

  getrlimit (RLIMIT_AS, &limit);
  share = MIN (limit.rlim_cur, G_MAXSIZE) / ADDRESS_LIMIT_SHARE;
  if (share >= size)
    return size;

  size = MIN (size, MAX (share, FLAME_MIN_BUFFER_SIZE));
  if (g_atomic_int_compare_and_exchange (&has_complained, FALSE, TRUE))
    flame_message ("the program's address space is limited, so its recording gets only %zuK",
                   (gsize) size >> 10);
  return size;
}

FlameStorage *
flame_storage_new (FlameSession *session, const FlameSettings *wanted, gboolean was_forked)
{
  static FlameStorage the_storage;
  FlameStorage *self = memset (&the_storage, 0, sizeof the_storage);
  FlameSettings settings = *wanted;

  settings.buffer_size = (gint64) fit_address_limit (settings.buffer_size);
  pthread_mutex_init (&self->reserve_lock, NULL);
  flame_geometry_init (&self->geometry, settings.buffer_size, settings.cpu_time);

  if (session->directory != NULL && has_room (session->control) &&
      open_file (self, session, &settings, was_forked))
    return self;

  self->header = flame_map_private (self->geometry.size);
  return fill_in (self, &settings, was_forked) ? self : NULL;
}

static void
unmap_from (FlameStorage *self, FlameRegionId id, gsize size)
{
  gsize page_size = getpagesize ();
  guintptr start = (guintptr) flame_storage_get (self, id, 0);
  guintptr first = (start + size + page_size - 1) / page_size * page_size;
  guintptr end = (start + self->mapped[id]) / page_size * page_size;

  if (first < end && munmap (GSIZE_TO_POINTER (first), end - first) == 0)
    {
      self->mapped[id] = first - start;
      self->has_holes = TRUE;
    }
}

void
flame_storage_free (FlameStorage *self)
{
  /* The program may have put something of its own into a hole. */
  for (FlameRegionId id = FLAME_N_REGIONS; self->has_holes && id-- > 0;)
    unmap_from (self, id, 0);
  if (!self->has_holes)
    munmap (self->header, self->geometry.size);
}

gboolean
flame_storage_reserve (FlameStorage *self, FlameRegionId region, gsize n_items)
{
  gsize size = n_items * self->geometry.regions[region].item_size;
  gboolean is_mapped, is_reserved;

  if (n_items > flame_storage_get_capacity (self, region))
    return FALSE;
  if (size <= FLAME_ACQUIRE (self->reserved[region]))
    return TRUE;
  if (FLAME_LOAD (self->is_disk_full))
    return FALSE;

  pthread_mutex_lock (&self->reserve_lock);
  is_mapped = size <= self->mapped[region];
  is_reserved = is_mapped && reserve_bytes (self, region, size);
  pthread_mutex_unlock (&self->reserve_lock);

  if (is_mapped && !is_reserved)
    report_full (self);
  return is_reserved;
}

gboolean
flame_storage_reserve_block (FlameStorage *self, gsize index)
{
  gsize size = self->geometry.regions[FLAME_REGION_RECORDS].item_size;

  if (index * size < self->reserved[FLAME_REGION_RECORDS] ||
      reserve_pages (self, flame_storage_get (self, FLAME_REGION_RECORDS, index), size))
    return TRUE;

  report_full (self);
  return FALSE;
}

void
flame_storage_fit_address_limit (FlameStorage *self)
{
  const FlameRegion *regions = self->geometry.regions;
  gsize size = fit_address_limit (self->geometry.size);

  if (size == self->geometry.size)
    return;

  pthread_mutex_lock (&self->reserve_lock);
  for (FlameRegionId id = FLAME_REGION_THREADS; id < FLAME_REGION_RECORDS; id++)
    unmap_from (self, id,
                MAX (self->reserved[id],
                     regions[id].n_items / (self->geometry.size / size) * regions[id].item_size));

  /* Each block that has a head needs its records. */
  unmap_from (self, FLAME_REGION_RECORDS,
              self->mapped[FLAME_REGION_BLOCKS] / sizeof (FlameStoredBlock) *
                  regions[FLAME_REGION_RECORDS].item_size);
  pthread_mutex_unlock (&self->reserve_lock);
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
