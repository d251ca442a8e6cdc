#pragma once

#include "gtk-viewer/document/flame-document.h"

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
char *flame_text_to_plain (const FlameText *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameText, flame_text_clear)

void flame_describe_spot (FlameDigest *digest, FlameSpot spot, FlameText *text);
void flame_describe_gap (FlameDigest *digest,
                         const FlameLane *lane,
                         const FlameGap *gap,
                         FlameText *text);
void flame_describe_node (FlameDigest *digest, guint32 index, FlameText *text);

/* Whatever is selected: a spot, a node or a name. */
void flame_describe_selection (FlameDocument *document, FlameText *text);

/* The function or scope that the selection stands for, or NULL. For a stall, that is the innermost
 * of the program's own that has a location. It lasts as long as the digest's profile. */
const FlameLabel *flame_find_selected_label (FlameDocument *document);

/* "Frames"; for a heading, the process or the thread. */
char *flame_describe_lane (const FlameLane *lane);
char *flame_describe_process (const FlameProcess *process);

/* A name from a profile as one line of bounded length. */
char *flame_shorten (const char *text);
char *flame_shorten_to (const char *text, guint n_chars);
