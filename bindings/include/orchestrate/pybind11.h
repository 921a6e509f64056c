// The casters behind each library's generated `<name>_pybind11.h`.
#pragma once

#include <orchestrate/region.h>
#include <pybind11/pybind11.h>

#include <cstdint>

#ifndef ORCHESTRATE_PACKAGE
#error "The casters need orchestrate's runtime, which goes into `package`; add that key to [tool.orchestrate]."
#endif

// The name of the runtime's module. The build sets another where the package has an `_internal.utils` of its own.
#ifndef ORCHESTRATE_RUNTIME
#define ORCHESTRATE_RUNTIME "utils"
#endif

namespace orchestrate {

/// A parameter that takes what a generated function's plain pointer takes: an address, None, a
/// buffer, a struct, or a device array.
struct Memory {
  void* address = nullptr;
  /// In bytes, with any gaps, or -1 for a bare address.
  pybind11::ssize_t size = -1;
  bool readonly = false;
  /// The bytes before the first gap of a strided array, or -1 if there is none.
  pybind11::ssize_t gap = -1;
  runtime::Element element = runtime::raw_byte;

  /// Throws ValueError if the memory is known not to start with `count` items side by side, or is read-only and T
  /// is not const. Throws TypeError if T is a number and the array's elements have another size.
  template <typename T> T* as(size_t count = 0) const {
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) > 1) {
      const auto kind = std::is_integral_v<T> ? runtime::ElementKind::signed_integer : runtime::ElementKind::floating;
      if (size != 0 && runtime::fit_of(element, {kind, false, sizeof(T)}) == runtime::Fit::misfit) {
        throw pybind11::type_error("the memory holds items of " + std::to_string(element.size) + " bytes" +
                                   (element.is_swapped ? " in another byte order" : "") + ", not of " +
                                   std::to_string(sizeof(T)));
      }
    }
    if (size >= 0 && count > static_cast<size_t>(size) / sizeof(T)) {
      throw pybind11::value_error("the memory holds " + std::to_string(size / sizeof(T)) + " items, not " +
                                  std::to_string(count));
    }
    if (gap >= 0 && count > static_cast<size_t>(gap) / sizeof(T)) {
      throw pybind11::value_error("the array is not contiguous; pass a contiguous copy");
    }
    if (readonly && !std::is_const_v<T>) {
      throw pybind11::value_error("the memory is read-only");
    }
    return static_cast<T*>(address);
  }
};

namespace detail {

namespace py = pybind11;

/// An attribute of one of the runtime's modules in the package's `_internal`.
inline py::object internal(const char* module, const char* name) {
  return py::module_::import((std::string(PYBIND11_TOSTRING(ORCHESTRATE_PACKAGE) "._internal.") + module).c_str())
      .attr(name);
}

inline runtime::RegionReader region_reader() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<runtime::RegionReader> storage;
  return storage
      .call_once_and_store_result([] {
        const py::object capsule = internal(ORCHESTRATE_RUNTIME, "_region_reader");
        void* const reader = PyCapsule_GetPointer(capsule.ptr(), runtime::region_reader_name);
        if (!reader) {
          throw py::error_already_set();
        }
        return reinterpret_cast<runtime::RegionReader>(reader);
      })
      .get_stored();
}

/// Throws the library's Python exception for a failed status. The caller need not hold the GIL.
[[noreturn]] inline void raise_status(const char* module, const char* exception, long long code) {
  const py::gil_scoped_acquire gil;
  // The cy layer has set an error already if it could not load the function.
  if (!PyErr_Occurred()) {
    const py::object type = py::module_::import(module).attr(exception);
    py::set_error(type, type(code));
  }
  throw py::error_already_set();
}

/// A caster that declines lets pybind11 try the next overload, and report the signatures.
template <typename Load> bool decline_on_type_error(Load load) {
  try {
    load();
    return true;
  } catch (py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) {
      throw;
    }
    return false;
  }
}

/// The generated class that a caster stands for. It is imported on first use.
template <typename Caster> const py::object& class_of() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> storage;
  return storage
      .call_once_and_store_result([] { return py::module_::import(Caster::module_name).attr(Caster::class_name); })
      .get_stored();
}

// In each `load`, `convert` is false in pybind11's first pass over the overloads, which looks for an exact match.

