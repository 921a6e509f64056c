// Follows each hand-written module and each library to all that it loads, and accounts for the symbols of those built
// here.

#include "rules/inspection.hpp"

#include "rules/mixed_majors.hpp"
#include "rules/targets.hpp"
#include "toolchain/cross_compiler.hpp"
#include "toolchain/python.hpp"
#include "toolchain/toolkit.hpp"

#include <cxxabi.h>

#include <memory>

namespace orchestrate {
namespace {

/// Later headers declare these even for the limited API of the oldest Python, which lacks them.
constexpr const char* missing_from_oldest_python =
    "PyErr_[GS]etRaisedException|PyException_[GS]etArgs|PyVectorcall_NARGS|PyEval_GetFrame[BGL]*|"
    "PyMapping_HasKey*WithError";

/// Besides the interpreter's own, a sanitizer's: its library must be loaded before the interpreter starts.
constexpr const char* symbols_of_the_process = "Py*|_Py*|__[atm]san_*|__ubsan_*|__sanitizer_*";

std::string as_in_source(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) {
    return symbol;
  }
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : symbol;
}

std::string list_of_symbols(const Strings& symbols) {
  constexpr size_t most_shown = 8;
  Strings shown;
  for (size_t i = 0; i < std::min(symbols.size(), most_shown); ++i) {
    shown.push_back(as_in_source(symbols[i]));
  }
  if (symbols.size() > most_shown) {
    shown.push_back(fmt::format("and {} more", symbols.size() - most_shown));
  }
  return join(shown, ", ");
}

/// Leaves in `needed` what none of the libraries defines.
void strike_defined(Strings& needed, const std::vector<LoadedLibrary>& libraries) {
  for (const LoadedLibrary& library : libraries) {
    if (needed.empty()) {
      return;
    }
    Strings defined = binary::read_symbols(library.file).value_or(binary::Symbols()).defined;
    std::ranges::sort(defined);
    std::erase_if(needed, [&](const std::string& symbol) { return std::ranges::binary_search(defined, symbol); });
  }
}

class Inspector {
public:
  Inspector(Observer& observer, const Python& python, const GraphRequest& request, const fs::path& site)
      : observer_(observer), python_(python), request_(request), site_(site) {}

  Strings warnings;

  void inspect(const Binary& binary) {
    const std::string file = site_.parent_path() / binary.path;
    if (binary.lacks_cxx_library) {
      require_no_cxx_library(binary, binary::read_symbols(file).value_or(binary::Symbols()));
      return;
    }
    const LibrarySearch search = search_for(binary);
    const std::vector<LoadedLibrary> loaded = follow_libraries(observer_, search, file);
    if (!request_.manifest.allows_mixed_majors) {
      require_one_major(observer_, request_.manifest, request_.toolkit.major, binary.name, loaded);
    }
    if (!binary.settings) {
      return;
    }
    const std::optional<binary::Symbols> symbols = binary::read_symbols(file);
    if (!symbols) {
      return; // A flag has removed its table of sections.
    }
    if (binary.settings->is_module()) {
      require_init_function(binary, *symbols);
    } else {
      require_no_python(binary, *symbols);
    }
    if (binary.settings->kind == TargetSettings::Kind::bound_library) {
      check_bound_functions(binary, *symbols, loaded);
    }
    if (binary.settings->limited_api && python_.has_limited_api()) {
      check_limited_api(binary, *symbols);
    }
    // A DLL's link has settled that.
    if (!python_.platform.is_windows()) {
      check_defined(binary, symbols->needed, search, loaded);
    }
  }

private:
  LibrarySearch search_for(const Binary& binary) {
    LibrarySearch search = {.site = site_,
                            .bundled_folder = site_ / replace_all(request_.manifest.package, ".", "/") / "_libs",
                            .last_folders = binary.library_folders,
                            .trusted_sonames = sonames_showing_major(request_.toolkit.major, python_.platform)};
    append(search.last_folders, request_.toolkit.library_dirs);
    if (request_.destination == Destination::this_machine && python_.platform.is_native()) {
      search.path_variable = split(observer_.variable("LD_LIBRARY_PATH"), ":;");
    } else {
      // A wheel runs elsewhere, where the likeliest libraries are those that it was linked with.
      search.path_variable = search.last_folders;
    }
    return search;
  }

  void require_no_cxx_library(const Binary& module, const binary::Symbols& symbols) const {
    Strings missing = symbols.needed;
    std::erase_if(missing, [](const std::string& symbol) {
      return !matches("_Z*|__cxa_*|__gxx_*|_Unwind_*", symbol) || matches("__cxa_atexit|__cxa_finalize", symbol);
    });
    if (!missing.empty()) {
      throw Error("{} uses {} of the C++ library, which has not been made for {}; add --cxx to {}", module.name,
                  list_of_symbols(missing), python_.platform.name(),
                  command_that_installs(python_.platform, request_.toolkit.major));
    }
  }

  static void require_init_function(const Binary& module, const binary::Symbols& symbols) {
    const std::string init = init_function_of(module.name);
    const Location& table = module.settings->location;
    // Where none is needed, one of another name shows that a module was meant all the same.
    const auto is_other_init = [&](const std::string& symbol) {
      return symbol.starts_with("PyInit_") && symbol != init;
    };
    if (contains(symbols.needed, renamed_init_function) ||
        (!module.needs_init_function && std::ranges::any_of(symbols.defined, is_other_init))) {
      throw Error("{}", table.describe(fmt::format(
                            "no source of {} defines {}, so it cannot be imported. The name in PyMODINIT_FUNC or "
                            "PYBIND11_MODULE must match the last part of the module's, and its file be in `sources`.",
                            module.name, init)));
    }
    if (!contains(symbols.defined, init)) {
      throw Error("{}", table.describe(fmt::format("{} does not export {}, so it cannot be imported; add that name to "
                                                   "the version script",
                                                   module.name, init)));
    }
  }

