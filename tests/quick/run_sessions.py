"""Imports the modules of each case, runs its session, and prints the transcripts as JSON. See test_cases.py.

    run_sessions.py SESSIONS_JSON

The file maps each case to its `statements`, and to the path of its `stand_in`, if it has one.
"""

import contextlib
import ctypes
import gc
import importlib
import io
import json
import os
import sys
import types
import weakref
from pathlib import Path

from stand_in import StandIn

# No real memory lies below this, so a lower address is one that a session made up, and the same in every run.
LOWEST_REAL_ADDRESS = 0x10000


def device_array(address, length):
    """An array of floats on a device."""
    interface = {"data": (address, False), "shape": (length,), "typestr": "<f4"}
    return types.SimpleNamespace(__cuda_array_interface__=interface)


def show_argument(value, kind):
    if kind == "record":
        return f"<bytes {value.hex()}>"
    if kind in ("intp", "string") and not value:
        return "NULL"
    if kind == "intp" and value >= LOWEST_REAL_ADDRESS:
        return "<address>"
    return repr(value)


def show_call(fake, call):
    function = next(each for each in fake.functions if each["symbol"] == call.symbol)
    arguments = [
        f"{each['name']}={show_argument(call.arguments[each['name']], each['type'])}" for each in function["parameters"]
    ]
    return f"[C] {call.symbol}({', '.join(arguments)})\n"


def run_statement(statement, names):
    """Return what Python's prompt would print."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(compile(statement + "\n", "<session>", "single"), names)
        except Exception as error:
            print(f"{type(error).__name__}: {error}")
    return printed.getvalue()


def run_session(case, session):
    for layer in ("_internal.", "cy"):
        importlib.import_module(f"cases.{layer}{case}")
    kit = importlib.import_module(f"cases.{case}")
    # A module makes each of its members when that is first asked for.
    for member in kit.__all__:
        getattr(kit, member)

    fake = None
    if session["stand_in"]:
        fake = StandIn(session["stand_in"]).activate(case)
    names = {"kit": kit, "fake": fake, "device_array": device_array}
    names |= {module.__name__: module for module in (ctypes, gc, os, weakref)}
    transcript = ""
    for statement in session["statements"]:
        printed = run_statement(statement, names)
        transcript += f">>> {statement}\n"
        if fake:
            transcript += "".join(show_call(fake, call) for call in fake.calls)
            fake.calls.clear()
        transcript += printed
    return transcript


if __name__ == "__main__":
    sessions = json.loads(Path(sys.argv[1]).read_text())
    print(json.dumps({case: run_session(case, session) for case, session in sessions.items()}))
