"""Reads [project] (PEP 621 and PEP 639) with pyproject-metadata.

That library refuses some tables from which installers take a wheel gladly, such as one with a README.txt or a dash
in an entry point group. Those are put into a form that it accepts.
"""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

from packaging.utils import InvalidName, canonicalize_name
from packaging.version import Version
from pyproject_metadata import ConfigurationError, StandardMetadata
from pyproject_metadata.constants import KNOWN_PROJECT_FIELDS
from request import Mistake
from version import dynamic_version, parse_version

METADATA_VERSION = "2.4"
# The other two need a later metadata version.
KEYS = sorted(KNOWN_PROJECT_FIELDS - {"import-names", "import-namespaces"})
README_TYPES = {".md": "text/markdown", ".rst": "text/x-rst"}


class InstallableMetadata(StandardMetadata):
    def validate(self, *, warn: bool = True) -> None:
        """Leave out the rules on old and new licence keys together, and on a URL label's length: no installer minds."""


def tidied(value: Any) -> Any:
    """Each text in it without space around it, and with no line end but "\\n", which METADATA can indent."""
    if isinstance(value, str):
        return "\n".join(value.strip().splitlines())
    if isinstance(value, list):
        return [tidied(item) for item in value]
    if isinstance(value, dict):
        return {key: tidied(item) for key, item in value.items()}
    return value


def name_and_email(person: Any) -> Any:
    if not isinstance(person, dict):
        return person
    return {key: value for key, value in person.items() if key in ("name", "email")}


class ProjectTable:
    """`written` is the table in its author's words, and `standard` is what the library made of it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        untidied = tomllib.loads(self.read("pyproject.toml")).get("project", {})
        self.written: dict[str, Any] = tidied(untidied)
        if "readme" in untidied:
            # It becomes the body of METADATA, where every space counts.
            self.written["readme"] = untidied["readme"]
        self.check_keys()
        self.check_name()
        version = self.version()
        try:
            self.standard = InstallableMetadata.from_pyproject(
                {"project": self.acceptable_table()}, root, METADATA_VERSION
            )
        except ConfigurationError as error:
            problem = str(error).replace(f'Field "{error.key}"', "it")
            raise self.mistake(str(error.key).removeprefix("project."), problem) from None
        self.standard.version = version
        self.standard.license_files = self.license_files()

    def mistake(self, key: str, problem: str) -> Mistake:
        return Mistake(f"{self.root / 'pyproject.toml'}: project.{key}: {problem}")

    def read(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise Mistake(f"cannot read {self.root / name} as UTF-8: {error}") from None

    def check_keys(self) -> None:
        for key in self.written:
            if key not in KEYS:
                hint = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(key, KEYS, 1))
                raise self.mistake(key, f"unknown key{hint}")

    def check_name(self) -> None:
        try:
            canonicalize_name(str(self.written.get("name", "")), validate=True)
        except InvalidName:
            problem = 'a package needs a name of letters, digits, dots and dashes, as in name = "acme"'
            raise self.mistake("name", problem) from None

    def version(self) -> Version:
        is_stated = "version" in self.written
        if self.written.get("dynamic", []) != ([] if is_stated else ["version"]):
            problem = 'state it, or take it from git tags with dynamic = ["version"]; nothing else can be dynamic'
            raise self.mistake("version", problem)
        if not is_stated:
            return dynamic_version(self.root)
        try:
            return parse_version(str(self.written["version"]))
        except Mistake as problem:
            raise self.mistake("version", str(problem)) from None

    def license_files(self) -> list[Path]:
        patterns = self.written.get("license-files", [])
        if not isinstance(patterns, list):
            raise self.mistake("license-files", 'it must be a list of patterns, as in ["LICENSE*"]')
        found: set[Path] = set()
        for pattern in map(str, patterns):
            stays_inside = pattern and not pattern.startswith("/") and ".." not in pattern
            if not stays_inside or not (matched := {path for path in self.root.glob(pattern) if path.is_file()}):
                raise self.mistake("license-files", f"no file inside the project matches {pattern!r}")
            found |= matched
        return sorted(path.relative_to(self.root) for path in found)

    def text_of(self, table: dict[str, Any]) -> Any:
        """Files are read here, since the library keeps a byte order mark and does not name a file that is no UTF-8."""
        if "file" in table:
            return self.read(str(table["file"]))
        return table.get("text", "")

    def acceptable_table(self) -> dict[str, Any]:
        """A value of the wrong type stays as it is, for the library to name."""
        table = {key: value for key, value in self.written.items() if key != "license-files"}
        readme = table.get("readme")
        if isinstance(readme, str):
            content_type = README_TYPES.get(Path(readme).suffix.lower(), "text/plain")
            table["readme"] = {"text": self.read(readme), "content-type": content_type}
        elif isinstance(readme, dict):
            # The standard takes a description of no stated type for reStructuredText.
            table["readme"] = {"text": self.text_of(readme), "content-type": readme.get("content-type") or "text/x-rst"}
        if isinstance(table.get("license"), dict):
            table["license"] = {"text": tidied(self.text_of(table["license"]))}
        for role in ("authors", "maintainers"):
            if isinstance(table.get(role), list):
                table[role] = [name_and_email(person) for person in table[role]]
        if isinstance(table.get("entry-points"), dict):
            groups = table["entry-points"].items()
            table["entry-points"] = {re.sub(r"\W", "_", group): points for group, points in groups}
        return table
