#pragma once

#include "libflame/capture/flame-control.h"
#include "libflame/model/flame-builder.h"
#include "libflame/symbols/flame-symbols.h"

/* What all the processes are read against, in one collection. */
typedef struct
{
  FlameControl control; /* a copy */
  guint64 now;          /* what happens later is left for the next collection */
  FlameSymbols *symbols;
} FlameMoment;

/* Adds one process's recording of one epoch to a builder, each time only what is new. */
typedef struct _FlameReader FlameReader;

FlameReader *flame_reader_new (FlameBuilder *builder, GPid pid);
void flame_reader_free (FlameReader *self);

/* From @memory, or if that is NULL from @fd. @is_alive must have been found out before the moment.
 */
void flame_reader_read (FlameReader *self,
                        const FlameMoment *moment,
                        gconstpointer memory,
                        int fd,
                        gboolean is_alive);

/* Whether it has been read since it ended, so that there is no more to come. */
gboolean flame_reader_is_done (FlameReader *self);

/* FALSE if it had ended before the recording began at @origin. */
gboolean flame_reader_is_relevant (FlameReader *self, guint64 origin);

/* When it ended, or the moment. */
guint64 flame_reader_get_end (FlameReader *self);

/* Adds how it was sampled, and what it missed. */
void flame_reader_add_to_info (FlameReader *self, FlameProfileInfo *info);

/* Its claim to be the main process, which a script that launches the application does not have. */
guint flame_reader_get_rank (FlameReader *self, const FlameMoment *moment);

/* Its texts hold until the next read. */
FlameProcess flame_reader_describe (FlameReader *self, gboolean is_main);
