#pragma once

#include "bindgen/model/comments.hpp"
#include "bindgen/model/declarations.hpp"
#include "bindgen/model/scalars.hpp"
#include "manifest/declaration_rules.hpp"
#include "manifest/recipe.hpp"

#include <optional>

/// What is true of a library in C: its declarations, with what the recipe says about them. Every name here is
/// a C name. How any of it looks in Python is the business of a surface, and a library may have several.
///
/// The model copies no declaration and no rule. It points into the two, which must outlive it.
namespace orchestrate::model {

/// How a value is stored, and what type it has where that is more than a number.
struct Value {
  /// `none` for void, and for a type that cannot be bound.
  Scalar scalar = Scalar::none;
  /// The declaration of one of the library's `enums` or `records`, or null.
  const c::Declaration* type = nullptr;
};

/// An integer expression over a function's parameters.
struct Formula {
  /// As the recipe has it.
  std::string text;
  /// Empty if there is no formula.
  std::vector<tables::Step> steps;

  bool empty() const { return steps.empty(); }
};

struct Parameter {
  enum class Kind {
    value,            ///< a number, enum or handle
    record,           ///< a struct by value
    string,           ///< a C string
    callback,         ///< a pointer to a function of numbers and pointers
    memory,           ///< the address of memory on the host or the device
    single,           ///< a pointer to one value on the host
    array,            ///< a pointer to several values on the host
    table,            ///< receives the address of a table that the library owns
    kernel_arguments, ///< an array of pointers to a kernel's arguments
    attribute,        ///< a pointer to a value whose type depends on an enum parameter
  };

  /// What the function does with the memory behind a pointer.
  enum class Direction {
    in,
    out,
    in_out,
    unknown, ///< nothing keeps it from writing
  };

  /// How the kind and the direction are known.
  enum class Source {
    none,   ///< they are not: this is a pointer that nothing explains
    type,   ///< from the C type
    guess,  ///< from the recipe's `infer`
    recipe, ///< from a rule
    link,   ///< from being the length of another parameter
  };

  /// What an array that is written holds.
  enum class Contents { items, bytes, text };

  /// As declared, or `arg<position>`.
  std::string name;
  const c::Type* type = nullptr;

  Kind kind = Kind::value;
  Direction direction = Direction::in;
  Source source = Source::type;
  /// They come from a user's `infer`, or from a rule that is marked as a guess.
  bool is_unchecked = false;
  /// The annotation that set the kind, if one did.
  const ParameterAnnotation* annotation = nullptr;

  /// The value itself for `value` and `record`. Otherwise what is pointed to, as far as that is known.
  Value value;
  /// The bytes in one such value, or in a row of a table.
  int64_t item_size = 1;
  tables::ElementKind element = tables::ElementKind::opaque;
  /// The elements' `cudaDataType`, where other parameters decide it.
  Formula element_formula;
  /// What the recipe says of the elements, or "".
  std::string stated_element;
  Contents contents = Contents::items;
  tables::Place place = tables::Place::anywhere;
  bool is_nullable = false;
  /// It is the CUDA stream on which the function queues its work.
  bool is_stream = false;
  /// It is named by `may-return` as well as by `scalars`.
  bool is_optional_scalar = false;
  /// It points to pointers or handles.
  bool points_to_pointers = false;
  /// It points to one struct, which the function fills in.
  bool receives_struct = false;
  /// It points to another parameter's length, which the function reads.
  bool points_to_length = false;

  /// A length that the header or the recipe gives as a number, or 0. For an output it is the room needed.
  int64_t stated_length = 0;
  /// The position of the parameter that holds the length.
  std::optional<size_t> length_parameter;
  /// The length, where it is neither of those.
  Formula length_formula;
  /// The value of the unused items at the end of a list.
  Formula padding;
  /// The length's parameter counts bytes, whatever the items are.
  bool length_is_in_bytes = false;
  /// The position of the output that tells how much was written.
  std::optional<size_t> written_parameter;
  /// The position, among the library's functions, of the one that tells the length.
  std::optional<size_t> size_function;
  /// The position of the enum parameter that selects an attribute.
  std::optional<size_t> key_parameter;

  CallbackLifetime callback_lifetime = CallbackLifetime::forever;
  /// The annotation which says that the library uses the memory after the call, or null.
  const ParameterAnnotation* outlives = nullptr;
  /// The position, among the library's functions, of the one that ends that use.
  std::optional<size_t> ending_function;

  bool is_written_array() const { return kind == Kind::array && direction == Direction::out; }
};

/// One way to find a function in the library's file.
struct Lookup {
  /// To try in order. There is at least one.
  Strings symbols;
  /// The ABI version to ask the library's own look-up function for, or 0.
  int version = 0;
  /// The first version with this signature, or 0 if the symbol's name shows that it has had no other.
  int signature_since = 0;
};

struct Function {
  const c::Function* declaration = nullptr;
  /// What C programs write. A macro may turn it into the declaration's name.
  std::string name;
  /// Further macros that stand for it.
  Strings other_names;
  /// Those that match it, in the order that they apply.
  std::vector<const FunctionRule*> rules;
  Doc doc;

  /// The symbol without its `_v<N>`, as the library's own look-up function takes it.
  std::string base_name;
  Lookup usual;
  /// Under the recipe's variant. The same as `usual` where that changes nothing.
  Lookup variant;
  /// The header's own definition is compiled in.
  bool is_wrapper = false;
  /// The positions of the functions that a wrapper calls.
  std::vector<size_t> needs;

