"""The examples that have kernels of their own. Each needs its build on the path too:

PYTHONPATH=$(orchestrate -C examples/glue-free build) orchestrate -C tests/gpu run -- python -m pytest
"""

import os
import threading

import numpy as np
import pytest

# Long enough that work on any other stream would overtake it.
DELAY_CYCLES = 200_000_000


def example(module, folder):
    return pytest.importorskip(module, reason=f"needs a GPU and a build of examples/{folder}")


@pytest.fixture
def ops(cuda):
    return example("saxpy", "glue-free").ops


def test_torch_cupy_and_jax_arrays_mix(ops, torch, cupy):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    x = pytest.importorskip("jax.numpy").arange(1000, dtype="float32") ** 2
    y, out = cupy.arange(1000, dtype="f4"), torch.empty(1000, device="cuda")
    ops.axpy(2.0, x, y, out)
    ops.negate(out)
    assert out.tolist() == [-(2 * i * i + i) for i in range(1000)]
    with pytest.raises((TypeError, ValueError), match="read-only"):
        ops.scale(x, 2.0)


def test_wrong_arrays_never_reach_the_kernel(ops, torch):
    x = torch.ones(8, device="cuda")
    with pytest.raises(ValueError, match="holds 8 items"):
        ops.scale(x, 9, 2.0)
    with pytest.raises(TypeError, match="holds float16"):
        ops.scale(x.half(), 2.0)
    with pytest.raises(ValueError, match="not contiguous"):
        ops.scale(x[::2], 2.0)
    with pytest.raises(ops.OpsError, match="invalid argument"):
        ops.scale(x.data_ptr(), -1, 2.0)
    assert x.tolist() == [1] * 8


def test_host_memory_is_refused_unless_the_device_reaches_it(ops, cuda, torch):
    pinned, pageable = torch.ones(8).pin_memory(), np.ones(8, "f")
    ops.scale(pinned, 2.0)
    if cuda.driver.device_get_attribute(cuda.driver.DeviceAttribute.PAGEABLE_MEMORY_ACCESS, 0):
        ops.scale(pageable, 1.0)
    else:
        with pytest.raises(TypeError, match="expected device memory"):
            ops.scale(pageable, 2.0)
    torch.cuda.synchronize()
    assert pinned.tolist() == [2] * 8


@pytest.mark.parametrize(("stream", "expected"), [(None, 6), (0, 3)])
def test_it_queues_behind_torchs_current_stream_unless_given_another(ops, torch, stream, expected):
    x = torch.ones(8, device="cuda")
    # Loading a kernel waits for the device, so both are loaded first.
    ops.scale(x, 1.0)
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(DELAY_CYCLES)
        x.fill_(3)
        ops.scale(x, 2.0, stream=stream)
    torch.cuda.synchronize()
    assert x.tolist() == [expected] * 8


def test_torchs_graph_captures_it(ops, torch):
    x = torch.ones(8, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ops.scale(x, 2.0)
    assert x.tolist() == [1] * 8
    for _ in range(3):
        graph.replay()
    assert x.tolist() == [8] * 8


def test_cupys_graph_captures_it(ops, cupy):
    x = cupy.ones(8, "f4")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        ops.scale(x, 2.0)
        graph = stream.end_capture()
        assert x.tolist() == [1] * 8
        graph.launch()
        graph.launch()
        assert x.tolist() == [4] * 8


def test_streams_that_disagree_are_refused(ops, torch, cupy):
    x, y = torch.ones(8, device="cuda"), cupy.ones(8, "f4")
    with torch.cuda.stream(torch.cuda.Stream()):
        with pytest.raises(ValueError, match="different current streams"):
            ops.axpy(1.0, x, y, x)
        with pytest.raises(ValueError, match="no array among the arguments tells a stream"):
            ops.scale(x.data_ptr(), 8, 2.0)


def test_a_thread_with_no_context_can_call(ops, torch):
    x = torch.ones(8, device="cuda")
    thread = threading.Thread(target=ops.scale, args=(x, 5.0))
    thread.start()
    thread.join()
    assert x.tolist() == [5] * 8


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_a_custom_op_under_torch_compile(ops, torch, mode):
    from saxpy.torch_ops import axpy

    compiled = torch.compile(lambda x, y: axpy(3.0, x.sin(), y).square().sum(), fullgraph=True, mode=mode)
    # From the third call on, reduce-overhead replays a graph.
    for _ in range(4):
        x, y = (torch.randn(300, device="cuda", requires_grad=True) for _ in range(2))
        ours = torch.autograd.grad(compiled(x, y), (x, y))
        torch.testing.assert_close(ours, torch.autograd.grad((3 * x.sin() + y).square().sum(), (x, y)))


def test_the_torch_operator_forward_and_backward(torch):
    softshrink = example("softshrink", "torch-operator").softshrink
    x = torch.randn(70, 9, device="cuda", dtype=torch.double, requires_grad=True)
    torch.testing.assert_close(softshrink(x.T, 0.3), torch.nn.functional.softshrink(x.T, 0.3))
    assert torch.autograd.gradcheck(softshrink, (x,))
    torch.library.opcheck(torch.ops.softshrink.forward.default, (x.float(), 0.5))


@pytest.mark.parametrize("head_size", [32, 64])
def test_attention_agrees_with_torch(torch, head_size):
    flash = example("attention", "attention").flash
    q, k, v, out = (torch.randn(150, head_size, device="cuda") for _ in range(4))
    flash.forward(q, k, v, out, 150, head_size)
    torch.testing.assert_close(out, torch.softmax(q @ k.T / head_size**0.5, -1) @ v, atol=1e-4, rtol=1e-4)


def test_nanobind_sums_a_tensor(torch):
    assert example("reduce.sums", "nanobind").total(torch.ones(1000, device="cuda")) == 1000


@pytest.mark.parametrize("form", ["fatbin", "ptx"])
def test_the_driver_launches_device_code_from_the_package(cuda, torch, form):
    from acme.bindings import built_file

    module = cuda.driver.module_load(built_file(f"acme/count.{form}"))
    out = torch.zeros(4, dtype=torch.int32, device="cuda")
    cuda.driver.launch_kernel(cuda.driver.module_get_function(module, "count"), 1, 1, 1, 4, 1, 1, 0, 0, (out,), None)
    assert out.tolist() == [1, 2, 3, 4]
    cuda.driver.module_unload(module)


def test_the_kernel_for_every_platform(torch):
    values = torch.ones(1000, device="cuda")
    example("everywhere", "everywhere").scale(values, 999, 2.5)
    assert values.tolist() == [2.5] * 999 + [1]
