#pragma once

#include "manifest/document.hpp"

#include <orchestrate/tables.h>

/// What a function's rule says of its parameters. docs/manifest.md describes each key.
namespace orchestrate {

/// How long a library may keep a function pointer.
enum class CallbackLifetime { call, once, forever };

/// What a rule says of the parameters that a pattern names.
struct ParameterAnnotation {
  /// One for each key of a function's rule.
  enum class Kind {
    returns,
    may_return,
    updates,
    reads,
    spare,
    array,
    buffer,
    fill,
    view,
    attribute,
    callback,
    kernel_arguments,
    scalar,
    raw,
    nullable,
    // These add to what the others have said.
    place,
    element,
    outlives,
    writes,
    stream,
  };

  /// Whether it applies after all that replace, wherever its rule stands.
  bool only_adds() const { return kind > Kind::nullable; }

  Kind kind = Kind::raw;
  /// The pattern.
  std::string target;
  Location location;

  /// A pattern for the parameter that holds the length, or else a C expression for the length, or "".
  std::string length_parameter;
  /// The number of items, where the rule states it; otherwise 0.
  int64_t stated_length = 0;
  /// A pattern for the output that tells how much was written, or "".
  std::string written_parameter;

  /// Of a fill: the function that tells its length, or "". `{name}` stands for the filling function.
  std::string size_function;
  /// Of a fill: it holds characters that end at a NUL.
  bool is_text = false;

  /// Of an attribute: a pattern for the enum parameter that selects it.
  std::string key_parameter;
  /// Of an attribute or a fill: its length counts bytes, not items.
  bool counts_bytes = false;
  /// Of an attribute or a fill: the value of the unused items at its end, or "".
  std::string padding;

  tables::Place place = tables::Place::anywhere;
  /// The name of the elements' type, or a C expression for their `cudaDataType`.
  std::string element;
  /// The function that ends the use of memory that outlives the call, or "".
  std::string ending_function;

  /// Of a callback.
  CallbackLifetime lifetime = CallbackLifetime::forever;
};

/// Takes the keys that name parameters from a function's rule. They come in the order that they are applied.
std::vector<ParameterAnnotation> read_parameter_annotations(TableReader& reader);

} // namespace orchestrate
