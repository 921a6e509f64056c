// Lists the differences between two APIs, and judges whom each one breaks.

#include "api_diff/api_changes.hpp"

#include "api_diff/signatures.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <optional>

namespace orchestrate {
namespace {

using nlohmann::json;

constexpr Breaks breaks_nobody = {};
constexpr Breaks breaks_python = {.python = true};
constexpr Breaks breaks_cimport = {.cimport = true};

/// A declaration's name in Python, and then its aliases.
Strings python_names(const json& declaration) {
  Strings names = declaration.value("aliases", Strings());
  names.insert(names.begin(), declaration.at("name"));
  return names;
}

std::string field_offset(const json& field) {
  const int64_t bits = field.at("offset_bits");
  if (bits % 8 == 0) {
    return std::to_string(bits / 8);
  }
  return fmt::format("{} and {} bits", bits / 8, bits % 8);
}

std::string field_type(const json& field) {
  std::string type = text_of(field.at("type"));
  if (field.at("width_bits") != 0) {
    type += " : " + text_of(field.at("width_bits"));
  }
  return type;
}

std::string variable_type(const json& variable) {
  return text_of(variable.at("type")) + (variable.at("const") == true ? " const" : "");
}

/// Whether Python can still store in a field whatever it could before.
bool holds_as_much(const json& before, const json& after) {
  return before.at("kind") == "scalar" && after.at("kind") == "scalar" && before.at("class") == after.at("class") &&
         fits_within(before.at("scalar"), after.at("scalar")) && after.at("width_bits") == 0;
}

class ChangeFinder {
public:
  std::vector<ApiChange> find(const json& before, const json& after) {
    compare_each({.kind = Kind::library}, before, after, &ChangeFinder::compare_library);
    return std::move(changes_);
  }

private:
  using Kind = ApiChange::Kind;
  using Change = ApiChange::Change;

  /// What is being compared.
  struct Subject {
    Kind kind;
    std::string name;
  };
  /// An object of declarations by name.
  struct Section {
    Kind kind;
    /// The struct or enum, if they are its members.
    std::optional<std::string> owner = {};

    Subject subject(const std::string& key) const { return {.kind = kind, .name = owner ? *owner + "." + key : key}; }
  };
  using Compare = void (ChangeFinder::*)(const Subject&, const json&, const json&);

  void report(const Subject& subject, Change change, const json& before, const json& after, Breaks breaks) {
    changes_.push_back({.library = subject.kind == Kind::library ? subject.name : library_,
                        .kind = subject.kind,
                        .name = subject.name,
                        .change = change,
                        .before = text_of(before),
                        .after = text_of(after),
                        .breaks = breaks});
  }

  void report_if_changed(const Subject& subject, Change change, const json& before, const json& after, Breaks breaks) {
    if (before != after) {
      report(subject, change, before, after, breaks);
    }
  }

  /// Reports what only one side has, and hands what both have to `compare`.
  void compare_each(const Section& section, const json& before, const json& after, Compare compare) {
    // Python never sees a typedef, and the cy layer has no variables.
    const Breaks removal = {.python = section.kind != Kind::typedef_, .cimport = section.kind != Kind::variable};
    for (const auto& entry : before.items()) {
      if (const auto other = after.find(entry.key()); other != after.end()) {
        (this->*compare)(section.subject(entry.key()), entry.value(), *other);
      } else {
        report(section.subject(entry.key()), Change::removed, "", "", removal);
      }
    }
    for (const auto& entry : after.items()) {
      if (!before.contains(entry.key())) {
        report(section.subject(entry.key()), Change::added, "", "", breaks_nobody);
      }
    }
  }

  void compare_library(const Subject& subject, const json& before, const json& after) {
    library_ = subject.name;
    const auto compare_section = [&](const char* key, Kind kind, Compare compare) {
      compare_each({.kind = kind}, before.at(key), after.at(key), compare);
    };
    compare_section("functions", Kind::function, &ChangeFinder::compare_function);
    compare_section("structs", Kind::struct_, &ChangeFinder::compare_struct);
    compare_section("enums", Kind::enum_, &ChangeFinder::compare_enum);
    compare_section("constants", Kind::constant, &ChangeFinder::compare_constant);
    compare_section("typedefs", Kind::typedef_, &ChangeFinder::compare_typedef);
    // A saved file need not have this section.
    compare_each({.kind = Kind::variable}, before.value("variables", json::object()),
                 after.value("variables", json::object()), &ChangeFinder::compare_variable);

    const std::string old_exception = before.at("exception");
    report_if_changed({.kind = Kind::exception, .name = old_exception}, Change::name, old_exception,
                      after.at("exception"), {.python = !old_exception.empty()});
  }

  void compare_python_names(const Subject& subject, const json& before, const json& after) {
    const Strings old_names = python_names(before);
    const Strings new_names = python_names(after);
    const bool all_kept = std::ranges::all_of(old_names, [&](const auto& name) { return contains(new_names, name); });
    report_if_changed(subject, Change::name, join(old_names, ", "), join(new_names, ", "), {.python = !all_kept});
  }

