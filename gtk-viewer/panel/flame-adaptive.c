/* Two containers that rearrange their three children when they get narrow. */

#include "gtk-viewer/panel/flame-adaptive.h"

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "gtk-viewer/panel/flame-grip.h"

#define SPACING 6
#define MIDDLE_STRETCH 1.35 /* of its natural width, where there is room */
#define NATURAL_SIZE 320
#define PANE_WIDTH 290
#define MIN_WIDTH_BESIDE_PANE 520
#define MAX_PANE_HEIGHT 260
#define PANE_HEIGHT_SHARE 0.42
#define LARGE_PANE_SHARE 0.55
#define MIN_PANE_WIDTH 240
#define MIN_PANE_HEIGHT 80

typedef struct
{
  GtkWidget *widget;
  GtkRequisition minimum;
  GtkRequisition natural;
} Child;

static void
measure_children (GtkWidget *parent, Child children[3])
{
  GtkWidget *widget = gtk_widget_get_first_child (parent);

  for (guint i = 0; i < 3; i++, widget = gtk_widget_get_next_sibling (widget))
    {
      children[i].widget = widget;
      gtk_widget_get_preferred_size (widget, &children[i].minimum, &children[i].natural);
    }
}

static void
place (const Child *child, int x, int y, int width, int height)
{
  GtkWidget *parent = gtk_widget_get_parent (child->widget);

  if (gtk_widget_get_direction (parent) == GTK_TEXT_DIR_RTL)
    x = gtk_widget_get_width (parent) - x - width;
  if (gtk_widget_get_visible (child->widget))
    gtk_widget_size_allocate (child->widget, &(GtkAllocation){ x, y, width, height }, -1);
}

struct _FlameToolbar
{
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE (FlameToolbar, flame_toolbar, GTK_TYPE_WIDGET)

static int
get_line_width (const Child children[3])
{
  return children[0].natural.width + children[1].natural.width + children[2].natural.width +
         2 * SPACING;
}

static int
get_line_height (const Child children[3])
{
  return MAX (children[0].natural.height,
              MAX (children[1].natural.height, children[2].natural.height));
}

static GtkSizeRequestMode
flame_toolbar_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
flame_toolbar_measure (GtkWidget *widget,
                       GtkOrientation orientation,
                       int for_size,
                       int *minimum,
                       int *natural,
                       int *minimum_baseline,
                       int *natural_baseline)
{
  Child children[3];

  measure_children (widget, children);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *minimum = MAX (children[0].natural.width + SPACING + children[2].natural.width,
                      children[1].minimum.width);
      *natural = get_line_width (children);
    }
  else if (for_size < 0 || for_size >= get_line_width (children))
    *minimum = *natural = get_line_height (children);
  else
    *minimum = *natural = 2 * get_line_height (children) + SPACING;
}

static void
flame_toolbar_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  Child children[3];
  int line;
  int end_x;
  int middle_width;

  measure_children (widget, children);
  line = get_line_height (children);
  end_x = width - children[2].natural.width;
  middle_width = MIN ((int) (children[1].natural.width * MIDDLE_STRETCH),
                      end_x - children[0].natural.width - 2 * SPACING);

  place (&children[0], 0, 0, children[0].natural.width, line);
  place (&children[2], end_x, 0, children[2].natural.width, line);
  if (width < get_line_width (children))
    place (&children[1], 0, line + SPACING, width, line);
  else
    place (&children[1],
           CLAMP ((width - middle_width) / 2, children[0].natural.width + SPACING,
                  end_x - SPACING - middle_width),
           0, middle_width, line);
}

static void
flame_toolbar_class_init (FlameToolbarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->get_request_mode = flame_toolbar_get_request_mode;
  widget_class->measure = flame_toolbar_measure;
  widget_class->size_allocate = flame_toolbar_size_allocate;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TOOLBAR);
}

static void
flame_toolbar_init (FlameToolbar *self)
{
  flame_widget_own_children (GTK_WIDGET (self));
}

struct _FlameSplit
{
  GtkWidget parent_instance;

