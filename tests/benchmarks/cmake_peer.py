"""Builds examples/kernels with scikit-build-core, CMake and ninja, as an editable that rebuilds on import."""

import subprocess
import sys

from provisions import toolkit

PYPROJECT = """
[build-system]
requires = ["scikit-build-core", "pybind11"]
build-backend = "scikit_build_core.build"

[project]
name = "peer"
version = "1.0"

[tool.scikit-build]
build-dir = "build"
editable.rebuild = true
editable.verbose = false
"""

CMAKE = """
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_COMPILER {cuda}/bin/nvcc)
set(CMAKE_CUDA_FLAGS -L{cuda}/lib)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(peer LANGUAGES CXX CUDA)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(layers {options} {sources}/module.cpp {sources}/bias_relu.cu {sources}/scale.cu)
target_include_directories(layers PRIVATE {site} {headers} {cuda}/include)
target_link_directories(layers PRIVATE {cuda}/lib)
target_compile_definitions(layers PRIVATE ORCHESTRATE_CUDA_MAJOR=13 ORCHESTRATE_PACKAGE=dense.bindings)
install(TARGETS layers DESTINATION peer)
"""


def install(folder, project, site, options):
    """Return the command that imports the module. It shares the project's sources, and gets its bindings ready-made."""
    folder.mkdir()
    places = {"cuda": toolkit("13.0") / "nvidia/cu13", "sources": project.root / "src", "site": site}
    headers = project.build()["site"] + "/../generated/include"
    subprocess.run(["cp", "-r", headers, folder / "include"], check=True)
    (folder / "pyproject.toml").write_text(PYPROJECT)
    (folder / "CMakeLists.txt").write_text(CMAKE.format(options=options, headers=folder / "include", **places))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation", "--target", folder / "packages"]
    subprocess.run([*pip, "--editable", folder], check=True)
    code = f"import site, sys; site.addsitedir('{folder}/packages'); sys.path.append('{site}'); import peer.layers"
    return [sys.executable, "-c", code]
