"""Wheels and sdists: their tags, metadata and bytes, and what other tools make of them."""

import email
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import time
import zipfile
from pathlib import Path

import pytest
from harness import Environment, conda_program, need_nvcc
from provisions import toolkit

NVRTC = "from jit.bindings import CUDA_MAJOR, nvrtc; print(CUDA_MAJOR, nvrtc.version()[0])"
FULL_TABLE = """
name = "Acme.Tools"
dynamic = ["version"]
description = "Tools"
readme = "README.md"
requires-python = ">=3.11"
license = "MIT OR Apache-2.0"
license-files = ["LICENSES/*"]
authors = [{ name = "Équipe Acme", email = "team@example.com" }, { name = "Acme" }]
keywords = ["a", "b"]
classifiers = ["Environment :: GPU"]
urls = { Source = "https://example.com" }
optional-dependencies = { Dev_Tools = ["numpy; os_name == 'a' or os_name == 'b'"], cu12 = ["numpy"] }
scripts = { acme-major = "acme.tool:main" }
gui-scripts = { acme-window = "acme.tool:main" }
entry-points = { "acme.plugins" = { one = "acme.tool" } }
"""
# pyproject-metadata alone would refuse or garble each of these.
LOOSE_TABLE = r"""
name = "a--b"
version = "V2.0-ALPHA_1-3"
description = "One\rRequires-Dist: two"
readme = "README"
license = { file = "COPYING" }
license-files = ["COPYING"]
authors = [{ email = "a@example.com" }, { name = "Doe, J.", email = "j@example.com", url = "https://example.com" }]
urls = { "A label of more than thirty-two letters" = "https://example.com" }
optional-dependencies.more = ["u @ https://example.com/a;b.whl ; os_name == 'a'", "v @ https://example.com/a;b.whl"]
entry-points."a-b.plugins".one = "a"
"""


def wheel(project, *arguments):
    return Path(project.json("wheel", *arguments)["path"])


def tool(*arguments):
    result = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(path.with_suffix(""))
    return path.with_suffix("")


def run_in(folder, code, python=sys.executable, *packages, **variables):
    env = {"PYTHONPATH": ":".join(map(str, [folder, *packages]))} | variables
    result = subprocess.run([python, "-c", code], env=env, capture_output=True, text=True)
    return (result.stdout + result.stderr).strip()


def test_one_abi3_wheel_passes_the_audits_and_serves_three_pythons(project):
    made = wheel(project.copy_from("examples/jit"), "--cuda", 13, "--suffix")
    tag = re.fullmatch(r"jit_cu13-1\.0-cp311-abi3-(manylinux_2_\d+_x86_64)\.whl", made.name)[1]
    assert f'"{tag}"' in tool("auditwheel", "show", made)
    tool("abi3audit", "--strict", made)
    assert project.run("verify", made).stdout == f"{made}: ok\n"
    folder = unpacked(made)
    for python in (sys.executable, conda_program("python3.12", "python"), conda_program("python3.13", "python")):
        assert run_in(folder, NVRTC, python, toolkit("13.0")) == "13 13"


def test_tags_follow_the_binaries(tiny):
    tiny.make_installable()
    assert "-cp313-cp313t-manylinux" in wheel(tiny, "--python", conda_program("python3.13t", "python")).name
    tiny.env["CXX"] = str(conda_program("sysroot", "x86_64-conda-linux-gnu-g++"))
    old = wheel(tiny)
    assert int(re.search(r"manylinux_2_(\d+)", old.name)[1]) <= 28
    assert re.search(r'"manylinux_2_(5|12|17|2[4-8])_x86_64"', tool("auditwheel", "show", old))


