#include "bindgen/scan/types.hpp"

#include "support/error.hpp"

#include <array>

namespace orchestrate {
namespace {

using Kind = c::Type::Kind;

// Later stages walk types by recursion, and spell out each use of a typedef.
constexpr size_t deepest_type = 128;
constexpr size_t largest_type = 10'000;
constexpr size_t longest_chain_of_types = 2'000;

bool is_within_limits(const c::Type& type, size_t depth, size_t& budget) {
  const auto fits = [&](const c::TypeRef& part) { return !part || is_within_limits(*part, depth + 1, budget); };
  return depth <= deepest_type && budget-- > 0 &&
         (type.aliased ? fits(type.aliased) : fits(type.inner) && std::ranges::all_of(type.parameters, fits));
}

const void* identity(CXCursor declaration) { return clang_getCanonicalCursor(declaration).data[0]; }

CXCursor tag_declaration(CXType type) { return clang_getTypeDeclaration(clang_getCanonicalType(type)); }

bool is_signed_integer(CXTypeKind kind) { return kind >= CXType_Char_S && kind <= CXType_LongLong; }
bool is_unsigned_integer(CXTypeKind kind) { return kind >= CXType_Char_U && kind <= CXType_ULongLong; }

std::vector<CXCursor> fields_of(CXType type) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      type,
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

} // namespace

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
    const auto first = std::ranges::find_if(own_files_, [&](const std::string& pattern) {
      return matches(pattern.substr(pattern.starts_with('!') ? 1 : 0), entry->first);
    });
    entry->second = first != own_files_.end() && !first->starts_with('!');
  }
  return entry->second;
}

c::Declaration TypeReader::describe(CXCursor cursor) {
  const auto [file, line] = clang::position_of(cursor);
  const bool own = is_own(cursor);
  return {clang::name_of(cursor), file, line, own ? clang::text(clang_Cursor_getRawCommentText(cursor)) : "", own};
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
    return {"", declared, 0};
  }
  c::Type pointer;
  pointer.kind = Kind::pointer;
  pointer.size = sizeof(void*);
  pointer.inner = declared;
  if (declared->kind == Kind::array) {
    c::Type element = *declared->inner;
    element.is_const |= declared->is_const;
    pointer.inner = std::make_shared<c::Type>(element);
  }
  return {"", std::make_shared<c::Type>(pointer), declared->length};
}

c::Type TypeReader::convert(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  const bool is_const = clang_isConstQualifiedType(canonical);
  c::Type out;
  if (type.kind == CXType_Elaborated) {
    out = *read(clang_Type_getNamedType(type));
  } else if (type.kind == CXType_Typedef) {
    const c::TypeRef aliased = read(clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type)));
    out = *aliased;
    out.alias = clang::text(clang_getTypedefName(type));
    out.aliased = aliased;
  } else if (type.kind != canonical.kind) {
    out = *read(canonical);
  } else if (type.kind == CXType_Pointer) {
    out.kind = Kind::pointer;
    out.inner = read(clang_getPointeeType(type));
  } else if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray) {
    out.kind = Kind::array;
    out.inner = read(clang_getArrayElementType(type));
    out.length = std::max(0LL, clang_getArraySize(type));
  } else if (type.kind == CXType_FunctionProto) {
    out.kind = Kind::function;
    out.inner = read(clang_getResultType(type));
    out.is_variadic = clang_isFunctionTypeVariadic(type);
    for (int i = 0; i < clang_getNumArgTypes(type); ++i) {
      out.parameters.push_back(read_parameter(clang_getArgType(type, i)).type);
    }
  } else if (type.kind == CXType_Enum) {
    out.kind = Kind::enumeration;
    out.name = collect_enum(tag_declaration(type));
    out.is_signed = is_signed_integer(clang_getCanonicalType(clang_getEnumDeclIntegerType(tag_declaration(type))).kind);
  } else if (type.kind == CXType_Record) {
    out.kind = Kind::record;
    out.name = collect_record(tag_declaration(type));
  } else {
    out.name = clang::text(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    out.is_signed = is_signed_integer(type.kind);
    out.kind = type.kind == CXType_Void                                  ? Kind::void_
               : type.kind == CXType_Bool                                ? Kind::boolean
               : out.is_signed || is_unsigned_integer(type.kind)         ? Kind::integer
               : type.kind == CXType_Float || type.kind == CXType_Double ? Kind::floating
                                                                         : Kind::other;
  }
  out.is_const = is_const;
  out.size = out.kind == Kind::function ? 0 : std::max(0LL, clang_Type_getSizeOf(canonical));
  return out;
}

