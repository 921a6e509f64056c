"""cuBLAS with no more memory than the recipe demands, so that compute-sanitizer sees a length that is too short."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from blas_calls import NAME, ROUTINES, calls_of, decode, encode, routines_of, squashed

TOLERANCES = {"bfloat16": 3e-2, "float16": 5e-3, "float32": 1e-3, "complex64": 1e-3}


@pytest.fixture
def cublas(cuda):
    return cuda.cublas


@pytest.fixture
def handle(cublas):
    made = cublas.create()
    yield made
    cublas.destroy(made)


@pytest.fixture
def upload(cupy):
    """Copies an array to an allocation of just its size. A pool would round that up."""
    with cupy.cuda.using_allocator(None):
        yield cupy.asarray


def check_against_the_reference(call, handle, upload, scalars_on_device):
    values, lengths = call.values(), call.lengths()
    expected = call.expected(values)
    host = {name: encode(values[name][: lengths[name]], call.types[name]) for name in values}
    device = {name: upload(array) for name, array in host.items() if scalars_on_device or name in call.operands}
    pointers = host | device
    if not scalars_on_device:
        pointers |= {name: host[name].item() for name in call.factors}
        pointers.pop("result", None)
    if call.has_tables:
        pointers |= {name: upload(call.table(name, device[name].data.ptr)) for name in call.operands}

    returned = call.run(handle, pointers)

    found = {name: decode(array.get(), call.types[name]) for name, array in device.items()}
    if "result" in values and not scalars_on_device:
        found["result"] = np.array([returned])
    tolerance = max(TOLERANCES.get(each, 1e-10) for each in call.types.values())
    for name, array in found.items():
        wanted = expected[name][: lengths[name]]
        if (call.routine, name) == ("herkx", "c"):
            # The sample's product is not Hermitian, so the diagonal's imaginary part is not defined.
            array, wanted = (
                np.where(np.arange(len(each)) % (call.numbers["ldc"] + 1), each, each.real) for each in (array, wanted)
            )
        np.testing.assert_allclose(
            array, wanted, rtol=0, atol=tolerance * abs(wanted).max(), err_msg=f"{name} of {call}"
        )


@pytest.mark.parametrize("routine", ROUTINES.split())
def test_each_routine_agrees_with_the_reference(cublas, handle, upload, routine):
    names = [name for name in routines_of(cublas) if NAME.fullmatch(squashed(name))["routine"] == routine]
    assert names
    for name in names:
        calls = list(calls_of(cublas, name))
        cublas.set_pointer_mode(handle, cublas.PointerMode.HOST)
        for call in calls:
            check_against_the_reference(call, handle, upload, scalars_on_device=False)
        cublas.set_pointer_mode(handle, cublas.PointerMode.DEVICE)
        check_against_the_reference(calls[0], handle, upload, scalars_on_device=True)


def test_torch_tensors_with_numbers_and_no_counts(cublas, handle, torch):
    x, y = torch.randn(9, device="cuda"), torch.randn(5, device="cuda")
    wanted = y + 2.5 * x[::2]
    cublas.saxpy(handle, 2.5, x[::2], 2, y, 1)
    torch.testing.assert_close(y, wanted)
    assert cublas.sdot(handle, x, 2, y, 1) == pytest.approx((x[::2] @ y).item(), abs=1e-4)
    assert cublas.isamax(handle, 9, x, 1) == x.abs().argmax().item() + 1


def test_bfloat16_tensors_that_require_gradients(cublas, handle, torch):
    a, b = (torch.randn(shape, device="cuda", dtype=torch.bfloat16, requires_grad=True) for shape in [(5, 7), (7, 3)])
    c, plain, kind = torch.empty(5, 3, device="cuda", dtype=torch.bfloat16), cublas.Operation.N, cublas.DataType.R_16BF
    how = cublas.ComputeType.COMPUTE_32F, cublas.GemmAlgo.DEFAULT
    cublas.gemm_ex(handle, plain, plain, 3, 5, 7, 2.0, b, kind, 3, a, kind, 7, 0.0, c, kind, 3, *how)
    torch.testing.assert_close(c, 2 * (a @ b).detach(), atol=0.1, rtol=0.02)


def test_mistakes_are_refused_and_change_nothing(cublas, handle, torch):
    x = torch.ones(4, device="cuda")
    for count, alpha, vector in [(4, 2.0, x.double()), (5, 2.0, x), (4, 2.0, x.cpu()), (2, 2.0, x[::2]), (4, x[:1], x)]:
        with pytest.raises((TypeError, ValueError)):
            cublas.sscal(handle, count, alpha, vector, 1)
    cublas.set_pointer_mode(handle, cublas.PointerMode.DEVICE)
    with pytest.raises((TypeError, ValueError)):
        cublas.sscal(handle, 4, 2.0, x, 1)
    with pytest.raises((TypeError, ValueError)):
        cublas.snrm2(handle, 4, x, 1)
    assert x.tolist() == [1] * 4


def test_pinned_memory_serves_as_device_memory(cublas, handle, torch):
    x = torch.ones(4).pin_memory()
    cublas.sscal(handle, 4, 3.0, x, 1)
    torch.cuda.synchronize()
    assert x.tolist() == [3] * 4


def test_copies(cublas, handle, upload):
    source, on_device, back = np.arange(18.0), upload(np.zeros(21)), np.zeros((4, 3))
    cublas.set_matrix(3, 4, 8, source, 5, on_device, 6)
    cublas.get_matrix(3, 4, 8, on_device, 6, back, 3)
    assert back.tolist() == [[5 * column + row for row in range(3)] for column in range(4)]
    on_device, back = upload(np.zeros(10)), np.zeros(4)
    cublas.set_vector(4, 8, source[:7], 2, on_device, 3)
    cublas.get_vector(4, 8, on_device[::3], 3, back, 1)
    assert back.tolist() == [0, 2, 4, 6]


def test_a_rotation_is_returned(cublas, handle):
    a, b = np.array([3.0]), np.array([4.0])
    assert cublas.drotg(handle, a, b) == pytest.approx((0.6, 0.8))
    assert a[0] == pytest.approx(5)


def test_batched_solvers(cublas, handle, upload):
    def table(arrays):
        return upload(np.array([each.data.ptr for each in arrays], "int64"))

    random = np.random.default_rng(0)
    matrices, sides = random.random((2, 3, 3)) + np.eye(3), random.random((2, 3))
    factors, solutions = [upload(each.T.copy()) for each in matrices], [upload(each) for each in sides]
    inverses, pivots, statuses = (
        [upload(np.zeros((3, 3))) for _ in sides],
        upload(np.zeros(6, "i4")),
        upload(np.ones(2, "i4")),
    )
    of_factors, of_solutions, of_inverses = table(factors), table(solutions), table(inverses)
    cublas.dgetrf_batched(handle, 3, of_factors, 3, pivots, statuses, 2)
    assert cublas.dgetrs_batched(handle, cublas.Operation.N, 3, 1, of_factors, 3, pivots, of_solutions, 3, None, 2) == 0
    cublas.dgetri_batched(handle, 3, of_factors, 3, pivots, of_inverses, 3, statuses, 2)
    assert statuses.tolist() == [0, 0]
    for matrix, side, solution, inverse in zip(matrices, sides, solutions, inverses, strict=True):
        np.testing.assert_allclose(solution.get(), np.linalg.solve(matrix, side))
        np.testing.assert_allclose(inverse.get().T, np.linalg.inv(matrix))


def test_cufft_in_place_with_one_complex_array(cuda, upload):
    signal = np.arange(8, dtype="f4")
    data = upload(np.append(signal, np.zeros(2, "f4")).view("c8"))
    plan = cuda.cufft.plan1d(8, cuda.cufft.Type.R2C, 1)
    cuda.cufft.exec_r2c(plan, data, data)
    np.testing.assert_allclose(data.get(), np.fft.rfft(signal), atol=1e-4)
    cuda.cufft.destroy(plan)


NVMATH_ON_OUR_MODULES = """
import sys
from acme.bindings import cublas, cublasLt
sys.modules |= {"nvmath.bindings.cublas": cublas, "nvmath.bindings.cublasLt": cublasLt}

import torch
from nvmath.linalg.advanced import matmul, matmulmod
assert matmulmod.cublaslt is cublasLt
a, b = torch.randn(16, 32, device="cuda"), torch.randn(32, 8, device="cuda")
torch.testing.assert_close(matmul(a, b, alpha=2.0), 2 * a @ b, atol=1e-3, rtol=1e-3)
"""


def test_nvmaths_matmul_runs_on_our_modules(torch):
    """In a process of its own, since the modules must be swapped before nvmath is imported."""
    if not importlib.util.find_spec("nvmath"):
        pytest.skip("needs nvmath-python")
    subprocess.run([sys.executable, "-c", NVMATH_ON_OUR_MODULES], check=True)
