#pragma once

#include "manifest/document.hpp"

#include <optional>

/// The `feature` tables, and the `when` keys that refer to them.
namespace orchestrate {

class Observer;

struct Feature {
  std::string name;
  Location location;
  bool is_on_by_default = false;
  /// The environment variable that switches it, or "".
  std::string variable;
  /// For every target, while it is on.
  Strings defines;
};

/// The names of those that are on. Nothing stands for any choice at all, under which every condition holds.
using EnabledFeatures = std::optional<Strings>;

/// A `when`. An empty one always holds.
struct Condition {
  Location location;
  Strings needs_on;
  Strings needs_off;

  bool holds(const EnabledFeatures& enabled) const;
  /// Fails for a name that is none of these.
  void require_known(const std::vector<Feature>& features) const;
  /// As in "fp8, not debug".
  std::string text() const;
};

/// What the command line says. Each entry may be a list with commas.
struct FeatureChoice {
  Strings on;
  Strings off;
};

Feature read_feature(const Node& table);
/// Takes `when` from a table.
Condition read_condition(TableReader& reader);

/// Fails unless each name of the choice is among `known`, and is chosen one way only.
void require_known_features(const FeatureChoice& choice, const Strings& known);
/// The part of a choice that concerns these features.
FeatureChoice choice_among(const FeatureChoice& choice, const std::vector<Feature>& features);
/// Each is decided by the choice, or else by its variable, or else by its default.
Strings enabled_features(const std::vector<Feature>& features, const FeatureChoice& choice, Observer& observer);

} // namespace orchestrate
