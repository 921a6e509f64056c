// The fake disk and the fake runner.

#include "fakes.hpp"

#include "engine/action.hpp"
#include "support/depfile.hpp"

namespace orchestrate {
namespace {

std::string normal(const std::string& path) {
  const fs::path tidy = fs::path(path).lexically_normal();
  return tidy.has_filename() ? tidy : tidy.parent_path();
}

} // namespace

void FakeDisk::stamp_folders_above(const std::string& path) {
  for (fs::path folder = fs::path(path).parent_path(); folder != "/"; folder = folder.parent_path()) {
    entries_[folder].changed_ns = now_ns_;
  }
}

void FakeDisk::write(const std::string& path, const std::string& content) {
  const std::scoped_lock lock(mutex_);
  if (!entries_.contains(path)) {
    stamp_folders_above(path);
  }
  entries_[path] = {.content = content, .changed_ns = now_ns_};
  now_ns_ += tick_ns_;
}

void FakeDisk::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(path);
  stamp_folders_above(path);
  now_ns_ += tick_ns_;
}

void FakeDisk::wait(int64_t nanoseconds) {
  const std::scoped_lock lock(mutex_);
  now_ns_ += nanoseconds;
}

os::FileStatus FakeDisk::status(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(normal(path));
  if (found == entries_.end()) {
    return {};
  }
  const Entry& entry = found->second;
  const size_t size = entry.content.value_or("").size();
  return {.kind = entry.content ? os::FileKind::file : os::FileKind::directory,
          .size = size,
          .modified_ns = entry.changed_ns,
          .changed_ns = entry.changed_ns,
          .signature = std::to_string(size) + " " + std::to_string(entry.changed_ns)};
}

std::optional<std::string> FakeDisk::read(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(normal(path));
  return found == entries_.end() ? std::nullopt : found->second.content;
}

Digest FakeDisk::digest(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  ++times_hashed_[path];
  const auto content = read(path);
  return content ? digest_of(*content) : Digest();
}

Strings FakeDisk::list(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  Strings names;
  for (const auto& [path, entry] : entries_) {
    if (fs::path(path).parent_path() == normal(folder)) {
      names.push_back(fs::path(path).filename());
    }
  }
  return names;
}

Strings FakeDisk::files_and_folders(const std::string& folder) {
  Strings names = list(folder);
  for (auto& name : names) {
    name += status(folder + "/" + name).kind == os::FileKind::directory ? "/" : "";
  }
  return names;
}

std::string FakeDisk::real_path(const std::string& path) {
  return status(path).kind == os::FileKind::missing ? "" : normal(path);
}

int64_t FakeDisk::now_ns() {
  const std::scoped_lock lock(mutex_);
  return now_ns_;
}

std::optional<std::string> FakeRunner::read(const os::Command& command, const fs::path& path) {
  // A link in the scratch folder leads to the fake disk.
  fs::path walked = command.directory;
  for (const fs::path& part : path) {
    walked /= part;
    if (fs::is_symlink(walked)) {
      return disk_.read(fs::read_symlink(walked) / (command.directory / path).lexically_relative(walked));
    }
  }
  return os::read_file(walked);
}

std::optional<std::string> FakeRunner::expand(const os::Command& command, const std::string& text,
                                              Strings& files_read) {
  std::string result;
  for (const auto& line : split(text, "\n")) {
    if (line == "fail") {
      return std::nullopt;
    }
    if (!line.starts_with("include ")) {
      result += line + "\n";
      continue;
    }
    for (const fs::path folder : split(command.environment.at("SEARCH"), ":")) {
      const fs::path candidate = folder / line.substr(line.find(' ') + 1);
      if (const auto included = read(command, candidate)) {
        files_read.push_back(candidate);
        result += *included + "\n";
        break;
      }
    }
  }
  return result;
}

os::Outcome FakeRunner::run(const os::Command& command) {
  const std::scoped_lock lock(mutex_);
  commands.push_back(command);
  std::string joined;
  Strings files_read;
  for (size_t i = 2; i < command.argv.size() && !command.argv[i].starts_with('-'); ++i) {
    files_read.push_back(command.argv[i]);
    const auto expanded = expand(command, read(command, command.argv[i]).value(), files_read);
    if (!expanded) {
      return {.exit_status = 1, .err = command.argv[i] + ":1: told to fail\n"};
    }
    joined += *expanded;
  }
  os::write_file(command.directory / command.argv[1], joined);
  os::write_file(command.directory / Command::depfile, write_depfile(files_read));
  if (meanwhile) {
    meanwhile();
  }
  return {};
}

os::Watched FakeRunner::run_watched(const os::Command& command) {
  os::Watched watched = {.outcome = run(command), .accesses = {{.kind = os::AccessKind::started, .path = "/bin/join"}}};
  for (os::Access access : accesses) {
    access.path = fs::canonical(command.directory) / access.path;
    watched.accesses.push_back(std::move(access));
  }
  return watched;
}

} // namespace orchestrate
