// How requests are spelled for the host compiler, nvcc and the scanner.

#include "toolchain/flags.hpp"
#include "toolchain/nvcc_dialect.hpp"
#include "toolchain/scanner_dialect.hpp"

#include "expectations.hpp"

namespace orchestrate {
namespace {

Compiler compiler_with(const std::string& flags) {
  return {.command = {"c++"},
          .bare_command = {"c++"},
          .flags = split_words(flags),
          .include_dirs = {"/gcc/include", "/usr/include"},
          .builtin_include_dirs = {"/gcc/include"}};
}

std::string scan_flags(const Compiler& compiler, const CompileSettings& settings,
                       Configuration configuration = Configuration::release, Platform platform = Platform::native()) {
  const Command command = scan_command(*outline_toolchain(platform), Dialect(compiler, configuration),
                                       {.settings = settings, .clang_headers = "clang"});
  return join({std::find(command.argv.begin(), command.argv.end(), "--") + 1, command.argv.end()}, " ");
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

TEST(Dialect, LinksInTheOrderAskedFor) {
  const Compiler compiler = compiler_with("");
  const LinkSettings settings = {.items = {{.kind = LinkItem::Kind::folder, .text = "lib"},
                                           {.kind = LinkItem::Kind::file_name, .text = "libz.so.1"},
                                           {.kind = LinkItem::Kind::name, .text = "m"}},
                                 .run_paths = {{.start = RunPath::Start::own_folder, .path = "a,b"}},
                                 .user_flags = {"-last"}};
  const Command link = Dialect(compiler, Configuration::release).link(settings, {"a.o"}, "a.so");
  EXPECT_HAS(join(link.argv, " "), "-s a.o -Llib -l:libz.so.1 -lm -Xlinker -rpath -Xlinker $ORIGIN/a,b -last");
  EXPECT_EQ(link.search_dirs, Strings{"lib"});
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
  EXPECT_HAS(scan_flags(compiler_with(""), {}, Configuration::release, Platform(Platform::Processor::aarch64)),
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
             "-Iproject/include -DNDEBUG -nostdinc -isystem clang -isystem /usr/include");
}

} // namespace
} // namespace orchestrate
