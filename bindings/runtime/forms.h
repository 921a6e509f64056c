// Remembers how the objects of a type tell their memory, so that a call need not ask.
#pragma once

#include "arrays.h"
#include "dlpack.h"

namespace orchestrate::runtime {

struct TypeFacts {
  PyObject* type;
  Form form;
  /// For a ctypes pointer: what it points to.
  Element pointee;
  const dlpack::Exchange* exchange;
};

/// Of a NumPy dtype.
struct DtypeFacts {
  PyObject* type;
  Element element;
};

/// The facts about the last few types. It holds a reference to each, so that no other can come to have its address.
template <typename Facts> class RecentFacts {
public:
  /// Any Python code may replace the entry.
  const Facts* find(PyObject* type) const {
    for (const Facts& facts : entries_) {
      if (facts.type == type) {
        return &facts;
      }
    }
    return nullptr;
  }

  void add(const Facts& facts) {
    Facts& entry = entries_[oldest_];
    oldest_ = (oldest_ + 1) % capacity;
    const Ref forgotten(entry.type);
    entry = facts;
    Py_IncRef(facts.type);
  }

private:
  static constexpr int capacity = 16;
  Facts entries_[capacity] = {};
  int oldest_ = 0;
};

#ifdef Py_GIL_DISABLED
#define ORCHESTRATE_UNSHARED thread_local
#else
#define ORCHESTRATE_UNSHARED
#endif
inline ORCHESTRATE_UNSHARED RecentFacts<TypeFacts> recent_types;
inline ORCHESTRATE_UNSHARED RecentFacts<DtypeFacts> recent_dtypes;

/// The table of the major version that the runtime knows, or null.
inline const dlpack::Exchange* find_exchange(PyObject* capsule) {
  constexpr const char* name = "dlpack_exchange_api";
  if (!PyCapsule_IsValid(capsule, name)) {
    return nullptr;
  }
  const auto* exchange = static_cast<const dlpack::Exchange*>(PyCapsule_GetPointer(capsule, name));
  while (exchange && exchange->major != dlpack::major_version) {
    exchange = exchange->older;
  }
  return exchange;
}

/// A failure is not remembered, and gives Form::other, whose conversion reports what is wrong.
__attribute__((cold, noinline)) inline TypeFacts learn_type(PyObject* object) {
  TypeFacts facts = {reinterpret_cast<PyObject*>(Py_TYPE(object)), Form::other, raw_byte, nullptr};
  const Ref answer(call_helper("_arrays", "classify", "(Oi)", facts.type, is_integer_like(object) ? 1 : 0));
  PyObject* detail = nullptr;
  if (!answer || !PyArg_ParseTuple(answer, "bO(bI)", &facts.form, &detail, &facts.pointee.kind, &facts.pointee.size)) {
    PyErr_Clear();
    return facts;
  }
  if (facts.form == Form::exchange || facts.form == Form::torch) {
    facts.exchange = find_exchange(detail);
    if (!facts.exchange) {
      facts.form = Form::other;
    } else if (!facts.exchange->describe_tensor) {
      facts.form = Form::exchange;
    }
  }
  recent_types.add(facts);
  return facts;
}

inline TypeFacts facts_of(PyObject* object) {
  const TypeFacts* const known = recent_types.find(reinterpret_cast<PyObject*>(Py_TYPE(object)));
  return ORCHESTRATE_LIKELY(known) ? *known : learn_type(object);
}

} // namespace orchestrate::runtime
