#pragma once

#include "support/text.hpp"

/// Pieces of HTML. A parameter named `text` or `name` may hold any bytes, and shows as it is; `cells` and `rows` are
/// markup. Empty text gives no markup.
namespace orchestrate::emit::html {

/// Fit for an element or a quoted attribute. What is not UTF-8 is replaced.
std::string escape(std::string_view text);
std::string code(const std::string& text);
/// A link to the anchor of that name on the same page.
std::string link(const std::string& name);
/// A paragraph for each line.
std::string prose(const std::string& text);
/// A faint line of its own.
std::string note(const std::string& text);

/// `anchor` may be "".
std::string row(const std::string& anchor, const Strings& cells);
/// "" if there are no rows.
std::string table(const Strings& titles, const std::string& rows);

} // namespace orchestrate::emit::html
