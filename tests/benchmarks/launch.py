"""Times launches of an empty kernel with four arguments, and prints JSON. It needs a GPU, and the bindings of tests/gpu."""

import ctypes
import json
import sys
import tempfile
import timeit

import numpy as np
from acme.bindings import driver, nvrtc
from acme.bindings._internal import driver as loader
from cuda.bindings import driver as nvidia
from floor_build import build_floor
from timing import time_in_turn


def load_kernel():
    driver.init(0)
    driver.ctx_set_current(driver.device_primary_ctx_retain(driver.device_get(0)))
    source = 'extern "C" __global__ void idle(float* a, float* b, int length, float factor) {}'
    program = nvrtc.create_program(source, None, 0, [], [])
    nvrtc.compile_program(program, 0, [])
    return driver.module_get_function(driver.module_load_data(nvrtc.get_ptx(program)), "idle")


with tempfile.TemporaryDirectory() as folder:
    build_floor(folder)
    sys.path.append(folder)
    import floor

kernel = load_kernel()
floor.use(loader._inspect_function_pointer("cuLaunchKernel"))
a, b, factor = driver.mem_alloc(4), driver.mem_alloc(4), np.float32(2)
their_kernel, types = nvidia.CUfunction(kernel), (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_float)
stream = nvidia.CUstream(0)
# Each function is bound to a name first, as a hot loop would have it.
ours, theirs, least = driver.launch_kernel, nvidia.cuLaunchKernel, floor.launch
statements = {
    "ours": "ours(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (a, b, 1, factor), 0)",
    "cuda-bindings": "theirs(their_kernel, 1, 1, 1, 1, 1, 1, 0, stream, ((a, b, 1, 2.0), types), 0)",
    "floor": "least(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (a, b, 1, 2.0), 0)",
}
assert eval(statements["cuda-bindings"]) == (0,)
# The queue is drained before each batch, and a batch is too short to fill it.
timers = {name: timeit.Timer(code, "driver.ctx_synchronize()", globals=globals()) for name, code in statements.items()}
print(json.dumps(time_in_turn(timers, 200, 1001)))
