"""What a header says is bound rightly, or skipped with a reason, and one declaration never fails a library."""

import shutil
import textwrap

import pytest
from harness import need


def bind(project, header, source="", keys="", compiler="cc"):
    project.write("w.h", header)
    project.write("w.c", f'#include "w.h"\n{textwrap.dedent(source)}')
    project.call(compiler, "-w", "-shared", "-fPIC", "w.c", "-o", "libw.so")
    table = f'headers = "w.h"\nsoname = "libw.so"\nbundle = "libw.so"\nprefix = "w"\n{keys}'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.library.w]\n{table}\n')


def check(project, code):
    project.python("import copy, pytest\nfrom acme import w\n" + textwrap.dedent(code))


def reasons(project):
    skipped = project.json("coverage")["libraries"][0]["api"]["skipped"]
    return {each["name"]: each["reason"] for each in skipped}


def test_variables_are_read_and_written_in_the_library(project):
    header = """
    typedef struct wThing* wHandle;
    typedef struct { int x; float y; } wPoint;
    extern int wCounter;
    extern __thread int wMine;
    extern const wHandle W_DEFAULT;
    extern wPoint wOrigin;
    extern const short wTable[3];
    extern const char wBanner[];
    extern const int wUnsized[];
    extern const char* wLabel;
    extern int wAbsent;
    static const wPoint wCorner = {3, 4.5f};
    static const char wName[] = "w";
    static const double W_RATIOS[2] = {0.5, 2};
    static int wPrivateCopy;
    int wCount(void);
    static int (*const wCounting)(void) = wCount;
    float wSum(wPoint point);
    """
    source = """
    int wCounter = 1; __thread int wMine = 2; const wHandle W_DEFAULT = (wHandle)64; wPoint wOrigin = {1, 2};
    const short wTable[3] = {7, 8, 9}; const char wBanner[] = "hello"; const int wUnsized[] = {5}; const char* wLabel = "a";
    int wCount(void) { return ++wCounter + wOrigin.x + *wLabel; }
    float wSum(wPoint point) { return point.x + point.y; }
    """
    bind(project, header, source)
    check(
        project,
        """
        import ctypes, gc, threading
        assert (w.counter, w.DEFAULT, w.table.tolist(), w.banner, w.label) == (1, 64, [7, 8, 9], "hello", "a")
        assert ctypes.c_int.from_address(w.unsized).value == 5
        w.counter, w.origin.x, w.label, w.mine = 10, 100, chr(1) + "b", 3
        gc.collect()
        assert (w.count(), w.counter, w.label) == (112, 11, "\\1b")
        seen = []
        thread = threading.Thread(target=lambda: seen.append(w.mine))
        thread.start(), thread.join()
        assert (seen, w.mine) == ([2], 3)
        with pytest.raises(AttributeError, match="it is const"):
            w.DEFAULT = 1
        with pytest.raises(TypeError):
            w.table[0] = 1
        with pytest.raises(RuntimeError, match="variable wAbsent is not in"):
            w.absent
        assert "counter" in dir(w) and "absent" not in dir(w)

        assert (w.sum(w.corner), w.name, w.RATIOS.tolist()) == (7.5, "w", [0.5, 2])
        with pytest.raises(ValueError, match="read-only"):
            w.corner.x = 1
        changed = copy.copy(w.corner)
        changed.x = 1
        assert (w.sum(changed), w.corner.x) == (5.5, 3)
        """,
    )
    assert reasons(project) == {
        "wPrivateCopy": "it is static and not const, so the library has a copy of its own",
        "wCounting": "its value needs the address of wCount",
    }
    project.env["ORCHESTRATE_LIBRARY_W"] = "/no/such/file"
    check(project, "from acme.w import *\nhelp(w)\nassert corner.x == 3")


def test_a_header_that_is_c_and_no_cxx(project):
    header = """
    typedef struct wNode* wNode;
    typedef struct { unsigned size; float template, this; double private; } wBox;
    typedef enum { W_delete, W_virtual } wKind;
    _Static_assert(sizeof(wBox) == 24, "");
    static const int W_LIMIT = 3;
    static inline int wFirst(void* data) { int* numbers = data; return *numbers; }
    int wAdd(int new, int class);
    int wTotal(int n, const int values[n], const int pair[static 2]);
    double wVolume(wBox box);
    wNode wRoot();
    """
    source = """
    int wAdd(int a, int b) { return a + b; }
    int wTotal(int n, const int* values, const int* pair) { return values[n - 1] + pair[1]; }
    double wVolume(wBox box) { return box.size * box.template * box.this * box.private; }
    wNode wRoot() { return (wNode)8; }
    """
    bind(
        project,
        header,
        source,
        'struct.wBox.defaults.size = "{size}"\nfunction.wTotal.arrays = { "values|pair" = true }',
    )
    check(
        project,
        """
        assert (w.add(new=1, class_=2), w.total(2, [1, 2], [3, 4]), w.root(), w.LIMIT) == (3, 6, 8, 3)
        assert w.volume(w.Box(template=2, this=3, private=0.5)) == 72
        """,
    )
    assert reasons(project) == {"wFirst": "it is inline, in a header that cannot be compiled as C++"}
    project.run("stub")


