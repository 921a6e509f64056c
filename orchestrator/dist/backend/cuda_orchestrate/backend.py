"""The build backend. Each hook runs the `orchestrate` command, and docs/packaging.md lists the settings."""

import importlib.metadata
import json
import os
import subprocess
import sys

Settings = dict[str, str | list[str]] | None

_WITH_VALUE = ("cuda", "toolkit", "config", "jobs", "features", "no-features", "local-version")
_SWITCHES = ("strict", "suffix")


def _options(settings: Settings) -> list[str]:
    options = []
    for key, given in (settings or {}).items():
        values = [given] if isinstance(given, str) else given
        if key in _WITH_VALUE:
            options += [
                f"--{key.replace('features', 'feature')}={value}" for value in values if value or "features" not in key
            ]
        elif key in _SWITCHES and values[-1] in ("true", "false"):
            if values[-1] == "true":
                options.append(f"--{key}")
        else:
            sys.exit(
                f"error: unknown setting {key}={given}; use one of {_WITH_VALUE}, or of {_SWITCHES} with true or false"
            )
    return options


def _run(*arguments: str, settings: Settings = None) -> str:
    """Return what the tool prints. It is found through its wheel's record, since it need not be on PATH."""
    program = next(
        file.locate() for file in importlib.metadata.files("cuda-orchestrate") or [] if file.name == "orchestrate"
    )
    command = [str(program), *arguments, "--python", sys.executable, *_options(settings)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(result.returncode)
    return os.fsdecode(result.stdout).removesuffix("\n")


def get_requires_for_build_sdist(config_settings: Settings = None) -> list[str]:
    return []


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    return os.path.basename(_run("sdist", "-o", sdist_directory))


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    return list(json.loads(_run("wheel", "--requirements", settings=config_settings)))


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    return os.path.basename(_run("wheel", "--metadata", "-o", metadata_directory, settings=config_settings))


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    return os.path.basename(_run("wheel", "-o", wheel_directory, settings=config_settings))


get_requires_for_build_editable = get_requires_for_build_wheel


def prepare_metadata_for_build_editable(metadata_directory: str, config_settings: Settings = None) -> str:
    arguments = ("wheel", "--metadata", "--editable", "-o", metadata_directory)
    return os.path.basename(_run(*arguments, settings=config_settings))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return os.path.basename(_run("wheel", "--editable", "-o", wheel_directory, settings=config_settings))
