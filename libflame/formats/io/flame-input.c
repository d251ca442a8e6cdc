/* Turns a file into the bytes that a reader sees, through up to three stages: the file itself,
 * GIO's gzip converter and GIO's charset converter.
 *
 * The converters are driven here and not by GConverterInputStream, which silently ends after the
 * first of several joined gzip files, and cannot go on after a bad character. */

#include "libflame/formats/io/flame-input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-huge-pages.h"
#include "libflame/formats/io/flame-file-state.h"

#define BLOCK_SIZE (64 * 1024)
#define CANCEL_CHECK_MS 100
#define GZIP_MAGIC "\x1f\x8b"
#define UTF8_BOM "\xef\xbb\xbf"
#define REPLACEMENT_CHARACTER 0xfffd
#define MAX_CHARACTER_SIZE 4

/* Real traces shrink to about a twentieth, and a bomb to a thousandth. */
#define MAX_GZIP_RATIO 200
#define GZIP_RATIO_GRACE (32 << 20)

/* A buffer, and the function that fills it, which returns 0 at the end. */
typedef struct
{
  gsize (*read) (FlameInput *self, char *buffer, gsize size);
  char *data;
  gsize start;
  gsize end;
  gsize capacity;
  gboolean at_end;
} Stage;

struct _FlameInput
{
  FlameFileState state;
  char *name;
  int fd;
  guint64 file_size; /* 0 if not known */
  guint64 n_read;

  GConverter *gzip;
  guint64 n_unpacked;
  gboolean between_members;
  gboolean stops_short;

  GConverter *charset;
  guint unit_size; /* 2 for UTF-16, 4 for UTF-32 */

  Stage file;
  Stage unpacked;
  Stage decoded;
  Stage *encoded; /* the one that feeds @decoded */
  Stage *last;    /* the one that readers see; stages that a file does not need are left out */
};

static FlameSlice
peek (FlameInput *self, Stage *stage, gsize size)
{
  if (stage->end - stage->start < size && !stage->at_end)
    {
      if (stage->capacity < size + BLOCK_SIZE)
        {
          stage->capacity = size + BLOCK_SIZE;
          stage->data = g_realloc (stage->data, stage->capacity);
        }

      stage->end -= stage->start;
      memmove (stage->data, stage->data + stage->start, stage->end);
      stage->start = 0;

      while (stage->end < size && !stage->at_end)
        {
          gsize n_new = stage->read (self, stage->data + stage->end, BLOCK_SIZE);

          stage->end += n_new;
          stage->at_end = n_new == 0;
        }
    }

  return (FlameSlice){ stage->data + stage->start, stage->end - stage->start };
}

static gboolean
check_size (FlameInput *self, guint64 size)
{
  return size <= FLAME_MAX_INPUT_SIZE ||
         flame_input_fail (self, FLAME_ERROR_TOO_LARGE, _ ("it is larger than the limit of %d GiB"),
                           FLAME_MAX_INPUT_GIB);
}

static gsize
read_file (FlameInput *self, char *buffer, gsize size)
{
  struct pollfd readable = { .fd = self->fd, .events = POLLIN };

  /* A pipe may stay silent for ever, and that must not keep us from being cancelled. */
  while (flame_file_state_advance (&self->state, self->n_read, self->file_size))
    if (self->file_size > 0 || poll (&readable, 1, CANCEL_CHECK_MS) > 0)
      {
        gssize n_new = read (self->fd, buffer, size);

        if (n_new >= 0)
          {
            self->n_read += n_new;
            return check_size (self, self->n_read) ? n_new : 0;
          }
        if (errno != EINTR && errno != EAGAIN)
          flame_input_fail (self, FLAME_ERROR_IO, "%s", g_strerror (errno));
      }

  return 0;
}

static gboolean
check_unpacked_size (FlameInput *self)
{
  if (self->n_unpacked > GZIP_RATIO_GRACE && self->n_unpacked / MAX_GZIP_RATIO > self->n_read)
    return flame_input_fail (self, FLAME_ERROR_TOO_LARGE,
                             _ ("it unpacks to more than the limit of %d times its size; "
                                "if you trust it, unpack it first"),
                             MAX_GZIP_RATIO);

  return check_size (self, self->n_unpacked);
}

