// Finds sources through the observer, and everything else among what the build has made.

#include "engine/artifacts.hpp"

#include "support/error.hpp"

namespace orchestrate {

void Artifacts::add(const std::string& path, Artifact artifact) {
  const std::scoped_lock lock(mutex_);
  made_[path] = std::move(artifact);
}

Artifact Artifacts::find(const Input& input) const {
  if (input.is_source()) {
    return {.digest = observer_.digest(input.real()), .file = input.real()};
  }
  const std::scoped_lock lock(mutex_);
  const auto made = made_.find(input.text());
  return made == made_.end() ? Artifact() : made->second;
}

Artifact Artifacts::require(const Input& input) const {
  Artifact artifact = find(input);
  if (artifact.digest.empty()) {
    throw Error("cannot read {}; check that it exists and is readable",
                input.is_source() ? input.real() : input.text());
  }
  return artifact;
}

std::string Artifacts::read(const Input& input) const {
  const Artifact artifact = require(input);
  if (input.is_source()) {
    return observer_.read(artifact.file).value();
  }
  return os::read_file(artifact.file).value();
}

} // namespace orchestrate
