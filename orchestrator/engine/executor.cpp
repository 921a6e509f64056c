#include "engine/executor.hpp"

#include "engine/budget.hpp"
#include "engine/command.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <condition_variable>
#include <queue>
#include <thread>

namespace orchestrate {
namespace {

using State = ActionReport::State;

Digest digest_of_ingredients(const Ingredients& ingredients) {
  Strings fields;
  for (const auto& [label, value, file] : ingredients) {
    append(fields, {label, value});
  }
  return digest_of_fields(fields);
}

/// One past run of an action.
struct Record {
  Reads reads;
  Digest state_of_reads;
  std::string messages;
  Strings outputs;

  Strings encode() const {
    return {encode_record(reads.files), encode_record(reads.tested_names), state_of_reads, messages,
            encode_record(outputs)};
  }

  static Record decode(Strings fields) {
    fields.resize(5);
    const auto list = [&](size_t index) { return decode_record(fields[index]).value_or(Strings()); };
    return {{list(0), list(1)}, fields[2], fields[3], list(4)};
  }
};

void place(const fs::path& file, const fs::path& target) {
  fs::create_directories(target.parent_path());
  std::error_code error;
  link_or_copy(file, target, error);
  if (error) {
    throw fs::filesystem_error("cannot prepare a command's folder", target, error);
  }
}

class Executor {
public:
  Executor(const Graph& graph, Store& store, Observer& observer, const ExecuteOptions& options)
      : graph_(graph), store_(store), observer_(observer), options_(options), runner_(observer, graph, find_) {}

  Execution run() {
    const fs::path literals = store_.make_folder();
    for (const auto& [path, content] : graph_.literals) {
      const Artifact& artifact = result_.artifacts[path] = {digest_of(content), literals / digest_of(content)};
      os::write_file(artifact.file, content);
    }
    connect();
    {
      std::vector<std::jthread> workers;
      for (unsigned worker = 0; worker < std::min<size_t>(options_.jobs, graph_.actions.size()); ++worker) {
        workers.emplace_back([this, worker] { work(worker); });
      }
    }
    log::progress("");
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    return std::move(result_);
  }

private:
  struct Node {
    std::vector<size_t> dependents;
    size_t unfinished_inputs = 0;
    /// The cost of the longest chain that starts here.
    int priority = 0;
  };

  void connect() {
    nodes_.resize(graph_.actions.size());
    std::map<std::string, size_t> producers;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      result_.reports.push_back({graph_.actions[i].label});
      for (const auto& input : graph_.actions[i].prerequisites()) {
        if (const auto producer = producers.find(input); producer != producers.end()) {
          nodes_[producer->second].dependents.push_back(i);
          ++nodes_[i].unfinished_inputs;
        }
      }
      for (const auto& output : graph_.actions[i].outputs) {
        producers[output] = i;
      }
    }
    for (size_t i = nodes_.size(); i-- > 0;) {
      for (const size_t dependent : nodes_[i].dependents) {
        nodes_[i].priority = std::max(nodes_[i].priority, nodes_[dependent].priority);
      }
      nodes_[i].priority += graph_.actions[i].cost;
      if (nodes_[i].unfinished_inputs == 0) {
        ready_.emplace(nodes_[i].priority, i);
      }
    }
  }

