"""Elements, places, layouts and lengths."""

import random
import warnings

import numpy as np
import pytest
from array_kinds import ByDlpack, OnDevice, floats
from kit import algebra as a

PROTOCOLS = [lambda array: array, OnDevice, ByDlpack]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("function", "passing", "refused"),
    [
        (a.address_of_floats, "f4 u1 i1 c8", "f8 f2 i8 i2 c16 ?"),
        (a.address_of_integers, "i4 u4 u1", "i8 i2 f8"),
        (a.address_of_halves, "f2 u1", "f4"),
        (a.address_of_complex, "c8 f4 u1", "c16 f2"),
        (a.address_of, "f8 f2 ? c16", ""),
    ],
)
def test_elements_of_another_size_are_refused(protocol, function, passing, refused):
    with warnings.catch_warnings(action="error"):
        for dtype in passing.split():
            array = np.zeros(16, dtype)
            assert function(protocol(array)) == array.ctypes.data
    for dtype in refused.split():
        with pytest.raises(TypeError, match=f"holds {np.dtype(dtype).name}, but the function takes"):
            function(protocol(np.zeros(16, dtype)))


def test_another_byte_order_is_refused_where_elements_matter():
    swapped = np.ones(2, ">f4")
    assert a.address_of(swapped) == swapped.ctypes.data
    for array in (swapped, OnDevice(swapped)):
        with pytest.raises(TypeError, match="byte-swapped float32"):
            a.address_of_floats(array)


def test_another_kind_warns_once():
    halves = np.zeros(1, "f2")
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert [a.address_of_brain_floats(halves) for _ in range(3)] == [halves.ctypes.data] * 3
    assert [(warning.category, warning.filename) for warning in caught] == [(RuntimeWarning, __file__)]
    assert "argument 'x': the memory holds float16, but the function takes bfloat16" in str(caught[0].message)


def test_a_warning_that_is_an_error_stops_every_call():
    for _ in range(2):
        with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning):
            a.address_of_integers(floats(1))


def test_host_memory_is_refused_for_the_device():
    x = floats(1)
    assert a.address_on_device(OnDevice(x)) == a.address_on_device(x.ctypes.data) == x.ctypes.data
    for array in (x, ByDlpack(x), bytearray(4)):
        with pytest.raises(TypeError, match="expected device memory"):
            a.address_on_device(array)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_counted_bytes_must_lie_side_by_side(protocol):
    block, copy = np.arange(24, dtype="f4").reshape(2, 3, 4), np.zeros(24, "f4")
    for dense in (block.T, block.transpose(1, 0, 2)):
        a.copy(copy, protocol(dense))
        assert copy.tolist() == list(range(24))
    for view in (block[:, :, ::2], block[::-1], block[:, :2], np.broadcast_to(block[0, 0], (3, 4))):
        with pytest.raises(ValueError, match="not contiguous"):
            a.copy(copy, protocol(view), view.nbytes)


def random_view(chance, base):
    steps = [chance.choice([1, 1, 1, 2, -1]) for _ in base.shape]
    view = base[tuple(slice(chance.choice([0, 0, 1]), chance.choice([None, 3])) for _ in base.shape)]
    return view[tuple(slice(None, None, step) for step in steps)].transpose(chance.sample(range(3), 3))


def test_a_call_touches_only_its_view():
    """The library marks what it touches, and NumPy says what belongs to the view."""
    chance, passed = random.Random(1), 0
    for _ in range(4000):
        base = np.zeros((4, 5, 6), "f4")
        view = random_view(chance, base)
        strides = [1, 2, 0, *(stride // 4 for stride in view.strides)]
        sizes = [chance.randint(0, 3), chance.randint(1, 3), chance.choice(strides), chance.randint(1, 2)]
        try:
            a.mark(chance.choice(PROTOCOLS)(view), *sizes, chance.choice(strides))
        except ValueError:
            assert not base.any()
            continue
        passed += 1
        assert view.sum() == base.sum() == sizes[0] * sizes[1] * sizes[3]
    assert 1000 < passed < 3500


def test_a_view_passes_with_its_own_strides():
    chance = random.Random(2)
    for _ in range(300):
        view = np.zeros((4, 5, 6), "f4")[
            :: chance.choice([1, 2, -1]), 1 :: chance.choice([1, 3]), : chance.randint(1, 6)
        ]
        count, columns, rows = view.shape
        a.mark(view, rows, columns, view.strides[1] // 4, count, view.strides[0] // 4)
        assert (view == 1).all()


def test_a_length_that_overflows_is_refused():
    for stride in (2**62, -1):
        with pytest.raises(ValueError, match="overflows, or a negative stride"):
            a.mark(floats(1, 2, 3), 1, 1, 1, 5, stride)


def test_counts_may_be_left_out():
    x, y = floats(1, 2, 3, 4, 5), floats(1, 1, 1)
    assert a.dot(x, 2, y, 1) == a.dot(x[::2], 2, y, 1) == a.dot(x=x, incx=-2, y=y, incy=1) == 9
    assert a.dot(None, x, 2, y.ctypes.data, 1, None) == a.dot(3, x, 2, y, 1) == 9
    assert a.dot(floats(), 1, floats(), 1) == 0
    with pytest.raises(ValueError, match="makes 'n' 3, and an earlier argument 5"):
        a.dot(x, 1, y, 1)
    with pytest.raises(TypeError, match="'n' must be given"):
        a.dot(x.ctypes.data, 1, y.ctypes.data, 1)
    with pytest.raises(TypeError, match="'n' must be given"):
        a.dot(x, 0, y, 1)
    with pytest.raises(ValueError, match="not contiguous"):
        a.dot(x[::2], 1, y, 1)
