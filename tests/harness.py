"""Runs the real command in scratch projects. Both tiers, tests/quick and tests/e2e, are written with it."""

import collections
import contextlib
import email
import fcntl
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
from provisions import DOWNLOADS, ORCHESTRATE, ROOT, toolkit

AMBIENT = (
    "ORCHESTRATE_",
    "CUDA_",
    "CONDA_",
    "MAKEFLAGS",
    "NO_COLOR",
    "GCC_COLORS",
    "CC",
    "CXX",
    "CFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "PYTHON",
    "VIRTUAL_ENV",
    "TORCH_",
)

# The label of the action that links the runtime.
LINK_RUNTIME = "link _internal/utils"

TINY_MANIFEST = """
[tool.orchestrate]
package = "tiny"

[tool.orchestrate.library.alpha]
headers = ["alpha.h"]
include-dirs = ["first", "include"]
soname = "libalpha.so"
prefix = "alpha"
"""
TINY_HEADER = """
#include <shared.h>
#define ALPHA_VALUE 1
#define ALPHA_SHARED SHARED
int alphaAdd(int a, int b);
"""


def need(path, what):
    """Return the path of a program or folder. Without it the test skips, or in CI fails."""
    if not path or not Path(path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return Path(path)


def folder_of_all_workers(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def once(path, make):
    """Have one worker make a shared file or folder."""
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make()
    return path


def conda_program(environment, name):
    return need(
        DOWNLOADS / environment / "bin" / name, f"{environment}, which tests/run fetches where micromamba is installed"
    )


def need_nvcc(major):
    need(
        next(toolkit({12: "12.9", 13: "13.0"}[major]).glob("**/bin/nvcc"), None),
        f"nvcc {major}; for 12, only conda has one",
    )


def c_module(name, preamble=""):
    """The source of an empty extension module."""
    return f"""{preamble}
#include <Python.h>
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModuleDef_Init(&definition); }}
"""


def module_with_value(name, value, preamble=""):
    """The source of an extension module whose `v` is that C expression."""
    return f"""#include <Python.h>
{preamble}
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
PyMODINIT_FUNC PyInit_{name}(void) {{
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "v", {value});
  return module;
}}
"""


def tree(folder):
    """Map each file under a folder to its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def copy_checkout(target):
    """Copy this repository's files, as they are now, without what git ignores."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + textwrap.dedent(body))
    path.chmod(0o755)
    return path


def small_toolkit(root, major, minor=0):
    """Make a folder with just enough of a header to be a toolkit."""
    (root / "include").mkdir(parents=True, exist_ok=True)
    (root / "include/cuda_runtime_api.h").write_text(f"#define CUDART_VERSION {major * 1000 + minor * 10}\n")
    return root


def executed_in(trace):
    """The labels of the actions that a file from `build --trace` shows to have run."""
    events = json.loads(trace.read_text())["traceEvents"]
    return {event["name"].partition(" ")[2] for event in events if event["cat"] == "executed"}


def actions_of(*libraries):
    """The labels of all actions that make these libraries' modules."""
    labels = set()
    for name in libraries:
        labels |= {f"scan {name}", f"generate {name}"}
        for module in (name, f"cy{name}", f"_internal/{name}"):
            labels |= {f"compile {module}", f"link {module}"}
    return labels


def compiles_in(labels):
    return {label for label in labels if label.startswith("compile ")}


def compiles_the_runtime(labels):
    return any(label.startswith("compile runtime/") for label in labels)


def without_colours(text):
    return re.sub(r"\x1b\[[0-9;]*[mK]|\x1b\]8;;.*?(\a|\x1b\\)", "", text)


def manual_pages():
    """Map the file name of each page of the manual to its text."""
    return {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(text, languages):
    """The language and the text of each fenced block of a page."""
    return re.findall(rf"^```({languages})\n(.*?)^```$", text, re.M | re.S)


def planned(project, since="HEAD", *arguments):
    """What `plan` selects, keyed as in "core 13"."""
    selected = project.json("plan", "--since", since, *arguments)["selected"]
    return {f"{each['project']} {each['cuda']}": each for each in selected}


def changes_in(result):
    """What `diff --json` found, keyed by the C name and the kind of change."""
    return {(each["name"], each["change"]): each for each in result["comparisons"][0]["changes"]}


def names_that_vary(covered):
    """The C names with more than one Python name, given each toolkit's `coverage --json` entries by library."""
    names = collections.defaultdict(set)
    for version in covered.values():
        for library, entry in version.items():
            for c_name, function in entry["api"]["functions"].items():
                names[library, c_name].add(function["name"])
            for enum in entry["api"]["enums"].values():
                for c_name, member in enum["members"].items():
                    names[library, c_name].add(member["name"])
    return {key: found for key, found in names.items() if len(found) > 1}


class Project:
    """A project's folder, and the variables that the tool sees there. They name the real toolkits at first."""

    def __init__(self, root, store):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(AMBIENT)}
        self.env |= {
            "ORCHESTRATE_CACHE_DIR": str(store),
            "ORCHESTRATE_TOOLKITS_DIR": str(self.root.parent / "toolkits"),
            "ORCHESTRATE_CUDA12_HOME": str(toolkit("12.9")),
            "ORCHESTRATE_CUDA13_HOME": str(toolkit("13.0")),
            "VIRTUAL_ENV": sys.prefix,
        }

    @property
    def store(self):
        return Path(self.env["ORCHESTRATE_CACHE_DIR"])

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def append(self, name, text="\n"):
        path = self.root / name
        self.write(name, (path.read_bytes() if path.exists() else b"") + text.encode())

    def copy_from(self, folder):
        shutil.copytree(ROOT / folder, self.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build", "lib"))
        return self

    def make_tiny(self):
        self.write("pyproject.toml", TINY_MANIFEST)
        self.write("include/alpha.h", TINY_HEADER)
        self.write("include/shared.h", "#define SHARED 10\n")
        return self

    def set_lines(self, lines):
        """Give the tiny project this value of `cuda`."""
        self.write("pyproject.toml", TINY_MANIFEST.replace('"tiny"', f'"tiny"\ncuda = {lines}'))

    def make_catalogue(self, *libraries):
        tables = "".join(f"[tool.orchestrate.library.{name}]\n" for name in libraries)
        self.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme.bindings"\n{tables}')
        return self

    def compile_runtime(self):
        """Put the runtime of both majors into the store, through a library that no test uses."""
        self.write("pyproject.toml", TINY_MANIFEST.replace("alpha", "warm"))
        self.write("include/warm.h", "int warmUp(void);\n")
        self.run("build", "--cuda", "all")

    def make_gadget(self, *flags):
        self.copy_from("tests/runtime/gadget")
        subprocess.run(
            ["cc", "-shared", "-fPIC", *flags, "gadget.c", "-o", "libgadget.so.3"], cwd=self.root, check=True
        )
        return self

    def use_sanitizers(self):
        """Have builds use AddressSanitizer and UBSan. Return the start of a command that can load them."""
        self.env["CXXFLAGS"] = "-fsanitize=address,undefined -fno-sanitize-recover=all"
        library = subprocess.check_output(["c++", "-print-file-name=libasan.so"], text=True).strip()
        return ["env", f"LD_PRELOAD={library}", "PYTHONMALLOC=malloc", "ASAN_OPTIONS=detect_leaks=0"]

    def git(self, *arguments):
        identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self):
        self.git("init")
        self.write(".git/info/exclude", "build/\n")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def make_installable(self, table='name = "acme"\nversion = "1.0"'):
        """Add what an installer needs. With a table, that is the whole of [project]."""
        manifest = (self.root / "pyproject.toml").read_text()
        project = "" if "[project]" in manifest else f"[project]\n{table}\n"
        backend = '[build-system]\nrequires = ["cuda-orchestrate"]\nbuild-backend = "cuda_orchestrate.backend"\n'
        self.write("pyproject.toml", (backend + project + manifest).encode())
        return self

    def clone(self, root, store=None):
        other = Project(root, store or self.store)
        other.env = self.env | {"ORCHESTRATE_CACHE_DIR": str(other.store)}
        shutil.copytree(self.root, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
        return other

    def start(self, *arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([ORCHESTRATE, *map(str, arguments)], cwd=self.root, env=self.env, **streams | options)

    def run(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def run_on_terminal(self, *arguments, **variables):
        """Return what the command writes to stderr when that is a terminal."""
        ours, theirs = pty.openpty()
        env, received = self.env | {"TERM": "xterm"} | variables, b""
        with subprocess.Popen(
            [ORCHESTRATE, *arguments], cwd=self.root, env=env, stdout=subprocess.DEVNULL, stderr=theirs
        ):
            os.close(theirs)
            # A terminal reports its end as an error.
            with contextlib.suppress(OSError):
                while chunk := os.read(ours, 65536):
                    received += chunk
        os.close(ours)
        return received.decode().replace("\r\n", "\n")

    def call(self, *command, **variables):
        """Run some other program in the project, and return what it prints."""
        result = subprocess.run(command, cwd=self.root, env=self.env | variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def fails(self, *arguments, status=1):
        return self.run(*arguments, status=status).stderr

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def build(self, *arguments):
        return self.json("build", *arguments)["builds"][0]

    def site(self, *arguments):
        return Path(self.build(*arguments)["site"])

    def wheel(self, *arguments):
        return Wheel(self.json("wheel", *arguments)["path"])

    def executed(self, *arguments):
        """Build, and return the labels of the actions that ran."""
        return self.traced_build(*arguments)[1]

    def traced_build(self, *arguments):
        """Build, and return both what `build` and what `executed` would."""
        trace = self.root.parent / "trace.json"
        return self.build("--trace", trace, *arguments), executed_in(trace)

    def python(self, code, *arguments):
        return self.run("run", *arguments, "--", "python", "-c", textwrap.dedent(code)).stdout.strip()

    def constant(self, name, *arguments):
        return int(self.python(f"from tiny import alpha; print(alpha.{name})", *arguments))

    def use_small_toolkit(self, major, minor=0):
        """Build that major with a small toolkit of this project's own, which a test may alter."""
        root = small_toolkit(self.root.parent / f"small-toolkit-{major}", major, minor)
        self.env[f"ORCHESTRATE_CUDA{major}_HOME"] = str(root)
        return root

    def without_real_toolkits(self):
        """Build both majors with small toolkits, and drop the search paths that could lead to a real one."""
        self.use_small_toolkit(12, minor=9)
        self.use_small_toolkit(13)
        for name in ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"):
            self.env.pop(name, None)
        return self


class Environment:
    """A virtual environment with no pip of its own, worked on by the tests' pip and uv."""

    def __init__(self, root, project, python=sys.executable):
        self.root, self.project = root, project
        subprocess.run([python, "-m", "venv", "--without-pip", root], check=True)
        self.executable = root / "bin/python"
        self.site_packages = next(root.glob("lib/python*/site-packages"))

    def call(self, *command, status=0, **variables):
        env = (
            self.project.env | {"VIRTUAL_ENV": str(self.root)} | {name: str(value) for name, value in variables.items()}
        )
        result = subprocess.run(list(map(str, command)), cwd=self.root, env=env, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return (result.stdout + result.stderr).strip()

    def with_pip(self):
        self.pip("install", "pip")
        return self

    def pip(self, *arguments):
        return self.call(sys.executable, "-m", "pip", "--python", self.executable, *arguments)

    def uv(self, *arguments):
        # uv reads none of pip's settings, so it is told of the system's certificates.
        return self.call(
            sys.executable,
            "-m",
            "uv",
            "pip",
            *arguments,
            "--python",
            self.executable,
            UV_SYSTEM_CERTS=1,
            UV_CACHE_DIR=self.root.parent / "uv",
        )

    def lend(self, *folders):
        """Make other environments' packages importable here, after this one's own."""
        (self.site_packages / "lent.pth").write_text("".join(f"{folder}\n" for folder in folders))
        return self

    def python(self, code, **options):
        return self.call(self.executable, "-c", textwrap.dedent(code), **options)


class Wheel:
    """The files of a wheel."""

    def __init__(self, path):
        self.path = Path(path)
        with zipfile.ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.installed = {name for name in self.files if ".dist-info/" not in name}
        self.metadata = email.message_from_bytes(
            next(self.files[name] for name in self.files if name.endswith("/METADATA"))
        )
        requirements = self.metadata.get_all("Requires-Dist", [])
        self.always_required = [requirement for requirement in requirements if "extra ==" not in requirement]


def exports_of(binary):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--format=just-symbols", binary], text=True)
    return set(listing.split())
