/* Walks a copied stack from the innermost frame outwards. All that it learns about an address is
 * cached, so a frame that has been seen before costs one look-up and a few loads. */

#include "libflame/record/stacks/flame-unwinder.h"

#include "libflame/record/stacks/flame-loop-functions.h"
#include "libflame/record/stacks/flame-unwind-rule.h"

#define CACHE_BITS 12
#define MAX_FRAME_POINTER_GUESSES 32

#define OPCODE_CALL_DIRECT 0xe8
#define OPCODE_CALL_INDIRECT 0xff
#define OPCODE_SYSTEM_CALL "\x0f\x05"

/* What is known of one address in the code. */
typedef struct
{
  guintptr code;
  guint64 generation;     /* of the modules; it holds only while that is the same */
  guintptr function;      /* where the function around it begins, or 0 */
  FlameStoredFrame frame; /* its module is 0 if stacks leave it out */
  guint8 last_bytes[7];   /* the code up to and including this address */
  gboolean has_rule;
  FlameUnwindRule rule;
} Spot;

typedef struct
{
  guint64 values[FLAME_N_REGISTERS];
  guint32 known; /* a bit for each */
} Registers;

/* How far a walk came. */
typedef struct
{
  gboolean is_complete;
  gboolean is_too_deep; /* for the copy, or for a backtrace */
  guintptr last_function;
  guint64 last_stack_pointer;
} Walk;

static Spot cache[1 << CACHE_BITS];
static guint64 generation;

static void
learn_spot (const FlameLoadedModule *module, gpointer data)
{
  Spot *spot = data;
  guintptr first_byte = spot->code + 1 - sizeof spot->last_bytes;

  spot->has_rule = flame_unwind_rule_find (&spot->rule, module, spot->code);
  if (spot->has_rule)
    spot->function =
        (guintptr) module->function_table + flame_module_find_row (module, spot->code)->start;
  if (spot->has_rule && first_byte >= module->code_start)
    memcpy (spot->last_bytes, GSIZE_TO_POINTER (first_byte), sizeof spot->last_bytes);

  /* The preload module's wrappers stand between every emission and its handler. */
  if (strstr (module->name, "/libflame-preload") != NULL)
    return;

  /* The line matters only in the application. Elsewhere, samples in one function share a frame. */
  spot->frame.module = flame_module_intern (module);
  spot->frame.address =
      (spot->has_rule && flame_module_is_system (module->name) ? spot->function : spot->code) -
      module->bias;
}

/* Valid until the next call. */
static const Spot *
find_spot (guintptr code)
{
  Spot *spot = &cache[code * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];

  if (spot->code != code || spot->generation != generation)
    {
      /* The generation comes last, or a child that is forked meanwhile would trust half a spot. */
      *spot = (Spot){ code };
      flame_module_visit (code, learn_spot, spot);
      FLAME_RELEASE (spot->generation, generation);
    }

  return spot;
}

static gboolean
read_word (const FlameSnapshot *snapshot, guint64 address, guint64 *word)
{
  guint64 offset = address - snapshot->registers[FLAME_REGISTER_STACK];

  if (offset >= snapshot->size || snapshot->size - offset < sizeof *word ||
      offset % sizeof *word != 0)
    return FALSE;

  memcpy (word, snapshot->memory + ((snapshot->offset + offset) & snapshot->mask), sizeof *word);
  return TRUE;
}

static gboolean
evaluate (FlamePlace place,
          const FlameSnapshot *snapshot,
          const Registers *registers,
          guint64 frame,
          guint64 *value)
{
  if (place.base != FLAME_BASE_FRAME && (registers->known >> place.base & 1) == 0)
    return FALSE;

  *value = (place.base == FLAME_BASE_FRAME ? frame : registers->values[place.base]) + place.offset;
  return !place.is_indirect || read_word (snapshot, *value, value);
}

/* The tables go on naming a register's place on the stack after the function's end has restored it.
 */
static gboolean
has_been_popped (FlamePlace place, guint64 frame, const FlameSnapshot *snapshot)
{
  return place.base == FLAME_BASE_FRAME && place.is_indirect &&
         frame + place.offset < snapshot->registers[FLAME_REGISTER_STACK];
}

/* Turns a function's registers into its caller's. */
static gboolean
step_out (const FlameUnwindRule *rule, const FlameSnapshot *snapshot, Registers *registers)
{
  const Registers inner = *registers;
  guint64 frame;

  if (rule->registers[FLAME_REGISTER_CODE].base == FLAME_BASE_UNCHANGED ||
      !evaluate (rule->frame, snapshot, &inner, 0, &frame))
    return FALSE;

  for (guint i = 0; i < FLAME_N_REGISTERS; i++)
    if (rule->registers[i].base == FLAME_BASE_UNCHANGED ||
        has_been_popped (rule->registers[i], frame, snapshot))
      continue;
    else if (evaluate (rule->registers[i], snapshot, &inner, frame, &registers->values[i]))
      registers->known |= 1u << i;
    else
      registers->known &= ~(1u << i);

  return registers->known >> FLAME_REGISTER_CODE & 1;
}

