// Sorts C types by the kind of array that holds them.

#include "bindgen/model/elements.hpp"

namespace orchestrate::model {
namespace {

using tables::ElementKind;

constexpr NamedElement named_elements[] = {
    {"bytes", ElementKind::opaque, 1},
    {"bool", ElementKind::boolean, 1},
    {"int8", ElementKind::signed_integer, 1},
    {"int16", ElementKind::signed_integer, 2},
    {"int32", ElementKind::signed_integer, 4},
    {"int64", ElementKind::signed_integer, 8},
    {"uint8", ElementKind::unsigned_integer, 1},
    {"uint16", ElementKind::unsigned_integer, 2},
    {"uint32", ElementKind::unsigned_integer, 4},
    {"uint64", ElementKind::unsigned_integer, 8},
    {"float16", ElementKind::floating, 2},
    {"float32", ElementKind::floating, 4},
    {"float64", ElementKind::floating, 8},
    {"bfloat16", ElementKind::brain_floating, 2},
    {"complex64", ElementKind::complex, 8},
    {"complex128", ElementKind::complex, 16},
};

/// CUDA's narrow and complex numbers are structs, which only their names tell from others.
ElementKind element_kind_of_record(const c::Type& type, const Types& types) {
  const auto is_called = [&](const std::string& pattern) {
    return matches(pattern, type.name) || type.has_alias({pattern});
  };
  if (type.size <= 2 && is_called("half|__half|__half_raw|__nv_fp8_e?m?")) {
    return ElementKind::floating;
  }
  if (type.size == 2 && is_called("nv_bfloat16|__nv_bfloat16|__nv_bfloat16_raw")) {
    return ElementKind::brain_floating;
  }
  const std::vector<c::Field>& fields = types.record_of(type).fields;
  const auto is_half_of_it = [&](const c::Field& field) {
    return field.type->is_floating() && 2 * field.type->size == type.size;
  };
  const bool is_pair_of_reals = fields.size() == 2 && std::ranges::all_of(fields, is_half_of_it);
  return is_pair_of_reals && is_called("float2|double2|*[cC]omplex*") ? ElementKind::complex : ElementKind::opaque;
}

} // namespace

ElementKind element_kind_of(const c::Type& type, const Types& types) {
  using Kind = c::Type::Kind;
  switch (type.kind) {
  case Kind::boolean: return ElementKind::boolean;
  case Kind::floating: return ElementKind::floating;
  case Kind::pointer: return ElementKind::unsigned_integer;
  case Kind::record: return type.size > 0 ? element_kind_of_record(type, types) : ElementKind::opaque;
  case Kind::integer:
  case Kind::enumeration:
    if (type.name == "char" || type.name == "unsigned char") {
      return ElementKind::opaque;
    }
    return type.is_signed ? ElementKind::signed_integer : ElementKind::unsigned_integer;
  default: return ElementKind::opaque;
  }
}

ElementKind narrow_number_kind(const c::Record& record) {
  if (record.size == 2 && matches("half|__half", record.name)) {
    return ElementKind::floating;
  }
  return record.size == 2 && matches("nv_bfloat16|__nv_bfloat16", record.name) ? ElementKind::brain_floating
                                                                               : ElementKind::opaque;
}

const NamedElement* find_named_element(std::string_view name) {
  const auto* const found = std::ranges::find(named_elements, name, &NamedElement::name);
  return found == std::end(named_elements) ? nullptr : found;
}

std::optional<int64_t> cuda_data_type_named(std::string_view name) {
  // In the order of their values.
  static const Strings endings =
      split("R_32F R_64F R_16F R_8I C_32F C_64F C_16F C_8I R_8U C_8U R_32I C_32I R_32U C_32U "
            "R_16BF C_16BF R_4I C_4I R_4U C_4U R_16I C_16I R_16U C_16U R_64I C_64I R_64U "
            "C_64U R_8F_E4M3 R_8F_E5M2 R_8F_UE8M0",
            " ");
  const auto found = std::ranges::find_if(endings, [&](const std::string& ending) { return name == "CUDA_" + ending; });
  if (found == endings.end()) {
    return std::nullopt;
  }
  return found - endings.begin();
}

} // namespace orchestrate::model
