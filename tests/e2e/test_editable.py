"""Editable installs, through real pip and uv."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Environment, conda_program, script, tree

VALUES = "import tiny; from tiny import alpha, helper; print(tiny.CUDA_MAJOR, alpha.VALUE, helper.WORD)"


@pytest.fixture
def editable(tiny):
    tiny.write("src/tiny/helper.py", "WORD = 'one'\n")
    return tiny.make_installable()


@pytest.fixture
def installed(editable, environment):
    environment.call(sys.executable, "-m", "venv", environment.root)
    editable.run("develop", "--python", environment.executable)
    return environment


def count_compiles(project, tmp_path):
    log = tmp_path / "compiles"
    log.touch()
    project.env["ORCHESTRATE_LAUNCHER"] = str(script(tmp_path / "count", f'echo >>{log}; exec "$@"'))
    return lambda: len(log.read_text())


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("isolated", [True, False], ids=["isolated", "not isolated"])
def test_install_edit_and_uninstall(editable, environment, tmp_path, installer, isolated):
    install = getattr(environment, installer)
    if not isolated:
        install("install", "cuda-orchestrate")
    before = set(tree(environment.root))
    compiles = count_compiles(editable, tmp_path)
    arguments = [
        "install",
        "-e",
        editable.root,
        "--config-settings=cuda=12",
        *([] if isolated else ["--no-build-isolation"]),
    ]
    install(*arguments)
    first = compiles()
    install(*arguments, "--force-reinstall")
    assert environment.python(VALUES) == "12 1 one"
    assert compiles() == first > 0

    shutil.rmtree(tmp_path / "uv", ignore_errors=True)
    editable.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    editable.edit("src/tiny/helper.py", "one", "three")
    assert environment.python(VALUES) == "12 2 three"
    install("uninstall", "acme", *(["--yes"] if installer == "pip" else []))
    assert set(tree(environment.root)) - before <= {".lock"}  # that one is uv's


def test_cython_still_rebuilds_once_the_isolated_environment_is_gone(project, environment):
    project.write(
        "pyproject.toml",
        '[tool.orchestrate]\npackage = "fast.bindings"\nextension."fast.*" = { sources = "src/fast/*.pyx", flags = "-O0" }',
    )
    project.make_installable().write("src/fast/one.pyx", "VALUE = 1")
    environment.pip("install", "-e", project.root)
    project.write("src/fast/two.pyx", "VALUE = 2")
    assert environment.python("from fast import one, two; print(one.VALUE + two.VALUE)") == "3"
    assert "No module named 'Cython'" in environment.python("import Cython", status=1)


def test_imports_are_never_stale(editable, installed):
    assert installed.python("from tiny import helper; print(helper.__file__)") == str(
        editable.root / "src/tiny/helper.py"
    )
    editable.write("src/tiny/added.py", "")
    editable.edit("pyproject.toml", 'prefix = "alpha"', 'prefix = "other"')
    assert installed.python("from tiny import added, alpha; print(alpha.ALPHA_VALUE)") == "1"

    editable.edit("include/alpha.h", "int alphaAdd", "nonsense alphaAdd")
    editable.edit("src/tiny/helper.py", "one", "three")
    assert re.search(
        r"ImportError: building .* failed:\n(.*\n)*.*unknown type name 'nonsense'",
        installed.python("import tiny", status=1),
    )
    assert (
        installed.python("from tiny import alpha, helper; print(alpha.ALPHA_VALUE, helper.WORD)", ORCHESTRATE_REBUILD=0)
        == "1 three"
    )
    assert "no such build" in installed.python("import tiny", status=1, ORCHESTRATE_REBUILD=0, ORCHESTRATE_CUDA=12)

    editable.edit("include/alpha.h", "nonsense", "int")
    editable.run("clean")
    assert installed.python("from tiny import alpha; print(alpha.ALPHA_VALUE)") == "1"


def test_eight_importers_cause_one_build(editable, installed, tmp_path):
    compiles = count_compiles(editable, tmp_path)
    editable.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    importers = [
        subprocess.Popen([installed.executable, "-c", VALUES], env=editable.env, stdout=subprocess.PIPE, text=True)
        for _ in range(8)
    ]
    assert {importer.communicate()[0] for importer in importers} == {"13 2 one\n"}
    assert compiles() == 1


def test_majors_and_environments_stay_apart(editable, installed, tmp_path):
    other = Environment(tmp_path / "other", editable, conda_program("python3.13t", "python"))
    other.uv("install", editable.json("wheel", "--editable", "--cuda", 12, "--python", other.executable)["path"])
    for _ in range(2):
        assert [installed.python(VALUES), other.python(VALUES), installed.python(VALUES, ORCHESTRATE_CUDA=12)] == [
            "13 1 one",
            "12 1 one",
            "12 1 one",
        ]


def test_other_processes_import_nothing_of_ours(installed):
    modules = json.loads(
        installed.python("import sys; names = list(sys.modules); import json; print(json.dumps(names))")
    )
    assert [name for name in modules if "orchestrate" in name or name in ("fcntl", "importlib.machinery")] == []


def test_mypy_and_cimport_find_the_generated_files(installed, tmp_path):
    (installed.root / "user.py").write_text(
        "from tiny import alpha, helper\nreveal_type((alpha.add(1, 2), helper.WORD))\n"
    )
    assert re.search(
        r"tuple\[(builtins.)?int, (builtins.)?str\]",
        installed.call(sys.executable, "-m", "mypy", "--python-executable", installed.executable, "user.py"),
    )
    (installed.root / "second.pyx").write_text("from tiny cimport cyalpha\nprint(cyalpha.alphaAdd(1, 2))\n")
    cython = Path(sys.modules["pytest"].__file__).parent.parent
    installed.call(installed.executable, "-m", "cython", "-3", "second.pyx", PYTHONPATH=cython)
    assert "tiny.cyalpha" in (installed.root / "second.c").read_text()


def test_a_namespace_is_shared_with_other_distributions(project, environment, tmp_path):
    subprocess.run([project.copy_from("examples/suite").root / "build-library"], check=True)
    environment.pip("install", project.json("wheel", "--editable")["path"])
    project.write(tmp_path / "elsewhere/vendor/other.py", "NAME = 'other'")
    code = "from vendor import other, suite; print(other.NAME, suite.padded_bytes(2, 3))"
    assert environment.python(code, PYTHONPATH=tmp_path / "elsewhere") == "other 80"
