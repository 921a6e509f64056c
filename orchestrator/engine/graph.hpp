#pragma once

#include "engine/action.hpp"
#include "support/error.hpp"

#include <optional>
#include <set>

namespace orchestrate {

/// The graph contradicts itself. The rules refuse a user's mistakes first, in the user's terms, so this is ours.
class GraphError : public Error {
public:
  explicit GraphError(const std::string& problem)
      : Error("the build graph is inconsistent: {}. This is a fault in orchestrate; please report it.", problem) {}
};

/// A build as actions and the files between them. Every path has one owner: whatever would give a path, a label or
/// a mount's name a second meaning throws GraphError. Actions may be added in any order; `Schedule` joins them.
class Graph {
public:
  /// Keyed into every action.
  Ingredients ingredients;
  /// Real folders from which no action may read, each with the reason.
  std::map<std::string, std::string> forbidden;
  /// A program such as ccache, with its arguments, to put before the commands that take one.
  Strings launcher;

  /// Adding the same mount or literal again is allowed, so that each rule can ask for what it needs.
  Mount add_mount(const std::string& name, const std::string& folder);
  LiteralPath add_literal(const std::string& path, std::string content);
  void add(Action action);

  /// Name to real folder.
  const std::map<std::string, std::string>& mounts() const { return mounts_; }
  /// Path to content.
  const std::map<std::string, std::string>& literals() const { return literals_; }
  const std::vector<Action>& actions() const { return actions_; }
  /// The index of the action that writes a path.
  std::optional<size_t> producer_of(const std::string& path) const;

  /// Programs report paths as plain text. This gives the real place of one that is absolute or under a mount,
  /// and nothing for any other, which lies in the scratch folder itself.
  std::optional<std::string> locate(const std::string& path) const;
  /// For people and editors: the real place of a path that has one, or else the path as it is.
  std::string shown_path(const std::string& path) const { return locate(path).value_or(path); }
  /// Does that to every path in a command's output, or in one of its arguments.
  std::string with_real_paths(const std::string& text) const;

private:
  /// Reserves a path of the scratch folder for a literal, an output or a mount's link.
  void claim(const std::string& path, const std::string& claimant);

  std::map<std::string, std::string> mounts_;
  std::map<std::string, std::string> literals_;
  std::vector<Action> actions_;
  std::set<std::string> labels_;
  std::map<std::string, size_t> producers_;
  /// Each claimed path, with a description of its owner.
  std::map<std::string, std::string> owners_;
};

} // namespace orchestrate
