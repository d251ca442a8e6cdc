#pragma once

#include "gtk-viewer/canvas/flame-view.h"
#include "gtk-viewer/views/flame-list.h"

/* A list of sentences under a heading: what the summary and the stalls have in common. */
#define FLAME_TYPE_SENTENCE_VIEW (flame_sentence_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (FlameSentenceView, flame_sentence_view, FLAME, SENTENCE_VIEW, FlameView)

#define FLAME_MAX_SENTENCES 100

/* The strings belong to whoever asked for it. */
typedef struct
{
  char *text;
  char *detail;           /* a dim line below it; may be NULL */
  const FlamePart *cause; /* whose name is set in bold; may be NULL */
  double weight;          /* beside the first row, from 0 to 1 */
  gboolean is_note;
} FlameSentence;

struct _FlameSentenceViewClass
{
  FlameViewClass parent_class;

  const char *title; /* of the list, for screen readers; not yet translated */

  FlameSentence (*describe) (FlameSentenceView *self, FlameDigest *digest, guint position);
  void (*activate) (FlameSentenceView *self, FlameDigest *digest, guint position);
};

/* For a subclass's update(). @heading may be NULL. */
void flame_sentence_view_refill (gpointer self, const char *heading, guint n_rows, gboolean is_new);

/* Puts @button at the end of the heading. */
void flame_sentence_view_add_button (gpointer self, GtkWidget *button);

guint flame_sentence_view_get_cursor (gpointer self);
