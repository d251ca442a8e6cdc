#pragma once

#include <glib.h>

/* A seccomp filter can kill the process for a system call that it does not expect. One that was
 * there at launch, as in a container, was written for any program. One that the program adds was
 * written for that program alone, so the profiler's threads then stop making calls. */

void flame_sandbox_init (void);
gboolean flame_sandbox_was_there_at_launch (void);

/* Whether perf events could be had at launch. Under any filter they are not tried: systemd's kill.
 */
gboolean flame_sandbox_allows_perf (void);

/* Whether a thread has more filters than there were at launch. @status is the text of its file in
 * /proc, or NULL for the calling thread. Once any has, flame_sandbox_has_grown() is TRUE. */
gboolean flame_sandbox_check (const char *status);
gboolean flame_sandbox_has_grown (void);

/* The program is about to add a filter. One for a single thread leaves the profiler's threads free,
 * but not what the profiler does on the program's, which asks flame_sandbox_binds_program(). */
void flame_sandbox_expect_filter (gboolean is_for_all_threads);
gboolean flame_sandbox_binds_program (void);

/* The number after "\nNAME:" in such a text, or 0. Room for the text is this much. */
guint64 flame_status_get (const char *status, const char *key, int base);
#define FLAME_STATUS_SIZE 8192
