/* Reads a loaded module's unwinding tables, the section .eh_frame.
 *
 * Each function has a description there (an FDE), which refers to a part that many share (a CIE).
 * Both end in instructions that build up the rule, address by address, as in section 6.4 of
 * DWARF 5. libdw can read them too, but it would bring six more libraries, and its allocations,
 * into the profiled program, and it needs the module's file, which may be gone. */

#include "libflame/record/stacks/flame-unwind-rule.h"

#define MAX_REMEMBERED 8

/* DW_CFA_*. The last three have their first operand in their low six bits. */
enum
{
  NOP = 0x00,
  ADVANCE_1 = 0x02,
  ADVANCE_2,
  ADVANCE_4,
  OFFSET_EXTENDED,
  RESTORE_EXTENDED,
  UNDEFINED,
  SAME_VALUE,
  REGISTER,
  REMEMBER_STATE,
  RESTORE_STATE,
  DEFINE_FRAME,
  DEFINE_FRAME_REGISTER,
  DEFINE_FRAME_OFFSET,
  DEFINE_FRAME_EXPRESSION,
  EXPRESSION,
  OFFSET_EXTENDED_SIGNED,
  VALUE_EXPRESSION = 0x16,
  TOGGLE_SIGNATURE_WITH_ADDRESS = 0x2c, /* ARM64's negate_ra_state_with_pc */
  TOGGLE_SIGNATURE,                     /* and its negate_ra_state */
  ARGUMENTS_SIZE,
  ADVANCE = 0x40,
  OFFSET = 0x80,
  RESTORE = 0xc0,
};

/* DW_OP_* */
#define OP_DEREFERENCE 0x06
#define OP_LITERAL 0x30
#define OP_REGISTER 0x70

/* What lies past the end reads as zeros. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
} Cursor;

typedef struct
{
  guintptr code;    /* whose rule is wanted */
  guintptr reached; /* the address that the rule describes so far */
  gint64 code_factor;
  gint64 data_factor;
  gint64 return_register;
  FlameUnwindRule rule;
  FlameUnwindRule initial;
  FlameUnwindRule remembered[MAX_REMEMBERED];
  guint n_remembered;
  FlamePlace untracked; /* takes the rules of vector registers and the like */
} Machine;

static guint64
read_fixed (Cursor *cursor, guint size)
{
  guint64 value = 0;

  for (guint i = 0; i < size && cursor->at < cursor->end; i++)
    value |= (guint64) *cursor->at++ << 8 * i;
  return value;
}

static gint64
read_leb128 (Cursor *cursor, gboolean is_signed)
{
  guint64 value = 0;
  guint8 byte = 0x80;
  guint shift = 0;

  for (; (byte & 0x80) && shift < 56; shift += 7)
    {
      byte = read_fixed (cursor, 1);
      value |= (guint64) (byte & 0x7f) << shift;
    }
  return (gint64) (is_signed && (byte & 0x40) ? value | G_MAXUINT64 << shift : value);
}

static Cursor
read_block (Cursor *cursor)
{
  gint64 size = read_leb128 (cursor, FALSE);
  Cursor block = { cursor->at, cursor->at + MIN (size, cursor->end - cursor->at) };

  cursor->at = block.end;
  return block;
}

/* The size of a pointer in one of the encodings DW_EH_PE_*, of which compilers use two sizes. */
static guint
get_pointer_size (guint8 encoding)
{
  return (encoding & 7) == 3 ? 4 : 8;
}

static Cursor
open_record (const guint8 *start)
{
  Cursor cursor = { start, start + 4 };
  guint32 length = read_fixed (&cursor, 4);

  cursor.end += length != G_MAXUINT32 ? length : 0;
  return cursor;
}

/* Understands the expressions that compilers, linkers and libc write: a register plus an offset,
 * perhaps dereferenced; and the one for x86-64's PLT, whose entries push a word part way through.
 */
