/* The bar that shows the progress of a slow job, and then its result or error. */

#include "gtk-viewer/panel/flame-activity-bar.h"

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"

#define TICK_MS 100
#define PATIENCE_TICKS 4 /* work that ends sooner is never shown */

struct _FlameActivityBar
{
  GtkWidget parent_instance;

  GtkWidget *job_box;
  GtkLabel *job_title;
  GtkProgressBar *progress;
  GtkWidget *message_box;
  GtkLabel *message;

  GQueue jobs; /* the first is the one shown */
  guint timer;
  guint n_ticks;
};

G_DEFINE_FINAL_TYPE (FlameActivityBar, flame_activity_bar, GTK_TYPE_WIDGET)

static gboolean
on_tick (gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameActivityBar *self = user_data;
  FlameJob *job;

  while ((job = g_queue_peek_head (&self->jobs)) != NULL && job->finished)
    {
      flame_job_unref (g_queue_pop_head (&self->jobs));
      if (!gtk_widget_get_visible (self->job_box))
        self->n_ticks = 0;
    }

  gtk_widget_set_visible (self->job_box, job != NULL && ++self->n_ticks >= PATIENCE_TICKS);
  if (job == NULL)
    {
      self->timer = self->n_ticks = 0;
      return G_SOURCE_REMOVE;
    }

  gtk_label_set_label (self->job_title, job->title);
  if (flame_job_get_fraction (job) < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, flame_job_get_fraction (job));

  return G_SOURCE_CONTINUE;
}

void
flame_activity_bar_add_job (FlameActivityBar *self, FlameJob *job)
{
  g_queue_push_tail (&self->jobs, flame_job_ref (job));
  if (self->timer == 0)
    self->timer = flame_timeout_add (TICK_MS, on_tick, self);
}

void
flame_activity_bar_tell (FlameActivityBar *self, const char *message)
{
  gtk_widget_remove_css_class (self->message_box, "failure");
  gtk_widget_set_visible (self->message_box, message != NULL);
  gtk_label_set_label (self->message, message != NULL ? message : "");
  if (message != NULL)
    flame_compat_announce (GTK_WIDGET (self), message);
}

void
flame_activity_bar_complain (FlameActivityBar *self, const GError *error)
{
  g_autofree char *message = NULL;

  if (error == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  message = g_utf8_make_valid (error->message, -1);
  flame_activity_bar_tell (self, message);
  gtk_widget_add_css_class (self->message_box, "failure");
}

static void
on_cancel_clicked (FlameActivityBar *self)
{
  FLAME_PROFILER_SCOPE ();
  FlameJob *job = g_queue_peek_head (&self->jobs);

  if (job != NULL)
    g_cancellable_cancel (job->monitor.cancellable);
}

static void
on_dismiss_clicked (FlameActivityBar *self)
{
  FLAME_PROFILER_SCOPE ();

  flame_activity_bar_tell (self, NULL);
}

static void
flame_activity_bar_dispose (GObject *object)
{
  FlameActivityBar *self = FLAME_ACTIVITY_BAR (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  g_queue_clear_full (&self->jobs, (GDestroyNotify) flame_job_unref);

  G_OBJECT_CLASS (flame_activity_bar_parent_class)->dispose (object);
}

static void
flame_activity_bar_class_init (FlameActivityBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = flame_activity_bar_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-activity-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameActivityBar, job_box);
  gtk_widget_class_bind_template_child (widget_class, FlameActivityBar, job_title);
  gtk_widget_class_bind_template_child (widget_class, FlameActivityBar, progress);
  gtk_widget_class_bind_template_child (widget_class, FlameActivityBar, message_box);
  gtk_widget_class_bind_template_child (widget_class, FlameActivityBar, message);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss_clicked);
}

static void
flame_activity_bar_init (FlameActivityBar *self)
{
  flame_widget_own_children (GTK_WIDGET (self));
  gtk_widget_init_template (GTK_WIDGET (self));
}
