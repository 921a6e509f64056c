"""A library with `sources` is built, and bound from its own header. tests/gpu runs its kernels."""

import sys

import pytest
from harness import conda_program, need_nvcc

MANIFEST = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.library.ops]
headers = ["ops.h"]
sources = ["ops.cpp"]
prefix = "ops"

[tool.orchestrate.library.ops.function]
opsPlain.stream = "queue"
opsKeep.stream = false
"""
HEADER = """
#include <cuda_runtime_api.h>
extern "C" {
/// The stream that it is given, plus 1000 times the current device.
long opsWhere(const float* x, const float* y, cudaStream_t stream);
long opsPlain(const float* x, void* queue);
long opsKeep(const float* x, cudaStream_t stream);
cudaError_t opsFail(int status);
}
"""
SOURCE = """
#include "ops.h"
#include <dlfcn.h>
long opsWhere(const float*, const float*, cudaStream_t stream) {
  int device = 0;
  if (void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD)) ((int (*)(int*))dlsym(driver, "cuCtxGetDevice"))(&device);
  return (long)stream + 1000 * device;
}
long opsPlain(const float*, void* queue) { return (long)queue; }
long opsKeep(const float*, cudaStream_t stream) { return (long)stream; }
cudaError_t opsFail(int status) { return (cudaError_t)status; }
"""
# Stands in for a driver with several devices. An array's device is its address divided by 4096, and no host memory is in reach.
DRIVER = """
static long stack[8], depth;
int cuCtxGetDevice(int* device) { *device = stack[depth]; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return ordinal < 4 ? 0 : 101; }
int cuDevicePrimaryCtxRetain(long* context, int device) { *context = device + 1; return 0; }
int cuCtxPushCurrent_v2(long context) { stack[++depth] = context - 1; return 0; }
int cuCtxPopCurrent_v2(long* context) { --depth; return 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) { *value = 0; return 0; }
int cuPointerGetAttribute(int* value, int attribute, long address) { return attribute == 9 ? (*value = address / 4096, 0) : 1; }
"""
STREAMS = """
import sys, types, numpy, pytest
from acme import ops

def array(stream, device=0):
    interface = dict(data=(4096 * device + 64, False), shape=(4,), typestr="<f4", version=3, stream=stream)
    return types.SimpleNamespace(__cuda_array_interface__=interface)

assert ops.where(array(7), array(7)) == ops.where(array(None), array(7)) == ops.where(array(7), None, None) == 7
assert ops.where(array(1), array(None)) == ops.where(None, None) == ops.where(64, 128) == 0
assert ops.where(array(7), array(8), 9) == ops.where(array(7), array(8), stream=9) == 9
assert ops.where(array(7), None, 0) == 0
assert ops.plain(array(7)) == 7
with pytest.raises(TypeError, match="missing required argument 'stream'"):
    ops.keep(array(7))
with pytest.raises(ValueError, match="'x' and 'y' have different current streams; pass the one to use"):
    ops.where(array(7), array(8))

assert [ops.where(array(7, device), array(7, device)) for device in (2, 0, 3)] == [2007, 7, 3007]
with pytest.raises(ValueError, match="'x' is on device 1 and 'y' on device 2"):
    ops.where(array(7, 1), array(7, 2))
with pytest.raises(RuntimeError, match="cannot make device 5 current"):
    ops.where(array(7, 5), None)
with pytest.raises(TypeError, match="argument 'y': expected device memory"):
    ops.where(array(7, 2), numpy.ones(4, "f"))
assert ops.where(None, None) == 0

current = types.SimpleNamespace(cuda_stream=5)
sys.modules["torch"] = types.SimpleNamespace(cuda=types.SimpleNamespace(is_initialized=lambda: True, current_stream=lambda: current))
with pytest.raises(ValueError, match="no array among the arguments tells a stream, and torch's current one is not the default"):
    ops.where(64, 128)
