"""What is taken for an address, and what never is."""

import ctypes

import numpy as np
import pytest
from array_kinds import ByDlpack, OnDevice, floats
from kit import algebra as a

NUMBER = ctypes.c_float(1)
TEXT = ctypes.c_char_p(b"text")
FUNCTION = ctypes.CFUNCTYPE(None)(print)


@pytest.mark.parametrize(
    "pointer",
    [ctypes.c_void_p(4096), ctypes.c_void_p(), ctypes.pointer(NUMBER), ctypes.byref(NUMBER), TEXT, FUNCTION],
    ids=lambda pointer: type(pointer).__name__,
)
def test_a_ctypes_pointer_passes_its_value(pointer):
    value = ctypes.cast(pointer, ctypes.c_void_p).value or 0
    assert a.address_of(pointer) == a.handle_value(pointer) == a.launch((pointer,)) == value


def test_a_ctypes_pointer_keeps_its_type():
    assert a.length(TEXT) == 4
    with pytest.raises(TypeError, match="holds float64, but the function takes float32"):
        a.address_of_floats(ctypes.pointer(ctypes.c_double()))
    with pytest.raises(ValueError, match="holds 0 bytes"):
        a.copy(ctypes.c_void_p(), b"x", 1)


def test_a_null_ctypes_pointer_receives_a_pointer():
    variable, elsewhere = ctypes.c_void_p(), np.zeros(1, "u8")
    for value in (4096, 8192):
        a.store_pointer(variable, value)
        assert variable.value == value
    a.store_pointer(ctypes.c_void_p(elsewhere.ctypes.data), 7)
    assert elsewhere[0] == 7


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (np.array([1.0], object), "Python objects"),
        (np.array(1.0, object), "Python objects"),
        (np.zeros(1, [("a", "i8"), ("b", "O")]), "Python objects"),
        (np.array(["text"], "T"), "Python objects"),
        (memoryview(np.array([1.0], object)), "Python objects"),
        (ctypes.py_object(1), "Python objects"),
        (np.ma.array(floats(1, 2), mask=[0, 1]), "no mask"),
        (np.ma.array(np.float32(1)), "no mask"),
        (OnDevice(floats(1), mask=OnDevice(np.ones(1, "?"))), "mask"),
        (OnDevice(floats(1), typestr="|O8"), "nothing that C can read"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_memory(value, reason):
    with pytest.raises(TypeError, match=reason):
        a.address_of(value)
    with pytest.raises(TypeError):
        a.launch((value,))


def test_a_field_may_have_an_o_in_its_name():
    records = np.zeros(1, [("Offset", "i4")])
    assert a.address_of(records) == records.ctypes.data


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32])
def test_a_small_numpy_integer_is_no_address(kind):
    with pytest.raises(TypeError, match="an address as an int"):
        a.address_of_integers(kind(5))
    assert a.launch((kind(5),)) == a.address_of(np.uint64(5)) == 5


def test_more_types_than_the_runtime_remembers():
    x = floats(1)
    for _ in range(40):
        assert a.address_of(type("Another", (OnDevice,), {})(x)) == a.address_of(x) == x.ctypes.data


def test_dlpack_tells_what_is_read_only():
    x = floats(1, 2)
    x.flags.writeable = False
    assert a.dot(ByDlpack(x), 1, x, 1) == 5
    with pytest.raises(ValueError, match="read-only"):
        a.axpy(1.0, x, 1, ByDlpack(x), 1)


def test_dlpack_is_asked_not_to_synchronise_or_copy():
    x, asked = floats(1), []

    class Claims:
        def __dlpack_device__(self):
            return 2, 0

        def __dlpack__(self, **options):
            asked.append(options)
            return x.__dlpack__(max_version=(1, 0), copy=len(asked) > 1)

    assert a.address_of(Claims()) == x.ctypes.data
    assert (asked[0]["stream"], asked[0]["copy"], asked[0]["max_version"][0]) == (-1, False, 1)
    with pytest.raises(BufferError, match="only a copy"):
        a.address_of(Claims())


def test_an_old_dlpack_producer_still_works():
    x = floats(1)
    assert a.address_of(type("Old", (), {"__dlpack__": lambda _: x.__dlpack__()})()) == x.ctypes.data


@pytest.mark.parametrize(
    "change", [{"shape": (-1,)}, {"shape": (2**62, 8)}, {"strides": (4, 4)}, {"data": 5}, {"data": (0, False)}]
)
def test_a_broken_interface_is_refused(change):
    with pytest.raises((TypeError, ValueError), match="argument 'memory'"):
        a.address_of(OnDevice(floats(1), **change))
