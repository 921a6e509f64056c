#include "support/quote.hpp"

#include "support/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate {

std::string valid_utf8(std::string_view bytes) { return nlohmann::json::parse(quote(bytes)); }

std::string quote(std::string_view text) {
  return replace_all(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), "\x7f",
                     "\\u007f");
}

std::string quote_bytes(std::string_view bytes) {
  std::string literal = "\"";
  char previous = 0;
  for (const char c : bytes) {
    if (c == '"' || c == '\\' || c == '\n') {
      literal += {'\\', c == '\n' ? 'n' : c};
    } else if (c < ' ' || c > '~' || (c == '?' && previous == '?')) {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      literal += c;
    }
    previous = c;
  }
  return literal + '"';
}

} // namespace orchestrate
