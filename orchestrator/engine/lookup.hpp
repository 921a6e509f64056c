#pragma once

#include "support/text.hpp"

namespace orchestrate {

/// One question that a command was seen to ask of the file system. Its answer is a part of the key.
struct Lookup {
  /// The letters of both enums are stored in records.
  enum class Kind : char {
    content = 'c',
    presence = 'p', ///< whether there is a file, a program or a folder
    target = 't',   ///< where its links lead
    listing = 'l',
  };
  enum class Place : char {
    spelled = 's',     ///< the path is as commands spell it
    search_path = 'p', ///< the path is relative to each folder of `Command::search_path`
  };

  Kind kind = Kind::content;
  Place place = Place::spelled;
  std::string path;

  auto operator<=>(const Lookup&) const = default;
};

struct Action;
struct Ingredient;
struct Surroundings;

/// The present answer.
Ingredient answer_lookup(const Surroundings& surroundings, const Action& action, const Lookup& lookup);

} // namespace orchestrate
