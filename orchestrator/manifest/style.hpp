#pragma once

#include "manifest/document.hpp"

namespace orchestrate {

/// The conventions of a library's Python module. docs/styles.md describes each.
enum class Style { pythonic, nvidia, classic };

/// `value` is that of the key `style`, or null.
Style read_style(const Node* value);

/// Puts a user's keys over a catalogue entry, which may be empty. Each first gains what its `in-style` table has for
/// the style that the two choose.
Node merge_in_style(Node entry, Node own);

} // namespace orchestrate
