// When the observer trusts metadata, and what it notices, on a fake disk.

#include "engine/observer.hpp"
#include "fakes.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

class Observing : public testing::Test {
protected:
  Observing() { disk.write(file, "one"); }

  Strings facts_about_the_file() {
    Observer observer(disk);
    observer.digest(file);
    return observer.save();
  }
  Observer::Verdict recheck(const Strings& facts) { return Observer(disk).recheck(facts); }

  const std::string file = "/p/a.h";
  FakeDisk disk;
};

TEST_F(Observing, AnswersEachQuestionOnce) {
  Observer observer(disk);
  const Digest first = observer.digest(file);
  disk.write(file, "two");
  EXPECT_EQ(observer.digest(file), first);
  EXPECT_THROW(observer.read(file), InputChanged);
  observer.restart();
  EXPECT_EQ(observer.read(file), "two");
}

TEST_F(Observing, HashesAnOldFileOnlyOnce) {
  disk.wait(3 * FakeDisk::second_ns);
  const Strings facts = facts_about_the_file();
  EXPECT_EQ(recheck(facts), Observer::Verdict::same);
  Observer hinted(disk);
  hinted.take_hints(facts);
  EXPECT_EQ(hinted.digest(file), digest_of("one"));
  EXPECT_EQ(disk.times_hashed(file), 1);
}

TEST_F(Observing, NoticesASecondWriteWithinOneTick) {
  disk.stop_clock();
  disk.write(file, "two");
  const Strings facts = facts_about_the_file();
  disk.write(file, "six");
  disk.wait(3 * FakeDisk::second_ns);
  EXPECT_EQ(recheck(facts), Observer::Verdict::changed);
}

TEST_F(Observing, TakesATouchForNoChange) {
  disk.wait(3 * FakeDisk::second_ns);
  const Strings facts = facts_about_the_file();
  disk.write(file, "one");
  disk.wait(3 * FakeDisk::second_ns);
  EXPECT_EQ(recheck(facts), Observer::Verdict::same_with_new_metadata);
}

TEST_F(Observing, NoticesAFileThatAppearsOrGoes) {
  Observer observer(disk);
  EXPECT_FALSE(observer.is_file("/p/b.h"));
  const Strings absence = observer.save();
  const Strings presence = facts_about_the_file();
  disk.write("/p/b.h", "");
  disk.remove(file);
  EXPECT_EQ(recheck(absence), Observer::Verdict::changed);
  EXPECT_EQ(recheck(presence), Observer::Verdict::changed);
}

TEST_F(Observing, NoticesANewNameInAFolderButNotBytecode) {
  Observer observer(disk);
  EXPECT_EQ(observer.list("/p"), Strings{"a.h"});
  disk.write("/p/__pycache__/a.pyc", "");
  EXPECT_EQ(recheck(observer.save()), Observer::Verdict::same);
  disk.write("/p/b.h", "");
  EXPECT_EQ(recheck(observer.save()), Observer::Verdict::changed);
}

} // namespace
} // namespace orchestrate
