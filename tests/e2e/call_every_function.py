"""Calls every bound function against its stand-in, and checks each argument as it arrives.

    call_every_function.py COVERAGE_JSON STAND_INS_JSON

The stand-ins are compiled with the headers' own prototypes, so they are an independent witness.
"""

import ctypes
import importlib
import json
import random
import re
import struct
import sys

from stand_in import StandIn

LENGTH = 3
# Enough for a length that is computed from that one, such as 1 << n or n * m.
ITEMS = 27
FORMATS = {"bool": "?", "float32": "f", "float64": "d", "intp": "Q"}
FORMATS |= {f"{sign}int{8 << i}": code.upper() if sign else code for sign in ("", "u") for i, code in enumerate("bhiq")}
chance = random.Random(0)


def any_value(scalar):
    """A value that uses the type's whole width, so that truncation shows."""
    if scalar == "string":
        return f"text {chance.random()}"
    if scalar in ("bool", "float32", "float64"):
        return {"bool": chance.random() < 0.5, "float32": chance.randrange(1, 4000) / 8, "float64": chance.random()}[
            scalar
        ]
    return struct.unpack(FORMATS[scalar], chance.randbytes(struct.calcsize(FORMATS[scalar])))[0]


def as_c(value):
    return value.encode() if isinstance(value, str) else value


class Trial:
    """One call in its long form: what is passed, what must arrive, and what must come back."""

    def __init__(self, module, function):
        self.module = module
        self.lengths = {entry["length"] for entry in function["parameters"]}
        self.passed, self.checks, self.outputs, self.keep = {}, [], {}, []
        formulas = " ".join(entry["length_expression"] for entry in function["parameters"] if entry["role"] == "array")
        for position, entry in enumerate(function["parameters"]):
            if entry["type"]:
                self.add(entry, position in self.lengths or entry["c_name"] in re.findall(r"\w+", formulas))

    def make(self, entry, is_length=False):
        if entry["scalar"] != "record":
            return LENGTH if is_length else any_value(entry["scalar"])
        kind = getattr(self.module, entry["class"])
        return kind.from_bytes(chance.randbytes(kind().nbytes))

    def add(self, entry, is_length):
        name, role = entry["c_name"], entry["role"]
        if entry["passed"] == "never":
            self.outputs[name] = any_value("intp") if role == "view" else self.make(entry)
            return
        if role in ("value", "struct", "string"):
            value = any_value("string") if role == "string" else self.make(entry, is_length)
            expected = bytes(value) if role == "struct" else as_c(value)
            self.checks.append(lambda call: call.arguments[name] == expected)
        elif role in ("reads", "updates"):
            value = self.make(entry, is_length)
            self.checks.append(lambda call: call.read(name) == [value])
            if role == "updates":
                self.outputs[name] = self.make(entry)
        elif role == "array":
            value = [self.make(entry) for _ in range(ITEMS)]
            if entry["scalar"] == "record":
                self.checks.append(
                    lambda call: call.read_bytes(name, ITEMS * value[0].nbytes) == b"".join(map(bytes, value))
                )
            else:
                self.checks.append(lambda call: call.read(name, ITEMS) == list(map(as_c, value)))
        elif role == "attribute" and entry["passed"] == "always" and entry["length"] < 0:
            value = chance.randbytes(8)
            self.checks.append(lambda call: call.read_bytes(name, 8) == value)
        elif role == "kernel-arguments":
            value = (any_value("int64"),)
            self.checks.append(lambda call: ctypes.c_int64.from_address(call.read(name)[0]).value == value[0])
        else:
            # A length behind a pointer is read, so that one is real memory.
            self.keep.append(ctypes.c_uint64(LENGTH))
            value = ctypes.addressof(self.keep[-1]) if is_length else any_value("intp") | 1
            self.checks.append(lambda call: call.arguments[name] == value)
        self.passed[entry["name"]] = value


def try_function(module, stand_in, c_name, function):
    trial = Trial(module, function)
    result_type = next(entry["result"] for entry in stand_in.functions if entry["name"] == c_name)
    plain_result = not function["raises"] and result_type["type"] not in ("none", "record")
    result = any_value(result_type["type"]) if plain_result else None
    verdicts = []

    def handler(call):
        verdicts.append(all(check(call) for check in trial.checks) and call.symbol == function["symbol"])
        for name, value in trial.outputs.items():
            call.write(name, value)
        return result

    stand_in.reset()
    stand_in.on(c_name, handler)
    call = getattr(module, function["name"])
    for returned in (call(*trial.passed.values()), call(**trial.passed)):
        expected = list(trial.outputs.values())
        values = list(returned) if isinstance(returned, tuple) else [] if returned is None else [returned]
        if function["returns"][:1] == ["(result)"]:
            first = values.pop(0)
            assert result is None or first == result, (c_name, first, result)
        assert values == expected, (c_name, values, expected)
    assert verdicts == [True, True], c_name


def main(coverage_file, stand_ins_file):
    with open(coverage_file) as coverage, open(stand_ins_file) as stand_ins:
        libraries, paths = (
            json.load(coverage)["libraries"],
            {entry["library"]: entry["path"] for entry in json.load(stand_ins)["stand_ins"]},
        )
    called = 0
    for library in libraries:
        stand_in = StandIn(paths[library["library"]]).activate(library["library"])
        module = importlib.import_module(f"acme.bindings.{library['library']}")
        # The driver's loader makes calls of its own, which must come before any handler is set.
        importlib.import_module(f"acme.bindings._internal.{library['library']}")._inspect_function_pointers()
        for c_name, function in library["api"]["functions"].items():
            if function["symbol"]:
                try_function(module, stand_in, c_name, function)
            else:
                # The header's own code runs, so its pointers must be real.
                values = [
                    bytearray(4096) if entry["role"] == "pointer" or entry["scalar"] == "intp" else 0
                    for entry in function["parameters"]
                    if entry["passed"] == "always"
                ]
                getattr(module, function["name"])(
                    *(ctypes.addressof(ctypes.c_char.from_buffer(value)) if value else 0 for value in values)
                )
            called += 1
        for name in module.__all__:
            getattr(module, name)
    print(called)


if __name__ == "__main__":
    main(*sys.argv[1:])
