// Which changes to an API break whom, and the layout of a saved one.

#include "api_diff/api_changes.hpp"
#include "api_diff/saved_api.hpp"
#include "api_diff/signatures.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

using nlohmann::json;

json sample_libraries() {
  return json::parse(R"json({"acme": {
    "exception": "", "enums": {}, "typedefs": {"acmeSize": "int"},
    "constants": {"ACME_VERSION": {"name": "VERSION", "value": "1"}, "ACME_LIMIT": {"name": "LIMIT", "value": "1"}},
    "structs": {"acmeBox": {"name": "Box", "size": 4, "alignment": 4, "fields": {"width": {
      "name": "width", "type": "int", "kind": "scalar", "scalar": "int32", "class": "",
      "offset_bits": 0, "width_bits": 0}}}},
    "functions": {"acmeGrow": {
      "name": "grow", "symbol": "acmeGrow", "variant_symbol": "acmeGrow", "abi_version": 0, "raises": false,
      "prototype": "void acmeGrow(acmeSize by)", "cython_signature": "void (acmeSize)", "result": "void", "returns": [],
      "parameters": [{"name": "by", "resolved_type": "int", "role": "value", "scalar": "int32", "class": "",
                      "passed": "always"}]}}}})json");
}

/// Lays `patch` over the object at `place` in the sample library, and says what changes and whom that breaks.
std::string changes_after(const std::string& place, const json& patch) {
  json after = sample_libraries();
  after["acme"][json::json_pointer(place)].merge_patch(patch);
  Strings shown;
  for (const ApiChange& change : compare_apis(sample_libraries(), after)) {
    shown.push_back(join({name_of(change.kind), change.name, name_of(change.change)}, " "));
    if (change.breaks.python) {
      shown.back() += " [python]";
    }
    if (change.breaks.cimport) {
      shown.back() += " [cimport]";
    }
  }
  return join(shown, "; ");
}

TEST(ApiChanges, AScalarFitsOnlyWhereAllItsValuesDo) {
  EXPECT_TRUE(fits_within("uint32", "int64"));
  EXPECT_TRUE(fits_within("float32", "float64"));
  EXPECT_FALSE(fits_within("uint32", "int32"));
  EXPECT_FALSE(fits_within("int8", "uint64"));
}

TEST(ApiChanges, AWiderNumberBreaksOnlyCompiledCallers) {
  const std::string parameter = "/functions/acmeGrow/parameters/0";
  EXPECT_EQ(changes_after(parameter, {{"resolved_type", "long"}, {"scalar", "int64"}}),
            "function acmeGrow signature [cimport]");
  EXPECT_EQ(changes_after(parameter, {{"resolved_type", "short"}, {"scalar", "int16"}}),
            "function acmeGrow signature [python] [cimport]");
  EXPECT_EQ(changes_after("/structs/acmeBox/fields/width", {{"type", "long"}, {"scalar", "int64"}}),
            "field acmeBox.width type [cimport]");
}

TEST(ApiChanges, ARenameBreaksPythonUnlessAnAliasStays) {
  EXPECT_EQ(changes_after("/structs/acmeBox", {{"name", "Crate"}}), "struct acmeBox name [python]");
  EXPECT_EQ(changes_after("/structs/acmeBox", {{"name", "Crate"}, {"aliases", {"Box"}}}), "struct acmeBox name");
  EXPECT_EQ(changes_after("/functions/acmeGrow/parameters/0", {{"name", "amount"}}),
            "function acmeGrow python-signature [python]");
}

TEST(ApiChanges, ARemovedTypedefLeavesPythonAlone) {
  EXPECT_EQ(changes_after("/typedefs", {{"acmeSize", nullptr}, {"acmeCount", "int"}}),
            "typedef acmeSize removed [cimport]; typedef acmeCount added");
  EXPECT_EQ(changes_after("/functions", {{"acmeGrow", nullptr}}), "function acmeGrow removed [python] [cimport]");
}

TEST(ApiChanges, OnlyAVersionMayChangeItsValue) {
  EXPECT_EQ(changes_after("/constants/ACME_VERSION", {{"value", "2"}}), "constant ACME_VERSION value");
  EXPECT_EQ(changes_after("/constants/ACME_LIMIT", {{"value", "2"}}), "constant ACME_LIMIT value [cimport]");
}

TEST(SavedApi, HasEachDeclarationOnALineOfItsOwn) {
  const std::string text = write_apis({{.major = 13, .toolkit_version = "13.0", .libraries = sample_libraries()}});
  EXPECT_TRUE(contains(split(text, "\n"), R"(      "ACME_LIMIT": {"name":"LIMIT","value":"1"},)")) << text;
  EXPECT_EQ(json::parse(text)["lines"]["13"]["libraries"], sample_libraries());
}

} // namespace
} // namespace orchestrate
