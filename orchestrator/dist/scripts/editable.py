"""The files of an editable install."""

import hashlib
import importlib.util
import os
import shutil
import tempfile
import uuid
from pathlib import Path

from metadata import Metadata
from request import Member, Request

# Python runs this line at every start, so it imports nothing until the project is imported.
HOOK = (
    "import sys; sys.meta_path.insert(0, type({importer!a}, (), dict(find_spec=lambda name, path=None, target=None:"
    " __import__({importer!a}).find(name, path) if name.partition('.')[0] in {names!a} else None)))"
)
ENTRY = """

def find(name, path):
    return find_spec(name, path, {settings!a})
"""


def link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def keep_tools(request: Request) -> Path:
    """Copy what rebuilds need out of the build environment, which an installer may be about to delete."""
    prefix = Path(request.program).parent.parent
    wanted = {f"bin/{name}": Path(request.program).with_name(name) for name in ("orchestrate", "orchestrate-scan")}
    if (prefix / "lib/orchestrate").is_dir():
        wanted["lib/orchestrate"] = prefix / "lib/orchestrate"
    for name in ("Cython", "cython", "pybind11"):
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            origin = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
            wanted[f"packages/{origin.name}"] = origin
    toolkit = Path(request.builds[0]["toolkit"])
    nvidia = next((folder for folder in (toolkit, toolkit.parent) if folder.name == "nvidia"), None)
    # Wheels that live elsewhere are far too large to copy, and will be found again.
    if nvidia and any(part.startswith(("pip-build-env-", "build-env-", "builds-v")) for part in nvidia.parts):
        wanted |= {f"packages/{path.name}": path for path in nvidia.parent.glob("nvidia*")}

    identity = hashlib.sha256(
        b"".join(wanted[f"bin/{name}"].read_bytes() for name in ("orchestrate", "orchestrate-scan"))
    )
    for name, source in sorted(wanted.items()):
        versions = sorted(path.name for path in source.parent.glob(f"{source.name.lower()}-*.dist-info"))
        identity.update(repr((name, versions)).encode())
    folder = Path(request.keep_in) / identity.hexdigest()[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            for name, source in wanted.items():
                target = Path(staging, "tools", name)
                target.parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir():
                    shutil.copytree(source, target, copy_function=link_or_copy)
                else:
                    shutil.copy2(source, target)
            try:
                Path(staging, "tools").rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder


def editable_contents(request: Request, metadata: Metadata) -> dict[str, Member]:
    site, root = Path(request.builds[0]["site"]), Path(request.root)
    # Tools that ignore import hooks see the last build through a link, one for each install.
    link = root / "build/.orchestrate" / f"editable-{uuid.uuid4().hex[:12]}"
    link.symlink_to(site)
    importer = f"_orchestrate_{metadata.stem.partition('-')[0]}"
    settings = {
        "root": request.root,
        "source": str(root / request.source_folder) if request.source_folder else "",
        "package": request.package,
        "cuda": str(request.builds[0]["cuda"]),
        "options": request.build_options,
        "tools": str(keep_tools(request)),
        "link": str(link),
    }
    names = sorted({path.name.partition(".")[0] for path in site.iterdir()} - {"__pycache__"})
    code = Path(__file__).with_name("importer.py").read_text() + ENTRY.format(settings=settings)
    return {
        f"{importer}.pth": Member(os.fsencode(f"{link}\n{HOOK.format(importer=importer, names=names)}\n")),
        f"{importer}.py": Member(code.encode()),
    }
