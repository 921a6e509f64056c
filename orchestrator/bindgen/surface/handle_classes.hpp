#pragma once

#include "bindgen/surface/module.hpp"

#include <map>

namespace orchestrate::surface {

/// The classes that the classic style has for typedefs. In another style there is none.
class HandleClasses {
public:
  explicit HandleClasses(const model::Library& library);

  /// The class of a value of this type, or of an element of it, or "".
  std::string name_for(const c::Type& type) const;
  std::vector<HandleClass> all() const;

private:
  void add(const c::Type& type, bool is_own);
  void add_borrowed(const c::Type& type);

  const model::Library& library_;
  std::map<std::string, HandleClass> classes_;
};

} // namespace orchestrate::surface
