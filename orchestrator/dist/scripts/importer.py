"""Imports an editable project from an up-to-date build. Installed by orchestrate.

It imports little, since every import of the project pays for it. The install appends a `find` function that
passes its settings:

    root     the project's folder
    source   the folder of its Python sources, or "" when it has none
    package  the generated package
    cuda     the major that it was installed for
    options  more arguments for `orchestrate build`
    tools    the kept copy of the tool and of the packages that rebuilds need
    link     this install's link to its last build
"""

import _thread
import fcntl
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_lock = _thread.allocate_lock()
# One build serves the whole process, so that its modules never mix.
_site = ""


def _build(settings: "dict[str, Any]") -> str:
    """Run the tool and return the site that it prints. `subprocess` would take longer to import than that takes."""
    major = os.environ.get("ORCHESTRATE_CUDA") or settings["cuda"]
    program = os.path.join(settings["tools"], "bin/orchestrate")
    command = [
        program,
        "build",
        "-q",
        "-C",
        settings["root"],
        "--cuda",
        major,
        "--python",
        sys.executable,
        *settings["options"],
    ]
    environment = os.environ | {"ORCHESTRATE_PACKAGES": os.path.join(settings["tools"], "packages")}
    (out_read, out_write), (err_read, err_write) = os.pipe(), os.pipe()
    with open(out_read, "rb") as out, open(err_read, "rb") as err:
        try:
            streams = [(os.POSIX_SPAWN_DUP2, out_write, 1), (os.POSIX_SPAWN_DUP2, err_write, 2)]
            child = os.posix_spawn(program, command, environment, file_actions=streams)
        except OSError as error:
            raise ImportError(f"cannot run {program} ({error}); install {settings['root']} again") from None
        finally:
            os.close(out_write)
            os.close(err_write)
        # Only the messages can outgrow a pipe, so they are read first.
        messages, site = err.read(), out.readline()
    if os.waitpid(child, 0)[1]:
        raise ImportError(f"building {settings['root']} failed:\n{messages.decode(errors='replace')}")
    return os.fsdecode(site.removesuffix(b"\n"))


def _current_site(settings: "dict[str, Any]") -> str:
    link: str = settings["link"]
    last = os.path.realpath(link)
    if os.environ.get("ORCHESTRATE_REBUILD") == "0":
        major = os.environ.get("ORCHESTRATE_CUDA")
        # A site is build/cu<major>/<key>/site.
        if not os.path.isdir(last) or (major and last.split("/")[-3] != f"cu{major}"):
            raise ImportError(
                f"{settings['root']} has no such build, and ORCHESTRATE_REBUILD=0; import it once without that"
            )
        return last
    site = _build(settings)
    if os.path.realpath(site) != last:
        os.symlink(site, f"{link}.{os.getpid()}")
        os.replace(f"{link}.{os.getpid()}", link)
    return site


def _pin_site(settings: "dict[str, Any]") -> None:
    global _site
    with _lock:
        if not _site:
            site = _current_site(settings)
            # The lease keeps `gc` and later builds from removing this one.
            fcntl.flock(os.open(os.path.join(site, "../.orchestrate-build"), os.O_RDONLY), fcntl.LOCK_SH)
            _site = site
            sys.path[:] = [site if entry == settings["link"] else entry for entry in sys.path]


def _namespace_spec(name: str, folders: "list[str]") -> "ModuleSpec | None":
    """Other distributions may share a namespace. If one has a real package of that name, it goes first."""
    found = PathFinder.find_spec(name, folders)
    if not found or found.origin:
        return None
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = list(found.submodule_search_locations or [])
    return spec


def find_spec(name: str, path: "list[str] | None", settings: "dict[str, Any]") -> "ModuleSpec | None":
    # A Python that the tool itself starts must not start another build.
    if os.environ.get("ORCHESTRATE_IN_BUILD"):
        return None
    _pin_site(settings)

    *parents, last = name.split(".")
    built_folder = os.path.join(_site, *parents)
    spec = PathFinder.find_spec(name, [built_folder])
    if spec and not spec.origin:
        spec = _namespace_spec(name, [built_folder, *(sys.path if path is None else path)])
    if not spec:
        return None
    if settings["source"] and spec.origin and spec.origin.endswith(".py") and name != settings["package"]:
        # Python modules run from their sources, so that debuggers and tracebacks show those.
        original = os.path.join(settings["source"], os.path.relpath(spec.origin, _site))
        if os.path.exists(original):
            spec.origin, spec.loader = original, SourceFileLoader(name, original)
    if spec.submodule_search_locations is not None:
        source_folder = os.path.join(settings["source"] or _site, *parents, last)
        if os.path.isdir(source_folder):
            spec.submodule_search_locations.append(source_folder)
    return spec
