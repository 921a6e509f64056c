"""imports.py REQUEST: imports each module of a build or an installed wheel, and prints what is wrong, as JSON.

The request has "cuda", "skip", "expected", and "site" or "distribution".
"""

import fnmatch
import importlib
import importlib.metadata
import json
import os
import re
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

LONGEST_IMPORT_S = 120


def modules_among(root: Path, files: list[Path]) -> list[tuple[str, Path]]:
    found = []
    for file in sorted(files):
        parts = [*file.parent.parts, file.name.partition(".")[0]]
        is_module = re.fullmatch(r"\w+(\.py|\.abi3\.so|\.cpython-[\w-]+\.so)", file.name) or (
            file.name.endswith(".so") and b"PyInit_" in (root / file).read_bytes()
        )
        if is_module and parts[-1] != "__main__" and all(part.isidentifier() for part in parts):
            found.append((".".join(parts).removesuffix(".__init__"), root / file))
    return found


def problem_of(name: str, file: Path, major: int) -> str:
    stated = {int(each) for each in re.findall(rb"orchestrate-cuda-major=(\d+)", file.read_bytes())}
    if file.suffix == ".so" and stated - {major}:
        return f"it was built for CUDA {max(stated - {major})}, but lies in the build for CUDA {major}"
    try:
        module = importlib.import_module(name)
    except BaseException as error:
        return "it cannot be imported: " + "".join(traceback.format_exception_only(error)).strip()
    origin = getattr(module.__spec__, "origin", None)
    if not origin or Path(origin).resolve() != file.resolve():
        return f"importing it gives {origin}, not {file}"
    for attribute in ("__cuda_major__", "CUDA_MAJOR"):
        if isinstance(value := vars(module).get(attribute), int) and value != major:
            return f"its {attribute} is {value}, not {major}"
    return ""


def problem_in_own_process(name: str, file: Path, major: int) -> str:
    """A crash then names its module, and no module leans on what another imported."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            os.dup2(2, 1)
            signal.alarm(LONGEST_IMPORT_S)
            os.write(answer.fileno(), b"." + problem_of(name, file, major).encode(errors="replace"))
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        answer.seek(0)
        if text := answer.read().decode():
            return text[1:]
    return "importing it ends the process: " + (str(signal.strsignal(-status)) if status < 0 else f"status {status}")


def check(request: dict[str, Any]) -> dict[str, Any]:
    if "site" in request:
        root = Path(request["site"])
        files = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    else:
        installed = importlib.metadata.distribution(request["distribution"])
        root, files = Path(str(installed.locate_file(""))), [Path(file) for file in installed.files or []]
    modules = modules_among(root, files)
    problems = dict.fromkeys(set(request["expected"]) - dict(modules).keys(), "it is not in the build")
    patterns = [pattern for alternatives in request["skip"] for pattern in alternatives.split("|")]
    modules = [entry for entry in modules if not any(fnmatch.fnmatchcase(entry[0], pattern) for pattern in patterns)]
    for name, file in modules:
        if problem := problem_in_own_process(name, file, request["cuda"]):
            problems[name] = problem
    return {"modules": [name for name, _ in modules], "problems": problems}


if __name__ == "__main__":
    print("\n" + json.dumps(check(json.loads(sys.argv[1]))))
