"""Callbacks: their arguments and results, when they are freed, and what happens when Python ends."""

import ctypes
import subprocess
import sys
import textwrap
import tracemalloc
import weakref

import pytest
from kit import gadget as g


@pytest.fixture
def reported(monkeypatch):
    """The types of the exceptions that Python prints and ignores."""
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: seen.append(report.exc_type))
    return seen


def run(code):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_arguments_arrive_from_registers_and_the_stack():
    seen = []
    assert g.spill(lambda *values: seen.extend(values) or 0.25) == 0.25
    assert seen[:9] == [-1, 2.5, 65535, 4.5, -5, 6.5, True, 8.5, -(2**63)]
    assert seen[9:] == [10.5, 2**64 - 1, 12.5, "text", 14.5, 15.5, 16.5, -17, 18.5]


def test_results_convert_as_in_c(reported):
    assert [g.visit(lambda *_, n=n: n, None) for n in (None, True, -7, 0xFFFFFFFF)] == [0, 1, -7, -1]
    assert (g.ask(lambda: -1), g.spill(lambda *_: 3), g.spill(lambda *_: None)) == (2**64 - 1, 3, 0)
    assert reported == []


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda *_: 1 // 0, ZeroDivisionError),
        (lambda *_: sys.exit(1), SystemExit),
        (lambda *_: "seven", TypeError),
        (lambda *_: 2**200, OverflowError),
        (lambda too, few: 7, TypeError),
    ],
)
def test_a_callback_that_fails_returns_zero(reported, function, error):
    g.remember(function)
    scene = g.Scene(visitor=function, arguments=(1, 2))
    assert [g.visit(function, None), g.recall_on_thread(5), g.visit_scene(scene), g.spill(function)] == [0] * 4
    assert reported == [error] * 4


def test_a_single_use_callback_is_freed_by_its_call(reported):
    def visitor(value, *_):
        return value + 1

    watcher = weakref.ref(visitor)
    g.remember_once(visitor, 0)
    del visitor
    assert (g.recall_on_thread(1), watcher()) == (2, None)
    g.visit(lambda *_: 9, None)
    assert (g.recall(1), reported) == (0, [RuntimeError])


@pytest.mark.parametrize(("status", "error"), [(1, g.GadgetError), ("no status", TypeError)])
def test_a_single_use_callback_is_freed_if_its_function_fails(status, error):
    visitors = [lambda *_: 1]
    watcher = weakref.ref(visitors[0])
    with pytest.raises(error):
        g.remember_once(visitors.pop(), status)
    assert watcher() is None


def test_an_exception_that_is_being_handled_frees_nothing():
    try:
        g.fail(1)
    except g.GadgetError:
        g.remember_once(lambda *_: 3, 0)
    assert g.recall(0) == 3


def test_finished_callbacks_leave_nothing_behind():
    def use(rounds):
        for _ in range(rounds):
            g.visit(lambda *_: 1, None)
            g.remember_once(lambda *_: 1, 0)
            g.recall(0)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = use(3000)
        assert use(3000) - before < 3000 * 100
    finally:
        tracemalloc.stop()


def test_a_ctypes_function_passes_its_own_address():
    absolute = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).abs
    address = ctypes.cast(absolute, ctypes.c_void_p)
    assert g.Scene(visitor=absolute).visitor == address.value
    g.remember(address)
    assert g.recall(-4) == 4


@pytest.mark.parametrize(
    "register", ["g.remember(f)", "g.remember_once(f, 0)", "g.remember(g.Scene(visitor=f).visitor)"]
)
def test_a_callback_after_the_end_of_python_is_ignored(register):
    assert run(f"from kit import gadget as g; f = lambda *_: 7; {register}; g.recall_at_exit()") == ["0", "0"]


def test_a_thread_that_calls_back_is_not_stopped_within_a_callback():
    code = """
    import threading, time
    from kit import gadget as g
    called = threading.Event()
    g.remember(lambda *_: called.set() or time.sleep(0.05))
    g.recall_without_end()
    called.wait()
    """
    assert run(code) == ["idle"]


def test_exit_handlers_still_have_their_callbacks():
    code = """
    import atexit
    from kit import gadget as g
    atexit.register(lambda: print(g.recall_on_thread(1), g.visit(lambda *_: 8, None)))
    g.remember(lambda *_: 7)
    """
    assert run(code) == ["7", "8"]


def test_clearing_the_exit_handlers_is_not_the_end():
    """multiprocessing does so in a forked child."""
    code = """
    import atexit
    from kit import gadget as g
    g.remember(lambda *_: 7)
    atexit._clear()
    print(g.recall_on_thread(1), flush=True)
    g.recall_at_exit()
    """
    assert run(code) == ["7", "0", "0"]


def test_a_kept_callback_lets_its_globals_be_finalised():
    code = """
    import os
    from kit import gadget as g
    class Last:
        def __del__(self, write=os.write):
            write(1, b"finalised")
    last = Last()
    g.remember(lambda *_: 7)
    """
    assert run(code) == ["finalised"]
