#pragma once

#include "engine/disk.hpp"
#include "support/os/folder.hpp"
#include "support/os/process.hpp"

#include <map>
#include <mutex>

namespace orchestrate {

/// Thrown when an input changed under a running build, which must then start over.
struct InputChanged : std::exception {
  explicit InputChanged(std::string changed) : path(std::move(changed)) {}
  std::string path;
};

/// The one way a build looks at the world. Each question is answered once and remembered, so a
/// build is a function of its facts: when they all still hold, there is nothing to do.
///
/// File metadata only ever saves hashing, and only for a file that was at least two seconds old
/// when it was hashed, since two writes within one tick of the file system's clock look alike.
class Observer {
public:
  Observer() = default;
  explicit Observer(Disk& disk) : disk_(disk) {}

  /// Left out of every listing: the programs that use a build drop their caches there, which is no change to it.
  static constexpr const char* ignored_folder = "__pycache__";

  /// For a look that need not be remembered, because another fact already covers it.
  Disk& disk() { return disk_; }

  /// Empty when the file cannot be read.
  Digest digest(const std::string& path);
  /// Of a file whose content is asked for too. It takes no second look.
  bool is_executable(const std::string& path);
  std::optional<std::string> read(const std::string& path);
  /// Sorted names, without `ignored_folder`. Empty when there is no such folder.
  const Strings& list(const std::string& directory);
  /// Sorted, and otherwise as `os::files_and_folders` has them. One fact so tells the kind of every entry.
  const Strings& files_and_folders(const std::string& directory);
  os::FileKind kind(const std::string& path);
  bool is_file(const std::string& path) { return os::is_file(kind(path)); }
  bool is_directory(const std::string& path) { return kind(path) == os::FileKind::directory; }
  /// Empty when the path leads nowhere.
  std::string real_path(const std::string& path);
  std::string variable(const char* name);
  /// An absolute path, or empty. A name with no slash is looked up in PATH.
  std::string find_program(const std::string& name);

  /// Records what a command printed as a fact, to be checked by running it again. This is for
  /// wrappers, whose own bytes do not say what they run.
  void remember_output(const Strings& argv, const fs::path& directory, const os::Outcome& outcome);

  /// Records as one fact what a folder holds, apart from `ignored_folder` and the hidden files at its top.
  void remember_tree(const std::string& directory, const os::Tree& tree);
  static bool is_part_of_tree(const std::string& path);

  /// Throws InputChanged unless the file had its observed content from `start_ns` until now.
  void confirm_unchanged_since(const std::string& path, int64_t start_ns);

  /// False if it has given another answer for that path.
  bool agrees_on_kind(const std::string& path, os::FileKind kind);
  /// Whether `list` still gives what the folder holds.
  bool is_listing_current(const std::string& directory);

  /// Adds a fact that never holds, so that the next build does not take this one for finished.
  void mark_unfinished();

  /// Drops the facts about a folder and its contents, after we have rewritten it.
  void forget(const std::string& directory);

  /// Starts over. What was hashed is not hashed again while its metadata stands.
  void restart();

  /// Three fields for each fact: the question, its answer, and the signature if that is settled.
  Strings save();
  /// The files whose content was asked for.
  Strings files_read();

  enum class Verdict { changed, same, same_with_new_metadata };
  /// Asks saved questions again, stopping at the first changed answer. They are hints from then on. Only with new
  /// metadata, when they are worth saving again, do they become this observer's facts.
  Verdict recheck(Strings saved);
  /// Lets saved facts shortcut the hashing of files whose metadata is unchanged.
  void take_hints(Strings saved);

private:
  enum class Question : char {
    content = 'd',
    listing = 'l',
    files_and_folders = 'e',
    tree = 't',
    kind = 'k',
    real_path = 'r',
    variable = 'v',
    output = 'o',
    is_finished = 'f'
  };
  struct Fact {
    /// For content: the digest, and then `x` if the file is executable.
    std::string answer;
    /// The metadata of a file or folder; see os::FileStatus.
    std::string signature = {};
    /// Whether the signature may stand in for the answer.
    bool settled = false;
    /// When this answer was first given for this metadata, or 0 if that was in an earlier run.
    int64_t observed_ns = 0;
  };
  /// Keyed by the question's letter followed by its subject.
  using Facts = std::map<std::string, Fact>;

  // Saved facts are counted from 0, in the order of their keys.
  Fact saved_fact(size_t index) const;
  /// `saved_count()` if there is none.
  size_t find_saved(const std::string& key);
  size_t saved_count() const;
  Fact answer_with_hints(const std::string& key, const std::string& subject);

  /// The fact stays until `forget` or `restart`.
  const Fact& ask(Question question, const std::string& subject);
  Fact answer(Question question, const std::string& subject, const Fact* hint);
  Fact look_at(Question question, const std::string& path, const Fact* hint);
  const Strings& read_files_and_folders(const std::string& directory);
  const Strings& read_listing(const std::string& directory);

  Disk& disk_ = real_disk();
  std::recursive_mutex mutex_;
  Facts facts_;
  /// Earlier answers, which hold only if the metadata is still the same.
  Facts hints_;
  /// More of them, as `save` gave them. There can be too many to put into a map for each build.
  Strings saved_;
  /// How many of the first `recheck` has just found to hold, so that their files need no second look.
  size_t confirmed_count_ = 0;
  /// Where the last search ended. Questions tend to come in order.
  size_t next_saved_ = 0;
  std::map<std::string, Strings> listings_;
  std::map<std::string, Strings> files_and_folders_;
};

} // namespace orchestrate
