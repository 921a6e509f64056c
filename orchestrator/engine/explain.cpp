#include "engine/explain.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

using Values = std::map<std::string, std::string>;
constexpr size_t fields_per_report = 5;

Values by_label(const Ingredients& ingredients) {
  Values values;
  for (const auto& [label, value, file] : ingredients) {
    values[label] += value;
  }
  return values;
}

std::string encode(const Ingredients& ingredients) {
  Strings fields;
  for (const auto& [label, value, file] : ingredients) {
    append(fields, {label, value});
  }
  return encode_record(fields);
}

Strings decode_list(const std::string& bytes) { return decode_record(bytes).value_or(Strings()); }

Values decode(const std::string& bytes) {
  const Strings fields = decode_list(bytes);
  Values values;
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    values[fields[i]] += fields[i + 1];
  }
  return values;
}

std::string describe_arguments(const std::string& before, const std::string& now) {
  const auto only_in = [](const std::string& these, const std::string& those) {
    Strings words = split_words(these);
    const Strings others = split_words(those);
    // The seed only mirrors the compiler's identity, which is reported by itself.
    std::erase_if(words,
                  [&](const auto& word) { return contains(others, word) || word.starts_with("-frandom-seed="); });
    return display_command(words);
  };
  const std::string added = only_in(now, before);
  const std::string removed = only_in(before, now);
  return "arguments changed" + (added.empty() ? "" : ", added " + added) +
         (removed.empty() ? "" : ", removed " + removed);
}

void compare(const Graph& graph, Values before, const Values& now, Strings& reasons) {
  const auto shown = [&](const std::string& label) {
    const size_t path = label.starts_with(file_label)    ? file_label.size()
                        : label.starts_with(rival_label) ? rival_label.size()
                                                         : label.size();
    return label.substr(0, path) + graph.real_path(label.substr(path));
  };
  for (const auto& [label, value] : now) {
    const auto old = before.extract(label);
    if (!old) {
      reasons.push_back(shown(label) + " is new");
    } else if (old.mapped() == value) {
      continue;
    } else if (label == "arguments") {
      reasons.push_back(describe_arguments(old.mapped(), value));
    } else if (is_digest(value) || is_digest(old.mapped())) {
      reasons.push_back(shown(label) + (value.empty() ? " is gone" : " changed"));
    } else {
      reasons.push_back(fmt::format("{} changed from '{}' to '{}'", label, old.mapped(), value));
    }
  }
  for (const auto& entry : before) {
    reasons.push_back(shown(entry.first) + " is gone");
  }
}

} // namespace

Strings save_reports(const Execution& execution) {
  Strings saved;
  for (const auto& report : execution.reports) {
    append(saved, {report.label, encode(report.ingredients), encode(report.observed), encode_record(report.reads.files),
                   encode_record(report.reads.tested_names)});
  }
  return saved;
}

std::vector<Explanation> explain(const Graph& graph, Observer& observer, const Execution& dry_run,
                                 const Strings& saved) {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i + fields_per_report <= saved.size(); i += fields_per_report) {
    positions[saved[i]] = i;
  }
  std::map<std::string, std::string> pending_outputs;
  std::vector<Explanation> explanations;
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    const Action& action = graph.actions[i];
    const ActionReport& report = dry_run.reports[i];
    if (report.state == ActionReport::State::cached) {
      continue;
    }
    Explanation explanation = {action.label, report.state == ActionReport::State::stale, {}};
    const auto last = positions.find(action.label);
    if (!explanation.will_run) {
      for (const auto& input : action.prerequisites()) {
        if (pending_outputs.contains(input)) {
          append_unique(explanation.reasons, "waits for " + pending_outputs[input]);
        }
      }
    } else if (last == positions.end()) {
      explanation.reasons = {"it has not been built here before"};
    } else {
      const std::string* const fields = &saved[last->second];
      compare(graph, decode(fields[1]), by_label(report.ingredients), explanation.reasons);
      compare(graph, decode(fields[2]),
              by_label(observe_reads(observer, graph, action, {decode_list(fields[3]), decode_list(fields[4])},
                                     [&](const std::string& path) { return dry_run.find(path, graph, observer); })),
              explanation.reasons);
      if (explanation.reasons.empty()) {
        explanation.reasons = {"its result is no longer in the store"};
      }
    }
    for (const auto& output : action.outputs) {
      pending_outputs[output] = action.label;
    }
    explanations.push_back(std::move(explanation));
  }
  return explanations;
}

} // namespace orchestrate
