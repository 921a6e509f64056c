"""The files of an editable install: a .pth file, and the package `importer` with this install's settings."""

import contextlib
import hashlib
import importlib.util
import os
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

import kept_variables
from archives import Member
from importer.inputs import InputRecord
from kept_packages import packages_to_keep
from metadata import Metadata
from notes import Notes
from omissions import note_code_left_out
from request import Failure, Request

# Python runs this line at every start, so it imports nothing until the project is imported.
HOOK = (
    "import sys; sys.meta_path.insert(0, type({importer!a}, (), dict(find_spec=lambda name, path=None, target=None:"
    " __import__({importer!a} + '.editable').editable.find(name, path)"
    " if name.partition('.')[0] in {names!a} else None)))"
)
LARGE_FILE_BYTES = 1 << 20
# The folders and records of NVIDIA's wheels of libraries.
TOOLKIT_WHEELS = ("nvidia*", "cutensor*", "cuquantum", "custatevec*")
PROGRAMS = ("orchestrate", "orchestrate-scan")


def needed_by_rebuilds(request: Request) -> dict[str, Path]:
    """Each file or folder, by its place in the kept copy."""
    program = Path(request.program)
    needed = {f"bin/{name}": program.with_name(name) for name in PROGRAMS}
    # The tool's own wheel has libclang there.
    if (libraries := program.parent.parent / "lib/orchestrate").is_dir():
        needed["lib/orchestrate"] = libraries
    for name in ("Cython", "cython", "pybind11"):
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            origin = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
            needed[f"packages/{origin.name}"] = origin
    needed |= {f"packages/{path.name}": path for path in packages_to_keep(request)}
    for site in sites_with_toolkit_wheels(request):
        needed |= {f"packages/{path.name}": path for pattern in TOOLKIT_WHEELS for path in site.glob(pattern)}
    return needed


def sites_with_toolkit_wheels(request: Request) -> list[Path]:
    """The temporary folders with wheels that are the toolkit, or that complete it.

    Wheels that live elsewhere are far too large to copy, and will be found again. So are those that came with torch.
    """
    toolkit = Path(request.builds[0].toolkit)
    sites = [folder.parent for folder in (toolkit, toolkit.parent) if folder.name == "nvidia"]
    sites += [site for site in map(Path, sys.path) if not (site / "torch").is_dir()]
    return [site for site in sites if kept_variables.is_temporary(str(site))]


def identity_of(needed: dict[str, Path]) -> str:
    """Installs with the same programs and the same versions of the packages share one copy."""
    identity = hashlib.sha256(b"".join(needed[f"bin/{name}"].read_bytes() for name in PROGRAMS))
    for name, source in sorted(needed.items()):
        versions = sorted(path.name for path in source.parent.glob(f"{source.name.lower()}-*.dist-info"))
        identity.update(repr((name, versions)).encode())
    return identity.hexdigest()[:16]


def link_or_copy(source: str, target: str) -> None:
    # A link stamps the source as changed, so a build that is reading it starts over. Only a large file is worth that.
    if os.path.getsize(source) > LARGE_FILE_BYTES:
        with contextlib.suppress(OSError):
            os.link(source, target)
            return
    shutil.copy2(source, target)


def keep_tools(request: Request) -> Path:
    """Copy what rebuilds need out of the build environment, which an installer may be about to delete."""
    needed = needed_by_rebuilds(request)
    folder = Path(request.kept_tools_folder) / identity_of(needed)
    # Packages that stay in the environment are found there, and their copies never are.
    if ":" in str(folder) and any(kept_variables.is_temporary(str(source)) for source in needed.values()):
        raise Failure(f"{folder} has a ':', which a search path cannot hold; set ORCHESTRATE_TOOLKITS_DIR elsewhere")
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        for name, source in needed.items():
            target = Path(staging, "tools", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, copy_function=link_or_copy)
            else:
                shutil.copy2(source, target)
        try:
            Path(staging, "tools").rename(folder)
        except OSError:
            # Another install may have made the same copy meanwhile.
            if not folder.exists():
                raise
    return folder


def settings_of(request: Request, link: Path) -> str:
    """The assignments that complete importer/settings.py."""
    project = request.project
    settings = {
        "ROOT": project.root,
        "CUDA": str(request.builds[0].major),
        "FOLLOWS_FRAMEWORK": request.follows_framework,
        "OPTIONS": request.rebuild_options,
        "TOOLS": str(keep_tools(request)),
        "LINK": str(link),
        "COMPILER_VARIABLES": kept_variables.compiler_variables(request.manifest_variables),
        "TOOLKIT_VARIABLES": kept_variables.toolkit_variables(),
        "SEARCH_PATHS": kept_variables.search_paths(),
        "DEFAULT_VARIABLES": kept_variables.default_variables(),
    }
    return "".join(f"{name} = {value!a}\n" for name, value in settings.items())


def path_line(link: Path) -> str:
    """Python decodes a .pth file by the locale, and does not start if that fails. So the file is ASCII."""
    if str(link).isascii() and str(link).isprintable():
        # Editors understand only this form.
        return str(link)
    return f"import sys; sys.path.append({str(link)!a})"


def editable_contents(request: Request, metadata: Metadata, notes: Notes) -> dict[str, Member]:
    project, build = request.project, request.builds[0]
    site = Path(build.site)
    note_code_left_out(project, {str(path.relative_to(site)) for path in site.rglob("*.*")}, notes)

    # Tools that ignore import hooks see the last build through a link, one for each install.
    link = Path(project.root, "build/.orchestrate", f"editable-{uuid.uuid4().hex[:12]}")
    link.symlink_to(site)
    record = InputRecord(str(link))
    record.survey(request.program, project.root, str(build.major))
    record.save(build.site)

    importer = f"_orchestrate_{metadata.normal_name}"
    sources = {path.name: path.read_text() for path in Path(__file__).with_name("importer").glob("*.py")}
    del sources["pytest_plugin.py"]
    sources["settings.py"] += "\n" + settings_of(request, link)
    names = sorted({path.name.partition(".")[0] for path in site.iterdir()} - {"__pycache__"})
    files = {f"{importer}/{name}": text for name, text in sources.items()}
    files[f"{importer}.pth"] = f"{path_line(link)}\n{HOOK.format(importer=importer, names=names)}\n"
    return {name: Member(text.encode()) for name, text in files.items()}
