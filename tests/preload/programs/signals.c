#include <errno.h>

#include "tests/preload/programs/subject.h"

static void
on_changed (Subject *subject, int value, const char *tag)
{
  say ("%s %d, stage %d", tag, value, g_signal_get_invocation_hint (subject)->run_type & 7);
}

static void
on_changed_swapped (const char *tag, int value, Subject *subject)
{
  say ("%s %d on a %s", tag, value, G_OBJECT_TYPE_NAME (subject));
}

static void
on_changed_stop (Subject *subject, int value)
{
  g_signal_stop_emission_by_name (subject, "changed::stop");
}

static void
play_order (void)
{
  g_autoptr (Subject) subject = subject_new ();
  GValue values[] = { G_VALUE_INIT, G_VALUE_INIT };
  guint id = g_signal_lookup ("changed", subject_get_type ());

  g_signal_connect_after (subject, "changed", G_CALLBACK (on_changed), (char *) "after");
  g_signal_connect (subject, "changed", G_CALLBACK (on_changed), (char *) "first");
  g_signal_connect (subject, "changed::stop", G_CALLBACK (on_changed_stop), NULL);
  g_signal_connect (subject, "changed::size", G_CALLBACK (on_changed), (char *) "size");
  g_signal_connect_swapped (subject, "changed", G_CALLBACK (on_changed_swapped), (char *) "swap");

  g_signal_emit (subject, id, 0, 1);
  g_signal_emit_by_name (subject, "changed::size", 2);
  g_signal_emit_by_name (subject, "changed::stop", 3);

  g_value_init_from_instance (&values[0], subject);
  g_value_set_int (g_value_init (&values[1], G_TYPE_INT), 4);
  g_signal_emitv (values, id, 0, NULL);
  g_value_unset (&values[0]);
}

static gboolean
on_ask (Subject *subject, const char *question, const char *known)
{
  say ("%s is asked for %s", known, question);
  return g_str_equal (question, known);
}

static int
on_sum (Subject *subject, int number, double factor, gpointer extra)
{
  return (int) (number * factor) + GPOINTER_TO_INT (extra);
}

static void
play_answers (void)
{
  g_autoptr (Subject) subject = subject_new ();
  gboolean is_known = TRUE;
  int total = -1;

  g_signal_emit_by_name (subject, "ask", "tea", &is_known);
  say ("known: %d", is_known);
  g_signal_connect (subject, "ask", G_CALLBACK (on_ask), (char *) "tea");
  g_signal_emit_by_name (subject, "ask", "tea", &is_known);
  say ("known: %d", is_known);
  g_signal_connect (subject, "ask", G_CALLBACK (on_ask), (char *) "milk");
  g_signal_emit_by_name (subject, "ask", "tea", &is_known);
  g_signal_emit_by_name (subject, "ask", "salt", &is_known);
  say ("known: %d", is_known);

  g_signal_connect (subject, "sum", G_CALLBACK (on_sum), GINT_TO_POINTER (100));
  g_signal_connect (subject, "sum", G_CALLBACK (on_sum), GINT_TO_POINTER (2000));
  g_signal_emit_by_name (subject, "sum", 4, 2.5, &total);
  say ("total: %d", total);
}

static void
on_poked (Subject *subject, const char *tag)
{
  say ("poked %s", tag);
}

static void
on_destroyed (gpointer tag, GClosure *closure)
{
  say ("destroyed %s", (char *) tag);
}

static void
play_matching (void)
{
  static char a[] = "a", b[] = "b", c[] = "c";
  g_autoptr (Subject) subject = subject_new ();
  gulong id = g_signal_connect_data (subject, "poked", G_CALLBACK (on_poked), a, on_destroyed, 0);

  g_signal_connect_data (subject, "poked", G_CALLBACK (on_poked), b, on_destroyed, 0);
  g_signal_connect_data (subject, "poked", G_CALLBACK (on_poked), c, on_destroyed, 0);

  say ("found: %d", id == g_signal_handler_find (subject, G_SIGNAL_MATCH_FUNC | G_SIGNAL_MATCH_DATA,
                                                 0, 0, NULL, on_poked, a));
  say ("blocked: %u", g_signal_handlers_block_by_func (subject, on_poked, a));
  g_signal_emit_by_name (subject, "poked");
  say ("unblocked: %u", g_signal_handlers_unblock_by_func (subject, on_poked, a));
  say ("by function: %u", g_signal_handlers_disconnect_by_func (subject, on_poked, b));
  g_signal_emit_by_name (subject, "poked");
  say ("by data: %u", g_signal_handlers_disconnect_by_data (subject, a));
  say ("connected: %d", g_signal_handler_is_connected (subject, id));
  g_signal_emit_by_name (subject, "poked");
}

static void
on_poked_with_object (GObject *first, GObject *second)
{
  say ("%s, %s with %u references", G_OBJECT_TYPE_NAME (first), G_OBJECT_TYPE_NAME (second),
       (TEST_IS_SUBJECT (first) ? second : first)->ref_count);
}

