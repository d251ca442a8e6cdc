/* V8's CPU profiles: a tree of nodes, each a function under its callers, and for each sample the id
 * of a node and the microseconds since the sample before. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/io/flame-number.h"

#define MICROSECOND_DECIMALS 3

typedef struct
{
  gint64 id;
  gint64 n_hits;
  guint32 parent; /* 0 for none */
  guint32 frame;  /* 0 if the node was only referred to */
  guint32 stack;  /* once it is needed */
  guint32 depth;
  gboolean is_root;
  gboolean is_idle;
} Node;

typedef struct
{
  FlameImport *import;
  FlameJsonReader *json;
  guint32 thread;
  FlamePool *nodes;
  GArray *sampled;   /* guint32 nodes; 0 for one that cannot be read */
  GArray *deltas_ns; /* gint64; FLAME_NO_TIME for one that cannot be read */
  gint64 start_ns;
  gint64 end_ns;
} Reader;

static Node *
get_node (Reader *self, guint32 node)
{
  return flame_pool_get (self->nodes, node);
}

/* Returns 0 if the value is no id. */
static guint32
read_reference (Reader *self)
{
  gint64 id;

  return flame_json_fixed (self->json, 0, &id) ? flame_pool_intern (self->nodes, &id) : 0;
}

static void
read_references (Reader *self, GArray *nodes)
{
  if (flame_json_enter (self->json, FLAME_JSON_ARRAY))
    while (flame_json_element (self->json) &&
           flame_import_check_samples (self->import, nodes->len + 1))
      g_array_append_vals (nodes, &(guint32){ read_reference (self) }, 1);
}

static void
read_deltas (Reader *self)
{
  if (flame_json_enter (self->json, FLAME_JSON_ARRAY))
    while (flame_json_element (self->json) &&
           flame_import_check_samples (self->import, self->deltas_ns->len + 1))
      {
        gint64 delta_ns = FLAME_NO_TIME;

        flame_json_fixed (self->json, MICROSECOND_DECIMALS, &delta_ns);
        g_array_append_val (self->deltas_ns, delta_ns);
      }
}

/* Views merge by name, so a function without one is called after its place. */
static void
name_anonymous (GString *name, const FlameLabel *label)
{
  if (label->file[0] == '\0')
    g_string_assign (name, "(anonymous)");
  else
    g_string_printf (name, "(anonymous %s:%u)", basename (label->file), label->line);
}

static void
read_call_frame (Reader *self, Node *node)
{
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) url = g_string_new (NULL);
  g_autofree char *path = NULL;
  gint64 line_index = -1;
  FlameLabel label = { 0 };
  FlameSlice member;

  if (!flame_json_enter (self->json, FLAME_JSON_OBJECT))
    return;

  while (flame_json_member (self->json, &member))
    if (flame_slice_is (member, "functionName"))
      flame_json_string (self->json, name);
    else if (flame_slice_is (member, "url"))
      flame_json_string (self->json, url);
    else if (flame_slice_is (member, "lineNumber"))
      flame_json_fixed (self->json, 0, &line_index);
    else
      flame_json_skip (self->json);

  if (g_str_has_prefix (url->str, "file:///"))
    path = g_uri_unescape_string (url->str + strlen ("file://"), NULL);
  label.file = path != NULL ? path : url->str;
  label.line = CLAMP (line_index + 1, 0, G_MAXUINT32);
  label.flags = g_str_has_prefix (url->str, "node:") ? FLAME_LABEL_SYSTEM : 0;
  if (name->len == 0)
    name_anonymous (name, &label);
  label.name = name->str;

  node->is_root = g_str_equal (name->str, "(root)");
  node->is_idle = g_str_equal (name->str, "(idle)");
  node->frame = flame_import_add_frame (self->import, (FlameImportFrame){ label });
}

/* A node names its children or, in some files, its parent. */
static void
read_node (Reader *self)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean is_object = flame_json_enter (self->json, FLAME_JSON_OBJECT);
  Node node = { 0 };
  FlameSlice member;
  guint32 index = 0;

  while (is_object && flame_json_member (self->json, &member))
    if (flame_slice_is (member, "id"))
      index = read_reference (self);
    else if (flame_slice_is (member, "callFrame"))
      read_call_frame (self, &node);
    else if (flame_slice_is (member, "hitCount"))
      flame_json_fixed (self->json, 0, &node.n_hits);
    else if (flame_slice_is (member, "children"))
      read_references (self, children);
    else if (flame_slice_is (member, "parent"))
      node.parent = read_reference (self);
    else
      flame_json_skip (self->json);

  if (index == 0 || node.frame == 0 || get_node (self, index)->frame != 0)
    {
      flame_import_skip_here (self->import);
      return;
    }

  node.id = get_node (self, index)->id;
  node.parent = node.parent ?: get_node (self, index)->parent;
  *get_node (self, index) = node;

  for (guint i = 0; i < children->len; i++)
    if (g_array_index (children, guint32, i) != 0)
      get_node (self, g_array_index (children, guint32, i))->parent = index;
}

/* Gives @index and its callers their stacks. A node that calls itself seems endlessly deep. */
static void
build_stack (Reader *self, guint32 index)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();
  FlameImport *import = self->import;
  const Node *caller = get_node (self, index);

  do
    {
      g_ptr_array_add (pending, (gpointer) caller);
      caller = get_node (self, caller->parent);
      if (caller->is_root || caller->frame == 0)
        caller = get_node (self, 0);
    }
  while (caller->frame != 0 && caller->stack == 0 &&
         flame_input_check_depth (import->input, pending->len));

  for (guint i = pending->len; i-- > 0;)
    {
      Node *node = g_ptr_array_index (pending, i);

      node->stack = flame_builder_add_stack (import->builder, caller->stack, node->frame);
      node->depth = caller->depth + 1;
      caller = node;
    }

  flame_input_check_depth (import->input, caller->depth);
}

