"""Chooses the files of an sdist, and refuses one from which no wheel could be built."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from checkout import Checkout, Standing
from notes import Notes
from private_files import is_environment, private_part
from request import Failure, Request

# The tool's own output, even if someone has committed it.
BUILD_OUTPUT = re.compile(r"build/(cu\d\d/|\.orchestrate/|\.build-cuda-major$|compile_commands\.json$)")
# Any other file in these ships only if it is tracked or the build needs it.
OUTPUT_FOLDERS = ("build/", "dist/", "stand-ins/")
# Links can lead in a circle.
DEEPEST_FOLDER = 32
LINK_REMEDY = "move it inside, or reach it through a link in the project, which ships as a copy"


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in name.split("/"))


def leads_outside(path: str) -> bool:
    """For a path from the project's root, by its spelling."""
    return os.path.normpath(path).partition("/")[0] == ".."


class SdistFiles:
    """Names are paths from the project's root. A link ships as what it leads to."""

    def __init__(self, request: Request, metadata_files: list[str], notes: Notes) -> None:
        self.project, self.notes = request.project, notes
        self.root, self.output = Path(request.project.root), Path(request.output_folder)
        self.checkout = Checkout(self.root)
        self.checkout.ask_git()
        self.bundles = set(self.names_of([str(self.root / name) for name in self.project.bundles]))
        # Without these the build fails, and without the others it gives a wheel that lacks them.
        self.needed = {"pyproject.toml", *self.names_of(request.compiled_files), *metadata_files}
        self.packaged = set(self.names_of(request.packaged_files))
        # Why each file that was considered does not ship.
        self.reasons: dict[str, str] = {}
        self.left_out: set[str] = set()

    def names_of(self, paths: list[str]) -> Iterator[str]:
        return (os.path.relpath(path, self.root) for path in paths if os.path.isfile(path))

    def is_outside(self, name: str) -> bool:
        return not (self.root / name).resolve().is_relative_to(self.root.resolve())

    def files_at(self, name: str) -> Iterator[str]:
        """The file itself, or the visible ones in a folder or behind a link to one."""
        path = self.root / name
        if path.is_file():
            yield name
        if not path.is_dir():
            return
        if name != "." and is_environment(path):
            self.left_out.add(f"{name}/ (an environment)")
        elif path.is_symlink() and self.root.resolve().joinpath(name).parent.is_relative_to(path.resolve()):
            self.left_out.add(f"{name} (a link to a folder above it)")
        elif path.is_symlink() and self.is_outside(name) and not self.checkout.is_chosen(name):
            self.left_out.add(f"{name} (a link that leads outside the project; only what the build needs is taken)")
        elif name in self.checkout.tracked and not path.is_symlink() and not any(path.iterdir()):
            self.left_out.add(f"{name}/ (an empty submodule; run `git submodule update --init`)")
        elif len(Path(name).parts) < DEEPEST_FOLDER:
            for entry in sorted(os.listdir(path)):
                if not entry.startswith(".") and entry != "__pycache__":
                    yield from self.files_at(os.path.normpath(os.path.join(name, entry)))

    def candidates(self) -> set[str]:
        """What git does not ignore, or outside git the visible files; and what the build uses, wherever it hides."""
        listed = self.checkout.tracked | self.checkout.untracked or {"."}
        names = {name for entry in listed if not self.is_unasked_output(f"{entry}/") for name in self.files_at(entry)}
        return names | {name for name in self.needed | self.packaged | self.bundles if not leads_outside(name)}

    def is_unasked_output(self, name: str) -> bool:
        is_in_output_folder = name.startswith(OUTPUT_FOLDERS) and (self.root / name.partition("/")[0]).is_dir()
        return is_in_output_folder and not self.checkout.is_chosen(name.removesuffix("/"))

    def ships(self, name: str) -> bool:
        if BUILD_OUTPUT.match(name) or "__pycache__" in name.split("/"):
            self.reasons[name] = "it is the output of a build; name its source instead"
            return False
        if private := private_part(self.checkout, name):
            self.left_out.add(private)
            self.reasons[name] = f"no sdist holds {private}; keep what the build needs elsewhere"
            return False
        if name in self.bundles:
            return True
        if self.checkout.standing(name) is Standing.IGNORED:
            self.reasons[name] = "git ignores it; add it with `git add --force`"
            return False
        if name in self.needed or name in self.packaged:
            return True
        is_earlier_distribution = name.endswith((".whl", ".tar.gz")) and (self.root / name).parent == self.output
        if is_earlier_distribution or self.is_unasked_output(name):
            return False
        if not self.checkout.is_chosen(name) and (is_hidden(name) or self.is_outside(name)):
            kind = "hidden, or a link that leads outside the project"
            self.left_out.add(f"{name} (it is untracked and {kind}; to ship it, add it to git)")
            return False
        return True

    def problems_with_named_paths(self) -> Iterator[str]:
        for named in self.project.named_paths:
            if leads_outside(named.path):
                yield f"{named.place}: it lies outside the project; {LINK_REMEDY}"
            elif os.path.isabs(named.path):
                self.notes.add(f"{named.place}: the sdist builds only on a machine that has this path")

    def problems_with_needed_files(self) -> Iterator[str]:
        inside = {name for name in self.needed if not leads_outside(name)}
        for name in sorted(inside & self.reasons.keys()):
            yield f"{name}: the build needs it, but {self.reasons[name]}"
        # A file is listed both as the build names it and as its links resolve.
        behind_links = {(self.root / name).resolve() for name in inside}
        # The machine provides the first, and installed projects the second. The rest have been reported already.
        explained = [named.path for named in self.project.named_paths if os.path.isabs(named.path)]
        explained += self.project.dependency_roots
        explained += [named.path for named in self.project.named_paths if leads_outside(named.path)]
        folders = [(self.root / path).resolve() for path in explained]
        for name in sorted(self.needed - inside):
            path = (self.root / name).resolve()
            if path not in behind_links and not any(path.is_relative_to(folder) for folder in folders):
                yield f"{name}: the build needs it, but it lies outside the project; {LINK_REMEDY}"

    def choose(self) -> list[str]:
        shipped = sorted(filter(self.ships, self.candidates()))
        if problems := [*self.problems_with_named_paths(), *self.problems_with_needed_files()]:
            raise Failure("\n  ".join(["no wheel could be built from this sdist, so none was written:", *problems]))
        self.notes.add_list("these are left out of the sdist", self.left_out)
        self.notes.add_list(
            "git ignores these, so a wheel built from the sdist will lack them; to ship one, `git add --force` it",
            (name for name in self.packaged & self.reasons.keys() if not private_part(self.checkout, name)),
        )
        self.notes.add_list(
            "the sdist holds copies of these files, which lie outside the project behind links",
            filter(self.is_outside, shipped),
        )
        self.notes.add_uncommitted("sdist", self.checkout, shipped)
        return shipped
