#pragma once

#include "libflame/model/flame-builder.h"

/* One thread's scopes from text such as "open 0 20.4 { read 2.1 9.7 { } parse 12 18 }": a name
 * with no spaces, a start and an end in milliseconds, and any children in braces. Scopes no longer
 * than @min_duration_ns are only counted. The process is 100, "test"; the thread is 100, "main". */
FlameProfile *flame_test_profile_new (const char *scopes, gint64 min_duration_ns);

/* The same for a thread of your own. */
void flame_test_add_scopes (FlameBuilder *builder, FlameThreadBuilder *thread, const char *scopes);

/* Adds a sample to the timeline and to the totals. @where is as "open;parse: main;parse|lex@a.c":
 * the open scopes, and the stack, with any "|" after the function in which the last scope began.
 * A function may have a file, and is in a system library if its name begins with "g_". */
void flame_test_add_sample (FlameBuilder *builder,
                            FlameThreadBuilder *thread,
                            gint64 time_ns,
                            gint64 weight_ns,
                            FlameSampleState state,
                            const char *where);

/* Small, with some of everything: workers, threads, recursion, awkward names, CPU time, short and
 * cut scopes, every kind of track, stalls with samples. */
FlameProfile *flame_test_profile_new_random (guint32 seed);

typedef enum
{
  FLAME_TEST_SHAPE_TYPICAL, /* up to 8 deep, 40 names */
  FLAME_TEST_SHAPE_WIDE,    /* side by side, 10 names */
  FLAME_TEST_SHAPE_DEEP,    /* each inside the last, 10 names */
  FLAME_TEST_SHAPE_NAMES,   /* side by side, each with its own name */
} FlameTestShape;

/* Exactly @n_scopes scopes in one thread, all in the timeline. */
FlameProfile *flame_test_profile_new_large (FlameTestShape shape, guint n_scopes);
