"""The toolkit's own recipes against four real toolkits. test_sdk_catalogue.py has the others."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import names_that_vary
from provisions import HEADERS_ONLY, ROOT, TOOLKITS, libraries_of, toolkit

HERE = Path(__file__).parent
NVIDIA_MODULES = ["nvvm", "nvjitlink", "nvfatbin", "cublas", "cublasLt", "cufft", "curand", "cusolverDn", "cusparse"]

# Writable pointers to integers or handles that stay raw. Each is device memory, or is in whichever
# space the pointer mode selects.
NOT_ON_THE_HOST = {
    "cublas": "devInfoArray|P|info|y|C|result|mantissaBitCount",
    "cusolverDn": "(d_|dev)?[iI]nfo(Array)?|d?(ev)?[iI]piv|A|Aarray|B",
    "cusparse": "(csr|bsr|bsc|csc|coo).*|nnz.*|coloring|reordering|[pP]",
    "cufile": "timeout",
}
DATA = re.compile(r"(void|float2?|double2?|__half|__nv_bfloat16) \*")


@pytest.fixture(scope="module")
def covered(catalogue):
    return {
        name: {entry["library"]: entry for entry in catalogue(name).json("coverage")["libraries"]} for name in TOOLKITS
    }


def save(project, name, *command):
    return project.write(name, project.run(*command, "--json").stdout.encode())


@pytest.mark.parametrize("name", TOOLKITS)
def test_every_function_is_callable_and_returns_its_host_outputs(covered, name):
    for library, entry in covered[name].items():
        assert entry["functions"]["skipped"] == 0, library
        left_raw = {
            (c_name, parameter["c_name"])
            for c_name, function in entry["api"]["functions"].items()
            for parameter in function["parameters"]
            if parameter["raw"]
            and parameter["writable"]
            and not DATA.fullmatch(parameter["resolved_type"])
            and not re.fullmatch(NOT_ON_THE_HOST.get(library, ""), parameter["c_name"])
        }
        assert not left_raw


def test_function_counts_agree_with_the_compilers(covered):
    """GCC's own list of a header's prototypes is the witness that the scanner loses nothing."""
    includes = [f"-I{folder}" for folder in toolkit("13.0").glob("nvidia/*/include")]
    for library, entry in covered["13.0"].items():
        header = re.search(r'headers = \["(.*?)"', (ROOT / f"bindings/catalogue/{library}.toml").read_text())[1]
        command = [
            "gcc",
            *includes,
            "-include",
            "stdbool.h",
            "-fsyntax-only",
            "-aux-info",
            "/dev/stdout",
            "-x",
            "c",
            "-",
        ]
        listing = subprocess.run(
            command, input=f"#include <{header}>", text=True, capture_output=True, check=True
        ).stdout
        own = (
            "(cublas_api|cudnn_\\w+|" + re.escape(header[:-2]) + ")"
            if library in ("cublas", "cudnn")
            else re.escape(header[:-2])
        )
        declared = set(re.findall(rf"/{own}\.h:\d+:\w\w \*/ extern .*?(?P<name>\w+) \(", listing))
        declared = {found[-1] if isinstance(found, tuple) else found for found in declared}
        reached = {function["symbol"] for function in entry["api"]["functions"].values()}
        assert len(declared) > 9
        assert declared - reached <= {"cuFileDriverClose"}, library


def test_each_rule_fits_some_version(covered):
    for library in covered["newest"]:
        unused = [set(version[library]["unused_rules"]) for version in covered.values() if library in version]
        assert not set.intersection(*unused), library


def test_python_names_are_the_same_in_every_version(covered):
    assert names_that_vary(covered) == {}


@pytest.mark.parametrize("name", TOOLKITS)
def test_every_argument_of_every_function_arrives_intact(catalogue, covered, name):
    project = catalogue(name)
    files = save(project, "coverage.json", "coverage"), save(project, "stand-ins.json", "stub", "-o", "stand-ins")
    project.env["PYTHONPATH"] = str(project.root / "stand-ins")
    called = int(project.run("run", "--", "python", HERE / "call_every_function.py", *files).stdout)
    assert called == sum(len(entry["api"]["functions"]) for entry in covered[name].values()) > 2800


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "12.9",
            {
                "cuCtxCreate": 3020,
                "cuCtxCreate_v4": 12050,
                "cuCtxSynchronize": 2000,
                "cuStreamGetCtx": 9020,
                "cuDeviceGetUuid": 9020,
                "cuDeviceGetUuid_v2": 11040,
                "cuMemAlloc": 3020,
            },
        ),
        (
            "13.0",
            {
                "cuCtxCreate": 12050,
                "cuCtxSynchronize": 2000,
                "cuCtxSynchronize_v2": 13000,
                "cuCtxGetDevice": 2000,
                "cuDeviceGetUuid": 11040,
                "cuEventElapsedTime": 12080,
            },
        ),
        # Both have one prototype.
        ("newest", {"cuGraphAddNode": 12030, "cuGraphAddNode_v3": 13040}),
    ],
)
def test_the_driver_is_asked_for_each_functions_own_version(covered, name, expected):
    functions = covered[name]["driver"]["api"]["functions"]
    assert {c_name: functions[c_name]["abi_version"] for c_name in expected} == expected
    assert sum(function["abi_version"] == 0 for function in functions.values()) <= 2


@pytest.mark.parametrize(("setting", "flag", "version", "suffix"), [("0", 1, 3020, ""), ("1", 2, 7000, "_ptds")])
def test_the_per_thread_default_stream(catalogue, setting, flag, version, suffix):
    project = catalogue("12.9")
    project.run("stub", "driver", "runtime", "-o", "stand-ins")
    project.env |= {
        "PYTHONPATH": str(project.root / "stand-ins"),
        "CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM": setting,
    }
    code = """
    from stand_in import StandIn
    from acme.bindings import driver, runtime
    cuda = StandIn("stand-ins/libcuda.so.1").activate("driver")
    cudart = StandIn("stand-ins/libcudart.so.12").activate("runtime")
    driver.memcpy_htod(16, b"x", 1)
    runtime.memcpy(16, b"x", 1, runtime.MemcpyKind.HostToDevice)
    asked = cuda.calls[0].arguments
    print(asked["symbol"], asked["cudaVersion"], asked["flags"], cuda.calls[1].symbol, cudart.calls[0].symbol)
    """
    assert project.python(code) == f"b'cuMemcpyHtoD' {version} {flag} cuMemcpyHtoD_v2{suffix} cudaMemcpy{suffix}"


@pytest.mark.parametrize(("name", "sizes"), [("12.9", "1032 24 64"), ("13.0", "1008 88 128")])
def test_structs_follow_their_major(catalogue, name, sizes):
    code = """
    from acme.bindings import driver, nccl, nvml, runtime
    assert runtime.Dim3(y=2) == runtime.Dim3(x=1, y=2, z=1)
    assert (nccl.Config().magic, nccl.Config().blocking) == (0xCAFEBEEF, -(2**31))
    assert nvml.Memory_v2().version == 40 | 2 << 24
    print(runtime.DeviceProp().nbytes, runtime.PointerAttributes().nbytes, driver.TensorMap._alignment)
    """
    assert catalogue(name).python(code) == sizes


# Functions that NVIDIA's headers declare and its libraries do not export.
NOT_EXPORTED = {
    "cublasLtDisableCpuInstructionsSetMask",
    "curandGenerateBinomial",
    "curandGenerateBinomialMethod",
    "cusolverDnLoggerForceDisable",
    "cusolverDnLoggerOpenFile",
    "cusolverDnLoggerSetCallback",
    "cusolverDnLoggerSetFile",
    "cusolverDnLoggerSetLevel",
    "cusolverDnLoggerSetMask",
    "cusparseXgebsr2csr",
} | {
    f"cusparse{precision}{routine}_bufferSizeExt"
    for precision in "SDCZ"
    for routine in [
        "bsric02",
        "bsrilu02",
        "bsrsm2",
        "bsrsv2",
        "csr2gebsr",
        "csric02",
        "csrilu02",
        "gebsr2gebsc",
        "gebsr2gebsr",
    ]
}


def load_the_real_libraries(project):
    """Map each library of the toolkit to its file, and to the functions that its loader does not find there."""
    code = """
    import importlib, json, pathlib, acme.bindings
    loaded = {}
    # The order counts: nccl from conda needs the C++ library that an earlier one brings in.
    for path in sorted(pathlib.Path(acme.bindings.__path__[0]).glob("cy*.pxd")):
        if path.stem not in ("cydriver", "cynvml"):
            loader = importlib.import_module("acme.bindings._internal." + path.stem[2:])
            missing = [name[2:] for name, address in loader._inspect_function_pointers().items() if not address]
            loaded[path.stem[2:]] = {"path": loader.library_path(), "missing": missing}
    print(json.dumps(loaded))
    """
    return json.loads(project.python(code))


@pytest.mark.parametrize("name", sorted(TOOLKITS.keys() - HEADERS_ONLY))
def test_the_real_libraries_load_and_export_what_is_bound(catalogue, covered, name):
    loaded = load_the_real_libraries(catalogue(name))
    assert loaded.keys() == set(libraries_of(name)) - {"driver", "nvml"}
    assert [each["path"] for each in loaded.values() if not each["path"].startswith(str(toolkit(name)))] == []
    assert {function for each in loaded.values() for function in each["missing"]} == NOT_EXPORTED
    # `coverage` says the same without loading anything.
    declarations = [each for library in loaded for each in covered[name][library]["declarations"]]
    assert {each["c_name"] for each in declarations if each["unexported"]} == NOT_EXPORTED


@pytest.mark.parametrize("name", ["12.9", "newest"])
def test_names_parameters_enums_and_exceptions_match_nvidias(catalogue, name):
    project = catalogue(name)
    coverage = save(project, "coverage.json", "coverage")
    for library in NVIDIA_MODULES:
        outcome = json.loads(
            project.run("run", "--", "python", HERE / "compare_with_nvidia.py", library, coverage).stdout
        )
        assert outcome["agree"] > 15
        assert len(outcome["differ"]) <= outcome["agree"] // 99, (library, outcome)


def test_code_written_for_nvidias_modules_gives_the_same_results(catalogue):
    project = catalogue("13.0")
    project.env["LD_LIBRARY_PATH"] = str(toolkit("13.0") / "nvidia/cu13/lib")
    source = (HERE / "written_for_nvidia.py").read_text()
    theirs = project.python(source)
    ours = project.python(re.sub(r"from (cuda|nvmath)\.bindings import", "from acme.bindings import", source))
    assert ours == theirs
    assert len(ours.splitlines()) == 6


KEEPING_THE_GIL = """
import contextlib, importlib, json, os
for library in json.load(open("coverage.json"))["libraries"]:
    name = library["library"]
    if importlib.import_module(f"acme.bindings._internal.{name}").is_available():
        for c_name, function in library["api"]["functions"].items():
            if not function["releases_gil"]:
                call = getattr(importlib.import_module(f"acme.bindings.{name}"), function["name"])
                os.write(2, f"<{c_name}".encode())
                with contextlib.suppress(Exception):
                    call(*(0 for each in function["parameters"] if each["passed"] == "always"))
                os.write(2, b"/>")
"""


def test_a_function_that_keeps_the_gil_neither_logs_nor_loads(catalogue):
    """A logger can be a callback, and logging or loading can wait for a thread that wants the GIL."""
    project = catalogue("13.0")
    project.write("coverage.json", project.run("coverage", "--json").stdout.encode())
    loud = ["LD_DEBUG=files", "CUBLAS_LOGINFO_DBG=1", "CUBLAS_LOGDEST_DBG=stderr", "CUDNN_LOGLEVEL_DBG=3"]
    loud += [f"{library}_LOG_LEVEL=5" for library in ("CUBLASLT", "CUSPARSE", "CUSOLVERDN")]
    command = ["env", *loud, sys.executable, "-c", KEEPING_THE_GIL]
    calls = dict(re.findall(r"<(\w+)(.*?)/>", project.run("run", "--", *command).stderr, re.S))
    assert "nvvmVersion" in calls
    assert [name for name, output in calls.items() if output] == []
