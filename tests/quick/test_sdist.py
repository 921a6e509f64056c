"""What an sdist holds, what it says of that, and when it is refused."""

import os
import tarfile

import pytest
from harness import c_module

PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\nnone\n"


@pytest.fixture
def package(tiny):
    tiny.write("src/tiny/helper.py", "")
    return tiny.make_installable()


def add_module(project, keys='sources = ["m.c"]', preamble=""):
    project.append("pyproject.toml", f'[tool.orchestrate.extension."tiny.m"]\n{keys}\n')
    project.write("m.c", c_module("m", preamble))


def sdist(project):
    """The names in it, and the warnings."""
    result = project.run("sdist")
    with tarfile.open(result.stdout.strip()) as archive:
        return {name.partition("/")[2] for name in archive.getnames()}, result.stderr


def refusal(project):
    message = project.fails("sdist")
    assert not list(project.root.glob("dist/*"))
    return message


@pytest.mark.parametrize("in_git", [True, False])
def test_environments_and_secrets_are_left_out(package, in_git):
    if in_git:
        package.commit()
    before, said = sdist(package)
    assert said == ""
    for name in (".env", "prod.env", ".venv/pyvenv.cfg", "env/pyvenv.cfg", "env/x.py", "a/conda/conda-meta/history"):
        package.write(name, "")
    package.write("src/tiny/deploy.pem", PRIVATE_KEY)
    (package.root / "settings").symlink_to(".env")
    names, said = sdist(package)
    assert names == before
    assert all(name in said for name in ("prod.env", "env/ (an environment)", "a/conda/", "deploy.pem", "settings"))


def test_a_commit_vouches_for_a_key_but_not_for_an_env_file(package):
    for name, text in {"tests/key.pem": PRIVATE_KEY, ".env": "", ".env.example": "", "build/make.sh": ""}.items():
        package.write(name, text)
    package.commit()
    package.git("add", "--force", "build/make.sh")
    names, said = sdist(package)
    assert {"tests/key.pem", ".env.example", "build/make.sh"} <= names and ".env" not in names
    assert said == "warning: these are left out of the sdist:\n  .env (secrets)\n"


def test_untracked_and_ignored_files_are_named(package):
    package.write(".gitignore", "*.so\n_version.py\n")
    package.append("pyproject.toml", 'bundle = "lib/libalpha.so"\n')
    package.commit()
    package.call("cc", "-shared", "-xc", "/dev/null", "-o", package.write("lib/libalpha.so", ""))
    for name in ("notes.txt", "src/tiny/_version.py", "build"):
        package.write(name, "")
    names, said = sdist(package)
    assert {"notes.txt", "build", "lib/libalpha.so"} <= names and "src/tiny/_version.py" not in names
    assert "these untracked files; commit or remove them:\n  build\n  notes.txt\n" in said
    assert "these ignored files; commit or remove them:\n  lib/libalpha.so\n" in said
    assert "will lack them; to ship one, `git add --force` it:\n  src/tiny/_version.py\n" in said


@pytest.mark.parametrize(
    ("keys", "preamble", "complaint"),
    [
        ('sources = ["m.c", "../cpp/h.c"]', "", "pyproject.toml:16: tool.orchestrate.extension"),
        ('sources = ["m.c"]\ninclude-dirs = ["../cpp"]', "", "`include-dirs` has ../cpp: it lies outside"),
        ('sources = ["m.c"]', '#include "../cpp/h.h"', "../cpp/h.h: the build needs it, but it lies outside"),
        ('sources = ["m.c"]\nc-flags = ["-I../cpp"]', "#include <h.h>", "../cpp/h.h: the build needs it"),
        ('sources = ["m.c", "linked/up.c"]', "", "../up.h: the build needs it"),
        ('sources = ["m.c"]', '#include "made.h"', "made.h: the build needs it, but git ignores it"),
        ('sources = ["m.c"]', '#include "env/e.h"', "env/e.h: the build needs it, but no sdist holds env/"),
    ],
)
def test_an_sdist_that_could_not_build_is_refused(package, keys, preamble, complaint):
    for name in ("../cpp/h.c", "../cpp/h.h", "../up.h", "made.h", "env/e.h", "env/pyvenv.cfg"):
        package.write(name, "")
    package.write("../cpp/up.c", '#include "../up.h"')
    (package.root / "linked").symlink_to("../cpp")
    package.write(".gitignore", "made.h\n")
    add_module(package, keys, preamble)
    package.commit()
    assert complaint in refusal(package)


def test_a_submodule_gives_its_tracked_files(package, tmp_path):
    other = package.clone(tmp_path / "other")
    other.commit()
    package.commit()
    package.git("-c", "protocol.file.allow=always", "submodule", "add", other.root, "vendor")
    package.write("vendor/deploy.pem", PRIVATE_KEY)
    names = sdist(package)[0]
    assert "vendor/include/alpha.h" in names and "vendor/deploy.pem" not in names
    package.git("submodule", "deinit", "--force", "vendor")
    assert "vendor/ (an empty submodule" in sdist(package)[1]


def test_the_readme_must_ship_too(package):
    package.write("../README.md", "")
    package.edit("pyproject.toml", 'version = "1.0"', 'version = "1.0"\nreadme = "../README.md"')
    assert "../README.md: the build needs it" in refusal(package)


def test_what_the_build_needs_ships_from_behind_links_and_dots(package):
    for name in ("../cpp/h.c", "../cpp/unused.txt", ".config/c.h", os.fsdecode(b"caf\xe9.txt")):
        package.write(name, "")
    (package.root / "cpp").symlink_to("../cpp")
    (package.root / "include/circle").symlink_to("..")
    add_module(package, 'sources = ["m.c", "cpp/h.c"]\ninclude-dirs = ["/opt/sdk"]', '#include ".config/c.h"')
    names, said = sdist(package)
    assert {"cpp/h.c", ".config/c.h", os.fsdecode(b"caf\xe9.txt")} <= names and "cpp/unused.txt" not in names
    assert "behind links:\n  cpp/h.c\n" in said and "has /opt/sdk: the sdist builds only on a machine" in said


def test_a_project_need_not_hold_those_that_it_depends_on(monorepo):
    with tarfile.open(monorepo.json("-C", "solver", "sdist")["path"]) as archive:
        assert "acme_solver-1.0/src/acme/solver/grid.pyx" in archive.getnames()
