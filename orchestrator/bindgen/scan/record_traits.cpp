// Looks at a record's members and attributes.

#include "bindgen/scan/record_traits.hpp"

namespace orchestrate {
namespace {

bool makes_copies_special(CXCursor member) {
  const CXCursorKind kind = clang_getCursorKind(member);
  if (kind == CXCursor_FieldDecl || kind == CXCursor_CXXBaseSpecifier) {
    CXType part = clang_getCanonicalType(clang_getCursorType(member));
    while (part.kind == CXType_ConstantArray) {
      part = clang_getArrayElementType(part);
    }
    return clang_isVirtualBase(member) ||
           (part.kind == CXType_Record && !is_plain_record(clang_getTypeDeclaration(part)));
  }
  const bool copies_or_ends = kind == CXCursor_Destructor || clang_CXXConstructor_isCopyConstructor(member) ||
                              clang_CXXConstructor_isMoveConstructor(member);
  return clang_CXXMethod_isVirtual(member) || (copies_or_ends && !clang_CXXMethod_isDefaulted(member));
}

} // namespace

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

bool has_default_constructor(CXCursor record) {
  return std::ranges::any_of(clang::children(record), [](CXCursor member) {
    return clang_CXXConstructor_isDefaultConstructor(member) && !clang_CXXMethod_isDefaulted(member);
  });
}

bool is_plain_record(CXCursor record) {
  if (clang_isPODType(clang_getCursorType(record))) {
    return true;
  }
  // libclang does not show the members of a template's instance.
  const CXCursor pattern = clang_getSpecializedCursorTemplate(record);
  return std::ranges::none_of(clang::children(clang_Cursor_isNull(pattern) ? record : pattern), makes_copies_special);
}

std::string attribute_unknown_to_libclang(CXCursor record, const clang::TranslationUnit& unit) {
  const CXSourceRange extent = clang_getCursorExtent(record);
  const clang::Position start = clang::position_of(clang_getRangeStart(extent));
  const std::string_view file = unit.text_of(start.file);
  // An attribute may follow the closing brace.
  const size_t end = file.find(';', clang::position_of(clang_getRangeEnd(extent)).offset);
  const std::string_view text = file.substr(std::min<size_t>(start.offset, file.size()), end - start.offset);
  for (const std::string_view attribute : {"scalar_storage_order", "gcc_struct"}) {
    if (text.find(attribute) != std::string_view::npos) {
      return "libclang does not know its attribute " + std::string(attribute);
    }
  }
  return "";
}

} // namespace orchestrate
