/* The data inside the web page. Figures are finished text, and each column comes with its sort
 * order, so that the script computes nothing and cannot disagree with the panel or the command. */

#include "libflame/formats/html/flame-page-data.h"

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-hue.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-stall-tree.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/json/flame-json-quoter.h"

/* In each graph. It keeps the page at a few megabytes. */
#define MAX_FUNCTION_NODES 20000

typedef struct
{
  const FlameLabel *label;
  gboolean is_function;
} Label;

typedef struct
{
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  GArray *labels;               /* the page refers to a name by its index here; the root is 0 */
  GHashTable *label_numbers[2]; /* of scopes, and of functions */
  GPtrArray *profiles;          /* keep the labels alive */
  gboolean needs_comma;
} Page;

typedef struct
{
  const FlameTable *table;
  const FlameRow **rows;
  guint n_rows;
  FlameColumn column;
} Cells;

static const FlameLabel root_label = { .name = FLAME_CAPTION_ROOT, .file = "" };

static const FlameColumn columns[] = {
  FLAME_COLUMN_NAME,          FLAME_COLUMN_CALLS,    FLAME_COLUMN_SELF,
  FLAME_COLUMN_SELF_PER_CALL, FLAME_COLUMN_TOTAL,    FLAME_COLUMN_TOTAL_PER_CALL,
  FLAME_COLUMN_P50,           FLAME_COLUMN_P95,      FLAME_COLUMN_MAX,
  FLAME_COLUMN_CPU,           FLAME_COLUMN_LOCATION,
};

/* @key is NULL for an element of an array, here and below. */
static void
put (Page *self, const char *key, const char *json)
{
  flame_output_text (self->output, self->needs_comma ? "," : "");
  if (key != NULL)
    flame_output_printf (self->output, "\n\"%s\":", key);
  flame_output_text (self->output, json);
  self->needs_comma = TRUE;
}

static void
begin (Page *self, const char *key, const char *bracket)
{
  put (self, key, bracket);
  self->needs_comma = FALSE;
}

static void
end (Page *self, const char *bracket)
{
  flame_output_text (self->output, bracket);
  self->needs_comma = TRUE;
}

/* Writes the array @key by running @statement for each index @i below @n, unless cancelled. */
#define PUT_ARRAY(self, key, i, n, statement)         \
  G_STMT_START                                        \
  {                                                   \
    begin (self, key, "[");                           \
    if (flame_output_progress ((self)->output, 0, 0)) \
      for (guint i = 0; (i) < (n); (i)++)             \
        (statement);                                  \
    end (self, "]");                                  \
  }                                                   \
  G_STMT_END

static void
put_int (Page *self, const char *key, gint64 value)
{
  put (self, key, "");
  flame_output_int (self->output, value);
}

static void
take_text (Page *self, const char *key, char *text)
{
  put (self, key, flame_json_quote (self->quoter, text));
  g_free (text);
}

static void
put_duration (Page *self, gint64 duration_ns)
{
  take_text (self, NULL, flame_format_duration (duration_ns));
}

/* Only the FLAME_FUNCTION of @name counts. */
static void
put_label (Page *self, const char *key, const FlameLabel *label, guint32 name)
{
  Label entry = { label, name >= FLAME_FUNCTION };
  GHashTable *numbers = self->label_numbers[entry.is_function];
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, label->name));

  if (label == &root_label)
    number = 0;
  else if (number == 0)
    {
      number = self->labels->len;
      g_array_append_val (self->labels, entry);
      g_hash_table_insert (numbers, (gpointer) label->name, GUINT_TO_POINTER (number));
    }

  put_int (self, key, number);
}

/* The total that a function must exceed to be among the MAX_FUNCTION_NODES heaviest, or 0. */
static gint64
find_cutoff (const FlameTree *tree)
{
  g_autofree gint64 *totals_ns = g_new (gint64, tree->n_nodes);
  gsize n = 0;

  for (guint i = 1; i < tree->n_nodes; i++)
    if (tree->nodes[i].name & FLAME_FUNCTION)
      totals_ns[n++] = tree->nodes[i].total_ns;
  return n > MAX_FUNCTION_NODES ? flame_values_select (totals_ns, n, n - MAX_FUNCTION_NODES - 1)
                                : 0;
}

/* Copies of the nodes that the page gets, in the same order. Of their links, only parents hold. */
static GArray *
choose_nodes (const FlameTree *tree)
{
  GArray *chosen = g_array_new (FALSE, FALSE, sizeof (FlameNode));
  g_autofree guint32 *new_index = g_new0 (guint32, tree->n_nodes);
  gint64 cutoff_ns = find_cutoff (tree);

  for (guint i = 0; i < tree->n_nodes; i++)
    if (!(tree->nodes[i].name & FLAME_FUNCTION) || tree->nodes[i].total_ns > cutoff_ns)
      {
        FlameNode node = tree->nodes[i];

        node.parent = new_index[node.parent];
        new_index[i] = chosen->len;
        g_array_append_val (chosen, node);
      }
  return chosen;
}

