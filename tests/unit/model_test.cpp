// The model's C facts, the surface over them, and the tables written from both, on declarations made by hand.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/surface/calls.hpp"
#include "bindgen/surface/name_clash.hpp"
#include "manifest/manifest.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace orchestrate {
namespace {

using Kind = model::Parameter::Kind;
using Direction = model::Parameter::Direction;
using Source = model::Parameter::Source;

c::TypeRef integer(int64_t size = 4) {
  return std::make_shared<c::Type>(
      c::Type{.kind = c::Type::Kind::integer, .name = size == 1 ? "char" : "int", .is_signed = true, .size = size});
}

c::TypeRef pointer_to(c::TypeRef inner) {
  return std::make_shared<c::Type>(c::Type{.kind = c::Type::Kind::pointer, .size = 8, .inner = std::move(inner)});
}

/// Each test declares some functions that return int, and then binds them.
class Binding : public testing::Test {
protected:
  void declare(const std::string& name, std::vector<c::Parameter> parameters) {
    c::Function& function = declarations_.functions.emplace_back();
    function.name = function.symbol = name;
    function.result = integer();
    function.parameters = std::move(parameters);
  }

  /// `keys` go into the library's table.
  const model::Library& bind(const std::string& keys) {
    const std::string opening = "[tool.orchestrate]\npackage = 'a'\n"
                                "[tool.orchestrate.library.x]\nheaders = 'x.h'\nsoname = 'libx.so'\nprefix = 'x'\n";
    recipe_ = parse_manifest(opening + keys, "/project").libraries.at(13)[0];
    return library_.emplace(model::build(recipe_, 13, declarations_, nullptr));
  }

private:
  c::Declarations declarations_;
  Recipe recipe_;
  std::optional<model::Library> library_;
};

/// Reads back a table that PackedRows has written, a row to a line with octal escapes.
template <typename Row> std::vector<Row> rows_of(const std::string& source, const std::string& table) {
  const size_t start = source.find("const char " + table + "[] =");
  std::string bytes;
  for (const auto& line : split(source.substr(start, source.find("\";\n\n", start) + 1 - start), "\n")) {
    if (!line.starts_with("  \"")) {
      continue;
    }
    for (size_t i = 3; i + 1 < line.size(); ++i) {
      const bool is_escape = line[i] == '\\';
      i += is_escape ? 1 : 0;
      if (!is_escape || line[i] == '"' || line[i] == '\\') {
        bytes += line[i];
      } else if (line[i] == 'n') {
        bytes += '\n';
      } else {
        size_t digits = 0;
        bytes += static_cast<char>(std::stoi(line.substr(i, 3), &digits, 8));
        i += digits - 1;
      }
    }
  }
  std::vector<Row> rows(bytes.size() / sizeof(Row));
  std::memcpy(rows.data(), bytes.data(), rows.size() * sizeof(Row));
  return rows;
}

TEST(Scalars, FollowSizeAndSign) {
  using model::Scalar;
  c::Type type = {.kind = c::Type::Kind::integer, .is_signed = true, .size = 2};
  EXPECT_EQ(model::scalar_of(type), Scalar::int16);
  type = {.kind = c::Type::Kind::enumeration, .is_signed = false, .size = 8};
  EXPECT_EQ(model::scalar_of(type), Scalar::uint64);
  type.size = 16;
  EXPECT_EQ(model::scalar_of(type), Scalar::none);
}

TEST_F(Binding, TheModelKeepsCNamesAndTheSurfaceRenames) {
  declare("xGetCount", {{.name = "itemCount", .type = pointer_to(integer())}});
  const auto& library = bind("function.xGetCount = { name = 'tally', rename.itemCount = 'n' }");
  EXPECT_EQ(library.functions[0].name, "xGetCount");
  EXPECT_EQ(library.functions[0].parameters[0].name, "itemCount");
  const surface::Module module = surface::build(library);
  EXPECT_EQ(module.functions[0].name, "tally");
  EXPECT_EQ(module.functions[0].parameters[0].name, "n");
}

TEST_F(Binding, OutputsAreAlikeInCAndDifferInPython) {
  declare("xDivide",
          {{.name = "whole", .type = pointer_to(integer())}, {.name = "rest", .type = pointer_to(integer())}});
  const auto& library = bind("function.xDivide = { returns = 'whole', may-return = 'rest' }");
  for (const auto& parameter : library.functions[0].parameters) {
    EXPECT_EQ(parameter.kind, Kind::single);
    EXPECT_EQ(parameter.direction, Direction::out);
  }
  const surface::Module module = surface::build(library);
  const surface::Function& function = module.functions[0];
  EXPECT_TRUE(function.parameters[0].is_hidden());
  EXPECT_TRUE(function.parameters[1].is_optional());
  EXPECT_EQ(surface::returned_parameters(function, surface::CallForm::full).size(), 1);
  EXPECT_EQ(surface::returned_parameters(function, surface::CallForm::without_optional).size(), 2);
}

TEST_F(Binding, TheLengthOfABufferIsNoMereOutput) {
  declare("xRead", {{.name = "data", .type = pointer_to(integer(1))},
                    {.name = "size", .type = pointer_to(integer())},
                    {.name = "flags", .type = pointer_to(integer())}});
  const auto& parameters = bind("infer = 'numbers'\nfunction.xRead.buffers.data = 'size'").functions[0].parameters;
  EXPECT_EQ(parameters[0].length_parameter, 1);
  EXPECT_EQ(parameters[1].direction, Direction::in_out);
  EXPECT_EQ(parameters[1].source, Source::link);
  EXPECT_EQ(parameters[2].direction, Direction::out);
  EXPECT_EQ(parameters[2].source, Source::guess);
}

TEST_F(Binding, OnlyPythonHasTheSizeOfAView) {
  declare("xTable", {{.name = "rows", .type = pointer_to(pointer_to(integer()))}});
  const auto& library = bind("function.xTable.views.rows = 3");
  ASSERT_EQ(library.functions[0].parameters.size(), 1);
  EXPECT_EQ(library.functions[0].parameters[0].stated_length, 3);
  const surface::Module module = surface::build(library);
  ASSERT_EQ(module.functions[0].parameters.size(), 2);
  EXPECT_EQ(module.functions[0].parameters[0].length_parameter, 1);
  EXPECT_EQ(module.functions[0].parameters[1].name, "size");
}

TEST_F(Binding, NamesClashOnlyInPython) {
  declare("xGetX", {});
  declare("x_get_x", {});
  const auto& library = bind("");
  EXPECT_NE(emit::cy_declarations(library).find("x_get_x()"), std::string::npos);
  EXPECT_THROW(surface::build(library), surface::NameClash);
}

TEST_F(Binding, TheModelRefusesToRenameAParameterThatIsNotThere) {
  declare("xAdd", {{.name = "a", .type = integer()}});
  EXPECT_THROW(bind("function.xAdd.rename.b = 'c'"), UsageError);
}

TEST_F(Binding, TheFirstFunctionCanBeASizeFunction) {
  declare("xLogSize", {{.name = "size", .type = pointer_to(integer())}});
  declare("xLog", {{.name = "log", .type = pointer_to(integer(1))}});
  const auto& library = bind("function.xLog.fills.log.size-call = '{name}Size'");
  EXPECT_EQ(library.functions[1].parameters[0].size_function, 0);
  const auto rows = rows_of<tables::Parameter>(emit::lowpp_source(surface::build(library)), "parameters");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_FALSE(rows[0].flags & tables::parameter_flag::size_call);
  EXPECT_TRUE(rows[1].flags & tables::parameter_flag::size_call);
}

TEST_F(Binding, ACapacityDoesNotDisplaceASizeFunction) {
  declare("xLog", {{.name = "log", .type = pointer_to(integer(1))}});
  declare("xLogSize", {{.name = "size", .type = pointer_to(integer())}});
  const auto& library = bind("function.xLog.fills.log = { size-call = 'xLogSize', capacity = 64 }");
  EXPECT_EQ(library.functions[0].parameters[0].stated_length, 64);
  const auto parameters = rows_of<tables::Parameter>(emit::lowpp_source(surface::build(library)), "parameters");
  EXPECT_EQ(parameters.at(0).size_function, 1);
}

TEST(Comments, BecomePlainText) {
  const model::Doc doc =
      model::read_comment("/**\r\n * \\ingroup x\n * \\brief Adds \\p a\n *   to ::b.\n *\n * More.\n * "
                          "@param[in] a - First\n * one.\n * \\return codes\n */");
  EXPECT_EQ(doc.brief, "Adds a to b.");
  EXPECT_EQ(doc.details, "More.");
  EXPECT_EQ(doc.parameters, (std::vector<model::ParameterDoc>{
                                {.name = "a", .text = "First one.", .direction = model::ParameterDoc::Direction::in}}));
  EXPECT_EQ(model::read_comment("/// \\deprecated Use ::A::b.").brief, "Deprecated: Use A::b.");
  EXPECT_EQ(model::read_comment("/**\r * Adds.\r * @param[in]\u00a0a First\r * one.\r */").parameters, doc.parameters);
  for (const char* odd : {"/**/", "/***/", "///", "/** \\param */", "*/"}) {
    EXPECT_EQ(model::read_comment(odd).brief, "");
  }
}

TEST(Manifest, ValuesMayDifferByMajor) {
  const Manifest manifest = parse_manifest(R"(
[tool.orchestrate]
package = "a"
[tool.orchestrate.library.x]
headers = "x.h"
soname = { 12 = "libx.so.1", 13 = "libx.so.{cuda}" }
defines = { 13 = ["NEW"] })",
                                           "/project");
  EXPECT_EQ(manifest.libraries.at(12)[0].sonames, Strings{"libx.so.1"});
  EXPECT_EQ(manifest.libraries.at(13)[0].sonames, Strings{"libx.so.13"});
  EXPECT_EQ(manifest.libraries.at(12)[0].defines, Strings{});
  EXPECT_EQ(manifest.libraries.at(13)[0].defines, Strings{"NEW"});
}

} // namespace
} // namespace orchestrate
