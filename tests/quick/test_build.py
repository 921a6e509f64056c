"""What `build` makes, and how it fails."""

import os
import re
from pathlib import Path

from harness import actions_of, c_module, script, tree
from provisions import ROOT


def test_no_toolkit_of_this_machine_takes_part(project, tmp_path):
    builds = project.make_catalogue().json("build", "--cuda", "all")["builds"]
    assert [Path(build["toolkit"]).parent for build in builds] == [tmp_path, tmp_path]


def test_generated_files_match_the_golden_ones(project):
    """Whole files, with the parts that test_cases.py leaves out. Run with ORCHESTRATE_UPDATE_GOLDEN=1 to accept a change."""
    made = tree(Path(project.copy_from("examples/widget").build()["site"]) / "acme/bindings")
    made = {
        name.replace("/", "-"): text for name, text in made.items() if "widget" in name and not name.endswith(".so")
    }
    if os.environ.get("ORCHESTRATE_UPDATE_GOLDEN"):
        for name, text in made.items():
            (ROOT / "tests/golden" / f"{name}.txt").write_bytes(text)
    assert made == {name.removesuffix(".txt"): text for name, text in tree(ROOT / "tests/golden").items()}


def test_a_parse_error_is_fatal_and_shows_clangs_message(tiny):
    tiny.write("include/alpha.h", "int fine(void);\nunknown_t broken(void);\n")
    message = tiny.fails("build")
    assert f"{tiny.root}/include/alpha.h:2:1: error: unknown type name 'unknown_t'" in message
    assert not (tiny.root / "build/cu13").exists()


def test_a_failing_compiler_shows_its_command_and_output(tiny, tmp_path):
    tiny.env["CXX"] = str(
        script(tmp_path / "cxx", 'case "$*" in *" -c "*) echo out of cheese >&2; exit 3;; esac; exec c++ "$@"')
    )
    assert re.search(
        rf"compile \S+ exited with status 3\n\$ {tmp_path}/cxx .* -c .*\nout of cheese", tiny.fails("build")
    )


def test_a_layout_that_the_compiler_disagrees_on_stops_the_build(tiny):
    # libclang obeys this pragma, and GCC ignores it.
    tiny.write("include/alpha.h", "#pragma ms_struct on\nstruct pair { char low : 1; int high : 1; };\n")
    assert "lays out pair differently" in tiny.fails("build")


def test_a_library_of_the_driver_is_not_taken_from_the_toolkit(tiny):
    library = tiny.use_small_toolkit(13) / "lib/libalpha.so"
    library.parent.mkdir()
    tiny.call("cc", "-shared", tiny.write("alpha.c", ""), "-o", library)
    code = "from tiny._internal import alpha; print(alpha.is_available())"
    assert tiny.python(code) == "True"
    tiny.append("pyproject.toml", "from-driver = true\n")
    assert tiny.python(code) == "False"


def test_explain_tells_a_library_named_runtime_from_the_runtime(tiny):
    tiny.edit("pyproject.toml", "library.alpha]", "library.runtime]\ncatalogue = false")
    tiny.build()
    tiny.edit("include/alpha.h", "int a, int b", "int a, int b, int c")
    actions = tiny.json("explain")["builds"][0]["actions"]
    assert sorted(each["action"] for each in actions) == sorted(actions_of("runtime"))
    assert [each["reasons"] for each in actions if each["will_run"]] == [[f"file {tiny.root}/include/alpha.h changed"]]


def test_a_module_that_looks_for_a_library_by_name_gives_no_warning(project):
    project.write("pyproject.toml", '[tool.orchestrate.extension."acme.m"]\nsources = ["m.c"]\n')
    project.write("m.c", c_module("m"))
    project.write("acme/__init__.py", "import ctypes.util\nassert ctypes.util.find_library('m')\n")
    assert "warning" not in project.run("build").stderr
    keys = project.json("explain", "--keys")["builds"][0]["keys"]
    assert "/etc/ld.so.cache" in next(key for key in keys if key["action"] == "stub acme.m")["files"]
