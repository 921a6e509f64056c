"""Times calls that take a CuPy array or a CUDA tensor, and prints JSON. It needs a GPU, and the bindings of tests/gpu."""

import json
import timeit

import cupy
import numpy as np
import torch
from acme.bindings import cublas
from timing import time_in_turn

array, tensor, two = cupy.ones(4, "f4"), torch.ones(4, device="cuda"), np.array([2], "f4")
handle, scale, alpha = cublas.create(), cublas.sscal, two.ctypes.data
# With a count of 0 cuBLAS launches nothing, so the time is that of the call.
statements = {
    "CuPy array": "scale(handle, 0, alpha, array, 1)",
    "its `data.ptr`": "scale(handle, 0, alpha, array.data.ptr, 1)",
    "its `__cuda_array_interface__`": "scale(handle, 0, alpha, array.__cuda_array_interface__['data'][0], 1)",
    "torch tensor": "scale(handle, 0, alpha, tensor, 1)",
    "its `data_ptr()`": "scale(handle, 0, alpha, tensor.data_ptr(), 1)",
}
print(
    json.dumps(time_in_turn({name: timeit.Timer(code, globals=globals()) for name, code in statements.items()}, 5000))
)
