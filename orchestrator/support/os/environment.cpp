// What this process was started with: its variables and its program.

#include "support/os/environment.hpp"

#include <unistd.h>

#include <cstdlib>

namespace orchestrate::os {

Strings environment_of(const Variables& variables) {
  Strings entries;
  for (const auto& [name, value] : variables) {
    entries.push_back(name + "=" + value);
  }
  return entries;
}

Strings environment_with(const Variables& added) {
  Strings entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) {
      entries.push_back(text);
    }
  }
  append(entries, environment_of(added));
  return entries;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const auto& string : strings) {
    pointers.push_back(const_cast<char*>(string.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace orchestrate::os
