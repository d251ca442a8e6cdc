/* Samples a thread with a perf event on its CPU time. See perf_event_open(2). */

#include "libflame/record/stacks/flame-perf.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"

/* The words of a sample. After the stack comes one more, which tells how much of it is valid. */
enum
{
  WORD_TIME = 1,
  WORD_ABI,
  WORD_REGISTERS,
  WORD_STACK_SIZE = WORD_REGISTERS + FLAME_N_REGISTERS,
  WORD_STACK,
};

/* Buffers are locked memory, of which a process may commonly have 8 MiB. Each holds 16 samples,
 * however shallow the stack, and no sample can exceed 64 KiB. */
#define LARGEST_BUFFER ((gsize) 1024 * 1024)
#define SAMPLES_PER_BUFFER 16
#define N_RANKS 4

/* What a sample holds beside the stack, and some room for the kernel's other records. */
#define SAMPLE_OVERHEAD ((WORD_STACK + 1) * sizeof (guint64))
#define SPARE_PER_SAMPLE 80

static gsize
get_sample_size (const FlamePerf *self)
{
  return self->stack_size + SAMPLE_OVERHEAD;
}

static gboolean
try_to_open (FlamePerf *self, GPid tid)
{
  struct perf_event_attr attributes = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attributes,
    .config = PERF_COUNT_SW_TASK_CLOCK,
    .sample_period = FLAME_NS_PER_S,
    .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
    .sample_regs_user = FLAME_CPU_PERF_REGISTERS,
    .sample_stack_user = self->stack_size,
    .disabled = TRUE,
    .exclude_kernel = TRUE,
    .use_clockid = TRUE,
    .clockid = CLOCK_MONOTONIC,
  };
  gpointer memory;

  if ((self->fd =
           (int) syscall (SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)) < 0)
    return FALSE;

  memory =
      mmap (NULL, getpagesize () + self->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
  if (memory == MAP_FAILED)
    close (self->fd);
  else
    self->control = memory;
  return self->control != NULL;
}

gboolean
flame_perf_open (FlamePerf *self, FlameRecorder *recorder, GPid tid, guint rank)
{
  for (rank = MIN (rank, N_RANKS - 1); FLAME_HAVE_STACKS && rank < N_RANKS; rank++)
    {
      *self = (FlamePerf){ NULL, recorder, FLAME_ACQUIRE (recorder->n_sightings),
                           LARGEST_BUFFER >> rank };
      self->stack_size = self->size / SAMPLES_PER_BUFFER - SAMPLE_OVERHEAD - SPARE_PER_SAMPLE;

      if (try_to_open (self, tid))
        {
          FLAME_RELEASE (recorder->sample_head, (const guint64 *) &self->control->data_head);
          return TRUE;
        }
    }

  return FALSE;
}

void
flame_perf_close (FlamePerf *self, gboolean has_thread_ended)
{
  gsize page_size = getpagesize ();
  gsize size = page_size + self->size;
  char *memory = (char *) g_steal_pointer (&self->control);

  if (memory == NULL)
    return;

  FLAME_STORE (self->recorder->sample_head, &self->recorder->seen_head);
  close (self->fd);

  /* A living thread may be about to read the head, so a page of zeros stays in its place. */
  if (has_thread_ended)
    munmap (memory, size);
  else if (mmap (memory, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == memory)
    munmap (memory + page_size, self->size);
}

void
flame_perf_set_period (FlamePerf *self, gint64 period_ns)
{
  if (period_ns > 0)
    ioctl (self->fd, PERF_EVENT_IOC_PERIOD, &period_ns);
  ioctl (self->fd, period_ns > 0 ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

guint
flame_perf_count (FlamePerf *self, gboolean *is_full)
{
  gsize used = FLAME_ACQUIRE (self->control->data_head) - self->control->data_tail;

  *is_full = used + get_sample_size (self) >= self->size;
  return used / get_sample_size (self);
}

static const guint8 *
get_buffer (const FlamePerf *self)
{
  return (const guint8 *) self->control + self->control->data_offset;
}

/* A word of the oldest record. */
static gconstpointer
get_word (const FlamePerf *self, gsize index)
{
  return get_buffer (self) +
         ((self->control->data_tail + index * sizeof (guint64)) & (self->size - 1));
}

static guint64
read_word (const FlamePerf *self, gsize index)
{
  return *(const guint64 *) get_word (self, index);
}

void
flame_perf_skip (FlamePerf *self)
{
  const struct perf_event_header *header = get_word (self, 0);

  FLAME_RELEASE (self->control->data_tail, self->control->data_tail + header->size);
}

gboolean
flame_perf_peek (FlamePerf *self, FlameSnapshot *snapshot)
{
  const struct perf_event_header *header;
  gint64 age_ns;

  for (;; flame_perf_skip (self))
    if (self->control->data_tail == FLAME_ACQUIRE (self->control->data_head))
      return FALSE;
    else if ((header = get_word (self, 0))->type == PERF_RECORD_SAMPLE &&
             header->size == get_sample_size (self))
      break;

  age_ns = flame_read_system_clock (CLOCK_MONOTONIC) - (gint64) read_word (self, WORD_TIME);
  *snapshot = (FlameSnapshot){
    .time = flame_runtime_now () - flame_runtime_to_ticks (age_ns),
    .scope = flame_recorder_find_sighting (self->recorder, self->control->data_tail + header->size,
                                           self->n_stale_sightings),
    .known_registers = FLAME_ALL_REGISTERS,
    .memory = get_buffer (self),
    .offset = self->control->data_tail + WORD_STACK * sizeof (guint64),
    .mask = self->size - 1,
    .size =
        MIN (read_word (self, WORD_STACK + self->stack_size / sizeof (guint64)), self->stack_size),
  };
  snapshot->is_cut = snapshot->size == self->stack_size;

  for (guint i = 0; i < FLAME_N_REGISTERS; i++)
    snapshot->registers[flame_cpu_get_perf_register (i)] = read_word (self, WORD_REGISTERS + i);
  return TRUE;
}
