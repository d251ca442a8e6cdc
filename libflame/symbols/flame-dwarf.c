/* Indexes a module's DWARF, to find the functions and the line at an address. */

#include "libflame/symbols/flame-dwarf.h"

#include "libflame/base/flame-bisect.h"

/* Damaged data may refer in a circle. */
#define MAX_REFERENCES 16

typedef struct
{
  guint64 start;
  guint64 end;
  Dwarf_Die die;
} Range;

typedef struct
{
  GArray *functions;  /* Range */
  GHashTable *scopes; /* the Dwarf_Die around each function, class and namespace, by its addr */
  GHashTable *names;  /* the Dwarf_Die of each function that is defined here */
} Unit;

struct _FlameDwarf
{
  Dwarf *dwarf;
  Dwarf *shared;
  GArray *ranges;    /* of the units */
  GHashTable *units; /* those that have been read, by their Dwarf_CU */
};

static void
add_ranges (GArray *ranges, Dwarf_Die *die)
{
  Dwarf_Addr base, start, end;

  /* The linker leaves what it has discarded at the address 0 or 1. */
  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0;)
    if (start > 1 && start < end)
      g_array_append_vals (ranges, &(Range){ start, end, *die }, 1);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  const Range *first = a;
  const Range *second = b;

  return (first->start > second->start) - (first->start < second->start);
}

static Dwarf_Die *
find_range (GArray *array, guint64 address)
{
  Range *ranges = (Range *) array->data;
  gsize next = FLAME_BISECT (i, 0, array->len, ranges[i].start > address);

  return next > 0 && address < ranges[next - 1].end ? &ranges[next - 1].die : NULL;
}

static void
unit_free (gpointer data)
{
  Unit *unit = data;

  g_array_unref (unit->functions);
  g_hash_table_unref (unit->scopes);
  g_hash_table_unref (unit->names);
  g_free (unit);
}

FlameDwarf *
flame_dwarf_new (Dwarf *dwarf, Dwarf *shared)
{
  FlameDwarf *self = g_new (FlameDwarf, 1);
  Dwarf_Die root;

  *self = (FlameDwarf){ dwarf, shared, g_array_new (FALSE, FALSE, sizeof (Range)),
                        g_hash_table_new_full (NULL, NULL, NULL, unit_free) };
  if (shared != NULL)
    dwarf_setalt (dwarf, shared);

  /* Not from .debug_aranges, which clang does not write. */
  for (Dwarf_CU *cu = NULL; dwarf_get_units (dwarf, cu, &cu, NULL, NULL, &root, NULL) == 0;)
    add_ranges (self->ranges, &root);
  g_array_sort (self->ranges, compare_starts);
  return self;
}

void
flame_dwarf_free (FlameDwarf *self)
{
  g_hash_table_unref (self->units);
  g_array_unref (self->ranges);
  dwarf_end (self->dwarf);
  dwarf_end (self->shared);
  g_free (self);
}

static gboolean
is_scope (int tag)
{
  return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
         tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type || tag == DW_TAG_module || tag == DW_TAG_lexical_block;
}

static void
add_function (Unit *unit, Dwarf_Die *die)
{
  const char *name = dwarf_diename (die);

  if (dwarf_hasattr (die, DW_AT_declaration))
    return;

  add_ranges (unit->functions, die);
  if (name != NULL)
    g_hash_table_insert (unit->names, (gpointer) name, g_memdup2 (die, sizeof *die));
}

static void
read_unit (Unit *unit, Dwarf_Die *root)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));

  g_array_append_val (parents, *root);
  for (guint i = 0; i < parents->len; i++)
    {
      Dwarf_Die parent = g_array_index (parents, Dwarf_Die, i);

      for (Dwarf_Die child = { NULL }; flame_dwarf_next_child (&parent, &child);)
        {
          if (!is_scope (dwarf_tag (&child)))
            continue;

          g_array_append_val (parents, child);
          if (i > 0)
            g_hash_table_insert (unit->scopes, child.addr, g_memdup2 (&parent, sizeof parent));
          if (dwarf_tag (&child) == DW_TAG_subprogram)
            add_function (unit, &child);
        }
    }

  g_array_sort (unit->functions, compare_starts);
}

static Unit *
ensure_unit (FlameDwarf *self, Dwarf_CU *cu)
{
  Unit *unit = g_hash_table_lookup (self->units, cu);
  Dwarf_Die root, split;
  guint8 type;

  if (unit != NULL)
    return unit;

  unit = g_new (Unit, 1);
  unit->functions = g_array_new (FALSE, FALSE, sizeof (Range));
  unit->scopes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  unit->names = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_hash_table_insert (self->units, cu, unit);

  /* Of split DWARF, the module has only a skeleton. libdw finds the rest, and checks its id. */
  if (dwarf_cu_info (cu, NULL, &type, &root, &split, NULL, NULL, NULL) == 0)
    read_unit (unit, type == DW_UT_skeleton && split.addr != NULL ? &split : &root);
  return unit;
}

static gboolean
follow (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Die target;

  if (dwarf_formref_die (dwarf_attr (die, name, &attribute), &target) == NULL)
    return FALSE;

  *die = target;
  return TRUE;
}

