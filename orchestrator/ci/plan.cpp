// Makes a plan in three passes. It traces what each target depends on, at the base and now, and selects
// the targets whose settings differ. It selects those that a changed file bears on. And it selects the
// projects that depend on a selected one.

#include "ci/plan.hpp"

#include "build/footprint.hpp"
#include "ci/history.hpp"
#include "engine/store.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

/// By target.
using Footprints = std::map<std::string, Footprint>;

bool is_within(const std::string& file, const std::string& folder) {
  return folder == "." || file.starts_with(folder + "/");
}

struct ChangedFile {
  enum class Event { added, deleted, edited };

  /// Relative to the top of the repository.
  std::string path;
  Event event = Event::edited;
  /// A link or a submodule, at the base or now. Anything may lie behind one.
  bool is_indirect = false;
  /// The innermost project around it, or null.
  const Manifest* owner = nullptr;

  std::string describe() const {
    switch (event) {
    case Event::added: return path + " was added";
    case Event::deleted: return path + " was deleted";
    case Event::edited: break;
    }
    return path + " changed";
  }
};

bool may_be_included_unseen(const ChangedFile& file, const Footprint& footprint) {
  const auto holds_file = [&](const std::string& folder) { return is_within(file.path, folder); };
  return !matches("*.py|*.md|*.rst|*.toml", file.path) &&
         std::ranges::any_of(footprint.folders_of_unseen_sources, holds_file);
}

/// One line of one project, at the base and now.
struct ProjectLine {
  const Manifest* project = nullptr;
  /// The roots of the projects that it depends on, directly or not.
  std::vector<fs::path> dependencies;
  Selection selection;
  /// Over both revisions.
  Footprints footprints = {};
  /// Why the footprints cannot be trusted, if they cannot.
  std::optional<std::string> doubt = {};

  int major() const { return selection.major; }
  void select(const std::string& target, const std::string& reason) { selection.targets[target].push_back(reason); }
  void select_all(const std::string& reason) {
    for (const auto& [target, footprint] : footprints) {
      append_unique(selection.targets[target], reason);
    }
  }
};

class ChangePlanner {
public:
  ChangePlanner(const Monorepo& monorepo, const History& history)
      : monorepo_(monorepo), top_(history.top), base_(history.export_base(store_.make_folder())) {}

  std::vector<Selection> plan(const Strings& changed_files, const std::vector<int>& majors) {
    for (const auto& project : monorepo_.projects) {
      add_lines(project);
    }
    for (const auto& path : changed_files) {
      select_for(examine(path));
    }
    std::vector<Selection> selections;
    for (ProjectLine& line : lines_) {
      select_for_dependencies(line);
      const bool is_selected = !line.selection.targets.empty() || !line.selection.test_reasons.empty();
      // The other lines were traced all the same, since a file that only they read is not an unknown one.
      if (is_selected && contains(majors, line.major())) {
        selections.push_back(line.selection);
      }
    }
    return selections;
  }

private:
  std::string folder_of(const Manifest& project) const { return project.root.lexically_relative(top_); }
  std::string manifest_of(const Manifest& project) const {
    return (project.root / manifest_file_name).lexically_relative(top_);
  }

  void add_lines(const Manifest& project) {
    std::vector<fs::path> dependencies;
    for (const Manifest* dependency : dependencies_among(observer_, project, monorepo_.projects)) {
      dependencies.push_back(dependency->root);
    }
    for (const int major : project.majors) {
      lines_.push_back({.project = &project,
                        .dependencies = dependencies,
                        .selection = {.project = monorepo_.name_of(project), .major = major}});
      compare_settings(lines_.back());
    }
  }

