/* The second step from a stall to its culprit: below its scopes, down the sampled functions. */

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/analysis/flame-trie.h"

/* From a function that runs a loop to its poll(), there are at most this many frames. */
#define MAX_FRAMES_TO_POLL 3

/* Labels, outermost first. */
typedef struct
{
  const guint32 *begin;
  const guint32 *end;
} Stack;

/* The scopes around the samples. */
typedef struct
{
  GHashTable *names; /* without their prefixes */
  const FlameLabel *innermost_located;
  gboolean ends_in_slot;
  gboolean spins;
} Scopes;

typedef struct
{
  guint32 label;
  guint32 parent;
  guint32 heaviest_child;
  gboolean is_system_call; /* a leaf, whose time is also its parent's self time */
  guint32 heaviest_system_call;
  gint64 total_ns;
  gint64 self_ns;
} Function;

static gboolean
is_system (FlameProfile *profile, guint32 label)
{
  return (profile->labels[label].flags & FLAME_LABEL_SYSTEM) != 0;
}

/* As opposed to "libgtk-4.so.1+0x2f00". */
static gboolean
has_symbol (FlameProfile *profile, guint32 label)
{
  return strstr (profile->labels[label].name, "+0x") == NULL;
}

/* Unless it spins, a loop that polls in a stall is on a private context, as in a synchronous D-Bus
 * call. The stall is then the fault of whoever runs that loop. */
static gboolean
is_dispatching (FlameProfile *profile, const guint32 *frame, const guint32 *end, gboolean spins)
{
  const char *name = profile->labels[*frame].name;

  if (g_str_has_prefix (name, "g_main_context_dispatch"))
    return TRUE;
  if (!g_str_equal (name, "g_main_context_iteration") && !g_str_equal (name, "g_main_loop_run"))
    return FALSE;

  for (int i = 1; !spins && i <= MAX_FRAMES_TO_POLL && i < end - frame; i++)
    if (is_system (profile, frame[i]) && g_str_has_suffix (profile->labels[frame[i]].name, "poll"))
      return FALSE;
  return TRUE;
}

static Stack
get_dispatched (FlameProfile *profile, Stack whole, gboolean spins)
{
  Stack stack = { whole.end, whole.end };

  while (stack.begin > whole.begin && !is_dispatching (profile, stack.begin - 1, stack.end, spins))
    stack.begin--;

  /* The entry point lies in the program's file, but is none of its code. */
  if (stack.begin < stack.end && g_str_equal (profile->labels[*stack.begin].name, "_start"))
    stack.begin++;
  return stack;
}

static const char *
get_base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

/* The frame of the function that has @scope in its body, or NULL. A frame has its function's first
 * line, so this is the one that begins last in the scope's file, but not after the scope. */
static const guint32 *
find_holder (FlameProfile *profile, Stack whole, const FlameLabel *scope)
{
  const guint32 *holder = NULL;
  guint32 line = 1;

  for (const guint32 *frame = whole.begin; scope != NULL && frame < whole.end; frame++)
    {
      const FlameLabel *function = &profile->labels[*frame];

      if (function->line >= line && function->line <= scope->line &&
          g_str_equal (get_base_name (function->file), get_base_name (scope->file)))
        {
          holder = frame;
          line = function->line;
        }
    }
  return holder;
}

/* The first frame of @stack that lies inside all of @scopes. The function that holds a scope is
 * around it, and is named only if the application has no frame below. */
static const guint32 *
skip_scopes (FlameProfile *profile, Stack whole, Stack stack, const Scopes *scopes)
{
  const guint32 *holder = find_holder (profile, whole, scopes->innermost_located);
  const guint32 *frame = stack.end;
  gboolean has_application = FALSE;

  for (; frame > stack.begin; frame--)
    {
      if (g_hash_table_contains (scopes->names, profile->labels[frame[-1]].name))
        break;
      if (frame - 1 == holder)
        return has_application ? frame : holder;
      has_application |= !is_system (profile, frame[-1]);
    }
  return frame;
}

static gboolean
calls_handlers (FlameProfile *profile, guint32 label)
{
  static const char *const prefixes[] = { "g_signal_emit", "g_closure_invoke", "g_cclosure_marshal",
                                          "ffi_call" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (profile->labels[label].name, prefixes[i]))
      return TRUE;
  return FALSE;
}

/* The library function that the application called last or, where the application has no frame, the
 * innermost one that has a name. A slot that ends in a tail call leaves no frame either: there, the
 * function of GObject's that calls handlers marks its place. */
