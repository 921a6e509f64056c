"""Times orchestrate and its peers side by side, and prints medians and ratios. Run tests/run first."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from building import building, many_sources
from calling import calling, launching
from chart import draw
from classic import classic
from developing import editable, extensions
from growth import growth
from importing import importing
from kernels import glue_free, torch_extension
from large_package import large_package
from measuring import Bench
from platforms import platforms
from tensors import tensors

PARTS = {
    part.__name__: part
    for part in (
        building,
        many_sources,
        large_package,
        platforms,
        calling,
        classic,
        tensors,
        importing,
        launching,
        growth,
        extensions,
        glue_free,
        torch_extension,
        editable,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--runs", type=int, default=3, help="how often to repeat each build")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios as SVG")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.runs)
        for name in arguments.parts or PARTS:
            PARTS[name](bench)
    if arguments.chart:
        arguments.chart.write_text(draw(bench.rows))
