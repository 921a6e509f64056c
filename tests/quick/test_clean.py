"""`clean` and `gc` take nothing of the user's. e2e/test_using_a_build.py races them with other commands."""

import pytest


@pytest.mark.parametrize("name", ["build", "build/cu13"])
def test_a_file_in_the_place_of_a_folder_is_named_and_kept(tiny, name):
    script = tiny.write(name, "mine")
    assert f"{script} is a file, and builds go into a folder of that name; rename" in tiny.fails("build")
    tiny.run("gc")
    tiny.run("clean")
    assert script.read_text() == "mine"


def test_a_link_named_build_is_used_and_kept(tiny, tmp_path):
    link, elsewhere = tiny.root / "build", tmp_path / "elsewhere"
    link.symlink_to(elsewhere)
    assert f"{link} is a link that leads to no folder" in tiny.fails("build")
    tiny.run("clean")
    elsewhere.mkdir()
    tiny.build()
    assert (elsewhere / "cu13").is_dir()
    tiny.run("clean")
    assert link.is_symlink() and list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("name", ["build", "build/cu12"])
def test_an_empty_folder_of_the_users_is_kept(tiny, name):
    (tiny.root / name).mkdir(parents=True)
    before = set(tiny.root.rglob("*"))
    tiny.run("gc")
    tiny.run("clean")
    assert set(tiny.root.rglob("*")) == before
