"""The files of an editable install: a .pth file, and importer.py with this install's settings."""

import hashlib
import importlib.util
import os
import shutil
import tempfile
import uuid
from pathlib import Path

from archives import Member
from metadata import Metadata
from request import Request

# Python runs this line at every start, so it imports nothing until the project is imported.
HOOK = (
    "import sys; sys.meta_path.insert(0, type({importer!a}, (), dict(find_spec=lambda name, path=None, target=None:"
    " __import__({importer!a}).find(name, path) if name.partition('.')[0] in {names!a} else None)))"
)
ENTRY = """

def find(name, path):
    return find_spec(name, path, {settings!a})
"""
PROGRAMS = ("orchestrate", "orchestrate-scan")
# How pip, build and uv name the folders of their isolated environments.
TEMPORARY_ENVIRONMENTS = ("pip-build-env-", "build-env-", "builds-v")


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
    toolkit = Path(request.builds[0].toolkit)
    nvidia = next((folder for folder in (toolkit, toolkit.parent) if folder.name == "nvidia"), None)
    # Wheels that live elsewhere are far too large to copy, and will be found again.
    if nvidia and any(part.startswith(TEMPORARY_ENVIRONMENTS) for part in nvidia.parts):
        needed |= {f"packages/{path.name}": path for path in nvidia.parent.glob("nvidia*")}
    return needed


def identity_of(needed: dict[str, Path]) -> str:
    """Installs with the same programs and the same versions of the packages share one copy."""
    identity = hashlib.sha256(b"".join(needed[f"bin/{name}"].read_bytes() for name in PROGRAMS))
    for name, source in sorted(needed.items()):
        versions = sorted(path.name for path in source.parent.glob(f"{source.name.lower()}-*.dist-info"))
        identity.update(repr((name, versions)).encode())
    return identity.hexdigest()[:16]


def link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def keep_tools(request: Request) -> Path:
    """Copy what rebuilds need out of the build environment, which an installer may be about to delete."""
    needed = needed_by_rebuilds(request)
    folder = Path(request.kept_tools_folder) / identity_of(needed)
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


def editable_contents(request: Request, metadata: Metadata) -> dict[str, Member]:
    project, build = request.project, request.builds[0]
    site, root = Path(build.site), Path(project.root)
    # Tools that ignore import hooks see the last build through a link, one for each install.
    link = root / "build/.orchestrate" / f"editable-{uuid.uuid4().hex[:12]}"
    link.symlink_to(site)
    importer = f"_orchestrate_{metadata.normal_name}"
    # importer.py says what each means.
    settings = {
        "root": project.root,
        "source": str(root / project.source_folder) if project.source_folder else "",
        "package": project.package,
        "cuda": str(build.major),
        "options": request.rebuild_options,
        "tools": str(keep_tools(request)),
        "link": str(link),
    }
    names = sorted({path.name.partition(".")[0] for path in site.iterdir()} - {"__pycache__"})
    code = Path(__file__).with_name("importer.py").read_text() + ENTRY.format(settings=settings)
    return {
        f"{importer}.pth": Member(os.fsencode(f"{link}\n{HOOK.format(importer=importer, names=names)}\n")),
        f"{importer}.py": Member(code.encode()),
    }
