#pragma once

#include "libflame/formats/flame-format.h"

enum
{
  FLAME_EXIT_SUCCESS = 0,
  FLAME_EXIT_OVER_BUDGET = 1,
  FLAME_EXIT_TROUBLE = 2, /* wrong usage, or a file that cannot be read or written */
};

typedef enum
{
  FLAME_COMMAND_READS_PROFILE = 1 << 0, /* takes --source, --thread, --range and --clock */
  FLAME_COMMAND_WRITES_TABLE = 1 << 1,  /* takes --filter and --show */
  FLAME_COMMAND_RUNS_PROGRAM = 1 << 2,  /* its options end at the first operand */
} FlameCommandFlags;

/* The help is ASCII, which reads the same in any locale. */
typedef struct
{
  const char *name;
  const char *operands; /* for the usage line */
  const char *summary;  /* one line */
  const char *details;  /* the end of --help, with examples */
  FlameCommandFlags flags;
  guint min_operands;
  guint max_operands;

  /* May be NULL. Take text as G_OPTION_ARG_FILENAME, which keeps its bytes in any locale. */
  const GOptionEntry *options;

  /* Returns the exit status. If @error is set, the caller prints it; an error of G_OPTION_ERROR is
   * wrong usage, and gets a pointer to --help. */
  int (*run) (char **operands, GError **error);
} FlameCommand;

/* Every command, in the order of --help. The row for NAME stands for the flame_command_NAME that
 * flame-command-NAME.c defines. */
/* clang-format off */
#define FLAME_COMMANDS(ROW) \
  ROW (record) \
  ROW (run) \
  ROW (summary) \
  ROW (convert) \
  ROW (report) \
  ROW (stalls) \
  ROW (diff) \
  ROW (check) \
  ROW (bundle) \
  ROW (recover) \
  ROW (symbolize) \
  /* end */
/* clang-format on */

#define FLAME_DECLARE_COMMAND(name) extern const FlameCommand flame_command_##name;
FLAME_COMMANDS (FLAME_DECLARE_COMMAND)

/* Sets @error to wrong usage, and returns FLAME_EXIT_TROUBLE. */
int flame_usage_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The same for an @error that is already set, by the parser of the value of @option. */
int flame_option_error (GError **error, const char *option);

static inline int
flame_exit_status (gboolean succeeded)
{
  return succeeded ? FLAME_EXIT_SUCCESS : FLAME_EXIT_TROUBLE;
}
