/* Finds the separate debug file of a build, and takes no file that is of another. */

#include "libflame/symbols/flame-debug-files.h"

#include <lzma.h>

#include "libflame/symbols/flame-elf.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

static void
add_file (FlameDebugPlaces *self, const char *path)
{
  g_autoptr (Elf) elf = flame_elf_open (path, NULL);
  g_autofree char *build_id = flame_elf_get_build_id (elf);
  GPtrArray *paths = g_hash_table_lookup (self->files, build_id);

  if (build_id[0] == '\0')
    return;

  if (paths == NULL)
    g_hash_table_insert (self->files, g_steal_pointer (&build_id),
                         paths = g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (paths, g_strdup (path));
}

gboolean
flame_debug_places_add (FlameDebugPlaces *self, const char *directory, GError **error)
{
  g_autoptr (GPtrArray) directories = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (directories, g_strdup (directory));
  for (guint i = 0; i < directories->len; i++)
    {
      const char *parent = g_ptr_array_index (directories, i);
      g_autoptr (GDir) entries = g_dir_open (parent, 0, i == 0 ? error : NULL);

      if (entries == NULL && i == 0)
        return FALSE;

      for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
        {
          g_autofree char *path = g_build_filename (parent, name, NULL);

          /* A link to a directory could lead in a circle. */
          if (!g_file_test (path, G_FILE_TEST_IS_DIR))
            add_file (self, path);
          else if (!g_file_test (path, G_FILE_TEST_IS_SYMLINK))
            g_ptr_array_add (directories, g_steal_pointer (&path));
        }
    }

  return TRUE;
}

static gboolean
is_of_build (Elf *elf, const FlameDebugSearch *search)
{
  g_autofree char *build_id = flame_elf_get_build_id (elf);
  size_t size = 0;
  const char *image = elf_rawfile (elf, &size);

  return g_str_equal (build_id, search->build_id) &&
         (build_id[0] != '\0' || lzma_crc32 ((const guint8 *) image, size, 0) == search->checksum);
}

/* Takes @path, which may be NULL. */
static void
try_path (FlameDebugSearch *search, char *path)
{
  g_autofree char *taken = path;
  g_autoptr (Elf) elf =
      path != NULL && search->detail < search->wanted ? flame_elf_open (path, NULL) : NULL;

  if (flame_elf_get_detail (elf) <= search->detail || !is_of_build (elf, search))
    return;

  elf_end (search->elf);
  g_free (search->path);
  search->detail = flame_elf_get_detail (elf);
  search->elf = g_steal_pointer (&elf);
  search->path = g_steal_pointer (&taken);
}

/* The places that gdb looks in. */
static void
follow_link (FlameDebugSearch *search)
{
  g_autofree char *real_path = realpath (search->linked_by, NULL);
  g_autofree char *directory = g_path_get_dirname (real_path ?: search->linked_by);

  if (g_path_is_absolute (search->link))
    try_path (search, g_strdup (search->link));
  try_path (search, g_build_filename (directory, search->link, NULL));
  try_path (search, g_build_filename (directory, ".debug", search->link, NULL));
  try_path (search, g_build_filename (DEBUG_DIRECTORY, directory, search->link, NULL));
}

void
flame_debug_places_search (const FlameDebugPlaces *self, FlameDebugSearch *search)
{
  const char *id = search->build_id;
  const GPtrArray *paths = g_hash_table_lookup (self->files, id);

  /* It may come from anyone's profile, and goes into paths and requests. */
  gboolean is_usable = strlen (id) > 2 && id[strspn (id, "0123456789abcdef")] == '\0';

  for (guint i = 0; paths != NULL && i < paths->len; i++)
    try_path (search, g_strdup (g_ptr_array_index (paths, i)));
  if (is_usable)
    try_path (search, g_strdup_printf (DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2));
  if (search->link != NULL)
    follow_link (search);
  if (is_usable && self->fetch != NULL && search->detail < search->wanted)
    try_path (search, self->fetch (id, self->fetch_data));
}
