#pragma once

#include "bindgen/propose/proposal.hpp"

namespace orchestrate {

/// Edits one library's tables in a manifest's text. It adds lines and comments lines out, and changes no other byte.
class RecipeText {
public:
  /// Starts the library's table at the end, if it has none.
  RecipeText(std::string manifest_text, std::string library);

  const std::string& text() const { return text_; }
  bool has_key(const std::string& key) const;

  /// Leaves out those whose keys the table has already.
  void add_keys(const propose::Entries& keys);
  void add_rules(const propose::Rules& rules);

  /// Comments out each rule that is marked as a guess and is for a declaration not among `declared`. Returns their
  /// keys.
  Strings retire_guesses(const Strings& declared);

private:
  Node table() const;
  /// An empty `section` is the library's table itself.
  void add(const std::string& section, const propose::Entries& entries);

  std::string text_;
  std::string library_;
};

} // namespace orchestrate