static Walk
walk (const FlameSnapshot *snapshot, Registers registers, FlameBacktrace *backtrace)
{
  const guint64 *stack_pointer = &registers.values[FLAME_REGISTER_STACK];
  gboolean was_interrupted = TRUE;
  gboolean has_loop = FALSE;
  guint n_inner = 0;
  Walk result = { 0 };
  guint depth = 0;

  backtrace->n_frames = 0;
  for (; depth < FLAME_MAX_STACK_DEPTH; depth++)
    {
      /* A return address may already belong to the next line, or function. */
      const Spot *spot = find_spot (registers.values[FLAME_REGISTER_CODE] - !was_interrupted);

      backtrace->stack_pointers[backtrace->n_frames] = *stack_pointer;
      if (spot->frame.module != 0)
        backtrace->frames[backtrace->n_frames++] = spot->frame;
      if (!spot->has_rule)
        break;

      /* Only the function that a thread begins in declares that it has no return address. */
      result = (Walk){ spot->rule.registers[FLAME_REGISTER_CODE].base == FLAME_BASE_LOST, FALSE,
                       spot->function, *stack_pointer };
      has_loop |= flame_loop_functions_contain (spot->function);
      was_interrupted = spot->rule.is_signal_return;
      if (!step_out (&spot->rule, snapshot, &registers))
        break;

      /* This is now the caller's, so the function was called from inside the scope. */
      if (*stack_pointer <= snapshot->scope.limit)
        n_inner = backtrace->n_frames;
    }

  result.is_too_deep =
      depth == FLAME_MAX_STACK_DEPTH ||
      (snapshot->is_cut &&
       *stack_pointer - snapshot->registers[FLAME_REGISTER_STACK] >= snapshot->size);
  backtrace->n_outer =
      result.last_stack_pointer >= snapshot->scope.limit - snapshot->scope.limit % 8
          ? backtrace->n_frames - n_inner
          : 0;
  backtrace->is_outside_loop = result.is_complete && !has_loop;
  return result;
}

/* Whether the instruction before @return_address may have called the function at @callee. */
static gboolean
may_have_called (guint64 return_address, guintptr callee)
{
  const Spot *spot = find_spot (return_address - 1);
  gint32 distance;
  guintptr target;

  if (spot->last_bytes[2] != OPCODE_CALL_DIRECT)
    return memchr (spot->last_bytes, OPCODE_CALL_INDIRECT, sizeof spot->last_bytes - 1) != NULL;

  /* A target in the middle of a function is a stub of the linker's, which may lead anywhere. */
  memcpy (&distance, &spot->last_bytes[3], sizeof distance);
  target = return_address + distance;
  return target == callee || target != find_spot (target)->function;
}

/* The kernel does not tell a sleeping thread's frame pointer, which unoptimized code needs. It is
 * the address of a word just below a return address, so try those until the whole stack unwinds. */
static gboolean
guess_frame_pointer (const FlameSnapshot *snapshot,
                     Registers registers,
                     Walk failed,
                     FlameBacktrace *backtrace)
{
  guint64 *guess = &registers.values[FLAME_REGISTER_FRAME];
  guint n_guesses = 0;
  guint64 return_address;

  registers.known |= 1u << FLAME_REGISTER_FRAME;
  for (*guess = failed.last_stack_pointer;
       read_word (snapshot, *guess + 8, &return_address) && n_guesses < MAX_FRAME_POINTER_GUESSES;
       *guess += 8)
    if (may_have_called (return_address, failed.last_function))
      {
        if (walk (snapshot, registers, backtrace).is_complete)
          return TRUE;
        n_guesses++;
      }

  return FALSE;
}

void
flame_unwind (const FlameSnapshot *snapshot, FlameBacktrace *backtrace)
{
  Registers registers = { .known = snapshot->known_registers };
  Walk first;

  backtrace->n_frames = backtrace->n_outer = 0;
  backtrace->is_outside_loop = backtrace->is_after_system_call = FALSE;
  if (registers.known == 0)
    return;

  generation = flame_modules_get_generation ();
  memcpy (registers.values, snapshot->registers, sizeof registers.values);
  backtrace->is_after_system_call =
      memcmp (&find_spot (registers.values[FLAME_REGISTER_CODE])->last_bytes[4], OPCODE_SYSTEM_CALL,
              2) == 0;

  if ((first = walk (snapshot, registers, backtrace)).is_complete)
    return;

  /* If no guess is right, the first walk is all that is known. */
  if ((registers.known >> FLAME_REGISTER_FRAME & 1) == 0 && !first.is_too_deep)
    {
      if (guess_frame_pointer (snapshot, registers, first, backtrace))
        return;
      walk (snapshot, registers, backtrace);
    }

  backtrace->n_outer += backtrace->n_outer > 0;
  backtrace->frames[backtrace->n_frames++] =
      (FlameStoredFrame){ .address = first.is_too_deep ? FLAME_FRAME_DEEP : FLAME_FRAME_BROKEN };
}
