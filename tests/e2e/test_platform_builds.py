"""What is built for other platforms, judged without running it: by objdump, auditwheel, Clang's MSVC and strace."""

import fnmatch
import json
import re
import subprocess
import sys
import zipfile

import pytest
from emulation import ARM, WINDOWS, WINDOWS_ARM, compile_library, gcc, need_python, nvidia_wheels
from harness import Wheel, c_module, changes_in, conda_program, module_with_value
from provisions import PLATFORM_RELEASES, catalogue_for, recipe_of
from strace_oracle import gaps_in, traced_build

PLAIN_PYTHON_HAS = re.compile(r"python3\.dll|kernel32\.dll|api-ms-win-crt-[-\w]+\.dll", re.I)


def objdump(file):
    return subprocess.check_output(["llvm-objdump-19", "--private-headers", file], text=True)


def dlls_needed_by(file):
    return re.findall(r"DLL Name: (\S+)", objdump(file))


@pytest.mark.parametrize("platform", PLATFORM_RELEASES)
def test_the_whole_catalogue(cross, platform):
    libraries = catalogue_for(platform)
    wheel = cross.make_catalogue(*libraries).make_installable().wheel("--platform", platform)
    assert cross.run("verify", wheel.path).stdout == f"{wheel.path}: ok\n"
    ending = ".abi3.so" if platform == ARM else ".pyd"
    assert {f"acme/bindings/{library}{ending}" for library in libraries} <= wheel.installed

    # What MSVC would lay out in another way is left out, and NVIDIA's headers have next to none of that.
    covered = cross.json("coverage", "--platform", platform)["libraries"]
    differing = [each["c_name"] for entry in covered for each in entry["declarations"] if "MSVC" in each["reason"]]
    assert differing == []


def chosen(value, platform, major):
    """What a recipe's value is on that platform and line."""
    while isinstance(value, dict):
        value = next(value[key] for key in (platform, platform.partition("-")[0], str(major)) if key in value)
    return value


@pytest.mark.parametrize(("platform", "major"), [(WINDOWS, 12), (WINDOWS, 13), (WINDOWS_ARM, 13), (ARM, 12), (ARM, 13)])
@pytest.mark.usefixtures("cross")
def test_recipes_name_the_files_of_nvidias_wheels(platform, major):
    records = "".join(file.read_text() for file in nvidia_wheels(platform, major).rglob("*.dist-info/RECORD"))
    shipped = re.findall(r"([^/\n]+(?:\.dll|\.so[.\d]*)),", records)
    unshipped = {"driver", "nvml"}
    for library in sorted(set(catalogue_for(platform)) - unshipped):
        sonames = chosen(recipe_of(library)["soname"], platform, major)
        names = [name.format(cuda=major) for name in ([sonames] if isinstance(sonames, str) else sonames)]
        assert any(fnmatch.filter(shipped, name) for name in names), library


@pytest.mark.parametrize("configuration", ["release", "debug"])
def test_windows_on_arm(cross, configuration):
    cross.copy_from("examples/jit").append(
        "pyproject.toml", '[tool.orchestrate.extension."jit.m"]\nsources = ["m.c"]\n'
    )
    cross.write("m.c", c_module("m"))
    wheel = cross.wheel("--platform", WINDOWS_ARM, "--config", configuration)
    assert wheel.path.name.endswith("-win_arm64.whl")
    assert cross.run("verify", wheel.path).stdout == f"{wheel.path}: ok\n"
    modules = list(cross.site("--platform", WINDOWS_ARM, "--config", configuration).rglob("*.pyd"))
    assert len(modules) == 8
    for module in modules:
        assert "coff-arm64" in objdump(module)
        assert f"PyInit_{module.name.partition('.')[0]}" in objdump(module)


def test_one_command_makes_every_wheel(cross):
    made = cross.copy_from("examples/jit").json("wheel", "--platform", "all", "--cuda", "all")["paths"]
    tags = [path.removesuffix(".whl").rpartition("-abi3-")[2] for path in made]
    assert tags == ["manylinux_2_17_x86_64", "manylinux_2_17_aarch64", "win_amd64", "win_arm64"]
    for path in made[:2]:
        report = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", path], text=True)
        assert int(re.search(r'"manylinux_2_(\d+)_', report)[1]) <= 17
    with zipfile.ZipFile(made[2]) as wheel:
        wheel.extractall(cross.root / "unpacked")
    needed = {dll for module in cross.root.glob("unpacked/**/*.pyd") for dll in dlls_needed_by(module)}
    assert "python3.dll" in needed and [dll for dll in needed if not PLAIN_PYTHON_HAS.fullmatch(dll)] == []


