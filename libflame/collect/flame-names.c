#include "libflame/collect/flame-names.h"

#include "libflame/flame-macros.h"
#include "libflame/record/flame-modules.h"

typedef struct
{
  guint32 kind;
  guint32 parent;
  guint32 line;
  const char *name;
  const char *file;
} Entry;

struct _FlameNames
{
  FlameSource *source;
  FlameBuilder *builder;
  GArray *words;      /* a copy of the catalog */
  GHashTable *labels; /* by entry */
  GHashTable *frames; /* arrays of labels, by module and address */
};

FlameNames *
flame_names_new (FlameSource *source, FlameBuilder *builder)
{
  FlameNames *self = g_new0 (FlameNames, 1);

  self->source = source;
  self->builder = builder;
  self->words = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->labels = g_hash_table_new (NULL, NULL);
  self->frames =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

void
flame_names_free (FlameNames *self)
{
  g_array_unref (self->words);
  g_hash_table_unref (self->labels);
  g_hash_table_unref (self->frames);
  g_free (self);
}

/* An entry may be newer than the header that was copied. */
static void
read_new_entries (FlameNames *self)
{
  guint32 n_known = self->words->len;
  FlameStoredHeader header;

  flame_source_read (self->source, FLAME_REGION_HEADER, 0, &header, sizeof header);
  if (header.catalog_size <= n_known ||
      header.catalog_size > self->source->geometry.regions[FLAME_REGION_CATALOG].n_items)
    return;

  g_array_set_size (self->words, header.catalog_size);
  flame_source_read (self->source, FLAME_REGION_CATALOG, n_known,
                     &g_array_index (self->words, guint64, n_known),
                     (header.catalog_size - n_known) * sizeof (guint64));
}

/* Its text holds until an entry with a higher number is asked for. */
static gboolean
get_entry (FlameNames *self, guint32 id, Entry *entry)
{
  const FlameStoredEntry *stored;
  const char *end;

  if (id >= self->words->len)
    read_new_entries (self);
  if (id >= self->words->len || (self->words->len - id) * sizeof (guint64) <= sizeof *stored)
    return FALSE;

  stored = (gconstpointer) &g_array_index (self->words, guint64, id);
  if (stored->size <= sizeof *stored ||
      stored->size > MIN ((self->words->len - id) * sizeof (guint64), FLAME_MAX_ENTRY_SIZE) ||
      stored->parent >= id)
    return FALSE;

  end = (const char *) stored + stored->size;
  *entry = (Entry){ stored->kind, stored->parent, stored->line, stored->text,
                    memchr (stored->text, '\0', end - stored->text) };
  return entry->file != NULL && ++entry->file < end &&
         memchr (entry->file, '\0', end - entry->file) != NULL;
}

static guint32
add_label (FlameNames *self,
           guint32 kind,
           const char *name,
           const char *file,
           guint32 line,
           FlameLabelFlags flags)
{
  guint32 site_kind = kind & FLAME_ENTRY_KIND_MASK;
  const char *prefix = site_kind == FLAME_SITE_SLOT     ? FLAME_PREFIX_SLOT
                       : site_kind == FLAME_SITE_SIGNAL ? FLAME_PREFIX_SIGNAL
                                                        : "";
  g_autofree char *full_name = g_strconcat (prefix, name, NULL);

  return flame_builder_add_label (self->builder, full_name, file, line, flags);
}

/* @max_labels of 1 leaves out what is inlined. */
static void
add_code_labels (FlameNames *self,
                 FlameSymbols *symbols,
                 const Entry *code,
                 guint max_labels,
                 GArray *labels)
{
  g_autoptr (GArray) found = NULL;
  Entry module;
  guint32 label;

  if (!get_entry (self, code->parent, &module) || module.kind != FLAME_ENTRY_MODULE)
    {
      label = add_label (self, code->kind,
                         code->parent == 0 ? "(generated code)" : FLAME_NAME_OTHER, NULL, 0, 0);
      g_array_append_val (labels, label);
      return;
    }

  found = flame_symbols_find (symbols, module.name, module.file, code->line);
  for (guint i = 0; i < MIN (found->len, max_labels); i++)
    {
      const FlameSymbol *symbol = &g_array_index (found, FlameSymbol, i);
      gboolean is_system =
          flame_module_is_system (module.name) ||
          (symbol->file != NULL && g_str_has_prefix (symbol->file, "/usr/include/"));

      label = add_label (self, code->kind, symbol->name, symbol->file, symbol->line,
                         is_system ? FLAME_LABEL_SYSTEM : 0);
      g_array_append_val (labels, label);
    }
}

static guint32
make_label (FlameNames *self, FlameSymbols *symbols, guint32 id)
{
  Entry entry, site;

  if (!get_entry (self, id, &entry))
    {
      self->source->is_damaged = TRUE;
      return add_label (self, FLAME_SITE_SCOPE, FLAME_NAME_OTHER, NULL, 0, 0);
    }

  if (entry.kind & FLAME_ENTRY_FUNCTION)
    {
      g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (guint32));

      add_code_labels (self, symbols, &entry, 1, labels);
      return g_array_index (labels, guint32, 0);
    }

  if (!get_entry (self, entry.parent, &site))
    site = entry;
  return add_label (self, entry.kind, entry.name, site.file, site.line, 0);
}

guint32
flame_names_get_label (FlameNames *self, FlameSymbols *symbols, guint32 entry)
{
  gpointer label;

  if (!g_hash_table_lookup_extended (self->labels, GUINT_TO_POINTER (entry), NULL, &label))
    {
      label = GUINT_TO_POINTER (make_label (self, symbols, entry));
      g_hash_table_insert (self->labels, GUINT_TO_POINTER (entry), label);
    }
  return GPOINTER_TO_UINT (label);
}

void
flame_names_add_frames (FlameNames *self,
                        FlameSymbols *symbols,
                        guint32 module,
                        guint32 address,
                        GArray *frames)
{
  guint64 key = (guint64) module << 32 | address;
  GArray *labels = g_hash_table_lookup (self->frames, &key);

  if (labels == NULL)
    {
      labels = g_array_new (FALSE, FALSE, sizeof (guint32));
      add_code_labels (self, symbols,
                       &(Entry){ .kind = FLAME_SITE_SCOPE, .parent = module, .line = address },
                       G_MAXUINT, labels);
      g_hash_table_insert (self->frames, g_memdup2 (&key, sizeof key), labels);
    }
  g_array_append_vals (frames, labels->data, labels->len);
}
