"""Pinned lines, projects that depend on others, and `check`."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from harness import TINY_MANIFEST, Project, c_module, script


@pytest.mark.parametrize(("pin", "chosen"), [('"12.2"', "12.2"), ('">=12.4"', "12.9"), ('">12.1, <=12.8"', "12.2")])
def test_a_pin_chooses_among_the_toolkits(tiny, tmp_path, pin, chosen):
    del tiny.env["ORCHESTRATE_CUDA12_HOME"]
    for variable, version in [("CUDA_PATH", 12090), ("CUDA_HOME", 12020)]:
        tiny.write(tmp_path / variable / "include/cuda.h", f"#define CUDA_VERSION {version}\n")
        tiny.env[variable] = str(tmp_path / variable)
    tiny.set_lines(f"[13, {pin}]")
    assert tiny.build("--cuda", 12)["toolkit_version"] == chosen


def test_a_pin_refuses_a_named_toolkit_and_guides_installs(tiny, tmp_path):
    tiny.set_lines('[13, ">=12.2,<12.5"]')
    assert re.search(
        r"(?s)cannot build for CUDA >=12.2,<12.5.*headers are CUDA 12.9", tiny.fails("build", "--cuda", 12)
    )
    del tiny.env["ORCHESTRATE_CUDA12_HOME"]
    assert tiny.json("wheel", "--requirements", "--cuda", 12) == ["cuda-toolkit[cudart,cccl,nvcc]>=12.2,<12.5"]
    assert tiny.json("toolkit", "install", 12)["toolkits"][0]["version"] == "12.4"
    assert tiny.build("--cuda", 12)["toolkit_version"] == "12.4"


def test_a_project_builds_against_its_dependency(monorepo):
    solver = Project(monorepo.root / "solver", monorepo.store)
    code = "from acme.solver import grid; import acme.core.bindings as core; print(core.CUDA_MAJOR, grid.blocks_to_launch(257))"
    assert solver.python(code, "--cuda", 12) == "12 2"
    built = solver.build("--cuda", 12)
    assert (built["executed"], built["sites"][1]) == (0, monorepo.build("-C", "core", "--cuda", 12)["site"])

    monorepo.edit("core/include/tally.h", "TALLY_ROUND_DOWN, TALLY_ROUND_UP", "TALLY_ROUND_UP, TALLY_ROUND_DOWN")
    stale = {entry["action"] for entry in solver.json("explain", "--cuda", 12)["builds"][0]["actions"]}
    assert {"scan tally of acme.core.bindings", "compile acme.solver.grid src/acme/solver/grid.pyx"} <= stale
    assert solver.python(code, "--cuda", 12) == "12 1"
    monorepo.run("-C", "core", "clean")
    assert solver.python(code, "--cuda", 12) == "12 1"

    with zipfile.ZipFile(solver.json("wheel", "--cuda", 12, "--suffix")["path"]) as wheel:
        assert b"Requires-Dist: acme-core-cu12>=1\n" in wheel.read("acme_solver_cu12-1.0.dist-info/METADATA")
        assert not any(name.startswith("acme/core") for name in wheel.namelist())


def test_develop_installs_the_dependencies_too(monorepo, environment):
    environment.pip("install", "cython")
    monorepo.run("-C", "solver", "develop", "--python", environment.with_pip().executable)
    assert environment.python("from acme.solver import grid; print(grid.blocks_to_launch(513))") == "3"


def test_check_takes_every_project_round_its_lines(monorepo):
    checked = monorepo.json("check")
    modules = {
        (each["project"], line["cuda"]): line["modules"] for each in checked["projects"] for line in each["lines"]
    }
    assert (checked["ok"], list(modules)) == (True, [("core", 13), ("core", 12), ("solver", 13), ("solver", 12)])
    assert set(modules["core", 12]) - set(modules["core", 13]) == {"acme.core.legacy"}
    assert {"acme.solver", "acme.solver.grid"} <= set(modules["solver", 12])
    assert (monorepo.root / "core/build/.build-cuda-major").read_text() == "13\n"
    assert monorepo.run("-C", "solver", "check", "--cuda", 12).stdout.startswith("ok   .: CUDA 12 -> 12;")


@pytest.fixture
def with_extension(tiny):
    tiny.write("pyproject.toml", TINY_MANIFEST + '[tool.orchestrate.extension."tiny.own"]\nsources = "own.c"\n')
    tiny.write("own.c", c_module("own"))
    return tiny


def problems(project):
    checked = json.loads(project.run("check", "--json", status=1).stdout)["projects"][0]
    return {(each["cuda"], each["module"]): each["problem"] for each in checked["problems"]}


def test_check_names_modules_that_do_not_import(with_extension):
    project = with_extension
    project.write(
        "own.c",
        c_module(
            "own",
            "#if ORCHESTRATE_CUDA_MAJOR == 12\nextern int absent;\n__attribute__((constructor)) void use(void) { absent = 1; }\n#endif",
        ),
    )
    project.write("tiny/crash.py", "import os; print('noise'); os.abort()")
    found = problems(project)
    assert found.keys() == {(12, "tiny.own"), (12, "tiny.crash"), (13, "tiny.crash")}
    assert "undefined symbol: absent" in found[12, "tiny.own"]
    assert found[13, "tiny.crash"] == "importing it ends the process: Aborted"
    assert "FAIL . CUDA 12: tiny.own: it cannot be imported" in project.run("check", status=1).stdout
    project.edit("pyproject.toml", '"tiny"\n', '"tiny"\ncheck.skip = ["*.crash|*.own"]\n')
    assert project.json("check")["ok"]


def test_check_names_a_module_that_is_hidden_or_of_another_major(with_extension):
    project = with_extension
    twelve = Path(project.build("--cuda", 12)["site"])
    project.write("tiny/left/alpha.abi3.so", (twelve / "tiny/alpha.abi3.so").read_bytes())
    # The build itself refuses such a package within the project, so this one is found at run time.
    hiding = project.write("../elsewhere/tiny/own/__init__.py", "")
    project.write("tiny/__init__.py", f"__path__.insert(0, '{hiding.parent.parent}')")
    found = problems(project)
    assert found[13, "tiny.left.alpha"] == "it was built for CUDA 12, but lies in the build for CUDA 13"
    assert re.match(r"importing it gives .*/tiny/own/__init__.py, not .*/tiny/own.cpython", found[13, "tiny.own"])


def test_check_names_a_module_that_the_round_trip_rebuilds(with_extension, tmp_path):
    project = with_extension
    # A header that each line's compile writes anew, as a careless generator does.
    wrapper = f'case "$*" in *MAJOR=12*own.c*) echo "#define LAST 12" >{project.root}/last.h;; esac; exec cc "$@"'
    project.env["CC"] = str(script(tmp_path / "cc", wrapper))
    project.write("last.h", "#define LAST 13\n")
    project.write("own.c", c_module("own", '#if ORCHESTRATE_CUDA_MAJOR == 13\n#include "last.h"\n#endif'))
    assert problems(project) == {(13, "tiny.own"): "coming back to this line rebuilt it: compile tiny.own own.c"}


def test_check_notices_a_wrong_stamp(tiny):
    tiny.write("tiny/meddle.py", "open('build/.build-cuda-major', 'w').write('12')")
    assert problems(tiny) == {(13, ""): "build/.build-cuda-major says '12' after this build"}
