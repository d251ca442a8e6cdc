/* Keeps the picture, and filters it anew when a setting changes. */

#include "demo-document.h"

#include <libflame/flame.h>

struct _DemoDocument
{
  GObject parent_instance;

  DemoImage *original;
  DemoImage *result;
  DemoSettings settings;
};

G_DEFINE_FINAL_TYPE (DemoDocument, demo_document, G_TYPE_OBJECT)

static guint changed_signal;

static void
emit_changed (DemoDocument *self)
{
  FLAME_PROFILE_SIGNAL ("changed");

  g_signal_emit (self, changed_signal, 0);
}

static void
develop (DemoDocument *self)
{
  if (self->original == NULL)
    return;

  *self->result = *self->original;
  demo_apply_filters (self->result, &self->settings);
  emit_changed (self);
}

void
demo_document_take_original (DemoDocument *self, DemoImage *original)
{
  g_free (self->original);
  self->original = original;
  develop (self);
}

void
demo_document_set_settings (DemoDocument *self, const DemoSettings *settings)
{
  self->settings = *settings;
  develop (self);
}

const DemoImage *
demo_document_get_result (DemoDocument *self)
{
  return self->result;
}

static void
demo_document_finalize (GObject *object)
{
  DemoDocument *self = DEMO_DOCUMENT (object);

  g_free (self->original);
  g_free (self->result);

  G_OBJECT_CLASS (demo_document_parent_class)->finalize (object);
}

static void
demo_document_class_init (DemoDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = demo_document_finalize;

  changed_signal = g_signal_new ("changed", DEMO_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
demo_document_init (DemoDocument *self)
{
  self->result = g_new0 (DemoImage, 1);
}
