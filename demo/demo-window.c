/* The demo's window: a picture with its controls, and the profiler's panel. */

#include "demo-window.h"

#include <libflame/flame-gtk.h>
#include <libflame/flame.h>

#include "demo-charts.h"
#include "demo-document.h"
#include "demo-encoder.h"
#include "demo-scene.h"

struct _DemoWindow
{
  GtkApplicationWindow parent_instance;

  DemoDocument *document;
  guint n_scenes;
  guint n_jobs;

  GtkAdjustment *warmth;
  GtkAdjustment *glow;
  GtkAdjustment *vignette;
  GtkPicture *preview;
  GtkDrawingArea *histogram;
  GtkDrawingArea *palette;
  GtkLabel *file_size;
  GtkWidget *panel;
};

G_DEFINE_FINAL_TYPE (DemoWindow, demo_window, GTK_TYPE_APPLICATION_WINDOW)

/* Work that goes on elsewhere. Its action is disabled meanwhile, and the profile has a span. */
typedef struct
{
  GWeakRef window;
  const char *action;
  FlameToken span;
} Job;

static Job *
begin_job (DemoWindow *self, const char *action, const char *name)
{
  Job *job = g_new (Job, 1);

  g_weak_ref_init (&job->window, self);
  job->action = action;
  job->span = flame_span_begin (name);

  self->n_jobs++;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), action, FALSE);
  return job;
}

/* Returns a reference to the window, or NULL if that has been closed. */
static DemoWindow *
end_job (Job *job)
{
  DemoWindow *self = g_weak_ref_get (&job->window);

  flame_span_end (job->span);
  if (self != NULL)
    {
      self->n_jobs--;
      gtk_widget_action_set_enabled (GTK_WIDGET (self), job->action, TRUE);
    }

  g_weak_ref_clear (&job->window);
  g_free (job);
  return self;
}

static void
update_preview (DemoWindow *self)
{
  FLAME_PROFILE_SLOT ();
  g_autoptr (GdkTexture) texture =
      demo_image_to_texture (demo_document_get_result (self->document));

  gtk_picture_set_paintable (self->preview, GDK_PAINTABLE (texture));
}

static void
update_histogram (DemoWindow *self)
{
  FLAME_PROFILE_SLOT ();

  demo_show_histogram (self->histogram, demo_document_get_result (self->document));
}

static void
forget_file_size (DemoWindow *self)
{
  FLAME_PROFILE_SLOT ();

  gtk_label_set_text (self->file_size, "Not measured");
}

static void
on_slider_moved (DemoWindow *self)
{
  FLAME_PROFILE_SLOT ();
  DemoSettings settings = {
    .warmth = gtk_adjustment_get_value (self->warmth),
    .glow = gtk_adjustment_get_value (self->glow),
    .vignette = gtk_adjustment_get_value (self->vignette),
  };

  flame_counter_set ("warmth", settings.warmth);
  demo_document_set_settings (self->document, &settings);
}

static void
on_scene_painted (GObject *object, GAsyncResult *result, gpointer job)
{
  FLAME_PROFILE_SLOT ();
  g_autoptr (DemoWindow) self = end_job (job);

  if (self == NULL)
    return;

  flame_mark ("scene ready");
  demo_document_take_original (self->document, demo_scene_paint_finish (result));
}

static void
on_new_scene (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FLAME_PROFILE_SLOT ();
  DemoWindow *self = DEMO_WINDOW (widget);

  demo_scene_paint_async (self->n_scenes++, on_scene_painted,
                          begin_job (self, "demo.new-scene", "new scene"));
}

static void
on_pick_palette (GtkWidget *widget, const char *action, GVariant *parameter)
{
  DemoWindow *self = DEMO_WINDOW (widget);
  DemoPalette palette;

  demo_palette_pick (&palette, demo_document_get_result (self->document));
  demo_show_palette (self->palette, &palette);
}

static void
on_measured (GObject *object, GAsyncResult *result, gpointer job)
{
  FLAME_PROFILE_SLOT ();
  g_autoptr (DemoWindow) self = end_job (job);
  g_autoptr (GError) error = NULL;
  g_autofree char *size = demo_encoder_measure_finish (result, &error);

  if (self != NULL)
    gtk_label_set_text (self->file_size, size != NULL ? size : error->message);
}

static void
on_measure (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FLAME_PROFILE_SLOT ();
  DemoWindow *self = DEMO_WINDOW (widget);

  demo_encoder_measure_async (demo_document_get_result (self->document), on_measured,
                              begin_job (self, "demo.measure", "measure PNG"));
}

/* The panel's own keys work only while it has the focus. */
static gboolean
on_record_key (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  return gtk_widget_activate_action (DEMO_WINDOW (widget)->panel, "flame.record", NULL);
}

GtkWidget *
demo_window_get_panel (DemoWindow *self)
{
  return self->panel;
}

GtkAdjustment *
demo_window_get_warmth (DemoWindow *self)
{
  return self->warmth;
}

gboolean
demo_window_is_busy (DemoWindow *self)
{
  return self->n_jobs > 0;
}

static void
demo_window_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), DEMO_TYPE_WINDOW);

  G_OBJECT_CLASS (demo_window_parent_class)->dispose (object);
}

static void
demo_window_class_init (DemoWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = demo_window_dispose;

  g_type_ensure (DEMO_TYPE_DOCUMENT);
  g_type_ensure (FLAME_TYPE_PANEL);

  gtk_widget_class_set_template_from_resource (widget_class, "/flame-demo/demo-window.ui");
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, document);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, warmth);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, glow);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, vignette);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, preview);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, histogram);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, palette);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, file_size);
  gtk_widget_class_bind_template_child (widget_class, DemoWindow, panel);
  gtk_widget_class_bind_template_callback (widget_class, on_slider_moved);
  gtk_widget_class_bind_template_callback (widget_class, update_preview);
  gtk_widget_class_bind_template_callback (widget_class, update_histogram);
  gtk_widget_class_bind_template_callback (widget_class, forget_file_size);

  gtk_widget_class_install_action (widget_class, "demo.new-scene", NULL, on_new_scene);
  gtk_widget_class_install_action (widget_class, "demo.pick-palette", NULL, on_pick_palette);
  gtk_widget_class_install_action (widget_class, "demo.measure", NULL, on_measure);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_r, GDK_CONTROL_MASK, on_record_key, NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_CONTROL_MASK, "demo.new-scene",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_q, GDK_CONTROL_MASK, "window.close",
                                       NULL);
}

static void
demo_window_init (DemoWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  on_slider_moved (self);
  gtk_widget_activate_action (GTK_WIDGET (self), "demo.new-scene", NULL);
}