  FlamePane pane;
  GtkOrientation axis; /* along which the pane has this size: */
  int size;
  int chosen_sizes[2][2]; /* by whether the pane is large, and by axis; 0 until the user chooses */
};

G_DEFINE_FINAL_TYPE (FlameSplit, flame_split, GTK_TYPE_WIDGET)

void
flame_split_set_pane (FlameSplit *self, FlamePane pane)
{
  if (self->pane != pane)
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  self->pane = pane;
}

static void
flame_split_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  gtk_widget_measure (gtk_widget_get_first_child (widget), orientation, -1, minimum, natural, NULL,
                      NULL);

  /* The same for every view, so that the panel does not jump when another is chosen. */
  *natural = MAX (*minimum, NATURAL_SIZE);
}

/* The pane's share of @room: as the user chose it, but leaving each child what it needs. */
static int
choose_size (FlameSplit *self, GtkOrientation axis, int room, int least, int least_left)
{
  gboolean is_large = self->pane == FLAME_PANE_LARGE;
  int size = self->chosen_sizes[is_large][axis];

  if (size == 0 && is_large)
    size = (int) (room * LARGE_PANE_SHARE);
  else if (size == 0)
    size = axis == GTK_ORIENTATION_HORIZONTAL
               ? PANE_WIDTH
               : MIN (MAX_PANE_HEIGHT, (int) (room * PANE_HEIGHT_SHARE));

  self->axis = axis;
  self->size = MIN (MAX (size, least), room - least_left);
  return self->size;
}

void
flame_split_move (FlameSplit *self, int distance)
{
  if (self->axis == GTK_ORIENTATION_HORIZONTAL &&
      gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL)
    distance = -distance;

  self->chosen_sizes[self->pane == FLAME_PANE_LARGE][self->axis] = MAX (self->size - distance, 1);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
flame_split_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FLAME_PROFILER_SCOPE ();
  FlameSplit *self = FLAME_SPLIT (widget);
  Child children[3];
  const Child *content = &children[0], *pane = &children[1], *grip = &children[2];
  gboolean is_beside, is_below;
  int line, size, pane_height;

  measure_children (widget, children);
  line = MAX (grip->minimum.width, grip->minimum.height);
  pane_height = MAX (pane->minimum.height, MIN_PANE_HEIGHT);
  is_beside = self->pane != FLAME_PANE_HIDDEN && height >= pane->minimum.height &&
              width - PANE_WIDTH - line >= MAX (MIN_WIDTH_BESIDE_PANE, content->minimum.width);
  is_below = !is_beside && self->pane >= FLAME_PANE_NEEDED &&
             height - pane_height - line >= content->minimum.height;

  gtk_widget_set_child_visible (pane->widget, is_beside || is_below);
  gtk_widget_set_child_visible (grip->widget, is_beside || is_below);

  if (is_beside)
    {
      size = choose_size (self, GTK_ORIENTATION_HORIZONTAL, width - line, MIN_PANE_WIDTH,
                          MAX (MIN_PANE_WIDTH, content->minimum.width));
      flame_grip_set_place (FLAME_GRIP (grip->widget), self->axis, (double) size / width);
      width -= size + line;
      place (grip, width, 0, line, height);
      place (pane, width + line, 0, size, height);
    }
  else if (is_below)
    {
      size = choose_size (self, GTK_ORIENTATION_VERTICAL, height - line, pane_height,
                          content->minimum.height);
      flame_grip_set_place (FLAME_GRIP (grip->widget), self->axis, (double) size / height);
      height -= size + line;
      place (grip, 0, height, width, line);
      place (pane, 0, height + line, width, size);
    }

  place (content, 0, 0, width, height);
}

static void
flame_split_class_init (FlameSplitClass *klass)
{
  GTK_WIDGET_CLASS (klass)->measure = flame_split_measure;
  GTK_WIDGET_CLASS (klass)->size_allocate = flame_split_size_allocate;
}

static void
flame_split_init (FlameSplit *self)
{
  flame_widget_own_children (GTK_WIDGET (self));
}
