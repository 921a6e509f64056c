// Weighs the evidence that a pointer is an output. Something must speak for it, and nothing against.

#include "bindgen/propose/outputs.hpp"

namespace orchestrate::propose {
namespace {

using model::Evidence;
using Stated = model::ParameterDoc::Direction;

constexpr const char* asking_words = "get|query|version|count|is|has|can|estimate";
constexpr const char* making_words = "create|new|open|alloc|allocate|malloc";
constexpr const char* ending_words = "destroy|free|release|close|delete|finalize";

/// What a pointer points to decides how easily it could be an array, or lie on the device.
enum class Pointee { unfit, handle, enumeration, size, integer, real, record };

Pointee classify(const model::Parameter& parameter) {
  const c::Type& type = *parameter.type->inner;
  if (type.is_const || type.size == 0 || type.is_array()) {
    return Pointee::unfit;
  }
  if (model::holds_address(parameter)) {
    return Pointee::handle;
  }
  if (type.is_record()) {
    return parameter.value.scalar == model::Scalar::record && parameter.element == tables::ElementKind::opaque
               ? Pointee::record
               : Pointee::unfit;
  }
  if (type.is_enum()) {
    return Pointee::enumeration;
  }
  if (type.has_alias({"size_t"})) {
    return Pointee::size;
  }
  if (type.is_floating()) {
    return Pointee::real;
  }
  // A pointer to a character is far more often a buffer than one number.
  return type.kind == c::Type::Kind::boolean || (type.is_integer() && type.size > 1) ? Pointee::integer
                                                                                     : Pointee::unfit;
}

bool takes_stream(const model::Function& function) {
  return std::ranges::any_of(function.parameters,
                             [](const model::Parameter& each) { return each.type->has_alias({"*[sS]tream*"}); });
}

bool is_plain_integer(const c::Type& type) {
  return type.is_integer() &&
         (!type.aliased || type.has_alias({"size_t|*int[0-9]*_t"}) || matches("*[0-9]*", type.alias));
}

bool is_count(const model::Parameter& parameter, const Evidence& said) {
  const c::Type& type = parameter.type->is_pointer() ? *parameter.type->inner : *parameter.type;
  return is_plain_integer(type) && (names_a_count(parameter.name) || (said.is_quantity && said.mentions("number")));
}

bool may_be_array(const model::Parameter& parameter, const Evidence& said) {
  return parameter.type->is_pointer() && parameter.kind != model::Parameter::Kind::value &&
         parameter.kind != model::Parameter::Kind::callback && parameter.kind != model::Parameter::Kind::string &&
         (said.is_array || classify(parameter) == Pointee::unfit ||
          (names_several(parameter.name) && !said.is_quantity && classify(parameter) != Pointee::record));
}

bool is_bare_count(const std::string& name) { return matches("n|count|len|length|num", name); }

/// For a pointer to a count. Only a tag shows that it is not read, and even one that is written may tell a length.
bool could_count(const model::Parameter& count, const Evidence& said, const model::Parameter& counted) {
  const auto is_in_count = [&](const std::string& word) {
    return word.size() > 2 && lower(count.name).find(word) != std::string::npos;
  };
  return !said.is_tagged || said.direction != Stated::out || said.mentions(counted.name) || is_bare_count(count.name) ||
         std::ranges::any_of(model::words_of(counted.name), is_in_count);
}

/// What the other parameters say about how many values a pointer could have.
struct Neighbours {
  /// A number of items by value, a size in bytes by value, and either behind a pointer.
  bool has_count = false;
  bool has_size = false;
  bool has_pointer_to_count = false;
  /// Some other pointer is what a count would be for.
  bool has_array = false;
  bool has_written_array = false;
  /// It reads numbers, as a function that computes does.
  bool has_data = false;
};

Neighbours neighbours_of(const model::Function& function, size_t position, const std::vector<Evidence>& evidence) {
  Neighbours found;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const model::Parameter& other = function.parameters[i];
    if (i == position) {
      continue;
    }
    if (!other.type->is_pointer()) {
      const bool is_size = name_has_any(other.name, "*size|*bytes");
      found.has_size |= is_count(other, evidence[i]) && is_size;
      found.has_count |= is_count(other, evidence[i]) && !is_size;
    } else if (is_count(other, evidence[i]) && !function.declaration->parameters[i].is_array &&
               !names_several(other.name)) {
      found.has_pointer_to_count |= could_count(other, evidence[i], function.parameters[position]);
    } else if (may_be_array(other, evidence[i])) {
      const c::Type& element = *other.type->inner;
      found.has_array = true;
      found.has_written_array |= !element.is_const;
      found.has_data |= element.is_const && !element.is_record();
    }
  }
  return found;
}

bool counts_something(const std::string& name) {
  return name_has_any(name, "size|count|num|number|length|len|bytes|version|lwork") || matches("n[A-Z]*", name);
}

bool is_said_to_identify(const model::Parameter& parameter, const Evidence& said) {
  return said.is_tagged && name_has_any(parameter.name, "id") &&
         (said.mentions("unique") || said.mentions("identifier"));
}

/// Whether the pointer is for one value, in spite of what could count more.
bool is_surely_one(const model::Function& function, const model::Parameter& parameter, const Evidence& said,
                   const Neighbours& others) {
  const Pointee pointee = classify(parameter);
  if (said.is_quantity || counts_something(parameter.name) || is_said_to_identify(parameter, said)) {
    // The length of an array that the function writes is often its capacity too, on entry.
    const auto is_measured = [&](const model::Parameter& other) {
      return &other != &parameter && other.kind == model::Parameter::Kind::memory && other.type->is_pointer() &&
             (said.mentions(other.name) || (is_bare_count(parameter.name) && !other.type->inner->is_const));
    };
    const bool could_be_capacity =
        (others.has_written_array || std::ranges::any_of(function.parameters, is_measured)) && !others.has_count &&
        !others.has_size && pointee != Pointee::record && pointee != Pointee::enumeration;
    return (said.is_quantity || !names_several(parameter.name)) && (said.is_tagged || !could_be_capacity);
  }
  const bool is_counted = others.has_count || others.has_size || others.has_pointer_to_count;
  if (names_several(parameter.name)) {
    // A struct's name is often a plural, and a handle may be that of a CUDA array.
    const bool is_named_for_its_type =
        matches("*[aA]rray*", parameter.type->inner->alias) && !parameter.name.ends_with('s');
    return is_named_for_its_type || (pointee == Pointee::record && !is_counted);
  }
  if (!is_counted) {
    return true;
  }
  if (others.has_pointer_to_count && (!said.is_tagged || !others.has_array)) {
    return false;
  }
  if (pointee == Pointee::handle) {
    // As in `createSampler(&sampler, nQubits)`, but not in `createAll(&comm, n)`.
    const bool makes_one = name_has_any(function.name, "create") &&
                           !name_has_any(function.name, "all|many|batch*|multi*|*[!s]s") &&
                           lower(function.name).find(lower(parameter.name)) != std::string::npos && said.is_tagged;
    return (said.direction == Stated::out || name_has_any(function.name, making_words)) &&
           (!others.has_count || others.has_array || makes_one);
  }
  return said.direction == Stated::out && (pointee == Pointee::enumeration || pointee == Pointee::size) &&
         (others.has_array || !others.has_count);
}

/// For a parameter of which the header does not say that it is written.
std::string reason_from_names(const model::Function& function, const model::Parameter& parameter,
                              const Evidence& said) {
  const Pointee pointee = classify(parameter);
  const bool asks = name_has_any(function.name, asking_words);
  const bool is_described = !said.comment.empty();
  if (name_has_any(function.name, "set") || name_has_any(function.name, ending_words)) {
    return "";
  }
  if (pointee == Pointee::handle) {
    const c::Type& type = *parameter.type->inner;
    const bool is_opaque = type.aliased || type.inner->is_record() || type.inner->is_const;
    const bool makes = name_has_any(function.name, making_words);
    return (asks && is_opaque) || (makes && (is_opaque || is_described))
               ? "it is a handle, and the function's name asks for one"
               : "";
  }
  // cuFFT writes the size of a work area for each GPU, and its header does not say so.
  if (!is_described && name_has_any(parameter.name, "work")) {
    return "";
  }
  if ((pointee == Pointee::size || pointee == Pointee::integer) && name_has_any(function.name, "size") &&
      name_has_any(parameter.name, "size|bytes|lwork")) {
    return "it is a size, and the function's name asks for one";
  }
  // With many parameters it computes something, whatever it is called.
  const bool is_question = asks && (is_described || function.parameters.size() <= 4) && !takes_stream(function);
  return is_question && (is_described || pointee != Pointee::record) ? "the function's name asks for it" : "";
}

} // namespace