TypeReader::Name TypeReader::name_tag(CXCursor declaration) {
  if (const Strings& typedefs = typedef_names_[identity(declaration)]; !typedefs.empty()) {
    return {typedefs[0], typedefs[0]};
  }
  if (clang_Cursor_isAnonymous(declaration)) {
    const auto member = member_names_.find(identity(declaration));
    return member != member_names_.end() ? member->second : Name{fmt::format("unnamed_{}", collected_.size()), ""};
  }
  const std::string tag = clang::name_of(declaration);
  const CXCursorKind kind = clang_getCursorKind(declaration);
  const char* const keyword = kind == CXCursor_EnumDecl ? "enum " : kind == CXCursor_UnionDecl ? "union " : "struct ";
  // C++ scopes a tag that is declared inside a record.
  const auto member = member_names_.find(identity(declaration));
  return {tag, member != member_names_.end() ? member->second.spelling : keyword + tag};
}

std::string TypeReader::collect_enum(CXCursor declaration) {
  const Name name = name_tag(declaration);
  const auto [entry, added] = collected_.try_emplace(identity(declaration), name.name);
  if (added) {
    c::Enum found = {describe(declaration), name.spelling, typedef_names_[identity(declaration)], {}};
    found.name = name.name;
    const bool is_signed = is_signed_integer(clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)).kind);
    for (const CXCursor member : clang::children(declaration)) {
      if (clang_getCursorKind(member) == CXCursor_EnumConstantDecl) {
        found.members.push_back(
            {clang::name_of(member), is_signed ? std::to_string(clang_getEnumConstantDeclValue(member))
                                               : std::to_string(clang_getEnumConstantDeclUnsignedValue(member))});
      }
    }
    into_.enums.push_back(std::move(found));
  }
  return entry->second;
}

std::string TypeReader::collect_record(CXCursor declaration) {
  const Name name = name_tag(declaration);
  const auto [entry, added] = collected_.try_emplace(identity(declaration), name.name);
  if (added) {
    const CXType type = clang_getCursorType(declaration);
    c::Record record = {
        describe(declaration),
        name.spelling,
        typedef_names_[identity(declaration)],
        clang_getCursorKind(declaration) == CXCursor_UnionDecl,
        std::max(0LL, clang_Type_getSizeOf(type)),
        std::max(0LL, clang_Type_getAlignOf(first_typedefs_.try_emplace(identity(declaration), type).first->second)),
        has_default_constructor(declaration),
        {}};
    record.name = name.name;
    // The C library's structs, such as FILE, are opaque to their users.
    if (!record.own && clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
        clang::name_of(declaration).starts_with('_')) {
      record.size = 0;
    } else {
      add_fields(type, 0, record);
    }
    into_.records.push_back(std::move(record));
  }
  return entry->second;
}

void TypeReader::add_fields(CXType type, int64_t offset_bits, c::Record& record) {
  for (const CXCursor field : fields_of(type)) {
    const CXType field_type = clang_getCursorType(field);
    const int64_t offset = offset_bits + clang_Cursor_getOffsetOfField(field);
    const std::string name = clang::name_of(field);
    if (clang_Cursor_isAnonymousRecordDecl(tag_declaration(field_type))) {
      add_fields(field_type, offset, record);
    } else if (!name.empty()) {
      CXType element = clang_getCanonicalType(field_type);
      std::string access = fmt::format("(({}*)0)->{}", record.spelling, name);
      for (; contains(std::array{CXType_ConstantArray, CXType_IncompleteArray, CXType_Pointer}, element.kind);
           access += "[0]") {
        element = element.kind == CXType_Pointer ? clang_getPointeeType(element) : clang_getArrayElementType(element);
      }
      const CXCursor tag = tag_declaration(element);
      const CXCursorKind scope = clang_getCursorKind(clang_getCursorSemanticParent(tag));
      if (scope == CXCursor_StructDecl || scope == CXCursor_UnionDecl) {
        member_names_.try_emplace(identity(tag), Name{record.name + "__" + name, "__typeof__(" + access + ")"});
      }
      record.fields.push_back({name, read(field_type), offset, std::max(0, clang_getFieldDeclBitWidth(field))});
    }
  }
}

} // namespace orchestrate
