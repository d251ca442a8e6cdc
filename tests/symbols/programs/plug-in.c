/* Built under several names, each time with the same code. */

#include "busy.h"

gboolean NAME (gpointer data);

gboolean
NAME (gpointer data)
{
  BUSY ();
  return G_SOURCE_REMOVE;
}
