"""Mistakes in a manifest, files as people save them, and init and add."""

import re
import subprocess
import tomllib

import pytest
from harness import TINY_HEADER, TINY_MANIFEST, Project

RULES = "[tool.orchestrate.library.alpha.function]\n"


@pytest.mark.parametrize(
    ("addition", "line", "complaint"),
    [
        ('prefx = "a"', 10, r"library\.alpha\.prefx: unknown key 'prefx'; did you mean 'prefix'\?"),
        ("defines = 3", 10, r"alpha\.defines: expected a list of strings"),
        ('defines = ["A\\n#include <x>"]', 10, "is not NAME or NAME=value"),
        (
            'status = { type = "int", exception = "no good" }',
            10,
            r"status\.exception: 'no good' is not usable as a name",
        ),
        ('status = { type = "itn" }', 10, r"no function returns the type 'itn'; did you mean 'int'\?"),
        ('infer = ["handels"]', 10, r"did you mean 'handles'\?"),
        ("prefix = ", 10, "not valid TOML"),
        ("[tool.orchestrate.library.nvrct]", 10, r"'nvrct' is not in the catalogue; did you mean 'nvrtc'\?"),
        ('[tool.orchestrate.library.beta]\nheaders = ["b.h"]', 10, "the key 'soname' is missing"),
        ('[tool.orchestrate.library.beta]\nheaders = ["b.h"]\nsoname = { 13 = "b.so" }', 10, "for each CUDA major"),
        (RULES + "alphaAdd = { relase-gil = false }", 11, r"did you mean 'release-gil'\?"),
        (
            RULES + "alphaAd = { release-gil = false }",
            11,
            r"no function in the headers matches 'alphaAd'; did you mean 'alphaAdd'\?",
        ),
        (RULES + 'alphaAdd = { returns = ["c"] }', 11, "alphaAdd has no parameter 'c'"),
        (RULES + 'alphaAdd = { returns = ["a"] }', 11, "does not fit 'a' of alphaAdd: it is no pointer"),
    ],
)
def test_a_mistake_names_its_place(tiny, addition, line, complaint):
    tiny.write("pyproject.toml", TINY_MANIFEST + addition + "\n")
    assert re.match(rf"error: {tiny.root}/pyproject\.toml:{line}: .*{complaint}", tiny.fails("build", status=2))


def test_a_rule_for_another_version_may_fit_nothing(tiny):
    tiny.write("pyproject.toml", TINY_MANIFEST + RULES + 'alphaLater = { returns = ["x"], optional = true }\n')
    assert "alphaLater" in tiny.json("coverage")["libraries"][0]["unused_rules"][0]


def test_clashing_names_are_refused(tiny):
    tiny.write("include/alpha.h", "int alphaGetX(void);\nint alpha_get_x(void);\n")
    assert "alphaGetX and alpha_get_x would both be named 'get_x'" in tiny.fails("build", status=2)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["build", "--cuda", "14"], "registered lines are 13, 12"),
        (["build", "--cuda", "12.9"], "neither a CUDA major"),
        (["biuld"], "did you mean 'build'?"),
        (["build", "--jsno"], "did you mean '--json'?"),
        (["build", "-C", "nowhere"], "no folder nowhere"),
        (["build", "-C", "/"], "`orchestrate init` starts a project"),
        (["coverage", "alhpa"], "did you mean 'alpha'?"),
        (["gc", "--max-size", "lots"], "not a size"),
    ],
)
def test_bad_usage(tiny, arguments, complaint):
    assert complaint in tiny.fails(*arguments, status=2)


def test_files_as_people_save_them(tmp_path, project):
    odd = Project(tmp_path / "Zoë's prøject $(x) #1", project.store).without_real_toolkits().make_tiny()
    odd.write(
        "pyproject.toml",
        b"\xef\xbb\xbf" + TINY_MANIFEST.replace('"first"', '"my héaders #$x"').replace("\n", "\r\n").encode(),
    )
    odd.write(
        "include/alpha.h",
        b"\xef\xbb\xbf"
        + TINY_HEADER.replace("int alphaAdd", "/** Caf\xe9. */\nint alphaAdd").replace("\n", "\r\n").encode("latin-1"),
    )
    odd.write("my héaders #$x/shared.h", "#define SHARED 20\n")
    assert odd.python("from tiny import alpha; print(alpha.SHARED, ascii(alpha.add.__doc__[:5]))") == r"20 'Caf\ufffd.'"
    odd.write("my héaders #$x/shared.h", "#define SHARED 21\n")
    assert odd.constant("SHARED") == 21
    odd.write("pyproject.toml", TINY_MANIFEST.encode("utf-16"))
    assert "save it as UTF-8" in odd.fails("build", status=2)


