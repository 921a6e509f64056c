#include <nanobind/nanobind.h>

namespace nb = nanobind;

namespace {

struct Mean {
  int count = 0;
  double value = 0;

  void add(double sample) { value += (sample - value) / ++count; }
};

Mean merged(const Mean& first, const Mean& second) {
  const int count = first.count + second.count;
  return {count, count > 0 ? (first.value * first.count + second.value * second.count) / count : 0};
}

} // namespace

NB_MODULE(running, module) {
  nb::class_<Mean>(module, "Mean")
      .def(nb::init<>())
      .def("add", &Mean::add, nb::arg("sample"))
      .def_ro("count", &Mean::count)
      .def_ro("value", &Mean::value);
  module.def("merged", &merged, nb::arg("first"), nb::arg("second"));
}
