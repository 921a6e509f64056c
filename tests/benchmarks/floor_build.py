"""Builds the hand-written C module that calls are compared with."""

import subprocess
import sysconfig
from pathlib import Path


def build_floor(folder):
    """Compile floor.c for this interpreter, as the module `floor` in that folder."""
    flags = ["-shared", "-fPIC", "-O2", "-fno-plt", "-DNDEBUG", f"-I{sysconfig.get_path('include')}"]
    subprocess.run(["cc", *flags, Path(__file__).with_name("floor.c"), "-o", Path(folder, "floor.so")], check=True)
