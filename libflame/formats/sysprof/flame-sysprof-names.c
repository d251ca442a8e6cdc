/* Names the addresses in a Sysprof capture from its own maps and symbols. */

#include "libflame/formats/sysprof/flame-sysprof-names.h"

#include <glib/gi18n-lib.h>

#include "libflame/base/flame-bisect.h"

#define MAX_FILE_MIB 256
#define ANY_PID 0
#define KERNEL "[kernel]"

typedef enum
{
  TABLE_MAPS,
  TABLE_JIT,
  TABLE_SYMBOLS,
  TABLE_KERNEL,
  N_TABLES,
} Table;

typedef struct
{
  gint32 pid;
  guint64 first;
  guint64 last;
  const char *text;
  guint64 offset; /* of a map, in its file */
  const char *build_id;
} Range;

/* The file "__symbols__", which Sysprof adds as it saves, is these, one of zeros, and the names. */
typedef struct
{
  guint64 first;
  guint64 last;
  gint32 pid;
  guint32 name_offset;
  guint32 unused[2];
} PackedSymbol;

static const struct
{
  const char *path;
  Table table;
  gboolean is_gzipped;
} files[] = {
  { "__symbols__", TABLE_SYMBOLS, FALSE },
  { "__symbols__.gz", TABLE_SYMBOLS, TRUE },
  { "/proc/kallsyms", TABLE_KERNEL, FALSE },
  { "/proc/kallsyms.gz", TABLE_KERNEL, TRUE },
};

struct _FlameSysprofNames
{
  FlameImport *import;
  GStringChunk *text;
  GArray *tables[N_TABLES];
  GString *files[G_N_ELEMENTS (files)];
};

FlameSysprofNames *
flame_sysprof_names_new (FlameImport *import)
{
  FlameSysprofNames *self = g_new0 (FlameSysprofNames, 1);

  self->import = import;
  self->text = g_string_chunk_new (4096);
  for (guint i = 0; i < N_TABLES; i++)
    self->tables[i] = g_array_new (FALSE, FALSE, sizeof (Range));
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    self->files[i] = g_string_new (NULL);
  return self;
}

void
flame_sysprof_names_free (FlameSysprofNames *self)
{
  g_string_chunk_free (self->text);
  for (guint i = 0; i < N_TABLES; i++)
    g_array_unref (self->tables[i]);
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_string_free (self->files[i], TRUE);
  g_free (self);
}

void
flame_sysprof_names_add_map (FlameSysprofNames *self, const SysprofCaptureMap *map)
{
  gsize size = map->frame.len - sizeof *map;
  const char *path = g_string_chunk_insert_len (self->text, map->filename, size);
  gsize length = strlen (path);
  Range range = { map->frame.pid, map->start, map->end - 1, path, map->offset };

  /* Newer captures have "@" and the build id after the path's NUL. */
  if (length + 1 < size && path[length + 1] == '@')
    range.build_id = path + length + 2;
  if (map->start < map->end)
    g_array_append_val (self->tables[TABLE_MAPS], range);
}

void
flame_sysprof_names_add_jit (FlameSysprofNames *self, guint64 address, const char *name)
{
  Range range = { ANY_PID, address, address, g_string_chunk_insert_const (self->text, name) };

  g_array_append_val (self->tables[TABLE_JIT], range);
}

static gboolean
append_within_limit (FlameSysprofNames *self, GString *file, FlameSlice chunk)
{
  if (file->len + chunk.length > MAX_FILE_MIB << 20)
    return flame_input_fail (self->import->input, FLAME_ERROR_TOO_LARGE,
                             _ ("its symbols are larger than the limit of %d MiB"), MAX_FILE_MIB);

  g_string_append_len (file, chunk.data, chunk.length);
  return TRUE;
}

void
flame_sysprof_names_add_chunk (FlameSysprofNames *self, const char *path, FlameSlice chunk)
{
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    if (g_str_equal (path, files[i].path))
      append_within_limit (self, self->files[i], chunk);
}

