"""What a person at a shell gets: completion, and messages with colour and their own paths."""

import re

import pytest
from harness import c_module, without_colours
from provisions import ORCHESTRATE


def completed(project, line):
    return project.run("--complete", *line.split(" ")).stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("bu", ["build"]),
        ("-q toolkit ", ["list", "install"]),
        ("build --c", ["--cuda", "--config"]),
        ("build --strict --cuda ", ["14", "12", "all"]),
        ("build --cuda=1", ["--cuda=14", "--cuda=12"]),
        ("build --cuda = 1", ["14", "12"]),
        ("wheel --platform win", ["windows-x86_64", "windows-arm64"]),
        ("run --no-feature ", ["fp8"]),
        ("add cusparse", ["cusparse", "cusparseLt"]),
        ("coverage ", ["alpha"]),
        ("ci run gpu", ["gpu-test"]),
        ("build --trace ", []),
        ("run -- bu", []),
        ("-C / build --cuda ", ["13", "12", "all"]),
    ],
)
def test_what_is_offered(tiny, line, expected):
    tiny.set_lines("[14, 12]\nfeature.fp8 = {}")
    assert sorted(completed(tiny, line)) == sorted(expected)


def test_a_broken_manifest_still_completes(tiny):
    tiny.append("pyproject.toml", "[[[")
    assert completed(tiny, "build --cuda 1") == ["13", "12"]


def test_bash_and_an_unknown_shell(tiny):
    script = 'eval "$("$0" completion bash)"; COMP_WORDS=(orchestrate toolkit in) COMP_CWORD=2; _orchestrate "$0"; echo "${COMPREPLY[@]}"'
    assert tiny.call("bash", "-c", script, ORCHESTRATE) == "install\n"
    assert "bash, fish and zsh" in tiny.fails("completion", "csh", status=2)


def test_run_passes_each_word_on_as_it_is(tiny):
    words = ["[1,2]", "[]", "", "{}", "%%", "++", "--", "-q", "a,b", '"quoted"', "[[x]]", "run"]
    assert tiny.run("run", "--", "printf", "%s\n", *words).stdout.splitlines() == words
    assert tiny.run("run", "printf", "%s\n", "[1,2]").stdout == "[1,2]\n"
    assert tiny.run("run", "echo", "-q", "[1,2]", "-", "[3]", "-5", "[]").stdout == "[1,2] - [3] -5 []\n"


def test_brackets_are_text_to_every_command(tiny):
    tiny.write("[a,b]/notes.txt", "")
    assert tiny.run("run", "-C", "[a,b]", "echo", "found").stdout == "found\n"
    assert "there is no file [a,b]" in tiny.fails("verify", "[a,b]", status=2)


@pytest.fixture
def broken(project):
    project.write(
        "pyproject.toml", '[tool.orchestrate.extension.m]\nsources = ["my src/m.c"]\ninclude-dirs = ["inc"]\n'
    )
    project.write("my src/m.c", c_module("m", '#include "wrong.h"'))
    project.write("inc/wrong.h", 'const char* path = "python/x.h" missing;\n')
    return project


def test_a_compilers_error_names_the_users_files_and_quotes_them_as_they_are(broken):
    message = broken.fails("build")
    assert f"from {broken.root}/my src/m.c:1" in message
    assert f"\n{broken.root}/inc/wrong.h:1:" in message
    assert '| const char* path = "python/x.h" missing;' in message
    assert "\x1b" not in message


def test_on_a_terminal_it_is_the_same_in_colour(broken):
    coloured = broken.run_on_terminal("build", "-q")
    assert re.search(r"wrong\.h:1:\d+:.*\x1b\[[01;]*31m.*error", coloured)
    assert without_colours(coloured) == broken.fails("build")
    assert "\x1b[" not in broken.run_on_terminal("build", "-q", NO_COLOR="1")


def test_a_terminal_takes_any_amount_and_changes_no_key(broken):
    broken.write("inc/wrong.h", "".join(f"#warning number {number}\n" for number in range(2000)))
    assert without_colours(broken.run_on_terminal("build")).count("warning: #warning number") == 2000
    broken.run("clean")
    assert broken.executed() == set()
