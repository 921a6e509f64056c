"""Recognises what no distribution may hold: environments and secrets."""

import fnmatch
import functools
import re
from pathlib import Path

from checkout import Checkout

SECRET_FILES = """
    .env .env.* *.env .envrc .netrc .pypirc .npmrc .git-credentials .pgpass id_rsa id_dsa id_ecdsa id_ed25519
"""
SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube"}
# These show which settings a secret file takes, without their values.
TEMPLATE_ENDINGS = (".example", ".sample", ".template")
# A project may well hold such a file for its tests, so these are secrets only until someone commits them.
LIKELY_SECRET_FILES = "*.p12 *.pfx credentials credentials.json secrets.json secrets.toml secrets.yaml secrets.yml"
PRIVATE_KEY = re.compile(rb'(^|": ?")-----BEGIN [A-Z ]*PRIVATE KEY', re.M)
KEY_FILE_ENDINGS = ("", ".pem", ".key", ".json", ".txt", ".asc")
SEARCHED_BYTES = 1 << 14


@functools.cache
def is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file() or (folder / "conda-meta").is_dir()


def matches_any(name: str, patterns: str) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns.split())


def is_named_as_secret(path: Path) -> bool:
    return matches_any(path.name, SECRET_FILES) and not path.name.endswith(TEMPLATE_ENDINGS)


def looks_like_secret(path: Path) -> bool:
    if matches_any(path.name, LIKELY_SECRET_FILES):
        return True
    if path.suffix not in KEY_FILE_ENDINGS:
        return False
    with open(path, "rb") as file:
        return bool(PRIVATE_KEY.search(file.read(SEARCHED_BYTES)))


def private_part(checkout: Checkout, name: str) -> str:
    """For a file that must not ship, a description of it or of the folder that makes it so. Otherwise ""."""
    for folder in reversed(Path(name).parents[:-1]):
        if is_environment(checkout.root / folder):
            return f"{folder}/ (an environment)"
        if folder.name in SECRET_FOLDERS:
            return f"{folder}/ (secrets)"
    path = checkout.root / name
    # A link would ship what it leads to.
    if is_named_as_secret(path) or is_named_as_secret(path.resolve()):
        return f"{name} (secrets)"
    if not checkout.is_chosen(name) and looks_like_secret(path.resolve()):
        return f"{name} (it looks like a secret; if it is none, add it to git)"
    return ""
