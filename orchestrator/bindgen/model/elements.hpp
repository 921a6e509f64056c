#pragma once

#include "bindgen/model/types.hpp"

/// What the elements behind a pointer are, as far as an array can be checked against them.
namespace orchestrate::model {

/// `opaque` for `void`, for the characters that C uses as raw bytes, and for structs that are no numbers.
tables::ElementKind element_kind_of(const c::Type& type, const Types& types);

/// For CUDA's `__half` and `__nv_bfloat16`. Any other record is `opaque`.
tables::ElementKind narrow_number_kind(const c::Record& record);

struct NamedElement {
  std::string_view name;
  tables::ElementKind kind;
  int64_t size;
};

/// For a name that `elements` takes, such as "float32". Otherwise null.
const NamedElement* find_named_element(std::string_view name);

/// The value of an enumerator of `cudaDataType`, which a recipe needs even where the headers lack it.
std::optional<int64_t> cuda_data_type_named(std::string_view name);

} // namespace orchestrate::model
