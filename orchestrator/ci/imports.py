"""imports.py REQUEST: imports each module of a build or an installed wheel, and prints what is wrong, as JSON.

The request has:

    program       the tool, which reads binaries; without it, names alone tell what is a module
    interpreter   the command of another platform's Python, which then does the importing; may be absent
    cuda          the major that the modules must be of
    expected      the modules that must be there
    skip          patterns of modules to leave alone
    path          folders to search before all others
    site          a build's folder; or else
    distribution  the name of an installed wheel
"""

import fnmatch
import importlib
import importlib.metadata
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LONGEST_IMPORT_S = 120
# The child writes this before its answer, so that "no problem" differs from dying without a word.
ANSWERED = "."


@dataclass
class Module:
    name: str
    file: Path
    # What its binary says that it was built for. Empty for Python source.
    cuda_majors: list[int]


def files_to_check(request: dict[str, Any]) -> tuple[Path, list[Path]]:
    """Return a folder, and the files as paths from it."""
    if "site" in request:
        root = Path(request["site"])
        return root, [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    installed = importlib.metadata.distribution(request["distribution"])
    return Path(str(installed.locate_file(""))), [Path(file) for file in installed.files or []]


def read_libraries(program: str | None, root: Path, files: list[Path]) -> dict[Path, dict[str, Any]]:
    """The facts of support/binary.hpp, for each `.so` or `.pyd` file that is a shared library."""
    if not program:
        return {}
    libraries = [file for file in files if file.suffix in (".so", ".pyd")]
    answers = json.loads(subprocess.check_output([program, "--describe-binaries", *libraries], cwd=root))
    return {file: facts for file, facts in zip(libraries, answers, strict=True) if facts}


def modules_among(program: str | None, root: Path, files: list[Path]) -> list[Module]:
    libraries = read_libraries(program, root, files)
    # On Windows, a `.py` of the same name may be there only to load a module.
    loaders = {file.with_name(file.name.partition(".")[0] + ".py") for file in files if ".linked." in file.name}
    modules = []
    for file in sorted(set(files) - loaders):
        facts = libraries.get(file, {})
        parts = [*file.parent.parts, file.name.partition(".")[0]]
        is_named_as_module = re.fullmatch(r"\w+(\.py|\.abi3\.so|\.cpython-[\w-]+\.so|[-\w.]*\.pyd)", file.name)
        can_be_imported = parts[-1] != "__main__" and all(part.isidentifier() for part in parts)
        if (is_named_as_module or facts.get("python_modules")) and can_be_imported:
            name = ".".join(parts).removesuffix(".__init__")
            modules.append(Module(name=name, file=root / file, cuda_majors=facts.get("cuda_majors", [])))
    return modules


def problem_of(module: Module, major: int) -> str:
    """Empty when there is none."""
    if others := set(module.cuda_majors) - {major}:
        return f"it was built for CUDA {max(others)}, but lies in the build for CUDA {major}"
    try:
        imported = importlib.import_module(module.name)
    except BaseException as error:
        return "it cannot be imported: " + "".join(traceback.format_exception_only(error)).strip()
    origin = getattr(imported.__spec__, "origin", None)
    if not origin or Path(origin).resolve() != module.file.resolve():
        return f"importing it gives {origin}, not {module.file}"
    for attribute in ("__cuda_major__", "CUDA_MAJOR"):
        if isinstance(value := vars(imported).get(attribute), int) and value != major:
            return f"its {attribute} is {value}, not {major}"
    return ""


def problem_in_own_process(module: Module, major: int) -> str:
    """A crash then names its module, and no module leans on what another imported."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            # What a module prints must not mix with our JSON.
            os.dup2(2, 1)
            signal.alarm(LONGEST_IMPORT_S)
            os.write(answer.fileno(), (ANSWERED + problem_of(module, major)).encode(errors="replace"))
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        answer.seek(0)
        if text := answer.read().decode():
            return text.removeprefix(ANSWERED)
    if status < 0:
        return f"importing it ends the process: {signal.strsignal(-status)}"
    return f"importing it ends the process: status {status}"


def problem_in_new_interpreter(module: Module, request: dict[str, Any]) -> str:
    """For where there is no `fork`, or this interpreter is not the platform's."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer")
        one = {"name": module.name, "file": str(module.file), "cuda_majors": module.cuda_majors, "answer": str(answer)}
        command = [*request.get("interpreter", [sys.executable]), "-B", "-P", __file__]
        command.append(json.dumps({"cuda": request["cuda"], "path": request["path"], "one": one}))
        # Wine's servers would hold a pipe open until they end, and a program that starts just then is ended with them.
        nowhere = subprocess.DEVNULL
        errors = nowhere if "interpreter" in request else subprocess.PIPE
        try:
            done = subprocess.run(
                command, stdin=nowhere, stdout=nowhere, stderr=errors, timeout=LONGEST_IMPORT_S, check=False
            )
        except subprocess.TimeoutExpired:
            return f"importing it takes over {LONGEST_IMPORT_S} s"
        if answer.exists():
            return answer.read_text(encoding="utf-8")
    said = (done.stderr or b"").decode(errors="replace")
    return f"importing it ends the process: status {done.returncode}\n{said}".strip()


def answer_for_one(request: dict[str, Any]) -> None:
    one = request["one"]
    problem = problem_of(Module(one["name"], Path(one["file"]), one["cuda_majors"]), request["cuda"])
    Path(one["answer"]).write_text(problem, encoding="utf-8", errors="replace")


def is_skipped(module: Module, skip: list[str]) -> bool:
    patterns = [pattern for alternatives in skip for pattern in alternatives.split("|")]
    return any(fnmatch.fnmatchcase(module.name, pattern) for pattern in patterns)


def check(request: dict[str, Any]) -> dict[str, Any]:
    modules = modules_among(request.get("program"), *files_to_check(request))
    missing = set(request["expected"]) - {module.name for module in modules}
    problems = dict.fromkeys(missing, "it is not in the build")
    checked = [module for module in modules if not is_skipped(module, request["skip"])]
    can_fork = hasattr(os, "fork") and "interpreter" not in request
    for module in checked:
        problem = (
            problem_in_own_process(module, request["cuda"]) if can_fork else problem_in_new_interpreter(module, request)
        )
        if problem:
            problems[module.name] = problem
    return {"modules": [module.name for module in checked], "problems": problems}


def main(request: dict[str, Any]) -> None:
    sys.path[:0] = request["path"]
    if "one" in request:
        answer_for_one(request)
        return
    # The answer is the last line, whatever the interpreter printed as it started.
    print("\n" + json.dumps(check(request)))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
