#pragma once

#include "libflame/formats/flame-import.h"
#include "libflame/model/flame-pool.h"

/* Samples are held in memory, 32 bytes each, and a GArray must stay below 4 GiB. */
#define FLAME_MAX_INPUT_SAMPLES 50000000

#define FLAME_NO_TIME G_MININT64

/* The name of a frame of which a file tells nothing. */
#define FLAME_NAME_UNKNOWN "[unknown]"

typedef enum
{
  FLAME_WEIGHT_NS,
  FLAME_WEIGHT_CYCLES, /* in proportion to time, by a factor that has to be estimated */
  FLAME_WEIGHT_COUNT,  /* no time at all; each is shown as a microsecond */
} FlameWeightUnit;

/* A sample as its file has it. */
typedef struct
{
  gint64 time_ns; /* on the file's clock, at most FLAME_MAX_FIXED from 0; or FLAME_NO_TIME */
  gint64 weight;  /* not negative */
  guint32 thread;
  guint32 stack;
  guint32 state;
  guint32 tag; /* for the reader's own use */
} FlameRawSample;

/* What the readers of sampled profiles have in common. When time begins and what a weight is worth
 * are known only at the end of a file, so the samples wait here until then. */
typedef struct
{
  FlameImport *import;
  GArray *samples; /* FlameRawSample */

  /*< private >*/
  FlamePool *threads;
} FlameSampleImport;

void flame_sample_import_init (FlameSampleImport *self, FlameImport *import);
void flame_sample_import_clear (FlameSampleImport *self);

/* Finds or adds a thread, which is its process's main one if @tid is @pid. Returns its number; or
 * 0, having failed the input, if there are too many. */
guint32 flame_sample_import_add_thread (FlameSampleImport *self, gint64 pid, gint64 tid);

/* NULL past the last. */
FlameThreadBuilder *flame_sample_import_get_thread (FlameSampleImport *self, guint32 thread);

/* The main thread of the process with the heaviest thread, or 0 if there is no thread. */
guint32 flame_sample_import_find_main_thread (FlameSampleImport *self);

/* A frame in the file at @module_path, which may be empty. The name is flagged as the system's if
 * that file is, and if there is no name, it is made of the file's. */
guint32 flame_sample_import_add_frame (FlameSampleImport *self,
                                       FlameLabel label,
                                       const char *module_path,
                                       guint64 address,
                                       guint inline_depth);

void flame_sample_import_add (FlameSampleImport *self, const FlameRawSample *sample);

/* The time of the earliest sample, or G_MAXINT64. */
gint64 flame_sample_import_get_start (FlameSampleImport *self);

/* Moves the samples into their threads, with times that count from @origin_ns. */
void flame_sample_import_commit (FlameSampleImport *self, gint64 origin_ns, FlameWeightUnit unit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameSampleImport, flame_sample_import_clear)
