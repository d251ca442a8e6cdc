#include "libflame/formats/graph/flame-graphviz.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/base/flame-write.h"
#include "libflame/formats/flame-caption.h"

#define CANCEL_CHECK_INTERVAL_MS 50
#define MAX_COMPLAINT_BYTES 300

/* The empty IEND chunk, with its checksum. */
static const guint8 png_end[] = { 0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xae, 0x42, 0x60, 0x82 };

typedef struct
{
  GPid pid;
  int source_fd;
  int complaint_fd;
  int picture_fd;
  int picture_write_fd;
} Graphviz;

static void
clear_fd (int *fd)
{
  if (*fd >= 0)
    close (g_steal_fd (fd));
}

static void
graphviz_clear (Graphviz *self)
{
  clear_fd (&self->source_fd);
  clear_fd (&self->complaint_fd);
  clear_fd (&self->picture_fd);
  clear_fd (&self->picture_write_fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Graphviz, graphviz_clear)

/* In a program that has closed the standard descriptors, new ones take their numbers, and would be
 * mixed up on the way to the child. Takes @fd, and passes on a failure. */
static int
avoid_standard_fds (int fd)
{
  int moved;

  if (fd < 0 || fd > STDERR_FILENO)
    return fd;

  moved = fcntl (fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close (fd);
  return moved;
}

/* Returns FALSE with errno set. */
static gboolean
graphviz_open_fds (Graphviz *self, const char *source)
{
  gsize size = strlen (source);
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return FALSE;

  self->picture_fd = avoid_standard_fds (ends[0]);
  self->picture_write_fd = avoid_standard_fds (ends[1]);
  self->source_fd = avoid_standard_fds (memfd_create ("graph", MFD_CLOEXEC));
  self->complaint_fd = avoid_standard_fds (memfd_create ("complaint", MFD_CLOEXEC));
  if (self->picture_fd < 0 || self->picture_write_fd < 0 || self->source_fd < 0 ||
      self->complaint_fd < 0)
    return FALSE;

  errno = flame_write_all (self->source_fd, source, size);
  return errno == 0 && lseek (self->source_fd, 0, SEEK_SET) == 0;
}

/* Graphviz uses GLib, and must not become a worker of the recording that it draws. */
static GStrv
get_environ_without_profiler (void)
{
  g_auto (GStrv) inherited = g_get_environ ();
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; inherited[i] != NULL; i++)
    if (!g_str_has_prefix (inherited[i], "FLAME_PROFILER") &&
        !g_str_has_prefix (inherited[i], "LD_PRELOAD="))
      g_strv_builder_add (builder, inherited[i]);

  return g_strv_builder_end (builder);
}

static void
fail (FlameOutput *output, const char *what, const char *why)
{
  g_autofree char *cause =
      g_strdup_printf ("%s (%s); save as .dot, .svg or .html instead", what, why);

  flame_output_fail (output, FLAME_ERROR_IO, cause);
}

static gboolean
graphviz_start (Graphviz *self, const char *source, FlameOutput *output)
{
  g_autofree char *program = g_find_program_in_path ("dot");
  g_auto (GStrv) envp = get_environ_without_profiler ();
  g_autoptr (GError) spawn_error = NULL;
  const char *argv[] = { program, "-Tpng", NULL };

  if (program == NULL)
    {
      flame_output_fail (output, FLAME_ERROR_UNSUPPORTED,
                         "a PNG is drawn by Graphviz, whose “dot” is not in PATH; install it "
                         "(“sudo apt install graphviz” or “sudo dnf install graphviz”), or save "
                         "as .dot, .svg or .html");
      return FALSE;
    }

  if (!graphviz_open_fds (self, source))
    {
      fail (output, "the graph could not be handed to Graphviz", g_strerror (errno));
      return FALSE;
    }

  /* With these flags GLib uses posix_spawn(), which runs nobody's fork handlers. */
  if (!g_spawn_async_with_fds (NULL, (char **) argv, envp,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                               NULL, &self->pid, self->source_fd, self->picture_write_fd,
                               self->complaint_fd, &spawn_error))
    {
      fail (output, "Graphviz did not start", spawn_error->message);
      return FALSE;
    }

  clear_fd (&self->picture_write_fd);
  return TRUE;
}

/* Returns FALSE if @output no longer wants the picture. */
static gboolean
graphviz_read (Graphviz *self, GByteArray *picture, FlameOutput *output)
{
  while (flame_output_progress (output, 0, 0))
    {
      GPollFD readable = { self->picture_fd, G_IO_IN };
      guint8 buffer[4096];
      gssize n_read;

      if (g_poll (&readable, 1, CANCEL_CHECK_INTERVAL_MS) <= 0)
        continue;

      n_read = TEMP_FAILURE_RETRY (read (self->picture_fd, buffer, sizeof buffer));
      if (n_read <= 0)
        return TRUE;

      g_byte_array_append (picture, buffer, n_read);
    }

  return FALSE;
}

static void
graphviz_report_failure (Graphviz *self, FlameOutput *output)
{
  char complaint[MAX_COMPLAINT_BYTES + 1] = "";
  g_autofree char *valid = NULL;
  g_autofree char *caption = NULL;

  if (pread (self->complaint_fd, complaint, MAX_COMPLAINT_BYTES, 0) <= 0)
    g_strlcpy (complaint, "it gave no reason", sizeof complaint);

  valid = g_utf8_make_valid (g_strstrip (g_strdelimit (complaint, "\n", ' ')), -1);
  caption = flame_caption_for_name (valid);
  fail (output, "Graphviz did not draw the graph", caption);
}

static gboolean
is_whole_png (const GByteArray *picture)
{
  return picture->len > sizeof png_end &&
         memcmp (picture->data + picture->len - sizeof png_end, png_end, sizeof png_end) == 0;
}

void
flame_graphviz_draw (const char *source, FlameOutput *output)
{
  g_auto (Graphviz) graphviz = { 0, -1, -1, -1, -1 };
  g_autoptr (GByteArray) picture = g_byte_array_new ();

  if (!graphviz_start (&graphviz, source, output))
    return;

  if (!graphviz_read (&graphviz, picture, output))
    kill (graphviz.pid, SIGKILL);

  /* The application may ignore SIGCHLD, or reap every child itself. So there may be no status to
   * have, and the picture alone tells how it went. */
  TEMP_FAILURE_RETRY (waitpid (graphviz.pid, NULL, 0));

  if (is_whole_png (picture))
    flame_output_write (output, picture->data, picture->len);
  else
    graphviz_report_failure (&graphviz, output);
}
