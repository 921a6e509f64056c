"""Every kind of action runs under strace, and its key must cover each file that it read or looked for in vain."""

import shutil
import sys

import pytest
from harness import c_module, need, need_nvcc
from strace_oracle import gaps_in, traced_build

# Each spelling of each search flag, with a header that only it leads to. `empty` is searched first, in vain.
SEARCH_FLAGS = {
    "joined": "-I{folder}",
    "apart": "-I {folder}",
    "long": "--include-directory={folder}",
    "quote": "-iquote {folder}",
    "system": "-isystem{folder}",
    "after": "-idirafter {folder}",
    "passed": "-Wp,-I{folder}",
    "passed-apart": "-Xpreprocessor -I{folder}",
    "prefixed": "-iprefix {folder}/ -iwithprefix .",
}
SOURCE = """
#define TESTED <never/there.h>
#if __has_include(TESTED)
#endif
__asm__(".pushsection .rodata\\n.incbin \\"{root}/blob.bin\\"\\n.include \\"{root}/more.s\\"\\n.popsection");
int from_archive(void);
int from_script(void);
int total(void) {{ return from_archive() + from_script(); }}
"""


def archive(project, name):
    source = project.write(f"lib/{name}.c", f"int from_{name}(void) {{ return 1; }}")
    project.call("cc", "-fPIC", "-c", source, "-o", f"lib/{name}.o")
    project.call("ar", "rcs", f"lib/lib{name}.a", f"lib/{name}.o")


def assert_covered(project, *verbs):
    runs, keys, links = traced_build(project)
    assert {label.split()[0] for label in runs} >= set(verbs)
    assert all(run.read for each in runs.values() for run in each)
    gaps = gaps_in(runs, keys, links)
    assert not gaps, "\n".join(f"{label}: {gap}" for label in gaps for gap in gaps[label])
    return runs, keys, links


@pytest.mark.parametrize(
    ("compiler", "linker"), [("gcc", "bfd"), ("gcc", "mold"), ("clang-19", "gold"), ("clang-19", "lld")]
)
def test_a_compile_and_a_link(project, compiler, linker):
    root = project.root
    need(shutil.which(compiler), compiler)
    need(shutil.which({"lld": "ld.lld-19"}.get(linker, f"ld.{linker}")), f"the linker {linker}")
    flags = [f"-I{root}/empty", f"-include{root}/forced.h", f"-imacros{root}/macros.h", f"@{root}/outer.rsp"]
    for name, spelling in SEARCH_FLAGS.items():
        project.write(f"{name}/{name}.h", "")
        flags += spelling.format(folder=root / name).split()
    for name in ("forced.h", "macros.h", "blob.bin", "more.s", "responded/responded.h", "variable/variable.h"):
        project.write(name, "\n")
    project.write("outer.rsp", f"@{root}/inner.rsp")
    project.write("inner.rsp", f"-I{root}/responded")
    includes = "".join(f'#include "{name}.h"\n' for name in [*SEARCH_FLAGS, "responded", "variable"])
    project.write("m.c", c_module("m", includes + SOURCE.format(root=root)))

    archive(project, "archive")
    archive(project, "script")
    project.write("scripts/libindirect.so", "INPUT(-lscript)\n")
    project.write("link.rsp", "-lindirect")
    link_flags = [f"-fuse-ld={linker}", f"-Wl,-L,{root}/empty", "-Xlinker", f"--library-path={root}/scripts"]
    link_flags += [f"-L{root}/lib", "-larchive", f"-Wl,@{root}/link.rsp"]
    manifest = f'sources = ["m.c"]\nc-flags = {flags}\nlink-flags = {link_flags}\n'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.extension.m]\n{manifest}')
    project.env |= {"CC": compiler, "CXX": compiler.replace("gcc", "g++").replace("clang", "clang++")}
    project.env["C_INCLUDE_PATH"] = "variable"
    runs, keys, links = assert_covered(project, "compile", "link", "stub")

    # The oracle must be able to fail.
    compile_key = keys["compile m m.c"]
    compile_key["files"] = [path for path in compile_key["files"] if path != f"{root}/blob.bin"]
    compile_key["paths"] = [path for path in compile_key["paths"] if not path.startswith(f"{root}/joined/never")]
    gaps = gaps_in(runs, keys, links)["compile m m.c"]
    assert f"read {root}/blob.bin" in gaps
    assert any(gap.startswith(f"missed {root}/joined/never") for gap in gaps)


def test_generated_bindings(tiny):
    tiny.append("include/shared.h", "#define TESTED <never/there.h>\n#if __has_include(TESTED)\n#endif\n")
    assert_covered(tiny, "scan", "compile", "link")


def test_nvcc(project):
    need_nvcc(13)
    root = project.root
    project.write("options.txt", f"-I{root}/optioned\n")
    project.write("optioned/optioned.h", "")
    project.write("m.c", c_module("m"))
    project.write("k.cu", '#include "optioned.h"\n__global__ void k(int* p) { *p = 1; }\n')
    project.write(
        "pyproject.toml",
        f"""
        [tool.orchestrate]
        package = "acme"
        [tool.orchestrate.extension.m]
        sources = ["m.c", "k.cu"]
        relocatable-device-code = true
        nvcc-flags = ["--options-file", "{root}/options.txt"]
        """,
    )
    runs, _, _ = assert_covered(project, "compile", "link", "stub")
    assert any("-dlink" in run.arguments for each in runs.values() for run in each)


def test_cython_and_the_stub_writer(project, tmp_path):
    project.write("../extra/declared/__init__.pxd", "cdef enum:\n    ONE = 1\n")
    project.write("../extra/needed.py", "try:\n    import optional\nexcept ImportError:\n    pass\n")
    project.env["PYTHONPATH"] = f"{tmp_path}/not-yet:{tmp_path}/extra"
    project.write("src/acme/__init__.py", "import needed, os\nos.listdir(os.path.dirname(needed.__file__))\n")
    project.write("src/acme/part.pxi", "two = 2\n")
    project.write("src/acme/m.pyx", 'from libc.stdint cimport int8_t\nfrom declared cimport ONE\ninclude "part.pxi"\n')
    project.write(
        "pyproject.toml",
        """
        [tool.orchestrate]
        package = "acme.bindings"
        [tool.orchestrate.extension."acme.m"]
        sources = ["src/acme/m.pyx"]
        flags = ["-O0"]
        """,
    )
    runs, _, _ = assert_covered(project, "cythonize", "compile", "link", "stub")
    assert sys.prefix in runs["stub acme.m"][0].arguments
