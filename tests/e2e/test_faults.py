"""Kills, damage, a full disk, builds side by side, and the removal of old builds."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import actions_of, executed_in, script, tree


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def damage(path, how):
    content = path.read_bytes()
    path.unlink()
    if how == "cut":
        path.write_bytes(content[: len(content) // 2])
    elif how == "altered":
        path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]) if content else b"x")
    elif how == "folder":
        path.mkdir()


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


@pytest.fixture
def hanging(tiny, tmp_path):
    """A build whose compiler has started a child that waits. Gives the build and the child."""
    wrapper = f"""
    case "$*" in *" -c "*) if mkdir {tmp_path}/once 2>/dev/null; then sleep 60 & echo $! >{tmp_path}/pid; wait; fi;;
    esac
    exec c++ "$@"
    """
    tiny.env["CXX"] = str(script(tmp_path / "wrapper", wrapper))
    build = tiny.start("build", "-j", 1)
    wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    child = int((tmp_path / "pid").read_text())
    yield build, child
    if is_running(child):
        os.killpg(os.getpgid(child), signal.SIGKILL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_children_too(tiny, hanging, stop):
    build, child = hanging
    build.send_signal(stop)
    assert build.wait(30) == -stop
    wait_until(lambda: not is_running(child))
    assert not list(tiny.store.glob("*/scratch/*"))
    assert not (tiny.root / "build/cu13").exists()


def test_no_lock_outlives_a_killed_build(tiny, hanging):
    build, child = hanging
    build.kill()
    build.wait()
    assert tiny.constant("VALUE") == 1
    assert is_running(child)
    assert not list(tiny.store.glob("*/scratch/*"))


@pytest.mark.parametrize("how", ["cut", "altered", "missing", "folder"])
def test_damage_costs_only_a_rebuild(tiny, how):
    folder = Path(tiny.build()["site"]).parent
    expected = tree(folder)
    damage(folder / "site/tiny/alpha.abi3.so", how)
    assert (tiny.build()["executed"], tree(folder)) == (0, expected)

    known = {
        digest
        for digest, content in tree(tiny.store).items()
        if b"alpha" in content or "/" not in digest.partition("/")[2]
    }
    for path in [tiny.store / name for name in known] + files_in(tiny.root / "build/.orchestrate"):
        damage(path, how)
    assert (tiny.build()["executed"] > 0, tree(folder)) == (True, expected)
    shutil.rmtree(tiny.root / "build")
    assert (tiny.build()["executed"], tree(folder)) == (0, expected)


def test_a_stray_file_in_a_build_is_removed(tiny):
    stray = Path(tiny.build()["site"]) / "tiny/stray.py"
    stray.touch()
    tiny.build()
    assert not stray.exists()


@pytest.mark.parametrize("limit", [0, 300, 12_000])
def test_writes_that_fail_part_way(tiny, tmp_path, limit):
    """A file size limit fails writes as a full disk does, and needs no privileges."""

    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    expected = tree(
        tiny.clone(tmp_path / "reference", shutil.copytree(tiny.store, tmp_path / "other store")).build()["site"]
    )
    assert "error: " in tiny.run("build", status=1, preexec_fn=restrict, restore_signals=False).stderr
    assert not list(tiny.root.glob("build/cu13/*"))
    assert tree(tiny.build()["site"]) == expected


@pytest.mark.parametrize("place", ["store", "build"])
def test_a_full_disk(tiny, tmp_path, place):
    small = tmp_path / "small" if place == "store" else tiny.root / "build"
    small.mkdir()
    if place == "store":
        tiny.env["ORCHESTRATE_CACHE_DIR"] = str(small)
    steps = f"""
    mount -t tmpfs -o size=200k none {small} || exit 99
    "$0" build && exit 98
    test -z "$(ls -d build/cu13/* 2>/dev/null)" || exit 97
    mount -o remount,size=200m {small}
    "$0" run -- python -c 'from tiny import alpha; print(alpha.VALUE)'
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", steps, tiny.start("--version").args[0]]
    result = subprocess.run(command, cwd=tiny.root, env=tiny.env, capture_output=True, text=True)
    if "unshare" in result.stderr or result.returncode == 99:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs a mount namespace: {result.stderr}")
    assert "No space left on device" in result.stderr
    assert (result.returncode, result.stdout) == (0, "1\n"), result.stderr


