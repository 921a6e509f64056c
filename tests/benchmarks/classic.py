"""examples/cuda-bindings against NVIDIA's installed package."""

import importlib.metadata
import json
import subprocess
import sys
from pathlib import Path

from measuring import medians
from provisions import toolkit

HERE = Path(__file__).parent
SETUP = """
import ctypes
from cuda.bindings import driver, nvrtc
from cuda.bindings.driver import cuLaunchKernel, cuMemAlloc, cuMemcpyDtoDAsync, cuStreamSynchronize
from cuda.bindings.nvrtc import nvrtcVersion
stream, pointer, function = driver.CUstream(4096), driver.CUdeviceptr(8192), driver.CUfunction(4096)
arguments = (8192, 16384, 512, 1.5), (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_float)
"""
CALLS = {
    "classic `nvrtcVersion`": "status, major, minor = nvrtcVersion()",
    "classic `nvrtc.nvrtcVersion`, through its module": "status, major, minor = nvrtc.nvrtcVersion()",
    "classic `cuStreamSynchronize`": "cuStreamSynchronize(stream)",
    "classic `cuMemAlloc`": "status, made = cuMemAlloc(512)",
    "classic `cuMemcpyDtoDAsync`": "cuMemcpyDtoDAsync(pointer, pointer, 512, stream)",
    "classic `cuLaunchKernel`, four arguments": "cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, 0)",
}
# Every function succeeds at once. Our loader asks for the version before a signature's first, and wants another answer.
EMPTY_DRIVER = """
static int succeed(void) { return 0; }
static int succeed_as_of_old(void) { return 0; }
int cuDriverGetVersion(int* version) { *version = 13050; return 0; }
int cuGetProcAddress_v2(const char* name, void** function, int version) {
  *function = version % 10 ? (void*)succeed_as_of_old : (void*)succeed;
  return 0;
}
"""


def use_empty_driver(project):
    source = project.write("empty/driver.c", EMPTY_DRIVER)
    flags = ["-O2", "-fno-ipa-icf", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    project.call("cc", *flags, source, "-o", "empty/libcuda.so.1")
    project.env |= {
        "LD_LIBRARY_PATH": f"{source.parent}:{toolkit('13.0')}/nvidia/cu13/lib",
        "ORCHESTRATE_CUDA13_HOME": "",
    }


def nvidias_wheel(bench):
    version = importlib.metadata.version("cuda-bindings")
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", bench.scratch]
    subprocess.run([*download, f"cuda-bindings=={version}"], check=True)
    return next(bench.scratch.glob("cuda_bindings-*.whl"))


def classic(bench):
    project = bench.project("cuda-bindings").copy_from("examples/cuda-bindings")
    project.env["ORCHESTRATE_CUDA13_HOME"] = str(toolkit("newest"))
    peer = {"cuda-bindings, for one major and one Python": nvidias_wheel(bench).stat().st_size}
    bench.report(
        "wheel of `cuda.bindings`, both majors", project.wheel("--cuda", "all").path.stat().st_size, "kB", peer
    )

    site = str(project.site("--cuda", "13"))
    use_empty_driver(project)

    def time_call(statement, path):
        """Both packages have one name, so each gets a process of its own."""
        command = [sys.executable, HERE / "timing.py", json.dumps({"call": (SETUP, statement)})]
        return lambda _: json.loads(project.call(*command, PYTHONPATH=path))["call"]

    for work, statement in CALLS.items():
        times = medians(7, {"ours": time_call(statement, site), "cuda-bindings": time_call(statement, "")})
        bench.report(work, times.pop("ours"), "ns", times)
