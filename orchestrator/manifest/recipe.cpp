#include "manifest/recipe.hpp"

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

using Kind = Annotation::Kind;
using Annotations = std::vector<Annotation>;

constexpr int64_t largest_extent = int64_t{1} << 30;

StringPairs read_names(TableReader& reader, const std::string& key) {
  StringPairs names;
  for (const auto& entry : reader.entries(key)) {
    names.emplace_back(entry.name, entry.identifier());
  }
  return names;
}

std::optional<bool> read_flag(TableReader& reader, const std::string& key) {
  const Node* value = reader.optional(key);
  return value ? std::optional(value->boolean()) : std::nullopt;
}

void read_list(TableReader& reader, const std::string& key, Kind kind, Annotations& into) {
  if (const Node* list = reader.optional(key)) {
    for (const auto& target : list->strings()) {
      into.push_back({kind, target, list->location});
    }
  }
}

/// A length is a parameter's name, a number, or `true` when nothing states it.
void read_length(const Node& value, Annotation& annotation) {
  if (value.kind == Node::Kind::integer) {
    annotation.extent = value.integer(1, largest_extent);
  } else if (value.text != "true") {
    annotation.count = value.string();
  }
}

void read_lengths(TableReader& reader, const std::string& key, Kind kind, Annotations& into) {
  for (const auto& entry : reader.entries(key)) {
    read_length(entry, into.emplace_back(Annotation{kind, entry.name, entry.location}));
  }
}

Annotation read_fill(const Node& entry) {
  Annotation fill = {Kind::fill, entry.name, entry.location};
  TableReader reader(entry);
  fill.count = reader.string("count");
  if (const Node* capacity = reader.optional("capacity")) {
    fill.extent = capacity->integer(1, largest_extent);
  }
  fill.written = reader.string("written");
  fill.detail = reader.string("size-call");
  fill.text = reader.boolean("text", false);
  reader.finish();
  if (fill.count.empty() && fill.extent == 0 && fill.detail.empty()) {
    entry.location.fail("say how large the output is, with count, capacity or size-call");
  }
  return fill;
}

Annotation read_attribute(const Node& table) {
  TableReader reader(table);
  const Node* value = reader.required("value", "\"buf\"");
  const Node* key = reader.required("key", "\"attr\"");
  Annotation attribute = {Kind::attribute, value ? value->string() : "", table.location};
  attribute.detail = key ? key->string() : "";
  attribute.count = reader.string("size");
  if (const Node* count = reader.optional("count")) {
    attribute.count = count->string();
    attribute.counts_items = true;
  }
  attribute.written = reader.string("written");
  reader.finish();
  return attribute;
}

void read_common(const Node& table, TableReader& reader, Rule& rule) {
  rule.pattern = join(split(table.name, " \n"), "");
  rule.location = table.location;
  rule.optional = reader.boolean("optional", false);
  rule.name = reader.identifier("name");
  rule.skip = reader.string("skip");
}

FunctionRule read_function_rule(const Node& table) {
  FunctionRule rule;
  TableReader reader(table);
  read_common(table, reader, rule);
  read_list(reader, "returns", Kind::returns, rule.annotations);
  read_list(reader, "may-return", Kind::may_return, rule.annotations);
  read_list(reader, "updates", Kind::updates, rule.annotations);
  read_list(reader, "reads", Kind::reads, rule.annotations);
  read_list(reader, "raw", Kind::raw, rule.annotations);
  read_list(reader, "kernel-arguments", Kind::kernel_arguments, rule.annotations);
  read_lengths(reader, "arrays", Kind::array, rule.annotations);
  read_lengths(reader, "buffers", Kind::buffer, rule.annotations);
  read_lengths(reader, "spare", Kind::spare, rule.annotations);
  read_lengths(reader, "views", Kind::view, rule.annotations);
  for (const auto& entry : reader.entries("fills")) {
    rule.annotations.push_back(read_fill(entry));
  }
  for (const auto& entry : reader.entries("callbacks")) {
    entry.choice({"call", "once", "forever"});
    rule.annotations.push_back(
        {.kind = Kind::callback, .target = entry.name, .location = entry.location, .detail = entry.text});
  }
  if (const Node* attribute = reader.optional("attribute")) {
    rule.annotations.push_back(read_attribute(*attribute));
  }
  read_list(reader, "nullable", Kind::nullable, rule.annotations);
  rule.parameter_names = read_names(reader, "rename");
  rule.release_gil = read_flag(reader, "release-gil");
  rule.raises = read_flag(reader, "raises");
  rule.allowed_statuses = reader.strings("allow");
  reader.finish();
  return rule;
}

