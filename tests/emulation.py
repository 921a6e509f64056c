"""Builds for other platforms, and runs the results under qemu or Wine."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap

from harness import need, script
from provisions import PLATFORMS_FOLDER

ARM, WINDOWS, WINDOWS_ARM = "linux-aarch64", "windows-x86_64", "windows-arm64"
# Debian's cross compilers: the start and the end of each program's name.
GCC = {ARM: ("aarch64-linux-gnu-", ""), WINDOWS: ("x86_64-w64-mingw32-", "-posix")}
PIP_TAGS = {ARM: [f"manylinux_2_{minor}_aarch64" for minor in range(17, 37)], WINDOWS: ["win_amd64"]}
WINE = {"WINEPREFIX": str(PLATFORMS_FOLDER / WINDOWS / "wine"), "WINEDEBUG": "-all"}
# Wine's own C runtime lacks functions that NumPy calls.
WINE["WINEDLLOVERRIDES"] = "mscoree,mshtml=;ucrtbase=n,b"


def gcc(platform, name="gcc"):
    program = name.join(GCC[platform])
    return str(need(shutil.which(program), program))


def variable(name, platform):
    return f"{name}_{platform.replace('-', '_')}"


def nvidia_wheels(platform, major=13):
    """A folder that is laid out as a site-packages with NVIDIA's wheels."""
    return PLATFORMS_FOLDER / platform / f"cu{major}"


def compile_library(platform, source, output, *flags):
    """As a library's maker would, with a compiler that is not the tool's."""
    output.parent.mkdir(parents=True, exist_ok=True)
    own = ["-static"] if platform == WINDOWS else ["-fPIC", f"-Wl,-soname={output.name}"]
    subprocess.run([gcc(platform), "-shared", *own, source, *flags, "-pthread", "-o", output], check=True)
    return output


def keep_wine_running():
    """Otherwise each program starts Wine's servers, which hold its pipes, and one that starts as they end dies too."""
    quiet = {
        "env": os.environ | WINE,
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    os.makedirs(WINE["WINEPREFIX"], exist_ok=True)
    # It fails if a server is running already.
    subprocess.run([need(shutil.which("wineserver"), "wine"), "-p120"], **quiet)
    subprocess.run(["wine", "cmd", "/c", "exit"], **quiet)


def need_python(platform):
    program = PLATFORMS_FOLDER / platform / "python" / ("python.exe" if platform == WINDOWS else "bin/emulated-python")
    return need(program, f"a Python for {platform}, which tests/run fetches where micromamba is installed")


class Machine:
    """Another platform's Python, with nothing of the project but the wheels that are installed on it."""

    def __init__(self, platform, project):
        self.platform, self.project = platform, project
        # Windows would garble this name if any path went through its ANSI functions.
        self.site_packages = project.root.parent / "\N{CJK UNIFIED IDEOGRAPH-5305} é" / platform
        self.site_packages.mkdir(parents=True)
        program = need_python(platform)
        if platform == WINDOWS:
            keep_wine_running()
        self.command = ["wine", program] if platform == WINDOWS else [program]

    def use_system(self, root):
        """Take the C library of aarch64 from there, in the place of glibc 2.28."""
        # As the script is also `sys.executable`, Python can start itself.
        python = self.command[0].with_name("python3")
        started = shlex.join(["qemu-aarch64", "-L", root, "-E", f"PYTHONHOME={python.parents[1]}"])
        self.command = [script(self.project.root.parent / "python", f'exec {started} -0 "$0" {python} "$@"')]

    def install(self, wheel):
        """pip judges the wheel's tag."""
        options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--target", self.site_packages]
        tags = [f"--platform={tag}" for tag in PIP_TAGS[self.platform]]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, *tags, wheel.path], check=True)
        return self

    def path(self, path):
        """How the platform's programs know a path of this machine."""
        return "Z:" + str(path).replace("/", "\\") if self.platform == WINDOWS else str(path)

    def run(self, *arguments, path=(), status=0, **variables):
        folders = map(self.path, [self.site_packages, *path, PLATFORMS_FOLDER / self.platform / "packages"])
        env = {name: value for name, value in self.project.env.items() if not name.startswith("ORCHESTRATE_")}
        env |= WINE | {"PYTHONPATH": (";" if self.platform == WINDOWS else ":").join(folders), "PYTHONUTF8": "1"}
        command = [*self.command, "-P", *arguments]
        done = subprocess.run(
            command, cwd=self.project.root, env=env | variables, input="", capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return (done.stderr if status else done.stdout).strip()

    def python(self, code, **options):
        return self.run("-c", textwrap.dedent(code), **options)
