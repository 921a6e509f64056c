// Looks for signs that the world changed while a command ran.

#include "engine/confirmation.hpp"

namespace orchestrate {

void Confirmation::confirm_file(const std::string& path) {
  observer_.confirm_unchanged_since(path, start_ns_);
  confirm_way_to(path);
}

void Confirmation::confirm_way_to(const fs::path& path) {
  if (!path.has_relative_path() || !confirmed_steps_.insert(path).second) {
    return;
  }
  confirm_way_to(path.parent_path());
  const os::FileStatus step = disk_.link_status(path);
  if (step.kind == os::FileKind::directory) {
    // Moving a folder stamps its inode alone. Adding an entry, which is harmless here, sets both of its times.
    if (is_during_run(step.changed_ns) && step.changed_ns != step.modified_ns) {
      throw InputChanged(path);
    }
  } else if (const std::string target = disk_.link_target(path); !target.empty()) {
    if (is_during_run(step.changed_ns)) {
      throw InputChanged(path);
    }
    // From the real folder, so that a circle of links comes back to a step that is known.
    confirm_way_to(fs::path(disk_.real_path(path.parent_path())) / target);
  }
}

void Confirmation::confirm_rival(const std::string& path) {
  // A file that appeared during the run may have come too late to shadow what was read.
  if (disk_.link_status(path).changed_ns >= start_ns_) {
    observer_.confirm_unchanged_since(path, start_ns_);
  }
  confirm_way_to(path);
}

void Confirmation::confirm_sighting(const Sighting& sighting) {
  const os::FileStatus status = disk_.status(sighting.real);
  const bool has_appeared = sighting.found == os::Found::no && status.kind != os::FileKind::missing;
  const bool has_gone = sighting.found == os::Found::yes && disk_.link_status(sighting.real).signature.empty();
  if (has_appeared || has_gone) {
    throw InputChanged(sighting.real);
  }
  switch (sighting.kind) {
  case Lookup::Kind::content: confirm_file(sighting.real); break;
  case Lookup::Kind::target: confirm_way_to(sighting.real); break;
  case Lookup::Kind::presence:
    if (!observer_.agrees_on_kind(sighting.real, status.kind)) {
      throw InputChanged(sighting.real);
    }
    break;
  case Lookup::Kind::listing:
    if (is_during_run(status.changed_ns) || !observer_.is_listing_current(sighting.real)) {
      listings_held_ = false;
    }
    break;
  }
}

} // namespace orchestrate
