"""Needs examples/kernels on the path too:

PYTHONPATH=$(orchestrate -C examples/kernels build) orchestrate -C tests/gpu run -- python -m pytest
"""

import pytest


def test_the_kernels_example_agrees_with_torch(torch):
    layers = pytest.importorskip("dense.layers", reason="needs a GPU and a build of examples/kernels")
    from dense.bindings import cublas

    inputs, weights, bias, out = (torch.randn(shape, device="cuda") for shape in [(33, 20), (20, 17), (17,), (33, 17)])
    layers.linear_relu(cublas.create(), out, inputs, weights, bias, 33, 20, 17)
    layers.scale(out, out.numel(), 0.5, torch.cuda.current_stream())
    torch.testing.assert_close(out, 0.5 * torch.relu(inputs @ weights + bias))
    with pytest.raises(ValueError, match="holds 17 items"):
        layers.scale(bias, 18, 1)
