"""Building all of cuBLAS: cold, after an edit, and with nothing to do; and what comes out."""

import shutil
import sys
from pathlib import Path

import binder_peers
import cython_peer
import ninja_peer
from calling import time_calls
from harness import c_module
from measuring import build_time, cold_peak_memory, forget, let_files_settle, medians, seconds, shuffled_medians
from provisions import ORCHESTRATE, TOOLKIT_LIBRARIES


class Peer:
    def __init__(self, name, folder, functions, env):
        self.name, self.folder, self.functions, self.env = name, folder, functions, env
        self.module = "lowpp" if name == "Cython" else f"lowpp_{name}"
        self.site = folder if name == "Cython" else folder / "packages"

    def cold(self, _):
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.name == "Cython":
            self.command = cython_peer.write_project(self.folder, self.functions)
        else:
            self.command = binder_peers.write_project(self.folder, self.name, self.functions)
        return self.build(_)

    def build(self, _):
        return seconds(self.command, self.folder, self.env)

    def edit(self, run):
        """Renames one function, as the annotation does for us."""
        old, new = (f"nrm2_ex{'_' * count}" for count in (run, run + 1))
        for source in (*self.folder.glob("lowpp.pyx"), *self.folder.glob("part*.cpp")):
            if old in (text := source.read_text()):
                source.write_text(text.replace(old, new))
        return self.build(run) + seconds(
            [sys.executable, "-c", f"from {self.module} import {new}"], self.site, self.env
        )


def edit_annotation(project, run):
    name = f"nrm2_ex{'_' * (run + 1)}"
    project.make_catalogue("cublas").edit(
        "pyproject.toml", "cublas]", f'cublas]\nfunction.cublasNrm2Ex.name = "{name}"'
    )
    command = [ORCHESTRATE, "run", "--", "python", "-c", f"from acme.bindings.cublas import {name}"]
    return seconds(command, project.root, project.env)


def with_nothing_to_do(bench, ours, everything, cython):
    setuptools = medians(7, {"setuptools": cython.build})
    for suffix, project, others in [("", ours, setuptools), (", all 16 libraries", everything, {})]:
        for major in ("12", "13"):
            build_time(project, "--cuda", major)
        ninja = ninja_peer.prepare(project, bench.scratch / f"ninja-{project.root.name}")
        let_files_settle()
        for work, majors in [("no-op", ["13"]), ("switch to a built major", ["12", "13"])]:
            build = lambda run, p=project, m=majors: build_time(p, "--cuda", m[run % len(m)])  # noqa: E731
            times = shuffled_medians(201, {"ours": build, "ninja": ninja})
            bench.report(work + suffix, times.pop("ours"), "ms", times | others)


def many_sources(bench):
    project = bench.project("many-sources")
    project.write("pyproject.toml", '[tool.orchestrate.extension.many]\nsources = ["module.c", "kernels/*.cu"]\n')
    project.write("module.c", c_module("many"))
    project.write("kernels/shared.cuh", "__device__ inline float twice(float x) { return 2 * x; }\n")
    for index in range(500):
        kernel = f'#include "shared.cuh"\n__global__ void kernel{index}(float* x) {{ *x = twice(*x); }}\n'
        project.write(f"kernels/kernel{index}.cu", kernel)
    build_time(project)
    ninja = ninja_peer.prepare(project, bench.scratch / "ninja-many")
    times = shuffled_medians(201, {"ours": lambda _: build_time(project), "ninja": ninja})
    bench.report("no-op, 500 `.cu` files", times.pop("ours"), "ms", times)


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*.so") if path.parts[-3] != "build")


def functions_of(project, library):
    described = project.json("coverage", library)["libraries"][0]["api"]["functions"]
    return [function | {"c_name": name} for name, function in described.items() if function["symbol"]]


def building(bench):
    ours = bench.project("cublas").make_catalogue("cublas")
    everything = bench.project("everything").make_catalogue(*TOOLKIT_LIBRARIES)
    functions = functions_of(ours, "cublas")
    peers = [Peer(name, bench.scratch / name, functions, ours.env) for name in ("Cython", "pybind11", "nanobind")]

    cold = {"ours": lambda _: build_time(forget(ours)), "all": lambda _: build_time(forget(everything))}
    times = medians(bench.runs, cold | {"Cython": peers[0].cold}, repeat_slow=True)
    times |= {peer.name: peer.cold(0) for peer in peers[1:]}
    bench.report("cold build of all 16 libraries", times.pop("all"), "s", {"Cython, cublas alone": times["Cython"]})
    bench.report("cold build of cublas", times.pop("ours"), "s", times)
    times = medians(
        bench.runs, {"ours": lambda run: edit_annotation(ours, run)} | {peer.name: peer.edit for peer in peers}
    )
    bench.report("one annotation edited, to import", times.pop("ours"), "s", times)
    with_nothing_to_do(bench, ours, everything, peers[0])
    sizes = {peer.name: size_of(peer.site) for peer in peers}
    bench.report("stripped size of cublas", size_of(ours.build()["site"]), "kB", sizes)
    bench.report("the tool's peak memory, all 16 libraries", cold_peak_memory(everything), "MB")

    ours.env["ORCHESTRATE_LIBRARY_CUBLAS"] = ours.json("stub")["stand_ins"][0]["path"]
    ours.env["PYTHONPATH"] = ":".join(str(peer.site) for peer in peers)
    modules = {"ours": "acme.bindings.cublas"} | {peer.name: peer.module for peer in peers}
    times = time_calls(
        ours, {name: (f"from {module} import destroy", "destroy(4096)") for name, module in modules.items()}
    )
    bench.report("call with one argument, on a stand-in", times.pop("ours"), "ns", times)
