"""Sizes, offsets, constants and calls are those of a C program. ORCHESTRATE_RANDOM_HEADERS sets how many headers."""

import json
import os

from random_header import RandomHeader

COMPARE = """
import importlib, json, sys
outcome = {"right": 0, "skipped": 0, "wrong": []}
for name in sys.argv[1:]:
    module = importlib.import_module(f"acme.{name}")
    for code, may_be_skipped, expected in json.load(open(f"{name}.json")):
        scope = {"r": module}
        try:
            exec(code, scope)
        except AttributeError as error:
            outcome["skipped"] += 1
            outcome["wrong"] += [] if may_be_skipped else [(name, code, str(error))]
            continue
        value = scope["value"]
        if isinstance(value, str) and "hex()" not in code:
            value = value.encode("utf-8", "surrogateescape").hex()
        outcome["right"] += value == expected
        outcome["wrong"] += [] if value == expected else [(name, code, value, expected)]
print(json.dumps(outcome))
"""


def test_random_headers_are_bound_as_the_c_compiler_sees_them(project):
    names = [f"random{seed}" for seed in range(int(os.environ.get("ORCHESTRATE_RANDOM_HEADERS", "4")))]
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "acme"\n')
    for seed, name in enumerate(names):
        header, source = RandomHeader(seed, is_c_alone=seed % 2 == 1).texts()
        project.write(f"{name}.h", header.encode())
        project.write(f"{name}.c", f'#include "{name}.h"\n{source}'.encode())
        project.call("cc", "-w", "-Wno-psabi", "-fPIC", "-c", f"{name}.c")
        project.call("cc", f"{name}.o", "-o", name)
        project.call("cc", "-shared", f"{name}.o", "-o", f"lib{name}.so")
        project.write(f"{name}.json", project.call(f"./{name}").encode())
        keys = f'headers = "{name}.h"\nsoname = "lib{name}.so"\nlibrary-dirs = "."\nprefix = "r"\n'
        project.append("pyproject.toml", f"[tool.orchestrate.library.{name}]\n{keys}")

    outcome = json.loads(project.run("run", "--", "python", "-c", COMPARE, *names).stdout)
    assert outcome["wrong"] == []
    assert outcome["skipped"] < outcome["right"] // 10
    assert outcome["right"] > 100 * len(names)
