"""What git says of a project's files."""

import enum
import os
import subprocess
from pathlib import Path

from request import Failure


class Standing(enum.Enum):
    TRACKED = "tracked"
    UNTRACKED = "untracked"
    IGNORED = "ignored"
    # The project is in no repository, or in one that ignores all of it.
    UNKNOWN = "unknown"


def listed_by_git(root: Path, *options: str) -> set[str]:
    try:
        result = subprocess.run(["git", "ls-files", "-z", *options], cwd=root, capture_output=True)
    except FileNotFoundError:
        raise Failure(f"{root} is in a git repository, but git is not installed; install it") from None
    if result.returncode:
        raise Failure(f"git cannot list the files of {root}:\n{os.fsdecode(result.stderr)}")
    # A repository within this one is listed as its folder, with a slash.
    return {name.removesuffix("/") for name in os.fsdecode(result.stdout).split("\0") if name}


class Checkout:
    """Names are paths from the project's root. Made without a listing, it knows nothing."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.tracked: set[str] = set()
        self.untracked: set[str] = set()

    def ask_git(self) -> None:
        if not any((folder / ".git").exists() for folder in (self.root, *self.root.parents)):
            return
        tracked = listed_by_git(self.root, "--cached", "--recurse-submodules")
        untracked = listed_by_git(self.root, "--others", "--exclude-standard")
        if "pyproject.toml" in tracked | untracked:
            self.tracked, self.untracked = tracked, untracked

    def is_known_to_git(self) -> bool:
        return bool(self.tracked or self.untracked)

    def standing(self, name: str) -> Standing:
        """A file behind a link, or in a repository that git lists as a whole, stands as that does."""
        if not self.is_known_to_git():
            return Standing.UNKNOWN
        for each in map(str, (name, *Path(name).parents)):
            if each in self.tracked:
                return Standing.TRACKED
            if each in self.untracked:
                return Standing.UNTRACKED
        return Standing.IGNORED

    def is_chosen(self, name: str) -> bool:
        """Whether someone has put the file among the sources on purpose: by git, or by way of an sdist."""
        if self.is_known_to_git():
            return self.standing(name) is Standing.TRACKED
        return (self.root / "PKG-INFO").is_file()
