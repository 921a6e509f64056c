#pragma once

#include "toolchain/install.hpp"

/// Which packages an install consists of, and the record of them that it leaves for the next.
namespace orchestrate {

/// Both managers' names are kept, so that a later install can use either.
struct PackageNames {
  Strings conda;
  Strings pip;

  bool empty() const { return conda.empty() && pip.empty(); }
  bool operator==(const PackageNames&) const = default;
};

struct PackageSelection {
  /// Installed as they are, with their dependencies.
  PackageNames whole;
  /// One entry for each library of which only the headers are kept.
  std::vector<PackageNames> headers_only;
};

/// Empty if nothing was installed at `root`.
PackageSelection read_selection(const fs::path& root);
void write_selection(const fs::path& root, const PackageSelection& selection);

/// Adds a request to what was installed before. What was whole stays whole.
PackageSelection select_packages(const InstallRequest& request, PackageSelection earlier);

/// The packages that hold the headers which every binding needs, without what they depend on.
PackageNames core_header_packages(const InstallRequest& request);

/// Whether conda has a library's headers in small packages, apart from its binaries.
bool has_header_packages(const PackageNames& library);

/// Requirements for the request's libraries and, unless it completes a toolkit, for the core of one.
Strings pip_requirements(const InstallRequest& request);

/// The first release of a major for which a library's packages exist.
int first_packaged_minor(const Recipe& library, int major);

} // namespace orchestrate
