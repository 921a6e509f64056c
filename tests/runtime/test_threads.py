"""Threads that race for the first use of functions and classes all get the same ones."""

import subprocess
import sys
import sysconfig

# In a new process each time, so that the threads race for every first use.
RACE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from kit import gadget as g

start = threading.Barrier(16)

def work(seed):
    start.wait()
    for i in range(seed, seed + 100):
        assert g.divide(i, 7) == divmod(i, 7)
        assert g.scale((i, 1), 2).x == 2 * i
        assert g.total([i, seed], 2) == i + seed
        assert g.visit(lambda value, *_: value + i, None) == 20 + i
        try:
            g.fail(1)
        except g.GadgetError as error:
            status = error.status
    return g.Point, type(g.scale((0, 0), 1)), g.echo_color(1), status, g.sum

with ThreadPoolExecutor(16) as pool:
    seen = {tuple(map(id, result)) for result in list(pool.map(work, range(16)))}
print(len(seen), getattr(sys, "_is_gil_enabled", lambda: True)())
"""


def test_sixteen_threads_agree_from_the_first_call():
    has_gil = not sysconfig.get_config_var("Py_GIL_DISABLED")
    for _ in range(3):
        assert subprocess.check_output([sys.executable, "-c", RACE], text=True) == f"1 {has_gil}\n"
