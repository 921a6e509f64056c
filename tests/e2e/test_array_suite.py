"""Runs tests/arrays against builds of its library."""

import sys

from harness import conda_program
from provisions import ROOT

SUITE = ROOT / "tests/arrays"


def run_suite(project, *arguments, prefix, flags=(), with_torch=False):
    project.copy_from("tests/arrays/algebra")
    project.call("cc", "-shared", "-fPIC", *flags, "algebra.c", "-o", "libalgebra.so.1")
    project.env["PYTHONPATH"] = str(SUITE)
    command = [*prefix, "-m", "pytest", "-q", "-p", "no:cacheprovider", SUITE]
    command += [] if with_torch else ["--ignore", SUITE / "test_tensors.py"]
    summary = project.run("run", *arguments, "--", *command).stdout.splitlines()[-1]
    assert " passed" in summary
    assert "skipped" not in summary


def test_with_torch(project):
    run_suite(project, prefix=[conda_program("torch", "python")], with_torch=True)


def test_under_sanitizers(project):
    prefix = [*project.use_sanitizers(), sys.executable]
    run_suite(project, "--config", "debug", prefix=prefix, flags=["-fsanitize=address"])


def test_free_threaded(project):
    run_suite(project, "--python", conda_program("python3.13t", "python"), prefix=["python"])
