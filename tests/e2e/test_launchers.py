"""Real shared caches and remote compilers, all on loopback, and make's jobserver."""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest
from harness import actions_of, compiles_in, conda_program, need, script, tree
from provisions import ORCHESTRATE


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def serve():
    servers = []

    def start(port, *command):
        need(shutil.which(command[0]), command[0])
        servers.append(subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL))
        for _ in range(500):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return
            time.sleep(0.01)
        pytest.fail(f"{command[0]} did not start")

    yield start
    for server in servers:
        server.terminate()
        server.wait()


@pytest.fixture
def sccache(tiny, tmp_path):
    program = conda_program("sccache", "sccache")
    tiny.env |= {
        "SCCACHE_SERVER_PORT": str(free_port()),
        "SCCACHE_DIR": str(tmp_path / "sccache"),
        "SCCACHE_IDLE_TIMEOUT": "60",
    }
    yield program
    subprocess.run([program, "--stop-server"], env=tiny.env, capture_output=True)


@pytest.mark.parametrize("config", ["release", "debug"])
def test_sccache_over_redis_serves_a_second_checkout(tiny, tmp_path, serve, sccache, config):
    port = free_port()
    serve(port, "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tmp_path)
    tiny.env |= {"CXX": f"{sccache} g++", "SCCACHE_REDIS_ENDPOINT": f"redis://127.0.0.1:{port}"}
    first, ran = tiny.clone(tmp_path / "first", tmp_path / "first store").traced_build("--config", config)
    subprocess.run([sccache, "--stop-server"], env=tiny.env, check=True, capture_output=True)

    second = tiny.clone(tmp_path / "pip-req-build-x7", tmp_path / "second store").build("--config", config)
    report = json.loads(subprocess.check_output([sccache, "--show-stats", "--stats-format=json"], env=tiny.env))
    assert report["cache_location"].lower().startswith("redis")
    assert (report["stats"]["cache_hits"]["counts"], report["stats"]["cache_misses"]["counts"]) == (
        {"C/C++": len(compiles_in(ran))},
        {},
    )
    assert tree(second["site"]) == tree(first["site"])


def test_with_the_cache_server_down_the_build_goes_on(tiny, sccache):
    tiny.env |= {"ORCHESTRATE_LAUNCHER": str(sccache), "SCCACHE_REDIS_ENDPOINT": f"redis://127.0.0.1:{free_port()}"}
    assert tiny.run("build").stderr.count("warning:") == 1
    assert tiny.constant("VALUE") == 1


def test_ccache_from_the_manifest_hits_and_is_never_stale(tiny, tmp_path, warm_store):
    need(shutil.which("ccache"), "ccache")
    tiny.edit("pyproject.toml", '"tiny"', '"tiny"\nlauncher = "ccache"')
    tiny.edit("pyproject.toml", "prefix =", 'struct.alphaBox.initializer = "INIT"\nprefix =')
    tiny.write("include/shared.h", "typedef struct { int x; } alphaBox;\n#define INIT {1}\n")
    tiny.env["CCACHE_DIR"] = str(tmp_path / "ccache")
    compiles = compiles_in(tiny.executed())
    assert compiles == compiles_in(actions_of("alpha"))
    other = tiny.clone(tmp_path / "other", shutil.copytree(warm_store, tmp_path / "other store"))
    assert other.constant("Box().x") == 1
    assert f"preprocessed_cache_hit\t{len(compiles)}\n" in subprocess.check_output(
        ["ccache", "--print-stats"], env=tiny.env, text=True
    )
    other.write("first/shared.h", "typedef struct { int x; } alphaBox;\n#define INIT {2}\n")
    assert other.constant("Box().x") == 2


def test_distccd_does_the_compiling(tiny, tmp_path, serve):
    port = free_port()
    options = f"--enable-tcp-insecure --listen 127.0.0.1 --allow 127.0.0.1 --port {port}"
    # As root the daemon becomes another user, who can still write to this descriptor.
    log = tmp_path / "distccd.log"
    daemon = script(
        tmp_path / "daemon",
        f"exec distccd --daemon --no-detach --log-stderr --log-level info {options} 2>{log}",
    )
    need(shutil.which("distccd"), "distcc")
    serve(port, daemon)
    tiny.env |= {"ORCHESTRATE_LAUNCHER": "distcc", "DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_DIR": str(tmp_path)}
    assert "warning" not in tiny.run("build").stderr
    assert log.read_text().count("COMPILE_OK") == len(compiles_in(actions_of("alpha")))
    assert tiny.constant("VALUE") == 1

    tiny.env["DISTCC_HOSTS"] = f"127.0.0.1:{free_port()}"
    assert tiny.run("build", "--cuda", 12).stderr.lower().count("warning") == 1


def most_at_once(tiny, tmp_path, run):
    """Count overlapping compiles through a launcher, which leaves the keys as they are."""
    log = tmp_path / "overlap"
    tiny.env["ORCHESTRATE_LAUNCHER"] = str(
        script(tmp_path / "count", f'echo + >>{log}; sleep 0.5; "$@"; echo - >>{log}')
    )
    run()
    marks = log.read_text().split()
    return max(marks[:end].count("+") - marks[:end].count("-") for end in range(len(marks)))


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_it_takes_its_slots_from_make(tiny, tmp_path, jobs):
    # With -j1 make runs no jobserver, so one slot is made by a sibling job that holds the other.
    sibling = "\t@while [ ! -e done ]; do sleep 0.05; done\n" if jobs == 1 else "\t@true\n"
    tiny.write(
        "Makefile", f"all: sibling ours\nsibling:\n{sibling}ours:\n\t+{ORCHESTRATE} build; touch done\n".encode()
    )

    def make():
        result = subprocess.run(
            ["make", f"-j{max(jobs, 2)}"], cwd=tiny.root, env=tiny.env, capture_output=True, text=True, check=True
        )
        assert "jobserver" not in result.stderr

    assert most_at_once(tiny, tmp_path, make) == jobs


def test_a_fifo_jobserver_gets_its_tokens_back(tiny, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    fifo = os.open(tmp_path / "fifo", os.O_RDWR | os.O_NONBLOCK)
    os.write(fifo, b"x")
    tiny.env["MAKEFLAGS"] = f"-j2 --jobserver-auth=fifo:{tmp_path}/fifo"
    assert most_at_once(tiny, tmp_path, tiny.build) == 2
    assert os.read(fifo, 9) == b"x"
