/* A libadwaita application that records ten scopes through its panel, exports them to out.flame,
 * and prints the type of its display. It takes one step a frame, so it must also be drawn. */

#include <adwaita.h>
#include <libflame/flame-gtk.h>

#define N_SCOPES 10

static void
hash (void)
{
  FLAME_PROFILE_FUNCTION ();
  static guchar data[1 << 20];

  g_free (g_compute_checksum_for_data (G_CHECKSUM_SHA256, data, sizeof data));
}

static gboolean
take_step (GtkWidget *panel, GdkFrameClock *clock, gpointer unused)
{
  static int n_scopes;

  if (n_scopes < N_SCOPES && flame_is_recording ())
    {
      hash ();
      if (++n_scopes == N_SCOPES)
        gtk_widget_activate_action (panel, "flame.record", NULL);
    }
  else if (n_scopes == N_SCOPES && !flame_is_recording ())
    {
      gtk_widget_activate_action (panel, "flame.export-to", "s", "out.flame");
      return G_SOURCE_REMOVE;
    }

  return G_SOURCE_CONTINUE;
}

static void
on_exported (GtkWidget *panel, const char *path, const GError *error, GtkWindow *window)
{
  g_assert_no_error (error);
  g_print ("%s\n", G_OBJECT_TYPE_NAME (gtk_widget_get_display (panel)));
  gtk_window_close (window);
}

static void
on_activate (GtkApplication *app)
{
  GtkWidget *window = adw_application_window_new (app);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *panel = flame_panel_new ();

  gtk_widget_set_vexpand (panel, TRUE);
  gtk_box_append (GTK_BOX (box), adw_header_bar_new ());
  gtk_box_append (GTK_BOX (box), panel);
  adw_application_window_set_content (ADW_APPLICATION_WINDOW (window), box);
  gtk_window_set_default_size (GTK_WINDOW (window), 900, 560);
  gtk_window_present (GTK_WINDOW (window));

  g_signal_connect (panel, "exported", G_CALLBACK (on_exported), window);
  gtk_widget_activate_action (panel, "flame.record", NULL);
  gtk_widget_add_tick_callback (panel, take_step, NULL, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) app = adw_application_new (NULL, G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (app, "activate", G_CALLBACK (on_activate), NULL);
  return g_application_run (G_APPLICATION (app), argc, argv);
}
