/* Two containers that rearrange their three children when they get narrow. */

#include "gtk-viewer/panel/flame-adaptive.h"

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"

#define SPACING 6
#define MIDDLE_STRETCH 1.35 /* of its natural width, where there is room */
#define NATURAL_SIZE 320
#define PANE_WIDTH 290
#define MIN_WIDTH_BESIDE_PANE 520
#define MAX_PANE_HEIGHT 260
#define PANE_HEIGHT_SHARE 0.42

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

static void
flame_split_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FLAME_PROFILER_SCOPE ();
  FlamePane pane = FLAME_SPLIT (widget)->pane;
  int pane_height = MIN (MAX_PANE_HEIGHT, (int) (height * PANE_HEIGHT_SHARE));
  Child children[3];
  gboolean is_beside;
  gboolean is_below;
  int line;

  measure_children (widget, children);
  line = MAX (children[1].minimum.width, children[1].minimum.height);
  is_beside = pane != FLAME_PANE_HIDDEN && height >= children[2].minimum.height &&
              width - PANE_WIDTH - line >= MAX (MIN_WIDTH_BESIDE_PANE, children[0].minimum.width);
  is_below = !is_beside && pane == FLAME_PANE_NEEDED && pane_height >= children[2].minimum.height &&
             height - pane_height - line >= children[0].minimum.height;

  for (guint i = 1; i < 3; i++)
    gtk_widget_set_child_visible (children[i].widget, is_beside || is_below);

  if (is_beside)
    {
      width -= PANE_WIDTH + line;
      place (&children[1], width, 0, line, height);
      place (&children[2], width + line, 0, PANE_WIDTH, height);
    }
  else if (is_below)
    {
      height -= pane_height + line;
      place (&children[1], 0, height, width, line);
      place (&children[2], 0, height + line, width, pane_height);
    }

  place (&children[0], 0, 0, width, height);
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
