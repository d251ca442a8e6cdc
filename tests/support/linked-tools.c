/* Takes the place of the probe's loader in tests, which have the tools linked in. */

#include "libflame/flame-tools.h"

const FlameTools *
flame_tools_get (void)
{
  return &flame_tools_table;
}