def test_an_awkward_declaration_costs_only_itself(project):
    header = """
    #define table 1
    #define value 2
    typedef struct { const int fixed; int x, X; } wFixed;
    typedef struct {} wEmpty;
    typedef struct { wEmpty nothing; int after; } wHolder;
    typedef struct __attribute__((scalar_storage_order("big-endian"))) { int word; } wSwapped;
    typedef float wVector __attribute__((vector_size(16)));
    typedef _Decimal64 wMoney;
    typedef int (__attribute__((ms_abi)) * wOther)(int);
    wFixed wFix(void);
    __attribute__((ms_abi)) int wSub(int a, int b);
    int wCallOther(wOther other);
    wVector wWide(void);
    _Complex float wRoot(void);
    wMoney wPrice(void);
    int wHold(wHolder holder);
    int wDollar$(int a$);
    #define W_LINE __LINE__
    #define W_WIDE L"text"
    """
    bind(project, header, "wFixed wFix(void) { return (wFixed){1, 2, 3}; } int wCallOther(wOther other) { return 0; }")
    check(
        project,
        """
        assert (w.fix().fixed, w.fix().x, w.fix().x_, w.table, w.value) == (1, 2, 3, 1, 2)
        with pytest.raises(TypeError):
            w.call_other(lambda number: 1)
        """,
    )
    skipped = reasons(project)
    assert {"wSwapped", "wSub", "wWide", "wRoot", "wPrice", "wDollar$", "W_LINE", "W_WIDE"} <= skipped.keys()
    assert "calling convention" in skipped["wSub"]
    project.run("stub")


def test_what_c_and_cxx_disagree_on_is_skipped(project):
    header = """
    typedef struct {} wEmpty;
    typedef struct { wEmpty nothing; int after; } wHolder;
    typedef enum { W_LETTER = sizeof('a') } wLetter;
    #define W_TRUTH sizeof(1 == 1)
    int wHold(wHolder holder);
    """
    bind(project, header)
    differs = "it is not the same in C as in C++"
    assert reasons(project) == dict.fromkeys(["wEmpty", "wHolder", "wLetter", "W_TRUTH"], differs) | {
        "wHold": "the type of 'holder' has no Python form"
    }


def test_cxx_that_cannot_be_passed_is_skipped(project):
    bind(project, "")
    header = """
    struct wOwner { int* data; wOwner(const wOwner&) = delete; ~wOwner(); };
    struct wOuter { wOwner owner; };
    extern "C" {
    int wTake(wOuter outer);
    int wBorrow(wOwner* owner);
    int wGone(int) = delete;
    __device__ int wOnDevice(void);
    extern __constant__ int wOnDeviceToo;
    }
    """
    project.write(
        "w.h", "#ifndef __device__\n#define __device__\n#define __constant__\n#endif\n" + textwrap.dedent(header)
    )
    check(project, "assert 'borrow' in w.__all__")
    assert reasons(project).keys() == {"wTake", "wGone", "wOnDevice", "wOnDeviceToo"}
    project.run("stub")


CONDITIONS = [
    "__GNUC__ >= 5",
    "__GNUC__ >= 13",
    "defined __clang__",
    "__clang_major__ > 14",
    "defined __llvm__",
    "__GNUC_PREREQ(8, 0)",
    "defined __has_feature",
    "__has_attribute(noipa)",
    "W_WRAPPED(overloadable)",
    "__has_builtin(__builtin_assume)",
    "__has_builtin(__builtin_shuffle)",
    "__has_include(<quadmath.h>)",
    "defined __cplusplus && W_SCOPED(gnu::noipa)",
]


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_conditions_are_answered_as_the_compiler_does(project, compiler):
    need(shutil.which(compiler), compiler)
    header = "#include <cstdlib>\n#include <cmath>\n#define W_WRAPPED(x) __has_attribute(x)\n"
    header += "#define W_SCOPED(x) __has_cpp_attribute(x)\n"
    for index, condition in enumerate(CONDITIONS):
        header += f"#if {condition}\n#define W_C{index} 1\n#else\n#define W_C{index} 0\n#endif\n"
    bind(project, "")
    project.write("w.h", header)
    project.env["CXX"] = compiler
    names = [f"W_C{index}" for index in range(len(CONDITIONS))]
    expected = project.call(compiler, "-E", "-P", project.write("ask.cpp", f'#include "w.h"\n{" ".join(names)}\n'))
    constants = project.json("coverage")["libraries"][0]["api"]["constants"]
    assert [constants[name]["value"] for name in names] == expected.split()[-len(names) :]


def test_a_header_that_needs_another_first(project):
    bind(project, "")
    project.write("w.h", "#define W_SIZE sizeof(uint16_t)\n")
    project.append("w.h", "uint16_t wShort(FILE* file);\n")
    assert "include-first" in project.fails("build")
    project.append("pyproject.toml", 'include-first = ["stdint.h", "stdio.h"]\n')
    check(project, "assert (w.__all__, w.SIZE) == (['SIZE', 'short'], 2)")
