#pragma once

#include "bindgen/model/types.hpp"

/// What the fields of a struct are.
namespace orchestrate::model {

/// What `{stem}` stands for in a default, given the struct's name.
std::string stem_of(const std::string& name);

/// What the type alone says. Nothing for a field that cannot be bound.
std::optional<Field> describe_field(const c::Field& declaration, Types& types);

void apply_struct_rule(const StructRule& rule, Record& record, Types& types, Usage& usage);

} // namespace orchestrate::model
