"""Ints of one or two digits are read from their objects, and others through Python. All must reach C unchanged."""

import enum
import random
import sys

import pytest
from kit._internal import _scalars, utils

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
EDGES = [2**bits + step for bits in (0, 7, 8, 15, 16, 29, 30, 31, 32, 59, 60, 61, 63, 64, 90) for step in (-1, 0, 1)]


class Count(int):
    pass


def numbers():
    chance = random.Random(1)
    sizes = EDGES + [chance.getrandbits(chance.randrange(1, 66)) for _ in range(300)]
    plain = [sign * size for size in sizes for sign in (1, -1)]
    return [*plain, *map(Count, plain), True, False, *enum.IntEnum("Size", {"NONE": 0, "HUGE": 2**40, "LESS": -3})]


@pytest.mark.parametrize("scalar", INTEGERS)
def test_a_field_gets_the_bytes_that_python_would_give(scalar):
    size, memory = _scalars.SIZES[scalar], bytearray(16)
    kind = type("Holder", (utils._Block,), {"value": utils._Field("value", 4, size, _scalars.CODES[scalar])})
    holder = utils._view(kind, utils._region(memory)[0], len(memory), 1, False)
    for number in numbers():
        expected = memory[:] = b"\xaa" * 16
        try:
            stored = number.to_bytes(size, sys.byteorder, signed=scalar[0] == "i")
        except OverflowError:
            with pytest.raises(OverflowError):
                holder.value = number
        else:
            holder.value = number
            expected = expected[:4] + stored + expected[4 + size :]
        assert memory == expected, number
