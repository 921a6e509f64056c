// Makes ingredients, and turns lists of them into keys and saved fields.

#include "engine/ingredient.hpp"

#include "engine/field_reader.hpp"

namespace orchestrate {

Ingredient Ingredient::setting(std::string name, std::string value) {
  return {.kind = Kind::setting, .name = std::move(name), .value = std::move(value)};
}

Ingredient Ingredient::variable(std::string name, std::string value) {
  return {.kind = Kind::variable, .name = std::move(name), .value = std::move(value)};
}

Ingredient Ingredient::program(const std::string& path, Digest content) {
  return {.kind = Kind::program,
          .name = path.substr(path.rfind('/') + 1),
          .value = std::move(content),
          .program_path = path};
}

void add_once(Ingredients& ingredients, Ingredient added) {
  for (const Ingredient& present : ingredients) {
    if (present.is_same_as(added)) {
      return;
    }
  }
  ingredients.push_back(std::move(added));
}

Strings to_fields(const Ingredients& ingredients) {
  Strings fields;
  for (const Ingredient& ingredient : ingredients) {
    fields.emplace_back(1, static_cast<char>(ingredient.kind));
    fields.push_back(ingredient.name);
    fields.push_back(ingredient.value);
  }
  return fields;
}

Ingredients ingredients_from_fields(const Strings& fields) {
  Ingredients ingredients;
  for (FieldReader reader(fields); !reader.at_end();) {
    ingredients.push_back(
        {.kind = static_cast<Ingredient::Kind>(reader.text()[0]), .name = reader.text(), .value = reader.text()});
  }
  return ingredients;
}

Digest digest_of_ingredients(const Ingredients& ingredients) { return digest_of_fields(to_fields(ingredients)); }

} // namespace orchestrate
