// Writes the source of each class, constant and helper of a lowpp module, as `_styles.define` reads it. They are stored
// in the module's binary, so they have no spaces to spare.

#include "bindgen/emit/definitions.hpp"

#include "bindgen/emit/help.hpp"
#include "bindgen/emit/python_literals.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <span>

namespace orchestrate::emit {
namespace {

/// "1,2,": the inside of a tuple or a list, of any length.
std::string comma_terminated(const std::vector<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) {
    text += fmt::format("{},", number);
  }
  return text;
}

/// A class's help follows its line. It is read as a C string of UTF-8, and never as source.
std::string doc_lines(const std::string& help) {
  return "\n" + replace_all(valid_utf8(help), std::string_view("\0", 1), " ");
}

std::string enum_source(const surface::EnumClass& made, const surface::Module& module) {
  Strings members;
  Strings aliases;
  Strings value_types;
  for (const auto& member : made.members) {
    const std::string& value = member.facts->declaration->value;
    members.push_back(fmt::format("{} {}", member.name, value));
    for (const auto& alias : member.aliases) {
      aliases.push_back(fmt::format("{} {}", alias, value));
    }
    if (!member.value_type.empty()) {
      value_types.push_back(fmt::format("{} {}", value, member.value_type));
    }
  }
  append(members, aliases);
  const char* const kind = made.facts->is_flags && !module.is_classic() ? "flags" : "plain";
  return join({"enum", join(members, " "), kind, join(value_types, " ")}, "\t") + doc_lines(class_help(made));
}

/// The last item of a field's row, which its kind gives a meaning: the name of the field that holds an array's
/// length, a callback's description, or else the width of a bitfield.
std::string kind_argument(const surface::Field& shown, std::span<const surface::Field> siblings) {
  const model::Field& field = *shown.facts;
  const c::Type& type = *field.declaration->type;
  if (field.kind == model::Field::Kind::pointer_array || shown.is_list) {
    return field.length_field ? siblings[*field.length_field].name : "";
  }
  if (field.kind == model::Field::Kind::callback) {
    return model::is_callback_type(*type.inner) ? callback_description(*type.inner, CallbackLifetime::forever) : "";
  }
  return std::to_string(field.declaration->width_bits);
}

/// As `_fields.py` and each style's own fields know it.
std::string kind_of(const surface::Field& field) {
  using Kind = model::Field::Kind;
  const model::Field& facts = *field.facts;
  if (field.is_list) {
    return "list";
  }
  if (facts.kind == Kind::pointer && field.value.scalar == model::Scalar::string) {
    return "string";
  }
  if (facts.is_record_array) {
    return "record_array";
  }
  return field_kind_name(facts.kind);
}

/// Rows go into one string, which Python splits far sooner than it would compile as many tuples.
std::string field_row(const surface::Field& field, std::span<const surface::Field> siblings = {}) {
  const model::Field& facts = *field.facts;
  return fmt::format("{},{},{},{},{},{},{};", kind_of(field), field.name, facts.declaration->offset_bits,
                     scalar_name(field.value.scalar), field.value.class_name,
                     replace_all(comma_terminated(facts.shape), ",", " "), kind_argument(field, siblings));
}

std::string struct_source(const surface::StructClass& made) {
  const c::Record& declaration = *made.facts->declaration;
  std::string rows;
  for (const auto& field : made.fields) {
    rows += field_row(field, made.fields);
  }
  return fmt::format("struct\t{}\t{}\t{}\t{}\t{}{}", declaration.name, declaration.size, declaration.alignment, rows,
                     static_cast<int>(made.facts->number), doc_lines(class_help(made)));
}

std::string constant_source(const model::Constant& constant) {
  switch (constant.kind) {
  case c::Macro::Value::string:
    return fmt::format(R"(b{}.decode("utf-8","surrogateescape"))", quote_bytes(constant.value));
  // Python has no literal for `inf` or `nan`.
  case c::Macro::Value::floating: return fmt::format("float(\"{}\")", constant.value);
  default: return constant.value;
  }
}

void define_aliases(const Strings& aliases, const std::string& name, std::vector<Definition>& into) {
  for (const auto& alias : aliases) {
    into.push_back({.name = alias, .source = name});
  }
}

std::string exception_source(const surface::Exception& exception, const Recipe& recipe) {
  const std::string first_arguments =
      fmt::format(R"("A {} function failed. `status` holds its code.","{}")", recipe.name, exception.status.class_name);
  if (recipe.target && recipe.rules->status->type == StatusRule::cuda_type && exception.message_function.empty()) {
    return fmt::format(R"(make.cuda_exception({},{},"{}"))", first_arguments, quote(recipe.sonames.front()),
                       status_text_function);
  }
  std::string subclasses;
  for (const auto& [status, name] : exception.subclasses) {
    subclasses += fmt::format(R"({}:"{}",)", status->value, name);
  }
  const std::string& format = recipe.rules->status->format;
  const bool is_plain = subclasses.empty() && format.empty();
  return fmt::format(R"(make.exception({},"{}"{}))", first_arguments, exception.message_function,
                     is_plain ? "" : fmt::format(",{{{}}},{}", subclasses, quote(format)));
}

void define_exception(const surface::Exception& exception, const Recipe& recipe, std::vector<Definition>& into) {
  into.push_back({.name = exception.name, .source = exception_source(exception, recipe)});
  for (const auto& [status, name] : exception.subclasses) {
    into.push_back({.name = name, .source = fmt::format(R"(make.subclass("{}","{}"))", exception.name, status->name)});
  }
  if (!exception.check_function.empty()) {
    into.push_back({.name = exception.check_function,
                    .source = fmt::format("make.status_checker(\"{}\",[{}])", exception.name,
                                          comma_terminated(exception.facts->successes))});
  }
}

} // namespace

