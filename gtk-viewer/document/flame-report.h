#pragma once

#include <gtk/gtk.h>

#include "gtk-viewer/document/flame-digest.h"

/* These put text for a bug report on the clipboard of @widget, a part of a panel, which then says
 * so. With no @finding, the first copies the whole summary. */
void
flame_report_copy_finding (GtkWidget *widget, FlameDigest *digest, const FlameFinding *finding);
void flame_report_copy_subject (GtkWidget *widget, FlameDigest *digest);
