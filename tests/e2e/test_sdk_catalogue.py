"""The recipes for NVIDIA's further libraries, against their real headers and files. tests/gpu runs their tasks."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import names_that_vary
from provisions import SDK_LIBRARIES, WITH_SDK_HEADERS, WITH_SDK_LIBRARIES, toolkit

HERE = Path(__file__).parent
DATA = re.compile(r"(void|float2?|double2?|__half|__nv_bfloat16) \*")
# The functions that may be skipped, by their reasons.
SKIPPED = {"nvshmem": ".*(device|static).*", "npp.*": ".*_Ctx.*"}
# Writable pointers to anything but reals that stay raw, and have no place either.
UNPLACED = {"cutensornet": "extents|recommendedStrides"}
# Where NVIDIA's module has a second name, or other parameters than the C function.
DIFFERENT = {
    "cusolverSp": [],
    "cusparseLt": [],
    "cutensor": [],
    "cudss": [],
    "nvshmem": ["uniqueid"],
    "custatevec": [
        "abs2sum_on_z_basis",
        "collapse_by_bitstring",
        "collapse_by_bitstring_batched",
        "collapse_by_bitstring_batched_get_workspace_size",
        "dist_index_bit_swap_scheduler_get_parameters",
        "logger_set_callback_data",
    ],
    "cutensornet": [
        "create_slice_group_from_ids",
        "get_output_state_details",
        "logger_set_callback_data",
        "state_compute",
    ],
}


@pytest.fixture(scope="module")
def covered(catalogue):
    return {
        name: {entry["library"]: entry for entry in catalogue(name, SDK_LIBRARIES).json("coverage")["libraries"]}
        for name in WITH_SDK_HEADERS
    }


@pytest.fixture(scope="module")
def sdks(catalogue, covered):
    project = catalogue(WITH_SDK_LIBRARIES, SDK_LIBRARIES)
    project.write("coverage.json", json.dumps({"libraries": list(covered[WITH_SDK_LIBRARIES].values())}).encode())
    return project


def pattern_for(library, patterns):
    return next((value for key, value in patterns.items() if re.fullmatch(key, library)), "")


@pytest.mark.parametrize("name", WITH_SDK_HEADERS)
def test_every_function_is_bound_and_each_output_accounted_for(covered, name):
    for library, entry in covered[name].items():
        reasons = {each["reason"] for each in entry["api"]["skipped"] if each["kind"] == "function"}
        assert [reason for reason in reasons if not re.fullmatch(pattern_for(library, SKIPPED), reason)] == [], library
        left_raw = {
            (c_name, parameter["c_name"])
            for c_name, function in entry["api"]["functions"].items()
            for parameter in function["parameters"]
            if parameter["raw"]
            and parameter["writable"]
            and not parameter["place"]
            and not DATA.fullmatch(parameter["resolved_type"])
            and not re.fullmatch(pattern_for(library, UNPLACED), parameter["c_name"])
        }
        assert not left_raw
        assert (entry["summary"]["guessed"], entry["api"]["warnings"]) == (0, [])


def test_python_names_are_the_same_in_every_version(covered):
    assert names_that_vary(covered) == {}


def test_every_argument_of_every_function_arrives_intact(sdks, covered):
    stand_ins = sdks.write("stand-ins.json", sdks.run("stub", "-o", "stand-ins", "--json").stdout.encode())
    command = ["python", HERE / "call_every_function.py", "coverage.json", stand_ins]
    sdks.env["PYTHONPATH"] = str(sdks.root / "stand-ins")
    called = int(sdks.run("run", "--", *command).stdout)
    assert called == sum(len(entry["api"]["functions"]) for entry in covered[WITH_SDK_LIBRARIES].values()) > 8000


LOAD = """
import importlib, json, sys
loader = importlib.import_module("acme.bindings._internal." + sys.argv[1])
missing = [name[2:] for name, address in loader._inspect_function_pointers().items() if not address]
print(json.dumps([loader.library_path(), missing]))
"""


def test_each_real_library_loads_alone_and_lacks_only_what_coverage_reports(sdks, covered):
    site = str(sdks.site())
    for library, entry in covered[WITH_SDK_LIBRARIES].items():
        path, missing = json.loads(sdks.call(sys.executable, "-c", LOAD, library, PYTHONPATH=site, LD_LIBRARY_PATH=""))
        assert path.startswith(str(toolkit(WITH_SDK_LIBRARIES)))
        assert set(missing) == {each["c_name"] for each in entry["declarations"] if each["unexported"]}
        assert len(missing) <= len(entry["api"]["functions"]) // 50, library


@pytest.mark.parametrize("library", DIFFERENT)
def test_names_are_those_of_nvmath_and_cuquantum(sdks, library):
    outcome = json.loads(
        sdks.run("run", "--", "python", HERE / "compare_with_nvidia.py", library, "coverage.json").stdout
    )
    assert outcome["agree"] > 25
    assert sorted(outcome["differ"]) == DIFFERENT[library]


def test_from_cutensors_header_to_its_descriptors(project):
    """tests/gpu/contraction_from_header.py goes on from here."""
    sdk = shutil.copytree(
        toolkit(WITH_SDK_LIBRARIES) / "cutensor",
        project.root.parent / "sdk",
        copy_function=lambda old, new: Path(new).symlink_to(old),
    )
    assert "orchestrate add cutensor" in project.run("init", "--header", sdk / "include/cutensor.h").stderr
    code = """
    from project.bindings import cutensor
    assert cutensor.COMPUTE_DESC_32F not in (0, cutensor.COMPUTE_DESC_64F)
    print(cutensor.get_version() // 10000, cutensor.CutensorError(15))
    """
    assert project.python(code) == "2 NOT_SUPPORTED (15)"
    functions = project.json("coverage")["libraries"][0]["api"]["functions"]
    assert functions["cutensorCreateContraction"]["returns"] == ["desc"]
    assert str(project.root.parent) not in (project.root / "pyproject.toml").read_text()