static FlamePlace
read_expression (Cursor *cursor, guintptr code)
{
  Cursor block = read_block (cursor);
  guint base = read_fixed (&block, 1) - OP_REGISTER;
  FlamePlace place = { read_leb128 (&block, TRUE), base };
  gsize n_left = block.end - block.at;

  if (n_left == 1 && block.at[0] == OP_DEREFERENCE)
    place.is_indirect = TRUE;
  else if (n_left == 9 && block.at[0] == OP_REGISTER + FLAME_REGISTER_CODE)
    place.offset += (int) (code % 16) >= block.at[4] - OP_LITERAL ? 8 : 0;
  else if (n_left > 0)
    base = FLAME_BASE_LOST;

  return base < FLAME_N_REGISTERS ? place : (FlamePlace){ .base = FLAME_BASE_LOST };
}

static FlamePlace
in_register (gint64 number, gint64 offset)
{
  return (FlamePlace){ offset, number < FLAME_N_REGISTERS ? number : FLAME_BASE_LOST };
}

/* An instruction that tells where the caller's value of one register is. */
static gboolean
place_register (Machine *self, guint8 opcode, gint64 number, Cursor *cursor)
{
  FlamePlace *place = number < FLAME_N_REGISTERS ? &self->rule.registers[number] : &self->untracked;

  if (opcode == OFFSET || opcode == OFFSET_EXTENDED || opcode == OFFSET_EXTENDED_SIGNED)
    *place =
        (FlamePlace){ read_leb128 (cursor, opcode == OFFSET_EXTENDED_SIGNED) * self->data_factor,
                      FLAME_BASE_FRAME, TRUE };
  else if (opcode == RESTORE || opcode == RESTORE_EXTENDED)
    *place = self->initial.registers[number % FLAME_N_REGISTERS];
  else if (opcode == UNDEFINED || opcode == SAME_VALUE)
    *place = (FlamePlace){ .base = opcode == UNDEFINED ? FLAME_BASE_LOST : FLAME_BASE_UNCHANGED };
  else if (opcode == REGISTER)
    *place = in_register (read_leb128 (cursor, FALSE), 0);
  else if (opcode == EXPRESSION)
    {
      *place = read_expression (cursor, self->code);
      return place->is_indirect++ == FALSE;
    }
  else if (opcode == VALUE_EXPRESSION)
    *place = read_expression (cursor, self->code);
  else
    return FALSE;

  return TRUE;
}

static gboolean
execute (Machine *self, Cursor *cursor)
{
  guint8 byte = read_fixed (cursor, 1);
  guint8 opcode = byte & 0xc0 ?: byte;
  FlamePlace *frame = &self->rule.frame;

  switch (opcode)
    {
    case NOP:
    case TOGGLE_SIGNATURE: /* every return address is stripped of one */
    case TOGGLE_SIGNATURE_WITH_ADDRESS:
      return TRUE;
    case ARGUMENTS_SIZE:
      read_leb128 (cursor, FALSE);
      return TRUE;
    case ADVANCE:
      self->reached += (byte - opcode) * self->code_factor;
      return TRUE;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
      self->reached += read_fixed (cursor, 1 << (opcode - ADVANCE_1)) * self->code_factor;
      return TRUE;
    case REMEMBER_STATE:
      self->remembered[self->n_remembered++] = self->rule;
      return self->n_remembered < MAX_REMEMBERED;
    case RESTORE_STATE:
      if (self->n_remembered == 0)
        return FALSE;
      self->rule = self->remembered[--self->n_remembered];
      return TRUE;
    case DEFINE_FRAME:
    case DEFINE_FRAME_REGISTER:
      *frame = in_register (read_leb128 (cursor, FALSE), frame->offset);
      if (opcode == DEFINE_FRAME_REGISTER)
        return TRUE;
      G_GNUC_FALLTHROUGH;
    case DEFINE_FRAME_OFFSET:
      frame->offset = read_leb128 (cursor, FALSE);
      return TRUE;
    case DEFINE_FRAME_EXPRESSION:
      *frame = read_expression (cursor, self->code);
      return TRUE;
    default:
      return place_register (
          self, opcode, opcode >= OFFSET ? byte - opcode : read_leb128 (cursor, FALSE), cursor);
    }
}

static gboolean
run (Machine *self, Cursor cursor)
{
  while (cursor.at < cursor.end && self->reached <= self->code)
    if (!execute (self, &cursor))
      return FALSE;
  return TRUE;
}

