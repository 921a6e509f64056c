#include "bindgen/surface/parameters.hpp"

#include "bindgen/surface/naming.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

using Kind = c::Type::Kind;
using Says = Annotation::Kind;
namespace flag = tables::parameter_flag;

bool is_integer(const c::Type& type) { return type.kind == Kind::integer; }
bool points_to_integer(const c::Type& type) { return type.kind == Kind::pointer && is_integer(*type.inner); }

class Describer {
public:
  Describer(Function& function, const Recipe& recipe, Classes& classes)
      : words_(split(function.name, "_")), parameters_(function.parameters), recipe_(recipe), classes_(classes) {
    for (const auto& declared : function.declaration.parameters) {
      Parameter& parameter = parameters_.emplace_back();
      parameter.c_name = declared.name.empty() ? fmt::format("arg{}", parameters_.size() - 1) : declared.name;
      parameter.name = parameter_name(recipe, parameter.c_name);
      parameter.type = declared.type;
      reset(parameter);
      infer(parameter, declared.length);
    }
  }

  /// Returns what is wrong, or "" once the annotation is applied.
  std::string apply(const Annotation& annotation, Parameter& parameter) {
    Parameter changed = parameter;
    if (annotation.kind != Says::nullable && annotation.kind != Says::spare) {
      reset(changed);
    }
    changed.explained = true;
    std::string problem = link(annotation, changed);
    if (problem.empty()) {
      problem = assign_role(annotation, changed);
    }
    if (problem.empty()) {
      parameter = changed;
    }
    return problem;
  }

  /// Sizes and counts that the runtime can supply become optional with their buffers.
  void finish() {
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const Parameter owner = parameters_[i];
      if (owner.role == Role::view) {
        parameters_[i].count = static_cast<int>(parameters_.size());
        Parameter& rows = parameters_.emplace_back();
        rows.name = "size";
        rows.value = {Scalar::uint64};
        rows.flags = flag::optional;
      } else if (owner.role == Role::fill || owner.role == Role::attribute) {
        for (const int index : {owner.count, owner.written}) {
          if (index >= 0) {
            make_companion(owner, parameters_[index], index == owner.written);
          }
        }
      } else if (owner.count >= 0 && parameters_[owner.count].guessed) {
        reset(parameters_[owner.count]);
        point_to_value(parameters_[owner.count], Role::update, 0);
      }
    }
  }

