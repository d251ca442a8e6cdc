/* The viewer's window: a panel, with menus and a drop target for opening files. */

#include "gtk-viewer/app/flame-viewer-window.h"

#include <glib/gi18n-lib.h>

#include "gtk-viewer/app/flame-program-list.h"
#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/panel/flame-panel-files.h"
#include "libflame/formats/io/flame-memory.h"

struct _FlameViewerWindow
{
  GtkApplicationWindow parent_instance;

  FlamePanel *panel;
  GtkMenuButton *attach_button;
  char *names[2]; /* of the profile and of the baseline; NULL for none */
};

G_DEFINE_FINAL_TYPE (FlameViewerWindow, flame_viewer_window, GTK_TYPE_APPLICATION_WINDOW)

/* Takes @name. */
static void
set_name (FlameViewerWindow *self, gboolean of_baseline, char *name)
{
  GAction *drop = g_action_map_lookup_action (G_ACTION_MAP (self), "drop-baseline");
  g_autofree char *title = NULL;

  g_free (self->names[of_baseline]);
  self->names[of_baseline] = name;

  if (self->names[FALSE] != NULL && self->names[TRUE] != NULL)
    title = g_strdup_printf (_ ("%s, compared with %s"), self->names[FALSE], self->names[TRUE]);
  else
    title = g_strdup (self->names[FALSE] != NULL ? self->names[FALSE] : _ ("Flame Profiler"));

  gtk_window_set_title (GTK_WINDOW (self), title);
  g_simple_action_set_enabled (G_SIMPLE_ACTION (drop), self->names[TRUE] != NULL);
}

/* Callbacks find the window through the panel, since it may have been closed meanwhile. */
static void
on_opened (GObject *panel, GAsyncResult *result, gpointer as_baseline)
{
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (panel));
  GFile *file = flame_panel_open_finish (result);

  if (window != NULL && file != NULL)
    set_name (FLAME_VIEWER_WINDOW (window), GPOINTER_TO_INT (as_baseline),
              g_filename_display_basename (g_file_peek_path (file)));
}

static void
open_file (FlamePanel *panel, GFile *file, gboolean as_baseline)
{
  flame_exit_if_memory_runs_out (g_file_peek_path (file) ?: "", EXIT_TROUBLE);
  flame_panel_open_async (panel, file, as_baseline, on_opened, GINT_TO_POINTER (as_baseline));
}

void
flame_viewer_window_open (FlameViewerWindow *self, GFile *const *files, guint n_files)
{
  for (guint i = 0; i < MIN (n_files, 2); i++)
    open_file (self->panel, files[i], i == 1);
}

void
flame_viewer_window_attach (FlameViewerWindow *self, const FlameProgram *program)
{
  if (flame_panel_attach (self->panel, program))
    set_name (self, FALSE, flame_program_format_title (program));

  gtk_menu_button_popdown (self->attach_button);
  gtk_widget_grab_focus (GTK_WIDGET (self->panel));
}

static void
on_chosen (GObject *panel, GAsyncResult *result, gpointer as_baseline)
{
  g_autoptr (GFile) file = flame_compat_choose_file_finish (result, NULL);

  if (file != NULL)
    open_file (FLAME_PANEL (panel), file, GPOINTER_TO_INT (as_baseline));
}

static void
activate_open (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FlameViewerWindow *self = user_data;
  gboolean as_baseline = g_str_equal (g_action_get_name (G_ACTION (action)), "open-baseline");

  /* No filter: a file is recognised by its content. */
  flame_compat_choose_file (GTK_WIDGET (self->panel),
                            as_baseline ? _ ("Open Baseline") : _ ("Open Profile"), NULL, on_chosen,
                            GINT_TO_POINTER (as_baseline));
}

static void
activate_drop_baseline (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FlameViewerWindow *self = user_data;

  flame_panel_drop_baseline (self->panel);
  set_name (self, TRUE, NULL);
}

static void
activate_about (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  gtk_show_about_dialog (user_data, "program-name", _ ("Flame Profiler"), "logo-icon-name",
                         gtk_window_get_icon_name (user_data), "version", FLAME_VERSION_S,
                         "comments", _ ("Find out why an application is slow"), "license-type",
                         GTK_LICENSE_MIT_X11, NULL);
}

static gboolean
on_drop (FlameViewerWindow *self, const GValue *value)
{
  GFile *files[2];
  guint n_files = 0;

  for (GSList *l = g_value_get_boxed (value); l != NULL && n_files < 2; l = l->next)
    files[n_files++] = l->data;

  flame_viewer_window_open (self, files, n_files);
  return n_files > 0;
}

static void
flame_viewer_window_finalize (GObject *object)
{
  FlameViewerWindow *self = FLAME_VIEWER_WINDOW (object);

  g_free (self->names[FALSE]);
  g_free (self->names[TRUE]);

  G_OBJECT_CLASS (flame_viewer_window_parent_class)->finalize (object);
}

static void
flame_viewer_window_class_init (FlameViewerWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_viewer_window_finalize;

  g_type_ensure (FLAME_TYPE_PROGRAM_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/flameprofiler/Viewer/flame-viewer-window.ui");
  gtk_widget_class_bind_template_child (widget_class, FlameViewerWindow, attach_button);
  gtk_widget_class_bind_template_callback (widget_class, flame_viewer_window_attach);
}

static void
flame_viewer_window_init (FlameViewerWindow *self)
{
  static const GActionEntry entries[] = {
    { "open", activate_open },
    { "open-baseline", activate_open },
    { "drop-baseline", activate_drop_baseline },
    { "about", activate_about },
  };
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  GtkWidget *programs = g_object_new (FLAME_TYPE_PROGRAM_LIST, "margin-top", 18, NULL);

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_init_template (GTK_WIDGET (self));
  set_name (self, FALSE, NULL);

  self->panel = FLAME_PANEL (flame_panel_new_for_files (programs));
  g_signal_connect_swapped (programs, "chosen", G_CALLBACK (flame_viewer_window_attach), self);
  flame_panel_fill_window (self->panel, GTK_WINDOW (self));

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->panel), GTK_EVENT_CONTROLLER (target));
}
