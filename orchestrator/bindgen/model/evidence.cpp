// Reads English by phrases. Each list is a pattern for `matches`, to be tried on words in lower case with one space
// before and after each.

#include "bindgen/model/evidence.hpp"

#include "bindgen/model/words.hpp"

#include <fmt/core.h>

#include <cctype>

namespace orchestrate::model {
namespace {

using Stated = ParameterDoc::Direction;

/// These say of any pointer that there are several values.
constexpr const char* several_phrases =
    "* array of *|* arrays *|* list of *|* vector of *|* each *|* every *|* one per *|* pointers *|* handles *|"
    "* at least *|* large enough *|* of length *|* sequence of *|* pair of *|* tuple *|* consecutive *|* room for *|"
    "* space for *|* entries *|* an array *|* array with *|* array that *|* array to *";
/// These may also name what a handle or a struct stands for.
constexpr const char* array_phrases = "* array *|* buffer *|* list *|* vector *|* table *|* elements *|* items *|"
                                      "* values *|* ints *|* integers *|* floats *|* of size *|* components *";
/// And these only where they are the subject.
constexpr const char* data_phrases = " matrix *| matrices *| tensor *| image *| signal *| data | string *";
constexpr const char* quantity_phrases =
    " number *| size *| count *| length *| amount *| offset *| bitmask *| whether *|"
    "* number of *|* size *|* count *|* length *|* offset *";
/// In these a quantity only describes the subject, as in "array of size n".
constexpr const char* measured_phrases = "* of size *|* of length *|* with *|* whose *|* array of *|* list of *|"
                                         "* vector of *|* buffer of *|* buffer for *|* array for *|* array holding *|"
                                         "* array containing *";
/// These can only be about where the pointer leads.
constexpr const char* device_pointer_phrases =
    "* host device *|* in device memory *|"
    "* to device memory *|* in gpu memory *|* device pointer to *|* device side *|* device resident *|* pointer mode *|"
    "* symmetric *| device memory *| device pointer *| device *array *| device buffer *";
/// These may also be about what a returned pointer leads to, or what a returned size is of.
constexpr const char* device_phrases =
    "* device memory *|* device pointer*|* device buffer*|* device array*|* gpu memory *|* on device *|* on the gpu *|"
    "* resid* on the device *|* allocated on the device *|* located on the device *|* stored on the device *| on the "
    "device *";
constexpr const char* device_names = "d_*|*_d|device_*|dev_*|*devhost*|*hostdev*";
constexpr const char* host_phrases =
    "* host memory *|* host pointer *|* on the host *|* on host *|* host array *|* host accessible *|* host side *|"
    "* host buffer *| host *";
constexpr const char* null_phrases =
    "* may be null*|* can be null*|* could be null*|* if null*|* is null*|* or null*|* optional*|* pass null*";
constexpr const char* written_phrases =
    " returned *| returns *| return *| receives *| output *| resulting *| result *|* to return *|* to receive *|"
    "* to store *|* is returned *|* are returned *|* be returned *|* be stored *|* is stored *|* be written *|"
    "* is written *|* be filled *|* is filled *|* be populated *|* will be set *|* will hold *|* will contain *|"
    "* will receive *|* on return *|* on output *|* upon return *|* on success *|* to returned *|* optional return*";
constexpr const char* read_phrases =
    "* on entry *|* on input *|* as input *|* as an input *|* to provide *|* upon entry *|* when called *|"
    "* must be set *|* should be set *|* be initiali?ed *|* input output *|* in out *|* input and output *|"
    "* initially *|* is updated *|* be updated *|* incremented *|* decremented *|* accumulat*|* caller suppl*|* "
    "swap*|* exchang*";
/// They lead up to what a comment is about.
constexpr const char* filler_words =
    "a|an|the|pointer|reference|address|location|variable|to|in|into|which|where|will|that|for|of|return|returns|"
    "returned|store|stores|receive|receives|hold|holds|contain|contains|output|optional|host|on|success|"
    "unsigned|int|integer|optionally|total|maximum|minimum|max|min|required|actual|current";

std::string as_phrase(std::string_view text) {
  std::string spaced = lower(std::string(text));
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  return " " + join(split(spaced, " "), " ") + " ";
}

/// The first few words that say what the parameter is.
std::string subject_of(const std::string& text) {
  Strings words = split(as_phrase(text.substr(0, text.find(". "))), " ");
  words.erase(words.begin(),
              std::ranges::find_if_not(words, [](const auto& word) { return matches(filler_words, word); }));
  words.resize(std::min<size_t>(words.size(), 4));
  return " " + join(words, " ") + " ";
}

/// The comment beside the parameter goes before one in the function's.
ParameterDoc find_description(const Function& function, size_t position) {
  const std::string& name = function.parameters[position].name;
  ParameterDoc found = read_parameter_comment(name, function.declaration->parameters[position].comment);
  auto listed = std::ranges::find(function.doc.parameters, name, &ParameterDoc::name);
  const ParameterDoc more =
      listed != function.doc.parameters.end() ? *listed : find_line_about(name, function.declaration->comment);
  found.text = trim(found.text + " " + more.text);
  found.direction = found.direction == Stated::unstated ? more.direction : found.direction;
  return found;
}

/// As in "Returns in *count the number of devices".
bool is_returned_in_prose(const std::string& prose, const std::string& name) {
  return std::ranges::any_of(split(replace_all(prose, ". ", "\n"), "\n"), [&](const std::string& sentence) {
    return matches(fmt::format("*[rR]eturn* [*]{0}[ ,.]*|* in [*]{0}[ ,.]*", name), sentence + " ") &&
           matches("*[rR]eturn*", sentence);
  });
}

Stated direction_from(Stated tag, const std::string& phrase, bool is_returned) {
  const bool is_read = matches(read_phrases, phrase);
  if (tag == Stated::unstated && (is_returned || matches(written_phrases, phrase))) {
    return is_read ? Stated::in_out : Stated::out;
  }
  return is_read && tag != Stated::in ? Stated::in_out : tag;
}

/// What is known of a pointer and said of it, in the forms that the phrases are tried on.
struct PointerWords {
  const Parameter& parameter;
  std::string text;
  std::string phrase;
  std::string subject;
  /// The function's comment, without its list of parameters.
  std::string prose;
  bool is_quantity = false;
};

bool says_array(const PointerWords& said) {
  const c::Type& pointee = *said.parameter.type->inner;
  const std::string& name = said.parameter.name;
  if ((said.text + said.prose).find(name + "[") != std::string::npos) {
    return true;
  }
  if (said.is_quantity) {
    const std::string first_sentence = as_phrase(said.text.substr(0, said.text.find(". ")));
    return matches("* for each *|* of each *|* one per *| array *|* an array of *|* array with *|* per gpu *",
                   first_sentence);
  }
  // One pointer may lead to an array of the library's own.
  if (pointee.is_pointer() && pointee.inner->is_const && matches("* a pointer to an array *", said.phrase)) {
    return false;
  }
  // CUDA has objects that it calls arrays.
  const std::string type_name = lower(pointee.alias + pointee.name);
  const bool is_called_array = matches("*array*", type_name);
  const bool is_object = holds_address(said.parameter) || pointee.is_record() || pointee.is_enum();
  const std::string in_prose = fmt::format("* {0} array *|* array {0} *|* {0} is an array *", lower(name));
  return matches(several_phrases, said.phrase) ||
         (!is_called_array && name.size() > 2 && matches(in_prose, as_phrase(said.prose))) ||
         (!is_called_array && is_object && matches("* array *", said.subject)) ||
         (!is_object && (matches(array_phrases, said.phrase) || matches(data_phrases, said.subject)));
}

bool says_device(const PointerWords& said) {
  if (matches("* host or device *|* device or host *|* device accessible *|* gpu accessible *", said.phrase)) {
    return true;
  }
  // Of an address, the words may be about where it leads in turn.
  if (holds_address(said.parameter)) {
    return matches("* resid* device *|* located * device *|* stored * device *| device memory *| in device memory *",
                   said.phrase);
  }
  return matches(device_names, lower(said.parameter.name)) || matches(device_pointer_phrases, said.phrase) ||
         (!said.is_quantity && matches(device_phrases, said.phrase));
}

const char* tag_of(Stated direction) {
  switch (direction) {
  case Stated::in: return "[in] ";
  case Stated::out: return "[out] ";
  case Stated::in_out: return "[in,out] ";
  case Stated::unstated: break;
  }
  return "";
}

} // namespace

Strings words_of(const std::string& name) { return split(snake_case(name), "_"); }

bool Evidence::mentions(const std::string& name) const {
  return as_phrase(comment).find(" " + lower(name) + " ") != std::string::npos;
}

std::string Evidence::quoted() const {
  constexpr size_t longest = 64;
  const size_t end = comment.size() <= longest ? comment.size() : std::min(comment.rfind(' ', longest), comment.size());
  return "'" + comment.substr(0, end) + (end < comment.size() ? " ...'" : "'");
}

Evidence evidence_for(const Function& function, size_t position) {
  const Parameter& parameter = function.parameters[position];
  const ParameterDoc described = find_description(function, position);
  const std::string phrase = as_phrase(described.text);
  const std::string subject = subject_of(described.text);
  const std::string prose = function.doc.brief + " " + function.doc.details;
  Evidence evidence = {.comment = trim(tag_of(described.direction) + described.text),
                       .direction =
                           direction_from(described.direction, phrase, is_returned_in_prose(prose, parameter.name)),
                       .is_tagged = described.direction != Stated::unstated,
                       .is_quantity = matches(quantity_phrases, subject) && !matches(measured_phrases, subject),
                       .is_on_host = matches(host_phrases, phrase),
                       .may_be_null = matches(null_phrases, phrase)};
  if (parameter.type->is_pointer()) {
    const PointerWords said = {.parameter = parameter,
                               .text = described.text,
                               .phrase = phrase,
                               .subject = subject,
                               .prose = prose,
                               .is_quantity = evidence.is_quantity};
    evidence.is_array = function.declaration->parameters[position].is_array || says_array(said);
    evidence.may_be_on_device = says_device(said);
  }
  return evidence;
}

bool holds_address(const Parameter& parameter) {
  const c::Type& pointee = *parameter.type->inner;
  return pointee.is_pointer() ||
         (pointee.is_integer() && pointee.size == 8 && pointee.has_alias({"*[pP]tr*|*[hH]andle*|*Object*"}));
}

std::string objection_to_output(const Evidence& evidence) {
  if (evidence.is_array) {
    return "an array";
  }
  if (evidence.may_be_on_device) {
    return "device memory";
  }
  if (evidence.direction == Stated::in) {
    return "an input";
  }
  return evidence.direction == Stated::in_out ? "read as well as written" : "";
}

} // namespace orchestrate::model
