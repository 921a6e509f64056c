// Answers a build's questions about the world, remembers them, and asks them again.

#include "engine/observer.hpp"

#include <fmt/core.h>

#include <numeric>

namespace orchestrate {
namespace {

constexpr int64_t second_ns = 1'000'000'000;
constexpr int64_t settling_time_ns = 2 * second_ns;
constexpr size_t fields_per_fact = 3;

Digest digest_of_outcome(const os::Outcome& outcome) {
  return digest_of_fields({outcome.describe(), outcome.out, outcome.err});
}

/// The subject of a Question::output is a record of the working folder and then the arguments.
os::Command remembered_command(const std::string& subject) {
  const Strings fields = decode_record(subject).value();
  return {.argv = {fields.begin() + 1, fields.end()}, .directory = fields.front(), .environment = {{"LC_ALL", "C"}}};
}

/// The latest moment that a time stamp may stand for. Whole seconds betray a coarse file system.
int64_t latest_meaning(int64_t stamp_ns) { return stamp_ns % second_ns == 0 ? stamp_ns + settling_time_ns : stamp_ns; }

Strings sorted_names(Disk& disk, const std::string& directory) {
  Strings names = disk.list(directory);
  std::erase(names, Observer::ignored_folder);
  std::ranges::sort(names);
  return names;
}

std::string digest_of_tree(const os::Tree& tree) {
  uint64_t digest = 0;
  for (const auto& [path, stamp] : tree) {
    if (Observer::is_part_of_tree(path)) {
      digest = short_digest(path, digest + stamp.metadata + static_cast<uint64_t>(stamp.kind));
    }
  }
  return std::to_string(digest);
}

} // namespace

size_t Observer::saved_count() const { return saved_.size() / fields_per_fact; }

Observer::Fact Observer::saved_fact(size_t index) const {
  const std::string& signature = saved_[index * fields_per_fact + 2];
  return {.answer = saved_[index * fields_per_fact + 1], .signature = signature, .settled = !signature.empty()};
}

size_t Observer::find_saved(const std::string& key) {
  const auto is_at = [&](size_t index) { return index < saved_count() && saved_[index * fields_per_fact] == key; };
  if (!is_at(next_saved_)) {
    next_saved_ = 0;
    for (size_t end = saved_count(); next_saved_ < end;) {
      const size_t middle = std::midpoint(next_saved_, end);
      if (saved_[middle * fields_per_fact] < key) {
        next_saved_ = middle + 1;
      } else {
        end = middle;
      }
    }
  }
  return is_at(next_saved_) ? next_saved_++ : saved_count();
}

Observer::Fact Observer::answer_with_hints(const std::string& key, const std::string& subject) {
  const auto question = static_cast<Question>(key[0]);
  if (const auto hint = hints_.find(key); hint != hints_.end()) {
    return answer(question, subject, &hint->second);
  }
  const size_t index = find_saved(key);
  Fact hint = index < saved_count() ? saved_fact(index) : Fact();
  if (hint.settled && index < confirmed_count_) {
    return hint;
  }
  return answer(question, subject, hint.settled ? &hint : nullptr);
}

Observer::Fact Observer::answer(Question question, const std::string& subject, const Fact* hint) {
  switch (question) {
  case Question::kind: return {.answer = std::string(1, static_cast<char>(disk_.status(subject).kind))};
  case Question::variable: return {.answer = os::variable(subject.c_str())};
  case Question::real_path: return {.answer = disk_.real_path(subject)};
  case Question::output: return {.answer = digest_of_outcome(os::run(remembered_command(subject)))};
  case Question::is_finished: return {.answer = "yes"};
  case Question::files_and_folders: return {.answer = digest_of_fields(read_files_and_folders(subject))};
  case Question::tree: return {.answer = digest_of_tree(os::survey(subject))};
  case Question::content:
  case Question::listing: break;
  }
  return look_at(question, subject, hint);
}

Observer::Fact Observer::look_at(Question question, const std::string& path, const Fact* hint) {
  // The clock and the metadata are read before the content, so a write in between shows at the next look.
  const int64_t now = disk_.now_ns();
  os::FileStatus status = disk_.status(path);
  const bool same_metadata = hint && hint->signature == status.signature;
  if (same_metadata && hint->settled) {
    return *hint;
  }
  Fact fact = {.signature = std::move(status.signature),
               .settled = status.changed_ns + settling_time_ns < now,
               .observed_ns = now};
  if (question == Question::listing) {
    fact.answer = digest_of_fields(read_listing(path));
  } else if (os::is_file(status.kind)) {
    fact.answer = disk_.digest(path);
    fact.answer += status.kind == os::FileKind::executable && !fact.answer.empty() ? "x" : "";
  }
  if (same_metadata && hint->answer == fact.answer) {
    fact.observed_ns = hint->observed_ns;
  }
  return fact;
}

const Observer::Fact& Observer::ask(Question question, const std::string& subject) {
  std::string key = static_cast<char>(question) + subject;
  const std::scoped_lock lock(mutex_);
  auto known = facts_.lower_bound(key);
  if (known == facts_.end() || known->first != key) {
    Fact fact = answer_with_hints(key, subject);
    known = facts_.emplace_hint(known, std::move(key), std::move(fact));
  }
  return known->second;
}

const Strings& Observer::read_files_and_folders(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  const auto [listing, added] = files_and_folders_.try_emplace(directory);
  if (added) {
    listing->second = disk_.files_and_folders(directory);
    std::erase(listing->second, std::string(ignored_folder) + "/");
    std::ranges::sort(listing->second);
  }
  return listing->second;
}

const Strings& Observer::read_listing(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  const auto [listing, added] = listings_.try_emplace(directory);
  if (added) {
    listing->second = sorted_names(disk_, directory);
  }
  return listing->second;
}

Digest Observer::digest(const std::string& path) {
  const std::string& answer = ask(Question::content, path).answer;
  return answer.substr(0, answer.size() - (answer.ends_with('x') ? 1 : 0));
}

bool Observer::is_executable(const std::string& path) { return ask(Question::content, path).answer.ends_with('x'); }

std::optional<std::string> Observer::read(const std::string& path) {
  const Digest expected = digest(path);
  if (expected.empty()) {
    return std::nullopt;
  }
  auto bytes = disk_.read(path);
  if (!bytes || digest_of(*bytes) != expected) {
    throw InputChanged(path);
  }
  return bytes;
}

const Strings& Observer::list(const std::string& directory) {
  ask(Question::listing, directory);
  return read_listing(directory);
}

const Strings& Observer::files_and_folders(const std::string& directory) {
  ask(Question::files_and_folders, directory);
  return read_files_and_folders(directory);
}

os::FileKind Observer::kind(const std::string& path) {
  return static_cast<os::FileKind>(ask(Question::kind, path).answer[0]);
}

std::string Observer::real_path(const std::string& path) { return ask(Question::real_path, path).answer; }

std::string Observer::variable(const char* name) { return ask(Question::variable, name).answer; }

std::string Observer::find_program(const std::string& name) {
  Strings directories = {"."};
  if (name.find('/') == std::string::npos) {
    directories = split(variable("PATH"), ":");
  }
  for (const auto& directory : directories) {
    std::string candidate = fs::absolute(fs::path(directory) / name).lexically_normal();
    if (kind(candidate) == os::FileKind::executable) {
      return candidate;
    }
  }
  return {};
}

void Observer::remember_output(const Strings& argv, const fs::path& directory, const os::Outcome& outcome) {
  Strings subject = {directory};
  append(subject, argv);
  const std::scoped_lock lock(mutex_);
  facts_[static_cast<char>(Question::output) + encode_record(subject)] = {.answer = digest_of_outcome(outcome)};
}

void Observer::remember_tree(const std::string& directory, const os::Tree& tree) {
  const std::scoped_lock lock(mutex_);
  facts_[static_cast<char>(Question::tree) + directory] = {.answer = digest_of_tree(tree)};
}

bool Observer::is_part_of_tree(const std::string& path) {
  static const std::string caches = fmt::format("/{}/", ignored_folder);
  return !path.starts_with('.') && path.find(caches) == std::string::npos;
}

void Observer::confirm_unchanged_since(const std::string& path, int64_t start_ns) {
  const Fact& observed = ask(Question::content, path);
  const Fact present = answer(Question::content, path, &observed);
  // Having seen the file before the start also covers one that a skewed clock dates in the future.
  const bool untouched =
      observed.observed_ns < start_ns ||
      latest_meaning(std::max(disk_.status(path).changed_ns, disk_.link_status(path).changed_ns)) < start_ns;
  if (!untouched || present.answer != observed.answer || present.signature != observed.signature) {
    throw InputChanged(path);
  }
}

bool Observer::agrees_on_kind(const std::string& path, os::FileKind kind) {
  const std::scoped_lock lock(mutex_);
  const auto known = facts_.find(static_cast<char>(Question::kind) + path);
  return known == facts_.end() || known->second.answer[0] == static_cast<char>(kind);
}

bool Observer::is_listing_current(const std::string& directory) {
  return list(directory) == sorted_names(disk_, directory);
}

void Observer::mark_unfinished() {
  const std::scoped_lock lock(mutex_);
  facts_[std::string(1, static_cast<char>(Question::is_finished))] = {.answer = "no"};
}

void Observer::forget(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(facts_, [&](const auto& fact) { return fact.first.compare(1, directory.size(), directory) == 0; });
  confirmed_count_ = 0;
  std::erase_if(listings_, [&](const auto& listing) { return listing.first.starts_with(directory); });
}

void Observer::restart() {
  const std::scoped_lock lock(mutex_);
  facts_.merge(hints_);
  hints_ = std::exchange(facts_, {});
  confirmed_count_ = 0;
  listings_.clear();
  files_and_folders_.clear();
}

Strings Observer::save() {
  const std::scoped_lock lock(mutex_);
  Strings saved;
  saved.reserve((facts_.size() + 1) * fields_per_fact);
  for (const auto& [key, fact] : facts_) {
    saved.push_back(key);
    saved.push_back(fact.answer);
    saved.push_back(fact.settled ? fact.signature : "");
  }
  return saved;
}

Strings Observer::files_read() {
  const std::scoped_lock lock(mutex_);
  Strings files;
  for (const auto& fact : facts_) {
    if (fact.first.starts_with(static_cast<char>(Question::content))) {
      files.push_back(fact.first.substr(1));
    }
  }
  return files;
}

Observer::Verdict Observer::recheck(Strings saved) {
  const std::scoped_lock lock(mutex_);
  take_hints(std::move(saved));
  Verdict verdict = Verdict::same;
  std::string subject;
  for (; confirmed_count_ < saved_count(); ++confirmed_count_) {
    const std::string& key = saved_[confirmed_count_ * fields_per_fact];
    const std::string& signature = saved_[confirmed_count_ * fields_per_fact + 2];
    subject.assign(key, 1);
    if (!signature.empty() && disk_.status(subject).signature == signature) {
      continue;
    }
    Fact now = answer(static_cast<Question>(key[0]), subject, nullptr);
    const bool holds = now.answer == saved_[confirmed_count_ * fields_per_fact + 1];
    if (now.settled && now.signature != signature) {
      verdict = Verdict::same_with_new_metadata;
    }
    if (!now.signature.empty() || !signature.empty()) {
      hints_.insert_or_assign(key, std::move(now));
    }
    if (!holds) {
      listings_.clear();
      files_and_folders_.clear();
      return Verdict::changed;
    }
  }
  if (verdict == Verdict::same_with_new_metadata) {
    facts_ = std::exchange(hints_, {});
    for (size_t i = 0; i < saved_count(); ++i) {
      facts_.emplace(saved_[i * fields_per_fact], saved_fact(i));
    }
  }
  return verdict;
}

void Observer::take_hints(Strings saved) {
  const std::scoped_lock lock(mutex_);
  saved_ = std::move(saved);
  confirmed_count_ = 0;
}

} // namespace orchestrate
