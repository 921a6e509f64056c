"""A seeded property test: after any history of changes and faults, hand-written modules are what their sources say.

The expected values come from the choices themselves, and at the end the whole build must equal a clean one. Each choice
has few options, so a long history keeps coming back to results in the store, which is where a stale one would lie.

ORCHESTRATE_RANDOM_STEPS=2000 makes it longer. test_faults.py does the same for generated bindings.
"""

import os
import random
import shutil
import time
from pathlib import Path

from harness import module_with_value, need, need_nvcc, script, tree

MANIFEST = """
[tool.orchestrate]
package = "acme.bindings"

[tool.orchestrate.extension."acme.plain"]
sources = ["plain.c"]
include-dirs = ["first", "link"]
c-flags = ["-O0", "-march=native", "@{root}/flags.rsp"]
link-flags = ["-fuse-ld=gold", "-L{root}/early", "-L{root}/late", "-lpart"]

[tool.orchestrate.extension."acme.kernel"]
sources = ["kernel.c", "kernel.cu"]
include-dirs = ["first", "link"]

[tool.orchestrate.extension."acme.cy"]
sources = ["src/acme/cy.pyx"]
flags = ["-O0"]

[tool.orchestrate.extension."acme.needy"]
sources = ["needy.c"]
"""
PLAIN = r"""
#include "shared.h"
#define OPTIONAL <deep/optional.h>
#ifdef __AVX2__
#define WIDE 2
#else
#define WIDE 1
#endif
#if __has_include(OPTIONAL)
#define HAS_OPTIONAL 2
#else
#define HAS_OPTIONAL 1
#endif
__asm__(".pushsection .rodata\nblob: .incbin \"{root}/blob\"\n.popsection");
extern const char blob[] __attribute__((visibility("hidden")));
int part(void);
"""
# One digit for each thing that can change.
PLAIN_VALUE = "SHARED * 100000 + HAS_OPTIONAL * 10000 + (blob[0] - '0') * 1000 + FLAG * 100 + WIDE * 10 + part()"
KERNEL = """
#ifndef __CUDA_ARCH__
#include "shared.h"
#endif
extern "C" __host__ __device__ int pick() {{
#ifdef __CUDA_ARCH__
  return 0;
#else
  return SHARED * 10 + {host};
#endif
}}
"""
CYTHON = """
from outside cimport OUTSIDE
cdef int twice(int x):
    return 2 * x
v = OUTSIDE
"""
REPORT = """
import pathlib
from acme import cy, kernel, plain
typed = "v: int" in pathlib.Path(cy.__file__).with_name("needy.pyi").read_text()
print(plain.v, kernel.v, cy.v, hasattr(cy, "__pyx_capi__"), typed)
"""
OPTIONS = {
    "shadow": [False, True],
    "link": [1, 2],
    "optional": [False, True],
    "blob": [1, 2],
    "flag": [1, 2],
    "processor": ["nehalem", "haswell"],
    "early archive": [False, True],
    "host": [1, 2],
    "launcher": ["", "ccache"],
    "pxd": [False, True],
    "python path": ["one", "two", "one:two", "two:one"],
    "needed": [False, True],
}


def set_up(project):
    root = project.root
    project.write("pyproject.toml", MANIFEST.format(root=root))
    project.write("src/acme/__init__.py", "")
    project.write("src/acme/cy.pyx", CYTHON)
    project.write("plain.c", module_with_value("plain", PLAIN_VALUE, PLAIN.format(root=root)))
    project.write("kernel.c", module_with_value("kernel", "pick()", "int pick(void);"))
    project.write("needy.c", module_with_value("needy", "1"))
    project.edit("needy.c", "PyObject* module =", 'if (!PyImport_ImportModule("needed")) return 0;\nPyObject* module =')
    for number, name in enumerate(["one", "two"], 1):
        project.write(f"headers{number}/shared.h", f"#define SHARED {number}\n")
        project.write(f"../{name}/outside.pxd", f"cdef enum:\n    OUTSIDE = {number}\n")
        project.write("part.c", f"int part(void) {{ return {number}; }}")
        project.call("cc", "-fPIC", "-c", "part.c")
        project.call("ar", "rcs", f"part{number}.a", "part.o")
    project.write("late/libpart.a", (root / "part1.a").read_bytes())
    # It stands for a compiler on two machines. A later -march wins.
    wrapper = 'case "$*" in *native*) exec gcc "$@" -march=$CPU;; esac; exec gcc "$@"'
    project.env |= {"CC": str(script(root.parent / "cc", wrapper)), "CCACHE_DIR": str(root.parent / "ccache")}


