"""Makes of Zig a plain Clang and a folder of libraries for one platform, so that builds need no cache of Zig's.

Usage: prepare_target.py ZIG FOLDER TRIPLE [--cxx]

Zig ships the sources of each platform's C and C++ libraries, and compiles them when it first links. FOLDER gets:

    c.cfg, c++.cfg   Clang's configuration files, with the target and the folders of its headers
    lib/             the libraries, under the names that linkers know. libc++ is there only with --cxx.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

GLIBC = "2.28"
# Those that a Windows module can name in `libraries`, besides the ones that every link gets.
WINDOWS_LIBRARIES = [
    "bcrypt", "cfgmgr32", "crypt32", "d3d11", "d3d12", "dbghelp", "dxgi", "gdi32", "iphlpapi", "ole32", "oleaut32",
    "opengl32", "psapi", "rpcrt4", "secur32", "setupapi", "shlwapi", "userenv", "version", "winmm", "ws2_32",
]  # fmt: skip
# lld keeps the symbols of libraries with these names out of a DLL's exports.
USUAL_NAMES = {
    "dllcrt2.obj": "dllcrt2.o",
    "compiler_rt.lib": "libclang_rt.builtins.a",
    "libcompiler_rt.a": "libclang_rt.builtins.a",
    "libld.so.2": "libld.so",
}
# Each binary has a copy of libc++ of its own. So that one can catch what another throws, types compare by name.
COMPARE_TYPES_BY_NAME = "-D_LIBCPP_TYPEINFO_COMPARISON_IMPLEMENTATION=2"
EMPTY_ARCHIVE = "!<arch>\n"


class Preparation:
    def __init__(self, zig: Path, folder: Path, triple: str, scratch: Path) -> None:
        self.zig, self.folder, self.triple, self.scratch = zig, folder, triple, scratch
        self.is_windows = "windows" in triple
        self.target = ["-target", triple if self.is_windows else f"{triple}.{GLIBC}", "-O2"]
        # The user's own search paths are for this machine.
        self.environment = {"ZIG_GLOBAL_CACHE_DIR": str(scratch / "cache"), "ZIG_LOCAL_CACHE_DIR": str(scratch)}

    def run_zig(self, *arguments: str | Path, may_fail: bool = False) -> str:
        done = subprocess.run(
            [self.zig, *arguments], cwd=self.scratch, env=self.environment, capture_output=True, errors="replace"
        )
        if done.returncode != 0 and not may_fail:
            sys.exit(f"{done.stderr}zig {arguments[0]} exited with status {done.returncode}")
        return done.stderr

    def write_configuration(self, name: str, source: str) -> None:
        """Take the folders and macros from the command that Zig would run."""
        (self.scratch / source).write_text("int probe(void) { return 0; }\n")
        # It goes on to look for the object, which -### does not write.
        shown = self.run_zig("c++", *self.target, "-###", "-c", source, may_fail=True)
        words = shlex.split(next(line for line in shown.splitlines() if '"-cc1"' in line))
        library = f"<CFGDIR>/{os.path.relpath(self.zig.parent, self.folder)}/lib"
        # Without a system root, Clang would look all over this machine for a GCC.
        lines = [f"--target={self.triple}", "--sysroot=<CFGDIR>", "-nostdlibinc", f"-resource-dir={library}"]
        for option, value in pairwise(words):
            below = value.rpartition("/lib/")[2]
            if option == "-isystem" and below.startswith("libcxx"):
                lines.append(f"-stdlib++-isystem{library}/{below}")
            elif option == "-isystem" and below.startswith("libc/"):
                lines.append(f"-idirafter{library}/{below}")
            elif option == "-D" and value != "NDEBUG":
                lines.append(f"-D{value}")
        lines += ["-Qunused-arguments", COMPARE_TYPES_BY_NAME, f"-ffile-prefix-map={library}=zig"]
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def build_libraries(self, *, with_cxx: bool) -> None:
        more = [f"-l{name}" for name in WINDOWS_LIBRARIES] if self.is_windows else []
        self.run_zig("c++" if with_cxx else "cc", *self.target, "-s", "-shared", "probe.c", *more, "-o", "probe.out")
        libraries = self.folder / "lib"
        libraries.mkdir()
        for file in (self.scratch / "cache/o").glob("*/*"):
            if file.name in USUAL_NAMES or file.suffix == ".a" or ".so." in file.name:
                shutil.copy(file, libraries / USUAL_NAMES.get(file.name, file.name))
            elif file.suffix == ".lib":
                shutil.copy(file, libraries / f"lib{file.stem.removeprefix('lib')}.a")
        for file in list(libraries.glob("*.so.*")):
            (libraries / f"{file.name.partition('.so')[0]}.so").symlink_to(file.name)
        # Projects name these from habit. What they hold elsewhere is in the libraries that every link gets.
        for name in ("stdc++", "m", "pthread") if self.is_windows else ("stdc++",):
            (libraries / f"lib{name}.a").write_text(EMPTY_ARCHIVE)

    def rebuild_type_comparison(self) -> None:
        """On Windows, libc++abi compares names as it is."""
        source = self.zig.parent / "lib/libcxxabi/src/private_typeinfo.cpp"
        flags = ["-std=c++23", "-O2", "-fPIC", "-fvisibility=hidden", "-DNDEBUG", "-D_LIBCXXABI_BUILDING_LIBRARY"]
        self.run_zig("clang", f"--config={self.folder}/c++.cfg", *flags, "-c", source, "-o", "private_typeinfo.o")
        self.run_zig("ar", "rs", self.folder / "lib/libc++abi.a", "private_typeinfo.o")


def prepare(zig: Path, folder: Path, triple: str, *, with_cxx: bool) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        preparation = Preparation(zig, folder, triple, Path(scratch))
        preparation.write_configuration("c.cfg", "probe.c")
        preparation.write_configuration("c++.cfg", "probe.cpp")
        preparation.build_libraries(with_cxx=with_cxx)
        if with_cxx and not preparation.is_windows:
            preparation.rebuild_type_comparison()


if __name__ == "__main__":
    prepare(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], with_cxx="--cxx" in sys.argv[4:])