static void
unpack (FlameSysprofNames *self, GString **file)
{
  g_autoptr (GString) packed = *file;
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) memory =
      g_memory_input_stream_new_from_data (packed->str, packed->len, NULL);
  g_autoptr (GInputStream) stream = g_converter_input_stream_new (memory, G_CONVERTER (gzip));
  char block[16384];
  gssize size;

  *file = g_string_new (NULL);
  do
    size = g_input_stream_read (stream, block, sizeof block, NULL, NULL);
  while (size > 0 && append_within_limit (self, *file, (FlameSlice){ block, size }));

  if (size < 0)
    flame_import_skip (self->import);
  if (size != 0)
    g_string_truncate (*file, 0);
}

static void
add_symbols (FlameSysprofNames *self, const GString *file)
{
  for (gsize at = 0; at + sizeof (PackedSymbol) <= file->len; at += sizeof (PackedSymbol))
    {
      PackedSymbol symbol;

      memcpy (&symbol, file->str + at, sizeof symbol);
      if (symbol.first == 0 && symbol.last == 0 && symbol.pid == 0 && symbol.name_offset == 0)
        break;

      if (symbol.name_offset > 0 && symbol.name_offset < file->len)
        g_array_append_vals (
            self->tables[TABLE_SYMBOLS],
            &(Range){ symbol.pid, symbol.first, symbol.last, file->str + symbol.name_offset }, 1);
    }
}

/* A line is "ffffffff81000000 T name", and the address is 0 for one who may not see it. A symbol
 * reaches to the next; the last one's end is not known. */
static void
add_kernel_symbols (FlameSysprofNames *self, GString *file)
{
  char *rest = file->str;

  for (char *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      Range range = { ANY_PID, g_ascii_strtoull (line, &line, 16), G_MAXUINT64 };

      if (range.first != 0 && line[0] == ' ' && line[1] != '\0' && line[2] == ' ')
        {
          line += strlen (" T ");
          range.text = strsep (&line, "\t ");
          g_array_append_val (self->tables[TABLE_KERNEL], range);
        }
    }
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  const Range *first = a;
  const Range *second = b;

  return FLAME_COMPARE (first->pid, second->pid) ?: FLAME_COMPARE (first->first, second->first);
}

void
flame_sysprof_names_prepare (FlameSysprofNames *self)
{
  GArray *kernel = self->tables[TABLE_KERNEL];

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      if (files[i].is_gzipped && self->files[i]->len > 0)
        unpack (self, &self->files[i]);

      if (files[i].table == TABLE_SYMBOLS)
        add_symbols (self, self->files[i]);
      else
        add_kernel_symbols (self, self->files[i]);
    }

  for (guint i = 0; i < N_TABLES; i++)
    g_array_sort (self->tables[i], compare_ranges);

  if (kernel->len > 0)
    {
      Range *last = &g_array_index (kernel, Range, kernel->len - 1);

      last->last = last->first;
    }
}

/* The last range that begins at or before @address, if it reaches that far. */
static const Range *
find_range (FlameSysprofNames *self, Table table, gint32 pid, guint64 address)
{
  const Range *ranges = (const Range *) self->tables[table]->data;
  Range wanted = { pid, address };
  gsize n = FLAME_BISECT (i, 0, self->tables[table]->len, compare_ranges (&ranges[i], &wanted) > 0);

  return n > 0 && ranges[n - 1].pid == pid && address <= ranges[n - 1].last ? &ranges[n - 1] : NULL;
}

guint32
flame_sysprof_names_add_frame (FlameSysprofNames *self,
                               gint32 pid,
                               guint64 address,
                               gboolean in_kernel,
                               gboolean is_caller)
{
  const Range *map = in_kernel ? NULL : find_range (self, TABLE_MAPS, pid, address);
  const Range *symbol = find_range (self, TABLE_JIT, ANY_PID, address)
                            ?: find_range (self, TABLE_SYMBOLS, pid, address);
  FlameImportFrame frame = { .path = in_kernel ? KERNEL : "" };

  if (symbol == NULL && in_kernel)
    symbol = find_range (self, TABLE_KERNEL, ANY_PID, address);

  /* A caller's address is the one after its call, which may be in the next function. */
  if (map != NULL)
    frame = (FlameImportFrame){ .path = map->text,
                                .build_id = map->build_id,
                                .offset = address - is_caller - map->first + map->offset };

  if (symbol != NULL &&
      flame_input_check_name (self->import->input,
                              strnlen (symbol->text, FLAME_MAX_SHARED_NAME_SIZE + 1)))
    frame.label.name = symbol->text;
  return flame_import_add_frame (self->import, frame);
}
