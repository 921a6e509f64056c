// Writes a library's page of the API reference, and the names by which a search finds its parts. The page's frame and
// style are in bindings/reference.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/help.hpp"
#include "bindgen/emit/html.hpp"
#include "bindgen/emit/python.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate::emit {
namespace {

/// Anchors are Python names, so that they are unique and a reader can guess them. All others have a hyphen.
class ReferenceWriter {
public:
  explicit ReferenceWriter(const surface::Module& module)
      : module_(module), speller_(module.library.declarations), help_(module.library) {
    add_section("Functions", contents(module.functions) + each(module.functions, &ReferenceWriter::function));
    add_section("Enums", contents(module.enums) + each(module.enums, &ReferenceWriter::enumeration));
    add_section("Structs", contents(module.structs) + each(module.structs, &ReferenceWriter::structure));
    add_section("Constants", html::table({"Python", "C", "Value"}, each(module.constants, &ReferenceWriter::constant)));
    add_section("Variables", html::table({"Python", "C", ""}, each(module.variables, &ReferenceWriter::variable)));
    add_section("Errors", module.exception ? exception(*module.exception) : "");
    add_section("Left out",
                html::table({"C", "Where", "Why"}, each(module.library.skipped, &ReferenceWriter::skipped)));
  }

  std::string page() const { return fmt::format("<nav aria-label=\"Sections\">\n{}</nav>\n{}", links_, sections_); }
  std::string names() const { return names_.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace); }

private:
  template <typename Item>
  std::string each(const std::vector<Item>& items, std::string (ReferenceWriter::*write)(const Item&)) {
    std::string markup;
    for (const Item& item : items) {
      markup += (this->*write)(item);
    }
    return markup;
  }

  /// Links in the order of the alphabet, since the items themselves stand in the header's.
  template <typename Item> static std::string contents(const std::vector<Item>& items) {
    Strings links;
    for (const Item& item : items) {
      links.push_back(html::link(item.name));
    }
    if (links.size() < 2) {
      return {};
    }
    std::ranges::sort(links);
    return fmt::format("<details><summary>All {} by name</summary><div class=\"names\">\n{}</div></details>\n",
                       links.size(), join(links, "\n"));
  }

  void add_section(const std::string& title, const std::string& markup) {
    if (!markup.empty()) {
      const std::string anchor = "section-" + replace_all(lower(title), " ", "-");
      links_ += fmt::format("<a href=\"#{}\">{}</a>\n", anchor, title);
      sections_ += fmt::format("<h2 id=\"{}\">{}</h2>\n{}", anchor, title, markup);
    }
  }

  void add_name(const char* kind, const std::string& name, const std::string& c_name, const std::string& anchor) {
    names_.push_back({kind, name, c_name, anchor});
  }

  /// The opening of an article. It returns the markup, and makes every name of the item one that a search finds.
  std::string heading(const char* kind, const std::string& name, const std::string& c_name, const Strings& aliases,
                      Strings c_aliases) {
    std::erase(c_aliases, c_name);
    add_name(kind, name, c_name, name);
    for (const auto& alias : aliases) {
      add_name("alias", alias, c_name, name);
    }
    for (const auto& alias : c_aliases) {
      add_name("alias", name, alias, name);
    }
    const auto also = [](const Strings& others) {
      return others.empty() ? "" : " <small class=\"faint\">also " + html::escape(join(others, ", ")) + "</small>";
    };
    return fmt::format("<article id=\"{0}\">\n<h3 class=\"pair\"><span><a href=\"#{0}\">{1}</a>{2}</span> "
                       "<span class=\"c\">{3}{4}</span></h3>\n",
                       html::escape(name), html::code(name), also(aliases), html::code(c_name), also(c_aliases));
  }

  static std::string details(const model::Doc& doc) {
    if (doc.details.empty()) {
      return {};
    }
    return fmt::format("<details><summary>More from the header</summary>\n{}</details>\n", html::prose(doc.details));
  }

  std::string function(const surface::Function& function) {
    const model::Function& facts = *function.facts;
    Strings c_aliases = facts.other_names;
    append_unique(c_aliases, facts.declaration->name);
    const std::vector<FunctionHelp::Parameter> parameters = help_.parameters(function);
    std::string rows;
    for (size_t i = 0; i < parameters.size(); ++i) {
      std::string role = html::escape(parameters[i].role);
      const std::string& class_name = function.parameters[i].value.class_name;
      if (const size_t at = role.find(class_name); at != std::string::npos) {
        role.replace(at, class_name.size(), html::link(class_name));
      }
      rows += html::row("", {html::code(parameters[i].name), html::code(parameters[i].c_name),
                             role + html::note(parameters[i].comment)});
    }
    return heading("function", function.name, facts.name, function.aliases, c_aliases) +
           fmt::format("<div class=\"pair\"><pre>{}</pre><pre class=\"c\">{}</pre></div>\n",
                       html::escape(join(call_forms(function), "\n")), html::escape(help_.prototype(function))) +
           html::prose(facts.doc.brief) + html::table({"Python", "C", "Role"}, rows) + details(facts.doc) +
           "</article>\n";
  }

