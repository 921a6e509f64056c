"""Hand-written modules and libraries for other platforms, run under qemu and Wine."""

import sys
from pathlib import Path

import pytest
from emulation import ARM, WINDOWS, Machine, gcc, keep_wine_running, need_python, nvidia_wheels, variable
from harness import c_module, module_with_value, need_nvcc
from provisions import EMULATED

MANIFEST = """
[tool.orchestrate]
package = "acme.bindings"

[tool.orchestrate.library.nvrtc]

[tool.orchestrate.library.own]
headers = ["own.h"]
sources = ["own.cpp"]
prefix = "own"

[tool.orchestrate.static-library.common]
sources = ["common.c"]
defines = { linux = ["COMMON=1"], windows = ["COMMON=2"] }

[tool.orchestrate.shared-library."acme/lib/libthrower.so"]
sources = ["thrower.cpp"]

[tool.orchestrate.extension."acme.plain"]
sources = ["plain.c"]
uses = ["common"]
limited-api = true

[tool.orchestrate.extension."acme.bound"]
sources = ["bound.cpp"]
uses = ["acme/lib/libthrower.so"]
stubs = false

[tool.orchestrate.extension."acme.translated"]
sources = ["translated.pyx"]
stubs = false
"""
SOURCES = {
    "own.h": '#ifdef __cplusplus\nextern "C"\n#endif\nint ownHalf(int value);\n',
    "own.cpp": """
        #include <stdexcept>
        #include "own.h"
        int ownHalf(int value) { return value % 2 ? throw std::invalid_argument("odd") : value / 2; }
    """,
    "common.c": "int common(void) { return COMMON; }\n",
    "plain.c": module_with_value("plain", "common()", "int common(void);"),
    "thrower.cpp": """
        #include <stdexcept>
        #include <string>
        void fail(const std::string& why) { throw std::out_of_range(why); }
        extern "C" int seven() { return 7; }
    """,
    "bound.cpp": """
        #include <pybind11/pybind11.h>
        #include <thread>
        void fail(const std::string& why);
        PYBIND11_MODULE(bound, module) {
          module.def("fail", fail);
          module.def("in_thread", [] {
            static thread_local int own = 1;
            std::thread([] { own = 2; }).join();
            return own;
          });
        }
    """,
    "translated.pyx": """
        from acme.bindings cimport cynvrtc

        def describe():
            cdef int major, minor
            with nogil:
                cynvrtc.nvrtcVersion(&major, &minor)
            return major, sizeof(long), ORCHESTRATE_PLATFORM
    """,
}
USE = """
import ctypes
from acme import bound, plain, translated
from acme.bindings import built_file, own
print(plain.v, bound.in_thread(), own.half(8), ctypes.CDLL(built_file("acme/lib/libthrower.so")).seven())
print(*translated.describe())
for failing in (lambda: bound.fail("far"), lambda: own.half(3)):
    try:
        failing()
    except Exception as error:
        print(type(error).__name__, str(error)[-3:])
"""


@pytest.mark.parametrize("compiler", ["fetched", "gcc"])
@pytest.mark.parametrize("platform", EMULATED)
def test_c_cxx_pybind11_and_cython(cross, platform, compiler):
    cross.write("pyproject.toml", MANIFEST)
    for name, text in SOURCES.items():
        cross.write(name, text)
    if compiler == "gcc":
        cross.env[variable("CXX", platform)] = gcc(platform, "g++")
    wheel = cross.make_installable().wheel("--platform", platform)
    machine = Machine(platform, cross)
    if (platform, compiler) == (ARM, "gcc"):
        # That compiler's code needs its own, newer system.
        machine.use_system("/usr/aarch64-linux-gnu")
    printed = machine.install(wheel).python(USE, path=[nvidia_wheels(platform)])
    common, long_size = (2, 4) if platform == WINDOWS else (1, 8)
    expected = [f"{common} 1 4 7", f"13 {long_size} {platform}", "IndexError far", "RuntimeError odd"]
    assert printed.splitlines() == expected