"""


@pytest.fixture
def ops(project):
    for name, text in {"pyproject.toml": MANIFEST, "ops.h": HEADER, "ops.cpp": SOURCE}.items():
        project.write(name, text)
    return project


@pytest.mark.parametrize("is_sanitized", [False, True])
def test_a_stream_that_is_left_out_is_the_arrays_own_on_their_device(ops, is_sanitized):
    ops.call("cc", "-shared", "-fPIC", ops.write("driver.c", DRIVER), "-o", "libcuda.so.1")
    ops.env["LD_LIBRARY_PATH"] = str(ops.root)
    prefix = ops.use_sanitizers() if is_sanitized else []
    ops.run("run", "--", *prefix, sys.executable, "-c", STREAMS)


def test_a_cuda_error_raises_with_the_runtimes_words_where_that_is_linked(ops):
    code = """
        from acme import ops
        assert ops.fail(0) is None
        try: ops.fail(2)
        except ops.OpsError as error: print(error)
    """
    assert ops.python(code) == "ErrorMemoryAllocation (2)"
    ops.edit("pyproject.toml", "prefix", 'cudart = "static"\nprefix')
    assert ops.python(code) == "ErrorMemoryAllocation (2): out of memory"


def test_a_function_that_no_source_defines_is_named(ops):
    ops.edit("ops.cpp", "opsKeep(const float*,", "opsKeep(float*,")
    assert "the header declares opsKeep, which no source of ops defines" in ops.run("build").stderr
    assert "opsKeep" in ops.fails("build", "--strict")


THROWING = """
#include <stdexcept>
extern "C" int opsCheck(int size) {
  if (size < 0) throw std::invalid_argument("100%s too small \\xff");
  if (size > 9) throw size;
  return size;
}
"""


def test_a_cxx_exception_becomes_a_python_one(ops):
    ops.append("ops.h", 'extern "C" int opsCheck(int size);\ninline void refuse() { throw 1; }\n')
    ops.append("ops.cpp", THROWING)
    code = """
        from acme import ops
        for size in (-1, 10, 3):
            try: print(ops.check(size))
            except RuntimeError as error: print(ascii(str(error)))
    """
    assert ops.python(code).splitlines() == [
        "'100%s too small \\ufffd'",
        "'it threw something that is no std::exception'",
        "3",
    ]


@pytest.mark.parametrize("major", [12, 13])
def test_device_functions_in_the_header_are_not_bound(ops, major):
    declarations = "__global__ void opsKernel(float*); __device__ int opsHelper(); __host__ __device__ int opsBoth();"
    ops.append("ops.h", f'#include <cuda_fp16.h>\nextern "C" {{ {declarations} }}\n')
    ops.append("ops.cpp", "int opsBoth() { return 4; }\n")
    code = "from acme import ops; print(ops.both(), hasattr(ops, 'kernel'), hasattr(ops, 'helper'))"
    assert ops.python(code, "--strict", "--cuda", major) == "4 False False"
    assert ops.run("coverage", "--cuda", major).stdout.count("it runs on the device") == 2


def test_the_header_is_read_as_the_sources_read_it(ops):
    ops.append("ops.h", 'struct Sized { char a[A], b[B], c[C]; };\nextern "C" int opsSize(Sized* sized);\n')
    ops.append("ops.cpp", "int opsSize(Sized*) { return sizeof(Sized); }\n")
    keys = 'flags = ["-DA=1"]\nuses = ["sizes"]\ngroup = [{ when = "big", defines = "C=300" }, { when = "not big", defines = "C=100" }]'
    ops.edit("pyproject.toml", "prefix", keys + "\nprefix")
    ops.append(
        "pyproject.toml",
        '[tool.orchestrate.feature.big]\n[tool.orchestrate.static-library.sizes]\nsources = "none.c"\ndefines = "B=20"\n',
    )
    ops.write("none.c", "")
    code = "from acme import ops; print(ops.Sized.dtype.itemsize, ops.size(ops.Sized()))"
    assert [ops.python(code, *flags) for flags in ([], ["--feature=big"])] == ["121 121", "321 321"]


def test_an_edit_of_a_source_leaves_the_bindings_alone_and_a_module_can_link_to_it(ops):
    ops.append(
        "pyproject.toml", '[tool.orchestrate.extension."acme.deep.user"]\nsources = ["user.pyx"]\nuses = ["ops"]\n'
    )
    ops.write(
        "user.pyx", 'cdef extern from "ops.h":\n    long opsPlain(const float*, void*)\nv = opsPlain(NULL, <void*>5)\n'
    )
    assert ops.python("from acme.deep import user; print(user.v)", "--strict") == "5"
    ops.edit("ops.cpp", "(long)queue", "(long)queue + 1")
    assert ops.executed() == {
        "compile library ops ops.cpp",
        "link library ops",
        "link acme.deep.user",
        "stub acme.deep.user",
    }


def test_init_starts_a_kernel(project):
    need_nvcc(13)
    project.run("init", "--kernel", "filters", "--name", "blur")
    code = "import numpy; from blur.bindings import filters; print(filters.scale(numpy.ones(0, 'f'), 2.0))"
    assert project.python(code, "--strict") == "None"
    (project.root / "pyproject.toml").unlink()
    assert "kernels/filters.cu exists already" in project.fails("init", "--kernel", "filters", status=2)
    assert not (project.root / "pyproject.toml").exists()


GLUE_FREE_CHECKS = """
import numpy, pytest, saxpy
from saxpy import ops
assert "negate" in dir(ops) and "negate" in ops.__all__
ops.negate(numpy.ones(0, "f"))
with pytest.raises(ValueError, match="holds 3 items, but n is 4"):
    ops.scale(numpy.ones(3, "f"), 4, 2.0)
