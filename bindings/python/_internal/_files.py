"""Finds the shared libraries and the device code that were built with the package."""

import os


def built_file(path: str) -> str:
    """Return where the file that the manifest names so, such as "acme/libops.so", is for the CUDA major in use."""
    from ._build import BUNDLED_FOLDER

    # In a wheel of several majors, each build has a tree of its own, and only equal files are shared.
    for folder in (os.path.dirname(BUNDLED_FOLDER), os.path.dirname(os.path.dirname(os.path.abspath(__file__)))):
        levels = [os.pardir] * (__name__.count(".") - 1)
        if os.path.isfile(found := os.path.normpath(os.path.join(folder, *levels, path))):
            return found
    raise FileNotFoundError(f"{path} is no file of this build; a feature or the CUDA major may have left it out")
