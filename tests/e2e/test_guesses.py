"""Guesses from NVIDIA's real headers, against the audited recipes; and what only CUDA's own headers can show."""

import pytest
from guess_score import Score, score_libraries
from harness import conda_program
from provisions import CATALOGUE, ROOT, WITH_SDK_LIBRARIES, toolkit


def test_no_output_is_guessed_wrongly_and_most_documented_ones_are_found(project):
    # These parts of NPP have thousands of functions and hardly an output. The script scores them too.
    names = [name for name in CATALOGUE if name not in ("nppial", "nppicc", "nppidei", "nppig", "nppitc")]
    scores = score_libraries(project, names, ROOT / "bindings/catalogue", toolkit(WITH_SDK_LIBRARIES), 13)
    total = sum(scores.values(), Score())
    assert total.wrong == []
    assert total.documented > 1000
    assert total.recall >= 0.85


@pytest.mark.parametrize(
    ("name", "prefix", "function"),
    [("cupti", "cupti", "cuptiFinalize"), ("cusparseLt", "cusparseLt", "cusparseLtInit")],
)
def test_a_header_in_the_toolkit(project, name, prefix, function):
    project.run("init", "--header", next(toolkit(WITH_SDK_LIBRARIES).rglob(f"{name}.h")))
    [covered] = project.json("coverage")["libraries"]
    assert covered["api"]["functions"][function]["name"] == function.removeprefix(prefix).lower()
    assert all(each.startswith(prefix) for each in covered["api"]["functions"])
    assert (covered["summary"]["unexported"], f"lib{name}.so" in covered["file"]) == (0, True)
    assert "include-dirs" not in (project.root / "pyproject.toml").read_text()


NARROW = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct wPair { __half first; __nv_bfloat16 second; };
extern "C" {
inline __half wTwice(__half x) { return __float2half(2 * __half2float(x)); }
inline __nv_bfloat16 wThird(__nv_bfloat16 x) { return __float2bfloat16(__bfloat162float(x) / 3); }
inline void wSum(wPair pair, __half* sum) { *sum = __float2half(__half2float(pair.first) + __bfloat162float(pair.second)); }
}
"""


@pytest.mark.parametrize("major", [12, 13])
def test_half_and_bfloat16_are_floats(project, major):
    project.write("w.h", NARROW)
    keys = 'headers = "w.h"\nsoname = "libc.so.6"\nprefix = "w"\nfunction.wSum.returns = "sum"\n'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.library.w]\n{keys}')
    code = """
    import numpy, pytest
    from acme import w
    assert w.twice(0.1) == w.twice(numpy.float16(0.1)) == w.twice(numpy.float16(0.1).tobytes()) == 2 * numpy.float16(0.1)
    assert (w.twice(3), w.third(1.0), w.third(float("inf"))) == (6, 0.333984375, float("inf"))
    pair = w.Pair(first=1.5, second=-4)
    assert (pair.first, pair.second, w.sum(pair)) == (1.5, -4, -2.5)
    with pytest.raises(OverflowError):
        w.twice(1e6)
    """
    project.python(code, "--cuda", major)


def test_the_scanner_can_pose_as_a_newer_gcc(project):
    """From version 13 on, GCC's C++ library uses types and literals that libclang lacks."""
    project.env["CXX"] = str(conda_program("sysroot", "x86_64-conda-linux-gnu-g++"))
    project.make_tiny().append("include/alpha.h", "#include <cmath>\n#include <complex>\n#define ALPHA_GCC __GNUC__\n")
    project.append("include/alpha.h", "#include <cuda_fp16.h>\n#include <immintrin.h>\n")
    api = project.json("coverage")["libraries"][0]["api"]
    assert (api["constants"]["ALPHA_GCC"]["value"], api["skipped"]) == ("13", [])
