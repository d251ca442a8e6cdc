/* What the readers of other tools' formats share: threads, warnings about skipped input, and a
 * stack of the scopes that are open. */

#include "libflame/formats/flame-import.h"

#include <glib/gi18n-lib.h>

#define ONLY_PID 1

void
flame_import_init (FlameImport *self, FlameInput *input)
{
  *self = (FlameImport){ .input = input, .builder = flame_builder_new () };
  self->threads =
      flame_pool_new (offsetof (FlameImportThread, builder), sizeof (FlameImportThread));
}

void
flame_import_init_json (FlameImport *self, FlameInput *input)
{
  flame_import_init (self, input);
  flame_json_init (&self->json, input);
}

void
flame_import_clear (FlameImport *self)
{
  FlameImportThread *thread;

  for (guint32 i = 1; (thread = flame_import_get_thread (self, i)) != NULL; i++)
    g_clear_pointer (&thread->samples, g_array_unref);

  flame_pool_free (self->threads);
  flame_json_clear (&self->json);
  g_clear_pointer (&self->builder, flame_builder_free);
  g_clear_pointer (&self->first_skipped, g_free);
}

void
flame_import_skip (FlameImport *self)
{
  self->n_skipped++;
}

void
flame_import_skip_line (FlameImport *self, gsize line)
{
  if (self->first_skipped == NULL)
    self->first_skipped = g_strdup_printf (_ ("line %zu"), line);
  flame_import_skip (self);
}

void
flame_import_skip_here (FlameImport *self)
{
  /* What the end of the file has cut off gets a warning of its own. */
  if (self->json.at_end)
    return;

  if (self->first_skipped == NULL)
    self->first_skipped = flame_json_locate (&self->json);
  flame_import_skip (self);
}

void
flame_import_fail_here (FlameImport *self, const char *cause)
{
  g_autofree char *place = flame_json_locate (&self->json);

  flame_input_fail (self->input, FLAME_ERROR_INVALID, _ ("at %s, %s"), place, cause);
}

guint32
flame_import_add_thread (FlameImport *self, gint64 pid, gint64 tid)
{
  FlameImportThread *thread = flame_pool_get (self->threads, self->latest_thread);

  if (thread->builder != NULL && thread->pid == pid && thread->tid == tid)
    return self->latest_thread;

  self->latest_thread = flame_pool_intern (self->threads, &(FlameImportThread){ pid, tid });
  thread = flame_pool_get (self->threads, self->latest_thread);
  if (thread->builder == NULL)
    {
      flame_input_check_threads (self->input, self->latest_thread);
      thread->samples = g_array_new (FALSE, FALSE, sizeof (FlameSample));
      thread->builder = flame_builder_add_thread (self->builder, pid, tid);
      flame_thread_builder_get_info (thread->builder)->is_main = pid == tid;
    }

  return self->latest_thread;
}

guint32
flame_import_add_next_thread (FlameImport *self, const char *program)
{
  flame_builder_set_process (self->builder, &(FlameProcess){ .pid = ONLY_PID, .name = program });
  return flame_import_add_thread (self, ONLY_PID, flame_pool_get_length (self->threads));
}

FlameImportThread *
flame_import_get_thread (FlameImport *self, guint32 thread)
{
  return thread < flame_pool_get_length (self->threads) ? flame_pool_get (self->threads, thread)
                                                        : NULL;
}

static char *
describe_skipped (FlameImport *self)
{
  gsize n = self->n_skipped;
  g_autofree char *count = g_strdup_printf (
      self->json.tokens != NULL || self->is_binary
          ? g_dngettext (GETTEXT_PACKAGE, "%zu unreadable event", "%zu unreadable events", n)
          : g_dngettext (GETTEXT_PACKAGE, "%zu unreadable line", "%zu unreadable lines", n),
      n);

  if (self->first_skipped == NULL)
    return g_steal_pointer (&count);

  /* Translators: as in "3 unreadable lines, the first at line 7" */
  return g_strdup_printf (n == 1 ? _ ("%s, at %s") : _ ("%s, the first at %s"), count,
                          self->first_skipped);
}

static void
report_skipped (FlameImport *self)
{
  g_autofree char *what = describe_skipped (self);

  if (self->has_content)
    flame_builder_add_warning (self->builder, _ ("%s: skipped %s"),
                               flame_input_get_name (self->input), what);
  else
    flame_input_fail (self->input, FLAME_ERROR_INVALID, _ ("it has nothing but %s"), what);
}

FlameProfile *
flame_import_finish (FlameImport *self, GError **error)
{
  gboolean is_json = self->json.tokens != NULL;
  FlameProfile *profile;
  gboolean stops_short = (is_json && flame_json_finish (&self->json)) ||
                         flame_input_stops_short (self->input) || self->stops_short;

  if (self->n_skipped > 0)
    report_skipped (self);
  if (self->n_skipped > 0 || stops_short)
    flame_builder_get_info (self->builder)->flags |= FLAME_PROFILE_INCOMPLETE;

  if (stops_short && self->has_content)
    flame_builder_add_warning (self->builder,
                               _ ("%s stops short; what comes before its end was read"),
                               flame_input_get_name (self->input));
  else if (stops_short && is_json)
    flame_import_fail_here (self, _ ("it stops short, before anything that can be read"));
  else if (stops_short)
    flame_input_fail (self->input, FLAME_ERROR_INVALID,
                      self->is_binary ? _ ("it stops short, before anything that can be read")
                                      : _ ("it stops short, in its first line"));

  if (!flame_input_check (self->input, error))
    return NULL;

  profile = flame_builder_build (self->builder);
  profile->is_imported = TRUE;
  return profile;
}

gboolean
flame_nest_enter (FlameNest *self, FlameEvent scope)
{
  guint32 parent = self->depth > 0 ? self->scopes[self->depth - 1].id : FLAME_ROOT_PATH;

  if (!flame_input_check_depth (self->import->input, self->depth + 1))
    return FALSE;

  if (self->depth == self->capacity)
    {
      self->capacity = 2 * self->capacity + 16;
      self->scopes = g_renew (FlameEvent, self->scopes, self->capacity);
    }

  scope.id = flame_thread_builder_add_path (self->thread, parent, scope.id);
  self->scopes[self->depth++] = scope;
  return TRUE;
}

void
flame_nest_leave (FlameNest *self, gint64 end_ns)
{
  FlameEvent *scope = &self->scopes[--self->depth];

  scope->end_ns = end_ns;
  if (flame_thread_builder_add_call (self->thread, scope))
    self->import->has_content = TRUE;
  else
    flame_import_skip (self->import);
}

gint64
flame_nest_leave_until (FlameNest *self, guint depth)
{
  gint64 end_ns = 0;

  while (self->depth > depth)
    {
      end_ns = self->scopes[self->depth - 1].end_ns;
      flame_nest_leave (self, end_ns);
    }

  return end_ns;
}

guint32
flame_nest_get_label (const FlameNest *self, guint index)
{
  return flame_thread_builder_get_paths (self->thread, NULL)[self->scopes[index].id].label;
}

void
flame_nest_clear (FlameNest *self)
{
  g_clear_pointer (&self->scopes, g_free);
}
