"""From an edit to a call: a kernel with no glue, and a torch extension, against their usual builders.

Each way is one process that builds what changed, imports torch and calls. The tensor is empty, so no GPU is needed.
"""

from harness import conda_program
from measuring import medians, seconds
from provisions import ORCHESTRATE, toolkit

KERNEL = """
__global__ void scale_kernel(float* x, int n, float by) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= by * FACTOR;
}
static void launch(float* x, int n, float by, cudaStream_t stream) {
  if (n > 0) scale_kernel<<<(n + 255) / 256, 256, 0, stream>>>(x, n, by);
}
"""
SCALE_SOURCES = {
    "kernels/ops.cu": f"""#include "ops.h"
{KERNEL}
cudaError_t opsScale(float* x, int n, float by, cudaStream_t stream) {{
  launch(x, n, by, stream);
  return n > 0 ? cudaGetLastError() : cudaSuccess;
}}
""",
    "with_torch.cu": f"""#include <torch/extension.h>
{KERNEL}
void scale(torch::Tensor x, float by) {{ launch(x.data_ptr<float>(), x.numel(), by, nullptr); }}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("scale", &scale); }}
""",
    "with_tvm.cu": f"""#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>
{KERNEL}
static void scale(tvm::ffi::TensorView x, float by) {{ launch(static_cast<float*>(x.data_ptr()), x.numel(), by, nullptr); }}
TVM_FFI_DLL_EXPORT_TYPED_FUNC(scale, scale);
""",
}
EXTENSION_MANIFEST = """
[tool.orchestrate.extension.added]
sources = ["added.cpp"]
uses = ["torch"]
"""
EXTENSION_SOURCE = """#include <torch/extension.h>
torch::Tensor scale(const torch::Tensor& x, double by) { return x * by * FACTOR; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }
"""
CALL = "import torch; {load}; module.scale(torch.empty(0), 2.0)"
TORCH_LOAD = "from torch.utils.cpp_extension import load; module = load({arguments})"


def torch_project(bench, name):
    """With CUDA 13.0 laid out as a system's, which the peers need, and one architecture for all."""
    project, python = bench.project(name), conda_program("cuda-torch", "python")
    wheels, home = toolkit("13.0") / "nvidia/cu13", bench.scratch / f"{name}-cuda"
    (home / "lib64").mkdir(parents=True)
    for folder in ("bin", "include"):
        (home / folder).symlink_to(wheels / folder)
    (home / "lib64/libcudart.so").symlink_to(wheels / "lib/libcudart.so.13")
    project.env |= {
        "VIRTUAL_ENV": str(python.parent.parent),
        "PATH": f"{python.parent}:{project.env['PATH']}",
        "CUDA_HOME": str(home),
        "LD_LIBRARY_PATH": str(wheels / "lib"),
        "CUDAARCHS": "90-real",
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "TVM_FFI_CUDA_ARCH_LIST": "9.0",
        "TORCH_EXTENSIONS_DIR": str(bench.scratch / f"{name}-torch"),
        "TVM_FFI_CACHE_DIR": str(bench.scratch / f"{name}-tvm"),
    }
    return project, python


def report_edits(bench, subject, project, sources, commands):
    def edit(run):
        for name, text in sources.items():
            project.write(name, text.replace("FACTOR", str(run + 2)))
        return run

    ways = {name: lambda _, c=command: seconds(c, project.root, project.env) for name, command in commands.items()}
    edit(-1)
    for work, runs, edits in [
        ("first build", 1, {}),
        ("nothing edited", 3, {}),
        ("edited", bench.runs, {"edit": edit}),
    ]:
        times = medians(runs, edits | ways)
        times.pop("edit", None)
        bench.report(f"{subject}: {work}, to call", times.pop("ours"), "s", times)


def glue_free(bench):
    project, python = torch_project(bench, "gluefree")
    project.run("init", "--kernel")
    loads = {
        "torch's builder": TORCH_LOAD.format(arguments="'with_torch', ['with_torch.cu']"),
        "apache-tvm-ffi": "import tvm_ffi.cpp; module = tvm_ffi.cpp.load('with_tvm', cuda_files=['with_tvm.cu'])",
    }
    ours = CALL.format(load="from gluefree.bindings import ops as module")
    commands = {"ours": [ORCHESTRATE, "run", "--", "python", "-c", ours]}
    commands |= {name: [python, "-c", CALL.format(load=load)] for name, load in loads.items()}
    report_edits(bench, "kernel with no glue", project, SCALE_SOURCES, commands)


def torch_extension(bench):
    project, python = torch_project(bench, "extension")
    project.write("pyproject.toml", EXTENSION_MANIFEST)
    loads = {
        "torch's builder": TORCH_LOAD.format(arguments="'optimised', ['added.cpp'], extra_cflags=['-O2']"),
        "torch's builder unoptimised": TORCH_LOAD.format(arguments="'plain', ['added.cpp']"),
    }
    commands = {"ours": [ORCHESTRATE, "run", "--", "python", "-c", CALL.format(load="import added as module")]}
    commands |= {name: [python, "-c", CALL.format(load=load)] for name, load in loads.items()}
    report_edits(bench, "torch extension", project, {"added.cpp": EXTENSION_SOURCE}, commands)
