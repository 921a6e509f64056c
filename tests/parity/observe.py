"""observe.py SUBJECT API.json STAND-INS: prints, as JSON, what whichever `cuda.bindings` is installed does.

tests/e2e/test_cuda_bindings.py runs it on NVIDIA's and on ours, and compares. API.json is our `coverage --json`, from
which both runs make the same arguments.
"""

import ctypes
import importlib
import inspect
import json
import os
import re
import sys
from pathlib import Path

import expressions
import numpy as np

CLASSIC = ["driver", "runtime", "nvrtc"]
LOWPP = ["cufile", "nvfatbin", "nvjitlink", "nvml", "nvvm"]
SUBJECT, API_FILE, STAND_INS = sys.argv[1:]
API = {entry["library"]: entry["api"] for entry in json.loads(Path(API_FILE).read_text())["libraries"]}
sys.path.append(STAND_INS)


def module(library):
    return importlib.import_module(f"cuda.bindings.{library}")


def public_names(owner):
    return [name for name in dir(owner) if not name.startswith("_")]


def is_enum(kind):
    return isinstance(kind, type) and hasattr(kind, "__members__")


def class_name(value):
    """A struct has several names, and one that is nested has none."""
    name = re.sub(r"(_[vV]\d+)?(_st|_union|_struct)?$", "", type(value).__name__)
    name = name.replace("cudaUUID_t", "CUuuid")
    name = re.sub(r"(launchAttribute|streamAttr|kernelNodeAttr)Value", "Value", name, flags=re.I)
    return "nested" if re.match(r"anon_|_py_anon|\w+__\w", name) else name


def is_address(number):
    """A Python that is not position-independent, as Debian's, has its data and its heap below 4 GiB."""
    if not 2**22 < number <= 2**32:
        return number > 2**32
    with open("/proc/self/maps") as maps:
        ranges = [line.split()[0].split("-") for line in maps]
    return any(int(start, 16) <= number < int(end, 16) for start, end in ranges)


def shown(value):
    """What both must agree on. Addresses differ from run to run."""
    if isinstance(value, tuple | list):
        return [type(value).__name__, *map(shown, value)]
    if is_enum(type(value)):
        return f"enum {int(value)}"
    if isinstance(value, bytes):
        return repr(value)
    if isinstance(value, int) and is_address(value):
        return "address"
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    is_handle = hasattr(value, "getPtr") and repr(value).startswith("<")
    return f"{class_name(value)} {shown(int(value))}" if is_handle else class_name(value)


def outcome(action, show=shown):
    try:
        return show(action())
    except Exception as error:
        return f"raises {type(error).__name__}"


