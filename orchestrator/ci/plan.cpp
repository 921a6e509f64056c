#include "ci/plan.hpp"

#include "ci/footprint.hpp"
#include "ci/history.hpp"
#include "engine/store.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

using Footprints = std::map<std::string, Footprint>;

bool is_within(const std::string& file, const std::string& folder) {
  return folder == "." || file.starts_with(folder + "/");
}

/// One line of one project, at the base and now.
struct Subject {
  const Manifest* project;
  Selection selection;
  /// Each target's, over both revisions.
  Footprints footprints = {};
  /// Why the footprints cannot be trusted, or "".
  std::string doubt = {};

  void select_all(const std::string& reason) {
    for (const auto& target : footprints) {
      append_unique(selection.targets[target.first], reason);
    }
  }
};

class ChangePlanner {
public:
  ChangePlanner(const Monorepo& monorepo, const History& history, std::set<std::string> changed)
      : monorepo_(monorepo), top_(history.top), changed_(std::move(changed)),
        base_(history.export_base(store_.make_folder())) {}

  std::vector<Selection> plan() {
    for (const auto& project : monorepo_.projects) {
      for (const int major : project.majors) {
        compare(subjects_.emplace_back(Subject{&project, {monorepo_.name_of(project), major}}));
      }
    }
    for (const auto& file : changed_) {
      select_for(file);
    }
    std::vector<Selection> selections;
    for (Subject& subject : subjects_) {
      follow_dependencies(subject);
      if (!subject.selection.targets.empty() || !subject.selection.test_reasons.empty()) {
        selections.push_back(subject.selection);
      }
    }
    return selections;
  }

private:
  std::string folder_of(const Manifest& project) const { return project.root.lexically_relative(top_); }
  std::string manifest_of(const Manifest& project) const {
    return (project.root / manifest_file_name).lexically_relative(top_);
  }

  /// Traces both revisions, and selects the targets whose settings differ.
  void compare(Subject& subject) {
    const Manifest& project = *subject.project;
    const int major = subject.selection.major;
    Footprints before;
    bool is_at_base = false;
    try {
      subject.footprints = trace_footprints(top_, project, major);
      is_at_base = true;
      const fs::path root = (base_ / folder_of(project) / manifest_file_name).lexically_normal().parent_path();
      if (fs::exists(root / manifest_file_name)) {
        const Manifest old = load_manifest(observer_, root);
        before = contains(old.majors, major) ? trace_footprints(base_, old, major) : Footprints();
        if (!before.empty() && old.automation.at(major).fingerprint != project.automation.at(major).fingerprint) {
          subject.selection.test_reasons.push_back("its settings changed in " + manifest_of(project));
        }
      }
    } catch (const Error& error) {
      subject.footprints[package_target];
      subject.doubt = fmt::format("unsure: its graph cannot be made{}: {}", is_at_base ? " at the base" : "",
                                  replace_all(error.what(), base_.string() + "/", ""));
      return;
    }
    for (auto& [name, footprint] : subject.footprints) {
      if (!before.contains(name)) {
        subject.selection.targets[name] = {"it is new"};
      } else if (before[name].settings != footprint.settings) {
        subject.selection.targets[name] = {"its settings or its list of files changed"};
      }
      footprint.add(before[name]);
    }
  }

  /// Returns whether any target is known to depend on the file.
  bool select_readers(const std::string& file, const std::string& event) {
    bool is_known = false;
    for (Subject& subject : subjects_) {
      for (const auto& [name, footprint] : subject.footprints) {
        if (footprint.files.contains(file)) {
          subject.selection.targets[name].push_back(event);
          is_known = true;
        } else if (footprint.probed.contains(file) && !event.ends_with("changed")) {
          subject.selection.targets[name].push_back(event + ", and has the name of a file that it reads");
        }
      }
    }
    return is_known;
  }

  /// The innermost project around a file, or null.
  const Manifest* owner_of(const std::string& file) const {
    const Manifest* owner = nullptr;
    for (const auto& project : monorepo_.projects) {
      if (is_within(file, folder_of(project)) && (!owner || owner->root < project.root)) {
        owner = &project;
      }
    }
    return owner;
  }

