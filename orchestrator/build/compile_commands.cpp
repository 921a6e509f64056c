// Writes the compilation database that editors read.

#include "build/compile_commands.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

std::string compile_commands(const ProjectGraph& project, const fs::path& folder) {
  nlohmann::json entries = nlohmann::json::array();
  for (const EditorCommand& command : project.editor_commands) {
    Strings arguments;
    for (const auto& word : command.arguments) {
      arguments.push_back(project.graph.with_real_paths(word));
    }
    entries.push_back({{"directory", folder.string()},
                       {"file", (folder / project.graph.shown_path(command.source)).string()},
                       {"arguments", arguments}});
  }
  return entries.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

} // namespace orchestrate
