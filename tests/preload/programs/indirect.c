/* Handlers and callbacks that GLib connects or stores by itself. */

#include "tests/preload/programs/subject.h"

G_DECLARE_FINAL_TYPE (TestApp, test_app, TEST, APP, GApplication)

struct _TestApp
{
  GApplication parent_instance;
};

static void
test_app_action_added (GActionGroup *group, const char *name)
{
  say ("added %s", name);
}

static void
test_app_action_group_init (GActionGroupInterface *interface)
{
  interface->action_added = test_app_action_added;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestApp,
                               test_app,
                               G_TYPE_APPLICATION,
                               G_IMPLEMENT_INTERFACE (G_TYPE_ACTION_GROUP,
                                                      test_app_action_group_init))

static void
test_app_startup (GApplication *app)
{
  say ("started");
}

static void
test_app_activate (GApplication *app)
{
  say ("activated");
}

static void
on_overridden (GApplication *app)
{
  say ("overridden");
  g_signal_chain_from_overridden_handler (app);
}

static void
test_app_class_init (TestAppClass *klass)
{
  G_APPLICATION_CLASS (klass)->startup = test_app_startup;
  G_APPLICATION_CLASS (klass)->activate = test_app_activate;
  g_signal_override_class_handler ("activate", test_app_get_type (), G_CALLBACK (on_overridden));
  g_signal_override_class_handler ("nonsense", test_app_get_type (), G_CALLBACK (on_overridden));
}

static void
test_app_init (TestApp *self)
{
}

static void
play_defaults (void)
{
  g_autoptr (TestApp) app = g_object_new (test_app_get_type (), NULL);

  g_signal_emit_by_name (app, "startup");
  g_signal_emit_by_name (app, "activate");
  g_signal_emit_by_name (app, "action-added", "quit");
  g_signal_emit_by_name (app, "shutdown"); /* its default handler is GIO's */
}

static void
on_poked (GObject *first, GObject *last)
{
  say ("poked %s", (char *) g_object_get_data (last, "tag") ?: "swapped");
}

static GObject *
new_tag (const char *tag)
{
  GObject *object = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_data (object, "tag", (char *) tag);
  return object;
}

static void
on_data_gone (gpointer data, GClosure *closure)
{
  say ("the data is gone");
}

static void
play_groups (void)
{
  g_autoptr (GObject) plain = new_tag ("plain");
  g_autoptr (GObject) after = new_tag ("after");
  g_autoptr (Subject) first = subject_new ();
  g_autoptr (Subject) second = subject_new ();
  GSignalGroup *group = g_signal_group_new (subject_get_type ());
  GObject *mortal = new_tag ("mortal");

  g_signal_group_connect_after (group, "poked", G_CALLBACK (on_poked), after);
  g_signal_group_connect (group, "poked", G_CALLBACK (on_poked), plain);
  g_signal_group_connect_swapped (group, "poked", G_CALLBACK (on_poked), plain);
  g_signal_group_connect_object (group, "poked", G_CALLBACK (on_poked), mortal, 0);
  g_signal_group_connect_data (group, "poked", G_CALLBACK (on_poked), plain, on_data_gone, 0);
  g_signal_group_connect_data (group, "nonsense", G_CALLBACK (on_poked), plain, on_data_gone, 0);
  g_signal_group_connect (group, "poked", NULL, NULL);

  g_signal_group_set_target (group, first);
  g_signal_emit_by_name (first, "poked");
  g_object_unref (mortal);
  g_signal_group_set_target (group, second);
  g_signal_emit_by_name (first, "poked");
  g_signal_emit_by_name (second, "poked");
  g_object_unref (group);
}

static gboolean
double_unless_nine (GBinding *binding, const GValue *from, GValue *to, gpointer tag)
{
  g_value_set_int (to, 2 * g_value_get_int (from));
  return g_value_get_int (from) != 9;
}

static void
on_count (void)
{
  say ("the count has changed");
}

static void
on_binding_gone (gpointer tag)
{
  say ("%s is gone", (char *) tag);
}

static int
get_count (Subject *subject)
{
  int count;

  g_object_get (subject, "count", &count, NULL);
  return count;
}

static void
play_bindings (void)
{
  g_autoptr (Subject) source = subject_new ();
  g_autoptr (Subject) copy = subject_new ();
  g_autoptr (Subject) doubled = subject_new ();
  g_autoptr (GSimpleAction) on = g_simple_action_new ("on", NULL);
  g_autoptr (GSimpleAction) off = g_simple_action_new ("off", NULL);
  g_autofree char *label = NULL;

  g_object_bind_property (source, "count", copy, "count", G_BINDING_BIDIRECTIONAL);
  g_object_bind_property (source, "count", copy, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property_full (source, "count", doubled, "count", 0, double_unless_nine, NULL,
                               (char *) "doubling", on_binding_gone);
  g_signal_connect (doubled, "notify::count", on_count, NULL);

  g_object_set (source, "count", 7, NULL);
  say ("copied: %d, doubled: %d", get_count (copy), get_count (doubled));
  g_object_set (source, "count", 9, NULL);
  g_object_get (copy, "label", &label, NULL);
  say ("as text: %s, doubled: %d", label, get_count (doubled));
  g_object_set (copy, "count", 9, NULL);

  say ("flags: %d",
       g_binding_get_flags (g_object_bind_property (
           on, "enabled", off, "enabled", G_BINDING_INVERT_BOOLEAN | G_BINDING_SYNC_CREATE)));
  say ("inverted: %d", g_action_get_enabled (G_ACTION (off)));

  g_object_bind_property (source, "nonsense", copy, "count", 0);
  g_object_bind_property (source, "label", copy, "count", G_BINDING_SYNC_CREATE);
  g_object_bind_property_full (source, "count", source, "count", 0, NULL, NULL, (char *) "refused",
                               on_binding_gone);
}

static void
on_loaded (GObject *file, GAsyncResult *result, gpointer is_done)
{
  g_autofree char *contents = NULL;

  say ("loaded %d; data kept: %d",
       g_file_load_contents_finish (G_FILE (file), result, &contents, NULL, NULL, NULL),
       g_async_result_get_user_data (result) == is_done);
  *(gboolean *) is_done = TRUE;
}

static void
play_gio (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("/dev/null");
  gboolean is_done = FALSE;

  /* This task does not come from g_task_new(), and is gone when the context is next asked for. */
  g_object_unref (g_object_new (G_TYPE_TASK, NULL));
  g_main_context_unref (g_main_context_ref_thread_default ());

  g_file_load_contents_async (file, NULL, on_loaded, &is_done);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
}

const Scenario indirect_scenarios[] = {
  { "defaults", play_defaults },
  { "groups", play_groups },
  { "bindings", play_bindings },
  { "gio", play_gio },
  { NULL },
};
