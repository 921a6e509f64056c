"""A project's version: as stated, from a file or from git tags, and with a local label."""

import email
import re
import subprocess
from pathlib import Path

from packaging.version import InvalidVersion, Version
from request import Mistake, Project, Request

# As in `__version__: str = "1.2"`.
ASSIGNED_VERSION = r"""^(?:__version__|VERSION|version) *(?::[^=\n]+)?= *(?:\w+ *= *)?["']([^"'\n]+)["']"""


def parse_version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise Mistake(f"{text!r} is not a version such as 1.2.3 or 1.2rc1") from None


def version_in_file(project: Project, text: str) -> Version:
    """It is the pattern's first group. With no pattern it is assigned in the file, or all that the file holds."""
    place, file = project.version_place, project.version_file
    try:
        pattern = re.compile(project.version_pattern or ASSIGNED_VERSION, re.M)
    except re.error as error:
        raise Mistake(f"{place}`pattern` is no regular expression: {error}") from None
    found = {match[1 if pattern.groups else 0] for match in pattern.finditer(text)}
    if not found and not project.version_pattern and len(text.split()) == 1:
        found = {text.strip()}
    if len(found) != 1:
        amount = f"several versions ({', '.join(sorted(map(str, found)))})" if found else "no version"
        remedy = 'write one line such as __version__ = "1.2" there, or give a `pattern` with one group'
        raise Mistake(f"{place}{file} has {amount}; {remedy}")
    try:
        return parse_version(str(found.pop()))
    except Mistake as problem:
        raise Mistake(f"{place}in {file}, {problem}") from None


def with_local_label(version: Version | None, request: Request) -> Version | None:
    """A wheel of several majors gets each one's label. An sdist has no lines, and so none."""
    labels = dict.fromkeys(line.local_version for line in request.lines if line.local_version)
    if not version or not labels:
        return version
    label = ".".join(labels)
    try:
        return Version(f"{version}{'.' if version.local else '+'}{label}")
    except InvalidVersion:
        remedy = "use letters, digits and dots, {cuda}, and a framework that the project uses, as in {torch}"
        raise Mistake(f"{request.project.version_place}{label!r} is no local version; {remedy}") from None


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
