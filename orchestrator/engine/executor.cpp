// Hands a graph's actions to worker threads, each as soon as its inputs are made.

#include "engine/executor.hpp"

#include "engine/performer.hpp"
#include "engine/progress.hpp"
#include "engine/schedule.hpp"
#include "support/log.hpp"
#include "support/os/terminal.hpp"

#include <condition_variable>
#include <queue>
#include <thread>

namespace orchestrate {
namespace {

class WorkQueue {
public:
  WorkQueue(const Graph& graph, const Costs& costs, Performer& performer, const std::string& title)
      : graph_(graph), schedule_(graph), performer_(performer), progress_(graph, costs, title) {
    schedule_.prioritise([&](size_t index) { return costs.expected(graph.actions()[index]).time; });
    for (const Action& action : graph.actions()) {
      const size_t index = reports_.size();
      reports_.push_back({.label = action.label, .product = action.product});
      if (awaited_.emplace_back(schedule_.node(index).producer_count) == 0) {
        make_ready(index);
      }
    }
  }

  std::vector<ActionReport> run(unsigned jobs) {
    std::vector<std::jthread> workers;
    for (unsigned worker = 0; worker < std::min<size_t>(jobs, reports_.size()); ++worker) {
      workers.emplace_back([this, worker] { work(worker); });
    }
    show_progress_until_done();
    workers.clear(); // waits for them
    log::progress("");
    if (first_failure_) {
      std::rethrow_exception(first_failure_);
    }
    return std::move(reports_);
  }

private:
  void make_ready(size_t index) { ready_.emplace(schedule_.node(index).priority, index); }

  void show_progress_until_done() {
    if (os::terminal_width() == 0) {
      return;
    }
    const auto is_done = [&] { return running_ == 0 && (first_failure_ || ready_.empty()); };
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds(100), is_done)) {
      log::progress(progress_.line(Progress::Clock::now()));
    }
  }

  void work(unsigned worker) {
    std::unique_lock lock(mutex_);
    while (true) {
      // With nothing ready and nothing running, nothing ever will be ready.
      changed_.wait(lock, [&] { return first_failure_ || !ready_.empty() || running_ == 0; });
      if (first_failure_ || ready_.empty()) {
        return;
      }
      const size_t index = ready_.top().second;
      ready_.pop();
      ++running_;
      lock.unlock();
      const std::exception_ptr failure = attempt(index, worker);
      lock.lock();
      finish(index, failure);
    }
  }

  /// Runs without the lock. Only this thread touches the action's report until `finish`.
  std::exception_ptr attempt(size_t index, unsigned worker) {
    ActionReport& report = reports_[index];
    const auto announce = [&] {
      const std::scoped_lock lock(mutex_);
      progress_.start(index, Progress::Clock::now());
    };
    try {
      report.worker = worker;
      report.start = std::chrono::steady_clock::now();
      performer_.perform(graph_.actions()[index], report, announce);
      report.end = std::chrono::steady_clock::now();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void finish(size_t index, const std::exception_ptr& failure) {
    --running_;
    progress_.finish(index);
    if (!first_failure_) {
      first_failure_ = failure;
    }
    if (reports_[index].has_outputs()) {
      for (const size_t dependent : schedule_.node(index).dependents) {
        if (--awaited_[dependent] == 0) {
          make_ready(dependent);
        }
      }
    }
    changed_.notify_all();
  }

  const Graph& graph_;
  Schedule schedule_;
  Performer& performer_;
  std::vector<ActionReport> reports_;

  // The mutex guards all that follows.
  std::mutex mutex_;
  std::condition_variable changed_;
  Progress progress_;
  /// For each action, how many of its producers have yet to finish.
  std::vector<size_t> awaited_;
  /// Priority and index.
  std::priority_queue<std::pair<int, size_t>> ready_;
  size_t running_ = 0;
  std::exception_ptr first_failure_;
};

/// Literals become files like any output, so that commands and build folders need not tell them apart.
void write_literals(const Graph& graph, const fs::path& folder, Artifacts& artifacts) {
  for (const auto& [path, content] : graph.literals()) {
    const Digest digest = digest_of(content);
    os::write_file(folder / digest, content);
    artifacts.add(path, {.digest = digest, .file = folder / digest});
  }
}

} // namespace

Execution execute(const Graph& graph, Store& store, Observer& observer, const ExecuteOptions& options) {
  auto artifacts = std::make_unique<Artifacts>(observer);
  write_literals(graph, store.make_folder(), *artifacts);
  Costs costs(graph, store);
  Performer performer(graph, store, observer, *artifacts, costs, options);
  std::vector<ActionReport> reports = WorkQueue(graph, costs, performer, options.title).run(options.jobs);
  return {.reports = std::move(reports), .artifacts = std::move(artifacts)};
}

} // namespace orchestrate
