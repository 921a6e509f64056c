// Turns any text into a string literal that means just that text.

#include "support/quote.hpp"

#include "support/text.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

std::string valid_utf8(std::string_view bytes) { return nlohmann::json::parse(quote(bytes)); }

std::string quote(std::string_view text) {
  const std::string literal = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // JSON allows DEL as it is, but TOML and YAML do not.
  return replace_all(literal, "\x7f", "\\u007f");
}

std::string quote_bytes(std::string_view bytes) {
  std::string literal = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    const bool is_printable = byte >= ' ' && byte <= '~';
    const bool may_start_trigraph = byte == '?' && i > 0 && bytes[i - 1] == '?';
    if (byte == '\n') {
      literal += "\\n";
    } else if (byte == '"' || byte == '\\') {
      literal += '\\';
      literal += bytes[i];
    } else if (is_printable && !may_start_trigraph) {
      literal += bytes[i];
    } else {
      // An octal escape is padded to three digits only where it would otherwise swallow the next one.
      const bool digit_follows = i + 1 < bytes.size() && bytes[i + 1] >= '0' && bytes[i + 1] <= '9';
      literal += '\\';
      if (digit_follows || byte >= 64) {
        literal += static_cast<char>('0' + byte / 64);
      }
      if (digit_follows || byte >= 8) {
        literal += static_cast<char>('0' + byte / 8 % 8);
      }
      literal += static_cast<char>('0' + byte % 8);
    }
  }
  return literal + '"';
}

} // namespace orchestrate
