#pragma once

#include "libflame/capture/flame-capture.h"

/* One process's capture, for reading. That process may be writing to it, and may have damaged it,
 * so all is copied out before it is looked at. Another process's file is never mapped: a hole or a
 * truncation in it would raise SIGBUS. */
typedef struct
{
  gconstpointer memory; /* or NULL, and then: */
  int fd;

  FlameStoredHeader header;
  FlameGeometry geometry;
  gboolean is_damaged; /* stays set */
} FlameCaptureFile;

/* Copies the header anew. FALSE if it is no capture. */
gboolean flame_capture_file_update (FlameCaptureFile *self);

/* Copies @size bytes from an item on. What is not there is zero. */
void flame_capture_file_read (FlameCaptureFile *self,
                              FlameRegionId id,
                              gsize index,
                              gpointer buffer,
                              gsize size);

/* A copy of the first @n_items, or of as many as the region holds. Free it. */
gpointer flame_capture_file_read_items (FlameCaptureFile *self, FlameRegionId id, guint32 *n_items);

/* For items whose first word is a sequence lock. That word comes out as 0 if it changed, in any but
 * @ignored_bits, while the rest of its item was copied. */
void flame_capture_file_read_guarded (FlameCaptureFile *self,
                                      FlameRegionId id,
                                      gsize index,
                                      gpointer items,
                                      gsize n_items,
                                      guint64 ignored_bits);

/* From memory that another thread writes. Each word is acquired. */
void flame_copy_words (gpointer target, gconstpointer source, gsize size);
