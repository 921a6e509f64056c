"""The wheel of examples/cuda-bindings in the place of NVIDIA's, which the tests' own environment has."""

import importlib.metadata
import json
import re
import subprocess
import sys
import sysconfig
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Project
from provisions import ROOT, toolkit

BROKEN_THERE = "cuDeviceGetLuid|cuTexRef[GS]etBorderColor|cuGraphicsResourceGetMappedEglFrame|cuPointerSetAttribute"
# For each subject of observe.py: how much it must see at least, and what may differ. docs/styles.md gives the reasons.
SUBJECTS = {
    "behaviour": (75, ""),
    "capsules": (1300, ""),
    "names": (8000, r"nvml\.(.*COUNT|NVLINK_MAX_LINKS)"),
    "driver_calls": (500, BROKEN_THERE),
    "calls_without_gpu": (850, f"{BROKEN_THERE}|cudaVDPAUSetVDPAUDevice|getLocalRuntimeVersion"),
    "fields": (
        1500,
        r".*\.(pad|frame|dstActBytes|name_space|opaque_data|license_info|product_name|firmware_version|process_name)"
        r"|nvml\.(CoreRailMetrics|ObservedMetrics|PerfMetric|PwrModel).*",
    ),
    "nvml_calls": (
        350,
        "device_get_gpu_instances|gpu_instance_get_compute_instances|device_get_gsp_firmware_version"
        "|device_set_nvlink_bw_mode|gpu_instance_set_vgpu_scheduler_state",
    ),
}


@pytest.fixture(scope="module")
def example(shared):
    project = Project(shared / "cuda-bindings/project", shared / "catalogue-store").copy_from("examples/cuda-bindings")
    project.env["ORCHESTRATE_CUDA13_HOME"] = str(toolkit("newest"))
    return project


@pytest.fixture(scope="module")
def wheel(example):
    return example.wheel("--cuda", "all")


@pytest.fixture(scope="module")
def ours(example, wheel):
    """The variables that put the wheel's files before NVIDIA's, with CUDA 13's libraries at hand."""
    site = example.root.parent / "site"
    zipfile.ZipFile(wheel.path).extractall(site)
    return {
        "PYTHONPATH": str(site),
        "ORCHESTRATE_CUDA": "13",
        "LD_LIBRARY_PATH": str(toolkit("13.0") / "nvidia/cu13/lib"),
    }


@pytest.fixture(scope="module")
def observe(example, ours):
    """Gives what NVIDIA's package and ours do in a subject."""
    folder = example.root.parent
    (folder / "api.json").write_text(example.run("coverage", "--json").stdout)
    example.run("stub", "driver", "nvml", "-o", folder / "stand-ins")
    # NVIDIA's module has its own CUDA runtime linked in, so ours loads one of that release.
    release = ".".join(importlib.metadata.version("cuda-bindings").split(".")[:2])
    example.call(
        sys.executable, "-m", "pip", "install", "--target", folder / "cudart", f"nvidia-cuda-runtime=={release}.*"
    )

    def run(subject):
        stand_ins = [] if subject == "calls_without_gpu" else [str(folder / "stand-ins")]
        variables = ours | {
            "LD_LIBRARY_PATH": ":".join([*stand_ins, ours["LD_LIBRARY_PATH"]]),
            "ORCHESTRATE_LIBRARY_RUNTIME": str(folder / "cudart/nvidia/cu13/lib/libcudart.so.13"),
            "ORCHESTRATE_CUDA13_HOME": "",
        }
        command = [sys.executable, ROOT / "tests/parity/observe.py", subject, folder / "api.json", folder / "stand-ins"]
        with ThreadPoolExecutor() as pool:
            return list(
                pool.map(
                    lambda each: json.loads(example.call(*command, **each)), [variables | {"PYTHONPATH": ""}, variables]
                )
            )

    return run


