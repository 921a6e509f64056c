"""What an editable install's .pth file calls for each of the project's modules."""

import _thread
import os
import sys
from importlib.machinery import ModuleSpec

from . import settings
from .finder import BuildFinder
from .rebuild import leased_site

_lock = _thread.allocate_lock()
# One build serves the whole process, so that its modules never mix.
_finder: "BuildFinder | None" = None


def find(name: str, path: "list[str] | None") -> "ModuleSpec | None":
    global _finder
    # A Python that the tool itself starts must not start another build.
    if os.environ.get("ORCHESTRATE_IN_BUILD"):
        return None
    with _lock:
        if not _finder:
            site = leased_site(sys.executable)
            sys.path[:] = [site if entry == settings.LINK else entry for entry in sys.path]
            _finder = BuildFinder(site, settings.ROOT)
    return _finder.find_spec(name, path)
