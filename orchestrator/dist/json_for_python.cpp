// Writes JSON by hand, since the library either refuses or replaces bytes that are no UTF-8.

#include "dist/json_for_python.hpp"

#include "support/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

std::string json_string_of_bytes(const std::string& bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (const unsigned code = static_cast<unsigned char>(byte); code < ' ' || byte == '"' || byte == '\\') {
      text += fmt::format("\\u{:04x}", code);
    } else {
      text += byte;
    }
  }
  return text + '"';
}

} // namespace

std::string json_for_python(const nlohmann::json& value) {
  Strings parts;
  if (value.is_object()) {
    for (const auto& entry : value.items()) {
      parts.push_back(json_string_of_bytes(entry.key()) + ":" + json_for_python(entry.value()));
    }
    return "{" + join(parts, ",") + "}";
  }
  if (value.is_array()) {
    for (const auto& item : value) {
      parts.push_back(json_for_python(item));
    }
    return "[" + join(parts, ",") + "]";
  }
  if (value.is_string()) {
    return json_string_of_bytes(value.get<std::string>());
  }
  return value.dump();
}

} // namespace orchestrate
