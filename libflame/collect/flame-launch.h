#pragma once

/* Recording another program, for the command. */

#include "libflame/base/flame-shared.h"
#include "libflame/flame-profile.h"

FLAME_SHARED_BEGIN

/* A session that this process owns, and that a command and its children will join. */
typedef struct _FlameLaunch FlameLaunch;

/* With @record, the caller is going to start the recording; without, the program may. */
FlameLaunch *flame_launch_new (gboolean record, GError **error);

/* Removes what the processes have stored, unless flame_launch_keep() was called. */
void flame_launch_free (FlameLaunch *self);
void flame_launch_keep (FlameLaunch *self);

/* Turns the profiler on in @envp, which it takes, and points it to this session. The settings,
 * such as FLAME_PROFILER_BUFFER, are read from the same environment by each process. */
GStrv flame_launch_prepare_environ (FlameLaunch *self, GStrv envp);

void flame_launch_start (FlameLaunch *self);
void flame_launch_set_started (FlameLaunch *self, GPid pid);
void flame_launch_set_ended (FlameLaunch *self, int wait_status);

/* The command has ended, and has left processes running. Whether one of them may be the
 * application, as after a launcher or a daemon's fork, and not just a service that the application
 * started. */
gboolean flame_launch_may_go_on (FlameLaunch *self);

void flame_launch_stop (FlameLaunch *self);

/* NULL, or the directory of the session if something has removed that. */
const char *flame_launch_find_loss (FlameLaunch *self);

/* Has no process if none ever reached the recorder. */
FlameProfile *flame_launch_collect (FlameLaunch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameLaunch, flame_launch_free)

FLAME_SHARED_END
