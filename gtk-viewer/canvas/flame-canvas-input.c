/* Turns the pointer, gestures and keys into zooming, panning and selecting on a canvas. */

#include "gtk-viewer/canvas/flame-canvas-input.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define WHEEL_STEP_PIXELS 48
#define WHEEL_ZOOM_STEP 1.25
#define KEY_PAN_SHARE 0.15

typedef struct
{
  FlameCanvas *canvas;
  gboolean has_pointer;
  double pointer_x;

  graphene_point_t press;
  graphene_point_t dragged;
  gboolean is_dragging;
  double pinch_scale;
} Input;

static double
to_canvas_x (Input *input, double widget_x)
{
  return widget_x - flame_canvas_get_gutter (input->canvas);
}

static void
zoom_about (Input *input, double factor, double x)
{
  FlameViewport *viewport = flame_canvas_get_viewport (input->canvas);

  flame_viewport_zoom (viewport, factor, CLAMP (x, 0, viewport->width));
  gtk_widget_queue_draw (GTK_WIDGET (input->canvas));
}

static void
zoom (Input *input, double factor)
{
  if (input->has_pointer)
    zoom_about (input, factor, input->pointer_x);
  else
    flame_view_zoom (FLAME_VIEW (input->canvas), factor);
}

static void
on_motion (Input *input, double x, double y)
{
  FLAME_PROFILER_SCOPE ();

  input->has_pointer = TRUE;
  input->pointer_x = to_canvas_x (input, x);
}

static void
on_leave (Input *input)
{
  FLAME_PROFILER_SCOPE ();

  input->has_pointer = FALSE;
}

static gboolean
on_scroll (Input *input, double dx, double dy, GtkEventControllerScroll *controller)
{
  FLAME_PROFILER_SCOPE ();
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double scale = is_wheel ? WHEEL_STEP_PIXELS : 1;

  if (state & GDK_CONTROL_MASK)
    zoom (input, pow (WHEEL_ZOOM_STEP, -dy * scale / WHEEL_STEP_PIXELS));
  else if (state & GDK_SHIFT_MASK)
    flame_canvas_scroll (input->canvas, (dx + dy) * scale, 0);
  else
    flame_canvas_scroll (input->canvas, dx * scale, dy * scale);

  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Input *input, GdkEventSequence *sequence, GtkGesture *gesture)
{
  FLAME_PROFILER_SCOPE ();

  input->pinch_scale = 1;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch (Input *input, double scale, GtkGesture *gesture)
{
  FLAME_PROFILER_SCOPE ();
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;

  zoom_about (input, scale / input->pinch_scale, to_canvas_x (input, x));
  input->pinch_scale = scale;
}

static gboolean
pressed_in_header (Input *input)
{
  return input->press.y < flame_canvas_get_header_height (input->canvas);
}

static void
drag_header (Input *input, double dx, gboolean is_done)
{
  if (flame_view_get_digest (input->canvas) != NULL)
    FLAME_CANVAS_GET_CLASS (input->canvas)
        ->drag_header (input->canvas, input->press, input->press.x + (input->is_dragging ? dx : 0),
                       is_done);
}

static void
on_drag_begin (Input *input, double x, double y)
{
  FLAME_PROFILER_SCOPE ();

  input->press = GRAPHENE_POINT_INIT (to_canvas_x (input, x), y);
  input->dragged = GRAPHENE_POINT_INIT (0, 0);
  input->is_dragging = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (input->canvas));
}

static void
on_drag_update (Input *input, double dx, double dy)
{
  FLAME_PROFILER_SCOPE ();

  input->is_dragging |= hypot (dx, dy) >= DRAG_THRESHOLD;
  if (!input->is_dragging)
    return;

  if (pressed_in_header (input))
    {
      drag_header (input, dx, FALSE);
      return;
    }

  gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas), "grabbing");
  flame_canvas_scroll (input->canvas, input->dragged.x - dx, input->dragged.y - round (dy));
  input->dragged = GRAPHENE_POINT_INIT (dx, round (dy));
}

