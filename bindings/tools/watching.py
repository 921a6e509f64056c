"""Makes an interpreter's use of files plain to the build, which watches it."""

import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType

# As engine/action.hpp has it.
START_MARK = "start-of-work"
SUFFIXES = (
    importlib.machinery.EXTENSION_SUFFIXES + importlib.machinery.SOURCE_SUFFIXES + importlib.machinery.BYTECODE_SUFFIXES
)


def _is_readable(path: str) -> bool:
    """Opening a source puts its content in the key, even where Python goes on to use its cached bytecode."""
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return os.path.isfile(path)


class ProbingFinder(importlib.machinery.FileFinder):
    """Asks for each file that could be a module.

    Python's own finder lists the folder, so whatever was installed there later would count as a change.
    """

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        stem = os.path.join(self.path, fullname.rpartition(".")[2])
        is_folder = os.path.isdir(stem)
        if is_folder:
            for suffix in SUFFIXES:
                if _is_readable(file := os.path.join(stem, "__init__" + suffix)):
                    return importlib.util.spec_from_file_location(fullname, file, submodule_search_locations=[stem])
        for suffix in SUFFIXES:
            if _is_readable(stem + suffix):
                return importlib.util.spec_from_file_location(fullname, stem + suffix, submodule_search_locations=None)
        if not is_folder:
            return None
        part_of_namespace = importlib.machinery.ModuleSpec(fullname, None)
        part_of_namespace.submodule_search_locations = [stem]
        return part_of_namespace


def _finder_for(folder: str) -> ProbingFinder:
    # One that does not exist yet is asked all the same, so that the build notices when it does.
    if os.path.isfile(folder):
        raise ImportError("not a folder", path=folder)
    return ProbingFinder(folder)


def start_work() -> None:
    """What the interpreter touches from here on is keyed. Its start-up differs in every environment, and is not."""
    usual = importlib.machinery.FileFinder.path_hook()
    places = [i for i, hook in enumerate(sys.path_hooks) if getattr(hook, "__name__", "") == usual.__name__]
    sys.path_hooks.insert(min(places, default=len(sys.path_hooks)), _finder_for)
    sys.path_importer_cache.clear()
    os.path.exists(START_MARK)
