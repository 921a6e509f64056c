// Turns libclang's types into c::Type, and gives every enum and record a name and a spelling.

#include "bindgen/scan/types.hpp"

#include "bindgen/scan/nearby_comments.hpp"
#include "bindgen/scan/record_traits.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

using Kind = c::Type::Kind;

// Later stages walk types by recursion, and spell out each use of a typedef.
constexpr size_t deepest_type = 128;
constexpr size_t largest_type = 10'000;
constexpr size_t longest_chain_of_types = 2'000;

/// `budget` is the number of parts that are still allowed.
bool is_within_limits(const c::Type& type, size_t depth, size_t& budget) {
  const auto fits = [&](const c::TypeRef& part) { return !part || is_within_limits(*part, depth + 1, budget); };
  if (depth > deepest_type || budget == 0) {
    return false;
  }
  --budget;
  if (type.aliased) {
    return fits(type.aliased);
  }
  return fits(type.inner) && std::ranges::all_of(type.parameters, fits);
}

/// The same for every declaration of one entity.
const void* identity(CXCursor declaration) { return clang_getCanonicalCursor(declaration).data[0]; }

CXCursor tag_declaration(CXType type) { return clang_getTypeDeclaration(clang_getCanonicalType(type)); }

// libclang numbers the integer types of each signedness in a row, and keeps its numbers stable.
bool is_signed_integer(CXTypeKind kind) { return kind >= CXType_Char_S && kind <= CXType_LongLong; }
bool is_unsigned_integer(CXTypeKind kind) { return kind >= CXType_Char_U && kind <= CXType_ULongLong; }

bool is_signed_enum(CXCursor declaration) {
  return is_signed_integer(clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)).kind);
}

Kind builtin_kind(CXTypeKind kind) {
  if (is_signed_integer(kind) || is_unsigned_integer(kind)) {
    return Kind::integer;
  }
  switch (kind) {
  case CXType_Void: return Kind::void_;
  case CXType_Bool: return Kind::boolean;
  case CXType_Float:
  case CXType_Double: return Kind::floating;
  default: return Kind::other;
  }
}

const char* tag_keyword(CXCursor declaration) {
  switch (clang_getCursorKind(declaration)) {
  case CXCursor_EnumDecl: return "enum";
  case CXCursor_UnionDecl: return "union";
  default: return "struct";
  }
}

/// libclang reports what it cannot tell, such as the size of an incomplete type, as a negative number.
int64_t or_zero(long long number) { return std::max(0LL, number); }

/// What a type holds or points to, through any number of arrays and pointers.
struct Innermost {
  CXType type;
  /// A "[0]" for each level.
  std::string subscripts;
};

Innermost innermost(CXType type) {
  Innermost found = {.type = clang_getCanonicalType(type)};
  while (true) {
    if (found.type.kind == CXType_Pointer) {
      found.type = clang_getPointeeType(found.type);
    } else if (found.type.kind == CXType_ConstantArray || found.type.kind == CXType_IncompleteArray) {
      found.type = clang_getArrayElementType(found.type);
    } else {
      return found;
    }
    found.subscripts += "[0]";
  }
}

} // namespace

bool is_own_file(const Strings& patterns, const std::string& path) {
  const auto first = std::ranges::find_if(patterns, [&](const std::string& pattern) {
    return matches(pattern.substr(pattern.starts_with('!') ? 1 : 0), path);
  });
  return first != patterns.end() && !first->starts_with('!');
}

bool holds_error(CXCursor declaration, const clang::ParseError& error) {
  const CXSourceRange extent = clang_getCursorExtent(declaration);
  const clang::Position start = clang::position_of(clang_getRangeStart(extent));
  return start.file == error.position.file && start.offset <= error.position.offset &&
         error.position.offset <= clang::position_of(clang_getRangeEnd(extent)).offset;
}