/// Takes a member of the generated enum class, or a plain int.
template <typename Enum, typename Caster> struct EnumCaster {
  using Integer = std::underlying_type_t<Enum>;
  template <typename T> using cast_op_type = py::detail::cast_op_type<T>;

  bool load(py::handle source, bool convert) {
    if (!convert && !py::isinstance(source, class_of<Caster>())) {
      return false;
    }
    py::detail::make_caster<Integer> number;
    if (!number.load(source, /*convert=*/false)) {
      return false;
    }
    value = static_cast<Enum>(static_cast<Integer>(number));
    return true;
  }

  static py::handle cast(Enum source, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    return py::object(class_of<Caster>().attr("_from_c")[py::int_(static_cast<Integer>(source))]).release();
  }

  operator Enum*() { return &value; }
  operator Enum&() { return value; }

  Enum value = {};
};

/// A pointer or reference refers to the Python object's own memory. A result is copied.
template <typename Struct, typename Caster> struct StructCaster {
  template <typename T> using cast_op_type = py::detail::cast_op_type<T>;

  bool load(py::handle source, bool convert) {
    const bool exact = py::isinstance(source, class_of<Caster>());
    if (source.is_none()) {
      return true;
    }
    if (!exact && !convert) {
      return false;
    }
    return decline_on_type_error([&] {
      owner = internal("_structs", "coerce")(class_of<Caster>(), source);
      // C++ may write through the pointer, so a read-only struct is passed as a copy.
      if (owner.attr("readonly").template cast<bool>()) {
        owner = owner.attr("__copy__")();
      }
      pointer = reinterpret_cast<Struct*>(py::int_(owner).template cast<uintptr_t>());
    });
  }

  static py::handle cast(const Struct* source, py::return_value_policy policy, py::handle parent) {
    if (!source) {
      return py::none().release();
    }
    return cast(*source, policy, parent);
  }

  static py::handle cast(const Struct& source, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    return class_of<Caster>()
        .attr("from_bytes")(py::bytes(reinterpret_cast<const char*>(&source), sizeof source))
        .release();
  }

  operator Struct*() { return pointer; }
  operator Struct&() {
    if (!pointer) {
      throw py::reference_cast_error();
    }
    return *pointer;
  }

  /// Keeps the memory alive during the call.
  py::object owner;
  /// Null for None.
  Struct* pointer = nullptr;
};

/// A pointer to an opaque struct, as the int that the generated functions use for it.
template <typename Opaque> struct HandleCaster {
  static constexpr auto name = py::detail::io_name("int | None", "int");
  template <typename T> using cast_op_type = Opaque*;

  bool load(py::handle source, bool /*convert*/) {
    return decline_on_type_error([&] {
      pointer = reinterpret_cast<Opaque*>(internal(ORCHESTRATE_RUNTIME, "_handle")(source).template cast<uintptr_t>());
    });
  }

  static py::handle cast(const Opaque* source, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    return py::int_(reinterpret_cast<uintptr_t>(source)).release();
  }

  operator Opaque*() { return pointer; }

  Opaque* pointer = nullptr;
};

} // namespace detail
} // namespace orchestrate

template <> struct pybind11::detail::type_caster<orchestrate::Memory> {
  PYBIND11_TYPE_CASTER(orchestrate::Memory,
                       const_name(PYBIND11_TOSTRING(ORCHESTRATE_PACKAGE) "._internal._types.Pointer"));

  bool load(handle source, bool /*convert*/) {
    return orchestrate::detail::decline_on_type_error([&] {
      orchestrate::runtime::Region region = {};
      pinned = reinterpret_steal<object>(
          static_cast<PyObject*>(orchestrate::detail::region_reader()(source.ptr(), &region)));
      if (!pinned) {
        throw error_already_set();
      }
      value.address = region.address;
      value.size = region.size;
      value.readonly = region.readonly;
      value.gap = region.is_dense() ? -1 : region.contiguous_size;
      value.element = region.element;
    });
  }

  /// Keeps the memory in place during the call.
  object pinned;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and string literals
#define ORCHESTRATE_CLASS_CASTER(Base, Type, module, python_name)                                                      \
  template <>                                                                                                          \
  struct pybind11::detail::type_caster<Type> : orchestrate::detail::Base<Type, pybind11::detail::type_caster<Type>> {  \
    static constexpr const char* module_name = module;                                                                 \
    static constexpr const char* class_name = python_name;                                                             \
    static constexpr auto name = const_name(module "." python_name);                                                   \
  };
#define ORCHESTRATE_ENUM_CASTER(Type, module, name) ORCHESTRATE_CLASS_CASTER(EnumCaster, Type, module, name)
#define ORCHESTRATE_STRUCT_CASTER(Type, module, name) ORCHESTRATE_CLASS_CASTER(StructCaster, Type, module, name)
#define ORCHESTRATE_HANDLE_CASTER(Type)                                                                                \
  template <> struct pybind11::detail::type_caster<Type> : orchestrate::detail::HandleCaster<Type> {};
// NOLINTEND(bugprone-macro-parentheses)
