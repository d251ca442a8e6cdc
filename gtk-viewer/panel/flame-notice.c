/* The message that takes the place of a tab with nothing to show. */

#include "gtk-viewer/panel/flame-notice.h"

struct _FlameNotice
{
  GtkWidget parent_instance;

  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *description;
  GtkButton *button;
  GtkWidget *offer; /* may be NULL */
};

G_DEFINE_FINAL_TYPE (FlameNotice, flame_notice, GTK_TYPE_WIDGET)

static GdkPaintable *
draw_flames (void)
{
  static const struct
  {
    float x, y, width;
    GdkRGBA color;
  } bars[] = {
    { 0, 38, 48, { 0.88f, 0.11f, 0.14f, 1 } }, { 3, 27, 28, { 1, 0.47f, 0, 1 } },
    { 33, 27, 12, { 1, 0.47f, 0, 1 } },        { 9, 16, 19, { 1, 0.64f, 0.28f, 1 } },
    { 14, 5, 9, { 0.96f, 0.83f, 0.18f, 1 } },
  };
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++)
    {
      GskRoundedRect shape;

      gsk_rounded_rect_init_from_rect (
          &shape, &GRAPHENE_RECT_INIT (bars[i].x, bars[i].y, bars[i].width, 9), 2.5f);
      gtk_snapshot_push_rounded_clip (snapshot, &shape);
      gtk_snapshot_append_color (snapshot, &bars[i].color, &shape.bounds);
      gtk_snapshot_pop (snapshot);
    }

  return gtk_snapshot_free_to_paintable (snapshot, &GRAPHENE_SIZE_INIT (48, 48));
}

static void
set_icon (FlameNotice *self, const char *icon_name)
{
  gtk_widget_set_opacity (GTK_WIDGET (self->icon), icon_name != NULL ? 0.55 : 1);
  if (icon_name != NULL)
    gtk_image_set_from_icon_name (self->icon, icon_name);
  else if (gtk_image_get_paintable (self->icon) == NULL)
    {
      g_autoptr (GdkPaintable) flames = draw_flames ();

      gtk_image_set_from_paintable (self->icon, flames);
    }
}

void
flame_notice_set_offer (FlameNotice *self, GtkWidget *offer)
{
  self->offer = offer;
  gtk_box_append (GTK_BOX (gtk_widget_get_parent (GTK_WIDGET (self->button))), offer);
}

void
flame_notice_show (FlameNotice *self, const FlameExcuse *excuse)
{
  gtk_widget_set_visible (GTK_WIDGET (self), excuse->title != NULL);
  if (excuse->title == NULL)
    return;

  set_icon (self, excuse->icon_name);
  gtk_label_set_label (self->title, excuse->title);
  flame_label_show_text (self->description, excuse->description);
  gtk_widget_set_visible (GTK_WIDGET (self->button), excuse->button_label != NULL);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->button), NULL);
  if (self->offer != NULL)
    gtk_widget_set_visible (self->offer, g_strcmp0 (excuse->action_name, "win.open") == 0);

  if (excuse->button_label != NULL)
    {
      gtk_button_set_label (self->button, excuse->button_label);
      gtk_actionable_set_action_target_value (
          GTK_ACTIONABLE (self->button),
          excuse->action_target != NULL ? g_variant_new_string (excuse->action_target) : NULL);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (self->button), excuse->action_name);
    }
}

static void
flame_notice_class_init (FlameNoticeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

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
  flame_widget_own_children (GTK_WIDGET (self));
  gtk_widget_init_template (GTK_WIDGET (self));
}