static guint32
find_system_call (FlameProfile *profile,
                  Stack stack,
                  gboolean ends_in_slot,
                  gboolean *has_application)
{
  guint32 innermost = 0;
  guint32 outermost = 0;

  *has_application = FALSE;
  for (const guint32 *frame = stack.end; frame > stack.begin && !*has_application;)
    if (!is_system (profile, *--frame) || (ends_in_slot && calls_handlers (profile, *frame)))
      *has_application = TRUE;
    else if (has_symbol (profile, *frame))
      {
        outermost = *frame;
        innermost = innermost != 0 ? innermost : *frame;
      }
  return *has_application ? outermost : innermost;
}

static guint32
add_function (FlameTrie *trie, FlameProfile *profile, guint32 parent, Function function)
{
  guint32 key = profile->labels[function.label].name_id * 2 + function.is_system_call;
  guint32 index = flame_trie_descend (trie, parent, key);
  Function *node = flame_trie_get (trie, index);

  node->label = function.label;
  node->parent = parent;
  node->is_system_call = function.is_system_call;
  flame_accumulate (&node->total_ns, function.total_ns);
  return index;
}

static void
add_stack (FlameTrie *trie,
           FlameProfile *profile,
           const Scopes *scopes,
           Stack whole,
           gint64 weight_ns)
{
  Stack stack = get_dispatched (profile, whole, scopes->spins);
  gboolean has_application;
  guint32 system_call = find_system_call (profile, stack, scopes->ends_in_slot, &has_application);
  gboolean names_system = !has_application && g_hash_table_size (scopes->names) == 0;
  guint32 node = 0;

  /* Most of a spin goes by in the loop itself, but its cause is what keeps being dispatched. */
  if (scopes->spins && !has_application)
    return;

  for (const guint32 *frame = skip_scopes (profile, whole, stack, scopes); frame < stack.end;
       frame++)
    if (!is_system (profile, *frame) ||
        (names_system && (system_call == 0 || has_symbol (profile, *frame))))
      node = add_function (trie, profile, node, (Function){ *frame, .total_ns = weight_ns });

  flame_accumulate (&((Function *) flame_trie_get (trie, node))->self_ns, weight_ns);
  if (system_call != 0 && !names_system)
    add_function (trie, profile, node,
                  (Function){ system_call, .is_system_call = TRUE, .total_ns = weight_ns });
}

static void
descend_by_weight (Function *functions, guint n_functions, FlameCulprit *culprit)
{
  const Function *at = functions;
  const Function *system_call;

  for (guint i = 1; i < n_functions; i++)
    {
      Function *parent = &functions[functions[i].parent];
      guint32 *heaviest =
          functions[i].is_system_call ? &parent->heaviest_system_call : &parent->heaviest_child;

      if (*heaviest == 0 || functions[i].total_ns > functions[*heaviest].total_ns)
        *heaviest = i;
    }

  while (at->heaviest_child != 0 && functions[at->heaviest_child].total_ns >= at->self_ns)
    {
      at = &functions[at->heaviest_child];
      g_array_append_val (culprit->path, at->label);
    }

  system_call = &functions[at->heaviest_system_call];
  if (system_call->total_ns > at->self_ns / 2)
    culprit->system_call = system_call->label;
}

void
flame_blame_functions (FlameProfile *profile, guint32 path, FlameCulprit *culprit)
{
  const FlameStall *stall = culprit->stall;
  g_autoptr (GHashTable) scope_names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (FlameTrie) trie = flame_trie_new (sizeof (Function));
  Scopes scopes = { scope_names, .spins = (stall->event.flags & FLAME_EVENT_SPIN) != 0 };
  guint n_samples;
  const FlameSample *samples =
      flame_thread_find_samples (culprit->thread, &stall->event, &n_samples);

  for (guint i = 0; i < culprit->path->len; i++)
    {
      const FlameLabel *label = &profile->labels[g_array_index (culprit->path, guint32, i)];

      g_hash_table_add (scope_names, (gpointer) flame_name_skip_prefix (label->name));
      scopes.ends_in_slot = g_str_has_prefix (label->name, FLAME_PREFIX_SLOT);
      if (label->line != 0)
        scopes.innermost_located = label;
    }

  for (guint i = 0; i < n_samples; i++)
    if (samples[i].path == path && samples[i].stack != 0 && samples[i].weight_ns > 0)
      {
        g_autoptr (GArray) labels = flame_profile_list_stack (profile, samples[i].stack);
        const guint32 *first = (const guint32 *) labels->data;

        add_stack (trie, profile, &scopes, (Stack){ first, first + labels->len },
                   samples[i].weight_ns);
      }

  descend_by_weight (flame_trie_get (trie, 0), flame_trie_get_length (trie), culprit);
}
