// The saved form of a snapshot.

#include "build/snapshot.hpp"

#include "engine/field_reader.hpp"
#include "engine/observer.hpp"

namespace orchestrate {
namespace {

/// Change it when the fields change, so that no snapshot is read as another kind.
constexpr const char* snapshot_format = "4";

/// Whatever decides a build and is not one of the observer's facts.
std::string snapshot_name(const BuildOptions& options) {
  return BuildDirectory::snapshot_prefix +
         digest_of_fields({snapshot_format, os::own_executable(), options.root, fs::current_path(),
                           join(options.cuda, ","), options.python, encode_record(options.toolkits),
                           std::to_string(static_cast<int>(options.configuration)),
                           std::to_string(static_cast<int>(options.destination)), options.strict ? "strict" : "",
                           encode_record(options.features.on), encode_record(options.features.off),
                           options.platform.name(), options.names_platform ? "named" : ""});
}

} // namespace

Snapshot::Snapshot(BuildDirectory& directory, const BuildOptions& options)
    : directory_(directory), name_(snapshot_name(options)), fields_(directory.load_state(name_)) {}

std::vector<Built> Snapshot::builds() const {
  std::vector<Built> builds;
  if (fields_.empty()) {
    return builds;
  }
  const Strings results = decode_record(fields_.back()).value_or(Strings());
  for (FieldReader reader(results); !reader.at_end();) {
    Built built = {.major = std::stoi(reader.text()),
                   .toolkit = reader.text(),
                   .toolkit_version = reader.text(),
                   .python = reader.text(),
                   .key = reader.text(),
                   .cached = std::stoul(reader.text()),
                   .warnings = reader.list(),
                   .dependencies = reader.list()};
    built.platform = directory_.platform();
    built.folder = directory_.folder(built.major, built.key);
    builds.push_back(std::move(built));
  }
  return builds;
}

void Snapshot::replace(Observer& observer, const std::vector<Built>& builds) {
  Strings results;
  for (const Built& built : builds) {
    append(results, {std::to_string(built.major), built.toolkit, built.toolkit_version, built.python, built.key,
                     std::to_string(built.executed.size() + built.cached), encode_record(built.warnings),
                     encode_record(built.dependencies)});
  }
  fields_ = observer.save();
  fields_.push_back(encode_record(results));
  directory_.save_state(name_, fields_);
}

} // namespace orchestrate
