/* GCC splits redraw() after its early return. It inlines the first part into the timeout, or with
 * INDIRECT the second part back into the first. */

#include "busy.h"

static volatile gboolean is_damaged = TRUE;

void redraw (int n_rows);

void
redraw (int n_rows)
{
  if (G_LIKELY (!is_damaged))
    return;

  BUSY ();
  g_print ("%d rows\n", n_rows);
}

static gboolean
on_damage (gpointer data)
{
#ifdef INDIRECT
  void (*volatile call) (int) = redraw;

  call (3);
#else
  redraw (GPOINTER_TO_INT (data));
  if (data != NULL)
    redraw (4);
#endif
  is_damaged = FALSE;
  return G_SOURCE_REMOVE;
}

int
main (void)
{
  g_timeout_add (1, on_damage, NULL);
  run_timeouts ();
  return 0;
}
