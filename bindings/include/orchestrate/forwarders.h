// The cy layer's functions. Each one jumps on to the library with its caller's registers and stack
// untouched, so the same few bytes serve every signature, and cost no time to compile.
//
// A forwarder is tables::forwarder_size bytes long. It puts its index in a register that the calling convention leaves
// free. Until its function is resolved, the arguments are saved around a call of Forwarding::resolve.
#pragma once

#include "assembly.h"
#include "tables.h"

extern "C" {
__attribute__((visibility("hidden"))) extern const char orchestrate_forwarders[];
__attribute__((visibility("hidden"))) extern orchestrate::tables::Forwarding orchestrate_forwarding;
}

// clang-format off
#ifdef __x86_64__

#define ORCHESTRATE_FORWARDER \
  "endbr64\n" \
  "movl $.Lindex, %r11d\n" \
  ".byte 0xe9\n" /* the long jmp, so that all have one size */ \
  ".long .Ldispatch - . - 4\n" \
  "int3\n"
#define ORCHESTRATE_DISPATCH \
  "movq orchestrate_forwarding(%rip), %r10\n" \
  "movq (%r10,%r11,8), %r10\n" \
  "testq %r10, %r10\n" \
  "jz orchestrate_resolve\n" \
  "jmp *%r10\n"
#define ORCHESTRATE_RESOLVE \
  "movq orchestrate_forwarding+16(%rip), " ORCHESTRATE_FIRST_ARGUMENT "\n" \
  "movq %r11, " ORCHESTRATE_SECOND_ARGUMENT "\n" \
  "call *orchestrate_forwarding+8(%rip)\n"
// By the prefix, Windows tells the jump that ends a function from one within it.
#define ORCHESTRATE_JUMP_TO_RESOLVED ".byte 0x48\njmp *%rax"

#else

#define ORCHESTRATE_FORWARDER \
  ORCHESTRATE_BRANCH_TARGET \
  "movz w17, #(.Lindex & 0xffff)\n" \
  "movk w17, #(.Lindex >> 16), lsl #16\n" \
  "b .Ldispatch\n"
#define ORCHESTRATE_FIND_FORWARDING \
  "adrp x16, orchestrate_forwarding\n" \
  "add x16, x16, :lo12:orchestrate_forwarding\n"
#define ORCHESTRATE_DISPATCH \
  ORCHESTRATE_FIND_FORWARDING \
  "ldr x16, [x16]\n" \
  "add x16, x16, x17, lsl 3\n" \
  "ldar x16, [x16]\n" \
  "cbz x16, .Lunresolved\n" \
  "br x16\n" \
  ".Lunresolved:\n"
#define ORCHESTRATE_RESOLVE \
  ORCHESTRATE_FIND_FORWARDING \
  "ldp x16, x0, [x16, 8]\n" \
  "mov w1, w17\n" \
  "blr x16\n" \
  "mov x16, x0\n"
#define ORCHESTRATE_JUMP_TO_RESOLVED "br x16"

#endif

// `orchestrate_forwarding` has the layout of tables::Forwarding. Windows needs no unwinding data for code that leaves
// the stack alone.
#define ORCHESTRATE_DEFINE_FORWARDERS(count) \
  __asm__(ORCHESTRATE_ENTER_SECTION(".bss") \
          ".balign 8\n" \
          ORCHESTRATE_LABEL("orchestrate_forwarding") \
          ".zero 24\n" \
          ".text\n" \
          ".balign 16\n" \
          ORCHESTRATE_LABEL("orchestrate_forwarders") \
          ORCHESTRATE_UNWINDING("", ".cfi_startproc\n") \
          ".set .Lindex, 0\n" \
          ".rept " #count "\n" \
          ORCHESTRATE_FORWARDER \
          ".set .Lindex, .Lindex + 1\n" \
          ".endr\n" \
          ".Ldispatch:\n" \
          ORCHESTRATE_DISPATCH \
          ORCHESTRATE_UNWINDING("", ".cfi_endproc\n") \
          ORCHESTRATE_SAVE_ARGUMENTS("orchestrate_resolve") \
          ORCHESTRATE_RESOLVE \
          ORCHESTRATE_RESTORE_ARGUMENTS \
          ORCHESTRATE_LEAVE_FRAME(ORCHESTRATE_JUMP_TO_RESOLVED) \
          ORCHESTRATE_LEAVE_SECTION)
// clang-format on
