/* The rows of the Table tab: a digest's figures, and their change against the baseline. */

#include "gtk-viewer/document/flame-table-model.h"

#include <glib/gi18n-lib.h>

#include "gtk-viewer/document/flame-describe.h"
#include "libflame/analysis/flame-diff.h"
#include "libflame/base/flame-units.h"

struct _FlameTableItem
{
  GObject parent_instance;

  FlameDigest *digest;
  FlameChange change;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (FlameTableItem, flame_table_item, G_TYPE_OBJECT)

static void
flame_table_item_finalize (GObject *object)
{
  flame_digest_unref (FLAME_TABLE_ITEM (object)->digest);

  G_OBJECT_CLASS (flame_table_item_parent_class)->finalize (object);
}

static void
flame_table_item_class_init (FlameTableItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = flame_table_item_finalize;

  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
flame_table_item_init (FlameTableItem *self)
{
}

const char *
flame_column_get_title (guint column)
{
  static const char *const added[] = { N_ ("Baseline"), N_ ("Change"), N_ ("Percent") };

  return _ (column < FLAME_N_COLUMNS ? flame_column_get_heading (column)
                                     : added[column - FLAME_N_COLUMNS]);
}

guint32
flame_table_item_get_name (FlameTableItem *self)
{
  return self->change.row != NULL ? self->change.row->label->name_id : 0;
}

char *
flame_table_item_format (FlameTableItem *self, guint column)
{
  const FlameChange *change = &self->change;
  g_autofree char *text = NULL;

  if (column == FLAME_COLUMN_BASELINE)
    return flame_format_duration (change->baseline_total_ns);
  if (column == FLAME_COLUMN_CHANGE)
    return flame_change_format_duration (change->baseline_total_ns, change->total_ns);
  if (column == FLAME_COLUMN_CHANGE_PERCENT)
    return flame_change_format_percent (change->baseline_total_ns, change->total_ns);

  if (change->row != NULL)
    text = flame_table_format (self->digest->table, change->row, column);
  else if (flame_column_is_text (column))
    text = flame_table_format (self->digest->baseline_table, change->baseline_row, column);
  else
    text = flame_figure_format ((FlameFigure){ .kind = FLAME_FIGURE_UNKNOWN }, column);

  return flame_shorten (text);
}

static double
get_change (const FlameChange *change, guint column)
{
  if (column == FLAME_COLUMN_BASELINE)
    return (double) change->baseline_total_ns;
  if (column == FLAME_COLUMN_CHANGE)
    return (double) change->total_ns - (double) change->baseline_total_ns;
  return flame_change_get_strength (change->baseline_total_ns, change->total_ns);
}

int
flame_table_item_compare (FlameTableItem *a, FlameTableItem *b, guint column)
{
  const FlameChange *one = &a->change;
  const FlameChange *other = &b->change;

  if (column >= FLAME_N_COLUMNS)
    {
      double difference = get_change (one, column) - get_change (other, column);

      return (difference > 0) - (difference < 0);
    }

  if (one->row == NULL || other->row == NULL)
    return (one->row != NULL) - (other->row != NULL);
  return flame_table_compare (a->digest->table, one->row, other->row, column);
}

static gboolean
is_found (FlameDigest *digest, const FlameChange *change)
{
  if (digest->matches == NULL)
    return TRUE;
  if (change->row != NULL)
    return flame_matches_has_name (digest->matches, change->row->label->name_id);
  return flame_label_matches (change->label, digest->query.search);
}

static FlameTableItem *
set_item (FlameTableItem *item, FlameDigest *digest, const FlameChange *change)
{
  g_clear_pointer (&item->digest, flame_digest_unref);
  item->digest = flame_digest_ref (digest);
  item->change = *change;
  g_signal_emit (item, changed_signal, 0);
  return item;
}

void
flame_table_items_update (GListStore *items, FlameDigest *digest)
{
  g_autoptr (GArray) changes = NULL;
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);
  guint n_items = g_list_model_get_n_items (G_LIST_MODEL (items));
  guint n_kept = 0;

  if (digest == NULL)
    {
      g_list_store_remove_all (items);
      return;
    }

  changes = flame_diff_tables (digest->baseline_table, digest->table);
  for (guint i = 0; i < changes->len; i++)
    {
      FlameChange *change = &g_array_index (changes, FlameChange, i);

      if (is_found (digest, change))
        g_hash_table_insert (wanted, (gpointer) change->label->name, change);
    }

  /* A growing recording only adds names. From the first that is gone, all are made anew. */
  for (; n_kept < n_items; n_kept++)
    {
      g_autoptr (FlameTableItem) item = g_list_model_get_item (G_LIST_MODEL (items), n_kept);
      gpointer change;

      if (!g_hash_table_steal_extended (wanted, item->change.label->name, NULL, &change))
        break;
      set_item (item, digest, change);
    }

  for (guint i = 0; i < changes->len; i++)
    {
      const FlameChange *change = &g_array_index (changes, FlameChange, i);

      if (g_hash_table_contains (wanted, change->label->name))
        g_ptr_array_add (added,
                         set_item (g_object_new (FLAME_TYPE_TABLE_ITEM, NULL), digest, change));
    }

  if (n_kept < n_items || added->len > 0)
    g_list_store_splice (items, n_kept, n_items - n_kept, added->pdata, added->len);
}
