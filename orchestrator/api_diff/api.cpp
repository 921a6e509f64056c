#include "api_diff/api.hpp"

#include "build/describe.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

using nlohmann::json;

constexpr const char* format_name = "orchestrate-api";
constexpr int format_version = 1;
/// The file, its lines, a line, its libraries, a library and its sections.
constexpr int levels_above_a_declaration = 6;
constexpr int deepest_value = 16;

void keep_only(json& object, const Strings& keys) {
  for (auto entry = object.begin(); entry != object.end();) {
    entry = contains(keys, entry.key()) ? std::next(entry) : object.erase(entry);
  }
}

void reduce(json& library) {
  keep_only(library, {"functions", "enums", "structs", "constants", "typedefs", "exception"});
  for (auto& function : library["functions"]) {
    keep_only(function, {"name", "aliases", "symbol", "variant_symbol", "abi_version", "prototype", "cython_signature",
                         "result", "result_scalar", "result_class", "parameters", "returns", "raises"});
    for (auto& parameter : function["parameters"]) {
      keep_only(parameter, {"name", "resolved_type", "role", "scalar", "class", "passed"});
    }
  }
}

std::string dump(const json& value, int depth) {
  if (depth == levels_above_a_declaration || !value.is_object() || value.empty()) {
    return value.dump();
  }
  Strings entries;
  for (const auto& entry : value.items()) {
    entries.push_back(fmt::format("{:{}}{}: {}", "", depth + 1, quote(entry.key()), dump(entry.value(), depth + 1)));
  }
  return fmt::format("{{\n{}\n{:{}}}}", join(entries, ",\n"), "", depth);
}

} // namespace

Api describe_api(const BuildOptions& options, int major) {
  Observer observer;
  Api api;
  until_inputs_settle(observer, [&] {
    Manifest manifest = load_manifest(observer, options.root);
    manifest.extensions[major].clear();
    if (!options.toolkits.empty()) {
      manifest.pins.clear();
    }
    Workspace workspace(options, observer, std::move(manifest));
    api = {major, workspace.toolkit(major).version(), describe_libraries(workspace, major)};
  });
  std::ranges::for_each(api.libraries, reduce);
  return api;
}

std::string write_apis(const std::vector<Api>& apis) {
  json saved = {{"format", format_name}, {"format_version", format_version}};
  for (const auto& api : apis) {
    saved["lines"][std::to_string(api.major)] = {{"toolkit_version", api.toolkit_version},
                                                 {"libraries", api.libraries}};
  }
  return dump(saved, 0) + "\n";
}

std::vector<Api> read_apis(const fs::path& file) {
  const auto text = os::read_file(file);
  if (!text) {
    throw UsageError("cannot read {0}; `orchestrate diff --save {0}` writes it", file.string());
  }
  const auto not_ours = [&](const std::string& cause) {
    return UsageError(
        "{} is no saved API description ({}); restore it, or write it anew with `orchestrate diff --save`",
        file.string(), cause);
  };
  try {
    const json saved = json::parse(*text, [&](int depth, json::parse_event_t, const json&) {
      return depth <= deepest_value ? true : throw not_ours("it is nested too deeply");
    });
    if (saved.at("format") != format_name) {
      throw not_ours("its format is another");
    }
    if (saved.at("format_version").get<int>() > format_version) {
      throw UsageError("{} has format version {}, and this orchestrate reads up to {}; upgrade it", file.string(),
                       saved["format_version"].dump(), format_version);
    }
    std::vector<Api> apis;
    for (const auto& line : saved.at("lines").items()) {
      if (!matches("[1-9][0-9]", line.key())) {
        throw not_ours(quote(line.key()) + " is no CUDA major");
      }
      apis.push_back({std::stoi(line.key()), line.value().at("toolkit_version"), line.value().at("libraries")});
    }
    return apis;
  } catch (const json::exception& error) {
    throw not_ours(error.what());
  }
}

} // namespace orchestrate
