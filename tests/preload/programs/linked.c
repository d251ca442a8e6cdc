/* Has scopes of its own, inside handlers that the module sees too. */

#include <gio/gio.h>
#include <libflame/flame.h>

static void
on_marked (void)
{
  FLAME_PROFILE_SLOT ();
}

static void
on_renamed (void)
{
  FLAME_PROFILE_SLOT ("save");
}

static void
on_plain (void)
{
  FLAME_SCOPE ("parse");
}

static void
on_idle (gpointer action)
{
  for (int i = 0; i < 3; i++)
    g_action_activate (action, NULL);
}

int
main (void)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new ("go", NULL);

  g_signal_connect (action, "activate", on_marked, NULL);
  g_signal_connect (action, "activate", on_renamed, NULL);
  g_signal_connect (action, "activate", on_plain, NULL);
  g_idle_add_once (on_idle, action);
  while (g_main_context_iteration (NULL, FALSE))
    continue;

  g_print ("enabled %d, recording %d\n", flame_is_enabled (), flame_is_recording ());
  return EXIT_SUCCESS;
}
