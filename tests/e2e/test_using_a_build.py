"""Editable installs and `run` in daily use: variables, pytest, resources, other users and odd paths.

The editables here are unpacked by hand. test_editable.py has the installers.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import Environment, c_module, need, script
from provisions import ORCHESTRATE, ROOT

VALUE = "from tiny import alpha; print(alpha.VALUE)"
INNER_TEST = """
from tiny import alpha
from .. import helper

def test_passes(word):
    assert (alpha.VALUE, helper.WORD) == (1, word)

def test_fails():
    assert alpha.VALUE == 2
"""


@pytest.fixture
def package(tiny):
    tiny.write("src/tiny/__init__.py", "")
    tiny.write("src/tiny/helper.py", "WORD = 'one'\n")
    tiny.edit("include/alpha.h", "#define ALPHA_VALUE 1", "#ifndef V\n#define V 1\n#endif\n#define ALPHA_VALUE V")
    return tiny.make_installable()


def install(project, folder, **variables):
    """An environment with the project as an editable, which also sees the tests' packages."""
    environment = Environment(folder, project)
    site_packages = next(folder.glob("lib/python*/site-packages"))
    (site_packages / "tests.pth").write_text(f"{Path(pytest.__file__).parent.parent}\n")
    command = [ORCHESTRATE, "wheel", "--editable", "--python", environment.executable, "-o", "dist"]
    subprocess.run(command, cwd=project.root, env=project.env | variables, check=True)
    with zipfile.ZipFile(next(project.root.glob("dist/*-py3-*.whl"))) as wheel:
        wheel.extractall(site_packages)
    return environment


def test_an_editable_keeps_its_variables(package, tmp_path):
    script(tmp_path / "bin/my-c++", 'exec c++ "$@"')
    path = f"{tmp_path}/bin:{package.env['PATH']}"
    installed = install(package, tmp_path / "venv", CPPFLAGS="-DV=7", CXX="my-c++", PATH=path)
    package.append("include/alpha.h")
    assert installed.python(VALUE) == "7"
    assert installed.python(VALUE, CPPFLAGS="-DV=8", CXXFLAGS="--no-such-flag", CXX="false") == "7"
    package.env["CPPFLAGS"] = "-DV=9"
    assert package.python(VALUE, "--python", installed.executable) == "9"


def test_every_compiler_variable_that_a_build_reads_is_kept():
    kept = set(re.findall(r"\w+", (ROOT / "orchestrator/dist/scripts/kept_variables.py").read_text()))
    sources = [(ROOT / f"orchestrator/toolchain/{name}.cpp").read_text() for name in ("compiler", "nvcc")]
    lists = re.findall(r"(?:variables = |variable\(|name : |variable : )[^;)]*", "".join(sources))
    read = set(re.findall(r'"([A-Z_]+)"', "".join(lists)))
    assert {"CPATH", "CUDAARCHS", "PTXAS_FLAGS"} <= read <= kept


@pytest.mark.parametrize("way", ["editable", "run", "run with an editable", "run, flat"])
def test_tests_inside_the_package(package, tmp_path, way):
    package.write("src/tiny/tests/__init__.py", "")
    package.write("src/tiny/conftest.py", "import pytest\n@pytest.fixture\ndef word(): return 'one'\n")
    package.write("src/tiny/tests/test_inner.py", INNER_TEST)
    folder, python = "src/tiny", sys.executable
    if way == "run, flat":
        folder = (package.root / folder).rename(package.root / "tiny").name
    if "editable" in way:
        python = install(package, tmp_path / "venv").executable
    command = [python, "-m", "pytest", "-q", folder]
    if "run" in way:
        command = [ORCHESTRATE, "run", "--python", python, "--", *command]
    for mode in ("prepend", "importlib"):
        options = {"cwd": package.root, "env": package.env, "capture_output": True, "text": True}
        result = subprocess.run([*command, f"--import-mode={mode}"], **options)
        assert "1 failed, 1 passed" in result.stdout, result.stdout + result.stderr
        assert f"\n{folder}/tests/test_inner.py:9: AssertionError" in result.stdout and "assert 1 == 2" in result.stdout


