// Reads features and conditions, and decides which features are on.

#include "manifest/features.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

Strings names_in(const Strings& entries) { return split(join(entries, ","), ", "); }

std::string unknown_feature(const std::string& name, const Strings& known) {
  if (known.empty()) {
    return fmt::format("the project has no features; declare one as [tool.orchestrate.feature.{}]", name);
  }
  return fmt::format("there is no feature '{}' (the features are {}){}", name, join(known, ", "),
                     did_you_mean(name, known));
}

bool is_on_by_variable(const Feature& feature, Observer& observer) {
  const std::string value = feature.variable.empty() ? "" : trim(observer.variable(feature.variable.c_str()));
  if (value.empty()) {
    return feature.is_on_by_default;
  }
  if (!matches("1|true|yes|on|0|false|no|off", lower(value))) {
    throw UsageError("{} is '{}', but it switches the feature {}; set it to 1 or 0", feature.variable, value,
                     feature.name);
  }
  return matches("1|true|yes|on", lower(value));
}

} // namespace

bool Condition::holds(const EnabledFeatures& enabled) const {
  const auto is_on = [&](const std::string& name) { return contains(*enabled, name); };
  return !enabled || (std::ranges::all_of(needs_on, is_on) && std::ranges::none_of(needs_off, is_on));
}

void Condition::require_known(const std::vector<Feature>& features) const {
  Strings known;
  std::ranges::transform(features, std::back_inserter(known), &Feature::name);
  for (const Strings* names : {&needs_on, &needs_off}) {
    for (const auto& name : *names) {
      if (!contains(known, name)) {
        location.fail(unknown_feature(name, known));
      }
    }
  }
}

std::string Condition::text() const {
  Strings terms = needs_on;
  for (const auto& name : needs_off) {
    terms.push_back("not " + name);
  }
  return join(terms, ", ");
}

Feature read_feature(const Node& table) {
  if (!is_identifier(replace_all(table.name, "-", "_")) || table.name.starts_with('-')) {
    table.location.fail("a feature's name starts with a letter, and has only letters, digits, dashes and underscores");
  }
  TableReader reader(table);
  Feature feature = {.name = table.name,
                     .location = table.location,
                     .is_on_by_default = reader.boolean("default", false),
                     .variable = reader.identifier("variable"),
                     .defines = reader.strings("defines")};
  reader.finish();
  return feature;
}

Condition read_condition(TableReader& reader) {
  const Node* when = reader.optional("when");
  if (!when) {
    return {};
  }
  Condition condition = {.location = when->location};
  for (const auto& term : when->strings()) {
    const Strings words = split(term, " ");
    if (words.size() == 1) {
      condition.needs_on.push_back(words[0]);
    } else if (words.size() == 2 && words[0] == "not") {
      condition.needs_off.push_back(words[1]);
    } else {
      when->location.fail(R"(expected a feature, as in "fp8" or "not fp8", or a list of those that must all hold)");
    }
  }
  return condition;
}

void require_known_features(const FeatureChoice& choice, const Strings& known) {
  const Strings off = names_in(choice.off);
  for (const auto& name : names_in(choice.on)) {
    if (!contains(known, name)) {
      throw UsageError("--feature: {}", unknown_feature(name, known));
    }
    if (contains(off, name)) {
      throw UsageError("the feature {} is switched both on and off; keep one", name);
    }
  }
  for (const auto& name : off) {
    if (!contains(known, name)) {
      throw UsageError("--no-feature: {}", unknown_feature(name, known));
    }
  }
}

FeatureChoice choice_among(const FeatureChoice& choice, const std::vector<Feature>& features) {
  FeatureChoice part;
  for (const Feature& feature : features) {
    if (contains(names_in(choice.on), feature.name)) {
      part.on.push_back(feature.name);
    }
    if (contains(names_in(choice.off), feature.name)) {
      part.off.push_back(feature.name);
    }
  }
  return part;
}

Strings enabled_features(const std::vector<Feature>& features, const FeatureChoice& choice, Observer& observer) {
  const FeatureChoice own = choice_among(choice, features);
  Strings enabled;
  for (const Feature& feature : features) {
    if (contains(own.on, feature.name) || (!contains(own.off, feature.name) && is_on_by_variable(feature, observer))) {
      enabled.push_back(feature.name);
    }
  }
  return enabled;
}

} // namespace orchestrate
