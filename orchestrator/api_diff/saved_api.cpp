// Writes and reads saved API descriptions.

#include "api_diff/saved_api.hpp"

#include "support/error.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

using nlohmann::json;

constexpr const char* format_name = "orchestrate-api";
constexpr int format_version = 1;
/// The file, its lines, a line, its libraries, a library and its sections.
constexpr int levels_above_a_declaration = 6;
/// Copying or comparing JSON recurses, so a file that is nested without end would overflow the stack.
constexpr int deepest_value = 16;

/// The JSON library indents either every level or none. It writes all keys and values here, and this
/// only lays out the objects above the declarations.
std::string dump_outer_levels(const json& value, int depth) {
  if (depth == levels_above_a_declaration || !value.is_object() || value.empty()) {
    return value.dump();
  }
  const std::string indent(depth, ' ');
  Strings entries;
  for (const auto& entry : value.items()) {
    entries.push_back(indent + " " + quote(entry.key()) + ": " + dump_outer_levels(entry.value(), depth + 1));
  }
  return "{\n" + join(entries, ",\n") + "\n" + indent + "}";
}

[[noreturn]] void refuse_saved_api(const fs::path& file, const std::string& cause) {
  throw UsageError("{} is no saved API description ({}); restore it, or write it anew with `orchestrate diff --save`",
                   file.string(), cause);
}

std::vector<Api> parse_apis(const std::string& text, const fs::path& file) {
  const json saved = json::parse(text, [&](int depth, json::parse_event_t, const json&) {
    if (depth > deepest_value) {
      refuse_saved_api(file, "it is nested too deeply");
    }
    return true;
  });
  if (saved.at("format") != format_name) {
    refuse_saved_api(file, "its format is another");
  }
  if (saved.at("format_version").get<int>() > format_version) {
    throw UsageError("{} has format version {}, and this orchestrate reads up to {}; upgrade it", file.string(),
                     saved["format_version"].dump(), format_version);
  }
  std::vector<Api> apis;
  for (const auto& line : saved.at("lines").items()) {
    if (!matches("[1-9][0-9]", line.key())) {
      refuse_saved_api(file, quote(line.key()) + " is no CUDA major");
    }
    apis.push_back({.major = std::stoi(line.key()),
                    .toolkit_version = line.value().at("toolkit_version"),
                    .libraries = line.value().at("libraries")});
    if (line.value().contains("platform")) {
      const std::string name = line.value().at("platform");
      if (!Platform::named(name)) {
        refuse_saved_api(file, unknown_platform(name));
      }
      apis.back().platform = Platform::named(name).value_or(Platform::native());
    }
  }
  return apis;
}

} // namespace

std::string write_apis(const std::vector<Api>& apis) {
  json saved = {{"format", format_name}, {"format_version", format_version}};
  for (const auto& api : apis) {
    saved["lines"][std::to_string(api.major)] = {{"toolkit_version", api.toolkit_version},
                                                 {"libraries", api.libraries}};
    // A file without it is compared with the platform of whichever machine reads it.
    if (!api.platform.is_native()) {
      saved["lines"][std::to_string(api.major)]["platform"] = api.platform.name();
    }
  }
  return dump_outer_levels(saved, 0) + "\n";
}

std::vector<Api> read_apis(const fs::path& file) {
  const auto text = os::read_file(file);
  if (!text) {
    throw UsageError("cannot read {0}; `orchestrate diff --save {0}` writes it", file.string());
  }
  try {
    return parse_apis(*text, file);
  } catch (const json::exception& error) {
    refuse_saved_api(file, error.what());
  }
}

} // namespace orchestrate