  void work(unsigned worker) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return failure_ || !ready_.empty() || running_ == 0; });
      if (failure_ || ready_.empty()) {
        return;
      }
      const size_t index = ready_.top().second;
      ready_.pop();
      ++running_;
      ActionReport& report = result_.reports[index];
      std::exception_ptr failure;
      lock.unlock();
      try {
        report.worker = worker;
        report.start = std::chrono::steady_clock::now();
        perform(graph_.actions[index], report);
        report.end = std::chrono::steady_clock::now();
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      --running_;
      ++finished_;
      failure_ = failure_ ? failure_ : failure;
      for (const size_t dependent : report.state >= State::cached ? nodes_[index].dependents : std::vector<size_t>()) {
        if (--nodes_[dependent].unfinished_inputs == 0) {
          ready_.emplace(nodes_[dependent].priority, dependent);
        }
      }
      changed_.notify_all();
    }
  }

  Artifact find_input(const std::string& path) {
    Artifact artifact = find_(path);
    if (artifact.digest.empty()) {
      throw Error("cannot read {}; check that it exists and is readable", graph_.real_path(path));
    }
    return artifact;
  }

  /// The one traversal that both the key and `explain` come from.
  Ingredients ingredients_of(const Action& action) {
    Ingredients all = graph_.ingredients;
    all.insert(all.end(), action.ingredients.begin(), action.ingredients.end());
    if (!action.argv.empty()) {
      all.push_back({"arguments", display_command({action.argv.begin() + 1, action.argv.end()})});
    }
    for (const auto& input : action.inputs) {
      all.push_back({std::string(file_label) + input, find_input(input).digest});
    }
    all.push_back({"outputs", display_command(action.outputs)});
    return all;
  }

  void perform(const Action& action, ActionReport& report) {
    os::throw_if_interrupted();
    report.ingredients = ingredients_of(action);
    const Digest key = digest_of_ingredients(report.ingredients);
    if (restore(action, key, report)) {
      return;
    }
    report.state = State::stale;
    if (options_.dry_run) {
      return;
    }

    const Budget::Share share(budget_, action);
    // The slot comes first: holding a key while waiting for one could starve a build that has one.
    std::optional<os::Jobserver::Slot> slot;
    if (options_.jobserver) {
      slot.emplace(*options_.jobserver);
    }
    const os::Descriptor lock = store_.lock(key);
    if (restore(action, key, report)) {
      return;
    }
    log::progress(fmt::format("{} [{}/{}] {}", options_.title, finished_.load(), nodes_.size(), action.label));
    report.start = std::chrono::steady_clock::now();
    Record record = action.function ? call_function(action, share.threads()) : run_command(action, share.threads());
    report.observed = observe_reads(observer_, graph_, action, record.reads, find_);
    record.state_of_reads = digest_of_ingredients(report.observed);
    accept(action, key, record, report, State::executed);
  }

  bool restore(const Action& action, const Digest& key, ActionReport& report) {
    for (auto& fields : store_.records(key)) {
      const Record record = Record::decode(std::move(fields));
      report.observed = observe_reads(observer_, graph_, action, record.reads, find_);
      if (digest_of_ingredients(report.observed) == record.state_of_reads &&
          record.outputs.size() == action.outputs.size() &&
          std::ranges::all_of(record.outputs, [&](const Digest& output) { return store_.pin(output); })) {
        accept(action, key, record, report, State::cached);
        return true;
      }
    }
    return false;
  }

  void accept(const Action& action, const Digest& key, const Record& record, ActionReport& report, State state) {
    store_.save_record(key, record.encode());
    if (state == State::executed && !record.messages.empty()) {
      log::info(trim(graph_.with_real_paths(record.messages)));
    }
    report.reads = record.reads;
    report.state = state;
    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < action.outputs.size(); ++i) {
      result_.artifacts[action.outputs[i]] = {record.outputs[i], store_.pinned(record.outputs[i])};
    }
  }

  Record call_function(const Action& action, unsigned threads) {
    Files inputs;
    for (const auto& input : action.inputs) {
      const Artifact artifact = find_input(input);
      inputs[input] =
          (artifact.file.empty() ? observer_.read(graph_.real_path(input)) : os::read_file(artifact.file)).value();
    }
    const Files outputs = action.function(inputs, threads);
    Record record;
    for (const auto& output : action.outputs) {
      record.outputs.push_back(store_.add_bytes(outputs.at(output)));
    }
    return record;
  }

  Record run_command(const Action& action, unsigned threads) {
    const fs::path folder = store_.make_folder();
    for (const auto& [name, target] : graph_.mounts) {
      fs::create_directory_symlink(target, folder / name);
    }
    for (const auto& output : action.outputs) {
      fs::create_directories((folder / output).parent_path());
    }
    for (const auto& input : action.inputs) {
      if (const Artifact artifact = find_input(input); !artifact.file.empty()) {
        place(artifact.file, folder / input);
      }
    }
    for (const auto& [path, source] : action.offered) {
      const Artifact artifact = find_input(source);
      if (artifact.file.empty()) {
        fs::create_directories((folder / path).parent_path());
        fs::create_symlink(graph_.real_path(source), folder / path);
      } else {
        place(artifact.file, folder / path);
      }
    }
    auto [reads, messages] = runner_.run(action, folder, threads);
    Record record = {std::move(reads), {}, std::move(messages), {}};
    for (const auto& output : action.outputs) {
      if (!fs::is_regular_file(folder / output)) {
        throw Error("{} succeeded but did not write {}\n$ {}", action.label, output, display_command(action.argv));
      }
      record.outputs.push_back(store_.add_file(folder / output));
    }
    fs::remove_all(folder);
    return record;
  }

  const Graph& graph_;
  Store& store_;
  Observer& observer_;
  const ExecuteOptions& options_;
  const ArtifactFinder find_ = [this](const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return result_.find(path, graph_, observer_);
  };
  CommandRunner runner_;
  // Under make, each job has one token and so one thread.
  Budget budget_{options_.jobs, options_.memory_mib, !(options_.jobserver && options_.jobserver->offered())};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Node> nodes_;
  std::priority_queue<std::pair<int, size_t>> ready_;
  size_t running_ = 0;
  std::atomic<size_t> finished_ = 0;
  std::exception_ptr failure_;
  Execution result_;
};

} // namespace

Strings Execution::labels(ActionReport::State state) const {
  Strings found;
  for (const auto& report : reports) {
    if (report.state == state) {
      found.push_back(report.label);
    }
  }
  return found;
}

Artifact Execution::find(const std::string& path, const Graph& graph, Observer& observer) const {
  const auto made = artifacts.find(path);
  return made != artifacts.end() ? made->second : Artifact{observer.digest(graph.real_path(path)), {}};
}

Execution execute(const Graph& graph, Store& store, Observer& observer, const ExecuteOptions& options) {
  return Executor(graph, store, observer, options).run();
}

} // namespace orchestrate
