#pragma once

#include "support/text.hpp"

#include <nlohmann/json_fwd.hpp>

namespace orchestrate {

/// Whose code a change breaks.
struct Breaks {
  bool python = false;
  /// Cython's callers: in their source, or in the modules that they have compiled.
  bool cimport = false;

  bool anyone() const { return python || cimport; }
};

/// One difference between two APIs.
struct ApiChange {
  enum class Kind { library, function, struct_, field, enum_, enumerator, constant, variable, typedef_, exception };
  /// After the first two, the property that changed.
  enum class Change {
    added,
    removed,
    name,
    signature,
    python_signature,
    raises,
    symbol,
    variant_symbol,
    abi_version,
    size,
    alignment,
    offset,
    type,
    value,
    value_type,
  };

  std::string library;
  Kind kind = Kind::library;
  /// As in C. A field or enumerator is "owner.member".
  std::string name;
  Change change = Change::added;
  /// The property's values. Empty for what was added or removed.
  std::string before;
  std::string after;
  Breaks breaks;
};

/// The words that `diff` prints, in its JSON too.
const char* name_of(ApiChange::Kind kind);
const char* name_of(ApiChange::Change change);

/// Compares the `libraries` of two `Api`s. A missing or mistyped key throws a json exception.
std::vector<ApiChange> compare_apis(const nlohmann::json& before, const nlohmann::json& after);

} // namespace orchestrate
