#include "rules/cuda.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

constexpr unsigned memory_per_thread_mib = 2048;

/// nvcc splits the values of its options at commas.
std::string whole(const std::string& value) { return replace_all(value, ",", "\\,"); }

void add_host_flags(const Strings& flags, Strings& argv) {
  for (size_t i = 0; i < flags.size(); ++i) {
    if (matches("-I|-D|-U|-isystem|-include|-iquote", flags[i]) && i + 1 < flags.size()) {
      const bool known = flags[i] != "-iquote";
      append(argv,
             known ? Strings{flags[i], whole(flags[i + 1])} : Strings{"-Xcompiler=-iquote" + whole(flags[i + 1])});
      ++i;
    } else {
      argv.push_back((matches("-[IDU]*|-std=c++*", flags[i]) ? "" : "-Xcompiler=") + whole(flags[i]));
    }
  }
}

} // namespace

CudaPlanner::CudaPlanner(Planner& planner, const Nvcc& nvcc, const Module& module)
    : planner_(planner), nvcc_(nvcc), module_(module) {
  const Extension& settings = *module.settings;
  Strings flags = nvcc.flags;
  append(flags, settings.nvcc_flags);
  check_host_compiler(planner.observer, planner.toolkit, nvcc, flags);
  if (planner.host.is_outline) {
    architectures_ = settings.architectures;
  } else if (const Strings chosen = split(planner.observer.variable("CUDAARCHS"), ";, "); !chosen.empty()) {
    architectures_ = architecture_flags(planner.observer, nvcc, chosen, "CUDAARCHS");
  } else {
    architectures_ = architecture_flags(
        planner.observer, nvcc, settings.architectures.empty() ? Strings{default_architecture} : settings.architectures,
        fmt::format("{}:{}: {}.architectures", settings.location.file, settings.location.line, settings.location.key));
  }
}

Action CudaPlanner::begin(const std::string& label, const Strings& inputs, const std::string& output) const {
  Action action = {label,
                   nvcc_.identity,
                   inputs,
                   {output},
                   {nvcc_.path, "-ccbin", nvcc_.host.command[0], "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets"}};
  add_host_flags({nvcc_.host.command.begin() + 1, nvcc_.host.command.end()}, action.argv);
  append(action.argv, architectures_);
  action.environment = nvcc_.host.environment;
  action.environment["PWD"] = Planner::stable_working_folder;
  return action;
}

std::string CudaPlanner::add_compile(const Planner::Compile& compile) {
  Action action = begin("compile " + compile.label, {compile.source}, compile.object);
  Strings host_flags = planner_.compile_flags(nvcc_.host, compile.flags);
  // nvcc takes one language standard, and the last one is the user's.
  const auto is_standard = [](const std::string& flag) { return flag.starts_with("-std="); };
  const auto last = std::find_if(host_flags.rbegin(), host_flags.rend(), is_standard);
  const std::string standard = replace_all(*last, "gnu++", "c++");
  std::erase_if(host_flags, is_standard);
  if (std::ranges::none_of(module_.settings->nvcc_flags, is_standard)) {
    action.argv.push_back(standard);
  }
  add_host_flags(host_flags, action.argv);
  if (planner_.debug) {
    action.argv.emplace_back("-G");
  }
  if (module_.settings->relocatable_device_code) {
    action.argv.emplace_back("-rdc=true");
  }
  append(action.argv, module_.settings->nvcc_flags);
  append(action.argv, nvcc_.flags);
  append(action.argv, {"-MD", "-MF", Action::depfile, "-c", compile.source, "-o", compile.object});

  std::set<std::string> targets;
  for (const auto& flag : architectures_) {
    targets.insert(flag.substr(0, flag.find(',')));
  }
  action.most_threads = static_cast<unsigned>(targets.size());
  action.threads_flag = "--threads=";
  action.memory_per_thread_mib = memory_per_thread_mib;
  action.offered = compile.offered;
  action.reports = Action::Reports::depfile;
  action.search_dirs = folders_searched(host_flags);
  append(action.search_dirs, nvcc_.host.include_dirs);
  action.source = compile.source;
  action.cost = 40;
  planner_.graph.actions.push_back(std::move(action));
  return compile.object;
}

std::string CudaPlanner::add_device_link(const Strings& objects) {
  std::string output = fmt::format("objects/{}/device-link.o", module_.name);
  Action action = begin("device-link " + module_.name, objects, output);
  if (planner_.debug) {
    action.argv.emplace_back("-G");
  }
  append(action.argv, module_.settings->nvcc_flags);
  append(action.argv, nvcc_.flags);
  // nvcc adds the device runtime by itself, from the first folder that has it.
  const std::string device_runtime = planner_.find_toolkit_library("cudadevrt");
  if (!device_runtime.empty()) {
    action.inputs.push_back(device_runtime);
    action.argv.push_back("-L" + fs::path(device_runtime).parent_path().string());
  }
  append(action.argv, {"-dlink", "-o", output});
  append(action.argv, objects);
  action.cost = 5;
  planner_.graph.actions.push_back(std::move(action));
  return output;
}

} // namespace orchestrate
