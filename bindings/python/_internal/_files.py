"""Finds the shared libraries and the device code that were built with the package."""

import os
import sys


def add_dll_folders_of(library: str) -> None:
    """Windows has no run paths, so the build lists beside a DLL the folders of those that it needs."""
    if sys.platform == "win32" and os.path.isfile(listing := f"{library}.folders"):
        with open(listing, encoding="utf-8") as lines:
            folders = [os.path.abspath(os.path.join(os.path.dirname(library), line.rstrip("\n"))) for line in lines]
        for folder in filter(os.path.isdir, folders):
            os.add_dll_directory(folder)


def built_file(path: str) -> str:
    """Return where the file that the manifest names so, such as "acme/libops.so", is for the CUDA major in use."""
    from ._build import BUNDLED_FOLDER

    if sys.platform == "win32" and (path.endswith(".so") or ".so." in path):
        path = path.rpartition(".so")[0] + ".dll"
    # In a wheel of several majors, each build has a tree of its own, and only equal files are shared.
    for folder in (os.path.dirname(BUNDLED_FOLDER), os.path.dirname(os.path.dirname(os.path.abspath(__file__)))):
        levels = [os.pardir] * (__name__.count(".") - 1)
        if os.path.isfile(found := os.path.normpath(os.path.join(folder, *levels, path))):
            add_dll_folders_of(found)
            return found
    raise FileNotFoundError(f"{path} is no file of this build; a feature or the CUDA major may have left it out")
