// Installs into a new folder, and then points a link such as `cu<major>` at it.

#include "toolchain/install.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/fetching.hpp"
#include "toolchain/package_selection.hpp"

namespace orchestrate {
namespace {

/// The release of the toolkit at `root` if `line` allows it, and otherwise nothing.
std::optional<Line> installed_release(const fs::path& root, const Line& line, Platform platform) {
  Observer afresh;
  for (const Toolkit& toolkit : inspect_toolkit_root(afresh, root, platform)) {
    if (toolkit.major == line.major && line.allows(toolkit.minor)) {
      return Line{.major = toolkit.major, .least_minor = toolkit.minor, .most_minor = toolkit.minor};
    }
  }
  return std::nullopt;
}

/// conda's packages of headers also have links to the libraries, which a linker would choose and fail on.
void remove_dangling_links(const fs::path& root) {
  std::vector<fs::path> dangling;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_symlink() && !entry.exists()) {
      dangling.push_back(entry.path());
    }
  }
  for (const fs::path& link : dangling) {
    fs::remove(link);
  }
}

/// Runs the package managers for one request, in a folder of its own.
class Fetcher {
public:
  /// `conda` is empty if pip is to be used. `attempt` is removed if a fetch fails.
  Fetcher(const InstallRequest& request, std::string conda, fs::path attempt)
      : request_(request), conda_(std::move(conda)), attempt_(std::move(attempt)) {}

  void fetch_all(const PackageSelection& selection, const fs::path& root) const {
    if (selection.whole.empty()) {
      fetch_only_headers(selection.headers_only, root);
      return;
    }
    if (conda_.empty()) {
      pip_install(selection.whole.pip, root);
    } else {
      conda_create({}, selection.whole.conda, root);
    }
    fetch_wheel_headers(selection.headers_only, release_at(root), root / Toolkit::wheel_headers_folder);
  }

  void fetch_wheel_headers(const std::vector<PackageNames>& libraries, const Line& line, const fs::path& folder) const {
    Strings packages;
    for (const PackageNames& library : libraries) {
      append(packages, library.pip);
    }
    if (packages.empty()) {
      return;
    }
    or_give_up([&] {
      fetch_wheels(request_.python, request_.platform, WheelParts::headers, pinned_requirements(packages, line),
                   folder);
    });
  }

private:
  void fetch_only_headers(std::vector<PackageNames> libraries, const fs::path& root) const {
    const PackageNames core = request_.completes ? PackageNames() : core_header_packages(request_);
    Strings from_conda = core.conda;
    std::vector<PackageNames> from_wheels;
    for (const PackageNames& library : libraries) {
      if (has_header_packages(library) || library.pip.empty()) {
        append(from_conda, library.conda);
      } else {
        from_wheels.push_back(library);
      }
    }
    if (conda_.empty() || from_conda.empty()) {
      libraries.push_back(core);
      fetch_wheel_headers(libraries, request_.line, root);
      return;
    }
    conda_create({"--no-deps"}, from_conda, root);
    remove_dangling_links(root);
    fetch_wheel_headers(from_wheels, release_at(root), root / Toolkit::wheel_headers_folder);
  }

  /// What comes later must be of the release that the package manager chose.
  Line release_at(const fs::path& root) const {
    return installed_release(root, request_.line, request_.platform).value_or(request_.line);
  }

  void pip_install(const Strings& packages, const fs::path& root) const {
    const Strings requirements = pinned_requirements(packages, request_.line);
    if (!request_.platform.is_native()) {
      or_give_up([&] { fetch_wheels(request_.python, request_.platform, WheelParts::all, requirements, root); });
      return;
    }
    Strings argv = pip_install_command(request_.python, root);
    append(argv, requirements);
    or_give_up([&] { run_fetch(argv, "try --via conda"); });
  }

  void conda_create(const Strings& options, const Strings& packages, const fs::path& root) const {
    Strings argv = conda_create_command(conda_, root);
    append(argv, options);
    argv.push_back((request_.line.is_range() ? "cuda-version" : "cuda-version=") + request_.line.text());
    for (const auto& package : packages) {
      append_unique(argv, package);
    }
    or_give_up([&] { run_fetch(argv, "try --via pip"); });
  }

  void or_give_up(const std::function<void()>& fetch) const {
    try {
      fetch();
    } catch (const Error&) {
      fs::remove_all(attempt_);
      throw;
    }
  }

  const InstallRequest& request_;
  const std::string conda_;
  const fs::path attempt_;
};

/// Points `link` at `root`, and removes the folders of all other attempts.
void switch_link(const fs::path& link, const fs::path& root) {
  const fs::path attempt = root.parent_path();
  fs::create_directory_symlink(root.lexically_relative(link.parent_path()), attempt / "link");
  fs::rename(attempt / "link", link);
  for (const auto& other : fs::directory_iterator(attempt.parent_path())) {
    if (other.path() != attempt) {
      fs::remove_all(other);
    }
  }
}

} // namespace

fs::path install_toolkit(Observer& observer, InstallRequest request) {
  const int major = request.line.major;
  if (request.via == InstallRequest::Installer::conda && !request.platform.is_native()) {
    throw UsageError("the toolkit for {} comes from NVIDIA's wheels alone; leave --via out", request.platform.name());
  }
  const bool takes_wheels = request.via == InstallRequest::Installer::pip || !request.platform.is_native();
  const std::string conda = takes_wheels ? "" : find_conda(observer);
  if (request.via == InstallRequest::Installer::conda && conda.empty()) {
    throw Error("none of micromamba, mamba and conda is in PATH; install one, or use --via pip");
  }
  const fs::path folder = user_toolkits_folder(observer, request.platform);
  fs::path link = request.completes ? additions_folder(observer, major, request.line.least_minor, request.platform)
                                    : folder / fmt::format("cu{}", major);
  const fs::path versions = folder / ("." + link.filename().string());
  fs::create_directories(versions);
  // One lock for each major; `lock_byte` drops the two lowest bits.
  const auto lock = os::lock_byte(folder / ".lock", major * 4);

  // Asking for headers must not fetch the whole packages again, so they stay if their release will do.
  const PackageSelection earlier = read_selection(link);
  const std::optional<Line> release =
      request.completes ? request.line : installed_release(link, request.line, request.platform);
  const bool may_keep_whole = request.headers_only && release && !earlier.whole.empty();
  if (may_keep_whole) {
    request.line = *release;
  }
  const PackageSelection selection = select_packages(request, earlier);

  const fs::path attempt = os::make_unique_directory(versions);
  const fs::path root = attempt / "toolkit";
  const Fetcher fetcher(request, conda, attempt);
  if (may_keep_whole && selection.whole == earlier.whole) {
    fetcher.fetch_wheel_headers(selection.headers_only, request.line, root);
    replace_folder(link / Toolkit::wheel_headers_folder, root);
    write_selection(link, selection);
    fs::remove_all(attempt);
    return link;
  }
  if (request.headers_only && !earlier.whole.empty()) {
    log::info("what was installed with its libraries before is fetched with them again");
  }
  fetcher.fetch_all(selection, root);
  write_selection(root, selection);
  switch_link(link, root);
  return link;
}

} // namespace orchestrate
