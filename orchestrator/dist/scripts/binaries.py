"""What a wheel's shared libraries need, and the platform tag that follows."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from manylinux import OLDEST_LEVEL, level_of_version
from request import Catalogue, Request
from wheel_facts import WheelFacts

ALWAYS_PRESENT = re.compile(r"(lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|atomic|z)|ld-linux[-\w]*)\.so\.\d")
# What every Windows has, and what comes with every Python for it.
ALWAYS_ON_WINDOWS = re.compile(
    r"(api-ms-win-[-\w]+|ucrtbase|msvcrt|vcruntime140(_1)?|python3\d*t?|kernel32|kernelbase|ntdll|advapi32|user32|gdi32"
    r"|shell32|shlwapi|ole32|oleaut32|ws2_32|wsock32|mswsock|iphlpapi|bcrypt(primitives)?|ncrypt|crypt32|secur32|wintrust"
    r"|rpcrt4|psapi|dbghelp|imagehlp|version|winmm|userenv|setupapi|cfgmgr32|powrprof|pdh|netapi32|winhttp|wininet"
    r"|comctl32|comdlg32|imm32|dxgi|dxcore|d3d(9|11|12)|opengl32)\.dll",
    re.IGNORECASE,
)


@dataclass
class SharedLibrary:
    """As in support/binary.hpp."""

    machine: str
    needed: list[str]
    run_paths: list[str]
    needed_versions: list[str]
    python_modules: list[str]
    cuda_majors: list[int]
    is_dll: bool

    def python_dlls(self) -> set[str]:
        """The ABI tag of each of Python's DLLs that it links to."""
        versions = (re.fullmatch(r"python(3\d*t?)\.dll", name.lower()) for name in self.needed)
        return {"abi3" if version[1] == "3" else f"cp{version[1]}" for version in versions if version}

    def glibc_minor(self) -> int:
        """The y of the oldest manylinux_2_y that can load it."""
        return max((level_of_version(version, self.machine) for version in self.needed_versions), default=OLDEST_LEVEL)


def is_binary(data: bytes) -> bool:
    if data.startswith(b"MZ"):
        return data.startswith(b"PE\0\0", int.from_bytes(data[0x3C:0x40], "little"))
    return data.startswith(b"\x7fELF")


def is_abi3(name: str, module: SharedLibrary) -> bool:
    return module.python_dlls() == {"abi3"} if module.is_dll else name.endswith(".abi3.so")


def shared_libraries_among(files: dict[str, bytes], program: str) -> dict[str, SharedLibrary]:
    """Have the tool read them. The copies lie beside these scripts, in a folder that it removes whatever happens."""
    names = [name for name, data in files.items() if is_binary(data)]
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as folder:
        # Numbered, since a name from an archive could lead anywhere.
        copies = [str(number) for number in range(len(names))]
        for copy, name in zip(copies, names, strict=True):
            Path(folder, copy).write_bytes(files[name])
        answers = json.loads(subprocess.check_output([program, "--describe-binaries", *copies], cwd=folder))
    return {name: SharedLibrary(**facts) for name, facts in zip(names, answers, strict=True) if facts}


def outside_needs(libraries: dict[str, SharedLibrary], catalogue: Catalogue, facts: WheelFacts) -> set[str]:
    """Libraries that neither the wheel, a package that it requires, the system, nor CUDA provides."""
    provided = {os.path.basename(name) for name in libraries} | facts.provided_sonames()

    def is_provided(soname: str, *, is_dll: bool) -> bool:
        if is_dll:
            return soname.lower() in map(str.lower, provided) or bool(ALWAYS_ON_WINDOWS.fullmatch(soname))
        return soname in provided or bool(ALWAYS_PRESENT.fullmatch(soname))

    return {
        soname
        for library in libraries.values()
        for soname in library.needed
        if not is_provided(soname, is_dll=library.is_dll) and not catalogue.majors_with(soname)
    }


def platform_tag(libraries: dict[str, SharedLibrary], request: Request, facts: WheelFacts) -> str:
    if request.plain_tag.startswith("win") or outside_needs(libraries, request.catalogue, facts):
        return request.plain_tag
    level = max((library.glibc_minor() for library in libraries.values()), default=OLDEST_LEVEL)
    return f"manylinux_2_{level}_{request.machine}"
