"""What the tool asks of these scripts. The C++ sources in dist write it as JSON."""

import fnmatch
from dataclasses import dataclass, field
from typing import Any, Literal


class Mistake(Exception):
    """Something that the user must correct."""


class Failure(Exception):
    """A distribution would be wrong, so none is made."""


@dataclass
class Catalogue:
    """What the catalogue's recipes say of CUDA's libraries, on the wheel's platform."""

    # For each major that it knows. The name of a DLL may have a `*`.
    sonames: dict[int, list[str]]
    # The sonames of recipes with `soname-hides-major`.
    hiding_major: list[str]
    # The "soname" and "version_function" that tell the newest CUDA that the driver supports.
    driver: dict[str, str]

    def all_sonames(self) -> set[str]:
        return set().union(*self.sonames.values())

    def majors_with(self, soname: str) -> set[int]:
        """Empty for a library that is not CUDA's."""
        return {
            major
            for major, patterns in self.sonames.items()
            if any(fnmatch.fnmatchcase(soname.lower(), pattern.lower()) for pattern in patterns)
        }

    def telling_sonames(self) -> dict[str, int]:
        """The sonames that belong to one major alone, each with that major."""
        telling = {}
        for soname in sorted(self.all_sonames().difference(self.hiding_major)):
            majors = [major for major, sonames in self.sonames.items() if soname in sonames]
            if len(majors) == 1:
                telling[soname] = majors[0]
        return telling


@dataclass
class NamedPath:
    """A file, folder or pattern, as the manifest has it."""

    path: str
    # The start of a message about it, with the file and line.
    place: str


@dataclass
class Project:
    root: str = ""
    # Empty when it generates nothing.
    package: str = ""
    # Each top-level name, such as "acme" or "single.py", with the folder that holds it, from the root.
    packages: dict[str, str] = field(default_factory=dict)
    # Those were chosen by `files.packages`.
    lists_packages: bool = False
    has_features: bool = False
    allows_mixed_majors: bool = False
    # A wheel's requirements depend on what it is built for.
    has_dynamic_dependencies: bool = False
    # The keys of [tool.orchestrate.version], and the start of a message about that table.
    version_file: str = ""
    version_pattern: str = ""
    version_place: str = ""
    # The names of the projects that it depends on, which take the name's suffix too.
    siblings: list[str] = field(default_factory=list)
    dependency_roots: list[str] = field(default_factory=list)
    named_paths: list[NamedPath] = field(default_factory=list)
    # The line of each value of [project], by keys such as "project.authors[0].name".
    lines: dict[str, int] = field(default_factory=dict)
    # Each extra, such as "cu12", with the NVIDIA wheels that it stands for.
    extras: dict[str, list[str]] = field(default_factory=dict)
    # The staged libraries, which an sdist holds even if git ignores them.
    bundles: list[str] = field(default_factory=list)


@dataclass
class Dependency:
    text: str
    # The start of a message about it.
    place: str


@dataclass
class Framework:
    """One that must be installed where the wheel is."""

    name: str
    version: str
    requirement: str
    # 0 for a build without CUDA.
    cuda_major: int


@dataclass
class LinkedFolder:
    """A folder of an installed package, in which a target looks for these libraries."""

    site: str
    path: str
    libraries: list[str]


@dataclass
class Line:
    """What one major's build adds to the metadata."""

    major: int
    dependencies: list[Dependency]
    frameworks: list[Framework]
    linked_folders: list[LinkedFolder]
    # Requirements that only the build has.
    build_packages: list[str]
    local_version: str
    features: list[str]


def read_line(fields: dict[str, Any]) -> Line:
    kinds = {"dependencies": Dependency, "frameworks": Framework, "linked_folders": LinkedFolder}
    lists: dict[str, Any] = {key: [kind(**each) for each in fields[key]] for key, kind in kinds.items()}
    return Line(**fields | lists)


@dataclass
class Build:
    major: int
    site: str
    toolkit: str


@dataclass
class Request:
    verb: Literal["wheel", "editable", "metadata", "sdist", "verify"]
    # The tool's own program.
    program: str
    catalogue: Catalogue
    # For tags: "x86_64"; "linux_x86_64" or "win_amd64"; and the Python that the stable ABI starts with, as in "cp311".
    machine: str
    plain_tag: str
    oldest_python_tag: str

    # For `verify`.
    wheel: str = ""

    # For the other verbs.
    project: Project = field(default_factory=Project)
    output_folder: str = ""
    name_suffix: str = ""
    abi_tag: str = ""
    # The majors of a wheel, an editable or their metadata.
    lines: list[Line] = field(default_factory=list)
    # The current line comes first.
    builds: list[Build] = field(default_factory=list)

    # For `sdist`; see ProjectInputs in dist/project_inputs.hpp.
    compiled_files: list[str] = field(default_factory=list)
    packaged_files: list[str] = field(default_factory=list)

    # For `editable`.
    rebuild_options: list[str] = field(default_factory=list)
    manifest_variables: list[str] = field(default_factory=list)
    follows_framework: bool = False
    kept_tools_folder: str = ""


def read_request(fields: dict[str, Any]) -> Request:
    catalogue = fields["catalogue"]
    # JSON's keys are text.
    sonames = {int(major): names for major, names in catalogue["sonames"].items()}
    project = fields.get("project", {})
    named_paths = [NamedPath(**named) for named in project.get("named_paths", [])]
    nested: dict[str, Any] = {
        "catalogue": Catalogue(**catalogue | {"sonames": sonames}),
        "project": Project(**project | {"named_paths": named_paths}),
        "lines": [read_line(line) for line in fields.get("lines", [])],
        "builds": [Build(**build) for build in fields.get("builds", [])],
    }
    return Request(**fields | nested)
