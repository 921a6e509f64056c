#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orchestrate {
struct Recipe;
}

/// The way into the generator: a recipe and its scanned headers in, the text of files out. The same request
/// always gives the same bytes.
namespace orchestrate::emit {

enum class File {
  loader_source,
  /// A line for each function that the library must export: its name, and then the symbols that would do.
  needed_symbols,
  /// One to a line.
  warnings,
  cy_source,
  lowpp_source,
  cy_declarations,
  cy_header,
  pybind11_header,
  lowpp_stub,
  /// A library that exports the same symbols and only reports its calls.
  stand_in_source,
  /// The API and its coverage, as JSON.
  description,
  /// The library's part of the API reference, as HTML for the body of a page.
  reference_page,
  /// What a search of that page finds, as JSON: `[kind, Python name, C name, anchor]` for each name.
  reference_names,
};

struct Request {
  const Recipe& recipe;
  int cuda_major;
  /// Only the two headers name the Python package, so the compiled layers can be shared between projects.
  std::string package;
  /// What the scanner wrote.
  std::string_view scan;
  /// The same under the recipe's variant define, if it has one.
  std::optional<std::string_view> variant_scan;
  /// The most files to write at once.
  unsigned threads;
};

/// One text for each of `files`, in their order. A rule that does not fit the headers is a UsageError that
/// names its place.
std::vector<std::string> generate(const Request& request, const std::vector<File>& files);

/// The `#define` and `#include` lines that bring in a library's declarations.
std::string includes(const Recipe& recipe);

/// The module of `_internal` that holds the recipe's supplement, or "" if it has none.
std::string supplement_module(const Recipe& recipe);

// These two stubs are the same for every library.
std::string loader_stub();
std::string cy_stub();

} // namespace orchestrate::emit
