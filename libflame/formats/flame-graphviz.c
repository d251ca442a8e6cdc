#include "libflame/formats/flame-graphviz.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/flame-error.h"
#include "libflame/formats/flame-caption.h"

#define CANCEL_CHECK_INTERVAL_MS 50
#define MAX_COMPLAINT_BYTES 300

/* The empty IEND chunk, with its checksum. */
static const guint8 png_end[] = { 0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xae, 0x42, 0x60, 0x82 };

typedef struct
{
  GPid pid;
  int source_fd;
  int picture_fd;
  int complaint_fd;
} Graphviz;

static void
graphviz_clear (Graphviz *self)
{
  int fds[] = { self->source_fd, self->picture_fd, self->complaint_fd };

  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Graphviz, graphviz_clear)

/* Never one of the standard descriptors, which are free in a program that has closed them. */
static int
open_memory_file (const char *content)
{
  int first_fd = memfd_create ("flame-graphviz", MFD_CLOEXEC);
  gsize size = strlen (content);
  int fd = -1;

  if (first_fd < 0)
    return -1;

  if (pwrite (first_fd, content, size, 0) == (gssize) size)
    fd = fcntl (first_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

  close (first_fd);
  return fd;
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

static gboolean
graphviz_start (Graphviz *self, const char *source, GError **error)
{
  g_autofree char *program = g_find_program_in_path ("dot");
  g_auto (GStrv) envp = get_environ_without_profiler ();
  g_autoptr (GError) spawn_error = NULL;
  const char *argv[] = { program, "-Tpng", NULL };

  if (program == NULL)
    {
      g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                           "a PNG is drawn by Graphviz, whose “dot” is not in PATH; install it "
                           "(“sudo apt install graphviz” or “sudo dnf install graphviz”), or save "
                           "as .dot, .svg or .html");
      return FALSE;
    }

  self->source_fd = open_memory_file (source);
  self->complaint_fd = open_memory_file ("");
  if (self->source_fd < 0 || self->complaint_fd < 0)
    {
      g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, "cannot hand the graph to Graphviz: %s",
                   g_strerror (errno));
      return FALSE;
    }

  /* With these flags GLib uses posix_spawn(), which runs nobody's fork handlers. */
  if (g_spawn_async_with_pipes_and_fds (
          NULL, argv, (const char *const *) envp,
          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES, NULL,
          NULL, self->source_fd, -1, self->complaint_fd, NULL, NULL, 0, &self->pid, NULL,
          &self->picture_fd, NULL, &spawn_error))
    return TRUE;

  g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, "cannot run Graphviz: %s", spawn_error->message);
  return FALSE;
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
graphviz_report_failure (Graphviz *self, GError **error)
{
  char complaint[MAX_COMPLAINT_BYTES + 1] = "";
  g_autofree char *valid = NULL;
  g_autofree char *caption = NULL;

  if (pread (self->complaint_fd, complaint, MAX_COMPLAINT_BYTES, 0) <= 0)
    g_strlcpy (complaint, "it gave no reason", sizeof complaint);

  valid = g_utf8_make_valid (g_strstrip (g_strdelimit (complaint, "\n", ' ')), -1);
  caption = flame_caption_for_name (valid);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO,
               "Graphviz did not draw the graph (%s); save it as .dot, .svg or .html instead",
               caption);
}

static gboolean
is_whole_png (const GByteArray *picture)
{
  return picture->len > sizeof png_end &&
         memcmp (picture->data + picture->len - sizeof png_end, png_end, sizeof png_end) == 0;
}

gboolean
flame_graphviz_draw (const char *source, FlameOutput *output, GError **error)
{
  g_auto (Graphviz) graphviz = { .source_fd = -1, .picture_fd = -1, .complaint_fd = -1 };
  g_autoptr (GByteArray) picture = g_byte_array_new ();
  gboolean is_wanted;

  if (!graphviz_start (&graphviz, source, error))
    return FALSE;

  is_wanted = graphviz_read (&graphviz, picture, output);
  if (!is_wanted)
    kill (graphviz.pid, SIGKILL);

  /* The application may ignore SIGCHLD, or reap every child itself. So there may be no status to
   * have, and the picture alone tells how it went. */
  TEMP_FAILURE_RETRY (waitpid (graphviz.pid, NULL, 0));

  if (is_wanted && !is_whole_png (picture))
    {
      graphviz_report_failure (&graphviz, error);
      return FALSE;
    }

  flame_output_write (output, picture->data, picture->len);
  return TRUE;
}
