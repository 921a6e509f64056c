"""A project's version: as stated, or from git tags, in PEP 440's normal form."""

import email
import re
import subprocess
from pathlib import Path

from request import Mistake

VERSION = re.compile(
    r"v?(?:(?P<epoch>\d+)!)?(?P<release>\d+(?:\.\d+)*)"
    r"(?:[-_.]?(?P<phase>alpha|a|beta|b|preview|pre|c|rc)[-_.]?(?P<pre>\d*))?"
    r"(?:(?:-(?=\d)|[-_.]?(?:post|rev|r)[-_.]?)(?P<post>\d*))?"
    r"(?:[-_.]?dev[-_.]?(?P<dev>\d*))?"
    r"(?:\+(?P<local>[a-z0-9]+(?:[-_.][a-z0-9]+)*))?"
)


def normalized(text: str) -> str:
    found = VERSION.fullmatch(text.strip().lower())
    if not found:
        raise Mistake(f"{text!r} is not a version such as 1.2.3 or 1.2rc1")
    version = f"{int(found['epoch'])}!" if int(found["epoch"] or 0) else ""
    version += ".".join(str(int(part)) for part in found["release"].split("."))
    phase = {"a": "a", "b": "b"}.get((found["phase"] or " ")[0], "rc")
    for mark, number in [(phase, found["pre"]), (".post", found["post"]), (".dev", found["dev"])]:
        version += "" if number is None else f"{mark}{int(number or 0)}"
    return version + (f"+{re.sub('[-_]', '.', found['local'])}" if found["local"] else "")


def dynamic_version(root: Path) -> str:
    """An sdist has it in PKG-INFO. Past a tag it is `<tag>.post<commits>+g<hash>`."""
    if (root / "PKG-INFO").exists():
        return normalized(email.message_from_bytes((root / "PKG-INFO").read_bytes())["Version"])
    command = ["git", "describe", "--tags", "--long", "--abbrev=9", "--match=v[0-9]*", "--match=[0-9]*"]
    described = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if described.returncode:
        raise Mistake(
            "the version is dynamic, but git finds no tag such as v1.0; add one, or in a shallow clone run "
            f"`git fetch --tags --unshallow`\n{described.stderr.strip()}"
        )
    tag, distance, commit = described.stdout.strip().rsplit("-", 2)
    if distance == "0":
        return normalized(tag)
    base = normalized(tag).partition("+")[0]
    return f"{base}+{distance}.{commit}" if re.search("post|dev", base) else f"{base}.post{distance}+{commit}"
