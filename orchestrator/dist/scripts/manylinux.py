"""Which symbol versions each manylinux level provides, as in auditwheel's policies."""

import re

OLDEST_LEVEL = 17
# For a version newer than any below.
NEXT_LEVEL = 42
# For each library's family of versions, the newest one of each manylinux_2_<level> that brought more.
NEWEST_VERSIONS = {
    "GLIBCXX": {17: "3.4.19", 24: "3.4.22", 27: "3.4.24", 31: "3.4.28", 34: "3.4.29", 35: "3.4.30", 39: "3.4.33"},
    "CXXABI": {17: "1.3.7", 24: "1.3.10", 27: "1.3.11", 31: "1.3.12", 34: "1.3.13", 39: "1.3.15"},
    "GCC": {17: "4.8.0", 27: "7.0.0", 35: "12.0.0", 39: "14.0.0"},
    "LIBATOMIC": {24: "1.2"},
    "ZLIB": {17: "1.2.5.2", 27: "1.2.9", 37: "1.2.12"},
}
AARCH64_VERSIONS = NEWEST_VERSIONS | {
    "GCC": {17: "4.7.0", 26: "7.0.0", 34: "11.0", 39: "14.0.0"},
    "LIBATOMIC": {17: "1.0", 24: "1.2"},
}
# Versions that have a name in the place of a number.
NAMED_VERSIONS = {"GLIBC_ABI_DT_RELR": 36, "CXXABI_FLOAT128": 24}
# The names that the first levels had.
LEGACY_TAGS = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}


def numbers_of(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def level_of_version(version: str, machine: str) -> int:
    """The y of the oldest manylinux_2_y that has a symbol version, such as "GCC_12.0.0"."""
    if not (parts := re.fullmatch(r"([A-Z]+)_(\d+(?:\.\d+)+)", version)):
        return NAMED_VERSIONS.get(version, OLDEST_LEVEL)
    family, needed = parts[1], numbers_of(parts[2])
    if family == "GLIBC":
        return max(needed[1], OLDEST_LEVEL)
    families = AARCH64_VERSIONS if machine == "aarch64" else NEWEST_VERSIONS
    if family not in families:
        return OLDEST_LEVEL
    enough = (level for level, newest in families[family].items() if needed <= numbers_of(newest))
    return min(enough, default=NEXT_LEVEL)


def level_of_tag(platform: str) -> int | None:
    """None for a platform tag that is no manylinux one."""
    if stated := re.match(r"manylinux_2_(\d+)_", platform):
        return int(stated[1])
    return LEGACY_TAGS.get(platform.partition("_")[0])
