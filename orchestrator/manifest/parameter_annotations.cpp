// Reads the keys of a function's rule that name its parameters.

#include "manifest/parameter_annotations.hpp"

#include "manifest/rule_values.hpp"

namespace orchestrate {
namespace {

/// Reads `key = { target = length, ... }`.
void read_targets_with_lengths(TableReader& reader, const std::string& key, ParameterAnnotation::Kind kind,
                               std::vector<ParameterAnnotation>& into) {
  for (const auto& entry : reader.entries(key)) {
    const WrittenLength length = read_length(entry);
    into.push_back({.kind = kind,
                    .target = entry.name,
                    .location = entry.location,
                    .length_parameter = length.holder,
                    .stated_length = length.number});
  }
}

/// Reads `count`, which is in items, or `size`, which is in bytes, and the keys that go with them.
void read_list_length(TableReader& reader, ParameterAnnotation& list) {
  list.length_parameter = reader.string("size");
  list.counts_bytes = !list.length_parameter.empty();
  if (const Node* count = reader.optional("count")) {
    list.length_parameter = count->string();
    list.counts_bytes = false;
  }
  list.written_parameter = reader.string("written");
  if (const Node* padding = reader.optional("padding")) {
    list.padding = read_number_or_name(*padding);
  }
}

ParameterAnnotation read_fill(const Node& entry) {
  ParameterAnnotation fill = {
      .kind = ParameterAnnotation::Kind::fill, .target = entry.name, .location = entry.location};
  TableReader reader(entry);
  read_list_length(reader, fill);
  if (const Node* capacity = reader.optional("capacity")) {
    fill.stated_length = capacity->integer(1, largest_stated_length);
  }
  fill.size_function = reader.string("size-call");
  fill.is_text = reader.boolean("text", false);
  reader.finish();
  if (fill.length_parameter.empty() && fill.stated_length == 0 && fill.size_function.empty()) {
    entry.location.fail("say how large the output is, with count, capacity or size-call");
  }
  return fill;
}

ParameterAnnotation read_callback(const Node& entry) {
  using enum CallbackLifetime;
  return {.kind = ParameterAnnotation::Kind::callback,
          .target = entry.name,
          .location = entry.location,
          .lifetime = read_keyword<CallbackLifetime>(entry, {{"call", call}, {"once", once}, {"forever", forever}})};
}

ParameterAnnotation read_attribute(const Node& table) {
  ParameterAnnotation attribute = {.kind = ParameterAnnotation::Kind::attribute, .location = table.location};
  TableReader reader(table);
  if (const Node* value = reader.required("value", "\"buf\"")) {
    attribute.target = value->string();
  }
  if (const Node* key = reader.required("key", "\"attr\"")) {
    attribute.key_parameter = key->string();
  }
  read_list_length(reader, attribute);
  attribute.counts_bytes = attribute.counts_bytes || attribute.length_parameter.empty();
  reader.finish();
  return attribute;
}

ParameterAnnotation read_place(const Node& entry) {
  using enum tables::Place;
  return {.kind = ParameterAnnotation::Kind::place,
          .target = entry.name,
          .location = entry.location,
          .place =
              read_keyword<tables::Place>(entry, {{"host", host}, {"device", device}, {"pointer-mode", pointer_mode}})};
}

ParameterAnnotation read_element(const Node& entry) {
  return {.kind = ParameterAnnotation::Kind::element,
          .target = entry.name,
          .location = entry.location,
          .element = entry.string()};
}

ParameterAnnotation read_outlives(const Node& entry) {
  return {.kind = ParameterAnnotation::Kind::outlives,
          .target = entry.name,
          .location = entry.location,
          .ending_function = entry.text == "true" ? "" : entry.string()};
}

} // namespace

std::vector<ParameterAnnotation> read_parameter_annotations(TableReader& reader) {
  using Kind = ParameterAnnotation::Kind;
  std::vector<ParameterAnnotation> annotations;
  read_targets(reader, "returns", Kind::returns, annotations);
  read_targets(reader, "may-return", Kind::may_return, annotations);
  read_targets(reader, "updates", Kind::updates, annotations);
  read_targets(reader, "reads", Kind::reads, annotations);
  read_targets(reader, "raw", Kind::raw, annotations);
  read_targets(reader, "kernel-arguments", Kind::kernel_arguments, annotations);
  read_targets_with_lengths(reader, "arrays", Kind::array, annotations);
  read_targets_with_lengths(reader, "buffers", Kind::buffer, annotations);
  read_targets_with_lengths(reader, "spare", Kind::spare, annotations);
  read_targets_with_lengths(reader, "views", Kind::view, annotations);
  for (const auto& entry : reader.entries("fills")) {
    annotations.push_back(read_fill(entry));
  }
  for (const auto& entry : reader.entries("callbacks")) {
    annotations.push_back(read_callback(entry));
  }
  if (const Node* attribute = reader.optional("attribute")) {
    annotations.push_back(read_attribute(*attribute));
  }
  read_targets(reader, "scalars", Kind::scalar, annotations);
  read_targets(reader, "nullable", Kind::nullable, annotations);
  read_targets(reader, "writes", Kind::writes, annotations);
  std::ranges::transform(reader.entries("places"), std::back_inserter(annotations), read_place);
  std::ranges::transform(reader.entries("elements"), std::back_inserter(annotations), read_element);
  std::ranges::transform(reader.entries("outlives"), std::back_inserter(annotations), read_outlives);
  return annotations;
}

} // namespace orchestrate
