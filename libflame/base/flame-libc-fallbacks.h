#pragma once

/* Stands in for what glibc has and another C library may lack. Where meson.build finds that
 * anything is missing, it has the compiler read this before each file. So it declares nothing, and
 * includes only numbers: a file may have to choose its feature macros first. */

#include <sys/syscall.h>

#ifdef FLAME_LACKS_TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                              \
  ({                                                          \
    long retried;                                             \
                                                              \
    while ((retried = (long) (call)) == -1 && errno == EINTR) \
      ;                                                       \
    retried;                                                  \
  })
#endif

#ifdef FLAME_LACKS_BASENAME
#define basename(path) (strrchr ((path), '/') != NULL ? strrchr ((path), '/') + 1 : (path))
#endif

#ifdef FLAME_LACKS_CLOSE_RANGE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#define close_range(first, last, flags) syscall (SYS_close_range, first, last, flags)
#endif

/* Setting the date does not disturb this with musl, which waits for the time that is left. */
#ifdef FLAME_LACKS_SEM_CLOCKWAIT
#define sem_clockwait(semaphore, clock, ...)                                                       \
  ({                                                                                               \
    struct timespec theirs = *(__VA_ARGS__), present, date;                                        \
    long long total_ns;                                                                            \
                                                                                                   \
    clock_gettime (clock, &present);                                                               \
    clock_gettime (CLOCK_REALTIME, &date);                                                         \
    total_ns = (date.tv_sec + theirs.tv_sec - present.tv_sec) * 1000000000LL + date.tv_nsec +      \
               theirs.tv_nsec - present.tv_nsec;                                                   \
    sem_timedwait (semaphore, &(struct timespec){ total_ns / 1000000000, total_ns % 1000000000 }); \
  })
#endif

#ifdef FLAME_LACKS_SIGABBREV_NP
#define sigabbrev_np(number) ((const char *) NULL)
#endif

#ifdef FLAME_LACKS_TGKILL
#define tgkill(pid, tid, number) syscall (SYS_tgkill, pid, tid, number)
#endif
