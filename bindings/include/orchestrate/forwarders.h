// The cy layer's functions. Each one jumps on to the library with its caller's registers and stack
// untouched, so the same few bytes serve every signature, and cost no time to compile.
#pragma once

#include "tables.h"

#ifndef __x86_64__
#error "orchestrate/forwarders.h is written for x86-64 alone"
#endif

extern "C" {
__attribute__((visibility("hidden"))) extern const char orchestrate_forwarders[];
__attribute__((visibility("hidden"))) extern orchestrate::tables::Forwarding orchestrate_forwarding;
}

// A forwarder puts its index in r11, which the calling convention leaves free. Until its function is
// resolved, it saves the argument registers around a call of Forwarding::resolve. The 136 bytes are
// eight vector registers, and eight more that align the stack for that call. Each forwarder is
// tables::forwarder_size bytes long, and `orchestrate_forwarding` has the layout of tables::Forwarding.
#define ORCHESTRATE_DEFINE_FORWARDERS(count)                                                                           \
  __asm__(".pushsection .bss\n"                                                                                        \
          ".balign 8\n"                                                                                                \
          ".globl orchestrate_forwarding\n"                                                                            \
          ".hidden orchestrate_forwarding\n"                                                                           \
          "orchestrate_forwarding: .zero 24\n"                                                                         \
          ".text\n"                                                                                                    \
          ".balign 16\n"                                                                                               \
          ".globl orchestrate_forwarders\n"                                                                            \
          ".hidden orchestrate_forwarders\n"                                                                           \
          "orchestrate_forwarders:\n"                                                                                  \
          ".cfi_startproc\n"                                                                                           \
          ".set .Lindex, 0\n"                                                                                          \
          ".rept " #count "\n"                                                                                         \
          "  endbr64\n"                                                                                                \
          "  movl $.Lindex, %r11d\n"                                                                                   \
          "  .byte 0xe9\n" /* the long jmp, so that all have one size */                                               \
          "  .long .Ldispatch - . - 4\n"                                                                               \
          "  int3\n"                                                                                                   \
          "  .set .Lindex, .Lindex + 1\n"                                                                              \
          ".endr\n"                                                                                                    \
          ".Ldispatch:\n"                                                                                              \
          "  movq orchestrate_forwarding(%rip), %r10\n"                                                                \
          "  movq (%r10,%r11,8), %r10\n"                                                                               \
          "  testq %r10, %r10\n"                                                                                       \
          "  jz .Lresolve\n"                                                                                           \
          "  jmp *%r10\n"                                                                                              \
          ".Lresolve:\n"                                                                                               \
          ".irp saved, rdi, rsi, rdx, rcx, r8, r9\n"                                                                   \
          "  pushq %\\saved\n"                                                                                         \
          "  .cfi_adjust_cfa_offset 8\n"                                                                               \
          ".endr\n"                                                                                                    \
          "  subq $136, %rsp\n"                                                                                        \
          "  .cfi_adjust_cfa_offset 136\n"                                                                             \
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"                                                                           \
          "  movups %xmm\\n, 16*\\n(%rsp)\n"                                                                           \
          ".endr\n"                                                                                                    \
          "  movq orchestrate_forwarding+16(%rip), %rdi\n"                                                             \
          "  movl %r11d, %esi\n"                                                                                       \
          "  call *orchestrate_forwarding+8(%rip)\n"                                                                   \
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"                                                                           \
          "  movups 16*\\n(%rsp), %xmm\\n\n"                                                                           \
          ".endr\n"                                                                                                    \
          "  addq $136, %rsp\n"                                                                                        \
          "  .cfi_adjust_cfa_offset -136\n"                                                                            \
          ".irp saved, r9, r8, rcx, rdx, rsi, rdi\n"                                                                   \
          "  popq %\\saved\n"                                                                                          \
          "  .cfi_adjust_cfa_offset -8\n"                                                                              \
          ".endr\n"                                                                                                    \
          "  jmp *%rax\n"                                                                                              \
          ".cfi_endproc\n"                                                                                             \
          ".popsection")
