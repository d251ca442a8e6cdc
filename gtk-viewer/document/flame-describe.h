#pragma once

#include "gtk-viewer/document/flame-digest.h"

/* A description of an event, a gap or a node. All members are NULL if there was none. */
typedef struct
{
  char *title;
  char *summary;
  GString *body;  /* lines */
  char *location; /* may be NULL */
} FlameText;

void flame_text_clear (FlameText *self);
char *flame_text_to_markup (const FlameText *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameText, flame_text_clear)

void flame_describe_spot (FlameDigest *digest, FlameSpot spot, FlameText *text);
void flame_describe_gap (FlameDigest *digest,
                         const FlameLane *lane,
                         const FlameGap *gap,
                         FlameText *text);
void flame_describe_node (FlameDigest *digest, guint32 index, FlameText *text);

/* "Frames"; for a heading, the process or the thread. */
char *flame_describe_lane (const FlameLane *lane);
char *flame_describe_process (const FlameProcess *process);

/* A name from a profile as one line of bounded length. */
char *flame_shorten (const char *text);
