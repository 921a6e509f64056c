"""Other shells than bash, and the messages of other tools than the host's compiler."""

import re
import shutil

import pytest
from harness import c_module, need, need_nvcc, without_colours
from provisions import ORCHESTRATE

# Types a line and a tab into a real zsh, and prints what the line has become.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; eval "$(orchestrate completion zsh)"'
zpty -w shell $'orchestrate toolkit ins\t\C-aprint -r got:${:-} '
zpty -r shell seen '*got: orch*'$'\n'
print -r -- $seen
"""


@pytest.fixture
def shell_project(project):
    project.env |= {"PATH": f"{ORCHESTRATE.parent}:{project.env['PATH']}", "HOME": str(project.root), "TERM": "xterm"}
    return project


def test_fish_completes(shell_project):
    fish = need(shutil.which("fish"), "fish")
    shell_project.write("some.whl", "")
    script = "orchestrate completion fish | source; complete -C 'orchestrate toolkit in'; complete -C 'orchestrate verify so'"
    assert shell_project.call(fish, "-c", script).split() == ["install", "some.whl"]


def test_zsh_completes(shell_project):
    zsh = need(shutil.which("zsh"), "zsh")
    assert "got: orchestrate toolkit install" in shell_project.call("timeout", "60", zsh, "-f", "-c", ZSH)


@pytest.mark.parametrize(
    ("source", "text", "place", "compiler"),
    [
        ("k.cu", "__global__ void k() { missing(); }", "k.cu(1)", "c++"),
        ("k.cpp", "void k() { missing(); }", "k.cpp:1:", "clang++-19"),
    ],
)
def test_errors_keep_their_colour_and_the_users_path(project, source, text, place, compiler):
    need_nvcc(13)
    project.env["CXX"] = str(need(shutil.which(compiler), compiler))
    project.write("pyproject.toml", f'[tool.orchestrate.extension.m]\nsources = ["m.c", "src/{source}"]\n')
    project.write("m.c", c_module("m"))
    project.write(f"src/{source}", text)
    line = next(line for line in project.run_on_terminal("build", "-q").splitlines() if place in line)
    assert re.search(r"\x1b\[[01;]*31m.*error", line)
    assert without_colours(line).startswith(f"{project.root}/src/{place}")


def test_cython_and_the_scanner_name_the_users_files(tiny):
    tiny.append("pyproject.toml", '[tool.orchestrate.extension."tiny.m"]\nsources = ["src/m.pyx"]\n')
    tiny.write("src/m.pyx", "cdef int x = missing()\n")
    assert f"{tiny.root}/src/m.pyx:1:" in tiny.fails("build")
    tiny.write("src/m.pyx", "")
    tiny.write("include/shared.h", 'int broken = "project/x.h" 1;\n')
    message = tiny.run_on_terminal("build", "-q")
    assert re.search(rf"{tiny.root}/include/shared.h:1:\d+: \x1b\[1;31merror", message)
    assert 'int broken = "project/x.h" 1;' in message