def test_the_wheel_of_all_majors_chooses_at_import(project, twelve_wheels, tmp_path):
    made = wheel(project.copy_from("examples/jit"), "--cuda", "12,13")
    project.run("verify", made)
    folder, thirteen = unpacked(made), toolkit("13.0")
    assert run_in(folder, NVRTC, sys.executable, twelve_wheels) == "12 12"
    assert (
        run_in(folder, NVRTC, sys.executable, thirteen)
        == run_in(folder, NVRTC, sys.executable, twelve_wheels, thirteen)
        == "13 13"
    )
    assert run_in(folder, NVRTC, sys.executable, thirteen, twelve_wheels, ORCHESTRATE_CUDA="12") == "12 12"
    loaded = f"import ctypes; ctypes.CDLL('{next(twelve_wheels.rglob('libcudart.so.12'))}'); "
    assert run_in(folder, loaded + NVRTC, sys.executable, thirteen, twelve_wheels) == "12 12"
    later = "import jit.bindings, os; os.environ['ORCHESTRATE_CUDA'] = '12'; from jit.bindings import cynvrtc; print(cynvrtc.__cuda_major__)"
    assert run_in(folder, later, sys.executable, thirteen) == "13"
    assert "has builds for [13, 12] only" in run_in(folder, NVRTC, ORCHESTRATE_CUDA="11")

    # The number in a soname need not be the major, and some sonames serve both.
    for file, chosen in {"libcufft.so.11.4": "12", "libcufft.so.12": "13", "libcusparse.so.12": "13"}.items():
        subprocess.run(["cc", "-shared", "-x", "c", "/dev/null", "-o", tmp_path / file], check=True)
        code = f"import ctypes; ctypes.CDLL('{tmp_path / file}'); import jit.bindings as b; print(b.CUDA_MAJOR)"
        assert run_in(folder, code, sys.executable, thirteen) == chosen

    old_driver = project.write(
        tmp_path / "driver/driver.c", "int cuDriverGetVersion(int* version) { *version = 12040; return 0; }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", old_driver, "-o", old_driver.with_name("libcuda.so.1")], check=True)
    assert (
        run_in(folder, "import jit.bindings as b; print(b.CUDA_MAJOR)", LD_LIBRARY_PATH=str(old_driver.parent)) == "12"
    )


def test_extensions_and_bundles_in_a_reproducible_wheel_of_all_majors(project, twelve_wheels, tmp_path):
    need_nvcc(12)
    subprocess.run([project.copy_from("examples/suite").root / "build-library"], check=True)
    project.write(
        "pyproject.toml",
        (project.root / "pyproject.toml").read_text()
        + '[tool.orchestrate.extension."vendor.suite.native"]\nsources = ["*.c", "*.cu"]\ncudart = "shared"\n',
    )
    project.write(
        "kernel.cu",
        'static __global__ void kernel() {}\nextern "C" int version() { int v; cudaRuntimeGetVersion(&v); return v ? v : (kernel<<<1, 1>>>(), 0); }',
    )
    project.write(
        "native.c",
        """
        #include <Python.h>
        int version(void);
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native", NULL, -1};
        PyMODINIT_FUNC PyInit_native(void) {
          PyObject* module = PyModule_Create(&definition);
          PyModule_AddIntConstant(module, "RUNTIME", version() / 1000);
          return module;
        }
        """,
    )
    other = project.clone(tmp_path / "another place", shutil.copytree(project.store, tmp_path / "another store"))
    made = wheel(project, "--cuda", "all")
    assert made.read_bytes() == wheel(other, "--cuda", "all").read_bytes()
    assert f"-cp3{sys.version_info.minor}-cp3{sys.version_info.minor}-manylinux" in made.name
    project.run("verify", made)
    folder = unpacked(made)
    assert not [
        path
        for path in folder.rglob("*")
        if path.is_file() and re.search(os.fsencode(f"{tmp_path}|{toolkit('12.9').parent.parent}"), path.read_bytes())
    ]
    code = "from vendor.suite import native, padded_bytes; from vendor.suite.bindings import core; print(native.RUNTIME, core.cuda_major(), padded_bytes(2, 3))"
    (folder / "nvidia").symlink_to(twelve_wheels / "nvidia")
    assert run_in(folder, code, ORCHESTRATE_CUDA="12") == "12 12 80"


def test_debug_keeps_symbols_and_the_date_can_be_set(tiny):
    tiny.make_installable().env["SOURCE_DATE_EPOCH"] = "1700000000"
    with zipfile.ZipFile(wheel(tiny, "--config", "debug")) as archive:
        assert b".debug_info" in archive.read("tiny/alpha.abi3.so")
        assert {entry.date_time[:3] for entry in archive.infolist()} == {(2023, 11, 14)}
    tiny.env["SOURCE_DATE_EPOCH"] = "yesterday"
    assert "SOURCE_DATE_EPOCH" in tiny.fails("sdist", status=2)
    assert [path.suffix for path in (tiny.root / "dist").iterdir()] == [".whl"]


