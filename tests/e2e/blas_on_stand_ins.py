"""Calls of cuBLAS, cuBLASLt, cuFFT and cuRAND on stand-ins. test_blas_lengths.py runs these with the bindings built."""

import os
from pathlib import Path

import numpy as np
import pytest
from acme.bindings import cublas, cublasLt, cufft, curand
from blas_calls import DATA_TYPES, calls_of, encode, routines_of
from stand_in import StandIn

HANDLE, ADDRESS = 1, 1 << 20
N, T = cublas.Operation.N, cublas.Operation.T


def stand_in(library):
    (path,) = Path(os.environ["STAND_INS"]).glob(f"lib{library}.so.*")
    return StandIn(path).activate(library)


FAKE = {library: stand_in(library) for library in ("cublas", "cublasLt", "cufft", "curand")}


@pytest.fixture(autouse=True)
def no_handlers_from_earlier_tests():
    FAKE["cublas"].reset()


class Device:
    """Describes memory on the device, which no stand-in reads."""

    def __init__(self, shape, dtype="float32", strides=None, address=ADDRESS):
        self.__cuda_array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape if isinstance(shape, tuple) else (shape,),
            "typestr": np.dtype(dtype).str,
            "strides": strides,
        }


def device_like(array):
    return Device(array.shape, array.dtype)


def is_refused(function, *arguments, **keywords):
    """Whether the call raises for its arguments."""
    try:
        function(*arguments, **keywords)
    except (TypeError, ValueError):
        return True
    return False


def assert_needs(length, call_with):
    call_with(length)
    assert is_refused(call_with, length - 1)


def exact_arrays(call):
    """Host arrays with just the items that the call needs."""
    arrays = {name: encode(np.zeros(length), call.types[name]) for name, length in call.lengths().items()}
    return arrays | {name: call.table(name, ADDRESS) for name in call.operands if call.has_tables}


def placed(call, arrays):
    return arrays | {name: device_like(arrays[name]) for name in call.operands}


def assert_exact_lengths(call):
    arrays = exact_arrays(call)
    call.run(HANDLE, placed(call, arrays))
    for name, array in arrays.items():
        assert is_refused(call.run, HANDLE, placed(call, arrays | {name: array[:-1]})), (call, name)


def first_calls():
    return (next(calls_of(cublas, name)) for name in routines_of(cublas))


def test_each_routine_needs_just_what_the_reference_touches():
    for name in routines_of(cublas):
        for call in calls_of(cublas, name):
            assert_exact_lengths(call)


def test_each_pointer_has_its_place():
    for call in first_calls():
        arrays = exact_arrays(call)
        on_device = {name: device_like(array) for name, array in arrays.items()}
        for mode, right in [(cublas.PointerMode.HOST, placed(call, arrays)), (cublas.PointerMode.DEVICE, on_device)]:
            FAKE["cublas"].returns("cublasGetPointerMode", mode=mode)
            call.run(HANDLE, right)
            for name in arrays:
                wrong = arrays[name] if isinstance(right[name], Device) else on_device[name]
                assert is_refused(call.run, HANDLE, right | {name: wrong}), (call, name, mode)


def test_each_pointer_has_its_elements():
    for call in first_calls():
        arrays = exact_arrays(call)
        for name, array in arrays.items():
            # Real and of another size, and no half of a complex number either.
            wrong = np.zeros(4096, "float16" if array.itemsize > 2 else "float64")
            assert is_refused(call.run, HANDLE, placed(call, arrays | {name: wrong})), (call, name)


def test_each_operand_of_an_ex_routine_has_its_own_type():
    mixed = {"x": "float16", "y": "float64", "a": "float16", "b": "float64", "alpha": "complex128"}
    mixed |= {"result": "complex128", "param": "float32"}
    for call in first_calls():
        if typed := {name: mixed[name] for name in mixed if f"{name}type" in call.keywords}:
            call.types |= typed
            assert_exact_lengths(call)


def test_factors_take_numbers_and_results_are_returned():
    for call in first_calls():
        arrays = placed(call, exact_arrays(call))
        arrays.pop("result", None)
        wanted = {name: encode(call.values()[name], call.types[name]) for name in call.factors}
        arrived = {}

        def handler(received, call=call, wanted=wanted, arrived=arrived):
            arrived |= {name: received.read_bytes(name, value.nbytes) for name, value in wanted.items()}
            if "result" in call.types:
                received.write("result", np.array([3], call.types["result"]).tobytes())

        call.run(HANDLE, placed(call, exact_arrays(call)))
        FAKE["cublas"].on(FAKE["cublas"].calls[-1].name, handler)
        returned = call.run(HANDLE, arrays | {name: value.item() for name, value in wanted.items()})
        assert arrived == {name: value.tobytes() for name, value in wanted.items()}, call
        assert returned == (3 if "result" in call.types else None), call


