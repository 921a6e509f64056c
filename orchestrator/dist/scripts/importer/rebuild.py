"""Chooses the build that an editable install imports, brings it up to date, and leases it."""

import fcntl
import os

from . import settings
from .inputs import InputRecord
from .tool import run_tool

_PROGRAM = os.path.join(settings.TOOLS, "bin/orchestrate")
_MOST_ATTEMPTS = 20


def _lease(site: str) -> bool:
    """Keep `clean`, `gc` and later builds from removing a build while this process lives. False if it is gone."""
    marker = os.path.join(os.path.dirname(site), ".orchestrate-build")
    try:
        held = os.open(marker, os.O_RDONLY)
    except FileNotFoundError:
        return False
    # This waits for a removal that is under way, after which the file is no longer the marker.
    fcntl.flock(held, fcntl.LOCK_SH)
    try:
        is_whole = os.path.samestat(os.fstat(held), os.stat(marker))
    except FileNotFoundError:
        is_whole = False
    if not is_whole:
        os.close(held)
    return is_whole


def _major_of(site: str) -> str:
    """A site is build/cu<major>/<key>/site."""
    return site.split("/")[-3].removeprefix("cu")


def _environment(major: str) -> "dict[str, str]":
    """This process's variables, with those of the install laid over them."""
    environment = settings.DEFAULT_VARIABLES | dict(os.environ)
    kept = dict(settings.COMPILER_VARIABLES)
    if major == settings.CUDA:
        kept |= settings.TOOLKIT_VARIABLES
    for name, installed in settings.SEARCH_PATHS.items():
        folders = [*installed.split(":"), *environment.get(name, "").split(":")]
        kept[name] = ":".join(dict.fromkeys(filter(None, folders)))
    environment |= kept
    for name, value in kept.items():
        if not value:
            del environment[name]
    return environment | {"ORCHESTRATE_PACKAGES": os.path.join(settings.TOOLS, "packages")}


def _build(major: str, python: str) -> str:
    command = [_PROGRAM, "build", "-q", "-C", settings.ROOT, "--python", python, *settings.OPTIONS]
    if not settings.FOLLOWS_FRAMEWORK or os.environ.get("ORCHESTRATE_CUDA"):
        command += ["--cuda", major]
    # The tool's own lease ends with it, so a `clean` may come before ours.
    for _ in range(_MOST_ATTEMPTS):
        site = os.fsdecode(run_tool(command, _environment(major)).removesuffix(b"\n"))
        if _lease(site):
            return site
    raise ImportError("each build is removed at once; stop whatever runs `orchestrate clean` there")


def _rebuilt_site(major: str, python: str) -> str:
    record = InputRecord(settings.LINK)
    touched = record.touched_paths()
    needs_survey = record.major != major or not record.take_in_python_edits(touched)
    if needs_survey:
        record.survey(_PROGRAM, settings.ROOT, major)
    try:
        site = _build(major, python)
    except ImportError as error:
        raise ImportError(f"building {settings.ROOT} failed:\n{error}") from None
    os.makedirs(os.path.dirname(settings.LINK), exist_ok=True)
    if needs_survey or touched or record.site != site:
        record.save(site)
    if os.path.realpath(site) != os.path.realpath(settings.LINK):
        partial = f"{settings.LINK}.{os.urandom(6).hex()}"
        os.symlink(site, partial)
        os.replace(partial, settings.LINK)
    return site


def _obstacle_to_building() -> str:
    """Why this user cannot rebuild, or "" if they can."""
    folder = os.path.dirname(settings.LINK)
    while not os.path.exists(folder) and folder != settings.ROOT:
        folder = os.path.dirname(folder)
    if os.path.exists(folder) and not os.access(folder, os.W_OK, effective_ids=True):
        return f"this user cannot write to {folder}"
    try:
        os.stat(_PROGRAM)
    except PermissionError:
        return f"this user cannot run {_PROGRAM}"
    except OSError:
        # Running it names the cause.
        pass
    return ""


def _unchanged_site(major: str, obstacle: str) -> str:
    record = InputRecord(settings.LINK)
    if record.major != major or not _lease(record.site):
        reason = f"its last build is gone or is not for CUDA {major}"
    elif changed := record.changed_paths():
        # A file says more than the folder that it has appeared in.
        reason = f"{max(changed, key=len)} has changed since its last build, or cannot be read"
    else:
        return record.site
    raise ImportError(
        f"{settings.ROOT} must be rebuilt, since {reason}; but {obstacle}. Import it once as the user who installed "
        "it, or set ORCHESTRATE_REBUILD=0 to use the last build as it is"
    )


def _last_site(asked_major: str) -> str:
    site = os.path.realpath(settings.LINK)
    if not os.path.isdir(site) or asked_major not in ("", _major_of(site)) or not _lease(site):
        raise ImportError(f"{settings.ROOT} has no such build, and ORCHESTRATE_REBUILD=0; import it once without that")
    return site


def leased_site(python: str) -> str:
    asked_major = os.environ.get("ORCHESTRATE_CUDA", "")
    # `orchestrate run` has made a build with options and variables of its own, and that is the one meant.
    for site in os.environ.get("ORCHESTRATE_RUN_SITES", "").split(":"):
        if site.rsplit("/", 4)[0] == settings.ROOT and _major_of(site) == asked_major and _lease(site):
            return site
    if os.environ.get("ORCHESTRATE_REBUILD") == "0":
        return _last_site(asked_major)
    major = asked_major or settings.CUDA
    if obstacle := _obstacle_to_building():
        return _unchanged_site(major, obstacle)
    return _rebuilt_site(major, python)
