"""Plain numbers by position take a short path. It must agree with the general one, which keywords take."""

import ctypes
import inspect
import random

import numpy as np
from kit import gadget as g

EDGES = [0, 1, -1, True, 0.5, 1e39, float("inf"), None, "1", np.int16(3), g.Color.RED]
EDGES += [
    sign * 2**bits + step for bits in (7, 8, 15, 16, 30, 31, 32, 60, 63, 64) for sign in (1, -1) for step in (-1, 0)
]


def outcome(call):
    try:
        return call()
    except (TypeError, OverflowError) as error:
        return type(error), str(error)


def test_numbers_convert_alike():
    names = list(inspect.signature(g.sum).parameters)
    for index, name in enumerate(names):
        for edge in EDGES:
            values = [0.0 if each.startswith("f") else 0 for each in names]
            values[index] = edge
            keywords = dict(zip(names, values, strict=True))
            assert outcome(lambda v=values: g.sum(*v)) == outcome(lambda k=keywords: g.sum(**k)), name


def test_kernel_arguments_pack_alike():
    chance = random.Random(1)
    items = [0, -5, 2**63, np.float32(1.5), np.int8(-2), np.complex128(1j), ctypes.c_short(-2), b"xyz", None, 1.5]
    copy = np.zeros(16, "B")
    for _ in range(300):
        arguments = tuple(
            chance.choice(items[: chance.choice([2, 7, 10])]) for _ in range(chance.choice([1, 4, 24, 25]))
        )
        index = chance.randrange(len(arguments))
        short = outcome(lambda a=arguments, i=index: g.launch_into(a, i, copy.ctypes.data, 16) or bytes(copy))
        general = outcome(lambda a=arguments, i=index: g.launch_into(a, i, copy, size=16) or bytes(copy))
        assert short == general
