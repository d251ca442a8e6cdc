#include <errno.h>

#include "libflame/analysis/flame-select.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/flame-error.h"
#include "libflame/formats/flame-grid.h"

#define MAX_NAME_LENGTH 40

static char *directory;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &directory, "Where to write; made if it is missing",
    "DIRECTORY" },
  G_OPTION_ENTRY_NULL,
};

static const char *const suffixes[] = { ".prof", ".txt", ".callgrind", ".dot", ".png", ".html" };

/* When the recording began, or the present time if that is not known. */
static char *
format_time_stamp (FlameProfile *profile)
{
  g_autoptr (GDateTime) time = NULL;

  if (profile->info.started_at_us > 0)
    time = g_date_time_new_from_unix_local (profile->info.started_at_us / G_USEC_PER_SEC);
  if (time == NULL)
    time = g_date_time_new_now_local ();
  return g_date_time_format (time, "%Y%m%d-%H%M%S");
}

static gboolean
is_taken (const char *stem)
{
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *path = g_strconcat (stem, suffixes[i], NULL);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

/* "DIRECTORY/app-4711-20240131-120000", with a number after it if that is taken. */
static char *
choose_stem (const FlameProcess *process, const char *time_stamp)
{
  g_autofree char *name = g_strndup (process->name, MAX_NAME_LENGTH);
  g_autofree char *base = NULL;
  g_autofree char *plain = NULL;
  char *stem;

  g_strcanon (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
  base = g_strdup_printf ("%s-%" G_GINT64_FORMAT "-%s", name[0] != '\0' ? name : "process",
                          process->pid, time_stamp);
  plain = g_build_filename (directory, base, NULL);

  stem = g_strdup (plain);
  for (guint serial = 2; is_taken (stem); serial++)
    {
      g_free (stem);
      stem = g_strdup_printf ("%s-%u", plain, serial);
    }
  return stem;
}

/* Lists each file on @listing. A format that needs something that is missing, such as Graphviz,
 * does not hold up the others: the first such error goes to @missing. */
static gboolean
write_set (FlameProfile *profile,
           const char *stem,
           FlameOutput *listing,
           GError **missing,
           GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *path = g_strconcat (stem, suffixes[i], NULL);
      g_autoptr (GError) failure = NULL;

      if (flame_write_profile (profile, path, NULL, NULL, &failure))
        flame_output_line (listing, "%s", path);
      else if (!g_error_matches (failure, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      else if (*missing == NULL)
        *missing = g_steal_pointer (&failure);
    }
  return TRUE;
}

static gboolean
write_sets (FlameProfile *profile, FlameOutput *listing, GError **error)
{
  g_autofree char *time_stamp = format_time_stamp (profile);
  g_autoptr (GError) missing = NULL;

  for (guint i = 0; i < profile->n_processes; i++)
    {
      g_autofree char *pid = g_strdup_printf ("%" G_GINT64_FORMAT, profile->processes[i].pid);
      g_autoptr (FlameProfile) process = flame_profile_select (profile, pid, NULL, error);
      g_autofree char *stem = choose_stem (&profile->processes[i], time_stamp);

      if (process == NULL || !write_set (process, stem, listing, &missing, error))
        return FALSE;
    }

  if (missing == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&missing));
  return FALSE;
}

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameOutput) listing = NULL;
  gboolean written;

  if (directory == NULL || g_str_equal (directory, "-"))
    return flame_usage_error (error, "Name the directory to write to with -o");

  profile = flame_read_profile (operands[0], error);
  listing = profile != NULL ? flame_output_open ("-", NULL, error) : NULL;
  if (listing == NULL)
    return FLAME_EXIT_TROUBLE;

  if (profile->n_processes == 0)
    {
      g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                   "There is nothing to write: “%s” has no process", operands[0]);
      return FLAME_EXIT_TROUBLE;
    }

  if (g_mkdir_with_parents (directory, 0777) < 0)
    {
      g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, "Cannot make the directory “%s”: %s",
                   directory, g_strerror (errno));
      return FLAME_EXIT_TROUBLE;
    }

  flame_terminal_say_notes (profile);
  written = write_sets (profile, listing, error);
  return flame_exit_status (flame_output_finish (listing, written ? error : NULL) && written);
}

const FlameCommand flame_command_bundle = {
  .name = "bundle",
  .operands = "FILE -o DIRECTORY",
  .summary = "Write a set of files in the common formats for each process",
  .details =
      "Each set is PROGRAM-PID-DATE-TIME with .prof, .txt, .callgrind, .dot, .png and .html.\n"
      "No file is replaced. The PNG needs Graphviz.\n\n"
      "Examples:\n"
      "  flame-profiler bundle profile.flame -o reports\n"
      "  flame-profiler bundle profile.flame -o reports --source main",
  .flags = FLAME_COMMAND_READS_PROFILE | FLAME_COMMAND_WRITES_TABLE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
