/* The call graph as a picture, drawn by Graphviz's "dot".
 *
 * This may run inside a profiled application, even as that exits. So it does without GSubprocess,
 * which starts a thread and may install a handler for SIGCHLD, and it talks to Graphviz through
 * files in memory, since a pipe could raise SIGPIPE. */

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/base/flame-write.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/graph/flame-dot.h"

/* Graphviz can take hours over a larger graph, and nobody could read the picture. */
#define MAX_NODES 100
#define MAX_EDGES 200

#define WAIT_INTERVAL_US (5 * G_TIME_SPAN_MILLISECOND)
#define MAX_COMPLAINT_BYTES 300

/* The empty IEND chunk, with its checksum. */
static const guint8 png_end[] = { 0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xae, 0x42, 0x60, 0x82 };

/* Never 0, 1 or 2, which are free in a program that has closed its standard descriptors: they would
 * be mixed up on the way to the child. */
static int
open_memory_file (void)
{
  int fd = memfd_create ("graphviz", MFD_CLOEXEC);
  int moved;

  if (fd < 0 || fd > STDERR_FILENO)
    return fd;

  moved = fcntl (fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close (fd);
  return moved;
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

/* @fds become its standard input, output and error. Returns FALSE if @output has failed. */
static gboolean
run_graphviz (const char *program, const int fds[3], FlameOutput *output)
{
  g_auto (GStrv) envp = get_environ_without_profiler ();
  g_autoptr (GError) error = NULL;
  const char *argv[] = { program, "-Tpng", NULL };
  GPid pid;

  /* With these flags GLib uses posix_spawn(), which runs nobody's fork handlers. */
  if (!g_spawn_async_with_fds (NULL, (char **) argv, envp,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                               NULL, &pid, fds[0], fds[1], fds[2], &error))
    {
      fail (output, "Graphviz did not start", error->message);
      return FALSE;
    }

  for (; waitpid (pid, NULL, WNOHANG) == 0; g_usleep (WAIT_INTERVAL_US))
    if (!flame_output_progress (output, 0, 0))
      {
        kill (pid, SIGKILL);
        TEMP_FAILURE_RETRY (waitpid (pid, NULL, 0));
        return FALSE;
      }

  return TRUE;
}

/* The application may ignore SIGCHLD, or reap every child itself. Graphviz's exit status is then
 * lost, so success is judged by whether the picture is whole. */
static gboolean
copy_picture (int fd, FlameOutput *output)
{
  g_autoptr (GMappedFile) picture = g_mapped_file_new_from_fd (fd, FALSE, NULL);
  gsize size = picture != NULL ? g_mapped_file_get_length (picture) : 0;
  const char *data = size > sizeof png_end ? g_mapped_file_get_contents (picture) : NULL;

  if (data == NULL || memcmp (data + size - sizeof png_end, png_end, sizeof png_end) != 0)
    return FALSE;

  flame_output_write (output, data, size);
  return TRUE;
}

static void
pass_on_complaint (int fd, FlameOutput *output)
{
  char complaint[MAX_COMPLAINT_BYTES + 1] = "";
  g_autofree char *valid = NULL;
  g_autofree char *caption = NULL;

  if (pread (fd, complaint, MAX_COMPLAINT_BYTES, 0) <= 0)
    g_strlcpy (complaint, "it gave no reason", sizeof complaint);

  valid = g_utf8_make_valid (g_strstrip (g_strdelimit (complaint, "\n", ' ')), -1);
  caption = flame_caption_for_name (valid);
  fail (output, "Graphviz did not draw the graph", caption);
}

static void
png_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  FlameDotLimits limits = { options->prune_percent, MAX_NODES, MAX_EDGES };
  g_autofree char *source = flame_dot_generate (profile, &limits, output);
  g_autofree char *program = g_find_program_in_path ("dot");
  int fds[] = { open_memory_file (), open_memory_file (), open_memory_file () };
  int failure = fds[0] < 0 || fds[1] < 0 || fds[2] < 0
                    ? errno
                    : flame_write_all (fds[STDIN_FILENO], source, strlen (source));

  if (program == NULL)
    flame_output_fail (output, FLAME_ERROR_UNSUPPORTED,
                       "a PNG is drawn by Graphviz, whose “dot” is not in PATH; install it "
                       "(“sudo apt install graphviz” or “sudo dnf install graphviz”), or save "
                       "as .dot, .svg or .html");
  else if (failure != 0 || lseek (fds[STDIN_FILENO], 0, SEEK_SET) != 0)
    fail (output, "the graph could not be handed to Graphviz", g_strerror (failure ?: errno));
  else if (run_graphviz (program, fds, output) && !copy_picture (fds[STDOUT_FILENO], output))
    pass_on_complaint (fds[STDERR_FILENO], output);

  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
}

const FlameFormat flame_format_png = {
  .id = "png",
  .title = N_ ("Call graph (PNG image)"),
  .suffixes = { ".png" },
  .write = png_write,
};