EnumRule read_enum_rule(const Node& table) {
  EnumRule rule;
  TableReader reader(table);
  read_common(table, reader, rule);
  if (const Node* prefix = reader.optional("prefix")) {
    rule.prefixes = prefix->strings();
  }
  rule.member_names = read_names(reader, "rename");
  rule.flags = read_flag(reader, "flags");
  for (const auto& entry : reader.entries("value-types")) {
    Node element = entry;
    element.text = replace_all(entry.text, "[]", "");
    element.choice(attribute_type_names());
    rule.value_types.emplace_back(entry.name, entry.text);
  }
  rule.dtype_function = reader.identifier("dtype-function");
  reader.finish();
  return rule;
}

StructRule read_struct_rule(const Node& table) {
  StructRule rule;
  TableReader reader(table);
  read_common(table, reader, rule);
  read_list(reader, "binary", Kind::binary, rule.annotations);
  read_list(reader, "flexible", Kind::flexible, rule.annotations);
  read_list(reader, "kernel-arguments", Kind::kernel_arguments, rule.annotations);
  read_lengths(reader, "arrays", Kind::array, rule.annotations);
  rule.field_names = read_names(reader, "rename");
  rule.initializer = reader.identifier("initializer");
  for (const auto& entry : reader.entries("defaults")) {
    rule.defaults.emplace_back(entry.name, entry.kind == Node::Kind::integer ? entry.text : entry.string());
  }
  reader.finish();
  return rule;
}

StatusRecipe read_status(const Node& table) {
  TableReader reader(table);
  const Node* type = reader.required("type", "\"widgetStatus_t\"");
  StatusRecipe status = {table.location,           type ? type->string() : "",     reader.string("field"),
                         reader.string("message"), reader.identifier("exception"), reader.strings("success")};
  reader.finish();
  return status;
}

/// Reads `key = { first = "...", second = "..." }`.
void read_pair(TableReader& parent, const std::string& key, const std::string& first_key, std::string& first,
               const std::string& second_key, std::string& second) {
  if (const Node* table = parent.optional(key)) {
    TableReader reader(*table);
    const Node* first_value = reader.required(first_key, "\"...\"");
    const Node* second_value = reader.required(second_key, "\"...\"");
    reader.finish();
    first = first_value->string();
    second = second_value->string();
  }
}

void read_headers(TableReader& reader, Recipe& recipe) {
  if (const Node* headers = reader.required("headers", fmt::format("[\"{}.h\"]", recipe.name))) {
    recipe.headers = headers->strings();
    if (recipe.headers.empty() || join(recipe.headers, "").find_first_of("\"\\\r\n") != std::string::npos) {
      headers->location.fail("name at least one header, with / between folders and no quote or line break");
    }
  }
  recipe.toolkit_headers = reader.strings("toolkit-headers");
  recipe.declared_in = reader.strings("declared-in");
  recipe.include_dirs = reader.strings("include-dirs");
  if (const Node* defines = reader.optional("defines")) {
    recipe.defines = defines->strings();
    for (const auto& define : recipe.defines) {
      if (!is_identifier(define.substr(0, define.find('='))) || define.find_first_of("\r\n") != std::string::npos ||
          define.ends_with('\\')) {
        defines->location.fail(quote(define) + " is not NAME or NAME=value on one line");
      }
    }
  }
}