static void
put_tree (Page *self, FlameTree *tree)
{
  FlameProfile *profile = tree->profile;
  g_autoptr (GArray) chosen = choose_nodes (tree);
  const FlameNode *nodes = &g_array_index (chosen, FlameNode, 0);
  guint n = chosen->len;

  g_ptr_array_add (self->profiles, g_object_ref (profile));

  begin (self, "tree", "{");
  put (self, "isComplete", n == tree->n_nodes ? "true" : "false");
  PUT_ARRAY (self, "label", i, n,
             put_label (self, NULL, i > 0 ? &profile->labels[nodes[i].label] : &root_label,
                        nodes[i].name));
  PUT_ARRAY (self, "parent", i, n, put_int (self, NULL, nodes[i].parent));
  PUT_ARRAY (self, "offset", i, n, put_int (self, NULL, nodes[i].offset_ns));
  PUT_ARRAY (self, "width", i, n, put_int (self, NULL, nodes[i].total_ns));
  PUT_ARRAY (self, "total", i, n, put_duration (self, nodes[i].total_ns));
  PUT_ARRAY (
      self, "share", i, n,
      take_text (self, NULL, flame_caption_for_share (nodes[i].total_ns, nodes[0].total_ns)));
  PUT_ARRAY (self, "self", i, n, put_duration (self, flame_node_get_self_time (&nodes[i])));
  PUT_ARRAY (self, "calls", i, n,
             take_text (self, NULL, flame_caption_for_calls (profile, nodes[i].n_calls)));
  if (flame_column_applies (FLAME_COLUMN_CPU, profile))
    PUT_ARRAY (self, "cpu", i, n, put_duration (self, nodes[i].cpu_ns));
  end (self, "}");
}

/* To sort downwards the page reads an order backwards, and of equal cells the heavier row should
 * then come first. */
static int
compare_cells (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Cells *cells = user_data;
  guint first = *(const guint *) a;
  guint second = *(const guint *) b;
  int order =
      flame_table_compare (cells->table, cells->rows[first], cells->rows[second], cells->column);

  return order != 0 ? order : FLAME_COMPARE (second, first);
}

static void
put_column (Page *self, Cells cells, guint index)
{
  g_autoptr (GArray) order = g_array_sized_new (FALSE, FALSE, sizeof (guint), cells.n_rows);

  cells.column = columns[index];
  if (!flame_output_progress (self->output, 0, 0) ||
      !flame_column_applies (cells.column, cells.table->tree->profile))
    {
      put (self, NULL, "null");
      return;
    }

  for (guint i = 0; i < cells.n_rows; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_cells, &cells);

  begin (self, NULL, "{");
  put (self, "title", flame_json_quote (self->quoter, flame_column_get_heading (cells.column)));
  PUT_ARRAY (self, "order", i, cells.n_rows, put_int (self, NULL, g_array_index (order, guint, i)));
  if (!flame_column_is_text (cells.column))
    PUT_ARRAY (
        self, "cells", i, cells.n_rows,
        take_text (self, NULL, flame_table_format (cells.table, cells.rows[i], cells.column)));
  end (self, "}");
}

static void
put_table (Page *self, const FlameTable *table, const char *filter)
{
  g_autoptr (GPtrArray) rows = flame_table_list_rows (table, filter, FLAME_COLUMN_TOTAL);
  Cells cells = { table, (const FlameRow **) rows->pdata, rows->len };

  begin (self, "table", "{");
  take_text (self, "filter", flame_text_make_printable (filter != NULL ? filter : ""));
  PUT_ARRAY (self, "label", i, cells.n_rows,
             put_label (self, NULL, cells.rows[i]->label, cells.rows[i]->name));
  PUT_ARRAY (self, "columns", i, G_N_ELEMENTS (columns), put_column (self, cells, i));
  end (self, "}");
}

static void
put_view (Page *self, FlameProfile *profile, FlameShow show, gboolean folds, const char *filter)
{
  g_autoptr (FlameProfile) shown = flame_profile_show (profile, show, folds);
  g_autoptr (FlameTable) table = flame_table_new (shown, NULL);

  begin (self, NULL, "{");
  take_text (self, "show", g_strdup (flame_show_get_id (show)));
  put (self, "folds", folds ? "true" : "false");
  take_text (self, "summary", flame_caption_summarize (table->tree));
  take_text (self, "nothing", g_strdup (flame_caption_for_nothing (shown)));
  put_table (self, table, filter);
  put_tree (self, table->tree);
  end (self, "}");
}

