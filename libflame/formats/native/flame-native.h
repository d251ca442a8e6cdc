#pragma once

#include "libflame/formats/flame-format.h"

/* A .flame file is a header, an index in a GVariant, and the events of every row and track, just as
 * they lie in memory. docs/formats.md describes the index. A reader ignores the keys that it does
 * not know, so only a change that would mislead it needs a new version. */

#define FLAME_NATIVE_MAGIC "\211FLAME\r\n"
#define FLAME_NATIVE_VERSION 2

/* Packing a larger index would hold up a save, and let a small file take much memory. */
#define FLAME_NATIVE_MAX_UNPACKED_SIZE (16 << 20)

/* Fletcher's two sums, of 32-bit words. GChecksum would take longer than all the rest of a load. */
typedef struct
{
  guint64 sum;
  guint64 sum_of_sums;
} FlameChecksum;

typedef struct
{
  char magic[8];
  guint32 version;
  guint32 unpacked_size;  /* of the index; 0 if it is not packed with zlib */
  guint64 length;         /* of all that follows the header */
  guint64 index_size;     /* as it is stored */
  FlameChecksum checksum; /* of all that follows the header */
} FlameNativeHeader;

/* The elements of the index's fixed-width columns, each with its GVariant type. */
#define FLAME_NATIVE_LABEL "(uu)"
typedef struct
{
  guint32 line;
  guint32 flags;
} FlameNativeLabel;

#define FLAME_NATIVE_PATH "(uuxxxxxx)"
typedef struct
{
  guint32 parent;
  guint32 label;
  FlameTally tally;
} FlameNativePath;

#define FLAME_NATIVE_TRACK "(tt)"
typedef struct
{
  guint64 kind;
  guint64 n_events;
} FlameNativeTrack;

/* Version 1 has these in each stall, with a list of labels that they point into. */
#define FLAME_NATIVE_OLD_SAMPLE "(xuuuu)"
typedef struct
{
  gint64 weight_ns;
  guint32 path;
  guint32 first_frame;
  guint32 n_frames;
  guint32 reserved;
} FlameNativeOldSample;

/* These are stored just as the model has them. */
#define FLAME_NATIVE_EVENT "(xxxuu)"
#define FLAME_NATIVE_FRAME "(tuuuu)"
#define FLAME_NATIVE_STACK "(uu)"
#define FLAME_NATIVE_SAMPLE "(xxuuuu)"
G_STATIC_ASSERT (sizeof (FlameEvent) == 32);
G_STATIC_ASSERT (sizeof (FlameStackFrame) == 24);
G_STATIC_ASSERT (sizeof (FlameSample) == 32);
G_STATIC_ASSERT (sizeof (FlameNativePath) == 56);
G_STATIC_ASSERT (sizeof (FlameNativeHeader) == 48);

/* The room that the index takes, so that the events after it are aligned. */
static inline guint64
flame_native_pad (guint64 index_size)
{
  return (index_size + 7) / 8 * 8;
}

/* Gives how many bytes came out, or 0 unless all of @from could be converted into that room. */
static inline gsize
flame_native_convert (gpointer converter, gconstpointer from, gsize size, gpointer to, gsize room)
{
  gsize n_read, n_written;

  return g_converter_convert (converter, from, size, to, room, G_CONVERTER_INPUT_AT_END, &n_read,
                              &n_written, NULL) == G_CONVERTER_FINISHED &&
                 n_read == size
             ? n_written
             : 0;
}

/* @data is aligned to a word, and @size a multiple of one. */
static inline void
flame_checksum_add (FlameChecksum *self, gconstpointer data, gsize size)
{
  const guint32 *words = data;
  FlameChecksum sums = *self;

  for (gsize i = 0; i < size / sizeof *words; i++)
    {
      sums.sum += words[i];
      sums.sum_of_sums += sums.sum;
    }

  *self = sums;
}

void
flame_native_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output);
