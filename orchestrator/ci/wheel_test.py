"""wheel_test.py PROJECT WHEELS: installs a project's wheels, imports every module, and runs its tests.

It does what `orchestrate ci run wheel-test` does, on a machine that has no orchestrate. `ci run export-test` writes
it, beside imports.py and a request.json with:

    names         the distributions to take from WHEELS, the project's own last
    requirements  what to install after them
    test          the command to run in PROJECT, if there is one
    imports       the request for imports.py
"""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(command: list[str], folder: str | None = None) -> None:
    print(subprocess.list2cmdline(command), flush=True)
    if status := subprocess.run(command, cwd=folder, check=False).returncode:
        sys.exit(f"that command exited with status {status}")


def main(project: str, wheels: str) -> None:
    request = json.loads((HERE / "request.json").read_bytes())
    install = [sys.executable, "-m", "pip", "install", "--quiet"]
    # First the very files, so that no index can answer for them; then what they need.
    run([*install, "--no-index", "--no-deps", "--force-reinstall", "--find-links", wheels, "--", *request["names"]])
    run([*install, "--", *request["requirements"]])

    # With the project's folder on the path, its sources would be imported in place of the wheel.
    os.environ.update(ORCHESTRATE_CUDA=str(request["imports"]["cuda"]), PYTHONSAFEPATH="1")
    answer = subprocess.check_output([sys.executable, HERE / "imports.py", json.dumps(request["imports"])])
    if problems := json.loads(answer.splitlines()[-1])["problems"]:
        lines = (f"\n  {module}: {problem}" for module, problem in problems.items())
        sys.exit(f"the wheel of {request['names'][-1]} is broken:{''.join(lines)}")
    if command := request["test"]:
        run([sys.executable if command[0] in ("python", "python3") else command[0], *command[1:]], project)


if __name__ == "__main__":
    main(*sys.argv[1:])