def test_the_factors_of_gemm_ex_follow_the_computation():
    compute, data = cublas.ComputeType, cublas.DataType
    for computation, output, factor in [
        (compute.COMPUTE_16F, data.R_16F, "float16"),
        (compute.COMPUTE_16F_PEDANTIC, data.R_16F, "float16"),
        (data.R_16F, data.R_16F, "float16"),
        (compute.COMPUTE_32F, data.R_16F, "float32"),
        (compute.COMPUTE_32F, data.R_16BF, "float32"),
        (compute.COMPUTE_32F_FAST_16F, data.R_32F, "float32"),
        (compute.COMPUTE_32F, data.C_32F, "complex64"),
        (compute.COMPUTE_32I, data.R_32I, "int32"),
        (compute.COMPUTE_64F, data.R_64F, "float64"),
        (compute.COMPUTE_64F_PEDANTIC, data.C_64F, "complex128"),
    ]:
        operand, right = (ADDRESS, output, 1), np.ones(1, factor)
        for alpha, refused in [(right, False), (right.view("uint8"), False), (right.view("uint8")[:-1], True)]:
            arguments = (HANDLE, N, N, 1, 1, 1, alpha, *operand, *operand, right, *operand, computation, -1)
            assert is_refused(cublas.gemm_ex, *arguments) == refused, (computation, output)


def test_counts_are_taken_from_the_arrays():
    cublas.saxpy(HANDLE, 2.0, Device(9), 2, Device(5), 1)
    assert FAKE["cublas"].calls[-1].arguments["n"] == 5
    cublas.sger(HANDLE, 2.0, Device(3), 1, Device(5), 1, Device(15), 3)
    assert [FAKE["cublas"].calls[-1].arguments[name] for name in "mn"] == [3, 5]
    assert is_refused(cublas.saxpy, HANDLE, 2.0, Device(4), 1, Device(5), 1)


def test_views_pass_with_their_own_strides():
    every_other, corner = Device(4, strides=(8,)), Device((3, 2), strides=(32, 4))
    for inc, refused in [(2, False), (1, True)]:
        assert is_refused(cublas.sscal, HANDLE, 4, 2.0, every_other, inc) == refused
        assert is_refused(cublas.get_vector, 4, 4, every_other, inc, np.zeros(4, "f4"), 1) == refused
    for lda, refused in [(8, False), (2, True)]:
        assert is_refused(cublas.sger, HANDLE, 2, 3, 2.0, Device(2), 1, Device(3), 1, corner, lda) == refused
        assert is_refused(cublas.get_matrix, 2, 3, 4, corner, lda, np.zeros(6, "f4"), 2) == refused


def test_a_batch_may_share_a_matrix_or_run_backwards():
    def multiply(a, stride):
        cublas.sgemm_strided_batched(
            HANDLE, N, N, 2, 2, 2, 1.0, a, 2, stride, Device(12), 2, 4, 0.0, Device(12), 2, 4, 3
        )

    multiply(Device(4), 0)
    multiply(Device((3, 4), strides=(-16, 4)), -4)
    assert is_refused(multiply, Device(12), -4)


def test_what_is_not_read_may_be_none():
    cublas.sgeam(HANDLE, T, N, 2, 3, 1.0, Device(6), 3, 0.0, None, 2, Device(6), 2)
    cublas.sgemm(HANDLE, N, N, 2, 3, 4, 0.0, None, 2, None, 4, 2.0, Device(6), 2)
    cublas.sgetrf_batched(HANDLE, 3, Device(2, "int64"), 3, None, None, 2)
    assert is_refused(cublas.sgeam, HANDLE, T, N, 2, 3, 1.0, Device(6), 3, 0.0, None, 2, None, 2)


def test_copies_count_elements_of_the_stated_size():
    def host(length):
        return np.zeros(length, "float64")

    def device(length):
        return Device(length, "float64")

    # The last items of a vector of 4 with steps of 2 and 3, and of a 3 by 4 matrix in columns of 5 and 6.
    vectors, matrices = ((4, 8), (2, 7), (3, 10)), ((3, 4, 8), (5, 18), (6, 21))
    names = [
        name for name in cublas.__all__ if name.startswith(("set_vector", "get_vector", "set_matrix", "get_matrix"))
    ]
    assert len(names) == 16
    for name in names:
        sizes, (source_step, read), (target_step, written) = vectors if "vector" in name else matrices
        source, target = (host, device) if name.startswith("set") else (device, host)
        stream = [None] if "async" in name else []
        for from_array, to_array, refused in [
            (source(read), target(written), False),
            (source(read - 1), target(written), True),
            (source(read), target(written - 1), True),
            (target(read), target(written), True),
            (source(read), source(written), True),
        ]:
            arguments = (*sizes, from_array, source_step, to_array, target_step, *stream)
            assert is_refused(getattr(cublas, name), *arguments) == refused, name


