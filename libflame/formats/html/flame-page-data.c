/* Figures go to the page as finished text, and the table with the order of each column, so that the
 * script has nothing to compute and cannot disagree with the panel or the command. */

#include "libflame/formats/html/flame-page-data.h"

#include "libflame/analysis/flame-hue.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-stall-tree.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/json/flame-json-quoter.h"

/* The page knows a name by one number in all its trees, and the root's is 0. */
typedef struct
{
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  GPtrArray *labels;
  GHashTable *label_numbers;
  GPtrArray *trees; /* which own the labels */
} Page;

typedef struct
{
  const FlameTable *table;
  GPtrArray *rows;
  FlameColumn column;
} Cells;

/* Writes one element of an array. */
typedef void (*ItemFunc) (Page *self, gconstpointer items, guint index);

static const FlameLabel root_label = { .name = FLAME_CAPTION_ROOT, .file = "" };

static const struct
{
  FlameColumn column;
  const char *title;
} columns[] = {
  { FLAME_COLUMN_NAME, "Name" },         { FLAME_COLUMN_CALLS, "Calls" },
  { FLAME_COLUMN_SELF, "Self" },         { FLAME_COLUMN_SELF_PER_CALL, "Self/Call" },
  { FLAME_COLUMN_TOTAL, "Total" },       { FLAME_COLUMN_TOTAL_PER_CALL, "Total/Call" },
  { FLAME_COLUMN_P50, "p50" },           { FLAME_COLUMN_P95, "p95" },
  { FLAME_COLUMN_MAX, "Max" },           { FLAME_COLUMN_CPU, "CPU" },
  { FLAME_COLUMN_LOCATION, "Location" },
};

static gboolean
has_column (FlameProfile *profile, FlameColumn column)
{
  guint32 flags = profile->info.flags;

  if (column == FLAME_COLUMN_CPU)
    return (flags & FLAME_PROFILE_CPU_TIME) && !(flags & FLAME_PROFILE_CPU_CLOCK);

  return !(flags & FLAME_PROFILE_SAMPLED) || flame_column_is_text (column) ||
         column == FLAME_COLUMN_SELF || column == FLAME_COLUMN_TOTAL;
}

static void
write_array (Page *self, const char *key, ItemFunc write_item, gconstpointer items, guint n_items)
{
  flame_output_printf (self->output, "\"%s\":[", key);
  for (guint i = 0; i < n_items; i++)
    {
      if (i > 0)
        flame_output_text (self->output, ",");
      write_item (self, items, i);
    }
  flame_output_text (self->output, "]");
}

static void
write_next_array (Page *self, const char *key, ItemFunc func, gconstpointer items, guint n_items)
{
  flame_output_text (self->output, ",\n");
  if (flame_output_progress (self->output, 0, 0))
    write_array (self, key, func, items, n_items);
}

static void
take_text (Page *self, char *text)
{
  flame_output_text (self->output, flame_json_quote (self->quoter, text));
  g_free (text);
}

static void
take_member (Page *self, const char *key, char *text)
{
  flame_output_printf (self->output, "\"%s\":", key);
  take_text (self, text);
  flame_output_text (self->output, ",");
}

static void
write_label_number (Page *self, const FlameLabel *label)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->label_numbers, label->name));

  if (number == 0)
    {
      number = self->labels->len;
      g_ptr_array_add (self->labels, (gpointer) label);
      g_hash_table_insert (self->label_numbers, (gpointer) label->name, GUINT_TO_POINTER (number));
    }

  flame_output_int (self->output, number);
}

static const FlameNode *
get_node (const FlameTree *tree, guint index)
{
  return &tree->nodes[index];
}

static void
write_node_label (Page *self, gconstpointer items, guint index)
{
  const FlameTree *tree = items;

  if (index == 0)
    flame_output_int (self->output, 0);
  else
    write_label_number (self, &tree->profile->labels[tree->nodes[index].label]);
}

static void
write_parent (Page *self, gconstpointer tree, guint index)
{
  flame_output_int (self->output, get_node (tree, index)->parent);
}

static void
write_offset (Page *self, gconstpointer tree, guint index)
{
  flame_output_int (self->output, get_node (tree, index)->offset_ns);
}

static void
write_width (Page *self, gconstpointer tree, guint index)
{
  flame_output_int (self->output, get_node (tree, index)->total_ns);
}

