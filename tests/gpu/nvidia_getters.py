"""Calls NVIDIA's own bindings with the arguments that ours were given, and compares the answers."""

import ctypes
import enum
import importlib
import re
from dataclasses import dataclass


@dataclass
class Failure:
    """The answer of a call that the library refused."""

    status: int


class NoEquivalentError(Exception):
    """The package lacks the function, or wants it called in another way."""


def is_struct(value):
    return hasattr(value, "_c_name")


def load(module, name):
    try:
        return importlib.import_module(module), getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise NoEquivalentError(error) from None


# Where pynvml's parameters are not our required ones: its arguments, from ours.
PYNVML_ARGUMENTS = {
    "nvmlDeviceGetCpuAffinity": lambda device: (device, 64),
    "nvmlDeviceGetCpuAffinityWithinScope": lambda device, scope: (device, 64, scope),
    "nvmlDeviceGetMemoryAffinity": lambda device, scope: (device, 64, scope),
    "nvmlDeviceGetTemperatureV": lambda device: (device, 0),
    "nvmlSystemGetDriverBranch": lambda length: (),
    "nvmlVgpuTypeGetMaxInstancesPerGpuInstance": lambda: (0,),
}


def ask_pynvml(getter, arguments):
    pynvml, function = load("pynvml", getter.c_name)
    pynvml.nvmlInit()

    def convert(name, value):
        if re.fullmatch(r"(mig_)?device\d?|unit|\w+_instance|set", name) and name != "vgpu_instance":
            return ctypes.cast(value, pynvml.c_nvmlDevice_t)
        return int(value) if isinstance(value, enum.Enum) else value

    if any(map(is_struct, arguments.values())):
        raise NoEquivalentError("it has structs of its own")
    values = [convert(*each) for each in arguments.items()]
    try:
        return function(*PYNVML_ARGUMENTS.get(getter.c_name, lambda *same: same)(*values))
    except pynvml.NVMLError as error:
        return Failure(error.value)


def ask_nvml(getter, arguments):
    nvml, function = load("cuda.bindings.nvml", getter.name)
    try:
        return function(*(each.ptr if is_struct(each) else each for each in arguments.values()))
    except nvml.NvmlError as error:
        return Failure(int(error.status))


def ask_driver(getter, arguments):
    driver, function = load("cuda.bindings.driver", getter.c_name)

    def convert(value):
        if isinstance(value, enum.Enum):
            return getattr(driver, type(value).__doc__.rpartition("C: ")[2].removesuffix("_enum"))(int(value))
        if is_struct(value):
            return getattr(driver, re.sub(r"_v\d+$", "", value._c_name))(_ptr=value.ptr)
        if isinstance(value, list):
            return [convert(each) for each in value]
        return value.encode() if isinstance(value, str) else 0 if value is None else value

    values = [convert(each) for each in arguments.values()]
    # Where ours work out a length, these are told it.
    if getter.c_name in ("cuDeviceGetName", "cuDeviceGetPCIBusId"):
        values.insert(0, 256)
    if getter.c_name == "cuMemRangeGetAttribute":
        values.insert(0, 4)
    if getter.c_name.endswith("AtomicCapabilities") and "count" not in arguments:
        values.insert(1, len(values[0]))
    is_list = re.fullmatch(r"cuGraph(Get(Edges|Nodes|RootNodes)|NodeGetDependen\w+)(_v2)?", getter.c_name)
    if is_list:
        values.append(function(*values)[-1])
    status, *outputs = function(*values)
    if int(status):
        return Failure(int(status))
    if is_list:
        outputs.pop()
    return tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else status


ORACLES = {"nvml": [ask_pynvml, ask_nvml], "driver": [ask_driver]}

# Fields that differ between any two calls.
TIMES = ("timestamp", "referencetime", "latencyusec", "violationtime")


def folded(name):
    return name.replace("_", "").lower()


def as_list(value):
    """The items of anything that has some, or else None."""
    if isinstance(value, ctypes._Pointer) or not hasattr(value, "__len__"):
        return None
    return [value[index] for index in range(len(value))]


def as_number(value):
    if isinstance(value, ctypes._Pointer):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    if isinstance(value, ctypes._SimpleCData):
        return value.value or 0
    return value if isinstance(value, float) else int(value or 0)


def same_struct(ours, theirs):
    if hasattr(theirs, "getPtr"):
        return bytes(ours) == ctypes.string_at(theirs.getPtr(), ours.nbytes)
    # A list's method `count` is no field.
    their_names = {folded(name): name for name in dir(theirs) if name[0] != "_" and not isinstance(theirs, list)}
    shared = [name for name in ours._fields if folded(name) in their_names]
    if shared:
        return all(
            same(getattr(ours, name), getattr(theirs, their_names[folded(name)]))
            for name in shared
            if folded(name) not in TIMES
        )

    # Some return only the fields that they think are of interest.
    def is_a_field(value):
        return any(same(getattr(ours, name), value) for name in ours._fields)

    return is_a_field(theirs) or (isinstance(theirs, list | tuple) and bool(theirs) and all(map(is_a_field, theirs)))


def same(ours, theirs):
    """Whether two answers hold the same values, whatever their Python types."""
    if isinstance(ours, Failure) or isinstance(theirs, Failure):
        return ours == theirs
    try:
        if isinstance(ours, str):
            text = theirs if isinstance(theirs, str) else bytes(theirs).decode()
            return ours == text.partition("\0")[0]
        if isinstance(ours, bytes):
            return ours.rstrip(b"\0") == (theirs.encode() if isinstance(theirs, str) else bytes(theirs)).rstrip(b"\0")
        if isinstance(theirs, list) and len(theirs) == 1 and not isinstance(ours, list | memoryview):
            return same(ours, theirs[0])
        if isinstance(ours, int | float):
            return ours == as_number(theirs)
        if is_struct(ours) and len(ours) == 1:
            return same_struct(ours, theirs)
        if ours is None:
            return not theirs
        ours = ours.tolist() if isinstance(ours, memoryview) else list(ours)
        theirs = as_list(theirs)
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    except (TypeError, ValueError):
        return False