  bool is_listed(const std::string& file, const Manifest& in, int major, Strings Automation::* key) const {
    const Automation& automation = in.automation.at(in.automation.contains(major) ? major : in.majors[0]);
    return matches_any_path(automation.*key, (top_ / file).lexically_relative(in.root));
  }

  /// Returns whether the file is a test of any line.
  bool select_tests(const std::string& file, const Manifest* owner, const std::string& event) {
    bool is_test = false;
    for (Subject& subject : subjects_) {
      const int major = subject.selection.major;
      if (owner ? owner == subject.project && is_listed(file, *owner, major, &Automation::tests)
                : is_listed(file, monorepo_.top, major, &Automation::tests)) {
        subject.selection.test_reasons.push_back(event);
        is_test = true;
      }
    }
    return is_test;
  }

  void select_for(const std::string& file) {
    const auto kind_in = [&](const fs::path& tree) { return fs::symlink_status(tree / file).type(); };
    const std::array kinds = {kind_in(base_), kind_in(top_)};
    const std::string event = file + (kinds[0] == fs::file_type::not_found   ? " was added"
                                      : kinds[1] == fs::file_type::not_found ? " was deleted"
                                                                             : " changed");
    const Manifest* const owner = owner_of(file);
    const bool is_read = select_readers(file, event);
    const bool is_known = select_tests(file, owner, event) || is_read || (owner && file == manifest_of(*owner));
    const bool is_indirect = contains(kinds, fs::file_type::symlink) || contains(kinds, fs::file_type::directory);
    for (Subject& subject : subjects_) {
      const int major = subject.selection.major;
      if (!is_read && (is_listed(file, monorepo_.top, major, &Automation::ignored) ||
                       (owner && is_listed(file, *owner, major, &Automation::ignored)))) {
        continue;
      }
      if (!subject.doubt.empty()) {
        subject.select_all(subject.doubt);
      } else if (is_indirect) {
        subject.select_all("unsure: " + event + ", and is a link or a submodule");
      } else if (!is_known && (!owner || owner == subject.project || !owner->projects.empty())) {
        subject.select_all("unsure: " + event + ", and no target is known to read it");
      } else {
        select_possible_readers(subject, file, event, is_known);
      }
    }
  }

  static void select_possible_readers(Subject& subject, const std::string& file, const std::string& event,
                                      bool is_known) {
    for (const auto& [name, footprint] : subject.footprints) {
      if (footprint.files.contains(file)) {
        continue;
      }
      if (!footprint.opaque_source.empty()) {
        subject.selection.targets[name].push_back(
            fmt::format("unsure: {}, and {} takes an include's name from a macro", event, footprint.opaque_source));
      } else if (!is_known &&
                 std::ranges::any_of(footprint.folders, [&](const auto& folder) { return is_within(file, folder); })) {
        subject.selection.targets[name].push_back("unsure: " + event + " on its search path");
      }
    }
  }

  /// A dependency's own selection is complete by now, since it comes first.
  void follow_dependencies(Subject& subject) {
    for (const auto& dependency : load_dependencies(observer_, *subject.project)) {
      for (const Subject& other : subjects_) {
        if (other.project->root == dependency.root && other.selection.major == subject.selection.major &&
            !other.selection.targets.empty()) {
          subject.select_all("it depends on " + other.selection.project);
        }
      }
    }
  }

  const Monorepo& monorepo_;
  const fs::path top_;
  const std::set<std::string> changed_;
  Store store_;
  const fs::path base_;
  Observer observer_;
  std::vector<Subject> subjects_;
};

} // namespace

Plan plan_since(const Monorepo& monorepo, const std::string& revision) {
  const History history(monorepo.top.root, revision);
  std::set<std::string> changed = history.changed_files();
  // What our own commands write is no change, even where git is not told to ignore it.
  for (const auto& project : monorepo.projects) {
    const std::string made = (project.root / "build").lexically_relative(history.top);
    std::erase_if(changed, [&](const std::string& file) {
      return is_within(file, made) && matches("cu[0-9][0-9]/*|.orchestrate/*|.build-cuda-major|compile_commands.json",
                                              file.substr(made.size() + 1));
    });
  }
  Plan plan = {history.base, {changed.begin(), changed.end()}};
  if (!changed.empty()) {
    plan.selections = ChangePlanner(monorepo, history, std::move(changed)).plan();
  }
  return plan;
}

} // namespace orchestrate
