"""Compares one generated module with NVIDIA's of the same name, and prints the outcome as JSON."""

import importlib
import importlib.util
import inspect
import json
import re
import sys

# Any other library is nvmath's.
PACKAGES = {"cuda.bindings": ["nvvm", "nvjitlink", "nvfatbin"], "cuquantum.bindings": ["custatevec", "cutensornet"]}


def public(module):
    return {name: getattr(module, name) for name in dir(module) if not name.startswith("_")}


def enter_without_running(*packages):
    """cuquantum's `__init__.py` needs CuPy, and its bindings do not."""
    for package in packages:
        sys.modules[package] = importlib.util.module_from_spec(importlib.util.find_spec(package))


def callable_alike(theirs, ours, described):
    """Their parameters are ours in the long or the short form, and they return what we do."""
    wanted = list(inspect.signature(theirs).parameters)
    if described is None:
        return wanted == list(inspect.signature(ours).parameters)
    passed = [entry for entry in described["parameters"] if entry["passed"] != "never"]
    they_return = (
        re.search("-> (?!void)", theirs.__doc__.partition("\n")[0]) is not None or "Returns:" in theirs.__doc__
    )
    if wanted == [entry["name"] for entry in passed if entry["passed"] == "always"]:
        return bool(described["returns"]) or not they_return
    view = any(entry["role"] == "view" for entry in described["parameters"])
    we_return = view or len(passed) < len(described["parameters"]) or "(result)" in described["returns"]
    return wanted == [entry["name"] for entry in passed] and we_return == they_return


def main(library, coverage_file):
    with open(coverage_file) as file:
        api = next(entry["api"] for entry in json.load(file)["libraries"] if entry["library"] == library)
    package = next((package for package, libraries in PACKAGES.items() if library in libraries), "nvmath.bindings")
    if package == "cuquantum.bindings":
        enter_without_running("cuquantum", "cuquantum.bindings")
    theirs = public(importlib.import_module(f"{package}.{library}"))
    if library == "cusolverDn":
        theirs |= public(importlib.import_module(f"{package}.cusolver"))
    ours = public(importlib.import_module(f"acme.bindings.{library}"))
    functions = {function["name"]: function for function in api["functions"].values()}

    # What the header declares is judged by C names, so that a misnamed function still counts.
    def squashed(name):
        return name.replace("_", "").lower()

    declared = [
        squashed(name)
        for name in [
            *api["functions"],
            *api["enums"],
            *(entry["name"] for entry in api["skipped"] if entry["kind"] == "function"),
        ]
    ]
    agree, differ = [], []
    for name, item in theirs.items():
        is_class = isinstance(item, type)
        if is_class and issubclass(item, Exception):
            (agree if issubclass(ours.get(name, int), Exception) else differ).append(name)
        elif not callable(item) or (
            name not in ours
            and not any(c_name.removesuffix("t" if is_class else "").endswith(squashed(name)) for c_name in declared)
        ):
            continue
        elif name not in ours:
            differ.append(name)
        elif hasattr(item, "__members__"):
            members = {key: int(value) for key, value in ours[name].__members__.items()}
            for key, value in item.__members__.items():
                if int(value) in members.values():
                    (agree if members.get(key) == int(value) else differ).append(f"{name}.{key}")
        else:
            (agree if is_class or callable_alike(item, ours[name], functions.get(name)) else differ).append(name)
    print(json.dumps({"agree": len(agree), "differ": differ}))


if __name__ == "__main__":
    main(*sys.argv[1:])