@pytest.mark.parametrize("generated", ["tiny", "tiny.bindings", "tiny.bindings in a namespace"])
def test_resources_are_the_sources_and_the_built_files(package, tmp_path, generated):
    package.edit("pyproject.toml", 'package = "tiny"', f'package = "{generated.split()[0]}"')
    if "namespace" in generated:
        (package.root / "src/tiny/__init__.py").unlink()
    package.write("src/tiny/data/table.txt", "table")
    package.write("src/tiny/.only-in-sources", "source")
    code = f"""
        import pkgutil, tiny
        from importlib.resources import as_file, files
        top, built = files("tiny"), "{"bindings/" * ("." in generated)}"
        assert {{"helper.py", ".only-in-sources"}} <= {{each.name for each in top.iterdir()}}
        assert "alpha.abi3.so" in [each.name for each in top.joinpath(built).iterdir()]
        assert (top / "data" / "table.txt").read_text() == "table" and not (top / "none").is_file()
        with as_file(top) as folder:
            assert (folder / built / "cyalpha.h").is_file()
        if tiny.__spec__.origin:
            assert pkgutil.get_data("tiny", built + "cyalpha.h")
            assert pkgutil.get_data("tiny", ".only-in-sources") == b"source"
        print(*(each.name for each in pkgutil.walk_packages(tiny.__path__, "tiny.")))
    """
    found = install(package, tmp_path / "venv").python(code).split()
    assert found.count("tiny.helper") == found.count(f"{generated.split()[0]}.alpha") == 1


def test_a_user_who_cannot_build_imports_only_what_is_current(package, tmp_path):
    installed = install(package, tmp_path / "venv")
    # Root obeys permissions once it gives up the right to override them.
    as_user = []
    if os.geteuid() == 0:
        as_user = [need(shutil.which("setpriv"), "setpriv"), "--bounding-set=-dac_override,-dac_read_search"]

    def import_as_other_user(**options):
        closed = [package.store, tmp_path / "editable-tools"]
        package.call("chmod", "-R", "a-w", ".")
        package.call("chmod", "0", *closed)
        try:
            return installed.call(*as_user, installed.executable, "-c", VALUE, HOME="/nonexistent", **options)
        finally:
            package.call("chmod", "-R", "u+w", ".")
            package.call("chmod", "755", *closed)

    package.write("README.md", "no input")
    assert import_as_other_user() == "1"
    assert "is not for CUDA 12" in import_as_other_user(status=1, ORCHESTRATE_CUDA=12)
    package.edit("include/alpha.h", "V 1", "V 2")
    assert "include/alpha.h has changed since its last build" in import_as_other_user(status=1)
    assert import_as_other_user(ORCHESTRATE_REBUILD=0) == "1"
    assert installed.python(VALUE) == import_as_other_user() == "2"
    # The owner's import takes in an edited module, and one that is new.
    for name in ("helper.py", "helper.py", "new.py", "new.py"):
        is_new = not (package.root / "src/tiny" / name).exists()
        package.append(f"src/tiny/{name}", "# edited\n")
        assert is_new or f"{name} has changed" in import_as_other_user(status=1)
        assert installed.python(VALUE) == import_as_other_user() == "2"
    package.write("first/shared.h", "#define SHARED 11\n")
    assert "first/shared.h has changed" in import_as_other_user(status=1)


def test_a_build_stays_for_its_user_while_others_clean(package, tmp_path):
    installed, done = install(package, tmp_path / "venv"), threading.Event()

    def clean_all_the_time():
        while not done.is_set():
            package.run("clean")

    with ThreadPoolExecutor() as pool:
        cleaner = pool.submit(clean_all_the_time)
        try:
            for _ in range(5):
                assert installed.python(VALUE) == package.python(VALUE) == "1"
            package.run("wheel")
            assert package.json("check", "--cuda", 13)["ok"]
        finally:
            done.set()
        cleaner.result()


def test_a_colon_on_the_way_to_a_linked_library_is_named(package):
    package.append(
        "pyproject.toml",
        '[tool.orchestrate.extension."tiny.m"]\nsources = "m.c"\nlibraries = "f"\nlibrary-dirs = "a:b"\n',
    )
    package.write("m.c", c_module("m"))
    package.call("cc", "-shared", "-xc", "/dev/null", "-o", package.write("a:b/libf.so", ""))
    assert "a:b, but a library search path cannot hold a ':'" in package.fails("build")


@pytest.mark.parametrize("name", [b"a:b", b"caf\xe9", "café".encode()], ids=["colon", "not UTF-8", "UTF-8"])
def test_odd_names_in_paths(package, tmp_path, name):
    odd = tmp_path / os.fsdecode(name)
    project = package.clone(odd / "project", shutil.copytree(package.store, odd / "store"))
    project.use_small_toolkit(13)

    def succeeds(*arguments):
        return json.loads(project.run(*arguments, "--json", errors="replace").stdout)

    assert succeeds("check", "--cuda", 13)["ok"]
    assert succeeds("sdist")["path"].endswith(".tar.gz") and succeeds("wheel")["path"].endswith(".whl")
    assert succeeds("verify", *project.root.glob("dist/*.whl"))["ok"]
    if b":" in name:
        assert "has a ':', which PYTHONPATH cannot hold" in project.fails("run", "--", "true")
    else:
        assert project.python(VALUE) == "1"
    installed = install(project, tmp_path / "venv")
    project.edit("include/alpha.h", "V 1", "V 2")
    assert installed.python(VALUE) == installed.python(VALUE, LC_ALL="C") == "2"
