"""Whether an array with gaps has every element that a function will touch.

Both are described by axes, each a count and a stride in bytes. The bytes of one element are an axis too.
"""

from __future__ import annotations

Axes = list[tuple[int, int]]


def unpack(lengths: bytes, strides: bytes, stride_unit: int, item_size: int) -> Axes:
    """Return an array's axes, from C's arrays of int64."""
    pairs = zip(memoryview(lengths).cast("q"), memoryview(strides).cast("q"), strict=True)
    return [(item_size, 1), *((length, stride * stride_unit) for length, stride in pairs)]


# These three return the axes of the functions of a recipe's lengths, for elements of `unit` bytes.


def vector(unit: int, count: int, increment: int) -> Axes:
    return [(unit, 1), (count, abs(increment) * unit)]


def matrix(unit: int, rows: int, columns: int, leading_dimension: int) -> Axes:
    return [(rows * unit, 1), (columns, leading_dimension * unit)]


def batch(unit: int, count: int, stride: int, each: Axes) -> Axes:
    return [*each, (count, stride * unit)]


def _merged(axes: Axes) -> Axes:
    """Return the axes that lead forward, by rising stride. One that only continues another is joined to it."""
    merged: Axes = []
    for count, stride in sorted((axis for axis in axes if axis[0] > 1 and axis[1] > 0), key=lambda axis: axis[1]):
        if merged and merged[-1][0] * merged[-1][1] == stride:
            merged[-1] = (merged[-1][0] * count, merged[-1][1])
        else:
            merged.append((count, stride))
    return merged


def _covers_forward(array: Axes, touched: Axes) -> bool:
    """Each step of the function must be a whole number of steps along the array's axes, and all together must fit."""
    axes = _merged(array)[::-1]
    steps_left = [count - 1 for count, _ in axes]
    for count, stride in _merged(touched):
        rest = stride
        for position, (_, axis_stride) in enumerate(axes):
            steps, rest = divmod(rest, axis_stride)
            steps_left[position] -= (count - 1) * steps
        if rest:
            return False
    return all(steps >= 0 for steps in steps_left)


def _reversed(axes: Axes) -> Axes:
    return [(count, -stride) for count, stride in axes]


def covers(array: Axes, touched: Axes) -> bool:
    return _covers_forward(array, touched) and _covers_forward(_reversed(array), _reversed(touched))
