"""The lengths, places and elements that the recipes of cuSOLVER and cuSPARSE state."""

from pathlib import Path

import pytest
from provisions import TOOLKITS


@pytest.mark.parametrize("name", TOOLKITS)
def test_calls_on_stand_ins(catalogue, name):
    project = catalogue(name)
    project.run("stub", "cusolverDn", "cusparse", "-o", "stand-ins")
    project.env["STAND_INS"] = str(project.root / "stand-ins")
    project.env["COVERAGE"] = str(project.write("coverage.json", project.run("coverage", "--json").stdout.encode()))
    suite = Path(__file__).with_name("solvers_on_stand_ins.py")
    assert " passed" in project.run("run", "--", "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", suite).stdout
