#pragma once

#include "support/text.hpp"

#include <cstdint>
#include <functional>
#include <memory>

/// What the scanner found in a library's headers, before any recipe is applied.
namespace orchestrate::c {

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Type {
  enum class Kind { void_, boolean, integer, floating, enumeration, record, pointer, array, function, other };

  /// All fields but the last two describe the type behind any typedefs.
  Kind kind = Kind::other;
  /// A builtin's spelling, or the name of an enum or record.
  std::string name;
  bool is_const = false;
  bool is_signed = false;
  /// 0 when the type is incomplete.
  int64_t size = 0;
  /// An array's length; 0 when it is not stated.
  int64_t length = 0;
  /// What a pointer points to, an array holds or a function returns.
  TypeRef inner;
  std::vector<TypeRef> parameters;
  bool is_variadic = false;
  /// An attribute such as `ms_abi` gives the function another calling convention than the platform's.
  bool has_foreign_convention = false;

  /// The typedef that the header used here, if any, and the type that it stands for.
  std::string alias;
  TypeRef aliased;

  bool is_void() const { return kind == Kind::void_; }
  bool is_integer() const { return kind == Kind::integer; }
  bool is_floating() const { return kind == Kind::floating; }
  bool is_enum() const { return kind == Kind::enumeration; }
  bool is_record() const { return kind == Kind::record; }
  bool is_pointer() const { return kind == Kind::pointer; }
  bool is_array() const { return kind == Kind::array; }
  bool is_function() const { return kind == Kind::function; }
  /// It is const, or an array of what is.
  bool is_constant() const { return is_const || (is_array() && inner->is_constant()); }
  bool points_to_integer() const { return is_pointer() && inner->is_integer(); }

  /// Whether `const` is written here, and does not merely come with the typedef.
  bool adds_const() const { return is_const && !(aliased && aliased->is_const); }
  /// Whether a typedef on the way to the builtin type matches one of the patterns.
  bool has_alias(const Strings& patterns) const;
};

/// Names a type that is a typedef, or else is no pointer, array or function.
using LeafNamer = std::function<std::string(const Type&)>;

/// Spells a declaration of `name`, or the bare type when `name` is empty.
std::string spell(const Type& type, const std::string& name, const LeafNamer& leaf);

struct Declaration {
  std::string name;
  std::string file;
  int line = 0;
  std::string comment;
  /// Declared by the library itself, not merely used by it.
  bool own = false;
  /// Why it cannot be bound, where the scanner can tell; otherwise "".
  std::string problem;
};

struct Parameter {
  /// Empty when the header gives none.
  std::string name;
  TypeRef type;
  /// A parameter declared as `T name[N]` has a pointer type and this length.
  int64_t length = 0;
  /// It is declared with brackets, with or without a length.
  bool is_array = false;
  /// What stands beside it within the parameter list.
  std::string comment;
};

struct Function : Declaration {
  TypeRef result;
  std::vector<Parameter> parameters;
  /// The linker's name, as C++ sees it: mangled, unless the function is `extern "C"` or has an `__asm__` label.
  std::string symbol;
  bool is_variadic = false;
  bool is_extern_c = false;
  /// Defined in the header, so the library need not export it.
  bool is_inline = false;
  /// For an inline function: the undefined functions that it reaches, and whether it does nothing
  /// but pass its arguments to the one.
  Strings callees;
  bool only_forwards = false;

  bool is_mangled() const { return symbol.starts_with("_Z"); }
};

struct Enumerator {
  std::string name;
  /// Decimal.
  std::string value;
  std::string comment;
};

struct Enum : Declaration {
  /// How C names it: a typedef, or "enum tag". Empty for an enum with neither.
  std::string spelling;
  Strings aliases;
  std::vector<Enumerator> members;
};

struct Field {
  std::string name;
  TypeRef type;
  int64_t offset_bits = 0;
  /// 0 unless it is a bitfield.
  int width_bits = 0;
  /// Code outside the class may name it.
  bool is_public = true;
  std::string comment;
};

struct Record : Declaration {
  /// How C++ names it. An unnamed type is spelled through the member that has it.
  std::string spelling;
  Strings aliases;
  /// The name after `struct` or `union`, or "".
  std::string tag;
  bool is_union = false;
  /// 0 when the type is incomplete.
  int64_t size = 0;
  int64_t alignment = 0;
  /// C++ gives it a default constructor, as it does `dim3`.
  bool has_constructor = false;
  /// Its bytes are all that there is to it, so that it can be copied and passed by value.
  bool is_plain = true;
  /// The members of anonymous structs and unions stand here as the record's own.
  std::vector<Field> fields;
};

/// A name that may stand for a value which the compiler knows.
struct Constant : Declaration {
  enum class Value { none, integer, floating, string };

  Value kind = Value::none;
  /// As the compiler evaluated it: a decimal number, or a string's bytes.
  std::string value;
};

struct Macro : Constant {
  /// Fully expanded. Empty for a macro with parameters, or one that is no expression.
  std::string expansion;
  /// It has no parameters, and its body ends in a list in braces.
  bool is_initializer = false;
};

struct Variable : Constant {
  TypeRef type;
  /// The linker's name, for a variable that lies in the library. Empty for one whose value is in the header.
  std::string symbol;
};

struct Declarations {
  /// The headers are C and no valid C++, so generated C++ cannot include them.
  bool is_c_alone = false;
  std::vector<Function> functions;
  std::vector<Enum> enums;
  std::vector<Record> records;
  std::vector<Macro> macros;
  /// The library's own typedefs.
  std::vector<TypeRef> typedefs;
  std::vector<Variable> variables;
  /// Places that the compiler accepts and libclang could make nothing of.
  std::vector<Declaration> unreadable;
};

/// The bytes that pass from the scanner to the generator.
std::string serialize(const Declarations& declarations);
Declarations deserialize(std::string_view bytes);

} // namespace orchestrate::c
