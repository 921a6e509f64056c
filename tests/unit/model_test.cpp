#include "bindgen/surface/comments.hpp"
#include "bindgen/surface/naming.hpp"
#include "manifest/manifest.hpp"

#include <gtest/gtest.h>

namespace orchestrate::model {
namespace {

Recipe with_prefixes(Strings prefixes) {
  Recipe recipe;
  recipe.prefixes = std::move(prefixes);
  return recipe;
}

TEST(Naming, Functions) {
  Recipe recipe = with_prefixes({"lib"});
  recipe.words = {{"P2P", "P2p_"}};
  const StringPairs cases = {{"libExecC2C", "exec_c2c"},
                             {"libSpMV_bufferSize", "sp_mv_buffer_size"},
                             {"libGetPTXSize", "get_ptx_size"},
                             {"libPlan3d", "plan3d"},
                             {"lib_import", "import_"},
                             {"libraryCount", "library_count"},
                             {"lib2D", "lib2d"},
                             {"libP2PStatus", "p2p_status"},
                             {"libGetP2P", "get_p2p"}};
  for (const auto& [c_name, name] : cases) {
    EXPECT_EQ(function_name(recipe, c_name), name);
  }
}

TEST(Naming, Classes) {
  const StringPairs cases = {{"cudaFillMode_t", "FillMode"},
                             {"CUctx_flags", "CtxFlags"},
                             {"CUDA_MEMCPY2D_v2", "Memcpy2D_v2"},
                             {"CUDA_RESOURCE_DESC__res__mipmap", "ResourceDescResMipmap"},
                             {"dim3", "Dim3"},
                             {"cudaNone", "None_"}};
  for (const auto& [c_name, name] : cases) {
    EXPECT_EQ(class_name(with_prefixes({"cuda", "cu"}), c_name), name);
  }
}

TEST(Naming, EnumMembersShareWholeWordsOnly) {
  EXPECT_EQ(shared_prefix({"X_FILL_LOWER", "X_FILL_LOW"}), "X_FILL_");
  EXPECT_EQ(shared_prefix({"X_COMPUTE_16F", "X_COMPUTE_FAST"}), "X_");
  EXPECT_EQ(shared_prefix({"xKindNone", "xKindNormal"}), "xKind");
  EXPECT_EQ(shared_prefix({"ON", "OFF"}), "");
}

TEST(Comments, BecomePlainText) {
  const Doc doc = read_comment("/**\r\n * \\ingroup x\n * \\brief Adds \\p a\n *   to ::b.\n *\n * More.\n * "
                               "@param[in] a - First\n * one.\n * \\return codes\n */");
  EXPECT_EQ(doc.brief, "Adds a to b.");
  EXPECT_EQ(doc.details, "More.");
  EXPECT_EQ(doc.parameters, (StringPairs{{"a", "First one."}}));
  for (const char* odd : {"/**/", "/***/", "///", "/** \\param */", "*/"}) {
    EXPECT_EQ(read_comment(odd).brief, "");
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
} // namespace orchestrate::model