/* V8 samples by the clock on the wall, and knows only whether the thread was idle. */
static void
add_sample (Reader *self, guint32 index, gint64 time_ns, gint64 weight_ns)
{
  const Node *node = get_node (self, index);

  if (node->frame == 0)
    flame_import_skip (self->import);
  else if (node->stack == 0 && flame_input_check (self->import->input, NULL))
    build_stack (self, index);

  flame_import_add_sample (
      self->import, self->thread,
      &(FlameSample){ time_ns, weight_ns, .stack = node->stack,
                      .state = node->is_idle ? FLAME_SAMPLE_WAITING : FLAME_SAMPLE_UNKNOWN });
}

/* A sample lasts until the next, and the last until the end. V8 writes some out of order. */
static void
add_timed_samples (Reader *self)
{
  GArray *samples = flame_import_get_thread (self->import, self->thread)->samples;
  gint64 now_ns = self->start_ns;
  gint64 next_ns = self->end_ns;

  for (guint i = 0; i < MAX (self->sampled->len, self->deltas_ns->len); i++)
    {
      gint64 delta_ns = i < MIN (self->sampled->len, self->deltas_ns->len)
                            ? g_array_index (self->deltas_ns, gint64, i)
                            : FLAME_NO_TIME;

      if (delta_ns == FLAME_NO_TIME || ABS (now_ns + delta_ns) > FLAME_MAX_FIXED)
        {
          /* The end of such a file says nothing about its last sample. */
          next_ns = now_ns;
          flame_import_skip (self->import);
          continue;
        }

      now_ns += delta_ns;
      add_sample (self, g_array_index (self->sampled, guint32, i), now_ns, 0);
    }

  flame_samples_sort (samples);
  for (guint i = samples->len; i-- > 0;)
    {
      FlameSample *sample = &g_array_index (samples, FlameSample, i);

      sample->weight_ns = MAX (next_ns - sample->time_ns, 0);
      next_ns = sample->time_ns;
      sample->time_ns += MAX (sample->weight_ns - 1, 0);
    }
}

/* With no list of samples, the hits share the profile's length, or are only counts. */
static FlameWeightUnit
add_hits (Reader *self)
{
  double length_ns = (double) MIN (self->end_ns - self->start_ns, FLAME_MAX_FIXED);
  double n_hits = 0;

  for (guint32 i = 1; i < flame_pool_get_length (self->nodes); i++)
    n_hits += (double) MAX (get_node (self, i)->n_hits, 0);

  for (guint32 i = 1; i < flame_pool_get_length (self->nodes); i++)
    if (get_node (self, i)->n_hits > 0)
      add_sample (self, i, FLAME_NO_TIME,
                  length_ns > 0
                      ? (gint64) ((double) get_node (self, i)->n_hits * length_ns / n_hits)
                      : get_node (self, i)->n_hits);

  return length_ns > 0 ? FLAME_WEIGHT_NS : FLAME_WEIGHT_COUNT;
}

static void
commit (Reader *self)
{
  FlameWeightUnit unit = FLAME_WEIGHT_NS;
  gint64 origin_ns = self->start_ns;

  if (self->deltas_ns->len > 0)
    {
      add_timed_samples (self);
      origin_ns = MIN (origin_ns, flame_import_get_start (self->import));
    }
  else
    unit = add_hits (self);

  flame_builder_get_info (self->import->builder)->duration_ns = self->end_ns - origin_ns;
  flame_import_commit_samples (self->import, origin_ns, unit);
}

static gboolean
detect_cpuprofile (FlameInput *input)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);

  return flame_json_detect_member (input, "timeDeltas") ||
         (flame_json_detect_member (input, "nodes") &&
          memmem (head.data, head.length, "\"callFrame\"", strlen ("\"callFrame\"")) != NULL);
}

static FlameProfile *
read_cpuprofile (FlameInput *input, GError **error)
{
  g_autoptr (FlamePool) nodes = flame_pool_new (sizeof (gint64), sizeof (Node));
  g_autoptr (GArray) sampled = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) deltas_ns = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_auto (FlameImport) import = { 0 };
  Reader reader = { &import, &import.json, 0, nodes, sampled, deltas_ns };
  FlameSlice member;

  flame_import_init_json (&import, input);
  reader.thread = flame_import_add_next_thread (&import, "");

  flame_json_enter (&import.json, FLAME_JSON_OBJECT);
  while (flame_json_member (&import.json, &member))
    if (flame_slice_is (member, "nodes"))
      {
        if (flame_json_enter (&import.json, FLAME_JSON_ARRAY))
          while (flame_json_element (&import.json))
            read_node (&reader);
      }
    else if (flame_slice_is (member, "samples"))
      read_references (&reader, sampled);
    else if (flame_slice_is (member, "timeDeltas"))
      read_deltas (&reader);
    else if (flame_slice_is (member, "startTime"))
      flame_json_fixed (&import.json, MICROSECOND_DECIMALS, &reader.start_ns);
    else if (flame_slice_is (member, "endTime"))
      flame_json_fixed (&import.json, MICROSECOND_DECIMALS, &reader.end_ns);
    else
      flame_json_skip (&import.json);

  if (flame_input_check (input, NULL))
    commit (&reader);
  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_cpuprofile = {
  .id = "cpuprofile",
  .title = N_ ("V8 CPU profile"),
  .detect = detect_cpuprofile,
  .read = read_cpuprofile,
};
