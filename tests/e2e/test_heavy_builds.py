"""Actions are scheduled by the time and memory that they took before. A wrapper makes real compiles heavy."""

import contextlib
import json
import os
import pty
import re
import sys
import termios

import pytest
from harness import c_module, script

# A source may say `// take MEGABYTES SECONDS`, or `// die` to be killed whenever another compile runs beside it.
HEAVY = """
import os, re, sys, time
from pathlib import Path
source = next((Path(word) for word in sys.argv if word.endswith(".c")), None)
if source and (demand := re.search(r"// take (\\d+) ([\\d.]+)( die)?", source.read_text())):
    # Under /dev, which no key holds.
    mark = Path(os.environ["RUNNING"], source.name)
    mark.touch()
    memory = b"x" * (int(demand[1]) << 20)
    time.sleep(float(demand[2]))
    is_crowded = len(os.listdir(mark.parent)) > 1 or "always" in source.read_text()
    mark.unlink()
    if demand[3] and is_crowded:
        os.kill(os.getpid(), 9)
"""


@pytest.fixture
def heavy(project, tmp_path):
    running = f"/dev/shm/orchestrate-tests-{os.getpid()}"
    os.mkdir(running)
    program = project.write(tmp_path / "heavy.py", HEAVY)
    wrapper = script(tmp_path / "heavy-cc", f'{sys.executable} -IS {program} "$@" && exec cc "$@"')
    project.env |= {"CC": str(wrapper), "RUNNING": running}
    project.write("pyproject.toml", '[tool.orchestrate.extension.m]\nsources = ["*.c"]\nstubs = false\n')
    project.write("m.c", c_module("m"))
    yield project
    os.rmdir(running)


def write_sources(project, demands, edit=""):
    for name, demand in demands.items():
        project.write(f"{name}.c", f"// take {demand}\nint {name}{edit};\n")


def timeline(project, *arguments):
    trace = project.root.parent / "timeline.json"
    project.build("--trace", trace, *arguments)
    events = json.loads(trace.read_text())["traceEvents"]
    return {event["name"].split()[-1].removesuffix(".c"): event for event in events if "compile" in event["name"]}


def overlap(first, second):
    return first["ts"] < second["ts"] + second["dur"] and second["ts"] < first["ts"] + first["dur"]


def test_what_did_not_fit_together_runs_apart_next_time(heavy):
    demands = {"a": "600 1", "b": "600 1"}
    write_sources(heavy, demands)
    first = timeline(heavy, "-j", 4)
    assert 600 < first["a"]["args"]["peak_memory_mib"] < 700
    assert overlap(first["a"], first["b"])

    heavy.env["ORCHESTRATE_MEMORY"] = "1G"
    write_sources(heavy, dict.fromkeys(demands, "600 1 die"))
    heavy.run("clean")
    assert "runs again alone" not in heavy.run("build", "-j", 4).stderr


@pytest.mark.parametrize("slow", ["a", "c"])
def test_what_was_slowest_starts_first(heavy, slow):
    demands = {"a": "0 1", "b": "0 1", "c": "0 1", slow: "0 3"}
    write_sources(heavy, demands)
    heavy.build("-j", 4)
    write_sources(heavy, dict.fromkeys(demands, "0 0"), edit="2")
    events = timeline(heavy, "-j", 1)
    assert min(demands, key=lambda name: events[name]["ts"]) == slow


def test_a_compiler_that_is_killed_runs_again_alone(heavy):
    write_sources(heavy, {"a": "0 1 die", "b": "0 2", "c": "0 2"})
    said = heavy.run("build", "-j", 4).stderr
    assert said.count("compile m a.c was killed or ran out of memory, so it runs again alone") == 1
    write_sources(heavy, {"a": "0 0 die always"})
    assert "even when it ran alone; free some memory" in heavy.fails("build")


def test_a_terminal_shows_the_slowest_file_and_an_estimate(heavy):
    write_sources(heavy, {"slow": "0 7"})
    heavy.build()
    write_sources(heavy, {"slow": "0 2"}, edit="2")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    with heavy.start("build", stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"cu13 \[\d/4\] about \d+ s left, 0:01 in compile m slow.c", shown)