static gsize
read_gzip (FlameInput *self, char *buffer, gsize size)
{
  gsize n_new = 0;

  while (n_new == 0 && flame_input_check (self, NULL))
    {
      FlameSlice packed = peek (self, &self->file, strlen (GZIP_MAGIC));
      g_autoptr (GError) error = NULL;
      GConverterResult result;
      gsize n_used = 0;

      /* Like gzip, take files that were joined, and pay no heed to padding after them. */
      if (self->between_members && !flame_slice_has_prefix (packed, GZIP_MAGIC))
        return 0;

      result = g_converter_convert (self->gzip, packed.data, packed.length, buffer, size,
                                    G_CONVERTER_NO_FLAGS, &n_used, &n_new, &error);
      self->stops_short = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
      if (result == G_CONVERTER_ERROR)
        {
          if (!self->stops_short)
            flame_input_fail (self, FLAME_ERROR_INVALID,
                              _ ("its gzip data is damaged before byte %zu (%s)"),
                              (gsize) self->n_read, error->message);
          return 0;
        }

      self->file.start += n_used;
      self->between_members = result == G_CONVERTER_FINISHED;
      if (self->between_members)
        g_converter_reset (self->gzip);
    }

  self->n_unpacked += n_new;
  return check_unpacked_size (self) ? n_new : 0;
}

static gsize
read_unicode (FlameInput *self, char *buffer, gsize size)
{
  FlameSlice units = peek (self, self->encoded, MAX_CHARACTER_SIZE);
  gsize n_used, n_new;

  if (units.length < self->unit_size)
    return 0;

  /* Half a surrogate pair in one name must not cost the whole file. */
  if (g_converter_convert (self->charset, units.data, units.length, buffer, size,
                           G_CONVERTER_NO_FLAGS, &n_used, &n_new, NULL) == G_CONVERTER_ERROR)
    {
      n_used = self->unit_size;
      n_new = g_unichar_to_utf8 (REPLACEMENT_CHARACTER, buffer);
    }

  self->encoded->start += n_used;
  return n_new;
}

/* UTF-16 and UTF-32 are known by a byte order mark, or else by a first character from ASCII. */
static const char *
detect_wide_charset (FlameSlice head, guint *unit_size)
{
  static const char *const names[] = { "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE" };

  /* Not a "2", but a pprof profile that begins with its texts: the empty one, and the next. */
  if (head.length >= 4 &&
      memcmp (head.data,
              "2\0"
              "2",
              3) == 0 &&
      head.data[3] != '\0')
    return NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      gunichar first = 0;

      *unit_size = i < 2 ? 4 : 2;
      for (guint byte = 0; byte < *unit_size && *unit_size <= head.length; byte++)
        first = first << 8 | (guchar) head.data[i % 2 == 1 ? byte : *unit_size - 1 - byte];
      if (first == 0xfeff || (first > 0 && first < 0x80))
        return names[i];
    }

  return NULL;
}

static void
choose_stages (FlameInput *self)
{
  g_autoptr (GError) error = NULL;
  const char *charset;

  if (flame_slice_has_prefix (peek (self, self->last, strlen (GZIP_MAGIC)), GZIP_MAGIC))
    {
      self->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
      self->last = &self->unpacked;
    }

  charset = detect_wide_charset (peek (self, self->last, MAX_CHARACTER_SIZE), &self->unit_size);
  if (charset != NULL)
    self->charset = G_CONVERTER (g_charset_converter_new ("UTF-8", charset, &error));

  if (error != NULL)
    flame_input_fail (self, FLAME_ERROR_UNSUPPORTED, "%s", error->message);
  else if (charset != NULL)
    {
      self->encoded = self->last;
      self->last = &self->decoded;
    }

  while (flame_slice_has_prefix (flame_input_peek (self, strlen (UTF8_BOM)), UTF8_BOM))
    flame_input_skip (self, strlen (UTF8_BOM));
}