def has_no_answer(subject, outcome):
    """NVIDIA's refuses to read an enum field that holds no member, and decodes buffers that nothing has written."""
    return (subject == "fields" and outcome == "raises ValueError") or "UnicodeDecodeError" in str(outcome)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_it_does_what_nvidias_does(observe, subject):
    at_least, may_differ = SUBJECTS[subject]
    theirs, ours = observe(subject)
    assert (theirs.pop("made by orchestrate"), ours.pop("made by orchestrate")) == (False, True)
    compared = [key for key in theirs if not re.fullmatch(may_differ, key) and not has_no_answer(subject, theirs[key])]
    assert {key: (theirs[key], ours.get(key)) for key in compared if theirs[key] != ours.get(key)} == {}
    assert len(compared) >= at_least


def test_cuda_core_compiles_and_links_a_kernel(example, ours):
    code = """
import cuda.bindings
from cuda.core import Linker, LinkerOptions, Program, ProgramOptions
options = ProgramOptions(arch="sm_80", relocatable_device_code=True, link_time_optimization=True)
sources = ['__device__ int twice(int); extern "C" __global__ void run(int* p) { *p = twice(*p); }',
           "__device__ int twice(int x) { return 2 * x; }"]
parts = [Program(source, "c++", options).compile("ltoir") for source in sources]
cubin = bytes(Linker(*parts, options=LinkerOptions(arch="sm_80", link_time_optimization=True)).link("cubin").code)
print(cuda.bindings.CUDA_MAJOR, cubin[:4], b".text.run" in cubin)
"""
    assert example.call(sys.executable, "-c", code, **ours, ORCHESTRATE_CUDA13_HOME="").strip() == r"13 b'\x7fELF' True"


def test_the_one_wheel_serves_cuda_12_too(example, ours, wheel):
    assert "-abi3-" in wheel.path.name
    assert wheel.metadata["Name"] == "unofficial-cuda-bindings"
    code = (
        "import cuda.bindings as b; from cuda.bindings import nvrtc; print(b.__version__[:4], nvrtc.nvrtcVersion()[1:])"
    )
    variables = {"PYTHONPATH": ours["PYTHONPATH"], "ORCHESTRATE_CUDA": "12"}
    assert example.call(sys.executable, "-c", code, **variables).strip() == "12.9 (12, 9)"


def test_a_cython_source_compiles_against_its_pxd(example, ours, tmp_path):
    """nvrtcCreateProgram has `cython-types`, so it is reached through a wrapper."""
    (tmp_path / "user.pyx").write_text("""
from cuda.bindings cimport cydriver, cynvrtc
cdef cynvrtc.nvrtcProgram program
print(<int>cynvrtc.nvrtcCreateProgram(&program, "", "k.cu", 0, NULL, NULL), program != NULL, sizeof(cydriver.CUuuid))
""")
    site = example.site("--cuda", "13")
    example.call(sys.executable, "-m", "cython", "-3", "--cplus", "-I", site, tmp_path / "user.pyx")
    folders = [sysconfig.get_path("include"), toolkit("newest") / "nvidia/cu13/include", site / "cuda/bindings/include"]
    includes = [f"-I{folder}" for folder in folders]
    example.call("c++", "-shared", "-fPIC", *includes, tmp_path / "user.cpp", "-o", tmp_path / "user.so")
    variables = ours | {"PYTHONPATH": f"{ours['PYTHONPATH']}:{tmp_path}", "ORCHESTRATE_CUDA13_HOME": ""}
    assert example.call(sys.executable, "-c", "import user", **variables) == "0 True 16\n"


def test_a_type_checker_understands_the_classic_style(example, tmp_path):
    (tmp_path / "user.py").write_text("""from cuda.bindings import driver, nvml, nvrtc, runtime
status, stream = driver.cuStreamCreate(0)
driver.cuStreamSynchronize(stream)
name: bytes = runtime.cudaDeviceProp().name
nvrtc.nvrtcCreateProgram(b"", b"k.cu", 0, [], [])
nvml.device_get_temperature_v(nvml.device_get_handle_by_index_v2(0), 0)
driver.cuStreamSynchronize("stream")
text: str = status
""")
    command = [sys.executable, "-m", "mypy", "--no-site-packages", "--explicit-package-bases", "user.py"]
    variables = example.env | {"MYPYPATH": str(example.site("--cuda", "13"))}
    report = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True).stdout
    assert re.findall(r"^(user.py:\d+|\S+\.pyi:\d+): error", report, re.M) == ["user.py:7", "user.py:8"], report
