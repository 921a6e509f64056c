// Replays the inputs with which the fuzzer once broke a parser.

#include "support/os/files.hpp"

#include <gtest/gtest.h>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size);

namespace orchestrate {
namespace {

TEST(Fuzzing, WhatOnceFailedHolds) {
  int replayed = 0;
  for (const auto& file : fs::directory_iterator(FUZZ_FINDINGS)) {
    const std::string input = os::read_file(file).value();
    EXPECT_NO_THROW(LLVMFuzzerTestOneInput(input.data(), input.size())) << file;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

} // namespace
} // namespace orchestrate