def test_platforms_are_kept_apart(cross):
    cross.make_tiny().edit("pyproject.toml", '"libalpha.so"', '{ linux = "libalpha.so", windows = "alpha.dll" }')
    builds = cross.json("build", "--platform", "all")["builds"]
    folders = [re.fullmatch(rf"{cross.root}/build/(.*)/\w+/site", build["site"])[1] for build in builds]
    assert folders == ["cu13", *(f"{platform}/cu13" for platform in PLATFORM_RELEASES)]
    assert "zig" not in (cross.root / "build/compile_commands.json").read_text()
    assert [build["executed"] for build in cross.json("build", "--platform", "all")["builds"]] == [0] * 4
    cross.run("clean")
    assert not list(cross.root.glob("build/*/*/*/site"))


@pytest.mark.parametrize("platform", [ARM, WINDOWS])
def test_keys_cover_all_that_the_fetched_compiler_reads(cross, platform, tmp_path):
    cross.write(
        "pyproject.toml", '[tool.orchestrate.extension.m]\nsources = ["m.c"]\ninclude-dirs = ["first", "second"]\n'
    )
    cross.write("m.c", c_module("m", "#include <late.h>"))
    cross.write("second/late.h", "")
    cross.env["ORCHESTRATE_CACHE_DIR"] = str(tmp_path / "store")
    runs, keys, links = traced_build(cross, "--platform", platform)
    assert {"compile", "link"} <= {label.split()[0] for label in runs}
    assert gaps_in(runs, keys, links) == {}
    cross.write("first/late.h", "#error found first")
    assert "found first" in cross.fails("build", "--platform", platform)


def test_an_archive_that_gave_nothing_is_still_in_the_key(cross):
    need_python(ARM)

    def archive(code):
        cross.call(gcc(ARM), "-fPIC", "-c", cross.write("part.c", code))
        cross.call("ar", "rcs", "libpart.a", "part.o")

    keys = 'sources = ["m.c"]\nlibraries = ["part"]\nlibrary-dirs = ["."]\nprovided-symbols = ["wanted"]'
    cross.write("pyproject.toml", f"[tool.orchestrate.extension.m]\n{keys}\n")
    cross.write("m.c", module_with_value("m", "wanted()", "int wanted(void);"))
    archive("int other(void) { return 1; }")
    cross.build("--platform", ARM)
    archive("int wanted(void) { return 2; }")
    assert cross.python("import m; print(m.v)", "--platform", ARM) == "2"


@pytest.mark.parametrize(
    ("environment", "tags", "dll"),
    [("python3.13", "cp313-cp313", "python313.dll"), ("python3.13t", "cp313-cp313t", "python313t.dll")],
)
def test_the_platforms_python_follows_this_machines(cross, environment, tags, dll):
    cross.write("pyproject.toml", '[tool.orchestrate.extension."acme.m"]\nsources = ["m.c"]\n')
    cross.write("m.c", c_module("m"))
    options = ["--python", conda_program(environment, "python"), "--platform", f"{ARM},{WINDOWS}"]
    linux, windows = map(Wheel, cross.make_installable().json("wheel", *options)["paths"])
    assert linux.installed == {f"acme/m.cpython-{tags.partition('-cp')[2]}-aarch64-linux-gnu.so"}
    assert windows.path.name == f"acme-1.0-{tags}-win_amd64.whl"
    (module,) = windows.installed
    assert dll in dlls_needed_by(cross.write("m.dll", windows.files[module]))


def test_a_saved_api_keeps_its_platform(cross):
    cross.make_tiny().edit("pyproject.toml", '"libalpha.so"', '{ linux = "libalpha.so", windows = "alpha.dll" }')
    cross.append("include/alpha.h", "#ifdef _WIN32\nint alphaOnWindows(void);\n#endif\n")
    cross.run("diff", "--platform", WINDOWS, "--save", "api.json")
    cross.run("diff", "--against", "api.json")
    assert "describes windows-x86_64" in cross.fails("diff", "--cuda", 13, "--save", "api.json", status=2)
    cross.edit("include/alpha.h", "int alphaOnWindows(void);", "")
    assert "alphaOnWindows" in cross.run("diff", "--against", "api.json", status=1).stdout


