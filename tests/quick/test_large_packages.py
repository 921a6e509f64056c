"""A large build shares files with the one before it, and is still exact and never changes."""

import os
import random
import shutil

import pytest
from harness import tree


@pytest.fixture
def large(project):
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "acme.bindings"\n')
    project.write("src/acme/tools.py", "value = 0\n")
    for index in range(1001):
        project.write(f"src/acme/data/{index % 7}/{index}.txt", f"{index:04}")
    return project


def own_files(folder):
    return {path: content for path, content in tree(folder).items() if not path.startswith("bindings/")}


def inode(path):
    return path.stat().st_ino


def test_an_edit_shares_the_rest_and_reaches_no_earlier_build(large):
    first = large.site() / "acme"
    before = tree(first)
    large.write("src/acme/tools.py", "value = 1\n")
    second = large.site() / "acme"
    assert (
        inode(second / "data/0/0.txt") == inode(first / "data/0/0.txt") != inode(large.root / "src/acme/data/0/0.txt")
    )
    with open(large.root / "src/acme/data/0/0.txt", "r+") as file:
        file.write("edit")
    assert own_files(large.site() / "acme") == tree(large.root / "src/acme")
    assert tree(first) == before
    assert tree(second) == before | {"tools.py": b"value = 1\n"}


def test_one_large_file_is_shared_too(project):
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "acme.bindings"\n')
    project.write("src/acme/weights.bin", bytes(9 << 20))
    first = project.site()
    project.write("src/acme/tools.py", "")
    assert inode(project.site() / "acme/weights.bin") == inode(first / "acme/weights.bin")


@pytest.mark.parametrize("damage", ["write", "remove", "add", "folder", "link", "mode", "state"])
def test_an_altered_build_is_mended_and_passes_nothing_on(large, damage):
    package = large.site() / "acme"
    file = package / "data/0/0.txt"
    {
        "write": lambda: file.write_text("XXXX"),
        "remove": file.unlink,
        "add": (package / "stray.py").touch,
        "folder": (package / "stray").mkdir,
        "link": lambda: file.unlink() or file.symlink_to(large.root / "src/acme/data/0/0.txt"),
        "mode": lambda: file.chmod(0o755),
        "state": lambda: [path.write_text("x") for path in (large.root / "build/.orchestrate").glob("[cs][on]*-*")],
    }[damage]()
    for edit in ("", "more = 1\n"):
        large.append("src/acme/tools.py", edit)
        package = large.site() / "acme"
        assert own_files(package) == tree(large.root / "src/acme")
        assert sorted(os.listdir(package)) == ["bindings", "data", "tools.py"]
        assert (package / "data/0/0.txt").lstat().st_mode == 0o100644


def test_a_long_history_reuses_old_builds_and_spares_one_in_use(large):
    chance, source = random.Random(1), large.root / "src/acme"
    code = "import acme.bindings, acme.tools; print(acme.tools.__file__, flush=True); input()"
    with large.start("run", "--", "python", "-c", code, stdin=-1) as user:
        in_use = user.stdout.readline().strip()
        for step in range(1, 25):
            place = source / chance.choice(["a", "a/b", "a.b", "a-b/c", "a/b/c"])
            for above in [place, *place.parents]:
                if above.is_file():
                    above.unlink()
            shutil.rmtree(place, ignore_errors=True)
            if chance.random() < 0.7:
                large.write(place, str(step)).chmod(chance.choice([0o644, 0o755]))
            large.write("src/acme/tools.py", f"value = {step % 10}\n")
            assert large.python("from acme import tools; print(tools.value)") == str(step % 10)
            package = large.site() / "acme"
            assert own_files(package) == tree(source)
            assert all(os.access(package / path, os.X_OK) == os.access(source / path, os.X_OK) for path in tree(source))
            assert all(any(folder.iterdir()) for folder in package.rglob("*") if folder.is_dir())
        assert len(os.listdir(large.root / "build/cu13")) == 9
        with open(in_use) as file:
            assert file.read() == "value = 0\n"
        user.communicate("\n")
    large.run("clean")
    assert not (large.root / "build").exists()
