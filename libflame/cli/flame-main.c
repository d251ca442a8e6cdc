/* Finds the command that was asked for, parses its options and prints its error. */

#include <locale.h>

#include "libflame/cli/flame-command.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/formats/io/flame-output.h"

#define ADDRESS_OF(name) &flame_command_##name,

/* Tells the library not to record this program, whatever its environment says. */
__attribute__ ((visibility ("default"))) const int flame_exempt_program = 1;

static const FlameCommand *const commands[] = { FLAME_COMMANDS (ADDRESS_OF) };

static int
print (const char *text, GError **error)
{
  g_autoptr (FlameOutput) output = flame_output_open ("-", NULL, error);

  if (output == NULL)
    return FLAME_EXIT_TROUBLE;

  flame_output_text (output, text);
  return flame_exit_status (flame_output_finish (output, error));
}

static int
print_overview (GError **error)
{
  g_autoptr (GString) text =
      g_string_new ("Usage:\n"
                    "  flame-profiler COMMAND [OPTION...]\n\n"
                    "Records programs, and answers questions about profiles.\n\n"
                    "Commands:\n");

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "  %-9s %s\n", commands[i]->name, commands[i]->summary);

  g_string_append (text, "\nOptions:\n"
                         "  -h, --help   Show this help, or after a command, that command's\n"
                         "  --version    Show the version\n\n"
                         "Examples:\n"
                         "  flame-profiler record -- ./app\n"
                         "  flame-profiler stalls profile.flame\n"
                         "  flame-profiler convert profile.flame -o profile.html\n"
                         "  flame-profiler check profile.flame --budget '(stall):max<=100ms'\n\n"
                         "The exit status is 1 for a budget that is not kept, and 2 for wrong\n"
                         "usage or a file that cannot be read or written.\n");
  return print (text->str, error);
}

static const FlameCommand *
find_command (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i]->name, name))
      return commands[i];
  return NULL;
}

static GOptionContext *
create_context (const FlameCommand *command, gboolean *wants_help)
{
  GOptionContext *context = g_option_context_new (command->operands);
  const GOptionEntry help[] = {
    { "help", 'h', 0, G_OPTION_ARG_NONE, wants_help, "Show this help" },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, command->details);
  g_option_context_set_strict_posix (context, (command->flags & FLAME_COMMAND_RUNS_PROGRAM) != 0);
  if (command->options != NULL)
    g_option_context_add_main_entries (context, command->options, NULL);
  flame_add_shared_options (context, command->flags);

  /* GLib's own --help would exit with 0 even if it could not be written. */
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_main_entries (context, help, NULL);
  return context;
}

/* GLib leaves "--" in place if something after it looks like an option. */
static void
remove_separator (const FlameCommand *command, char **operands)
{
  for (char **operand = operands; *operand != NULL; operand++)
    if (g_str_equal (*operand, "--"))
      {
        g_free (*operand);
        memmove (operand, operand + 1, g_strv_length (operand + 1) * sizeof *operand + sizeof NULL);
        return;
      }
    else if (command->flags & FLAME_COMMAND_RUNS_PROGRAM)
      return;
}

/* @arguments begin with the command's name. */
static int
run_command (const FlameCommand *command, char **arguments, GError **error)
{
  g_autofree char *usage_name = g_strconcat ("flame-profiler ", command->name, NULL);
  gboolean wants_help = FALSE;
  g_autoptr (GOptionContext) context = create_context (command, &wants_help);
  g_auto (GStrv) rest = g_strdupv (arguments);
  guint n_operands;

  g_set_prgname (usage_name);
  if (!g_option_context_parse_strv (context, &rest, error))
    return FLAME_EXIT_TROUBLE;

  if (wants_help)
    {
      g_autofree char *help = g_option_context_get_help (context, TRUE, NULL);

      return print (help, error);
    }

  remove_separator (command, rest + 1);
  n_operands = g_strv_length (rest + 1);
  if (n_operands < command->min_operands)
    return flame_usage_error (error, "Too few arguments: %s takes %s", command->name,
                              command->operands);
  if (n_operands > command->max_operands)
    return flame_usage_error (error, "“%s” is one argument too many: %s takes %s",
                              rest[1 + command->max_operands], command->name, command->operands);

  return command->run (rest + 1, error);
}

static int
run_without_command (char **arguments, GError **error)
{
  const char *first = arguments[0];

  if (first == NULL)
    return flame_usage_error (error, "No command was given");
  if (g_str_equal (first, "--version"))
    return print ("flame-profiler " FLAME_VERSION_S "\n", error);
  if (!g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, first))
    return flame_usage_error (error, "“%s” is not a command", first);
  if (arguments[1] != NULL && find_command (arguments[1]) != NULL)
    return run_command (find_command (arguments[1]),
                        (char *[]){ arguments[1], (char *) "--help", NULL }, error);
  return print_overview (error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  char **arguments = argv + MIN (argc, 1);
  const FlameCommand *command = arguments[0] != NULL ? find_command (arguments[0]) : NULL;
  int status;

  setlocale (LC_CTYPE, "");
  status = command != NULL ? run_command (command, arguments, &error)
                           : run_without_command (arguments, &error);

  if (error != NULL && error->domain == G_OPTION_ERROR)
    flame_terminal_say ("%s. See “%s --help”.", error->message,
                        command != NULL ? g_get_prgname () : "flame-profiler");
  else if (error != NULL)
    flame_terminal_say ("%s", error->message);
  return status;
}
