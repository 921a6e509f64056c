"""Generated modules on other platforms, from wheels made here, under qemu and Wine."""

import re
import shutil

import pytest
from emulation import ARM, WINDOWS, Machine, compile_library, keep_wine_running, need_python, nvidia_wheels
from provisions import EMULATED, ROOT

WHERE_IS_NVRTC = "from jit.bindings._internal import nvrtc; print(nvrtc.library_path())"


@pytest.mark.parametrize("platform", EMULATED)
def test_the_runtime_suite(cross, platform):
    cross.copy_from("tests/runtime/gadget").make_installable()
    name = "gadget3.dll" if platform == WINDOWS else "libgadget.so.3"
    compile_library(platform, cross.root / "gadget.c", cross.root / name)
    machine = Machine(platform, cross).install(cross.wheel("--platform", platform))
    if platform == ARM:
        # Debian's compiler made the library, for its own system.
        machine.use_system("/usr/aarch64-linux-gnu")
    suite = shutil.copytree(ROOT / "tests/runtime", cross.root.parent / "suite")
    assert " passed" in machine.run("-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", machine.path(suite))


@pytest.mark.parametrize("platform", EMULATED)
def test_the_readmes_example(cross, platform):
    machine = Machine(platform, cross).install(cross.copy_from("examples/jit").wheel("--platform", platform))
    printed = machine.run("demo.py", path=[nvidia_wheels(platform)])
    assert re.fullmatch(r"CUDA 13 build, NVRTC 13\.0: \d+ bytes of PTX, linked to a cubin of \d+", printed)


def test_run_and_check_start_the_platforms_python(cross):
    need_python(ARM)
    keep_wine_running()
    cross.make_catalogue("nvrtc")
    code = "import platform; from acme.bindings import nvrtc; print(platform.machine(), *nvrtc.version())"
    assert cross.python(code, "--platform", ARM) == "aarch64 13 0"
    assert cross.python(code, "--platform", WINDOWS, "--cuda", 12) == "AMD64 12 9"
    cross.append("pyproject.toml", '[tool.orchestrate.check]\nskip = ["*._internal._*"]\n')
    checked = cross.json("check", "--platform", f"{WINDOWS},windows-arm64", "--cuda", 13)["projects"]
    assert [(each["platform"], each["imported"]) for each in checked] == [(WINDOWS, True), ("windows-arm64", False)]
    assert "acme.bindings.cynvrtc" in checked[0]["lines"][0]["modules"]
    assert "cannot run programs for windows-arm64" in cross.fails("run", "--platform", "windows-arm64", "--", "python")


@pytest.fixture
def all_majors(cross):
    """Windows, with examples/jit's one wheel for both majors."""
    wheel = cross.copy_from("examples/jit").wheel("--platform", WINDOWS, "--cuda", "all")
    assert wheel.path.name == "jit-1.0-cp311-abi3-win_amd64.whl"
    return Machine(WINDOWS, cross).install(wheel)


def link_nvrtc(major, folder):
    folder.mkdir(parents=True)
    for dll in nvidia_wheels(WINDOWS, major).glob("nvidia/**/nvrtc*.dll"):
        (folder / dll.name).symlink_to(dll)
    return folder / f"nvrtc64_{major}0_0.dll"


def test_one_windows_wheel_serves_both_majors(all_majors):
    assert all_majors.run("demo.py", path=[nvidia_wheels(WINDOWS, 12)]).startswith("CUDA 12 build, NVRTC 12.9:")
    both = [nvidia_wheels(WINDOWS, 12), nvidia_wheels(WINDOWS, 13)]
    code = "from jit.bindings import nvrtc; print(nvrtc.version())"
    assert all_majors.python(code, path=both, ORCHESTRATE_CUDA="13") == "(13, 0)"


def test_where_windows_keeps_its_dlls(all_majors, tmp_path):
    path = all_majors.path
    twelve = link_nvrtc(12, tmp_path / "CUDA é/v12.9/bin")
    thirteen = link_nvrtc(13, tmp_path / "CUDA é/v13.0/bin/x64")
    in_conda = link_nvrtc(13, tmp_path / "conda/Library/bin")
    (tmp_path / "conda/conda-meta").mkdir()
    installed = {"CUDA_PATH": path(twelve.parents[1]), "CUDA_PATH_V13_0": path(thirteen.parents[2])}

    def found(**variables):
        return all_majors.python(WHERE_IS_NVRTC, **variables)

    assert found(**installed) == path(twelve)
    assert found(**installed, ORCHESTRATE_CUDA="13") == path(thirteen)
    assert found(**installed, ORCHESTRATE_CUDA="13", CONDA_PREFIX=path(tmp_path / "conda")) == path(in_conda)
    assert found(ORCHESTRATE_CUDA="13", WINEPATH=path(thirteen.parent)) == path(thirteen)
    missing = found(ORCHESTRATE_CUDA="13", CUDA_PATH=installed["CUDA_PATH"], status=1)
    assert "cannot load nvrtc64_130_0.dll for CUDA 13" in missing and "pip install" in missing


