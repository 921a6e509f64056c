// Runs a function on the current stream and the device of its arrays, where the caller has left its stream out.
// `_streams.py` asks the frameworks that have no table of C functions.

#include "call.h"
#include "forms.h"

namespace orchestrate::runtime {
namespace {

/// Where the owner of an array would run the next piece of work on it.
struct Workplace {
  /// -1 if that is not known.
  int device = -1;
  /// Some frameworks have no current stream.
  bool has_stream = false;
  void* stream = nullptr;
};

bool ask_python_for_workplace(PyObject* array, void* address, Workplace& place) {
  const Ref answer(call_helper("_streams", "workplace_of", "(OK)", array, address));
  PyObject* stream = nullptr;
  if (!answer || !PyArg_ParseTuple(answer, "iO", &place.device, &stream)) {
    return false;
  }
  place.has_stream = stream != Py_None;
  place.stream = place.has_stream ? PyLong_AsVoidPtr(stream) : nullptr;
  return !PyErr_Occurred();
}

bool find_workplace(PyObject* array, void* address, Workplace& place) {
  const TypeFacts facts = facts_of(array);
  if (facts.form == Form::torch) {
    dlpack::Tensor tensor; // NOLINT(*-member-init): it is an output
    if (facts.exchange->describe_tensor(array, &tensor) != 0) {
      return false;
    }
    place.device = tensor.device_id;
  } else if (!ask_python_for_workplace(array, address, place)) {
    return false;
  }
  if (!facts.exchange || place.device < 0) {
    return true;
  }
  place.has_stream = true;
  return facts.exchange->current_stream(dlpack::cuda, place.device, &place.stream) == 0;
}

using DeviceGetter = int (*)(int* device);

/// The driver's cuCtxGetDevice. Call it only where there is a driver.
DeviceGetter current_device_getter() {
  static void* known = nullptr;
  void* address = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (ORCHESTRATE_UNLIKELY(!address)) {
    const Ref answer(call_helper("_streams", "current_device_getter", "()"));
    address = answer ? PyLong_AsVoidPtr(answer) : nullptr;
    __atomic_store_n(&known, address, __ATOMIC_RELAXED);
  }
  return reinterpret_cast<DeviceGetter>(address);
}

} // namespace

bool DeviceScope::enter(int device) {
  if (device < 0 || !has_driver()) {
    return true;
  }
  const DeviceGetter get_current_device = current_device_getter();
  if (!get_current_device) {
    return false;
  }
  // A thread with no context leaves it at 0, which is also what the CUDA runtime would choose.
  int current = 0;
  get_current_device(&current);
  if (ORCHESTRATE_LIKELY(current == device)) {
    return true;
  }
  has_switched_ = Ref(call_helper("_streams", "enter_device", "(i)", device)) != nullptr;
  return has_switched_;
}

void DeviceScope::leave() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  if (!Ref(call_helper("_streams", "leave_device", "()"))) {
    PyErr_WriteUnraisable(nullptr);
  }
  PyErr_Restore(type, value, traceback);
}

inline bool Call::has_array_in(int i, Place place) const {
  const Region& region = arguments_[i].region;
  return parameters_[i].role == Role::pointer && region.size != unknown_size && region.place == place;
}

int Call::settle_stream(DeviceScope& scope) {
  for (int i = 0; i < function_.parameter_count; ++i) {
    if ((parameters_[i].flags & flag::current_stream) && omitted(i) && !use_current_stream(i, scope)) {
      return i;
    }
  }
  // What is queued on a stream runs on the device, so that is where memory of no stated place must be in reach.
  for (int i = 0; i < function_.parameter_count; ++i) {
    const Region& region = arguments_[i].region;
    const bool is_doubtful = parameters_[i].place == Place::anywhere && parameters_[i].scalar != Scalar::record &&
                             has_array_in(i, Place::host) && region.size > 0;
    if (is_doubtful && has_driver() && !Ref(call_helper("_places", "check_kernel_argument", "(K)", region.address))) {
      return i;
    }
  }
  return -1;
}

inline bool Call::use_current_stream(int stream, DeviceScope& scope) {
  Workplace agreed;
  // The arrays that told the device, and the stream.
  int device_teller = -1;
  int stream_teller = -1;
  for (int i = 0; i < function_.parameter_count; ++i) {
    if (!has_array_in(i, Place::device)) {
      continue;
    }
    Workplace place;
    if (!find_workplace(arguments_[i].given, arguments_[i].region.address, place)) {
      return false;
    }
    if (place.device >= 0) {
      if (device_teller >= 0 && place.device != agreed.device) {
        return raise_error(PyExc_ValueError, "'%s' is on device %d and '%s' on device %d; move one, or pass the stream",
                           name_of(device_teller), agreed.device, name_of(i), place.device);
      }
      agreed.device = place.device;
      device_teller = i;
    }
    if (place.has_stream) {
      if (stream_teller >= 0 && place.stream != agreed.stream) {
        return raise_error(PyExc_ValueError, "'%s' and '%s' have different current streams; pass the one to use",
                           name_of(stream_teller), name_of(i));
      }
      agreed.stream = place.stream;
      stream_teller = i;
    }
  }
  if (stream_teller < 0 && !Ref(call_helper("_streams", "require_default_streams", "()"))) {
    return false;
  }
  slots_[stream].pointer = agreed.stream;
  return scope.enter(agreed.device);
}

} // namespace orchestrate::runtime
