"""The checks on values of [project] that pyproject-metadata leaves out."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from packaging.utils import InvalidName, canonicalize_name

IMPORT_KEYS = ("import-names", "import-namespaces")


@dataclass
class Problem:
    # Within [project], as in "scripts.tool".
    key: str
    text: str


def is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def import_name_in(entry: str) -> str:
    """An entry may end in "; private"."""
    return entry.partition(";")[0].strip()


def license_problems(table: dict[str, Any]) -> Iterator[Problem]:
    if isinstance(expression := table.get("license"), str):
        try:
            canonicalize_license_expression(expression)
        except InvalidLicenseExpression:
            remedy = 'write one such as "Apache-2.0", or for a licence of your own "LicenseRef-Name"'
            yield Problem(key="license", text=f"{expression!r} is no SPDX licence expression; {remedy}")


def text_table_problems(table: dict[str, Any]) -> Iterator[Problem]:
    for key in ("readme", "license"):
        if isinstance(table.get(key), dict) and len(table[key].keys() & {"file", "text"}) != 1:
            yield Problem(key=key, text='as a table it needs either `file` or `text`, as in { file = "NAME" }')


def people_problems(table: dict[str, Any]) -> Iterator[Problem]:
    for role in ("authors", "maintainers"):
        for index, person in enumerate(table.get(role, [])):
            address = person.get("email", "")
            if not (address.isascii() and address.isprintable()):
                yield Problem(key=f"{role}[{index}].email", text=f"{address!r} is no address; write it in ASCII")


def extra_problems(table: dict[str, Any]) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    for extra in table.get("optional-dependencies", {}):
        key = f"optional-dependencies.{extra}"
        try:
            if (first := seen.setdefault(canonicalize_name(extra, validate=True), extra)) != extra:
                yield Problem(key=key, text=f"installers take it for the extra {first!r}; merge the two")
        except InvalidName:
            yield Problem(key=key, text="an extra needs a name of letters, digits, dots and dashes")


def entry_point_problems(table: dict[str, Any]) -> Iterator[Problem]:
    groups = {key: table.get(key, {}) for key in ("scripts", "gui-scripts")}
    groups |= {f"entry-points.{group}": points for group, points in table.get("entry-points", {}).items()}
    for group, points in groups.items():
        is_script = group.endswith("scripts") and "." not in group
        if re.search(r"[][\n]", group):
            yield Problem(key=group, text="a group's name cannot hold a bracket or a line break")
        for name, target in points.items():
            key = f"{group}.{name}"
            if not re.fullmatch(r"[^\s=[#;]([^=\n]*[^\s=])?", name) or (is_script and "/" in name):
                yield Problem(key=key, text="installers cannot use this name; keep to letters, digits, dots and dashes")
            parts = re.fullmatch(r"([\w.]+) *(?:: *([\w.]+))? *(?:\[[^]\n]*\])?", target)
            if not parts or (is_script and not parts[2]):
                yield Problem(key=key, text=f'{target!r} names no object; write it as in "acme.tool:main"')


def import_name_problems(table: dict[str, Any]) -> Iterator[Problem]:
    names = {key: [import_name_in(entry) for entry in table.get(key, [])] for key in IMPORT_KEYS}
    for list_key in IMPORT_KEYS:
        for index, entry in enumerate(table.get(list_key, [])):
            key, name = f"{list_key}[{index}]", import_name_in(entry)
            parent = name.rpartition(".")[0]
            if not is_dotted_name(name) or (";" in entry and entry.partition(";")[2].strip() != "private"):
                yield Problem(key=key, text=f'{entry!r} is no name such as "acme.core" or "_acme; private"')
            elif all(name in listed for listed in names.values()):
                yield Problem(key=key, text=f"{name} is in both import-names and import-namespaces; keep one")
            elif parent and not any(parent in listed for listed in names.values()):
                yield Problem(key=key, text=f"its parent {parent} is not listed; add that to import-namespaces")


def value_problems(table: dict[str, Any]) -> Iterator[Problem]:
    """For a table whose values have the right types."""
    yield from license_problems(table)
    yield from text_table_problems(table)
    yield from people_problems(table)
    yield from extra_problems(table)
    yield from entry_point_problems(table)
    yield from import_name_problems(table)
