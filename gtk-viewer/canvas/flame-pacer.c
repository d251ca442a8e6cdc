/* Keeps a long layout and its rendering out of one frame. */

#include "gtk-viewer/canvas/flame-pacer.h"

#include "gtk-viewer/document/flame-tasks.h"

/* Drawing all of a window in software takes the rest of the panel's 8 ms. */
#define LONG_LAYOUT_US 2000

/* The reserved frame may bring a layout of its own, as when an analysis has just ended. */
#define MAX_FRAMES_HELD 2

struct _FlamePacer
{
  GtkWidget *widget;
  GdkFrameClock *clock;
  GskRenderNode *picture; /* the one that is on the screen, if it still fits */
  int width;
  int height;

  gint64 frame_began_us;
  gboolean has_new_layout;
  guint n_frames_held;
};

/* On a frame clock: the low bits of the reserved frame's number. */
static G_DEFINE_QUARK (FlameReservedFrame, reserved_frame)

gboolean
flame_frame_is_reserved (GdkFrameClock *clock)
{
  return GPOINTER_TO_UINT (g_object_get_qdata (G_OBJECT (clock), reserved_frame_quark ())) ==
         (guint) gdk_frame_clock_get_frame_counter (clock);
}

static void
on_frame_began (FlamePacer *self)
{
  FLAME_PROFILER_SCOPE ();

  self->frame_began_us = g_get_monotonic_time ();
  if (self->n_frames_held > 0)
    gtk_widget_queue_draw (self->widget);
}

FlamePacer *
flame_pacer_new (GtkWidget *widget)
{
  FlamePacer *self = g_new0 (FlamePacer, 1);

  self->widget = widget;
  self->clock = g_object_ref (gtk_widget_get_frame_clock (widget));
  self->width = gtk_widget_get_width (widget);
  self->height = gtk_widget_get_height (widget);
  g_signal_connect_swapped (self->clock, "before-paint", G_CALLBACK (on_frame_began), self);
  return self;
}

void
flame_pacer_free (FlamePacer *self)
{
  g_signal_handlers_disconnect_by_data (self->clock, self);
  g_object_unref (self->clock);
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  g_free (self);
}

void
flame_pacer_note_layout (FlamePacer *self, int width, int height)
{
  if (width != self->width || height != self->height)
    g_clear_pointer (&self->picture, gsk_render_node_unref);
  self->width = width;
  self->height = height;
  self->has_new_layout = TRUE;
}

void
flame_pacer_append (FlamePacer *self, GtkSnapshot *snapshot, GskRenderNode *picture)
{
  gboolean holds = self->n_frames_held < MAX_FRAMES_HELD && self->picture != NULL &&
                   self->has_new_layout &&
                   g_get_monotonic_time () - self->frame_began_us > LONG_LAYOUT_US;

  self->has_new_layout = FALSE;
  self->n_frames_held = holds ? self->n_frames_held + 1 : 0;
  if (holds)
    {
      g_object_set_qdata (G_OBJECT (self->clock), reserved_frame_quark (),
                          GUINT_TO_POINTER (gdk_frame_clock_get_frame_counter (self->clock) + 1));
      gdk_frame_clock_request_phase (self->clock, GDK_FRAME_CLOCK_PHASE_BEFORE_PAINT);
    }
  else
    {
      g_clear_pointer (&self->picture, gsk_render_node_unref);
      self->picture = picture != NULL ? gsk_render_node_ref (picture) : NULL;
    }

  if (self->picture != NULL)
    gtk_snapshot_append_node (snapshot, self->picture);
}
