// Values as Python source.

#include "bindgen/emit/python_literals.hpp"

#include "support/quote.hpp"

namespace orchestrate::emit {

std::string python_list(const Strings& items) {
  Strings quoted;
  for (const auto& item : items) {
    quoted.push_back(quote(item));
  }
  return "[" + join(quoted, ", ") + "]";
}

const char* python_bool(bool value) { return value ? "True" : "False"; }

} // namespace orchestrate::emit
