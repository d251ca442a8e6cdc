/* Keeps the panel's actions, buttons and notice in line with its document and the recording. */

#include "gtk-viewer/panel/flame-panel-private.h"

static const char *const subject_actions[] = {
  "next-occurrence", "previous-occurrence", "copy-subject", "close-subject", "back",
};

gboolean
flame_panel_is_on (FlamePanel *self, const char *view_action)
{
  g_autoptr (GVariant) state = g_action_group_get_action_state (self->view_actions, view_action);

  return g_variant_get_boolean (state);
}

static void
update_actions (FlamePanel *self, gboolean is_recording, gboolean has_data)
{
  gboolean can_collect = self->is_live && flame_live_is_enabled (self->live);
  gboolean can_record = can_collect && !flame_live_has_ended (self->live);
  const FlameQuery *query = flame_document_get_query (self->document);
  gboolean can_export = can_collect || query->profile != NULL;

  flame_action_set_enabled (self->flame_actions, "record", can_record);
  flame_action_set_enabled (self->flame_actions, "clear", can_record);
  flame_action_set_enabled (self->flame_actions, "export", can_export);
  flame_action_set_state (self->flame_actions, "record", g_variant_new_boolean (is_recording));
  gtk_widget_set_sensitive (GTK_WIDGET (self->export_button), has_data);

  flame_action_set_state (self->view_actions, "show",
                          g_variant_new_string (flame_show_get_id (query->show)));
  flame_action_set_state (self->view_actions, "fold-libraries",
                          g_variant_new_boolean (query->folds_libraries));
  for (guint i = 0; i < G_N_ELEMENTS (subject_actions); i++)
    flame_action_set_enabled (self->view_actions, subject_actions[i],
                              gtk_widget_get_visible (GTK_WIDGET (self->subject_bar)));

  flame_action_set_enabled (self->view_actions, "pause", is_recording);
  if (!is_recording)
    flame_action_set_state (self->view_actions, "pause", g_variant_new_boolean (FALSE));
}

static void
update_record_button (FlamePanel *self, gboolean is_recording)
{
  const char *label = is_recording ? _ ("Stop") : _ ("Record");

  gtk_widget_set_visible (self->record_box, self->is_live);
  if (g_str_equal (label, gtk_label_get_label (self->record_label)))
    return;

  gtk_label_set_label (self->record_label, label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->record_button),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_image_set_from_icon_name (self->record_icon, is_recording ? "media-playback-stop-symbolic"
                                                                : "media-record-symbolic");
  gtk_widget_remove_css_class (self->record_button,
                               is_recording ? "suggested-action" : "destructive-action");
  gtk_widget_add_css_class (self->record_button,
                            is_recording ? "destructive-action" : "suggested-action");
}

static const char *
get_state (FlamePanel *self, gboolean is_recording, gboolean has_data)
{
  if (!self->is_live)
    return NULL;
  if (!flame_live_is_enabled (self->live))
    return _ ("Profiler off");
  if (flame_live_has_ended (self->live))
    return _ ("Ended");
  if (!is_recording)
    return has_data ? _ ("Stopped") : _ ("Not recording");
  return flame_panel_is_on (self, "pause") ? _ ("Recording, view paused") : _ ("Recording");
}

static FlamePane
get_pane (FlamePanel *self, gboolean has_data)
{
  if (!has_data || !flame_panel_is_on (self, "details"))
    return FLAME_PANE_HIDDEN;
  if (flame_document_has_selection (self->document))
    return flame_panel_is_on (self, "source") ? FLAME_PANE_LARGE : FLAME_PANE_NEEDED;

  /* With no selection, the details are the top of the table. */
  return FLAME_IS_TABLE_VIEW (flame_panel_get_view (self)) ? FLAME_PANE_HIDDEN : FLAME_PANE_IF_WIDE;
}

