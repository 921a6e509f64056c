#pragma once

#include "bindgen/model/declarations.hpp"
#include "bindgen/scan/clang.hpp"

#include <map>

namespace orchestrate {

/// The patterns are for the paths of the library's own headers. The first that matches decides, and one that starts
/// with `!` says no.
bool is_own_file(const Strings& patterns, const std::string& path);

/// Whether the error lies within the declaration's text.
bool holds_error(CXCursor declaration, const clang::ParseError& error);

/// Turns clang's types into plain data, and collects every enum and record that they reach.
class TypeReader {
public:
  TypeReader(c::Declarations& into, Strings own_files, const clang::TranslationUnit& unit)
      : into_(into), own_files_(std::move(own_files)), unit_(unit), errors_(unit.errors()),
        pointer_size_(unit.pointer_size()) {}

  const clang::TranslationUnit& unit() const { return unit_; }

  /// Call for every typedef before anything is read: a tag type goes by its first typedef's name.
  void note_typedef(CXCursor cursor);

  c::TypeRef read(CXType type);
  /// As `read`, with arrays and functions decayed to pointers.
  c::Parameter read_parameter(CXType type);
  c::Declaration describe(CXCursor cursor);
  bool is_own(CXCursor cursor);

private:
  /// Of an enum or record; see c::Enum.
  struct Name {
    std::string name;
    std::string spelling;
  };

  /// Why libclang's reading of a declaration cannot be trusted, or "".
  std::string problem_with(CXCursor declaration) const;
  c::Type convert(CXType type);
  c::Type convert_typedef(CXType type);
  c::Type convert_function(CXType type);
  Name name_tag(CXCursor declaration);
  std::string collect_enum(CXCursor declaration);
  std::string collect_record(CXCursor declaration);
  void add_fields(CXType type, int64_t offset_bits, c::Record& record);
  /// For a member that is not public.
  void add_hidden_field(CXCursor field, int64_t offset_bits, c::Record& record);
  /// Call before the field is read.
  void note_nested_type(CXType field_type, const std::string& field, const c::Record& record);

  c::Declarations& into_;
  Strings own_files_;
  const clang::TranslationUnit& unit_;
  std::vector<clang::ParseError> errors_;
  int64_t pointer_size_;
  std::map<std::string, bool> own_by_file_;
  std::map<void*, c::TypeRef> types_;
  /// How deeply `read` has called itself.
  size_t open_reads_ = 0;
  // These are keyed by the declaration's identity.
  std::map<const void*, Strings> typedef_names_;
  /// An attribute can give a typedef another alignment than its struct's.
  std::map<const void*, CXType> first_typedefs_;
  /// For types that are declared inside a record, and so are named through the member that has them.
  std::map<const void*, Name> member_names_;
  /// The names of the enums and records that have been begun.
  std::map<const void*, std::string> collected_;
};

} // namespace orchestrate
