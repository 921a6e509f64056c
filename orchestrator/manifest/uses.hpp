#pragma once

#include "manifest/recipe.hpp"
#include "manifest/step.hpp"
#include "manifest/target.hpp"

/// From the tables as they were written to what one build consists of.
namespace orchestrate {

/// What one line of a project builds.
struct Tables {
  std::vector<Recipe> libraries;
  /// The libraries that have `sources` are here too, under the same names.
  std::vector<TargetSettings> targets;
  std::vector<Step> steps;
};

/// Fails for a `when` or an entry of `uses` that names nothing fitting, and for a name that two tables share.
/// `elsewhere` has the names of the tables on the project's other lines.
void check_references(const Tables& written, const std::vector<Feature>& features, const Strings& elsewhere);

/// Leaves out what the features switch off, and follows each target's `uses`:
///  - A target gains the settings of its groups that have no sources, and the defines of the features.
///  - It gains the include folders and defines of the libraries that it uses, and the link keys of the static ones.
///  - A static library is compiled once, so it is made to suit all its users: it keeps to the limited API if one of
///    them does, keeps its exports if one of them is a shared library, and by default has all their architectures.
///  - A library's header is read with all that its sources are compiled with.
/// Each target and step then comes after those that it uses. A circle is a UsageError.
Tables resolve_tables(const Tables& written, const std::vector<Feature>& features, const EnabledFeatures& enabled);

} // namespace orchestrate