std::string TypeReader::problem_with(CXCursor declaration) const {
  for (const clang::ParseError& error : errors_) {
    if (holds_error(declaration, error)) {
      return "libclang cannot read it: " + error.message;
    }
  }
  return clang_isInvalidDeclaration(declaration) ? "it uses something that libclang cannot read" : "";
}

void TypeReader::note_typedef(CXCursor cursor) {
  const CXType target = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(cursor));
  if ((target.kind == CXType_Record || target.kind == CXType_Enum) && !clang_isConstQualifiedType(target)) {
    append_unique(typedef_names_[identity(tag_declaration(target))], clang::name_of(cursor));
    first_typedefs_.try_emplace(identity(tag_declaration(target)), clang_getCursorType(cursor));
  }
}

bool TypeReader::is_own(CXCursor cursor) {
  const auto [entry, added] = own_by_file_.try_emplace(clang::position_of(cursor).file);
  if (added) {
    entry->second = is_own_file(own_files_, entry->first);
  }
  return entry->second;
}

c::Declaration TypeReader::describe(CXCursor cursor) {
  clang::Position position = clang::position_of(cursor);
  c::Declaration declaration = {.name = clang::name_of(cursor),
                                .file = std::move(position.file),
                                .line = position.line,
                                .own = is_own(cursor),
                                .problem = problem_with(cursor)};
  if (declaration.own) {
    declaration.comment = comment_of(cursor, unit_);
  }
  return declaration;
}

c::TypeRef TypeReader::read(CXType type) {
  if (const auto known = types_.find(type.data[0]); known != types_.end()) {
    return known->second;
  }
  if (++open_reads_ > longest_chain_of_types) {
    throw Error("the headers chain more than {} types through their members, which is the limit",
                longest_chain_of_types);
  }
  auto made = std::make_shared<c::Type>(convert(type));
  --open_reads_;
  if (size_t budget = largest_type; !is_within_limits(*made, 0, budget)) {
    throw Error("the type {} is past the limit of {} levels or {} parts; simplify it, or leave its header out",
                made->aliased ? made->alias : "of a declaration", deepest_type, largest_type);
  }
  return types_[type.data[0]] = std::move(made);
}

c::Parameter TypeReader::read_parameter(CXType type) {
  const c::TypeRef declared = read(type);
  if (declared->kind != Kind::array && declared->kind != Kind::function) {
    return {.type = declared};
  }
  c::Type pointer;
  pointer.kind = Kind::pointer;
  pointer.size = pointer_size_;
  pointer.inner = declared;
  if (declared->kind == Kind::array) {
    c::Type element = *declared->inner;
    element.is_const |= declared->is_const;
    pointer.inner = std::make_shared<c::Type>(element);
  }
  return {.type = std::make_shared<c::Type>(pointer), .length = declared->length, .is_array = declared->is_array()};
}

c::Type TypeReader::convert(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  const bool is_const = clang_isConstQualifiedType(canonical);
  c::Type out;
  if (type.kind == CXType_Elaborated) {
    out = *read(clang_Type_getNamedType(type));
  } else if (type.kind == CXType_Typedef) {
    out = convert_typedef(type);
  } else if (type.kind != canonical.kind) {
    out = *read(canonical);
  } else if (type.kind == CXType_Pointer) {
    out.kind = Kind::pointer;
    out.inner = read(clang_getPointeeType(type));
  } else if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
             type.kind == CXType_VariableArray) {
    out.kind = Kind::array;
    out.inner = read(clang_getArrayElementType(type));
    out.length = or_zero(clang_getArraySize(type));
  } else if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto) {
    out = convert_function(type);
  } else if (type.kind == CXType_Enum) {
    out.kind = Kind::enumeration;
    out.name = collect_enum(tag_declaration(type));
    out.is_signed = is_signed_enum(tag_declaration(type));
  } else if (type.kind == CXType_Record) {
    out.kind = Kind::record;
    out.name = collect_record(tag_declaration(type));
  } else {
    out.name = clang::text(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    out.is_signed = is_signed_integer(type.kind);
    out.kind = builtin_kind(type.kind);
  }
  out.is_const = is_const;
  out.size = out.kind == Kind::function ? 0 : or_zero(clang_Type_getSizeOf(canonical));
  return out;
}

