#include "engine/observer.hpp"

namespace orchestrate {
namespace {

constexpr int64_t second_ns = 1'000'000'000;
constexpr int64_t settling_time_ns = 2 * second_ns;
constexpr size_t fields_per_fact = 3;

Digest digest_of_outcome(const os::Outcome& outcome) {
  return digest_of_fields({outcome.describe(), outcome.out, outcome.err});
}

/// The latest moment that a time stamp may stand for. Whole seconds betray a coarse file system.
int64_t latest_meaning(int64_t stamp_ns) { return stamp_ns % second_ns == 0 ? stamp_ns + settling_time_ns : stamp_ns; }

} // namespace

Observer::Fact Observer::answer(Question question, const std::string& subject, const Fact* hint) {
  switch (question) {
  case Question::kind: return {std::string(1, static_cast<char>(os::status(subject).kind))};
  case Question::variable: return {os::variable(subject.c_str())};
  case Question::real_path: {
    std::error_code ignored;
    return {fs::canonical(subject, ignored)};
  }
  case Question::output: {
    const Strings fields = decode_record(subject).value();
    return {digest_of_outcome(os::run({Strings(fields.begin() + 1, fields.end()), fields[0], {{"LC_ALL", "C"}}}))};
  }
  case Question::content:
  case Question::listing: break;
  }
  const int64_t now = os::file_clock_ns();
  os::FileStatus status = os::status(subject);
  const bool same_metadata = hint && hint->signature == status.signature;
  if (same_metadata && hint->settled) {
    return *hint;
  }
  Fact fact = {{}, std::move(status.signature), status.changed_ns + settling_time_ns < now, now};
  if (question == Question::listing) {
    fact.answer = digest_of_fields(read_listing(subject));
  } else if (os::is_file(status.kind)) {
    fact.answer = digest_of_file(subject);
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
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(directory, ignored)) {
      listing->second.push_back(entry.path().filename());
    }
    std::erase(listing->second, "__pycache__");
    std::ranges::sort(listing->second);
  }
  return listing->second;
}

Digest Observer::digest(const std::string& path) { return ask(Question::content, path).answer; }

std::optional<std::string> Observer::read(const std::string& path) {
  const Digest expected = digest(path);
  if (expected.empty()) {
    return std::nullopt;
  }
  auto bytes = os::read_file(path);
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
  for (const auto& directory : name.find('/') == std::string::npos ? split(variable("PATH"), ":") : Strings{"."}) {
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
  facts_[static_cast<char>(Question::output) + encode_record(subject)] = {digest_of_outcome(outcome)};
}

void Observer::confirm_unchanged_since(const std::string& path, int64_t start_ns) {
  const Fact observed = ask(Question::content, path);
  const Fact present = answer(Question::content, path, &observed);
  // Having seen the file before the start also covers one that a skewed clock dates in the future.
  const bool untouched =
      observed.observed_ns < start_ns ||
      latest_meaning(std::max(os::status(path).changed_ns, os::link_status(path).changed_ns)) < start_ns;
  if (!untouched || present.answer != observed.answer || present.signature != observed.signature) {
    throw InputChanged(path);
  }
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
    const Fact before = {saved[i + 1], saved[i + 2], !saved[i + 2].empty()};
    Fact now = answer(static_cast<Question>(saved[i][0]), saved[i].substr(1), &before);
    if (now.answer != before.answer) {
      return Verdict::changed;
    }
    if (now.settled && now.signature != before.signature) {
      verdict = Verdict::same_with_new_metadata;
    }
    facts_.emplace_hint(facts_.end(), saved[i], std::move(now));
  }
  return verdict;
}

void Observer::take_hints(const Strings& saved) {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i + fields_per_fact <= saved.size(); i += fields_per_fact) {
    if (!saved[i + 2].empty()) {
      hints_.insert_or_assign(saved[i], Fact{saved[i + 1], saved[i + 2], true});
    }
  }
}

} // namespace orchestrate
