// The command docs.

#include "build/reference.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace orchestrate::cli {

int docs(const CommonOptions& common, const DocsOptions& options) {
  const std::vector<Reference> written =
      write_references(common.project_on_one_platform(), options.libraries, options.folder);
  if (common.json) {
    json listed = json::array();
    for (const auto& reference : written) {
      listed.push_back({{"cuda", reference.major}, {"index", reference.index}, {"pages", reference.pages}});
    }
    print_json({{"references", listed}});
  } else {
    for (const auto& reference : written) {
      fmt::print("{}\n", reference.index);
    }
  }
  return 0;
}

} // namespace orchestrate::cli
