"""What a build for one CUDA major requires, besides the dependencies in [project]."""

from collections.abc import Iterator

from linked_packages import linked_packages
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from request import Line, Mistake


def parsed(texts: list[str]) -> Iterator[Requirement]:
    """Those of [project] that are no requirements are reported with their own lines."""
    for text in texts:
        try:
            yield Requirement(text)
        except InvalidRequirement:
            continue


def require_installable(ours: Requirement, stated: list[Requirement], built_with: str) -> None:
    for theirs in stated:
        applies = canonicalize_name(theirs.name) == ours.name and (not theirs.marker or theirs.marker.evaluate())
        if applies and not theirs.specifier.contains(built_with, prereleases=True):
            raise Mistake(
                f"the project requires {theirs}, but is built with {ours.name} {built_with}, so its wheel would "
                f"require {ours} too; install a release that the project allows, or widen that requirement"
            )


def requirements_of_line(line: Line, project_dependencies: list[str]) -> list[str]:
    for dependency in line.dependencies:
        try:
            Requirement(dependency.text)
        except InvalidRequirement as error:
            raise Mistake(f"{dependency.place}{dependency.text!r} is no requirement: {error}") from None
    requirements = [dependency.text for dependency in line.dependencies]
    stated = list(parsed(project_dependencies + requirements))
    for framework in line.frameworks:
        ours = Requirement(framework.requirement)
        if any(each.operator == "==" for each in ours.specifier):
            require_installable(ours, stated, framework.version)
        requirements.append(framework.requirement)
    named = {canonicalize_name(requirement.name) for requirement in stated}
    requirements += [each.requirement() for each in linked_packages(line) if each.version and each.name not in named]
    return requirements
