"""Building against installed packages: nanobind, pybind11, NumPy, and the libraries of any wheel."""

import sys
import zipfile

import pytest
from harness import Environment, module_with_value, need_nvcc


def test_the_nanobind_example(project, environment, tmp_path):
    need_nvcc(13)
    project.copy_from("examples/nanobind")
    assert len([label for label in project.executed() if "nanobind-runtime" in label]) == 1
    environment.pip("install", "numpy", "--editable", project.root)
    project.edit("src/running.cpp", "++count", "(count += 2)")
    code = """
        import numpy
        from reduce import running, sums
        mean = running.Mean()
        mean.add(4)
        print(sums.total(numpy.ones(5, "f")), mean.count)
    """
    assert environment.python(code) == "5.0 2"
    typed = project.write(
        tmp_path / "typed.py", "from reduce.running import Mean\nMean().add(sample=1.0)\nMean().add('one')\n"
    )
    said = environment.call(
        sys.executable, "-m", "mypy", "--python-executable", environment.executable, typed, status=1
    )
    assert [line.split(":")[1] for line in said.splitlines() if ": error" in line] == ["3"]


def test_numpy_and_pybind11_by_name(project, tmp_path):
    project.write("pyproject.toml", '[tool.orchestrate.extension.m]\nsources = "m.cpp"\nuses = ["numpy", "pybind11"]\n')
    headers = "#include <numpy/ndarraytypes.h>\n#include <pybind11/detail/common.h>"
    project.write("m.cpp", module_with_value("m", "NPY_DOUBLE * 10 + PYBIND11_VERSION_MAJOR", headers))
    assert project.python("import m; print(m.v)") == "123"
    assert project.make_installable().wheel().always_required == ["numpy"]

    empty = Environment(tmp_path / "venv", project).executable
    assert project.json("wheel", "--requirements", "--python", empty) == ["numpy>=2", "pybind11>=3,<4"]
    assert "m uses numpy, which" in project.fails("build", "--python", empty)


LINKING = """
[tool.orchestrate]
package = "acme"
build-requires = ["host-sdk"]

[tool.orchestrate.extension."acme.deep.m"]
sources = ["m.c"]
package-include-dirs = ["host/include"]
package-library-dirs = ["host/lib"]
libraries = ["host"]
"""


def make_host_wheel(project, folder):
    """Like NVIDIA's wheels, it has the library under its soname alone."""
    source, library = project.write(folder / "host.c", "int host(void) { return 42; }\n"), folder / "libhost.so.3"
    project.call("cc", "-shared", "-fPIC", "-Wl,-soname,libhost.so.3", source, "-o", library)
    files = {
        "host/include/host.h": "int host(void);\n",
        "host/lib/libhost.so.3": library.read_bytes(),
        "host_sdk-3.1.dist-info/METADATA": "Metadata-Version: 2.1\nName: host-sdk\nVersion: 3.1\n",
        "host_sdk-3.1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
        "host_sdk-3.1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / "host_sdk-3.1-py3-none-any.whl", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("how", [[], ["-C", "cuda=all"], ["--editable"]])
def test_any_wheels_library_is_linked_required_and_found(project, environment, tmp_path, how):
    project.write("pyproject.toml", LINKING)
    project.write("m.c", module_with_value("m", "host()", "#include <host.h>"))
    make_host_wheel(project, tmp_path / "host")
    environment.pip("install", "--find-links", tmp_path / "host", *how, project.make_installable().root)
    assert environment.python("from acme.deep import m; print(m.v)") == "42"
    [dist_info] = environment.site_packages.glob("acme-*.dist-info")
    assert "Requires-Dist: host-sdk>=3.1\n" in (dist_info / "METADATA").read_text()
    if "--editable" not in how:
        assert "manylinux_2_" in (dist_info / "WHEEL").read_text()
        assert "v: int" in (environment.site_packages / "acme/deep/m.pyi").read_text()