def test_build_makes_the_wheel_from_the_sdist_with_all_metadata(project, environment):
    project.make_catalogue("nvrtc", "nccl").make_installable(FULL_TABLE)
    for name, text in {
        "README.md": "# Acme",
        "LICENSES/MIT.txt": "text",
        "src/acme/tool.py": "from .bindings import CUDA_MAJOR\ndef main(): print(CUDA_MAJOR)",
    }.items():
        project.write(name, text)
    project.commit()
    assert "git finds no tag" in project.fails("sdist", status=2)
    project.git("tag", "v1.2-RC1")
    assert Path(project.json("sdist", "-o", "build/first")["path"]).name == "acme_tools-1.2rc1.tar.gz"
    project.commit()
    environment.call(sys.executable, "-m", "build", "-Ccuda=12", project.root)

    sdist, made = (next(project.root.glob(f"dist/*{ending}")) for ending in (".tar.gz", ".whl"))
    assert re.match(r"acme_tools-1\.2rc1\.post1\+g\w+-cp311", made.name)
    assert tool("twine", "check", "--strict", sdist, made).count("PASSED") == 2
    with tarfile.open(sdist) as archive:
        assert {name.partition("/")[2] for name in archive.getnames()} == {
            "PKG-INFO",
            "pyproject.toml",
            "README.md",
            "LICENSES/MIT.txt",
            "src/acme/tool.py",
        }
    info = next(unpacked(made).glob("*.dist-info"))
    fields = email.message_from_string((info / "METADATA").read_text())
    assert (fields["Author"], fields["Author-email"], fields.get_payload()) == (
        "Acme",
        '"Équipe Acme" <team@example.com>',
        "# Acme",
    )
    assert {
        'cuda-toolkit[nvrtc]==12.* ; extra == "cu12"',
        'numpy ; extra == "cu12"',
        'nvidia-nccl-cu13 ; extra == "cu13"',
        "numpy ; (os_name == 'a' or os_name == 'b') and extra == \"dev-tools\"",
    } <= set(fields.get_all("Requires-Dist"))
    assert (info / "licenses/LICENSES/MIT.txt").exists()
    environment.uv("install", made)
    assert [environment.call(environment.root / "bin" / name) for name in ("acme-major", "acme-window")] == ["12"] * 2


def test_a_killed_build_leaves_no_wheel(tiny):
    tiny.make_installable().write("tiny/large.bin", random.Random(1).randbytes(40 << 20))
    with tiny.start("wheel") as process:
        while process.poll() is None and not (partial := list(tiny.root.glob("dist/.*.part"))):
            time.sleep(0.002)
        os.kill(int(partial[0].suffixes[-2][1:]), signal.SIGKILL)
        process.communicate()
    assert (process.returncode, list(tiny.root.glob("dist/*.whl"))) == (1, [])
    tiny.run("verify", wheel(tiny))


def test_with_no_cuda_at_all_an_isolated_install_asks_for_headers(project, environment):
    project.copy_from("examples/jit").make_installable()
    project.env["ORCHESTRATE_CUDA12_HOME"] = "/no/such"
    assert project.run("sdist").stdout.endswith(".tar.gz\n")
    assert project.run("wheel", "--metadata", "--cuda", 12).stdout.endswith("jit-1.0.dist-info\n")
    assert "no such folder" in project.fails("wheel", "--requirements", "--cuda", 12)
    del project.env["ORCHESTRATE_CUDA12_HOME"]
    if project.json("wheel", "--requirements", "--cuda", 12) == []:
        pytest.skip("needs a machine with no CUDA 12 toolkit in the usual places")
    environment.pip("install", "--config-settings=cuda=12", f"{project.root}[cu12]")
    assert environment.python(NVRTC) == "12 12"

    other = Environment(environment.root.with_name("editable"), project)
    other.pip("install", "--config-settings=cuda=12", "-e", project.root)
    project.edit("pyproject.toml", "nvrtc]", 'nvrtc]\nfunction.nvrtcVersion.name = "release"')
    assert other.python(NVRTC.replace("version", "release")) == "12 12"


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('name = "a"\nversion = "one"', "'one' is not a version"),
        ('name = "a"', 'dynamic = ["version"]'),
        ('name = "a b"\nversion = "1"', "project.name"),
        ('name = "a"\nversion = "1"\ndependences = []', "did you mean 'dependencies'?"),
        ('name = "a"\nversion = "1"\nlicense-files = ["COPYING"]', "matches 'COPYING'"),
        ('name = "a"\nversion = "1"\nkeywords = "a"', "pyproject.toml:7: project.keywords: it has an invalid type"),
        ('name = "a"\nversion = "1"\ndependencies = ["a b"]', "project.dependencies[0]: it is an invalid PEP 508"),
        ('name = "a"\nversion = "1"\noptional-dependencies."x.y" = ["a b"]', "'a b' is no requirement"),
    ],
)
def test_mistakes_in_the_project_table(tiny, table, complaint):
    assert complaint in tiny.make_installable(table).fails("sdist", status=2)


