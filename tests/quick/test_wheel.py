"""What a wheel holds, what `wheel` says of that, and which wheels it refuses."""

import os
import re
import tomllib
import zipfile
from pathlib import Path

import pytest
from provisions import ROOT

MACHINE_OFFSET = 18
ELF_MACHINES = {"x86_64": 62, "aarch64": 183}


@pytest.fixture
def package(tiny):
    tiny.write("src/tiny/helper.py", "")
    return tiny.make_installable()


def wheel(project):
    """The names in it, and the messages."""
    result = project.run("wheel")
    with zipfile.ZipFile(result.stdout.strip()) as archive:
        return set(archive.namelist()), result.stderr


def refusal(project):
    message = project.fails("wheel")
    assert not list(project.root.glob("dist/*"))
    return message


def add_library(project, *flags, source=""):
    made = project.root / "src/tiny/libextra.so"
    project.call("cc", "-shared", "-fPIC", project.write("extra.c", source), *flags, "-o", made)
    return made


@pytest.mark.parametrize("folder", ["src/", ""])
def test_other_packages_and_modules_are_named(tiny, folder):
    for name in ("tiny/helper.py", "other/__init__.py", "single.py", "tests/__init__.py", "conftest.py"):
        tiny.write(folder + name, "")
    said = wheel(tiny.make_installable())[1]
    assert said.count("warning") == 1
    assert (
        f"move it into {folder}tiny, or make it a project of its own:\n  {folder}other\n  {folder}single.py\nCUDA"
        in said
    )


def test_environments_and_secrets_are_left_out_and_uncommitted_files_named(package):
    package.write(".gitignore", "*.log\n")
    package.commit()
    for name in ("venv/pyvenv.cfg", "venv/lib/x.py", "prod.env", "new.py", "run.log"):
        package.write(f"src/tiny/{name}", "")
    names, said = wheel(package)
    assert {"tiny/new.py", "tiny/run.log"} <= names and not [name for name in names if "env" in name]
    assert "left out of the wheel:\n  src/tiny/prod.env (secrets)\n  src/tiny/venv/ (an environment)\n" in said
    assert "untracked files; commit or remove them:\n  src/tiny/new.py\n" in said
    assert "ignored files; commit or remove them:\n  src/tiny/run.log\n" in said


def test_a_name_that_no_wheel_can_hold_is_named(package):
    package.write(os.fsdecode(b"src/tiny/caf\xe9.txt"), "")
    assert r"b'tiny/caf\xe9.txt' is not UTF-8" in refusal(package)


def test_a_wheel_that_verify_would_fault_is_not_written(package):
    add_library(package, "-Wl,-rpath,/home/me")
    assert "tiny/libextra.so: its library search path /home/me leads outside" in refusal(package)


def test_the_machine_comes_from_the_binaries(package):
    library = add_library(package)
    other = next(name for name in ELF_MACHINES if name != os.uname().machine)
    good = Path(package.json("wheel", "-o", "good")["path"])
    renamed = good.rename(good.with_name(good.name.replace(os.uname().machine, other)))
    assert f"alpha.abi3.so: it is code for {os.uname().machine}" in package.run("verify", renamed, status=1).stdout
    data = bytearray(library.read_bytes())
    data[MACHINE_OFFSET] = ELF_MACHINES[other]
    library.write_bytes(data)
    assert f"tiny/libextra.so: it is code for {other}" in refusal(package)


def test_libgccs_versions_count_towards_the_tag(package):
    versions = package.write("versions", "GCC_14.0.0 { global: recent; };")
    flags = [f"-Wl,-soname,libgcc_s.so.1,--version-script={versions}", "-o", "recent.so"]
    package.call("cc", "-shared", "-fPIC", package.write("recent.c", "void recent(void) {}"), *flags)
    add_library(package, "recent.so", source="void recent(void); void use(void) { recent(); }")
    made = Path(package.json("wheel")["path"])
    assert "manylinux_2_39" in made.name
    older = made.rename(made.with_name(made.name.replace("manylinux_2_39", "manylinux2014")))
    assert "libextra.so: it needs manylinux_2_39" in package.run("verify", older, status=1).stdout


def test_the_scripts_name_no_library_of_the_catalogue():
    recipes = [path.read_text() for path in (ROOT / "bindings/catalogue").glob("*.toml")]
    names = {name for text in recipes for name in re.findall(r"lib\w+(?=\.so)", str(tomllib.loads(text)))}
    scripts = [ROOT / "bindings/python/_internal/_choose.py", *(ROOT / "orchestrator/dist/scripts").rglob("*.py")]
    assert "libcuda" in names
    assert [(path.name, name) for path in scripts for name in names if name in path.read_text()] == []
