"""Calls every bound function with random arguments. Each call must be right, or raise.

    call_at_random.py COVERAGE_JSON STAND_INS_JSON ROUNDS

Run it under AddressSanitizer. The stand-in for each function reads and writes all the memory that the recipe says it
does, by lengths that are computed here, apart from the runtime. "Device" arrays are host memory, so that it can.
"""

import collections
import ctypes
import importlib
import json
import random
import re
import sys
import warnings

import numpy as np
from stand_in import StandIn

REFUSALS = (TypeError, ValueError, OverflowError, BufferError, MemoryError)
DTYPES = ["f4", "f8", "f2", "c8", "c16", "i4", "i8", "u8", "u1", "?", ">f4"]
USUAL_DTYPES = {"float": "f4", "double": "f8", "int": "i4", "long": "i8", "float2": "c8", "double2": "c16"}
chance = random.Random(13)


class OnDevice:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__


def span(count, stride, each):
    return (count - 1) * stride + each if count > 0 and each > 0 else 0


FUNCTIONS = {
    "vector": lambda count, increment: span(count, abs(increment), 1),
    "matrix": lambda rows, columns, leading: span(columns, leading, rows),
    "batch": span,
    "abs": abs,
    "min": min,
    "max": max,
}


def length_of(expression, call):
    """Return None for an expression that Python does not read as C does. test_formulas.py has the compiler judge those."""
    if not re.fullmatch(r"[\w\s(),+*-]+", expression):
        return None
    try:
        return eval(expression, dict(FUNCTIONS), call.arguments)
    except (NameError, SyntaxError, TypeError):
        return None


def random_array(entry):
    usual = USUAL_DTYPES.get(entry["resolved_type"].removeprefix("const ").removesuffix("*").strip(), "u1")
    # Counts that are read from memory stay small too.
    array = np.zeros(
        chance.choice([0, 1, 3, 16, 64, 64, 64]), usual if chance.random() < 0.9 else chance.choice(DTYPES)
    )
    array = array[:: chance.choice([1] * 12 + [2, -1])]
    is_on_device = entry["place"] == "device"
    return OnDevice(array) if is_on_device != (chance.random() < 0.05) else array


def random_value(module, entry):
    """Mostly something that might do. No int is passed for a pointer, since an address cannot be checked."""
    role = entry["role"]
    if chance.random() < 0.03:
        return chance.choice([None, 2.5, 1j, "text", b"bytes", [], [1, None], np.array([1], object), object()])
    if entry["scalar"] == "record":
        kind = getattr(module, entry["class"])
        return kind() if role == "struct" else chance.choice([kind(), kind(3), [kind()] * 3, None])
    if role in ("value", "reads", "updates"):
        return "text" if entry["scalar"] == "string" else chance.choice([0, 1, 1, 2, 2, 3, 3, 4, 100, -1])
    if role == "string":
        return "text"
    if role == "array":
        return ["text" if entry["scalar"] == "string" else 1] * chance.randrange(6)
    if role == "kernel-arguments":
        return tuple(chance.choice([1, np.float32(1), OnDevice(np.zeros(1))]) for _ in range(chance.randrange(30)))
    if role == "callback":
        return None
    if entry["length_expression"] == "1" and chance.random() < 0.5:
        return 2.5
    return random_array(entry)


def touch(call, function, sizes, passed):
    """Do to each array what the real function might, and see that it is the caller's own."""
    for entry in function["parameters"]:
        address, given = call.arguments.get(entry["c_name"]), passed.get(entry["name"])
        if entry["role"] not in ("pointer", "array", "fill", "output") or not address or entry["elements"]:
            continue
        is_counted_by_pointer = entry["length"] >= 0 and function["parameters"][entry["length"]]["role"] != "value"
        if is_counted_by_pointer or (entry["role"] == "fill" and entry["scalar"] != "uint8"):
            continue
        length = 1 if entry["role"] == "output" else length_of(entry["length_expression"] or "0", call)
        size = max(length or 0, 0) * sizes[entry["c_name"]]
        array = getattr(given, "array", given)
        if isinstance(array, np.ndarray) and entry["role"] == "pointer":
            assert address == array.ctypes.data
            if not array.flags.contiguous:
                continue  # tests/arrays has the oracle for these
            assert size <= array.nbytes
        content = ctypes.string_at(address, size)
        if entry["writable"]:
            ctypes.memmove(address, content, size)


def try_function(module, stand_in, c_name, function, outcomes):
    described = next(entry for entry in stand_in.functions if entry["name"] == c_name)
    sizes = {entry["name"]: max(entry["pointee_size"], 1) for entry in described["parameters"]}
    visible = [entry for entry in function["parameters"] if entry["passed"] != "never"]
    # Some leave out parameters, by position or by name.
    kept = [entry for entry in visible if chance.random() < (0.5 if entry["passed"] == "optionally" else 0.97)]
    passed = {entry["name"]: random_value(module, entry) for entry in kept}
    by_position = len(kept) == len(visible) and chance.random() < 0.7
    faults = []

    def handler(call):
        try:
            touch(call, function, sizes, passed)
        except AssertionError as fault:  # ctypes would only print it
            faults.append((fault, call))

    stand_in.reset()
    stand_in.on(c_name, handler)
    call = getattr(module, function["name"])
    try:
        call(*passed.values()) if by_position else call(**passed)
        outcomes["called"] += 1
    except REFUSALS:
        outcomes["refused"] += 1
    assert not faults, (faults, passed)


def main(coverage_file, stand_ins_file, rounds):
    with open(coverage_file) as coverage, open(stand_ins_file) as stand_ins:
        libraries = json.load(coverage)["libraries"]
        paths = {entry["library"]: entry["path"] for entry in json.load(stand_ins)["stand_ins"]}
    warnings.simplefilter("ignore", RuntimeWarning)
    outcomes = collections.Counter()
    for library in libraries:
        stand_in = StandIn(paths[library["library"]]).activate(library["library"])
        module = importlib.import_module(f"acme.bindings.{library['library']}")
        importlib.import_module(f"acme.bindings._internal.{library['library']}")._inspect_function_pointers()
        for c_name, function in library["api"]["functions"].items():
            # A function that the header defines would run for real.
            for _ in range(int(rounds) if function["symbol"] else 0):
                try_function(module, stand_in, c_name, function, outcomes)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