@pytest.mark.parametrize("platform", EMULATED)
def test_a_module_that_links_to_a_cuda_library(cross, platform):
    table = '[tool.orchestrate.extension."acme.linked"]\nsources = ["linked.c"]\nlibraries = ["nvrtc"]\n'
    cross.write("pyproject.toml", table)
    major = "#include <nvrtc.h>\nstatic int version(void) { int a, b; nvrtcVersion(&a, &b); return a; }"
    cross.write("linked.c", module_with_value("linked", "version()", major))
    code = "from acme import linked; print(linked.v, linked.__name__)"
    machine = Machine(platform, cross).install(cross.make_installable().wheel("--platform", platform))
    assert cross.python(code, "--platform", platform) == "13 acme.linked"
    (machine.site_packages / "nvidia").symlink_to(nvidia_wheels(platform) / "nvidia")
    assert machine.python(code) == "13 acme.linked"


def test_a_module_that_links_to_the_driver_on_windows(cross):
    cross.write("pyproject.toml", '[tool.orchestrate.extension."acme.m"]\nsources = ["m.c"]\nlibraries = ["cuda"]\n')
    cross.write("m.c", module_with_value("m", "cuInit(0)", "#include <cuda.h>"))
    machine = Machine(WINDOWS, cross).install(cross.make_installable().wheel("--platform", WINDOWS))
    # NVIDIA's cuda.lib looks for the driver by itself, and Wine has none.
    assert machine.python("from acme import m; print(m.v != 0)") == "True"


def test_sources_that_differ_by_platform(cross):
    need_python(WINDOWS)
    keep_wine_running()
    code = "from devices import properties; print(properties.structs_per_page() > 2)"
    assert cross.copy_from("examples/devices").python(code, "--platform", WINDOWS) == "True"


def test_a_kernel_with_host_code_for_aarch64(cross):
    need_nvcc(13)
    gcc(ARM, "g++")
    machine = Machine(ARM, cross).install(cross.copy_from("examples/glue-free").wheel("--platform", ARM))
    machine.use_system("/usr/aarch64-linux-gnu")
    # Only the real runtime, which the kernel's launch has reached, can tell that there is no driver.
    assert "ErrorInsufficientDriver" in machine.python(
        "from saxpy import ops; ops.scale(x=4096, by=2.0, n=1)", status=1
    )

    cross.env["PATH"] = str(Path(sys.executable).parent)
    assert "Install g++-aarch64-linux-gnu" in cross.fails("build", "--platform", ARM)
    assert "Install g++-aarch64-linux-gnu" in cross.run("doctor", "--platform", ARM, status=1).stdout


def test_host_code_for_windows_is_refused_with_the_remedy(cross):
    refusal = cross.copy_from("examples/glue-free").fails("build", "--platform", WINDOWS, status=2)
    assert "kernels/ops.cu cannot be built for Windows" in refusal and "`device-code`" in refusal


@pytest.mark.parametrize(
    ("platform", "keys", "message"),
    [
        (WINDOWS, 'libraries = ["z"]', "no folder has the library 'z' for windows-x86_64"),
        (WINDOWS, 'link-flags = ["-Wl,-z,now"]', "cannot link with -z"),
        (ARM, 'link-flags = ["-fopenmp"]', "cannot link with -fopenmp"),
        (ARM, 'c-flags = ["-march=native"]', "-march=native means this machine's processor"),
        (ARM, 'uses = ["torch"]', "cannot be linked for linux-aarch64"),
        (WINDOWS, 'defines = ["UNDEFINED"]', "each symbol must be defined"),
    ],
)
def test_what_cannot_be_built_is_named(cross, platform, keys, message):
    cross.write("pyproject.toml", f'[tool.orchestrate.extension.m]\nsources = ["m.c"]\n{keys}\n')
    cross.write(
        "m.c",
        c_module("m", "#ifdef UNDEFINED\nint far(void);\nint (*__attribute__((dllexport)) p)(void) = far;\n#endif"),
    )
    assert message in cross.fails("build", "--platform", platform)


def test_a_compiler_for_another_platform_is_refused(cross):
    cross.make_tiny().env["CXX"] = gcc(ARM, "g++")
    assert "Add --platform linux-aarch64, or change CXX" in cross.fails("build")
    assert cross.build("--platform", ARM)["platform"] == ARM
    cross.env[variable("CXX", ARM)] = "g++"
    assert "this build is for linux-aarch64" in cross.fails("build", "--platform", ARM)
