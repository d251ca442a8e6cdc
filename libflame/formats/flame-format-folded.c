/* Folded stacks: a line for each call path, as "outer;inner 1234", with its self time. */

#include <glib/gi18n-lib.h>

#include "libflame/base/flame-units.h"
#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-lines.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/io/flame-number.h"
#include "libflame/formats/io/flame-output.h"

#define MICROSECOND_DECIMALS 3
#define BYTE_ORDER_MARK 0xfeff
#define NO_STACKS "# no stacks"

/* Added to an ASCII character, this gives its full-width form. */
#define FULLWIDTH_OFFSET 0xfee0

/* The format has no escapes, so a character that would break a line becomes a similar one. */
static void
append_frame (GString *stack, const char *name)
{
  gboolean is_first = stack->len == 0;

  if (!is_first)
    g_string_append_c (stack, ';');

  if (name[strspn (name, " ")] == '\0')
    name = FLAME_NAME_UNNAMED;
  else if (is_first)
    name += strspn (name, " ");

  /* A line must look like neither a comment nor JSON. */
  if (is_first && (*name == '#' || flame_json_begins ((FlameSlice){ name, strlen (name) })))
    g_string_append_unichar (stack, FULLWIDTH_OFFSET + *name++);

  for (const char *c = name; *c != '\0'; c = g_utf8_next_char (c))
    if (*c == ';')
      g_string_append_c (stack, ':');
    else if (g_unichar_iscntrl (g_utf8_get_char (c)) || g_utf8_get_char (c) == BYTE_ORDER_MARK)
      g_string_append (stack, "\uFFFD");
    else
      g_string_append_len (stack, c, g_utf8_next_char (c) - c);
}

/* flamegraph.pl takes "frame 2 500" for a line with two weights, unless two spaces part them. */
static gboolean
ends_like_weight (const GString *stack)
{
  gsize end = stack->len;

  while (end > 0 && (g_ascii_isdigit (stack->str[end - 1]) || stack->str[end - 1] == '.'))
    end--;
  return end > 0 && end < stack->len && stack->str[end - 1] == ' ';
}

static gboolean
write_line (FlameOutput *output, const GString *stack, gint64 self_ns)
{
  gint64 self_us = flame_add_saturating (self_ns, FLAME_NS_PER_US / 2) / FLAME_NS_PER_US;

  if (self_us <= 0)
    return FALSE;

  flame_output_write (output, stack->str, stack->len);
  flame_output_text (output, ends_like_weight (stack) ? "  " : " ");
  flame_output_int (output, self_us);
  flame_output_text (output, "\n");
  return TRUE;
}

static void
write_folded (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_autoptr (GString) stack = g_string_new (NULL);
  g_autofree gsize *lengths = g_new0 (gsize, tree->max_depth + 1);
  gboolean has_lines = FALSE;
  gsize n_done = 0;

  for (guint32 i = flame_tree_get_next (tree, 0);
       i != 0 && flame_output_progress (output, n_done++, tree->n_nodes);
       i = flame_tree_get_next (tree, i))
    {
      const FlameNode *node = &tree->nodes[i];

      g_string_truncate (stack, lengths[node->depth - 1]);
      append_frame (stack, profile->labels[node->label].name);
      lengths[node->depth] = stack->len;
      has_lines |= write_line (output, stack, node->self_ns);
    }

  /* An empty file would look like a failed export. */
  if (!has_lines)
    flame_output_text (output, NO_STACKS "\n");
}

static gboolean
is_ignored (FlameSlice line)
{
  return line.length == 0 || line.data[0] == '#';
}

/* A weight that is too large becomes G_MAXINT64: the file is then refused, not read without it. */
static gboolean
parse_weight (FlameSlice text, gint64 *weight_ns)
{
  double weight;

  if (flame_slice_to_fixed (text, MICROSECOND_DECIMALS, weight_ns))
    return *weight_ns >= 0;

  *weight_ns = G_MAXINT64;
  return flame_slice_to_double (text, &weight) && weight > 0;
}

static gboolean
split_line (FlameSlice line, FlameSlice *stack, gint64 *weight_ns)
{
  gsize start = line.length;

  while (start > 0 && !g_ascii_isspace (line.data[start - 1]))
    start--;

  *stack = flame_slice_trim ((FlameSlice){ line.data, start });
  return stack->length > 0 &&
         parse_weight ((FlameSlice){ line.data + start, line.length - start }, weight_ns);
}

