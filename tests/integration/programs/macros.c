/* Every macro, where a name could clash or a warning arise. This is both C and C++. */

#include <libflame/flame.h>
#include <stdio.h>

/* Only a macro uses this function, and only a macro uses the parameter below. */
static const char *
describe (int number)
{
  return number % 2 == 0 ? "even" : "odd";
}

static void
play (int number)
{
  FLAME_SCOPE_DYNAMIC (describe (number));
  const char *declared_after = "play";

  puts (declared_after);
}

static void
on_changed (void)
{
  FLAME_PROFILE_SLOT ();
  FLAME_PROFILE_SLOT ("named");
}

int
main (void)
{
  FLAME_PROFILE_FUNCTION ();
  /* clang-format off */
  FLAME_SCOPE ("first"); FLAME_SCOPE ("second");
  /* clang-format on */

  for (int i = 0; i < 2; i++)
    {
      FLAME_SCOPE ("round");
      play (i);
    }

  {
    FLAME_PROFILE_SIGNAL ("changed");
    on_changed ();
  }
  return 0;
}
