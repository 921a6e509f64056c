// The graphs that manifests give, with a fake disk and the toolchain that probes nothing.

#include "engine/schedule.hpp"
#include "fakes.hpp"
#include "manifest/manifest.hpp"
#include "rules/project_graph.hpp"
#include "toolchain/toolchain.hpp"

#include "expectations.hpp"

namespace orchestrate {
namespace {

constexpr const char* widget = "library.widget = { headers = 'widget.h', soname = 'libwidget.so.1' }\n";

class Rules : public testing::Test {
protected:
  using Rule = ProjectGraph (*)(Observer&, Toolchain&, const GraphRequest&);

  /// Makes and checks the graph of a manifest with these keys.
  void apply(const std::string& keys, Rule rule = project_graph) {
    const Manifest manifest = parse_manifest("[tool.orchestrate]\npackage = 'acme.bindings'\n" + keys, "/p");
    Observer observer(disk);
    project =
        rule(observer, *outline_toolchain(platform),
             {.manifest = manifest, .toolkit = toolkit, .configuration = configuration, .destination = destination});
    const Schedule checked(project.graph);
  }

  std::string refusal(const std::string& keys, Rule rule = project_graph) {
    try {
      apply(keys, rule);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "nothing was refused";
  }

  /// The labels that match, in the graph's order.
  Strings labels(const std::string& pattern) const {
    Strings found;
    for (const Action& each : project.graph.actions()) {
      if (matches(pattern, each.label)) {
        found.push_back(each.label);
      }
    }
    return found;
  }

  const Action& action(const std::string& label) const {
    for (const Action& each : project.graph.actions()) {
      if (each.label == label) {
        return each;
      }
    }
    throw std::out_of_range("no action is labelled " + label);
  }
  std::string command(const std::string& label) const { return join(action(label).command()->argv, " "); }

  Strings published(const std::string& pattern) const {
    Strings paths;
    for (const auto& [path, file] : project.published) {
      if (matches(pattern, path)) {
        paths.push_back(path);
      }
    }
    return paths;
  }

  FakeDisk disk;
  Toolkit toolkit = {.major = 13, .include_dirs = {"/cuda/include"}, .library_dirs = {"/cuda/lib"}};
  Platform platform = Platform::native();
  Configuration configuration = Configuration::release;
  Destination destination = Destination::this_machine;
  ProjectGraph project;
};

TEST_F(Rules, MakeThreeLayersOfALibrary) {
  apply(widget);
  EXPECT_EQ(labels("*widget"),
            (Strings{"scan widget", "generate widget", "compile widget", "link widget", "compile cywidget",
                     "link cywidget", "compile _internal/widget", "link _internal/widget"}));
  EXPECT_EQ(published("site/*widget*.so"),
            (Strings{"site/acme/bindings/_internal/widget.abi3.so", "site/acme/bindings/cywidget.abi3.so",
                     "site/acme/bindings/widget.abi3.so"}));
  EXPECT_EQ(action("compile cywidget").product, "acme.bindings.cywidget");
}

TEST_F(Rules, GiveTheWholeCatalogueAConsistentGraph) {
  std::string keys;
  for (const auto& name : catalogue_names()) {
    keys += "library." + name + " = {}\n";
  }
  for (const int major : catalogue_majors()) {
    toolkit.major = major;
    for (const Rule rule : {project_graph, stand_in_graph, description_graph}) {
      apply(keys, rule);
      EXPECT_EQ(labels("generate *|describe *").size(), catalogue_names().size());
      EXPECT_EQ(project.warnings, Strings());
    }
  }
}

TEST_F(Rules, KeepLabelsApartWhereNamesAreAlike) {
  disk.write("/p/m.c", "");
  apply("library.runtime = {}\nextension.runtime.sources = 'm.c'\nextension.cyruntime.sources = 'm.c'\n");
  EXPECT_EQ(labels("link *"),
            (Strings{"link _internal/utils", "link runtime", "link cyruntime", "link _internal/runtime",
                     "link extension runtime", "link extension cyruntime"}));
}

TEST_F(Rules, TakeALibraryOnceThoughItsMajorIsListedTwice) {
  apply("library.nvvm.cuda = [13, 13]\n");
  EXPECT_EQ(labels("scan *"), Strings{"scan nvvm"});
}

TEST_F(Rules, KeyTheMajorAndThePlatformIntoEveryAction) {
  platform = Platform(Platform::System::gnu_linux, Platform::Processor::aarch64);
  apply(widget);
  EXPECT_EQ(to_fields(project.graph.ingredients), (Strings{"s", "CUDA major", "13", "s", "platform", "linux-aarch64"}));
  EXPECT_HAS(command("scan widget"), "--target=aarch64-linux-gnu");
}

TEST_F(Rules, ScanWithTheMacrosAndFoldersOfTheCompile) {
  for (const Configuration each : {Configuration::release, Configuration::debug}) {
    configuration = each;
    apply("library.widget = { headers = 'widget.h', soname = 'w', include-dirs = 'include' }\n");
    for (const auto& flag : action("compile widget").command()->argv) {
      if (matches("-D*|-O*|-Iproject*|-Icuda*|-std=*", flag)) {
        EXPECT_TRUE(contains(action("scan widget").command()->argv, flag)) << flag;
      }
    }
  }
}

TEST_F(Rules, ShareOneScanBetweenBindingsAndStandIns) {
  apply(widget);
  const std::string scan = command("scan widget");
  apply(widget, stand_in_graph);
  EXPECT_EQ(command("scan widget"), scan);
  EXPECT_EQ(published("*"), (Strings{"libwidget.so.1", "stand_in.py"}));
}

TEST_F(Rules, ScanAVariantToo) {
  apply("library.driver = {}\n");
  EXPECT_EQ(labels("scan *"), (Strings{"scan driver", "scan driver-variant"}));
  EXPECT_EQ(action("generate driver").inputs.size(), 2);
}

TEST_F(Rules, WarnOfAMajorThatARecipeDoesNotKnow) {
  toolkit.major = 14;
  apply("cuda = [14]\nlibrary.nvrtc = {}\n");
  ASSERT_EQ(project.warnings.size(), 1);
  EXPECT_HAS(project.warnings[0], "the recipe was not written for CUDA 14");
  apply("cuda = [14]\nlibrary.nvrtc.known-majors = [14]\n");
  EXPECT_EQ(project.warnings, Strings());
}

TEST_F(Rules, GiveEachOfTwoLibrariesWithOneSonameAStandIn) {
  apply(std::string(widget) + "library.other = { headers = 'o.h', soname = 'libwidget.so.1' }", stand_in_graph);
  EXPECT_TRUE(project.published.contains("libwidget.so.1"));
  EXPECT_TRUE(project.published.contains("other-libwidget.so.1"));
}

TEST_F(Rules, BundleOneFileForEachSoname) {
  const std::string keys = "library.a = { headers = 'a.h', soname = 'libx.so', bundle = 'one.so' }\n"
                           "library.b = { headers = 'b.h', soname = 'libx.so', bundle = 'two.so' }\n";
  disk.write("/p/one.so", "same");
  disk.write("/p/two.so", "same");
  apply(keys);
  EXPECT_EQ(published("*/_libs/*"), Strings{"site/acme/bindings/_libs/libx.so"});
  disk.write("/p/two.so", "other");
  EXPECT_HAS(refusal(keys), "/p/one.so and /p/two.so differ, but both would be bundled as libx.so");
}

TEST_F(Rules, CompileEachKindOfSourceWithItsOwnTool) {
  for (const char* file : {"a.c", "b.cpp", "c.cu", "d.pyx"}) {
    disk.write(std::string("/p/src/") + file, "");
  }
  apply("extension.m = { sources = 'src/*', flags = '-DCXX', c-flags = '-DC', relocatable-device-code = true }\n");
  EXPECT_TRUE(matches("cc *-std=gnu11 * -DC *", command("compile m src/a.c")));
  EXPECT_TRUE(matches("c++ *-std=c++17 * -DCXX *", command("compile m src/b.cpp")));
  EXPECT_TRUE(matches("nvcc * -DCXX *-rdc=true *", command("compile m src/c.cu")));
  EXPECT_HAS(command("compile m src/d.pyx"), "-c generated/extensions/m.cpp");
  EXPECT_HAS(command("link m"),
             "device-link.o objects/extensions/m/guard.o -Wl,--start-group -lcudadevrt -lcudart_static");
}

TEST_F(Rules, ShareAPrecompiledHeaderBetweenEqualFlagsOnly) {
  disk.write("/p/m.cpp", "#include <pybind11/pybind11.h>");
  const std::string two = "extension.a.sources = 'm.cpp'\nextension.b.sources = 'm.cpp'\n";
  apply(two);
  EXPECT_EQ(labels("compile pybind11-*").size(), 1);
  apply(two + "extension.b.defines = 'X'\n");
  EXPECT_EQ(labels("compile pybind11-*").size(), 2);
  apply(two + "launcher = 'ccache'\n");
  EXPECT_EQ(labels("compile pybind11-*"), Strings());
}

TEST_F(Rules, StateTheOldestPythonForTheLimitedApi) {
  disk.write("/p/m.c", "");
  apply("extension.m = { sources = 'm.c', limited-api = true }\n");
  EXPECT_HAS(command("compile m m.c"), "-DPy_LIMITED_API=0x030b0000");
  EXPECT_EQ(published("site/m.*"), (Strings{"site/m.abi3.so", "site/m.pyi"}));
}

TEST_F(Rules, LoadToolkitLibrariesFromTheToolkitButNeverLinkOnlyOnes) {
  disk.write("/p/m.c", "");
  disk.write("/cuda/lib/libnvrtc.so.13", "");
  disk.write("/cuda/lib/stubs/libcuda.so", "");
  apply("extension.m = { sources = 'm.c', libraries = ['cuda', 'nvrtc', 'z'] }\n");
  EXPECT_HAS(command("link m"), "guard.o -Xlinker -rpath -Xlinker /cuda/lib -Wl,--start-group "
                                "cudalib0/stubs/libcuda.so cudalib0/libnvrtc.so.13 -lz ");
}

TEST_F(Rules, LoadFromALibraryFolderHoweverItsLibraryIsNamed) {
  for (const char* file : {"m.c", "lib/liba.so", "lib/libb.so.1"}) {
    disk.write(std::string("/p/") + file, "");
  }
  for (const std::string keys : {"libraries = 'a'", "link-flags = '-la'", "libraries = ':libb.so.1'"}) {
    apply("extension.m = { sources = 'm.c', library-dirs = 'lib', " + keys + " }");
    EXPECT_HAS(command("link m"), "-rpath -Xlinker /p/lib ");
  }
}

TEST_F(Rules, FindNvidiasWheelsWhereTheRecipesSay) {
  disk.write("/p/m.c", "");
  destination = Destination::wheel;
  const auto expect_folder = [&](int major, const std::string& name, const std::string& folder) {
    toolkit.major = major;
    disk.write("/cuda/lib/lib" + name + ".so", "");
    apply("extension.'acme.m' = { sources = 'm.c', libraries = '" + name + "' }\n");
    EXPECT_HAS(command("link acme.m"), " $ORIGIN/../nvidia/" + folder + "/lib ");
    EXPECT_LACKS(command("link acme.m"), "/cuda/lib");
  };
  expect_folder(12, "cudart", "cuda_runtime");
  expect_folder(12, "nvrtc", "cuda_nvrtc");
  expect_folder(12, "cublasLt", "cublas");
  expect_folder(12, "nvJitLink", "nvjitlink");
  expect_folder(13, "cudart", "cu13");
  expect_folder(13, "nccl", "nccl");
  expect_folder(13, "cudnn", "cudnn");
}

TEST_F(Rules, PublishTheProjectsPackageWithoutItsCompiledSources) {
  for (const char* file : {"tools.py", "m.c", "unlisted.pyx", "data.txt", ".hidden", "tools.py~"}) {
    disk.write(std::string("/p/src/acme/") + file, "");
  }
  apply("extension.'acme.m' = { sources = 'src/acme/m.c', stubs = false }\n");
  EXPECT_EQ(published("site/acme/[!b]*"), (Strings{"site/acme/data.txt", "site/acme/m.so", "site/acme/tools.py"}));
}

TEST_F(Rules, RefuseAUsersFileOrModuleInTheWayOfAGeneratedOne) {
  disk.write("/p/m.c", "");
  EXPECT_HAS(refusal(std::string(widget) + "extension.'acme.bindings.widget'.sources = 'm.c'\n"),
             "is the name of a generated module");
  disk.write("/p/acme/bindings/widget.pyi", "");
  EXPECT_HAS(refusal(widget), "widget.pyi has the name of a file that the build makes");
}

TEST_F(Rules, LeaveOutBinariesThatCouldHideABuiltModule) {
  disk.write("/p/m.c", "");
  for (const char* file : {"m.abi3.so", "m.so", "m.cpython-312-x86_64-linux-gnu.so", "m/__init__.abi3.so",
                           "bindings/widget.cpython-311-x86_64-linux-gnu.so", "m.py", "m/data.txt", "other.so"}) {
    disk.write(std::string("/p/acme/") + file, "");
  }
  apply(std::string(widget) + "extension.'acme.m' = { sources = 'm.c', stubs = false }\n");
  EXPECT_EQ(published("site/acme/[!b]*|*cpython*"),
            (Strings{"site/acme/m.py", "site/acme/m.so", "site/acme/m/data.txt", "site/acme/other.so"}));
  ASSERT_EQ(project.warnings.size(), 5);
  EXPECT_HAS(project.warnings[1], "/acme/m.abi3.so is left out, since it could hide the built acme.m");
}

TEST_F(Rules, RefusePythonSourceThatWouldHideABuiltModule) {
  disk.write("/p/m.c", "");
  disk.write("/p/acme/m/__init__.py", "");
  disk.write("/p/acme/deep.py", "");
  EXPECT_HAS(refusal("extension.'acme.m'.sources = 'm.c'"),
             "m/__init__.py would be imported in place of the built acme.m");
  EXPECT_HAS(refusal("extension.'acme.deep.n'.sources = 'm.c'"),
             "deep.py would be imported in place of the built acme.deep");
}

TEST_F(Rules, ShipTheRuntimeOnlyWhereItIsUsed) {
  disk.write("/p/m.cpp", "#include <pybind11/pybind11.h>");
  apply("extension.m.sources = 'm.cpp'");
  EXPECT_EQ(published("*/_internal/*"),
            (Strings{"site/acme/bindings/_internal/__init__.py", "site/acme/bindings/_internal/_build.py",
                     "site/acme/bindings/_internal/_choose.py"}));
  disk.write("/p/m.cpp", "#include <orchestrate/pybind11.h>");
  apply("extension.m.sources = 'm.cpp'");
  EXPECT_EQ(labels("link _internal/*"), Strings{"link _internal/utils"});
}

TEST_F(Rules, MoveTheRuntimeAsideForAUsersModuleAlone) {
  disk.write("/p/acme/bindings/_internal/utils.pxd", "");
  apply(widget);
  EXPECT_EQ(labels("link _internal/[_u]*"), Strings{"link _internal/utils"});
  disk.write("/p/acme/bindings/_internal/utils.pyx", "");
  apply(std::string(widget) + "extension.'acme.*'.sources = 'acme/**/*.pyx'");
  EXPECT_EQ(labels("link *_internal?[_u]*"),
            (Strings{"link _internal/_runtime", "link acme.bindings._internal.utils"}));
}

TEST_F(Rules, PrecompilePybind11OnlyWhereItIsSureToComeFirst) {
  const auto is_precompiled = [&](const std::string& source) {
    disk.write("/p/m.cpp", source);
    apply("extension.m.sources = 'm.cpp'");
    return !labels("compile pybind11-*").empty();
  };
  disk.write("/p/common.h", "#ifndef COMMON\n#define COMMON\n  #  include <pybind11/stl.h>\n#endif // COMMON\n");
  EXPECT_TRUE(is_precompiled("const char* files = \"/*\";\n#include \"common.h\"\n"));
  EXPECT_TRUE(is_precompiled("#include <acme/bindings/widget_pybind11.h>\n"));
  for (const char* source :
       {"// #include <pybind11/pybind11.h>", "/*\n#include <pybind11/pybind11.h>\n*/", "int pybind11;",
        "auto text = R\"x(\n#include <pybind11/pybind11.h>\n)x\";", "#if 0\n#include \"common.h\"\n#endif",
        "#define PYBIND11_DETAILED_ERROR_MESSAGES\n#include <pybind11/pybind11.h>"}) {
    EXPECT_FALSE(is_precompiled(source)) << source;
  }
}

TEST_F(Rules, HonourTheDistutilsLinesOfAModuleAndOfWhatItCimports) {
  disk.write("/p/acme/m.pyx", "# distutils: language = c++\n\n#distutils: define_macros=A=1 B\n"
                              "# distutils: sources = [helper.c]\n# distutils: extra_compile_args = -std=c++20 -O3\n"
                              "from . cimport (\n  near as n,  # far\n)\n\"\"\"\ncimport acme.unused\n\"\"\"\n"
                              "# distutils: define_macros = LATE\n");
  disk.write("/p/acme/m.pxd", "# distutils: undef_macros = NDEBUG\n");
  disk.write("/p/acme/near.pxd",
             "# distutils: include_dirs = ['my include']\n# distutils: sources = no.c\ninclude 'more.pxi'\n");
  disk.write("/p/acme/more.pxi", "from acme.far cimport thing\n");
  disk.write("/p/acme/far.pxd", "# distutils: libraries = z\n# distutils: runtime_library_dirs = /opt/z\n");
  disk.write("/p/acme/unused.pxd", "# distutils: libraries = unused\n");
  disk.write("/p/helper.c", "");
  apply("extension.'acme.m'.sources = 'acme/m.pyx'");
  EXPECT_TRUE(
      matches("* -Iproject/my include * -DA=1 -DB * -UNDEBUG -std=c++20 -O3 *", command("compile acme.m acme/m.pyx")));
  EXPECT_HAS(command("compile acme.m helper.c"), "-UNDEBUG -O3 ");
  EXPECT_LACKS(command("compile acme.m helper.c"), "LATE");
  EXPECT_HAS(command("link acme.m"), "-rpath -Xlinker /opt/z -Wl,--start-group -lz -Wl,--end-group");
  EXPECT_EQ(project.warnings, Strings());
}

TEST_F(Rules, NameTheDistutilsLinesThatTheyCannotHonour) {
  disk.write("/p/m.pyx", "# a comment\n# distutils: librarys = z\n");
  EXPECT_HAS(refusal("extension.m.sources = 'm.pyx'"), "/p/m.pyx:2: distutils: librarys: this setting is not known");
  disk.write("/p/m.pyx", "# distutils: sources = gone.c\n");
  EXPECT_HAS(refusal("extension.m.sources = 'm.pyx'"), "there is no file gone.c");
  disk.write("/p/m.pyx", "# distutils: language = c\n# distutils: name = other\n");
  apply("extension.m.sources = 'm.pyx'");
  EXPECT_TRUE(matches("*:1: *compiled as C++*:2: *names this module m;*", join(project.warnings, "\n")));
}

TEST_F(Rules, LinkDeviceCodeWithTheStaticLibrariesWhenAFlagAsksForIt) {
  for (const char* file : {"k.cu", "lib/liba.a", "lib/libb.a", "lib/libb.so", "lib/libc.a", "d.o"}) {
    disk.write(std::string("/p/") + file, "");
  }
  apply("extension.m = { sources = 'k.cu', nvcc-flags = '-rdc=true', library-dirs = 'lib', libraries = ['a', 'b'], "
        "link-flags = ['-lc', 'd.o'] }");
  EXPECT_TRUE(command("device-link m").ends_with("k.cu.o project/d.o project/lib/libc.a project/lib/liba.a"));
  EXPECT_HAS(command("link m"), "-lc project/d.o -la -lb -lcudadevrt");
}

} // namespace
} // namespace orchestrate
