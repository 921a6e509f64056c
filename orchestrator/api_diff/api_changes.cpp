#include "api_diff/api_changes.hpp"

#include <fmt/core.h>

#include <functional>

namespace orchestrate {
namespace {

using nlohmann::json;

enum Breaks : unsigned { nobody = 0, python = 1, cimport = 2, both = python | cimport };

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

bool is_integer(const std::string& scalar) { return matches("int[1-9]*|uint[1-9]*", scalar); }

/// Whether every value of one scalar type is also one of the other.
bool fits_within(const std::string& narrow, const std::string& wide) {
  if (!is_integer(narrow) || !is_integer(wide)) {
    return narrow == wide || (narrow == "float32" && wide == "float64");
  }
  const auto magnitude_bits = [](const std::string& name) {
    return name[0] == 'u' ? std::stoi(name.substr(4)) : std::stoi(name.substr(3)) - 1;
  };
  return (narrow[0] == 'u' || wide[0] != 'u') && magnitude_bits(narrow) <= magnitude_bits(wide);
}

std::string python_type(const std::string& scalar, const std::string& class_name) {
  return !class_name.empty()                      ? class_name
         : is_integer(scalar) || scalar == "intp" ? "int"
         : scalar.starts_with("float")            ? "float"
                                                  : scalar;
}

std::vector<json> passed_parameters(const json& function) {
  std::vector<json> passed;
  std::ranges::copy_if(function.at("parameters"), std::back_inserter(passed),
                       [](const json& parameter) { return parameter.at("passed") != "never"; });
  return passed;
}

/// Whether each call that worked still does. An enum parameter takes any int, so its class is free.
bool takes_the_same(const json& before, const json& after) {
  const auto old_ones = passed_parameters(before);
  const auto new_ones = passed_parameters(after);
  const auto [old_rest, new_rest] = std::ranges::mismatch(old_ones, new_ones, [](const json& a, const json& b) {
    const bool is_number = a.at("role") == "value" || a.at("role") == "reads";
    return a.at("name") == b.at("name") && a.at("passed") == b.at("passed") && a.at("role") == b.at("role") &&
           (is_number ? fits_within(a.at("scalar"), b.at("scalar"))
                      : a.at("scalar") == b.at("scalar") && a.at("class") == b.at("class"));
  });
  return old_rest == old_ones.end() &&
         std::all_of(new_rest, new_ones.end(), [](const json& added) { return added.at("passed") != "always"; });
}

Strings returned_types(const json& function) {
  Strings types;
  if (contains(function.at("returns"), "(result)")) {
    types.push_back(python_type(function.at("result_scalar"), function.at("result_class")));
  }
  for (const auto& parameter : function.at("parameters")) {
    if (contains(function.at("returns"), parameter.at("name"))) {
      const std::string type = python_type(parameter.at("scalar"), parameter.at("class"));
      types.push_back(parameter.at("role") == "fill" ? type + "[]" : type);
    }
  }
  return types;
}

std::string python_signature(const json& function) {
  Strings shown;
  for (const auto& parameter : passed_parameters(function)) {
    const std::string role = parameter.at("role");
    shown.push_back(fmt::format("{}: {}{}", text_of(parameter.at("name")),
                                text_of(parameter.at("class")).empty()
                                    ? (role == "value" ? text_of(parameter.at("scalar")) : role)
                                    : text_of(parameter.at("class")),
                                parameter.at("passed") == "always" ? "" : " = None"));
  }
  return fmt::format("({}) -> ({})", join(shown, ", "), join(returned_types(function), ", "));
}

/// With every typedef resolved, so that a change behind one shows.
std::string resolved_signature(const json& function) {
  Strings types;
  for (const auto& parameter : function.at("parameters")) {
    types.push_back(parameter.at("resolved_type"));
  }
  std::erase(types, "");
  return fmt::format("{} ({})", text_of(function.at("result")), join(types, ", "));
}

class Comparison {
public:
  std::vector<ApiChange> changes;

  void libraries(const json& before, const json& after) {
    each({"library"}, before, after, [&](const Subject& library, const json& a, const json& b) {
      library_ = library.name;
      each({"function"}, a.at("functions"), b.at("functions"), std::bind_front(&Comparison::function, this));
      each({"struct"}, a.at("structs"), b.at("structs"), std::bind_front(&Comparison::record, this));
      each({"enum"}, a.at("enums"), b.at("enums"), std::bind_front(&Comparison::enumeration, this));
      each({"constant"}, a.at("constants"), b.at("constants"), std::bind_front(&Comparison::constant, this));
      each({"typedef"}, a.at("typedefs"), b.at("typedefs"),
           [&](const Subject& subject, const json& x, const json& y) { note(subject, "type", x, y, cimport); });
      note({"exception", a.at("exception")}, "name", a.at("exception"), b.at("exception"),
           text_of(a.at("exception")).empty() ? nobody : python);
    });
  }

private:
  struct Subject {
    std::string kind;
    std::string name = {};
  };
  using Compare = std::function<void(const Subject&, const json&, const json&)>;

