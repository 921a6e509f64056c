// Describes a parameter from its type, and guesses which pointers are outputs.

#include "bindgen/model/inference.hpp"

#include "bindgen/model/elements.hpp"
#include "bindgen/model/words.hpp"

namespace orchestrate::model {
namespace {

/// For a pointer that is no handle, string or callback.
void describe_data_pointer(Parameter& parameter, Types& types) {
  const c::Type& pointee = *parameter.type->inner;
  parameter.item_size = std::max<int64_t>(1, pointee.size);
  parameter.element = element_kind_of(pointee, types);
  parameter.points_to_pointers = pointee.is_pointer() || (pointee.size == 8 && types.is_handle(pointee));
  if (!pointee.is_const && !pointee.is_function()) {
    parameter.direction = Parameter::Direction::unknown;
  }
  if (scalar_of(pointee) == Scalar::string && pointee.is_const) {
    parameter.kind = Parameter::Kind::array;
    parameter.value = types.value_of(pointee);
  } else if (types.is_own_record(pointee)) {
    parameter.kind = Parameter::Kind::memory;
    parameter.value = types.value_of(pointee);
  } else {
    parameter.kind = Parameter::Kind::memory;
    parameter.source = Parameter::Source::none;
  }
}

/// The entry of `infer` that covers pointers to this type.
std::optional<Inference> inference_for(const c::Type& pointee, const Types& types) {
  if (types.is_handle(pointee)) {
    return Inference::handles;
  }
  if (pointee.is_enum()) {
    return Inference::enums;
  }
  if (pointee.has_alias({"size_t"})) {
    return Inference::sizes;
  }
  if (scalar_of(pointee) == Scalar::string) {
    return Inference::strings;
  }
  if (types.is_own_record(pointee)) {
    return Inference::structs;
  }
  // A pointer to a character is far more often a buffer than one number.
  if (pointee.kind == c::Type::Kind::boolean || pointee.is_floating() || (pointee.is_integer() && pointee.size > 1)) {
    return Inference::numbers;
  }
  return std::nullopt;
}

} // namespace

Parameter parameter_from_type(std::string name, const c::Type& type, Types& types) {
  Parameter parameter = {.name = std::move(name), .type = &type};
  if (types.is_address(type)) {
    parameter.kind = Parameter::Kind::memory;
  } else if (!type.is_pointer() || types.is_handle(type)) {
    parameter.kind = type.is_record() ? Parameter::Kind::record : Parameter::Kind::value;
    parameter.value = types.value_of(type);
    parameter.item_size = type.size;
  } else if (scalar_of(type) == Scalar::string) {
    parameter.kind = Parameter::Kind::string;
  } else if (type.inner->is_function() && is_callback_type(*type.inner)) {
    parameter.kind = Parameter::Kind::callback;
  } else {
    describe_data_pointer(parameter, types);
  }
  return parameter;
}

void guess_output(Parameter& parameter, const Function& function, Types& types) {
  const c::Type& pointee = *parameter.type->inner;
  if (pointee.is_const || parameter.stated_length > 0) {
    return;
  }
  const auto inference = inference_for(pointee, types);
  if (!inference || !contains(types.recipe().rules->infer, *inference)) {
    return;
  }
  if (inference == Inference::structs && !name_has_word(function, "get", types.recipe())) {
    return;
  }
  if (point_to_values(parameter, Parameter::Kind::single, Parameter::Direction::out, types)) {
    parameter.source = Parameter::Source::guess;
    parameter.is_unchecked = !types.recipe().rules->is_infer_checked;
  }
}

bool point_to_values(Parameter& parameter, Parameter::Kind kind, Parameter::Direction direction, Types& types) {
  const Value value = types.value_of(*parameter.type->inner);
  if (value.scalar == Scalar::none) {
    return false;
  }
  parameter.kind = kind;
  parameter.direction = direction;
  parameter.value = value;
  return true;
}

bool name_has_word(const Function& function, const std::string& word, const Recipe& recipe) {
  std::string words = last_of(function.rules, &Rule::name);
  if (words.empty()) {
    words = snake_case(respelled(without_prefix(function.name, recipe.prefixes), recipe.rules->words));
  }
  return contains(split(words, "_"), word);
}

} // namespace orchestrate::model
