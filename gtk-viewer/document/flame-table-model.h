#pragma once

#include <gio/gio.h>

#include "gtk-viewer/document/flame-digest.h"

/* The columns that a baseline adds follow those of FlameColumn. */
enum
{
  FLAME_COLUMN_BASELINE = FLAME_N_COLUMNS,
  FLAME_COLUMN_CHANGE,
  FLAME_COLUMN_CHANGE_PERCENT,
  FLAME_N_VIEW_COLUMNS,
};

/* A line of the table. It stays the same object while its figures grow, and emits "changed". */
#define FLAME_TYPE_TABLE_ITEM (flame_table_item_get_type ())
G_DECLARE_FINAL_TYPE (FlameTableItem, flame_table_item, FLAME, TABLE_ITEM, GObject)

/* 0 for a name that only the baseline has. */
guint32 flame_table_item_get_name (FlameTableItem *self);
char *flame_table_item_format (FlameTableItem *self, guint column);

/* Ascending. */
int flame_table_item_compare (FlameTableItem *a, FlameTableItem *b, guint column);

/* Makes @items hold the lines of @digest, which may be NULL, that its search finds. Those that it
 * already holds keep their place. */
void flame_table_items_update (GListStore *items, FlameDigest *digest);

const char *flame_column_get_title (guint column);
