// Records, quoting, patterns, processes and limits.

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/os/capacity.hpp"
#include "support/os/process.hpp"
#include "support/quote.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <random>

namespace orchestrate {
namespace {

class WithFolder : public testing::Test {
protected:
  ~WithFolder() override { fs::remove_all(folder); }
  fs::path folder = os::make_unique_directory(fs::temp_directory_path());
};

Strings random_strings(std::mt19937& random) {
  constexpr std::string_view alphabet = "a1: '\"\\\n$#";
  Strings strings(random() % 5);
  for (auto& string : strings) {
    for (size_t length = random() % 6; length > 0; --length) {
      string += alphabet[random() % alphabet.size()];
    }
  }
  return strings;
}

TEST(Record, RoundTripsAndRejectsEveryCutOrFlip) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const Strings fields = random_strings(random);
    const std::string bytes = encode_record(fields);
    EXPECT_EQ(decode_record(bytes), fields);
    for (size_t at = 0; at < bytes.size(); ++at) {
      std::string flipped = bytes;
      flipped[at] ^= 1;
      EXPECT_FALSE(decode_record(flipped));
      EXPECT_FALSE(decode_record(bytes.substr(0, at)));
    }
  }
}

TEST(Record, RejectsALengthPastItsEnd) {
  for (const std::string body : {"5:ab", "2", "x:", "99999999999999999999999:a"}) {
    EXPECT_FALSE(decode_record(digest_of(body) + body)) << body;
  }
}

TEST(Digest, KeepsNeighbouringFieldsApart) { EXPECT_NE(digest_of_fields({"ab", "c"}), digest_of_fields({"a", "bc"})); }

TEST(Words, ADisplayedCommandSplitsBackIntoItself) {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    const Strings argv = random_strings(random);
    EXPECT_EQ(split_words(display_command(argv)), argv);
  }
}

TEST(Words, FollowShellQuotingWithoutExpansion) {
  EXPECT_EQ(split_words(R"( -DA="b \"c\"" -I/x\ y $(z) )"), (Strings{R"(-DA=b "c")", "-I/x y", "$(z)"}));
  EXPECT_THROW(split_words("'open"), UsageError);
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  EXPECT_EQ(did_you_mean("Header", {"soname", "headers"}), "; did you mean 'headers'?");
  EXPECT_EQ(did_you_mean("colour", {"soname", "headers"}), "");
}

TEST(Quote, EscapesWhatCouldEndALiteral) {
  EXPECT_EQ(quote_bytes(std::string("\"\\\n\0001\xff", 6)), R"("\"\\\n\0001\377")");
  EXPECT_EQ(quote("\"\r\xff"), "\"\\\"\\r\xef\xbf\xbd\"");
}

TEST(Patterns, OnlyTwoStarsCrossFolders) {
  EXPECT_TRUE(matches_path("**/*.md", "README.md"));
  EXPECT_TRUE(matches_path("docs/**", "docs/a/b.md"));
  EXPECT_FALSE(matches_path("docs/**", "docs"));
  EXPECT_FALSE(matches_path("*.md", "docs/b.md"));
}

TEST(Processes, AnOutcomeTellsAStatusFromASignal) {
  const os::Outcome exited =
      os::run({.argv = {"sh", "-c", "echo $WORD; echo error >&2; exit 3"}, .environment = {{"WORD", "output"}}});
  EXPECT_EQ(exited.describe(), "exited with status 3");
  EXPECT_EQ(exited.out, "output\n");
  EXPECT_EQ(exited.err, "error\n");
  EXPECT_EQ(os::run({.argv = {"sh", "-c", "kill -KILL $$"}}).signal, SIGKILL);
  EXPECT_EQ(os::run({.argv = {"/nonexistent/program"}}).exit_status, 127);
}

using Spawning = WithFolder;

TEST_F(Spawning, AChildLeadsAGroupInItsFolderWithNoInput) {
  const char* const script = "pwd -P; cat; read -r pid _ _ _ group _ </proc/$$/stat; test $pid = $group";
  const os::Outcome outcome = os::run({.argv = {"sh", "-c", script}, .directory = folder});
  EXPECT_TRUE(outcome.succeeded());
  EXPECT_EQ(outcome.out, fs::canonical(folder).string() + "\n");
}

TEST_F(Spawning, AFailureToStartHasItsCause) {
  const auto error_of = [&](const std::string& program, const fs::path& directory) {
    return os::run({.argv = {program}, .directory = directory}).err;
  };
  os::write_file(folder / "text", "exit 0\n");
  EXPECT_EQ(error_of("./text", folder), "cannot start ./text: Permission denied\n");
  fs::permissions(folder / "text", fs::perms::owner_all);
  EXPECT_EQ(error_of("./text", folder), "cannot start ./text: Exec format error\n");
  EXPECT_EQ(error_of("no-such-program", folder), "cannot start no-such-program: No such file or directory\n");
  EXPECT_EQ(error_of("true", folder / "text"), "cannot start true: Not a directory\n");
}

using Cgroups = WithFolder;

constexpr os::Capacity large_machine = {.processors = 64, .memory_mib = 1 << 20};

TEST_F(Cgroups, TheTightestAncestorCounts) {
  os::write_file(folder / "a/cpu.max", "250000 100000\n");
  os::write_file(folder / "a/b/cpu.max", "max 100000\n");
  os::write_file(folder / "a/b/memory.max", "max\n");
  EXPECT_EQ(os::limit_by_cgroups(large_machine, "0::/a/b\n", folder).jobs(), 3);
  EXPECT_EQ(os::limit_by_cgroups(large_machine, "0::/other\n", folder).jobs(), 64);
  os::write_file(folder / "memory.max", "1200000000\n");
  EXPECT_EQ(os::limit_by_cgroups(large_machine, "0::/a/b\n", folder).jobs(), 2);
}

TEST_F(Cgroups, VersionOneLeavesAtLeastOneJob) {
  os::write_file(folder / "cpu,cpuacct/job/cpu.cfs_quota_us", "400000\n");
  os::write_file(folder / "cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  const std::string membership = "3:cpu,cpuacct:/job\n2:memory:/job\n";
  EXPECT_EQ(os::limit_by_cgroups(large_machine, membership, folder).jobs(), 4);
  os::write_file(folder / "memory/job/memory.limit_in_bytes", "1000\n");
  EXPECT_EQ(os::limit_by_cgroups(large_machine, membership, folder).jobs(), 1);
}

using Facts = WithFolder;

TEST_F(Facts, HoldUntilAnAnswerChanges) {
  os::write_file(folder / "file", "one");
  Observer observer;
  observer.digest(folder / "file");
  observer.list(folder);
  const Strings saved = observer.save();
  os::write_file(folder / "file", "one");
  os::write_file(folder / "__pycache__/x", "");
  EXPECT_NE(Observer().recheck(saved), Observer::Verdict::changed);
  os::write_file(folder / "file", "two");
  EXPECT_EQ(Observer().recheck(saved), Observer::Verdict::changed);
  os::write_file(folder / "file", "one");
  os::write_file(folder / "new", "");
  EXPECT_EQ(Observer().recheck(saved), Observer::Verdict::changed);
}

TEST_F(Facts, AFileWrittenAfterTheStartIsNotVouchedFor) {
  const int64_t start = os::file_clock_ns();
  os::write_file(folder / "file", "late");
  EXPECT_THROW(Observer().confirm_unchanged_since(folder / "file", start), InputChanged);
}

} // namespace
} // namespace orchestrate
