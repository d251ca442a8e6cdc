#pragma once

/* A CPU that we know nothing of. Time comes from the kernel, and a sample has the scopes that were
 * open and no stack. */

/* Tells kinds of counter apart, since the processes of a recording may be built for several CPUs.
 */
#define FLAME_CPU_COUNTER 0

/* The kernel's name for the counter, as a source of its own clocks. */
#define FLAME_CPU_CLOCK_SOURCE ""

static inline guint64
flame_cpu_read_counter (void)
{
  return 0;
}

/* Without stacks, nothing below is used. */
#define FLAME_HAVE_STACKS 0

/* In DWARF's numbering. A call leaves its return address in LINK, or if that is CODE, on the stack.
 */
#define FLAME_REGISTER_FRAME 0
#define FLAME_REGISTER_STACK 1
#define FLAME_REGISTER_CODE 2
#define FLAME_REGISTER_LINK FLAME_REGISTER_CODE
#define FLAME_N_REGISTERS 3

/* The same registers, as bits of <asm/perf_regs.h>. */
#define FLAME_CPU_PERF_REGISTERS 0

/* The number of the register that comes at @index in a perf event's sample. */
static inline guint
flame_cpu_get_perf_register (guint index)
{
  return index;
}

static inline guint64
flame_cpu_read_register (const ucontext_t *context, guint number)
{
  return 0;
}

/* A return address without the signature that it may bear. */
static inline guint64
flame_cpu_strip_signature (guint64 address)
{
  return address;
}

/* These two look at the last instruction of a copy of some code, at least 7 bytes before @end. */

static inline gboolean
flame_cpu_ends_in_system_call (const guint8 *end)
{
  return FALSE;
}

/* Whether it may be a call. @distance leads from its end to the callee; 0 if a register does. */
static inline gboolean
flame_cpu_ends_in_call (const guint8 *end, gint64 *distance)
{
  return FALSE;
}

/* The last two are for code that has no unwinding tables, and only for CPUs with a link register.
 * @code is a copy of what begins one word before @address. */

/* If this is where signal handlers return to: how far above the stack pointer the interrupted
 * code's registers lie, in the order of their numbers. Otherwise 0. */
static inline gsize
flame_cpu_find_signal_registers (const guint32 code[4])
{
  return 0;
}

/* If this is a stub of the linker's: the address of the pointer to its function. Otherwise 0. */
static inline guintptr
flame_cpu_find_stub_slot (const guint32 code[4], guintptr address)
{
  return 0;
}
