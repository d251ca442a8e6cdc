/* A small photo editor that is slow on purpose, to try the profiler on. */

#include <libflame/flame.h>

#include "demo-encoder.h"
#include "demo-tour.h"

#define DEFAULT_OUTPUT "demo.flame"

typedef struct
{
  gboolean tour;
  gboolean keep_open;
  char *output;
  GtkWindow *window;
  int status;
} Demo;

static void
on_tour_done (const GError *error, gpointer user_data)
{
  Demo *self = user_data;

  if (error != NULL)
    g_printerr ("flame-demo: %s\n", error->message);
  else if (self->output != NULL)
    g_print ("The profile is in %s\n", self->output);
  else
    g_print ("The tour is over\n");

  self->status = error != NULL ? EXIT_FAILURE : EXIT_SUCCESS;
  if (!self->keep_open)
    g_application_quit (g_application_get_default ());
}

/* Returns -1 to go on, or else the exit status. */
static int
on_options (GApplication *application, GVariantDict *options, Demo *self)
{
  if (!self->tour && (self->output != NULL || self->keep_open))
    {
      g_printerr ("flame-demo: --output and --keep-open go with --tour\n");
      return EXIT_FAILURE;
    }

  if (self->tour && !flame_is_enabled ())
    {
      g_printerr ("flame-demo: the profiler is off; run the tour with FLAME_PROFILER=1\n");
      return EXIT_FAILURE;
    }

  if (self->output == NULL && !self->keep_open)
    self->output = g_strdup (DEFAULT_OUTPUT);
  return -1;
}

static void
on_activate (GtkApplication *application, Demo *self)
{
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (style, "/flame-demo/demo.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

  g_set_weak_pointer (&self->window,
                      g_object_new (DEMO_TYPE_WINDOW, "application", application, NULL));
  gtk_window_present (self->window);

  if (self->tour)
    {
      self->status = EXIT_FAILURE;
      demo_tour_start (DEMO_WINDOW (self->window), self->output, on_tour_done, self);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GtkApplication) application = gtk_application_new (NULL, G_APPLICATION_NON_UNIQUE);
  Demo demo = { 0 };
  const GOptionEntry options[] = {
    { "tour", 0, 0, G_OPTION_ARG_NONE, &demo.tour, "Record a scripted tour, export it and quit" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &demo.output,
      "Where the tour goes, in the format that the name implies (" DEFAULT_OUTPUT ")", "FILE" },
    { "keep-open", 0, 0, G_OPTION_ARG_NONE, &demo.keep_open,
      "Stay after the tour, and export only if --output is given" },
    G_OPTION_ENTRY_NULL,
  };
  int status;

  if (argc == 2 && g_str_equal (argv[1], "--encoder"))
    return demo_encoder_main ();

  g_application_set_option_context_summary (
      G_APPLICATION (application),
      "An image filter tool with the profiler's panel in it. Run it with FLAME_PROFILER=1.");
  g_application_add_main_option_entries (G_APPLICATION (application), options);
  g_signal_connect (application, "handle-local-options", G_CALLBACK (on_options), &demo);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), &demo);

  status = g_application_run (G_APPLICATION (application), argc, argv);

  if (demo.window != NULL)
    gtk_window_destroy (demo.window);
  g_clear_weak_pointer (&demo.window);
  g_free (demo.output);
  return status != EXIT_SUCCESS ? status : demo.status;
}
