"""The files that describe a distribution: METADATA, entry_points.txt and the licences."""

import dataclasses
import email.utils
from collections.abc import Iterator

from line_requirements import requirements_of_line
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from project_table import ProjectTable
from request import Request
from version import with_local_label


def address_of(person: dict[str, str]) -> str:
    name = person.get("name", "")
    if name.isascii():
        return email.utils.formataddr((name, person["email"]))
    # formataddr would encode a name with accents for mail; only its quoting is wanted.
    return f'"{email.utils.quote(name)}" <{person["email"]}>'


def for_extra(requirement: str, extra: str) -> str:
    parsed, condition = Requirement(requirement), f'extra == "{extra}"'
    if not parsed.marker:
        return f"{requirement} ; {condition}"
    # A URL may hold semicolons of its own.
    url_end = requirement.index(parsed.url) + len(parsed.url) if parsed.url else 0
    semicolon = requirement.index(";", url_end)
    return f"{requirement[:semicolon].strip()} ; ({requirement[semicolon + 1 :].strip()}) and {condition}"


class Metadata:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.table = ProjectTable(request.project)
        name = self.table.standard.name + request.name_suffix
        version = with_local_label(self.table.standard.version, request)
        self.standard = dataclasses.replace(self.table.standard, name=name, version=version)
        # As in the names of a wheel, an sdist and .dist-info.
        self.normal_name = canonicalize_name(name).replace("-", "_")
        self.stem = f"{self.normal_name}-{self.standard.version}"

    def of_this_line(self, requirement: str, key: str) -> str:
        """A project of the same repository takes the suffix too."""
        try:
            name = Requirement(requirement).name
        except InvalidRequirement as error:
            raise self.table.mistake(key, f"{requirement!r} is no requirement: {error}") from None
        if canonicalize_name(name) in map(canonicalize_name, self.request.project.siblings):
            return requirement.replace(name, name + self.request.name_suffix, 1)
        return requirement

    def requirement_fields(self) -> Iterator[tuple[str, str]]:
        """Requirements keep their author's spelling, which the library would change."""
        always = list(self.table.written.get("dependencies", []))
        optional = self.table.written.get("optional-dependencies", {})
        extras: dict[str, list[str]] = {canonicalize_name(extra): list(needs) for extra, needs in optional.items()}
        for extra, needs in self.request.project.extras.items():
            extras.setdefault(extra, []).extend(needs)

        by_line = {f"cu{line.major}": requirements_of_line(line, always) for line in self.request.lines}
        for extra, needs in by_line.items():
            for requirement in needs:
                # A wheel of several majors needs what they all do. The rest goes with each one's extra.
                is_shared = all(requirement in others for others in by_line.values())
                (always if is_shared else extras[extra]).append(requirement)
            if self.request.name_suffix:
                always += extras[extra]

        for requirement in dict.fromkeys(always):
            yield "Requires-Dist", self.of_this_line(requirement, "dependencies")
        for extra, needs in sorted(extras.items()):
            yield "Provides-Extra", extra
            for requirement in needs:
                yield "Requires-Dist", for_extra(self.of_this_line(requirement, "optional-dependencies"), extra)
        if self.request.verb == "sdist" and self.request.project.has_dynamic_dependencies:
            yield "Dynamic", "Requires-Dist"

    def text(self) -> bytes:
        message = dataclasses.replace(self.standard, dependencies=[], optional_dependencies={}).as_rfc822()
        # The library would call someone who gave only an address "Unknown".
        for field, key in {"Author-email": "authors", "Maintainer-email": "maintainers"}.items():
            if field in message:
                addresses = [address_of(person) for person in self.table.written[key] if person.get("email")]
                message.replace_header(field, ", ".join(addresses))
        for field, value in self.requirement_fields():
            message[field] = value
        return message.as_bytes()

    def entry_points(self) -> bytes:
        groups = {"console_scripts": self.standard.scripts, "gui_scripts": self.standard.gui_scripts}
        others = self.table.written.get("entry-points", {})
        if groups.keys() & others.keys():
            raise self.table.mistake("entry-points", "scripts belong in [project.scripts] and [project.gui-scripts]")
        sections = (
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in (groups | others).items()
            if points
        )
        return "\n".join(sections).encode()

    def dist_info(self) -> dict[str, bytes]:
        """The files of .dist-info that do not depend on the build."""
        files = {"METADATA": self.text()}
        if entry_points := self.entry_points():
            files["entry_points.txt"] = entry_points
        for path in self.standard.license_files or []:
            files[f"licenses/{path}"] = (self.table.root / path).read_bytes()
        return files
