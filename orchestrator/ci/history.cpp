// Asks git what a branch has changed, and for the files that it started from.

#include "ci/history.hpp"

#include "support/error.hpp"

namespace orchestrate {
namespace {

os::Outcome try_git(const fs::path& folder, Strings argv, os::Variables environment = {}) {
  argv.insert(argv.begin(), {"git", "--no-optional-locks"});
  return os::run({.argv = argv, .directory = folder, .environment = std::move(environment)});
}

std::string git(const fs::path& folder, const Strings& argv, const os::Variables& environment = {}) {
  const os::Outcome outcome = try_git(folder, argv, environment);
  if (!outcome.succeeded()) {
    throw Error("git {} {}:\n{}", display_command(argv), outcome.describe(), trim(outcome.err));
  }
  return outcome.out;
}

/// The last commit that HEAD and `revision` share.
std::string find_base(const fs::path& top, const std::string& revision) {
  const os::Outcome commit =
      try_git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (commit.succeeded()) {
    if (const os::Outcome base = try_git(top, {"merge-base", trim(commit.out), "HEAD"}); base.succeeded()) {
      return trim(base.out);
    }
  }
  if (trim(git(top, {"rev-parse", "--is-shallow-repository"})) == "true") {
    throw UsageError("this clone is shallow, and its history does not reach '{}'; run `git fetch --unshallow`, or "
                     "check out with `fetch-depth: 0`",
                     revision);
  }
  if (commit.succeeded()) {
    throw UsageError("'{}' shares no history with HEAD; name a revision that this branch started from", revision);
  }
  throw UsageError("git knows no revision '{}'; check its spelling, or fetch it first", revision);
}

} // namespace

fs::path repository_top(const fs::path& folder) {
  const os::Outcome outcome = try_git(folder, {"rev-parse", "--show-toplevel"});
  if (!outcome.succeeded()) {
    throw UsageError("this needs git, and {} to be in a git work tree\n{}", folder.string(), trim(outcome.err));
  }
  // Only the line end goes, since a folder's name may end in a blank.
  return outcome.out.substr(0, outcome.out.size() - 1);
}

History::History(const fs::path& folder, const std::string& revision)
    : top(repository_top(folder)), base(find_base(top, revision)) {}

std::set<std::string> History::changed_files() const {
  const std::string tracked =
      git(top, {"diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", base, "--"});
  const std::string untracked = git(top, {"ls-files", "--others", "--exclude-standard", "-z"});
  const Strings files = split(tracked + untracked, std::string_view("\0", 1));
  return {files.begin(), files.end()};
}

fs::path History::export_base(const fs::path& scratch) const {
  // An index of its own leaves the user's alone, and large files stay pointers, so nothing is downloaded.
  const os::Variables environment = {{"GIT_INDEX_FILE", scratch / "index"}, {"GIT_LFS_SKIP_SMUDGE", "1"}};
  const fs::path tree = scratch / "tree";
  fs::create_directories(tree);
  git(top, {"-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", base}, environment);
  git(top, {"checkout-index", "--all", "--prefix=" + tree.string() + "/"}, environment);
  return fs::canonical(tree);
}

} // namespace orchestrate
