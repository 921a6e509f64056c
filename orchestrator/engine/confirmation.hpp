#pragma once

#include "engine/accesses.hpp"

namespace orchestrate {

/// A key has each file as the observer saw it, before or after the run. Had the command seen it otherwise, its result
/// would be filed under the wrong key for good. So each check here throws InputChanged if that is possible.
class Confirmation {
public:
  /// The run began at `start_ns`, and has ended.
  Confirmation(Observer& observer, int64_t start_ns)
      : observer_(observer), disk_(observer.disk()), start_ns_(start_ns), end_ns_(disk_.now_ns()) {}

  /// Its content, and every folder and link on the way to it.
  void confirm_file(const std::string& path);
  /// A file that could have shadowed one that was read.
  void confirm_rival(const std::string& path);
  void confirm_sighting(const Sighting& sighting);

  /// False if a folder that the command listed has changed. That need not be an edit: a folder such as /tmp never
  /// rests, so the result is not worth another try. It only cannot be kept.
  bool listings_held() const { return listings_held_; }

private:
  void confirm_way_to(const fs::path& path);
  bool is_during_run(int64_t stamp_ns) const { return start_ns_ <= stamp_ns && stamp_ns <= end_ns_; }

  Observer& observer_;
  Disk& disk_;
  const int64_t start_ns_;
  const int64_t end_ns_;
  std::set<std::string> confirmed_steps_;
  bool listings_held_ = true;
};

} // namespace orchestrate