/* Gives the size of the addresses in the descriptions that share it, or 0. */
static guint
run_shared_part (Machine *self, Cursor cursor)
{
  const char *letters = (const char *) cursor.at + 5; /* after its id and its version */
  guint address_size = 0;
  Cursor extras;

  if (cursor.end - cursor.at < 8 || letters[0] != 'z')
    return 0;

  cursor.at += 5;
  while (read_fixed (&cursor, 1) != '\0')
    ;
  self->code_factor = read_leb128 (&cursor, FALSE);
  self->data_factor = read_leb128 (&cursor, TRUE);
  if ((self->return_register = read_leb128 (&cursor, FALSE)) >= FLAME_N_REGISTERS)
    return 0;

  /* The letters tell what the extras are. Only exceptions need those of 'P' and 'L'. */
  extras = read_block (&cursor);
  while (*++letters != '\0')
    if (*letters == 'R')
      address_size = get_pointer_size (read_fixed (&extras, 1));
    else if (*letters == 'P')
      read_fixed (&extras, get_pointer_size (read_fixed (&extras, 1)));
    else if (*letters == 'L')
      read_fixed (&extras, 1);
    else if (*letters == 'S')
      self->rule.is_signal_return = TRUE;

  for (guint i = 0; i < FLAME_N_REGISTERS; i++)
    self->rule.registers[i].base = FLAME_BASE_UNCHANGED;
  self->rule.registers[FLAME_REGISTER_STACK].base = FLAME_BASE_FRAME;

  return run (self, cursor) ? address_size : 0;
}

/* The tables tell where the link register's value is, as the function found it. That is where the
 * caller goes on, and what the caller itself had in the register was lost in the call. */
static void
follow_link (FlameUnwindRule *rule, gint64 link)
{
  FlamePlace place = rule->registers[link];

  /* glibc's resolver of lazy bindings leaves out of its frame the words that the linker's stub has
   * pushed. The link is the last of them. */
  if (place.base == FLAME_BASE_FRAME && place.offset >= 0)
    rule->registers[FLAME_REGISTER_STACK].offset = place.offset + (gint32) sizeof (guint64);

  rule->registers[link] = (FlamePlace){ .base = FLAME_BASE_LOST };
  rule->registers[FLAME_REGISTER_CODE] =
      place.base == FLAME_BASE_UNCHANGED ? in_register (link, 0) : place;
}

gboolean
flame_unwind_rule_find (FlameUnwindRule *self, const FlameLoadedModule *module, guintptr code)
{
  const FlameFunctionRow *row = flame_module_find_row (module, code);
  const guint8 *table = module->function_table;
  Machine machine = { .code = code };
  const guint8 *shared_part;
  guint address_size;
  Cursor cursor;

  if (row == NULL)
    return FALSE;

  cursor = open_record (table + row->unwind_rules);
  shared_part = cursor.at;
  shared_part -= read_fixed (&cursor, 4);
  machine.reached = (guintptr) (table + row->start);
  if (cursor.at == cursor.end ||
      (address_size = run_shared_part (&machine, open_record (shared_part))) == 0)
    return FALSE;

  /* The function's start, which the row has given already; its size; and extras for exceptions. */
  read_fixed (&cursor, address_size);
  if (code - machine.reached >= read_fixed (&cursor, address_size))
    return FALSE;
  read_block (&cursor);

  machine.initial = machine.rule;
  if (!run (&machine, cursor))
    return FALSE;

  *self = machine.rule;
  if (machine.return_register != FLAME_REGISTER_CODE)
    follow_link (self, machine.return_register);
  return TRUE;
}

void
flame_unwind_rule_init_for_signal (FlameUnwindRule *self, gsize offset)
{
  *self = (FlameUnwindRule){ .frame.base = FLAME_REGISTER_STACK, .is_signal_return = TRUE };
  for (guint i = 0; i < FLAME_N_REGISTERS; i++)
    self->registers[i] =
        (FlamePlace){ (gint32) (offset + i * sizeof (guint64)), FLAME_REGISTER_STACK, TRUE };
}
