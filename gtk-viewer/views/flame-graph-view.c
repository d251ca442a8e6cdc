/* The Graph tab: the flame graph with its breadcrumbs, toggles and caption. */

#include "gtk-viewer/views/flame-graph.h"
#include "gtk-viewer/views/flame-views.h"

#define MAX_CRUMBS 4
#define MAX_CRUMB_CHARS 24

struct _FlameGraphView
{
  FlameView parent_instance;

  FlameGraph *graph;
  GtkBox *crumb_box;
  GtkToggleButton *bottom_up;
  GtkLabel *caption;
  GtkWidget *crumbs[MAX_CRUMBS + 1]; /* "All", then the root's nearest ancestors and the root */
  guint32 crumb_nodes[MAX_CRUMBS + 1];
};

G_DEFINE_FINAL_TYPE (FlameGraphView, flame_graph_view, FLAME_TYPE_VIEW)

static void
update_crumbs (FlameGraphView *self)
{
  FlameDigest *digest = flame_view_get_digest (self);
  guint32 node = flame_graph_get_root (self->graph);

  for (guint i = MAX_CRUMBS; i > 0; i--)
    {
      const FlameNode *nodes = digest != NULL ? digest->graph->nodes : NULL;
      g_autofree char *name = NULL;
      g_autofree char *text = NULL;

      gtk_widget_set_visible (self->crumbs[i], nodes != NULL && node != 0);
      if (nodes == NULL || node == 0)
        continue;

      name = flame_shorten (digest->profile->labels[nodes[node].label].name);
      text = g_strconcat (i == 1 && nodes[node].depth > 1 ? "› … › " : "› ", name, NULL);
      gtk_label_set_label (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (self->crumbs[i]))), text);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->crumbs[i]),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
      self->crumb_nodes[i] = node;
      node = nodes[node].parent;
    }
}

static void
on_crumb_clicked (FlameGraphView *self, GtkWidget *crumb)
{
  FLAME_PROFILER_SCOPE ();

  gtk_widget_grab_focus (GTK_WIDGET (self->graph));
  for (guint i = 0; i <= MAX_CRUMBS; i++)
    if (self->crumbs[i] == crumb && flame_view_get_digest (self) != NULL)
      flame_graph_set_root (self->graph, self->crumb_nodes[i]);
}

static void
on_bottom_up_toggled (FlameGraphView *self, GtkToggleButton *button)
{
  FLAME_PROFILER_SCOPE ();

  flame_document_set_bottom_up (flame_view_get_document (self),
                                gtk_toggle_button_get_active (button));
}

static void
on_flame_toggled (FlameGraphView *self, GtkToggleButton *button)
{
  FLAME_PROFILER_SCOPE ();

  flame_graph_set_upside_down (self->graph, gtk_toggle_button_get_active (button));
}

static char *
get_caption (FlameDigest *digest)
{
  const char *sentences[5] = { NULL };
  guint n = 0;

  if (digest->baseline_table != NULL)
    sentences[n++] = _ ("Red takes longer than in the baseline, blue less long.");
  else if (digest->query.baseline != NULL)
    sentences[n++] = _ ("Only the whole recording is compared with the baseline.");

  if (digest->profile->show == FLAME_SHOW_SCOPES && digest->query.show != FLAME_SHOW_SCOPES)
    sentences[n++] = _ ("Only one of the profiles has samples, so only scopes are shown.");
  else if (digest->baseline_table == NULL && flame_profile_shows_samples (digest->profile) &&
           flame_profile_counts_calls (digest->profile))
    sentences[n++] = _ ("Strong colours are scopes, and pale ones are sampled functions.");

  if (digest->graph->truncated)
    sentences[n++] = _ ("The longest chains of callers are cut short.");
  if (flame_profile_knows_waiting (digest->graph->profile))
    sentences[n++] = _ ("The bar under a name is the share of its time spent waiting.");

  return g_strjoinv (" ", (GStrv) sentences);
}

static void
flame_graph_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameGraphView *self = FLAME_GRAPH_VIEW (view);
  g_autofree char *caption =
      digest != NULL && !flame_view_is_low (self) ? get_caption (digest) : NULL;

  flame_view_sync (FLAME_VIEW (self->graph));
  update_crumbs (self);
  flame_label_show_text (self->caption, caption);
  gtk_toggle_button_set_active (
      self->bottom_up, flame_document_get_query (flame_view_get_document (self))->bottom_up);
}

static void
flame_graph_view_zoom (FlameView *view, double factor)
{
  flame_view_zoom (FLAME_VIEW (FLAME_GRAPH_VIEW (view)->graph), factor);
}

static gboolean
flame_graph_view_is_zoomed (FlameView *view)
{
  FlameGraph *graph = FLAME_GRAPH_VIEW (view)->graph;

  return flame_graph_get_root (graph) != 0 || flame_view_is_zoomed (FLAME_VIEW (graph));
}

static void
flame_graph_view_step_match (FlameView *view, FlameDigest *digest, gboolean forward)
{
  flame_view_step_match (FLAME_VIEW (FLAME_GRAPH_VIEW (view)->graph), forward);
}

static gboolean
flame_graph_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (FLAME_GRAPH_VIEW (widget)->graph));
}

static gboolean
toggle_bottom_up (GtkWidget *widget, GVariant *args, gpointer user_data)
{
  GtkToggleButton *button = FLAME_GRAPH_VIEW (widget)->bottom_up;

  gtk_toggle_button_set_active (button, !gtk_toggle_button_get_active (button));
  return TRUE;
}

static void
flame_graph_view_class_init (FlameGraphViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);

  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_graph_view_grab_focus;
  view_class->update = flame_graph_view_update;
  view_class->zoom = flame_graph_view_zoom;
  view_class->is_zoomed = flame_graph_view_is_zoomed;
  view_class->step_match = flame_graph_view_step_match;
  view_class->explain = flame_view_explain_empty_tree;

  g_type_ensure (FLAME_TYPE_GRAPH);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-graph-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameGraphView, graph);
  gtk_widget_class_bind_template_child (widget_class, FlameGraphView, crumb_box);
  gtk_widget_class_bind_template_child (widget_class, FlameGraphView, bottom_up);
  gtk_widget_class_bind_template_child (widget_class, FlameGraphView, caption);
  gtk_widget_class_bind_template_callback (widget_class, update_crumbs);
  gtk_widget_class_bind_template_callback (widget_class, on_bottom_up_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_flame_toggled);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_b, 0, toggle_bottom_up, NULL);
}

static void
flame_graph_view_init (FlameGraphView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  for (guint i = 0; i <= MAX_CRUMBS; i++)
    {
      GtkLabel *label;

      self->crumbs[i] = gtk_button_new_with_label (_ ("All"));
      label = GTK_LABEL (gtk_button_get_child (GTK_BUTTON (self->crumbs[i])));
      gtk_label_set_ellipsize (label, i > 0 ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE);
      gtk_label_set_max_width_chars (label, MAX_CRUMB_CHARS);
      gtk_widget_add_css_class (self->crumbs[i], "flat");
      gtk_box_append (self->crumb_box, self->crumbs[i]);
      g_signal_connect_swapped (self->crumbs[i], "clicked", G_CALLBACK (on_crumb_clicked), self);
    }
}
