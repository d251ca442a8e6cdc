/* Turns the symbols of C++ and Rust into names that fit on a line, with libiberty's demanglers. */

#include "libflame/symbols/flame-resolver.h"

/* Or else libiberty declares a basename() of its own, which is not glibc's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* A longer name of Rust loses its generic arguments. */
#define MAX_RUST_LENGTH 80

typedef struct demangle_component Component;

/* Clang calls a lambda's class "$_0", "$_1" and so on. */
static void
name_clang_lambda (GString *name)
{
  const char *class = g_strrstr (name->str, "$_");
  guint64 number;

  if (class != NULL && g_ascii_string_to_unsigned (class + 2, 10, 0, G_MAXINT, &number, NULL))
    g_string_append_printf (g_string_truncate (name, class - name->str), "{lambda#%u}",
                            (guint) number + 1);
}

static void
append_part (GString *name, Component *part)
{
  size_t size;
  g_autofree char *text = cplus_demangle_print (DMGL_ANSI, part, 0, &size);
  gboolean is_call = g_strcmp0 (text, "operator()") == 0;

  if (is_call)
    name_clang_lambda (name);
  if (text == NULL || g_str_equal (text, "(anonymous namespace)") ||
      (is_call && g_str_has_suffix (name->str, "}")))
    return;

  if (name->len > 0)
    g_string_append (name, "::");

  if (part->type == DEMANGLE_COMPONENT_LAMBDA)
    g_string_append_printf (name, "{lambda#%d}", part->u.s_unary_num.num + 1);
  else
    g_string_append_len (
        name, text, g_str_has_prefix (text, "operator<") ? strlen (text) : strcspn (text, "<"));
}

/* Only the scopes and the name: no result, parameters, arguments of templates or ABI tags. */
static char *
shorten_cxx (const char *mangled)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();
  g_autofree void *memory = NULL;
  GString *name = g_string_new (NULL);

  g_ptr_array_add (pending, cplus_demangle_v3_components (mangled, DMGL_ANSI, &memory));
  while (pending->len > 0)
    {
      Component *part = g_ptr_array_remove_index (pending, pending->len - 1);

      if (part == NULL)
        continue;

      switch (part->type)
        {
        case DEMANGLE_COMPONENT_QUAL_NAME:
        case DEMANGLE_COMPONENT_LOCAL_NAME:
          g_ptr_array_add (pending, part->u.s_binary.right);
          G_GNUC_FALLTHROUGH;
        case DEMANGLE_COMPONENT_TYPED_NAME:
        case DEMANGLE_COMPONENT_TEMPLATE:
        case DEMANGLE_COMPONENT_TAGGED_NAME:
        case DEMANGLE_COMPONENT_CONST_THIS:
        case DEMANGLE_COMPONENT_VOLATILE_THIS:
        case DEMANGLE_COMPONENT_REFERENCE_THIS:
        case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        case DEMANGLE_COMPONENT_THUNK:
        case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
        case DEMANGLE_COMPONENT_COVARIANT_THUNK:
          g_ptr_array_add (pending, part->u.s_binary.left);
          break;
        default:
          append_part (name, part);
        }
    }

  return g_string_free (name, name->len == 0);
}

/* Generic arguments follow a name or "::". Any other "<" opens a "<Type as Trait>". */
static char *
shorten_rust (const char *full_name)
{
  GString *name = g_string_new (NULL);
  guint depth = 0;
  char last = '\0';

  for (const char *at = full_name; *at != '\0'; last = *at++)
    if (*at == '<' && (depth > 0 || g_ascii_isalnum (last) || last == '_'))
      depth++;
    else if (depth > 0)
      depth -= *at == '>' && last != '-';
    else if (g_str_has_prefix (at, "::<") && !g_str_has_prefix (at, "::<impl "))
      {
        at += strlen ("::");
        depth++;
      }
    else
      g_string_append_c (name, *at);

  return g_string_free (name, FALSE);
}

static gboolean
is_standard (const char *name)
{
  static const char *const prefixes[] = { "std::", "__gnu_cxx::", "core::", "alloc::" };
  const char *trait = strstr (name, " as ");
  guint n_standard = 0;

  /* Anyone may implement a trait of their own for a standard type, and the other way round. */
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    n_standard += g_str_has_prefix (name + (name[0] == '<'), prefixes[i]) +
                  (trait != NULL && g_str_has_prefix (trait + strlen (" as "), prefixes[i]));
  return n_standard == (trait != NULL ? 2 : 1);
}

/* Gives whether it is of Rust. */
static gboolean
demangle (FlameSymbol *symbol)
{
  g_autofree char *full_name = NULL;
  char *name = NULL;
  gboolean is_rust;

  /* Rust first, since its older symbols are also valid ones of C++. */
  if ((is_rust = (full_name = rust_demangle (symbol->name, 0)) != NULL))
    name = strlen (full_name) > MAX_RUST_LENGTH ? shorten_rust (full_name) : g_strdup (full_name);
  else if ((full_name = cplus_demangle_v3 (symbol->name, DMGL_ANSI | DMGL_PARAMS)) != NULL)
    name = shorten_cxx (symbol->name);

  if (name == NULL)
    return FALSE;

  g_free (symbol->name);
  symbol->name = name;
  if (!g_str_equal (name, full_name))
    symbol->full_name = g_steal_pointer (&full_name);
  if (symbol->file == NULL && is_standard (name))
    symbol->flags |= FLAME_LABEL_SYSTEM;
  return is_rust;
}

static void
resolve (gpointer unused, FlameLookup *lookup)
{
  for (guint i = lookup->symbols->len; i-- > 0;)
    {
      FlameSymbol *symbol = &g_array_index (lookup->symbols, FlameSymbol, i);
      gboolean is_rust = flame_name_is_mangled (symbol->name) && demangle (symbol);

      /* In Rust even a "for" loop is several inlined calls of the standard library. */
      if (is_rust && i > 0 && symbol->flags & FLAME_LABEL_SYSTEM)
        g_array_remove_index (lookup->symbols, i);
    }
}

const FlameResolver flame_resolver_demangler = { .resolve = resolve };
