#pragma once

#include "rules/modules.hpp"
#include "rules/planner.hpp"
#include "toolchain/nvcc.hpp"

namespace orchestrate {

/// Plans one module's nvcc steps.
class CudaPlanner {
public:
  CudaPlanner(Planner& planner, const Nvcc& nvcc, const Module& module);

  /// Of `compile.flags`, nvcc takes -I and -D itself and passes the rest to the host compiler.
  std::string add_compile(const Planner::Compile& compile);
  /// Returns the object with the linked device code.
  std::string add_device_link(const Strings& objects);

private:
  Action begin(const std::string& label, const Strings& inputs, const std::string& output) const;

  Planner& planner_;
  const Nvcc& nvcc_;
  const Module& module_;
  Strings architectures_;
};

} // namespace orchestrate
