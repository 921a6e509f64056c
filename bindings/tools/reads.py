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
        path = arguments[0] if event == "open" else arguments[1] if event == "import" else None
        if isinstance(path, str):
            self._paths.add(path)

    def paths(self) -> list[str]:
        """Those that exist. One that is reached through the working folder is relative to it."""
        return sorted({path.removeprefix(os.getcwd() + "/") for path in list(self._paths) if os.path.isfile(path)})


def write_depfile(paths: list[str]) -> None:
    escaped = (re.sub(r"(\\*)([ \t])", r"\1\1\\\2", path).replace("#", "\\#").replace("$", "$$") for path in paths)
    with open("reads.d", "wb") as file:
        file.write(os.fsencode("output: " + " ".join(escaped) + "\n"))
