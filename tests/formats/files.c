#include "tests/formats/files.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "libflame/analysis/flame-measure.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/formats/flame-fields.h"

#define INT "%" G_GINT64_FORMAT

static char *folder;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
remove_folder (gpointer unused)
{
  g_assert_no_errno (nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
  g_clear_pointer (&folder, g_free);
}

const char *
scratch (const char *name)
{
  char *path;

  if (folder == NULL)
    {
      folder = g_dir_make_tmp ("flame-test-XXXXXX", NULL);
      g_assert_nonnull (folder);
      g_test_queue_destroy (remove_folder, NULL);
    }

  path = g_build_filename (folder, name, NULL);
  g_test_queue_free (path);
  return path;
}

const char *
put_file (const char *name, gconstpointer data, gssize size)
{
  g_autoptr (GError) error = NULL;
  const char *path = scratch (name);

  unlink (path);
  g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, &error);
  g_assert_no_error (error);
  return path;
}

const char *
put_json (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  return put_file ("input", json, -1);
}

char *
get_file (const char *path, gsize *size)
{
  g_autoptr (GError) error = NULL;
  char *contents;

  g_file_get_contents (path, &contents, size, &error);
  g_assert_no_error (error);
  return contents;
}

const char *
save (FlameProfile *profile, const char *name)
{
  g_autoptr (GError) error = NULL;
  const char *path = scratch (name);

  unlink (path);
  flame_profile_save (profile, path, &error);
  g_assert_no_error (error);
  return path;
}

FlameProfile *
load (const char *path)
{
  g_autoptr (GError) error = NULL;
  FlameProfile *profile = flame_profile_read (path, NULL, &error);

  g_assert_no_error (error);
  return profile;
}

void
assert_matches (const char *text, const char *pattern)
{
  if (!g_pattern_match_simple (pattern, text))
    g_assert_cmpstr (text, ==, pattern);
}

void
assert_refused (const char *path, FlameError code, const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("Cannot read “%s”: %s", path, pattern);
  g_autoptr (GError) error = NULL;

  g_assert_null (flame_profile_read (path, NULL, &error));
  g_assert_error (error, FLAME_ERROR, (int) code);
  assert_matches (error->message, whole);
}

void
assert_warning (FlameProfile *profile, const char *pattern)
{
  g_autofree char *warnings = g_strjoinv ("\n", profile->warnings);

  assert_matches (warnings, pattern != NULL ? pattern : "");
  g_assert_cmpuint (g_strv_length (profile->warnings), ==, pattern != NULL);
}

typedef struct
{
  FlameProfile *profile;
  DumpFlags flags;
  GString *text;
} Dump;

static void
dump_number (Dump *self, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (self->text, " %s",
                          g_ascii_formatd (digits, sizeof digits, "%.15g", number));
}

static void
dump_label (Dump *self, guint32 id)
{
  const FlameLabel *label = &self->profile->labels[id];

  g_string_append_printf (self->text, " %s", label->name);
}

static void
dump_location (Dump *self, guint32 id)
{
  const FlameLabel *label = &self->profile->labels[id];

  if ((self->flags & DUMP_LOCATIONS) && (*label->file != '\0' || label->line != 0))
    g_string_append_printf (self->text, " @%s:%u", label->file, label->line);
}

static void
dump_times (Dump *self, const FlameEvent *event)
{
  dump_number (self, (double) event->start_ns / 1000);
  dump_number (self, (double) event->end_ns / 1000);
  if ((self->flags & DUMP_DETAILS) && event->flags != 0)
    g_string_append_printf (self->text, " flags=%u", event->flags);
}

static void
dump_scopes (Dump *self, const FlameThread *thread)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (self->profile, thread);
  gboolean has_entered = FALSE;
  FlameStep step;

  while (flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_ENTER)
      {
        g_string_append (self->text, has_entered ? " {" : "");
        dump_label (self, thread->paths[step.scope->id].label);
        dump_location (self, thread->paths[step.scope->id].label);
        dump_times (self, step.scope);
        if ((self->flags & DUMP_DETAILS) && step.scope->cpu_ns != 0)
          g_string_append_printf (self->text, " cpu=" INT, step.scope->cpu_ns);
        has_entered = TRUE;
      }
    else if (step.kind == FLAME_STEP_LEAVE)
      {
        g_string_append (self->text, has_entered ? "" : " }");
        has_entered = FALSE;
      }
}

static void
dump_track (Dump *self, const FlameTrack *track)
{
  static const char *const kinds[] = { "loop", "frame", "phase", "mark", "span", "counter" };

  for (gsize i = 0; i < flame_series_get_length (track->events); i++)
    {
      const FlameEvent *event = flame_series_get (track->events, i);

      g_string_append_printf (self->text, " <%s>", kinds[track->kind]);
      dump_label (self, event->id);
      dump_times (self, event);
      if (track->kind == FLAME_TRACK_COUNTER)
        dump_number (self, event->value);
    }
}

/* Counters lie in the order of their labels, which other formats do not keep. */
static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer labels)
{
  const FlameTrack *first = a;
  const FlameTrack *second = b;

  if (first->kind != FLAME_TRACK_COUNTER || second->kind != FLAME_TRACK_COUNTER)
    return (int) first->kind - (int) second->kind;
  return strcmp (((const FlameLabel *) labels)[flame_series_get (first->events, 0)->id].name,
                 ((const FlameLabel *) labels)[flame_series_get (second->events, 0)->id].name);
}

static void
dump_tracks (Dump *self, const FlameThread *thread)
{
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (FlameTrack));

  g_array_append_vals (tracks, thread->tracks, thread->n_tracks);
  g_array_sort_with_data (tracks, compare_tracks, (gpointer) self->profile->labels);
  for (guint i = 0; i < tracks->len; i++)
    dump_track (self, &g_array_index (tracks, FlameTrack, i));
}

