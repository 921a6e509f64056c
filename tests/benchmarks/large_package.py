"""An edit to one Python line of a package with 300 MB of data in 20,000 files."""

import os
import random
import statistics
import subprocess
import sys

import cmake_peer
from harness import Environment, c_module
from measuring import build_time, cpu_seconds, let_files_settle, medians, seconds
from provisions import ORCHESTRATE

BUILDS_KEPT = 8
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(peer LANGUAGES C)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
Python_add_library(fast MODULE fast.c WITH_SOABI)
install(TARGETS fast DESTINATION peer)
"""


def write_package(project, folder, files, file_size=15000):
    chance = random.Random(1)
    for name in ("__init__.py", "tools.py"):
        project.write(f"{folder}/{name}", "")
    for index in range(files):
        project.write(f"{folder}/data/part{index // 100}/sample{index}.bin", chance.randbytes(file_size))


def disk_use(folder):
    return int(subprocess.check_output(["du", "-s", "--block-size=1", folder]).split()[0])


def linking_time(source, target):
    """The kernel's time alone, to give a new folder a link to each file."""
    start = os.times().children_system
    subprocess.run(["cp", "-al", source, target], check=True)
    return os.times().children_system - start


def edits_to_a_build(bench):
    project = bench.project("large").make_catalogue("nvrtc")
    write_package(project, "src/acme", 20000)
    let_files_settle()
    site = project.site()
    let_files_settle()
    build_time(project)

    def edit(run):
        project.append("src/acme/tools.py", f"edit = {run}\n")
        return cpu_seconds([ORCHESTRATE, "build"], project.root, project.env)

    before, early, floors = disk_use(project.root / "build"), [], []
    for run in range(BUILDS_KEPT - 1):
        early.append(edit(run))
        floors.append(linking_time(site, bench.scratch / f"links{run}"))
    growth = (disk_use(project.root / "build") - before) / len(early)
    later = statistics.median(edit(run) for run in range(BUILDS_KEPT, 3 * BUILDS_KEPT))
    floor = {"floor, `cp -al` in the kernel": statistics.median(floors)}
    bench.report("CPU time of each of the first seven edits", statistics.median(early), "s", floor)
    bench.report("CPU time of each later edit", later, "s")
    bench.report("disk that each of the first seven adds", growth, "MB")


def edits_to_an_editable(bench):
    """Both have the same package and one small C module, and rebuild when that is imported."""
    ours, peer = bench.project("large-editable"), bench.project("large-peer")
    ours.write("pyproject.toml", '[tool.orchestrate.extension."peer.fast"]\nsources = ["fast.c"]\n')
    ours.make_installable('name = "peer"\nversion = "1.0"')
    peer.write("pyproject.toml", cmake_peer.PYPROJECT)
    peer.write("CMakeLists.txt", CMAKE)
    for project in (ours, peer):
        write_package(project, "src/peer", 20000)
        project.write("fast.c", c_module("fast"))
    installed = Environment(bench.scratch / "large-environment", ours)
    installed.pip("install", ours.json("wheel", "--editable")["path"])
    peer.call(sys.executable, "-m", "pip", "install", "--no-build-isolation", "--target", "packages", "--editable", ".")
    code = "import peer.tools, peer.fast"
    peer_code = f"import site; site.addsitedir({str(peer.root / 'packages')!r}); {code}"

    def edit_and_import(project, command):
        def measure(run):
            project.append("src/peer/tools.py", f"edit = {run}\n")
            return seconds(command, "/", project.env)

        return measure

    ways = {
        "ours": edit_and_import(ours, [installed.executable, "-c", code]),
        "scikit-build-core": edit_and_import(peer, [sys.executable, "-c", peer_code]),
    }
    medians(BUILDS_KEPT, ways)
    times = medians(9, ways)
    bench.report("a later edit, to import through an editable", times.pop("ours"), "s", times)


def large_package(bench):
    edits_to_a_build(bench)
    edits_to_an_editable(bench)