  void add(const Subject& subject, const char* change, const json& before, const json& after, unsigned breaks) {
    changes.push_back({subject.kind == "library" ? subject.name : library_, subject.kind, subject.name, change,
                       text_of(before), text_of(after), (breaks & python) != 0, (breaks & cimport) != 0});
  }

  void note(const Subject& subject, const char* property, const json& before, const json& after, unsigned breaks) {
    if (before != after) {
      add(subject, property, before, after, breaks);
    }
  }

  /// `within.name` goes before each name.
  void each(const Subject& within, const json& before, const json& after, const Compare& compare) {
    for (const auto& entry : before.items()) {
      const Subject subject = {within.kind, within.name + entry.key()};
      if (const auto other = after.find(entry.key()); other != after.end()) {
        compare(subject, entry.value(), *other);
      } else {
        add(subject, "removed", "", "", within.kind == "typedef" ? cimport : both);
      }
    }
    for (const auto& entry : after.items()) {
      if (!before.contains(entry.key())) {
        add({within.kind, within.name + entry.key()}, "added", "", "", nobody);
      }
    }
  }

  void python_names(const Subject& subject, const json& a, const json& b) {
    const auto names = [](const json& item) {
      Strings all = item.value("aliases", Strings());
      all.insert(all.begin(), item.at("name"));
      return all;
    };
    const Strings now = names(b);
    const bool kept = std::ranges::all_of(names(a), [&](const auto& name) { return contains(now, name); });
    note(subject, "name", join(names(a), ", "), join(now, ", "), kept ? nobody : python);
  }

  void function(const Subject& subject, const json& a, const json& b) {
    python_names(subject, a, b);
    const bool same_in_python = takes_the_same(a, b) && returned_types(a) == returned_types(b);
    const Breaks in_python = same_in_python ? nobody : python;
    if (a.at("cython_signature") != b.at("cython_signature")) {
      add(subject, "signature", a.at("prototype"), b.at("prototype"), in_python | cimport);
    } else if (resolved_signature(a) != resolved_signature(b)) {
      add(subject, "signature", resolved_signature(a), resolved_signature(b), in_python | cimport);
    } else if (!same_in_python || python_signature(a) != python_signature(b)) {
      add(subject, "python-signature", python_signature(a), python_signature(b), in_python);
    }
    note(subject, "raises", a.at("raises"), b.at("raises"), python);
    // The loader follows these, so no caller can tell.
    note(subject, "symbol", a.at("symbol"), b.at("symbol"), nobody);
    if (a.at("symbol") == b.at("symbol")) {
      note(subject, "variant-symbol", a.at("variant_symbol"), b.at("variant_symbol"), nobody);
      note(subject, "abi-version", a.at("abi_version"), b.at("abi_version"), nobody);
    }
  }

  void record(const Subject& subject, const json& a, const json& b) {
    python_names(subject, a, b);
    note(subject, "size", a.at("size"), b.at("size"), cimport);
    note(subject, "alignment", a.at("alignment"), b.at("alignment"), cimport);
    each({"field", subject.name + "."}, a.at("fields"), b.at("fields"), std::bind_front(&Comparison::field, this));
  }

  void field(const Subject& subject, const json& a, const json& b) {
    const auto offset = [](const json& item) {
      const int64_t bits = item.at("offset_bits");
      return bits % 8 == 0 ? std::to_string(bits / 8) : fmt::format("{} and {} bits", bits / 8, bits % 8);
    };
    const auto type = [](const json& item) {
      return text_of(item.at("type")) + (item.at("width_bits") == 0 ? "" : " : " + text_of(item.at("width_bits")));
    };
    python_names(subject, a, b);
    note(subject, "offset", offset(a), offset(b), cimport);
    const bool holds_as_much = a.at("kind") == "scalar" && b.at("kind") == "scalar" && a.at("class") == b.at("class") &&
                               fits_within(a.at("scalar"), b.at("scalar")) && b.at("width_bits") == 0;
    note(subject, "type", type(a), type(b), holds_as_much ? cimport : both);
  }

  void enumeration(const Subject& subject, const json& a, const json& b) {
    python_names(subject, a, b);
    each({"enumerator", subject.name + "."}, a.at("members"), b.at("members"),
         [&](const Subject& member, const json& x, const json& y) {
           python_names(member, x, y);
           note(member, "value", x.at("value"), y.at("value"), cimport);
           note(member, "value-type", x.at("value_type"), y.at("value_type"),
                text_of(x.at("value_type")).empty() ? nobody : python);
         });
  }

  void constant(const Subject& subject, const json& a, const json& b) {
    const bool tells_version = matches("*VERSION*|*_VER_*|*_MAJOR|*_MINOR|*_PATCH*", upper(subject.name));
    python_names(subject, a, b);
    note(subject, "value", a.at("value"), b.at("value"), tells_version ? nobody : cimport);
  }

  std::string library_;
};

} // namespace

std::vector<ApiChange> compare_apis(const json& before, const json& after) {
  Comparison comparison;
  comparison.libraries(before, after);
  return std::move(comparison.changes);
}

} // namespace orchestrate
