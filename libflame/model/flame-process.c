/* The problems of a process, as codes and as sentences. */

#include "libflame/model/flame-process.h"

#include <signal.h>

/* Files have these words, so they are not translated. */
static const char *const sentences[] = {
  [FLAME_PROBLEM_DAMAGED] = "has damaged data; what could be read is shown",
  [FLAME_PROBLEM_DIED] = "died: it crashed, was killed or called _exit()",
  [FLAME_PROBLEM_STOPPED] = "is stopped by a signal or a debugger",
  [FLAME_PROBLEM_LOOP_HANGS] = "hangs: its main loop has been busy for over 2 s",
  [FLAME_PROBLEM_SCOPE_HANGS] = "may hang: it has been in one scope for over 5 s",
};

char *
flame_process_describe_problem (const FlameProcess *self)
{
  int signal_number = (int) (self->problem - FLAME_PROBLEM_SIGNAL);

  if (self->problem < G_N_ELEMENTS (sentences))
    return g_strdup (sentences[self->problem] ?: self->problem_text);
  if (signal_number <= 0 || signal_number >= NSIG)
    return g_strdup ("has a problem that this version does not know");
  if (sigabbrev_np (signal_number) == NULL)
    return g_strdup_printf ("died of signal %d", signal_number);
  return g_strdup_printf ("died of signal %d (SIG%s)", signal_number, sigabbrev_np (signal_number));
}

FlameProblem
flame_problem_parse (const char *text)
{
  for (FlameProcess process = { 0 }; process.problem < FLAME_PROBLEM_SIGNAL + NSIG;
       process.problem++)
    {
      g_autofree char *sentence = flame_process_describe_problem (&process);

      if (g_strcmp0 (sentence, text) == 0)
        return process.problem;
      if (process.problem == G_N_ELEMENTS (sentences) - 1)
        process.problem = FLAME_PROBLEM_SIGNAL;
    }

  return FLAME_PROBLEM_FOREIGN;
}
