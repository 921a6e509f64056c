// Chooses the reader for a file.

#include "support/binary.hpp"

#include "support/elf.hpp"
#include "support/pe.hpp"

namespace orchestrate::binary {

std::optional<SharedLibrary> read_shared_library(const fs::path& file) {
  if (auto library = elf::read_shared_library(file)) {
    return library;
  }
  std::optional<pe::Dll> dll = pe::read_dll(file);
  return dll ? std::optional(std::move(dll->library)) : std::nullopt;
}

std::optional<Symbols> read_symbols(const fs::path& file) {
  if (auto symbols = elf::read_symbols(file)) {
    return symbols;
  }
  std::optional<pe::Dll> dll = pe::read_dll(file);
  return dll ? std::optional(std::move(dll->symbols)) : std::nullopt;
}

} // namespace orchestrate::binary
