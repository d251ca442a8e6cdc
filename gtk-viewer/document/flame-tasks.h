#pragma once

#include <gio/gio.h>

#include "libflame/record/flame-hooks.h"

guint flame_timeout_add (guint interval_ms, GSourceFunc func, gpointer user_data);
GTask *flame_task_new (gpointer source_object,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data);
