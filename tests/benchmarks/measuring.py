"""What the parts of the benchmark share."""

import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Project
from provisions import ORCHESTRATE

SCALES = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "kB": 1e-3, "MB": 1e-6}


@dataclass
class Row:
    work: str
    ours: float
    peers: dict


class Bench:
    def __init__(self, scratch, runs):
        self.scratch, self.runs, self.rows = scratch, runs, []

    def project(self, name):
        return Project(self.scratch / name, self.scratch / f"{name}-store")

    def report(self, work, ours, unit, peers=None):
        """Each ratio is the peer's figure over ours."""
        self.rows.append(Row(work, ours, peers or {}))

        def shown(value):
            return f"{float(f'{value * SCALES[unit]:.3g}'):,g} {unit}"

        others = "; ".join(f"{name} {shown(value)} ({value / ours:.3g}x)" for name, value in (peers or {}).items())
        print(f"| {work} | {shown(ours)} | {others} |", flush=True)


def seconds(command, folder, env):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def medians(runs, measures):
    """Measures take turns, so that the machine's noise falls on all. Each is given the run's number."""
    rounds = [[measure(run) for measure in measures.values()] for run in range(runs)]
    return dict(zip(measures, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def build_time(project, *arguments):
    return seconds([ORCHESTRATE, "build", *arguments], project.root, project.env)


def forget(project):
    for folder in (project.store, project.root / "build"):
        shutil.rmtree(folder, ignore_errors=True)
    return project


def cold_peak_memory(project):
    """The driver's own, in bytes. The kernel's accounting of a finished process would take in its children."""
    peak = 0
    with forget(project).start("build", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) * 1024 if found else peak
            time.sleep(0.005)
    assert process.returncode == 0
    return peak


def let_files_settle():
    """A file younger than two seconds is hashed again by each build."""
    time.sleep(2)