std::vector<Definition> definitions(const surface::Module& module) {
  std::vector<Definition> all;
  for (const auto& made : module.enums) {
    all.push_back({.name = made.name, .source = enum_source(made, module)});
    define_aliases(made.aliases, made.name, all);
    if (!made.dtype_function.empty()) {
      all.push_back({.name = made.dtype_function, .source = fmt::format("make.dtype_function(\"{}\")", made.name)});
    }
  }
  for (const auto& made : module.structs) {
    all.push_back({.name = made.name, .source = struct_source(made), .record = made.facts});
    define_aliases(made.aliases, made.name, all);
    if (!made.dtype_name.empty()) {
      all.push_back({.name = made.dtype_name, .source = fmt::format("make.dtype(\"{}\")", made.name)});
    }
  }
  for (const auto& made : module.handles) {
    all.push_back(
        {.name = made.name, .source = fmt::format(R"(make.handle("{}","{}"))", scalar_name(made.scalar), made.c_type)});
  }
  if (module.is_classic()) {
    all.push_back({.name = "sizeof", .source = "make.sizeof()"});
  }
  for (const auto& alias : module.aliases) {
    define_aliases({alias.name}, alias.target, all);
  }
  for (const auto& constant : module.constants) {
    all.push_back({.name = constant.name, .source = constant_source(*constant.facts)});
  }
  for (const auto& variable : module.variables) {
    if (!variable.facts->is_in_library()) {
      all.push_back({.name = variable.field.name,
                     .source = fmt::format(R"(make.value({},"{}"))", variable.facts->as_field->type->size,
                                           field_row(variable.field)),
                     .variable = variable.facts});
    }
  }
  if (module.exception) {
    define_exception(*module.exception, module.library.recipe, all);
  }
  return all;
}

std::string library_variables(const surface::Module& module) {
  std::string rows;
  for (const auto& variable : module.variables) {
    const model::Variable& facts = *variable.facts;
    if (facts.is_in_library()) {
      rows += fmt::format(R"(({},{},{},"{}","{}"),)", quote(facts.declaration->symbol), facts.declaration->type->size,
                          python_bool(facts.is_const), variable.field.name, field_row(variable.field));
    }
  }
  return rows;
}

} // namespace orchestrate::emit
