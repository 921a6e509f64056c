#include "ci/footprint.hpp"

#include "build/build.hpp"
#include "manifest/monorepo.hpp"
#include "rules/mentions.hpp"

namespace orchestrate {
namespace {

/// What an action depends on, and the names by which its outputs may include more.
struct Reach {
  Footprint footprint;
  std::set<std::string> names;
};

/// What the traces of one graph's actions share.
struct Outline {
  const Graph& graph;
  const fs::path& top;
  Observer observer = {};
  std::map<std::string, std::shared_ptr<const Reach>> outputs = {};
  std::map<std::string, Mentions> mentions = {};

  /// Notes a real path as it is spelled and as links resolve it, where that is in the repository.
  bool note(const fs::path& real, std::set<std::string>& into, bool through_links = true) const {
    std::error_code ignored;
    bool inside = false;
    for (const auto& path : {real.lexically_normal(), through_links ? fs::weakly_canonical(real, ignored) : ""}) {
      if (const fs::path relative = path.lexically_relative(top); !relative.empty() && *relative.begin() != "..") {
        into.insert(relative.has_filename() ? relative : relative.parent_path());
        inside = true;
      }
    }
    return inside;
  }
};

class Tracer {
public:
  Tracer(Outline& outline, const Action& action)
      : outline_(outline), graph_(outline.graph), action_(action), search_dirs_(action.search_dirs) {}

  Reach trace() {
    Strings fields = action_.argv;
    append(fields, action_.outputs);
    for (const auto* ingredients : {&graph_.ingredients, &action_.ingredients}) {
      for (const auto& ingredient : *ingredients) {
        append(fields, {ingredient.label, ingredient.value});
      }
    }
    reach_.footprint.settings.insert(digest_of_fields(fields));
    follow_arguments();
    for (const auto& input : action_.inputs) {
      visit(input);
    }
    for (const auto& folder : search_dirs_) {
      outline_.note(graph_.real_path(folder), reach_.footprint.folders);
    }
    note_rivals();
    return std::move(reach_);
  }

private:
  /// Flags can name files and folders that the graph knows nothing of.
  void follow_arguments() {
    Strings files;
    for (const auto& argument : action_.argv) {
      for (const auto& word : split(argument, ",=")) {
        const std::string path = word.substr(std::min(word.find(std::string(project_mount) + "/"), word.size()));
        append_unique(outline_.observer.is_directory(graph_.real_path(path)) ? search_dirs_ : files, path);
      }
    }
    std::erase(files, "");
    for (const auto& file : files) {
      visit(file);
    }
    for (size_t i = 1; i < action_.argv.size(); ++i) {
      const std::string& word = action_.argv[i];
      if (matches("-include|-imacros|--pre-include", action_.argv[i - 1])) {
        look_up(word, "");
      } else if (action_.reports == Action::Reports::linker_trace && word.starts_with("-l")) {
        const std::string stem = "lib" + word.substr(2);
        for (const auto& name : word[2] == ':' ? Strings{word.substr(3)} : Strings{stem + ".so", stem + ".a"}) {
          look_up(name, "");
        }
      }
    }
  }

  void look_up(const std::string& name, const fs::path& beside) {
    reach_.names.insert(name);
    visit(beside / name);
    for (const auto& folder : search_dirs_) {
      visit(fs::path(folder) / name);
    }
  }

  void visit(const std::string& written) {
    const std::string tidy = fs::path(written).lexically_normal();
    const auto offered = action_.offered.find(tidy);
    const std::string path = offered == action_.offered.end() ? written : offered->second;
    const bool is_at_hand = offered != action_.offered.end() || contains(action_.inputs, path);
    const std::string real = graph_.real_path(path);
    if (real.starts_with('/')) {
      visit_file(path, real);
    } else if (!is_at_hand || !seen_.insert(path).second) {
      return;
    } else if (const auto literal = graph_.literals.find(path); literal != graph_.literals.end()) {
      reach_.footprint.settings.insert(digest_of(literal->second));
      follow(path, path, literal->second);
    } else if (const auto made = outline_.outputs.find(path); made != outline_.outputs.end()) {
      reach_.footprint.add(made->second->footprint);
      // Generated text may include whatever its own sources did.
      for (const auto& name : action_.reports == Action::Reports::linker_trace ? Reach().names : made->second->names) {
        look_up(name, "");
      }
    }
  }

  void visit_file(const std::string& path, const std::string& real) {
    if (!outline_.observer.is_file(real)) {
      outline_.note(real, reach_.footprint.files, false);
    } else if (seen_.insert(outline_.observer.real_path(real)).second && outline_.note(real, reach_.footprint.files)) {
      follow(path, real, outline_.mentions.contains(real) ? "" : os::read_file(real).value_or(""));
    }
  }

