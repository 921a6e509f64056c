"""The real toolkits and programs that the tests use. Run as a script, it fetches the missing ones.

They are kept outside the checkout, in ORCHESTRATE_TEST_DOWNLOADS or the user's cache folder.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORCHESTRATE = ROOT / "build/dev/bin/orchestrate"
DOWNLOADS = Path(os.environ.get("ORCHESTRATE_TEST_DOWNLOADS", Path.home() / ".cache/orchestrate-tests"))
CATALOGUE = sorted(path.stem for path in (ROOT / "bindings/catalogue").glob("*.toml"))
# The libraries that most tests use. The catalogue's others are large, and only one toolkit has more than their headers.
TOOLKIT_LIBRARIES = [
    "cublas", "cublasLt", "cudnn", "cufft", "cufile", "curand", "cusolverDn", "cusparse",
    "driver", "nccl", "nvfatbin", "nvjitlink", "nvml", "nvrtc", "nvvm", "runtime",
]  # fmt: skip
SDK_LIBRARIES = [library for library in CATALOGUE if library not in TOOLKIT_LIBRARIES]

# Name to the version and the installer. Where no conda is found, pip serves for all.
TOOLKITS = {"12.2": ("12.2", "conda"), "12.9": ("12.9", "conda"), "13.0": ("13.0", "pip"), "newest": ("13", "pip")}
# The toolkits that have no library to load.
HEADERS_ONLY = {"12.2", "newest"}
# Those that have the headers of SDK_LIBRARIES, and the one that can load them too.
WITH_SDK_HEADERS = ["12.9", "13.0", "newest"]
WITH_SDK_LIBRARIES = "13.0"
# An index may get these libraries' wheels later than the rest of a release. They must not hold "newest" back.
LATE_LIBRARIES = [library for library in SDK_LIBRARIES if library.startswith(("npp", "nvjpeg"))]
CONDA_ENVIRONMENTS = {
    "python3.13": ["python=3.13.*=*_cp313", "numpy", "pytest"],
    "python3.13t": ["python-freethreading=3.13", "numpy", "pytest"],
    "python3.14": ["python=3.14.*=*_cp314", "numpy", "pytest"],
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

# The toolkits folder of the tests that build for other platforms, and the releases that each platform has there.
PLATFORMS_FOLDER = DOWNLOADS / "platforms"
PLATFORM_RELEASES = {"linux-aarch64": ["13.0", "12.9"], "windows-x86_64": ["13.0", "12.9"], "windows-arm64": ["13"]}
# Those that qemu or Wine runs. They get a Python, the C++ library, and the libraries of examples/jit.
EMULATED = ["linux-aarch64", "windows-x86_64"]


def conda():
    return shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")


def major_of(name):
    return int(TOOLKITS[name][0][:2])


def toolkit(name):
    return DOWNLOADS / "toolkits" / name / f"cu{major_of(name)}"


def libraries_of(name):
    """CUDA 12.2 has no nvfatbin, and only conda has its cufile."""
    absent = {"nvfatbin", *([] if conda() else ["cufile"])} if name == "12.2" else set()
    return [library for library in TOOLKIT_LIBRARIES if library not in absent]


def sdk_libraries_of(name):
    return SDK_LIBRARIES if name in WITH_SDK_HEADERS else []


def library_options(libraries):
    return [f"--library={library}" for library in libraries]


def installs_of(name):
    """The arguments of each `toolkit install` that makes a toolkit."""
    version, via = TOOLKITS[name]
    common = [version, "--via", via if conda() else "pip"]
    usual = library_options(libraries_of(name))
    sdk = library_options(each for each in sdk_libraries_of(name) if name != "newest" or each not in LATE_LIBRARIES)
    if name in HEADERS_ONLY:
        return [[*common, "--headers-only", *usual, *sdk]]
    if name == WITH_SDK_LIBRARIES:
        return [[*common, "--nvcc", *usual, *sdk]]
    return [[*common, *(["--nvcc"] if conda() else []), *usual], [*common, "--headers-only", *sdk]]


def install(folder, arguments):
    command = [ORCHESTRATE, "-C", "/", "toolkit", "install", *arguments, "--python", sys.executable]
    variables = {"ORCHESTRATE_TOOLKITS_DIR": str(folder), "PIP_QUIET": "1", "PIP_NO_CACHE_DIR": "1"}
    subprocess.run(command, env=os.environ | variables, check=True)


def add_late_headers(root):
    """Take them from the newest release that has them all, and replace no file."""

    def copy_if_absent(source, target):
        if not os.path.exists(target):
            shutil.copy(source, target)

    with tempfile.TemporaryDirectory() as aside:
        install(aside, [TOOLKITS["newest"][0], "--via", "pip", "--headers-only", *library_options(LATE_LIBRARIES)])
        shutil.copytree(
            Path(aside, root.name, "nvidia"), root / "nvidia", copy_function=copy_if_absent, dirs_exist_ok=True
        )


def recipe_of(library):
    return tomllib.loads((ROOT / f"bindings/catalogue/{library}.toml").read_text())


def catalogue_for(platform):
    """The libraries that exist for a platform."""
    names = {platform, platform.partition("-")[0]}
    return [library for library in CATALOGUE if names & set(recipe_of(library).get("known-platforms", names))]


def installs_for_platforms():
    yield ["13.0", "--platform", "linux-x86_64", "--via", "pip", "--headers-only"]
    for platform, releases in PLATFORM_RELEASES.items():
        for release in releases:
            yield [release, "--platform", platform, "--headers-only", *library_options(catalogue_for(platform))]
    to_run = ["--cxx", "--package=numpy", "--package=pytest", *(["--with-python"] if conda() else [])]
    for platform in EMULATED:
        yield ["13.0", "--platform", platform, *to_run, *library_options(["nvrtc", "nvjitlink"])]
    yield ["12.9", "--platform", "windows-x86_64", *library_options(["nvrtc", "nvjitlink"])]


def fetch_platforms():
    # Those that make the C++ library go first, so that the C library is made only once.
    installs = sorted(installs_for_platforms(), key=lambda arguments: "--cxx" not in arguments)
    stamp = PLATFORMS_FOLDER / "made-from.json"
    if not stamp.exists() or json.loads(stamp.read_text()) != installs:
        for arguments in installs:
            install(PLATFORMS_FOLDER, arguments)
        stamp.write_text(json.dumps(installs))


def fetch_toolkit(name):
    """A stamp says what it was made from. One that was made from anything else is made anew."""
    libraries = libraries_of(name) + sdk_libraries_of(name)
    packages = {library: recipe_of(library).get("packages") for library in libraries}
    wanted = json.dumps({"installs": installs_of(name), "packages": packages})
    folder = toolkit(name).parent
    stamp = folder / "made-from.json"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    shutil.rmtree(folder, ignore_errors=True)
    for arguments in installs_of(name):
        install(folder, arguments)
    if name == "newest":
        add_late_headers(toolkit(name))
    stamp.write_text(wanted)


def fetch_for_this_machine():
    for name in TOOLKITS:
        fetch_toolkit(name)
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
            with_uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-cache", "--system-certs"]
            subprocess.run([*with_uv, "--python", DOWNLOADS / name / "bin/python", *packages], check=True)
            (DOWNLOADS / name / "complete").touch()


if __name__ == "__main__":
    # The one mostly compiles, while the other waits for the network.
    with ThreadPoolExecutor() as pool:
        for task in [pool.submit(fetch_platforms), pool.submit(fetch_for_this_machine)]:
            task.result()
