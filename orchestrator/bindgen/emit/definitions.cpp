#include "bindgen/emit/definitions.hpp"

#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/python.hpp"
#include "bindgen/surface/parameters.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <array>

namespace orchestrate::emit {
namespace {

using FieldKind = model::Field::Kind;

std::string class_doc(const model::Doc& doc, const c::Declaration& declaration) {
  return quote(trim(fmt::format("{}\n\nC: {}", doc.brief, declaration.name)));
}

std::string enum_source(const model::Enum& made) {
  Strings members;
  Strings value_types;
  for (const auto& member : made.members) {
    members.push_back(fmt::format("\"{}\":{}", member.name, member.value));
    if (!member.value_type.empty()) {
      value_types.push_back(fmt::format("{}:\"{}\"", member.value, member.value_type));
    }
  }
  return fmt::format("make.enum({},{{{}}},{},{{{}}})", class_doc(made.doc, made.declaration), join(members, ","),
                     python_bool(made.is_flags), join(value_types, ","));
}

std::string field_source(const model::Field& field) {
  const bool is_string = field.kind == FieldKind::pointer && field.value.scalar == model::Scalar::string;
  std::string detail = std::to_string(field.declaration.width_bits);
  if (field.kind == FieldKind::pointer_array) {
    detail = quote(field.count);
  } else if (field.kind == FieldKind::callback && model::can_call_back(*field.declaration.type->inner)) {
    detail = quote(callback_description(*field.declaration.type->inner, "forever"));
  }
  std::string shape;
  for (const int64_t length : field.shape) {
    shape += fmt::format("{},", length);
  }
  return fmt::format(R"(("{}","{}",{},"{}","{}",({}),{}))", is_string ? "string" : field_kind_name(field.kind),
                     field.name, field.declaration.offset_bits, scalar_name(field.value.scalar), field.value.type,
                     shape, detail);
}

std::string record_source(const model::Record& record) {
  Strings fields;
  std::ranges::transform(record.fields, std::back_inserter(fields), field_source);
  return fmt::format(R"(make.struct({},"{}",{},{},[{}]))", class_doc(record.doc, record.declaration),
                     record.declaration.name, record.declaration.size, record.declaration.alignment, join(fields, ","));
}

} // namespace

const char* field_kind_name(FieldKind kind) {
  static constexpr std::array kinds = {"scalar",        "record",   "array",           "text", "bytes", "pointer",
                                       "pointer_array", "callback", "kernel_arguments"};
  return kinds.at(static_cast<size_t>(kind));
}

std::string callback_description(const c::Type& function_type, const std::string& lifetime) {
  Strings words = {lifetime, scalar_name(model::scalar_of(*function_type.inner))};
  for (const auto& parameter : function_type.parameters) {
    words.emplace_back(scalar_name(model::scalar_of(*parameter)));
  }
  return join(words, " ");
}

std::vector<Definition> definitions(const model::Library& library) {
  std::vector<Definition> all;
  const auto add_aliases = [&](const auto& item) {
    for (const auto& alias : item.aliases) {
      all.push_back({alias, "make.module." + item.name});
    }
  };
  for (const auto& made : library.enums) {
    all.push_back({made.name, enum_source(made)});
    add_aliases(made);
    if (!made.dtype_function.empty()) {
      all.push_back({made.dtype_function, fmt::format("make.dtype_function(\"{}\")", made.name)});
    }
  }
  for (const auto& record : library.records) {
    all.push_back({record.name, record_source(record), &record});
    add_aliases(record);
    if (!record.dtype_name.empty()) {
      all.push_back({record.dtype_name, fmt::format("make.dtype(\"{}\")", record.name)});
    }
  }
  for (const auto& constant : library.constants) {
    all.push_back({constant.name, python_constant(constant)});
  }
  if (const auto& status = library.status) {
    all.push_back(
        {status->exception, fmt::format(R"(make.exception("A {} function failed. `status` holds its code.","{}","{}"))",
                                        library.recipe.name, status->value.type, status->message)});
    std::string success;
    for (const int64_t code : status->success) {
      success += fmt::format("{},", code);
    }
    if (status->has_checker) {
      all.push_back({"check_status", fmt::format("make.status_checker(\"{}\",[{}])", status->exception, success)});
    }
  }
  return all;
}

} // namespace orchestrate::emit
