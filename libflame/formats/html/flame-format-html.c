/* One page that needs nothing else: page.html, with each {{name}} in it filled in. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-caption.h"
#include "libflame/formats/flame-page-resources.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/html/flame-page-data.h"

static gpointer
register_resource (gpointer unused)
{
  flame_page_register_resource ();
  return flame_page_get_resource ();
}

/* The resource is registered on first use, so that loading the library costs nothing. The text
 * is static data, and outlives its GBytes. */
static const char *
get_source (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  g_autofree char *path = g_strconcat ("/flame-profiler/page/", name, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (g_once (&once, register_resource, NULL), path,
                                                     G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  return g_bytes_get_data (bytes, NULL);
}

static void
html_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autofree char *title = flame_caption_for_profile (profile);
  g_autofree char *escaped_title = g_markup_escape_text (title, -1);
  const char *rest = get_source ("page.html");

  for (const char *start = strstr (rest, "{{"); start != NULL; start = strstr (rest, "{{"))
    {
      const char *end = strstr (start, "}}");
      g_autofree char *name = g_strndup (start + 2, end - start - 2);

      flame_output_write (output, rest, start - rest);
      rest = end + 2;

      if (g_str_equal (name, "data"))
        flame_page_data_write (profile, options->filter, output);
      else
        flame_output_text (output, g_str_equal (name, "title") ? escaped_title : get_source (name));
    }

  flame_output_text (output, rest);
}

const FlameFormat flame_format_html = {
  .id = "html",
  .title = N_ ("Web page"),
  .suffixes = { ".html", ".htm" },
  .write = html_write,
};
