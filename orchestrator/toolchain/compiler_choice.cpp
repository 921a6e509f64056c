// Chooses among the variables that name compilers, and makes sure that the result builds for the platform.

#include "toolchain/compiler_choice.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate {
namespace {

bool is_set(Observer& observer, const std::string& variable) {
  return !trim(observer.variable(variable.c_str())).empty();
}

Compiler probe_for_platform(Observer& observer, const CompilerSource& source) {
  Compiler compiler = probe_compiler(observer, source);
  const std::optional<Platform> actual = Platform::of_triple(compiler.triple);
  if (actual == source.platform || (!actual && source.platform.is_native())) {
    return compiler;
  }
  const std::string remedy = actual ? fmt::format("Add --platform {}, or change {}", actual->name(), source.variable)
                                    : fmt::format("For Windows, set {} to a compiler for MinGW", source.variable);
  throw Error("'{}' builds for {}, and this build is for {}. {}.", join(compiler.command, " "), compiler.triple,
              source.platform.name(), remedy);
}

void warn_of_unused_flags(Observer& observer, Platform platform) {
  for (const char* name : {"CPPFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS"}) {
    if (is_set(observer, name) && !is_set(observer, platform.own_variable(name))) {
      log::warning(fmt::format("{} is for this machine's compiler, so the build for {} goes without; that takes {}",
                               name, platform.name(), platform.own_variable(name)));
    }
  }
}

std::string find_cross_gcc(Observer& observer, Platform platform) {
  for (const std::string& triple : {platform.triple(), platform.machine() + "-conda-linux-gnu"}) {
    if (std::string program = observer.find_program(triple + "-g++"); !program.empty()) {
      return program;
    }
  }
  throw Error(
      "nvcc needs a GCC for {} to compile the host code of .cu sources. Install g++-{} on Debian and Ubuntu, or "
      "gxx_impl_{} from conda-forge, or name yours in {}. A `device-code` table needs none.",
      platform.name(), replace_all(platform.triple(), "_", "-"), platform.conda_name(), platform.own_variable("CXX"));
}

} // namespace

Compiler choose_cxx_compiler(Observer& observer, Platform platform, CompilerPreference preference) {
  CompilerSource source = {.variable = "CXX", .platform = platform, .takes_plain_variables = platform.is_native()};
  if (is_set(observer, platform.own_variable("CXX"))) {
    source.variable = platform.own_variable("CXX");
  } else if (platform.is_native()) {
    if (preference == CompilerPreference::portable && !is_set(observer, "CXX")) {
      source.fetched = find_cross_compiler(observer, platform);
    }
  } else if (is_set(observer, "CXX") && Platform::of_triple(triple_of_compiler_in(observer, "CXX")) == platform) {
    source.takes_plain_variables = true;
  } else if (preference == CompilerPreference::for_nvcc) {
    source.variable = platform.own_variable("CXX");
    source.command = {find_cross_gcc(observer, platform)};
  } else {
    source.fetched = find_cross_compiler(observer, platform);
    if (!source.fetched) {
      throw Error("there is no compiler for {}. Run {} to fetch one, or name yours in {}.", platform.name(),
                  command_that_installs(platform), platform.own_variable("CXX"));
    }
  }
  if (!source.takes_plain_variables) {
    warn_of_unused_flags(observer, platform);
  }
  return probe_for_platform(observer, source);
}

Compiler choose_c_compiler(Observer& observer, const Compiler& cxx) {
  const Platform platform = cxx.platform;
  CompilerSource source = {.language = Language::c,
                           .variable = "CC",
                           .platform = platform,
                           .takes_plain_variables = cxx.takes_plain_variables,
                           .fetched = cxx.fetched};
  if (is_set(observer, platform.own_variable("CC"))) {
    if (cxx.fetched) {
      throw Error("{} is set and {} is not, and one compiler's objects may not suit another's libraries; set both",
                  platform.own_variable("CC"), platform.own_variable("CXX"));
    }
    source.variable = platform.own_variable("CC");
  } else if (!cxx.fetched && (!platform.is_native() || is_set(observer, platform.own_variable("CXX")))) {
    const bool has_fitting_cc = cxx.takes_plain_variables && is_set(observer, "CC") &&
                                Platform::of_triple(triple_of_compiler_in(observer, "CC")) == platform;
    if (!has_fitting_cc) {
      source.command = cxx.command;
      append(source.command, {"-x", "c"});
    }
  }
  return probe_for_platform(observer, source);
}

} // namespace orchestrate
