// Reads what an installed framework says of itself.

#include "toolchain/frameworks.hpp"

#include "engine/observer.hpp"
#include "manifest/platform.hpp"
#include "support/elf.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

class FrameworkReader {
public:
  FrameworkReader(Observer& observer, const Python& python, fs::path site, std::string name)
      : observer_(observer), python_(python), site_(std::move(site)), name_(std::move(name)) {}

  InstalledFramework read(int major) {
    InstalledFramework found = {.version = stated(read_framework(name_, major).version), .site = site_};
    found.description = read_framework(name_, major, found.release());
    const Framework& description = found.description;
    found.cuda_major = release_of(stated(description.cuda)).major;
    found.include_dirs = layout_of(description);
    found.libraries = present(description, description.libraries);
    found.python_libraries = present(description, description.python_libraries);
    if (!description.string_abi_library.empty()) {
      found.abi_defines = {string_abi_define(library_file(description, description.string_abi_library))};
    }
    return found;
  }

private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error("the {0} in {1} cannot be built against: {2}. Run `{3} -m pip install --force-reinstall {0}`.", name_,
                site_.string(), problem, python_.executable);
  }

  /// The string in a line such as `cuda: Optional[str] = '13.0'`. Empty for None.
  std::string stated(const Framework::Statement& statement) const {
    if (statement.file.empty()) {
      return "";
    }
    for (const auto& line : split(observer_.read(site_ / statement.file).value_or(""), "\r\n")) {
      if (matches(statement.variable + "[ :=]*", line) && line.find('=') != std::string::npos) {
        const std::string value = trim(line.substr(line.find('=') + 1));
        if (value == "None") {
          return "";
        }
        if (matches("['\"][0-9]*", value)) {
          return split(value, "'\"").front();
        }
      }
    }
    refuse(fmt::format("{} does not state `{}`", statement.file, statement.variable));
  }

  Strings layout_of(const Framework& description) const {
    const auto exists = [&](const std::string& folder) { return observer_.is_directory(site_ / folder); };
    for (const Strings& layout : description.layouts) {
      if (std::ranges::all_of(layout, exists)) {
        return layout;
      }
    }
    refuse(fmt::format("it has no headers in {}", description.layouts.front().back()));
  }

  std::string library_file(const Framework& description, const std::string& name) const {
    return site_ / description.library_dir / Platform::native().shared_library_file(name);
  }

  Strings present(const Framework& description, Strings libraries) const {
    std::erase_if(libraries, [&](const auto& name) { return !observer_.is_file(library_file(description, name)); });
    return libraries;
  }

  /// libstdc++ has two forms of std::string, and the newer one shows in the names of symbols.
  std::string string_abi_define(const std::string& library) const {
    observer_.digest(library);
    const std::optional<elf::Symbols> symbols = elf::read_symbols(library);
    if (!symbols) {
      refuse(library + " is missing, or no shared library");
    }
    const auto is_new = [](const std::string& symbol) { return symbol.find("cxx11") != std::string::npos; };
    return fmt::format("_GLIBCXX_USE_CXX11_ABI={}", std::ranges::any_of(symbols->defined, is_new) ? 1 : 0);
  }

  Observer& observer_;
  const Python& python_;
  const fs::path site_;
  const std::string name_;
};

} // namespace

std::optional<InstalledFramework> find_framework(Observer& observer, const Python& python, const std::string& name,
                                                 int major) {
  for (const fs::path site : read_framework(name, major).is_source_alone() ? python.path : python.platform_path()) {
    if (observer.is_file(site / name / "__init__.py")) {
      return FrameworkReader(observer, python, site, name).read(major);
    }
  }
  return std::nullopt;
}

Strings architectures_from_list(const std::string& list, const std::map<std::string, std::string>& names) {
  constexpr std::string_view with_ptx = "+PTX";
  Strings entries;
  for (std::string word : split(list, "; ,")) {
    if (const auto named = names.find(word); named != names.end()) {
      append(entries, architectures_from_list(named->second, {}));
    } else if (matches("[0-9]*.[0-9]*", word)) {
      const bool has_ptx = word.ends_with(with_ptx);
      word = word.substr(0, word.size() - (has_ptx ? with_ptx.size() : 0));
      entries.push_back(replace_all(word, ".", "") + (has_ptx ? "" : "-real"));
    } else {
      // Such as "native". Whatever is not known there is refused with the list that nvcc has.
      entries.push_back(std::move(word));
    }
  }
  return entries;
}

} // namespace orchestrate
