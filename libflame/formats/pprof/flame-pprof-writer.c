/* Writes the merged tree as a pprof profile, with a sample for each node that has self time.
 *
 * Protocol buffers that are joined decode as one, with their lists joined. So this packs a small
 * Profile for each item, and never holds the whole in memory. */

#include "libflame/analysis/flame-notes.h"
#include "libflame/formats/io/flame-output.h"
#include "libflame/formats/pprof/flame-pprof.h"

#define MAPPING_ID 1

typedef struct
{
  ProtobufCBuffer buffer; /* first, since the library hands back only this */
  FlameProfile *profile;
  FlameOutput *output;
  GConverter *gzip;
  GByteArray *packed;
  GHashTable *text_indexes;
  gboolean *has_label;
} Writer;

static void
append_packed (ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
  g_byte_array_append (((Writer *) buffer)->packed, data, size);
}

static void
compress (Writer *self, gboolean is_last)
{
  GConverterResult result = G_CONVERTER_CONVERTED;

  for (gsize at = 0; result == G_CONVERTER_CONVERTED && (is_last || at < self->packed->len);)
    {
      g_autoptr (GError) error = NULL;
      char block[4096];
      gsize n_used, n_new;

      result = g_converter_convert (
          self->gzip, self->packed->data + at, self->packed->len - at, block, sizeof block,
          is_last ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_used, &n_new, &error);
      if (result == G_CONVERTER_ERROR)
        {
          flame_output_fail (self->output, FLAME_ERROR_IO, error->message);
          break;
        }

      flame_output_write (self->output, block, n_new);
      at += n_used;
    }

  g_byte_array_set_size (self->packed, 0);
}

static void
put_part (Writer *self, const FlamePprofProfile *part)
{
  flame__pprof__profile__pack_to_buffer (part, &self->buffer);
  compress (self, FALSE);
}

static gint64
put_text (Writer *self, const char *text)
{
  FlamePprofProfile part = FLAME__PPROF__PROFILE__INIT;
  gpointer index;

  if (!g_hash_table_lookup_extended (self->text_indexes, text, NULL, &index))
    {
      index = GUINT_TO_POINTER (g_hash_table_size (self->text_indexes));
      part.n_texts = 1;
      part.texts = &(ProtobufCBinaryData){ strlen (text), (uint8_t *) text };
      put_part (self, &part);
      g_hash_table_insert (self->text_indexes, g_strdup (text), index);
    }

  return GPOINTER_TO_UINT (index);
}

/* The measure comes before its texts, since that is how the format is recognised. */
static void
put_measure (Writer *self)
{
  FlamePprofProfile part = FLAME__PPROF__PROFILE__INIT;
  FlamePprofMeasure measure = FLAME__PPROF__MEASURE__INIT;

  measure.name_text = 1;
  measure.unit_text = 2;
  part.n_measures = 1;
  part.measures = &(FlamePprofMeasure *){ &measure };
  part.duration_ns = self->profile->info.duration_ns;
  part.started_at_ns =
      CLAMP (self->profile->info.started_at_us, 0, G_MAXINT64 / FLAME_NS_PER_US) * FLAME_NS_PER_US;
  put_part (self, &part);

  put_text (self, "");
  put_text (self, "time");
  put_text (self, "nanoseconds");
}

/* Unless a mapping says that its functions have names, pprof looks for the program. */
static void
put_program (Writer *self)
{
  g_auto (GStrv) notes = flame_profile_get_notes (self->profile);
  g_autofree gint64 *comments = g_new0 (gint64, g_strv_length (notes) + 1);
  FlamePprofProfile part = FLAME__PPROF__PROFILE__INIT;
  FlamePprofMapping mapping = FLAME__PPROF__MAPPING__INIT;

  for (; notes[part.n_comment_texts] != NULL; part.n_comment_texts++)
    comments[part.n_comment_texts] = put_text (self, notes[part.n_comment_texts]);
  part.comment_texts = comments;

  mapping.id = MAPPING_ID;
  mapping.path_text = put_text (self, flame_profile_get_program (self->profile));
  mapping.has_functions = TRUE;
  part.n_mappings = 1;
  part.mappings = &(FlamePprofMapping *){ &mapping };
  put_part (self, &part);
}

/* A label is a function and a location, both with the id that this returns. */
static guint64
put_label (Writer *self, guint32 id)
{
  const FlameLabel *label = &self->profile->labels[id];
  FlamePprofProfile part = FLAME__PPROF__PROFILE__INIT;
  FlamePprofFunction function = FLAME__PPROF__FUNCTION__INIT;
  FlamePprofLocation location = FLAME__PPROF__LOCATION__INIT;
  FlamePprofLine line = FLAME__PPROF__LINE__INIT;

  location.id = function.id = line.function_id = (guint64) id + 1;
  if (self->has_label[id])
    return location.id;

  /* With no symbol, pprof leaves the name as it is, and does not take it for C++. */
  function.name_text = put_text (self, label->name[0] != '\0' ? label->name : FLAME_NAME_UNNAMED);
  function.file_text = put_text (self, label->file);
  function.first_line = line.number = label->line;
  location.mapping_id = MAPPING_ID;
  location.n_lines = 1;
  location.lines = &(FlamePprofLine *){ &line };

  part.n_functions = part.n_locations = 1;
  part.functions = &(FlamePprofFunction *){ &function };
  part.locations = &(FlamePprofLocation *){ &location };
  put_part (self, &part);

  self->has_label[id] = TRUE;
  return location.id;
}

static void
put_samples (Writer *self, const FlameTree *tree)
{
  /* Filled from its end, so that any stack lies in it with the innermost first. */
  g_autofree guint64 *ids = g_new0 (guint64, tree->max_depth + 1);
  gsize n_done = 0;

  for (guint32 i = flame_tree_get_next (tree, 0);
       i != 0 && flame_output_progress (self->output, n_done++, tree->n_nodes);
       i = flame_tree_get_next (tree, i))
    {
      const FlameNode *node = &tree->nodes[i];
      FlamePprofProfile part = FLAME__PPROF__PROFILE__INIT;
      FlamePprofSample sample = FLAME__PPROF__SAMPLE__INIT;

      sample.n_location_ids = node->depth;
      sample.location_ids = ids + tree->max_depth - node->depth;
      sample.location_ids[0] = put_label (self, node->label);
      sample.n_values = 1;
      sample.values = &(gint64){ node->self_ns };

      part.n_samples = 1;
      part.samples = &(FlamePprofSample *){ &sample };
      if (node->self_ns > 0)
        put_part (self, &part);
    }
}

void
flame_pprof_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GByteArray) packed = g_byte_array_sized_new (1);
  g_autoptr (GHashTable) indexes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gboolean *has_label = g_new0 (gboolean, tree->profile->n_labels);
  Writer writer = { { append_packed }, tree->profile, output, G_CONVERTER (gzip), packed,
                    indexes,           has_label };

  put_measure (&writer);
  put_program (&writer);
  put_samples (&writer, tree);
  compress (&writer, TRUE);
}
