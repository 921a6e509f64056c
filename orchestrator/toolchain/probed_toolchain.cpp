// The programs of this machine, for one platform.

#include "engine/store.hpp"
#include "support/binary.hpp"
#include "support/error.hpp"
#include "toolchain/compiler_choice.hpp"
#include "toolchain/link_flags.hpp"
#include "toolchain/program_identity.hpp"
#include "toolchain/target_python.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate {
namespace {

Scanner probe_scanner(Observer& observer) {
  const fs::path programs = os::own_executable().parent_path();
  Scanner scanner = {.path = programs / "orchestrate-scan", .clang_headers = ORCHESTRATE_CLANG_HEADERS};
  if (!observer.is_file(scanner.path)) {
    throw Error("{} is missing; reinstall orchestrate", scanner.path);
  }
  // The tool's wheel has a copy, since the machine may have no Clang.
  if (const fs::path bundled = programs.parent_path() / "lib/orchestrate/include"; observer.is_directory(bundled)) {
    scanner.clang_headers = bundled;
  }
  add_program_identity(observer, scanner.path, scanner.identity);
  return scanner;
}

Strings probe_implied_run_paths(const Compiler& compiler) {
  // This prints the linker's command, and runs nothing.
  Strings argv = compiler.command;
  append(argv, {"-shared", "-###", "/dev/null"});
  Strings folders;
  for (const auto& line : split(os::run({.argv = argv, .directory = "/"}).err, "\n")) {
    if (line.starts_with(' ')) {
      append(folders, run_paths_among(split_words(line)));
    }
  }
  std::erase_if(folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  return folders;
}

class ProbedToolchain final : public Toolchain {
public:
  ProbedToolchain(Observer& observer, const ToolchainChoice& choice)
      : observer_(observer), python_(described_for(observer, probe_python(observer, choice.python), choice.platform)),
        cxx_(choose_cxx_compiler(observer, choice.platform, choice.compiler)), scanner_(probe_scanner(observer)),
        generator_identity_{Ingredient::program(os::own_executable(), observer.digest(os::own_executable()))} {}

  Platform platform() const override { return cxx_.platform; }
  const Python& python() const override { return python_; }
  const Scanner& scanner() const override { return scanner_; }
  const Ingredients& generator_identity() const override { return generator_identity_; }

  std::string python_headers() override {
    require_python_headers(observer_, python_);
    return python_.include_dir;
  }

  std::string find_in_packages(const std::string& path) override { return find_below(python_.path, path); }
  std::string find_in_platform_packages(const std::string& path) override {
    return find_below(python_.platform_path(), path);
  }

  const InstalledFramework* framework(const std::string& name, int major) override {
    if (!frameworks_.contains({name, major})) {
      frameworks_.emplace(std::pair(name, major), find_framework(observer_, python_, name, major));
    }
    const std::optional<InstalledFramework>& found = frameworks_.at({name, major});
    return found ? &*found : nullptr;
  }

  std::string find_program(const std::string& name) override { return observer_.find_program(name); }
  std::string variable(const std::string& name) override { return observer_.variable(name.c_str()); }

  uint64_t store_limit() override {
    observer_.variable(Store::size_variable);
    return Store::size_limit();
  }

  const Compiler& compiler(Language language) override {
    if (language == Language::cxx) {
      return cxx_;
    }
    if (!c_) {
      c_ = choose_c_compiler(observer_, cxx_);
    }
    return *c_;
  }

  Strings implied_run_paths() override {
    if (!implied_run_paths_) {
      implied_run_paths_ = cxx_.fetched || platform().is_windows() ? Strings() : probe_implied_run_paths(cxx_);
    }
    return *implied_run_paths_;
  }

  Ingredients processor_identity(const Compiler& compiler, const Strings& words) override {
    const Strings flags = native_flags_in(observer_, words);
    if (flags.empty()) {
      return {};
    }
    if (!compiler.platform.is_native()) {
      throw Error("{} means this machine's processor, and the build is for {}; name a processor, or give that flag to "
                  "this machine's platform alone",
                  flags.front(), compiler.platform.name());
    }
    const std::string question = encode_record(compiler.command) + encode_record(flags);
    if (!processors_.contains(question)) {
      processors_.emplace(question, resolve_native_flags(observer_, compiler, flags));
    }
    return {processors_.at(question)};
  }

  Strings launcher() override {
    const Strings chosen = split_words(observer_.variable("ORCHESTRATE_LAUNCHER"));
    return chosen.empty() ? cxx_.launcher : chosen;
  }

  Strings dlltool() override { return dlltool_of(observer_, cxx_); }

  const Nvcc& nvcc(const Toolkit& toolkit, const Strings& user_flags, NvccOutput output) override {
    const bool takes_own_host = output == NvccOutput::device_code && (cxx_.fetched || !platform().is_native());
    const std::pair<std::string, bool> key = {toolkit.nvcc, takes_own_host};
    if (!nvccs_.contains(key)) {
      // CXX may name a cross compiler.
      const bool is_cxx_foreign = !platform().is_native() && cxx_.takes_plain_variables;
      const CompilerSource own = {.variable = is_cxx_foreign ? "CUDAHOSTCXX" : "CXX",
                                  .takes_plain_variables = !is_cxx_foreign};
      nvccs_.emplace(key, probe_nvcc(observer_, toolkit, takes_own_host ? probe_compiler(observer_, own) : cxx_));
    }
    const Nvcc& found = nvccs_.at(key);
    check_host_compiler(observer_, toolkit, found, user_flags);
    return found;
  }

  std::vector<GpuTarget> gpu_targets(const Nvcc& nvcc, const WantedArchitectures& wanted) override {
    return choose_gpu_targets(observer_, nvcc, wanted);
  }

  std::optional<Strings> libraries_needed_by(const std::string& file) override {
    if (!observer_.is_file(file)) {
      return std::nullopt;
    }
    auto library = binary::read_shared_library(file);
    if (!library) {
      throw Error("{} cannot be bundled, since it is no shared library; build and stage it again", file);
    }
    if (library->machine != platform().machine() || library->is_dll != platform().is_windows()) {
      throw Error("{} cannot be bundled, since it is not built for {}. Stage a build for each platform, as in "
                  "`bundle = {{ linux-x86_64 = \"...\", windows = \"...\" }}`",
                  file, platform().name());
    }
    return std::move(library->needed);
  }

private:
  std::string find_below(const Strings& folders, const std::string& path) {
    for (const fs::path folder : folders) {
      if (observer_.kind(folder / path) != os::FileKind::missing) {
        return folder / path;
      }
    }
    return {};
  }

  Observer& observer_;
  const Python python_;
  const Compiler cxx_;
  const Scanner scanner_;
  const Ingredients generator_identity_;
  std::optional<Compiler> c_;
  std::optional<Strings> implied_run_paths_;
  std::map<std::pair<std::string, int>, std::optional<InstalledFramework>> frameworks_;
  /// By the path, and by whether the host compiler is this machine's in place of `cxx_`.
  std::map<std::pair<std::string, bool>, Nvcc> nvccs_;
  std::map<std::string, Ingredient> processors_;
};

} // namespace

std::unique_ptr<Toolchain> probe_toolchain(Observer& observer, const ToolchainChoice& choice) {
  return std::make_unique<ProbedToolchain>(observer, choice);
}

} // namespace orchestrate
