// Describes a struct's fields: from their types, and then from the rules.

#include "bindgen/model/fields.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

Field::Kind array_field_kind(const c::Type& element, size_t dimensions) {
  if (dimensions > 1 || !element.is_integer() || !element.name.ends_with("char")) {
    return Field::Kind::array;
  }
  return element.name == "char" ? Field::Kind::text : Field::Kind::bytes;
}

std::optional<size_t> find_field(const Record& record, const std::string& name) {
  for (size_t i = 0; i < record.fields.size(); ++i) {
    if (record.fields[i].declaration->name == name) {
      return i;
    }
  }
  return std::nullopt;
}

/// Returns whether the annotation fits the field. If not, the field stays as it was.
bool annotate_field(const FieldAnnotation& annotation, Field& field, const Record& record, Types& types) {
  // A device address has the kind too, but is an integer.
  const bool is_pointer = field.kind == Field::Kind::pointer && field.declaration->type->is_pointer();
  switch (annotation.kind) {
  case FieldAnnotation::Kind::binary:
    if (field.kind != Field::Kind::text) {
      return false;
    }
    field.kind = Field::Kind::bytes;
    return true;
  case FieldAnnotation::Kind::flexible:
    if (field.shape.empty()) {
      return false;
    }
    field.shape[0] = 0;
    return true;
  case FieldAnnotation::Kind::record_array:
    field.is_record_array = field.kind == Field::Kind::record;
    return field.is_record_array;
  case FieldAnnotation::Kind::kernel_arguments:
    if (!is_pointer) {
      return false;
    }
    field.kind = Field::Kind::kernel_arguments;
    return true;
  case FieldAnnotation::Kind::array: {
    const auto length_field = find_field(record, annotation.length_field);
    if (!is_pointer || !length_field || scalar_of(*field.declaration->type->inner) == Scalar::none) {
      return false;
    }
    field.kind = Field::Kind::pointer_array;
    field.value = types.value_of(*field.declaration->type->inner);
    field.length_field = length_field;
    return true;
  }
  }
  return false;
}

bool is_whole_integer(const c::Field& field) {
  return field.width_bits == 0 && (field.type->is_integer() || field.type->is_enum());
}

} // namespace

std::string stem_of(const std::string& name) { return name.ends_with("_t") ? name.substr(0, name.size() - 2) : name; }

std::optional<Field> describe_field(const c::Field& declaration, Types& types) {
  Field field = {.declaration = &declaration};
  const c::Type* element = declaration.type.get();
  for (; element->is_array(); element = element->inner.get()) {
    field.shape.push_back(element->length);
  }
  field.value = types.value_of(*element);
  if (field.value.scalar == Scalar::none) {
    return std::nullopt;
  }
  if (!field.shape.empty()) {
    field.kind = array_field_kind(*element, field.shape.size());
    if (field.value.scalar == Scalar::string) {
      field.value.scalar = Scalar::address;
    }
  } else if (field.value.scalar == Scalar::record) {
    field.kind = Field::Kind::record;
  } else if (types.is_address(*element) || (element->is_pointer() && !types.is_handle(*element))) {
    const bool points_to_function = element->is_pointer() && element->inner->is_function();
    field.kind = points_to_function ? Field::Kind::callback : Field::Kind::pointer;
  }
  return field;
}

void apply_struct_rule(const StructRule& rule, Record& record, Types& types, Usage& usage) {
  const std::string& name = record.declaration->name;
  const bool is_c_alone = types.declarations().is_c_alone;
  const auto expect_field = [&](const Location& location, const std::string& target) {
    usage.expect(rule, location, target, fmt::format("{} has no field '{}' that this can apply to", name, target));
  };
  // A surface does the renaming. That the field exists is checked here, once for all surfaces.
  for (const auto& rename : rule.renames) {
    expect_field(rule.location, rename.c_name);
    if (find_field(record, rename.c_name)) {
      usage.mark(rule.location, rename.c_name);
    }
  }
  for (const auto& annotation : rule.annotations) {
    for (Field& field : record.fields) {
      expect_field(annotation.location, annotation.target);
      if (matches(annotation.target, field.declaration->name) && annotate_field(annotation, field, record, types)) {
        usage.mark(annotation.location, annotation.target);
      }
    }
  }
  for (const auto& stated : rule.defaults) {
    const std::string value = replace_all(replace_all(stated.value, "{stem}", stem_of(name)), "{size}",
                                          std::to_string(record.declaration->size));
    expect_field(rule.location, stated.field);
    const auto position = find_field(record, stated.field);
    const auto number = types.integer_named(value);
    // With no header to compile against, the field's bytes are written, which a bitfield shares with others.
    if (position && number && (!is_c_alone || is_whole_integer(*record.fields[*position].declaration))) {
      usage.mark(rule.location, stated.field);
      record.defaults.push_back({.field = stated.field, .value = is_c_alone ? std::to_string(*number) : value});
    }
  }
  if (!rule.initializer.empty()) {
    usage.expect(rule, rule.location, rule.initializer,
                 is_c_alone
                     ? "the headers are no C++, so an initializer cannot be compiled; set the fields with `defaults`"
                     : fmt::format("the headers define no macro {}", rule.initializer));
    if (types.has_macro(rule.initializer) && !is_c_alone) {
      usage.mark(rule.location, rule.initializer);
      record.initializer = rule.initializer;
    }
  }
}

} // namespace orchestrate::model
