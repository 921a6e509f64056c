// The ELF reader, against readelf on real files and against damage.

#include "support/elf.hpp"
#include "support/os/process.hpp"

#include <gtest/gtest.h>

#include <elf.h>

#include <cstddef>
#include <random>

namespace orchestrate {
namespace {

/// The text between `before` and the next `after`, from each line of `report` that has it.
Strings texts_between(const std::string& report, const std::string& before, char after) {
  Strings found;
  for (const auto& line : split(report, "\n")) {
    if (const size_t at = line.find(before); at != std::string::npos) {
      const std::string rest = line.substr(at + before.size());
      found.push_back(rest.substr(0, rest.find(after)));
    }
  }
  return found;
}

class Elf : public testing::Test {
protected:
  static void SetUpTestSuite() {
    folder = os::make_unique_directory(fs::temp_directory_path());
    os::write_file(folder / "module.c", R"(
      __asm__(".ident \"orchestrate-cuda-major=13\"\n.ident \"orchestrate-cuda-major=12\"");
      int puts(const char*);
      int PyInit_elsewhere(void);
      int PyInit_sample(void) { return puts("orchestrate-cuda-major=99") + PyInit_elsewhere(); }
    )");
    const os::Outcome built = os::run({.argv = {"cc", "-shared", "-fPIC", "-s", "module.c", "-o", "module.so",
                                                "-Wl,-soname,libsample.so.1,-rpath,$ORIGIN/lib::/opt"},
                                       .directory = folder});
    ASSERT_TRUE(built.succeeded()) << built.err;
    sample = os::read_file(folder / "module.so").value();
  }
  static void TearDownTestSuite() { fs::remove_all(folder); }

  static inline fs::path folder;
  static inline std::string sample;
};

TEST_F(Elf, ReadsAStrippedModule) {
  const elf::SharedLibrary library = elf::read_shared_library(folder / "module.so").value();
  EXPECT_EQ(library.machine + "\n", os::run({.argv = {"uname", "-m"}}).out);
  EXPECT_EQ(library.soname, "libsample.so.1");
  EXPECT_EQ(library.needed, Strings{"libc.so.6"});
  EXPECT_EQ(library.run_paths, (Strings{"$ORIGIN/lib", "", "/opt"}));
  EXPECT_EQ(library.python_modules, Strings{"sample"});
  EXPECT_EQ(library.cuda_majors, (std::vector{12, 13}));
  EXPECT_EQ(elf::parse_shared_library(sample), library);
}

TEST_F(Elf, ListsTheSymbolsThatMustBeFoundElsewhere) {
  elf::Symbols symbols = elf::read_symbols(folder / "module.so").value();
  std::ranges::sort(symbols.needed);
  EXPECT_EQ(symbols.needed, (Strings{"PyInit_elsewhere", "puts"}));
  EXPECT_TRUE(contains(symbols.defined, "PyInit_sample"));
}

TEST_F(Elf, ErasesRunPaths) {
  const std::string shorter = elf::without_run_paths(sample, {"/opt"});
  EXPECT_EQ(elf::parse_shared_library(shorter).value().run_paths, Strings{"$ORIGIN/lib"});
  EXPECT_EQ(shorter.find("/opt"), std::string::npos);
  elf::SharedLibrary expected = elf::parse_shared_library(sample).value();
  expected.run_paths.clear();
  expected.passes_on_run_paths = false;
  EXPECT_EQ(elf::parse_shared_library(elf::without_run_paths(sample, {"/opt", "$ORIGIN/lib"})), expected);
  EXPECT_EQ(elf::without_run_paths(sample, {"/other"}), sample);
}

TEST_F(Elf, AgreesWithReadelf) {
  Strings files = os::shared_libraries(os::own_executable());
  ASSERT_FALSE(files.empty());
  append(files, {os::own_executable(), folder / "module.so"});
  for (const auto& file : files) {
    SCOPED_TRACE(file);
    const std::string report =
        os::run({.argv = {"readelf", "--wide", "--dynamic", "--version-info", file}, .environment = {{"LC_ALL", "C"}}})
            .out;
    const elf::SharedLibrary library = elf::read_shared_library(file).value();
    EXPECT_EQ(library.soname, join(texts_between(report, "Library soname: [", ']'), ""));
    EXPECT_EQ(library.needed, texts_between(report, "Shared library: [", ']'));
    EXPECT_EQ(join(library.run_paths, ":"), join(texts_between(report, "path: [", ']'), ":"));
    const size_t needs = std::min(report.find("Version needs section"), report.size());
    EXPECT_EQ(library.needed_versions, texts_between(report.substr(needs), "Name: ", ' '));
  }
}

TEST_F(Elf, ALibraryWithoutSectionsKeepsWhatTheLoaderNeeds) {
  std::string bare = sample;
  bare.replace(offsetof(Elf64_Ehdr, e_shnum), 2, 2, '\0');
  EXPECT_EQ(elf::parse_shared_library(bare).value().needed, Strings{"libc.so.6"});
}

TEST_F(Elf, OtherFilesAreNoLibraries) {
  ASSERT_TRUE(os::run({.argv = {"cc", "-c", "module.c"}, .directory = folder}).succeeded());
  for (const char* name : {"module.o", "module.c", "missing.so", "."}) {
    EXPECT_FALSE(elf::read_shared_library(folder / name)) << name;
  }
}

TEST_F(Elf, EveryCutIsNoLibrary) {
  for (size_t length = 0; length < sample.size(); ++length) {
    ASSERT_FALSE(elf::parse_shared_library(sample.substr(0, length))) << length;
  }
}

TEST_F(Elf, DamageIsRefusedOrReadWithinTheFile) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = sample;
    for (int change = 0; change < 8; ++change) {
      const size_t at = random() % damaged.size();
      // A run of 0xff makes an offset or a count as large as it can be.
      const size_t length = std::min<size_t>(1 + random() % 8, damaged.size() - at);
      damaged.replace(at, length, length, static_cast<char>(round % 2 == 0 ? 0xff : random()));
    }
    const auto library = elf::parse_shared_library(damaged);
    if (!library) {
      ++refused;
      continue;
    }
    for (const auto& name : library->needed) {
      ASSERT_NE(damaged.find(name), std::string::npos) << round;
    }
  }
  EXPECT_GT(refused, 100);
}

} // namespace
} // namespace orchestrate
