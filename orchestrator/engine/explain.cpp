// Turns the differences between two lists of ingredients into sentences.

#include "engine/explain.hpp"

#include "engine/execution.hpp"
#include "engine/field_reader.hpp"
#include "engine/schedule.hpp"

namespace orchestrate {
namespace {

constexpr const char* stopgap_word = "stopgap";

struct SavedReport {
  Ingredients ingredients;
  Ingredients state_of_reads;
  Reads reads;
  bool was_kept = true;
};

/// By label. This reads what `save_reports` wrote.
std::map<std::string, SavedReport> load_reports(const Strings& saved) {
  std::map<std::string, SavedReport> reports;
  for (FieldReader reader(saved); !reader.at_end();) {
    SavedReport& report = reports[reader.text()];
    report.ingredients = ingredients_from_fields(reader.list());
    report.state_of_reads = ingredients_from_fields(reader.list());
    report.reads = Reads::from_field(reader.list());
    report.was_kept = reader.text() != stopgap_word;
  }
  return reports;
}

std::string name_for_people(const Graph& graph, const Ingredient& ingredient) {
  switch (ingredient.kind) {
  case Ingredient::Kind::setting: break;
  case Ingredient::Kind::program: return "program " + ingredient.name;
  case Ingredient::Kind::variable: return "variable " + ingredient.name;
  case Ingredient::Kind::arguments: return "arguments";
  case Ingredient::Kind::file: return "file " + graph.shown_path(ingredient.name);
  case Ingredient::Kind::same_named_file: return "same-named file " + graph.shown_path(ingredient.name);
  case Ingredient::Kind::presence: return "path " + graph.shown_path(ingredient.name);
  case Ingredient::Kind::link_target: return "the target of " + graph.shown_path(ingredient.name);
  case Ingredient::Kind::listing: return "folder " + graph.shown_path(ingredient.name);
  }
  return ingredient.name;
}

/// Two ingredients can go by one name, as two programs in different folders do. Their values are then joined.
std::map<std::string, Ingredient> by_name(const Graph& graph, const Ingredients& ingredients) {
  std::map<std::string, Ingredient> named;
  for (const Ingredient& ingredient : ingredients) {
    if (const auto [entry, is_new] = named.try_emplace(name_for_people(graph, ingredient), ingredient); !is_new) {
      entry->second.value += ingredient.value;
    }
  }
  return named;
}

std::string arguments_only_in(const std::string& these, const std::string& those) {
  Strings words = split_words(these);
  const Strings others = split_words(those);
  std::erase_if(words, [&](const std::string& word) { return contains(others, word); });
  return display_command(words);
}

std::string describe_change(const std::string& name, const Ingredient& before, const Ingredient& now) {
  if (now.kind == Ingredient::Kind::arguments) {
    std::string reason = "arguments changed";
    if (const std::string added = arguments_only_in(now.value, before.value); !added.empty()) {
      reason += ", added " + added;
    }
    if (const std::string removed = arguments_only_in(before.value, now.value); !removed.empty()) {
      reason += ", removed " + removed;
    }
    return reason;
  }
  if (now.kind == Ingredient::Kind::presence && (before.value.empty() || now.value.empty())) {
    return name + (now.value.empty() ? " is gone" : " is new");
  }
  // A digest would tell people nothing.
  if (now.kind == Ingredient::Kind::program || is_digest(now.value) || is_digest(before.value)) {
    return name + (now.value.empty() ? " is gone" : " changed");
  }
  return fmt::format("{} changed from '{}' to '{}'", name, before.value, now.value);
}

Strings differences(const Graph& graph, const Ingredients& before, const Ingredients& now) {
  Strings reasons;
  std::map<std::string, Ingredient> unmatched = by_name(graph, before);
  for (const auto& [name, ingredient] : by_name(graph, now)) {
    const auto old = unmatched.extract(name);
    if (!old) {
      reasons.push_back(name + " is new");
    } else if (old.mapped().value != ingredient.value) {
      reasons.push_back(describe_change(name, old.mapped(), ingredient));
    }
  }
  for (const auto& [name, ingredient] : unmatched) {
    reasons.push_back(name + " is gone");
  }
  return reasons;
}

Strings why_waiting(const Graph& graph, const Action& action, const Execution& dry_run) {
  Strings reasons;
  for (const Input* input : action.prerequisites()) {
    const auto producer = graph.producer_of(input->text());
    if (producer && !dry_run.reports[*producer].has_outputs()) {
      append_unique(reasons, "waits for " + dry_run.reports[*producer].label);
    }
  }
  return reasons;
}

Strings why_stale(const Surroundings& surroundings, const Action& action, const ActionReport& report,
                  const SavedReport& last) {
  Strings reasons = differences(surroundings.graph, last.ingredients, report.ingredients);
  append(reasons,
         differences(surroundings.graph, last.state_of_reads, observe_reads(surroundings, action, last.reads)));
  if (reasons.empty()) {
    return {last.was_kept ? "its result is no longer in the store" : "its last result was a stopgap, and was not kept"};
  }
  return reasons;
}

} // namespace

Strings save_reports(const Execution& execution) {
  Strings saved;
  for (const ActionReport& report : execution.reports) {
    append(saved,
           {report.label, encode_record(to_fields(report.ingredients)), encode_record(to_fields(report.state_of_reads)),
            report.reads.to_field(), report.state == ActionReport::State::stopgap ? stopgap_word : ""});
  }
  return saved;
}

std::vector<Explanation> explain(const Graph& graph, Observer& observer, const Execution& dry_run,
                                 const Strings& saved) {
  const Surroundings surroundings = {.graph = graph, .observer = observer, .artifacts = *dry_run.artifacts};
  const std::map<std::string, SavedReport> last_reports = load_reports(saved);
  const Schedule schedule(graph);
  std::vector<Explanation> explanations;
  for (const size_t index : schedule.order()) {
    const Action& action = graph.actions()[index];
    const ActionReport& report = dry_run.reports[index];
    if (report.has_outputs()) {
      continue;
    }
    Explanation explanation = {.action = action.label, .will_run = report.state == ActionReport::State::stale};
    if (!explanation.will_run) {
      explanation.reasons = why_waiting(graph, action, dry_run);
    } else if (const auto last = last_reports.find(action.label); last != last_reports.end()) {
      explanation.reasons = why_stale(surroundings, action, report, last->second);
    } else {
      explanation.reasons = {"it has not been built here before"};
    }
    explanations.push_back(std::move(explanation));
  }
  return explanations;
}

} // namespace orchestrate
