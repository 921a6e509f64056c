"""The variables that an editable install keeps for its rebuilds. importer/rebuild.py applies them."""

import os
import shlex

# Rebuilds get these as the install had them, set or unset.
COMPILER_VARIABLES = """
    CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS
    CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH LD_RUN_PATH
    GCC_EXEC_PREFIX GCC_COMPARE_DEBUG CCC_OVERRIDE_OPTIONS SOURCE_DATE_EPOCH
    CUDAARCHS CUDAFLAGS CUDAHOSTCXX NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
    INCLUDES SYSTEM_INCLUDES PTXAS_FLAGS CUDAFE_FLAGS
"""
# Likewise, but only for the major that was installed.
TOOLKIT_VARIABLES = "CUDA_HOME CUDA_PATH CONDA_PREFIX"
# The install's folders go before those of the importing process.
SEARCH_PATHS = "PATH LD_LIBRARY_PATH"
# How pip, build and uv name the folders of their isolated environments.
TEMPORARY_ENVIRONMENTS = ("pip-build-env-", "build-env-", "builds-v")


def is_temporary(path: str) -> bool:
    return any(part.startswith(TEMPORARY_ENVIRONMENTS) for part in path.split("/"))


def compiler_variables(more_names: list[str]) -> dict[str, str]:
    """`more_names` are those that the manifest has the build read."""
    variables = {name: os.environ.get(name, "") for name in [*COMPILER_VARIABLES.split(), *more_names]}
    # Rebuilds start in the project's root, which this process may not have.
    for name in ("CC", "CXX", "CUDAHOSTCXX", "NVCC_CCBIN"):
        program, space, arguments = variables[name].partition(" ")
        if "/" in program and not os.path.isabs(program) and os.path.exists(program):
            variables[name] = shlex.quote(os.path.abspath(program)) + space + arguments
    return variables


def folder_in(name: str) -> str:
    if folder := os.environ.get(name):
        return os.path.abspath(folder)
    return ""


def toolkit_variables() -> dict[str, str]:
    return {name: folder_in(name) for name in TOOLKIT_VARIABLES.split()}


def search_paths() -> dict[str, str]:
    paths = {}
    for name in SEARCH_PATHS.split():
        folders = os.environ.get(name, "").split(":")
        paths[name] = ":".join(os.path.abspath(folder) for folder in folders if folder and not is_temporary(folder))
    return paths


def default_variables() -> dict[str, str]:
    """The tool's own ways to name a toolkit. They serve where the importing process does not set them."""
    names = [name for name in os.environ if name.startswith("ORCHESTRATE_CUDA") and name.endswith("_HOME")]
    return {name: folder_in(name) for name in [*sorted(names), "ORCHESTRATE_TOOLKITS_DIR"] if folder_in(name)}
