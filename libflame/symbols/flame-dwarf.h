#pragma once

/* An index of a module's debug data. libdw's own search does not look into namespaces, nor across
 * the units that LTO, dwz and split DWARF make, and it reads a unit anew for each address. */

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "libflame/symbols/flame-symbols.h"

typedef struct _FlameDwarf FlameDwarf;

/* Takes both. @shared is what dwz has moved to another file, or NULL. */
FlameDwarf *flame_dwarf_new (Dwarf *dwarf, Dwarf *shared);
void flame_dwarf_free (FlameDwarf *self);

/* A Dwarf_Die for the function at @address, then one for each that is inlined into the last.
 * May be empty; @self may be NULL. */
GArray *flame_dwarf_find_functions (FlameDwarf *self, guint64 address);

/* The function that is called @name in @near's unit, or else that another unit exports. */
gboolean
flame_dwarf_find_by_name (FlameDwarf *self, Dwarf_Die *near, const char *name, Dwarf_Die *function);

/* The namespace, class or function in which @die is declared. @scope may be @die. */
gboolean flame_dwarf_get_scope (FlameDwarf *self, Dwarf_Die *die, Dwarf_Die *scope);

/* The entry that @die is a copy of, as when it is inlined; or else @die itself. */
Dwarf_Die flame_dwarf_get_origin (Dwarf_Die *die);

/* Of @die or of what it is a copy of; NULL or 0 if neither has it. */
const char *flame_dwarf_get_string (Dwarf_Die *die, guint attribute);
guint64 flame_dwarf_get_number (Dwarf_Die *die, guint attribute);
const char *flame_dwarf_get_file (Dwarf_Die *die);

/* Where the code at @address is in the source, and where the function @inlined is called. */
FlameSourceLine flame_dwarf_find_line (FlameDwarf *self, guint64 address);
FlameSourceLine flame_dwarf_get_call_site (Dwarf_Die *inlined);

/* Steps through the children of @parent. @child must start out as all zeros. */
static inline gboolean
flame_dwarf_next_child (Dwarf_Die *parent, Dwarf_Die *child)
{
  return (child->addr == NULL ? dwarf_child (parent, child) : dwarf_siblingof (child, child)) == 0;
}
