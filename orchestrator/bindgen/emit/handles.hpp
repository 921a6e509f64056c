#pragma once

#include "bindgen/surface/module.hpp"

#include <set>

namespace orchestrate::emit {

/// Tells a library's handles from its numbers and addresses, and from each other.
class Handles {
public:
  explicit Handles(const model::Library& library);

  /// The name that all typedefs of one handle come down to, as `CUstream` and `cudaStream_t` do to `CUstream_st`.
  /// It is "" for any other type, device addresses among them.
  std::string name_of(const c::Type& type) const;

private:
  const DeclarationRules& rules_;
  std::set<std::string_view> opaque_records_;
};

/// The C type of what a parameter's `value` describes, or null if it has none.
const c::Type* value_type_of(const surface::Parameter& parameter);
/// The same for a field.
const c::Type* value_type_of(const surface::Field& field);

} // namespace orchestrate::emit
