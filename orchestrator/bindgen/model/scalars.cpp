// Sorts C types by how they are stored.

#include "bindgen/model/scalars.hpp"

namespace orchestrate::model {
namespace {

Scalar integer_scalar(const c::Type& type) {
  switch (type.size) {
  case 1: return type.is_signed ? Scalar::int8 : Scalar::uint8;
  case 2: return type.is_signed ? Scalar::int16 : Scalar::uint16;
  case 4: return type.is_signed ? Scalar::int32 : Scalar::uint32;
  case 8: return type.is_signed ? Scalar::int64 : Scalar::uint64;
  default: return Scalar::none;
  }
}

bool is_const_char(const c::Type& type) { return type.is_integer() && type.name == "char" && type.is_const; }

bool is_number_or_pointer(const c::TypeRef& type) {
  const Scalar scalar = scalar_of(*type);
  return scalar != Scalar::none && scalar != Scalar::record;
}

} // namespace

Scalar scalar_of(const c::Type& type) {
  using Kind = c::Type::Kind;
  switch (type.kind) {
  case Kind::boolean: return Scalar::boolean;
  case Kind::integer:
  case Kind::enumeration: return integer_scalar(type);
  case Kind::floating: return type.size == 4 ? Scalar::float32 : Scalar::float64;
  case Kind::pointer: return is_const_char(*type.inner) ? Scalar::string : Scalar::address;
  case Kind::record: return type.size > 0 ? Scalar::record : Scalar::none;
  default: return Scalar::none;
  }
}

const char* name_of(Scalar scalar) {
  switch (scalar) {
#define ORCHESTRATE_NAME(enumerator, name, format)                                                                     \
  case Scalar::enumerator: return name;
    ORCHESTRATE_SCALARS(ORCHESTRATE_NAME)
#undef ORCHESTRATE_NAME
  }
  return "";
}

bool is_callback_type(const c::Type& function_type) {
  return !function_type.is_variadic && !function_type.has_foreign_convention &&
         std::ranges::all_of(function_type.parameters, is_number_or_pointer) &&
         (function_type.inner->is_void() || is_number_or_pointer(function_type.inner));
}

} // namespace orchestrate::model
