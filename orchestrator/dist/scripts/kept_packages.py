"""The build requirements that an editable's rebuilds need, and that an installer is about to delete."""

import importlib.metadata
import tomllib
from collections.abc import Iterator
from pathlib import Path

from kept_variables import is_temporary
from line_requirements import parsed
from linked_packages import linked_packages
from packaging.utils import canonicalize_name
from request import Request


def distributions_for(requirements: list[str], seen: set[str]) -> Iterator[importlib.metadata.Distribution]:
    """The installed ones, with all that they require. It adds to `seen`, and passes over the names there."""
    for requirement in parsed(requirements):
        name = canonicalize_name(requirement.name)
        if name in seen or (requirement.marker and not requirement.marker.evaluate({"extra": ""})):
            continue
        seen.add(name)
        for distribution in importlib.metadata.distributions(name=name):
            yield distribution
            yield from distributions_for(distribution.requires or [], seen)
            break


def packages_to_keep(request: Request) -> Iterator[Path]:
    """Their top-level files and folders. What the project runs with is installed beside it, and must not be copied."""
    line = request.lines[0]
    document = tomllib.loads(Path(request.project.root, "pyproject.toml").read_text("utf-8-sig"))
    requirements = line.build_packages + list(map(str, document.get("build-system", {}).get("requires", [])))
    seen = (
        {"cuda-orchestrate"} | {each.name for each in line.frameworks} | {each.name for each in linked_packages(line)}
    )
    for distribution in distributions_for(requirements, seen):
        if is_temporary(str(distribution.locate_file(""))):
            for top in sorted({file.parts[0] for file in distribution.files or []} - {"..", "__pycache__"}):
                yield Path(str(distribution.locate_file(top)))
