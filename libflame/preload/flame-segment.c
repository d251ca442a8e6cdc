/* Finds the loaded segment that holds an address, with libc alone. */

#include "libflame/preload/flame-segment.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define OUR_PREFIX "libflame-"

typedef struct
{
  guintptr address;
  FlameSegment *segment;
} Search;

/* The loader rounds both ends of this range down to a page before it protects it. */
static gboolean
is_protected_after_relocation (const struct dl_phdr_info *object, guintptr address)
{
  guintptr page_mask = ~((guintptr) getpagesize () - 1);

  for (guint i = 0; i < object->dlpi_phnum; i++)
    {
      const ElfW (Phdr) *header = &object->dlpi_phdr[i];
      guintptr start = object->dlpi_addr + header->p_vaddr;

      if (header->p_type == PT_GNU_RELRO && address >= (start & page_mask) &&
          address < ((start + header->p_memsz) & page_mask))
        return TRUE;
    }
  return FALSE;
}

static int
search_object (struct dl_phdr_info *object, size_t size, void *user_data)
{
  Search *search = user_data;

  for (guint i = 0; i < object->dlpi_phnum; i++)
    {
      const ElfW (Phdr) *header = &object->dlpi_phdr[i];
      guintptr start = object->dlpi_addr + header->p_vaddr;
      int protection = PROT_READ;

      if (header->p_type != PT_LOAD || search->address - start >= header->p_memsz)
        continue;

      if (header->p_flags & PF_X)
        protection |= PROT_EXEC;
      if ((header->p_flags & PF_W) && !is_protected_after_relocation (object, search->address))
        protection |= PROT_WRITE;

      *search->segment =
          (FlameSegment){ object->dlpi_name, start, start + header->p_memsz, protection };
      return TRUE;
    }
  return FALSE;
}

/* Unlike dladdr(), this does not wait for a thread that is running a library's constructors. */
gboolean
flame_segment_find (gconstpointer address, FlameSegment *segment)
{
  Search search = { (guintptr) address, segment };

  return dl_iterate_phdr (search_object, &search);
}

gboolean
flame_segment_is_ours (gconstpointer address)
{
  FlameSegment segment;

  return flame_segment_find (address, &segment) &&
         strncmp (basename (segment.path), OUR_PREFIX, strlen (OUR_PREFIX)) == 0;
}

void *
flame_segment_open_beside (gconstpointer address, const char *name)
{
  FlameSegment segment;
  char *neighbour;
  char *path;
  void *handle = NULL;

  if (!flame_segment_find (address, &segment))
    return NULL;

  neighbour = realpath (segment.path, NULL);
  if (neighbour != NULL &&
      asprintf (&path, "%.*s%s", (int) (basename (neighbour) - neighbour), neighbour, name) >= 0)
    {
      handle = dlopen (path, RTLD_NOW);
      free (path);
    }
  free (neighbour);
  return handle;
}
