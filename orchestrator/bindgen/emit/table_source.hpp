#pragma once

#include "bindgen/emit/speller.hpp"
#include "bindgen/model/library.hpp"

#include <orchestrate/tables.h>

#include <map>
#include <span>
#include <unordered_map>

/// The parts of a generated module's C++ source. Each of the three layers is such a file of tables.
namespace orchestrate::emit {

/// Lines that keep a header's macros, such as `#define table 1`, out of the generated code that follows.
std::string undefine_plain_words(const c::Declarations& declarations);

/// Stores each distinct string once.
class StringTable {
public:
  tables::Text add(const std::string& text);
  /// Defines `strings`.
  std::string definition() const;

private:
  std::unordered_map<std::string, tables::Text> offsets_;
  std::string literals_;
  tables::Text size_ = 0;
};

template <typename Row> std::string_view bytes_of(std::span<const Row> rows) {
  static_assert(std::has_unique_object_representations_v<Row>, "padding would make the text vary");
  return {reinterpret_cast<const char*>(rows.data()), rows.size_bytes()};
}

/// A table's rows as their bytes, which a compiler reads many times faster than initialisers.
class PackedRows {
public:
  template <typename Row> void add(const Row& row) { add_all(std::span(&row, 1)); }
  template <typename Row> void add_all(std::span<const Row> rows) {
    add_bytes(bytes_of(rows));
    size_ += static_cast<uint32_t>(rows.size());
  }
  uint32_t size() const { return size_; }
  std::string definition(std::string_view name) const;

private:
  void add_bytes(std::string_view bytes);

  std::string literals_;
  uint32_t size_ = 0;
};

/// Defines an array with one row a line, and a last row of zeros so that it is never empty.
std::string array_definition(std::string_view type, std::string_view name, const Strings& rows);

/// A source file of tables. It includes the library's header only if it names one of its types,
/// which for most libraries spares the compiler the longest part of its work.
class TableSource {
public:
  explicit TableSource(const model::Library& library)
      : recipe_(library.recipe), declarations_(library.declarations), speller_(library.declarations) {}

  StringTable strings;

  /// Code that needs the header. It stands at file scope, where the header's names are visible, unless the header is
  /// C alone.
  void add_with_header(const std::string& code) { with_header_ += code; }
  /// A name for a type of the header, usable anywhere in the file.
  std::string alias_for(const std::string& spelling);

  /// The type as the calling convention sees it. That passes integers and pointers of any width
  /// alike, so they are all int64_t.
  std::string machine_type(const c::Type& type);

  /// The whole file. `tables` must define `table`, and `opening` must declare its type.
  std::string finish(const std::string& module_name, const std::string& tables,
                     std::string_view opening = "#include <orchestrate/tables.h>") const;

private:
  const Recipe& recipe_;
  const c::Declarations& declarations_;
  Speller speller_;
  std::string with_header_;
  std::map<std::string, std::string> aliases_;
};

} // namespace orchestrate::emit
