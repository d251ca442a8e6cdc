#pragma once

#include "libflame/capture/flame-session.h"
#include "libflame/flame-profile.h"

/* Makes profiles of all the processes in a session. It never waits for any of them. */
typedef struct _FlameCollector FlameCollector;

FlameCollector *flame_collector_new (FlameSession *session);
void flame_collector_free (FlameCollector *self);

/* @own may be NULL. */
FlameProfile *flame_collector_collect (FlameCollector *self, const FlameOwnCapture *own);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameCollector, flame_collector_free)
