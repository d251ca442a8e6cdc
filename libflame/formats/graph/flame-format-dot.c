/* The call graph in Graphviz's language, without the names and calls that weigh too little. */

#include "libflame/formats/graph/flame-dot.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "libflame/analysis/flame-notes.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/flame-registry.h"

#define MAX_NAME_CHARS 80
#define NOTE_WIDTH_CHARS 90

/* Graphviz refuses a quoted string of more than 16,384 bytes, but joins several. */
#define NEXT_STRING "\"\n    + \""

typedef struct
{
  FlameTable *table;
  gint64 total_ns;
  guint n_nodes;    /* the table's first rows, which are the heaviest */
  GPtrArray *edges; /* heaviest first */
  gboolean is_capped;
  GString *text;
} Graph;

static gboolean
is_pruned (const Graph *self, gint64 duration_ns, const FlameDotLimits *limits)
{
  return (double) duration_ns * 100 < (double) self->total_ns * limits->prune_percent;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const FlameEdge *first = *(const FlameEdge *const *) a;
  const FlameEdge *second = *(const FlameEdge *const *) b;

  return FLAME_COMPARE (second->total_ns, first->total_ns);
}

static void
choose_nodes_and_edges (Graph *self, const FlameDotLimits *limits)
{
  const FlameTable *table = self->table;
  guint n_heavy = 0;

  while (n_heavy < table->n_rows && !is_pruned (self, table->rows[n_heavy].total_ns, limits))
    n_heavy++;
  self->n_nodes = MIN (n_heavy, limits->max_nodes);

  for (guint i = 0; i < table->n_edges; i++)
    {
      FlameEdge *edge = &table->edges[i];

      if (MAX (edge->caller, edge->callee) < self->n_nodes &&
          !is_pruned (self, edge->total_ns, limits))
        g_ptr_array_add (self->edges, edge);
    }

  self->is_capped = n_heavy > limits->max_nodes || self->edges->len > limits->max_edges;
  g_ptr_array_sort (self->edges, compare_weights);
  g_ptr_array_set_size (self->edges, MIN (self->edges->len, limits->max_edges));
}

/* Inside quotes, Graphviz gives a meaning to backslashes and to HTML's entities. */
static void
append_escaped (GString *text, const char *caption)
{
  for (; *caption != '\0'; caption++)
    if (*caption == '&')
      g_string_append (text, "&amp;");
    else if (*caption == '"' || *caption == '\\')
      g_string_append_printf (text, "\\%c", *caption);
    else
      g_string_append_c (text, *caption);
}

static void
append_name (GString *text, const char *name)
{
  g_autofree char *caption = flame_caption_for_name (name);
  g_autofree char *shortened = flame_caption_shorten (caption, MAX_NAME_CHARS);

  append_escaped (text, shortened);
}

static void
append_note (GString *text, const char *note)
{
  g_autofree char *caption = flame_caption_for_name (note);
  g_auto (GStrv) lines = flame_caption_wrap (caption, NOTE_WIDTH_CHARS);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_string_append (text, NEXT_STRING "\\n");
      append_escaped (text, lines[i]);
    }
}

static void
append_time (Graph *self, const char *prefix, gint64 duration_ns)
{
  g_autofree char *time = flame_caption_for_time (duration_ns, self->total_ns);

  g_string_append_printf (self->text, "%s%s", prefix, time);
}

static void
append_calls (Graph *self, gint64 n_calls)
{
  g_autofree char *calls = flame_caption_for_calls (self->table->tree->profile, n_calls);

  if (calls[0] != '\0')
    g_string_append_printf (self->text, "\\n%s", calls);
}

/* From 0 to 1. The square root spreads out the light end, where most of a graph is. */
static double
get_heat (const Graph *self, gint64 duration_ns)
{
  return sqrt (MIN ((double) duration_ns / (double) MAX (self->total_ns, 1), 1));
}

static void
append_color (GString *text, const char *attribute, guint32 cold, guint32 hot, double heat)
{
  g_string_append_printf (text, ", %s=\"#", attribute);
  for (int shift = 16; shift >= 0; shift -= 8)
    g_string_append_printf (
        text, "%02lx", lround ((cold >> shift & 0xff) * (1 - heat) + (hot >> shift & 0xff) * heat));
  g_string_append_c (text, '"');
}

