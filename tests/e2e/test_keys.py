"""What must rebuild, and what must not."""

import os
import shutil
import subprocess
import time

import pytest
from harness import LINK_RUNTIME, TINY_MANIFEST, compiles_the_runtime, conda_program, script, tree

ALPHA_LOWPP = {"scan alpha", "generate alpha", "compile alpha", "link alpha"}


def rewrite_keeping_metadata(path, old, new, shift_ns=0):
    before = path.stat()
    with open(path, "r+b") as file:
        content = file.read()
        file.seek(0)
        file.write(content.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + shift_ns))
    assert path.stat().st_size == before.st_size


def test_an_edit_that_keeps_size_and_time(tiny):
    time.sleep(2.1)  # only then is a file's metadata trusted at all
    assert tiny.constant("SHARED") == 10
    rewrite_keeping_metadata(tiny.root / "include/shared.h", b"10", b"11")
    assert tiny.constant("SHARED") == 11
    rewrite_keeping_metadata(tiny.root / "include/shared.h", b"11", b"12", shift_ns=-(10**17))
    assert tiny.constant("SHARED") == 12


def test_a_new_header_shadows_a_later_one(tiny):
    assert tiny.constant("SHARED") == 10
    shadow = tiny.write("first/shared.h", "#define SHARED 20\n")
    assert f"same-named file {shadow} is new" in tiny.run("explain").stdout
    assert tiny.constant("SHARED") == 20
    shadow.unlink()
    assert tiny.executed() == set()
    assert tiny.constant("SHARED") == 10


def test_a_new_header_beside_its_includer_or_in_a_subfolder(tiny):
    tiny.write("include/shared.h", '#include <deep/outer.h>\n#include "deep/other.h"\n')
    tiny.write("include/deep/outer.h", '#include "inner.h"\n')
    tiny.write("include/deep/other.h", "")
    tiny.write("first/inner.h", "#define SHARED 30\n")
    tiny.write("first/deep/unrelated.h", "")
    assert tiny.constant("SHARED") == 30
    tiny.write("include/deep/inner.h", "#define SHARED 31\n")
    assert tiny.constant("SHARED") == 31
    tiny.write("first/deep/outer.h", "#define SHARED 32\n")
    assert tiny.constant("SHARED") == 32


def test_a_header_that_was_only_tested_for_appears(tiny):
    tiny.write("include/shared.h", "#if __has_include(<extra.h>)\n#define SHARED 2\n#else\n#define SHARED 1\n#endif\n")
    assert tiny.constant("SHARED") == 1
    tiny.write("first/extra.h", "")
    assert tiny.constant("SHARED") == 2


def test_a_toolkit_upgraded_in_place(tiny):
    root = tiny.use_small_toolkit(13)
    tiny.write("include/shared.h", "#include <cuda_runtime_api.h>\n#define SHARED CUDART_VERSION\n")
    assert tiny.constant("SHARED") == 13000
    rewrite_keeping_metadata(root / "include/cuda_runtime_api.h", b"13000", b"13010")
    assert tiny.constant("SHARED") == 13010


def test_a_compiler_upgraded_in_place_behind_a_wrapper(tiny, tmp_path):
    real = subprocess.check_output(["c++", "-print-prog-name=cc1plus"], text=True).strip()
    (tmp_path / "libexec").mkdir()
    copy = shutil.copy(real, tmp_path / "libexec")
    tiny.env["CXX"] = str(script(tmp_path / "wrapper", f'exec c++ -B{tmp_path}/libexec/ $WRAPPED "$@"'))
    tiny.build()
    assert tiny.executed() == set()
    with open(copy, "ab") as file:
        file.write(b"\0")
    assert "program cc1plus changed" in tiny.run("explain").stdout
    ran = tiny.executed()
    assert compiles_the_runtime(ran)
    assert "compile alpha" in ran
    tiny.env["WRAPPED"] = "-fno-inline"
    assert "compiler settings changed" in tiny.run("explain").stdout


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("CXXFLAGS", "-fno-inline", "arguments changed, added -fno-inline"),
        ("LDFLAGS", "-Wl,-z,now", "arguments changed, added -Wl,-z,now"),
        ("CPATH", "/somewhere", "variable CPATH changed from '' to '/somewhere'"),
        ("SOURCE_DATE_EPOCH", "5", "variable SOURCE_DATE_EPOCH changed"),
    ],
)
def test_explain_names_a_changed_setting(tiny, variable, value, reason):
    tiny.build()
    assert tiny.run("explain").stdout == "cu13: nothing to run\n"
    tiny.env[variable] = value
    assert reason in tiny.run("explain").stdout


def test_flags_reach_the_scanner_with_paths_from_the_project(tiny):
    tiny.write("include/shared.h", "#include <far.h>\n")
    tiny.write("vendor/far.h", "#define SHARED (FROM_FLAG + 1)\n")
    tiny.env["CPPFLAGS"] = "-Ivendor -DFROM_FLAG=40"
    assert tiny.constant("SHARED") == 41


