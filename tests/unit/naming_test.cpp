// How C names become Python names.

#include "bindgen/surface/naming.hpp"

#include <gtest/gtest.h>

namespace orchestrate::surface {
namespace {

struct NameCase {
  std::string c_name;
  std::string name;
};

TEST(Naming, Functions) {
  const Naming naming = {.prefixes = {"lib"}, .words = {{.from = "P2P", .to = "P2p_"}}};
  const std::vector<NameCase> cases = {{"libExecC2C", "exec_c2c"},
                                       {"libSpMV_bufferSize", "sp_mv_buffer_size"},
                                       {"libGetPTXSize", "get_ptx_size"},
                                       {"libPlan3d", "plan3d"},
                                       {"lib_import", "import_"},
                                       {"libraryCount", "library_count"},
                                       {"lib2D", "lib2d"},
                                       {"libP2PStatus", "p2p_status"},
                                       {"libGetP2P", "get_p2p"}};
  for (const auto& [c_name, name] : cases) {
    EXPECT_EQ(naming.function_name(c_name), name);
  }
}

TEST(Naming, Classes) {
  const Naming naming = {.prefixes = {"cuda", "cu"}};
  const std::vector<NameCase> cases = {{"cudaFillMode_t", "FillMode"},
                                       {"CUctx_flags", "CtxFlags"},
                                       {"CUDA_MEMCPY2D_v2", "Memcpy2D_v2"},
                                       {"CUDA_RESOURCE_DESC__res__mipmap", "ResourceDescResMipmap"},
                                       {"dim3", "Dim3"},
                                       {"cudaNone", "None_"}};
  for (const auto& [c_name, name] : cases) {
    EXPECT_EQ(naming.class_name(c_name), name);
  }
}

TEST(Naming, EnumMembersShareWholeWordsOnly) {
  EXPECT_EQ(shared_prefix({"X_FILL_LOWER", "X_FILL_LOW"}), "X_FILL_");
  EXPECT_EQ(shared_prefix({"X_COMPUTE_16F", "X_COMPUTE_FAST"}), "X_");
  EXPECT_EQ(shared_prefix({"xKindNone", "xKindNormal"}), "xKind");
  EXPECT_EQ(shared_prefix({"ON", "OFF"}), "");
}

} // namespace
} // namespace orchestrate::surface
