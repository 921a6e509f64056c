// The names of scalars, kinds of field and lifetimes in generated files.

#include "bindgen/emit/vocabulary.hpp"

namespace orchestrate::emit {
namespace {

const char* lifetime_name(CallbackLifetime lifetime) {
  switch (lifetime) {
  case CallbackLifetime::call: return "call";
  case CallbackLifetime::once: return "once";
  case CallbackLifetime::forever: return "forever";
  }
  return "";
}

} // namespace

const char* scalar_name(model::Scalar scalar) { return model::name_of(scalar); }

const char* field_kind_name(model::Field::Kind kind) {
  using Kind = model::Field::Kind;
  switch (kind) {
  case Kind::scalar: return "scalar";
  case Kind::record: return "record";
  case Kind::array: return "array";
  case Kind::text: return "text";
  case Kind::bytes: return "bytes";
  case Kind::pointer: return "pointer";
  case Kind::pointer_array: return "pointer_array";
  case Kind::callback: return "callback";
  case Kind::kernel_arguments: return "kernel_arguments";
  }
  return "";
}

std::string callback_description(const c::Type& function_type, CallbackLifetime lifetime) {
  Strings words = {lifetime_name(lifetime), scalar_name(model::scalar_of(*function_type.inner))};
  for (const auto& parameter : function_type.parameters) {
    words.emplace_back(scalar_name(model::scalar_of(*parameter)));
  }
  return join(words, " ");
}

} // namespace orchestrate::emit