private:
  /// What the type alone says.
  void reset(Parameter& parameter) {
    const c::Type& type = *parameter.type;
    Parameter plain;
    plain.c_name = parameter.c_name;
    plain.name = parameter.name;
    plain.type = parameter.type;
    plain.explained = true;
    if (type.has_alias(recipe_.addresses)) {
      plain.role = Role::pointer;
    } else if (type.kind != Kind::pointer || classes_.is_handle(type)) {
      plain.value = classes_.value_of(type);
      plain.role = type.kind == Kind::record ? Role::record : Role::value;
      plain.unit = type.size;
    } else if (scalar_of(type) == Scalar::string) {
      plain.role = Role::text;
    } else if (type.inner->kind == Kind::function && can_call_back(*type.inner)) {
      plain.role = Role::callback;
      plain.detail = "forever";
    } else {
      const c::Type& pointee = *type.inner;
      const bool strings = scalar_of(pointee) == Scalar::string && pointee.is_const;
      plain.role = strings ? Role::array : Role::pointer;
      plain.explained = strings || classes_.is_own_record(pointee);
      if (plain.explained) {
        plain.value = classes_.value_of(pointee);
      }
      plain.unit = std::max<int64_t>(1, pointee.size);
      plain.flags = pointee.is_const || pointee.kind == Kind::function ? 0 : flag::writable;
    }
    parameter = plain;
  }

  void infer(Parameter& parameter, int64_t declared_length) {
    if (parameter.role != Role::pointer || parameter.type->kind != Kind::pointer) {
      return;
    }
    const c::Type& pointee = *parameter.type->inner;
    parameter.extent = declared_length;
    const char* const category =
        classes_.is_handle(pointee)            ? "handles"
        : pointee.kind == Kind::enumeration    ? "enums"
        : pointee.has_alias({"size_t"})        ? "sizes"
        : scalar_of(pointee) == Scalar::string ? "strings"
        : classes_.is_own_record(pointee)      ? (contains(words_, "get") ? "structs" : "")
        : pointee.kind == Kind::boolean || pointee.kind == Kind::floating || (is_integer(pointee) && pointee.size > 1)
            ? "numbers"
            : "";
    // A struct may carry input too, so it stays a parameter.
    const uint8_t presence = pointee.kind == Kind::record ? flag::optional : flag::hidden;
    if (!pointee.is_const && declared_length == 0 && contains(recipe_.infer, category)) {
      parameter.guessed = point_to_value(parameter, Role::output, presence | flag::writable);
    }
  }

  bool point_to_value(Parameter& parameter, Role role, uint8_t flags) {
    const Value value = classes_.value_of(*parameter.type->inner);
    if (value.scalar == Scalar::none) {
      return false;
    }
    parameter.role = role;
    parameter.value = value;
    parameter.flags = flags;
    parameter.explained = true;
    return true;
  }

  void make_companion(const Parameter& owner, Parameter& companion, bool is_written) {
    if (companion.type->kind == Kind::pointer) {
      const bool stated = !companion.guessed && (companion.role == Role::output || companion.role == Role::update);
      if (!stated) {
        reset(companion);
        point_to_value(companion, Role::output, flag::optional | flag::writable);
      }
    } else if (!is_written && (owner.role == Role::attribute || owner.extent > 0 || owner.has(flag::size_call))) {
      companion.flags |= flag::optional;
    }
  }

  /// Resolves the other parameters that an annotation names.
  std::string link(const Annotation& annotation, Parameter& parameter) {
    const auto find = [&](const std::string& pattern, int& index, auto suits, const char* needed) -> std::string {
      if (pattern.empty()) {
        return {};
      }
      for (const auto& alternative : split(pattern, "|")) {
        const auto found = std::ranges::find_if(parameters_, [&](const Parameter& other) {
          return other.c_name != parameter.c_name && matches(alternative, other.c_name) && suits(*other.type);
        });
        if (found != parameters_.end()) {
          index = static_cast<int>(found - parameters_.begin());
          return {};
        }
      }
      return fmt::format("no parameter '{}' is {}", pattern, needed);
    };
    if (annotation.kind != Says::nullable) {
      parameter.extent = annotation.extent;
    }
    return find(
               annotation.count, parameter.count,
               [](auto& type) { return is_integer(type) || points_to_integer(type); },
               "an integer or a pointer to one") +
           find(annotation.written, parameter.written, points_to_integer, "a pointer to an integer") +
           find(
               annotation.kind == Says::attribute ? annotation.detail : "", parameter.key,
               [](auto& type) { return type.kind == Kind::enumeration; }, "an enum");
  }

  std::string assign_role(const Annotation& annotation, Parameter& parameter) {
    const c::Type& type = *parameter.type;
    if (annotation.kind == Says::buffer && type.has_alias(recipe_.addresses)) {
      return {};
    }
    if (type.kind != Kind::pointer) {
      return "it is no pointer";
    }
    if (classes_.is_handle(type) && annotation.kind != Says::raw) {
      return "it is a handle";
    }
    const c::Type& pointee = *type.inner;
    const uint8_t writable = pointee.is_const ? 0 : flag::writable;
    const auto require = [](bool fit, const char* problem) { return std::string(fit ? "" : problem); };
    const auto one_value = [&](Role role, uint8_t flags) {
      if ((flags & flag::writable) && !writable) {
        return require(false, "it points to const");
      }
      const bool convertible =
          (role == Role::output || pointee.kind != Kind::record) && point_to_value(parameter, role, flags);
      return require(convertible, "what it points to is not one number, enum, handle or struct");
    };
    switch (annotation.kind) {
    case Says::returns: return one_value(Role::output, flag::hidden | flag::writable);
    case Says::may_return: return one_value(Role::output, flag::optional | flag::writable);
    case Says::updates: return one_value(Role::update, flag::writable);
    case Says::reads: return one_value(Role::reference, 0);
    case Says::nullable: parameter.flags |= flag::nullable; return {};
    case Says::spare:
      return require(parameter.role == Role::output && pointee.kind != Kind::record && annotation.extent > 0,
                     "it is no returned number, or no number of values is stated");
    case Says::raw:
    case Says::buffer:
      parameter.role = Role::pointer;
      parameter.flags = writable;
      return {};
    case Says::array:
      if (pointee.kind == Kind::void_) { // input bytes, even where the header omits const
        parameter.flags = 0;
        return {};
      }
      return require(point_to_value(parameter, Role::array, 0), "its elements have no Python form");
    case Says::fill: return writable ? assign_fill(annotation, parameter) : "it points to const";
    case Says::view: return assign_view(parameter);
    case Says::callback:
      parameter.detail = annotation.detail;
      return require(parameter.role == Role::callback, "it is no pointer to a function of numbers and pointers");
    case Says::kernel_arguments:
      parameter.role = Role::kernel_arguments;
      return require(pointee.kind == Kind::pointer, "it is no array of pointers");
    default:
      parameter.role = Role::attribute;
      parameter.value = {};
      parameter.unit = 1;
      // A setter's value is often declared without const, so the function's name decides too.
      parameter.flags = (writable && !contains(words_, "set") ? flag::optional | flag::writable : 0) |
                        (annotation.counts_items ? 0 : flag::as_bytes);
      return {};
    }
  }

  std::string assign_fill(const Annotation& annotation, Parameter& parameter) {
    const c::Type& pointee = *parameter.type->inner;
    const bool bytes = pointee.kind == Kind::void_ || (is_integer(pointee) && pointee.size == 1);
    if (bytes) {
      parameter.value = {Scalar::uint8};
    } else if (annotation.text || !point_to_value(parameter, Role::fill, 0)) {
      return annotation.text ? "it holds no characters" : "its elements have no Python form";
    }
    parameter.role = Role::fill;
    parameter.detail = annotation.detail;
    parameter.flags = flag::optional | flag::writable | (annotation.text ? flag::as_text : 0) |
                      (bytes && !annotation.text ? flag::as_bytes : 0) |
                      (annotation.detail.empty() ? 0 : flag::size_call);
    return {};
  }

  std::string assign_view(Parameter& parameter) {
    const c::Type& pointee = *parameter.type->inner;
    const c::Type* element = pointee.kind == Kind::pointer ? pointee.inner.get() : &pointee;
    parameter.unit = element->size;
    element = element->kind == Kind::array ? element->inner.get() : element;
    parameter.role = Role::view;
    parameter.value = {scalar_of(*element)};
    parameter.flags = flag::hidden;
    const bool fit = pointee.kind == Kind::pointer && parameter.extent > 0 &&
                     (is_integer(*element) || element->kind == Kind::floating);
    return fit ? "" : "it does not receive the address of a table of numbers, or its number of rows is not stated";
  }

  Strings words_;
  std::vector<Parameter>& parameters_;
  const Recipe& recipe_;
  Classes& classes_;
};

} // namespace

