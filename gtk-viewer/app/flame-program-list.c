/* Offers the user's running programs, and what crashed ones have left. */

#include "gtk-viewer/app/flame-program-list.h"

#include <glib/gi18n-lib.h>

#include "gtk-viewer/panel/flame-rows.h"

#define REFRESH_S 1

struct _FlameProgramList
{
  GtkBox parent_instance;

  GtkListBox *list;
  GPtrArray *programs; /* one for each row */
  guint timer;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (FlameProgramList, flame_program_list, GTK_TYPE_BOX)

char *
flame_program_format_title (const FlameProgram *program)
{
  if (*program->name == '\0')
    return g_strdup_printf (_ ("Process %lld"), (long long) program->pid);
  return g_strdup_printf ("%s (%d)", program->name, program->pid);
}

static char *
format_note (const FlameProgram *program)
{
  g_autoptr (GDateTime) start =
      g_date_time_new_from_unix_local (program->started_us / G_USEC_PER_SEC);
  g_autofree char *time = start != NULL ? g_date_time_format (start, "%x %X") : g_strdup ("?");
  const char *state = program->is_recording ? _ ("Recording")
                      : program->is_running ? _ ("Running")
                                            : _ ("Ended");

  /* Translators: a program's state, and a date with a time */
  return g_strdup_printf (_ ("%s · started %s"), state, time);
}

static gboolean
refresh (gpointer user_data)
{
  FlameProgramList *self = user_data;

  g_clear_pointer (&self->programs, g_ptr_array_unref);
  self->programs = flame_programs_list ();
  for (guint i = 0; i < self->programs->len; i++)
    {
      g_autofree char *title = flame_program_format_title (self->programs->pdata[i]);
      g_autofree char *note = format_note (self->programs->pdata[i]);

      if (!flame_rows_has (self->list, i, title, note, i))
        flame_rows_set (self->list, i, GTK_ORIENTATION_VERTICAL, title, note, i);
    }

  flame_rows_truncate (self->list, self->programs->len, NULL);
  return G_SOURCE_CONTINUE;
}

static void
on_row_activated (FlameProgramList *self, GtkListBoxRow *row)
{
  g_autoptr (GPtrArray) programs = g_ptr_array_ref (self->programs);

  g_signal_emit (self, chosen_signal, 0, programs->pdata[flame_rows_get_tag (row)]);
}

static void
flame_program_list_map (GtkWidget *widget)
{
  FlameProgramList *self = FLAME_PROGRAM_LIST (widget);

  refresh (self);
  self->timer = g_timeout_add_seconds (REFRESH_S, refresh, self);

  GTK_WIDGET_CLASS (flame_program_list_parent_class)->map (widget);
}

static void
flame_program_list_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&FLAME_PROGRAM_LIST (widget)->timer, g_source_remove);

  GTK_WIDGET_CLASS (flame_program_list_parent_class)->unmap (widget);
}

static void
flame_program_list_finalize (GObject *object)
{
  g_clear_pointer (&FLAME_PROGRAM_LIST (object)->programs, g_ptr_array_unref);

  G_OBJECT_CLASS (flame_program_list_parent_class)->finalize (object);
}

static void
flame_program_list_class_init (FlameProgramListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = flame_program_list_finalize;
  GTK_WIDGET_CLASS (klass)->map = flame_program_list_map;
  GTK_WIDGET_CLASS (klass)->unmap = flame_program_list_unmap;

  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static GtkWidget *
create_label (const char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "max-width-chars",
                                   40, "justify", GTK_JUSTIFY_CENTER, "margin-top", 6,
                                   "margin-bottom", 6, "margin-start", 6, "margin-end", 6, NULL);

  gtk_widget_add_css_class (label, style);
  return label;
}

static void
flame_program_list_init (FlameProgramList *self)
{
  const char *title = _ ("Running and Crashed Programs");

  self->list = GTK_LIST_BOX (gtk_list_box_new ());
  gtk_list_box_set_selection_mode (self->list, GTK_SELECTION_NONE);
  gtk_list_box_set_placeholder (
      self->list,
      create_label (_ ("None. Start one with “flame-profiler run”, and it will appear here."),
                    "dim-label"));
  gtk_list_box_set_show_separators (self->list, TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "rich-list");
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "frame");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (on_row_activated), self);

  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_set_spacing (GTK_BOX (self), 6);
  gtk_box_append (GTK_BOX (self), create_label (title, "heading"));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
}