  /// Traces both revisions, and selects the targets whose settings differ.
  void compare_settings(ProjectLine& line) {
    Footprints before;
    const char* where = "";
    try {
      line.footprints = trace_on_all_platforms(top_, *line.project, line.major());
      where = " at the base";
      before = trace_base(line);
    } catch (const Error& error) {
      // So that there is at least one target to select.
      line.footprints.try_emplace(package_target);
      line.doubt = fmt::format("unsure: its graph cannot be made{}: {}", where,
                               replace_all(error.what(), base_.string() + "/", ""));
      return;
    }
    for (auto& [target, footprint] : line.footprints) {
      const auto old = before.find(target);
      if (old == before.end()) {
        line.select(target, "it is new");
        continue;
      }
      if (old->second.settings != footprint.settings) {
        line.select(target, "its settings or its list of files changed");
      }
      footprint.add(old->second);
    }
  }

  /// Empty if the base lacks the project or the line. It also selects the tests if their settings differ.
  Footprints trace_base(ProjectLine& line) {
    const Manifest& project = *line.project;
    const fs::path old_file = (base_ / manifest_of(project)).lexically_normal();
    if (!fs::exists(old_file)) {
      return {};
    }
    const Manifest old = load_manifest(observer_, old_file.parent_path(), project.platform);
    if (!contains(old.majors, line.major())) {
      return {};
    }
    Footprints footprints = trace_on_all_platforms(base_, old, line.major());
    if (old.automation.at(line.major()).fingerprint != project.automation.at(line.major()).fingerprint) {
      line.selection.test_reasons.push_back("its settings changed in " + manifest_of(project));
    }
    return footprints;
  }

  ChangedFile examine(const std::string& path) const {
    const fs::file_status before = fs::symlink_status(base_ / path);
    const fs::file_status now = fs::symlink_status(top_ / path);
    ChangedFile file = {.path = path};
    if (!fs::exists(before)) {
      file.event = ChangedFile::Event::added;
    } else if (!fs::exists(now)) {
      file.event = ChangedFile::Event::deleted;
    }
    file.is_indirect =
        fs::is_symlink(before) || fs::is_symlink(now) || fs::is_directory(before) || fs::is_directory(now);
    for (const auto& project : monorepo_.projects) {
      if (is_within(path, folder_of(project)) && (!file.owner || file.owner->root < project.root)) {
        file.owner = &project;
      }
    }
    return file;
  }

  void select_for(const ChangedFile& file) {
    const bool is_read = select_readers(file);
    const bool is_test = select_tests(file);
    const bool is_manifest = file.owner && file.path == manifest_of(*file.owner);
    const bool is_known = is_read || is_test || is_manifest;
    for (ProjectLine& line : lines_) {
      if (!is_read && is_ignored(file, line.major())) {
        continue;
      }
      if (line.doubt) {
        line.select_all(*line.doubt);
      } else if (file.is_indirect) {
        line.select_all("unsure: " + file.describe() + ", and is a link or a submodule");
      } else if (is_known) {
        select_opaque_targets(line, file);
      } else if (is_another_projects_own(file, line)) {
        select_opaque_targets(line, file);
        select_searching_targets(line, file);
      } else {
        line.select_all("unsure: " + file.describe() + ", and no target is known to read it");
      }
    }
  }

  /// Returns whether any target is known to depend on the file.
  bool select_readers(const ChangedFile& file) {
    bool is_read = false;
    for (ProjectLine& line : lines_) {
      for (const auto& [target, footprint] : line.footprints) {
        if (footprint.files.contains(file.path)) {
          line.select(target, file.describe());
          is_read = true;
        } else if (may_be_included_unseen(file, footprint)) {
          line.select(target, "unsure: " + file.describe() + ", and generated sources could include it");
        } else if (footprint.probed.contains(file.path) && file.event != ChangedFile::Event::edited) {
          line.select(target, file.describe() + ", and has the name of a file that it reads");
        }
      }
    }
    return is_read;
  }

  /// Returns whether the file is a test of any line. A test outside every project is one of them all.
  bool select_tests(const ChangedFile& file) {
    const Manifest& judge = file.owner ? *file.owner : monorepo_.top;
    bool is_test = false;
    for (ProjectLine& line : lines_) {
      const bool may_be_its_test = !file.owner || file.owner == line.project;
      if (may_be_its_test && is_listed(file, judge, automation_of(judge, line.major()).tests)) {
        line.selection.test_reasons.push_back(file.describe());
        is_test = true;
      }
    }
    return is_test;
  }

