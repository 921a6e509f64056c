// Applies features to the tables, and follows `uses` from one to the next.

#include "manifest/uses.hpp"

#include "manifest/framework.hpp"
#include "support/digest.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

template <typename Table> const Table* table_named(const std::vector<Table>& tables, const std::string& name) {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() ? nullptr : &*found;
}

bool can_be_used(const TargetSettings& target) {
  return target.is_shared_library() || target.kind == TargetSettings::Kind::static_library;
}

const TargetSettings* library_named(const std::vector<TargetSettings>& targets, const std::string& name) {
  const auto found =
      std::ranges::find_if(targets, [&](const auto& each) { return each.name == name && can_be_used(each); });
  return found == targets.end() ? nullptr : &*found;
}

void append_new(Strings& to, const Strings& more) {
  for (const auto& item : more) {
    append_unique(to, item);
  }
}

/// The names that `uses` may have. Fails if one would be ambiguous.
Strings usable_names(const Tables& tables) {
  Strings names = framework_names();
  const auto add = [&](const std::string& name, const Location& location) {
    if (contains(names, name)) {
      location.fail(fmt::format("a framework, a step or a library is called '{}' too; rename this one", name));
    }
    names.push_back(name);
  };
  for (const TargetSettings& target : tables.targets) {
    if (can_be_used(target)) {
      add(target.name, target.location);
    }
  }
  for (const Step& step : tables.steps) {
    add(step.name, step.location);
  }
  return names;
}

[[noreturn]] void refuse_use(const Node& use, const Tables& tables, const Strings& usable) {
  const std::string& name = use.text;
  if (const TargetSettings* target = table_named(tables.targets, name)) {
    use.location.fail(fmt::format("nothing can link to {}, which is {}; put what both need in a static-library", name,
                                  target->is_module() ? "a Python module" : "a file of device code"));
  }
  if (const Recipe* library = table_named(tables.libraries, name)) {
    use.location.fail(fmt::format("the library {} is not built here, and its headers are in reach already; to link to "
                                  "it, write libraries = [\"{}\"]",
                                  name, library->link_name()));
  }
  use.location.fail(fmt::format("'{}' is none of {} (for another installed package, use `package-include-dirs` and "
                                "`package-library-dirs`){}",
                                name, join(usable, ", "), did_you_mean(name, usable)));
}

class Resolver {
public:
  Resolver(const Tables& written, const std::vector<Feature>& features, const EnabledFeatures& enabled)
      : written_(written), enabled_(enabled) {
    for (const Feature& feature : features) {
      if (Condition{.needs_on = {feature.name}}.holds(enabled)) {
        append(feature_defines_, feature.defines);
      }
    }
  }

  Tables resolve() {
    for (const Step& step : written_.steps) {
      add_step(step);
    }
    for (const TargetSettings& target : written_.targets) {
      if (!can_be_used(target) || !library_named(resolved_.targets, target.name)) {
        add_target(target);
      }
    }
    suit_static_libraries_to_users();
    for (const Recipe& recipe : written_.libraries) {
      if (recipe.when.holds(enabled_)) {
        resolved_.libraries.push_back(as_compiled(recipe));
      }
    }
    return std::move(resolved_);
  }

private:
  void enter(const std::string& name, const Location& location) {
    if (contains(chain_, name)) {
      location.fail(fmt::format("`uses` leads in a circle: {} -> {}; remove one of those", join(chain_, " -> "), name));
    }
    chain_.push_back(name);
  }

  void add_step(Step step) {
    if (!step.when.holds(enabled_) || table_named(resolved_.steps, step.name)) {
      return;
    }
    enter(step.name, step.location);
    for (const Node& use : step.uses) {
      if (const Step* other = table_named(written_.steps, use.text)) {
        add_step(*other);
      }
    }
    chain_.pop_back();
    resolved_.steps.push_back(std::move(step));
  }

  void apply_groups(TargetSettings& target) const {
    for (Group& group : target.groups) {
      group.is_on = group.when.holds(enabled_);
      if (group.is_on) {
        target.LinkKeys::add(group.link);
      }
      if (group.is_on && group.sources.empty()) {
        target.CompileKeys::add(group.compile);
      }
    }
  }

  void inherit(TargetSettings& target, const TargetSettings& library) {
    append_new(target.include_dirs, library.include_dirs);
    append_new(target.package_include_dirs, library.package_include_dirs);
    append_new(target.defines, library.defines);
    append_new(target.used.frameworks, library.used.frameworks);
    append_new(target.used.steps, library.used.steps);
    append_new(target.used.shared_libraries, library.used.shared_libraries);
    if (library.is_shared_library()) {
      append_unique(target.used.shared_libraries, library.name);
    } else {
      append_new(target.used.static_libraries, library.used.static_libraries);
      append_unique(target.used.static_libraries, library.name);
    }
  }

