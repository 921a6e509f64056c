"""Mistakes in pins and monorepos, and parts that belong to some lines."""

import re
from pathlib import Path

import pytest
from harness import TINY_MANIFEST, c_module


@pytest.mark.parametrize("lines", ['["<12.4"]', '[">=12.9,<12.4"]', '["12.x"]', "[12.4]", "[11]"])
def test_a_pin_that_allows_nothing_is_a_mistake(tiny, lines):
    tiny.set_lines(lines)
    assert "pyproject.toml:4: tool.orchestrate.cuda: expected a CUDA major" in tiny.fails("build", status=2)


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("solver", '"../core"', '"../cor"', r"solver/pyproject.toml:\d+: .*'../cor' has no pyproject.toml"),
        ("core", "cuda = [13,", 'depends-on = "../solver"\ncuda = [13,', "in a circle: .*core -> .*solver"),
        ("solver", "depends-on", "cuda = [14]\ndepends-on", "'../core' has no line for CUDA 14"),
        ("solver", '["python", "-m", "pytest"]', '"python -m pytest"', "write it as a list of words"),
        (".", '"3.13"', '"${{ x }}"', r"ci.pythons: expected a value such as"),
    ],
)
def test_mistakes_in_a_monorepo(monorepo, file, old, new, complaint):
    assert "only lists projects; name one, as in -C core" in monorepo.fails("build", status=2)
    monorepo.edit(f"{file}/pyproject.toml", old, new)
    assert re.search(complaint, monorepo.fails("check", status=2))


def test_a_library_or_extension_of_one_line(tiny):
    extension = '[tool.orchestrate.extension."tiny.old"]\ncuda = [12]\nsources = "tiny/old.c"\n'
    tiny.write("pyproject.toml", TINY_MANIFEST + "cuda = 13\n" + extension)
    tiny.write("tiny/old.c", c_module("old"))
    made = [
        {path.name.split(".")[0] for path in Path(build["site"], "tiny").iterdir()} & {"alpha", "old"}
        for build in tiny.json("build", "--cuda", "all")["builds"]
    ]
    assert made == [{"alpha"}, {"old"}]
    tiny.edit("pyproject.toml", "cuda = [12]", "cuda = [14]")
    assert "the registered lines are 13, 12" in tiny.fails("build", status=2)
