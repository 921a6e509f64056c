// Answers a build's questions about the world, remembers them, and asks them again.

#include "engine/observer.hpp"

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

} // namespace

Observer::SavedFact Observer::saved_fact(const Strings& saved, size_t first) {
  const std::string& signature = saved[first + 2];
  return {.key = saved[first],
          .fact = {.answer = saved[first + 1], .signature = signature, .settled = !signature.empty()}};
}

Observer::Fact Observer::answer(Question question, const std::string& subject, const Fact* hint) {
  switch (question) {
  case Question::kind: return {.answer = std::string(1, static_cast<char>(disk_.status(subject).kind))};
  case Question::variable: return {.answer = os::variable(subject.c_str())};
  case Question::real_path: return {.answer = disk_.real_path(subject)};
  case Question::output: return {.answer = digest_of_outcome(os::run(remembered_command(subject)))};
  case Question::is_finished: return {.answer = "yes"};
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
  }
  if (same_metadata && hint->answer == fact.answer) {
    fact.observed_ns = hint->observed_ns;
  }
  return fact;
}

Observer::Fact Observer::ask(Question question, const std::string& subject) {
  const std::string key = static_cast<char>(question) + subject;
  const std::scoped_lock lock(mutex_);
  auto known = facts_.find(key);
  if (known == facts_.end()) {
    const auto hint = hints_.find(key);
    known = facts_.emplace(key, answer(question, subject, hint == hints_.end() ? nullptr : &hint->second)).first;
  }
  return known->second;
}

const Strings& Observer::read_listing(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  const auto [listing, added] = listings_.try_emplace(directory);
  if (added) {
    listing->second = sorted_names(disk_, directory);
  }
  return listing->second;
}

Digest Observer::digest(const std::string& path) { return ask(Question::content, path).answer; }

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

void Observer::confirm_unchanged_since(const std::string& path, int64_t start_ns) {
  const Fact observed = ask(Question::content, path);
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
  std::erase_if(listings_, [&](const auto& listing) { return listing.first.starts_with(directory); });
}

void Observer::restart() {
  const std::scoped_lock lock(mutex_);
  facts_.merge(hints_);
  hints_ = std::exchange(facts_, {});
  listings_.clear();
}

Strings Observer::save() {
  const std::scoped_lock lock(mutex_);
  Strings saved;
  for (const auto& [key, fact] : facts_) {
    append(saved, {key, fact.answer, fact.settled ? fact.signature : ""});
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

Observer::Verdict Observer::recheck(const Strings& saved) {
  const std::scoped_lock lock(mutex_);
  Verdict verdict = Verdict::same;
  for (size_t i = 0; i + fields_per_fact <= saved.size(); i += fields_per_fact) {
    auto [key, before] = saved_fact(saved, i);
    Fact now = answer(static_cast<Question>(key[0]), key.substr(1), &before);
    if (now.answer != before.answer) {
      return Verdict::changed;
    }
    if (now.settled && now.signature != before.signature) {
      verdict = Verdict::same_with_new_metadata;
    }
    facts_.emplace_hint(facts_.end(), std::move(key), std::move(now));
  }
  return verdict;
}

void Observer::take_hints(const Strings& saved) {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i + fields_per_fact <= saved.size(); i += fields_per_fact) {
    if (auto [key, fact] = saved_fact(saved, i); fact.settled) {
      hints_.insert_or_assign(std::move(key), std::move(fact));
    }
  }
}

} // namespace orchestrate