  std::vector<Parameter> parameters;
  Value result;
  /// The result has the library's status type.
  bool returns_status = false;
  /// Statuses besides the library's successes that are no failure here.
  std::vector<int64_t> allowed_statuses;
  /// The result is a number, and a negative one is a failure.
  bool negative_fails = false;
  /// It is some parameter's `ending_function`.
  bool ends_a_use = false;
};

struct EnumMember {
  const c::Enumerator* declaration = nullptr;
  /// The type of the attribute that this member selects, as `value-types` spells it, or "".
  std::string value_type;
  /// The struct that it names, or null.
  const c::Declaration* value_struct = nullptr;
  /// The typedef of a number or handle that the recipe names, or null. `value_type` then has its scalar.
  const c::Type* value_typedef = nullptr;
};

struct Enum {
  const c::Enum* declaration = nullptr;
  /// Every typedef and macro that stands for it, and its own name.
  Strings all_names;
  /// Those that match it, in the order that they apply.
  std::vector<const EnumRule*> rules;
  Doc doc;
  /// Its members are bits to combine.
  bool is_flags = false;
  /// Set for one of `macro-enums`, which C does not have: what its members' names start with.
  std::optional<std::string> macro_prefix;
  std::vector<EnumMember> members;
};

struct Field {
  enum class Kind {
    scalar,           ///< a number, enum or handle
    record,           ///< a struct or union
    array,            ///< an array of anything but characters
    text,             ///< an array of characters that end at a NUL
    bytes,            ///< an array of characters that all count
    pointer,          ///< an address or a C string
    pointer_array,    ///< a pointer to as many values as another field says
    callback,         ///< a pointer to a function
    kernel_arguments, ///< a pointer to pointers to a kernel's arguments
  };

  const c::Field* declaration = nullptr;
  Kind kind = Kind::scalar;
  /// Of an element, for arrays.
  Value value;
  /// An array's lengths. A first length of 0 runs to the end of the memory.
  std::vector<int64_t> shape;
  /// For a pointer_array, the position of the field that holds its length.
  std::optional<size_t> length_field;
  /// A nested struct that reads as a NumPy record array.
  bool is_record_array = false;
};

struct Record {
  const c::Record* declaration = nullptr;
  /// Every typedef and macro that stands for it, and its own name.
  Strings all_names;
  /// Those that match it, in the order that they apply.
  std::vector<const StructRule*> rules;
  Doc doc;
  /// Without those that cannot be bound.
  std::vector<Field> fields;
  /// The macro that gives a new struct its value, or "".
  std::string initializer;
  /// Set after the initializer. Each value is a number, a macro or an enumerator; for headers that are C alone, a
  /// number.
  std::vector<FieldDefault> defaults;
  /// For `__half` and `__nv_bfloat16`, which are classes in C++ alone, the kind of number. Otherwise `opaque`.
  tables::ElementKind number = tables::ElementKind::opaque;
};

/// A variable in the library, or one in the header whose constant value is more than a number.
struct Variable {
  const c::Variable* declaration = nullptr;
  Doc doc;
  /// It is read as the one field of a struct would be. `field.declaration` points to this.
  std::shared_ptr<const c::Field> as_field;
  Field field;
  /// Its size is not stated, so what is read is its address, or for characters the string there.
  bool is_unsized = false;
  bool is_const = false;

  bool is_in_library() const { return !declaration->symbol.empty(); }
};

/// A macro or a constant variable with a value, or a member of an enum that has no name.
struct Constant {
  std::string name;
  c::Macro::Value kind = c::Macro::Value::integer;
  std::string value;
  bool is_variable = false;
};

/// The type by which functions report failure.
struct Status {
  /// Of the code.
  Value value;
  /// Where the type is a struct: the member that holds the code, and its offset in bytes.
  std::string field;
  int64_t offset = 0;
  std::vector<int64_t> successes;
  /// The position of the function that describes a status.
  std::optional<size_t> message_function;
  /// The status that asks for more room.
  Formula too_small;
};

/// How to ask the library where a handle's scalars are.
struct PointerMode {
  /// Its position among the library's functions.
  size_t function = 0;
  /// Its answer for the host.
  int64_t host = 0;
};

/// A declaration that is not bound.
struct Skipped {
  enum class Kind {
    function,
    non_api_function, ///< one that no C program calls by this name
    enumeration,
    record,
    field,
    macro,
    variable,
    unreadable, ///< a place in a header that the scanner could make nothing of
  };

  Kind kind = Kind::function;
  /// For a field, its record.
  const c::Declaration* declaration = nullptr;
  /// The field's name, or "".
  std::string field;
  std::string reason;
};

struct Library {
  const Recipe& recipe;
  int cuda_major;
  /// Everything that was scanned, bound or not.
  const c::Declarations& declarations;

  /// A function's position here is its index in the tables of every layer.
  std::vector<Function> functions;
  /// The library's own types, and then the others that its functions use. A record follows those that it holds.
  std::vector<Enum> enums;
  std::vector<Record> records;
  /// The declarations of `macro-enums`.
  std::vector<std::shared_ptr<const c::Enum>> made_up_enums;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::optional<Status> status;
  std::optional<PointerMode> pointer_mode;

  std::vector<Skipped> skipped;
  /// Optional rules and annotations that fit nothing in this version.
  Strings unused_rules;
  /// About guesses that the header speaks against.
  Strings warnings;
};

/// Empties all text that came from the headers' comments. The library must have been built from those declarations.
void forget_comments(Library& library, c::Declarations& declarations);

/// `variant` is the scan under the recipe's variant define, or null; it is not kept. A rule that does not fit
/// the headers is a UsageError that names its place.
Library build(const Recipe& recipe, int cuda_major, const c::Declarations& declarations,
              const c::Declarations* variant);

} // namespace orchestrate::model
