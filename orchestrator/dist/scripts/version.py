"""A project's version: as stated, or from git tags."""

import email
import subprocess
from pathlib import Path

from packaging.version import InvalidVersion, Version
from request import Mistake


def parse_version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise Mistake(f"{text!r} is not a version such as 1.2.3 or 1.2rc1") from None


def dynamic_version(root: Path) -> Version:
    """An sdist has it in PKG-INFO. Past a tag it is `<tag>.post<commits>+g<hash>`."""
    if (root / "PKG-INFO").exists():
        return parse_version(email.message_from_bytes((root / "PKG-INFO").read_bytes()).get("Version", ""))
    command = ["git", "describe", "--tags", "--long", "--abbrev=9", "--match=v[0-9]*", "--match=[0-9]*"]
    try:
        described = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise Mistake("the version comes from git tags, but git is not installed; install it") from None
    if described.returncode:
        raise Mistake(
            "the version is dynamic, but git finds no tag such as v1.0; add one, or in a shallow clone run "
            f"`git fetch --tags --unshallow`\n{described.stderr.strip()}"
        )
    tag, distance, commit = described.stdout.strip().rsplit("-", 2)
    tagged = parse_version(tag)
    if distance == "0":
        return tagged
    if tagged.is_postrelease or tagged.is_devrelease:
        # No `.post` can follow those.
        return Version(f"{tagged.public}+{distance}.{commit}")
    return Version(f"{tagged.public}.post{distance}+{commit}")
