#pragma once

/* ARM64. See flame-cpu-other.h for what each definition means. */

#define FLAME_CPU_COUNTER 2
#define FLAME_CPU_CLOCK_SOURCE "arch_sys_counter"

/* On a chip whose counter is faulty, the kernel traps this and gives the right value. */
static inline guint64
flame_cpu_read_counter (void)
{
  guint64 ticks;

  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

#define FLAME_HAVE_STACKS 1

/* X0 to X30, SP and PC: DWARF, perf and a signal's context all have them in this order. */
#define FLAME_REGISTER_FRAME 29
#define FLAME_REGISTER_LINK 30
#define FLAME_REGISTER_STACK 31
#define FLAME_REGISTER_CODE 32
#define FLAME_N_REGISTERS 33

#define FLAME_CPU_PERF_REGISTERS 0x1ffffffff

#define FLAME_ARM64_SVC 0xd4000001
#define FLAME_ARM64_BTI_C 0xd503245f
#define FLAME_ARM64_MOV_X8_SIGRETURN 0xd2801168

static inline guint
flame_cpu_get_perf_register (guint index)
{
  return index;
}

static inline guint64
flame_cpu_read_register (const ucontext_t *context, guint number)
{
  return number == FLAME_REGISTER_CODE    ? context->uc_mcontext.pc
         : number == FLAME_REGISTER_STACK ? context->uc_mcontext.sp
                                          : context->uc_mcontext.regs[number];
}

/* XPACLRI leaves an address without a signature as it is, and does nothing on a CPU without pointer
 * authentication. So nobody needs to know which addresses are signed. */
static inline guint64
flame_cpu_strip_signature (guint64 address)
{
  register guint64 link __asm__("x30") = address;

  __asm__("hint #7" : "+r"(link));
  return link;
}

static inline guint32
flame_arm64_get_last_instruction (const guint8 *end)
{
  guint32 instruction;

  memcpy (&instruction, end - 4, sizeof instruction);
  return instruction;
}

static inline gboolean
flame_cpu_ends_in_system_call (const guint8 *end)
{
  return flame_arm64_get_last_instruction (end) == FLAME_ARM64_SVC;
}

/* BL has a signed 26-bit count of instructions from itself. BLR has a register. */
static inline gboolean
flame_cpu_ends_in_call (const guint8 *end, gint64 *distance)
{
  guint32 instruction = flame_arm64_get_last_instruction (end);
  gboolean is_direct = instruction >> 26 == 0x25;

  *distance = is_direct ? ((gint32) (instruction << 6) >> 4) - 4 : 0;
  return is_direct || (instruction & 0xfffffc1f) == 0xd63f0000;
}

/* The kernel's two instructions have had no tables since Linux 5.8. It promises to keep them as
 * they are, for unwinders to know them by. */
static inline gsize
flame_cpu_find_signal_registers (const guint32 code[4])
{
  const guint32 *start = code[1] == FLAME_ARM64_SVC ? &code[0] : &code[1];

  if (start[0] != FLAME_ARM64_MOV_X8_SIGRETURN || start[1] != FLAME_ARM64_SVC)
    return 0;
  return sizeof (siginfo_t) + offsetof (ucontext_t, uc_mcontext.regs);
}

/* A stub begins with "ADRP X16, page" and "LDR X17, [X16, offset]", perhaps after a BTI. */
static inline guintptr
flame_cpu_find_stub_slot (const guint32 code[4], guintptr address)
{
  gsize n_skipped = code[1] == FLAME_ARM64_BTI_C;
  guint32 adrp = code[1 + n_skipped];
  guint32 ldr = code[2 + n_skipped];
  gint64 n_pages = ((gint32) (adrp << 8) >> 13) * 4 + (gint32) (adrp >> 29 & 3);

  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
    return 0;
  return ((address + 4 * n_skipped) / 4096 + n_pages) * 4096 + (guintptr) (ldr >> 10 & 0xfff) * 8;
}
