// Sorts the declarations in a library's description into Pythonic, raw and skipped.

#include "build/coverage.hpp"

#include "build/describe.hpp"
#include "build/library_workspace.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// The C names of those parameters of a function that have the flag.
Strings parameters_marked(const nlohmann::json& function, const char* flag) {
  Strings names;
  for (const auto& parameter : function["parameters"]) {
    if (parameter[flag].get<bool>()) {
      names.push_back(parameter["c_name"]);
    }
  }
  return names;
}

void cover_function(const std::string& c_name, const nlohmann::json& function, Coverage& coverage) {
  CoveredDeclaration covered = {
      .kind = "function", .c_name = c_name, .python_name = function["name"].get<std::string>()};
  Strings notes;
  if (const Strings raw = parameters_marked(function, "raw"); raw.empty()) {
    ++coverage.functions.pythonic;
  } else {
    ++coverage.functions.raw;
    covered.status = CoveredDeclaration::Status::raw;
    covered.needs_attention = true;
    notes.push_back("plain pointers: " + join(raw, ", "));
  }
  if (const Strings guessed = parameters_marked(function, "guessed"); !guessed.empty()) {
    notes.push_back("inferred outputs: " + join(guessed, ", "));
  }
  covered.reason = join(notes, "; ");
  coverage.declarations.push_back(std::move(covered));
}

void cover_skipped(const nlohmann::json& skipped, Coverage& coverage) {
  const std::string kind = skipped["kind"];
  if (kind == "function") {
    ++coverage.functions.skipped;
  }
  coverage.declarations.push_back(
      {.kind = kind,
       .c_name = skipped["name"],
       .status = CoveredDeclaration::Status::skipped,
       .reason = fmt::format("{} ({})", skipped["reason"].get<std::string>(), skipped["place"].get<std::string>()),
       .needs_attention = kind != "macro"});
}

} // namespace

Coverage classify_declarations(const std::string& library, int major, const nlohmann::json& description) {
  Coverage coverage = {.library = library, .major = major};
  coverage.unused_rules = description["unused_rules"].get<Strings>();
  coverage.description = description;
  for (const auto& function : description["functions"].items()) {
    cover_function(function.key(), function.value(), coverage);
  }
  for (const std::string kind : {"enum", "struct", "constant", "variable"}) {
    for (const auto& item : description[kind + "s"].items()) {
      coverage.declarations.push_back(
          {.kind = kind, .c_name = item.key(), .python_name = item.value()["name"].get<std::string>()});
    }
  }
  for (const auto& skipped : description["skipped"]) {
    cover_skipped(skipped, coverage);
  }
  return coverage;
}

std::vector<Coverage> measure_coverage(const BuildOptions& options, const Strings& libraries) {
  std::map<int, nlohmann::json> described;
  work_on_libraries(options, {.names = libraries}, [&](Workspace& workspace) {
    for (const int major : workspace.majors) {
      described[major] = describe_libraries(workspace, major);
    }
  });
  std::vector<Coverage> coverages;
  for (const auto& [major, descriptions] : described) {
    for (const auto& library : descriptions.items()) {
      coverages.push_back(classify_declarations(library.key(), major, library.value()));
    }
  }
  return coverages;
}

} // namespace orchestrate
