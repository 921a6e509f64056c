// The guesses of `init --header`, and how they are added to a manifest.

#include "bindgen/propose/file_keys.hpp"
#include "bindgen/propose/pointer_rules.hpp"
#include "bindgen/propose/proposal.hpp"
#include "scaffold/project.hpp"
#include "support/error.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

json pointer(const std::string& type, const std::string& name) {
  return {{"c_name", name},
          {"resolved_type", type},
          {"scalar", "none"},
          {"raw", true},
          {"writable", !type.starts_with("const")}};
}

json integer(const std::string& name) {
  return {{"c_name", name}, {"resolved_type", "int"}, {"scalar", "int32"}, {"raw", false}, {"writable", false}};
}

std::string rules_for(const std::string& function, const std::vector<json>& parameters) {
  return join(guess_pointer_rules(function, parameters), ", ");
}

TEST(PointerGuess, ACountAfterAPointerMakesABufferOrAnArray) {
  EXPECT_EQ(rules_for("send", {pointer("const void *", "data"), integer("size")}), R"(buffers = { data = "size" })");
  EXPECT_EQ(rules_for("run", {pointer("const char **", "args"), integer("n")}), R"(arrays = { args = "n" })");
  EXPECT_EQ(rules_for("send", {pointer("const void *", "data"), integer("flags")}), "");
}

TEST(PointerGuess, ALengthBehindAPointerIsUpdatedAndNotReturned) {
  EXPECT_EQ(rules_for("get_text", {pointer("char *", "text"), pointer("unsigned long *", "length")}),
            R"(buffers = { text = "length" }, updates = ["length"])");
}

TEST(PointerGuess, TheFunctionsNameTellsAnOutput) {
  EXPECT_EQ(rules_for("create", {pointer("struct thing **", "made")}), R"(returns = ["made"])");
  EXPECT_EQ(rules_for("destroy", {pointer("struct thing **", "made")}), R"(reads = ["made"])");
  EXPECT_EQ(rules_for("get_width", {pointer("int *", "width")}), R"(returns = ["width"])");
  EXPECT_EQ(rules_for("scale", {pointer("int *", "width")}), "");
}

TEST(PrefixGuess, NeedsMoreThanHalfOfTheFunctions) {
  EXPECT_EQ(guess_prefix({{"ACME_open", 0}, {"ACME_close", 0}, {"other_call", 0}}), "ACME");
  EXPECT_EQ(guess_prefix({{"acme_open", 0}, {"other_call", 0}}), "");
}

TEST(FileGuess, AHeaderThatIncludesThroughItsFolderNeedsTheOneAbove) {
  const HeaderFile header = {.path = "/project/include/acme/acme.h", .includes = {"acme/types.h"}};
  EXPECT_EQ(propose_header_keys(header, {"/project/include", "/opt/more"}, "/project"),
            "headers = [\"acme.h\"]\ninclude-dirs = [\"include/acme\", \"include\", \"/opt/more\"]\n");
}

TEST(FileGuess, ASystemHeaderClaimsOnlyAFolderOfItsOwn) {
  EXPECT_EQ(propose_header_keys({.path = "/usr/include/zlib.h"}, {}, "/project"),
            "headers = [\"zlib.h\"]\ninclude-dirs = [\"/usr/include\"]\n");
  EXPECT_EQ(propose_header_keys({.path = "/usr/include/lzma.h", .has_own_folder = true}, {}, "/project"),
            "headers = [\"lzma.h\"]\ninclude-dirs = [\"/usr/include\"]\ndeclared-in = [\"lzma/*\"]  # guess\n");
}

TEST(FileGuess, OnlyALibraryWithinTheProjectIsBundled) {
  EXPECT_EQ(guess_library_stems("zip", "/usr/include/zlib.h", "GZ"), (Strings{"zip", "zlib", "z", "gz"}));
  EXPECT_EQ(propose_library_keys(LibraryFile{.path = "/usr/lib/libz.so", .soname = "libz.so.1"}, "z", "/project"),
            "soname = \"libz.so.1\"  # guess\n");
  EXPECT_EQ(propose_library_keys(LibraryFile{.path = "/project/lib/libz.so"}, "z", "/project"),
            "soname = \"libz.so\"  # guess\nbundle = \"lib/libz.so\"  # guess\n");
}

TEST(Scaffold, MakesAnIdentifierOfAnyName) {
  EXPECT_EQ(identifier_from("my--lib_.2"), "my_lib_2");
  EXPECT_EQ(identifier_from("3d"), "lib_3d");
  EXPECT_EQ(identifier_from("class"), "lib_class");
  EXPECT_EQ(identifier_from("--"), "project");
}

TEST(Scaffold, AppendsInTheFilesOwnLineEndsOrNotAtAll) {
  const fs::path root = os::make_unique_directory(fs::temp_directory_path());
  const std::string original = "[tool.orchestrate] # mine\r\npackage = \"acme\"";
  os::write_file(root / "pyproject.toml", original);

  EXPECT_THROW(add_libraries({.root = root}, {.names = {"nvrtc", "nvrtc"}}), UsageError);
  EXPECT_EQ(os::read_file(root / "pyproject.toml"), original);
  add_libraries({.root = root}, {.names = {"nvrtc"}});
  EXPECT_EQ(os::read_file(root / "pyproject.toml"), original + "\r\n\r\n[tool.orchestrate.library.nvrtc]\r\n");
  fs::remove_all(root);
}

} // namespace
} // namespace orchestrate
