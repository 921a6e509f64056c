"""Which files a package holds, its version and requirements, and hand-written code beside generated code."""

import email
import os
import re
import tarfile

import pytest
from harness import Environment, c_module, planned
from provisions import toolkit

FILES = """
[tool.orchestrate.files]
packages = ["python/acme", "python/single.py", "other/place/tools"]
exclude = ["**/tests/**", "python/acme/big", "**/*.h"]
include = ["python/acme/csrc/**", "python/acme/.config"]

[tool.orchestrate.extension."acme.m"]
sources = ["python/acme/csrc/m.c", "python/acme/private.c"]
"""
SHIPPED = [
    "python/acme/__init__.py",
    "python/acme/.config",
    "python/acme/csrc/m.h",
    "python/single.py",
    "other/place/tools/x.py",
]
LEFT_OUT = ["tests/test_m.py", "big/data.bin", ".hidden", "csrc/.swap", "private.c", "private.h", "../unlisted.py"]


@pytest.fixture
def files(project):
    project.write("pyproject.toml", FILES)
    project.write("python/acme/csrc/m.c", c_module("m"))
    for name in SHIPPED + [os.path.normpath(f"python/acme/{name}") for name in LEFT_OUT]:
        project.write(name, "")
    return project.make_installable()


def test_files_are_chosen_excluded_and_included(files):
    wheel = files.wheel()
    own = {name for name in wheel.installed if not name.startswith("acme/m.")}
    assert own == {"acme/__init__.py", "acme/.config", "acme/csrc/m.c", "acme/csrc/m.h", "single.py", "tools/x.py"}
    files.run("verify", wheel.path)
    files.commit()
    files.edit("pyproject.toml", ', "python/acme/big"', "")
    assert planned(files)[". 13"]["targets"].keys() == {"(package)"}


def test_an_editable_runs_each_package_from_its_own_folder(files, tmp_path):
    environment = Environment(tmp_path / "venv", files)
    environment.pip("install", files.json("wheel", "--editable")["path"])
    printed = environment.python(
        "import acme.m, single, tools.x; print(acme.__file__, single.__file__, tools.x.__file__)"
    )
    assert printed.split() == [str(files.root / SHIPPED[index]) for index in (0, 3, 4)]
    files.write("python/acme/tests/test_m.py", "def test_it():\n    import acme.m, single\n")
    files.run("run", "--", "python", "-m", "pytest", "python/acme/tests")


def test_a_bundle_inside_the_package_ships_once(tiny):
    tiny.append("pyproject.toml", 'bundle = "src/tiny/lib/cu{cuda}/libalpha.so"\n')
    for major in (12, 13):
        library = tiny.write(f"src/tiny/lib/cu{major}/libalpha.so.1.0", "")
        source = tiny.write("alpha.cpp", f"int alphaAdd(int a, int b) {{ return a + b + {major}; }}\n")
        tiny.call("c++", "-shared", "-fPIC", source, "-o", library)
        library.with_name("libalpha.so").symlink_to(library.name)
    assert [name for name in tiny.make_installable().wheel().installed if "libalpha" in name] == [
        "tiny/_libs/libalpha.so"
    ]
    assert tiny.python("from tiny import alpha; print(alpha.add(1, 2))") == "16"


def metadata_of(project, *arguments):
    folder = project.json("wheel", "--metadata", *arguments)["path"]
    return email.message_from_bytes((project.root / folder / "METADATA").read_bytes())


def with_keys(project, keys, table='name = "acme"\ndynamic = ["version"]'):
    project.edit("pyproject.toml", 'package = "tiny"', f'package = "tiny"\n{keys}')
    return project.make_installable(table)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (b"1.2.3\n", ""),
        (b"\xef\xbb\xbfv1.2.3\r\n", ""),
        (b'"""Version 9."""\r\nother_version = "8"\r\n__version__: str = \'1.2.3\'  # soon "2"\r\n', ""),
        (b"project(acme VERSION 1.2.3)\n", r"VERSION ([\d.]+)"),
    ],
)
def test_a_version_comes_from_a_file(tiny, content, pattern):
    tiny.write("about/VERSION", content)
    with_keys(tiny, f"version = {{ file = 'about/VERSION', pattern = '{pattern}' }}")
    assert metadata_of(tiny)["Version"] == "1.2.3"


def test_a_version_that_cannot_be_told_is_refused(tiny):
    with_keys(tiny, "version.file = 'VERSION'")
    place = "pyproject.toml:10: tool.orchestrate.version: "
    assert place + "there is no file VERSION" in tiny.fails("sdist", status=2)
    for content, problem in [
        ("two words", "VERSION has no version; write one line"),
        ('VERSION = "1"\n__version__ = "2"', "VERSION has several versions (1, 2)"),
        ("soon", "in VERSION, 'soon' is not a version"),
    ]:
        tiny.write("VERSION", content)
        assert place + problem in tiny.fails("sdist", status=2)


def test_a_local_label_is_for_wheels_and_not_for_sdists(tiny):
    tiny.write("VERSION", "1.2")
    with_keys(tiny, "version = { file = 'VERSION', local = 'cu{cuda}' }")
    assert tiny.wheel("--cuda", 12).path.name.startswith("acme-1.2+cu12-")
    assert metadata_of(tiny, "--cuda", "all")["Version"] == "1.2+cu13.cu12"
    assert metadata_of(tiny, "--local-version", "nightly.cu{cuda}")["Version"] == "1.2+nightly.cu13"
    assert "is no local version" in tiny.fails("wheel", "--metadata", "--local-version", "{torch}", status=2)
    with tarfile.open(tiny.json("sdist")["path"]) as archive:
        assert "acme-1.2/VERSION" in archive.getnames()


