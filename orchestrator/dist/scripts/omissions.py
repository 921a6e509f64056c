"""Keeps environments and secrets out of a wheel, and names the Python code that a wheel lacks."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from archives import Member
from checkout import Checkout
from notes import Notes
from private_files import is_environment, matches_any, private_part
from request import Failure, Project

# What projects keep beside their package with no thought of shipping it.
NOT_FOR_WHEELS = """
    test tests testing test_* *_test conftest doc docs example examples demo demos sample samples bench benchmark
    benchmarks script scripts tools ci build dist setup noxfile toxfile tasks fabfile manage __pycache__
"""


def python_files(root: Path, entry: Path) -> Iterator[str]:
    """Those at or under `entry`, as paths from `root`."""
    if entry.is_file() and entry.suffix == ".py":
        yield str(entry.relative_to(root))
    for folder, subfolders, files in os.walk(entry):
        subfolders[:] = [name for name in subfolders if name.isidentifier() and not is_environment(Path(folder, name))]
        yield from (os.path.relpath(Path(folder, name), root) for name in files if name.endswith(".py"))


def is_importable(entry: Path) -> bool:
    name = entry.name.removesuffix(".py")
    return name.isidentifier() and not matches_any(name, NOT_FOR_WHEELS) and not is_environment(entry)


def code_left_out(project: Project, shipped: Collection[str]) -> Iterator[str]:
    """Top-level packages and modules beside the project's own, as paths from its root."""
    root = Path(project.root)
    own = [root / folder / name for name, folder in project.packages.items()]
    shipped_tops = {name.partition("/")[0] for name in shipped}
    folders = [root / "src"]
    # With the package in `src`, the Python files at the root are the project's own tools.
    if "src" not in project.packages.values():
        folders.append(root)
    for folder in filter(Path.is_dir, folders):
        for entry in filter(is_importable, folder.iterdir()):
            if entry in (*own, root / "src") or (entry / "pyproject.toml").exists():
                continue
            # At the root, a folder that merely holds a script is no package.
            is_package = folder != root or entry.name in shipped_tops or any(entry.glob("__init__.py"))
            is_package = is_package or any(entry.glob("*/__init__.py"))
            if (entry.is_file() or is_package) and any(name not in shipped for name in python_files(folder, entry)):
                yield str(entry.relative_to(root))


def note_code_left_out(project: Project, shipped: Collection[str], notes: Notes) -> None:
    if project.lists_packages:
        return
    own, folder = next(iter(project.packages.items()), (project.package.partition(".")[0], "src"))
    installed = f"only the package {', '.join(project.packages) or own} is" if own else "no Python package is"
    moving = f"move it into {os.path.normpath(os.path.join(folder, own))}, " if own else ""
    notes.add_list(
        f"{installed} installed, so the Python files of these are left out; to ship one, list it with the others in "
        f"`packages` of [tool.orchestrate.files], {moving}or make it a project of its own",
        code_left_out(project, shipped),
    )


def require_storable_names(names: Collection[str]) -> None:
    for name in names:
        # Bytes that are no UTF-8 arrive here as surrogates.
        if any("\ud800" <= letter <= "\udfff" for letter in name):
            raise Failure(f"the name {os.fsencode(name)!r} is not UTF-8, which a wheel requires; rename the file")
        if len(f"{name}.".splitlines()) > 1:
            raise Failure(f"the name {name!r} has a line break, which installers cannot read; rename the file")


class WheelFilter:
    """Decides on the files that a build has copied from the project."""

    def __init__(self, project: Project, notes: Notes) -> None:
        self.project, self.notes = project, notes
        self.checkout = Checkout(Path(project.root))
        try:
            self.checkout.ask_git()
        except Failure as failure:
            # A wheel needs no git, and containers often have a checkout without it.
            notes.add(f"untracked files in the wheel cannot be named: {failure}")
        self.private: set[str] = set()
        self.copied: set[str] = set()

    def shippable(self, files: dict[str, Member]) -> dict[str, Member]:
        kept = {}
        for name, member in files.items():
            folder = self.project.packages.get(name.partition("/")[0], "")
            source = os.path.normpath(os.path.join(folder, name))
            if folder and (self.checkout.root / source).is_file():
                if private := private_part(self.checkout, source):
                    self.private.add(private)
                    continue
                self.copied.add(source)
            kept[name] = member
        require_storable_names(kept)
        return kept

    def report(self) -> None:
        self.notes.add_list("these are left out of the wheel", self.private)
        self.notes.add_uncommitted("wheel", self.checkout, sorted(self.copied))