  void follow(const fs::path& path, const std::string& identity, std::string_view text) {
    if (action_.reports != Action::Reports::depfile || path.extension() == ".py") {
      return;
    }
    const bool is_cython = matches(".pyx|.pxd|.pxi", path.extension());
    if (!outline_.mentions.contains(identity)) {
      outline_.mentions[identity] = find_mentions(text, is_cython);
    }
    const Mentions& mentions = outline_.mentions[identity];
    read_from_.insert(path.parent_path());
    if (mentions.has_computed_include) {
      reach_.footprint.opaque_source = fs::path(identity).lexically_normal().lexically_relative(outline_.top);
    }
    for (const auto& name : mentions.files) {
      look_up(name, path.parent_path());
    }
    if (is_cython && action_.source.empty()) {
      find_declarations(path, mentions.modules);
    }
  }

  /// Takes any .pxd with a name among the words, wherever Cython could find it. The module's own
  /// is named after its source, or after the module, which the arguments hold.
  void find_declarations(const fs::path& source, std::set<std::string> words) {
    words.insert({"__init__", source.stem()});
    for (const auto& argument : action_.argv) {
      words.insert(argument.substr(argument.rfind('.') + 1));
    }
    if (declarations_.empty()) {
      for (const auto& offered : action_.offered) {
        declarations_.push_back(offered.first);
      }
      for (const auto& folder : search_dirs_) {
        list_declarations(folder);
      }
      list_declarations(source.parent_path());
    }
    for (const auto& file : declarations_) {
      if (std::ranges::any_of(split(fs::path(file).stem().string(), "."),
                              [&](const auto& part) { return words.contains(part); })) {
        visit(file);
      }
    }
  }

  void list_declarations(const fs::path& folder) {
    const std::string real = graph_.real_path(folder);
    if (std::set<std::string> ignored; !outline_.note(real, ignored)) {
      return;
    }
    for (const auto& name : outline_.observer.list(real)) {
      if (name.ends_with(".pxd")) {
        append_unique(declarations_, folder / name);
      } else if (is_identifier(name) && folder / name != Planner::in_project("build") &&
                 outline_.observer.is_directory(real + "/" + name)) {
        list_declarations(folder / name);
      }
    }
  }

  /// See `observe_reads`: a key notes every file that shares a name with one that was read.
  void note_rivals() {
    read_from_.insert(search_dirs_.begin(), search_dirs_.end());
    for (const auto& folder : read_from_) {
      const fs::path real = graph_.real_path(folder);
      for (const fs::path name : real.is_absolute() ? reach_.names : std::set<std::string>()) {
        outline_.note(real / name, reach_.footprint.probed, false);
        outline_.note(real / name.filename(), reach_.footprint.probed, false);
      }
    }
  }

  Outline& outline_;
  const Graph& graph_;
  const Action& action_;
  Strings search_dirs_;
  Reach reach_;
  std::set<std::string> seen_;
  std::set<std::string> read_from_;
  Strings declarations_;
};

Graph outline_graph(Observer& observer, const Manifest& project, int major) {
  const Host host = {.cxx = {.command = {"c++"}}, .is_outline = true};
  const Toolkit toolkit = {.major = major};
  Observer elsewhere;
  const std::vector<Manifest> dependencies = load_dependencies(elsewhere, project);
  Planner planner(observer, project, host, toolkit, false, false);
  planner.graph.ingredients.push_back({"line", project.line(major).text()});
  for (size_t i = 0; i < dependencies.size(); ++i) {
    planner.add_dependency(dependencies[i]);
    planner.use_dependency_build(i, "/nowhere/site");
  }
  plan_project(planner);
  return std::move(planner.graph);
}

} // namespace

void Footprint::add(const Footprint& other) {
  for (const auto member : {&Footprint::files, &Footprint::probed, &Footprint::folders, &Footprint::settings}) {
    (this->*member).insert((other.*member).begin(), (other.*member).end());
  }
  opaque_source = std::max(opaque_source, other.opaque_source);
}

std::map<std::string, Footprint> trace_footprints(const fs::path& top, const Manifest& project, int major) {
  Observer planning;
  const Graph graph = outline_graph(planning, project, major);
  Outline outline = {graph, top};
  for (const auto& action : graph.actions) {
    const auto reach = std::make_shared<const Reach>(Tracer(outline, action).trace());
    for (const auto& output : action.outputs) {
      outline.outputs[output] = reach;
    }
  }
  const auto add = [&](const std::string& path, Footprint& to) {
    if (const auto made = outline.outputs.find(path); made != outline.outputs.end()) {
      to.add(made->second->footprint);
    } else if (const auto literal = graph.literals.find(path); literal != graph.literals.end()) {
      to.settings.insert(digest_of(literal->second));
    } else {
      outline.note(graph.real_path(path), to.files);
    }
  };

  std::map<std::string, Footprint> footprints;
  for (const auto& [name, paths] : graph.targets) {
    for (const auto& path : paths) {
      add(path, footprints[name]);
    }
  }
  Footprint& package = footprints[package_target];
  for (const auto& [path, source] : graph.published) {
    add(source, package);
    package.settings.insert(digest_of(path));
  }
  for (const auto& file : planning.files_read()) {
    outline.note(file, package.files);
  }
  package.settings.insert(digest_of_fields({project.surroundings.canonical(), project.strict ? "strict" : ""}));
  return footprints;
}

} // namespace orchestrate