Dwarf_Die
flame_dwarf_get_origin (Dwarf_Die *die)
{
  Dwarf_Die origin = *die;

  for (int i = 0; i < MAX_REFERENCES && follow (&origin, DW_AT_abstract_origin); i++)
    ;
  return origin;
}

/* GCC may split a function in two, and then inline the second part back into the first. Unlike a
 * recursion, that call stands just where the function's name does. */
static gboolean
is_own_part (Dwarf_Die *inlined, Dwarf_Die *caller)
{
  return flame_dwarf_get_origin (inlined).addr == flame_dwarf_get_origin (caller).addr &&
         flame_dwarf_get_number (inlined, DW_AT_call_line) ==
             flame_dwarf_get_number (inlined, DW_AT_decl_line) &&
         flame_dwarf_get_number (inlined, DW_AT_call_column) ==
             flame_dwarf_get_number (inlined, DW_AT_decl_column);
}

static gboolean
descend (Dwarf_Die *die, guint64 address)
{

  for (Dwarf_Die child = { NULL }; flame_dwarf_next_child (die, &child);)
    {
      if (dwarf_tag (&child) != DW_TAG_subprogram && dwarf_haspc (&child, address) > 0)
        {
          *die = child;
          return TRUE;
        }
    }
  return FALSE;
}

GArray *
flame_dwarf_find_functions (FlameDwarf *self, guint64 address)
{
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
  Dwarf_Die *root = self != NULL ? find_range (self->ranges, address) : NULL;
  Dwarf_Die *outermost =
      root != NULL ? find_range (ensure_unit (self, root->cu)->functions, address) : NULL;

  if (outermost == NULL || dwarf_diename (outermost) == NULL)
    return functions;

  g_array_append_val (functions, *outermost);
  for (Dwarf_Die die = *outermost; descend (&die, address);)
    if (dwarf_tag (&die) == DW_TAG_inlined_subroutine && dwarf_diename (&die) != NULL &&
        !is_own_part (&die, &g_array_index (functions, Dwarf_Die, functions->len - 1)))
      g_array_append_val (functions, die);
  return functions;
}

gboolean
flame_dwarf_find_by_name (FlameDwarf *self, Dwarf_Die *near, const char *name, Dwarf_Die *function)
{
  Dwarf_Die *found = g_hash_table_lookup (ensure_unit (self, near->cu)->names, name);

  for (guint i = 0; found == NULL && i < self->ranges->len; i++)
    {
      Dwarf_CU *cu = g_array_index (self->ranges, Range, i).die.cu;

      found = g_hash_table_lookup (ensure_unit (self, cu)->names, name);
      if (found != NULL && !dwarf_hasattr_integrate (found, DW_AT_external))
        found = NULL;
    }

  if (found != NULL)
    *function = *found;
  return found != NULL;
}

gboolean
flame_dwarf_get_scope (FlameDwarf *self, Dwarf_Die *die, Dwarf_Die *scope)
{
  Dwarf_Die declaration = flame_dwarf_get_origin (die);
  Dwarf_Die *found = &declaration;

  for (int i = 0; i < MAX_REFERENCES && follow (&declaration, DW_AT_specification); i++)
    ;

  do
    found = g_hash_table_lookup (ensure_unit (self, found->cu)->scopes, found->addr);
  while (found != NULL && dwarf_tag (found) == DW_TAG_lexical_block);

  if (found != NULL)
    *scope = *found;
  return found != NULL;
}

const char *
flame_dwarf_get_string (Dwarf_Die *die, guint attribute)
{
  return dwarf_formstring (dwarf_attr_integrate (die, attribute, &(Dwarf_Attribute){ 0 }));
}

guint64
flame_dwarf_get_number (Dwarf_Die *die, guint attribute)
{
  Dwarf_Word number = 0;

  dwarf_formudata (dwarf_attr_integrate (die, attribute, &(Dwarf_Attribute){ 0 }), &number);
  return number;
}

/* dwarf_decl_file() of elfutils 0.188 knows neither split units nor file 0, which in DWARF 5 is the
 * unit's own. */
static const char *
get_file (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Files *files;
  Dwarf_Half version;
  Dwarf_Word index;
  Dwarf_Die root;

  if (dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &index) != 0 ||
      dwarf_cu_die (attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) == NULL ||
      (index == 0 && version < 5) || dwarf_getsrcfiles (&root, &files, NULL) != 0)
    return NULL;
  return dwarf_filesrc (files, index, NULL, NULL);
}

const char *
flame_dwarf_get_file (Dwarf_Die *die)
{
  return get_file (die, DW_AT_decl_file);
}

FlameSourceLine
flame_dwarf_find_line (FlameDwarf *self, guint64 address)
{
  Dwarf_Line *row = dwarf_getsrc_die (find_range (self->ranges, address), address);
  int line = 0;

  dwarf_lineno (row, &line);
  return (FlameSourceLine){ dwarf_linesrc (row, NULL, NULL), line };
}

FlameSourceLine
flame_dwarf_get_call_site (Dwarf_Die *inlined)
{
  return (FlameSourceLine){ get_file (inlined, DW_AT_call_file),
                            flame_dwarf_get_number (inlined, DW_AT_call_line) };
}
