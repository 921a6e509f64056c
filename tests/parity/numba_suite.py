"""numba_suite.py SITE OUTPUT [PYTEST OPTION...]: runs numba-cuda's own tests on NVIDIA's bindings and on ours.

SITE holds our `cuda.bindings`. It needs a GPU, numba-cuda, cffi, filecheck, pytest-xdist and NumPy before 2.5.
 Both runs' logs go into OUTPUT.
It fails if less than 99% of the tests that pass on NVIDIA's pass on ours.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

SITE, OUTPUT, *OPTIONS = sys.argv[1:]
WHERE = "import cuda.bindings; print(cuda.bindings.__file__)"


def start(name, first_on_path):
    path = [*first_on_path, str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH", "")]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(path)}
    used = subprocess.run([sys.executable, "-c", WHERE], env=variables, check=True, capture_output=True, text=True)
    assert used.stdout.startswith(SITE) == bool(first_on_path), used.stdout
    workers = f"--numprocesses={os.cpu_count() // 2}"
    options = [
        "-v",
        "--tb=short",
        "-pno:cacheprovider",
        "-pnumba_fixture",
        "--import-mode=importlib",
        workers,
        *OPTIONS,
    ]
    command = [sys.executable, "-u", "-m", "pytest", *options, "--pyargs", "numba.cuda.tests"]
    # The tests' own children write errors, which would land within the lines that `passed` reads.
    with Path(OUTPUT, f"{name}.log").open("w") as log, Path(OUTPUT, f"{name}.err").open("w") as errors:
        return subprocess.Popen(command, env=variables, cwd=OUTPUT, stdout=log, stderr=errors)


def passed(name):
    return set(re.findall(r"\] PASSED (.*?) *$", Path(OUTPUT, f"{name}.log").read_text(), re.M))


for run in [start("theirs", []), start("ours", [SITE])]:
    run.wait()
theirs, ours = passed("theirs"), passed("ours")
print(*sorted(theirs - ours), sep="\n")
print(f"{len(theirs & ours)} of the {len(theirs)} tests that pass on NVIDIA's bindings pass on ours")
sys.exit(not theirs or len(theirs & ours) < 0.99 * len(theirs))