  /// A wheel's tag would promise that the library serves any Python.
  static void require_no_python(const Binary& library, const binary::Symbols& symbols) {
    Strings python_symbols = symbols.needed;
    std::erase_if(python_symbols, [](const std::string& symbol) { return !matches("Py[A-Z_]*|_Py*", symbol); });
    if (!python_symbols.empty()) {
      throw Error(
          "{}",
          library.settings->location.describe(fmt::format(
              "{} uses {} of Python, which only a module may. Make it an `extension`, or leave out the headers that "
              "bring Python in, as those of pybind11 and torch/extension.h do.",
              library.name, list_of_symbols(python_symbols))));
    }
  }

  void check_bound_functions(const Binary& library, const binary::Symbols& symbols,
                             const std::vector<LoadedLibrary>& loaded) {
    Strings missing;
    const std::string listed = os::read_file(site_.parent_path() / needed_symbols_file(library.name)).value();
    for (const auto& line : split(listed, "\n")) {
      const Strings words = split(line, " ");
      Strings candidates(words.begin() + 1, words.end());
      if (std::ranges::none_of(candidates, [&](const auto& symbol) { return contains(symbols.defined, symbol); })) {
        // The loader finds it in any library that this one links to, too.
        strike_defined(candidates, loaded);
        if (candidates.size() == words.size() - 1) {
          missing.push_back(words.front());
        }
      }
    }
    if (missing.empty()) {
      return;
    }
    const std::string problem = library.settings->location.describe(
        fmt::format("the header declares {}, which no source of {} defines, so a call raises. Include the header where "
                    "each is defined, add its file to `sources`, or `skip` it in a rule.",
                    list_of_symbols(missing), library.name));
    if (request_.manifest.strict) {
      throw Error("{}", problem);
    }
    warnings.push_back(problem);
  }

  void check_limited_api(const Binary& module, const binary::Symbols& symbols) {
    Strings missing = symbols.needed;
    std::erase_if(missing, [](const std::string& symbol) { return !matches(missing_from_oldest_python, symbol); });
    if (missing.empty()) {
      return;
    }
    const std::string problem = module.settings->location.describe(
        fmt::format("{} uses {}, which Python 3.{} lacks; do without, or remove `limited-api`", module.name,
                    list_of_symbols(missing), oldest_python_minor));
    if (request_.destination == Destination::wheel) {
      throw Error("{}", problem);
    }
    warnings.push_back(problem);
  }

  void check_defined(const Binary& module, Strings needed, LibrarySearch search,
                     const std::vector<LoadedLibrary>& loaded) {
    std::erase_if(needed, [&](const std::string& symbol) {
      const Strings& provided = module.settings->provided_symbols;
      return matches(symbols_of_the_process, symbol) || matches_any(provided, symbol) ||
             matches_any(provided, as_in_source(symbol));
    });
    strike_defined(needed, loaded);
    if (needed.empty()) {
      return;
    }
    // That settles nearly every module. Only now is it worth reading the interpreter, and all of NVIDIA's files.
    search.trusted_sonames.clear();
    strike_defined(needed, follow_libraries(observer_, search, loaded.front().file));
    if (python_.platform.is_native()) {
      strike_defined(needed, follow_libraries(observer_, search, observer_.real_path(python_.executable)));
    }
    if (needed.empty()) {
      return;
    }
    std::string problem = fmt::format(
        "{} uses {}, which neither its sources nor its libraries define. Add what is missing to `sources` or "
        "`libraries`. If a library that is loaded earlier has them, list them in `provided-symbols`.",
        module.name, list_of_symbols(needed));
    if (std::ranges::any_of(needed, [](const std::string& symbol) { return symbol.starts_with("_Z"); })) {
      problem += " A C function must be declared `extern \"C\"` to C++ and Cython.";
    }
    problem = module.settings->location.describe(problem);
    if (request_.manifest.strict &&
        !(module.settings->is_module() && python_.platform.is_native() && can_be_imported(module))) {
      throw Error("{}", problem);
    }
    warnings.push_back(problem);
  }

  /// The package may load a library with RTLD_GLOBAL before the module, and only running it shows that.
  bool can_be_imported(const Binary& module) const {
    Strings path = {site_};
    for (const GraphRequest::Dependency& dependency : request_.dependencies) {
      path.push_back(dependency.site);
    }
    append(path, python_.path);
    Strings argv = {
        python_.executable, "-B", "-P", "-c", "import sys; sys.path[:] = sys.argv[2:]; __import__(sys.argv[1])",
        module.name};
    append(argv, path);
    // The variable makes an editable install of this project stand aside.
    return os::run({.argv = argv, .directory = "/", .environment = {{"ORCHESTRATE_IN_BUILD", "1"}}}).succeeded();
  }

  Observer& observer_;
  const Python& python_;
  const GraphRequest& request_;
  const fs::path& site_;
};

} // namespace

Strings inspect_binaries(Observer& observer, const Python& python, const GraphRequest& request,
                         const ProjectGraph& project, const fs::path& site) {
  Inspector inspector(observer, python, request, site);
  for (const Binary& binary : project.binaries) {
    inspector.inspect(binary);
  }
  return std::move(inspector.warnings);
}

} // namespace orchestrate
