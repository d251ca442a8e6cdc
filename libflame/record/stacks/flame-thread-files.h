#pragma once

/* What /proc tells the watcher of this process's threads. Nothing here allocates. /proc may be that
 * of another pid namespace, so a thread has a second id, which names its directory there. */

#include <glib.h>

/* A thread that is asleep in the kernel. */
typedef struct
{
  long call; /* -1 if it is in none, as in a page fault */
  guintptr arguments[6];
  guintptr stack_pointer;
  guintptr program_counter;
} FlameSleep;

typedef enum
{
  FLAME_THREAD_UNKNOWN,
  FLAME_THREAD_AWAKE,
  FLAME_THREAD_ASLEEP,
} FlameThreadState;

/* With @may_keep, it opens what it can now, before the program may have made that impossible. */
void flame_thread_files_init (gboolean may_keep);

void flame_thread_files_list (void (*func) (GPid tid, GPid directory));

/* The directory of a thread, or 0. */
GPid flame_thread_files_find (GPid tid);

/* The text of a thread's file, which holds until the next call; "" if it cannot be read. */
const char *flame_thread_files_read (GPid directory, const char *name);

const char *flame_thread_files_read_status (GPid directory);

/* The watcher's own file "status". Reading it takes one system call, of the commonest kind. */
const char *flame_thread_files_read_own_status (void);

FlameThreadState flame_thread_files_read_sleep (GPid directory, FlameSleep *sleep);

/* Reads memory that may not be there, and gives how much was. */
gsize flame_thread_files_read_memory (guintptr address, gpointer buffer, gsize size);
