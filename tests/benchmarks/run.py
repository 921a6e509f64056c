"""Times orchestrate and its peers side by side, and prints medians and ratios.

After tests/run:  build/venv/bin/python tests/benchmarks/run.py [bindings] [extensions] [editable]
"""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cmake_peer
import cython_peer
from harness import Environment, Project
from provisions import CATALOGUE, ORCHESTRATE


def seconds(command, folder, env):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def median(runs, measure):
    return statistics.median(measure(run) for run in range(runs))


def report(work, ours, unit, **peers):
    scale = {"s": 1, "ms": 1e3, "ns": 1e9, "kB": 1e-3}[unit]
    others = "".join(f"; {name} {value * scale:.4g} {unit} ({value / ours:.2f}x)" for name, value in peers.items())
    print(f"{work}: {ours * scale:.4g} {unit}{others}", flush=True)


def build_time(project, *arguments):
    return seconds([ORCHESTRATE, "build", *arguments], project.root, project.env)


def cold_build_time(project):
    for folder in (project.store, project.root / "build"):
        shutil.rmtree(folder, ignore_errors=True)
    return build_time(project)


def write_ninja_project(project, folder):
    """The same compiles, with their header dependencies, and the same links."""
    entries = json.loads((project.root / "build/compile_commands.json").read_text())
    shutil.copytree(Path(entries[0]["directory"]) / "generated", folder / "generated")
    lines = ["rule cc\n  command = $line -MD -MF $out.d -o $out\n  depfile = $out.d\n  deps = gcc"]
    lines.append("rule link\n  command = c++ -shared $in -o $out")
    for entry in entries:
        source = entry["arguments"][-1]
        line = shlex.join(entry["arguments"]).replace("-fsyntax-only", "-c")
        lines.append(f"build {source}.o: cc {source}\n  line = {line}")
        if "runtime" not in source:
            lines.append(f"build {source}.so: link {source}.o")
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")


def call_times(project, call):
    """Ours and Cython's, taking turns so that the machine's noise falls on both."""
    code = f"""
    import timeit, lowpp, acme.bindings.cublas as ours
    timers = [timeit.Timer({call!r}, globals={{name: getattr(module, name) for name in ("destroy", "sgemm")}}) for module in (ours, lowpp)]
    print(*(min(times) / 1e5 for times in zip(*([timer.timeit(10**5) for timer in timers] for _ in range(50)))))
    """
    return map(float, project.python(code).split())


def extensions(scratch):
    ours = Project(scratch / "kernels", scratch / "store").copy_from("examples/kernels")
    site = shutil.copytree(ours.build()["site"], scratch / "bindings")
    ways = {"orchestrate": [ORCHESTRATE, "run", "--", "python", "-c", "import dense.layers"]}
    for name, options in [("scikit-build-core", ""), ("the same without LTO", "NO_EXTRAS")]:
        ways[name] = cmake_peer.install(scratch / f"peer{len(ways)}", ours, site, options)

    for source in ("scale.cu", "module.cpp"):
        times = {name: [] for name in ways}
        for run in range(3):
            with open(ours.root / "src" / source, "a") as file:
                file.write(f"int edit_{source[0]}{run} = 1;\n")
            for name, command in ways.items():
                times[name].append(seconds(command, ours.root, ours.env))
        medians = {name: statistics.median(values) for name, values in times.items()}
        report(f"edit {source}, then import", medians.pop("orchestrate"), "s", **medians)


def editable(scratch):
    project = Project(scratch / "editable", scratch / "store").make_catalogue("cublas").make_installable()
    plain, installed = (Environment(scratch / name, project) for name in ("plain", "installed"))
    installed.pip("install", project.json("wheel", "--editable")["path"])
    installed.python("import acme.bindings.cublas")
    time.sleep(2)  # younger files are hashed again each time

    def added(code, plain_env):
        """What the editable adds to a process, from runs taken in turn."""
        pairs = [
            (
                seconds([installed.executable, "-c", code], "/", project.env),
                seconds([plain.executable, "-c", code], "/", plain_env),
            )
            for _ in range(101)
        ]
        return statistics.median(ours - theirs for ours, theirs in pairs)

    report("an editable adds to another process", added("pass", project.env), "ms")
    built = project.env | {"PYTHONPATH": project.build()["site"]}
    report("an editable adds to an up-to-date import", added("import acme.bindings.cublas", built), "ms")


def bindings(scratch):
    ours = Project(scratch / "ours", scratch / "store").make_catalogue("cublas")
    cython, ninja = scratch / "cython", scratch / "ninja"
    cython_peer.write_project(cython, ours.json("coverage")["libraries"][0]["api"]["functions"])

    def setuptools(_):
        return seconds([sys.executable, "setup.py"], cython, ours.env)

    cython_cold = setuptools(0)
    report("cold build of cublas", median(3, lambda _: cold_build_time(ours)), "s", Cython=cython_cold)
    everything = Project(scratch / "everything", scratch / "other store").make_catalogue(*CATALOGUE)
    report(
        "cold build of all 16 libraries", cold_build_time(everything), "s", **{"Cython for cublas alone": cython_cold}
    )

    write_ninja_project(ours, ninja)
    seconds(["ninja"], ninja, ours.env)
    for major in ("12", "13"):
        build_time(ours, "--cuda", major)
    time.sleep(2)  # younger files are hashed again each time
    idle = {"setuptools": median(7, setuptools), "ninja": median(51, lambda _: seconds(["ninja"], ninja, ours.env))}
    report("no-op", median(51, lambda _: build_time(ours)), "ms", **idle)
    report(
        "switch to a built major", median(51, lambda run: build_time(ours, "--cuda", str(12 + run % 2))), "ms", **idle
    )
    report(
        "no-op with all 16 libraries", median(51, lambda _: build_time(everything)), "ms", setuptools=idle["setuptools"]
    )

    size = sum(path.stat().st_size for path in Path(ours.build()["site"]).rglob("*.so"))
    report("stripped size of cublas", size, "kB", Cython=sum(path.stat().st_size for path in cython.glob("*.so")))
    ours.env |= {
        "ORCHESTRATE_LIBRARY_CUBLAS": ours.json("stub")["stand_ins"][0]["path"],
        "PYTHONPATH": os.fspath(cython),
    }
    for work, call in [
        ("call with one argument", "destroy(4096)"),
        ("call with 14 arguments", f"sgemm({'4096, ' * 14})"),
    ]:
        we, they = call_times(ours, call)
        report(work, we, "ns", Cython=they)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for part in (bindings, extensions, editable):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(temporary))