/* Almost any text has some line that ends in a number, so a fair share of the lines must do so. */
static gboolean
detect_folded (FlameInput *input)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);
  gboolean is_whole = head.length < FLAME_HEAD_SIZE;
  gsize n_good = 0;
  gsize n_bad = 0;
  gboolean has_nested = FALSE;

  while (head.length > 0)
    {
      FlameSlice line, stack;
      gboolean is_cut = !flame_slice_take_line (&head, &line) && !is_whole;
      gint64 weight_ns;

      line = flame_slice_trim (line);
      if (is_ignored (line))
        n_good += flame_slice_is (line, NO_STACKS) || (is_cut && n_bad == 0);
      else if (is_cut)
        n_good += memchr (line.data, ';', line.length) != NULL;
      else if (split_line (line, &stack, &weight_ns))
        {
          has_nested |= memchr (stack.data, ';', stack.length) != NULL;
          n_good++;
        }
      else
        n_bad++;
    }

  return n_good > 0 && n_bad <= n_good * (has_nested ? 4 : 1);
}

/* Takes off the first weight of a differential line, "stack 1000 3000", if @stack ends in one. */
static gboolean
drop_first_weight (FlameSlice line, FlameSlice *stack)
{
  gsize end = stack->length;
  gint64 weight_ns;

  return !g_ascii_isspace (line.data[end + 1]) && split_line (*stack, stack, &weight_ns);
}

/* A name may end in a number, but hardly those of all lines. */
static gboolean
is_differential (FlameInput *input)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);
  gboolean is_whole = head.length < FLAME_HEAD_SIZE;
  gboolean has_lines = FALSE;
  FlameSlice line, stack;
  gint64 weight_ns;

  while (head.length > 0 && (flame_slice_take_line (&head, &line) || is_whole))
    {
      line = flame_slice_trim (line);
      if (is_ignored (line) || !split_line (line, &stack, &weight_ns))
        continue;
      if (!drop_first_weight (line, &stack))
        return FALSE;
      has_lines = TRUE;
    }

  return has_lines;
}

/* Like strsep(), but the semicolon in Rust's type of an array, as in "[u8; 32]", parts nothing. */
static char *
take_frame (char **rest)
{
  char *name = *rest;
  char *at = name;
  gsize n_open = 0;

  if (name == NULL)
    return NULL;

  for (; *(at += strcspn (at, "[];")) != '\0'; at++)
    if (*at == '[')
      n_open++;
    else if (*at == ']')
      n_open -= n_open > 0;
    else if (n_open == 0 || at[1] != ' ' || at[1 + strcspn (at + 1, "];")] != ']')
      break;

  *rest = *at != '\0' ? at + 1 : NULL;
  *at = '\0';
  return name;
}

/* Returns 0 for nothing but semicolons. */
static guint32
add_stack (FlameImport *import, FlameSlice text, GString *scratch)
{
  guint32 stack = 0;
  char *rest, *name;
  gsize depth = 0;

  flame_slice_append_to (text, g_string_truncate (scratch, 0));
  for (rest = scratch->str; (name = take_frame (&rest)) != NULL;)
    if (*name != '\0' && flame_input_check_depth (import->input, ++depth))
      stack = flame_builder_add_named_stack (
          import->builder, stack, flame_builder_add_label (import->builder, name, NULL, 0, 0));

  return stack;
}

static FlameProfile *
read_folded (FlameInput *input, GError **error)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_auto (FlameImport) import = { 0 };
  gboolean has_two_weights = is_differential (input);
  guint32 thread;
  FlameSlice line;

  flame_import_init (&import, input);
  flame_builder_get_info (import.builder)->flags = FLAME_PROFILE_SAMPLED | FLAME_PROFILE_COUNTS;
  thread = flame_import_add_next_thread (&import, "");
  if (has_two_weights)
    flame_builder_add_warning (import.builder,
                               _ ("%s has two counts on each line, as a differential file does; "
                                  "read the second, which is the one from after the change"),
                               flame_input_get_name (input));

  for (gsize number = 1; flame_input_read_line (input, number, &line); number++)
    {
      FlameSample sample = { FLAME_NO_TIME };
      FlameSlice stack;

      line = flame_slice_trim (line);
      if (is_ignored (line))
        continue;
      if (split_line (line, &stack, &sample.weight_ns) &&
          (!has_two_weights || drop_first_weight (line, &stack)))
        sample.stack = add_stack (&import, stack, scratch);

      if (sample.stack == 0)
        flame_import_skip_line (&import, number);
      else
        flame_import_add_sample (&import, thread, &sample);
    }

  flame_import_commit_samples (&import, 0, FLAME_WEIGHT_NS);
  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_folded = {
  .id = "folded",
  .title = N_ ("Folded stacks"),
  .suffixes = { ".folded" },
  .detect = detect_folded,
  .read = read_folded,
  .write = write_folded,
};
