// Traces one action at a time, in an order in which its producers are already done.

#include "build/graph_tracer.hpp"

#include "engine/schedule.hpp"
#include "rules/targets.hpp"
#include "toolchain/compiler.hpp"

namespace orchestrate {

class GraphTracer::ActionTracer {
public:
  ActionTracer(GraphTracer& shared, const Action& action)
      : shared_(shared), graph_(shared.graph_), action_(action),
        command_(action.command() ? *action.command() : Command()), search_dirs_(command_.search_dirs) {}

  Reach trace() {
    note_settings();
    follow_paths_in_arguments();
    follow_names_in_arguments();
    for (const Input& input : action_.inputs) {
      visit(input);
    }
    for (const auto& folder : search_dirs_) {
      if (const auto real = graph_.locate(folder)) {
        shared_.note(*real, reach_.footprint.folders);
        if (reads_step_output()) {
          shared_.note(*real, reach_.footprint.folders_of_unseen_sources);
        }
      }
    }
    note_rivals();
    return std::move(reach_);
  }

private:
  bool is_link() const { return command_.reports == Command::Reports::linker_trace; }

  bool reads_step_output() const {
    return std::ranges::any_of(action_.inputs, [&](const Input& input) {
      const auto producer = graph_.producer_of(input.text());
      const Command* command = producer ? graph_.actions()[*producer].command() : nullptr;
      return command && command->is_confined;
    });
  }

  bool runs_cython() const {
    return std::any_of(action_.inputs.begin(), action_.inputs.end(),
                       [](const Input& input) { return source_kind(input.text()) == SourceKind::cython; });
  }

  void note_settings() {
    Strings fields = command_.argv;
    for (const OutputPath& output : action_.outputs) {
      fields.push_back(output.text);
    }
    append(fields, to_fields(graph_.ingredients));
    append(fields, to_fields(action_.ingredients));
    reach_.footprint.settings.insert(digest_of_fields(fields));
  }

  /// A user's flags can name files and folders of the project that the graph knows nothing of.
  void follow_paths_in_arguments() {
    Strings files;
    for (const auto& argument : command_.argv) {
      for (const auto& word : split(argument, ",=")) {
        const size_t start = word.find(std::string(project_mount) + "/");
        if (start == std::string::npos) {
          continue;
        }
        const std::string path = word.substr(start);
        append_unique(shared_.observer_.is_directory(graph_.shown_path(path)) ? search_dirs_ : files, path);
      }
    }
    for (const auto& file : files) {
      visit_path(file);
    }
  }

  /// They can also name files that are searched for.
  void follow_names_in_arguments() {
    const Strings& argv = command_.argv;
    for (size_t i = 1; i < argv.size(); ++i) {
      if (matches("-include|-imacros|--pre-include", argv[i - 1])) {
        look_up(argv[i]);
      } else if (is_link() && argv[i].starts_with("-l:")) {
        look_up(argv[i].substr(3));
      } else if (is_link() && argv[i].starts_with("-l")) {
        look_up("lib" + argv[i].substr(2) + ".so");
        look_up("lib" + argv[i].substr(2) + ".a");
      }
    }
  }

  /// Visits every file that a search for the name could find.
  void look_up(const std::string& name, const fs::path& beside = {}) {
    reach_.names.insert(name);
    visit_path(beside / name);
    for (const auto& folder : search_dirs_) {
      visit_path(fs::path(folder) / name);
    }
  }

  /// A path as the command would open it. Nothing need be there.
  void visit_path(const std::string& path) {
    if (const auto offered = action_.offered.find(fs::path(path).lexically_normal());
        offered != action_.offered.end()) {
      visit(offered->second);
    } else if (const Input* input = action_.find_input(path)) {
      visit(*input);
    } else if (const auto real = graph_.locate(path)) {
      visit_source(path, *real);
    }
  }

  void visit(const Input& input) {
    const std::string& path = input.text();
    if (input.is_source()) {
      visit_source(path, input.real());
    } else if (!seen_.insert(path).second) {
      return;
    } else if (input.kind() == Input::Kind::literal) {
      shared_.add_to(reach_.footprint, input);
      follow(path, path, [&] { return graph_.literals().at(path); });
    } else {
      visit_output(input);
    }
  }

  void visit_output(const Input& output) {
    shared_.add_to(reach_.footprint, output);
    if (is_link()) {
      return;
    }
    // Generated text may include whatever its own sources did.
    for (const auto& name : shared_.reaches_.at(output.text())->names) {
      look_up(name);
    }
  }

