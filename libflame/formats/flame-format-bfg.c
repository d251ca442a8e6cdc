/* Big Flame Graph JSON: one thread as a tree of lengths, in which nodes with no name fill the gaps.
 * A node is {"stack": [name, "Code: " + name, line, seconds], "sampleCount": seconds, "children"}.
 */

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-measure.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/io/flame-output.h"
#include "libflame/formats/json/flame-json-quoter.h"

#define SECOND_DECIMALS 9
#define STACK_NAME 0
#define STACK_LINE 2
#define STACK_SECONDS 3

static void
open_node (FlameOutput *output, const char *quoted_name, guint32 line, gint64 duration_ns)
{
  flame_output_text (output, "\n{\"stack\":[");
  flame_output_text (output, quoted_name);
  flame_output_text (output, ",\"Code: ");
  flame_output_text (output, quoted_name + 1);
  flame_output_text (output, ",");
  flame_output_int (output, line);
  flame_output_text (output, ",");
  flame_output_decimal (output, duration_ns, SECOND_DECIMALS);
  flame_output_text (output, "],\"sampleCount\":");
  flame_output_decimal (output, duration_ns, SECOND_DECIMALS);
  flame_output_text (output, ",\"children\":[");
}

static void
write_children (FlameProfile *profile,
                const FlameThread *thread,
                FlameJsonQuoter *quoter,
                FlameOutput *output)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
  gboolean follows_sibling = FALSE;
  FlameStep step;

  while (flame_walk_next (walk, &step))
    {
      guint32 label = step.kind == FLAME_STEP_ENTER ? thread->paths[step.scope->id].label : 0;

      if (step.kind != FLAME_STEP_LEAVE)
        {
          flame_output_text (output, follows_sibling ? "," : "");
          open_node (output, flame_json_quote_name (quoter, label), profile->labels[label].line,
                     step.end_ns - step.start_ns);
        }

      follows_sibling = step.kind != FLAME_STEP_ENTER;
      if (follows_sibling)
        flame_output_text (output, "]}");
      else if (!flame_output_count_scope (output, profile))
        return;
    }
}

static gint64
get_root_duration (const FlameThread *thread)
{
  const FlameEvent *first =
      thread != NULL && thread->n_rows > 0 ? flame_series_get (thread->rows[0], 0) : NULL;

  return first != NULL ? flame_series_get_last (thread->rows[0])->end_ns - first->start_ns : 0;
}

static void
write_bfg (FlameProfile *given, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameProfile) profile = flame_profile_lay_out_stacks (given);
  g_autoptr (FlameJsonQuoter) quoter = flame_json_quoter_new (profile, FLAME_JSON_PLAIN);
  const FlameThread *thread = flame_profile_get_main_thread (profile);
  gint64 duration_ns = get_root_duration (thread);

  flame_output_text (output, "{\"c\":{\"callStats\":");
  open_node (output, "\"\"", 0, duration_ns);
  if (thread != NULL)
    write_children (profile, thread, quoter, output);

  /* The viewer expects "sampleIterval" as it is spelt here. */
  flame_output_printf (output, "]},\n\"sampleIterval\":1,\"objectName\":%s,\"runTime\":",
                       flame_json_quote (quoter, flame_profile_get_program (profile)));
  flame_output_decimal (output, duration_ns, SECOND_DECIMALS);
  flame_output_text (output, ",\"totalSamples\":");
  flame_output_decimal (output, duration_ns, SECOND_DECIMALS);
  flame_output_text (output, "},\"version\":\"0.34\"}\n");
}

/* Members come in any order, so nodes are gathered first, each before its children. */
typedef struct
{
  gint64 duration_ns; /* negative until it is read; only the root may stay so */
  guint32 label;
  guint32 depth; /* 0 for the root */
  guint32 parent;

  /* A seam is a place before or after a child where the file has no gap node. The time of the gaps
   * that were too small to be written is shared among the seams. */
  guint32 n_seams;
  gint64 children_ns;
  gboolean follows_seam;
  gboolean ends_in_gap;
} Node;

