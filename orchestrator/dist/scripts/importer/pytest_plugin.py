"""Makes pytest use the build under `orchestrate run`.

pytest puts the folder above a test's package first on sys.path. For tests inside the project's package, or beside a
conftest.py at the root, that is the folder of the bare sources, which have no compiled module.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from .finder import BuildFinder


class _ProjectFinder(BuildFinder):
    """Answers for one project's names alone."""

    def __init__(self, site: Path, root: str) -> None:
        super().__init__(str(site), root)
        self._names = {path.name.partition(".")[0] for path in site.iterdir()}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        return super().find_spec(name, path, target)


def _may_collect_from(site: Path, config: Any) -> bool:
    if getattr(config.known_args_namespace, "doctestmodules", False):
        return True
    return any(any(site.rglob(pattern)) for pattern in ["conftest.py", *config.getini("python_files")])


def pytest_load_initial_conftests(early_config: Any) -> None:
    for site in map(Path, os.environ.get("ORCHESTRATE_RUN_SITES", "").split(os.pathsep)):
        if str(site) not in sys.path or not site.is_absolute():
            continue
        # Unless pytest needs the originals, modules come from the build, as they do for every other command.
        # A site is <root>/build/cu<major>/<key>/site.
        root = str(site.parents[3]) if _may_collect_from(site, early_config) else ""
        # After pytest's own finder, which rewrites assertions.
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _ProjectFinder(site, root))
