"""`plan` against real builds, over a random history. Its rules one by one are in tests/quick."""

import random
import sys

from harness import Project, c_module, planned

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
        project.append(file, f"{passes_on}#define CHANGE_{serial} 1\n")
    else:
        project.append(file, f"# {serial}\n")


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
                if keys.get((name, major)) != key:
                    changed.add((f"{name} {major}", "(package)"))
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
