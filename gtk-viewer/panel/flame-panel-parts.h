#pragma once

/* The parts around the tabs that follow the document. */

#include "gtk-viewer/canvas/flame-view.h"

#define FLAME_TYPE_DETAILS (flame_details_get_type ())
G_DECLARE_FINAL_TYPE (FlameDetails, flame_details, FLAME, DETAILS, FlameView)

void flame_details_set_shows_source (FlameDetails *self, gboolean shows_source);

/* Whether the selection has callers. The second moves the focus to them, once they are listed. */
gboolean flame_details_has_callers (FlameDetails *self);
void flame_details_go_to_callers (FlameDetails *self);

#define FLAME_TYPE_SOURCE_VIEW (flame_source_view_get_type ())
G_DECLARE_FINAL_TYPE (FlameSourceView, flame_source_view, FLAME, SOURCE_VIEW, FlameView)

#define FLAME_TYPE_SEARCH_BAR (flame_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameSearchBar, flame_search_bar, FLAME, SEARCH_BAR, FlameView)

/* Opening it takes the focus; closing it ends the search. */
void flame_search_bar_set_open (FlameSearchBar *self, gboolean open);

#define FLAME_TYPE_SUBJECT_BAR (flame_subject_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameSubjectBar, flame_subject_bar, FLAME, SUBJECT_BAR, FlameView)

#define FLAME_TYPE_STATUS_BAR (flame_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameStatusBar, flame_status_bar, FLAME, STATUS_BAR, FlameView)

/* What the status line begins with: a string that lasts, or NULL. */
void flame_status_bar_set_state (FlameStatusBar *self, const char *state);

/* The summary has the notes itself. */
void flame_status_bar_set_shows_notes (FlameStatusBar *self, gboolean shows_notes);
