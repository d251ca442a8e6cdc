#include "gtk-viewer/widgets/flame-notice.h"

struct _FlameNotice
{
  GtkWidget parent_instance;

  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *description;
  GtkButton *button;
};

G_DEFINE_FINAL_TYPE (FlameNotice, flame_notice, GTK_TYPE_WIDGET)

void
flame_notice_show (FlameNotice *self, const FlameExcuse *excuse)
{
  gtk_widget_set_visible (GTK_WIDGET (self), excuse->title != NULL);
  if (excuse->title == NULL)
    return;

  gtk_image_set_from_icon_name (self->icon, excuse->icon_name);
  gtk_label_set_label (self->title, excuse->title);
  flame_label_show_text (self->description, excuse->description);
  gtk_widget_set_visible (GTK_WIDGET (self->button), excuse->button_label != NULL);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->button), NULL);

  if (excuse->button_label != NULL)
    {
      gtk_button_set_label (self->button, excuse->button_label);
      gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (self->button), excuse->action_name);
    }
}

static gboolean
has_data (FlameDigest *digest)
{
  return digest != NULL && (digest->table->n_rows > 0 || digest->lanes->n_lanes > 0 ||
                            flame_query_get_range (&digest->query) != NULL);
}

static void
set_excuse (FlameExcuse *excuse, const char *icon_name, const char *title, const char *description)
{
  *excuse = (FlameExcuse){ icon_name, g_strdup (title), g_strdup (description) };
}

void
flame_notice_explain_document (FlameDocument *document,
                               FlameSituation situation,
                               FlameExcuse *excuse)
{
  FlameDigest *digest = flame_document_get_digest (document);

  if (has_data (digest))
    return;

  if (situation.is_live && !flame_is_enabled ())
    set_excuse (excuse, "media-playback-stop-symbolic", _ ("The Profiler Is Off"),
                _ ("Start the application with FLAME_PROFILER=1 in its environment."));
  else if (situation.is_live && situation.is_recording)
    set_excuse (excuse, "media-record-symbolic", _ ("Recording"),
                _ ("Use the application. What it does will appear here."));
  else if (situation.is_live && (digest == NULL || digest->profile->info.duration_ns == 0))
    set_excuse (excuse, "media-record-symbolic", _ ("Not Recording Yet"),
                _ ("Press Record, do what is slow, then press Stop."));
  else if (digest != NULL)
    set_excuse (excuse, "dialog-information-symbolic", _ ("Nothing Was Recorded"),
                _ ("No scope ran in these threads."));
  else if (situation.is_loading || flame_document_is_busy (document))
    set_excuse (excuse, "content-loading-symbolic", _ ("Loading"), NULL);
  else
    {
      set_excuse (excuse, "document-open-symbolic", _ ("No Profile"),
                  _ ("Open a recording, a trace or folded stacks, or drop one here."));
      excuse->button_label = _ ("Open…");
      excuse->action_name = "win.open";
    }
}

static void
flame_notice_dispose (GObject *object)
{
  flame_widget_remove_children (GTK_WIDGET (object));

  G_OBJECT_CLASS (flame_notice_parent_class)->dispose (object);
}

static void
flame_notice_class_init (FlameNoticeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = flame_notice_dispose;

  gtk_widget_class_set_css_name (widget_class, "flamenotice");
  gtk_widget_class_set_template_from_resource (widget_class, FLAME_RESOURCE ("flame-notice.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameNotice, icon);
  gtk_widget_class_bind_template_child (widget_class, FlameNotice, title);
  gtk_widget_class_bind_template_child (widget_class, FlameNotice, description);
  gtk_widget_class_bind_template_child (widget_class, FlameNotice, button);
}

static void
flame_notice_init (FlameNotice *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
