"""What a new process pays to import the driver's module and use it, against NVIDIA's installed package."""

import subprocess
import sys

from classic import use_empty_driver
from measuring import shuffled_medians

USES = {
    "acme": "driver.MemAllocationType.PINNED; driver.Memcpy2D().height = 1; driver.init(0)",
    "cuda": "driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED; driver.CUDA_MEMCPY2D().Height = 1; driver.cuInit(0)",
}
EVERY_NAME = "[getattr(driver, name) for name in dir(driver) if {condition}]"
# The work, what is imported before the clock starts, and what is done after the import.
CASES = [
    ("import driver, and nothing else", "pass", "pass"),
    ("import it, and use an enum, a struct and a function", "pass", "{uses}"),
    ("that use, in a program that has imported `re`", "import re", "{uses}"),
    (
        "import it, and touch every name but the NumPy types",
        "pass",
        EVERY_NAME.format(condition="name[-6:] != '_dtype'"),
    ),
    ("every name with those, which import NumPy", "pass", EVERY_NAME.format(condition="name")),
]


def importing(bench):
    project = bench.project("imports").make_catalogue("driver")
    project.env["PYTHONPATH"] = project.build()["site"]
    use_empty_driver(project)

    def timed(top, before, after):
        work = f"from {top}.bindings import driver; {after.format(uses=USES[top])}"
        code = f"{before}; from time import perf_counter as now; start = now(); {work}; print(now() - start)"
        return lambda _: float(subprocess.check_output([sys.executable, "-c", code], env=project.env))

    for work, before, after in CASES:
        times = shuffled_medians(
            31, {"ours": timed("acme", before, after), "cuda-bindings": timed("cuda", before, after)}
        )
        bench.report(work, times.pop("ours"), "ms", times)