typedef struct
{
  FlameImport *import;
  GArray *nodes;
  GString *name;
  GString *program;
  guint32 unnamed; /* a label */
} Reader;

static void
read_stack (Reader *self, Node *node)
{
  FlameJsonReader *json = &self->import->json;
  gint64 line = 0;

  if (!flame_json_enter (json, FLAME_JSON_ARRAY))
    return;

  g_string_assign (self->name, FLAME_NAME_UNNAMED);
  for (guint i = 0; flame_json_element (json); i++)
    if (i == STACK_NAME)
      flame_json_string (json, self->name);
    else if (i == STACK_LINE)
      flame_json_fixed (json, 0, &line);
    else if (i == STACK_SECONDS && node->duration_ns < 0)
      flame_json_fixed (json, SECOND_DECIMALS, &node->duration_ns);
    else
      flame_json_skip (json);

  node->label = flame_builder_add_label (self->import->builder, self->name->str, NULL,
                                         self->name->len > 0 ? CLAMP (line, 0, G_MAXUINT32) : 0, 0);
}

static gboolean
enter_node (Reader *self, GArray *open)
{
  Node node = { .duration_ns = -1, .depth = open->len };

  if (!flame_json_enter (&self->import->json, FLAME_JSON_OBJECT))
    {
      flame_import_skip_here (self->import);
      return FALSE;
    }

  node.label = self->unnamed;
  node.parent = open->len > 0 ? g_array_index (open, guint, open->len - 1) : 0;
  g_array_append_val (open, self->nodes->len);
  g_array_append_val (self->nodes, node);
  return TRUE;
}

static void
leave_node (Reader *self, GArray *open)
{
  guint index = g_array_index (open, guint, open->len - 1);

  g_array_set_size (open, open->len - 1);
  if (index > 0 && g_array_index (self->nodes, Node, index).duration_ns < 0)
    {
      /* A node with no length is dropped, and its children with it. */
      g_array_set_size (self->nodes, index);
      flame_import_skip_here (self->import);
    }
}

static void
read_tree (Reader *self)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));
  FlameJsonReader *json = &self->import->json;
  gboolean among_children = FALSE;
  FlameSlice member;

  g_array_set_size (self->nodes, 0);
  enter_node (self, open);

  while (open->len > 0)
    {
      Node *node = &g_array_index (self->nodes, Node, g_array_index (open, guint, open->len - 1));

      if (among_children)
        among_children = flame_json_element (json) && !enter_node (self, open);
      else if (!flame_json_member (json, &member))
        {
          leave_node (self, open);
          among_children = TRUE;
        }
      else if (flame_slice_is (member, "children"))
        among_children = flame_json_enter (json, FLAME_JSON_ARRAY);
      else if (flame_slice_is (member, "stack"))
        read_stack (self, node);
      else if (flame_slice_is (member, "sampleCount"))
        flame_json_fixed (json, SECOND_DECIMALS, &node->duration_ns);
      else
        flame_json_skip (json);
    }
}

static void
read_call_stats (Reader *self)
{
  FlameJsonReader *json = &self->import->json;
  FlameSlice member;

  if (!flame_json_enter (json, FLAME_JSON_OBJECT))
    return;

  while (flame_json_member (json, &member))
    if (flame_slice_is (member, "callStats"))
      read_tree (self);
    else if (flame_slice_is (member, "objectName"))
      flame_json_string (json, self->program);
    else
      flame_json_skip (json);
}

static gboolean
is_gap (const GArray *nodes, guint index)
{
  const Node *node = &g_array_index (nodes, Node, index);

  return node->label == 0 && (index + 1 == nodes->len || node[1].depth <= node->depth);
}

static gint64
get_slack (const Node *node)
{
  return node->duration_ns > node->children_ns ? node->duration_ns - node->children_ns : 0;
}

