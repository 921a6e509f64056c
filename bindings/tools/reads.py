"""Tells the build which files a script read."""

import os
import re
import sys


class Reads:
    """From its creation on, notes each file that the interpreter opens or loads."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":  # (path, mode, flags)
            path = arguments[0]
        elif event == "import":  # (module, path, ...), with a path only for a compiled module
            path = arguments[1]
        else:
            return
        if isinstance(path, str):
            self._paths.add(path)

    def paths(self) -> list[str]:
        """Those that exist. One that is reached through the working folder is relative to it."""
        return sorted({path.removeprefix(os.getcwd() + "/") for path in list(self._paths) if os.path.isfile(path)})


def _escape(path: str) -> str:
    """Quote as a compiler does for make: a blank gets a backslash, and those before it are doubled."""
    return re.sub(r"(\\*)([ \t])", r"\1\1\\\2", path).replace("#", "\\#").replace("$", "$$")


def write_depfile(paths: list[str]) -> None:
    """Write reads.d, which the build reads as it does a compiler's `-MD` output."""
    with open("reads.d", "wb") as file:
        file.write(os.fsencode("output: " + " ".join(map(_escape, paths)) + "\n"))
