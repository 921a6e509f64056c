// The three functions that the tool would take from libfmt.so, which needs the shared C++ library.

#include <fmt/format.h>

namespace {

[[gnu::used]] std::string (*const to_string)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const to_stdout)(fmt::string_view, fmt::format_args) = fmt::vprint;
[[gnu::used]] void (*const to_file)(std::FILE*, fmt::string_view, fmt::format_args) = fmt::vprint;

} // namespace
