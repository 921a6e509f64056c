// The tables that generated modules consist of. The generator writes them and the runtime reads
// them, so both include this file. They hold offsets, not pointers: a table then needs no
// relocations, which keeps a module small and its import quick.
//
// The generator writes rows as packed bytes and the other tables as initialisers in member order, so
// the order and the size of every member are part of the format.
#pragma once

#include "linkage.h"

#include <stdint.h>

namespace orchestrate::tables {

/// An offset into the module's string table.
using Text = uint32_t;

/// The runtime keeps a set of one function's parameters in 64 bits.
inline constexpr int most_parameters = 64;

/// The ways to store a C value. This is the one statement of their order, which gives the numbers in
/// generated tables. A row is the enumerator, the name in generated Python and JSON, and the format
/// for Python's `struct`, `memoryview` and NumPy.
#define ORCHESTRATE_SCALARS(X)                                                                                         \
  X(none, "none", "")                                                                                                  \
  X(boolean, "bool", "?")                                                                                              \
  X(int8, "int8", "b")                                                                                                 \
  X(uint8, "uint8", "B")                                                                                               \
  X(int16, "int16", "h")                                                                                               \
  X(uint16, "uint16", "H")                                                                                             \
  X(int32, "int32", "i")                                                                                               \
  X(uint32, "uint32", "I")                                                                                             \
  X(int64, "int64", "q")                                                                                               \
  X(uint64, "uint64", "Q")                                                                                             \
  X(float32, "float32", "f")                                                                                           \
  X(float64, "float64", "d")                                                                                           \
  X(address, "intp", "Q")                                                                                              \
  X(string, "string", "Q")                                                                                             \
  X(record, "record", "")

/// How a C value is stored. Enums are integers that also name a definition.
enum class Scalar : uint8_t {
#define ORCHESTRATE_ENUMERATOR(enumerator, name, format) enumerator,
  ORCHESTRATE_SCALARS(ORCHESTRATE_ENUMERATOR)
#undef ORCHESTRATE_ENUMERATOR
};

/// How a parameter is converted. Except for `value` and `record`, its Scalar is the pointee's.
enum class Role : uint8_t {
  value,            ///< a number, enum or handle
  pointer,          ///< an address, None, buffer, struct or device array
  text,             ///< a C string
  record,           ///< a struct by value
  reference,        ///< a value passed through a pointer
  update,           ///< the same, and the new value is returned
  output,           ///< one value that the function writes
  array,            ///< a host array made from a sequence
  fill,             ///< a host array that the function writes
  view,             ///< receives the address of a table that the library owns
  callback,         ///< a Python callable
  kernel_arguments, ///< an array of pointers to a kernel's arguments
  attribute,        ///< a value whose type depends on an enum parameter
};

namespace parameter_flag {
/// May be left out, and is then supplied by the runtime.
inline constexpr uint16_t optional = 1 << 0;
/// Is always left out.
inline constexpr uint16_t hidden = 1 << 1;
/// The function may write to the memory, so read-only memory is refused.
inline constexpr uint16_t writable = 1 << 2;
/// None or an empty sequence is a null pointer, whatever length another parameter states.
inline constexpr uint16_t nullable = 1 << 3;
/// A fill of characters that is returned as `str`.
inline constexpr uint16_t as_text = 1 << 4;
/// A fill whose size comes from `size_function`.
inline constexpr uint16_t size_call = 1 << 5;
/// A fill that is returned as `bytes`, not as a list.
inline constexpr uint16_t as_bytes = 1 << 6;
/// An attribute or a fill whose counters count bytes, not items.
inline constexpr uint16_t counts_bytes = 1 << 7;
/// Points to one number that a call with too few arguments leaves out, and gets back.
inline constexpr uint16_t scalar_result = 1 << 8;
/// A count that a call with still fewer arguments leaves out, since the arrays tell it.
inline constexpr uint16_t implied_count = 1 << 9;
/// Points to another parameter's length, and so takes a number as well as memory.
inline constexpr uint16_t points_to_count = 1 << 10;
/// The library uses the memory after the call has returned.
inline constexpr uint16_t outlives = 1 << 11;
/// An array that is read, and that the function may change too.
inline constexpr uint16_t written_back = 1 << 12;
/// Points to a single struct that the function fills in.
inline constexpr uint16_t receives_struct = 1 << 13;
/// Points to pointers or handles.
inline constexpr uint16_t points_to_pointers = 1 << 14;
/// A CUDA stream which, if it is left out, is the current one of the call's arrays.
inline constexpr uint16_t current_stream = 1 << 15;
} // namespace parameter_flag

/// What the elements of an array are, apart from their size.
enum class ElementKind : uint8_t {
  opaque, ///< structs, or bytes that may stand for anything
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  brain_floating, ///< bfloat16
  complex,
};

/// Where memory is, or must be.
enum class Place : uint8_t {
  anywhere,
  host,
  device,
  pointer_mode, ///< where the library says, when Lowpp::pointer_mode_function asks it
};

/// What a step of a formula computes. The steps after it compute its operands.
enum class Operation : uint8_t {
  // With no operands:
  number,    ///< Step::value
  parameter, ///< the integer that the parameter at Step::value is or points to
  // With one:
  negate,
  complement,
  logical_not,
  absolute,
  // With two:
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  unequal,
  minimum,
  maximum,
  logical_and,
  logical_or,
  vector, ///< (count, increment)
  // With three:
  matrix, ///< (rows, columns, leading dimension)
  batch,  ///< (count, stride, the length of each)
  choose, ///< C's `?:`
};

/// A formula is an integer expression over a function's parameters, as steps in prefix order.
struct Step {
  Operation operation;
  /// Zero, so that equal rows have equal bytes.
  uint8_t unused;
  /// The number of steps that this one and its operands take.
  uint16_t size;
  int32_t value;
};

/// The index of a formula's first step in Lowpp::steps, or 0 for none.
using Formula = uint16_t;

struct Parameter {
  Text name;
  Role role;
  Scalar scalar;
  uint16_t flags;
  /// The parameter that holds this one's length or size, or -1.
  int8_t count;
  /// The parameter through which the function tells how much it wrote, or -1.
  int8_t written;
  /// The enum parameter that decides an attribute's type, or -1.
  int8_t key;
  /// Of the elements, which have `unit` bytes.
  ElementKind element;
  /// The definition of the enum, struct or handle class, or -1.
  int32_t type;
  /// The bytes in one element.
  uint32_t unit;
  /// No parameter needs two of these, so they share their bytes.
  union {
    /// For Role::callback: its description.
    Text callback;
    /// With parameter_flag::size_call: the index of the function that tells the size.
    uint32_t size_function;
    /// For any other parameter: a stated length or capacity, or 0.
    uint32_t length;
    /// Any of the three, for code that copies a row without interpreting it.
    uint32_t extent;
  };
  /// The number of elements needed, where neither `count` nor `length` can say it.
  Formula length_formula;
  /// The elements' `cudaDataType`, where the C type does not show it.
  Formula type_formula;
  /// The value of the unused items at the end of a list.
  Formula padding_formula;
  /// With parameter_flag::outlives: 1 + the index of the function that ends the use, or 0 if none does.
  uint16_t ending_function;
  Place place;
  /// Zero, so that equal rows have equal bytes.
  uint8_t unused[3];
};

namespace function_flag {
inline constexpr uint8_t release_gil = 1;
/// The result is the library's status, and a failure raises.
inline constexpr uint8_t checks_status = 2;
/// The result is a number, and a negative one raises.
inline constexpr uint8_t negative_fails = 4;
/// The memory of some parameter outlives the call.
inline constexpr uint8_t retains_memory = 8;
/// It is some parameter's `ending_function`.
inline constexpr uint8_t releases_memory = 16;
/// Some parameter is a `current_stream`.
inline constexpr uint8_t has_stream = 32;
/// It is called in the classic style: it returns a tuple that starts with the status, and raises for no status.
inline constexpr uint8_t returns_tuple = 64;
} // namespace function_flag

/// Functions have the same index here and in the loader's table.
struct Function {
  Text name;
  Text doc;
  /// Indexes into Lowpp::parameters and Lowpp::thunks.
  uint32_t first_parameter;
  uint32_t thunk;
  /// The definition of the result's enum or struct class, or -1.
  int32_t result_type;
  /// The run of Lowpp::statuses that this function returns instead of raising.
  uint16_t first_allowed;
  uint8_t allowed_count;
  uint8_t parameter_count;
  /// The parameters that are not hidden, and those that are not optional either.
  uint8_t visible_count;
  uint8_t required_count;
  uint8_t flags;
  Scalar result;
};

/// One argument. Integers of every width sit in `integer`; a struct by value is pointed to.
union Slot {
  int64_t integer;
  float float32;
  double float64;
  void* pointer;
};

/// Calls `function` with the slots as arguments and stores its result in C's own layout. Functions
/// whose signatures agree at the machine's level share one.
using Thunk = void (*)(void* function, const Slot* arguments, void* result);

/// What a C++ exception said, or the start of that.
struct Thrown {
  char message[2048];
};
/// Calls a thunk. False if the function threw.
using Catcher = bool (*)(Thunk thunk, void* function, const Slot* arguments, void* result, Thrown& thrown);

/// A class or constant. It is made on first use, by evaluating `source` in `_definitions.py`.
struct Definition {
  Text name;
  Text source;
  /// Of a struct, or of a variable whose value is in the header. Otherwise 0.
  uint32_t size;
  uint32_t alignment;
  /// For one of those whose initial bytes are not all zero: 1 + its index among the initializers.
  uint32_t initializer;
  /// An ElementKind. It is `opaque` unless the struct stands for a number, as `__half` does.
  uint32_t number;
};

/// Sorted by name. An index past the functions is a definition's.
struct Export {
  Text name;
  uint32_t index;
};

/// docs/styles.md describes each.
enum class Style : uint8_t { pythonic, nvidia, classic };

/// The module that users import: Python functions, classes and constants.
struct Lowpp {
  int cuda_major;
  const char* library;
  const char* strings;
  const Function* functions;
  uint32_t function_count;
  const Parameter* parameters;
  const Thunk* thunks;
  const Definition* definitions;
  uint32_t definition_count;
  void (*const* initializers)(void* memory);
  const Export* exports;
  uint32_t export_count;
  /// The first `success_count` mean success for every function.
  const int64_t* statuses;
  uint32_t success_count;
  /// Where the code lies in a result, and the definitions of its enum and of the exception.
  Scalar status_scalar;
  uint32_t status_offset;
  int32_t status_type;
  int32_t exception;
  const Step* steps;
  /// The status that asks for more room in a fill, or 0.
  Formula too_small;
  /// The function that tells where a handle's scalars are, or -1, and its answer for the host.
  int32_t pointer_mode_function;
  int32_t host_pointer_mode;
  /// The project's own module whose names this one gains, or "".
  const char* additions;
  /// A Python expression for `_variables.py`, or "" if the library has no variable.
  const char* variables;
  /// The module of `_internal` with the catalogue's own functions for this one, or "".
  const char* supplement;
  Style style;
  /// Where the library's functions may throw, every call goes through this.
  Catcher catcher = nullptr;
};

/// One way to find a function.
struct Lookup {
  /// Symbols to try in order, separated by spaces.
  Text symbols;
  /// The ABI version to ask the library's own look-up function for, or 0.
  int32_t version;
  /// The first version with this signature, or 0 if the symbol's name shows that it has had no other.
  int32_t signature_since;
};

/// A function that the loader can find.
struct Symbol {
  /// As C programs write it, and as the header declares it.
  Text name;
  Text declared_name;
  /// The name to ask the library's look-up function for.
  Text base_name;
  Lookup usual;
  /// Used in its place when the recipe's variant variable is set, as for per-thread default streams.
  Lookup variant;
  /// For a function that the header defines: 1 + its index among the wrappers.
  uint32_t wrapper;
};

/// A function that the header defines, compiled into the loader module.
struct Wrapper {
  void* address;
  /// The functions that it calls, ended by -1.
  const int32_t* needs;
};

/// The module that finds the library and its functions, for the cy and lowpp modules alike.
struct Loader {
  int cuda_major;
  const char* library;
  const char* strings;
  /// A Python expression for `_locate.py`, which finds the library's file.
  Text description;
  /// The name of the library's look-up function, or "".
  Text proc_address;
  const Symbol* symbols;
  uint32_t symbol_count;
  const Wrapper* wrappers;
  /// Null until resolved. Read and written atomically.
  void** addresses;
};

struct CyFunction {
  /// The index of the function that takes its place when it cannot be loaded.
  uint32_t failure;
};

/// An entry of `__pyx_capi__`. A function has one for each of its names.
struct Capsule {
  Text name;
  /// As Cython spells it, since a cimport compares it byte for byte.
  Text signature;
  uint32_t function;
};

struct Cy;

/// Set at import. The assembly in forwarders.h reads the members at offsets 0, 8 and 16.
struct Forwarding {
  void** addresses;
  /// Works on any thread, with or without the GIL. On failure it sets a Python exception, and
  /// returns the function's entry in Cy::failures.
  void* (*resolve)(const Cy* table, uint32_t index);
  const Cy* table;
};

inline constexpr int forwarder_size = 16;

/// The module that Cython and C++ code call the library through.
struct Cy {
  int cuda_major;
  const char* library;
  const char* strings;
  const CyFunction* functions;
  uint32_t function_count;
  const Capsule* capsules;
  uint32_t capsule_count;
  /// The code of each function, `forwarder_size` bytes apart.
  const char* forwarders;
  Forwarding* forwarding;
  /// Each returns a failure in the place of a function that cannot be loaded.
  void* const* failures;
  /// Set at import.
  void* loaded_library;
  void* module;
};

// What a generated module's PyInit function returns. entry.cpp defines these, so that generated
// code needs no Python header and is compiled once for all interpreters.
void* define_module(const Loader* table);
void* define_module(Cy* table);
void* define_module(const Lowpp* table);

} // namespace orchestrate::tables
