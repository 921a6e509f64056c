"""What the parts of the benchmark share."""

import random
import re
import resource
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Project
from provisions import ORCHESTRATE

SLOW_SECONDS = 25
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


def medians(runs, measures, repeat_slow=False):
    """Measures take turns, so that the machine's noise falls on all. Each is given the run's number.

    One that takes over `SLOW_SECONDS` is not repeated unless asked, since it has averaged the noise by itself.
    """
    figures, finished = {name: [] for name in measures}, set()
    for run in range(runs):
        for name, measure in measures.items():
            if name not in finished:
                start = time.perf_counter()
                figures[name].append(measure(run))
                if time.perf_counter() - start > SLOW_SECONDS and not repeat_slow:
                    finished.add(name)
    return {name: statistics.median(each) for name, each in figures.items()}


def shuffled_medians(runs, measures):
    """For processes of a few milliseconds. In strict turns, each could keep getting the same one of two unequal cores."""
    chance, figures = random.Random(1), {name: [] for name in measures}
    for run in range(runs):
        for name in chance.sample(list(measures), len(measures)):
            figures[name].append(measures[name](run))
    return {name: statistics.median(each) for name, each in figures.items()}


def cpu_seconds(command, folder, env):
    """Of the command and all that it starts, in the kernel too."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(command, folder, env)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def build_time(project, *arguments):
    return seconds([ORCHESTRATE, "build", *arguments], project.root, project.env)


def forget(project):
    for folder in (project.store, project.root / "build"):
        shutil.rmtree(folder, ignore_errors=True)
    return project


def cold_peak_memory(project):
    """The tool's own, in bytes. The kernel's accounting of a finished process would take in its children."""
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
