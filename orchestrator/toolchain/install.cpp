// Installs into a new folder, and then points a link such as `cu<major>` at it.

#include "toolchain/install.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"
#include "support/resources.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/package_selection.hpp"

namespace orchestrate {
namespace {

std::string find_conda(Observer& observer) {
  for (const std::string& name : {std::string("micromamba"), observer.variable("MAMBA_EXE"), std::string("mamba"),
                                  std::string("conda"), observer.variable("CONDA_EXE")}) {
    if (std::string path = observer.find_program(name); !path.empty()) {
      return path;
    }
  }
  return {};
}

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
    const fs::path script = attempt_ / "wheel_headers.py";
    os::write_file(script, resources().at("orchestrator/toolchain/wheel_headers.py"));
    Strings argv = {request_.python, script, folder};
    append(argv, pinned_requirements(packages, line));
    run(argv, "try without --headers-only");
    fs::remove(script);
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
    Strings argv = {request_.python, "-m", "pip", "install", "--no-compile", "--only-binary=:all:", "--target", root};
    append(argv, pinned_requirements(packages, request_.line));
    run(argv, "try --via conda");
  }

  void conda_create(const Strings& options, const Strings& packages, const fs::path& root) const {
    Strings argv = {conda_, "create", "--yes", "--quiet", "--prefix", root};
    append(argv, options);
    append(argv, {"--override-channels", "--channel", "conda-forge"});
    argv.push_back((request_.line.is_range() ? "cuda-version" : "cuda-version=") + request_.line.text());
    for (const auto& package : packages) {
      append_unique(argv, package);
    }
    run(argv, "try --via pip");
  }

  void run(const Strings& argv, const char* alternative) const {
    log::info(display_command(argv));
    if (const os::Outcome outcome = os::run({.argv = argv, .show_output = true}); !outcome.succeeded()) {
      fs::remove_all(attempt_);
      throw Error("{}{} {}; nothing was changed. Mend the cause shown above, or {}.", outcome.err, argv[0],
                  outcome.describe(), alternative);
    }
  }

  const InstallRequest& request_;
  const std::string conda_;
  const fs::path attempt_;
};

/// In one step where the file system can. `fresh` is left with the old contents, or gone.
void replace_folder(const fs::path& folder, const fs::path& fresh) {
  fs::create_directories(fresh);
  if (!fs::exists(folder) || !os::exchange(fresh, folder)) {
    fs::remove_all(folder);
    fs::rename(fresh, folder);
  }
}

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
  const std::string conda = request.via == InstallRequest::Installer::pip ? "" : find_conda(observer);
  if (request.via == InstallRequest::Installer::conda && conda.empty()) {
    throw Error("none of micromamba, mamba and conda is in PATH; install one, or use --via pip");
  }
  const fs::path folder = user_toolkits_folder(observer);
  fs::path link = request.completes ? additions_folder(observer, major, request.line.least_minor)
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
