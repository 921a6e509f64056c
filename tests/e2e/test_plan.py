import json
import random
import shutil
import sys

import pytest
from harness import Project, c_module

EVERYTHING = {"core 13", "core 12", "solver 13", "solver 12"}


def planned(project, since="HEAD", *arguments):
    selected = project.json("plan", "--since", since, *arguments)["selected"]
    return {f"{each['project']} {each['cuda']}": each for each in selected}


@pytest.fixture
def bare(monorepo, tmp_path):
    """The monorepo on a machine with nothing but git."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monorepo.env = {"PATH": str(tmp_path / "bin"), "ORCHESTRATE_CACHE_DIR": str(monorepo.store)}
    return monorepo


def append(project, name, text="\n"):
    path = project.root / name
    project.write(name, (path.read_bytes() if path.exists() else b"") + text.encode())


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
    append(bare, file)
    uncommitted = planned(bare)
    bare.commit()
    assert planned(bare, base) == uncommitted
    assert {key: sorted(each["targets"].keys() - {"(package)"}) for key, each in uncommitted.items()} == expected


def test_a_test_selects_no_build_and_no_dependent(bare):
    append(bare, "core/tests/test_core.py")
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
    append(bare, "README.md")
    assert not planned(bare)


def test_when_unsure_it_selects_more_and_says_why(bare):
    append(bare, "solver/tools/generate.sh")
    assert planned(bare).keys() == {"solver 13", "solver 12"}
    bare.commit()
    append(bare, "scripts/release")
    selected = planned(bare)
    assert selected.keys() == EVERYTHING
    assert selected["core 13"]["targets"]["tally"] == [
        "unsure: scripts/release was added, and no target is known to read it"
    ]

    bare.edit("pyproject.toml", '"solver"]', '"solver"]\nplan.ignore = "scripts/*"')
    append(bare, "core/src/legacy.c", "#include CHOSEN\n")
    bare.commit()
    append(bare, "scripts/release")
    assert not planned(bare)
    append(bare, "solver/tests/test_solver.py")
    assert (
        "core/src/legacy.c takes an include's name from a macro" in planned(bare)["core 12"]["targets"]["(package)"][0]
    )


def test_only_the_branch_counts(bare):
    bare.git("checkout", "-b", "upstream")
    append(bare, "core/include/tally.h")
    bare.commit()
    bare.git("checkout", "-")
    append(bare, "solver/tests/test_solver.py")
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


BASE = """
[tool.orchestrate]
package = "base.api"
library.one = { headers = "one.h", include-dirs = ["cu{cuda}", "include"], soname = "one.so", defines = ["ONE=0"] }
library.two = { cuda = 12, headers = "two.h", include-dirs = ["include", "../common"], soname = "two.so" }

[tool.orchestrate.extension."base.native"]
sources = "src/*.c"
include-dirs = ["first", "cu{cuda}"]
defines = { 12 = ["TWELVE=0"], 13 = ["THIRTEEN=0"] }
c-flags = ["-include", "project/forced.h"]
"""
USER = """
[tool.orchestrate]
package = "user.api"
depends-on = "../base"
extension."user.native" = { sources = "native.c", defines = ["USER=0"] }
extension."user.fast" = { cuda = 13, sources = "user/fast.pyx", flags = "-O0" }
"""
FILES = {
    "pyproject.toml": 'tool.orchestrate.projects = ["base", "user"]\n',
    "base/pyproject.toml": BASE,
    "base/include/one.h": '#include <line.h>\n#include "nested/a.h"\nint one(void);\n',
    "base/include/two.h": "#include <outer.h>\nint two(void);\n",
    "base/include/nested/a.h": '#if __has_include("maybe.h")\n#include "maybe.h"\n#endif\n #  include "../b.h"\n',
    "base/src/native.c": c_module("native", "#include <base/api/cyone.h>"),
    "base/src/more.c": '#include "private.h"\n',
    "base/base/api/__init__.py": "",
    "user/pyproject.toml": USER,
    "user/native.c": c_module("native", '#include "one.h"'),
    "user/user/fast.pyx": 'from . cimport (\n    helper)\ninclude "part.pxi"\n',
    "user/user/helper.pxd": 'cdef extern from "wrapped.h":\n    pass\n',
} | dict.fromkeys(
    [
        "base/cu12/line.h",
        "base/cu13/line.h",
        "base/include/b.h",
        "base/src/private.h",
        "base/forced.h",
        "common/outer.h",
        "base/base/data.py",
        "user/user/part.pxi",
        "user/user/wrapped.h",
        "user/user/__init__.py",
        "base/docs/a.md",
    ],
    "",
)
# Each of these may come and go: as a shadow, an optional header, a source, or a file of the package.
OPTIONAL = [
    "base/first/line.h",
    "base/include/nested/maybe.h",
    "base/include/outer.h",
    "base/first/stddef.h",
    "base/include/line.h",
    "base/src/extra.c",
    "base/base/extra.txt",
    "user/one.h",
    "user/user/fast.pxd",
    "base/include/nested/b.h",
]


def target_of(label, project):
    verb, subject = label.split()[:2]
    library = subject.removeprefix("cy").removeprefix("_internal/")
    if project == "base" and library in ("one", "two"):
        return library
    return subject if subject.startswith(f"{project}.") and verb != "stub" else "(package)"


def change_at_random(project, chance, serial):
    file = chance.choice([name for name in [*FILES, *OPTIONAL] if name != "pyproject.toml"])
    path = project.root / file
    if file in OPTIONAL and path.exists() and chance.random() < 0.6:
        path.unlink()
    elif path.suffix == ".toml":
        name = chance.choice(
            [name for name in ("ONE", "TWELVE", "THIRTEEN", "USER") if f'"{name}=' in path.read_text()]
        )
        project.edit(file, f'"{name}=', f'"{name}={serial}')
    elif path.suffix in (".h", ".c"):
        passes_on = "#include_next <stddef.h>\n" if path.name == "stddef.h" else ""
        append(project, file, f"{passes_on}#define CHANGE_{serial} 1\n")
    else:
        append(project, file, f"# {serial}\n")


def test_no_target_whose_key_changed_is_left_out(project):
    """The truth is what a real build then runs, which is every action whose key is new."""
    chance = random.Random(7)
    for name, text in FILES.items():
        project.write(name, text)
    for major in (12, 13):
        project.use_small_toolkit(major)
    members = {name: Project(project.root / name, project.store) for name in ("base", "user")}

    def rebuild(keys):
        changed = set()
        for name, member in members.items():
            member.env = project.env
            for major in (12, 13):
                labels = member.executed("--cuda", major, "--python", sys.executable)
                changed |= {(f"{name} {major}", target_of(label, name)) for label in labels}
                key = member.build("--cuda", major, "--python", sys.executable)["key"]
                changed |= {(f"{name} {major}", "(package)")} if keys.get((name, major)) != key else set()
                keys[name, major] = key
        (project.root / "trace.json").unlink()
        return changed

    keys, selected_in_all, needed_in_all = {}, 0, 0
    every_target = rebuild(keys)
    for serial in range(1, 31):
        project.commit()
        for _ in range(chance.choice([1, 1, 2])):
            change_at_random(project, chance, serial)
        selected = {(key, target) for key, each in planned(project).items() for target in each["targets"]}
        needed = rebuild(keys)
        assert needed <= selected, project.git("status", "--short")
        selected_in_all, needed_in_all = selected_in_all + len(selected), needed_in_all + len(needed)
    # Selecting everything would pass the line above.
    assert 30 < needed_in_all <= selected_in_all < 30 * len(every_target) * 0.7
