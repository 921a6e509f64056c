// Resolves a target's `libraries`, its folders of libraries and `cudart` into what the linker is asked for.

#include "rules/libraries_to_link.hpp"

#include "rules/bundles.hpp"
#include "rules/user_flags.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/link_flags.hpp"

namespace orchestrate::rules {
namespace {

/// The DLL goes first, since NVIDIA's wheels lack most import libraries.
std::string best_windows_file(const Platform& platform, const Strings& files, const std::string& name) {
  for (const auto& file : files) {
    if (is_dll_name(file) && link_name_of(file) == name) {
      return file;
    }
  }
  const Strings wanted = platform.library_files(name);
  const auto found = std::ranges::find_first_of(wanted, files);
  return found == wanted.end() ? "" : *found;
}

/// The best file for a link name among a folder's: the plain shared library, then a versioned one, then an archive.
std::string best_library_file(const Platform& platform, const Strings& files, const std::string& name) {
  if (platform.is_windows()) {
    return best_windows_file(platform, files, name);
  }
  std::string shared = platform.shared_library_file(name);
  if (contains(files, shared)) {
    return shared;
  }
  for (const auto& file : files) {
    if (file.starts_with(shared) && matches(".[0-9]|.[0-9][0-9]", file.substr(shared.size()))) {
      return file;
    }
  }
  const std::string archive = platform.static_library_file(name);
  return contains(files, archive) ? archive : "";
}

/// The target's own `libraries`, then the frameworks', then any more, and last the CUDA runtime.
Strings link_names(const TargetSettings& settings, const LinkNeeds& needs) {
  Strings names = settings.libraries;
  for (const InstalledFramework* framework : needs.frameworks) {
    append(names, framework->libraries);
    if (settings.is_module() && !settings.limited_api) {
      append(names, framework->python_libraries);
    }
  }
  append(names, needs.more_libraries);
  if (links_cuda_runtime(settings, needs)) {
    names.emplace_back(settings.cudart == TargetSettings::Cudart::shared ? "cudart" : "cudart_static");
  }
  return names;
}

/// A folder of an installed package.
struct PackageFolder {
  /// From the folder that holds the packages.
  std::string path;
  Mount mount;
};

class LibraryResolver {
public:
  LibraryResolver(Context& context, const Target& target) : context_(context), target_(target) {}

  LinkSettings resolve(const Strings& names, const std::vector<const InstalledFramework*>& frameworks = {}) {
    find_package_folders(frameworks);
    Strings all_names = names;
    append(all_names, libraries_linked(target_.settings->link_flags));
    for (const auto& folder : target_.settings->library_dirs) {
      add_folder(context_.in_project(folder), all_names);
    }
    for (const auto& name : names) {
      if (context_.platform.is_windows() && name.ends_with("_static") && find_toolkit_library(context_, name)) {
        target_.settings->location.fail(fmt::format("only MSVC can link NVIDIA's {}; for Windows, name the shared "
                                                    "library, as in `cudart = {{ windows = \"shared\" }}`",
                                                    name));
      }
      if (const Recipe* bundled = find_bundled(name)) {
        add_bundled(*bundled);
      } else if (add_from_package(name)) {
        continue;
      } else if (const auto file = find_toolkit_library(context_, name)) {
        add_from_toolkit(name, *file);
      } else {
        settings_.items.push_back({.kind = LinkItem::Kind::name, .text = name});
      }
    }
    add_ways_to_own_libraries();
    settings_.services = {SystemService::clocks, SystemService::threads, SystemService::dynamic_loading};
    for (const auto& folder : target_.settings->run_paths) {
      add_run_path({.start = RunPath::Start::root, .path = folder});
    }
    settings_.user_flags = with_project_paths(context_, target_.settings->link_flags);
    return std::move(settings_);
  }

private:
  void add_run_path(const RunPath& run_path) {
    if (!contains(settings_.run_paths, run_path)) {
      settings_.run_paths.push_back(run_path);
    }
  }

  /// For a real folder of this machine.
  void add_run_path_to(const std::string& folder) {
    if (folder.find(':') != std::string::npos) {
      throw Error("{} would load a library from {}, but a library search path cannot hold a ':'; rename that folder",
                  target_.name, folder);
    }
    add_run_path({.start = RunPath::Start::root, .path = folder});
  }

  /// The way to a folder from a module's file. Both are paths of the build folder.
  void add_run_path_between(const fs::path& module_file, const fs::path& folder) {
    add_run_path({.start = RunPath::Start::own_folder, .path = folder.lexically_relative(module_file.parent_path())});
  }

  /// For a folder of another wheel: the way from the target's own place, and from its place in a wheel of several
  /// majors.
  void add_run_paths_to_package(const fs::path& folder) {
    add_run_path_between("site/" + target_.path(), "site" / folder);
    if (!context_.manifest.package.empty()) {
      add_run_path_between(context_.in_package("_cu/" + target_.path()), "site" / folder);
    }
  }

