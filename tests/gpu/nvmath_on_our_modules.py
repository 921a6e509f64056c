"""Runs nvmath's matmul and FFT, unchanged, with our modules in the place of those in `nvmath.bindings`."""

import importlib
import sys

import cupy
import numpy as np

REPLACED = {f"nvmath.bindings.{name}": f"acme.bindings.{name}" for name in ("cublas", "cublasLt", "cufft")}
sys.modules.update({theirs: importlib.import_module(ours) for theirs, ours in REPLACED.items()})
nvmath = importlib.import_module("nvmath")
advanced = importlib.import_module("nvmath.linalg.advanced")
assert advanced.matmulmod.cublaslt.__name__ == "acme.bindings.cublasLt"
assert importlib.import_module("nvmath.fft.fft").cufft.__name__ == "acme.bindings.cufft"

a, b = np.random.default_rng(0).standard_normal((2, 256, 256), "f4")
assert np.allclose(advanced.matmul(cupy.asarray(a), cupy.asarray(b)).get(), a @ b, atol=1e-3)

bias = cupy.ones((256, 1), "f4")
with advanced.Matmul(cupy.asarray(a), cupy.asarray(b)) as product:
    algorithms = product.plan(epilog=advanced.MatmulEpilog.RELU_BIAS, epilog_inputs={"bias": bias})
    assert algorithms[0].algorithm_id >= 0
    assert algorithms[0].capabilities is not None
    product.autotune(iterations=2)
    assert np.allclose(product.execute().get(), np.maximum(a @ b + 1, 0), atol=1e-3)

signal = (a + 1j * b).astype("c16")
assert np.allclose(nvmath.fft.fft(cupy.asarray(signal)).get(), np.fft.fftn(signal))
assert np.allclose(nvmath.fft.rfft(cupy.asarray(signal.real.copy())).get(), np.fft.rfftn(signal.real))
print("done")
