/* Precompiled, since reading this takes the compiler longer than most files of ours. */

#include <gio/gio.h>
