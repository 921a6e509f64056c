// Writes the docstrings of functions and classes.

#include "bindgen/emit/help.hpp"

#include "bindgen/emit/python.hpp"
#include "bindgen/emit/roles.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

constexpr size_t help_width = 92;

/// Joins pieces with spaces, or with a line break and `hanging` spaces where a line would grow too long.
std::string fill_lines(const Strings& pieces, size_t indent, size_t hanging) {
  std::string text(indent, ' ');
  size_t line_start = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && text.size() - line_start + 1 + pieces[i].size() > help_width) {
      text += '\n';
      line_start = text.size();
      text.append(hanging, ' ');
    } else if (i > 0) {
      text += ' ';
    }
    text += pieces[i];
  }
  return text;
}

/// Each line of `text` is a paragraph.
std::string wrapped(const std::string& text) {
  Strings filled;
  for (const auto& paragraph : split(text, "\n")) {
    filled.push_back(fill_lines(split(paragraph, " "), 0, 0));
  }
  return paragraphs(std::move(filled));
}

std::string wrapped_prototype(const std::string& prototype) {
  return fill_lines(split(replace_all(prototype, ", ", ",\n"), "\n"), 4, 8);
}

} // namespace

std::string FunctionHelp::prototype(const surface::Function& function) const {
  Strings c_names;
  for (const auto& parameter : function.facts->parameters) {
    c_names.push_back(parameter.name);
  }
  return speller_.prototype(*function.facts->declaration, function.facts->name, c_names);
}

std::vector<FunctionHelp::Parameter> FunctionHelp::parameters(const surface::Function& function) const {
  const std::vector<model::ParameterDoc>& comments = function.facts->doc.parameters;
  std::vector<Parameter> described;
  for (const auto& parameter : function.parameters) {
    const std::string c_name = parameter.facts ? parameter.facts->name : "";
    const auto comment = std::ranges::find(comments, c_name, &model::ParameterDoc::name);
    described.push_back({.name = parameter.name,
                         .c_name = c_name,
                         .role = describe_role(parameter, function, handles_),
                         .comment = comment == comments.end() ? "" : comment->text});
  }
  return described;
}

std::string FunctionHelp::text(const surface::Function& function) const {
  std::string listed = function.parameters.empty() ? "" : "Parameters:";
  for (const auto& parameter : parameters(function)) {
    listed += "\n" + fill_lines(split(parameter.name + ": " + parameter.role, " "), 4, 8);
    if (!parameter.comment.empty()) {
      listed += "\n" + fill_lines(split(parameter.comment, " \n"), 8, 8);
    }
  }
  // The details come last, since they can run to pages.
  const model::Doc& doc = function.facts->doc;
  return paragraphs({wrapped(doc.brief),
                     fmt::format("Calls {}:\n{}", function.facts->name, wrapped_prototype(prototype(function))), listed,
                     wrapped(describe_results(function)), wrapped(doc.details)});
}

std::string FunctionHelp::docstring(const surface::Function& function) const {
  Strings signature = {"$module", "/"};
  append(signature, signature_parameters(function));
  return fmt::format("{}({})\n--\n\n{}", function.name, join(signature, ", "), text(function));
}

std::string class_help(const model::Doc& doc, const c::Declaration& declaration) {
  return paragraphs({wrapped(doc.brief), wrapped(doc.details), "C: " + declaration.name});
}

} // namespace orchestrate::emit
