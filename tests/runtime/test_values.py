"""Numbers, enums, constants and statuses.

This folder tests a build of `gadget` from the inside. e2e/test_runtime_suite.py makes the build and
runs it, also under sanitizers and on other Pythons.
"""

import ctypes
import inspect
import pickle
import sys
import sysconfig

import numpy as np
import pytest
from kit import gadget as g
from kit._internal import gadget as loader
from kit._internal.utils import FunctionNotFoundError

ZEROS = dict.fromkeys(["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "lambda_"], 0)
RANGES = {f"i{n}": (-(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (8, 16, 32, 64)}
RANGES |= {f"u{n}": (0, 2**n - 1) for n in (8, 16, 32, 64)} | {"lambda_": (0, 1)}


def test_arguments_by_position_and_keyword():
    assert g.sum(-1, 2, -4, 8, -16, 32, -64, 128, 0.5, 0.25, True) == 86.75
    assert g.sum(1, 2, **dict.fromkeys(list(ZEROS)[2:], 1)) == 12
    assert g.sum(**ZEROS | {"i8": np.int8(3), "f32": np.float32(2), "lambda_": np.True_}) == 6


@pytest.mark.parametrize("name", RANGES)
def test_integers_are_range_checked(name):
    least, most = RANGES[name]
    assert [g.sum(**ZEROS | {name: value}) for value in (least, most)] == [float(least), float(most)]
    for value in (least - 1, most + 1, 10**30):
        with pytest.raises(OverflowError, match=rf"sum\(\) argument '{name}': {value} is outside"):
            g.sum(**ZEROS | {name: value})


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("i32", 1.0, TypeError),
        ("i32", "1", TypeError),
        ("i32", None, TypeError),
        ("f64", "x", TypeError),
        ("f32", 1e300, OverflowError),
    ],
)
def test_unfit_values_are_refused(name, value, error):
    with pytest.raises(error, match=f"argument '{name}'"):
        g.sum(**ZEROS | {name: value})


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((), {}, "missing required argument 'value'"),
        ((1, 2), {}, "at most 1"),
        ((1,), {"value": 1}, "multiple values"),
        ((), {"valeu": 1}, "unexpected keyword argument 'valeu'"),
    ],
)
def test_binding_mistakes(arguments, keywords, message):
    with pytest.raises(TypeError, match=message):
        g.echo64(*arguments, **keywords)


def test_handles():
    class Wrapper:
        def __int__(self):
            return 9

    class Stream:
        def __cuda_stream__(self):
            return 0, 11

    assert [g.echo_handle(value) for value in (None, 2**64 - 1, np.uint64(5), Wrapper(), Stream())] == [
        0,
        2**64 - 1,
        5,
        9,
        11,
    ]
    with pytest.raises(TypeError):
        g.echo_handle(b"memory")
    with pytest.raises(OverflowError):
        g.echo_handle(-1)


def test_enums():
    assert g.echo_color(2) is g.Color.BLUE
    assert g.Color.CRIMSON is g.Color.RED
    assert g.echo_color(g.Color.NONE) == -1
    assert (type(g.echo_color(77)), g.echo_color(77)) == (int, 77)
    assert (g.Width.WIDTH_16F, g.Width.WIDTH_HUGE) == (0, 0xFFFFFF01)
    assert [member.name for member in g.Kind] == ["None_", "Float"]
    assert g.echo_mode(5) is g.Mode.FAST | g.Mode.QUIET
    assert pickle.loads(pickle.dumps(g.Color.RED)) is g.Color.RED


def test_constants_are_evaluated_by_the_compiler():
    assert (g.VERSION, g.RATIO, g.NAME, g.LOOSE) == (3004, 0.25, 'say "hi"\n', 9)
    assert (g.LEGACY, g.ALL_BITS, g.FAVOURITE) == (1, 2**64 - 1, 2)
    assert not hasattr(g, "TWICE")


def test_a_failure_raises_and_pickles():
    with pytest.raises(g.GadgetError) as caught:
        g.fail(1)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (type(error), error.status, str(error)) == (
            g.GadgetError,
            g.Result.ERROR_BAD,
            "ERROR_BAD (1): it went badly",
        )


def test_an_unknown_status_arrives_as_its_integer():
    with pytest.raises(g.GadgetError, match=r"^status 999$") as caught:
        g.fail(999)
    assert caught.value.status == 999


def test_statuses_that_are_no_failure():
    assert g.fail(g.Result.IN_PROGRESS) is None
    assert [g.query(0), g.query(2), g.last_error()] == [g.Result.SUCCESS, g.Result.ERROR_NOT_READY, g.Result.ERROR_BAD]
    assert g.check_status(3) is None
    for function in (g.query, g.check_status):
        with pytest.raises(g.GadgetError):
            function(1)


def test_the_right_symbols_are_called():
    assert (g.renamed(), g.labelled(), g.init(1), g.stamp(1), g.log_to(None)) == (2, 5, 17, 2, 0)
    library = ctypes.CDLL(loader.library_path())
    addresses = loader._inspect_function_pointers()
    assert addresses["__gadgetRenamed_v2"] == ctypes.cast(library.gadgetRenamed_v2, ctypes.c_void_p).value
    assert loader._inspect_function_pointer("gadgetRenamed") == addresses["__gadgetRenamed_v2"]
    assert addresses["__gadgetAbsent"] == 0
    with pytest.raises(FunctionNotFoundError, match=r"gadgetAbsent is not in .*gadget"):
        g.absent()


@pytest.mark.skipif(sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has no GIL")
def test_the_gil_is_released_unless_the_recipe_keeps_it():
    check = ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p).value
    assert (g.holds_gil(check), g.quick_holds_gil(check)) == (0, 1)


def test_functions_look_like_builtins():
    assert str(inspect.signature(g.get_image)) == "(handle, copy=None)"
    assert g.sum.__doc__.startswith('Adds numbers of each width. """ + __import__')
    assert (repr(g.sum), g.sum.__module__) == ("<built-in function sum>", "kit.gadget")
    assert pickle.loads(pickle.dumps(g.sum)) is g.sum
    assert {"sum", "Scene", "VERSION"} <= set(g.__all__) <= set(dir(g))


def test_calls_leak_no_references():
    text, numbers = "x" * 50, [1, 2]
    before = sys.getrefcount(text), sys.getrefcount(numbers)
    for _ in range(100):
        g.total_length(1, [text])
        g.total(numbers, 2)
        with pytest.raises(ValueError, match="holds"):
            g.total_length(2, [text])
    assert (sys.getrefcount(text), sys.getrefcount(numbers)) == before
