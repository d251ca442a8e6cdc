/* The separator between the tabs and the details, which the user can move. */

#include "gtk-viewer/panel/flame-grip.h"

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"

#define REACH 4 /* how far beside its line it can be grabbed */
#define KEY_STEP 40

struct _FlameGrip
{
  GtkWidget parent_instance;

  GtkOrientation axis;
  int percent;
};

static guint moved_signal;

G_DEFINE_FINAL_TYPE (FlameGrip, flame_grip, GTK_TYPE_WIDGET)

void
flame_grip_set_place (FlameGrip *self, GtkOrientation axis, double share)
{
  gboolean is_upright = axis == GTK_ORIENTATION_HORIZONTAL;
  int percent = (int) (share * 100);

  if (self->axis == axis && self->percent == percent)
    return;

  self->axis = axis;
  self->percent = percent;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), is_upright ? "col-resize" : "row-resize");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_ORIENTATION,
                                  is_upright ? GTK_ORIENTATION_VERTICAL
                                             : GTK_ORIENTATION_HORIZONTAL,
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, (double) percent, -1);
}

/* The grip moves with the pointer, so the offset is what is left to do. */
static void
on_dragged (FlameGrip *self, double dx, double dy, GtkGesture *gesture)
{
  FLAME_PROFILER_SCOPE ();

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  g_signal_emit (self, moved_signal, 0, (int) (self->axis == GTK_ORIENTATION_HORIZONTAL ? dx : dy));
}

static gboolean
move_by_key (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();

  g_signal_emit (widget, moved_signal, 0, g_variant_get_int32 (arguments));
  return TRUE;
}

static gboolean
flame_grip_contains (GtkWidget *widget, double x, double y)
{
  graphene_rect_t area =
      GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
  gboolean is_upright = FLAME_GRIP (widget)->axis == GTK_ORIENTATION_HORIZONTAL;

  graphene_rect_inset (&area, is_upright ? -REACH : 0, is_upright ? 0 : -REACH);
  return graphene_rect_contains_point (&area, &GRAPHENE_POINT_INIT (x, y));
}

static void
flame_grip_class_init (FlameGripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->contains = flame_grip_contains;
  moved_signal = g_signal_new ("moved", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_INT);

  gtk_widget_class_set_css_name (widget_class, "separator");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_SEPARATOR);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Left, 0, move_by_key, "i", -KEY_STEP);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Up, 0, move_by_key, "i", -KEY_STEP);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Right, 0, move_by_key, "i", KEY_STEP);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Down, 0, move_by_key, "i", KEY_STEP);
}

static void
flame_grip_init (FlameGrip *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_dragged), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "flame-grip");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Size of the details"), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, 0.0,
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, 100.0,
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, 0.0, -1);
}
