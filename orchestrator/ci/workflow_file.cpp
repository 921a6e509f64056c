// Tells whether a repository's workflow has drifted from its manifests, and brings it up to date.

#include "ci/workflow_file.hpp"

#include "ci/history.hpp"
#include "ci/workflow.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate {
namespace {

WorkflowFile::State state_of(const fs::path& path, const std::string& wanted) {
  const auto present = os::read_file(path);
  if (!present) {
    return WorkflowFile::State::missing;
  }
  // A checkout on Windows may have changed the line ends.
  if (replace_all(*present, "\r\n", "\n") == wanted) {
    return WorkflowFile::State::current;
  }
  const bool is_ours = present->find(workflow_notice) != std::string::npos;
  return is_ours ? WorkflowFile::State::drifted : WorkflowFile::State::foreign;
}

} // namespace

WorkflowFile inspect_workflow_file(const Monorepo& monorepo, const fs::path& path) {
  const fs::path& root = monorepo.top.root;
  const fs::path top = repository_top(root);
  WorkflowFile file;
  file.path = path.empty() ? top / ".github/workflows/orchestrate.yml" : fs::absolute(path).lexically_normal();
  file.text = write_workflow(monorepo, root.lexically_relative(top), file.path.lexically_relative(root));
  file.state = state_of(file.path, file.text);
  if (monorepo.top.workflow.tool.empty()) {
    file.warnings.emplace_back(
        "the workflow takes orchestrate from the repository variable ORCHESTRATE_WHEEL. Pull requests from forks get "
        "no "
        "variables, so they fail until the workflow has run on the default branch and cached the wheel; to spare them "
        "that, name its path or URL as `tool` in [tool.orchestrate.ci]");
  }
  return file;
}

void update_workflow_file(const WorkflowFile& file) {
  if (file.state == WorkflowFile::State::foreign) {
    throw UsageError("{} was not written by orchestrate; move it away, or choose another with -o", file.path.string());
  }
  if (file.state != WorkflowFile::State::current) {
    os::replace_file(file.path, file.text, file.path.string() + ".orchestrate-new");
    std::ranges::for_each(file.warnings, log::warning);
  }
}

} // namespace orchestrate
