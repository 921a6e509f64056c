// Looks one action up in the store, or runs it and records the result.

#include "engine/performer.hpp"

#include "engine/command.hpp"
#include "engine/field_reader.hpp"
#include "engine/key.hpp"
#include "support/log.hpp"

namespace orchestrate {

/// One past run of an action, as the store keeps it under the action's key.
struct Performer::Record {
  Reads reads;
  /// The digest of what `observe_reads` said of them after that run.
  Digest state_of_reads;
  std::string messages;
  /// The digest of each output.
  Strings outputs;
  /// Such a record never reaches the store.
  bool is_stopgap = false;

  Strings to_fields() const { return {reads.to_field(), state_of_reads, messages, encode_record(outputs)}; }

  static Record from_fields(const Strings& fields) {
    FieldReader reader(fields);
    return {.reads = Reads::from_field(reader.list()),
            .state_of_reads = reader.text(),
            .messages = reader.text(),
            .outputs = reader.list()};
  }
};

Performer::Performer(const Graph& graph, Store& store, Observer& observer, Artifacts& artifacts, Costs& costs,
                     const ExecuteOptions& options)
    : surroundings_{.graph = graph, .observer = observer, .artifacts = artifacts}, store_(store), artifacts_(artifacts),
      costs_(costs), options_(options),
      // Under make, each job has one token and so one thread.
      budget_({.jobs = options.jobs,
               .memory_mib = options.memory_mib,
               .allows_threads = !(options.jobserver && options.jobserver->offered())}) {}

void Performer::perform(const Action& action, ActionReport& report, const std::function<void()>& announce) {
  os::throw_if_interrupted();
  report.ingredients = key_ingredients(surroundings_.graph, action, artifacts_);
  const Digest key = digest_of_ingredients(report.ingredients);
  if (restore(action, key, report)) {
    return;
  }
  report.state = ActionReport::State::stale;
  if (options_.mode == ExecuteOptions::Mode::dry_run) {
    return;
  }

  try {
    run(action, key, Budget::Share(budget_, costs_.expected(action)), report, announce);
  } catch (const OutOfMemory&) {
    log::warning(action.label + " was killed or ran out of memory, so it runs again alone");
    run(action, key, Budget::Share(budget_, Budget::Share::Alone()), report, announce);
  }
}

void Performer::run(const Action& action, const Digest& key, const Budget::Share& share, ActionReport& report,
                    const std::function<void()>& announce) {
  // The slot comes first: holding a key while waiting for one could starve a build that has one.
  std::optional<os::Jobserver::Slot> slot;
  if (options_.jobserver) {
    slot.emplace(*options_.jobserver);
  }
  // Another build may have done the work while we waited for its lock.
  const os::Descriptor lock = store_.lock(key);
  if (restore(action, key, report)) {
    return;
  }

  announce();
  report.start = std::chrono::steady_clock::now();
  Record record =
      action.command() ? run_command(action, key, share.threads(), report) : call_function(action, share.threads());
  if (action.command()) {
    costs_.record(action, std::chrono::steady_clock::now() - report.start, report.peak_memory_mib);
  }
  record.state_of_reads = digest_of_ingredients(report.state_of_reads);
  accept(action, key, record, report);
  report.state = record.is_stopgap ? ActionReport::State::stopgap : ActionReport::State::executed;
  if (!record.messages.empty()) {
    log::info(trim(surroundings_.graph.with_real_paths(record.messages)));
  }
}

bool Performer::restore(const Action& action, const Digest& key, ActionReport& report) {
  for (const Strings& fields : store_.records(key)) {
    const Record record = Record::from_fields(fields);
    Ingredients state = observe_reads(surroundings_, action, record.reads);
    const bool still_holds =
        digest_of_ingredients(state) == record.state_of_reads && record.outputs.size() == action.outputs.size();
    const auto pin = [&](const Digest& output) { return store_.pin(output); };
    if (still_holds && std::all_of(record.outputs.begin(), record.outputs.end(), pin)) {
      accept(action, key, record, report);
      report.state_of_reads = std::move(state);
      report.state = ActionReport::State::cached;
      return true;
    }
  }
  return false;
}

Performer::Record Performer::call_function(const Action& action, unsigned threads) {
  Strings inputs;
  for (const Input& input : action.inputs) {
    inputs.push_back(artifacts_.read(input));
  }
  Record record;
  for (const std::string& content : std::get<Function>(action.work)(inputs, threads)) {
    record.outputs.push_back(store_.add_bytes(content));
  }
  if (record.outputs.size() != action.outputs.size()) {
    throw GraphError(
        fmt::format("'{}' made {} outputs of its {}", action.label, record.outputs.size(), action.outputs.size()));
  }
  return record;
}

Performer::Record Performer::run_command(const Action& action, const Digest& key, unsigned threads,
                                         ActionReport& report) {
  const fs::path folder = store_.make_folder();
  CommandRun::Result result = CommandRun(surroundings_, action, *options_.runner, folder).run(key, threads);
  report.state_of_reads = std::move(result.state_of_reads);
  report.peak_memory_mib = result.peak_memory_mib;
  Record record = {
      .reads = std::move(result.reads), .messages = std::move(result.messages), .is_stopgap = result.is_stopgap};
  for (const OutputPath& output : action.outputs) {
    record.outputs.push_back(store_.add_file(folder / output.text));
  }
  fs::remove_all(folder);
  return record;
}

void Performer::accept(const Action& action, const Digest& key, const Record& record, ActionReport& report) {
  if (record.is_stopgap) {
    surroundings_.observer.mark_unfinished();
  } else {
    store_.save_record(key, record.to_fields());
  }
  report.reads = record.reads;
  for (size_t i = 0; i < action.outputs.size(); ++i) {
    artifacts_.add(action.outputs[i].text, {.digest = record.outputs[i], .file = store_.pinned(record.outputs[i])});
  }
}

} // namespace orchestrate