FlameInput *
flame_input_open (const char *path, const FlameMonitor *monitor)
{
  FlameInput *self = g_new0 (FlameInput, 1);
  struct stat status;

  self->name = g_str_equal (path, "-") ? g_strdup (_ ("standard input")) : flame_quote_path (path);
  flame_file_state_init (&self->state, g_strdup_printf (_ ("Cannot read %s"), self->name), monitor);
  self->file.read = read_file;
  self->unpacked.read = read_gzip;
  self->decoded.read = read_unicode;
  self->last = &self->file;

  /* O_NONBLOCK leaves the wait for a FIFO's writer to read_file(), which can be cancelled. */
  self->fd = g_str_equal (path, "-") ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (self->fd < 0 || fstat (self->fd, &status) < 0)
    flame_input_fail (self, FLAME_ERROR_IO, "%s", g_strerror (errno));
  else if (S_ISREG (status.st_mode) && check_size (self, status.st_size))
    self->file_size = status.st_size;

  choose_stages (self);
  return self;
}

void
flame_input_free (FlameInput *self)
{
  if (self->fd >= 0)
    close (self->fd);

  flame_file_state_clear (&self->state);
  g_clear_object (&self->gzip);
  g_clear_object (&self->charset);
  g_free (self->file.data);
  g_free (self->unpacked.data);
  g_free (self->decoded.data);
  g_free (self->name);
  g_free (self);
}

const char *
flame_input_get_name (FlameInput *self)
{
  return self->name;
}

FlameSlice
flame_input_peek (FlameInput *self, gsize size)
{
  return peek (self, self->last, size);
}

void
flame_input_skip (FlameInput *self, gsize size)
{
  g_assert (size <= self->last->end - self->last->start);

  self->last->start += size;
}

GBytes *
flame_input_read_bytes (FlameInput *self, gsize size)
{
  g_autofree char *data = NULL;
  gsize capacity = 0;
  gsize length = 0;
  FlameSlice next;

  while (length < size && (next = flame_input_peek (self, 1)).length > 0)
    {
      next.length = MIN (next.length, size - length);

      /* A damaged file may claim any @size, so memory grows only with what is really there. */
      if (length + next.length > capacity)
        {
          char *larger;

          capacity = MIN (size, MAX (self->file_size, 2 * ((guint64) length + next.length)));
          larger = g_try_realloc (data, capacity);
          if (larger == NULL)
            {
              flame_input_fail (self, FLAME_ERROR_TOO_LARGE,
                                _ ("there is not enough memory for it"));
              break;
            }
          data = larger;
          flame_prefer_huge_pages (data, capacity);
        }

      memcpy (data + length, next.data, next.length);
      length += next.length;
      flame_input_skip (self, next.length);
    }

  return g_bytes_new_take (g_steal_pointer (&data), length);
}

gboolean
flame_input_stops_short (FlameInput *self)
{
  return self->stops_short;
}

gboolean
flame_input_fail (FlameInput *self, FlameError code, const char *format, ...)
{
  g_autofree char *cause = FLAME_FORMAT_ARGUMENTS (format);

  flame_file_state_fail (&self->state, code, cause);
  return FALSE;
}

gboolean
flame_input_check (FlameInput *self, GError **error)
{
  return flame_file_state_check (&self->state, error);
}

gboolean
flame_input_check_depth (FlameInput *self, gsize depth)
{
  return depth <= FLAME_MAX_INPUT_DEPTH ||
         flame_input_fail (self, FLAME_ERROR_TOO_LARGE,
                           _ ("its calls nest deeper than the limit of %d"), FLAME_MAX_INPUT_DEPTH);
}

gboolean
flame_input_check_name (FlameInput *self, gsize length)
{
  return length <= FLAME_MAX_SHARED_NAME_SIZE ||
         flame_input_fail (self, FLAME_ERROR_TOO_LARGE,
                           _ ("a name in it is longer than the limit of %d bytes"),
                           FLAME_MAX_SHARED_NAME_SIZE);
}

gboolean
flame_input_check_threads (FlameInput *self, gsize n_threads)
{
  return n_threads <= FLAME_MAX_INPUT_THREADS ||
         flame_input_fail (self, FLAME_ERROR_TOO_LARGE,
                           _ ("it has more than the limit of %d threads"), FLAME_MAX_INPUT_THREADS);
}
