"""Reads [project] (PEP 621 and PEP 639) with pyproject-metadata.

That library refuses some tables from which installers take a wheel gladly, such as one with a README.txt or a dash
in an entry point group. Those are put into a form that it accepts.
"""

import difflib
import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from packaging.utils import InvalidName, canonicalize_name
from packaging.version import Version
from project_values import IMPORT_KEYS, import_name_in, value_problems
from pyproject_metadata import ConfigurationError, StandardMetadata
from pyproject_metadata.constants import KNOWN_PROJECT_FIELDS
from request import Mistake, Project
from version import dynamic_version, parse_version, version_in_file

METADATA_VERSION = "2.4"
# Older tools refuse to upload a version that they do not know, so only a project with import names gets this one.
METADATA_VERSION_WITH_IMPORT_NAMES = "2.5"
KEYS = sorted(KNOWN_PROJECT_FIELDS)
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

    def __init__(self, project: Project) -> None:
        self.project, self.root, self.lines = project, Path(project.root), project.lines
        # What the metadata is made from, as paths from the root.
        self.files_read: list[str] = []
        untidied = tomllib.loads(self.read("pyproject.toml", "")).get("project", {})
        if not isinstance(untidied, dict):
            raise self.mistake("", "it must be a table, written as [project]")
        self.written: dict[str, Any] = tidied(untidied)
        if "readme" in untidied:
            # It becomes the body of METADATA, where every space counts.
            self.written["readme"] = untidied["readme"]
        self.check_keys()
        self.check_name()
        version = self.version()
        metadata_version = METADATA_VERSION
        if self.written.keys() & IMPORT_KEYS:
            metadata_version = METADATA_VERSION_WITH_IMPORT_NAMES
        try:
            self.standard = InstallableMetadata.from_pyproject(
                {"project": self.acceptable_table()}, self.root, metadata_version
            )
        except ConfigurationError as error:
            problem = str(error).replace(f'Field "{error.key}"', "it")
            raise self.mistake(str(error.key).removeprefix("project."), problem) from None
        if wrong := next(value_problems(self.written), None):
            raise self.mistake(wrong.key, wrong.text)
        self.standard.version = version
        self.standard.license_files = self.license_files()
        self.files_read += map(str, self.standard.license_files)

    def mistake(self, key: str, problem: str) -> Mistake:
        """`key` is within [project]. For one that is not written, the line is that of the table around it."""
        key = f"project.{key}".removesuffix(".")
        around = [written for written in self.lines if re.match(re.escape(written) + r"($|[.[])", key.replace('"', ""))]
        line = self.lines.get(max(around, key=len, default=""), 1)
        return Mistake(f"{self.root / 'pyproject.toml'}:{line}: {key}: {problem}")

    def read(self, name: str, key: str) -> str:
        """`key` is the one that names the file."""
        self.files_read.append(os.path.relpath(self.root / name, self.root))
        try:
            return (self.root / name).read_text("utf-8-sig")
        except (OSError, ValueError) as error:
            raise self.mistake(key, f"cannot read {self.root / name} as UTF-8: {error}") from None

    def require_import_names_among(self, files: Collection[str]) -> None:
        """Installers believe `import-names`, so each must be a package or a module of the wheel."""
        for index, entry in enumerate(self.written.get("import-names", [])):
            path = import_name_in(entry).replace(".", "/")
            if not any(name.startswith((f"{path}/", f"{path}.")) for name in files):
                problem = f"the wheel has no {import_name_in(entry)}; move it into the package, or remove it here"
                raise self.mistake(f"import-names[{index}]", problem)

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
        dynamic = self.written.get("dynamic", [])
        if self.project.has_dynamic_dependencies and isinstance(dynamic, list):
            dynamic = [key for key in dynamic if key != "dependencies"]
        if dynamic != ([] if is_stated else ["version"]):
            problem = (
                'state it, or take it from git tags or a file with dynamic = ["version"]; nothing else can be dynamic, '
                "but for dependencies that [tool.orchestrate] adds"
            )
            raise self.mistake("version", problem)
        if file := self.project.version_file:
            if is_stated:
                raise self.mistake("version", f'it comes from {file} too; replace this with dynamic = ["version"]')
            if not (self.root / file).is_file():
                raise Mistake(f"{self.project.version_place}there is no file {file}; give its path from the project")
            return version_in_file(self.project, self.read(file, "dynamic"))
        try:
            if not is_stated:
                return dynamic_version(self.root)
            return parse_version(str(self.written["version"]))
        except Mistake as problem:
            raise self.mistake("version" if is_stated else "dynamic", str(problem)) from None

    def license_files(self) -> list[Path]:
        patterns = self.written.get("license-files", [])
        if not isinstance(patterns, list):
            raise self.mistake("license-files", 'it must be a list of patterns, as in ["LICENSE*"]')
        found: set[Path] = set()
        for pattern in map(str, patterns):
            stays_inside = Path(pattern).parts and not pattern.startswith("/") and ".." not in pattern
            if any("**" in part and part != "**" for part in Path(pattern).parts):
                raise self.mistake("license-files", f"in {pattern!r}, `**` must stand alone between slashes")
            if not stays_inside or not (matched := {path for path in self.root.glob(pattern) if path.is_file()}):
                raise self.mistake("license-files", f"no file inside the project matches {pattern!r}")
            found |= matched
        return sorted(path.relative_to(self.root) for path in found)

    def text_of(self, table: dict[str, Any], key: str) -> Any:
        """Files are read here, since the library keeps a byte order mark and does not name a file that is no UTF-8."""
        if "file" in table:
            return self.read(str(table["file"]), key)
        return table.get("text", "")

    def acceptable_table(self) -> dict[str, Any]:
        """A value of the wrong type stays as it is, for the library to name."""
        table = {key: value for key, value in self.written.items() if key != "license-files"}
        readme = table.get("readme")
        if isinstance(readme, str):
            content_type = README_TYPES.get(Path(readme).suffix.lower(), "text/plain")
            table["readme"] = {"text": self.read(readme, "readme"), "content-type": content_type}
        elif isinstance(readme, dict):
            # The standard takes a description of no stated type for reStructuredText.
            table["readme"] = {
                "text": self.text_of(readme, "readme"),
                "content-type": readme.get("content-type") or "text/x-rst",
            }
        if isinstance(table.get("license"), dict):
            table["license"] = {"text": tidied(self.text_of(table["license"], "license"))}
        for role in ("authors", "maintainers"):
            if isinstance(table.get(role), list):
                table[role] = [name_and_email(person) for person in table[role]]
        if isinstance(table.get("entry-points"), dict):
            groups = table["entry-points"].items()
            table["entry-points"] = {re.sub(r"\W", "_", group): points for group, points in groups}
        return table