def apply(project, name, choice):
    def offer(path, content):
        if choice:
            project.write(path, content)
        else:
            (project.root / path).unlink(missing_ok=True)

    match name:
        case "shadow":
            offer("first/shared.h", "#define SHARED 3\n")
        case "link":
            (project.root / "link").unlink(missing_ok=True)
            (project.root / "link").symlink_to(f"headers{choice}")
        case "optional":
            offer("first/deep/optional.h", "")
        case "blob":
            project.write("blob", str(choice))
        case "flag":
            project.write("flags.rsp", f"-DFLAG={choice}")
        case "processor":
            project.env["CPU"] = choice
        case "early archive":
            offer("early/libpart.a", (project.root / "part2.a").read_bytes())
        case "host":
            project.write("kernel.cu", KERNEL.format(host=choice))
        case "launcher":
            project.env["ORCHESTRATE_LAUNCHER"] = choice
        case "pxd":
            offer("src/acme/cy.pxd", "cdef int twice(int x)\n")
        case "python path":
            folders = ["more", *choice.split(":")]
            project.env["PYTHONPATH"] = ":".join(str(project.root.parent / folder) for folder in folders)
        case "needed":
            offer("../more/needed.py", "")


def expected_report(chosen):
    shared = 3 if chosen["shadow"] else chosen["link"]
    wide = 1 + (chosen["processor"] == "haswell")
    plain = f"{shared}{1 + chosen['optional']}{chosen['blob']}{chosen['flag']}{wide}{1 + chosen['early archive']}"
    outside = 1 if chosen["python path"].startswith("one") else 2
    return f"{plain} {shared}{chosen['host']} {outside} {chosen['pxd']} {chosen['needed']}"


def cause_a_fault(project, chance):
    match chance.choice(["no build folder", "killed", "lost file"]):
        case "no build folder":
            shutil.rmtree(project.root / "build", ignore_errors=True)
        case "killed":
            build = project.start("build")
            time.sleep(chance.uniform(0, 0.5))
            build.kill()
            build.communicate()
        case "lost file":
            files = sorted(path for path in project.store.rglob("*") if path.is_file() and "scratch" not in path.parts)
            chance.choice(files).unlink()


def test_any_history_of_hand_written_modules_ends_in_the_clean_result(project, tmp_path, warm_store):
    need_nvcc(13)
    need(shutil.which("ccache"), "ccache")
    chance = random.Random(12)
    set_up(project)
    chosen = {name: options[0] for name, options in OPTIONS.items()}
    # Each choice is turned at least once, however short the history.
    to_turn = chance.sample(sorted(OPTIONS), len(OPTIONS))
    changed = list(OPTIONS)
    for step in range(int(os.environ.get("ORCHESTRATE_RANDOM_STEPS", 20))):
        for name in changed:
            apply(project, name, chosen[name])
        if chance.random() < 0.15:
            cause_a_fault(project, chance)
        assert project.python(REPORT) == expected_report(chosen), f"step {step}, after {changed}"
        changed = [to_turn.pop()] if to_turn else chance.sample(sorted(OPTIONS), chance.randint(1, 3))
        for name in changed:
            chosen[name] = chance.choice([option for option in OPTIONS[name] if option != chosen[name]])

    ours = tree(project.build()["site"])
    shutil.rmtree(project.root / "build")
    project.env |= {
        "ORCHESTRATE_CACHE_DIR": str(shutil.copytree(warm_store, tmp_path / "clean")),
        "ORCHESTRATE_LAUNCHER": "",
    }
    theirs = tree(Path(project.build()["site"]))
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []
