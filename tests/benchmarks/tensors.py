"""Calls that take three torch tensors, against apache-tvm-ffi and against passing their addresses."""

from calling import time_calls
from harness import conda_program

HEADER = """
#ifdef __cplusplus
extern "C" {
#endif
void workAdd(const float* x, const float* y, float* sum, int count);
void workLaunch(void** arguments);
#ifdef __cplusplus
}
#endif
"""
LIBRARY = """
void workAdd(const float* x, const float* y, float* sum, int count) {}
void workLaunch(void** arguments) {}
"""
MANIFEST = """
[tool.orchestrate]
package = "kit"
extension."kit.glue".sources = ["glue.cpp"]

[tool.orchestrate.library.work]
headers = ["work.h"]
soname = "libwork.so"
bundle = "libwork.so"
prefix = "work"
function.workAdd.buffers = { "x|y|sum" = "count" }
function.workLaunch.kernel-arguments = ["arguments"]
"""
GLUE = """
#include <orchestrate/pybind11.h>
using orchestrate::Memory;
PYBIND11_MODULE(glue, m) {
  m.def("add", [](Memory x, Memory y, Memory sum, int count) {
    x.as<const float>(count), y.as<const float>(count), sum.as<float>(count);
  });
  m.def("add_at", [](uintptr_t, uintptr_t, uintptr_t, int) {});
}
"""
PEER = """
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>
static void add(tvm::ffi::TensorView, tvm::ffi::TensorView, tvm::ffi::TensorView, int) {}
TVM_FFI_DLL_EXPORT_TYPED_FUNC(add, add);
"""
TENSORS = "import torch; x, y, z = torch.ones(64), torch.ones(64), torch.ones(64)"
ADDRESSES = "x.data_ptr(), y.data_ptr(), z.data_ptr()"


def make_project(bench, python):
    project = bench.project("tensors")
    files = {"work.h": HEADER, "work.c": LIBRARY, "pyproject.toml": MANIFEST, "glue.cpp": GLUE, "peer.cpp": PEER}
    for name, text in files.items():
        project.write(name, text)
    project.call("cc", "-shared", "-fPIC", "-O2", "work.c", "-o", "libwork.so")
    flags = project.call(python, "-m", "tvm_ffi.config", "--cxxflags", "--ldflags", "--libs").split()
    project.call("c++", "-shared", "-fPIC", "-O2", "peer.cpp", *flags, "-o", "peer.so")
    return project


def tensors(bench):
    python = conda_program("torch", "python")
    project = make_project(bench, python)
    ours = f"{TENSORS}; from kit.work import add, launch; from kit.glue import add as glued, add_at"
    peer = f"{TENSORS}; import tvm_ffi; add = tvm_ffi.load_module({str(project.root / 'peer.so')!r}).add"
    for work, with_tensors, with_addresses in [
        ("call with three torch tensors", "add(x, y, z, 64)", f"add({ADDRESSES}, 64)"),
        ("three tensors as kernel arguments", "launch((x, y, z, 64))", f"launch(({ADDRESSES}, 64))"),
        ("three tensors as `orchestrate::Memory`", "glued(x, y, z, 64)", f"add_at({ADDRESSES}, 64)"),
    ]:
        cases = {
            "ours": (ours, with_tensors),
            "apache-tvm-ffi": (peer, "add(x, y, z, 64)"),
            "`data_ptr()`": (ours, with_addresses),
        }
        times = time_calls(project, cases, "--python", python)
        bench.report(work, times.pop("ours"), "ns", times)
