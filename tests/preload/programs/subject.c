/* A program that knows nothing of the profiler. It plays the scenario that its argument names, and
 * prints all that it can observe, GLib's warnings included. */

#include "tests/preload/programs/subject.h"

#include <errno.h>
#include <stdio.h>

struct _Subject
{
  GObject parent_instance;
  char *label;
  int count;
};

enum
{
  PROP_LABEL = 1,
  PROP_COUNT,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (Subject, subject, G_TYPE_OBJECT)

void
say (const char *format, ...)
{
  int saved_errno = errno;
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  puts (line);
  fflush (stdout);
  errno = saved_errno;
}

void
drain (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

Subject *
subject_new (void)
{
  return g_object_new (subject_get_type (), NULL);
}

void
subject_set_label (Subject *self, const char *label)
{
  g_free (self->label);
  self->label = g_strdup (label);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LABEL]);
}

static void
subject_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_LABEL)
    subject_set_label (TEST_SUBJECT (object), g_value_get_string (value));
  else
    TEST_SUBJECT (object)->count = g_value_get_int (value);
}

static void
subject_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_LABEL)
    g_value_set_string (value, TEST_SUBJECT (object)->label);
  else
    g_value_set_int (value, TEST_SUBJECT (object)->count);
}

static void
subject_finalize (GObject *object)
{
  g_free (TEST_SUBJECT (object)->label);
  G_OBJECT_CLASS (subject_parent_class)->finalize (object);
}

static void
subject_changed (Subject *self, int value)
{
  say ("default handler %d", value);
}

static gboolean
add_up (GSignalInvocationHint *hint, GValue *total, const GValue *answer, gpointer unused)
{
  g_value_set_int (total, g_value_get_int (total) + g_value_get_int (answer));
  return TRUE;
}

static void
subject_class_init (SubjectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GType type = G_TYPE_FROM_CLASS (klass);

  object_class->set_property = subject_set_property;
  object_class->get_property = subject_get_property;
  object_class->finalize = subject_finalize;

  properties[PROP_LABEL] = g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_READWRITE);
  properties[PROP_COUNT] = g_param_spec_int ("count", NULL, NULL, 0, 100, 0, G_PARAM_READWRITE);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new_class_handler ("changed", type, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED,
                              G_CALLBACK (subject_changed), NULL, NULL, NULL, G_TYPE_NONE, 1,
                              G_TYPE_INT);
  g_signal_new ("poked", type, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("ask", type, G_SIGNAL_RUN_LAST, 0, g_signal_accumulator_true_handled, NULL, NULL,
                G_TYPE_BOOLEAN, 1, G_TYPE_STRING);
  g_signal_new ("sum", type, G_SIGNAL_RUN_LAST, 0, add_up, NULL, NULL, G_TYPE_INT, 2, G_TYPE_INT,
                G_TYPE_DOUBLE);
  g_signal_new ("old", type, G_SIGNAL_RUN_LAST | G_SIGNAL_DEPRECATED, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
subject_init (Subject *self)
{
}

static void
say_warning (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  g_autoptr (GRegex) opaque = g_regex_new ("0x[0-9a-f]+|(?<=detail .|type id .)[0-9]+", 0, 0, NULL);
  g_autofree char *text = g_regex_replace_literal (opaque, message, -1, 0, "N", 0, NULL);

  if (level & (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL))
    say ("warning: %s", text);
}

int
main (int argc, char **argv)
{
  const Scenario *const lists[] = { signal_scenarios, indirect_scenarios, source_scenarios,
                                    process_scenarios };

  g_log_set_always_fatal (G_LOG_LEVEL_ERROR);
  g_log_set_default_handler (say_warning, NULL);

  for (gsize i = 0; argc == 2 && i < G_N_ELEMENTS (lists); i++)
    for (const Scenario *scenario = lists[i]; scenario->name != NULL; scenario++)
      if (g_str_equal (scenario->name, argv[1]))
        {
          scenario->run ();
          return EXIT_SUCCESS;
        }
  return EXIT_FAILURE;
}
