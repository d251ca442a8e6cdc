// An exception leaves a template, a lambda and a method, each with a scope in it.

#include <libflame/flame.h>
#include <stdexcept>

// Folded stacks leave out what took less than a microsecond.
static void
take_time ()
{
  g_usleep (100);
}

template <typename Error>
static void
fail ()
{
  FLAME_PROFILE_FUNCTION ();

  take_time ();
  throw Error ("failed");
}

struct Job
{
  void
  operator() () const
  {
    FLAME_PROFILE_FUNCTION ();

    [] {
      FLAME_SCOPE ("lambda");
      fail<std::runtime_error> ();
    }();
  }
};

int
main ()
{
  FLAME_PROFILE_FUNCTION ();

  try
    {
      Job{}();
    }
  catch (const std::exception &)
    {
      FLAME_SCOPE ("caught");
      take_time ();
    }
}
