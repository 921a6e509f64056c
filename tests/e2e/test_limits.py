"""Input past each stated limit is refused, by a process that is held to little time and memory."""

import os
import resource
import subprocess

import pytest
from harness import TINY_HEADER, TINY_MANIFEST
from provisions import ROOT


def refusal(project, status, memory_mib, cpu_seconds):
    def restrain():
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mib << 20, memory_mib << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    return project.run("coverage", status=status, preexec_fn=restrain).stderr


MANIFESTS = {
    "size": ("#" * (9 << 20), "larger than the limit of 8 MiB"),
    "arrays": ("x = " + "[" * 10**6, "maximum nested value depth of 32"),
    "tables": ("x = " + "{a=" * 10**6, "maximum nested value depth of 32"),
    "dotted key": ("a." * 10**6 + "a = 1", ":10: this key is nested past the limit of 32 levels"),
    "quoted key": ("[" + '",=".' * 10**6 + "a]", ":10: this key is nested past the limit of 32 levels"),
    "just too deep": ("a." * 30 + "a = 1", ":10: the file is past the limit of 32 levels"),
    "values": ("x = [" + "1," * 3_000_000 + "]", "or of 500000 values"),
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_past_a_limit(tiny, name):
    addition, complaint = MANIFESTS[name]
    tiny.write("pyproject.toml", (TINY_MANIFEST + addition).encode())
    assert complaint in refusal(tiny, 2, 1024, 20)


def test_many_dots_are_no_nesting(tiny):
    sources = ", ".join(f'"file{index}.v1.c"' for index in range(1000))
    tiny.write(
        "pyproject.toml", f"{TINY_MANIFEST}# {'a.' * 999}\n[other]\nfiles = [{sources}]\ntext = '{'a. ' * 999}'\n"
    )
    assert tiny.constant("VALUE") == 1


def numbered(count, line):
    return "".join(line.format(this=index + 1, last=index) for index in range(count))


HEADERS = {
    "declarations": (numbered(200_001, "int f{this}(void);\n"), "past the limit of 200000"),
    "typedefs": (
        "typedef int t0;" + numbered(5000, "typedef t{last} t{this};\n"),
        "t128 is past the limit of 128 levels",
    ),
    "doubling": ("typedef int t0;" + numbered(14, "typedef void (*t{this})(t{last}, t{last});\n"), "or 10000 parts"),
    "members": (numbered(50_000, "struct s{last} {{ struct s{this}* next; }};\n"), "chain more than 2000 types"),
    "brackets": ("int x = " + "(" * 10**5 + "1;", "bracket nesting level exceeded"),
    "includes": ('#include "alpha.h"\n', "nested too deeply"),
    "endless file": ('#include "/dev/zero"\n', "more than its limit of 4 GiB"),
}


@pytest.mark.parametrize("name", HEADERS)
def test_a_header_past_a_limit(tiny, name):
    header, complaint = HEADERS[name]
    tiny.write("include/alpha.h", header)
    assert complaint in refusal(tiny, 1, 1024, 60)


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("typedef struct { char bytes[1L << 32]; } alphaHuge;", "struct"),
        ("int alphaHuge(const int values[1L << 32]);", "function"),
    ],
)
def test_a_size_past_32_bits_is_refused_until_it_is_skipped(tiny, header, kind):
    tiny.write("include/alpha.h", f"{TINY_HEADER}\n{header}\n")
    assert "alphaHuge has a size or length of 4294967296, past the limit of 4294967295" in tiny.fails("build")
    tiny.write("pyproject.toml", f'{TINY_MANIFEST}{kind}.alphaHuge.skip = "too large"\n')
    assert tiny.constant("VALUE") == 1


def test_the_scanner_has_a_time_limit(tiny):
    tiny.env["ORCHESTRATE_SCAN_SECONDS"] = "1"
    slow = (
        "template <long N, long K> struct Slow { enum { v = Slow<N - 1, 2 * K>::v + Slow<N - 1, 2 * K + 1>::v }; };\n"
    )
    tiny.write(
        "include/alpha.h", slow + "template <long K> struct Slow<0, K> { enum { v = 0 }; };\nint x = Slow<40, 1>::v;"
    )
    assert "passed the limit of 1 s of CPU time" in tiny.fails("build")
    os.mkfifo(tiny.root / "include/silent.h")
    tiny.write("include/alpha.h", '#include "silent.h"\n')
    assert "or 5 s in all" in tiny.fails("build")


def test_the_fuzzer_runs(tmp_path):
    command = [ROOT / "tests/fuzz/run", "-seed=1", "-runs=20000", f"-artifact_prefix={tmp_path}/"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "Done 20000 runs" in result.stderr) == (0, True), result.stderr
