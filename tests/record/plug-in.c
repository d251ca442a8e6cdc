#include <libflame/flame.h>

void plug_in_run (void);

void
plug_in_run (void)
{
  FLAME_PROFILE_FUNCTION ();

  g_usleep (2000);
}
