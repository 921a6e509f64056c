// Publishes builds into `build/`, keeps the state beside them, and removes old ones.

#include "build/build_directory.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/os/lock.hpp"

#include <set>

namespace orchestrate {
namespace {

constexpr const char* stamp_name = ".build-cuda-major";
constexpr const char* commands_name = "compile_commands.json";
constexpr const char* lock_name = "lock";
constexpr int most_lock_attempts = 100;
constexpr size_t key_length = 16;
constexpr size_t most_snapshots = 64;

/// Exactly these files with this content, apart from bytecode caches.
bool is_intact(const fs::path& folder, const BuildFiles& files, Observer& observer) {
  std::map<fs::path, std::set<std::string>> listings = {{folder, {BuildDirectory::marker}}};
  for (const auto& [path, file] : files) {
    if (observer.digest(folder / path) != file.digest) {
      return false;
    }
    for (fs::path entry = folder / path; entry != folder; entry = entry.parent_path()) {
      listings[entry.parent_path()].insert(entry.filename());
    }
  }
  return std::ranges::all_of(
      listings, [&](const auto& listing) { return std::ranges::equal(observer.list(listing.first), listing.second); });
}

/// The entries of a folder whose names match, apart from links. With `dated_by`, only the folders that hold
/// that file, in the order of its time.
std::vector<fs::path> newest_first(const fs::path& folder, const std::string& pattern, const fs::path& dated_by = {}) {
  std::vector<std::pair<int64_t, fs::path>> dated;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const os::FileStatus status = os::status(dated_by.empty() ? entry.path() : entry.path() / dated_by);
    if (status.kind != os::FileKind::missing && !entry.is_symlink(ignored) &&
        matches(pattern, entry.path().filename())) {
      dated.emplace_back(status.modified_ns, entry.path());
    }
  }
  std::ranges::sort(dated, std::greater());
  std::vector<fs::path> paths;
  for (auto& entry : dated) {
    paths.push_back(std::move(entry.second));
  }
  return paths;
}

std::vector<fs::path> builds_newest_first(const fs::path& line) {
  return newest_first(line, std::string(key_length, '?'), BuildDirectory::marker);
}

/// A file of the user's with the name of a folder that we need is never replaced.
void require_room_for_folder(const fs::path& folder) {
  std::error_code ignored;
  const fs::file_status entry = fs::symlink_status(folder, ignored);
  if (fs::is_symlink(entry) && !fs::is_directory(folder, ignored)) {
    throw Error("{} is a link that leads to no folder, and builds go there; make that folder, or remove the link",
                folder.string());
  }
  if (fs::exists(entry) && !fs::is_symlink(entry) && !fs::is_directory(entry)) {
    throw Error("{} is a file, and builds go into a folder of that name; rename the file", folder.string());
  }
}

void remove_if_empty_folder(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(path, ignored))) {
    fs::remove(path, ignored);
  }
}

} // namespace

fs::path BuildDirectory::folder(int major, const std::string& key) const {
  return (platform_.is_native() ? root_ : root_ / platform_.name()) / fmt::format("cu{}", major) / key;
}

BuildLease BuildDirectory::lease(const fs::path& folder) {
  // Taking it waits for a removal that is under way, after which the file is no longer the marker.
  os::Descriptor held = os::take_lease(folder / marker);
  if (!os::is_still_at(held, folder / marker)) {
    return nullptr;
  }
  return std::make_shared<const os::Descriptor>(std::move(held));
}

std::vector<fs::path> BuildDirectory::lines_with_builds() const {
  std::vector<fs::path> lines = newest_first(root_, "cu[0-9][0-9]");
  for (const Platform& platform : Platform::all()) {
    std::ranges::move(newest_first(root_ / platform.name(), "cu[0-9][0-9]"), std::back_inserter(lines));
  }
  std::erase_if(lines, [](const fs::path& line) { return builds_newest_first(line).empty(); });
  return lines;
}

bool BuildDirectory::holds_anything_of_ours() const {
  return os::status(state_).kind != os::FileKind::missing || os::is_file(os::status(root_ / stamp_name).kind) ||
         !lines_with_builds().empty();
}

