// Puts what the model knows of a parameter into words.

#include "bindgen/emit/roles.hpp"

#include "bindgen/emit/python.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

class RoleWords {
public:
  RoleWords(const surface::Parameter& parameter, const surface::Function& owner, const Handles& handles)
      : parameter_(parameter), facts_(*parameter.facts), owner_(owner), handles_(handles) {}

  std::string all() const {
    namespace flag = tables::parameter_flag;
    using surface::Role;
    const bool is_value = parameter_.role == Role::value;
    const std::pair<bool, const char*> notes[] = {
        {facts_.place == tables::Place::pointer_mode, "the pointer mode says where"},
        {takes_number(parameter_), "a number will do"},
        {parameter_.has(flag::written_back), "may be changed"},
        {parameter_.is_hidden() || parameter_.role == Role::update, "returned"},
        {!is_value && !owner_.returns_tuple && (parameter_.is_optional() || parameter_.has(flag::scalar_result)),
         "returned if left out"},
        {(is_value || owner_.returns_tuple) && parameter_.is_optional(),
         facts_.is_stream ? "by default the arrays' current stream" : "may be left out"},
        {parameter_.has(flag::implied_count), "the arrays tell it if left out"},
        {parameter_.has(flag::nullable), "may be None"},
        {parameter_.has(flag::outlives), "in use after the call"},
        {facts_.source == model::Parameter::Source::guess, "inferred"},
        {facts_.is_unchecked && facts_.source != model::Parameter::Source::guess, "guessed"},
    };
    Strings parts = {what()};
    for (const auto& [is_so, note] : notes) {
      if (is_so) {
        parts.emplace_back(note);
      }
    }
    return join(parts, "; ");
  }

private:
  std::string what() const {
    using surface::Role;
    switch (parameter_.role) {
    case Role::pointer: return memory();
    case Role::text: return "string";
    case Role::array: return "host array of " + items();
    case Role::fill: return filled() + ", written";
    case Role::view: return "table that the library owns";
    case Role::callback: return callback();
    case Role::kernel_arguments: return "tuple of the kernel's arguments";
    case Role::attribute: return "value of the type that " + owner_.parameters[*facts_.key_parameter].name + " selects";
    default: return noun();
    }
  }

  /// For one value.
  std::string noun() const {
    using surface::Scalar;
    if (!parameter_.value.class_name.empty()) {
      return parameter_.value.class_name;
    }
    if (const c::Type* const type = value_type_of(parameter_); type && !handles_.name_of(*type).empty()) {
      return "handle";
    }
    switch (parameter_.value.scalar) {
    case Scalar::boolean: return "bool";
    case Scalar::float32:
    case Scalar::float64: return "float";
    case Scalar::address: return "pointer";
    case Scalar::string: return "string";
    default: return "int";
    }
  }

  /// "" if it is not known.
  std::string length() const {
    if (parameter_.length_parameter) {
      return owner_.parameters[*parameter_.length_parameter].name;
    }
    if (facts_.stated_length > 0) {
      return std::to_string(facts_.stated_length);
    }
    const std::string& formula = facts_.length_formula.text;
    const bool is_one_term =
        formula.find(' ') >= formula.find('(') && (formula.ends_with(')') || !contains(formula, ' '));
    return is_one_term ? formula : "(" + formula + ")";
  }

  bool counts_bytes() const {
    return facts_.length_is_in_bytes || (facts_.item_size == 1 && facts_.element_formula.empty());
  }

  std::string items() const {
    const std::string count = length();
    std::string plural = noun() + (parameter_.value.class_name.empty() && count != "1" ? "s" : "");
    if (count.empty()) {
      return plural;
    }
    return facts_.length_is_in_bytes ? fmt::format("{} in {} bytes", plural, count) : count + " " + plural;
  }

  std::string filled() const {
    if (facts_.contents == model::Parameter::Contents::items) {
      return "host array of " + items();
    }
    const std::string kind = facts_.contents == model::Parameter::Contents::text ? "text" : "data";
    const std::string count = length();
    return count.empty() ? "host buffer for " + kind : fmt::format("host buffer for {} bytes of {}", count, kind);
  }

  const char* place() const {
    switch (facts_.place) {
    case tables::Place::host: return "host memory";
    case tables::Place::device: return "device memory";
    case tables::Place::pointer_mode: return "host or device memory";
    case tables::Place::anywhere: break;
    }
    if (!facts_.type->is_pointer()) {
      return "address";
    }
    return facts_.source == model::Parameter::Source::none ? "raw pointer" : "memory";
  }

  std::string memory() const {
    using Direction = model::Parameter::Direction;
    std::string text = place();
    if (const std::string count = length(); !count.empty()) {
      text += fmt::format(" of {} {}{}", count, counts_bytes() ? "byte" : "item", count == "1" ? "" : "s");
    }
    if (parameter_.value.scalar == surface::Scalar::record) {
      text += fmt::format(" ({})", parameter_.value.class_name);
    }
    if (parameter_.has(tables::parameter_flag::scalar_result)) {
      return text + ", written";
    }
    switch (facts_.direction) {
    // An address that is an integer has no `const` to tell by.
    case Direction::in: return facts_.type->is_pointer() ? text + ", read" : text;
    case Direction::out: return text + ", written";
    case Direction::in_out: return text + ", read and written";
    case Direction::unknown: break;
    }
    return text + ", may be written";
  }

  const char* callback() const {
    switch (facts_.callback_lifetime) {
    case CallbackLifetime::call: return "callable, used during the call";
    case CallbackLifetime::once: return "callable, kept until it has run once";
    case CallbackLifetime::forever: break;
    }
    return "callable, kept forever";
  }

  const surface::Parameter& parameter_;
  const model::Parameter& facts_;
  const surface::Function& owner_;
  const Handles& handles_;
};

} // namespace

std::string describe_role(const surface::Parameter& parameter, const surface::Function& owner, const Handles& handles) {
  // The only parameter that C lacks is a view's size.
  return parameter.facts ? RoleWords(parameter, owner, handles).all()
                         : "int; asks for a copy of that many rows of the table; may be left out";
}

} // namespace orchestrate::emit
