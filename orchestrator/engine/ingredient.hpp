#pragma once

#include "support/digest.hpp"

namespace orchestrate {

/// One part of a key. `explain` reports those whose values changed, so a key and its explanation cannot disagree.
struct Ingredient {
  /// The letters are saved with the reports of a build.
  enum class Kind : char {
    setting = 's',         ///< anything that a rule knows to matter; its name is a phrase for people
    program = 'p',         ///< the content of a program or library that runs
    variable = 'v',        ///< an environment variable
    arguments = 'a',       ///< a command's arguments, as `display_command` joins them
    file = 'f',            ///< the content of a file that is read
    same_named_file = 'n', ///< a file that was not read, but that a search could find in the place of one that was
    presence = 'e',        ///< what a path that was asked about is, if anything
    link_target = 't',     ///< where a path's links lead
    listing = 'l',         ///< the names in a folder
  };

  Kind kind = Kind::setting;
  /// For a file or folder, its path as commands spell it.
  std::string name;
  std::string value;
  /// Where a program really is. It must not change while the action runs.
  std::string program_path;

  static Ingredient setting(std::string name, std::string value);
  static Ingredient variable(std::string name, std::string value);
  /// Only the file's name and content enter a key, not its folder.
  static Ingredient program(const std::string& path, Digest content);

  bool is_same_as(const Ingredient& other) const {
    return kind == other.kind && name == other.name && value == other.value;
  }
};

using Ingredients = std::vector<Ingredient>;

/// Does nothing if the list has the same ingredient already.
void add_once(Ingredients& ingredients, Ingredient added);

/// Three fields for each ingredient: its kind, name and value.
Strings to_fields(const Ingredients& ingredients);
Ingredients ingredients_from_fields(const Strings& fields);
Digest digest_of_ingredients(const Ingredients& ingredients);

} // namespace orchestrate
