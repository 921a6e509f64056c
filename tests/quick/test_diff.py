"""Whom `diff` says that each kind of change breaks, and saved files that it refuses."""

import json
import shutil

import pytest
from harness import TINY_MANIFEST, changes_in
from provisions import ROOT

# Saved by the first release of its format, which every later one must read.
SAVED = ROOT / "tests/saved/api-v1.json"


HEADER = """
typedef enum { ALPHA_RED, ALPHA_BLUE } alphaColor;
typedef struct { int x; short y; } alphaPoint;
typedef int alphaCount;
#define ALPHA_FLAG 4
#define ALPHA_VERSION 1
int alphaPaint(alphaColor color, alphaCount times);
void alphaSize(long* size);
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("alphaCount times", "alphaCount count", {"alphaPaint python-signature": "python"}),
        ("int alphaCount", "long alphaCount", {"alphaPaint signature": "cimport", "alphaCount type": "cimport"}),
        (
            "int alphaCount",
            "unsigned alphaCount",
            {"alphaPaint signature": "python cimport", "alphaCount type": "cimport"},
        ),
        ("int alphaPaint", "double alphaPaint", {"alphaPaint signature": "python cimport"}),
        ("ALPHA_BLUE", "ALPHA_BLUE, ALPHA_GREEN", {"alphaColor.ALPHA_GREEN added": ""}),
        ("ALPHA_BLUE", "ALPHA_BLUE = 7", {"alphaColor.ALPHA_BLUE value": "cimport"}),
        ("short y", "int y", {"alphaPoint.y type": "cimport"}),
        ("short y", "short z", {"alphaPoint.y removed": "python cimport", "alphaPoint.z added": ""}),
        ("FLAG 4", "FLAG 8", {"ALPHA_FLAG value": "cimport"}),
        ("VERSION 1", "VERSION 2", {"ALPHA_VERSION value": ""}),
        ('"alpha"\n', '"alpha"\nfunction.alphaSize.returns = "size"\n', {"alphaSize python-signature": "python"}),
        ('"alpha"\n', '"alpha"\nfunction.alphaSize.name = "extent"\n', {"alphaSize name": "python"}),
        ('"alpha"\n', '"alpha"\nfunction.alphaSize.release-gil = false\n', {}),
    ],
)
def test_who_a_change_breaks(tiny, old, new, expected):
    tiny.write("include/alpha.h", HEADER.replace(old, new))
    tiny.write("pyproject.toml", TINY_MANIFEST.replace(old, new))
    result = tiny.run("diff", "--against", SAVED, "--json", status=int(any(expected.values())))
    found = {" ".join(key): " ".join(each["breaks"]) for key, each in changes_in(json.loads(result.stdout)).items()}
    assert found == expected


def test_variables_are_compared_and_a_file_without_any_still_reads(tiny):
    def changes(saved, status):
        result = tiny.run("diff", "--against", saved, "--json", status=status)
        return {" ".join(key): each["breaks"] for key, each in changes_in(json.loads(result.stdout)).items()}

    tiny.write("include/alpha.h", HEADER + "extern int alphaLevel, alphaGone;")
    assert changes(SAVED, 0) == {"alphaLevel added": [], "alphaGone added": []}
    tiny.run("diff", "--save", "api.json")
    tiny.write("include/alpha.h", HEADER + "extern const int alphaLevel;")
    assert changes("api.json", 1) == {"alphaLevel type": ["python"], "alphaGone removed": ["python"]}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"format_version": 1', '"format_version": 2', "format version 2"),
        ('"lines"', '"lines', "is no saved API description"),
        ('"lines": ', '"lines": ' + "[" * 100000, "nested too deeply"),
        ('"fields"', '"feilds"', "is damaged"),
    ],
    ids=["newer", "syntax", "deep", "incomplete"],
)
def test_a_description_that_cannot_be_used(tiny, old, new, complaint):
    tiny.write("include/alpha.h", HEADER)
    shutil.copy(SAVED, tiny.root / "api.json")
    tiny.edit("api.json", old, new)
    assert complaint in tiny.fails("diff", "--against", "api.json", status=2)


def test_saving_overwrites_no_other_file(tiny):
    assert "is no saved API description" in tiny.fails("diff", "--save", "pyproject.toml", status=2)
    assert (tiny.root / "pyproject.toml").read_text() == TINY_MANIFEST
