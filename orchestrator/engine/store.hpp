#pragma once

#include "support/digest.hpp"
#include "support/os/files.hpp"

#include <atomic>

namespace orchestrate {

/// The per-user cache:
///
///     objects/<ab>/<digest>     file content
///     actions/<key>/<digest>    records of past runs, one for each set of files that was read
///     actions/<key>/<key>       a note, such as what an action costs
///     scratch/<random>/         one running build's files, leased while it lives
///     locks                     byte 0 guards `scratch` and `size`; each key locks a byte of its own
///     size                      a running total of the bytes added, which may be too high
///
/// Files appear by rename and are checked whenever they are used, so a crash or any damage is
/// only a miss. Anything may be evicted at any time, because a build pins what it uses.
class Store {
public:
  /// Also removes the scratch folders of builds that died.
  Store(const fs::path& folder, uint64_t limit);
  /// The user's own, at `location` and with `size_limit`.
  Store() : Store(location(), size_limit()) {}
  Store(const Store&) = delete;
  ~Store();

  /// From ORCHESTRATE_CACHE_DIR, or else in the user's cache folder.
  static fs::path location();
  static constexpr const char* size_variable = "ORCHESTRATE_CACHE_SIZE";
  /// From that variable.
  static uint64_t size_limit();

  /// An empty folder that goes when this object does.
  fs::path make_folder();

  /// Each of these makes `pinned(digest)` valid for the life of this object.
  Digest add_file(const fs::path& file);
  Digest add_bytes(std::string_view bytes);
  /// False when the object is absent or damaged.
  bool pin(const Digest& digest);
  fs::path pinned(const Digest& digest) const { return scratch_ / digest; }

  /// The intact records of an action, the most recently used first.
  std::vector<Strings> records(const Digest& key);
  /// Adds a record, or marks it as just used.
  void save_record(const Digest& key, const Strings& record);

  /// Like a record, but one key has only one. Empty if there is none.
  Strings note(const Digest& key);
  void replace_note(const Digest& key, const Strings& fields);

  /// Held while an action runs, so that builds side by side do it once between them.
  os::Descriptor lock(const Digest& key);

  struct Usage {
    uint64_t bytes = 0;
    uint64_t freed = 0;
  };
  /// Evicts the least recently used files until at most `limit` bytes are left.
  Usage evict(uint64_t limit);

private:
  fs::path object(const Digest& digest) const;
  fs::path temporary();
  void install(const fs::path& file, const fs::path& target);
  void stay_within_limit();

  fs::path root_;
  fs::path scratch_;
  os::Descriptor lease_;
  uint64_t limit_;
  std::atomic<uint64_t> next_name_ = 0;
  std::atomic<uint64_t> bytes_added_ = 0;
};

/// Reads "500M", "2G" or a number of bytes.
uint64_t parse_size(const std::string& text, std::string_view source);

/// A hard link where the file system allows one, else a copy.
void link_or_copy(const fs::path& from, const fs::path& to, std::error_code& error);

} // namespace orchestrate