def test_a_header_written_for_c_alone(tiny):
    tiny.write("include/alpha.h", "_Bool isatty(int);\nunsigned long strlen(const char* restrict text);\n")
    tiny.edit("pyproject.toml", "libalpha.so", "libc.so.6")
    assert tiny.python("from tiny import alpha; print(alpha.strlen('four'), alpha.isatty(arg0=99))") == "4 False"


def test_init_proposes_a_recipe_and_marks_its_guesses(project):
    project.copy_from("examples/widget")
    (project.root / "pyproject.toml").unlink()
    command = ["cc", "-shared", "-fPIC", "-Iinclude", "-Wl,-soname,libwidget.so.1", "library/widget.c"]
    subprocess.run([*command, "-o", "libwidget.so"], cwd=project.root, check=True)
    project.run("init", "--header", "include/widget.h", "--name", "acme")
    text = (project.root / "pyproject.toml").read_text()
    recipe = tomllib.loads(text)["tool"]["orchestrate"]["library"]["widget"]
    assert (recipe["prefix"], recipe["status"]) == (
        "widget",
        {"type": "widgetStatus_t", "message": "widgetGetErrorString"},
    )
    assert recipe["function"] == {"widgetCreate": {"returns": ["handle"]}} | {
        name: {"returns": ["value"]} for name in ("widgetGetDistance", "widgetGetTicks")
    }
    assert (recipe["soname"], recipe["bundle"], text.count("# guess")) == ("libwidget.so.1", "libwidget.so", 7)
    assert project.python("from acme.bindings import widget; print(widget.WidgetError(1))").endswith(
        "spring would break"
    )


def test_coverage_accounts_for_every_declaration(project):
    covered = project.make_gadget().json("coverage")["libraries"][0]
    entries = {entry["c_name"]: entry for entry in covered["declarations"]}
    declared = set(re.findall(r"\b_*gadget[A-Z]\w*(?=\()", (project.root / "gadget.h").read_text()))
    assert declared - set(entries) == {"gadgetRenamed_v2", "gadgetGrid"} - set(entries)
    expected = {
        "gadgetCreate": ("pythonic", ""),
        "gadgetAddressOf": ("raw", "pointer"),
        "gadgetGetConfig": ("pythonic", "inferred outputs: config"),
        "gadgetPrint": ("skipped", "variable arguments (gadget.h:"),
        "gadgetVariable": ("pythonic", ""),
        "GADGET_TWICE": ("skipped", "neither a constant"),
        "gadgetScene.unsupported": ("skipped", "no Python form"),
    }
    for name, (status, reason) in expected.items():
        assert (entries[name]["status"], reason in entries[name]["reason"]) == (status, True)
    assert re.search(r"skipped +function +gadgetPrint", project.run("coverage").stdout)


def test_init_follows_a_header_that_includes_from_the_folder_above(project):
    project.write("include/acme/types.h", "#define ACME_SIZE 4\n")
    project.write("include/acme/api.h", "#include <acme/types.h>\n")
    assert "declares no function itself" in project.run("init", "--header", "include/acme/api.h").stderr
    assert project.python("from project.bindings import api; print(api.ACME_SIZE)") == "4"


def test_init_renames_what_would_clash(project):
    project.write(
        "ab.h",
        "int abPutCHAR(char* text, int size);\nint abPutChar(char* text, int size);\nint abPut(void);\nint put(void);\n",
    )
    project.run("init", "--header", "ab.h")
    assert project.python("from project.bindings import ab; print(*ab.__all__)") == "put put_ put_char put_char_"


def test_a_prefix_that_no_name_can_have_is_pointed_out(tiny):
    tiny.edit("pyproject.toml", 'prefix = "alpha"', 'prefix = "alpha."')
    assert "library.alpha: no C name can start with the prefix 'alpha.'" in tiny.run("build").stderr
