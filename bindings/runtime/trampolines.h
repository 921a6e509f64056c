// The machine code by which C enters a callback. A trampoline puts its own address in a register that the calling
// convention leaves free, and jumps to one shared entry. That saves the arguments, and calls `orchestrate_callback`.
// Only utils.cpp includes this file, through callbacks.h.
#pragma once

#include "scalars.h"

#include <orchestrate/assembly.h>

extern "C" {
__attribute__((visibility("hidden"))) void orchestrate_callback_entry();
/// The result comes back in the registers of both an integer and a float.
__attribute__((visibility("hidden"))) int64_t orchestrate_callback(void* trampoline,
                                                                   const orchestrate::SavedArguments* saved,
                                                                   const int64_t* stack);
}

// clang-format off
__asm__(ORCHESTRATE_ENTER_SECTION(".text")
        ".balign 16\n"
        ORCHESTRATE_SAVE_ARGUMENTS("orchestrate_callback_entry")
#ifdef __x86_64__
        "movq %r11, " ORCHESTRATE_FIRST_ARGUMENT "\n"
        "leaq " ORCHESTRATE_SAVED_ARGUMENTS "(%rsp), " ORCHESTRATE_SECOND_ARGUMENT "\n"
        "leaq " ORCHESTRATE_STACK_ARGUMENTS "(%rsp), " ORCHESTRATE_THIRD_ARGUMENT "\n"
        "call orchestrate_callback\n"
        "movq %rax, %xmm0\n"
#else
        "mov x0, x17\n"
        "add x1, sp, " ORCHESTRATE_SAVED_ARGUMENTS "\n"
        "add x2, sp, " ORCHESTRATE_STACK_ARGUMENTS "\n"
        "bl orchestrate_callback\n"
        "fmov d0, x0\n"
#endif
        ORCHESTRATE_LEAVE_FRAME("ret")
        ORCHESTRATE_LEAVE_SECTION);
// clang-format on

namespace orchestrate::runtime {

/// It runs wherever it is copied to.
struct Trampoline {
  // clang-format off
#ifdef __x86_64__
  unsigned char code[24] = {
      0xf3, 0x0f, 0x1e, 0xfa,                   // endbr64
      0x4c, 0x8d, 0x1d, 0xf5, 0xff, 0xff, 0xff, // lea r11, [code]
      0xff, 0x25, 0x07, 0x00, 0x00, 0x00,       // jmp [entry]
  };
#else
  uint32_t code[6] = {
      0x10000011, // adr x17, code
      0x580000b0, // ldr x16, entry
      0xd61f0200, // br x16
  };
#endif
  // clang-format on
  void (*entry)() = orchestrate_callback_entry;
};

/// Gives a callback's arguments in their order, each as one word.
class ArgumentReader {
public:
  ArgumentReader(const SavedArguments& saved, const int64_t* stack) : saved_(saved), stack_(stack) {}

  const int64_t* next(Scalar scalar) {
    int& used = is_floating(scalar) && !shares_positions ? vectors_used_ : integers_used_;
    if (used == (is_floating(scalar) ? vector_registers : integer_registers)) {
      return stack_++;
    }
    return is_floating(scalar) ? saved_.vectors[used++] : &saved_.integers[used++];
  }

private:
#if defined(__aarch64__)
  static constexpr int integer_registers = 8, vector_registers = 8;
  static constexpr bool shares_positions = false;
#elif defined(_WIN32)
  static constexpr int integer_registers = 4, vector_registers = 4;
  /// Each of the first arguments uses up one register of either kind.
  static constexpr bool shares_positions = true;
#else
  static constexpr int integer_registers = 6, vector_registers = 8;
  static constexpr bool shares_positions = false;
#endif

  const SavedArguments& saved_;
  const int64_t* stack_;
  int integers_used_ = 0;
  int vectors_used_ = 0;
};

} // namespace orchestrate::runtime