def test_rotations_are_made_from_single_values():
    def ones(length, dtype="float32"):
        return np.ones(length, dtype)

    FAKE["cublas"].returns("cublasSrotg", c=0.75, s=0.5)
    assert cublas.srotg(HANDLE, ones(1), ones(1)) == (0.75, 0.5)
    assert cublas.srotg(HANDLE, ones(1), ones(1), ones(1), ones(1)) is None
    assert_needs(1, lambda length: cublas.srotg(HANDLE, ones(1), ones(length)))
    assert_needs(5, lambda length: cublas.srotmg(HANDLE, ones(1), ones(1), ones(1), 2.0, ones(length)))
    double = DATA_TYPES["float64"]
    values = [ones(1, "float64"), double] * 4
    assert_needs(5, lambda length: cublas.rotmg_ex(HANDLE, *values, ones(length, "float64"), double, double))


def test_batched_solvers_need_an_entry_for_each_matrix():
    table, numbers = (lambda length: Device(length, "int64")), (lambda length: Device(length, "int32"))
    tables, pivots, statuses = (table, 2), (numbers, 6), (numbers, 2)
    for function, arguments in [
        (cublas.sgetrf_batched, [3, tables, 3, pivots, statuses]),
        (cublas.dgetri_batched, [3, tables, 3, pivots, tables, 3, statuses]),
        (cublas.cgetrs_batched, [N, 3, 1, tables, 3, pivots, tables, 3, None]),
        (cublas.zmatinv_batched, [3, tables, 3, tables, 3, statuses]),
        (cublas.sgeqrf_batched, [4, 3, tables, 4, tables, None]),
        (cublas.dgels_batched, [N, 4, 3, 1, tables, 4, tables, 4, None, statuses]),
    ]:
        exact = [each[0](each[1]) if isinstance(each, tuple) else each for each in arguments]
        function(HANDLE, *exact, 2)
        for position, each in enumerate(arguments):
            if isinstance(each, tuple):
                short = [*exact[:position], each[0](each[1] - 1), *exact[position + 1 :]]
                assert is_refused(function, HANDLE, *short, 2), (function, position)


def test_groups_have_a_factor_each():
    def multiply(length):
        two, table, double = [1, 1], Device(2, "int64"), cublas.DataType.R_64F
        operand = (table, double, two)
        arguments = ([N, N], [N, N], two, two, two, np.ones(length), *operand, *operand, np.ones(2), *operand, 2, two)
        cublas.gemm_grouped_batched_ex(HANDLE, *arguments, cublas.ComputeType.COMPUTE_64F)

    assert_needs(2, multiply)


def test_cublaslt_takes_matrices_on_the_device():
    def multiply(a):
        one = np.ones(1, "float32")
        cublasLt.matmul(HANDLE, 2, one, a, 3, Device(4), 3, one, None, 3, Device(4), 3, None, None, 0, None)

    multiply(Device(4))
    assert is_refused(multiply, np.ones(4, "float32"))


def test_cufft_checks_places_and_elements_and_works_in_place():
    real, spectrum = Device(8), Device(5, "complex64", address=2 * ADDRESS)
    for source, target in [(real, spectrum), (real, real), (spectrum, spectrum)]:
        cufft.exec_r2c(HANDLE, source, target)
        cufft.exec_c2r(HANDLE, target, source)
    assert is_refused(cufft.exec_r2c, HANDLE, np.zeros(8, "float32"), spectrum)
    assert is_refused(cufft.exec_r2c, HANDLE, Device(8, "float64"), spectrum)
    assert is_refused(cufft.exec_z2d, HANDLE, Device(5, "complex128", address=2 * ADDRESS), real)
    assert is_refused(cufft.exec_z2z, HANDLE, spectrum, spectrum, cufft.FORWARD)
    assert_needs(2, lambda length: cufft.plan_many(2, [8] * length, None, 1, 0, None, 1, 0, cufft.Type.C2C, 1))


def test_curand_fills_either_place():
    for make in (Device, np.zeros):
        assert_needs(6, lambda length, make=make: curand.generate_normal(HANDLE, make(length, "float32"), 6, 0, 1))
        assert_needs(6, lambda length, make=make: curand.generate_binomial(HANDLE, make(length, "uint32"), 6, 9, 0.5))
        assert is_refused(curand.generate_uniform, HANDLE, make(6, "float64"), 6)
        curand.generate_uniform_double(HANDLE, make(7, "float64"))
        assert FAKE["curand"].calls[-1].arguments["num"] == 7


def test_the_result_of_uint8gemm_may_be_transposed():
    def multiply(transc, length):
        a, b, c = (Device(each, "uint8") for each in (8, 12, length))
        cublas.uint8gemm_bias(HANDLE, N, N, transc, 2, 3, 4, a, 0, 2, b, 0, 4, c, 0, 5, 1, 0)

    assert_needs(12, lambda length: multiply(N, length))
    assert_needs(8, lambda length: multiply(T, length))
