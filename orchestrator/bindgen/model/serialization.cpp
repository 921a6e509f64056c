// Declarations as MessagePack, which unlike JSON text carries comments in any encoding.

#include "bindgen/model/declarations.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace orchestrate::c {
namespace {

using nlohmann::json;

// Each type's fields, listed once for both directions.
auto fields(Type& v) {
  return std::tie(v.kind, v.name, v.is_const, v.is_signed, v.size, v.length, v.inner, v.parameters, v.is_variadic,
                  v.has_foreign_convention, v.alias, v.aliased);
}
auto fields(Declaration& v) { return std::tie(v.name, v.file, v.line, v.comment, v.own, v.problem); }
auto with_base(Declaration& base, auto&... more) { return std::tuple_cat(fields(base), std::tie(more...)); }
auto fields(Parameter& v) { return std::tie(v.name, v.type, v.length, v.is_array, v.comment); }
auto fields(Function& v) {
  return with_base(v, v.result, v.parameters, v.symbol, v.is_variadic, v.is_extern_c, v.is_inline, v.callees,
                   v.only_forwards);
}
auto fields(Enumerator& v) { return std::tie(v.name, v.value, v.comment); }
auto fields(Enum& v) { return with_base(v, v.spelling, v.aliases, v.members); }
auto fields(Field& v) { return std::tie(v.name, v.type, v.offset_bits, v.width_bits, v.is_public, v.comment); }
auto fields(Record& v) {
  return with_base(v, v.spelling, v.aliases, v.tag, v.is_union, v.size, v.alignment, v.has_constructor, v.is_plain,
                   v.fields);
}
auto fields(Macro& v) { return with_base(v, v.expansion, v.is_initializer, v.kind, v.value); }
auto fields(Variable& v) { return with_base(v, v.type, v.symbol, v.kind, v.value); }
auto fields(Declarations& v) {
  return std::tie(v.is_c_alone, v.functions, v.enums, v.records, v.macros, v.typedefs, v.variables, v.unreadable);
}

template <typename T>
concept Composite = requires(T value) { fields(value); };

/// Types are shared, so each is written once and then referred to by its position.
class Writer {
public:
  json types = json::array();

  template <typename T> json write(const T& value) {
    if constexpr (Composite<T>) {
      return std::apply([&](const auto&... field) { return json::array({write(field)...}); },
                        fields(const_cast<T&>(value)));
    } else {
      return value;
    }
  }

  template <typename T> json write(const std::vector<T>& items) {
    json list = json::array();
    for (const auto& item : items) {
      list.push_back(write(item));
    }
    return list;
  }

  json write(const TypeRef& type) {
    if (type && !positions_.contains(type.get())) {
      json written = write(*type);
      positions_[type.get()] = types.size();
      types.push_back(std::move(written));
    }
    return type ? json(positions_[type.get()]) : json();
  }

private:
  std::map<const Type*, size_t> positions_;
};

class Reader {
public:
  std::vector<TypeRef> types;

  template <typename T> void read(const json& from, T& value) {
    if constexpr (Composite<T>) {
      size_t next = 0;
      std::apply([&](auto&... field) { (read(from.at(next++), field), ...); }, fields(value));
    } else {
      from.get_to(value);
    }
  }

  template <typename T> void read(const json& from, std::vector<T>& items) {
    for (const auto& item : from) {
      read(item, items.emplace_back());
    }
  }

  void read(const json& from, TypeRef& type) { type = from.is_null() ? nullptr : types.at(from.get<size_t>()); }
};

} // namespace

std::string serialize(const Declarations& declarations) {
  Writer writer;
  json body = writer.write(declarations);
  std::string bytes;
  json::to_msgpack(json::array({std::move(writer.types), std::move(body)}), bytes);
  return bytes;
}

Declarations deserialize(std::string_view bytes) {
  const json document = json::from_msgpack(bytes);
  Reader reader;
  for (const auto& written : document.at(0)) {
    Type type;
    reader.read(written, type);
    reader.types.push_back(std::make_shared<Type>(std::move(type)));
  }
  Declarations declarations;
  reader.read(document.at(1), declarations);
  return declarations;
}

} // namespace orchestrate::c
