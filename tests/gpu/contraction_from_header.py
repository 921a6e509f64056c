"""Contracts two tensors through the bindings that `init` proposes for cuTENSOR's header, with no edits.

It needs a GPU and CuPy. In an empty folder named `acme`:

    orchestrate init --header <site-packages>/cutensor/include/cutensor.h
    orchestrate run -- python <this file> acme.bindings.cutensor
"""

import importlib
import sys

import cupy
import numpy as np

ALIGNMENT = 256  # of CuPy's allocations


def contract(cutensor, subscripts, a, b):
    """Return what `numpy.einsum(subscripts, a, b)` does, for arrays of doubles and subscripts like "ij,jk->ik"."""
    of_a, of_b, of_c = subscripts.replace("->", ",").split(",")
    extents = dict(zip(of_a + of_b, a.shape + b.shape, strict=True))
    a, b, c = cupy.asarray(a), cupy.asarray(b), cupy.zeros([extents[mode] for mode in of_c])
    handle, plain = cutensor.create(), cutensor.Operator.IDENTITY

    def describe(array, modes):
        strides = [stride // array.itemsize for stride in array.strides]
        tensor = cutensor.create_tensor_descriptor(handle, array.ndim, array.shape, strides, cutensor.R_64F, ALIGNMENT)
        return tensor, [ord(mode) for mode in modes]

    left, right, result = describe(a, of_a), describe(b, of_b), describe(c, of_c)
    operation = cutensor.create_contraction(
        handle, *left, plain, *right, plain, *result, plain, *result, cutensor.COMPUTE_DESC_64F
    )
    preference = cutensor.create_plan_preference(handle, cutensor.Algo.DEFAULT, cutensor.JitMode.NONE)
    size = cutensor.estimate_workspace_size(handle, operation, preference, cutensor.WorksizePreference.DEFAULT)
    plan, workspace = cutensor.create_plan(handle, operation, preference, size), cupy.empty(size, "u1")
    cutensor.contract(handle, plan, np.ones(1), a, b, np.zeros(1), c, c, workspace, size, None)
    product = c.get()

    cutensor.destroy_plan(plan)
    cutensor.destroy_plan_preference(preference)
    cutensor.destroy_operation_descriptor(operation)
    for tensor, _ in [left, right, result]:
        cutensor.destroy_tensor_descriptor(tensor)
    cutensor.destroy(handle)
    return product


def main(module_name):
    random, subscripts = np.random.default_rng(0), "mhkn,ukvh->munv"
    a, b = random.random((12, 6, 8, 10)), random.random((7, 8, 9, 6))
    product, expected = contract(importlib.import_module(module_name), subscripts, a, b), np.einsum(subscripts, a, b)
    np.testing.assert_allclose(product, expected, rtol=1e-12)
    print(f"{subscripts} agrees with NumPy to {abs(product - expected).max():.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
