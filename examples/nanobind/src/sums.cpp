#include "total.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <numeric>

namespace nb = nanobind;

template <typename Device> using Floats = nb::ndarray<const float, nb::c_contig, Device>;

NB_MODULE(sums, module) {
  module.def(
      "total", [](const Floats<nb::device::cpu>& x) { return std::accumulate(x.data(), x.data() + x.size(), 0.0F); },
      nb::arg("x"), "Add up an array on the host.");
  module.def(
      "total", [](const Floats<nb::device::cuda>& x) { return total_on_device(x.data(), x.size()); }, nb::arg("x"),
      "Add up an array on the device.");
}