  void add_ways_to_own_libraries() {
    for (const TargetSettings& library : context_.manifest.targets.at(context_.major())) {
      if (library.is_shared_library() && contains(target_.settings->used.shared_libraries, library.name)) {
        add_run_path_between("site/" + target_.path(), fs::path("site/" + library.installed_path).parent_path());
      }
    }
  }

  void find_package_folders(const std::vector<const InstalledFramework*>& frameworks) {
    for (const auto& folder : target_.settings->package_library_dirs) {
      package_folders_.push_back({.path = folder, .mount = context_.mount_package_folder(folder, target_.name)});
    }
    for (const InstalledFramework* framework : frameworks) {
      if (const std::string& folder = framework->description.library_dir; !folder.empty()) {
        const std::string real = fs::path(framework->site) / folder;
        package_folders_.push_back(
            {.path = folder, .mount = context_.graph().add_mount("framework-" + flat_name(folder), real)});
      }
    }
    for (const PackageFolder& folder : package_folders_) {
      settings_.items.push_back({.kind = LinkItem::Kind::folder, .text = folder.mount.name});
    }
  }

  /// False if no package's folder has the library.
  bool add_from_package(const std::string& name) {
    for (const PackageFolder& folder : package_folders_) {
      const Strings& files = context_.observer.list(folder.mount.folder);
      const std::string file =
          name.starts_with(':') ? name.substr(1) : best_library_file(context_.platform, files, name);
      if (!contains(files, file)) {
        continue;
      }
      settings_.items.push_back({.kind = LinkItem::Kind::file_name, .text = file});
      if (file.ends_with(".a")) {
        return true;
      }
      add_run_paths_within(folder, ".");
      // conda's packages hold links into the environment's own lib folder. The C++ library that they need is there
      // too, and an older one from the system must not be loaded first.
      const fs::path real_folder = context_.observer.real_path(folder.mount.folder);
      const fs::path home = fs::path(context_.observer.real_path(real_folder / file)).parent_path();
      if (real_folder.string().starts_with(home.string() + "/")) {
        add_run_paths_within(folder, home.lexically_relative(real_folder));
      }
      return true;
    }
    return false;
  }

  void add_run_paths_within(const PackageFolder& folder, const fs::path& way) {
    const auto joined = [&](const fs::path& start) { return (start / way / "x").lexically_normal().parent_path(); };
    if (context_.destination == Destination::this_machine) {
      add_run_path_to(joined(folder.mount.folder));
    } else {
      add_run_paths_to_package(joined(folder.path));
    }
  }

  void add_folder(const SourcePath& folder, const Strings& names) {
    settings_.items.push_back({.kind = LinkItem::Kind::folder, .text = folder.text});
    // A wheel must hold no path of this machine; there, a shared library needs `bundle`.
    if (context_.destination == Destination::wheel) {
      return;
    }
    for (const auto& name : names) {
      // ":file" asks for a library by the whole name of its file.
      for (const auto& file : name.starts_with(':') ? Strings{name.substr(1)} : context_.platform.library_files(name)) {
        if (!matches("*.a|*.lib", file) && context_.observer.is_file(fs::path(folder.real) / file)) {
          add_run_path_to(folder.real);
        }
      }
    }
  }

  const Recipe* find_bundled(const std::string& name) const {
    for (const Recipe& recipe : context_.libraries()) {
      if (recipe.link_name() == name && !recipe.bundle.empty() &&
          context_.is_published(bundled_path(context_, recipe))) {
        return &recipe;
      }
    }
    return nullptr;
  }

  void add_bundled(const Recipe& recipe) {
    // By name, since the path would become the dependency of a library that has no soname.
    const fs::path staged = context_.in_project(recipe.bundle).text;
    if (context_.platform.is_windows() && staged.filename() != recipe.sonames.front()) {
      recipe.location.fail(fmt::format("{} links to this DLL, so its file must be called {}; rename it", target_.name,
                                       recipe.sonames.front()));
    }
    settings_.items.push_back({.kind = LinkItem::Kind::folder, .text = staged.parent_path()});
    settings_.items.push_back({.kind = LinkItem::Kind::file_name, .text = staged.filename()});
    add_run_path_between("site/" + target_.path(), fs::path(bundled_path(context_, recipe)).parent_path());
  }

  void add_from_toolkit(const std::string& name, const SourcePath& file) {
    settings_.items.push_back({.kind = LinkItem::Kind::path, .text = file.text});
    const fs::path real = file.real;
    const bool is_loaded = !matches("*.a|*.lib", real) && real.parent_path().filename() != Toolkit::link_only_folder;
    if (!is_loaded) {
      return;
    }
    if (context_.destination == Destination::this_machine) {
      add_run_path_to(real.parent_path());
      return;
    }
    if (!context_.platform.is_windows()) {
      add_run_paths_to_package(wheel_folder(name));
      return;
    }
    for (const fs::path& folder : {wheel_folder(name), usual_wheel_folder(name, context_.major())}) {
      for (const auto& below : dll_folders(context_.platform)) {
        add_run_paths_to_package(folder.parent_path() / below);
      }
    }
  }