LAUNCH = """
import os, sys
from stand_in import StandIn
driver = StandIn(os.path.join(os.environ["PROGRAMFILES"], "NVIDIA Corporation/NVSMI/nvcuda.dll"))
driver.on("cuLibraryLoadData", lambda call: print(call.read_bytes("code", 4).hex()))
driver.returns("cuKernelGetFunction", pFunc=7)
import everywhere
everywhere.scale(4096, 1000, 2.0)
launch = driver.calls[-1]
print(launch.name, launch.arguments["f"], launch.arguments["gridDimX"])
"""


def test_a_kernel_is_launched_through_the_driver_on_windows(cross, tmp_path):
    wheel = cross.copy_from("examples/everywhere").wheel("--platform", WINDOWS)
    assert wheel.files["everywhere/scale.fatbin"] == cross.wheel().files["everywhere/scale.fatbin"]
    machine = Machine(WINDOWS, cross).install(wheel)
    folder = tmp_path / "programs/NVIDIA Corporation/NVSMI"
    cross.run("stub", "--platform", WINDOWS, "-o", folder)
    # Wine sets that variable itself, whatever it is given.
    setting = f"import os; os.environ['PROGRAMFILES'] = {machine.path(tmp_path / 'programs')!r}"
    fatbin_magic = "50ed55ba"
    assert machine.python(setting + LAUNCH, path=[folder]).splitlines() == [fatbin_magic, "cuLaunchKernel 7 4"]


CONVENTIONS = """
#include <stdint.h>
#ifdef _WIN32
#define API __stdcall
#else
#define API
#endif
typedef struct { long first; unsigned long second; char low : 3; int high : 5; } abiMixed;
typedef struct { double a, b, c, d, e; } abiLarge;
typedef long (API *abiVisitor)(long value, double scale, void* data);
unsigned long API abiLargest(void);
uint32_t API abiWord(uint32_t value);
long API abiNegate(long value);
int API abiSum(const abiMixed* mixed);
abiLarge API abiSpread(int a, double b, int c, float d, int e, double f, int g, int h, int i, int j, int k);
long API abiVisit(abiVisitor visitor, void* data);
int API abiFromHelper(void);
"""
CONVENTIONS_CODE = """
#include "abi.h"
int helperValue(void);
unsigned long API abiLargest(void) { return -1; }
uint32_t API abiWord(uint32_t value) { return value; }
long API abiNegate(long value) { return -value; }
int API abiSum(const abiMixed* m) { return m->first + m->second + m->low + m->high; }
abiLarge API abiSpread(int a, double b, int c, float d, int e, double f, int g, int h, int i, int j, int k) {
  return (abiLarge){a + c + e, b, d, f, g + h + i + j + k};
}
long API abiVisit(abiVisitor visitor, void* data) { return visitor(-3, 0.5, data); }
int API abiFromHelper(void) { return helperValue(); }
"""
CONVENTIONS_MANIFEST = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.library.abi]
headers = ["abi.h"]
prefix = "abi"
soname = { linux = "libabi.so", windows = "abi.dll" }
bundle = { linux = "libabi.so", windows = "abi.dll" }
function.abiVisit.callbacks.visitor = "call"

[tool.orchestrate.library.helper]
headers = ["helper.h"]
soname = { linux = "libhelper.so", windows = "helper.dll" }
bundle = { linux = "libhelper.so", windows = "helper.dll" }

[tool.orchestrate.extension."acme.direct"]
sources = ["direct.c"]
"""
THROUGH_THE_CY_LAYER = """
#include <acme/cyabi.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "direct"};
PyMODINIT_FUNC PyInit_direct(void) {
  if (cyabi_import() < 0) return NULL;
  abiLarge first = abiSpread(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddObject(module, "first", Py_BuildValue("ddddd", first.a, first.b, first.c, first.d, first.e));
  return module;
}
"""


@pytest.mark.parametrize("platform", EMULATED)
def test_each_platforms_own_conventions(cross, platform):
    cross.write("pyproject.toml", CONVENTIONS_MANIFEST)
    cross.write("abi.h", CONVENTIONS)
    cross.write("helper.h", "int helperValue(void);\n")
    cross.write("direct.c", THROUGH_THE_CY_LAYER)
    file = "{}.dll" if platform == WINDOWS else "lib{}.so"
    helper_code = cross.write("helper.c", "int helperValue(void) { return 42; }")
    helper = compile_library(platform, helper_code, cross.root / file.format("helper"))
    compile_library(platform, cross.write("abi.c", CONVENTIONS_CODE), cross.root / file.format("abi"), helper)
    machine = Machine(platform, cross).install(cross.make_installable().wheel("--platform", platform))
    helper.unlink()
    printed = machine.python("""
        # This makes the first call, which goes through the forwarder's slow path.
        from acme import direct, abi
        print(direct.first)
        large = abi.spread(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
        print((large.a, large.b, large.c, large.d, large.e))
        print(abi.largest(), abi.word(2**32 - 1), abi.sum(abi.Mixed(first=-1, second=20, low=3, high=-9)))
        print(abi.visit(lambda value, scale, data: int(value / scale), None), abi.from_helper())
        try:
            print(abi.negate(2**31))
        except OverflowError:
            print("too large")
    """)
    largest, negated = (2**32 - 1, "too large") if platform == WINDOWS else (2**64 - 1, str(-(2**31)))
    spread = "(9.0, 2.0, 4.0, 6.0, 45.0)"
    assert printed.splitlines() == [spread, spread, f"{largest} {2**32 - 1} 13", "-6 42", negated]
