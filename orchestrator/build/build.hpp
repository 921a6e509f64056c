#pragma once

#include "build/built.hpp"
#include "build/options.hpp"
#include "build/trace.hpp"
#include "engine/explain.hpp"
#include "engine/key_listing.hpp"

/// `build` and `explain`, from the options to the result.
namespace orchestrate {

/// Builds and publishes each chosen major. When every fact that the same request last rested on
/// still holds, that takes nothing but checking them.
std::vector<Built> build_project(const BuildOptions& options, Trace& trace);

struct LineExplanation {
  int major = 0;
  std::vector<Explanation> actions;
  /// Of the actions that need not run.
  std::vector<KeyListing> keys;
};

/// What `build_project` would run, and why.
std::vector<LineExplanation> explain_project(const BuildOptions& options);

} // namespace orchestrate