static void
write_total (Page *self, gconstpointer tree, guint index)
{
  take_text (self, flame_format_duration (get_node (tree, index)->total_ns));
}

static void
write_share (Page *self, gconstpointer tree, guint index)
{
  take_text (self, flame_caption_for_share (get_node (tree, index)->total_ns,
                                            get_node (tree, 0)->total_ns));
}

static void
write_self (Page *self, gconstpointer tree, guint index)
{
  take_text (self, flame_format_duration (get_node (tree, index)->self_ns));
}

static void
write_cpu (Page *self, gconstpointer tree, guint index)
{
  take_text (self, flame_format_duration (get_node (tree, index)->cpu_ns));
}

static void
write_calls (Page *self, gconstpointer items, guint index)
{
  const FlameTree *tree = items;

  take_text (self, flame_caption_for_calls (tree->profile, tree->nodes[index].n_calls));
}

static void
write_tree (Page *self, FlameTree *tree)
{
  g_ptr_array_add (self->trees, flame_tree_ref (tree));

  flame_output_text (self->output, "\"tree\":{");
  write_array (self, "label", write_node_label, tree, tree->n_nodes);
  write_next_array (self, "parent", write_parent, tree, tree->n_nodes);
  write_next_array (self, "offset", write_offset, tree, tree->n_nodes);
  write_next_array (self, "width", write_width, tree, tree->n_nodes);
  write_next_array (self, "total", write_total, tree, tree->n_nodes);
  write_next_array (self, "share", write_share, tree, tree->n_nodes);
  write_next_array (self, "self", write_self, tree, tree->n_nodes);
  write_next_array (self, "calls", write_calls, tree, tree->n_nodes);
  if (has_column (tree->profile, FLAME_COLUMN_CPU))
    write_next_array (self, "cpu", write_cpu, tree, tree->n_nodes);
  flame_output_text (self->output, "}");
}

static const FlameRow *
get_row (const Cells *cells, guint index)
{
  return g_ptr_array_index (cells->rows, index);
}

static void
write_row_label (Page *self, gconstpointer cells, guint index)
{
  write_label_number (self, get_row (cells, index)->label);
}

static void
write_cell (Page *self, gconstpointer items, guint index)
{
  const Cells *cells = items;

  take_text (self, flame_table_format (cells->table, get_row (cells, index), cells->column));
}

static void
write_number (Page *self, gconstpointer numbers, guint index)
{
  flame_output_int (self->output, ((const guint *) numbers)[index]);
}

/* The page reads an order backwards to descend, and the heaviest of equals should then be first. */
static int
compare_cells (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Cells *cells = user_data;
  guint first = *(const guint *) a;
  guint second = *(const guint *) b;
  int order = flame_table_compare (cells->table, get_row (cells, first), get_row (cells, second),
                                   cells->column);

  return order != 0 ? order : (first < second) - (first > second);
}

static void
write_column (Page *self, gconstpointer items, guint index)
{
  Cells cells = *(const Cells *) items;
  guint n_rows = cells.rows->len;
  g_autoptr (GArray) order = g_array_sized_new (FALSE, FALSE, sizeof (guint), n_rows);

  cells.column = columns[index].column;
  if (!flame_output_progress (self->output, 0, 0) ||
      !has_column (cells.table->tree->profile, cells.column))
    {
      flame_output_text (self->output, "null");
      return;
    }

  for (guint i = 0; i < n_rows; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_cells, &cells);

  flame_output_printf (self->output, "{\"title\":\"%s\",", columns[index].title);
  write_array (self, "order", write_number, order->data, n_rows);
  if (!flame_column_is_text (cells.column))
    write_next_array (self, "cells", write_cell, &cells, n_rows);
  flame_output_text (self->output, "}");
}

static void
write_table (Page *self, const FlameTable *table, const char *filter)
{
  g_autoptr (GPtrArray) rows = flame_table_list_rows (table, filter, FLAME_COLUMN_TOTAL);
  Cells cells = { table, rows };

  flame_output_text (self->output, "\"table\":{");
  take_member (self, "filter", flame_text_make_printable (filter != NULL ? filter : ""));
  write_array (self, "label", write_row_label, &cells, rows->len);
  write_next_array (self, "columns", write_column, &cells, G_N_ELEMENTS (columns));
  flame_output_text (self->output, "}");
}

