/* The worker is this same program, with --encoder. It joins the recording with no code for that. */

#include "demo-encoder.h"

#include <libflame/flame.h>
#include <stdio.h>

static gboolean
read_pixels (DemoImage *image)
{
  FLAME_PROFILE_FUNCTION ();

  return fread (image->pixels, sizeof image->pixels, 1, stdin) == 1;
}

static GBytes *
encode_png (const DemoImage *image)
{
  FLAME_PROFILE_FUNCTION ();
  g_autoptr (GdkTexture) texture = demo_image_to_texture (image);

  return gdk_texture_save_to_png_bytes (texture);
}

int
demo_encoder_main (void)
{
  FLAME_SCOPE ("encoder");
  g_autofree DemoImage *image = g_new (DemoImage, 1);
  g_autoptr (GBytes) png = NULL;
  g_autofree char *size = NULL;

  if (!read_pixels (image))
    return EXIT_FAILURE;

  png = encode_png (image);
  size = g_format_size (g_bytes_get_size (png));
  return fputs (size, stdout) == EOF ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void
on_encoder_exited (GObject *object, GAsyncResult *result, gpointer user_data)
{
  GSubprocess *encoder = G_SUBPROCESS (object);
  g_autoptr (GTask) task = user_data;
  g_autoptr (GBytes) answer = NULL;
  GError *error = NULL;

  if (g_subprocess_communicate_finish (encoder, result, &answer, NULL, &error) &&
      g_spawn_check_wait_status (g_subprocess_get_status (encoder), &error))
    g_task_return_pointer (
        task, g_strndup (g_bytes_get_data (answer, NULL), g_bytes_get_size (answer)), g_free);
  else
    g_task_return_error (task, error);
}

void
demo_encoder_measure_async (const DemoImage *image,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  g_autoptr (GBytes) pixels = demo_image_to_bytes (image);
  g_autoptr (GSubprocess) encoder = NULL;
  GError *error = NULL;
  g_autofree char *program = g_file_read_link ("/proc/self/exe", &error);

  if (program != NULL)
    encoder = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE,
                                &error, program, "--encoder", NULL);

  if (encoder == NULL)
    g_task_return_error (task, error);
  else
    g_subprocess_communicate_async (encoder, pixels, NULL, on_encoder_exited,
                                    g_steal_pointer (&task));
}

char *
demo_encoder_measure_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