def in_own_process(action):
    """A library may crash on arguments that mean nothing, and may keep an error for the next call."""
    reader, writer = os.pipe()
    if not os.fork():
        os.write(writer, json.dumps(action()).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answer = pipe.read()
    os.wait()
    return json.loads(answer or '"crashes"')


def stand_in(file):
    from stand_in import StandIn

    return StandIn(Path(STAND_INS, file))


def stand_in_driver():
    """NVIDIA's module asks the driver for each function."""
    driver = stand_in("libcuda.so.1")
    library, symbols = ctypes.CDLL(driver.path), {each["name"]: each["symbol"] for each in driver.functions}

    def look_up(call):
        name, version = call.arguments["symbol"].decode(), call.arguments["cudaVersion"]
        forms = [
            (facts["abi_version"], each)
            for each, facts in API["driver"]["functions"].items()
            if re.fullmatch(rf"{name}(_v\d)?", each)
        ]
        name = max((form for form in forms if form[0] <= version), default=(0, name))[1]
        call.write("pfn", ctypes.cast(getattr(library, symbols[name]), ctypes.c_void_p).value if name in symbols else 0)

    driver.on("cuGetProcAddress", look_up)
    return driver


def argument_for(classic, function, parameter, *, as_list):
    kind = getattr(classic, parameter["class"], None)
    if kind and parameter["scalar"] == "record":
        # NVIDIA's insists on the class of the very typedef.
        spelled = parameter["type"].replace("const ", "").replace("union ", "").strip(" *")
        if spelled == "cudaLaunchAttributeValue":
            spelled = "cudaStreamAttrValue" if "Stream" in function else "cudaKernelNodeAttrValue"
        item = getattr(classic, spelled if re.search("AttrValue|UUID", spelled) else parameter["class"])()
    elif is_enum(kind):
        item = next((member for member in kind if member and "MAX" not in member.name), next(iter(kind)))
    elif kind:
        item = kind(3)
    elif parameter["role"] == "attribute" and "GraphMem" in function:
        item = module("driver").cuuint64_t(1)
    else:
        item = {"string": b"text", "float32": 1.5, "float64": 1.5}.get(parameter["scalar"], 1)
    if parameter["role"] == "kernel_arguments" or parameter["name"] == "extra":
        return 0
    if parameter["role"] == "fill":
        return bytearray(1 << 16)
    return [item] * 4 if parameter["role"] == "array" and as_list else item


def call_with_usual_arguments(library, name, **fixed):
    classic = module(library)
    function = getattr(classic, name)
    passed = [
        each
        for each in API[library]["functions"][name]["parameters"]
        if each["name"] in inspect.signature(function).parameters
    ]

    # These take one item for their array.
    as_list = not name.endswith(("GraphicsMapResources", "GraphicsUnmapResources", "DecompressAsync"))
    return function(**{each["name"]: argument_for(classic, name, each, as_list=as_list) for each in passed} | fixed)


def functions_of(library):
    return [name for name in API[library]["functions"] if hasattr(module(library), name)]


def answer_with(status, library, name, received):
    """A handler that writes each output, and notes the numbers that it is given."""

    def handler(call):
        for each in API[library]["functions"][name]["parameters"]:
            given = call.arguments[each["c_name"]]
            # NVIDIA's puts a callback of its own before the caller's.
            given = bool(given) if each["role"] == "callback" or each["c_name"] == "userData" else given
            received.append(shown(given) if not isinstance(given, bytes) or each["role"] != "record" else len(given))
            if each["role"] == "array" and each["scalar"] not in ("record", "string") and given:
                received.append(shown(call.read(each["c_name"])))
            if each["role"] in ("output", "view") and each["scalar"] != "record":
                kind = getattr(module(library), each["class"], None)
                value = b"text" if each["scalar"] == "string" else int(next(iter(kind))) if is_enum(kind) else 0
                call.write(each["c_name"], value or (0 if is_enum(kind) or "Capture" in name else 2))
        return status

    return handler


def driver_calls():
    driver, seen = stand_in_driver(), {}
    module("driver").cuInit(0)

    def call(name, status):
        received = []
        driver.on(name, answer_with(status, "driver", name, received))
        return [outcome(lambda: call_with_usual_arguments("driver", name)), received]

    for name in functions_of("driver"):
        if name != "cuGetProcAddress":
            seen[name] = in_own_process(lambda name=name: [call(name, 0), call(name, 1)[0]])
    return seen


def calls_without_gpu():
    nvrtc, seen = module("nvrtc"), {}
    module("runtime").cudaDriverGetVersion()
    program = nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void text() {}', b"k.cu", 0, [], [])[1]
    assert nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_80"]) == (0,)
    for library in CLASSIC:
        for name in functions_of(library):
            takes_program = library == "nvrtc" and "prog" in inspect.signature(getattr(nvrtc, name)).parameters
            fixed = {"prog": program} if takes_program else {}
            seen[name] = in_own_process(
                lambda: outcome(lambda: call_with_usual_arguments(library, name, **fixed))  # noqa: B023
            )
    return seen


def names():
    seen = {}
    for library in CLASSIC + LOWPP:
        for name in public_names(module(library)):
            value = getattr(module(library), name)
            is_imported = inspect.ismodule(value) or getattr(value, "__module__", "") == "typing"
            if is_imported or re.match("anon_|cudaBindings|pyCUresult", name):
                continue
            seen[f"{library}.{name}"] = value if isinstance(value, int) else "exists"
            for member, number in value.__members__.items() if is_enum(value) else ():
                seen[f"{library}.{name}.{member}"] = int(number)
            if callable(value) and not isinstance(value, type) and (library in CLASSIC or library == "nvml"):
                required = inspect.signature(value).parameters.values()
                seen[f"{library}.{name}()"] = [
                    each.name for each in required if library in CLASSIC or each.default is not None
                ]
    return seen


def field_type(value):
    if isinstance(value, np.ndarray):
        return "array"
    return "int" if is_enum(type(value)) else "struct" if hasattr(value, "from_ptr") else type(value).__name__


def fields():
    seen = {}
    for library in [*CLASSIC, "cufile", "nvml"]:
        for facts in API[library]["structs"].values():
            kind = getattr(module(library), facts["name"], None)
            zeros = np.zeros(facts["size"] + 8, "B")
            if not isinstance(kind, type):
                continue
            if library in CLASSIC:
                struct, show = kind(zeros.ctypes.data), shown
            else:
                struct, show = kind.from_ptr(zeros.ctypes.data), field_type
            for field in (each["name"] for each in facts["fields"].values()):
                if hasattr(kind, field):
                    seen[f"{library}.{facts['name']}.{field}"] = outcome(lambda: getattr(struct, field), show)  # noqa: B023
    return seen


def capsules():
    return {
        f"{library}.{name}": re.search('"(.*)"', repr(capsule))[1]
        for library in CLASSIC + LOWPP
        for name, capsule in module(f"cy{library}").__pyx_capi__.items()
    }


def nvml_calls():
    library, nvml = stand_in("libnvidia-ml.so.1"), module("nvml")
    library.returns("nvmlErrorString", b"Some Words")
    special = {"nonce": bytes(32), "uuid": "u" * 40, "in_data": b"x", "values": [1, (2, 3)], "hostname": "h"}
    texts = {"serial", "pci_bus_id"}

    def show(value):
        is_list = hasattr(value, "__len__") and not isinstance(value, str | bytes | tuple) and not hasattr(value, "ptr")
        return [show(each) for each in value] if isinstance(value, tuple) else "list" if is_list else field_type(value)

    def call(name):
        function = getattr(nvml, name)
        wanted = [each for each in inspect.signature(function).parameters.values() if each.default is not None]
        given = [special.get(each.name, "text" if each.name in texts else 1) for each in wanted]
        if name == "device_get_handle_by_uuidv":
            given = [1, b"u" * 40]
        if name == "get_vgpu_compatibility":
            given = [nvml.VgpuMetadata(), nvml.VgpuPgpuMetadata()]
        return [
            outcome(lambda: function(*given), show),
            sorted({each.name for each in library.calls[known:]} - {"nvmlErrorString"}),
        ]

    nvml.init_v2()
    known = len(library.calls)
    chosen = [name for name in public_names(nvml) if inspect.isroutine(getattr(nvml, name))]
    return {name: in_own_process(lambda name=name: call(name)) for name in chosen}


def behaviour():
    driver = stand_in_driver()
    stand_in("libnvidia-ml.so.1").returns("nvmlErrorString", b"Some Words")
    scope = expressions.scope(driver, {library: module(library) for library in [*CLASSIC, *LOWPP, "utils"]})
    module("driver").cuInit(0)
    lines = expressions.LINES.strip().splitlines()
    return {line: in_own_process(lambda line=line: outcome(lambda: eval(line, scope))) for line in lines}


print(json.dumps(globals()[SUBJECT]() | {"made by orchestrate": hasattr(module("nvrtc"), "__cuda_major__")}))
