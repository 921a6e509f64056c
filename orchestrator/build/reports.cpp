#include "build/reports.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate {

std::string compile_commands(const Graph& graph, const fs::path& folder) {
  Strings entries;
  for (const auto& action : graph.actions) {
    if (action.source.empty()) {
      continue;
    }
    Strings arguments;
    for (size_t i = 0; i < action.argv.size(); ++i) {
      const std::string& word = action.argv[i];
      // Without outputs, running an entry cannot write into the build folder.
      if (word == "-MF" || word == "-o") {
        ++i;
      } else if (word != "-MD") {
        arguments.push_back(
            quote(word == "-c" && !action.source.ends_with(".cu") ? "-fsyntax-only" : graph.with_real_paths(word)));
      }
    }
    entries.push_back(fmt::format(R"( {{"directory": {}, "file": {}, "arguments": [{}]}})", quote(folder.string()),
                                  quote((folder / graph.real_path(action.source)).string()), join(arguments, ", ")));
  }
  return "[\n" + join(entries, ",\n") + "\n]\n";
}

void Trace::add(const std::string& name, const std::string& category, Time start, Time end, unsigned row) {
  const auto microseconds = [](auto duration) {
    return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
  };
  events_.push_back(fmt::format(R"({{"name": {}, "cat": {}, "ph": "X", "ts": {}, "dur": {}, "pid": 1, "tid": {}}})",
                                quote(name), quote(category), microseconds(start - origin_),
                                microseconds(end - origin_) - microseconds(start - origin_), row + 1));
}

void Trace::add(const Execution& execution, int major) {
  for (const auto& report : execution.reports) {
    add(fmt::format("cu{} {}", major, report.label),
        report.state == ActionReport::State::executed ? "executed" : "cached", report.start, report.end,
        report.worker + 1);
  }
}

std::string Trace::json() const { return "{\"traceEvents\": [\n" + join(events_, ",\n") + "\n]}\n"; }

} // namespace orchestrate
