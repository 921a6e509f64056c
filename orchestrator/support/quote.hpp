#pragma once

#include <string>
#include <string_view>

/// Text from users and headers enters generated code only through these.
namespace orchestrate {

/// Invalid sequences become U+FFFD.
std::string valid_utf8(std::string_view bytes);

/// A string literal of Python, JSON, TOML and YAML alike.
std::string quote(std::string_view text);

/// A C++ string literal that keeps every byte. With a `b` before it, it is a Python literal too.
std::string quote_bytes(std::string_view bytes);

} // namespace orchestrate
