#pragma once

#include "build/workspace.hpp"

#include <nlohmann/json.hpp>

#include <optional>

/// What `coverage` reports: how far each declaration of a library is bound.
namespace orchestrate {

struct CoveredDeclaration {
  /// A function is raw if one of its pointers is passed with no rule that says what it is for.
  enum class Status { pythonic, raw, skipped };

  /// The word to show for it, such as "function" or "struct".
  std::string kind;
  std::string c_name;
  /// Nothing if it is skipped.
  std::optional<std::string> python_name = {};
  Status status = Status::pythonic;
  /// Why it is skipped or raw, and which of its parameters were inferred or guessed.
  std::string reason = {};
  /// It rests on a user's `infer`, or on a rule that is marked as a guess.
  bool is_guess = false;
  /// The real library is on this machine, and lacks it.
  bool is_unexported = false;
  /// Any of these, or raw or skipped, and no macro: most macros are not meant to be bound.
  bool needs_attention = false;
};

/// One library on one major.
struct Coverage { // NOLINT(bugprone-exception-escape): moving a json value does not throw
  struct FunctionCounts {
    int pythonic = 0;
    int raw = 0;
    int skipped = 0;
    // These count some of the Pythonic and raw ones again.
    int guessed = 0;
    int checked = 0;
    int unexported = 0;
  };

  std::string library;
  int major = 0;
  FunctionCounts functions = {};
  /// How many declarations are skipped, by kind.
  std::map<std::string, int> left_out = {};
  /// The real library, if it was found.
  std::optional<fs::path> file = {};
  std::vector<CoveredDeclaration> declarations = {};
  /// Optional rules that fit nothing in this version of the library.
  Strings unused_rules = {};
  /// What all of this was read from; see `describe_libraries`.
  nlohmann::json description = {};
};

Coverage classify_declarations(const std::string& library, int major, const nlohmann::json& description,
                               const std::optional<fs::path>& file = {});

/// The named libraries, or all, on each chosen major; sorted by major and then by name. Nothing is compiled.
std::vector<Coverage> measure_coverage(const BuildOptions& options, const Strings& libraries);

} // namespace orchestrate
