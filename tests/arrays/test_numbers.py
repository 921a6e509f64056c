"""Python numbers for pointers to one value, and for counts that are read and written."""

import ctypes
import errno

import numpy as np
import pytest
from array_kinds import OnDevice, floats
from kit import algebra as a

# Values of cudaDataType.
R_32F, R_64F, R_16F, C_32F, C_64F, R_32I, R_16BF, R_4I = 0, 1, 2, 4, 5, 10, 14, 16


def test_alpha_takes_a_number_and_an_int_stays_an_address():
    two = floats(2)
    for alpha in (2.0, np.float64(2), np.float32(2), ctypes.c_float(2), two, two.ctypes.data):
        y = floats(1, 1)
        a.axpy(2, alpha, floats(1, 2), 1, y, 1)
        assert y.tolist() == [3, 5]
    for alpha, error in [(2j, TypeError), (1e39, OverflowError), (floats(), ValueError), (None, ValueError)]:
        with pytest.raises(error, match="argument 'alpha'"):
            a.axpy(2, alpha, floats(1, 2), 1, y, 1)
    with pytest.raises(TypeError, match="`scalars` in the recipe"):
        a.address_of_floats(2.0)


def test_a_result_works_both_ways():
    x, result = floats(1, 2), floats(0)
    assert a.dot(2, x, 1, x, 1, result) is None
    assert a.dot(2, x, 1, x, 1) == result[0] == 5
    assert a.scale_complex(1j, 2.0) == a.scale_complex(np.complex64(1j), a.Complex(x=2)) == 2j


@pytest.mark.parametrize(
    ("data_type", "dtype", "value"),
    [(R_32F, "f4", 0.1), (R_64F, "f8", 0.1), (R_16F, "f2", 0.1), (C_32F, "c8", 0.1j), (C_64F, "c16", 0.1 + 2j)],
)
def test_a_number_takes_the_type_that_a_parameter_gives(data_type, dtype, value):
    expected, stored = np.array([value], dtype), np.zeros(1, dtype)
    a.copy_number(value, stored, data_type, expected.nbytes)
    assert stored == expected
    assert a.copy_number(expected, data_type, expected.nbytes) == expected.item()


def test_types_that_numpy_lacks_or_that_take_no_float():
    assert a.copy_number(1.00390625, R_16BF, 2) == 1  # halfway, so to the even one
    assert a.copy_number(1.01171875, R_16BF, 2) == 1.015625
    assert a.copy_number(np.array([-7], "i4"), R_32I, 4) == -7
    for data_type in (R_32I, R_4I):
        with pytest.raises(TypeError, match="argument 'from_'"):
            a.copy_number(1.0, bytearray(4), data_type, 1)
    with pytest.raises(TypeError, match="cannot be returned"):
        a.copy_number(b"x", R_4I, 1)


def test_a_count_behind_a_pointer_takes_a_number():
    numbers, count = np.zeros(2, "i4"), np.array([1], "i4")
    assert a.list(count=2) == [10, 11]
    assert a.list(count=10) == a.list(count=5_000_000) == a.list() == [10, 11, 12]
    assert a.list(numbers, 2) == 2
    assert a.list(count=count) == a.list(count=count.ctypes.data) == [10]
    with pytest.raises(ValueError, match="holds 2 items, but count is 3"):
        a.list(numbers, 3)
    with pytest.raises(TypeError, match="host memory"):
        a.list(count=OnDevice(count))


def test_a_workspace_tells_its_size():
    assert a.estimate(None) == (0, 64)
    assert a.estimate(bytearray(70)) == (70, 64)
    assert a.estimate(16, bytearray(70)) == (16, 64)
    with pytest.raises(ValueError, match="holds 8 bytes, but size is 16"):
        a.estimate(16, bytearray(8))


def test_a_negative_result_raises_with_errno():
    for call in (lambda: a.fail(errno.ENOENT), lambda: a.fail(error=errno.ENOENT)):
        with pytest.raises(FileNotFoundError):
            call()
