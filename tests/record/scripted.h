#pragma once

/* The recorder in this process, on a clock that moves only when a test says so. */

#include "libflame/capture/flame-capture.h"
#include "libflame/flame.h"
#include "libflame/model/flame-profile-private.h"
#include "libflame/record/flame-settings.h"

void scripted_init (int *argc, char ***argv, FlameSettings settings);

/* Each of these tests begins with an empty recording that is running. */
void scripted_add_test (const char *path, GTestFunc func);

void scripted_restart (void);
void scripted_stop (void);
void pass_ms (double ms);

/* One scope of that length. */
void work (const char *name, double ms);

/* The main thread's timeline in milliseconds: "a 0-5 { b 1-3 cut } c 6-8". */
char *describe_timeline (FlameProfile *profile);

/* The sum of the tallies of all paths that end in @name, or of all if that is NULL. */
FlameTally sum_tallies (FlameProfile *profile, const char *name);

/* The events of one kind, lane by lane: "name 1-3, name 2-2". */
char *describe_tracks (FlameProfile *profile, FlameTrackKind kind);

/* Each scope lies in one of its path's parent. */
void assert_scopes_have_parents (FlameProfile *profile);

#define assert_described(description, expected)            \
  G_STMT_START                                             \
  {                                                        \
    g_autoptr (FlameProfile) collected = flame_collect (); \
    g_autofree char *described = description;              \
                                                           \
    g_assert_cmpstr (described, ==, expected);             \
  }                                                        \
  G_STMT_END

#define assert_timeline(expected) assert_described (describe_timeline (collected), expected)
#define assert_tracks(kind, expected) assert_described (describe_tracks (collected, kind), expected)