  std::string enumeration(const surface::EnumClass& made) {
    const model::Enum& facts = *made.facts;
    std::string markup = heading("enum", made.name, facts.declaration->name, made.aliases, facts.all_names) +
                         html::prose(facts.doc.brief) + html::prose(facts.is_flags ? "Flags, to combine with |." : "");
    std::string rows;
    for (const auto& member : made.members) {
      const c::Enumerator& declaration = *member.facts->declaration;
      const std::string anchor = made.name + "." + member.name;
      add_name("member", anchor, declaration.name, anchor);
      rows += html::row(anchor, {html::code(member.name), html::code(declaration.name), html::code(declaration.value),
                                 html::escape(member.value_type.empty() ? "" : "selects " + member.value_type) +
                                     html::note(comment_text(declaration.comment))});
    }
    return markup + html::table({"Python", "C", "Value", ""}, rows) + details(facts.doc) + "</article>\n";
  }

  std::string structure(const surface::StructClass& made) {
    const model::Record& facts = *made.facts;
    const c::Record& record = *facts.declaration;
    std::string markup = heading("struct", made.name, record.name, made.aliases, facts.all_names) +
                         html::prose(facts.doc.brief) +
                         html::prose(fmt::format("A {} of {} bytes, aligned to {}.",
                                                 record.is_union ? "union" : "struct", record.size, record.alignment));
    std::string rows;
    for (const auto& field : made.fields) {
      const c::Field& declaration = *field.facts->declaration;
      const std::string anchor = made.name + "." + field.name;
      add_name("field", anchor, record.name + "." + declaration.name, anchor);
      const std::string width = declaration.width_bits > 0 ? fmt::format(" : {}", declaration.width_bits) : "";
      rows += html::row(anchor,
                        {html::code(field.name), html::code(c_declaration(*declaration.type, declaration.name) + width),
                         std::to_string(declaration.offset_bits / 8),
                         html::link(field.value.class_name) + html::note(comment_text(declaration.comment))});
    }
    return markup + html::table({"Python", "C", "Offset", ""}, rows) + details(facts.doc) + "</article>\n";
  }

  /// The speller names a type without a name through the member that has it, which is of no use to a reader.
  std::string c_declaration(const c::Type& type, const std::string& name) const {
    return c::spell(type, name, [this](const c::Type& leaf) {
      const std::string spelling = speller_.leaf(leaf);
      return spelling.empty() || spelling.find('(') != std::string::npos ? "{...}" : spelling;
    });
  }

  std::string constant(const surface::Constant& constant) {
    const model::Constant& facts = *constant.facts;
    add_name("constant", constant.name, facts.name, constant.name);
    return html::row(constant.name,
                     {html::code(constant.name), html::code(facts.name),
                      html::code(facts.kind == c::Macro::Value::string ? quote(facts.value) : facts.value)});
  }

  std::string variable(const surface::Variable& variable) {
    const model::Variable& facts = *variable.facts;
    const std::string& name = variable.field.name;
    add_name("variable", name, facts.declaration->name, name);
    const char* access = "a constant of the header";
    if (facts.is_in_library()) {
      access = facts.is_const ? "read from the library" : "read from the library, and can be set";
    }
    return html::row(name,
                     {html::code(name), html::code(c_declaration(*facts.declaration->type, facts.declaration->name)),
                      access + html::note(comment_text(facts.declaration->comment))});
  }

  std::string exception(const surface::Exception& exception) {
    const c::Declaration* const type = exception.facts->value.type;
    std::string text = "A failing status raises it, and its attribute status has the code.";
    if (!exception.check_function.empty()) {
      text += fmt::format(" {}(status) raises it for a status that you hold.", exception.check_function);
    }
    return heading("exception", exception.name, type ? type->name : "", {}, {}) + html::prose(text) + "</article>\n";
  }

  std::string skipped(const model::Skipped& skipped) {
    const c::Declaration& declaration = *skipped.declaration;
    const std::string c_name = declaration.name + (skipped.field.empty() ? "" : "." + skipped.field);
    const std::string anchor = fmt::format("left-out-{}", &skipped - module_.library.skipped.data());
    add_name("left out", "", c_name, anchor);
    const std::string file_name = declaration.file.substr(declaration.file.rfind('/') + 1);
    return html::row(anchor, {html::code(c_name), html::escape(fmt::format("{}:{}", file_name, declaration.line)),
                              html::escape(skipped.reason)});
  }

  const surface::Module& module_;
  Speller speller_;
  FunctionHelp help_;
  std::string links_;
  std::string sections_;
  nlohmann::json names_ = nlohmann::json::array();
};

} // namespace

std::string reference_page(const surface::Module& module) { return ReferenceWriter(module).page(); }

std::string reference_names(const surface::Module& module) { return ReferenceWriter(module).names(); }

} // namespace orchestrate::emit
