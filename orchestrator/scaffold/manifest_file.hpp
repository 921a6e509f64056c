#pragma once

#include "support/os/files.hpp"

namespace orchestrate {

/// A pyproject.toml that is being added to. Its comments and layout stay.
class ManifestFile {
public:
  /// Reads the project's file. One that does not exist counts as empty.
  explicit ManifestFile(const fs::path& root);

  const std::string& original_text() const { return original_; }
  /// That, with the changes since.
  const std::string& text() const { return text_; }

  /// `tables` has Unix line ends, and starts on a line of its own.
  void append(const std::string& tables) { text_ += tables; }
  /// `text` is `text()` with more lines in it, which have Unix line ends.
  void replace(std::string text) { text_ = std::move(text); }

  /// Checks that the whole is a valid manifest, and replaces the file in one step. It keeps its permissions
  /// and its kind of line ends, and a link stays a link. Returns the path that was written.
  fs::path save() const;

private:
  fs::path root_;
  std::string original_;
  std::string text_;
};

} // namespace orchestrate
