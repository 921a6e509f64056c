#pragma once

#include "manifest/document.hpp"

/// The kinds of value that rules for functions, enums and structs have in common.
namespace orchestrate {

inline constexpr int64_t largest_stated_length = int64_t{1} << 30;

template <typename Meaning> struct Keyword {
  const char* text;
  Meaning meaning;
};

template <typename Meaning> Meaning read_keyword(const Node& value, const std::vector<Keyword<Meaning>>& keywords) {
  Strings texts;
  for (const auto& keyword : keywords) {
    texts.emplace_back(keyword.text);
  }
  return keywords[value.choice(texts)].meaning;
}

/// Reads `key = ["target", ...]`.
template <typename Annotation>
void read_targets(TableReader& reader, const std::string& key, typename Annotation::Kind kind,
                  std::vector<Annotation>& into) {
  if (const Node* list = reader.optional(key)) {
    for (const auto& target : list->strings()) {
      into.push_back({.kind = kind, .target = target, .location = list->location});
    }
  }
}

/// At most one of the two is set. `true` in the manifest sets neither.
struct WrittenLength {
  std::string holder;
  int64_t number = 0;
};

inline WrittenLength read_length(const Node& value) {
  if (value.kind == Node::Kind::integer) {
    return {.number = value.integer(1, largest_stated_length)};
  }
  if (value.text == "true") {
    return {};
  }
  return {.holder = value.string()};
}

/// A number, or the name of a macro or an enumerator.
inline std::string read_number_or_name(const Node& value) {
  return value.kind == Node::Kind::integer ? value.text : value.string();
}

} // namespace orchestrate
