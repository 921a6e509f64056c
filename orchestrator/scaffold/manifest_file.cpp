// Adds to a user's pyproject.toml without disturbing what is there.

#include "scaffold/manifest_file.hpp"

#include "manifest/manifest.hpp"

namespace orchestrate {

ManifestFile::ManifestFile(const fs::path& root) : root_(root) {
  const fs::path file = root / manifest_file_name;
  const auto text = os::read_file(file);
  if (!text && fs::exists(file)) {
    os::fail("read", file);
  }
  original_ = text.value_or("");
  text_ = original_.empty() || original_.ends_with('\n') ? original_ : original_ + "\n";
}

fs::path ManifestFile::save() const {
  const bool has_windows_line_ends = original_.find("\r\n") != std::string::npos;
  const std::string updated =
      has_windows_line_ends ? replace_all(replace_all(text_, "\r\n", "\n"), "\n", "\r\n") : text_;
  parse_manifest(updated, root_);

  fs::path file = fs::weakly_canonical(root_ / manifest_file_name);
  const fs::path temporary = file.string() + ".orchestrate-new";
  os::write_file(temporary, updated);
  if (fs::exists(file)) {
    fs::permissions(temporary, fs::status(file).permissions());
  }
  fs::rename(temporary, file);
  return file;
}

} // namespace orchestrate
