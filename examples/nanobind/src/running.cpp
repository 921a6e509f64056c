#include <nanobind/nanobind.h>

namespace nb = nanobind;

namespace {

struct Mean {
  int count = 0;
  double value = 0;

  void add(double sample) { value += (sample - value) / ++count; }
};

} // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it
NB_MODULE(running, module) {
  nb::class_<Mean>(module, "Mean")
      .def(nb::init<>())
      .def("add", &Mean::add, nb::arg("sample"))
      .def_ro("count", &Mean::count)
      .def_ro("value", &Mean::value);
}