def test_what_installers_accept_is_accepted(tiny):
    tiny.make_installable(LOOSE_TABLE)
    for name in ("README", "COPYING"):
        tiny.write(name, "\ufeffFirst\r\n\r\nÉtc\r\n".encode())
    info = wheel(tiny, "--metadata")
    assert info.name == "a_b-2.0a1.post3.dist-info"
    fields = email.message_from_string((info / "METADATA").read_text())
    assert (fields["Description-Content-Type"], fields.get_payload()) == ("text/plain", "First\n\nÉtc\n")
    assert (fields["License"].split(), fields["License-File"]) == (["First", "Étc"], "COPYING")
    assert fields["Summary"].split() == ["One", "Requires-Dist:", "two"]
    assert fields["Author-email"] == 'a@example.com, "Doe, J." <j@example.com>'
    assert fields["Project-URL"] == "A label of more than thirty-two letters, https://example.com"
    assert fields.get_all("Requires-Dist") == [
        "u @ https://example.com/a;b.whl ; (os_name == 'a') and extra == \"more\"",
        'v @ https://example.com/a;b.whl ; extra == "more"',
    ]
    assert (info / "entry_points.txt").read_text() == "[a-b.plugins]\none = a\n"


def test_verify_finds_each_kind_of_damage(tiny, tmp_path):
    good, twelve = (
        wheel(tiny.make_installable() if major == 13 else tiny, "--cuda", major, "-o", f"dist/{major}")
        for major in (13, 12)
    )
    with zipfile.ZipFile(good) as archive, zipfile.ZipFile(twelve) as other:
        files, foreign = {name: archive.read(name) for name in archive.namelist()}, other.read("tiny/alpha.abi3.so")

    def library(*flags):
        subprocess.run(
            [
                "cc",
                "-shared",
                "-x",
                "c",
                "/dev/null",
                "-x",
                "none",
                "-Wl,--no-as-needed",
                *flags,
                "-o",
                tmp_path / "made.so",
            ],
            check=True,
        )
        return {"tiny/_libs/libmade.so": (tmp_path / "made.so").read_bytes()}

    module = files["tiny/alpha.abi3.so"]
    for changes, name, complaint in [
        ({"tiny/py.typed": b"x"}, good.name, "tiny/py.typed: it does not match its hash"),
        ({"tiny/new.py": b""}, good.name, "in the wheel but not in RECORD"),
        ({"tiny/py.typed": None}, good.name, "in RECORD but not in the wheel"),
        ({}, re.sub(r"manylinux_2_\d+", "manylinux_2_17", good.name), "it needs manylinux_2_"),
        ({}, good.name.replace("cp311", "cp312"), "are not the file name's"),
        ({"tiny/alpha.cpython-311-x86_64-linux-gnu.so": module}, good.name, "not built for the ABI tag abi3"),
        ({"tiny/beta.abi3.so": module}, good.name, "holds the module alpha"),
        ({"tiny/_internal/alpha.abi3.so": None}, good.name, "its loader is not in tiny/_internal"),
        ({"tiny/alpha.abi3.so": foreign}, good.name, "built for CUDA 12, but lies among the files of CUDA 13"),
        ({"tiny/alpha.abi3.so": module[:-100]}, good.name, "tiny/alpha.abi3.so: it is no whole shared library"),
        ({}, "acme-one-cp311-abi3-linux_x86_64.whl", "a wheel is named name-version"),
        (library("-Wl,-rpath,/home/me"), good.name, "/home/me leads outside the wheel"),
        (
            library(next(toolkit("12.9").rglob("libcudart.so.12"))),
            good.name,
            "links to libcudart.so.12, which is not of CUDA 13",
        ),
        (library("-lfmt"), good.name, "neither has it nor may assume it"),
    ]:
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for member, data in (files | changes).items():
                if data is not None:
                    archive.writestr(member, data)
        assert complaint in tiny.run("verify", tmp_path / name, status=1).stdout
    good.write_bytes(good.read_bytes()[:-100])
    assert "no whole zip file" in tiny.run("verify", good, status=1).stdout