  void visit_source(const std::string& path, const std::string& real) {
    Observer& observer = shared_.observer_;
    if (!observer.is_file(real)) {
      // It would be read if it appeared.
      shared_.note_as_spelled(real, reach_.footprint.files);
    } else if (seen_.insert(observer.real_path(real)).second && shared_.note(real, reach_.footprint.files)) {
      follow(path, real, [&] { return os::read_file(real).value_or(""); });
    }
  }

  /// Goes on to what a file mentions. Its text is read once for all actions, and known by `identity`.
  void follow(const fs::path& path, const std::string& identity, const std::function<std::string()>& read_text) {
    if (command_.reports != Command::Reports::depfile || path.extension() == ".py") {
      return;
    }
    const Syntax syntax = matches(".pyx|.pxd|.pxi", path.extension()) ? Syntax::cython : Syntax::c;
    if (!shared_.mentions_.contains(identity)) {
      shared_.mentions_[identity] = find_mentions(read_text(), syntax);
    }
    const Mentions& mentions = shared_.mentions_[identity];
    read_from_.insert(path.parent_path());
    if (mentions.has_computed_include) {
      reach_.footprint.opaque_source = fs::path(identity).lexically_normal().lexically_relative(shared_.top_);
    }
    for (const auto& name : mentions.files) {
      look_up(name, path.parent_path());
    }
    if (syntax == Syntax::cython && runs_cython()) {
      find_declarations(path, mentions.modules);
    }
  }

  /// Takes any .pxd with a name among the words, wherever Cython could find it. The module's own
  /// is named after its source, or after the module, which the arguments hold.
  void find_declarations(const fs::path& source, std::set<std::string> words) {
    words.insert({"__init__", source.stem()});
    for (const auto& argument : command_.argv) {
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
        visit_path(file);
      }
    }
  }

  void list_declarations(const fs::path& folder) {
    const auto real = graph_.locate(folder);
    if (std::set<std::string> ignored; !real || !shared_.note(*real, ignored)) {
      return;
    }
    for (const auto& name : shared_.observer_.list(*real)) {
      if (name.ends_with(".pxd")) {
        append_unique(declarations_, folder / name);
      } else if (is_identifier(name) && folder / name != fs::path(project_mount) / "build" &&
                 shared_.observer_.is_directory(*real + "/" + name)) {
        list_declarations(folder / name);
      }
    }
  }

  /// See `observe_reads`: a key notes every file that shares a name with one that was read.
  void note_rivals() {
    read_from_.insert(search_dirs_.begin(), search_dirs_.end());
    for (const auto& folder : read_from_) {
      const auto real = graph_.locate(folder);
      if (!real) {
        continue;
      }
      for (const fs::path name : reach_.names) {
        shared_.note_as_spelled(*real / name, reach_.footprint.probed);
        shared_.note_as_spelled(*real / name.filename(), reach_.footprint.probed);
      }
    }
  }

  GraphTracer& shared_;
  const Graph& graph_;
  const Action& action_;
  /// An empty one for a function.
  const Command command_;
  Strings search_dirs_;
  Reach reach_;
  std::set<std::string> seen_;
  /// The folders of the files that it follows.
  std::set<std::string> read_from_;
  /// Every .pxd that Cython could find, once that is needed.
  Strings declarations_;
};

GraphTracer::GraphTracer(const Graph& graph, fs::path top) : graph_(graph), top_(std::move(top)) {
  const Schedule schedule(graph);
  for (const size_t index : schedule.order()) {
    const Action& action = graph.actions()[index];
    const auto reach = std::make_shared<const Reach>(ActionTracer(*this, action).trace());
    for (const OutputPath& output : action.outputs) {
      reaches_[output.text] = reach;
    }
  }
}

void GraphTracer::add_to(Footprint& footprint, const Input& file) const {
  switch (file.kind()) {
  case Input::Kind::output: footprint.add(reaches_.at(file.text())->footprint); break;
  case Input::Kind::literal: footprint.settings.insert(digest_of(graph_.literals().at(file.text()))); break;
  case Input::Kind::source: note(file.real(), footprint.files); break;
  }
}

bool GraphTracer::note_as_spelled(const fs::path& real, std::set<std::string>& into) const {
  const fs::path relative = real.lexically_normal().lexically_relative(top_);
  if (relative.empty() || *relative.begin() == "..") {
    return false;
  }
  into.insert(relative.has_filename() ? relative : relative.parent_path());
  return true;
}

bool GraphTracer::note(const fs::path& real, std::set<std::string>& into) const {
  std::error_code ignored;
  const bool as_spelled = note_as_spelled(real, into);
  const bool as_resolved = note_as_spelled(fs::weakly_canonical(real, ignored), into);
  return as_spelled || as_resolved;
}

} // namespace orchestrate
