// Guesses a function's rule. outputs.cpp has the guess that is dangerous. When one of the others is wrong, a valid call
// is refused, and no memory is touched.

#include "bindgen/propose/function_rules.hpp"

#include "bindgen/propose/entry.hpp"
#include "bindgen/propose/outputs.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace orchestrate::propose {
namespace {

using Kind = model::Parameter::Kind;

/// The names under which any buffer's length goes.
constexpr const char* bare_lengths = "n|len|length|size|count|nbytes|bytes|nelems|num|size_in_bytes|byte_count";

bool points_to_bytes(const c::Type& type) {
  return type.is_pointer() && (type.inner->is_void() || (type.inner->is_integer() && type.inner->size == 1));
}

class RuleGuesser {
public:
  explicit RuleGuesser(const model::Function& function) : function_(function) {
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      evidence_.push_back(model::evidence_for(function, i));
    }
  }

  GuessedRule guess() {
    for (size_t i = 0; i < function_.parameters.size(); ++i) {
      const model::Parameter& parameter = function_.parameters[i];
      if (parameter.kind == Kind::string && evidence_[i].may_be_null) {
        add_to_list("nullable", i, evidence_[i].quoted());
      } else if (parameter.kind == Kind::memory && parameter.type->is_pointer() && !explained_.contains(i)) {
        guess_pointer(i);
      }
    }
    GuessedRule rule = {.evidence = reasons_};
    for (const auto& [key, items] : tables_) {
      rule.keys.push_back(fmt::format("{} = {{ {} }}", key, join(items, ", ")));
    }
    for (const auto& [key, names] : lists_) {
      rule.keys.push_back(fmt::format("{} = {}", key, list_of(names)));
    }
    return rule;
  }

private:
  const std::string& name_of(size_t position) const { return function_.parameters[position].name; }

  void note(size_t position, const std::string& reason) {
    if (explained_.insert(position).second) {
      reasons_.push_back(name_of(position) + ": " + reason);
    }
  }

  void add_to_list(const char* key, size_t position, const std::string& reason) {
    lists_[key].push_back(name_of(position));
    note(position, reason);
  }

  void add_to_table(const char* key, size_t position, const std::string& value, const std::string& reason) {
    tables_[key].push_back(name_of(position) + " = " + value);
    note(position, reason);
  }

  /// Whether the other parameter's name is that of this one's length: `dataSize` or, right after it, `size`.
  bool is_named_as_length(size_t pointer, size_t other) const {
    const std::string own = join(model::words_of(name_of(pointer)), "_");
    const std::string length = join(model::words_of(name_of(other)), "_");
    const bool is_own_length = matches(fmt::format("{0}_len|{0}_length|{0}_size|{0}_count|{0}_bytes|{0}_size_in_bytes|"
                                                   "{0}len|{0}size|num_{0}|n_{0}|n{0}",
                                                   own),
                                       length);
    const c::Type& type = *function_.parameters[pointer].type;
    // A rule's length for `void*` is in bytes, and a caller who leaves it out would pass too large a count.
    const model::Evidence& said = evidence_[other];
    const bool counts_bytes = name_has_any(name_of(other), "*len|length|*size|*bytes") && !said.mentions("elements") &&
                              !said.mentions("items");
    if (type.inner->is_void() && !counts_bytes && !said.mentions("bytes")) {
      return false;
    }
    // The length of typed data is often one of several dimensions.
    const bool is_flat = points_to_bytes(type) || type.inner->is_pointer();
    return is_own_length || (other == pointer + 1 && is_flat && matches(bare_lengths, length));
  }

  /// As in "Room for n items", but not in "n by n" or "n + 1".
  bool is_described_as_length(size_t pointer, size_t other) const {
    const std::string comment = evidence_[pointer].comment + " ";
    return matches(fmt::format("* {0} items[ .,]*|* {0} elements[ .,]*|* {0} entries[ .,]*|* of length {0}[.,] *|"
                               "* of size {0}[.,] *|* of length {0} |* of size {0} ",
                               name_of(other)),
                   comment) &&
           comment.find_first_of("*+/") == std::string::npos && !points_to_bytes(*function_.parameters[pointer].type);
  }