void read_loading(TableReader& reader, Recipe& recipe) {
  if (const Node* soname =
          reader.required("soname", fmt::format("\"lib{}.so.1\", with a value for each CUDA major", recipe.name))) {
    recipe.sonames = soname->strings();
    if (recipe.sonames.empty() || contains(recipe.sonames, "") ||
        join(recipe.sonames, "").find('/') != std::string::npos) {
      soname->location.fail("expected a file name with no folder; to ship a file from the project, add `bundle`");
    }
  }
  recipe.bundle = reader.string("bundle");
  recipe.preload = reader.strings("preload");
  recipe.from_driver = reader.boolean("from-driver", false);
  recipe.soname_hides_major = reader.boolean("soname-hides-major", false);
  recipe.wheel_folder = reader.string("wheel-folder");
  recipe.supported_version_function = reader.identifier("supported-version-function");
  for (const Node& major : items_of(reader.optional("known-majors"))) {
    recipe.known_majors.push_back(static_cast<int>(major.integer(12, 99)));
  }
  recipe.symbols = reader.strings("symbols");
  read_pair(reader, "proc-address", "function", recipe.proc_address_function, "typedefs", recipe.proc_address_typedefs);
  read_pair(reader, "variant", "define", recipe.variant_define, "variable", recipe.variant_variable);
  if (const Node* packages = reader.optional("packages")) {
    TableReader sources(*packages);
    recipe.conda_packages = sources.strings("conda");
    recipe.pip_packages = sources.strings("pip");
    sources.finish();
    for (const auto* list : {&recipe.conda_packages, &recipe.pip_packages}) {
      if (matches_any({"-*|*\n-*"}, join(*list, "\n"))) {
        packages->location.fail("a package name cannot start with a dash");
      }
    }
  }
}

} // namespace

const Strings& attribute_type_names() {
  static const Strings names = {"bool",   "int8",  "uint8",  "int16",   "uint16",  "int32",
                                "uint32", "int64", "uint64", "float32", "float64", "intp"};
  return names;
}

std::string Recipe::link_name() const {
  constexpr std::string_view prefix = "lib";
  const std::string& soname = sonames.front();
  const size_t ending = soname.find(".so");
  if (!soname.starts_with(prefix) || ending == std::string::npos) {
    return {};
  }
  return soname.substr(prefix.size(), ending - prefix.size());
}

Recipe read_recipe(const Node& table) {
  Recipe recipe;
  recipe.name = table.name;
  recipe.location = table.location;
  recipe.fingerprint = digest_of(table.canonical());
  TableReader reader(table);
  reader.optional("catalogue");
  reader.optional("cuda");
  read_headers(reader, recipe);
  read_loading(reader, recipe);
  recipe.prefixes = reader.strings("prefix");
  for (const auto& word : reader.entries("words")) {
    if (word.name.empty()) {
      word.location.fail("the text to replace is empty");
    }
    recipe.words.emplace_back(word.name, word.string());
  }
  recipe.keep_versions = reader.boolean("keep-versions", false);
  if (const Node* status = reader.optional("status")) {
    recipe.status = read_status(*status);
  }
  recipe.handles = reader.strings("handles");
  recipe.addresses = reader.strings("addresses");
  if (const Node* infer = reader.optional("infer")) {
    recipe.infer = infer->strings();
    for (const auto& item : items_of(infer)) {
      item.choice({"handles", "enums", "sizes", "numbers", "strings", "structs"});
    }
  }
  if (const Node* constants = reader.optional("constants")) {
    recipe.constants = constants->strings();
  }
  for (const auto& entry : reader.entries("function")) {
    recipe.functions.push_back(read_function_rule(entry));
  }
  for (const auto& entry : reader.entries("enum")) {
    recipe.enums.push_back(read_enum_rule(entry));
  }
  for (const auto& entry : reader.entries("struct")) {
    recipe.structs.push_back(read_struct_rule(entry));
  }
  reader.finish();
  return recipe;
}

} // namespace orchestrate