/* Counts the seams. Returns the minimum duration that the file seems to have been written with. */
static gint64
find_seams (GArray *array, gboolean hides_root)
{
  Node *nodes = &g_array_index (array, Node, 0);
  gboolean has_slack = FALSE;
  gboolean has_short_scope = FALSE;

  nodes[0].ends_in_gap = hides_root;
  for (guint i = 1; i < array->len; i++)
    {
      Node *parent = &nodes[nodes[i].parent];

      nodes[i].follows_seam = !is_gap (array, i) && !parent->ends_in_gap;
      parent->n_seams += nodes[i].follows_seam;
      parent->ends_in_gap = is_gap (array, i);
      flame_accumulate (&parent->children_ns, nodes[i].duration_ns);
    }

  for (guint i = 0; i < array->len; i++)
    if (nodes[i].duration_ns >= 0 && !is_gap (array, i))
      {
        nodes[i].n_seams += !nodes[i].ends_in_gap && !(i == 0 && hides_root);
        has_slack |= get_slack (&nodes[i]) > FLAME_NS_PER_US;
        has_short_scope |= nodes[i].duration_ns <= FLAME_NS_PER_MS;
      }

  return has_slack && !has_short_scope ? FLAME_NS_PER_MS : 0;
}

/* Each node begins where the one before it ends, plus its seam's share of the missing time. */
static void
lay_out (Reader *self)
{
  guint32 thread = flame_import_add_next_thread (self->import, self->program->str);
  g_auto (FlameNest) nest = { self->import,
                              flame_import_get_thread (self->import, thread)->builder };
  const Node *nodes = &g_array_index (self->nodes, Node, 0);
  guint n_hidden_levels = nodes[0].label == 0 || nodes[0].duration_ns < 0 ? 1 : 0;
  gint64 now_ns = 0;

  flame_builder_get_info (self->import->builder)->min_duration_ns =
      find_seams (self->nodes, n_hidden_levels > 0);

  for (guint i = n_hidden_levels; i < self->nodes->len; i++)
    {
      guint depth = nodes[i].depth - n_hidden_levels;
      const Node *parent = &nodes[nodes[i].parent];
      FlameEvent scope = { .id = nodes[i].label };
      gint64 limit_ns;

      if (nest.depth > depth)
        now_ns = flame_nest_leave_until (&nest, depth);
      limit_ns = nest.depth > 0 ? nest.scopes[nest.depth - 1].end_ns : FLAME_MAX_TIME_NS + 1;
      if (nodes[i].follows_seam)
        now_ns = MIN (now_ns + get_slack (parent) / parent->n_seams, limit_ns);

      scope.start_ns = now_ns;
      scope.end_ns = MIN (now_ns + nodes[i].duration_ns, limit_ns);
      if (is_gap (self->nodes, i))
        now_ns = scope.end_ns;
      else if (!flame_nest_enter (&nest, scope))
        return;
    }

  flame_nest_leave_until (&nest, 0);
}

static gboolean
detect_bfg (FlameInput *input)
{
  return flame_json_detect_member (input, "c");
}

static FlameProfile *
read_bfg (FlameInput *input, GError **error)
{
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) program = g_string_new (NULL);
  g_auto (FlameImport) import = { 0 };
  Reader reader = { &import, nodes, name, program };
  FlameSlice member;

  flame_import_init_json (&import, input);
  reader.unnamed = flame_builder_add_label (import.builder, FLAME_NAME_UNNAMED, NULL, 0, 0);

  flame_json_enter (&import.json, FLAME_JSON_OBJECT);
  while (flame_json_member (&import.json, &member))
    if (flame_slice_is (member, "c"))
      read_call_stats (&reader);
    else
      flame_json_skip (&import.json);

  if (nodes->len == 0)
    flame_import_fail_here (&import, _ ("it ends with no tree in “c” → “callStats”"));
  else if (flame_input_check (input, NULL))
    lay_out (&reader);

  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_bfg = {
  .id = "bfg",
  .title = N_ ("Big Flame Graph JSON"),
  .suffixes = { ".bfg.json", ".json" },
  .detect = detect_bfg,
  .read = read_bfg,
  .write = write_bfg,
};
