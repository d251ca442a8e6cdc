/* Finds out whether the program uses GTK 4. If so, it has the widgets watched, and brings in the
 * profiler's GTK library for the frames and for the key that opens the panel. */

#include <dlfcn.h>
#include <errno.h>

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-segment.h"

#define PANEL_SONAME "libflame-profiler-gtk-1.so.0"

static __typeof__ (g_source_new) *next_source_new;
static gboolean (*is_panel_object) (gconstpointer object);
static gboolean wants_shortcut;

gboolean
flame_toolkit_is_panel_object (gconstpointer instance)
{
  /* Orders nothing: the library was loaded before there was a function to store. */
  gboolean (*ask) (gconstpointer) = __atomic_load_n (&is_panel_object, __ATOMIC_RELAXED);

  return ask != NULL && ask (instance);
}

/* NULL unless the program uses GTK 4. GTK 3 has displays too, and ends the program if it finds GTK
 * 4 beside it. */
static void *
find_gtk (void)
{
  return dlopen ("libgdk-3.so.0", RTLD_LAZY | RTLD_NOLOAD) == NULL
             ? dlopen ("libgtk-4.so.1", RTLD_LAZY | RTLD_NOLOAD)
             : NULL;
}

/* The program's own copy, or the one that was built or installed with this module. */
static void *
open_panel_library (void)
{
  void *library = dlopen (PANEL_SONAME, RTLD_LAZY | RTLD_NOLOAD);

  if (library == NULL)
    library = flame_segment_open_beside (&flame_real, "../../gtk-viewer/" PANEL_SONAME);
  if (library == NULL)
    library = flame_segment_open_beside (&flame_real, "../" PANEL_SONAME);
  return library;
}

static void
load_panel_library (void)
{
  void (*install_shortcut) (void);
  void *library = open_panel_library ();

  if (library != NULL)
    g_atomic_pointer_set (&is_panel_object, dlsym (library, "flame_frames_is_panel_object"));
  if (!wants_shortcut)
    return;

  if (library != NULL && (install_shortcut = dlsym (library, "flame_shortcut_install")) != NULL)
    install_shortcut ();
  else
    flame_message ("Ctrl+Shift+F12 will not open the panel: %s",
                   dlerror () ?: PANEL_SONAME " was not found");
}

static gboolean
on_display_opened (gpointer user_data)
{
  load_panel_library ();
  dlerror ();
  return G_SOURCE_REMOVE;
}

/* GTK is in the midst of starting up, so its panel waits for the main loop, though not for the
 * first frame. */
static void
on_display_opening (void)
{
  void *gtk = find_gtk ();

  if (gtk != NULL)
    g_idle_add_full (G_PRIORITY_HIGH, on_display_opened, NULL, NULL);
#ifdef HAVE_GTK_HEADERS
  if (gtk != NULL && flame_hooks_are_wanted ())
    flame_widgets_meet_gtk (gtk);
#endif
  dlerror ();
}

/* Every display makes a source for its events. */
static GSource *
hook_source_new (GSourceFuncs *source_funcs, guint struct_size)
{
  static int has_display;
  int saved_errno = errno;

  /* The flag only picks one thread. */
  if (!g_atomic_int_get (&has_display) && g_type_from_name ("GdkDisplay") != G_TYPE_INVALID &&
      g_atomic_int_compare_and_exchange (&has_display, FALSE, TRUE))
    on_display_opening ();

  errno = saved_errno;
  return next_source_new (source_funcs, struct_size);
}

void
flame_toolkit_install (FlameCalls *calls)
{
  /* A program that is recorded from its launch keeps all of its keys. */
  wants_shortcut = g_ascii_strcasecmp (g_getenv ("FLAME_PROFILER") ?: "", "record") != 0;

  if (wants_shortcut || flame_hooks_are_wanted ())
    {
      next_source_new = calls->g_source_new;
      calls->g_source_new = hook_source_new;
    }

#ifdef HAVE_GTK_HEADERS
  if (flame_hooks_are_wanted ())
    flame_widgets_install (calls);
#endif
}