  /// Selects the targets whose includes cannot be followed, and so may lead to the file.
  static void select_opaque_targets(ProjectLine& line, const ChangedFile& file) {
    for (const auto& [target, footprint] : line.footprints) {
      if (!footprint.opaque_source.empty() && !footprint.files.contains(file.path)) {
        line.select(target, fmt::format("unsure: {}, and {} takes an include's name from a macro", file.describe(),
                                        footprint.opaque_source));
      }
    }
  }

  /// Selects the other targets, if they look for headers in a folder that holds the file.
  static void select_searching_targets(ProjectLine& line, const ChangedFile& file) {
    const auto holds_file = [&](const std::string& folder) { return is_within(file.path, folder); };
    for (const auto& [target, footprint] : line.footprints) {
      if (footprint.opaque_source.empty() && std::ranges::any_of(footprint.folders, holds_file)) {
        line.select(target, "unsure: " + file.describe() + " on its search path");
      }
    }
  }

  /// A dependency's own selection is complete by now, since it comes first.
  void select_for_dependencies(ProjectLine& line) {
    for (const auto& dependency : line.dependencies) {
      for (const ProjectLine& other : lines_) {
        if (other.project->root == dependency && other.major() == line.major() && !other.selection.targets.empty()) {
          line.select_all("it depends on " + other.selection.project);
        }
      }
    }
  }

  /// The files of a project that lists others may serve them all, as those outside every project may.
  static bool is_another_projects_own(const ChangedFile& file, const ProjectLine& line) {
    return file.owner && file.owner != line.project && file.owner->projects.empty();
  }

  bool is_ignored(const ChangedFile& file, int major) const {
    const auto is_ignored_by = [&](const Manifest& project) {
      return is_listed(file, project, automation_of(project, major).ignored);
    };
    return is_ignored_by(monorepo_.top) || (file.owner && is_ignored_by(*file.owner));
  }

  /// `patterns` are relative to the project.
  bool is_listed(const ChangedFile& file, const Manifest& project, const Strings& patterns) const {
    return matches_any_path(patterns, (top_ / file.path).lexically_relative(project.root));
  }

  /// A project that lacks the line answers with its current one.
  static const Automation& automation_of(const Manifest& project, int major) {
    return project.automation.at(project.automation.contains(major) ? major : project.majors.front());
  }

  const Monorepo& monorepo_;
  /// The work tree.
  const fs::path top_;
  Store store_;
  /// A copy of the base's files, which lasts as long as `store_`.
  const fs::path base_;
  Observer observer_;
  /// Each project after its dependencies.
  std::vector<ProjectLine> lines_;
};

/// What our own commands write is no change, even where git is not told to ignore it.
bool is_build_output(const std::string& file, const Monorepo& monorepo, const fs::path& top) {
  return std::ranges::any_of(monorepo.projects, [&](const Manifest& project) {
    const std::string folder = (project.root / "build").lexically_relative(top);
    return is_within(file, folder) && matches("cu[0-9][0-9]/*|.orchestrate/*|.build-cuda-major|compile_commands.json",
                                              file.substr(folder.size() + 1));
  });
}

} // namespace

Plan plan_since(const Monorepo& monorepo, const std::string& revision, const std::vector<int>& majors) {
  const History history(monorepo.top.root, revision);
  Plan plan = {.base = history.base};
  for (const auto& file : history.changed_files()) {
    if (!is_build_output(file, monorepo, history.top)) {
      plan.changed_files.push_back(file);
    }
  }
  if (!plan.changed_files.empty()) {
    plan.selections = ChangePlanner(monorepo, history).plan(plan.changed_files, majors);
  }
  return plan;
}

} // namespace orchestrate
