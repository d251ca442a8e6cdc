/* Finds the preload library, and puts it into the LD_PRELOAD of a program. */

#include "libflame/cli/flame-preloading.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "libflame/cli/flame-terminal.h"

#define LIBRARY_NAME "libflame-preload.so"

/* LD_PRELOAD is split at spaces and colons, and "$" begins a variable. None can be escaped. */
#define SEPARATORS " :"
#define SPECIAL_CHARACTERS SEPARATORS "$"

struct _FlamePreloading
{
  char *path;
  char *link_directory; /* NULL, unless @path is a link that was made for this run */
};

static char *
find_library (void)
{
  static const char *const directories[] = { FLAME_PKGLIBDIR_FROM_BINDIR, "../preload" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *bindir = g_path_get_dirname (program ?: "");

  for (gsize i = 0; program != NULL && i < G_N_ELEMENTS (directories); i++)
    {
      g_autofree char *path = g_build_filename (bindir, directories[i], LIBRARY_NAME, NULL);
      char *real_path = realpath (path, NULL);

      if (real_path != NULL)
        return real_path;
    }
  return NULL;
}

static gboolean
replace_with_link (FlamePreloading *self)
{
  const char *parent = strpbrk (g_get_tmp_dir (), SPECIAL_CHARACTERS) ? "/tmp" : g_get_tmp_dir ();
  g_autofree char *directory = g_build_filename (parent, "flame-preload-XXXXXX", NULL);
  g_autofree char *target = NULL;

  if (g_mkdtemp (directory) == NULL)
    return FALSE;

  target = self->path;
  self->link_directory = g_canonicalize_filename (directory, NULL);
  self->path = g_build_filename (self->link_directory, LIBRARY_NAME, NULL);
  return symlink (target, self->path) == 0;
}

FlamePreloading *
flame_preloading_new (void)
{
  static const char consequence[] = "only programs that link the library will be profiled";
  g_autoptr (FlamePreloading) self = g_new0 (FlamePreloading, 1);

  self->path = find_library ();
  if (self->path == NULL)
    flame_terminal_say ("The preload module is not installed: %s", consequence);
  else if (strpbrk (self->path, SPECIAL_CHARACTERS) != NULL && !replace_with_link (self))
    flame_terminal_say ("Could not link to the preload module from “%s” (%s): %s", g_get_tmp_dir (),
                        g_strerror (errno), consequence);
  else
    return g_steal_pointer (&self);
  return NULL;
}

void
flame_preloading_free (FlamePreloading *self)
{
  if (self->link_directory != NULL)
    {
      g_unlink (self->path);
      g_rmdir (self->link_directory);
    }
  g_free (self->link_directory);
  g_free (self->path);
  g_free (self);
}

GStrv
flame_preloading_prepare_environ (FlamePreloading *self, GStrv envp)
{
  g_auto (GStrv) theirs =
      g_strsplit_set (g_environ_getenv (envp, "LD_PRELOAD") ?: "", SEPARATORS, 0);
  g_autoptr (GString) preload = g_string_new (NULL);
  g_autofree char *asan_options = NULL;

  /* The user's libraries come first, since ours does not pass every call on. A copy of ours from an
   * outer run is dropped, as it would record everything twice. */
  for (char **path = theirs; *path != NULL; path++)
    if (**path != '\0' && !g_str_equal (basename (*path), LIBRARY_NAME))
      g_string_append_printf (preload, "%s:", *path);
  g_string_append (preload, self->path);

  /* AddressSanitizer insists on being loaded first, so that it can replace malloc() and the like.
   * We replace none of those, so its check can be turned off. */
  asan_options =
      g_strjoin (":", "verify_asan_link_order=0", g_environ_getenv (envp, "ASAN_OPTIONS"), NULL);

  envp = g_environ_setenv (envp, "ASAN_OPTIONS", asan_options, TRUE);
  return g_environ_setenv (envp, "LD_PRELOAD", preload->str, TRUE);
}
