"""Outputs, strings, buffers, arrays, attributes, callbacks and kernel arguments."""

import array
import ctypes
import gc
import pathlib
import struct
import weakref

import numpy as np
import pytest
from kit import gadget as g


class DeviceArray:
    def __init__(self, address, shape=(4,), readonly=False, strides=None):
        self.__cuda_array_interface__ = {
            "data": (address, readonly),
            "shape": shape,
            "typestr": "<f4",
            "strides": strides,
        }


class DlpackOnly:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__


def test_returned_outputs():
    assert (g.create(7), g.destroy(7), g.double(-21), g.sizes()) == (7, None, -42, 100)


def test_optional_outputs_work_both_ways():
    quotient, remainder = np.zeros(1, "i4"), ctypes.c_int()
    assert g.divide(7, 2) == g.divide(7, by=2) == g.divide(None, 7, 2, None) == (3, 1)
    assert g.divide(quotient, 9, 4, remainder) is None
    assert (quotient[0], remainder.value) == (2, 1)
    assert g.divide(8, 5, remainder=remainder) == 1
    with pytest.raises(ValueError, match="'quotient': it holds 0 items"):
        g.divide(bytearray(3), 1, 1, None)
    with pytest.raises(TypeError, match="host memory"):
        g.divide(DeviceArray(16), 1, 1, None)


def test_a_plain_pointer_takes_every_kind_of_memory():
    values, point = np.zeros((2, 2), order="F"), g.Point()
    assert [g.address_of(v) for v in (None, 16, np.intp(32), DeviceArray(48))] == [0, 16, 32, 48]
    assert g.address_of(values) == g.address_of(DlpackOnly(values)) == values.ctypes.data
    assert g.address_of(point) == point.ptr
    single = np.array([5])
    assert g.address_of(single) == single.ctypes.data
    for wrong in ("text", 1.5, [1]):
        with pytest.raises(TypeError, match="expected an address"):
            g.address_of(wrong)
    with pytest.raises(ValueError, match="contiguous"):
        g.address_of(np.zeros(8)[::2])


def test_sizes_are_checked_against_memory():
    memory = bytearray(b"abcd")
    g.zero(memory, 3)
    assert memory == b"\0\0\0d"
    assert g.echo_address(DeviceArray(100), 16) == 116
    assert g.echo_address(DeviceArray(100, shape=(2,), strides=(40,)), 4) == 104
    with pytest.raises(ValueError, match="not contiguous"):
        g.echo_address(DeviceArray(100, shape=(2,), strides=(40,)), 8)
    for short, size in [(memory, 5), (None, 1), (DeviceArray(100), 17), (DlpackOnly(np.zeros(2)), 17)]:
        with pytest.raises(ValueError, match=f"but size is {size}"):
            g.zero(short, size)
    memory.append(0)  # no export was left behind


@pytest.mark.parametrize("memory", [b"abcd", DeviceArray(16, readonly=True), g.Point.from_buffer(bytes(8))])
def test_read_only_memory_is_no_output(memory):
    with pytest.raises(ValueError, match="read-only"):
        g.zero(memory, 1)


def test_strings():
    assert [g.length(text, None) for text in ("é", b"abc", pathlib.Path("a/b.c"), "\udcff")] == [2, 3, 5, 1]
    assert g.total_length(3, ("a", b"bb", "ccc")) == 6
    for text, error in [("a\0b", ValueError), (b"\0", ValueError), (None, TypeError), (5, TypeError)]:
        with pytest.raises(error, match="argument 'text'"):
            g.length(text, "")
    for texts, error in [("abc", TypeError), (["a\0"], ValueError), ([], ValueError), ([None], TypeError)]:
        with pytest.raises(error, match="argument 'texts'"):
            g.total_length(1, texts)


def test_host_arrays():
    numbers = array.array("i", [1, 2, 3])
    for given in ([1, 2, 3], range(1, 4), np.array([1, 2, 3], "i8"), numbers, numbers.buffer_info()[0]):
        assert g.total(given, 3) == 6
    assert g.total(list(range(2000)), 2000) == 1999000
    assert g.total_x([g.Point(x=1), (2, 0), {"x": 4}], 3) == g.total_x(g.Point(2, x=3.5), 2) == 7
    for count in (4, -1):
        with pytest.raises(ValueError, match=f"holds 3 items, but count is {count}"):
            g.total([1, 2, 3], count)
    with pytest.raises(OverflowError):
        g.total([2**31], 1)
    with pytest.raises(ValueError, match="length needed is 3"):
        g.first_of_three(np.zeros(2, "i4"))


