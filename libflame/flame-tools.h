#pragma once

/* The tools are the private library that makes, reads and writes profiles. The probe loads it only
 * when it has to, and calls it through this table. */

#include "libflame/capture/flame-session.h"
#include "libflame/flame-profile.h"

typedef struct
{
  guint64 magic; /* FLAME_CAPTURE_MAGIC, so that the probe takes no other version's */

  GType (*get_profile_type) (void);
  FlameProfile *(*load) (const char *path, GError **error);
  gboolean (*save) (FlameProfile *profile, const char *path, GError **error);

  /* The absolute path that FLAME_PROFILER_OUTPUT stands for. */
  char *(*choose_output) (const char *pattern);

  /* In private memory if there is no place for it, which is said if @is_first. */
  FlameSession *(*make_session) (gboolean scripted_clock, gboolean is_first);
  void (*remove_session) (FlameSession *session);

  /* @collector is NULL at first, and carries over from one call to the next. With no @session, the
   * profile is empty. */
  FlameProfile *(*collect) (gpointer *collector, FlameSession *session, const FlameOwnCapture *own);
} FlameTools;

extern const FlameTools flame_tools_table __attribute__ ((visibility ("default")));

/* In the probe. If the library is missing, this says so once, and gives stand-ins that fail. */
const FlameTools *flame_tools_get (void);
