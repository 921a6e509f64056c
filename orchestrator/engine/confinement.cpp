// The folders of a confined command, and the pack of what it wrote.

#include "engine/confinement.hpp"

#include "engine/field_reader.hpp"
#include "support/error.hpp"

namespace orchestrate::confinement {

void prepare(const Action& action, const Artifacts& artifacts, const fs::path& scratch) {
  fs::create_directories(scratch / working_folder);
  fs::create_directories(scratch / output_folder);
  for (const Input& input : action.inputs) {
    // Copies, since a link would lead the program back to the original's neighbours, or let it change the original.
    const std::string& path = input.text();
    const fs::path copy =
        input.is_source() ? scratch / working_folder / path.substr(path.find('/') + 1) : scratch / path;
    const fs::path original = artifacts.require(input).file;
    if (!os::copy_content(original, copy)) {
      throw InputChanged(original);
    }
    if (os::status(original).kind == os::FileKind::executable) {
      fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
    }
  }
}

os::Command confined(os::Command process) {
  const fs::path scratch = fs::canonical(process.directory);
  for (std::string& word : process.argv) {
    word = replace_all(word, scratch_word, scratch.string());
  }
  process.directory = scratch / working_folder;
  process.inherits_environment = false;
  process.environment["PWD"] = process.directory;
  return process;
}

void pack_outputs(const Action& action, const fs::path& scratch) {
  const fs::path folder = scratch / output_folder;
  const std::string scratch_path = fs::canonical(scratch).string() + "/";
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_directory() && !entry.is_symlink()) {
      continue;
    }
    const std::string name = entry.path().lexically_relative(folder);
    const auto content = entry.is_regular_file() ? os::read_file(entry) : std::nullopt;
    if (!content) {
      throw Error("{} wrote {}, which is no file that can be read; have it write plain files", action.label, name);
    }
    // Generators like to note their arguments in a comment. The scratch folder would make that differ in each run.
    const bool is_text = content->find('\0') == std::string::npos;
    files[name] = is_text ? replace_all(*content, scratch_path, "") : *content;
  }
  Strings fields;
  for (auto& [name, content] : files) {
    fields.push_back(name);
    fields.push_back(std::move(content));
  }
  os::write_file(scratch / action.outputs.front().text, encode_record(fields));
}

std::map<std::string, std::string> unpack(const std::string& pack) {
  const Strings fields = decode_record(pack).value();
  std::map<std::string, std::string> files;
  for (FieldReader reader(fields); !reader.at_end();) {
    std::string& content = files[reader.text()];
    content = reader.text();
  }
  return files;
}

} // namespace orchestrate::confinement
