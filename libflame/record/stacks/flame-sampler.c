/* Copies the registers and the stack of another thread. */

#include "libflame/record/stacks/flame-sampler.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-clock.h"
#include "libflame/capture/flame-mapping.h"
#include "libflame/capture/flame-proc.h"

/* Ignored by default, so a stray one, even after an exec, does no harm. */
#define SAMPLE_SIGNAL SIGURG

/* The kernel looks at CPU timers once a tick, which is 10 ms at the longest. */
#define SIGNAL_TIMEOUT_NS (12 * FLAME_NS_PER_MS)

#define SMALLEST_PAGE 4096

/* A function may keep saved registers in this many bytes below its stack pointer. */
#define RED_ZONE 128

static struct
{
  FlameSnapshot *snapshot;
  const guint32 *path;
  GPid wanted_tid; /* publishes the above; whoever swaps it for 0 has the snapshot to itself */
  GPid taken_tid;  /* publishes the snapshot */
  sem_t taken;
  timer_t timer;
  GPid timer_tid;
} sampler;

/* Reads memory that may not be there, and gives how much was. Safe in a signal handler. */
static gsize
read_memory (guintptr address, gpointer buffer, gsize size)
{
  gsize n_read = 0;

  /* A page at a time in each call's list, as only whole items are sure to be transferred. */
  while (n_read < size)
    {
      struct iovec pages[16];
      struct iovec target = { (char *) buffer + n_read, 0 };
      gsize n_pages = 0;
      long result;

      for (; n_pages < G_N_ELEMENTS (pages) && n_read + target.iov_len < size; n_pages++)
        {
          guintptr start = address + n_read + target.iov_len;
          gsize length =
              MIN (SMALLEST_PAGE - start % SMALLEST_PAGE, size - n_read - target.iov_len);

          pages[n_pages] = (struct iovec){ GSIZE_TO_POINTER (start), length };
          target.iov_len += length;
        }

      result = syscall (SYS_process_vm_readv, gettid (), &target, 1, pages, n_pages, 0);
      n_read += MAX (result, 0);
      if (result != (long) target.iov_len)
        break;
    }
  return n_read;
}

static void
copy_stack (FlameSnapshot *snapshot)
{
  snapshot->stack_start = snapshot->registers[FLAME_REGISTER_STACK] - RED_ZONE;
  snapshot->stack_size =
      read_memory (snapshot->stack_start, snapshot->stack, sizeof snapshot->stack);
}

static void
copy_context (FlameSnapshot *snapshot, const ucontext_t *context)
{
#ifdef __x86_64__
  static const int order[FLAME_N_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };

  for (int i = 0; i < FLAME_N_REGISTERS; i++)
    snapshot->registers[i] = context->uc_mcontext.gregs[order[i]];
  snapshot->known_registers = (1u << FLAME_N_REGISTERS) - 1;
  copy_stack (snapshot);
#endif
}

/* Takes no lock and allocates nothing: the thread may be anywhere, as in malloc() or dlopen(). */
static void
handle_signal (int signal_number, siginfo_t *info, void *context)
{
  FLAME_KEEP_ERRNO ();
  GPid tid = gettid ();

  if (!FLAME_SWAP (sampler.wanted_tid, tid, 0))
    return;

  sampler.snapshot->path = FLAME_LOAD (*sampler.path);
  copy_context (sampler.snapshot, context);
  FLAME_RELEASE (sampler.taken_tid, tid);
  sem_post (&sampler.taken);
}

/* Asked each time, since the program may take the signal for itself whenever it likes. */
static gboolean
claim_signal (void)
{
  struct sigaction ours = { .sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
  struct sigaction present;

  sigaction (SAMPLE_SIGNAL, NULL, &present);
  sigfillset (&ours.sa_mask);
  return present.sa_sigaction == handle_signal ||
         (present.sa_handler == SIG_DFL && sigaction (SAMPLE_SIGNAL, &ours, NULL) == 0);
}

static gboolean
ensure_timer (const FlameTarget *target)
{
  struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL };

  if (sampler.timer_tid == target->tid)
    return TRUE;
  if (sampler.timer_tid != 0)
    timer_delete (sampler.timer);

  event._sigev_un._tid = target->tid;
  sampler.timer_tid =
      timer_create (target->cpu_clock, &event, &sampler.timer) == 0 ? target->tid : 0;
  return sampler.timer_tid != 0;
}

static gboolean
take_by_signal (const FlameTarget *target)
{
  gint64 deadline_ns = flame_read_system_clock (CLOCK_MONOTONIC) + SIGNAL_TIMEOUT_NS;
  struct timespec deadline = { deadline_ns / FLAME_NS_PER_S, deadline_ns % FLAME_NS_PER_S };
  GPid tid = target->tid;

  sampler.path = target->path;
  FLAME_RELEASE (sampler.wanted_tid, tid);
  timer_settime (sampler.timer, 0,
                 &(struct itimerspec){ .it_value.tv_nsec = 100 * FLAME_NS_PER_US }, NULL);

  if (TEMP_FAILURE_RETRY (sem_clockwait (&sampler.taken, CLOCK_MONOTONIC, &deadline)) != 0)
    {
      timer_settime (sampler.timer, 0, &(struct itimerspec){ 0 }, NULL);
      if (FLAME_SWAP (sampler.wanted_tid, tid, 0))
        return FALSE;
      TEMP_FAILURE_RETRY (sem_wait (&sampler.taken));
    }
  return FLAME_ACQUIRE (sampler.taken_tid) == target->tid;
}

/* The copy is good only if the thread did not run while it was made. */
static gboolean
take_asleep (const FlameTarget *target,
             gint64 cpu_ns,
             guintptr stack_pointer,
             guintptr program_counter)
{
  sampler.snapshot->registers[FLAME_REGISTER_STACK] = stack_pointer;
  sampler.snapshot->registers[FLAME_REGISTER_CODE] = program_counter;
#ifdef __x86_64__
  sampler.snapshot->known_registers = 1u << FLAME_REGISTER_STACK | 1u << FLAME_REGISTER_CODE;
  copy_stack (sampler.snapshot);
#endif
  return flame_read_system_clock (target->cpu_clock) == cpu_ns;
}

const FlameSnapshot *
flame_sampler_take (const FlameTarget *target)
{
  gint64 cpu_ns = flame_read_system_clock (target->cpu_clock);
  guintptr stack_pointer, program_counter;

  if (sampler.snapshot == NULL)
    {
      sem_init (&sampler.taken, 0, 0);
      if ((sampler.snapshot = flame_map_private (sizeof (FlameSnapshot))) == NULL)
        return NULL;
    }

  sampler.snapshot->path = FLAME_LOAD (*target->path);
  sampler.snapshot->is_asleep =
      flame_proc_read_blocked_at (target->tid, &stack_pointer, &program_counter);
  sampler.snapshot->known_registers = 0;

  if (sampler.snapshot->is_asleep)
    return take_asleep (target, cpu_ns, stack_pointer, program_counter) ? sampler.snapshot : NULL;
  if (flame_proc_accepts_signal (target->tid, SAMPLE_SIGNAL) && claim_signal () &&
      ensure_timer (target))
    return take_by_signal (target) ? sampler.snapshot : NULL;
  return sampler.snapshot;
}

void
flame_sampler_after_fork (void)
{
  sampler.wanted_tid = sampler.timer_tid = 0;
  sem_init (&sampler.taken, 0, 0);
}