c::Type TypeReader::convert_typedef(CXType type) {
  const CXCursor declaration = clang_getTypeDeclaration(type);
  c::TypeRef aliased = read(clang_getTypedefDeclUnderlyingType(declaration));
  // After an error clang goes on with `int` for the type. A record or an enum carries its own problem.
  if (!aliased->is_record() && !aliased->is_enum() && !problem_with(declaration).empty()) {
    aliased = std::make_shared<c::Type>(c::Type{.kind = Kind::other, .name = "unreadable"});
  }
  c::Type out = *aliased;
  out.alias = clang::text(clang_getTypedefName(type));
  out.aliased = aliased;
  return out;
}

c::Type TypeReader::convert_function(CXType type) {
  c::Type out = {.kind = Kind::function, .inner = read(clang_getResultType(type))};
  out.is_variadic = clang_isFunctionTypeVariadic(type);
  out.has_foreign_convention = clang_getFunctionTypeCallingConv(type) != CXCallingConv_C;
  for (int i = 0; i < clang_getNumArgTypes(type); ++i) {
    out.parameters.push_back(read_parameter(clang_getArgType(type, i)).type);
  }
  return out;
}

TypeReader::Name TypeReader::name_tag(CXCursor declaration) {
  if (const Strings& typedefs = typedef_names_[identity(declaration)]; !typedefs.empty()) {
    return {.name = typedefs[0], .spelling = typedefs[0]};
  }
  const auto member = member_names_.find(identity(declaration));
  const bool is_nested = member != member_names_.end();
  if (clang_Cursor_isAnonymous(declaration)) {
    if (is_nested) {
      return member->second;
    }
    return {.name = fmt::format("unnamed_{}", collected_.size())};
  }
  const std::string tag = clang::name_of(declaration);
  // C++ scopes a tag that is declared inside a record.
  if (is_nested) {
    return {.name = tag, .spelling = member->second.spelling};
  }
  return {.name = tag, .spelling = fmt::format("{} {}", tag_keyword(declaration), tag)};
}

std::string TypeReader::collect_enum(CXCursor declaration) {
  const Name name = name_tag(declaration);
  const auto [entry, is_new] = collected_.try_emplace(identity(declaration), name.name);
  if (!is_new) {
    return entry->second;
  }
  c::Enum found = {describe(declaration)};
  found.name = name.name;
  found.spelling = name.spelling;
  found.aliases = typedef_names_[identity(declaration)];
  const bool is_signed = is_signed_enum(declaration);
  for (const CXCursor member : clang::children(declaration)) {
    if (clang_getCursorKind(member) == CXCursor_EnumConstantDecl) {
      found.members.push_back({.name = clang::name_of(member),
                               .value = is_signed ? std::to_string(clang_getEnumConstantDeclValue(member))
                                                  : std::to_string(clang_getEnumConstantDeclUnsignedValue(member)),
                               .comment = found.own ? comment_of(member, unit_) : ""});
    }
  }
  if (clang_Type_getSizeOf(clang_getCursorType(declaration)) > 8) {
    found.problem = "its values have more than 64 bits";
  }
  into_.enums.push_back(std::move(found));
  return name.name;
}

