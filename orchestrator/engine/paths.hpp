#pragma once

#include <string>
#include <utility>

/// A command runs in a scratch folder, and names each file by a path relative to it. Such a path is of one of
/// three kinds, each with a type of its own. None says where the checkout is, so no key does either.
namespace orchestrate {

/// A file that an action of the graph writes.
struct OutputPath {
  std::string text;
};

/// A file whose content the graph itself holds. `Graph::add_literal` gives these out.
struct LiteralPath {
  std::string text;
};

/// A file or folder that exists apart from the build. `Mount::at` gives these out.
struct SourcePath {
  /// Starts with a mount's name, or is absolute.
  std::string text;
  std::string real;
};

/// A real folder that every command finds under a fixed name, through a link.
struct Mount {
  std::string name;
  std::string folder;

  /// An absolute `path` stands for itself.
  SourcePath at(const std::string& path) const;
};

/// A path of any kind, as something to read.
class Input {
public:
  enum class Kind { output, literal, source };

  Input(OutputPath path) : kind_(Kind::output), text_(std::move(path.text)) {}
  Input(LiteralPath path) : kind_(Kind::literal), text_(std::move(path.text)) {}
  Input(SourcePath path) : kind_(Kind::source), text_(std::move(path.text)), real_(std::move(path.real)) {}

  Kind kind() const { return kind_; }
  bool is_source() const { return kind_ == Kind::source; }
  /// As commands spell it.
  const std::string& text() const { return text_; }
  /// Where a source is. Empty for the other kinds.
  const std::string& real() const { return real_; }

  bool operator==(const Input&) const = default;

private:
  Kind kind_;
  std::string text_;
  std::string real_;
};

} // namespace orchestrate