// `clean` removes the lock file and its folders, perhaps while we make them or wait. Then we start again.
os::Descriptor BuildDirectory::lock() {
  require_room_for_folder(root_);
  for (int attempt = 1;; ++attempt) {
    try {
      fs::create_directories(root_);
      os::force_directory(state_);
      os::Descriptor held = os::lock_byte(state_ / lock_name);
      if (os::is_still_at(held, state_ / lock_name)) {
        // Whoever holds the lock owns `staging`, so anything found there is a dead build's.
        fs::remove_all(state_ / "staging");
        return held;
      }
    } catch (const std::runtime_error& error) {
      if (attempt >= most_lock_attempts) {
        throw Error("cannot write to {}: {}\nBuild as a user who may write there, or in a copy of the project.",
                    root_.string(), error.what());
      }
    }
  }
}

void BuildDirectory::replace(const fs::path& target, std::string_view bytes) {
  const auto held = lock();
  if (target.parent_path() == state_ && fs::is_directory(target)) {
    fs::remove_all(target);
  }
  os::replace_file(target, bytes, state_ / "staging");
}

BuildDirectory::Published BuildDirectory::publish(const BuildFiles& files, int major, const Strings& identity,
                                                  Observer& observer) {
  // No path holds a NUL, and digests are of one length.
  std::string content = digest_of_fields(identity);
  for (const auto& [path, file] : files) {
    content.append(path).append(1, '\0').append(file.digest).append(1, file.is_executable ? 'x' : '-');
  }
  const std::string key = digest_of(content).substr(0, key_length);
  const fs::path target = folder(major, key);

  const auto held = lock();
  require_room_for_folder(target.parent_path().parent_path());
  require_room_for_folder(target.parent_path());
  if (is_worth_sharing(files)) {
    publish_shared(files, target, observer);
  } else {
    publish_copies(files, target, observer);
  }
  os::touch(target / marker);
  return {.key = key, .lease = lease(target)};
}

void BuildDirectory::publish_copies(const BuildFiles& files, const fs::path& target, Observer& observer) {
  if (is_intact(target, files, observer)) {
    return;
  }
  for (const auto& [path, file] : files) {
    copy_build_file(file, state_ / "staging" / path);
  }
  put_staging_at(target);
  // Looking again makes the new folder's state one of the build's facts, so that tampering is noticed.
  observer.forget(target);
  if (!is_intact(target, files, observer)) {
    throw InputChanged(target);
  }
}

void BuildDirectory::publish_shared(const BuildFiles& files, const fs::path& target, Observer& observer) {
  KnownContents known;
  known.load(contents_file(target));
  os::Tree tree = os::survey(target);
  const bool exists = os::is_file(os::status(target / marker).kind);
  if (!exists || !holds_exactly(target, tree, files, known)) {
    const std::vector<fs::path> builds = builds_newest_first(target.parent_path());
    const fs::path last_build = builds.empty() ? target : builds.front();
    known.load(contents_file(last_build));
    // The build that this one would push out has most of the links already.
    if (builds.size() >= builds_kept && !exists) {
      known.load(contents_file(builds.back()));
      retire(builds.back());
    }
    tree = stage_shared(files, state_ / "staging", last_build, known);
    put_staging_at(target);
  }
  fs::remove_all(contents_file(target));
  os::write_file(contents_file(target), KnownContents::describe(files, tree));
  observer.remember_tree(target, tree);
}

void BuildDirectory::put_staging_at(const fs::path& target) {
  const fs::path staging = state_ / "staging";
  // Sharing the old marker carries its leases over.
  std::error_code error;
  fs::create_hard_link(target / marker, staging / marker, error);
  if (error) {
    os::write_file(staging / marker, "");
  }
  fs::create_directories(target.parent_path());
  if (!os::exchange(staging, target)) {
    fs::remove_all(target);
    fs::rename(staging, target);
  }
  fs::remove_all(staging);
}

bool BuildDirectory::retire(const fs::path& build) {
  const auto claim = os::claim_if_unused(build / marker);
  if (!claim) {
    return false;
  }
  // Moving it first means that no importer can find half a build.
  fs::rename(build, state_ / "staging");
  std::error_code ignored;
  fs::remove(state_ / fmt::format("commands-{}.json", build.filename().string()), ignored);
  fs::remove(contents_file(build), ignored);
  return true;
}

fs::path BuildDirectory::contents_file(const fs::path& build) const {
  return state_ / ("contents-" + build.filename().string());
}

