#pragma once

#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/views/flame-list-row.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS

/* A panel in a window. Tearing it down checks that every part of it is finalized. */
typedef struct
{
  GtkWindow *window;
  FlamePanel *panel;
  char *directory;

  guint n_exports;
  GError *export_error; /* of the last */
} Fixture;

typedef void (*FixtureFunc) (Fixture *fixture, gconstpointer data);

void fixture_init_tests (int *argc, char ***argv);
void fixture_add_test (const char *path, FixtureFunc func);
void fixture_set_up (Fixture *fixture, gconstpointer data);
void fixture_tear_down (Fixture *fixture, gconstpointer data);

/* The same, without going from the summary to the timeline, without waiting for the first frame,
 * and without ending the recording. */
void fixture_open (Fixture *fixture);
void fixture_close (Fixture *fixture);

/* With the files in it. */
void remove_directory (const char *directory);

/* Runs the main loop for a moment, and fails once @deadline_us has passed. */
void iterate_until (gint64 deadline_us, const char *condition);

#define WAIT_FOR(condition)                                                               \
  for (gint64 deadline_us = g_get_monotonic_time () + 60 * G_USEC_PER_SEC; !(condition);) \
  iterate_until (deadline_us, G_STRLOC ": " #condition)

/* Waits for the document to be answered and drawn. */
FlameDigest *settle (Fixture *fixture);

/* Takes @profile. */
FlameDigest *show (Fixture *fixture, FlameProfile *profile);

void activate (Fixture *fixture, const char *detailed_action);

/* Asks for an export to @name in the fixture's directory, and returns the path. */
char *export_to (Fixture *fixture, const char *name);

/* The first mapped widget of @type in the panel, or NULL. */
gpointer find_widget (Fixture *fixture, GType type);

/* The row at @position of the list that is showing, once it is up to date; or NULL. */
FlameListRow *find_row (Fixture *fixture, guint position);

/* The first mapped label whose text holds @text, or NULL. */
GtkWidget *find_text (Fixture *fixture, const char *text);

const char *get_selected_name (Fixture *fixture);
const char *get_page (Fixture *fixture);

/* The place of a time and a row of the visible canvas, in its own coordinates. */
graphene_point_t locate (Fixture *fixture, gint64 time_ns, guint row);

/* A scope that is long enough for the timeline. */
void run_scope (const char *name);
