"""Values that differ by platform, and what is said where a platform cannot be built. tests/e2e builds for them."""

import json
import re

import pytest
from harness import planned
from provisions import ROOT

WINDOWS = ("--platform", "windows-x86_64")


def with_keys(tiny, keys):
    tiny.append("pyproject.toml", keys + "\n")
    return tiny


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('{ linux = ["X=1"], windows = ["X=2"] }', 1),
        ('{ linux = ["X=1"], linux-x86_64 = ["X=2"], default = ["X=3"] }', 2),
        ('{ linux-aarch64 = ["X=1"], default = ["X=3"] }', 3),
        ('{ windows = ["X=1"] }', 0),
        ('{ 12 = ["X=1"], 13 = { linux = ["X=4"] } }', 4),
        ('{ linux = { 12 = ["X=1"], 13 = ["X=5"] } }', 5),
        ('{ 13 = { windows = ["X=1"] } }', 0),
    ],
)
def test_a_value_is_chosen(tiny, value, expected):
    tiny.append("include/alpha.h", "#ifndef X\n#define X 0\n#endif\n#define ALPHA_X X\n")
    (covered,) = with_keys(tiny, f"defines = {value}").json("coverage")["libraries"]
    assert str(covered["api"]["constants"]["ALPHA_X"]["value"]) == str(expected)


def test_a_name_that_is_also_a_systems_stays_a_name(tiny):
    tiny.append("include/alpha.h", "int alphaTile(int windows);\n")
    with_keys(tiny, 'function.alphaTile.rename = { windows = "count" }')
    assert tiny.python("from tiny import alpha; print(alpha.tile.__text_signature__)").endswith("count)")


def test_the_tool_knows_each_table_of_names():
    """Otherwise a parameter called `windows` in a new one would be taken for a choice."""
    definitions = json.loads((ROOT / "docs/manifest.schema.json").read_text())["$defs"]
    entries = [item for table in definitions.values() for item in table.get("properties", {}).items()]
    source = (ROOT / "orchestrator/manifest/by_platform.cpp").read_text()
    lists = ["".join(re.findall(r'"(.*)"', text)) for text in re.findall(r"tables_of_\w+ =(.*?);", source, re.S)]
    assert {key for key, entry in entries if entry.get("type") == "object"} == set("|".join(lists).split("|"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('defines = { linux = ["A"], mac = ["B"] }', "has only the keys linux, linux-x86_64"),
        ('defines = { windoze = ["A"] }', "which 'windoze' does not; did you mean 'windows'"),
        ('platforms = ["linux-arm64"]', "did you mean 'linux-aarch64'"),
        ("platforms = []", "list at least one platform"),
        ('platform = ["linux"]', "did you mean 'platforms'"),
        ("defines = { linux = 3 }", "The manifest was read for linux-x86_64"),
    ],
)
def test_mistakes_are_named(tiny, keys, message):
    assert message in with_keys(tiny, keys).fails("build", status=2)


def test_an_unknown_platform(tiny):
    assert "did you mean 'windows-x86_64'" in tiny.fails("build", "--platform", "windows-x86", status=2)
    assert "takes one platform" in tiny.fails("run", "--platform", "all", "--", "python", status=2)
    assert "no CUDA 12 for windows-arm64" in tiny.fails("build", "--platform", "windows-arm64", "--cuda", 12, status=2)


def test_a_library_that_a_platform_lacks(tiny):
    with_keys(tiny, 'known-platforms = ["windows"]')
    assert 'add `platforms = ["windows-x86_64", "windows-arm64"]`' in tiny.fails("build", status=2)
    assert not list(with_keys(tiny, 'platforms = ["windows"]').site().glob("tiny/alpha*"))
    assert "NVIDIA has no nccl for windows-x86_64" in tiny.fails(
        "toolkit", "install", 13, *WINDOWS, "--library", "nccl", status=2
    )


def test_what_is_missing_is_named_with_its_command(tiny):
    command = "`orchestrate toolkit install 13 --platform windows-x86_64`"
    assert command in tiny.fails("build", *WINDOWS)
    report = tiny.run("doctor", *WINDOWS, status=1).stdout
    assert re.search(rf"FAIL compiler .*{command}", report) and "FAIL CUDA 13" in report


def test_the_plan_sees_other_platforms_files(tiny):
    table = '[tool.orchestrate.extension.m]\nsources = { linux = ["a.c"], windows = ["b.c"] }'
    with_keys(tiny, table).edit("pyproject.toml", '"libalpha.so"', '{ linux = "libalpha.so", windows = "alpha.dll" }')
    for name in ("a.c", "b.c", "c.c"):
        tiny.write(name, "")
    tiny.make_installable().commit()
    tiny.append("b.c")
    assert "m" in planned(tiny)[". 13"]["targets"]
