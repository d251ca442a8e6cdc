/* Divides a capture into its regions. */

#include "libflame/capture/flame-capture.h"

#define KIB ((gsize) 1024)
#define ALIGNMENT (4 * KIB)
#define STALL_SIZE (8 * KIB)
#define MAX_SAMPLE_ITEMS (1u << 22)

G_STATIC_ASSERT (sizeof (FlameRecord) == 16);
G_STATIC_ASSERT (sizeof (FlameStoredPath) == 64);
G_STATIC_ASSERT (sizeof (FlameStoredThread) == 256);
G_STATIC_ASSERT (sizeof (FlameStoredBlock) == 128);

static void
add_region (FlameGeometry *self, FlameRegionId id, gsize item_size, gsize n_items)
{
  self->regions[id] = (FlameRegion){ self->size, item_size, n_items };
  self->size += (item_size * n_items + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static gsize
round_down_to_power_of_two (gsize value)
{
  return (gsize) 1 << (g_bit_storage (value) - 1);
}

/* An eighth each for paths and for samples, a sixteenth for names; the timeline has most of the
 * rest. */
void
flame_geometry_init (FlameGeometry *self, gint64 buffer_size, gboolean has_cpu_time)
{
  gsize size = buffer_size;
  gsize spare = size - FLAME_MIN_BUFFER_SIZE / 4 * 3; /* the smallest buffer has few samples */
  gsize n_paths = MIN (size / 8 / sizeof (FlameStoredPath), FLAME_ID_MASK);
  gsize block_size = CLAMP (round_down_to_power_of_two (size / 4096), 4 * KIB, 16 * KIB);
  gsize n_blocks;

  self->size = 0;
  add_region (self, FLAME_REGION_HEADER, sizeof (FlameStoredHeader), 1);
  add_region (self, FLAME_REGION_THREADS, sizeof (FlameStoredThread),
              CLAMP (size / (16 * KIB), 16, FLAME_MAX_THREADS));
  add_region (self, FLAME_REGION_CATALOG, sizeof (guint64),
              MIN (size / 16 / sizeof (guint64), FLAME_ID_MASK));
  add_region (self, FLAME_REGION_PATHS, sizeof (FlameStoredPath), n_paths);
  add_region (self, FLAME_REGION_CPU, sizeof (FlameStoredCpu), has_cpu_time ? n_paths : 0);
  add_region (self, FLAME_REGION_SPANS, sizeof (FlameStoredSpan), MIN (size / (2 * KIB), 16384));
  add_region (self, FLAME_REGION_STALLS, STALL_SIZE, CLAMP (size / 32 / STALL_SIZE, 4, 128));
  add_region (self, FLAME_REGION_FRAMES, sizeof (FlameStoredFrame),
              MIN (spare / 16 / sizeof (FlameStoredFrame), MAX_SAMPLE_ITEMS));
  add_region (self, FLAME_REGION_TOTALS, sizeof (FlameStoredTotal),
              MIN (spare / 32 / sizeof (FlameStoredTotal), MAX_SAMPLE_ITEMS));
  add_region (self, FLAME_REGION_SAMPLES, sizeof (FlameStoredSample),
              MIN (spare / 32 / sizeof (FlameStoredSample), MAX_SAMPLE_ITEMS));

  n_blocks = (size - self->size - ALIGNMENT) / (block_size + sizeof (FlameStoredBlock));
  add_region (self, FLAME_REGION_BLOCKS, sizeof (FlameStoredBlock), n_blocks);
  add_region (self, FLAME_REGION_RECORDS, block_size, n_blocks);
}
