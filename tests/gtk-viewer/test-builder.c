/* Uses no symbol of the panel's library, and includes none of its headers. */

#include <gtk/gtk.h>

static void
test_finds_the_panel_by_name (void)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_string (
      "<interface><object class='FlamePanel' id='panel'/></interface>", -1);

  g_assert_cmpstr (G_OBJECT_TYPE_NAME (gtk_builder_get_object (builder, "panel")), ==,
                   "FlamePanel");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gtk_init ();
  g_test_add_func ("/builder/finds-the-panel-by-name", test_finds_the_panel_by_name);

  return g_test_run ();
}
