"""The [project] table (PEP 621 and PEP 639) as core metadata."""

import difflib
import re
import tomllib
from email.utils import formataddr
from pathlib import Path
from typing import Any

from request import Mistake, Request
from version import dynamic_version, normalized

# Each key with the types that it may have.
KEYS: dict[str, Any] = {
    **dict.fromkeys(["name", "version", "description", "requires-python"], str),
    **dict.fromkeys(["readme", "license"], str | dict),
    **dict.fromkeys(
        ["license-files", "authors", "maintainers", "keywords", "classifiers", "dependencies", "dynamic"], list
    ),
    **dict.fromkeys(["urls", "scripts", "gui-scripts", "entry-points", "optional-dependencies"], dict),
}
README_TYPES = {".md": "text/markdown", ".rst": "text/x-rst"}


def for_extra(requirement: str, extra: str) -> str:
    # In a URL, only a semicolon after a space starts the marker.
    name, _, marker = requirement.partition(" ;" if "@" in requirement else ";")
    return f"{name.strip()} ; " + (f"({marker.strip()}) and " if marker else "") + f'extra == "{extra}"'


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Metadata:
    def __init__(self, request: Request) -> None:
        self.root = Path(request.root)
        self.extras = request.extras
        self.suffixes = {canonical(name): request.name_suffix for name in request.siblings}
        self.project: dict[str, Any] = tomllib.loads(self.read("pyproject.toml")).get("project", {})
        self.check()
        self.name: str = self.project["name"] + request.name_suffix
        self.version = normalized(self.project["version"]) if "version" in self.project else dynamic_version(self.root)
        self.stem = f"{canonical(self.name).replace('-', '_')}-{self.version}"

    def fail(self, key: str, problem: str) -> Mistake:
        return Mistake(f"{self.root / 'pyproject.toml'}: project.{key}: {problem}")

    def check(self) -> None:
        for key, value in self.project.items():
            if key not in KEYS:
                raise self.fail(
                    key,
                    "unknown key"
                    + "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(key, KEYS, 1)),
                )
            if not isinstance(value, KEYS[key]):
                raise self.fail(key, f"a {type(value).__name__} is not what PEP 621 allows here")
        if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", self.project.get("name", ""), re.ASCII):
            raise self.fail("name", 'a package needs a name of letters, digits, dots and dashes, as in name = "acme"')
        if set(self.project.get("dynamic", [])) != {"version"} - self.project.keys():
            raise self.fail(
                "version", 'state it, or take it from git tags with dynamic = ["version"]; nothing else can be dynamic'
            )

    def read(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise Mistake(f"cannot read {self.root / name} as UTF-8: {error}") from None

    def text_of(self, table: dict[str, str]) -> str:
        return self.read(table["file"]) if "file" in table else table.get("text", "")

    def license_files(self) -> list[str]:
        found: set[Path] = set()
        for pattern in self.project.get("license-files", []):
            matched = (
                {path for path in self.root.glob(pattern) if path.is_file()}
                if re.fullmatch(r"(?!/)(?!.*\.\.).+", pattern)
                else set()
            )
            if not matched:
                raise self.fail("license-files", f"no file inside the project matches {pattern!r}")
            found |= matched
        return sorted(str(path.relative_to(self.root)) for path in found)

    def of_this_line(self, requirement: str) -> str:
        return re.sub(r"^[\w.-]+", lambda name: name[0] + self.suffixes.get(canonical(name[0]), ""), requirement)

    def fields(self) -> list[tuple[str, str]]:
        get = self.project.get
        fields = [
            ("Metadata-Version", "2.4"),
            ("Name", self.name),
            ("Version", self.version),
            ("Summary", get("description", "")),
        ]
        fields += [("Keywords", ",".join(get("keywords", []))), ("Requires-Python", get("requires-python", ""))]
        for role in ("Author", "Maintainer"):
            people = get(f"{role.lower()}s", [])
            # formataddr would encode a name with accents for mail; only its quoting is wanted.
            addresses = (
                formataddr((name, person["email"]))
                if (name := person.get("name", "")).isascii()
                else f'"{name}" <{person["email"]}>'
                for person in people
                if "email" in person
            )
            fields += [
                (role, ", ".join(person["name"] for person in people if "email" not in person)),
                (f"{role}-email", ", ".join(addresses)),
            ]
        license_ = get("license", "")
        fields += [
            ("License-Expression", license_) if isinstance(license_, str) else ("License", self.text_of(license_))
        ]
        fields += [("License-File", name) for name in self.license_files()]
        fields += [("Classifier", classifier) for classifier in get("classifiers", [])]
        fields += [("Project-URL", f"{label}, {url}") for label, url in get("urls", {}).items()]
        fields += [("Requires-Dist", self.of_this_line(need)) for need in get("dependencies", [])]
        stated = {canonical(extra): needs for extra, needs in get("optional-dependencies", {}).items()}
        for extra in sorted(stated.keys() | self.extras.keys()):
            fields += [("Provides-Extra", extra)]
            fields += [
                ("Requires-Dist", for_extra(self.of_this_line(need), extra))
                for need in stated.get(extra, []) + self.extras.get(extra, [])
            ]
        return fields

    def text(self) -> bytes:
        readme = self.project.get("readme", {})
        if isinstance(readme, str):
            readme = {"file": readme, "content-type": README_TYPES.get(Path(readme).suffix.lower(), "text/plain")}
        fields = [*self.fields(), ("Description-Content-Type", readme.get("content-type", ""))]
        # Indenting keeps a value's later lines from becoming fields.
        lines = (
            f"{name}: " + "\n        ".join(value.strip().splitlines()) + "\n"
            for name, value in fields
            if value.strip()
        )
        return ("".join(lines) + "\n" + self.text_of(readme)).encode()

    def entry_points(self) -> bytes:
        groups = {"console_scripts": self.project.get("scripts"), "gui_scripts": self.project.get("gui-scripts")}
        if groups.keys() & self.project.get("entry-points", {}).keys():
            raise self.fail("entry-points", "scripts belong in [project.scripts] and [project.gui-scripts]")
        groups |= self.project.get("entry-points", {})
        sections = (
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in groups.items()
            if points
        )
        return "\n".join(sections).encode()

    def dist_info(self) -> dict[str, bytes]:
        """The files of .dist-info that do not depend on the build."""
        files = {"METADATA": self.text(), "entry_points.txt": self.entry_points()}
        files = {name: data for name, data in files.items() if data}
        return files | {f"licenses/{name}": (self.root / name).read_bytes() for name in self.license_files()}