/* What the page's switches can choose from. It opens with the first. */
static void
put_views (Page *self, FlameProfile *profile, const char *filter)
{
  gboolean has_samples = flame_profile_shows_samples (profile);
  gboolean has_scopes =
      flame_profile_shows_scopes (profile) && flame_profile_get_main_thread (profile) != NULL;
  FlameShow show = profile->show;

  if (show == FLAME_SHOW_BOTH && !has_samples)
    show = FLAME_SHOW_SCOPES;

  begin (self, "views", "[");
  put_view (self, profile, show, has_samples && profile->folds_libraries, filter);
  if (has_samples)
    put_view (self, profile, show, !profile->folds_libraries, filter);
  if (has_samples && has_scopes)
    {
      put_view (self, profile, FLAME_SHOW_SCOPES, FALSE, filter);
      put_view (self, profile, FLAME_SHOW_SAMPLES, FALSE, filter);
      put_view (self, profile, FLAME_SHOW_SAMPLES, TRUE, filter);
    }
  end (self, "]");
}

static char *
describe_place (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree char *start = flame_format_duration (culprit->stall->event.start_ns);
  const FlameProcess *process = flame_profile_find_process (profile, culprit->thread->info.pid);
  g_autofree char *when = culprit->stall == culprit->thread->startup
                              ? g_strdup ("the start-up")
                              : g_strdup_printf ("at %s", start);

  if (process->is_main)
    return g_steal_pointer (&when);
  return g_strdup_printf ("%s in worker %" G_GINT64_FORMAT, when, process->pid);
}

static void
put_stall (Page *self, FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree char *description = flame_culprit_describe (profile, culprit);
  g_autoptr (FlameTree) tree = flame_tree_new_for_stall (profile, culprit);
  GArray *path = culprit->main.path;

  begin (self, NULL, "{");
  take_text (self, "description", flame_text_make_printable (description));
  take_text (self, "place", describe_place (profile, culprit));
  put_tree (self, tree);
  if (path->len > 0)
    put_label (self, "culprit", &profile->labels[g_array_index (path, guint32, path->len - 1)], 0);
  end (self, "}");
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
put_location (Page *self, const FlameLabel *label)
{
  g_autofree char *location = flame_label_format_location (label);

  take_text (self, NULL, flame_text_make_printable (location));
}

static void
put_labels (Page *self)
{
  const Label *labels = &g_array_index (self->labels, Label, 0);
  guint n = self->labels->len;

  begin (self, "labels", "{");
  PUT_ARRAY (self, "name", i, n,
             take_text (self, NULL, flame_caption_for_name (labels[i].label->name)));
  PUT_ARRAY (self, "location", i, n, put_location (self, labels[i].label));
  PUT_ARRAY (self, "sampled", i, n, put_int (self, NULL, labels[i].is_function));
  PUT_ARRAY (self, "hue", i, n, put_int (self, NULL, flame_name_get_hue (labels[i].label->name)));
  end (self, "}");
}

void
flame_page_data_write (FlameProfile *profile, const char *filter, FlameOutput *output)
{
  g_autoptr (GArray) culprits = flame_stalls_list (profile);
  g_autoptr (GArray) startups = flame_startups_list (profile);
  g_auto (GStrv) notes = flame_profile_get_notes (profile);
  g_autoptr (FlameJsonQuoter) quoter = flame_json_quoter_new (profile, FLAME_JSON_IN_HTML);
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (Label));
  g_autoptr (GHashTable) scopes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) functions = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (g_object_unref);
  guint n_notes = g_strv_length (notes);
  Page page = { output, quoter, labels, { scopes, functions }, profiles };

  g_array_append_val (labels, ((Label){ &root_label }));

  begin (&page, NULL, "{");
  take_text (&page, "stallSummary", summarize_stalls (profile, culprits->len));
  put_int (&page, "stallCount", flame_stalls_count (profile, NULL));
  put_views (&page, profile, filter);
  PUT_ARRAY (&page, "stalls", i, culprits->len,
             put_stall (&page, profile, &g_array_index (culprits, FlameCulprit, i)));
  PUT_ARRAY (&page, "startups", i, startups->len,
             put_stall (&page, profile, &g_array_index (startups, FlameCulprit, i)));
  PUT_ARRAY (&page, "notes", i, n_notes,
             take_text (&page, NULL, flame_text_make_printable (notes[i])));
  put_labels (&page);
  end (&page, "}");
}
