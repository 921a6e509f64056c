// Looks for another major's library among those that a file loads.

#include "rules/mixed_majors.hpp"

#include "support/error.hpp"

namespace orchestrate {
namespace {

bool shows_major(const Recipe& recipe) { return !recipe.soname_hides_major && !recipe.from_driver; }

/// Whether the name is that of any version of the recipe's library.
bool is_any_version_of(const Recipe& recipe, const std::string& name) {
  const std::string& soname = recipe.sonames.front();
  if (is_dll_name(soname)) {
    return is_dll_name(name) && lower(link_name_of(name)) == lower(recipe.link_name());
  }
  return name.starts_with(soname.substr(0, soname.find(".so")) + ".so.");
}

bool is_this_version_of(const Recipe& recipe, const std::string& name) {
  return std::ranges::any_of(recipe.sonames, [&](const std::string& soname) {
    return matches(lower(soname), lower(name)) || name.starts_with(soname + ".");
  });
}

class MajorJudge {
public:
  MajorJudge(Observer& observer, const Manifest& manifest, int major)
      : observer_(observer), manifest_(manifest), major_(major) {}

  /// Why the library is not of this major, or "".
  std::string objection(const LoadedLibrary& library) {
    for (const std::string& name : {fs::path(library.name).filename().string(), library.tables.soname}) {
      if (const Recipe* ours = other_version_of(name)) {
        return fmt::format("it links to {}, and CUDA {} has {}", name, major_, ours->sonames.front());
      }
    }
    for (const int marked : library.tables.cuda_majors) {
      if (marked != major_) {
        return fmt::format("{} was built for CUDA {}", library.file, marked);
      }
    }
    return objection_to_folder(library);
  }

private:
  /// The recipe of which `name` is some other major's library.
  const Recipe* other_version_of(const std::string& name) const {
    const auto has_name = [&](const Recipe& recipe) { return is_this_version_of(recipe, name); };
    for (const Recipe& recipe : catalogue(major_, manifest_.platform)) {
      if (shows_major(recipe) && is_any_version_of(recipe, name) && !has_name(recipe) &&
          std::ranges::none_of(manifest_.libraries.at(major_), has_name)) {
        return &recipe;
      }
    }
    return nullptr;
  }

  /// A library whose soname hides its major belongs with the libraries beside it.
  std::string objection_to_folder(const LoadedLibrary& library) {
    const auto hides_major = [&](const Recipe& recipe) {
      return recipe.soname_hides_major && contains(recipe.sonames, library.name);
    };
    if (library.file.empty() || std::ranges::none_of(catalogue(major_, manifest_.platform), hides_major)) {
      return {};
    }
    const Strings& neighbours = observer_.list(fs::path(observer_.real_path(library.file)).parent_path());
    const Strings ours = sonames_showing_major(major_, manifest_.platform);
    // The system's own folder holds libraries from anywhere.
    const auto clears = [&](const std::string& name) { return contains(ours, name) || name == "libc.so.6"; };
    if (std::ranges::any_of(neighbours, clears)) {
      return {};
    }
    for (const auto& name : neighbours) {
      if (other_version_of(name)) {
        return fmt::format("{} lies beside {}, which is not of CUDA {}", library.file, name, major_);
      }
    }
    return {};
  }

  Observer& observer_;
  const Manifest& manifest_;
  int major_;
};

/// One line for each library on the way from the first of `loaded` to the one at `last`.
std::string chain_to(const std::vector<LoadedLibrary>& loaded, size_t last) {
  std::string chain;
  for (size_t i = last; loaded[i].needed_by; i = *loaded[i].needed_by) {
    const std::string place = loaded[i].file.empty() ? "" : fmt::format(" ({})", loaded[i].file);
    chain.insert(0, fmt::format("\n  -> {}{}", loaded[i].name, place));
  }
  return chain;
}

} // namespace

Strings sonames_showing_major(int major, Platform platform) {
  Strings sonames;
  for (const Recipe& recipe : catalogue(major, platform)) {
    if (shows_major(recipe)) {
      append(sonames, recipe.sonames);
    }
  }
  return sonames;
}

void require_one_major(Observer& observer, const Manifest& manifest, int major, const std::string& subject,
                       const std::vector<LoadedLibrary>& loaded) {
  MajorJudge judge(observer, manifest, major);
  for (size_t i = 0; i < loaded.size(); ++i) {
    if (const std::string objection = judge.objection(loaded[i]); !objection.empty()) {
      throw Error("{0} would load another CUDA major's library: {1}.\n  {0}{2}\nUse a build of each library for each "
                  "major, with a path such as \"lib/cu{{cuda}}\" in `library-dirs` or `bundle`. If you mean to mix "
                  "them, set `allow-mixed-majors = true` in [tool.orchestrate].",
                  subject, objection, chain_to(loaded, i));
    }
  }
}

} // namespace orchestrate
