// The forms in which programs tell what they read.

#include "engine/read_reports.hpp"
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

} // namespace
} // namespace orchestrate
