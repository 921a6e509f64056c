// Writes text as HTML that means just that text.

#include "bindgen/emit/html.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit::html {

std::string escape(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  std::string escaped;
  for (const char c : is_ascii ? std::string(text) : valid_utf8(text)) {
    switch (c) {
    case '&': escaped += "&amp;"; break;
    case '<': escaped += "&lt;"; break;
    case '>': escaped += "&gt;"; break;
    case '"': escaped += "&quot;"; break;
    default: escaped += c;
    }
  }
  return escaped;
}

std::string code(const std::string& text) { return text.empty() ? "" : "<code>" + escape(text) + "</code>"; }

std::string link(const std::string& name) {
  return name.empty() ? "" : fmt::format("<a href=\"#{}\">{}</a>", escape(name), code(name));
}

std::string prose(const std::string& text) {
  std::string markup;
  for (const auto& line : split(text, "\n")) {
    markup += "<p>" + escape(line) + "</p>\n";
  }
  return markup;
}

std::string note(const std::string& text) {
  return text.empty() ? "" : "<div class=\"faint\">" + escape(text) + "</div>";
}

std::string row(const std::string& anchor, const Strings& cells) {
  const std::string id = anchor.empty() ? "" : fmt::format(" id=\"{}\"", escape(anchor));
  return fmt::format("<tr{}><td>{}</td></tr>\n", id, join(cells, "</td><td>"));
}

std::string table(const Strings& titles, const std::string& rows) {
  return rows.empty() ? ""
                      : fmt::format("<table>\n<tr><th>{}</th></tr>\n{}</table>\n", join(titles, "</th><th>"), rows);
}

} // namespace orchestrate::emit::html
