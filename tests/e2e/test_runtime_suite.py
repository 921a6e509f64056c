"""Runs tests/runtime against builds of its library."""

import sys

import pytest
from harness import conda_program
from provisions import ROOT


def run_suite(project, *arguments, prefix=()):
    command = [*prefix, "-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/runtime"]
    assert " passed" in project.run("run", *arguments, "--", *command).stdout


def test_release(project):
    run_suite(project.make_gadget(), "--cuda", 12, prefix=["python"])


def test_under_sanitizers(project):
    project.make_gadget("-fsanitize=address")
    run_suite(project, "--config", "debug", prefix=[*project.use_sanitizers(), sys.executable])


def test_free_threaded(project):
    run_suite(project.make_gadget(), "--python", conda_program("python3.13t", "python"), prefix=["python"])


@pytest.mark.parametrize("newer", [pytest.param("torch", id="python3.12"), "python3.13", "python3.14"])
def test_one_abi3_build_serves_a_newer_python(project, newer):
    """short_ints.cpp may take its shortcut on those Pythons alone that are listed here."""
    run_suite(project.make_gadget(), prefix=[conda_program(newer, "python")])


@pytest.mark.parametrize("source", ["gadget", "12.9", "newest"])
def test_stubs_pass_mypy_and_stubtest(project, catalogue, source, tmp_path):
    project = project.make_gadget() if source == "gadget" else catalogue(source)
    package = "kit" if source == "gadget" else "acme.bindings"
    project.env |= {"MYPYPATH": project.build()["site"], "MYPY_CACHE_DIR": str(tmp_path / "mypy")}
    assert "Success" in project.run("run", "--", "python", "-m", "mypy", "--strict", "-p", package).stdout
    modules = [
        f"{package}.{part}{entry['library']}"
        for entry in project.json("coverage")["libraries"]
        for part in ("", "cy", "_internal.")
    ]
    config = project.write("mypy.ini", "[mypy]\nexplicit_package_bases = True\n")
    assert (
        "Success"
        in project.run("run", "--", "python", "-m", "mypy.stubtest", "--mypy-config-file", config, *modules).stdout
    )


def test_stubs_give_precise_types(project):
    project.env["MYPYPATH"] = project.make_gadget().build()["site"]
    project.write(
        "user.py",
        """
        from typing import assert_type
        from kit import gadget as g

        assert_type(g.get_image(1), bytes)
        assert_type(g.get_image(1, bytearray(5)), None)
        assert_type(g.get_edges(), tuple[list[int], list[g.Color]])
        assert_type(g.Scene(origin=(1, 2), title="t").origin.x, float)
        g.sum("one")  # type: ignore[call-arg, arg-type]
        g.Point(z=1)  # type: ignore[call-arg]
        """,
    )
    assert "Success" in project.run("run", "--", "python", "-m", "mypy", "--strict", "user.py").stdout