with pytest.raises(TypeError, match="holds float64, but the function takes float32"):
    ops.scale(numpy.ones(3), 2.0)
with pytest.raises(ops.OpsError, match="invalid argument"):
    ops.scale(0, -1, 2.0)
"""
UNDER_TORCH = """
import torch
from saxpy.torch_ops import axpy
x = torch.ones(0, requires_grad=True)
torch.compile(lambda x: axpy(2.0, x, x).sum(), backend="aot_eager", fullgraph=True)(x).backward()
assert x.grad.shape == (0,)
"""


def test_one_wheel_of_the_example_serves_each_python_and_torch(project, environment, tmp_path):
    need_nvcc(13)
    project.copy_from("examples/glue-free")
    environment.pip("wheel", project.root, "--wheel-dir", tmp_path / "wheels")
    [wheel] = (tmp_path / "wheels").iterdir()
    assert wheel.name.startswith("saxpy-1.0-cp311-abi3-manylinux_2_")
    project.call(sys.executable, "-m", "abi3audit", "--strict", wheel)
    environment.pip("install", wheel)

    installed = {"PYTHONPATH": str(environment.site_packages)}
    for python in (sys.executable, conda_program("python3.13", "python")):
        project.call(python, "-c", GLUE_FREE_CHECKS, **installed)
    for torch in ("torch", "cuda-torch"):
        project.call(conda_program(torch, "python"), "-c", UNDER_TORCH, **installed)

    typed = project.write(
        tmp_path / "typed.py",
        "from saxpy import ops\nops.negate(0)\nops.scale(0, 2.0, stream=5)\nops.scale(0, 'two')\n",
    )
    said = environment.call(
        sys.executable, "-m", "mypy", "--python-executable", environment.executable, typed, status=1
    )
    assert [line.split(":")[1] for line in said.splitlines() if ": error" in line] == ["4"]


def test_the_attention_example(project, environment):
    need_nvcc(13)
    project.copy_from("examples/attention")
    project.run("run", "--", "python", "-m", "pytest", "python")
    assert {label for label in project.executed("--feature", "wide") if label.endswith(".cu")} == {
        "compile library flash {instances}/forward_128.cu"
    }
    environment.pip("install", "-C", "features=wide", project.root)
    code = """
        import attention, importlib.metadata, importlib.util
        print(importlib.metadata.version("attention"), attention.flash.supports(128), attention.blocks_for(65, 3))
        assert not importlib.util.find_spec("attention.tests")
    """
    assert environment.python(code) == "2.1+cu13 True 6"
