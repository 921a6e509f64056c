"""Translates one Cython module to C++, and tells the build which files that read.

    cythonize.py SOURCE MODULE OUTPUT DIRECTIVES COMPILE_TIME_VALUES

The last two are Python dict literals. The include folders are the lines of ORCHESTRATE_CYTHON_PATH.
"""

import ast
import difflib
import importlib
import os
import sys
from typing import Any

from reads import Reads, write_depfile
from watching import start_work


def checked_directives(given: dict[str, Any]) -> dict[str, Any]:
    known = importlib.import_module("Cython.Compiler.Options").get_directive_defaults()
    for name in given.keys() - known.keys():
        message = f"Cython has no directive {name!r}"
        if near := difflib.get_close_matches(name, known, n=1):
            message += f"; did you mean {near[0]!r}?"
        sys.exit(message)
    return given


def main(source: str, module: str, output: str, directives: str, values: str) -> None:
    start_work()
    compiler = importlib.import_module("Cython.Compiler.Main")
    options = compiler.CompilationOptions(
        cplus=True,
        output_file=output,
        include_path=os.environ["ORCHESTRATE_CYTHON_PATH"].split("\n"),
        compiler_directives=checked_directives(ast.literal_eval(directives)),
        compile_time_env=ast.literal_eval(values),
    )
    reads = Reads()
    if compiler.compile_single(source, options, full_module_name=module).num_errors:
        sys.exit(1)
    # Cython's own code and templates are absolute paths. The build sees those, and keys them wherever they lie.
    write_depfile([path for path in reads.paths() if not path.startswith("/") or path.endswith((".pxd", ".pxi"))])


if __name__ == "__main__":
    main(*sys.argv[1:])
