#pragma once

#include "bindgen/emit/handles.hpp"
#include "bindgen/surface/calls.hpp"

#include <map>
#include <set>

namespace orchestrate::emit {

struct FieldTypes {
  /// What reading the field gives.
  std::string read;
  /// What it can be set to.
  std::string written;
};

/// Spells the annotations of a module's stub, in the terms of `_types.pyi`.
class StubTypes {
public:
  /// `shadowing` has the names that would hide a builtin somewhere in the stub.
  StubTypes(const surface::Module& module, std::set<std::string> shadowing);

  /// A field may be called `bytes`, and a function `list`.
  std::string builtin(const std::string& name) const;
  std::string of_constant(const model::Constant& constant) const;

  /// What Python gets for a C value. `type` tells a handle from a number, and may be null.
  std::string given(const surface::Value& value, const c::Type* type) const;
  /// What Python may pass for one.
  std::string taken(const surface::Value& value, const c::Type* type) const;

  std::string taken(const surface::Parameter& parameter) const;
  std::string result(const surface::Function& function, surface::CallForm form) const;
  FieldTypes of_field(const surface::Field& field) const;
  std::string of_variable(const surface::Variable& variable) const;

private:
  std::string given(const surface::Parameter& parameter) const;
  std::string text_given() const;
  std::string number_given(const model::Parameter& facts) const;
  std::string pointer_taken(const surface::Parameter& parameter) const;
  std::string callable(const c::Type& function_type) const;
  FieldTypes of_array(const surface::Field& field) const;
  std::string handle_name(const c::Type* type) const { return type ? handles_.name_of(*type) : ""; }

  const surface::Module& module_;
  Handles handles_;
  std::set<std::string> shadowing_;
  /// The C name of each enum class.
  std::map<std::string, std::string> enum_names_;
  /// The struct classes, such as that of `__half`, for one of which Python has a float.
  std::set<std::string> number_classes_;
};

/// Whether None is among the values of an annotation that `StubTypes::taken` gave.
bool allows_none(const std::string& annotation);

} // namespace orchestrate::emit