static char *
describe_place (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree char *start = flame_format_duration (culprit->stall->event.start_ns);
  const FlameProcess *process = flame_profile_find_process (profile, culprit->thread->info.pid);

  if (process->is_main)
    return g_strdup_printf ("at %s", start);
  return g_strdup_printf ("at %s in worker %" G_GINT64_FORMAT, start, process->pid);
}

typedef struct
{
  FlameProfile *profile;
  GArray *culprits;
} Stalls;

static void
write_stall (Page *self, gconstpointer items, guint index)
{
  const Stalls *stalls = items;
  const FlameCulprit *culprit = &g_array_index (stalls->culprits, FlameCulprit, index);
  g_autofree char *description = flame_culprit_describe (stalls->profile, culprit);
  g_autoptr (FlameTree) tree = flame_tree_new_for_stall (stalls->profile, culprit);
  GArray *path = culprit->path;

  flame_output_text (self->output, "{");
  take_member (self, "description", flame_text_make_printable (description));
  take_member (self, "place", describe_place (stalls->profile, culprit));
  write_tree (self, tree);

  if (path->len > 0)
    {
      flame_output_text (self->output, ",\"culprit\":");
      write_label_number (self,
                          &stalls->profile->labels[g_array_index (path, guint32, path->len - 1)]);
    }
  flame_output_text (self->output, "}");
}

static char *
summarize_stalls (FlameProfile *profile, guint n_listed)
{
  gint64 stalled_ns;
  gint64 n_stalls = flame_stalls_count (profile, &stalled_ns);
  g_autofree char *count = flame_format_count (n_stalls);
  g_autofree char *total = flame_format_duration (stalled_ns);
  g_autofree char *limit = flame_format_duration (profile->info.stall_ns);

  if (!flame_stalls_were_watched (profile))
    return g_strdup ("No main loop was watched in this profile");
  if (n_stalls == 0)
    return g_strdup_printf ("No stalls: the main loop was never busy for longer than %s", limit);

  return g_strdup_printf ("%s %s, %s in all%s", count, n_stalls == 1 ? "stall" : "stalls", total,
                          n_stalls > n_listed ? "; only the worst were kept" : "");
}

static void
write_note (Page *self, gconstpointer notes, guint index)
{
  take_text (self, flame_text_make_printable (((char *const *) notes)[index]));
}

static const FlameLabel *
get_label (Page *self, guint index)
{
  return g_ptr_array_index (self->labels, index);
}

static void
write_name (Page *self, gconstpointer unused, guint index)
{
  take_text (self, flame_caption_for_name (get_label (self, index)->name));
}

static void
write_location (Page *self, gconstpointer unused, guint index)
{
  g_autofree char *location = flame_label_format_location (get_label (self, index));

  take_text (self, flame_text_make_printable (location));
}

static void
write_hue (Page *self, gconstpointer unused, guint index)
{
  flame_output_int (self->output, flame_name_get_hue (get_label (self, index)->name));
}

void
flame_page_data_write (FlameProfile *profile, const char *filter, FlameOutput *output)
{
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
  g_autoptr (GArray) culprits = flame_stalls_list (profile);
  g_auto (GStrv) notes = flame_profile_get_notes (profile);
  g_autoptr (FlameJsonQuoter) quoter = flame_json_quoter_new (profile, FLAME_JSON_IN_HTML);
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  g_autoptr (GHashTable) label_numbers = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) trees = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_tree_unref);
  Page page = { output, quoter, labels, label_numbers, trees };

  g_ptr_array_add (labels, (gpointer) &root_label);

  flame_output_text (output, "{");
  take_member (&page, "summary", flame_caption_summarize (table->tree));
  take_member (&page, "stallSummary", summarize_stalls (profile, culprits->len));
  write_table (&page, table, filter);
  flame_output_text (output, ",");
  write_tree (&page, table->tree);
  write_next_array (&page, "stalls", write_stall, &(Stalls){ profile, culprits }, culprits->len);
  write_next_array (&page, "notes", write_note, notes, g_strv_length (notes));

  flame_output_text (output, ",\"labels\":{");
  write_array (&page, "name", write_name, NULL, labels->len);
  write_next_array (&page, "location", write_location, NULL, labels->len);
  write_next_array (&page, "hue", write_hue, NULL, labels->len);
  flame_output_text (output, "}}");
}
