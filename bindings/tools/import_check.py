"""What a module that uses a framework runs before it starts. The build adds the calls, and the guard holds the text."""

import importlib
import re


def require_release(module: str, source: str, variable: str, first: tuple[int, int], *, allows_later: bool) -> None:
    version = getattr(importlib.import_module(source), variable)
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if release < first or (release > first and not allows_later):
        framework, needed = source.partition(".")[0], f"{first[0]}.{first[1]}{' or later' if allows_later else ''}"
        raise ImportError(
            f"{module} needs {framework} {needed}, but this is {version}; build it again with this {framework}, or "
            "install that one"
        )


def require_major(module: str, source: str, variable: str, major: int) -> None:
    """No requirement of a wheel can say this, since builds for each major have the same name."""
    cuda = getattr(importlib.import_module(source), variable)
    if cuda and int(cuda.partition(".")[0]) != major:
        framework = source.partition(".")[0]
        raise ImportError(
            f"{module} was built for CUDA {major}, but this {framework} for CUDA {cuda}; install builds of both for "
            "one major"
        )
