// Reads the keys of a library's table that speak of its functions, enums and structs.

#include "manifest/declaration_rules.hpp"

#include <orchestrate/tables.h>

namespace orchestrate {
namespace {

constexpr int64_t largest_stated_length = int64_t{1} << 30;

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

std::optional<bool> read_optional_boolean(TableReader& reader, const std::string& key) {
  if (const Node* value = reader.optional(key)) {
    return value->boolean();
  }
  return std::nullopt;
}

std::vector<Rename> read_renames(TableReader& reader) {
  std::vector<Rename> renames;
  for (const auto& entry : reader.entries("rename")) {
    renames.push_back({.c_name = entry.name, .name = entry.identifier()});
  }
  return renames;
}

void read_rule_heading(const Node& table, TableReader& reader, Rule& rule) {
  // A long pattern may be laid out over several lines.
  rule.pattern = join(split(table.name, " \n"), "");
  rule.location = table.location;
  rule.optional = reader.boolean("optional", false);
  rule.name = reader.identifier("name");
  rule.skip = reader.string("skip");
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

WrittenLength read_length(const Node& value) {
  if (value.kind == Node::Kind::integer) {
    return {.number = value.integer(1, largest_stated_length)};
  }
  if (value.text == "true") {
    return {};
  }
  return {.holder = value.string()};
}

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

ParameterAnnotation read_fill(const Node& entry) {
  ParameterAnnotation fill = {
      .kind = ParameterAnnotation::Kind::fill, .target = entry.name, .location = entry.location};
  TableReader reader(entry);
  fill.length_parameter = reader.string("count");
  if (const Node* capacity = reader.optional("capacity")) {
    fill.stated_length = capacity->integer(1, largest_stated_length);
  }
  fill.written_parameter = reader.string("written");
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
  attribute.length_parameter = reader.string("size");
  if (const Node* count = reader.optional("count")) {
    attribute.length_parameter = count->string();
    attribute.counts_items = true;
  }
  attribute.written_parameter = reader.string("written");
  reader.finish();
  return attribute;
}

/// In the order that they are applied: `spare` and `nullable` add to what an earlier one has said.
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
  read_targets(reader, "nullable", Kind::nullable, annotations);
  return annotations;
}

FunctionRule read_function_rule(const Node& table) {
  FunctionRule rule;
  TableReader reader(table);
  read_rule_heading(table, reader, rule);
  rule.annotations = read_parameter_annotations(reader);
  rule.renames = read_renames(reader);
  rule.release_gil = read_optional_boolean(reader, "release-gil");
  rule.raises = read_optional_boolean(reader, "raises");
  rule.allowed_statuses = reader.strings("allow");
  reader.finish();
  return rule;
}

/// An attribute is a number or an address.
Strings attribute_type_names() {
  using tables::Scalar;
  Strings names;
  const auto offer = [&](Scalar scalar, const char* name) {
    if (scalar != Scalar::none && scalar != Scalar::string && scalar != Scalar::record) {
      names.emplace_back(name);
    }
  };
#define ORCHESTRATE_OFFER(enumerator, name, format) offer(Scalar::enumerator, name);
  ORCHESTRATE_SCALARS(ORCHESTRATE_OFFER)
#undef ORCHESTRATE_OFFER
  return names;
}

ValueType read_value_type(const Node& entry) {
  static const Strings type_names = attribute_type_names();
  Node element = entry;
  element.text = replace_all(entry.text, "[]", "");
  element.choice(type_names);
  return {.member_pattern = entry.name, .type = entry.text};
}

EnumRule read_enum_rule(const Node& table) {
  EnumRule rule;
  TableReader reader(table);
  read_rule_heading(table, reader, rule);
  if (const Node* prefix = reader.optional("prefix")) {
    rule.prefixes = prefix->strings();
  }
  rule.renames = read_renames(reader);
  rule.flags = read_optional_boolean(reader, "flags");
  for (const auto& entry : reader.entries("value-types")) {
    rule.value_types.push_back(read_value_type(entry));
  }
  rule.dtype_function = reader.identifier("dtype-function");
  reader.finish();
  return rule;
}

StructRule read_struct_rule(const Node& table) {
  using Kind = FieldAnnotation::Kind;
  StructRule rule;
  TableReader reader(table);
  read_rule_heading(table, reader, rule);
  read_targets(reader, "binary", Kind::binary, rule.annotations);
  read_targets(reader, "flexible", Kind::flexible, rule.annotations);
  read_targets(reader, "kernel-arguments", Kind::kernel_arguments, rule.annotations);
  for (const auto& entry : reader.entries("arrays")) {
    rule.annotations.push_back({.kind = Kind::array,
                                .target = entry.name,
                                .location = entry.location,
                                .length_field = read_length(entry).holder});
  }
  rule.renames = read_renames(reader);
  rule.initializer = reader.identifier("initializer");
  for (const auto& entry : reader.entries("defaults")) {
    rule.defaults.push_back(
        {.field = entry.name, .value = entry.kind == Node::Kind::integer ? entry.text : entry.string()});
  }
  reader.finish();
  return rule;
}

StatusRule read_status_rule(const Node& table) {
  StatusRule status = {.location = table.location};
  TableReader reader(table);
  if (const Node* type = reader.required("type", "\"widgetStatus_t\"")) {
    status.type = type->string();
  }
  status.field = reader.string("field");
  status.message = reader.string("message");
  status.exception = reader.identifier("exception");
  status.success = reader.strings("success");
  reader.finish();
  return status;
}

std::vector<Inference> read_inferences(const Node& list) {
  using enum Inference;
  // A value of the wrong type is reported as such, and not as a wrong word.
  list.strings();
  std::vector<Inference> inferences;
  for (const auto& item : items_of(&list)) {
    inferences.push_back(read_keyword<Inference>(item, {{"handles", handles},
                                                        {"enums", enums},
                                                        {"sizes", sizes},
                                                        {"numbers", numbers},
                                                        {"strings", strings},
                                                        {"structs", structs}}));
  }
  return inferences;
}

} // namespace

DeclarationRules read_declaration_rules(TableReader& reader) {
  DeclarationRules rules;
  for (const auto& word : reader.entries("words")) {
    if (word.name.empty()) {
      word.location.fail("the text to replace is empty");
    }
    rules.words.push_back({.from = word.name, .to = word.string()});
  }
  rules.keep_versions = reader.boolean("keep-versions", false);
  if (const Node* status = reader.optional("status")) {
    rules.status = read_status_rule(*status);
  }
  rules.handles = reader.strings("handles");
  rules.addresses = reader.strings("addresses");
  if (const Node* infer = reader.optional("infer")) {
    rules.infer = read_inferences(*infer);
  }
  if (const Node* constants = reader.optional("constants")) {
    rules.constants = constants->strings();
  }
  for (const auto& entry : reader.entries("function")) {
    rules.functions.push_back(read_function_rule(entry));
  }
  for (const auto& entry : reader.entries("enum")) {
    rules.enums.push_back(read_enum_rule(entry));
  }
  for (const auto& entry : reader.entries("struct")) {
    rules.structs.push_back(read_struct_rule(entry));
  }
  return rules;
}

} // namespace orchestrate
