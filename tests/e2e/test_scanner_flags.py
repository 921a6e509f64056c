"""The scanner reads a header as the compiler does, whatever flags reach the compiler and by whichever way.

The oracle is the compiler itself: a program built with the same flags prints each constant.
"""

import shlex

import pytest
from harness import script

# Each constant says whether a macro is defined. The struct has a member for each that is.
MACROS = ["NDEBUG", "__OPTIMIZE__", "__AVX2__", "_OPENMP", "_REENTRANT", "__CHAR_UNSIGNED__", "__FAST_MATH__", "MINE"]
NAMES = [f"HAS_{macro.strip('_')}" for macro in MACROS] + ["STANDARD", "BOX_SIZE"]
HEADER = (
    "".join(
        f"#ifdef {macro}\n#define ALPHA_{name} 1\n#else\n#define ALPHA_{name} 0\n#endif\n"
        for macro, name in zip(MACROS, NAMES, strict=False)
    )
    + "#define ALPHA_STANDARD __cplusplus\n"
    + "enum alphaColour { ALPHA_RED };\n"
    + "struct alphaBox {\n  char first;\n  enum alphaColour colour;\n"
    + "".join(f"#ifdef {macro}\n  int member_{i};\n#endif\n" for i, macro in enumerate(MACROS))
    + "};\n"
    + "#define ALPHA_BOX_SIZE sizeof(struct alphaBox)\n"
    + 'extern "C" int alphaOpen(struct alphaBox* box);\n'
)
PROGRAM = (
    '#include <stdio.h>\n#include "alpha.h"\nint main() {\n'
    + "".join(f'  printf("%ld ", (long)ALPHA_{name});\n' for name in NAMES)
    + "}\n"
)
# What generated code is compiled with, before the variables.
DEFAULTS = {"release": ["-std=c++17", "-Og", "-DNDEBUG"], "debug": ["-std=c++17", "-O0"]}


@pytest.mark.parametrize(
    ("config", "variables"),
    [
        ("release", {}),
        ("debug", {}),
        ("release", {"CPPFLAGS": "-mavx2 -UNDEBUG -Wp,-DMINE -pthread", "CXXFLAGS": "-std=c++20 -funsigned-char"}),
        ("release", {"CXX": "{wrapper} -march=native", "CXXFLAGS": "-fopenmp -ffast-math -fshort-enums"}),
    ],
    ids=["release", "debug", "variables", "wrapper"],
)
def test_constants_and_layouts_are_the_compilers(tiny, tmp_path, config, variables):
    wrapper = script(tmp_path / "cxx", 'exec c++ -DMINE "$@"')
    variables = {name: value.format(wrapper=wrapper) for name, value in variables.items()}
    tiny.env |= variables
    tiny.write("include/alpha.h", HEADER)

    compiler = shlex.split(variables.get("CXX", "c++"))
    flags = shlex.split(f"{variables.get('CPPFLAGS', '')} {variables.get('CXXFLAGS', '')}")
    tiny.call(*compiler, *DEFAULTS[config], *flags, "-Iinclude", tiny.write("print.cpp", PROGRAM), "-o", "print")
    expected = dict(zip(NAMES, tiny.call("./print").split(), strict=True))

    # The generated code also asserts each offset and size, so a layout that differed would not compile.
    code = f"from tiny import alpha; print(*(getattr(alpha, name) for name in {NAMES}))"
    assert dict(zip(NAMES, tiny.python(code, "--config", config).split(), strict=True)) == expected
