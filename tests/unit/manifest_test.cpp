// Reading manifests and release lines.

#include "manifest/manifest.hpp"
#include "support/error.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

Manifest manifest_with(const std::string& tables) {
  return parse_manifest("[tool.orchestrate]\npackage = \"acme\"\n" + tables, "/project");
}

std::string line_meant_by(std::string_view text) {
  const auto line = parse_line(text);
  return line ? line->text() : "refused";
}

TEST(Manifest, ALineThatIsListedTwiceGetsEachTargetOnce) {
  const Manifest manifest = manifest_with(R"(
    library.nvrtc = { cuda = [13, 13] }
    extension."acme.fast" = { sources = ["fast.cpp"], cuda = [13, 13] })");
  EXPECT_EQ(manifest.libraries.at(13).size(), 1);
  EXPECT_EQ(manifest.targets.at(13).size(), 1);
  EXPECT_TRUE(manifest.libraries.at(12).empty());
  EXPECT_TRUE(manifest.targets.at(12).empty());
}

TEST(Manifest, TheWorkflowTakesTheCurrentLinesValues) {
  const Manifest manifest = manifest_with(R"(
    cuda = [12, 13]
    ci.runner = { 12 = "old", 13 = "new" })");
  EXPECT_EQ(manifest.workflow.runner, Strings{"old"});
}

TEST(Toml, RefusesAnEndlessKeyButNotDotsInText) {
  const std::string dotted = join(Strings(300, "a"), ".");
  EXPECT_THROW(parse_toml(dotted + " = 1", "file"), UsageError);
  EXPECT_EQ(parse_toml(R"(key = "\")" + dotted + "\" # " + dotted, "file").keys(), Strings{"key"});
}

TEST(ReleaseLine, ReadsEachComparison) {
  EXPECT_EQ(line_meant_by("13"), "13");
  EXPECT_EQ(line_meant_by("==12.10"), "12.10");
  EXPECT_EQ(line_meant_by(">=12.4"), ">=12.4,<13");
  EXPECT_EQ(line_meant_by(">12.4, <=12.8"), ">=12.5,<12.9");
  EXPECT_EQ(line_meant_by(">12"), "13");
  EXPECT_EQ(line_meant_by(">=12,<12.1"), "12.0");
}

TEST(ReleaseLine, RefusesWhatLeavesNoRelease) {
  for (const char* text : {"", "11", "<13", ">=12.4,<12.4", "=12", "12.04", ">99"}) {
    EXPECT_EQ(line_meant_by(text), "refused") << text;
  }
}

} // namespace
} // namespace orchestrate
