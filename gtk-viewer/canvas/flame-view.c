/* The base of every widget that shows a document. It puts off updates while it is hidden. */

#include "gtk-viewer/canvas/flame-view.h"

typedef struct
{
  FlameDocument *document;
  guint recording;
  gboolean stale;
  gboolean selection_is_stale;
  gboolean is_low;
} FlameViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (FlameView, flame_view, GTK_TYPE_WIDGET)

void
flame_view_sync (FlameView *self)
{
  FLAME_PROFILER_SCOPE ();
  FlameViewPrivate *priv = flame_view_get_instance_private (self);
  FlameViewClass *klass = FLAME_VIEW_GET_CLASS (self);
  FlameDigest *digest = flame_view_get_digest (self);
  guint recording = digest != NULL ? digest->query.recording : 0;
  gboolean is_new = recording != priv->recording;
  gboolean stale = priv->stale;
  gboolean selection_is_stale = priv->selection_is_stale;

  priv->recording = recording;
  priv->stale = priv->selection_is_stale = FALSE;

  if (stale && klass->update != NULL)
    klass->update (self, digest, is_new);
  if (selection_is_stale && klass->update_selection != NULL)
    klass->update_selection (self, digest);
}

static void
on_changed (FlameView *self)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  priv->stale = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    flame_view_sync (self);
}

static void
on_selection_changed (FlameView *self)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  priv->selection_is_stale = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    flame_view_sync (self);
}

static void
flame_view_map (GtkWidget *widget)
{
  flame_view_sync (FLAME_VIEW (widget));

  GTK_WIDGET_CLASS (flame_view_parent_class)->map (widget);
}

static void
flame_view_dispose (GObject *object)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (FLAME_VIEW (object));

  if (priv->document != NULL)
    g_signal_handlers_disconnect_by_data (priv->document, object);
  g_clear_object (&priv->document);

  G_OBJECT_CLASS (flame_view_parent_class)->dispose (object);
}

static void
flame_view_class_init (FlameViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = flame_view_dispose;
  GTK_WIDGET_CLASS (klass)->map = flame_view_map;
}

static void
flame_view_init (FlameView *self)
{
  flame_widget_own_children (GTK_WIDGET (self));
}

static void
follow (FlameView *self, FlameDocument *document)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  g_assert (priv->document == NULL);

  priv->document = g_object_ref (document);
  priv->stale = TRUE;
  g_signal_connect_swapped (document, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (on_selection_changed), self);
}

void
flame_view_set_document (FlameView *self, FlameDocument *document)
{
  /* Children first, so that a view finds them up to date. */
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (self)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (FLAME_IS_VIEW (child))
      follow (FLAME_VIEW (child), document);

  follow (self, document);
}

FlameDocument *
flame_view_get_document (gpointer self)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  return priv->document;
}

FlameDigest *
flame_view_get_digest (gpointer self)
{
  FlameDocument *document = flame_view_get_document (self);

  return document != NULL ? flame_document_get_digest (document) : NULL;
}

void
flame_view_set_low (FlameView *self, gboolean is_low)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  if (priv->is_low == is_low)
    return;

  priv->is_low = is_low;
  on_changed (self);
}

gboolean
flame_view_is_low (gpointer self)
{
  FlameViewPrivate *priv = flame_view_get_instance_private (self);

  return priv->is_low;
}

gboolean
flame_view_is_zoomed (FlameView *self)
{
  FlameViewClass *klass = FLAME_VIEW_GET_CLASS (self);

  return flame_view_get_digest (self) != NULL && klass->is_zoomed != NULL &&
         klass->is_zoomed (self);
}

void
flame_view_zoom (FlameView *self, double factor)
{
  flame_view_sync (self);
  if (flame_view_get_digest (self) != NULL)
    FLAME_VIEW_GET_CLASS (self)->zoom (self, factor);
}

void
flame_view_step_match (FlameView *self, gboolean forward)
{
  FlameDigest *digest = flame_view_get_digest (self);

  flame_view_sync (self);
  if (digest != NULL && digest->matches != NULL && FLAME_VIEW_GET_CLASS (self)->step_match != NULL)
    FLAME_VIEW_GET_CLASS (self)->step_match (self, digest, forward);
}

void
flame_view_explain (FlameView *self, FlameExcuse *excuse)
{
  FlameDigest *digest = flame_view_get_digest (self);

  if (digest != NULL && FLAME_VIEW_GET_CLASS (self)->explain != NULL)
    FLAME_VIEW_GET_CLASS (self)->explain (self, digest, excuse);
}

void
flame_view_explain_empty_tree (FlameView *self, FlameDigest *digest, FlameExcuse *excuse)
{
  if (digest->table->n_rows > 0)
    return;

  if (digest->subject != NULL)
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("Nothing Tells Where the Time Went"),
                             _ ("No scope was open, and no stack was sampled."),
                             _ ("Show It in the Timeline"), "view.next-occurrence" };
  else if (!flame_profile_shows_scopes (digest->profile))
    *excuse = (FlameExcuse){ FLAME_INFO_ICON,
                             _ ("No Samples"),
                             _ ("Nothing was sampled here, or only during stalls."),
                             _ ("Show Scopes Too"),
                             "view.show",
                             "both" };
  else if (flame_query_get_range (&digest->query) == NULL)
    *excuse =
        (FlameExcuse){ FLAME_INFO_ICON, _ ("No Scopes"),
                       _ ("Add FLAME_SCOPE to the code, or start it with “flame-profiler run”.") };
  else
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("No Scopes in This Range"),
                             _ ("Only the timeline’s scopes count in a range."),
                             _ ("Show Everything"), "view.clear-range" };
}