def test_requirements_differ_by_major_and_a_suffixed_wheel_needs_its_extra(project):
    project.make_catalogue("nvrtc").edit(
        "pyproject.toml",
        "[tool.orchestrate.library",
        'dependencies = ["cupy-cuda{cuda}x", "attrs"]\nbuild-requires = { 12 = ["old"], 13 = ["new>=2"] }\n[tool.orchestrate.library',
    )
    project.make_installable(
        'name = "acme"\nversion = "1"\ndependencies = ["numpy"]\noptional-dependencies.cu12 = ["mine"]'
    )

    def required(*arguments):
        return metadata_of(project, *arguments).get_all("Requires-Dist")

    def always(*arguments):
        return [requirement for requirement in required(*arguments) if "extra ==" not in requirement]

    assert always() == ["numpy", "cupy-cuda13x", "attrs"]
    assert always("--cuda", 12, "--suffix") == ["numpy", "cupy-cuda12x", "attrs", "mine", "cuda-toolkit[nvrtc]==12.*"]
    assert always("--cuda", "all") == ["numpy", "attrs"]
    assert 'cupy-cuda12x ; extra == "cu12"' in required("--cuda", "all")
    assert [project.json("wheel", "--requirements", "--cuda", major) for major in (12, 13)] == [["old"], ["new>=2"]]
    with tarfile.open(project.json("sdist")["path"]) as archive:
        assert re.search(rb"^Dynamic: Requires-Dist$", archive.extractfile("acme-1/PKG-INFO").read(), re.M)

    project.edit("pyproject.toml", '"attrs"', '"attrs >> 3"')
    assert re.search(
        r"pyproject.toml:\d+: .*'attrs >> 3' is no requirement", project.fails("wheel", "--metadata", status=2)
    )


def test_a_generated_module_gains_the_projects_own_functions(tiny):
    tiny.append("pyproject.toml", 'additions = "tiny.more"\n')
    tiny.write(
        "src/tiny/more.py", "from os.path import join\nfrom . import alpha\ndef twice(): return 2 * alpha.VALUE\n"
    )
    for first in ("alpha", "more"):
        code = f"import tiny.{first}; from tiny.alpha import *; print(twice(), VALUE, 'join' in dir(tiny.alpha))"
        assert tiny.python(code) == "2 1 False"
    tiny.append("src/tiny/more.py", "def add(): pass\n")
    assert "tiny.more defines add, which tiny.alpha has already" in tiny.fails(
        "run", "--", "python", "-c", "import tiny.alpha"
    )


BY_HAND = {
    "__init__.pxd": "",
    "_internal/__init__.py": "",
    "_internal/__init__.pxd": "",
    "_internal/utils.pxd": "cdef int checked(int status) except -1\n",
    "_internal/utils.pyx": "cdef int checked(int status) except -1: return status\n",
    "_internal/beta.pxd": "cdef int _betaValue() noexcept\n",
    "_internal/beta_linux.pyx": "cdef int _betaValue() noexcept: return 40\n",
    "cybeta.pxd": "cdef int betaValue() noexcept\n",
    "cybeta.pyx": "from ._internal cimport beta\ncdef int betaValue() noexcept: return beta._betaValue()\n",
    "beta.pyx": "from . cimport cyalpha, cybeta\nfrom ._internal.utils cimport checked\n"
    "def value(): return checked(cybeta.betaValue()) + cyalpha.ALPHA_VALUE\n",
}


def test_hand_made_layers_stay_beside_generated_ones(tiny, tmp_path):
    tiny.append(
        "pyproject.toml",
        '[tool.orchestrate.extension."tiny.*"]\nsources = "src/tiny/**/*.pyx"\nstrip-suffix = "_linux"\nflags = "-O0"\n',
    )
    for name, text in BY_HAND.items():
        tiny.write(f"src/tiny/{name}", text)
    environment = Environment(tmp_path / "venv", tiny)
    environment.pip("install", tiny.make_installable().wheel().path)
    assert environment.python("from tiny import alpha, beta; print(alpha.VALUE, beta.value())") == "1 41"


BORROWING = """
[tool.orchestrate]
package = "acme"
extension."acme.user".sources = ["user.pyx"]

[tool.orchestrate.library.ops]
headers = ["ops.h"]
sources = ["ops.cpp"]
types-from = { "cuda.bindings.cydriver" = ["CUstream", "CUresult", "CUuuid"] }
"""
USER = """
from cuda.bindings cimport cydriver
from acme cimport cyops
cdef cydriver.CUuuid uuid
uuid.bytes[0] = 1
cdef cydriver.CUstream stream = <cydriver.CUstream>2
cdef cydriver.CUresult result = cyops.opsSum(stream, &uuid)
v = int(result)
"""


def test_types_come_from_nvidias_own_pxd(project):
    project.write("pyproject.toml", BORROWING)
    prototype = "CUresult opsSum(CUstream stream, CUuuid* uuid)"
    project.write("ops.h", f'#include <cuda.h>\nextern "C" {prototype};\n')
    project.write("ops.cpp", f'#include "ops.h"\n{prototype} {{ return CUresult((long)stream + uuid->bytes[0]); }}\n')
    project.write("user.pyx", USER)
    # Their .pxd names the newest header's types.
    project.env["ORCHESTRATE_CUDA13_HOME"] = str(toolkit("newest"))
    assert project.python("from acme import user; print(user.v)") == "3"
    declarations = (project.site() / "acme/cyops.pxd").read_text()
    assert "from cuda.bindings.cydriver cimport" in declarations and "ctypedef" not in declarations