static void
explain_no_data (FlamePanel *self, FlameDigest *digest, gboolean is_recording, FlameExcuse *excuse)
{
  if (self->is_live && !flame_live_is_enabled (self->live))
    *excuse =
        (FlameExcuse){ NULL, _ ("The Profiler Is Off"),
                       _ ("Start the application with FLAME_PROFILER=1 in its environment.") };
  else if (self->is_live && flame_live_has_ended (self->live))
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("The Program Has Ended"),
                             digest != NULL ? _ ("Nothing was recorded.") : NULL };
  else if (is_recording && flame_live_is_attached (self->live))
    *excuse = (FlameExcuse){ NULL, _ ("Recording"),
                             _ ("Use the application. What it does will appear here, unless it "
                                "was already stuck when the recording began.") };
  else if (self->is_live && is_recording)
    *excuse = (FlameExcuse){ NULL, _ ("Recording"),
                             _ ("Use the application. What it does will appear here.") };
  else if (self->is_live && (digest == NULL || digest->profile->info.duration_ns == 0))
    *excuse = (FlameExcuse){ NULL, _ ("Not Recording Yet"),
                             _ ("Press Record, do what is slow, then press Stop.") };
  else if (digest != NULL)
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("Nothing Was Recorded"),
                             _ ("No scope ran in these threads.") };
  else if (self->openings[FALSE] != NULL || flame_document_is_busy (self->document))
    *excuse = (FlameExcuse){ "content-loading-symbolic", _ ("Loading"), NULL };
  else
    *excuse = (FlameExcuse){ NULL, _ ("No Profile"),
                             _ ("Open a recording, a trace or folded stacks, or drop one here."),
                             _ ("Open…"), "win.open" };
}

void
flame_panel_update (FlamePanel *self)
{
  FLAME_PROFILER_SCOPE ();
  gboolean is_recording = self->is_live && flame_live_is_recording (self->live);
  gboolean is_paused;
  FlameDigest *digest = flame_document_get_digest (self->document);
  gboolean has_subject = digest != NULL && digest->subject != NULL;
  gboolean has_data =
      digest != NULL &&
      (digest->table->n_rows > 0 ||
       (digest->query.show != FLAME_SHOW_BOTH && digest->profile->n_threads > 0) ||
       digest->lanes->n_lanes > 0 || flame_query_get_range (&digest->query) != NULL);
  FlameExcuse excuse = { NULL };

  if (has_data)
    flame_view_explain (flame_panel_get_view (self), &excuse);
  else
    explain_no_data (self, digest, is_recording, &excuse);

  /* The details are mapped while sizes are being allocated, which is too late to change them. */
  flame_view_sync (FLAME_VIEW (self->details));

  flame_view_set_low (flame_panel_get_view (self), self->is_low);
  flame_view_set_low (FLAME_VIEW (self->status_bar), self->is_low);
  flame_view_set_low (FLAME_VIEW (self->subject_bar), self->is_low);
  gtk_widget_set_visible (GTK_WIDGET (self->subject_bar), has_subject);
  flame_status_bar_set_shows_notes (
      self->status_bar, !has_data || !FLAME_IS_SUMMARY_VIEW (flame_panel_get_view (self)));
  flame_notice_show (self->notice, &excuse);
  update_actions (self, is_recording, has_data);
  update_record_button (self, is_recording);
  flame_split_set_pane (self->split, get_pane (self, has_data));
  flame_status_bar_set_state (self->status_bar, get_state (self, is_recording, has_data));

  self->owes_focus &= gtk_widget_is_focus (self->search_button);
  if (self->owes_focus && excuse.title == NULL)
    flame_panel_focus_view (self);

  is_paused = flame_panel_is_on (self, "pause");
  flame_live_set_following (self->live, self->is_live && !is_paused);
  if (is_paused)
    flame_document_stop_growing (self->document);
}

void
flame_panel_focus_view (FlamePanel *self)
{
  self->owes_focus = !gtk_widget_grab_focus (gtk_stack_get_visible_child (self->stack));
  if (self->owes_focus)
    gtk_widget_grab_focus (self->search_button);
}
