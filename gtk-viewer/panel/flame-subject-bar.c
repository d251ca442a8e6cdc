/* Names the finding or the stall that is open, and steps through its occurrences. */

#include "gtk-viewer/panel/flame-panel-parts.h"

/* A longer sentence would leave a narrow panel no room for its view. */
#define MAX_LENGTH 240

struct _FlameSubjectBar
{
  FlameView parent_instance;

  GtkLabel *description;
  GtkLabel *position;
};

G_DEFINE_FINAL_TYPE (FlameSubjectBar, flame_subject_bar, FLAME_TYPE_VIEW)

static char *
describe_position (const FlameSubject *subject, FlameSpot spot)
{
  guint index = flame_subject_find_spot (subject, spot);
  g_autofree char *count = flame_format_count (subject->spots->len);
  g_autofree char *number = flame_format_count (index + 1LL);

  if (subject->finding == NULL)
    return g_strdup (_ ("Only this stall"));
  if (index == G_MAXUINT)
    return g_strdup (_ ("Only this finding"));
  return g_strdup_printf (index == subject->worst ? _ ("%s of %s, the worst") : _ ("%s of %s"),
                          number, count);
}

static void
flame_subject_bar_update_selection (FlameView *view, FlameDigest *digest)
{
  FlameSpot spot = flame_document_get_spot (flame_view_get_document (view));
  g_autofree char *text = NULL;

  if (digest != NULL && digest->subject != NULL)
    text = describe_position (digest->subject, spot);
  gtk_label_set_label (FLAME_SUBJECT_BAR (view)->position, text != NULL ? text : "");
}

/* Leaves out whole names, from the outermost. */
static char *
abridge (const char *sentence)
{
  g_autofree char *text = flame_text_make_printable (sentence);
  char *arrow = g_strrstr_len (text, MAX_LENGTH, " ← ");

  if (strlen (text) <= MAX_LENGTH)
    return g_steal_pointer (&text);
  if (arrow == NULL)
    return flame_shorten (sentence);

  *arrow = '\0';
  return g_strconcat (text, g_str_has_suffix (text, "…") ? NULL : " ← …", NULL);
}

static void
flame_subject_bar_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameSubjectBar *self = FLAME_SUBJECT_BAR (view);
  g_autofree char *text =
      digest != NULL && digest->subject != NULL ? abridge (digest->subject->description) : NULL;

  flame_label_show_text (self->description, flame_view_is_low (self) ? NULL : text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->position), text);
  flame_subject_bar_update_selection (view, digest);
}

static void
flame_subject_bar_class_init (FlameSubjectBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  FLAME_VIEW_CLASS (klass)->update = flame_subject_bar_update;
  FLAME_VIEW_CLASS (klass)->update_selection = flame_subject_bar_update_selection;

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-subject-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameSubjectBar, description);
  gtk_widget_class_bind_template_child (widget_class, FlameSubjectBar, position);
}

static void
flame_subject_bar_init (FlameSubjectBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