def test_eight_builds_at_once_do_the_work_once(tiny, tmp_path):
    traces = [tmp_path / f"trace{i}.json" for i in range(8)]
    builds = [tiny.start("build", "--json", "--cuda", 12 + i % 2, "--trace", traces[i]) for i in range(8)]
    results = [json.loads(build.communicate()[0])["builds"][0] for build in builds]
    assert len({result["site"] for result in results}) == 2
    ran = [
        (result["cuda"], label) for result, trace in zip(results, traces, strict=True) for label in executed_in(trace)
    ]
    assert sorted(ran) == sorted((major, label) for major in (12, 13) for label in actions_of("alpha"))
    assert [tiny.constant("VALUE", "--cuda", major) for major in (12, 13)] == [1, 1]


def test_a_running_process_keeps_its_build(tiny):
    old = Path(tiny.build()["site"])
    code = "import tiny; print(flush=True); input(); from tiny import alpha; print(alpha.VALUE, alpha.__file__)"
    user = subprocess.Popen(
        [sys.executable, "-c", code], cwd=old, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    user.stdout.readline()
    tiny.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    assert tiny.constant("VALUE") == 2
    assert tiny.json("gc", "--max-size", "0")["in_use"] == tiny.json("clean")["in_use"] == [str(old.parent)]
    assert user.communicate("\n")[0] == f"1 {old}/tiny/alpha.abi3.so\n"
    assert tiny.json("clean")["removed"] == [str(old.parent)]
    assert not (tiny.root / "build").exists()


def test_builds_and_the_store_are_bounded_unasked(tiny):
    for value in range(11):
        tiny.write("src/tiny/counter.py", f"VALUE = {value}\n")
        last = tiny.build()
    assert len(list(tiny.root.glob("build/cu13/*"))) == 8
    assert Path(last["site"]).exists()
    tiny.env["ORCHESTRATE_CACHE_SIZE"] = "200K"
    tiny.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    assert tiny.constant("VALUE") == 2
    assert 0 < sum(map(len, tree(tiny.store).values())) <= 200 * 1024


def test_clean_and_gc_remove_only_what_the_tool_made(tiny):
    names = ["build/notes.txt", "build/cu13/0123456789abcdef/data", "build/cu12/keep", "build/compile_commands.json"]
    theirs = [tiny.write(name, "mine") for name in names] + [tiny.write(tiny.store / "notes.txt", "mine")]
    twelve, thirteen = (Path(build["site"]) for build in tiny.json("build", "--cuda", "12,13")["builds"])
    tiny.run("clean", "--cuda", 12)
    assert (twelve.exists(), thirteen.exists()) == (False, True)
    assert tiny.json("gc", "--max-size", "0")["store_bytes"] == 0
    tiny.run("clean")
    assert set(files_in(tiny.root / "build")) == set(theirs[:-1])
    assert {path.read_text() for path in theirs} == {"mine"}


@pytest.mark.parametrize("seed", [1, 2])
def test_any_history_ends_in_the_clean_result(tiny, tmp_path, warm_store, seed):
    chance = random.Random(seed)
    major = 13

    def edit():
        name, text = chance.choice(
            [
                ("include/shared.h", f"#define SHARED {chance.randrange(3)}\n"),
                ("first/shared.h", f"#define SHARED 5\ntypedef struct {{ int f{chance.randrange(2)}; }} alphaBox;\n"),
                ("src/tiny/extra.py", f"X = {chance.randrange(2)}\n"),
            ]
        )
        tiny.write(name, text)

    def remove():
        shutil.rmtree(tiny.root / chance.choice(["first", "src", "build"]), ignore_errors=True)

    def kill():
        build = tiny.start("build", "--cuda", major)
        time.sleep(chance.uniform(0, 0.5))
        build.kill()
        build.communicate()

    def corrupt():
        files = files_in(tiny.store) + files_in(tiny.root / "build")
        for path in chance.sample([file for file in files if "scratch" not in file.parts], 4):
            damage(path, chance.choice(["cut", "altered", "missing"]))

    for step in range(10):
        major = chance.choice([12, 13])
        for change in [edit, *chance.choices([edit, remove, kill, corrupt], k=3)]:
            change()
        # The reference store holds the runtime and nothing of this project.
        clean = tiny.clone(tmp_path / f"clean{step}", shutil.copytree(warm_store, tmp_path / f"store{step}"))
        ours, theirs = (Path(project.build("--cuda", major)["site"]).parent for project in (tiny, clean))
        assert (ours.name, tree(ours)) == (theirs.name, tree(theirs))
