// coverage and stub.

#include "build/describe.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "rules/bindings.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

/// Calls `visit` for each chosen major, in a workspace that has only the named libraries.
void for_each_major(const Arguments& arguments, const std::function<void(Workspace&, int)>& visit) {
  const BuildOptions options = arguments.project();
  Observer observer;
  until_inputs_settle(observer, [&] {
    Manifest manifest = load_manifest(observer, options.root);
    Strings known;
    for (auto& [major, extensions] : manifest.extensions) {
      extensions.clear();
    }
    for (auto& [major, recipes] : manifest.libraries) {
      for (const auto& recipe : recipes) {
        append_unique(known, recipe.name);
      }
      std::erase_if(recipes, [&](const Recipe& recipe) {
        return !arguments.words.empty() && !contains(arguments.words, recipe.name);
      });
    }
    for (const auto& name : arguments.words) {
      if (!contains(known, name)) {
        throw UsageError("the project has no library '{}' (it has {}){}", name, join(known, ", "),
                         did_you_mean(name, known));
      }
    }
    Workspace workspace(options, observer, std::move(manifest));
    for (const int major : workspace.majors) {
      visit(workspace, major);
    }
  });
}

json coverage_of(const json& library) {
  json declarations = json::array();
  std::map<std::string, int> functions = {{"pythonic", 0}, {"raw", 0}, {"skipped", 0}};
  const auto add = [&](const std::string& kind, const std::string& c_name, const json& name, const std::string& status,
                       const std::string& reason) {
    declarations.push_back(
        {{"kind", kind}, {"c_name", c_name}, {"name", name}, {"status", status}, {"reason", reason}});
    functions[status] += kind == "function" ? 1 : 0;
  };
  for (const auto& function : library["functions"].items()) {
    Strings raw;
    Strings guessed;
    for (const auto& parameter : function.value()["parameters"]) {
      if (parameter["raw"]) {
        raw.push_back(parameter["c_name"]);
      }
      if (parameter["guessed"]) {
        guessed.push_back(parameter["c_name"]);
      }
    }
    Strings notes = {raw.empty() ? "" : "plain pointers: " + join(raw, ", "),
                     guessed.empty() ? "" : "inferred outputs: " + join(guessed, ", ")};
    std::erase(notes, "");
    add("function", function.key(), function.value()["name"], raw.empty() ? "pythonic" : "raw", join(notes, "; "));
  }
  for (const std::string kind : {"enum", "struct", "constant"}) {
    for (const auto& item : library[kind + "s"].items()) {
      add(kind, item.key(), item.value()["name"], "pythonic", "");
    }
  }
  for (const auto& item : library["skipped"]) {
    add(item["kind"], item["name"], nullptr, "skipped",
        fmt::format("{} ({})", item["reason"].get<std::string>(), item["place"].get<std::string>()));
  }
  return {{"functions", functions},
          {"declarations", declarations},
          {"unused_rules", library["unused_rules"]},
          {"api", library}};
}

void print_coverage(const json& covered, bool all) {
  const json& counts = covered["functions"];
  fmt::print("{} for CUDA {}: {} functions are Pythonic, {} raw, {} skipped\n", covered["library"].get<std::string>(),
             covered["cuda"].get<int>(), counts["pythonic"].get<int>(), counts["raw"].get<int>(),
             counts["skipped"].get<int>());
  std::vector<Strings> rows;
  for (const auto& item : covered["declarations"]) {
    if (all || (item["status"] != "pythonic" && item["kind"] != "macro")) {
      rows.push_back({"", item["status"], item["kind"], item["c_name"], item["reason"]});
    }
  }
  print_table(rows);
}

} // namespace

int coverage(const Arguments& arguments) {
  std::map<int, json> described;
  for_each_major(arguments,
                 [&](Workspace& workspace, int major) { described[major] = describe_libraries(workspace, major); });
  json libraries = json::array();
  for (const auto& [major, of_major] : described) {
    for (const auto& library : of_major.items()) {
      json& covered = libraries.emplace_back(coverage_of(library.value()));
      covered["library"] = library.key();
      covered["cuda"] = major;
      if (!arguments.json) {
        print_coverage(covered, arguments.all);
      }
    }
  }
  if (arguments.json) {
    print_json({{"libraries", libraries}});
  }
  return 0;
}

int stub(const Arguments& arguments) {
  std::map<std::string, json> made;
  for_each_major(arguments, [&](Workspace& workspace, int major) {
    fs::path folder = fs::absolute(arguments.output.empty() ? "stand-ins" : arguments.output);
    if (arguments.output.empty() || workspace.majors.size() > 1) {
      folder /= fmt::format("cu{}", major);
    }
    Planner planner = workspace.planner(major);
    plan_stand_ins(planner);
    const Execution execution = workspace.execute(planner);
    const auto copy_out = [&](const std::string& name) {
      // By rename, since a running test may have the old file mapped.
      os::replace_file(folder / name, os::read_file(execution.artifacts.at("stand-ins/" + name).file).value(),
                       folder / ("." + name + ".new"));
      return (folder / name).string();
    };
    copy_out("stand_in.py");
    for (const auto& recipe : planner.libraries()) {
      const std::string path = copy_out(recipe.sonames[0]);
      made[path] = {{"library", recipe.name},
                    {"cuda", major},
                    {"path", path},
                    {"variable", "ORCHESTRATE_LIBRARY_" + upper(recipe.name)}};
    }
  });
  json stand_ins = json::array();
  for (const auto& [path, entry] : made) {
    stand_ins.push_back(entry);
    if (!arguments.json) {
      fmt::print("{}={}\n", entry["variable"].get<std::string>(), display_command({path}));
    }
  }
  if (arguments.json) {
    print_json({{"stand_ins", stand_ins}});
  }
  return 0;
}

} // namespace orchestrate::cli
