#include "libflame/record/flame-unwinder.h"

#include "flame-config.h"

#if FLAME_HAVE_LIBDW && defined(__x86_64__)

#include <elfutils/libdwfl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "libflame/record/flame-elf.h"
#include "libflame/record/flame-modules.h"

#define MAX_FRAME_POINTER_GUESSES 32

#define OPCODE_CALL_DIRECT 0xe8
#define OPCODE_CALL_INDIRECT 0xff

typedef struct
{
  FlameModule info;
  guint32 entry; /* 0 until a frame is in it */
  gpointer vdso_image;
} Module;

typedef struct
{
  const FlameSnapshot *snapshot;
  guint64 frame_pointer; /* a guess, or 0 */
  guint64 highest_read;
  guint64 code[FLAME_MAX_STACK_DEPTH];
  guint depth;
  gboolean is_complete;
} Attempt;

static struct
{
  Dwfl *dwfl;
  GPtrArray *modules;
  guint64 n_changes;
  guint64 loop_code;
  Attempt *attempt;
} unwinder;

static void
module_free (gpointer data)
{
  Module *module = data;

  g_free ((char *) module->info.name);
  g_free (module->vdso_image);
  g_free (module);
}

static Module *
get_module (Dwfl_Module *handle)
{
  void **user_data = NULL;

  dwfl_module_info (handle, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
  return user_data != NULL ? *user_data : NULL;
}

static Elf *
open_vdso (Module *module)
{
  const Elf64_Ehdr *header = GSIZE_TO_POINTER (module->info.start);
  gsize size = header->e_shoff + (gsize) header->e_shnum * header->e_shentsize;

  module->vdso_image = g_memdup2 (header, size);
  return elf_memory (module->vdso_image, size);
}

static int
find_elf (Dwfl_Module *handle,
          void **user_data,
          const char *name,
          Dwarf_Addr base,
          char **path,
          Elf **elf)
{
  Module *module = *user_data;

  *elf = base == getauxval (AT_SYSINFO_EHDR) ? open_vdso (module)
                                             : flame_elf_open (name, module->info.build_id);
  return -1;
}

/* The standard callback might ask a debuginfod server. */
static int
find_no_debuginfo (Dwfl_Module *handle,
                   void **user_data,
                   const char *name,
                   Dwarf_Addr base,
                   const char *path,
                   const char *link,
                   GElf_Word checksum,
                   char **debug_path)
{
  return -1;
}

static pid_t
next_thread (Dwfl *dwfl, void *user_data, void **thread_data)
{
  if (*thread_data != NULL)
    return 0;

  *thread_data = &unwinder;
  return 1;
}

static bool
read_word (Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *user_data)
{
  Attempt *attempt = unwinder.attempt;
  guint64 offset = address - attempt->snapshot->registers[FLAME_REGISTER_STACK];

  if (offset > attempt->snapshot->stack_size - sizeof *word)
    return false;

  memcpy (word, attempt->snapshot->stack + offset, sizeof *word);
  attempt->highest_read = MAX (attempt->highest_read, address);
  return true;
}

static bool
set_registers (Dwfl_Thread *thread, void *thread_data)
{
  const Attempt *attempt = unwinder.attempt;
  const guint64 *registers = attempt->snapshot->registers;

  if (!attempt->snapshot->is_asleep)
    return dwfl_thread_state_registers (thread, 0, FLAME_N_REGISTERS, registers);

  dwfl_thread_state_register_pc (thread, registers[FLAME_REGISTER_CODE]);
  return dwfl_thread_state_registers (thread, FLAME_REGISTER_STACK, 1,
                                      &registers[FLAME_REGISTER_STACK]) &&
         (attempt->frame_pointer == 0 ||
          dwfl_thread_state_registers (thread, FLAME_REGISTER_FRAME, 1, &attempt->frame_pointer));
}

static gboolean
report_module (const FlameModule *info, gpointer user_data)
{
  Dwfl_Module *handle = dwfl_report_module (unwinder.dwfl, info->name, info->start, info->end);
  Module *module = g_new0 (Module, 1);
  void **module_data = NULL;

  module->info = *info;
  module->info.name = g_strdup (info->name);
  g_ptr_array_add (unwinder.modules, module);
  unwinder.n_changes = info->n_changes;

  if (dwfl_module_info (handle, &module_data, NULL, NULL, NULL, NULL, NULL, NULL) != NULL)
    *module_data = module;
  return FALSE;
}

static gboolean
get_n_changes (const FlameModule *info, gpointer n_changes)
{
  *(guint64 *) n_changes = info->n_changes;
  return TRUE;
}

static gboolean
update_modules (void)
{
  static const Dwfl_Callbacks callbacks = { find_elf, find_no_debuginfo };
  static const Dwfl_Thread_Callbacks thread_callbacks = {
    .next_thread = next_thread,
    .memory_read = read_word,
    .set_initial_registers = set_registers,
  };
  guint64 n_changes = 0;

  flame_modules_foreach (get_n_changes, &n_changes);
  if (unwinder.dwfl != NULL && n_changes == unwinder.n_changes)
    return TRUE;

  g_clear_pointer (&unwinder.dwfl, dwfl_end);
  g_clear_pointer (&unwinder.modules, g_ptr_array_unref);
  if ((unwinder.dwfl = dwfl_begin (&callbacks)) == NULL)
    return FALSE;

  unwinder.modules = g_ptr_array_new_with_free_func (module_free);
  flame_modules_foreach (report_module, NULL);
  dwfl_report_end (unwinder.dwfl, NULL, NULL);
  return dwfl_attach_state (unwinder.dwfl, NULL, getpid (), &thread_callbacks, NULL);
}

static Dwfl_Module *
find_handle (guint64 code)
{
  Dwfl_Module *handle = dwfl_addrmodule (unwinder.dwfl, code);

  return handle != NULL && code < get_module (handle)->info.end ? handle : NULL;
}

static guint64
find_function (guint64 code)
{
  Dwfl_Module *handle = find_handle (code);
  Dwarf_Addr bias = 0;
  Elf *elf = handle != NULL ? dwfl_module_getelf (handle, &bias) : NULL;

  return flame_elf_find_function (elf, code - bias) + bias;
}

static gboolean
is_in_module_of (guint64 code, gconstpointer function)
{
  return find_handle (code) == find_handle ((guintptr) function);
}

static int
add_frame (Dwfl_Frame *frame, void *user_data)
{
  Attempt *attempt = unwinder.attempt;
  bool is_interrupted;
  Dwarf_Addr code;

  if (attempt->depth == FLAME_MAX_STACK_DEPTH || !dwfl_frame_pc (frame, &code, &is_interrupted))
    return DWARF_CB_ABORT;

  /* A return address may already belong to the next line, or function. */
  attempt->code[attempt->depth++] = is_interrupted ? code : code - 1;
  return DWARF_CB_OK;
}

/* libdw also ends without an error where it merely lacks a register. Only the function that a
 * thread begins in declares that it has no return address. */
static gboolean
is_outermost (guint64 code)
{
  Dwfl_Module *handle = find_handle (code);
  Dwarf_Addr bias = 0;
  Dwarf_CFI *rules = handle != NULL ? dwfl_module_eh_cfi (handle, &bias) : NULL;
  g_autofree Dwarf_Frame *frame = NULL;
  Dwarf_Op room[3];
  Dwarf_Op *operations;
  size_t n_operations;

  return rules != NULL && dwarf_cfi_addrframe (rules, code - bias, &frame) == 0 &&
         dwarf_frame_register (frame, FLAME_REGISTER_CODE, room, &operations, &n_operations) == 0 &&
         n_operations == 0 && operations == room;
}

static void
try_to_unwind (Attempt *attempt)
{
  unwinder.attempt = attempt;
  dwfl_getthread_frames (unwinder.dwfl, 1, add_frame, NULL);
  unwinder.attempt = NULL;

  attempt->is_complete = attempt->depth > 0 && is_outermost (attempt->code[attempt->depth - 1]);
}

/* Whether the instruction before @return_address may have called the function around @callee. */
static gboolean
may_have_called (guint64 return_address, guint64 callee)
{
  guint8 code[7];
  gint32 distance;
  guint64 target;

  if (find_handle (return_address) == NULL ||
      flame_read_memory (return_address - sizeof code, code, sizeof code) != sizeof code)
    return FALSE;
  if (code[2] != OPCODE_CALL_DIRECT)
    return memchr (code, OPCODE_CALL_INDIRECT, sizeof code - 1) != NULL;

  /* A target in the middle of a function is a stub of the linker's, which may lead anywhere. */
  memcpy (&distance, &code[3], sizeof distance);
  target = return_address + distance;
  return target == find_function (callee) || target != find_function (target);
}

/* The kernel does not tell a sleeping thread's frame pointer, which unoptimized code needs. It is
 * the address of a word just below a return address, so try those until the whole stack unwinds. */
static void
guess_frame_pointer (Attempt *failed)
{
  const FlameSnapshot *snapshot = failed->snapshot;
  guint64 bottom = snapshot->registers[FLAME_REGISTER_STACK];
  guint n_guesses = 0;

  for (guint64 address = MAX (failed->highest_read, bottom) + 8;
       address + 16 <= bottom + snapshot->stack_size; address += 8)
    {
      guint64 return_address;
      Attempt attempt;

      memcpy (&return_address, snapshot->stack + (address + 8 - bottom), sizeof return_address);
      if (!may_have_called (return_address, failed->code[failed->depth - 1]))
        continue;

      attempt = (Attempt){ .snapshot = snapshot, .frame_pointer = address };
      try_to_unwind (&attempt);
      if (attempt.is_complete)
        *failed = attempt;
      if (attempt.is_complete || ++n_guesses == MAX_FRAME_POINTER_GUESSES)
        return;
    }
}

static gboolean
is_in_main_loop (guint64 code)
{
  const char *name =
      is_in_module_of (code, g_main_depth) ? dwfl_module_addrname (find_handle (code), code) : NULL;

  return name != NULL &&
         (g_str_has_prefix (name, "g_main_context_") || g_str_equal (name, "g_main_loop_run"));
}

/* Looking up a name takes longer than unwinding, so the last find is remembered. */
static gboolean
has_main_loop (const Attempt *attempt)
{
  for (guint i = attempt->depth; i-- > 0;)
    if (attempt->code[i] == unwinder.loop_code || is_in_main_loop (attempt->code[i]))
      {
        unwinder.loop_code = attempt->code[i];
        return TRUE;
      }
  return FALSE;
}

/* The line matters only in the application. Elsewhere, samples in one function share a frame. */
static void
add_to_stack (FlameStack *stack, guint64 code)
{
  Dwfl_Module *handle = find_handle (code);
  Module *module;

  /* The preload module's wrappers stand between every emission and its handler. */
  if (handle == NULL || strstr (get_module (handle)->info.name, "/libflame-preload") != NULL)
    return;

  module = get_module (handle);
  if (module->entry == 0)
    module->entry = flame_module_intern (&module->info);
  if (flame_module_is_system (module->info.name))
    code = find_function (code);

  stack->frames[stack->n_frames++] =
      (FlameStoredFrame){ .module = module->entry, .address = code - module->info.bias };
}

void
flame_unwind (const FlameSnapshot *snapshot, FlameStack *stack)
{
  Attempt attempt = { .snapshot = snapshot };

  stack->n_frames = 0;
  stack->is_outside_loop = FALSE;
  if (snapshot->stack_size < sizeof (guint64) || !update_modules ())
    return;

  try_to_unwind (&attempt);
  if (!attempt.is_complete && snapshot->is_asleep && attempt.depth > 0 &&
      attempt.depth < FLAME_MAX_STACK_DEPTH)
    guess_frame_pointer (&attempt);

  for (guint i = 0; i < attempt.depth; i++)
    add_to_stack (stack, attempt.code[i]);
  stack->is_outside_loop = attempt.is_complete && !has_main_loop (&attempt);
}

/* The watcher may have been in the middle of using them, so they are set aside and not freed. */
void
flame_unwinder_after_fork (void)
{
  static typeof (unwinder) inherited __attribute__ ((used, unused));

  inherited = unwinder;
  memset (&unwinder, 0, sizeof unwinder);
}

#else

void
flame_unwind (const FlameSnapshot *snapshot, FlameStack *stack)
{
  stack->n_frames = 0;
  stack->is_outside_loop = FALSE;
}

void
flame_unwinder_after_fork (void)
{
}

#endif
