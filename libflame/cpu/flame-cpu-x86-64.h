#pragma once

/* x86-64. See flame-cpu-other.h for what each definition means. */

#define FLAME_CPU_COUNTER 1
#define FLAME_CPU_CLOCK_SOURCE "tsc"

static inline guint64
flame_cpu_read_counter (void)
{
  return __builtin_ia32_rdtsc ();
}

#define FLAME_HAVE_STACKS 1

#define FLAME_REGISTER_FRAME 6
#define FLAME_REGISTER_STACK 7
#define FLAME_REGISTER_CODE 16
#define FLAME_REGISTER_LINK FLAME_REGISTER_CODE
#define FLAME_N_REGISTERS 17

/* AX, BX, CX, DX, SI, DI, BP, SP, IP and R8 to R15. */
#define FLAME_CPU_PERF_REGISTERS 0xff01ff

static inline guint
flame_cpu_get_perf_register (guint index)
{
  static const guint8 numbers[FLAME_N_REGISTERS] = {
    0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15,
  };

  return numbers[index];
}

static inline guint64
flame_cpu_read_register (const ucontext_t *context, guint number)
{
  static const guint8 order[FLAME_N_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };

  return context->uc_mcontext.gregs[order[number]];
}

static inline guint64
flame_cpu_strip_signature (guint64 address)
{
  return address;
}

static inline gboolean
flame_cpu_ends_in_system_call (const guint8 *end)
{
  return end[-2] == 0x0f && end[-1] == 0x05;
}

/* A direct call is e8 and the distance. An indirect one is ff and up to six more bytes. */
static inline gboolean
flame_cpu_ends_in_call (const guint8 *end, gint64 *distance)
{
  gint32 operand;

  memcpy (&operand, end - 4, sizeof operand);
  *distance = end[-5] == 0xe8 ? operand : 0;
  return end[-5] == 0xe8 || memchr (end - 7, 0xff, 6) != NULL;
}

static inline gsize
flame_cpu_find_signal_registers (const guint32 code[4])
{
  return 0;
}

static inline guintptr
flame_cpu_find_stub_slot (const guint32 code[4], guintptr address)
{
  return 0;
}
