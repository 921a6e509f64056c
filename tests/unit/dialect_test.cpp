// How requests are spelled for the host compiler, nvcc and the scanner.

#include "toolchain/flags.hpp"
#include "toolchain/link_flags.hpp"
#include "toolchain/nvcc_dialect.hpp"
#include "toolchain/scanner_dialect.hpp"

#include "expectations.hpp"

namespace orchestrate {
namespace {

Compiler compiler_with(const std::string& flags) {
  return {.command = {"c++"},
          .flags = split_words(flags),
          .include_dirs = {"/gcc/include", "/usr/include"},
          .builtin_include_dirs = {"/gcc/include"}};
}

std::string scan_flags(const Compiler& compiler, const CompileSettings& settings,
                       Configuration configuration = Configuration::release, Platform platform = Platform::native()) {
  const Command command = scan_command(*outline_toolchain(platform), Dialect(compiler, configuration),
                                       {.settings = settings, .clang_headers = "clang"});
  const auto start = std::find(command.argv.begin(), command.argv.end(), "--") + 1;
  return join({start, std::find(start, command.argv.end(), "--")}, " ");
}

TEST(Flags, AreReadInBothSpellings) {
  EXPECT_EQ(folders_searched(split_words("-Ia -I b -isystemc -isystem d -iquote e -idirafterf -Lg -DI -Xlinker -Lh")),
            split_words("a b c d e f g"));
}

TEST(Flags, TakeRelativePathsFromAFolder) {
  EXPECT_EQ(with_paths_from("p", split_words("-Ia -I /b -include c.h -L d --sysroot=e -Dx=y -lz -I")),
            split_words("-Ip/a -I /b -include p/c.h -L p/d --sysroot=p/e -Dx=y -lz -I"));
}

TEST(Dialect, LetsEachLevelOverrideTheOneBefore) {
  const CompileSettings settings = {.optimisation = CompileSettings::Optimisation::full, .user_flags = {"-O3"}};
  const Compiler compiler = compiler_with("-Os");
  EXPECT_HAS(join(Dialect(compiler, Configuration::debug).flags(settings), " "),
             "-O2 -fvisibility=hidden -O3 -O0 -g -Os");
}

TEST(Dialect, GivesEditorsACommandThatWritesNothing) {
  const Compiler compiler = compiler_with("");
  const CompileCommands commands = Dialect(compiler, Configuration::release).compile({}, "a.cpp", "a.o");
  EXPECT_HAS(join(commands.command.argv, " "), "-MD -MF reads.d -c a.cpp -o a.o");
  EXPECT_HAS(join(commands.for_editors, " "), "-fsyntax-only a.cpp");
  EXPECT_LACKS(join(commands.for_editors, " "), "reads.d");
}

std::string link_flags(const Compiler& compiler, const LinkSettings& settings) {
  return join(Dialect(compiler, Configuration::release).link(settings, {"a.o"}, "a.so").argv, " ");
}

TEST(Dialect, LetsTheManifestTurnAssertionsOn) {
  const Compiler compiler = compiler_with("");
  EXPECT_HAS(join(Dialect(compiler, Configuration::release).flags({.user_flags = {"-UNDEBUG"}}), " "),
             "-DNDEBUG -UNDEBUG");
}

TEST(Dialect, LinksWithFoldersFirstAndFlagsBeforeTheLibraries) {
  Compiler compiler = compiler_with("");
  compiler.link_flags = {"-Lelsewhere"};
  const LinkSettings settings = {.items = {{.kind = LinkItem::Kind::file_name, .text = "libz.so.1"},
                                           {.kind = LinkItem::Kind::folder, .text = "lib"},
                                           {.kind = LinkItem::Kind::name, .text = "m"}},
                                 .run_paths = {{.start = RunPath::Start::own_folder, .path = "a,b"}},
                                 .user_flags = {"-Wl,--start-group,x.a", "-Wl,--end-group"}};
  EXPECT_HAS(link_flags(compiler, settings), "-s a.o -Llib -Xlinker -rpath -Xlinker $ORIGIN/a,b -Wl,--start-group "
                                             "-Lelsewhere -Xlinker x.a -l:libz.so.1 -lm -Wl,--end-group");
  EXPECT_EQ(Dialect(compiler, Configuration::release).link(settings, {}, "a.so").search_dirs,
            (Strings{"lib", "elsewhere"}));
}

TEST(Dialect, LinksWithNoFlagThatChangesTheArithmeticOfTheProcess) {
  Compiler compiler = compiler_with("-Ofast -flto");
  compiler.command = {"c++", "-ffast-math"};
  const std::string flags = link_flags(compiler, {.user_flags = {"-funsafe-math-optimizations"}});
  EXPECT_HAS(flags, "-O3 -flto");
  EXPECT_LACKS(flags, "fast");
  EXPECT_LACKS(flags, "unsafe");
}

TEST(Dialect, LinksAsTheCompilesFlagsRequire) {
  const std::string flags = link_flags(compiler_with(""), {.compile_flags = {"-flto=thin", "-g", "-DX"}});
  EXPECT_HAS(flags, "-flto=thin");
  EXPECT_LACKS(flags, " -s ");
  EXPECT_LACKS(flags, "-DX");
}

TEST(LinkFlags, NameTheirFilesInEverySpelling) {
  const Strings flags =
      split_words("a.a -Wl,b.o,-soname,c.so -Xlinker -T -Xlinker d -Wl,--version-script=e -lf -L g.a");
  EXPECT_EQ(join(with_linker_files(flags, [](const std::string& file) { return "p/" + file; }), " "),
            "p/a.a -Xlinker p/b.o -Xlinker -soname -Xlinker c.so -Xlinker -T -Xlinker p/d "
            "-Xlinker --version-script=p/e -lf -L g.a");
  EXPECT_EQ(files_linked(flags), (Strings{"b.o", "a.a"}));
}

TEST(NvccFlags, GiveUpTheirArchitectures) {
  const NvccFlags flags = read_nvcc_flags(
      split_words("-gencode arch=compute_80,code=sm_80 --generate-code=arch=compute_90a,code=[sm_90a,compute_90a] "
                  "-arch sm_86 --gpu-architecture=compute_89 -arch=native -Xptxas -arch=sm_75"));
  EXPECT_EQ(flags.architectures, split_words("80-real 90a-real 90a-virtual 86 89-virtual native"));
  EXPECT_EQ(flags.others, (Strings{"-Xptxas", "-arch=sm_75"}));
  EXPECT_FALSE(flags.has_other_targets);
  for (const char* words : {"-gencode=arch=compute_80,code=sm_86", "-arch=compute_80 -code=sm_86"}) {
    const NvccFlags other = read_nvcc_flags(split_words(words));
    EXPECT_EQ(other.others, split_words(words));
    EXPECT_TRUE(other.has_other_targets);
  }
}

TEST(NvccFlags, StateTheirModes) {
  for (const char* words : {"-rdc=true", "-rdc true", "--relocatable-device-code=true", "-dc", "-dw --device-c"}) {
    EXPECT_EQ(read_nvcc_flags(split_words(words)).is_relocatable, true) << words;
  }
  EXPECT_EQ(read_nvcc_flags({"-rdc=false"}).is_relocatable, false);
  EXPECT_TRUE(read_nvcc_flags({"-gencode=arch=compute_80,code=lto_80"}).optimises_at_link);
  EXPECT_EQ(read_nvcc_flags(split_words("-lineinfo -lcuda -cudart shared")).for_host_link,
            (Strings{"-lcuda", "-cudart shared"}));
}

TEST(NvccDialect, OptimisesAtTheDeviceLinkUnlessDebugging) {
  const Nvcc nvcc = {.path = "nvcc", .host = compiler_with("")};
  const DeviceSettings device = {
      .targets = {{.architecture = "80"}}, .is_relocatable = true, .optimises_at_link = true};
  const NvccDialect release(nvcc, Configuration::release, device);
  EXPECT_HAS(join(release.compile({}, "a.cu", "a.o").command.argv, " "), "code=lto_80");
  EXPECT_HAS(join(release.device_link({}, {}, "a.o").argv, " "), "code=sm_80 -dlto");
  const NvccDialect debug(nvcc, Configuration::debug, device);
  EXPECT_HAS(join(debug.compile({}, "a.cu", "a.o").command.argv, " "), "code=sm_80");
  EXPECT_LACKS(join(debug.device_link({}, {}, "a.o").argv, " "), "-dlto");
}

TEST(Dialect, KeepsSymbolsForWhoeverAsksForThem) {
  for (const char* flag : {"-g", "-fsanitize=address"}) {
    const Compiler compiler = compiler_with(flag);
    EXPECT_FALSE(contains(Dialect(compiler, Configuration::release).link({}, {}, "a.so").argv, "-s")) << flag;
  }
}

TEST(NvccDialect, GivesNvccOneStandardAndWholeValues) {
  const Nvcc nvcc = {.path = "nvcc", .host = compiler_with("-std=gnu++20 -Wl,x -D PAIR=1,2")};
  const DeviceSettings device = {.targets = {{.architecture = "80", .form = GpuTarget::Form::machine_code},
                                             {.architecture = "80", .form = GpuTarget::Form::ptx}}};
  const NvccDialect dialect(nvcc, Configuration::release, device);
  const std::string flags = join(dialect.compile({}, "a.cu", "a.o").command.argv, " ");
  EXPECT_HAS(flags, "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80 -std=c++20 ");
  EXPECT_HAS(flags, R"(-DNDEBUG -Xcompiler=-Wl\,x -DPAIR=1\,2)");
  EXPECT_LACKS(flags, "c++17");
  EXPECT_EQ(dialect.architecture_count(), 1);
}

TEST(ScannerDialect, FollowsTheConfiguration) {
  EXPECT_HAS(scan_flags(compiler_with(""), {}), "-DNDEBUG");
  EXPECT_LACKS(scan_flags(compiler_with(""), {}, Configuration::debug), "NDEBUG");
  EXPECT_HAS(scan_flags(compiler_with("-U NDEBUG"), {}), "-DNDEBUG -U NDEBUG");
}

TEST(ScannerDialect, TakesTheTargetFromThePlatform) {
  EXPECT_HAS(scan_flags(compiler_with(""), {}, Configuration::release,
                        Platform(Platform::System::gnu_linux, Platform::Processor::aarch64)),
             "--target=aarch64-linux-gnu");
}

TEST(ScannerDialect, PassesOnLayoutFlagsAndNoneThatLibclangMayRefuse) {
  const std::string flags = scan_flags(compiler_with("-fshort-enums -fipa-pta -std=c11 -Xlinker -O1"), {});
  EXPECT_HAS(flags, "-fshort-enums");
  for (const char* flag : {"-fipa-pta", "-std=c11", "-O1"}) {
    EXPECT_LACKS(flags, flag);
  }
}

TEST(ScannerDialect, SearchesWhereTheCompilerDoesButWithClangsOwnHeaders) {
  const CompileSettings settings = {.include_folders = {{.path = "project/include"}}};
  EXPECT_HAS(scan_flags(compiler_with(""), settings),
             "-Iproject/include -DNDEBUG -nostdinc --gcc-toolchain=/dev/null -isystem clang -isystem /usr/include");
}

} // namespace
} // namespace orchestrate
