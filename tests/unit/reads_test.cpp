#include "engine/reads.hpp"
#include "support/depfile.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

TEST(Depfile, ReadsEscapesAndOnlyTheFirstRule) {
  EXPECT_EQ(parse_depfile("a.o: a.cpp \\\n my\\ dir/b\\#$$.h c:d.h\nc\\:d.h:\n"),
            (Strings{"a.cpp", "my dir/b#$.h", "c:d.h"}));
  EXPECT_EQ(parse_depfile("a.o:\\\n b.h"), Strings{"b.h"});
  EXPECT_EQ(parse_depfile("no rule here"), Strings{});
}

TEST(LinkerTrace, NamesArchivesInEveryLinkersStyle) {
  EXPECT_EQ(parse_linker_trace("a b.o\n/lib/x.a(y.o)\n(/lib/x.a)z.o\n-lc (/lib/libc.so)\n"),
            (Strings{"a b.o", "/lib/x.a", "/lib/libc.so"}));
}

TEST(IncludeTests, FindsBothFormsAndSkipsTheFeatureTest) {
  EXPECT_EQ(
      find_include_tests(
          "#if defined(__has_include) && __has_include ( <a/b.h> )\n#elif __has_include_next(\"c.h\")\n__has_include"),
      (Strings{"a/b.h", "c.h"}));
}

TEST(Mounts, AreReplacedOnlyWhereTheyStartAPath) {
  Graph graph;
  graph.mounts = {{"project", "/real"}};
  EXPECT_EQ(graph.with_real_paths("project/a.h:1: the project in my/project/b -Iproject"),
            "/real/a.h:1: the project in my/project/b -I/real");
}

} // namespace
} // namespace orchestrate
