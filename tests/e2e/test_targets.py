"""Static and shared libraries, device code and groups."""

import re
import struct

import pytest
from harness import Environment, exports_of, module_with_value, need_nvcc, planned

LIBRARIES = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.static-library.base]
sources = ["base/*.c"]
include-dirs = ["base"]
defines = ["BASE_OFFSET=2"]
libraries = ["z"]

[tool.orchestrate.static-library.common]
sources = ["common.c", "registers.c"]
uses = ["base"]

[tool.orchestrate.shared-library."acme/lib/libstate.so.1"]
sources = ["state.c"]

[tool.orchestrate.extension."acme.one"]
sources = ["one.c"]
uses = ["common", "acme/lib/libstate.so.1"]

[tool.orchestrate.extension."acme.deep.two"]
sources = ["two.c"]
uses = ["base", "common", "acme/lib/libstate.so.1"]
limited-api = true
"""
VALUES = "from acme import one; from acme.deep import two; print(one.v, two.v)"
CUBIN_MACHINE, FATBIN_MAGIC, LTO_MAGIC = 190, 0xBA55ED50, 0x7F4E43ED


@pytest.fixture
def libraries(project):
    project.write("pyproject.toml", LIBRARIES)
    project.write("base/base.h", "int base(void); int common(void); int next_ticket(void); extern int registered;\n")
    project.write("base/base.c", "#include <zlib.h>\nint base(void) { return zlibVersion()[0] - '0' + BASE_OFFSET; }\n")
    project.write("common.c", '#include "base.h"\nint registered;\nint common(void) { return 10 * base(); }\n')
    project.write(
        "registers.c",
        '#include "base.h"\n__attribute__((constructor)) static void on_load(void) { registered = 100; }\n',
    )
    project.write("state.c", "static int tickets;\nint next_ticket(void) { return ++tickets; }\n")
    for name in ("one", "two"):
        project.write(
            f"{name}.c", module_with_value(name, "registered + common() + next_ticket()", '#include "base.h"')
        )
    return project


def test_a_static_library_is_compiled_once_and_a_shared_one_is_loaded_once(libraries):
    built, executed = libraries.traced_build("--strict")
    assert [label for label in executed if "common.c" in label] == ["compile static-library common common.c"]
    assert libraries.python(VALUES) == "131 132"
    assert exports_of(f"{built['site']}/acme/deep/two.abi3.so") == {"PyInit_two"}
    assert exports_of(f"{built['site']}/acme/lib/libstate.so.1") >= {"next_ticket"}

    libraries.commit()
    libraries.edit("common.c", "10 *", "20 *")
    assert planned(libraries)[". 13"]["targets"].keys() == {"common", "acme.one", "acme.deep.two", "(package)"}
    will_run = [each["action"] for each in libraries.json("explain")["builds"][0]["actions"] if each["will_run"]]
    assert will_run == ["compile static-library common common.c"]
    assert {label for label in libraries.executed() if not label.startswith("stub")} == {
        *will_run,
        "link acme.one",
        "link acme.deep.two",
    }


def test_a_static_library_keeps_to_the_limited_api_of_a_user(libraries):
    libraries.append(
        "common.c", "#include <Python.h>\nvoid* first(PyObject* t) { return ((PyTupleObject*)t)->ob_item[0]; }\n"
    )
    assert "PyTupleObject" in libraries.fails("build")
    libraries.edit("pyproject.toml", "limited-api = true", "")
    assert libraries.python(VALUES) == "131 132"


def test_each_major_of_one_wheel_has_its_own_shared_library(libraries, tmp_path):
    libraries.edit("state.c", "static int tickets;", "static int tickets = 1000 * ORCHESTRATE_CUDA_MAJOR;")
    result = libraries.make_installable().run("wheel", "--cuda", "all")
    assert "find each with acme.built_file(path):\n  acme/lib/libstate.so.1" in result.stderr
    environment = Environment(tmp_path / "venv", libraries)
    environment.pip("install", result.stdout.strip())
    code = VALUES + "; import acme, ctypes; print(ctypes.CDLL(acme.built_file('acme/lib/libstate.so.1')).next_ticket())"
    for major in (12, 13):
        assert environment.python(code, ORCHESTRATE_CUDA=major) == f"{major}131 {major}132\n{major}003"


def test_a_shared_library_alone_needs_no_package_and_serves_any_python(project, tmp_path):
    project.write(
        "pyproject.toml", '[tool.orchestrate.shared-library."acme/libops.so"]\nsources = ["ops.c"]\nuses = "common"\n'
    )
    project.append("pyproject.toml", '[tool.orchestrate.static-library.common]\nsources = ["common.c"]\n')
    project.write("ops.c", "int twice(int x) { return 2 * x; }\n")
    project.write("common.c", "int thrice(int x) { return 3 * x; }\n")
    loading = (
        "import ctypes, pathlib\nops = ctypes.CDLL(pathlib.Path(__file__).with_name('libops.so'))\ndef here(): pass\n"
    )
    source = project.write("src/acme/__init__.py", loading)
    wheel = project.make_installable().wheel()
    assert wheel.installed == {"acme/__init__.py", "acme/libops.so"}
    assert "-py3-none-manylinux_2_" in wheel.path.name
    project.run("verify", wheel.path)
    assert "add that key" in project.fails("wheel", "--cuda", "all", status=2)

    environment = Environment(tmp_path / "venv", project)
    environment.pip("install", project.json("wheel", "--editable")["path"])
    code = "import acme; print(acme.ops.twice(2), acme.ops.thrice(2), acme.here.__code__.co_filename)"
    assert environment.python(code) == f"4 6 {source}"

    project.append("ops.c", "int missing(void); int broken(void) { return missing(); }\n")
    assert "acme/libops.so uses missing, which neither" in project.fails("build", "--strict")


KERNEL = 'extern "C" __global__ void {}(int* out) {{ *out = {}; }}\n'


@pytest.mark.parametrize("major", [12, 13])
def test_device_code_in_each_form(project, major):
    need_nvcc(major)
    tables = {
        "all.fatbin": 'sources = "first.cu"\narchitectures = ["80-real", "90"]',
        "linked.fatbin": 'sources = ["first.cu", "calls.cu"]\nuses = "helper"',
        "linked.cubin": 'sources = ["first.cu", "calls.cu"]\nuses = "helper"\narchitectures = "8.6"',
        "one.cubin": 'sources = "first.cu"\narchitectures = "90"',
        "one.ptx": 'sources = "first.cu"\narchitectures = "89"\ndefines = "VALUE=1234"',
        "one.ltoir": 'sources = "first.cu"\narchitectures = "80"',
    }
    text = "".join(f'[tool.orchestrate.device-code."acme/{name}"]\n{keys}\n' for name, keys in tables.items())
    helper = '[tool.orchestrate.static-library.helper]\nsources = "helper.cu"\nrelocatable-device-code = true\n'
    project.write("pyproject.toml", text + helper)
    project.write("value.h", "#ifndef VALUE\n#define VALUE 7\n#endif\n")
    project.write("first.cu", '#include "value.h"\n' + KERNEL.format("first", "VALUE"))
    project.write("calls.cu", "__device__ int helper();\n" + KERNEL.format("second", "helper()"))
    project.write("helper.cu", "__device__ int helper() { return 5; }\n")
    project.env["CUDAARCHS"] = "80;86"
    files = {path.name: path.read_bytes() for path in (project.site("--cuda", major) / "acme").iterdir()}

    assert files.keys() == tables.keys()
    for name, magic in [("all.fatbin", FATBIN_MAGIC), ("linked.fatbin", FATBIN_MAGIC), ("one.ltoir", LTO_MAGIC)]:
        assert struct.unpack_from("<I", files[name]) == (magic,)
    for name, architecture in [("one.cubin", 90), ("linked.cubin", 86)]:
        assert struct.unpack_from("<H", files[name], 18) == (CUBIN_MACHINE,)
        # The ELF header's flags have it in their first byte or their second, by the release.
        assert architecture in files[name][48:50]
    assert b".text.first" in files["linked.cubin"] and b".text.second" in files["linked.cubin"]
    assert re.search(rb"\.target sm_89.*\.entry first.* 1234;", files["one.ptx"], re.S)

    project.edit("value.h", "VALUE 7", "VALUE 8")
    changed = project.site("--cuda", major) / "acme"
    assert [name for name, data in files.items() if (changed / name).read_bytes() == data] == ["one.ptx"]


def test_device_code_that_one_file_cannot_hold_is_refused(project):
    need_nvcc(13)
    for name in ("a", "b"):
        project.write(f"{name}.cu", KERNEL.format(name, 1))
    for name, keys, remedy in [
        (
            "k.cubin",
            'sources = "a.cu"\narchitectures = ["80", "90"]',
            "name one in `architectures`, or make it a .fatbin",
        ),
        ("k.ptx", 'sources = "*.cu"', "include the others from it"),
    ]:
        project.write("pyproject.toml", f'[tool.orchestrate.device-code."acme/{name}"]\n{keys}\n')
        assert remedy in project.fails("build", status=2)


GROUPS = """
[tool.orchestrate.extension.m]
sources = ["m.cpp", "kernels/**/*.cu"]
architectures = ["80-real"]
defines = ["EVERYWHERE"]
relocatable-device-code = RDC

