#pragma once

#include "support/text.hpp"

#include <cstdint>

/// TOML as plain values that know where they were written, so that any mistake can be pointed at.
namespace orchestrate {

/// Where a value was written.
struct Location {
  /// A `guess` is on a line whose comment starts with that word.
  enum class Origin { user, guess, catalogue };

  std::string file;
  size_t line = 0;
  /// The dotted key.
  std::string key;
  Origin origin = Origin::user;

  /// "file:line: key: message".
  std::string describe(std::string_view message) const;
  /// Throws that as a UsageError.
  [[noreturn]] void fail(std::string_view message) const;
};

/// A TOML value that remembers its place. Tables keep the order in which they were written.
struct Node {
  /// `other` is a floating-point number, a date or a time.
  enum class Kind { table, array, string, integer, boolean, other };

  Kind kind = Kind::table;
  /// The key under which a table holds this value.
  std::string name;
  Location location;
  /// A scalar's value; integers are decimal, booleans "true" or "false".
  std::string text;
  std::vector<Node> children;

  const Node* find(std::string_view key) const;
  Strings keys() const;

  // Each of these fails, naming the place, when the value has another type.
  const std::string& string() const;
  const std::string& identifier() const;
  int64_t integer(int64_t least, int64_t most) const;
  bool boolean() const;
  /// A list of strings; one string counts as a list of one.
  Strings strings() const;
  const std::vector<Node>& entries() const;
  /// One of `choices`, by position.
  size_t choice(const Strings& choices) const;

  /// Lays `other` over this value: tables merge key by key, anything else is replaced.
  void override_with(const Node& other);

  /// Picks from each `{ 12 = ..., 13 = ... }` table and fills in `{cuda}`. A key that has no
  /// value for this major disappears.
  Node for_major(int major) const;

  /// The content without its places, as bytes that differ whenever it does. It is for digests.
  std::string canonical() const;
};

/// The items of a list. Any other value counts as a list of one, and null as an empty one.
std::vector<Node> items_of(const Node* value);

Node parse_toml(std::string_view text, const std::string& file);

/// Reads a table key by key, so that whatever is left over is a mistake.
class TableReader {
public:
  explicit TableReader(const Node& table);

  const Node* optional(const std::string& key);
  /// Fails at `finish`, so that a misspelt key is reported in preference.
  const Node* required(const std::string& key, std::string_view example);

  // For a key that is absent, each of these gives an empty value, or `fallback`.
  std::string string(const std::string& key);
  std::string identifier(const std::string& key);
  Strings strings(const std::string& key);
  bool boolean(const std::string& key, bool fallback);
  const std::vector<Node>& entries(const std::string& key);

  /// Fails if the table has a key that nothing asked for, or lacks a required one.
  void finish() const;

private:
  const Node& table_;
  /// The keys that were asked for.
  Strings known_;
  /// The message for the first required key that is absent.
  std::string missing_;
};

} // namespace orchestrate
