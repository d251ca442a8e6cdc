#pragma once

#include "libflame/flame-error.h"
#include "libflame/formats/flame-format.h"
#include "tests/support/flame-test-profile.h"

/* A path in a folder that is the running test's own, and goes when it ends. */
const char *scratch (const char *name);

/* These must succeed. A @size of -1 is that of a string. */
const char *put_file (const char *name, gconstpointer data, gssize size);
char *get_file (const char *path, gsize *size);
const char *save (FlameProfile *profile, const char *name);
FlameProfile *load (const char *path);

/* A file called "input", with " for each ' in @text. */
const char *put_json (const char *text);

/* The patterns are those of g_pattern_match_simple(). A NULL one stands for no warning. */
void assert_matches (const char *text, const char *pattern);
void assert_refused (const char *path, FlameError code, const char *pattern);
void assert_warning (FlameProfile *profile, const char *pattern);

typedef enum
{
  DUMP_IDS = 1 << 0,       /* processes and threads */
  DUMP_LOCATIONS = 1 << 1, /* after each name */
  DUMP_DETAILS = 1 << 2,   /* CPU time and flags */
  DUMP_TRACKS = 1 << 3,    /* and stalls, in a sentence each */
  DUMP_FIGURES = 1 << 4,   /* of the profile and its threads */
  DUMP_TALLIES = 1 << 5,   /* and the insides of stalls */
  DUMP_ALL = (1 << 6) - 1,
} DumpFlags;

/* Each thread's scopes as in "open 0 20.4 { read 2.1 9.7 }", in microseconds, with " | " between
 * threads; and whatever else @flags asks for. */
char *dump (FlameProfile *profile, DumpFlags flags);

/* Loads @path, and compares its dump, with weighted stacks as scopes, and its only warning. */
void assert_loads (const char *path, DumpFlags flags, const char *expected, const char *warning);

/* The totals of each thread's samples, as in "main;parse 250", in microseconds and in the order of
 * the file, with ", " between stacks and " | " between threads. Of @flags, DUMP_IDS counts. */
char *dump_samples (FlameProfile *profile, DumpFlags flags);
void assert_samples (const char *path, DumpFlags flags, const char *expected, const char *warning);
