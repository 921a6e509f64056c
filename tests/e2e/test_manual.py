"""The manual's examples, run as they are written."""

import re

from harness import blocks, manual_pages, need_nvcc
from provisions import ORCHESTRATE, ROOT

PAGES = manual_pages()


def test_the_tutorial(project, environment):
    """Each block of text is what the commands before it print last."""
    need_nvcc(13)
    environment.with_pip().pip("install", "cuda-orchestrate")
    script, expected = "exec 2>errors.txt\n", []
    for language, text in blocks(PAGES["tutorial.md"], "sh|text"):
        if language == "sh":
            script += text
        else:
            script += "echo ---\n"
            expected.append(text.strip())
    path = f"{environment.root}/bin:{project.env['PATH']}"
    printed = environment.call("bash", "-ec", "trap 'cat $VIRTUAL_ENV/errors.txt' ERR\n" + script, PATH=path)
    assert len(expected) == 5
    assert re.findall(r"^(.*)\n---$", printed, re.M) == expected


def test_the_readme_binds_a_library_and_ships_a_kernel(project, tmp_path):
    """Its third path is examples/torch-operator, which test_torch.py builds and installs."""
    need_nvcc(13)
    project.env["PATH"] = f"{ORCHESTRATE.parent}:{project.env['PATH']}"
    for title in ("Bind a library", "Ship a kernel"):
        section = PAGES["README.md"].partition(f"## {title}")[2].partition("\n## ")[0]
        (_, commands), (_, shown) = blocks(section, "sh|text")
        commands = re.sub(r".*for a machine that has none", "", commands)
        assert project.call("bash", "-ec", commands, HOME=str(tmp_path)).endswith(
            shown.replace("/home/me", str(tmp_path))
        )
    table = blocks(PAGES["README.md"], "toml")[0][1]
    assert table in (ROOT / "examples/torch-operator/pyproject.toml").read_text()


def test_the_setup_py_example_builds(project):
    project.write("pyproject.toml", blocks(PAGES["from-setup-py.md"], "toml")[0][1])
    for name in ("src/acme/core/fast_linux.pyx", "src/acme/core/fast_windows.pyx"):
        project.write(name, "from acme.bindings cimport cyruntime\ndef size(): return sizeof(cyruntime.dim3)\n")
    assert project.python("from acme.core import fast; print(fast.size(), fast.size.__doc__)") == "12 size()"


def test_the_cmake_example_builds(project):
    need_nvcc(13)
    project.write("pyproject.toml", blocks(PAGES["from-cmake.md"], "toml")[2][1])
    project.write("python/acme/__init__.py", "")
    project.write("tools/tables.py", "import sys\nopen(sys.argv[1] + '/tables.cpp', 'w').write('int table = 40;')\n")
    project.write("include/core.h", "extern int table;\nint core();\n")
    project.write(
        "src/core.cu", '#include "core.h"\n#include <zlib.h>\nint core() { return table + *zlibVersion() - 48; }\n'
    )
    project.write(
        "src/module.cpp", '#include "core.h"\n#include <nanobind/nanobind.h>\nNB_MODULE(_core, m) { m.def("f", core); }'
    )
    assert project.python("from acme import _core; print(_core.f())", "--strict") == "41"
