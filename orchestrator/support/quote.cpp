#include "support/quote.hpp"

#include "support/text.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

std::string valid_utf8(std::string_view bytes) { return nlohmann::json::parse(quote(bytes)); }

std::string quote(std::string_view text) {
  return replace_all(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), "\x7f",
                     "\\u007f");
}

std::string quote_bytes(std::string_view bytes) {
  std::string literal = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto c = static_cast<unsigned char>(bytes[i]);
    if (c == '"' || c == '\\' || c == '\n') {
      literal += '\\';
      literal += c == '\n' ? 'n' : bytes[i];
    } else if (c < ' ' || c > '~' || (c == '?' && i > 0 && bytes[i - 1] == '?')) {
      // An escape has three digits only where it must.
      const bool digit_follows = i + 1 < bytes.size() && bytes[i + 1] >= '0' && bytes[i + 1] <= '9';
      literal += '\\';
      for (int shift = digit_follows || c >= 64 ? 6 : c >= 8 ? 3 : 0; shift >= 0; shift -= 3) {
        literal += static_cast<char>('0' + (c >> shift & 7));
      }
    } else {
      literal += bytes[i];
    }
  }
  return literal + '"';
}

} // namespace orchestrate
