// Follows Cython's statements from file to file, without Cython.

#include "rules/cimports.hpp"

#include "engine/observer.hpp"

namespace orchestrate {
namespace {

/// Where the string that opens at `start` has its closing quotes.
size_t end_of_string(std::string_view text, size_t start, std::string_view quotes) {
  size_t i = start + quotes.size();
  while (i < text.size() && !text.substr(i).starts_with(quotes) && (quotes.size() > 1 || text[i] != '\n')) {
    i += text[i] == '\\' ? 2 : 1;
  }
  return std::min(i, text.size());
}

/// Each on one line, without comments and without strings in triple quotes.
Strings cython_statements(std::string_view text) {
  Strings statements(1);
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (text.substr(i, 3) == R"(""")" || text.substr(i, 3) == "'''") {
      i = end_of_string(text, i, text.substr(i, 3)) + 2;
    } else if (c == '"' || c == '\'') {
      const size_t end = end_of_string(text, i, text.substr(i, 1));
      statements.back() += text.substr(i, end - i + 1);
      i = end;
    } else if (c == '\\') {
      i = std::min(text.find('\n', i), text.size());
    } else if (depth <= 0 && (c == '\n' || c == ';')) {
      statements.emplace_back();
    } else {
      depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
      statements.back() += c;
    }
  }
  return statements;
}

/// "a" and "b.c" for "(a as x, b.c)".
Strings names_in_list(std::string_view list) {
  Strings names;
  for (const auto& item : split(list, ",")) {
    if (const Strings words = split(item, " \t\r\n()"); !words.empty()) {
      names.push_back(words.front());
    }
  }
  return names;
}

class CimportFollower {
public:
  CimportFollower(Observer& observer, const Strings& folders) : observer_(observer), folders_(folders) {}

  Strings follow(const fs::path& pyx) {
    add(pyx);
    add(fs::path(pyx).replace_extension(".pxd"));
    // Cython also looks in the folder that holds the source's top-level package.
    fs::path top = pyx.parent_path();
    while (top.has_relative_path() && observer_.is_file(top / "__init__.py")) {
      top = top.parent_path();
    }
    folders_.insert(folders_.begin(), top);
    // The list grows.
    for (size_t i = 0; i < files_.size(); ++i) {
      const fs::path file = files_[i];
      for (const auto& statement : cython_statements(observer_.read(file).value_or(""))) {
        follow_statement(statement, file.parent_path());
      }
    }
    return std::move(files_);
  }

private:
  /// Whether there is such a file.
  bool add(const fs::path& file) {
    if (!observer_.is_file(file)) {
      return false;
    }
    append_unique(files_, file.lexically_normal());
    return true;
  }

  void add_first(const Strings& folders, const Strings& paths) {
    for (const fs::path folder : folders) {
      for (const auto& path : paths) {
        if (add(folder / path)) {
          return;
        }
      }
    }
  }

  void add_module(const std::string& name, fs::path beside) {
    const size_t dots = std::min(name.find_first_not_of('.'), name.size());
    const fs::path stem = replace_all(name.substr(dots), ".", "/");
    const Strings paths = {stem.string() + ".pxd", stem / "__init__.pxd"};
    for (size_t level = 1; level < dots; ++level) {
      beside = beside.parent_path();
    }
    add_first(dots == 0 ? folders_ : Strings{beside}, paths);
  }

  void follow_statement(const std::string& statement, const fs::path& beside) {
    constexpr std::string_view keyword = "cimport";
    const Strings words = split(statement, " \t\r\n(");
    if (words.size() < 2) {
      return;
    }
    if (words[0] == keyword) {
      for (const auto& name : names_in_list(statement.substr(statement.find(keyword) + keyword.size()))) {
        add_module(name, beside);
      }
    } else if (words[0] == "from" && words.size() > 3 && words[2] == keyword) {
      const std::string& package = words[1];
      add_module(package, beside);
      // Each name is either something in that module, or a module of that package.
      for (const auto& name : names_in_list(join({words.begin() + 3, words.end()}, " "))) {
        add_module(package + (package.ends_with('.') ? "" : ".") + name, beside);
      }
    } else if (const Strings pieces = split(statement, "\"'"); words[0] == "include" && pieces.size() > 1) {
      Strings folders = {beside};
      append(folders, folders_);
      add_first(folders, {pieces[1]});
    }
  }

  Observer& observer_;
  Strings folders_;
  Strings files_;
};

} // namespace

Strings cython_files_of(Observer& observer, const fs::path& pyx, const Strings& folders) {
  return CimportFollower(observer, folders).follow(pyx);
}

} // namespace orchestrate