static void
dump_bytes (Dump *self, gconstpointer data, gsize size)
{
  g_autofree char *encoded = size > 0 ? g_base64_encode (data, size) : g_strdup ("-");

  g_string_append_printf (self->text, " %s", encoded);
}

static void
dump_tallies (Dump *self, const FlameThread *thread)
{
  for (guint i = 1; i < thread->n_paths; i++)
    {
      dump_number (self, thread->paths[i].parent);
      dump_label (self, thread->paths[i].label);
      dump_bytes (self, &thread->paths[i].tally, sizeof (FlameTally));
    }

  for (guint i = 0; i < thread->n_stalls; i++)
    {
      const FlameStall *stall = thread->stalls[i];

      dump_bytes (self, stall->scopes->data, stall->scopes->len * sizeof (FlameEvent));
    }

  for (guint i = 0; i < thread->n_samples; i++)
    {
      const FlameSample *sample = &thread->samples[i];
      const FlameProfile *profile = self->profile;

      dump_bytes (self, sample, sizeof *sample);
      for (guint32 stack = sample->stack; stack != 0; stack = profile->stacks[stack].caller)
        {
          const FlameStackFrame *frame = &profile->frames[profile->stacks[stack].frame];

          dump_bytes (self, frame, sizeof *frame);
          g_string_append_printf (self->text, " %s %s", profile->modules[frame->module].path,
                                  profile->modules[frame->module].build_id);
        }
    }
}

static void
dump_fields (Dump *self, const FlameField *fields, gconstpointer info)
{
  for (const FlameField *field = fields; (self->flags & DUMP_FIGURES) && field->key != NULL;
       field++)
    g_string_append_printf (self->text, " %s=" INT, field->key, flame_field_get (field, info));
}

static void
dump_ids (Dump *self, const FlameThread *thread)
{
  const FlameProcess *process = flame_profile_find_process (self->profile, thread->info.pid);
  g_autofree char *problem = flame_process_describe_problem (process);

  if (self->flags & DUMP_IDS)
    g_string_append_printf (self->text, " [%s " INT "%s%s/%s " INT "%s]", process->name,
                            process->pid, problem != NULL ? " " : "",
                            problem != NULL ? problem : "", thread->name, thread->info.tid,
                            thread->info.is_main ? " main" : "");
}

static void
dump_thread (Dump *self, const FlameThread *thread)
{
  dump_ids (self, thread);
  dump_fields (self, flame_thread_fields, &thread->info);
  dump_scopes (self, thread);
  if (self->flags & DUMP_TRACKS)
    dump_tracks (self, thread);
  if (self->flags & DUMP_TALLIES)
    dump_tallies (self, thread);
}

char *
dump (FlameProfile *profile, DumpFlags flags)
{
  g_autoptr (GArray) culprits = flame_stalls_list (profile);
  Dump state = { profile, flags, g_string_new (NULL) };
  guint n_dumped = 0;

  dump_fields (&state, flame_profile_fields, &profile->info);
  if (flags & DUMP_FIGURES)
    g_string_append_printf (state.text, " flags=%u", profile->info.flags);

  for (guint i = 0; i < profile->n_threads; i++)
    if (profile->threads[i]->n_rows > 0 || (flags & DUMP_TRACKS))
      {
        g_string_append (state.text, n_dumped++ > 0 ? " |" : "");
        dump_thread (&state, profile->threads[i]);
      }

  for (guint i = 0; (flags & DUMP_TRACKS) && i < culprits->len; i++)
    {
      const FlameCulprit *culprit = &g_array_index (culprits, FlameCulprit, i);
      g_autofree char *sentence = flame_culprit_describe (profile, culprit);

      g_string_append_printf (state.text, " <stall> %s cpu=" INT, sentence,
                              culprit->stall->event.cpu_ns);
      dump_times (&state, &culprit->stall->event);
    }

  return g_strchug (g_string_free (state.text, FALSE));
}

void
assert_loads (const char *path, DumpFlags flags, const char *expected, const char *warning)
{
  g_autoptr (FlameProfile) profile = load (path);
  g_autoptr (FlameProfile) laid_out = flame_profile_lay_out_stacks (profile);
  g_autofree char *text = dump (laid_out, flags);

  g_assert_cmpstr (text, ==, expected);
  assert_warning (profile, warning);
}

static void
dump_total (Dump *self, const FlameSample *total)
{
  g_autoptr (GArray) labels = flame_profile_list_stack (self->profile, total->stack);

  for (guint i = 0; i < labels->len; i++)
    g_string_append_printf (self->text, "%c%s", i > 0 ? ';' : ' ',
                            self->profile->labels[g_array_index (labels, guint32, i)].name);
  dump_number (self, (double) total->weight_ns / 1000);
}

char *
dump_samples (FlameProfile *profile, DumpFlags flags)
{
  Dump state = { profile, flags, g_string_new (NULL) };

  for (guint i = 0; i < profile->n_threads; i++)
    for (guint j = 0; j < profile->threads[i]->n_sample_totals; j++)
      {
        g_string_append (state.text, j > 0 ? "," : state.text->len > 0 ? " |" : "");
        if (j == 0)
          dump_ids (&state, profile->threads[i]);
        dump_total (&state, &profile->threads[i]->sample_totals[j]);
      }

  return g_strchug (g_string_free (state.text, FALSE));
}

void
assert_samples (const char *path, DumpFlags flags, const char *expected, const char *warning)
{
  g_autoptr (FlameProfile) profile = load (path);
  g_autofree char *text = dump_samples (profile, flags);

  g_assert_cmpstr (text, ==, expected);
  assert_warning (profile, warning);
}
