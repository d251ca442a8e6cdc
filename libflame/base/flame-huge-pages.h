#pragma once

#include <glib.h>
#include <sys/mman.h>

#define FLAME_HUGE_PAGE_SIZE (2 << 20)

/* For a large block that is about to be filled. With small pages, their faults and the search for
 * them take more time than the work. */
static inline void
flame_prefer_huge_pages (gpointer data, gsize size)
{
  gsize n_before = -(guintptr) data % FLAME_HUGE_PAGE_SIZE;

  if (size >= n_before + FLAME_HUGE_PAGE_SIZE)
    madvise ((char *) data + n_before,
             (size - n_before) / FLAME_HUGE_PAGE_SIZE * FLAME_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}
