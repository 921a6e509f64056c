"""The runtime's own Python modules."""

import ast
import enum
import graphlib
import struct
from pathlib import Path

import pytest
from kit._internal import _enums, _locate, _scalars


def test_scalars_keep_the_codes_that_generated_tables_hold():
    integers = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    assert list(_scalars.CODES) == ["none", "bool", *integers, "float32", "float64", "intp", "string", "record"]
    assert list(_scalars.CODES.values()) == list(range(15))
    assert [struct.calcsize(_scalars.FORMATS[name]) for name in integers] == [1, 1, 2, 2, 4, 4, 8, 8]


@pytest.mark.parametrize("base", [enum.IntEnum, enum.IntFlag])
@pytest.mark.parametrize(
    "members",
    [
        {},
        {"NONE": 0, "A": 1, "BOTH": 3, "B": 2, "SAME": 2, "BIG": 2**63},
        {"A": 4, "B": 1, "ALL": -1},
        {"B": 2, "A": 1},
        {"name": 1, "real": 2},
        {"A": 1, "_2D": 2},
    ],
)
def test_enums_are_what_the_standard_library_would_make(base, members):
    ours = _enums.make_enum("Mode", "kit", members, is_flags=base is enum.IntFlag)
    theirs = base("Mode", members, module="kit")

    def described(kind):
        attributes = {
            key: type(value) if hasattr(value, "__get__") else repr(value) for key, value in vars(kind).items()
        }
        return type(kind), kind.__bases__, attributes, [repr(vars(member)) for member in kind.__members__.values()]

    assert described(ours) == described(theirs)


def siblings_imported(path):
    """Also those inside a function, or for type checkers alone."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level == 1:
            yield from [node.module] if node.module else [alias.name for alias in node.names]


def test_no_two_modules_import_each_other():
    imports = {path.stem: set(siblings_imported(path)) for path in Path(_scalars.__file__).parent.glob("*.py")}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises on a cycle
    assert order.index("_structs") < order.index("_fields") < order.index("_definitions")


@pytest.mark.parametrize(
    ("settings", "is_on"),
    [(["", "0", "00", "false", "False", "OFF", "no", " 0 "], False), (["1", "2", "true", "On", "YES"], True)],
)
def test_the_variable_that_picks_a_variant(monkeypatch, settings, is_on):
    for setting in settings:
        monkeypatch.setenv("PER_THREAD", setting)
        assert _locate._is_switched_on("PER_THREAD") is is_on, setting


def test_a_setting_that_is_neither_on_nor_off_is_refused(monkeypatch):
    monkeypatch.setenv("PER_THREAD", "legacy")
    with pytest.raises(ValueError, match="PER_THREAD is 'legacy', which is neither on nor off"):
        _locate._is_switched_on("PER_THREAD")
