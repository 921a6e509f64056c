"""The three examples with hand-written parts, each for both majors."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import need_nvcc, tree

FAILING_GEMM = """
import numpy as np
from stand_in import StandIn
from dense import layers
from dense.bindings import cublas

fake = StandIn(f"stand-ins/libcublas.so.{layers.CUDA_MAJOR}").activate("cublas")
fake.returns("cublasSgemm", cublas.Status.NOT_SUPPORTED)
try:
    layers.linear_relu(7, np.zeros(6, "f4"), np.zeros(8, "f4"), np.zeros(12, "f4"), 64, rows=2, depth=4, columns=3)
except cublas.cuBLASError as error:
    passed = fake.calls[1].arguments
    print(layers.CUDA_MAJOR, error.status.name, passed["handle"], passed["m"], passed["n"], passed["k"])
"""


def test_a_kernel_with_pybind11_and_generated_cublas(project):
    project.copy_from("examples/kernels").env["PYTHONPATH"] = str(project.root / "stand-ins")
    for major in (12, 13):
        need_nvcc(major)
        project.run("stub", "--cuda", major, "-o", "stand-ins")
        assert project.python(FAILING_GEMM, "--cuda", major) == f"{major} NOT_SUPPORTED 7 3 2 4"
    stub = (Path(project.build()["site"]) / "dense/layers.pyi").read_text()
    assert "def linear_relu(handle: int | None, out: dense.bindings._internal._types.Pointer" in stub

    project.edit("src/scale.cu", "*= factor", "*= factor + 0")
    assert project.executed() == {"compile dense.layers src/scale.cu", "link dense.layers", "stub dense.layers"}
    project.env["NVCC_APPEND_FLAGS"] = "-lineinfo"
    stale = [entry for entry in project.json("explain")["builds"][0]["actions"] if entry["will_run"]]
    assert [entry["action"] for entry in stale] == [
        f"compile dense.layers src/{name}.cu" for name in ("bias_relu", "scale")
    ]
    assert stale[0]["reasons"] == ["variable NVCC_APPEND_FLAGS changed from '' to '-lineinfo'"]


def test_cython_that_branches_on_the_major(project):
    project.copy_from("examples/devices")
    sources = tree(project.root)
    code = "from devices import properties as p; print(p.runtime_major(), p.struct_size(), p.clock_rate(99), p.structs_per_page() > 2)"
    builds = []
    for major, size in [(13, 1008), (12, 1032), (13, 1008)]:
        builds.append(project.build("--cuda", major))
        assert project.python(code, "--cuda", major) == f"{major} {size} 0 True"
    assert builds[2]["executed"] == 0
    assert {name: text for name, text in tree(project.root).items() if not name.startswith("build/")} == sources

    twelve, thirteen = (Path(build["site"]) for build in builds[1:])
    assert "properties.clockRate" in (twelve.parent / "generated/extensions/devices.properties.cpp").read_text()
    shipped = {path.name.split(".")[0] + path.suffix for path in (thirteen / "devices").iterdir() if path.is_file()}
    assert shipped == {"__init__.py", "host.pxd", "host.pyi", "host.so", "properties.pyi", "properties.so"}
    assert "def clock_rate(device: " in (thirteen / "devices/properties.pyi").read_text()
    assert project.python("from devices import properties as p; print(p.clock_rate.__doc__)").startswith(
        "clock_rate(int device)"
    )

    shutil.copy(next(twelve.glob("devices/host*.so")), thirteen / "devices")
    result = subprocess.run([sys.executable, "-c", "import devices.host"], cwd=thirteen, capture_output=True, text=True)
    assert "devices.host was built for CUDA 12, but the package around it for CUDA 13" in result.stderr


@pytest.fixture
def suite(project):
    subprocess.run([project.copy_from("examples/suite").root / "build-library"], check=True)
    return project


def test_a_namespace_package_with_bundled_libraries(suite, tmp_path):
    suite.write(tmp_path / "elsewhere/vendor/other.py", "NAME = 'other'")
    # Another copy is on the search path, and must lose to the bundled one.
    suite.env |= {"PYTHONPATH": str(tmp_path / "elsewhere"), "LD_LIBRARY_PATH": str(suite.root / "lib/cu13")}
    code = """
    from vendor import other, suite
    from vendor.suite.bindings import core, grow, measure
    print(other.NAME, measure.bytes((1, 2), 3), suite.padded_bytes(2, 3), core.cuda_major(), hasattr(grow, "elements"))
    """
    for major in (12, 13):
        assert suite.python(code, "--cuda", major) == f"other 6 80 {major} False"


def test_a_missing_bundle_warns_or_under_strict_fails(suite):
    (suite.root / "lib/cu13/libgrow.so.1").unlink()
    assert "libgrow.so.1 is missing, and the build is strict" in suite.fails("build")
    suite.edit("pyproject.toml", "strict = true", "")
    for _ in range(2):
        assert "the package will need libgrow.so.1 installed" in suite.run("build").stderr
    assert "the build is strict" in suite.fails("build", "--strict")


def test_a_bundle_of_the_other_major_is_refused(suite):
    cudart = Path(suite.env["ORCHESTRATE_CUDA13_HOME"]) / "nvidia/cu13/lib/libcudart.so.13"
    command = ["cc", "-shared", "-fPIC", "-Iinclude", "library/grow.c", "-Wl,--no-as-needed", cudart]
    subprocess.run([*command, "-o", "lib/cu12/libgrow.so.1"], cwd=suite.root, check=True)
    assert "it links to libcudart.so.13, and CUDA 12 has libcudart.so.12" in suite.fails("build", "--cuda", 12)
    suite.write("lib/cu12/libgrow.so.1", "a pointer to a large file")
    assert "it is no shared library" in suite.fails("build", "--cuda", 12)
