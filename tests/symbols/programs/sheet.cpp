// Stalls in a method of a template, below a lambda, an operator and the standard library.

#include <algorithm>

#include "busy.h"

#ifndef INLINING
#define INLINING noinline
#endif

namespace office
{
template <typename Cell> struct Sheet
{
  __attribute__ ((INLINING)) bool
  operator<< (const Cell &cell) const
  {
    BUSY ();
    return cell > 0;
  }
};

namespace
{
gboolean
on_edit (gpointer data)
{
  long cells[] = { GPOINTER_TO_INT (data) };
  volatile bool is_set;

  std::for_each (
      cells,
      cells + 1, [&](long cell) __attribute__ ((INLINING)) { is_set = Sheet<long> () << cell; });
  return is_set;
}
}
}

int
main ()
{
  g_timeout_add (1, office::on_edit, nullptr);
  run_timeouts ();
}
