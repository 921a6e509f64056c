"""A root file system with glibc 2.28, as RHEL 8 and the manylinux_2_28 images have, and nothing of this machine's."""

import shlex
import shutil
import subprocess

import pytest
from harness import need, small_toolkit
from provisions import ROOT

NAMESPACE = ["unshare", "--map-root-user", "--mount"]


class OldSystem:
    """Made of conda environments: one with a compiler and its sysroot, and one with Python. They may be the same.

    Programs in it can write only below `home`.
    """

    def __init__(self, folder, compiler, python):
        if subprocess.run([*NAMESPACE, "true"]).returncode != 0:
            need(None, "user namespaces, to enter another root file system")
        self.root, self.home = folder / "root", folder / "home"
        self.home.mkdir(parents=True)
        (sysroot,) = compiler.glob("*-conda-linux-gnu/sysroot")
        self.cc, self.cxx, self.ld = (compiler / f"bin/{sysroot.parent.name}-{name}" for name in ("gcc", "g++", "ld"))
        self.python = python / "bin/python"
        self.mounts = {"/lib": sysroot / "lib64", "/lib64": sysroot / "lib64", "/proc": "/proc", "/dev": "/dev"}
        self.mounts |= {str(path): path for path in (compiler, python, self.home)}
        for place in ["/tmp", *self.mounts]:
            (self.root / place[1:]).mkdir(parents=True, exist_ok=True)
        self.env = {"PATH": f"{self.home}/venv/bin", "HOME": str(self.home), "CC": self.cc, "CXX": self.cxx}

    def call(self, *command, folder=None):
        """Run a program there, and return what it prints."""
        steps = [["mount", "--rbind", source, f"{self.root}{place}"] for place, source in self.mounts.items()]
        variables = [f"{name}={value}" for name, value in self.env.items()]
        enter = [shutil.which("unshare"), "--root", self.root, "--wd", folder or self.home]
        steps.append(["env", "--ignore-environment", *variables, *enter, *command])
        script = "\n".join(shlex.join(map(str, step)) for step in steps)
        result = subprocess.run([*NAMESPACE, "sh", "-ec", script], capture_output=True, text=True)
        if result.returncode != 0:
            pytest.fail(f"{command} exited with status {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout.strip()

    def install(self, wheel):
        """The system's own pip does it, and so judges the wheel's tag."""
        self.call(self.python, "-m", "venv", "--without-pip", "venv")
        pip = [self.python, "-m", "pip", "--python", "venv/bin/python"]
        self.call(*pip, "install", "--no-index", shutil.copy(wheel, self.home))

    def add_widget(self):
        """Copy examples/widget, with its library and a toolkit for CUDA 13, and return its folder."""
        widget = self.home / "widget"
        shutil.copytree(ROOT / "examples/widget", widget, ignore=shutil.ignore_patterns("build", "lib"))
        (widget / "lib/cu13").mkdir(parents=True)
        self.call(self.cc, "-c", "-fPIC", "-Iinclude", "library/widget.c", folder=widget)
        # conda's GCC would add a run path, which no wheel may hold.
        link = [self.ld, "-shared", "-soname=libwidget.so.1", "widget.o", "-lc", "-o", "lib/cu13/libwidget.so.1"]
        self.call(*link, folder=widget)
        self.env["ORCHESTRATE_CUDA13_HOME"] = small_toolkit(self.home / "toolkit", 13)
        return widget


def check_a_real_build(system, wheel, processor):
    """Install the tool's wheel, build examples/widget with it, and run the result, all in the old system."""
    system.install(wheel)
    describe = "import os, platform; print(os.confstr('CS_GNU_LIBC_VERSION'), platform.machine())"
    assert system.call("python", "-c", describe) == f"glibc 2.28 {processor}"
    widget = system.add_widget()
    run_python = ["orchestrate", "run", "--", "python"]
    assert system.call(*run_python, "demo.py", folder=widget).startswith("36 ticks over 9.42\n")

    # No depfile names a header that was sought in vain, and a macro hides its name. So only the watcher sees it.
    header = widget / "include/widget.h"
    test = '#define LATE_NAME "late.h"\n#if __has_include(LATE_NAME)\n#define WIDGET_LATE 1\n#endif\n'
    header.write_text(header.read_text() + test)
    has_late = [*run_python, "-c", "from acme.bindings import widget; print(hasattr(widget, 'LATE'))"]
    assert system.call(*has_late, folder=widget) == "False"
    header.with_name("late.h").touch()
    assert system.call(*has_late, folder=widget) == "True"

    made = system.call("orchestrate", "wheel", folder=widget)
    assert "-manylinux" in made and made.endswith(f"_{processor}.whl")
    assert system.call("orchestrate", "verify", made, folder=widget) == f"{made}: ok"
