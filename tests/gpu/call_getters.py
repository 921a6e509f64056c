"""Calls each getter of a library beside NVIDIA's packages, and prints the outcomes as JSON.

    call_getters.py nvml|driver

Each getter gets a process of its own, so that a crash or damaged memory is laid at the right door. This process never
starts the library, since a started one does not survive a fork.
"""

import ast
import enum
import importlib
import inspect
import itertools
import json
import multiprocessing.connection
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

from getter_arguments import DriverArguments, NvmlArguments
from nvidia_getters import ORACLES, Failure, NoEquivalentError, same

GETTER = re.compile(r"(^|_)(get_|query|is_|can_|on_same|enumerate|total_mem|occupancy)|^device_get$")
# These need an object of another API or write through an array of pointers, so there is no value to compare.
LEFT_OUT = re.compile(r"external_memory_.*|get_export_table|.*nv_sci_sync.*|(pointer|mem_range)_get_attributes")
AT_ONCE = 8
# A sensor's reading may change between our call and theirs.
TRIES = 8
PATIENCE_SECONDS = 60


@dataclass
class Getter:
    name: str
    c_name: str
    # Each required parameter's name, and the first type that the stub gives it.
    parameters: dict[str, str]


def getters_of(module):
    stub = Path(module.__file__).with_name(module.__name__.rpartition(".")[2] + ".pyi")
    found = {}
    for node in ast.parse(stub.read_text()).body:
        if isinstance(node, ast.FunctionDef) and GETTER.search(node.name) and not LEFT_OUT.fullmatch(node.name):
            c_name = re.search(r"Calls (\w+)", getattr(module, node.name).__doc__)
            types = {each.arg: ast.unparse(each.annotation).split()[0] for each in node.args.args}
            # The last overload that can be called has every parameter.
            if c_name and "_typing.Never" not in types.values():
                signature = inspect.signature(getattr(module, node.name)).parameters.values()
                required = {each.name: types.get(each.name, "") for each in signature if each.default is not None}
                found[node.name] = Getter(node.name, c_name[1], required)
    return list(found.values())


def argument_sets(module, getter, source):
    """One set for each combination of the members of the getter's enums."""
    special = getattr(source, getter.name, dict)()

    def choices(name, type_name):
        kind = getattr(module, type_name, None)
        if isinstance(kind, enum.EnumMeta):
            return list(dict.fromkeys(kind.__members__.values()))
        return [special[name] if name in special else getattr(source, name)]

    for values in itertools.product(*(choices(*each) for each in getter.parameters.items())):
        yield dict(zip(getter.parameters, values, strict=True))


def ask_ours(module, getter, arguments):
    try:
        return getattr(module, getter.name)(**arguments)
    except Exception as error:
        if not hasattr(error, "status"):
            raise
        return Failure(int(error.status))


def compare(module, library, getter, arguments, report):
    """Return a verdict on one call, and the answers. It agrees if any of NVIDIA's packages gives the same."""
    answers = {}
    for oracle in ORACLES[library]:
        for _ in range(TRIES):
            report("crashed", getter.name)
            try:
                ours = ask_ours(module, getter, arguments)
            except Exception as error:
                # An older driver lacks some functions, and an attribute of no known type needs the caller's memory.
                is_expected = type(error).__name__ == "FunctionNotFoundError" or "pass a buffer" in str(error)
                return "unavailable" if is_expected else "raised", repr(error)
            report("theirs crashed", oracle.__name__)
            try:
                theirs = oracle(getter, arguments)
            except NoEquivalentError:
                break
            except Exception as error:
                answers[f"{oracle.__name__} raised"] = repr(error)
                break
            if same(ours, theirs):
                return "both refuse" if isinstance(ours, Failure) else "agree", repr(ours)[:200]
            answers[oracle.__name__] = str(theirs)[:600]
    is_compared = any(oracle.__name__ in answers for oracle in ORACLES[library])
    return "differ" if is_compared else "alone", f"ours: {ours!r:.600}, {answers}"


def run_getter(module, library, getter, results):
    """In the child. Before each step it sends what is to be reported if it never sends more."""
    outcomes = []

    def report(*outcome):
        results.send([*outcomes, outcome])

    try:
        report("crashed", "while making the arguments")
        source = {"nvml": NvmlArguments, "driver": DriverArguments}[library](module)
        for arguments in argument_sets(module, getter, source):
            verdict, detail = compare(module, library, getter, arguments, report)
            members = [each.name for each in arguments.values() if isinstance(each, enum.Enum)]
            outcomes.append((verdict, f"{' '.join(members)} {detail}".strip()))
        results.send(outcomes)
    except Exception:
        report("no arguments", traceback.format_exc(limit=-1))


def main(library):
    module = importlib.import_module(f"acme.bindings.{library}")
    forking = multiprocessing.get_context("fork")
    waiting, running, outcomes = getters_of(module), {}, {}
    while waiting or running:
        while waiting and len(running) < AT_ONCE:
            getter = waiting.pop()
            receiver, sender = forking.Pipe(duplex=False)
            child = forking.Process(target=run_getter, args=(module, library, getter, sender))
            child.start()
            sender.close()
            running[receiver] = getter, child
        ready = multiprocessing.connection.wait(running, PATIENCE_SECONDS)
        if not ready:
            for _, child in running.values():
                child.kill()
        for receiver in ready:
            try:
                outcomes[running[receiver][0].name] = receiver.recv()
            except EOFError:
                running.pop(receiver)[1].join()
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(sys.argv[1])
