#include "kernels.h"

#include <dense/bindings/cublas_pybind11.h>

namespace py = pybind11;
using orchestrate::Memory;

namespace {

void check_launch(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

void linear_relu(cublasHandle_t handle, Memory out, Memory inputs, Memory weights, Memory bias, int rows, int depth,
                 int columns) {
  const float one = 1;
  const float zero = 0;
  auto* const result = out.as<float>(rows * columns);
  cudaStream_t stream = nullptr;
  orchestrate::cublas::check(cublasGetStream(handle, &stream));
  // cuBLAS is column-major, so the row-major product is made with its factors swapped.
  orchestrate::cublas::check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, depth, &one,
                                         weights.as<const float>(depth * columns), columns,
                                         inputs.as<const float>(rows * depth), depth, &zero, result, columns));
  check_launch(launch_bias_relu(result, bias.as<const float>(columns), rows, columns, stream));
}

} // namespace

PYBIND11_MODULE(layers, module) {
  orchestrate::cublas::import();
  module.attr("CUDA_MAJOR") = ORCHESTRATE_CUDA_MAJOR;
  module.def("linear_relu", linear_relu, "out = relu(inputs @ weights + bias), on the handle's stream.",
             py::arg("handle"), py::arg("out"), py::arg("inputs"), py::arg("weights"), py::arg("bias"), py::arg("rows"),
             py::arg("depth"), py::arg("columns"), py::call_guard<py::gil_scoped_release>());
  module.def(
      "scale",
      [](Memory values, int count, float factor, cudaStream_t stream) {
        check_launch(launch_scale(values.as<float>(count), count, factor, stream));
      },
      py::arg("values"), py::arg("count"), py::arg("factor"), py::arg("stream") = py::none());
}
