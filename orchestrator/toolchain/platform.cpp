// How each platform is spelled by Python, Clang, conda and NVIDIA.

#include "toolchain/platform.hpp"

#include <stdexcept>

namespace orchestrate {
namespace {

struct PlatformSpellings {
  const char* machine;
  const char* conda_name;
  const char* toolkit_folder;
};

PlatformSpellings spellings_of(Platform::Processor processor) {
  switch (processor) {
  case Platform::Processor::x86_64:
    return {.machine = "x86_64", .conda_name = "linux-64", .toolkit_folder = "targets/x86_64-linux"};
  case Platform::Processor::aarch64:
    return {.machine = "aarch64", .conda_name = "linux-aarch64", .toolkit_folder = "targets/sbsa-linux"};
  }
  throw std::logic_error("a processor has no spellings");
}

} // namespace

Platform Platform::native() {
#if defined(__aarch64__)
  return Platform(Processor::aarch64);
#else
  return Platform(Processor::x86_64);
#endif
}

std::string Platform::name() const { return "linux-" + machine(); }
std::string Platform::machine() const { return spellings_of(processor_).machine; }
std::string Platform::triple() const { return machine() + "-linux-gnu"; }
std::string Platform::conda_name() const { return spellings_of(processor_).conda_name; }
std::string Platform::toolkit_folder() const { return spellings_of(processor_).toolkit_folder; }

} // namespace orchestrate
