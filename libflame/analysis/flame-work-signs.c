/* The tables that tell a kind of work from the name of a library, a function or a scope. */

#include "libflame/analysis/flame-work-signs.h"

enum
{
  BROAD = 1, /* runs most other kinds of work in its course */
  PLAIN,
  NARROW, /* the same whoever asks for it */
};

typedef struct
{
  FlameWorkSign sign;
  const char *libraries; /* how their file names begin, with spaces between */
  const char *functions; /* the same for their names */
} Rule;

/* The first that matches counts, and those for functions go before those for libraries. */
static const Rule rules[] = {
  { { FLAME_WORK_ACCESSIBILITY, BROAD },
    "libatspi libatk- libaccesskit",
    "gtk_at_ gtk_accessible_update_" },
  { { FLAME_WORK_BUILDING, BROAD },
    "",
    "gtk_builder_add_ gtk_builder_extend_ gtk_builder_new_from_ gtk_widget_init_template "
    "gtk_widget_class_set_template" },
  { { FLAME_WORK_DBUS, BROAD }, "libdbus-1.", "g_dbus_ g_bus_" },
  { { FLAME_WORK_FONTS, NARROW }, "libfontconfig.", "FT_New_ FT_Open_Face pango_font_map_load_" },
  { { FLAME_WORK_ICONS, BROAD }, "", "gtk_icon_theme_" },
  { { FLAME_WORK_IMAGES, PLAIN },
    "libpixbufloader- librsvg- libpng libjpeg. libtiff. libwebp libglycin",
    "gdk_pixbuf_new_from_ gdk_pixbuf_loader_ gdk_texture_new_from_" },
  { { FLAME_WORK_LIBRARIES, NARROW }, "", "dlopen g_module_open" },
  { { FLAME_WORK_MEDIA, PLAIN }, "libgst libmedia- libavcodec. libavformat.", "" },
  { { FLAME_WORK_PATTERNS, PLAIN }, "libpcre", "g_regex_" },
  { { FLAME_WORK_RENDERING, PLAIN },
    "libEGL libGL libvulkan libgallium",
    "gsk_renderer_ gsk_render_node_draw gdk_draw_context_ gdk_gl_context_ cairo_fill cairo_stroke "
    "cairo_paint cairo_mask cairo_show_" },
  { { FLAME_WORK_SPELLING, PLAIN }, "libenchant libhunspell libaspell.", "" },
  { { FLAME_WORK_STYLING, BROAD },
    "",
    "gtk_css_provider_load_ gtk_css_node_validate gtk_style_context_" },
  { { FLAME_WORK_TEXT, PLAIN }, "libpango libharfbuzz", "" },
  { { FLAME_WORK_WINDOW_SYSTEM, BROAD }, "", "gdk_x11_ gdk_wayland_ gdk_display_get_monitor" },
  { { FLAME_WORK_WINDOW_SYSTEM, NARROW },
    "libX11. libxcb.",
    "wl_display_roundtrip wl_display_flush" },
};

static const struct
{
  const char *prefix;
  const char *infix;
  FlameWork work;
} scopes[] = {
  { FLAME_PREFIX_SIGNAL "GdkFrameClock", "::update", FLAME_WORK_ANIMATION },
  { FLAME_PREFIX_SIGNAL "Gdk", "::render", FLAME_WORK_RENDERING },
  { FLAME_PREFIX_SIGNAL "Gdk", "::event", FLAME_WORK_INPUT },
  { FLAME_PREFIX_SIGNAL "Gdk", "::xevent", FLAME_WORK_WINDOW_SYSTEM },
  { "GDK ", " Event source", FLAME_WORK_WINDOW_SYSTEM },
  { "libgtksourceview-", "+0x", FLAME_WORK_SOURCE },
};

static gboolean
begins_with_one_of (const char *name, const char *prefixes)
{
  for (gsize length; (length = strcspn (prefixes, " ")) > 0;
       prefixes += length + (prefixes[length] == ' '))
    if (strncmp (name, prefixes, length) == 0)
      return TRUE;
  return FALSE;
}

static FlameWorkSign
find_sign (const char *name, gboolean is_library)
{
  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS (rules); rule++)
    if (begins_with_one_of (name, is_library ? rule->libraries : rule->functions))
      return rule->sign;
  return (FlameWorkSign){ 0 };
}

static FlameWorkSign *
make_frame_signs (FlameProfile *profile)
{
  g_autofree FlameWorkSign *of_label = g_new0 (FlameWorkSign, profile->n_labels);
  g_autofree FlameWorkSign *of_module = g_new0 (FlameWorkSign, profile->n_modules);
  FlameWorkSign *signs = g_new0 (FlameWorkSign, profile->n_frames);

  for (guint i = 1; i < profile->n_labels; i++)
    if ((profile->labels[i].flags & (FLAME_LABEL_SYSTEM | FLAME_LABEL_ADDRESS)) ==
        FLAME_LABEL_SYSTEM)
      of_label[i] = find_sign (profile->labels[i].name, FALSE);

  for (guint i = 1; i < profile->n_modules; i++)
    of_module[i] = find_sign (basename (profile->modules[i].path), TRUE);

  for (guint i = 1; i < profile->n_frames; i++)
    {
      const FlameStackFrame *frame = &profile->frames[i];

      if (profile->labels[frame->label].flags & FLAME_LABEL_SYSTEM)
        signs[i] =
            of_label[frame->label].rank > 0 ? of_label[frame->label] : of_module[frame->module];
    }
  return signs;
}

static G_DEFINE_QUARK (FlameWorkSigns, signs)

const FlameWorkSign *
flame_work_get_frame_signs (FlameProfile *profile)
{
  FlameWorkSign *signs;

  while ((signs = g_object_get_qdata (G_OBJECT (profile), signs_quark ())) == NULL)
    if (!g_object_replace_qdata (G_OBJECT (profile), signs_quark (), NULL,
                                 signs = make_frame_signs (profile), g_free, NULL))
      g_free (signs); /* another thread was first */
  return signs;
}

FlameWork
flame_work_find_for_scope (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scopes); i++)
    if (g_str_has_prefix (name, scopes[i].prefix) && strstr (name, scopes[i].infix) != NULL)
      return scopes[i].work;
  return FLAME_WORK_UNKNOWN;
}

gboolean
flame_scope_is_frame_routine (const char *name)
{
  return g_str_has_prefix (name, "[gtk] gdk_frame_clock_") ||
         (g_str_has_prefix (name, FLAME_PREFIX_SIGNAL "Gdk") &&
          (g_str_has_suffix (name, "::layout") || g_str_has_suffix (name, "::paint") ||
           g_str_has_suffix (name, "::render")));
}