static void
append_header (Graph *self, const FlameDotLimits *limits)
{
  FlameProfile *profile = self->table->tree->profile;
  g_autofree char *title = flame_caption_for_profile (profile);
  g_autofree char *summary = flame_caption_summarize (self->table->tree);
  g_auto (GStrv) notes = flame_profile_get_notes (profile);
  char percent[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (self->text, "digraph profile {\n  label=\"");
  append_name (self->text, title);
  append_note (self->text, summary);

  if (self->is_capped)
    g_string_append_printf (self->text,
                            "\\nOnly the heaviest %u of %u names are drawn; a .dot file has more.",
                            self->n_nodes, self->table->n_rows);
  else if (self->n_nodes < self->table->n_rows || self->edges->len < self->table->n_edges)
    g_string_append_printf (self->text, "\\nNames and calls under %s%% of the total are left out.",
                            g_ascii_formatd (percent, sizeof percent, "%g", limits->prune_percent));

  for (guint i = 0; notes[i] != NULL; i++)
    append_note (self->text, notes[i]);

  g_string_append (self->text,
                   "\\n \";\n"
                   "  graph [labelloc=t, fontname=\"sans-serif\", fontsize=12, pad=0.25,"
                   " ranksep=0.35, nslimit=8];\n"
                   "  node [shape=box, style=\"filled,rounded\", penwidth=0, margin=\"0.16,0.1\","
                   " fontname=\"sans-serif\", fontsize=11];\n"
                   "  edge [fontname=\"sans-serif\", fontsize=10, fontcolor=\"#3d3846\","
                   " arrowsize=0.7];\n");
}

static void
append_node (Graph *self, guint index)
{
  const FlameRow *row = &self->table->rows[index];

  g_string_append_printf (self->text, "  n%u [label=\"", index);
  append_name (self->text, row->label->name);
  append_time (self, "\\ntotal ", row->total_ns);
  append_time (self, "\\nself ", row->self_ns);
  append_calls (self, row->n_calls);
  g_string_append_c (self->text, '"');
  if (row->name & FLAME_FUNCTION)
    g_string_append (self->text, ", style=\"filled,dashed\", penwidth=1");
  append_color (self->text, "fillcolor", 0xfff8d6, 0xff7043, get_heat (self, row->total_ns));
  g_string_append (self->text, "];\n");
}

static void
append_edge (Graph *self, const FlameEdge *edge)
{
  double heat = get_heat (self, edge->total_ns);
  char width[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (self->text, "  n%u -> n%u [label=\"", edge->caller, edge->callee);
  append_time (self, "  ", edge->total_ns);
  append_calls (self, edge->n_calls);
  g_string_append_printf (self->text, "\", penwidth=%s",
                          g_ascii_formatd (width, sizeof width, "%.1f", 0.6 + 3 * heat));
  append_color (self->text, "color", 0xb8b0a0, 0xd03810, heat);
  g_string_append (self->text, "];\n");
}

char *
flame_dot_generate (FlameProfile *profile, const FlameDotLimits *limits, FlameOutput *output)
{
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_autoptr (FlameTable) table = flame_table_new_for_tree (tree);
  g_autoptr (GPtrArray) edges = g_ptr_array_new ();
  Graph graph = { table, tree->nodes[0].total_ns, .edges = edges, .text = g_string_new (NULL) };
  gsize n_parts;

  choose_nodes_and_edges (&graph, limits);
  n_parts = graph.n_nodes + edges->len;
  append_header (&graph, limits);

  for (gsize i = 0; i < n_parts && flame_output_progress (output, i, n_parts); i++)
    if (i < graph.n_nodes)
      append_node (&graph, i);
    else
      append_edge (&graph, g_ptr_array_index (edges, i - graph.n_nodes));

  return g_string_free (g_string_append (graph.text, "}\n"), FALSE);
}

static void
dot_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  FlameDotLimits limits = { options->prune_percent, G_MAXINT, G_MAXINT };
  g_autofree char *source = flame_dot_generate (profile, &limits, output);

  flame_output_text (output, source);
}

const FlameFormat flame_format_dot = {
  .id = "dot",
  .title = N_ ("Call graph (Graphviz)"),
  .suffixes = { ".dot", ".gv" },
  .write = dot_write,
};
