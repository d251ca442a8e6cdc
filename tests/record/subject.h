#pragma once

/* A program for the tests to run, written against the public API. Its first argument is a scene. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <libflame/flame.h>

typedef struct
{
  const char *name;
  void (*play) (void);
} Scene;

extern const Scene sample_scenes[];
extern const Scene stall_scenes[];
extern const Scene worker_scenes[];
extern char **arguments; /* those after the scene */

/* A scope that sleeps. */
void work (const char *name, int ms);

/* Prints a line with the pid. */
void announce (void);

/* Waits for a line on standard input. */
void await_line (void);