bool name_has_any(const std::string& name, const std::string& word_pattern) {
  return std::ranges::any_of(model::words_of(name),
                             [&](const std::string& word) { return matches(word_pattern, word); });
}

bool names_a_count(const std::string& name) {
  return matches("n|m|k|n[A-Z]*|n_*|nb[A-Z]*|n[a-z]*s|ndev|nnz|rank", name) ||
         name_has_any(name, "*size|*count|cnt|*len|length|num*|*bytes|capacity|requested|entries|elements|items");
}

bool names_several(const std::string& name) {
  const Strings words = model::words_of(name);
  if (words.empty() || name_has_any(name, "num|number|count|size|n|nb|is|has|can|max|min")) {
    return name_has_any(name, "sizes|counts|array|arr|list");
  }
  if (name_has_any(name, "array|arr|list|vec|vector|table|buf|buffer|indices|matrices")) {
    return true;
  }
  const std::string& last = words.back() == "out" && words.size() > 1 ? words[words.size() - 2] : words.back();
  return last.ends_with('s') && !matches("*ss|*us|*is|?s|*flags|*bytes|*bits|*seconds|*secs|params|alias|bias", last);
}

std::string reason_for_output(const model::Function& function, size_t position, const std::vector<Evidence>& evidence) {
  const model::Parameter& parameter = function.parameters[position];
  const Evidence& said = evidence[position];
  const Pointee pointee = classify(parameter);
  if (pointee == Pointee::unfit || !model::objection_to_output(said).empty()) {
    return "";
  }
  const Neighbours others = neighbours_of(function, position, evidence);
  if (!is_surely_one(function, parameter, said, others)) {
    return "";
  }
  if (said.direction != Stated::out) {
    const std::string reason = reason_from_names(function, parameter, said);
    return reason.empty() ? "" : (said.comment.empty() ? "no comment, but " : said.quoted() + ", and ") + reason;
  }
  // A function that computes leaves its numbers where its data are, and one that queues work writes them later.
  const bool asks = name_has_any(function.name, asking_words) || name_has_any(function.name, making_words);
  const bool may_compute = pointee == Pointee::real ||
                           (pointee == Pointee::integer &&
                            ((others.has_data && !is_said_to_identify(parameter, said)) || takes_stream(function)));
  if (may_compute && !asks && !said.is_on_host) {
    return "";
  }
  return said.comment.empty() ? "the function's comment says that it is returned" : said.quoted();
}

} // namespace orchestrate::propose
