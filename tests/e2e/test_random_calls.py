"""Random arguments for the whole catalogue, under sanitizers. ORCHESTRATE_RANDOM_CALLS sets how many for each function."""

import json
import os
import sys
from pathlib import Path


def test_a_call_is_right_or_raises(catalogue):
    project = catalogue("13.0")
    descriptions = project.write("coverage.json", project.run("coverage", "--json").stdout)
    stand_ins = project.write("stand-ins.json", project.run("stub", "-o", "stand-ins", "--json").stdout)
    project.env["PYTHONPATH"] = str(project.root / "stand-ins")
    command = [*project.use_sanitizers(), sys.executable, Path(__file__).with_name("call_at_random.py")]
    rounds = os.environ.get("ORCHESTRATE_RANDOM_CALLS", "8")
    outcomes = json.loads(
        project.run("run", "--config", "debug", "--", *command, descriptions, stand_ins, rounds).stdout
    )
    # Both are common, or the test would show nothing.
    assert min(outcomes["called"], outcomes["refused"]) > 2000
