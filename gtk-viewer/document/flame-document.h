#pragma once

#include "gtk-viewer/document/flame-digest.h"

/* The one profile and the one selection that all views share.
 *
 * A change to the query is answered on another thread, and "changed" tells of the new digest;
 * "job-started" gives the FlameJob of an answer that the user is waiting for. "selection-changed"
 * follows a change to the selection, and "reveal" asks for it to be shown in the timeline. */
#define FLAME_TYPE_DOCUMENT (flame_document_get_type ())
G_DECLARE_FINAL_TYPE (FlameDocument, flame_document, FLAME, DOCUMENT, GObject)

FlameDocument *flame_document_new (void);

/* While it is not active, no query is answered. */
void flame_document_set_active (FlameDocument *self, gboolean active);

/* Whether the digest is behind the query. */
gboolean flame_document_is_busy (FlameDocument *self);

const FlameQuery *flame_document_get_query (FlameDocument *self);

/* NULL with no profile. Valid until the next "changed". */
FlameDigest *flame_document_get_digest (FlameDocument *self);

/* Starts afresh; @profile may be NULL. */
void flame_document_set_profile (FlameDocument *self, FlameProfile *profile);

/* Keeps the query and the selection if @profile continues the recording that is shown. */
void flame_document_add_collection (FlameDocument *self, FlameProfile *profile, gboolean growing);
void flame_document_stop_growing (FlameDocument *self);

void flame_document_set_baseline (FlameDocument *self, FlameProfile *baseline);
void flame_document_set_threads (FlameDocument *self, const char *processes, const char *thread);
void flame_document_set_range (FlameDocument *self, const FlameRange *range);
void flame_document_set_search (FlameDocument *self, const char *text);
void flame_document_set_bottom_up (FlameDocument *self, gboolean bottom_up);
void flame_document_set_show (FlameDocument *self, FlameShow show, gboolean folds_libraries);
void flame_document_set_sorting (FlameDocument *self, FlameSorting sorting);
void flame_document_set_call_tree (FlameDocument *self, gboolean shows_call_tree);

/* For a node of the digest's graph in the call tree. Its ancestors are opened. */
void flame_document_set_branch (FlameDocument *self, guint32 node, gboolean is_open);

/* Makes the subject of a finding of the digest's summary, or of one of its culprits, and reveals
 * that. Another range, or other threads, close it too. */
void flame_document_open_finding (FlameDocument *self, const FlameFinding *finding);
void flame_document_open_stall (FlameDocument *self, const FlameCulprit *culprit);
void flame_document_close_subject (FlameDocument *self);

/* Selects a name, a node of the digest's graph, or a spot in its timeline. A spot also selects its
 * node, and a node its name. Name 0, FLAME_NO_NODE and an empty spot select nothing. */
void flame_document_select_name (FlameDocument *self, guint32 name);
void flame_document_select_node (FlameDocument *self, guint32 node);
void flame_document_select_spot (FlameDocument *self, FlameSpot spot);

gboolean flame_document_has_selection (FlameDocument *self);
gboolean flame_document_selection_is_node (FlameDocument *self);
guint32 flame_document_get_name (FlameDocument *self);
guint32 flame_document_get_node (FlameDocument *self);
FlameSpot flame_document_get_spot (FlameDocument *self);

/* Selects and asks to show a spot, or the slowest call of a name. */
void flame_document_reveal_spot (FlameDocument *self, FlameSpot spot);
void flame_document_reveal_slowest (FlameDocument *self, guint32 name);
