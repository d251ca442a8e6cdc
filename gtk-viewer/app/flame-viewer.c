/* flame-profiler-viewer: its arguments, and the window that they open. */

#include "flame-config.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

#include "gtk-viewer/app/flame-viewer-window.h"
#include "libflame/flame.h"

/* The recorder looks for this. A viewer that is started where FLAME_PROFILER_OUTPUT is set must
 * not write over the file that it was asked to show. */
__attribute__ ((visibility ("default"))) const int flame_exempt_program = 1;

static char **arguments;
static char *pid_text;
static gboolean wants_version;
static FlameProgram *program; /* to attach to */

static int
refuse (const char *message)
{
  g_printerr ("flame-profiler-viewer: %s\n", message);
  return EXIT_TROUBLE;
}

/* Before there is a window, so that a mistake is told where it was typed. */
static int
find_program (void)
{
  g_autoptr (GError) error = NULL;
  guint64 pid;

  if (arguments != NULL)
    return refuse (_ ("Give either files or --attach, not both."));
  if (!g_ascii_string_to_unsigned (g_strstrip (pid_text), 10, 1, G_MAXINT, &pid, NULL))
    g_set_error (&error, FLAME_ERROR, FLAME_ERROR_INVALID, _ ("“%s” is not a process id."),
                 pid_text);
  else
    program = flame_program_find ((GPid) pid, &error);

  return error != NULL ? refuse (error->message) : -1;
}

static int
on_local_options (GApplication *application, GVariantDict *options)
{
  if (wants_version)
    {
      g_print ("flame-profiler-viewer %s\n", FLAME_VERSION_S);
      return EXIT_SUCCESS;
    }

  if (arguments != NULL && g_strv_length (arguments) > 2)
    return refuse (_ ("Too many files: give a profile, and at most one baseline."));

  return pid_text != NULL ? find_program () : -1;
}

static void
on_activate (GtkApplication *application)
{
  FlameViewerWindow *window =
      g_object_new (FLAME_TYPE_VIEWER_WINDOW, "application", application, NULL);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);

  gtk_application_set_accels_for_action (application, "win.open",
                                         (const char *[]){ "<Control>o", NULL });
  gtk_application_set_accels_for_action (application, "win.open-baseline",
                                         (const char *[]){ "<Control><Shift>o", NULL });
  gtk_application_set_accels_for_action (application, "window.close",
                                         (const char *[]){ "<Control>w", "<Control>q", NULL });

  /* A name such as "run:2.flame" is a file's, and no URI. */
  for (char **name = arguments; name != NULL && *name != NULL; name++)
    g_ptr_array_add (files,
                     strstr (*name, "://") != NULL
                         ? g_file_new_for_commandline_arg (*name)
                         : g_file_new_for_path (g_str_equal (*name, "-") ? "/dev/stdin" : *name));

  flame_viewer_window_open (window, (GFile **) files->pdata, files->len);
  if (program != NULL)
    flame_viewer_window_attach (window, program);
  g_clear_pointer (&program, flame_program_free);
  gtk_window_present (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
    { "attach", 0, 0, G_OPTION_ARG_STRING, &pid_text,
      N_ ("Show a running program live, or what a crashed one has left"), N_ ("PID") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &wants_version, N_ ("Show the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL,
      N_ ("[FILE [BASELINE]]") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GtkApplication) application =
      gtk_application_new ("org.flameprofiler.Viewer", G_APPLICATION_NON_UNIQUE);

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, FLAME_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  g_application_add_main_option_entries (G_APPLICATION (application), options);
  g_application_set_option_context_summary (G_APPLICATION (application),
                                            _ ("Shows a profile in any format that flame-profiler "
                                               "reads, and compares it with a baseline."));
  g_signal_connect (application, "handle-local-options", G_CALLBACK (on_local_options), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);

  return g_application_run (G_APPLICATION (application), argc, argv);
}
