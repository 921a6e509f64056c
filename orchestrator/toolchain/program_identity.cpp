// Identifies a program by the bytes that run when it does.

#include "toolchain/program_identity.hpp"

#include "support/elf.hpp"

namespace orchestrate {

void add_program_identity(Observer& observer, const std::string& program, Ingredients& identity) {
  if (program.empty()) {
    return;
  }
  Strings files = {program};
  // A script or a static program must not be started just to list its libraries.
  if (elf::read_shared_library(program)) {
    append(files, os::shared_libraries(program));
  }
  for (const auto& file : files) {
    add_once(identity, Ingredient::program(file, observer.digest(file)));
  }
}

} // namespace orchestrate
