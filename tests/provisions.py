"""The real toolkits and programs that the tests use. Run as a script, it fetches the missing ones.

They are kept outside the checkout, in ORCHESTRATE_TEST_DOWNLOADS or the user's cache folder.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORCHESTRATE = ROOT / "build/dev/bin/orchestrate"
DOWNLOADS = Path(os.environ.get("ORCHESTRATE_TEST_DOWNLOADS", Path.home() / ".cache/orchestrate-tests"))
CATALOGUE = sorted(path.stem for path in (ROOT / "bindings/catalogue").glob("*.toml"))

# Name to the version and the installer. Where no conda is found, pip serves for all.
TOOLKITS = {"12.2": ("12.2", "conda"), "12.9": ("12.9", "conda"), "13.0": ("13.0", "pip"), "newest": ("13", "pip")}
CONDA_ENVIRONMENTS = {
    "python3.13": ["python=3.13.*=*_cp313", "numpy", "pytest"],
    "python3.13t": ["python-freethreading=3.13", "numpy", "pytest"],
    "sccache": ["sccache"],
    "actionlint": ["actionlint"],
    "python3.12": ["python=3.12"],
    "sysroot": ["gxx_impl_linux-64=13", "sysroot_linux-64=2.28"],
    "torch": ["python=3.12", "pytorch=2.13.*=cpu_generic*", "numpy", "ml_dtypes", "pytest", "pip"],
}
# What pip adds to those, for want of a package in conda-forge.
PIP_ADDITIONS = {"torch": ["apache-tvm-ffi==0.1.*", "pybind11>=3"]}
# Environments that pip fills, on conda's python3.12. This torch is PyPI's, and is built for CUDA 13.
PIP_ENVIRONMENTS = {
    "cuda-torch": ["torch==2.11.*", "numpy", "nanobind", "apache-tvm-ffi==0.1.*", "ninja", "setuptools"],
}


def conda():
    return shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")


def major_of(name):
    return int(TOOLKITS[name][0][:2])


def toolkit(name):
    return DOWNLOADS / "toolkits" / name / f"cu{major_of(name)}"


def libraries_of(name):
    return [library for library in CATALOGUE if (name, library) != ("12.2", "nvfatbin")]


def fetch():
    for name, (version, via) in TOOLKITS.items():
        if not toolkit(name).exists():
            command = [ORCHESTRATE, "-C", "/", "toolkit", "install", version, "--python", sys.executable]
            command += ["--nvcc"] if name == "13.0" or (name == "12.9" and conda()) else []
            command += ["--via", via if conda() else "pip", *(f"--library={each}" for each in libraries_of(name))]
            variables = {
                "ORCHESTRATE_TOOLKITS_DIR": str(toolkit(name).parent),
                "PIP_QUIET": "1",
                "PIP_NO_CACHE_DIR": "1",
            }
            subprocess.run(command, env=os.environ | variables, check=True)
    for name, packages in CONDA_ENVIRONMENTS.items():
        if conda() and not (DOWNLOADS / name / "complete").exists():
            shutil.rmtree(DOWNLOADS / name, ignore_errors=True)
            channel = ["--override-channels", "--channel", "conda-forge"]
            subprocess.run(
                [conda(), "create", "--yes", "--quiet", "--prefix", DOWNLOADS / name, *channel, *packages], check=True
            )
            if name in PIP_ADDITIONS:
                subprocess.run([DOWNLOADS / name / "bin/pip", "install", "--quiet", *PIP_ADDITIONS[name]], check=True)
            (DOWNLOADS / name / "complete").touch()
    for name, packages in PIP_ENVIRONMENTS.items():
        if conda() and not (DOWNLOADS / name / "complete").exists():
            subprocess.run([DOWNLOADS / "python3.12/bin/python", "-m", "venv", "--clear", DOWNLOADS / name], check=True)
            # uv unpacks these gigabytes several times faster than pip, but must be told of the system's certificates.
            install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-cache", "--native-tls"]
            subprocess.run([*install, "--python", DOWNLOADS / name / "bin/python", *packages], check=True)
            (DOWNLOADS / name / "complete").touch()


if __name__ == "__main__":
    fetch()