static void
on_drag_end (Input *input, double dx, double dy)
{
  FLAME_PROFILER_SCOPE ();

  gtk_widget_set_cursor (GTK_WIDGET (input->canvas), NULL);
  if (pressed_in_header (input))
    drag_header (input, dx, TRUE);
}

static void
on_click (Input *input, int n_presses, double x, double y)
{
  FLAME_PROFILER_SCOPE ();
  FlameCanvasClass *klass = FLAME_CANVAS_GET_CLASS (input->canvas);
  FlameDigest *digest = flame_view_get_digest (input->canvas);

  if (digest == NULL || input->is_dragging || pressed_in_header (input))
    return;

  klass->pick (input->canvas, digest, to_canvas_x (input, x),
               flame_canvas_get_row_at (input->canvas, y));
  if (n_presses == 2)
    klass->fit (input->canvas, digest);
}

static gboolean
handle_view_key (Input *input, guint key)
{
  FlameCanvas *canvas = input->canvas;
  double pan = flame_canvas_get_viewport (canvas)->width * KEY_PAN_SHARE;
  double page = gtk_widget_get_height (GTK_WIDGET (canvas)) / 2.0;

  if (key == GDK_KEY_w || key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    zoom (input, FLAME_ZOOM_STEP);
  else if (key == GDK_KEY_s || key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    zoom (input, 1 / FLAME_ZOOM_STEP);
  else if (key == GDK_KEY_a || key == GDK_KEY_d)
    flame_canvas_scroll (canvas, key == GDK_KEY_a ? -pan : pan, 0);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    flame_canvas_scroll (canvas, 0, key == GDK_KEY_Page_Up ? -page : page);
  else
    return FALSE;

  return TRUE;
}

static gboolean
handle_selection_key (FlameCanvas *canvas, FlameDigest *digest, guint key)
{
  FlameCanvasClass *klass = FLAME_CANVAS_GET_CLASS (canvas);
  gboolean root_is_above =
      flame_canvas_get_band (canvas, 0, 1).y < flame_canvas_get_band (canvas, 1, 1).y;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    klass->move (canvas, digest, key == GDK_KEY_Left ? FLAME_MOVE_PREVIOUS : FLAME_MOVE_NEXT);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    klass->move (canvas, digest,
                 (key == GDK_KEY_Up) == root_is_above ? FLAME_MOVE_TO_PARENT : FLAME_MOVE_TO_CHILD);
  else if (key == GDK_KEY_f || key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    klass->fit (canvas, digest);
  else
    return FALSE;

  return TRUE;
}

static gboolean
on_key (Input *input, guint keyval, guint keycode, GdkModifierType state)
{
  FLAME_PROFILER_SCOPE ();
  FlameDigest *digest = flame_view_get_digest (input->canvas);
  guint key = gdk_keyval_to_lower (keyval);

  if (digest == NULL || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_SUPER_MASK)))
    return GDK_EVENT_PROPAGATE;

  return handle_view_key (input, key) || handle_selection_key (input->canvas, digest, key);
}

static gpointer
add_controller (FlameCanvas *canvas, gpointer controller)
{
  gtk_widget_add_controller (GTK_WIDGET (canvas), controller);
  return controller;
}

void
flame_canvas_add_input (FlameCanvas *self)
{
  Input *input = g_new0 (Input, 1);
  gpointer motion = add_controller (self, gtk_event_controller_motion_new ());
  gpointer scroll = add_controller (
      self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES));
  gpointer pinch = add_controller (self, gtk_gesture_zoom_new ());
  gpointer drag = add_controller (self, gtk_gesture_drag_new ());
  gpointer click = add_controller (self, gtk_gesture_click_new ());
  gpointer keys = add_controller (self, gtk_event_controller_key_new ());

  input->canvas = self;
  g_object_set_data_full (G_OBJECT (self), "flame-input", input, g_free);

  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), input);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), input);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), input);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), input);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), input);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), input);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), input);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), input);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), input);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), input);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), input);
}
