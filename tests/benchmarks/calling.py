"""Calls and struct fields, against NVIDIA's installed packages and against the floor."""

import json
import sys
from pathlib import Path

from floor_build import build_floor
from provisions import toolkit

HERE = Path(__file__).parent
GEMM = "sgemm(4096, 0, 0, 512, 512, 512, 4096, 8192, 512, 16384, 512, 4096, 32768, 512)"


def time_calls(project, cases, *options):
    """Return the figures of the middle one of five processes, since where code lands in memory sways each."""
    command = ["run", *options, "--", "python", HERE / "timing.py", json.dumps(cases)]
    processes = [json.loads(project.run(*command).stdout) for _ in range(5)]
    return sorted(processes, key=lambda times: times["ours"] / sum(times.values()))[2]


def trivial_calls(bench, project):
    build_floor(bench.scratch)
    floor = "import floor, acme.bindings._internal.nvvm as loader; floor.use(loader._inspect_function_pointer('nvvmVersion'))"
    for work, module, function in [("released", "releasing", "version"), ("kept", "nvvm", "version_keeping_gil")]:
        setups = {
            "ours": f"from acme.bindings.{module} import version",
            "cuda-bindings": "from cuda.bindings.nvvm import version",
            "floor": f"{floor}; version = floor.{function}",
        }
        times = time_calls(project, {name: (setup, "version()") for name, setup in setups.items()})
        bench.report(f"trivial call, GIL {work}", times.pop("ours"), "ns", times)


def gemm(bench, project):
    # nvmath takes a function that the process has already before it looks for a library. It wants a driver too.
    stand_in = project.json("stub", "cublas", "driver")["stand_ins"][0]["path"]
    project.env["LD_LIBRARY_PATH"] += f":{Path(stand_in).parent}"
    project.env["ORCHESTRATE_LIBRARY_CUBLAS"] = stand_in
    preload = f"import ctypes; ctypes.CDLL({stand_in!r}, ctypes.RTLD_GLOBAL)"
    packages = {"ours": "acme", "nvmath": "nvmath"}
    cases = {name: (f"{preload}; from {top}.bindings.cublas import sgemm", GEMM) for name, top in packages.items()}
    times = time_calls(project, cases)
    bench.report("GEMM with 14 arguments, on a stand-in", times.pop("ours"), "ns", times)


def fields(bench, project):
    structs = {"ours": ("acme", "Memcpy2D"), "cuda-bindings": ("cuda", "CUDA_MEMCPY2D")}
    for work, statements in [
        ("read a number field", ["copy.height", "copy.Height"]),
        ("write a number field", ["copy.height = 4096", "copy.Height = 4096"]),
        ("read a pointer field", ["copy.src_host", "copy.srcHost"]),
        ("write a pointer field", ["copy.src_host = 4096", "copy.srcHost = 4096"]),
    ]:
        cases = {
            name: (f"from {top}.bindings import driver; copy = driver.{struct}()", statement)
            for (name, (top, struct)), statement in zip(structs.items(), statements, strict=True)
        }
        times = time_calls(project, cases)
        bench.report(work, times.pop("ours"), "ns", times)
    setup = "from {}.bindings import driver; access = driver.{}()"
    times = time_calls(
        project,
        {
            "ours": (setup.format("acme", "MemAccessDesc"), "access.location.id"),
            "cuda-bindings": (setup.format("cuda", "CUmemAccessDesc"), "access.location.id"),
        },
    )
    bench.report("read a nested field", times.pop("ours"), "ns", times)


def calling(bench):
    project = bench.project("calls").make_catalogue("nvvm", "cublas", "driver", "releasing")
    releasing = 'releasing]\ncatalogue = "nvvm"\nfunction.nvvmVersion.release-gil = true'
    project.edit("pyproject.toml", "releasing]", releasing)
    project.env |= {"PYTHONPATH": str(bench.scratch), "LD_LIBRARY_PATH": str(toolkit("13.0") / "nvidia/cu13/lib")}
    for measure in (trivial_calls, gemm, fields):
        measure(bench, project)


def launching(bench):
    project = bench.project("launches").make_catalogue("driver", "nvrtc")
    if project.python("from acme.bindings._internal import driver; print(driver.is_available())") != "True":
        print("launching is left out: it needs a GPU", file=sys.stderr)
        return
    times = json.loads(project.run("run", "--", "python", HERE / "launch.py").stdout)
    bench.report("launch with four arguments", times.pop("ours"), "us", times)
