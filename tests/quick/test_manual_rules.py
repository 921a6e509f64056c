"""docs/rules.md, run as it is written: its C is the header, its TOML the recipe, and its Python a session."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from harness import blocks, manual_pages
from provisions import ROOT

PAGE = manual_pages()["rules.md"]
HERE = Path(__file__).parent
SESSION = """
import json, sys
import numpy as np
from manual import kit
from run_sessions import run_statement
names = {"kit": kit, "np": np}
print(json.dumps([run_statement(statement, names) for statement in json.loads(sys.argv[1])]))
"""


def merge(into, more):
    for key, value in more.items():
        into[key] = merge(into[key], value) if key in into else value
    return into


def inline_toml(value):
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join(f"{json.dumps(key)} = {inline_toml(each)}" for key, each in value.items()) + "}"


def recipe():
    keys = {"headers": "kit.h", "include-dirs": ".", "soname": "libkit.so", "library-dirs": ".", "prefix": "kit"}
    for _, text in blocks(PAGE, "toml"):
        merge(keys, tomllib.loads(text)["tool"]["orchestrate"]["library"]["kit"])
    return keys


def test_every_example_gives_what_the_page_shows(project):
    assert "".join(language[0] for language, _ in blocks(PAGE, "c|toml|pycon")) == "ctp" * len(blocks(PAGE, "c"))
    project.write("kit.h", "#include <stddef.h>\n" + "".join(text for _, text in blocks(PAGE, "c")))
    project.call("cc", "-shared", "-fPIC", HERE / "manual_kit.c", "-o", "libkit.so")
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "manual"\nlibrary.kit = {inline_toml(recipe())}\n')
    steps = re.findall(r"^>>> (.*)\n((?:(?!>>>).+\n)*)", "".join(text for _, text in blocks(PAGE, "pycon")), re.M)
    project.env["PYTHONPATH"] = f"{HERE}:{ROOT / 'stubs'}"
    result = project.run("run", "--", "python", "-B", "-c", SESSION, json.dumps([statement for statement, _ in steps]))
    assert "warning" not in result.stderr
    for (statement, shown), printed in zip(steps, json.loads(result.stdout), strict=True):
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed), (statement, printed)


@pytest.mark.parametrize("kind", ["function", "enum", "struct"])
def test_every_key_of_a_rule_has_an_example(kind):
    known = json.loads((ROOT / "docs/manifest.schema.json").read_text())["$defs"][kind]["properties"].keys()
    shown = {key for rule in recipe()[kind].values() for key in rule}
    # The page shows the keys of any rule for functions alone. styles.md has `cython-types`, and quick/cases runs it.
    assert known - shown <= ({"name", "rename", "skip", "optional"} if kind != "function" else {"cython-types"})