@pytest.mark.parametrize("platform", ["linux-x86_64", WINDOWS])
@pytest.mark.parametrize("header", ["types.h", "platform.h"])
def test_a_namesake_within_the_c_library_is_not_bound(cross, platform, header):
    table = f'[tool.orchestrate.library.own]\nheaders = ["{header}"]\nsoname = false\n'
    cross.make_catalogue().append("pyproject.toml", table)
    cross.write(header, "#include <stdint.h>\nuint32_t ownWord(int64_t value);\n")
    (covered,) = cross.json("coverage", "--platform", platform)["libraries"]
    assert [(each["c_name"], each["status"]) for each in covered["declarations"]] == [("ownWord", "pythonic")]


LAYOUTS = """
#include <stddef.h>
typedef struct { char a : 3; int b : 5; short c; long d; wchar_t e; } alphaBits;
#pragma pack(push, 2)
typedef struct { char a; long long b; } alphaPacked;
#pragma pack(pop)
#ifdef _WIN32
typedef struct __declspec(align(32)) { int a; } alphaAligned;
#endif
typedef struct { long double a; } alphaWide;
#ifdef _MSC_VER
typedef struct { int a, b; } alphaByCompiler;
#else
typedef struct { int a; } alphaByCompiler;
#endif
long alphaCount(void);
"""


def test_windows_has_msvcs_layouts_or_none(cross):
    cross.make_tiny().edit("pyproject.toml", '"libalpha.so"', '{ linux = "libalpha.so", windows = "alpha.dll" }')
    cross.write("include/alpha.h", LAYOUTS)
    (covered,) = cross.json("coverage", "--platform", WINDOWS)["libraries"]
    left_out = {each["c_name"] for each in covered["declarations"] if "MSVC" in each["reason"]}
    assert left_out == {"alphaWide", "alphaByCompiler"}

    structs = covered["api"]["structs"]
    assert structs.keys() == {"alphaBits", "alphaPacked", "alphaAligned"}
    claims = "".join(f'_Static_assert(sizeof({name}) == {each["size"]}, "");\n' for name, each in structs.items())
    oracle = cross.write("oracle.c", f'#include "include/alpha.h"\n{claims}')
    cross.call("clang-19", "--target=x86_64-pc-windows-msvc", "-fsyntax-only", oracle)

    changes = changes_in(cross.json("diff", "--cuda", 13, "--platform", f"linux-x86_64,{WINDOWS}"))
    assert {name for name, _ in changes} >= {"alphaBits", "alphaAligned", "alphaWide"}


@pytest.fixture
def windows_package(cross):
    cross.make_catalogue("nvrtc").write("src/acme/__init__.py", "")
    return cross.make_installable()


def test_the_reader_of_dlls_agrees_with_objdump(cross):
    source = cross.write("m.c", "int puts(const char*); int PyInit_m(void) { return puts(0); }")
    files = [*nvidia_wheels(WINDOWS).glob("nvidia/**/*.dll"), compile_library(WINDOWS, source, cross.root / "m.dll")]
    described = cross.run("--describe-binaries", *files).stdout
    assert [each["needed"] for each in json.loads(described)] == list(map(dlls_needed_by, files))


def test_verify_faults_what_windows_could_not_load(windows_package):
    project = windows_package
    source = project.write("x.cpp", "int thrower() { throw 1; }")
    project.call(gcc(WINDOWS, "g++"), "-shared", source, "-o", "src/acme/extra.dll")
    assert "libstdc++-6.dll: the wheel links to it, but a plain Python lacks it" in project.fails(
        "wheel", "--platform", WINDOWS
    )
    compile_library(WINDOWS, project.write("x.c", "int x;"), project.root / "src/acme/extra.dll")
    assert "it is code for x86_64 on Windows, but the tag is win_arm64" in project.fails(
        "wheel", "--platform", WINDOWS_ARM
    )
    whole = (project.root / "src/acme/extra.dll").read_bytes()
    project.write("src/acme/extra.dll", whole[:2000])
    assert "extra.dll: it is no whole shared library" in project.fails("wheel", "--platform", WINDOWS)
    project.write("src/acme/extra.dll", whole)
    for name in ("Data.txt", "data.txt", "aux.txt"):
        project.write(f"src/acme/{name}", "")
    refusal = project.fails("wheel", "--platform", WINDOWS)
    assert "on Windows it is the same file as" in refusal and "aux.txt: Windows allows no file of this name" in refusal


def test_doctor_is_content(cross):
    report = cross.copy_from("examples/jit").run("doctor", "--platform", "all").stdout
    assert "FAIL" not in report and report.count("ok   compiler") == 4
