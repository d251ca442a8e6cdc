/* The Summary tab: the findings, most time first, and after them the notes on the profile. */

#include "gtk-viewer/document/flame-report.h"
#include "gtk-viewer/views/flame-views.h"

struct _FlameSummaryView
{
  FlameSentenceView parent_instance;

  const FlameFinding *findings[FLAME_MAX_SENTENCES]; /* the digest's */
  guint n_findings;                                  /* with none, the first row says why */
  GStrv notes;
};

G_DEFINE_FINAL_TYPE (FlameSummaryView, flame_summary_view, FLAME_TYPE_SENTENCE_VIEW)

static char *
locate_cause (FlameProfile *profile, const FlamePart *cause)
{
  const FlameLabel *label = &profile->labels[flame_part_get_innermost (cause)];

  return *label->file != '\0' ? flame_label_format_location (label) : NULL;
}

static FlameSentence
describe_nothing (FlameDigest *digest)
{
  char *text = digest->summary->n_findings == 0
                   ? flame_summary_describe_nothing (digest->summary)
                   : g_strdup (_ ("No finding has that text in its sentence or its stack."));

  return (FlameSentence){ text, g_strdup (_ ("The graph shows where the time went.")) };
}

static FlameSentence
flame_summary_view_describe (FlameSentenceView *view, FlameDigest *digest, guint position)
{
  FlameSummaryView *self = FLAME_SUMMARY_VIEW (view);
  guint first_note = MAX (self->n_findings, 1);
  const FlameFinding *finding;

  if (position >= first_note)
    return (FlameSentence){ g_strdup (self->notes[position - first_note]), .is_note = TRUE };
  if (self->n_findings == 0)
    return describe_nothing (digest);

  finding = self->findings[position];
  return (FlameSentence){
    .text = g_strdup (finding->description),
    .detail = locate_cause (digest->profile, &finding->cause),
    .cause = &finding->cause,
    .weight = (double) finding->total_ns / (double) MAX (digest->summary->findings[0].total_ns, 1),
  };
}

static void
flame_summary_view_activate (FlameSentenceView *view, FlameDigest *digest, guint position)
{
  FlameSummaryView *self = FLAME_SUMMARY_VIEW (view);

  if (position < self->n_findings)
    flame_document_open_finding (flame_view_get_document (self), self->findings[position]);
  else if (position == 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "view.page", "s", "graph");
}

static gboolean
is_listed (FlameDigest *digest, const FlameFinding *finding)
{
  return digest->matches == NULL || flame_matches_has_path (digest->matches, finding->cause.path) ||
         flame_label_matches (&(FlameLabel){ finding->description, "" }, digest->query.search);
}

static GStrv
list_notes (FlameDigest *digest, gboolean lacks_findings)
{
  g_autoptr (GStrvBuilder) notes = g_strv_builder_new ();
  g_auto (GStrv) own = flame_summary_list_notes (digest->summary);
  GStrv lists[] = { own, digest->notes, digest->query.profile->warnings };
  guint n_notes = 0;

  if (lacks_findings)
    g_strv_builder_add (notes, _ ("Smaller findings are not listed."));

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (GStrv note = lists[i]; note != NULL && *note != NULL; note++)
      if (n_notes++ < FLAME_MAX_SENTENCES)
        g_strv_builder_add (notes, *note);

  return g_strv_builder_end (notes);
}

static char *
describe_figures (FlameDigest *digest)
{
  g_autofree char *figures = flame_summary_describe_figures (digest->summary);

  if (flame_query_get_range (&digest->query) == NULL)
    return g_steal_pointer (&figures);
  return g_strjoin (" ", _ ("Only the range counts."), figures, NULL);
}

static void
flame_summary_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameSummaryView *self = FLAME_SUMMARY_VIEW (view);
  g_autofree char *heading = NULL;
  guint i;

  g_clear_pointer (&self->notes, g_strfreev);
  self->n_findings = 0;
  if (digest == NULL)
    {
      flame_sentence_view_refill (self, NULL, 0, is_new);
      return;
    }

  for (i = 0; i < digest->summary->n_findings && self->n_findings < FLAME_MAX_SENTENCES; i++)
    if (is_listed (digest, &digest->summary->findings[i]))
      self->findings[self->n_findings++] = &digest->summary->findings[i];

  self->notes = list_notes (digest, i < digest->summary->n_findings);
  heading = describe_figures (digest);
  flame_sentence_view_refill (self, heading,
                              MAX (self->n_findings, 1) + g_strv_length (self->notes), is_new);
}

static void
copy (FlameSummaryView *self, guint position)
{
  FLAME_PROFILER_SCOPE ();

  if (flame_view_get_digest (self) != NULL)
    flame_report_copy_finding (GTK_WIDGET (self), flame_view_get_digest (self),
                               position < self->n_findings ? self->findings[position] : NULL);
}

static void
on_copy_clicked (FlameSummaryView *self)
{
  copy (self, G_MAXUINT);
}

static gboolean
copy_by_key (GtkWidget *widget, GVariant *args, gpointer user_data)
{
  copy (FLAME_SUMMARY_VIEW (widget), flame_sentence_view_get_cursor (widget));
  return TRUE;
}

static void
flame_summary_view_finalize (GObject *object)
{
  g_strfreev (FLAME_SUMMARY_VIEW (object)->notes);

  G_OBJECT_CLASS (flame_summary_view_parent_class)->finalize (object);
}

static void
flame_summary_view_class_init (FlameSummaryViewClass *klass)
{
  FlameSentenceViewClass *sentence_class = FLAME_SENTENCE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_summary_view_finalize;
  FLAME_VIEW_CLASS (klass)->update = flame_summary_view_update;
  sentence_class->title = N_ ("Findings, most time first");
  sentence_class->describe = flame_summary_view_describe;
  sentence_class->activate = flame_summary_view_activate;

  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_c, GDK_CONTROL_MASK, copy_by_key,
                                NULL);
}

static void
flame_summary_view_init (FlameSummaryView *self)
{
  GtkWidget *button = gtk_button_new_with_label (_ ("Copy"));

  gtk_widget_set_tooltip_text (button, _ ("Copy the summary as text for a bug report"));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_copy_clicked), self);
  flame_sentence_view_add_button (self, button);
}
