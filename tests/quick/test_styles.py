"""What quick/cases cannot show of the styles: two at once, refusals, and what an import costs."""

import pytest

HEADER = """
typedef enum { KIT_OK, KIT_BROKEN } kitResult;
typedef struct { int count; } kitPlan;
#define KIT_BUS_PCI 1
kitResult kitTwice(int given, int* doubled);
"""
SOURCE = '#include "kit.h"\nkitResult kitTwice(int given, int* doubled) { *doubled = 2 * given; return given < 0; }'


def table(name, keys=""):
    return f"""
[tool.orchestrate.library.{name}]
headers = "kit.h"
include-dirs = "."
soname = "libkit.so"
library-dirs = "."
prefix = "kit"
status.type = "kitResult"
function.kitTwice.returns = "doubled"
{keys}
"""


@pytest.fixture
def kit(project):
    project.write("kit.h", HEADER)
    project.call("cc", "-shared", "-fPIC", project.write("kit.c", SOURCE), "-o", "libkit.so")
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "acme"\n')
    return project


def test_one_library_in_two_styles(kit):
    kit.append("pyproject.toml", table("kit") + table("classic", 'style = "classic"'))
    code = "from acme import classic, kit; print(kit.twice(4), classic.kitTwice(4), classic.kitTwice(-1))"
    assert kit.python(code) == "8 (<kitResult.KIT_OK: 0>, 8) (<kitResult.KIT_BROKEN: 1>, None)"


def test_later_classic_calls_give_the_same_and_leak_nothing(kit):
    kit.append("pyproject.toml", table("classic", 'style = "classic"'))
    code = """
        import sys
        from acme.classic import kitResult, kitTwice
        kitTwice(0)
        before = sys.getrefcount(kitResult.KIT_OK)
        assert [kitTwice(n) for n in range(-1, 999)] == [(1, None), *((0, 2 * n) for n in range(999))]
        print(sys.getrefcount(kitResult.KIT_OK) - before, sys.getrefcount(kitTwice(999)[1]))
    """
    assert kit.python(code) == "0 1"


def test_keys_for_one_style(kit):
    keys = 'in-style.nvidia.function.kitTwice.name = "double"'
    kit.append("pyproject.toml", table("usual", keys) + table("chosen", f'style = "nvidia"\n{keys}'))
    assert kit.python("from acme import chosen, usual; print(usual.twice(1), chosen.double(2))") == "2 4"


def test_capsules_are_made_at_the_first_use(kit):
    kit.append("pyproject.toml", table("kit"))
    code = """
        from acme import cykit
        print("__pyx_capi__" in vars(cykit), list(cykit.__pyx_capi__), "__pyx_capi__" in vars(cykit))
    """
    assert kit.python(code) == "False ['kitTwice'] True"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('style = "clasic"', "classic"),
        ("in-style.clasic.comments = false", "did you mean 'classic'"),
        ('in-style.classic.style = "nvidia"', "put `style` into the library's own table"),
        ("in-style.classic = 1", "table"),
        ('supplement = "mine"', "use `additions`"),
        ('aliases.double = "kitTwice"', "the module has no 'kitTwice'; give its Python name"),
        ('aliases.Plan = "twice"', "has this name already"),
        ('aliases."a b" = "twice"', "a b"),
        ('macro-enums.Bus = "KIT_TRAIN_*"', "no integer macro in the headers matches"),
        ('macro-enums.kitPlan = "KIT_BUS_*"', "the headers have a type of this name"),
        ('enum.kitResult.aliases.KIT_GONE = "GONE"', "KIT_GONE"),
        ('status.format = "{status}"', "only {name}, {code} and {message}"),
        ('function.kitTwice.cython-types.int = "int\\"; evil"', "expected letters"),
        ('struct.kitPlan.record-arrays = "count"', "count"),
    ],
)
def test_mistakes_are_named(kit, keys, message):
    kit.append("pyproject.toml", table("kit", keys))
    assert message in kit.fails("build", status=2)