[[tool.orchestrate.extension.m.group]]
sources = ["kernels/hopper/*.cu"]
architectures = ["90a-real"]
defines = ["HOPPER=3"]

[[tool.orchestrate.extension.m.group]]
sources = ["kernels/hopper/fast.cu", "extra.c"]
nvcc-flags = ["-DFAST=4"]
c-flags = ["-DFROM_C=5"]
"""


@pytest.mark.parametrize("rdc", ["false", "true"])
def test_groups_give_some_sources_their_own_flags_and_architectures(project, rdc):
    need_nvcc(13)
    project.write("pyproject.toml", GROUPS.replace("RDC", rdc))
    only_on = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != {}\n#error wrong architecture\n#endif\n"
    neither = "#if defined(HOPPER) || defined(FAST) || !defined(EVERYWHERE)\n#error wrong macros\n#endif\n"
    project.write("kernels/plain.cu", only_on.format(860) + neither + KERNEL.format("plain", 1))
    project.write(
        "kernels/hopper/fast.cu", only_on.format(900) + KERNEL.format("fast", 1) + "int both = HOPPER * FAST;\n"
    )
    project.write("extra.c", "int from_c = FROM_C;\n")
    project.write("m.cpp", module_with_value("m", "both * from_c", neither + 'extern int both; extern "C" int from_c;'))
    project.env["CUDAARCHS"] = "86"
    assert project.python("import m; print(m.v)") == "60"
