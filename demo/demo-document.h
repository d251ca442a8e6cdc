#pragma once

#include "demo-filters.h"

#define DEMO_TYPE_DOCUMENT (demo_document_get_type ())

/* A picture and the settings of its filters. Emits "changed" when the result is new. */
G_DECLARE_FINAL_TYPE (DemoDocument, demo_document, DEMO, DOCUMENT, GObject)

void demo_document_take_original (DemoDocument *self, DemoImage *original);
void demo_document_set_settings (DemoDocument *self, const DemoSettings *settings);

/* Black until there is an original. */
const DemoImage *demo_document_get_result (DemoDocument *self);