def test_explain_names_a_changed_file_and_runs_nothing(tiny):
    tiny.build()
    tiny.edit("include/shared.h", "10", "11")
    actions = {entry["action"]: entry for entry in tiny.json("explain")["builds"][0]["actions"]}
    assert actions["scan alpha"]["reasons"] == [f"file {tiny.root}/include/shared.h changed"]
    assert [entry["action"] for entry in actions.values() if entry["will_run"]] == ["scan alpha"]
    assert actions["compile alpha"]["reasons"] == ["waits for generate alpha"]
    assert tiny.executed() == ALPHA_LOWPP


def test_an_input_edited_while_the_compiler_reads_it(tiny, tmp_path):
    """The compiler sees 2, though the file says 1 both before and after."""
    header = tiny.write("include/alpha.h", "typedef struct { int x; } alphaBox;\n#define INIT {1}\n")
    tiny.write("pyproject.toml", TINY_MANIFEST + 'struct.alphaBox.initializer = "INIT"\n')
    wrapper = f"""
    case "$*" in *"-c generated/alpha.cpp"*) if mkdir {tmp_path}/once 2>/dev/null; then
      sed -i s/{{1}}/{{2}}/ {header}; c++ "$@"; sed -i s/{{2}}/{{1}}/ {header}; exit; fi;;
    esac
    exec c++ "$@"
    """
    tiny.env["CXX"] = str(script(tmp_path / "wrapper", wrapper))
    assert tiny.constant("Box().x") == 1
    assert (tmp_path / "once").exists()
    shutil.rmtree(tiny.root / "build")
    assert tiny.constant("Box().x") == 1


def test_python_and_then_its_free_threaded_build(tiny):
    usual, free = (conda_program(name, "python") for name in ("python3.13", "python3.13t"))
    first = tiny.build("--python", usual)
    ran = tiny.executed("--python", free)
    assert compiles_the_runtime(ran)
    assert "link alpha" in ran
    assert "compile alpha" not in ran
    assert tiny.python("import tiny.alpha as a; print(a.__file__)", "--python", free).endswith(
        "alpha.cpython-313t-x86_64-linux-gnu.so"
    )
    assert tiny.build("--python", usual)["key"] == first["key"]


def test_a_shim_that_starts_another_python(tiny, tmp_path):
    shim = script(tmp_path / "shim", 'exec "$CHOSEN" "$@"')
    keys = set()
    for name in ("python3.13", "python3.13t"):
        tiny.env["CHOSEN"] = str(conda_program(name, "python"))
        keys.add(tiny.build("--python", shim)["key"])
    assert len(keys) == 2


def test_nothing_runs_for_content_seen_before(tiny, tmp_path):
    tiny.commit()
    first = tiny.build()
    expected = tree(first["site"])
    for path in tiny.root.glob("include/*"):
        path.touch()
    assert tiny.executed() == set()

    tiny.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    tiny.commit()
    assert tiny.executed() == ALPHA_LOWPP
    tiny.git("checkout", "HEAD~")
    assert tiny.executed() == set()

    shutil.rmtree(tiny.root / "build")
    for project in (tiny, tiny.clone(tmp_path / "another place")):
        again = project.build()
        assert (again["executed"], again["key"], tree(again["site"])) == (0, first["key"], expected)


def test_an_unchanged_output_stops_the_rebuild(tiny):
    tiny.build()
    tiny.write("include/shared.h", "#define SHARED 10\n// a remark\n")
    assert tiny.executed() == {"scan alpha"}
    tiny.write("pyproject.toml", "# a remark\n" + TINY_MANIFEST)
    assert tiny.executed() == set()


def test_changing_one_library_rebuilds_it_alone(tiny):
    tiny.write("pyproject.toml", TINY_MANIFEST + "[tool.orchestrate.library.nvvm]\n")
    tiny.build()
    tiny.edit("pyproject.toml", "prefix =", 'function.alphaAdd.name = "plus"\nprefix =')
    assert tiny.executed() == ALPHA_LOWPP - {"scan alpha"}


def test_a_library_that_the_linker_reads_is_keyed(tiny):
    def archive(folder, value):
        source = tiny.write(f"{folder}/extra.c", f"int extra = {value};")
        subprocess.run(["cc", "-fPIC", "-c", source, "-o", f"{source}.o"], check=True)
        subprocess.run(["ar", "rcs", tiny.root / folder / "libextra.a", f"{source}.o"], check=True)

    archive("late", 1)
    tiny.env["LDFLAGS"] = "-Learly -Llate -Wl,-u,extra -lextra"
    tiny.build()
    for folder in ("late", "early"):
        archive(folder, 2)
        assert tiny.executed() == {LINK_RUNTIME, "link alpha", "link cyalpha", "link _internal/alpha"}
