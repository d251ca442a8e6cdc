/* Draws widgets of its own, then one of a class that is made later, and prints what it can observe.
 * It knows nothing of the profiler. */

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE (MyLayout, my_layout, MY, LAYOUT, GtkLayoutManager)
G_DECLARE_DERIVABLE_TYPE (MyCell, my_cell, MY, CELL, GtkWidget)

struct _MyLayout
{
  GtkLayoutManager parent_instance;
};

struct _MyCellClass
{
  GtkWidgetClass parent_class;
};

G_DECLARE_FINAL_TYPE (MyRow, my_row, MY, ROW, MyCell)

struct _MyRow
{
  MyCell parent_instance;
};

G_DEFINE_FINAL_TYPE (MyLayout, my_layout, GTK_TYPE_LAYOUT_MANAGER)
G_DEFINE_TYPE (MyCell, my_cell, GTK_TYPE_WIDGET)
G_DEFINE_FINAL_TYPE (MyRow, my_row, my_cell_get_type ())

static guint n_row_measures;
static gboolean is_done;

static void
my_layout_measure (GtkLayoutManager *manager,
                   GtkWidget *widget,
                   GtkOrientation orientation,
                   int for_size,
                   int *minimum,
                   int *natural,
                   int *minimum_baseline,
                   int *natural_baseline)
{
  gtk_widget_measure (gtk_widget_get_first_child (widget), orientation, for_size, minimum, natural,
                      minimum_baseline, natural_baseline);
}

static void
my_layout_allocate (GtkLayoutManager *manager,
                    GtkWidget *widget,
                    int width,
                    int height,
                    int baseline)
{
  gtk_widget_allocate (gtk_widget_get_first_child (widget), width, height, baseline, NULL);
}

static void
my_layout_class_init (MyLayoutClass *klass)
{
  GTK_LAYOUT_MANAGER_CLASS (klass)->measure = my_layout_measure;
  GTK_LAYOUT_MANAGER_CLASS (klass)->allocate = my_layout_allocate;
}

static void
my_layout_init (MyLayout *self)
{
}

static void
my_cell_measure (GtkWidget *widget,
                 GtkOrientation orientation,
                 int for_size,
                 int *minimum,
                 int *natural,
                 int *minimum_baseline,
                 int *natural_baseline)
{
  *minimum = 30;
  *natural = 40;
}

static void
my_cell_class_init (MyCellClass *klass)
{
  GTK_WIDGET_CLASS (klass)->measure = my_cell_measure;
}

static void
my_cell_init (MyCell *self)
{
}

static void
my_row_measure (GtkWidget *widget,
                GtkOrientation orientation,
                int for_size,
                int *minimum,
                int *natural,
                int *minimum_baseline,
                int *natural_baseline)
{
  GTK_WIDGET_CLASS (my_row_parent_class)
      ->measure (widget, orientation, for_size, minimum, natural, minimum_baseline,
                 natural_baseline);
  *natural += 2;
  n_row_measures++;
}

static void
my_row_class_init (MyRowClass *klass)
{
  GTK_WIDGET_CLASS (klass)->measure = my_row_measure;
}

static void
my_row_init (MyRow *self)
{
}

static void
draw_slowly (GtkWidget *widget, GtkSnapshot *snapshot)
{
  g_usleep (80000);
  is_done = TRUE;
}

/* As a language binding does, it sets the method once the class has been made. */
static gboolean
on_tick (GtkWidget *box, GdkFrameClock *clock, gpointer unused)
{
  static int n_ticks;
  GType type;

  if (n_ticks++ < 2)
    return G_SOURCE_CONTINUE;

  type = g_type_register_static_simple (my_cell_get_type (), "Latecomer", sizeof (MyCellClass),
                                        NULL, sizeof (MyCell), NULL, 0);
  GTK_WIDGET_CLASS (g_type_class_ref (type))->snapshot = draw_slowly;
  gtk_box_append (GTK_BOX (box), g_object_new (type, NULL));
  return G_SOURCE_REMOVE;
}

int
main (void)
{
  GtkWidget *window, *box, *holder, *row;
  const GtkWidgetClass *klass, *parent_class;
  int natural;

  gtk_init ();
  window = gtk_window_new ();
  box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  holder = g_object_new (my_cell_get_type (), NULL);
  row = g_object_new (my_row_get_type (), NULL);

  gtk_widget_set_parent (row, holder);
  gtk_box_append (GTK_BOX (box), holder);
  gtk_widget_set_layout_manager (holder, g_object_new (my_layout_get_type (), NULL));
  gtk_window_set_child (GTK_WINDOW (window), box);
  gtk_widget_add_tick_callback (box, on_tick, NULL, NULL);
  gtk_window_present (GTK_WINDOW (window));
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);

  klass = GTK_WIDGET_GET_CLASS (row);
  parent_class = my_row_parent_class;
  gtk_widget_measure (row, GTK_ORIENTATION_VERTICAL, -1, NULL, &natural, NULL, NULL);
  g_print ("natural: %d; overrides measure: %d, snapshot: %d\n%u\n", natural,
           klass->measure != parent_class->measure, klass->snapshot != parent_class->snapshot,
           n_row_measures);
  return EXIT_SUCCESS;
}
