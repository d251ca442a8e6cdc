/* The base of the views that list sentences. */

#include "gtk-viewer/views/flame-sentence-view.h"

#define MARGIN_X 12
#define MARGIN_Y 11
#define DETAIL_SPACING 1
#define ROWS_PER_FRAME 2

typedef struct
{
  GtkBox *header;
  GtkLabel *heading;
  FlameList *list;
  char *search; /* that the rows were chosen by */
} FlameSentenceViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (FlameSentenceView, flame_sentence_view, FLAME_TYPE_VIEW)

static int
lay_out (gpointer view, FlameCell *cells, int width, int line_height)
{
  int room = MAX (1, width - 2 * MARGIN_X);

  cells[0] = (FlameCell){ MARGIN_X, MARGIN_Y, room, .wraps = TRUE };
  cells[1] = (FlameCell){ MARGIN_X, DETAIL_SPACING, room, .wraps = TRUE, .is_dim = TRUE };
  return 2 * line_height + 2 * MARGIN_Y;
}

static FlameRowLook
describe_row (gpointer view, guint position, char **texts)
{
  FlameDigest *digest = flame_view_get_digest (view);
  FlameSentence sentence = FLAME_SENTENCE_VIEW_GET_CLASS (view)->describe (view, digest, position);
  guint32 cause = sentence.cause != NULL ? flame_part_get_innermost (sentence.cause) : 0;
  FlameRowLook look = { .weight = sentence.weight, .is_dim = sentence.is_note };

  if (cause != 0)
    look.emphasis = g_strdup (flame_name_skip_prefix (digest->profile->labels[cause].name));

  texts[0] = sentence.text;
  texts[1] = sentence.detail;
  return look;
}

static void
activate_row (gpointer view, guint position)
{
  FLAME_SENTENCE_VIEW_GET_CLASS (view)->activate (view, flame_view_get_digest (view), position);
}

void
flame_sentence_view_refill (gpointer self, const char *heading, guint n_rows, gboolean is_new)
{
  FlameSentenceViewPrivate *priv = flame_sentence_view_get_instance_private (self);
  FlameDigest *digest = flame_view_get_digest (self);
  g_autofree char *search = priv->search;

  priv->search = digest != NULL ? g_strdup (digest->query.search) : NULL;
  gtk_label_set_label (priv->heading, heading != NULL ? heading : "");
  flame_list_refill (priv->list, n_rows);
  if (is_new || g_strcmp0 (search, priv->search) != 0)
    flame_list_rewind (priv->list);
}

void
flame_sentence_view_add_button (gpointer self, GtkWidget *button)
{
  FlameSentenceViewPrivate *priv = flame_sentence_view_get_instance_private (self);

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_box_append (priv->header, button);
}

guint
flame_sentence_view_get_cursor (gpointer self)
{
  FlameSentenceViewPrivate *priv = flame_sentence_view_get_instance_private (self);

  return flame_list_get_cursor (priv->list);
}

static gboolean
flame_sentence_view_grab_focus (GtkWidget *widget)
{
  FlameSentenceViewPrivate *priv =
      flame_sentence_view_get_instance_private (FLAME_SENTENCE_VIEW (widget));

  flame_view_sync (FLAME_VIEW (widget));
  return gtk_widget_grab_focus (GTK_WIDGET (priv->list));
}

/* The heading changes with every live update. In a GtkBoxLayout, it would be wrapped at a dozen
 * widths each time, to answer questions about sizes that the view never gets. */
static void
flame_sentence_view_measure (GtkWidget *widget,
                             GtkOrientation orientation,
                             int for_size,
                             int *minimum,
                             int *natural,
                             int *minimum_baseline,
                             int *natural_baseline)
{
  GtkWidget *child = orientation == GTK_ORIENTATION_HORIZONTAL ? gtk_widget_get_first_child (widget)
                                                               : gtk_widget_get_last_child (widget);

  gtk_widget_measure (child, orientation, -1, minimum, natural, NULL, NULL);
}

static void
flame_sentence_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GtkWidget *header = gtk_widget_get_first_child (widget);
  GtkWidget *list = gtk_widget_get_last_child (widget);
  int top, least;

  gtk_widget_measure (header, GTK_ORIENTATION_VERTICAL, width, &top, NULL, NULL, NULL);
  gtk_widget_measure (list, GTK_ORIENTATION_VERTICAL, width, &least, NULL, NULL, NULL);
  gtk_widget_size_allocate (header, &(GtkAllocation){ 0, 0, width, top }, -1);
  gtk_widget_size_allocate (list, &(GtkAllocation){ 0, top, width, MAX (height - top, least) }, -1);
}

static void
flame_sentence_view_constructed (GObject *object)
{
  static const FlameListFuncs funcs = {
    2, ROWS_PER_FRAME, lay_out, describe_row, NULL, activate_row
  };
  FlameSentenceViewPrivate *priv =
      flame_sentence_view_get_instance_private (FLAME_SENTENCE_VIEW (object));

  G_OBJECT_CLASS (flame_sentence_view_parent_class)->constructed (object);

  flame_list_set_up (priv->list, &funcs, object, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (priv->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (FLAME_SENTENCE_VIEW_GET_CLASS (object)->title), -1);
}

static void
flame_sentence_view_finalize (GObject *object)
{
  FlameSentenceViewPrivate *priv =
      flame_sentence_view_get_instance_private (FLAME_SENTENCE_VIEW (object));

  g_free (priv->search);

  G_OBJECT_CLASS (flame_sentence_view_parent_class)->finalize (object);
}

static void
flame_sentence_view_class_init (FlameSentenceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = flame_sentence_view_constructed;
  G_OBJECT_CLASS (klass)->finalize = flame_sentence_view_finalize;
  widget_class->measure = flame_sentence_view_measure;
  widget_class->size_allocate = flame_sentence_view_size_allocate;
  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_sentence_view_grab_focus;

  g_type_ensure (FLAME_TYPE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-sentence-view.ui"));
  gtk_widget_class_bind_template_child_private (widget_class, FlameSentenceView, header);
  gtk_widget_class_bind_template_child_private (widget_class, FlameSentenceView, heading);
  gtk_widget_class_bind_template_child_private (widget_class, FlameSentenceView, list);
}

static void
flame_sentence_view_init (FlameSentenceView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}
