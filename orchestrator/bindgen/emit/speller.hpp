#pragma once

#include "bindgen/model/declarations.hpp"

#include <map>

namespace orchestrate::emit {

/// Spells types as C and C++ programs that include the header can.
class Speller {
public:
  /// The declarations must outlive it.
  explicit Speller(const c::Declarations& declarations);

  /// A typedef, an enum, a record or a builtin type.
  std::string leaf(const c::Type& type) const;
  /// A declaration of `name`, or the bare type.
  std::string operator()(const c::Type& type, const std::string& name = "") const;
  /// `declarator` with the function's parameters and result; `names` are optional.
  std::string prototype(const c::Function& function, const std::string& declarator, const Strings& names = {}) const;

private:
  /// The names of enums and records to their spellings.
  std::map<std::string_view, std::string_view> tags_;
};

/// A parameter's or result's type without its outermost const, which no caller can tell.
c::Type unqualified(const c::Type& type);

/// "a0", "a1", ...
Strings numbered_names(size_t count);

} // namespace orchestrate::emit
