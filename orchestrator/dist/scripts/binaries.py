"""What a shared object needs, and the platform tag that follows."""

import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Iterable

# The newest GLIBCXX_3.4.x and CXXABI_1.3.x that each manylinux_2_y allows.
CEILINGS = {
    17: (19, 7),
    24: (22, 10),
    27: (24, 11),
    28: (24, 11),
    31: (28, 12),
    34: (29, 13),
    35: (30, 13),
    39: (33, 15),
}
ALWAYS_PRESENT = re.compile(r"(lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|atomic|z)|ld-linux[-\w]*)\.so\.\d")


class Binary:
    def __init__(self, data: bytes) -> None:
        with tempfile.NamedTemporaryFile() as file:
            file.write(data)
            file.flush()
            command = ["readelf", "--wide", "--dynamic", "--version-info", "--dyn-syms", file.name]
            report = subprocess.run(
                command, env=os.environ | {"LC_ALL": "C"}, capture_output=True, text=True, errors="replace"
            ).stdout
        self.needed: list[str] = re.findall(r"\(NEEDED\).*\[(.*)\]", report)
        self.run_paths = [
            folder for paths in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", report) for folder in paths.split(":")
        ]
        self.modules: list[str] = re.findall(r" \d+ PyInit_(\w+)", report)
        self.versions: list[str] = re.findall(r"Name: (\S+)", report.partition("Version needs section")[2])
        self.majors = {major.decode() for major in re.findall(rb"orchestrate-cuda-major=(\d+)", data)}

    def newest(self, prefix: str) -> int:
        found = (re.match(re.escape(prefix) + r"(\d+)", version) for version in self.versions)
        return max((int(match[1]) for match in found if match), default=0)

    def glibc_minor(self) -> int:
        """The y of the oldest manylinux_2_y that can load it."""
        needs = self.newest("GLIBCXX_3.4."), self.newest("CXXABI_1.3.")
        for_cxx = next((minor for minor, most in CEILINGS.items() if needs[0] <= most[0] and needs[1] <= most[1]), 41)
        return max(for_cxx, self.newest("GLIBC_2."), 36 if "GLIBC_ABI_DT_RELR" in self.versions else 0)


def binaries_among(files: Iterable[tuple[str, bytes]]) -> dict[str, Binary]:
    return {name: Binary(data) for name, data in files if data.startswith(b"\x7fELF")}


def outside_needs(binaries: dict[str, Binary], cuda_sonames: dict[str, list[str]]) -> set[str]:
    """Libraries that neither the wheel, every Linux, nor CUDA provides."""
    provided = {os.path.basename(name) for name in binaries}.union(*cuda_sonames.values())
    return {
        soname
        for binary in binaries.values()
        for soname in binary.needed
        if soname not in provided and not ALWAYS_PRESENT.fullmatch(soname)
    }


def platform_tag(binaries: dict[str, Binary], cuda_sonames: dict[str, list[str]]) -> str:
    if outside_needs(binaries, cuda_sonames):
        return f"linux_{platform.machine()}"
    return f"manylinux_2_{max(binary.glibc_minor() for binary in binaries.values())}_{platform.machine()}"