def test_a_size_call_pair_works_both_ways():
    image = bytearray(g.get_image_size(1))
    assert g.get_image(1, image) is None
    assert g.get_image(1) == image == b"a\0b\xff\0"
    with pytest.raises(ValueError, match="holds 4 bytes"):
        g.get_image(1, bytearray(4))
    with pytest.raises(g.GadgetError):
        g.get_image(None)


def test_filled_buffers():
    assert (g.get_name(5), g.get_name(5, length=4)) == ("gadget 5", "gad")
    name = bytearray(7)
    assert g.get_name(5, name=name) is None
    assert name == b"gadget\0"
    with pytest.raises(ValueError, match="holds 7 bytes, but length is 8"):
        g.get_name(name, 8, 5)
    with pytest.raises(ValueError, match="cannot be -1"):
        g.get_name(5, length=-1)
    with pytest.raises(TypeError, match="'length' must be given"):
        g.get_name(5, name=16)


def test_lists_of_unknown_length():
    assert g.get_edges() == ([0, 10, 20], [g.Color.RED, g.Color.BLUE, 3])
    starts, colors = np.zeros(2, "i4"), np.zeros(2, "i4")
    assert g.get_edges(starts, colors) == 2
    assert starts.tolist() == [0, 10]
    with pytest.raises(ValueError, match="'colors'"):
        g.get_edges(starts, colors[:1])
    assert [point.x for point in g.find_points(5)] == [1, 2]
    assert g.find_points(1, g.Point(1)) == 1
    with pytest.raises(TypeError, match="expected Point, not Config"):
        g.find_points(1, g.Config())


def test_a_table_that_the_library_owns():
    assert g.get_table(2).tolist() == [[1, 2], [3, 4]]
    assert ctypes.c_uint.from_address(g.get_table()).value == 1
    with pytest.raises(ValueError, match="only 3 rows"):
        g.get_table(4)


@pytest.mark.parametrize(("key", "value"), [("LEVEL", -3), ("SCALE", 0.1), ("TILES", [4, 5, 6]), ("TARGET", 2**40)])
def test_typed_attributes(key, value):
    g.set_attribute(g.Key[key], value)
    assert g.get_attribute(g.Key[key]) == value


def test_attributes_in_the_c_form():
    value, written = np.array([9], g.get_attribute_dtype(g.Key.LEVEL)), np.zeros(1, "u8")
    g.set_attribute(g.Key.BLOB, value.ctypes.data, 2)
    value[0] = 0
    assert g.get_attribute(g.Key.BLOB, value, 2, written) is None
    assert (value.dtype, value[0], written[0], g.get_attribute(g.Key.BLOB, value)) == ("i2", 9, 2, 2)
    with pytest.raises(ValueError, match=r"BLOB.* is not known"):
        g.get_attribute(g.Key.BLOB)
    with pytest.raises(OverflowError):
        g.set_attribute(g.Key.LEVEL, 2**15)
    with pytest.raises(ValueError, match="holds 2 bytes"):
        g.set_attribute(g.Key.LEVEL, value, 4)


def test_a_callback_for_one_call_is_let_go():
    def visitor(value, label, data):
        return value + len(label) + data

    assert (g.visit(visitor, 100), g.visit(None, None)) == (125, -1)
    watcher = weakref.ref(visitor)
    del visitor
    gc.collect()
    assert watcher() is None


def test_a_kept_callback_runs_later_on_another_thread():
    g.remember(lambda value, label, _: value * 2 if label is None else 0)
    gc.collect()
    assert g.recall_on_thread(21) == 42
    g.remember(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda value, *_: -value))
    gc.collect()
    assert g.recall_on_thread(4) == -4


def test_kernel_arguments():
    expected = {
        "q": (-5, -5),
        "Q": (2**63, 2**63),
        "f": (np.float32(1.5), 1.5),
        "d": (np.float64(2.5), 2.5),
        "h": (ctypes.c_short(-2), -2),
        "P": (DeviceArray(4096), 4096),
        "N": (None, 0),
        "3s": (b"xyz", b"xyz"),
        "4xf": (g.Point(y=8), 8),
    }
    arguments = tuple(given for given, _ in expected.values())
    for index, (layout, (_, value)) in enumerate(expected.items()):
        assert struct.unpack(layout, g.launch(arguments, index, struct.calcsize(layout))) == (value,)
    for wrong, message in [(1.5, "float or a double"), (np.zeros(3), "host array"), ("text", "expected")]:
        with pytest.raises(TypeError, match=message):
            g.launch((wrong,), 0, 4)