  /// A static library's objects join the target's own link.
  void take_in_static_library(TargetSettings& target, const TargetSettings& library) const {
    // Its own keys alone, since those that it took in come with the other libraries.
    TargetSettings own = *library_named(written_.targets, library.name);
    apply_groups(own);
    own.uses.clear();
    target.LinkKeys::add(own);
    if (target.cudart == TargetSettings::Cudart::automatic) {
      target.cudart = library.cudart;
    }
    std::erase_if(target.used.compiled_steps,
                  [&](const auto& step) { return contains(library.used.compiled_steps, step); });
  }

  void follow(TargetSettings& target, const std::string& name) {
    if (const TargetSettings* library = library_named(written_.targets, name)) {
      if (!library_named(resolved_.targets, name)) {
        add_target(*library);
      }
      if (const TargetSettings* resolved = library_named(resolved_.targets, name)) {
        inherit(target, *resolved);
      }
    } else if (table_named(resolved_.steps, name)) {
      append_unique(target.used.steps, name);
      append_unique(target.used.compiled_steps, name);
    } else if (contains(framework_names(), name)) {
      append_unique(target.used.frameworks, name);
    }
  }

  void add_target(TargetSettings target) {
    if (!target.when.holds(enabled_)) {
      return;
    }
    // An extension may share its name with what it uses.
    enter(target.is_module() ? "extension " + target.name : target.name, target.location);
    apply_groups(target);
    append_new(target.defines, feature_defines_);
    target.keeps_exports = target.is_shared_library();
    for (const Node& use : target.uses) {
      follow(target, use.text);
    }
    for (const auto& name : target.used.static_libraries) {
      take_in_static_library(target, *library_named(resolved_.targets, name));
    }
    chain_.pop_back();
    resolved_.targets.push_back(std::move(target));
  }

  void suit_static_libraries_to_users() {
    for (TargetSettings& library : resolved_.targets) {
      const bool states_architectures = !library.architectures.empty();
      for (const TargetSettings& user : resolved_.targets) {
        if (library.kind == TargetSettings::Kind::static_library &&
            contains(user.used.static_libraries, library.name)) {
          library.limited_api = library.limited_api || user.limited_api;
          library.keeps_exports = library.keeps_exports || user.is_shared_library();
          append_new(library.architectures, states_architectures ? Strings() : user.architectures);
        }
      }
    }
  }

  Recipe as_compiled(Recipe recipe) const {
    const TargetSettings* target = recipe.target ? library_named(resolved_.targets, recipe.name) : nullptr;
    if (!target) {
      return recipe;
    }
    recipe.include_dirs = target->include_dirs;
    recipe.defines = target->defines;
    recipe.target = std::make_shared<const TargetSettings>(*target);
    recipe.fingerprint = digest_of_fields({recipe.fingerprint, encode_record(recipe.defines)});
    return recipe;
  }

  const Tables& written_;
  const EnabledFeatures& enabled_;
  Strings feature_defines_;
  /// The tables whose `uses` are being followed, to notice a circle.
  Strings chain_;
  Tables resolved_;
};

} // namespace

void check_references(const Tables& written, const std::vector<Feature>& features, const Strings& elsewhere) {
  const Strings usable = usable_names(written);
  const auto check_uses = [&](const std::vector<Node>& uses) {
    for (const Node& use : uses) {
      const bool is_on_another_line = contains(elsewhere, use.text) && !table_named(written.libraries, use.text);
      if (!contains(usable, use.text) && !is_on_another_line) {
        refuse_use(use, written, usable);
      }
    }
  };
  for (const Recipe& recipe : written.libraries) {
    recipe.when.require_known(features);
  }
  for (const TargetSettings& target : written.targets) {
    target.when.require_known(features);
    check_uses(target.uses);
    for (const Group& group : target.groups) {
      group.when.require_known(features);
      check_uses(group.link.uses);
    }
  }
  for (const Step& step : written.steps) {
    step.when.require_known(features);
    for (const Node& use : step.uses) {
      if (!table_named(written.steps, use.string())) {
        use.location.fail(fmt::format("a step uses only other steps of its line, and '{}' is none", use.text));
      }
    }
  }
}

Tables resolve_tables(const Tables& written, const std::vector<Feature>& features, const EnabledFeatures& enabled) {
  return Resolver(written, features, enabled).resolve();
}

} // namespace orchestrate
