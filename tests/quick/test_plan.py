"""What `plan` selects for each kind of change to examples/monorepo."""

import json
import shutil

import pytest
from harness import planned

EVERYTHING = {"core 13", "core 12", "solver 13", "solver 12"}


@pytest.fixture
def bare(monorepo, tmp_path):
    """The monorepo on a machine with nothing but git."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monorepo.env = {"PATH": str(tmp_path / "bin"), "ORCHESTRATE_CACHE_DIR": str(monorepo.store)}
    return monorepo


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("core/docs/index.md", {}),
        ("README.md", {}),
        ("core/docs/figure.png", {}),
        ("core/pyproject.toml", {}),
        ("core/src/legacy.c", {"core 12": ["acme.core.legacy"], "solver 12": ["acme.solver.grid"]}),
        ("solver/src/acme/solver/grid.pyx", {"solver 13": ["acme.solver.grid"], "solver 12": ["acme.solver.grid"]}),
        ("solver/src/acme/solver/données.py", {"solver 13": [], "solver 12": []}),
        (
            "core/include/tally.h",
            {"core 13": ["tally"], "core 12": ["tally"]} | {f"solver {n}": ["acme.solver.grid"] for n in (12, 13)},
        ),
    ],
)
def test_a_file_selects_what_reads_it(bare, file, expected):
    base = bare.commit()
    bare.append(file)
    uncommitted = planned(bare)
    bare.commit()
    assert planned(bare, base) == uncommitted
    assert {key: sorted(each["targets"].keys() - {"(package)"}) for key, each in uncommitted.items()} == expected


def test_a_test_selects_no_build_and_no_dependent(bare):
    bare.append("core/tests/test_core.py")
    assert {key: each["build"] for key, each in planned(bare).items()} == {"core 13": False, "core 12": False}
    assert bare.run("plan", "--since", "HEAD", "--cuda", 12).stdout == (
        "core CUDA 12: test\n  (tests): core/tests/test_core.py changed\n"
    )
    matrix, flag = bare.run("plan", "--since", "HEAD", "--github", "--cuda", 13).stdout.splitlines()
    assert (json.loads(matrix.removeprefix("matrix=")), flag) == (
        {"include": [{"project": "core", "cuda": 13}]},
        "any=true",
    )


def test_a_setting_selects_only_where_it_applies(bare):
    bare.edit("core/pyproject.toml", ">=12.4", ">=12.6")
    assert planned(bare).keys() == {"core 12", "solver 12"}
    bare.commit()
    bare.edit("core/pyproject.toml", 'prefix = "tally"', 'prefix = "tally"\ndefines = { 13 = ["NEW"] }')
    assert {key: list(each["targets"]) for key, each in planned(bare).items() if "core" in key} == {
        "core 13": ["(package)", "tally"]
    }


def test_renames_and_deletions(bare):
    bare.git("mv", "core/src/legacy.c", "core/src/old.c")
    bare.edit("core/pyproject.toml", "legacy.c", "old.c")
    selected = planned(bare)
    assert selected.keys() == {"core 12", "solver 12"}
    assert "core/src/legacy.c was deleted" in selected["core 12"]["targets"]["acme.core.legacy"]
    bare.commit()
    bare.git("rm", "core/include/tally.h")
    assert planned(bare)["core 13"]["targets"]["tally"] == ["core/include/tally.h was deleted"]
    bare.git("rm", "solver/src/acme/solver/grid.pyx")
    assert "unsure: its graph cannot be made: " in planned(bare)["solver 13"]["targets"]["(package)"][0]
    bare.commit()
    bare.append("README.md")
    assert not planned(bare)


def test_when_unsure_it_selects_more_and_says_why(bare):
    bare.append("solver/tools/generate.sh")
    assert planned(bare).keys() == {"solver 13", "solver 12"}
    bare.commit()
    bare.append("scripts/release")
    selected = planned(bare)
    assert selected.keys() == EVERYTHING
    assert selected["core 13"]["targets"]["tally"] == [
        "unsure: scripts/release was added, and no target is known to read it"
    ]

    bare.edit("pyproject.toml", '"solver"]', '"solver"]\nplan.ignore = "scripts/*"')
    bare.append("core/src/legacy.c", "#include CHOSEN\n")
    bare.commit()
    bare.append("scripts/release")
    assert not planned(bare)
    bare.append("solver/tests/test_solver.py")
    assert (
        "core/src/legacy.c takes an include's name from a macro" in planned(bare)["core 12"]["targets"]["(package)"][0]
    )


def test_only_the_branch_counts(bare):
    bare.git("checkout", "-b", "upstream")
    bare.append("core/include/tally.h")
    bare.commit()
    bare.git("checkout", "-")
    bare.append("solver/tests/test_solver.py")
    assert planned(bare, "upstream").keys() == {"solver 13", "solver 12"}


def test_clear_messages(bare, tmp_path):
    base = bare.git("rev-parse", "HEAD")
    bare.commit()
    assert "git knows no revision '--output=x'" in bare.fails("plan", "--since=--output=x", status=2)
    assert "the registered lines are 13, 12" in bare.fails("plan", "--since", base, "--cuda", 14, status=2)
    bare.git("clone", "--depth=1", f"file://{bare.root}", tmp_path / "shallow")
    assert "fetch-depth: 0" in bare.fails("-C", tmp_path / "shallow", "plan", "--since", base, status=2)
    shutil.rmtree(bare.root / ".git")
    assert "in a git work tree" in bare.fails("plan", "--since", base, status=2)