bool can_call_back(const c::Type& function_type) {
  const auto simple = [](const c::TypeRef& type) {
    return scalar_of(*type) != Scalar::none && type->kind != Kind::record;
  };
  return !function_type.is_variadic && std::ranges::all_of(function_type.parameters, simple) &&
         (function_type.inner->kind == Kind::void_ || simple(function_type.inner));
}

void describe_parameters(Function& function, const std::vector<const FunctionRule*>& rules, const Recipe& recipe,
                         Classes& classes, Usage& usage) {
  Describer describer(function, recipe, classes);
  Strings names;
  for (const auto& parameter : function.parameters) {
    names.push_back(parameter.c_name);
  }
  for (const auto* rule : rules) {
    const auto each_named = [&](const Location& location, const std::string& target, auto change) {
      std::string complaint = fmt::format("{} has no parameter '{}'{}", function.c_name, target,
                                          rule->optional ? "" : did_you_mean(target, names));
      for (auto& parameter : function.parameters) {
        if (!matches(target, parameter.c_name)) {
          continue;
        }
        if (const std::string problem = change(parameter); problem.empty()) {
          usage.mark(location, target);
        } else {
          complaint = fmt::format("this does not fit '{}' of {}: {}", parameter.c_name, function.c_name, problem);
        }
      }
      usage.expect(*rule, location, target, complaint);
    };
    for (const auto& annotation : rule->annotations) {
      each_named(annotation.location, annotation.target,
                 [&](Parameter& parameter) { return describer.apply(annotation, parameter); });
    }
    for (const auto& renamed : rule->parameter_names) {
      each_named(rule->location, renamed.first, [&](Parameter& parameter) {
        parameter.name = renamed.second;
        return std::string();
      });
    }
  }
  describer.finish();

  // C tells `n` from `N`, and snake case does not.
  std::set<std::string> taken;
  for (auto& parameter : function.parameters) {
    while (!taken.insert(parameter.name).second) {
      parameter.name += '_';
    }
  }
}

} // namespace orchestrate::model