  std::optional<size_t> find_length(size_t pointer) const {
    for (size_t i = 0; i < function_.parameters.size(); ++i) {
      const model::Parameter& other = function_.parameters[i];
      if (other.kind == Kind::value && other.type->is_integer() &&
          (is_named_as_length(pointer, i) || is_described_as_length(pointer, i))) {
        return i;
      }
    }
    return std::nullopt;
  }

  /// As in `compress(dest, &destLen, ...)`.
  bool is_followed_by_its_capacity(size_t pointer) const {
    const size_t next = pointer + 1;
    if (next == function_.parameters.size() || !points_to_bytes(*function_.parameters[pointer].type) ||
        function_.parameters[pointer].type->inner->is_const) {
      return false;
    }
    const c::Type& type = *function_.parameters[next].type;
    const model::Evidence& said = evidence_[next];
    return type.points_to_integer() && type.inner->size > 1 && !type.inner->is_const &&
           is_named_as_length(pointer, next) && !said.is_array && !said.may_be_on_device &&
           !(said.is_tagged && said.direction == model::ParameterDoc::Direction::out);
  }

  /// The bindings copy such a sequence to the host's memory, so nothing may hint at the device's.
  bool is_host_array(size_t position) const {
    const c::Type& element = *function_.parameters[position].type->inner;
    const model::Evidence& said = evidence_[position];
    if (model::scalar_of(element) == model::Scalar::string) {
      return said.direction != model::ParameterDoc::Direction::out && (said.is_array || find_length(position));
    }
    const bool holds_numbers = (element.is_integer() && element.size > 1) || element.is_enum();
    return holds_numbers && element.is_const && said.is_array && !said.may_be_on_device &&
           (said.is_on_host || (function_.declaration->parameters[position].is_array &&
                                name_has_any(function_.name, "create|init|descriptor")));
  }

  std::string reason_for_length(size_t pointer, size_t length) const {
    return evidence_[pointer].comment.empty() ? name_of(length) + " is named as its length"
                                              : evidence_[pointer].quoted();
  }

  void guess_output(size_t position, const std::string& reason) {
    // A struct may carry input as well, and a function may do less when it gets no pointer.
    const bool stays_parameter =
        function_.parameters[position].type->inner->is_record() || evidence_[position].may_be_null;
    add_to_list(stays_parameter ? "may-return" : "returns", position, reason);
  }

  void guess_pointer(size_t position) {
    const model::Parameter& parameter = function_.parameters[position];
    const model::Evidence& said = evidence_[position];
    const std::optional<size_t> length = find_length(position);
    if (const std::string reason = reason_for_output(function_, position, evidence_); !reason.empty()) {
      guess_output(position, reason);
    } else if (is_followed_by_its_capacity(position)) {
      add_to_table("buffers", position, quote(name_of(position + 1)), reason_for_length(position, position + 1));
      add_to_list("updates", position + 1, "it points to that length");
    } else if (parameter.stated_length > 0 || parameter.type->inner->is_function()) {
      return;
    } else if (is_host_array(position)) {
      add_to_table("arrays", position, length ? quote(name_of(*length)) : "true",
                   said.comment.empty() ? "it is declared as an array that is only read" : said.quoted());
    } else if (length && (!parameter.points_to_pointers || said.is_array)) {
      add_to_table("buffers", position, quote(name_of(*length)), reason_for_length(position, *length));
    } else if (parameter.points_to_pointers && function_.parameters.size() == 1 && !said.is_array &&
               !names_several(parameter.name) && name_has_any(function_.name, "destroy|free|release|close")) {
      add_to_list("reads", position, "the function's name says that it ends this handle");
      return;
    }
    if (length && said.may_be_null && explained_.contains(position) && !lists_.contains("may-return")) {
      add_to_list("nullable", position, "");
    }
  }

  const model::Function& function_;
  std::vector<model::Evidence> evidence_;
  /// By key, the items of the rule.
  std::map<std::string, Strings> lists_;
  std::map<std::string, Strings> tables_;
  std::set<size_t> explained_;
  Strings reasons_;
};

} // namespace

GuessedRule guess_function_rule(const model::Function& function) { return RuleGuesser(function).guess(); }

} // namespace orchestrate::propose
