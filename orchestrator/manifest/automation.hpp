#pragma once

#include "manifest/document.hpp"

/// The tables `plan`, `check` and `ci`. docs/release-lines.md describes each field under its key.
namespace orchestrate {

/// How one line of one project is planned, checked and tested.
struct Automation {
  Strings ignored;
  Strings tests;
  Strings unchecked_modules;
  Strings requirements;
  Strings prepare_command;
  Strings test_command;
  Strings gpu_test_command;
  /// Changes whenever any of these does.
  std::string fingerprint;
};

/// What applies to a generated workflow as a whole.
struct WorkflowSettings {
  std::string tool;
  Strings runner = {"ubuntu-24.04"};
  Strings gpu_runner = {"self-hosted", "linux"};
  /// Where this platform's wheels are tested. Empty for the usual one.
  Strings wheel_runner;
  Strings pythons = {"3.12"};
  Strings configurations = {"release"};
  std::string nightly = "17 3 * * *";
  Strings tags = {"v*"};
  bool publishes_to_pypi = false;
};

/// Each is null if the manifest lacks it.
struct AutomationTables {
  const Node* plan = nullptr;
  const Node* check = nullptr;
  const Node* ci = nullptr;
};

/// The keys of `ci` that concern the whole workflow are laid over `workflow`.
Automation read_automation(const AutomationTables& tables, int major, WorkflowSettings& workflow);

} // namespace orchestrate