  /// Reports at most one change, in the first of three spellings that shows it.
  void compare_signature(const Subject& subject, const json& before, const json& after) {
    const bool python_differs = !keeps_python_calls(before, after);
    const Breaks c_change = {.python = python_differs, .cimport = true};
    if (before.at("cython_signature") != after.at("cython_signature")) {
      report(subject, Change::signature, before.at("prototype"), after.at("prototype"), c_change);
    } else if (resolved_signature(before) != resolved_signature(after)) {
      report(subject, Change::signature, resolved_signature(before), resolved_signature(after), c_change);
    } else if (python_differs || python_signature(before) != python_signature(after)) {
      report(subject, Change::python_signature, python_signature(before), python_signature(after),
             {.python = python_differs});
    }
  }

  void compare_function(const Subject& subject, const json& before, const json& after) {
    const auto compare_key = [&](const char* key, Change change, Breaks breaks) {
      report_if_changed(subject, change, before.at(key), after.at(key), breaks);
    };
    compare_python_names(subject, before, after);
    compare_signature(subject, before, after);
    compare_key("raises", Change::raises, breaks_python);
    // The loader follows these, so no caller can tell.
    compare_key("symbol", Change::symbol, breaks_nobody);
    if (before.at("symbol") == after.at("symbol")) {
      compare_key("variant_symbol", Change::variant_symbol, breaks_nobody);
      compare_key("abi_version", Change::abi_version, breaks_nobody);
    }
  }

  void compare_struct(const Subject& subject, const json& before, const json& after) {
    compare_python_names(subject, before, after);
    report_if_changed(subject, Change::size, before.at("size"), after.at("size"), breaks_cimport);
    report_if_changed(subject, Change::alignment, before.at("alignment"), after.at("alignment"), breaks_cimport);
    compare_each({.kind = Kind::field, .owner = subject.name}, before.at("fields"), after.at("fields"),
                 &ChangeFinder::compare_field);
  }

  void compare_field(const Subject& subject, const json& before, const json& after) {
    compare_python_names(subject, before, after);
    report_if_changed(subject, Change::offset, field_offset(before), field_offset(after), breaks_cimport);
    report_if_changed(subject, Change::type, field_type(before), field_type(after),
                      {.python = !holds_as_much(before, after), .cimport = true});
  }

  void compare_enum(const Subject& subject, const json& before, const json& after) {
    compare_python_names(subject, before, after);
    compare_each({.kind = Kind::enumerator, .owner = subject.name}, before.at("members"), after.at("members"),
                 &ChangeFinder::compare_enumerator);
  }

  void compare_enumerator(const Subject& subject, const json& before, const json& after) {
    compare_python_names(subject, before, after);
    report_if_changed(subject, Change::value, before.at("value"), after.at("value"), breaks_cimport);
    const bool had_value_type = !text_of(before.at("value_type")).empty();
    report_if_changed(subject, Change::value_type, before.at("value_type"), after.at("value_type"),
                      {.python = had_value_type});
  }

  void compare_constant(const Subject& subject, const json& before, const json& after) {
    // A version number is expected to change.
    const bool tells_version = matches("*VERSION*|*_VER_*|*_MAJOR|*_MINOR|*_PATCH*", upper(subject.name));
    compare_python_names(subject, before, after);
    report_if_changed(subject, Change::value, before.at("value"), after.at("value"), {.cimport = !tells_version});
  }

  void compare_variable(const Subject& subject, const json& before, const json& after) {
    compare_python_names(subject, before, after);
    report_if_changed(subject, Change::type, variable_type(before), variable_type(after), breaks_python);
    report_if_changed(subject, Change::symbol, before.at("symbol"), after.at("symbol"), breaks_nobody);
  }

  void compare_typedef(const Subject& subject, const json& before, const json& after) {
    report_if_changed(subject, Change::type, before, after, breaks_cimport);
  }

  std::vector<ApiChange> changes_;
  /// The library whose declarations are being compared.
  std::string library_;
};

} // namespace

const char* name_of(ApiChange::Kind kind) {
  using Kind = ApiChange::Kind;
  switch (kind) {
  case Kind::library: return "library";
  case Kind::function: return "function";
  case Kind::struct_: return "struct";
  case Kind::field: return "field";
  case Kind::enum_: return "enum";
  case Kind::enumerator: return "enumerator";
  case Kind::constant: return "constant";
  case Kind::variable: return "variable";
  case Kind::typedef_: return "typedef";
  case Kind::exception: return "exception";
  }
  return "";
}

const char* name_of(ApiChange::Change change) {
  using Change = ApiChange::Change;
  switch (change) {
  case Change::added: return "added";
  case Change::removed: return "removed";
  case Change::name: return "name";
  case Change::signature: return "signature";
  case Change::python_signature: return "python-signature";
  case Change::raises: return "raises";
  case Change::symbol: return "symbol";
  case Change::variant_symbol: return "variant-symbol";
  case Change::abi_version: return "abi-version";
  case Change::size: return "size";
  case Change::alignment: return "alignment";
  case Change::offset: return "offset";
  case Change::type: return "type";
  case Change::value: return "value";
  case Change::value_type: return "value-type";
  }
  return "";
}

std::vector<ApiChange> compare_apis(const json& before, const json& after) {
  return ChangeFinder().find(before, after);
}

} // namespace orchestrate
