"""What `verify` must know of a wheel, and cannot see in its files: `orchestrate.json` in its .dist-info folder.

A wheel has that file only if it links to other packages, or has no generated package to state its CUDA major.
"""

import dataclasses
import json
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from linked_packages import linked_packages
from request import Request

FILE_NAME = "orchestrate.json"
FORMAT_VERSION = 1


@dataclass
class Provider:
    """Another package that the wheel needs beside it."""

    name: str
    # Those of its libraries that the wheel links to, by their paths among the installed packages.
    files: list[str]
    # What it was built for, or 0 where it does not say.
    cuda_major: int


@dataclass
class WheelFacts:
    cuda_majors: list[int] = field(default_factory=list)
    allows_mixed_majors: bool = False
    providers: list[Provider] = field(default_factory=list)

    def provided_sonames(self) -> set[str]:
        return {os.path.basename(file) for provider in self.providers for file in provider.files}

    def to_bytes(self) -> bytes:
        return json.dumps({"format_version": FORMAT_VERSION} | dataclasses.asdict(self), indent=1).encode() + b"\n"


def facts_of_build(request: Request, needed_sonames: Collection[str]) -> WheelFacts:
    facts = WheelFacts([line.major for line in request.lines], request.project.allows_mixed_majors)
    for line in request.lines:
        majors = {framework.name: framework.cuda_major for framework in line.frameworks}
        for package in linked_packages(line):
            files = sorted({file for file in package.files if os.path.basename(file) in needed_sonames})
            facts.providers.append(Provider(package.name, files, majors.get(package.name, 0)))
    return facts


def read_facts(data: bytes) -> WheelFacts:
    """Raises ValueError for anything but a file of this format."""
    try:
        fields = json.loads(data)
        if fields.pop("format_version") != FORMAT_VERSION:
            raise ValueError("it is of a later format; use a later orchestrate")
        return WheelFacts(**fields | {"providers": [Provider(**each) for each in fields["providers"]]})
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"it is damaged ({error!r})") from None
