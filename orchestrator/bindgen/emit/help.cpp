// Writes the docstrings of functions and classes.

#include "bindgen/emit/help.hpp"

#include "bindgen/emit/python.hpp"
#include "bindgen/emit/roles.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

constexpr size_t help_width = 92;

/// Breaks a line that is too long at the last `separator` that fits, which must end in a space. The first line starts
/// with `indent` spaces, and the others with `hanging`.
std::string fill_lines(std::string_view line, size_t indent, size_t hanging, std::string_view separator = " ") {
  std::string text(indent, ' ');
  for (size_t room = help_width - indent; line.size() > room; room = help_width - hanging) {
    size_t at = line.rfind(separator, room + 1 - separator.size());
    at = at == std::string_view::npos ? line.find(separator) : at;
    if (at == std::string_view::npos) {
      break;
    }
    text.append(line.substr(0, at + separator.size() - 1)).append("\n").append(hanging, ' ');
    line.remove_prefix(at + separator.size());
  }
  return text.append(line);
}

/// Each line of `text` is a paragraph.
std::string wrapped(const std::string& text) {
  Strings filled;
  for (const auto& paragraph : split(text, "\n")) {
    filled.push_back(fill_lines(paragraph, 0, 0));
  }
  return paragraphs(std::move(filled));
}

template <typename Class, typename Part>
std::string help_with_parts(const Class& made, const std::string& title, const std::vector<Part>& parts) {
  std::string listed;
  for (const Part& part : parts) {
    if (const std::string comment = comment_text(part.facts->declaration->comment); !comment.empty()) {
      listed += "\n" + fill_lines(part.name + ": " + comment, 4, 8);
    }
  }
  const model::Doc& doc = made.facts->doc;
  return paragraphs({wrapped(doc.brief), wrapped(doc.details), listed.empty() ? "" : title + listed,
                     "C: " + made.facts->declaration->name});
}

/// From the function's comment, or else from one beside the parameter.
std::string parameter_comment(const model::Function& function, size_t position) {
  const auto& listed = function.doc.parameters;
  const auto found = std::ranges::find(listed, function.parameters[position].name, &model::ParameterDoc::name);
  return found != listed.end() ? found->text : comment_text(function.declaration->parameters[position].comment);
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
  std::vector<Parameter> described;
  for (const auto& parameter : function.parameters) {
    described.push_back({.name = parameter.name,
                         .c_name = parameter.facts ? parameter.facts->name : "",
                         .role = describe_role(parameter, function, handles_),
                         .comment = parameter.facts ? parameter_comment(*function.facts, described.size()) : ""});
  }
  return described;
}

std::string FunctionHelp::text(const surface::Function& function) const {
  std::string listed = function.parameters.empty() ? "" : "Parameters:";
  for (const auto& parameter : parameters(function)) {
    listed += "\n" + fill_lines(parameter.name + ": " + parameter.role, 4, 8);
    if (!parameter.comment.empty()) {
      listed += "\n" + fill_lines(parameter.comment, 8, 8);
    }
  }
  // The details come last, since they can run to pages.
  const model::Doc& doc = function.facts->doc;
  return paragraphs({wrapped(doc.brief),
                     fmt::format("Calls {}:\n{}", function.facts->name, fill_lines(prototype(function), 4, 8, ", ")),
                     listed, wrapped(describe_results(function)), wrapped(doc.details)});
}

std::string FunctionHelp::docstring(const surface::Function& function) const {
  Strings signature = {"$module", "/"};
  append(signature, signature_parameters(function));
  return fmt::format("{}({})\n--\n\n{}", function.name, join(signature, ", "), text(function));
}

std::string comment_text(const std::string& comment) {
  const model::Doc doc = model::read_comment(comment);
  return join(split(doc.brief + "\n" + doc.details, "\n"), " ");
}

std::string declaration_help(const model::Doc& doc, const c::Declaration& declaration) {
  return paragraphs({wrapped(doc.brief), wrapped(doc.details), "C: " + declaration.name});
}

std::string class_help(const surface::EnumClass& made) { return help_with_parts(made, "Members:", made.members); }

std::string class_help(const surface::StructClass& made) { return help_with_parts(made, "Fields:", made.fields); }

} // namespace orchestrate::emit