static void
play_objects (void)
{
  g_autoptr (Subject) subject = subject_new ();
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  GCallback handler = G_CALLBACK (on_poked_with_object);
  GClosure *watched = g_cclosure_new (handler, owner, NULL);
  gulong id = g_signal_connect_object (subject, "poked", handler, owner, 0);

  g_signal_connect_object (subject, "poked", handler, owner, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (subject, "poked", G_CALLBACK (on_poked), NULL, 0);
  say ("by function: %u", g_signal_handlers_disconnect_by_func (subject, on_poked, NULL));

  g_signal_connect_closure (subject, "poked", watched, FALSE);
  g_object_watch_closure (owner, watched);
  g_object_connect (subject, "object-signal::poked", handler, owner,
                    "swapped_object_signal_after::poked", handler, owner, "signal_after::poked",
                    on_poked, "after", "signal::poked", on_poked, "plain", NULL);
  g_signal_emit_by_name (subject, "poked");

  g_object_unref (owner);
  say ("connected: %d", g_signal_handler_is_connected (subject, id));
  g_signal_emit_by_name (subject, "poked");
}

static void
marshal_by_hand (GClosure *closure,
                 GValue *return_value,
                 guint n_values,
                 const GValue *values,
                 gpointer hint,
                 gpointer tag)
{
  say ("marshalled %u values for %s", n_values, (char *) tag ?: "nobody");
  if (tag != NULL)
    closure->marshal (closure, return_value, n_values, values, hint, NULL);
}

static void
play_closures (void)
{
  g_autoptr (Subject) subject = subject_new ();
  GClosure *foreign = g_closure_new_simple (sizeof (GClosure), NULL);
  GClosure *twice = g_cclosure_new (G_CALLBACK (on_poked), (char *) "twice", on_destroyed);
  GClosure *meta = g_cclosure_new (G_CALLBACK (on_poked), (char *) "meta", NULL);
  guint id = g_signal_lookup ("poked", subject_get_type ());

  g_closure_set_marshal (foreign, marshal_by_hand);
  g_signal_connect_closure_by_id (subject, id, 0, foreign, FALSE);
  g_signal_connect_closure (subject, "poked", twice, FALSE);
  g_signal_connect_closure (subject, "poked", twice, TRUE);
  g_signal_connect_closure (subject, "poked", meta, FALSE);
  g_signal_emit (subject, id, 0);

  g_closure_set_marshal (foreign, marshal_by_hand);
  g_closure_set_meta_marshal (meta, (char *) "meta", marshal_by_hand);
  g_closure_add_marshal_guards (twice, (char *) "in", on_destroyed, (char *) "out", on_destroyed);
  g_signal_emit (subject, id, 0);

  g_closure_invalidate (meta);
  g_signal_emit (subject, id, 0);
}

static void
on_poked_watch (GObject *subject, GClosure **closure)
{
  g_object_watch_closure (subject, *closure);
}

static void
play_watch_while_running (void)
{
  g_autoptr (Subject) subject = subject_new ();
  GClosure *closure = g_cclosure_new (G_CALLBACK (on_poked_watch), &closure, NULL);

  g_signal_connect_closure (subject, "poked", closure, FALSE);
  g_signal_emit_by_name (subject, "poked");
  say ("%u reference", G_OBJECT (subject)->ref_count);
}

static void
on_poked_again (Subject *subject, int *depth)
{
  say ("depth %d", ++*depth);
  if (*depth < 3)
    g_signal_emit_by_name (subject, "poked");
  else
    g_signal_handlers_disconnect_by_func (subject, on_poked_again, depth);
}

static void
play_reentry (void)
{
  g_autoptr (Subject) subject = subject_new ();
  int depth = 0;

  g_signal_connect (subject, "poked", G_CALLBACK (on_poked_again), &depth);
  g_signal_emit_by_name (subject, "poked");
  g_signal_emit_by_name (subject, "poked");
}

static void
on_poked_dive (Subject *subject, int *depth)
{
  if (++*depth < 300)
    g_signal_emit_by_name (subject, "poked");
}

static void
play_deep (void)
{
  g_autoptr (Subject) subject = subject_new ();
  int depth = 0;

  g_signal_connect (subject, "poked", G_CALLBACK (on_poked_dive), &depth);
  g_signal_emit_by_name (subject, "poked");
  g_signal_emit_by_name (subject, "poked");
  say ("%d calls", depth);
}

static void
on_notify (Subject *subject, GParamSpec *pspec)
{
  say ("notified of %s", pspec->name);
}

static void
on_label (Subject *subject, GParamSpec *pspec)
{
  say ("notified of the label");
}

static void
play_notify (void)
{
  g_autoptr (Subject) subject = subject_new ();

  g_signal_connect (subject, "notify", G_CALLBACK (on_notify), NULL);
  g_signal_connect (subject, "notify::label", G_CALLBACK (on_label), NULL);

  subject_set_label (subject, "one");
  g_object_set (subject, "label", "two", "count", 2, NULL);
  g_object_notify (G_OBJECT (subject), "count");

  g_object_freeze_notify (G_OBJECT (subject));
  subject_set_label (subject, "three");
  subject_set_label (subject, "four");
  say ("thawing");
  g_object_thaw_notify (G_OBJECT (subject));
}

/* GObject does not queue what nobody listens to, unless a class has a dispatch of its own. */
static void
play_late_listener (void)
{
  g_autoptr (Subject) subject = subject_new ();

  g_object_freeze_notify (G_OBJECT (subject));
  subject_set_label (subject, "unheard");
  g_signal_connect (subject, "notify", G_CALLBACK (on_notify), NULL);
  g_object_thaw_notify (G_OBJECT (subject));
  say ("thawed");
  subject_set_label (subject, "heard");
}

static void
play_mistakes (void)
{
  g_autoptr (Subject) subject = subject_new ();
  g_autoptr (GParamSpec) no_object = g_param_spec_boolean ("no", NULL, NULL, FALSE, 0);
  GCallback handler = G_CALLBACK (on_poked);

  say ("%lu", g_signal_connect_data (subject, "missing", handler, (char *) "x", on_destroyed, 0));
  say ("%lu", g_signal_connect (subject, "ask::detail", handler, NULL));
  say ("%lu", g_signal_connect (subject, "poked", NULL, NULL));
  say ("%lu", g_signal_connect (NULL, "poked", handler, NULL));
  say ("%lu", g_signal_connect_object (subject, "poked", handler, no_object, 0));
  say ("%lu", g_signal_connect_closure (subject, "poked", NULL, FALSE));
  g_signal_connect (subject, "old", handler, NULL);
  g_object_connect (subject, "swapped-signal_after::poked", handler, "mixed", "signal::poked",
                    handler, "never", NULL);
  g_object_connect (no_object, "signal::poked", handler, NULL, NULL);

  g_signal_emit_by_name (subject, "poked");
  g_signal_emit_by_name (subject, "missing");
  g_signal_emit_by_name (subject, "old::detail");
  g_signal_emit_by_name (NULL, "poked");
  g_signal_emit (subject, 99999, 0);
  g_signal_emit (NULL, 1, 0);
  g_signal_emitv (NULL, 2, 0, NULL);
  g_object_set (subject, "missing", 1, NULL);
  g_object_set (no_object, "count", 1, NULL);
}

static void
on_poked_errno (void)
{
  say ("the handler sees %d", errno);
  errno = EDOM;
}

static gboolean
on_idle_errno (gpointer unused)
{
  errno = EXDEV;
  return G_SOURCE_REMOVE;
}

static void
play_errno (void)
{
  g_autoptr (Subject) subject = subject_new ();

  errno = ERANGE;
  g_signal_connect (subject, "poked", on_poked_errno, NULL);
  g_signal_connect (subject, "notify", on_poked_errno, NULL);
  g_signal_emit_by_name (subject, "poked");
  say ("the emitter sees %d", errno);

  errno = ERANGE;
  subject_set_label (subject, "label");
  say ("the setter sees %d", errno);

  g_idle_add (on_idle_errno, NULL);
  g_main_context_iteration (NULL, FALSE);
  say ("the loop sees %d", errno);
}

static void
on_poked_count (Subject *subject, int *count)
{
  g_atomic_int_inc (count);
}

static void
on_poked_own (void)
{
}

static gpointer
poke_often (gpointer shared)
{
  g_autoptr (Subject) own = subject_new ();

  for (int i = 0; i < 2000; i++)
    {
      gulong id = g_signal_connect (own, "poked", on_poked_own, NULL);

      g_signal_emit_by_name (own, "poked");
      g_signal_emit_by_name (shared, "poked");
      g_signal_handler_disconnect (own, id);
    }
  return NULL;
}

static void
play_threads (void)
{
  g_autoptr (Subject) shared = subject_new ();
  GThread *threads[4];
  int count = 0;

  g_signal_connect (shared, "poked", G_CALLBACK (on_poked_count), &count);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("poker", poke_often, shared);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  say ("poked %d times", count);
}

static void
play_many_details (void)
{
  g_autoptr (Subject) subject = subject_new ();
  int count = 0;

  g_signal_connect (subject, "poked", G_CALLBACK (on_poked_count), &count);
  for (int i = 0; i < 10000; i++)
    {
      g_autofree char *name = g_strdup_printf ("poked::%d", i);

      g_signal_emit_by_name (subject, name);
    }
  say ("poked %d times", count);
}

const Scenario signal_scenarios[] = {
  { "order", play_order },
  { "answers", play_answers },
  { "matching", play_matching },
  { "objects", play_objects },
  { "closures", play_closures },
  { "watch-while-running", play_watch_while_running },
  { "reentry", play_reentry },
  { "deep", play_deep },
  { "notify", play_notify },
  { "late-listener", play_late_listener },
  { "mistakes", play_mistakes },
  { "errno", play_errno },
  { "threads", play_threads },
  { "many-details", play_many_details },
  { NULL },
};