void BuildDirectory::mark_current(int major, const std::string& key) {
  os::touch(folder(major, key) / marker);
  if (!platform_.is_native()) {
    return;
  }
  if (const std::string stamp = fmt::format("{}\n", major); os::read_file(root_ / stamp_name) != stamp) {
    replace(root_ / stamp_name, stamp);
  }
  const fs::path link = root_ / commands_name;
  const fs::path wanted = state_.filename() / fmt::format("commands-{}.json", key);
  std::error_code not_a_link;
  const fs::path present = fs::read_symlink(link, not_a_link);
  // A database that another tool wrote is left alone.
  if (present != wanted &&
      (present.parent_path() == state_.filename() || os::link_status(link).kind == os::FileKind::missing)) {
    const auto held = lock();
    fs::create_symlink(wanted, state_ / "staging");
    fs::rename(state_ / "staging", link);
  }
}

std::string BuildDirectory::stamp() const { return trim(os::read_file(root_ / stamp_name).value_or("")); }

void BuildDirectory::save_compile_commands(const std::string& key, const std::string& json, Observer& observer) {
  const fs::path file = state_ / fmt::format("commands-{}.json", key);
  if (os::read_file(file) != json) {
    replace(file, json);
  }
  // A build is no longer up to date once this file is gone.
  observer.kind(file);
}

fs::path BuildDirectory::provide_folder(const std::map<std::string, std::string_view>& files) {
  Strings fields;
  for (const auto& [path, content] : files) {
    append(fields, {path, std::string(content)});
  }
  fs::path target = state_ / ("files-" + digest_of_fields(fields).substr(0, key_length));
  for (const auto& [path, content] : files) {
    if (os::read_file(target / path) != content) {
      const auto held = lock();
      os::force_directory((target / path).parent_path());
      if (fs::is_directory(target / path)) {
        fs::remove_all(target / path);
      }
      os::replace_file(target / path, content, state_ / "staging");
    }
  }
  return target;
}

Strings BuildDirectory::load_state(const std::string& name) const {
  return decode_record(os::read_file(state_ / name).value_or("")).value_or(Strings());
}

void BuildDirectory::save_state(const std::string& name, const Strings& record) {
  replace(state_ / name, encode_record(record));
}

Strings BuildDirectory::load_newest_snapshot() const {
  const auto files = newest_first(state_, std::string(snapshot_prefix) + "*");
  return files.empty() ? Strings() : load_state(files[0].filename());
}

BuildDirectory::Removal BuildDirectory::prune(size_t keep, const std::vector<int>& majors) {
  Removal removal;
  if (!holds_anything_of_ours()) {
    return removal;
  }
  const auto held = lock();
  std::error_code ignored;
  for (const auto& line : lines_with_builds()) {
    if (!majors.empty() && !contains(majors, std::stoi(line.filename().string().substr(2)))) {
      continue;
    }
    const auto builds = builds_newest_first(line);
    for (size_t i = keep; i < builds.size(); ++i) {
      if (retire(builds[i])) {
        fs::remove_all(state_ / "staging");
        removal.removed.push_back(builds[i]);
      } else {
        removal.in_use.push_back(builds[i]);
      }
    }
    remove_if_empty_folder(line);
    if (line.parent_path() != root_) {
      remove_if_empty_folder(line.parent_path());
    }
  }
  const auto snapshots = newest_first(state_, std::string(snapshot_prefix) + "*");
  for (size_t i = most_snapshots; i < snapshots.size(); ++i) {
    fs::remove(snapshots[i], ignored);
  }
  return removal;
}

void BuildDirectory::remove_state() {
  if (!holds_anything_of_ours()) {
    return;
  }
  const auto held = lock();
  // It is in use, or was published a moment ago. Either way its user counts on the state.
  if (!lines_with_builds().empty()) {
    return;
  }
  std::error_code ignored;
  if (fs::read_symlink(root_ / commands_name, ignored).parent_path() == state_.filename()) {
    fs::remove(root_ / commands_name);
  }
  fs::remove(root_ / stamp_name, ignored);
  if (fs::is_symlink(state_)) {
    fs::remove(state_);
  }
  for (const auto& entry : fs::directory_iterator(state_, ignored)) {
    if (entry.path().filename() != lock_name) {
      fs::remove_all(entry.path(), ignored);
    }
  }
  // The lock goes last, since from then on another process can take a new one and write here.
  fs::remove(state_ / lock_name, ignored);
  remove_if_empty_folder(state_);
  remove_if_empty_folder(root_);
}

} // namespace orchestrate
