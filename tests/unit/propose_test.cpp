// How `init` and `add` name things and edit a manifest. tests/quick/test_proposals.py has the guesses.

#include "scaffold/project.hpp"
#include "support/error.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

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