std::string TypeReader::collect_record(CXCursor declaration) {
  const Name name = name_tag(declaration);
  const auto [entry, is_new] = collected_.try_emplace(identity(declaration), name.name);
  if (!is_new) {
    return entry->second;
  }
  const CXType type = clang_getCursorType(declaration);
  const auto first_typedef = first_typedefs_.find(identity(declaration));
  c::Record record = {describe(declaration)};
  record.name = name.name;
  record.spelling = name.spelling;
  record.aliases = typedef_names_[identity(declaration)];
  record.tag = clang_Cursor_isAnonymous(declaration) ? "" : clang::name_of(declaration);
  record.is_union = clang_getCursorKind(declaration) == CXCursor_UnionDecl;
  record.alignment =
      or_zero(clang_Type_getAlignOf(first_typedef == first_typedefs_.end() ? type : first_typedef->second));
  record.has_constructor = has_default_constructor(declaration);
  record.is_plain = is_plain_record(declaration);
  if (record.problem.empty() && record.own) {
    record.problem = attribute_unknown_to_libclang(declaration, unit_);
  }
  // The C library's structs, such as FILE, are opaque to their users.
  const bool is_opaque = !record.own && clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
                         clang::name_of(declaration).starts_with('_');
  if (!is_opaque) {
    record.size = or_zero(clang_Type_getSizeOf(type));
    add_fields(type, 0, record);
  }
  into_.records.push_back(std::move(record));
  return name.name;
}

void TypeReader::add_fields(CXType type, int64_t offset_bits, c::Record& record) {
  for (const CXCursor field : fields_of(type)) {
    const CXType field_type = clang_getCursorType(field);
    const int64_t offset = offset_bits + clang_Cursor_getOffsetOfField(field);
    const std::string name = clang::name_of(field);
    if (const auto access = clang_getCXXAccessSpecifier(field); access == CX_CXXPrivate || access == CX_CXXProtected) {
      add_hidden_field(field, offset, record);
    } else if (clang_Cursor_isAnonymousRecordDecl(tag_declaration(field_type))) {
      add_fields(field_type, offset, record);
    } else if (!name.empty()) {
      note_nested_type(field_type, name, record);
      record.fields.push_back({.name = name,
                               .type = read(field_type),
                               .offset_bits = offset,
                               .width_bits = std::max(0, clang_getFieldDeclBitWidth(field)),
                               .comment = record.own ? comment_of(field, unit_) : ""});
    } else if (into_.is_c_alone) {
      // A bitfield with no name has a say in which registers carry the struct, and C++ could not restate it.
      record.is_plain = false;
    }
  }
}

void TypeReader::add_hidden_field(CXCursor field, int64_t offset_bits, c::Record& record) {
  const CXType type = clang_getCursorType(field);
  if (clang_Cursor_isAnonymousRecordDecl(tag_declaration(type))) {
    for (const CXCursor inner : fields_of(type)) {
      add_hidden_field(inner, offset_bits + clang_Cursor_getOffsetOfField(inner), record);
    }
    return;
  }
  c::Field hidden = {.name = clang::name_of(field), .offset_bits = offset_bits, .is_public = false};
  if (hidden.name.empty()) {
    return;
  }
  // Anything but a number could lead to types that generated code may not name either.
  if (builtin_kind(clang_getCanonicalType(type).kind) == Kind::other) {
    hidden.type = std::make_shared<c::Type>(c::Type{.kind = Kind::other, .name = "not public"});
  } else {
    hidden.type = read(type);
  }
  record.fields.push_back(std::move(hidden));
}

void TypeReader::note_nested_type(CXType field_type, const std::string& field, const c::Record& record) {
  const Innermost element = innermost(field_type);
  const CXCursor tag = tag_declaration(element.type);
  const CXCursorKind scope = clang_getCursorKind(clang_getCursorSemanticParent(tag));
  if (scope == CXCursor_StructDecl || scope == CXCursor_ClassDecl || scope == CXCursor_UnionDecl) {
    const Name name = {.name = record.name + "__" + field,
                       .spelling =
                           fmt::format("__typeof__((({}*)0)->{}{})", record.spelling, field, element.subscripts)};
    member_names_.try_emplace(identity(tag), name);
  }
}

} // namespace orchestrate
