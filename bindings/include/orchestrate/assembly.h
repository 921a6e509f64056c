// What the cy layer's forwarders and the runtime's callbacks share: a frame that holds every register which can carry
// an argument, for each calling convention, and the directives of each object format.
//
// ORCHESTRATE_SAVE_ARGUMENTS(name) opens the function `name` and its frame. From ORCHESTRATE_SAVED_ARGUMENTS bytes
// above the stack pointer, the frame has the layout of SavedArguments. ORCHESTRATE_LEAVE_FRAME(jump) ends both.
#pragma once

#include <stdint.h>

namespace orchestrate {

struct SavedArguments {
  /// In the order of the calling convention.
  int64_t integers[8];
  /// The first word of each holds a float or a double.
  int64_t vectors[8][2];
};

} // namespace orchestrate

// clang-format off
#ifdef _WIN32
#define ORCHESTRATE_ENTER_SECTION(name) name "\n"
#define ORCHESTRATE_LEAVE_SECTION ".text\n"
#define ORCHESTRATE_LABEL(name) ".globl " name "\n" name ":\n"
#define ORCHESTRATE_START_FUNCTION(name) ORCHESTRATE_LABEL(name) ".seh_proc " name "\n"
#define ORCHESTRATE_END_FUNCTION ".seh_endproc\n"
#define ORCHESTRATE_UNWINDING(for_windows, for_others) for_windows
#else
#define ORCHESTRATE_ENTER_SECTION(name) ".pushsection " name "\n"
#define ORCHESTRATE_LEAVE_SECTION ".popsection\n"
#define ORCHESTRATE_LABEL(name) ".globl " name "\n.hidden " name "\n" name ":\n"
#define ORCHESTRATE_START_FUNCTION(name) ORCHESTRATE_LABEL(name) ".cfi_startproc\n"
#define ORCHESTRATE_END_FUNCTION ".cfi_endproc\n"
#define ORCHESTRATE_UNWINDING(for_windows, for_others) for_others
#endif

#if defined(__x86_64__)

#ifdef _WIN32
#define ORCHESTRATE_INTEGER_REGISTERS "rcx, rdx, r8, r9"
#define ORCHESTRATE_VECTOR_REGISTERS "0, 1, 2, 3"
#define ORCHESTRATE_FIRST_ARGUMENT "%rcx"
#define ORCHESTRATE_SECOND_ARGUMENT "%rdx"
#define ORCHESTRATE_THIRD_ARGUMENT "%r8"
// Past the frame, the return address, and the four words that a caller leaves for its callee.
#define ORCHESTRATE_STACK_ARGUMENTS "272"
#else
#define ORCHESTRATE_INTEGER_REGISTERS "rdi, rsi, rdx, rcx, r8, r9"
#define ORCHESTRATE_VECTOR_REGISTERS "0, 1, 2, 3, 4, 5, 6, 7"
#define ORCHESTRATE_FIRST_ARGUMENT "%rdi"
#define ORCHESTRATE_SECOND_ARGUMENT "%rsi"
#define ORCHESTRATE_THIRD_ARGUMENT "%rdx"
#define ORCHESTRATE_STACK_ARGUMENTS "240"
#endif

// Below it are the four words for a Windows callee, and above it one that aligns the stack.
#define ORCHESTRATE_SAVED_ARGUMENTS "32"
#define ORCHESTRATE_EACH_REGISTER(for_integer, for_vector) \
  ".set .Lplace, 32\n" \
  ".irp integer, " ORCHESTRATE_INTEGER_REGISTERS "\n" for_integer "\n.set .Lplace, .Lplace + 8\n.endr\n" \
  ".irp n, " ORCHESTRATE_VECTOR_REGISTERS "\n" for_vector "\n.endr\n"
#define ORCHESTRATE_SAVE_ARGUMENTS(name) \
  ORCHESTRATE_START_FUNCTION(name) \
  "endbr64\n" \
  "subq $232, %rsp\n" \
  ORCHESTRATE_UNWINDING(".seh_stackalloc 232\n.seh_endprologue\n", ".cfi_adjust_cfa_offset 232\n") \
  ORCHESTRATE_EACH_REGISTER("movq %\\integer, .Lplace(%rsp)", "movups %xmm\\n, 96+16*\\n(%rsp)")
#define ORCHESTRATE_RESTORE_ARGUMENTS \
  ORCHESTRATE_EACH_REGISTER("movq .Lplace(%rsp), %\\integer", "movups 96+16*\\n(%rsp), %xmm\\n")
#define ORCHESTRATE_LEAVE_FRAME(jump) \
  "addq $232, %rsp\n" \
  ORCHESTRATE_UNWINDING("", ".cfi_adjust_cfa_offset -232\n") \
  jump "\n" \
  ORCHESTRATE_END_FUNCTION

#elif defined(__aarch64__)

// Below it are the frame pointer and the return address. Above it is x8, which points to room for a large result.
#define ORCHESTRATE_SAVED_ARGUMENTS "16"
#define ORCHESTRATE_STACK_ARGUMENTS "224"
#define ORCHESTRATE_EACH_REGISTER(pair, single) \
  pair " x0, x1, [sp, 16]\n" pair " x2, x3, [sp, 32]\n" pair " x4, x5, [sp, 48]\n" pair " x6, x7, [sp, 64]\n" \
  pair " q0, q1, [sp, 80]\n" pair " q2, q3, [sp, 112]\n" pair " q4, q5, [sp, 144]\n" pair " q6, q7, [sp, 176]\n" \
  single " x8, [sp, 208]\n"
// `bti c`, which assemblers for processors without it know by this name alone.
#define ORCHESTRATE_BRANCH_TARGET "hint 34\n"
#define ORCHESTRATE_SAVE_ARGUMENTS(name) \
  ORCHESTRATE_START_FUNCTION(name) \
  ORCHESTRATE_UNWINDING("", ORCHESTRATE_BRANCH_TARGET) \
  "stp x29, x30, [sp, -224]!\n" \
  ORCHESTRATE_UNWINDING(".seh_save_fplr_x 224\n", ".cfi_def_cfa_offset 224\n.cfi_offset 29, -224\n.cfi_offset 30, -216\n") \
  "mov x29, sp\n" \
  ORCHESTRATE_UNWINDING(".seh_set_fp\n.seh_endprologue\n", "") \
  ORCHESTRATE_EACH_REGISTER("stp", "str")
#define ORCHESTRATE_RESTORE_ARGUMENTS ORCHESTRATE_EACH_REGISTER("ldp", "ldr")
#define ORCHESTRATE_LEAVE_FRAME(jump) \
  ORCHESTRATE_UNWINDING(".seh_startepilogue\n", "") \
  "ldp x29, x30, [sp], 224\n" \
  ORCHESTRATE_UNWINDING(".seh_save_fplr_x 224\n.seh_endepilogue\n", ".cfi_def_cfa_offset 0\n.cfi_restore 29\n.cfi_restore 30\n") \
  jump "\n" \
  ORCHESTRATE_END_FUNCTION

#else
#error "orchestrate knows the calling conventions of x86-64 and aarch64 alone"
#endif
// clang-format on
