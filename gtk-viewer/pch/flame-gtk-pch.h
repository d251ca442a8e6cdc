/* Precompiled, since reading this takes the compiler longer than any file of ours. */

#include <gtk/gtk.h>