  fs::path wheel_folder(const std::string& name) const {
    for (const auto* recipes : {&context_.libraries(), &catalogue(context_.major(), context_.platform)}) {
      for (const Recipe& recipe : *recipes) {
        if (recipe.link_name() == name && !recipe.wheel_folder.empty()) {
          return recipe.wheel_folder;
        }
      }
    }
    return usual_wheel_folder(name, context_.major());
  }

  Context& context_;
  const Target& target_;
  std::vector<PackageFolder> package_folders_;
  LinkSettings settings_;
};

/// A path as commands spell it. Nothing if it leads to no folder outside the scratch folder.
std::optional<SourcePath> located(Context& context, const std::string& path) {
  if (auto real = context.graph().locate(path)) {
    return SourcePath{.text = path, .real = std::move(*real)};
  }
  return std::nullopt;
}

std::optional<SourcePath> find_in_toolkit(Context& context, const Toolkit& toolkit, const std::string& name) {
  const Strings& folders = toolkit.library_dirs;
  const char* const mount = &toolkit == &context.toolkit ? "cudalib" : "nvcclib";
  // A link-only library serves only where the toolkit has no other, as for NVIDIA's driver.
  for (const std::string& below : {std::string(), fmt::format("/{}", Toolkit::link_only_folder)}) {
    for (size_t i = 0; i < folders.size(); ++i) {
      const std::string file = best_library_file(toolkit.platform, context.observer.list(folders[i] + below), name);
      if (!file.empty()) {
        return context.graph()
            .add_mount(fmt::format("{}{}", mount, i), folders[i])
            .at(fmt::format(".{}/{}", below, file));
      }
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<SourcePath> find_in_folders(Context& context, const Strings& folders, const std::string& name) {
  Strings files = context.platform.library_files(name);
  if (name.starts_with(':')) {
    files = {name.substr(1)};
  }
  for (const fs::path folder : folders) {
    for (const auto& file : files) {
      if (auto found = located(context, folder / file); found && context.observer.is_file(found->real)) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<SourcePath> find_toolkit_library(Context& context, const std::string& name) {
  return find_in_toolkit(context, context.toolkit, name);
}

std::optional<SourcePath> find_library_of_nvcc(Context& context, const std::string& name) {
  return find_in_toolkit(context, context.toolkit_with_nvcc, name);
}

bool links_cuda_runtime(const TargetSettings& target, const LinkNeeds& needs) {
  return target.cudart == TargetSettings::Cudart::automatic ? needs.has_device_code
                                                            : target.cudart != TargetSettings::Cudart::none;
}

LinkSettings target_link_settings(Context& context, const Target& target, const LinkNeeds& needs) {
  return LibraryResolver(context, target).resolve(link_names(*target.settings, needs), needs.frameworks);
}

Strings link_folders(Context& context, const LinkSettings& settings) {
  Strings folders;
  for (const LinkItem& item : settings.items) {
    if (item.kind == LinkItem::Kind::folder) {
      append_unique(folders, item.text);
    } else if (item.kind == LinkItem::Kind::path) {
      append_unique(folders, fs::path(item.text).parent_path());
    }
  }
  const Compiler& compiler = context.toolchain.compiler(Language::cxx);
  for (const Strings* flags : {&compiler.link_flags, &settings.user_flags}) {
    append(folders, folders_searched(*flags));
    for (const fs::path file : files_linked(*flags)) {
      append_unique(folders, file.parent_path());
    }
  }
  append(folders, compiler.library_dirs);
  return folders;
}

std::vector<SourcePath> find_static_inputs(Context& context, const Target& target) {
  const LinkSettings settings = LibraryResolver(context, target).resolve(target.settings->libraries);
  Strings paths = files_linked(settings.user_flags);
  Strings names = libraries_linked(settings.user_flags);
  for (const LinkItem& item : settings.items) {
    if (item.kind == LinkItem::Kind::path) {
      paths.push_back(item.text);
    } else if (item.kind == LinkItem::Kind::name) {
      names.push_back(item.text);
    } else if (item.kind == LinkItem::Kind::file_name) {
      names.push_back(":" + item.text);
    }
  }
  const Strings folders = link_folders(context, settings);
  for (const auto& name : names) {
    if (const auto file = find_in_folders(context, folders, name)) {
      append_unique(paths, file->text);
    }
  }

  std::vector<SourcePath> files;
  for (const auto& path : paths) {
    // nvcc adds the device runtime by itself.
    const bool is_wanted =
        matches("*.a|*.o", path) && !path.ends_with(context.platform.static_library_file("cudadevrt"));
    if (const auto file = located(context, path); file && is_wanted) {
      files.push_back(*file);
    }
  }
  return files;
}

} // namespace orchestrate::rules
