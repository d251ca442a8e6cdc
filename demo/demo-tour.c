/* Works the demo's window by itself, for a recording that needs no user. */

#include "demo-tour.h"

#include <libflame/flame.h>

#define STEP_INTERVAL_MS 70
#define N_SLIDER_MOVES 8

typedef struct
{
  DemoWindow *window;
  GtkWidget *panel;
  char *output;
  DemoTourFunc done;
  gpointer user_data;
  guint step;
  guint n_moves;
  guint timeout_id;
} Tour;

/* A step of the tour. It returns FALSE if it is not done, and is then called again. */
typedef gboolean (*Step) (Tour *self);

static gboolean
wait_for_jobs (Tour *self)
{
  return !demo_window_is_busy (self->window);
}

static gboolean
press_record (Tour *self)
{
  return flame_is_recording () || gtk_widget_activate_action (self->panel, "flame.record", NULL);
}

static gboolean
wait_for_start (Tour *self)
{
  return flame_is_recording ();
}

static gboolean
drag_slider (Tour *self)
{
  gtk_adjustment_set_value (demo_window_get_warmth (self->window), ++self->n_moves * 0.03);
  return self->n_moves == N_SLIDER_MOVES;
}

static gboolean
ask_for_scene (Tour *self)
{
  return gtk_widget_activate_action (GTK_WIDGET (self->window), "demo.new-scene", NULL);
}

static gboolean
pick_palette (Tour *self)
{
  return gtk_widget_activate_action (GTK_WIDGET (self->window), "demo.pick-palette", NULL);
}

static gboolean
measure (Tour *self)
{
  return gtk_widget_activate_action (GTK_WIDGET (self->window), "demo.measure", NULL);
}

static gboolean
press_stop (Tour *self)
{
  return !flame_is_recording () || gtk_widget_activate_action (self->panel, "flame.record", NULL);
}

static gboolean
wait_for_stop (Tour *self)
{
  return !flame_is_recording ();
}

static void
on_exported (Tour *self, const char *path, const GError *error)
{
  g_signal_handlers_disconnect_by_data (self->panel, self);
  self->done (error, self->user_data);
}

static gboolean
finish (Tour *self)
{
  if (self->output == NULL)
    {
      self->done (NULL, self->user_data);
      return TRUE;
    }

  g_signal_connect_swapped (self->panel, "exported", G_CALLBACK (on_exported), self);
  return gtk_widget_activate_action (self->panel, "flame.export-to", "s", self->output);
}

static const Step steps[] = {
  wait_for_jobs, press_record, wait_for_start, drag_slider, ask_for_scene, wait_for_jobs,
  pick_palette,  measure,      wait_for_jobs,  press_stop,  wait_for_stop, finish,
};

static void schedule_step (Tour *self);

static void
take_step (gpointer user_data)
{
  Tour *self = user_data;

  self->timeout_id = 0;
  if (steps[self->step](self))
    self->step++;
  if (self->step < G_N_ELEMENTS (steps))
    schedule_step (self);
}

/* A new timeout each time, so that the loop rests between steps however long one takes. */
static void
schedule_step (Tour *self)
{
  self->timeout_id = g_timeout_add_once (STEP_INTERVAL_MS, take_step, self);
}

static void
tour_free (Tour *self)
{
  g_clear_handle_id (&self->timeout_id, g_source_remove);
  g_signal_handlers_disconnect_by_data (self->panel, self);
  g_object_unref (self->panel);
  g_free (self->output);
  g_free (self);
}

void
demo_tour_start (DemoWindow *window, const char *output, DemoTourFunc done, gpointer user_data)
{
  Tour *self = g_new (Tour, 1);

  *self = (Tour){
    .window = window,
    .panel = g_object_ref (demo_window_get_panel (window)),
    .output = g_strdup (output),
    .done = done,
    .user_data = user_data,
  };

  g_signal_connect_swapped (window, "destroy", G_CALLBACK (tour_free), self);
  schedule_step (self);
}
