// Reads the keys of a library's table that speak of its functions, enums and structs.

#include "manifest/declaration_rules.hpp"

#include "manifest/rule_values.hpp"

namespace orchestrate {
namespace {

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

std::vector<Replacement> read_replacements(TableReader& reader, const std::string& key, const char* allowed_signs) {
  std::vector<Replacement> replacements;
  for (const auto& entry : reader.entries(key)) {
    const auto is_allowed = [&](char letter) {
      return is_identifier(std::string("_") + letter) ||
             std::string_view(allowed_signs).find(letter) != std::string::npos;
    };
    if (entry.string().empty() || !std::ranges::all_of(entry.text, is_allowed)) {
      entry.location.fail(fmt::format("expected letters, digits, underscores and any of \"{}\"", allowed_signs));
    }
    replacements.push_back({.pattern = entry.name, .text = entry.text, .location = entry.location});
  }
  return replacements;
}

std::vector<NewName> read_new_names(TableReader& reader, const std::string& key) {
  std::vector<NewName> names;
  for (const auto& entry : reader.entries(key)) {
    const Node name = {.kind = Node::Kind::string, .location = entry.location, .text = entry.name};
    names.push_back({.name = name.identifier(), .meaning = entry.string(), .location = entry.location});
  }
  return names;
}

std::string read_status_format(TableReader& reader) {
  const Node* const format = reader.optional("format");
  if (!format) {
    return {};
  }
  std::string rest = format->string();
  for (const char* field : {"{name}", "{code}", "{message}"}) {
    rest = replace_all(rest, field, "");
  }
  if (rest.find_first_of("{}") != std::string::npos) {
    format->location.fail("only {name}, {code} and {message} can stand in braces here");
  }
  return format->text;
}

void read_rule_heading(const Node& table, TableReader& reader, Rule& rule) {
  // A long pattern may be laid out over several lines.
  rule.pattern = join(split(table.name, " \n"), "");
  rule.location = table.location;
  rule.optional = reader.boolean("optional", false);
  rule.name = reader.identifier("name");
  rule.skip = reader.string("skip");
}

FunctionRule read_function_rule(const Node& table) {
  FunctionRule rule;
  TableReader reader(table);
  read_rule_heading(table, reader, rule);
  rule.annotations = read_parameter_annotations(reader);
  if (const Node* stream = reader.optional("stream")) {
    rule.has_stream = stream->kind != Node::Kind::boolean || stream->boolean();
    if (*rule.has_stream) {
      rule.annotations.push_back(
          {.kind = ParameterAnnotation::Kind::stream, .target = stream->string(), .location = stream->location});
    }
  }
  rule.renames = read_renames(reader);
  rule.release_gil = read_optional_boolean(reader, "release-gil");
  rule.raises = read_optional_boolean(reader, "raises");
  rule.negative_fails = read_optional_boolean(reader, "negative-fails");
  rule.allowed_statuses = reader.strings("allow");
  rule.is_private = read_optional_boolean(reader, "private");
  rule.cython_types = read_replacements(reader, "cython-types", " *(),[]{}");
  reader.finish();
  return rule;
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
    rule.value_types.push_back({.member_pattern = entry.name, .type = entry.string(), .location = entry.location});
  }
  rule.dtype_function = reader.identifier("dtype-function");
  rule.aliases = read_replacements(reader, "aliases", "*");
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
  read_targets(reader, "record-arrays", Kind::record_array, rule.annotations);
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
    rule.defaults.push_back({.field = entry.name, .value = read_number_or_name(entry)});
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
  status.too_small = reader.string("too-small");
  status.has_subclasses = reader.boolean("subclasses", false);
  status.format = read_status_format(reader);
  reader.finish();
  return status;
}

PointerModeRule read_pointer_mode_rule(const Node& table) {
  PointerModeRule rule = {.location = table.location};
  TableReader reader(table);
  if (const Node* function = reader.required("function", "\"widgetGetPointerMode\"")) {
    rule.function = function->string();
  }
  if (const Node* host = reader.required("host", "\"WIDGET_POINTER_MODE_HOST\"")) {
    rule.host = host->string();
  }
  reader.finish();
  return rule;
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

std::string fixed_start_of(const std::string& pattern) { return pattern.substr(0, pattern.find_first_of("*?[|")); }

std::string Replacement::applied_to(const std::string& matched) const {
  if (!text.ends_with('*')) {
    return text;
  }
  const std::string start = fixed_start_of(pattern);
  return text.substr(0, text.size() - 1) + matched.substr(matched.starts_with(start) ? start.size() : 0);
}

DeclarationRules read_declaration_rules(TableReader& reader) {
  DeclarationRules rules;
  for (const auto& word : reader.entries("words")) {
    if (word.name.empty()) {
      word.location.fail("the text to replace is empty");
    }
    rules.words.push_back({.from = word.name, .to = word.string()});
  }
  rules.keep_versions = reader.boolean("keep-versions", false);
  rules.aliases = read_new_names(reader, "aliases");
  rules.macro_enums = read_new_names(reader, "macro-enums");
  if (const Node* status = reader.optional("status")) {
    rules.status = read_status_rule(*status);
  }
  if (const Node* pointer_mode = reader.optional("pointer-mode")) {
    rules.pointer_mode = read_pointer_mode_rule(*pointer_mode);
  }
  rules.handles = reader.strings("handles");
  rules.addresses = reader.strings("addresses");
  if (const Node* infer = reader.optional("infer")) {
    rules.infer = read_inferences(*infer);
    rules.is_infer_checked = infer->location.origin == Location::Origin::catalogue;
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
