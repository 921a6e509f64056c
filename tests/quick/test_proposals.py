"""What `init --header` and `add --header` propose. tests/e2e/test_guesses.py scores them on NVIDIA's headers."""

import textwrap
import tomllib

import pytest

STATUS = "#include <stddef.h>\ntypedef enum { PIC_SUCCESS, PIC_BAD } picStatus_t;\ntypedef struct pic* picHandle_t;\n"

# Each is a comment and the parameters of a getter, of which none may be taken for an output.
NO_OUTPUTS = [
    ("@param[out] heights Array of 4 entries, one for each plane.", "int* heights"),
    ("@param[out] width The width of each plane.", "int* width"),
    ("@param[out] result Pointer to array of size n.", "int* result"),
    ("@param[out] result A buffer that receives the answer.", "int* result"),
    ("@param[out] result Must have room for 3.", "float* result"),
    ("@param[out] size Array with the size of each plane.", "size_t* size"),
    ("@param[out] result result[0] is the least, and result[1] the most.", "int* result"),
    ("@param[out] result The answer.", "int result[]"),
    ("@param[in] areas Array of device pointers.", "void** areas"),
    ("@param[in] limit The limit.", "int* limit"),
    ("@param [in, out] cursor The item.", "int** cursor"),
    ("@param cursor [in/out] The item.", "int* cursor"),
    ("@param[out] length On entry the capacity, and on return the length.", "size_t* length"),
    ("@param[out] dest Device memory for nelems items.", "float* dest, const float* source, size_t nelems"),
    ("@param[out] dest The destination.", "float* dest, const float* source, size_t nelems"),
    ("@param[out] count The number of hits, in host or device memory.", "int* count"),
    ("@param[out] error The error, in device memory.", "int* error"),
    ("@param[out] d_total The total.", "int* d_total"),
    ("@param[out] x,y Arrays of coordinates.", "int* x, int* y"),
    ("@param[out] picture The new pictures.", "picHandle_t* picture, int n"),
    ("@param item Receives the information.\n@param count Receives how many.", "int* item, int* count"),
    ("OUT  width : the width,\n            one for each plane", "int* width"),
    ("", "int* heights"),
    ("", "int* limit /* in */"),
    ("", "picHandle_t* picture, int ndev"),
]
# And here it is the first.
OUTPUTS = [
    ("@param[out] bytes The size of the scratch area.", "size_t* bytes, size_t max_total_bytes"),
    ("\\param count - Returned number of entries in the list", "int* count"),
    ("@param[out] bytes The amount of device memory in use.", "size_t* bytes"),
    ("@param[out] memory Receives a pointer to device memory.", "void** memory"),
    ("@return The status.\n@param[out] flags A bitmask of the options.", "unsigned* flags"),
    ("OUT  depth : the depth", "int* depth"),
    ("", "picHandle_t* picture"),
]


def propose(project, header, *arguments, name="pic"):
    project.write(f"{name}.h", header)
    stderr = project.run("init", "--header", f"{name}.h", *arguments).stderr
    return recipe_of(project, name), stderr


def recipe_of(project, name="pic"):
    return tomllib.loads((project.root / "pyproject.toml").read_text())["tool"]["orchestrate"]["library"][name]


def getters(cases, name):
    return "".join(
        f"{f'/** {comment} */' if comment else ''}\npicStatus_t picGet{name}{index}({parameters});\n\n"
        for index, (comment, parameters) in enumerate(cases)
    )


def build_library(project, source, path, *flags):
    (project.root / path).parent.mkdir(parents=True, exist_ok=True)
    project.call("cc", "-w", "-shared", "-fPIC", project.write("library.c", source), "-o", path, *flags)


def test_a_doubtful_pointer_stays_raw_and_each_guess_has_its_evidence(project):
    rules = propose(project, STATUS + getters(NO_OUTPUTS, "No") + getters(OUTPUTS, "Yes"))[0]["function"]
    outputs = {name: rule.get("returns", rule.get("may-return")) for name, rule in rules.items()}
    assert {name: found for name, found in outputs.items() if found} == {
        f"picGetYes{index}": [parameters.split(",")[0].split()[-1]] for index, (_, parameters) in enumerate(OUTPUTS)
    }
    assert rules["picGetYes0"] == {"returns": ["bytes"]}
    text = (project.root / "pyproject.toml").read_text()
    assert "# guess: bytes: '[out] The size of the scratch area.'" in text
    assert "# guess: picture: no comment, but it is a handle" in text


def test_lengths_arrays_and_null(project):
    header = """
    int picSend(const void* data, size_t size);
    int picSendItems(const void* data, size_t count);
    int picRun(const char** args, int n);
    int picPack(char* dest, unsigned long* destLen);
    int picDestroy(picHandle_t* picture);
    /** @param[in] extent Host array of rank elements, or NULL.
        @param[in] name Its name. May be NULL.
        @param[in] weights Array of n elements, on the device. */
    int picShape(int rank, const long* extent, const char* name, int n, const int* weights);
    """
    assert propose(project, STATUS + textwrap.dedent(header))[0]["function"] == {
        "picSend": {"buffers": {"data": "size"}},
        "picRun": {"arrays": {"args": "n"}},
        "picPack": {"buffers": {"dest": "destLen"}, "updates": ["destLen"]},
        "picDestroy": {"reads": ["picture"]},
        "picShape": {"arrays": {"extent": "rank"}, "buffers": {"weights": "n"}, "nullable": ["extent", "name"]},
    }


def test_a_comment_stays_a_comment(project):
    hostile = b"/** @param[out] value Returns \"it\" \\\n'''\r[tool.x]\x7f \xff\x1b */\nint picGet(int* value);\n"
    assert propose(project, hostile)[0]["function"] == {"picGet": {"returns": ["value"]}}


def test_coverage_tells_guesses_from_checked_rules(project):
    propose(project, STATUS + getters(OUTPUTS[:2], "Yes") + "int picPrint(int, ...);\n#define PIC_TWICE(x) x\n")
    shown = project.run("coverage").stdout
    assert "0 functions are Pythonic, 0 raw, 1 skipped, and 2 rest on guesses\nleft out: 1 function, 1 macro\n" in shown
    assert shown.count("  guessed  ") == 2
    project.edit("pyproject.toml", "# guess: bytes", "# checked: bytes")
    summary = project.json("coverage")["libraries"][0]["summary"]
    assert (summary["checked"], summary["guessed"]) == (1, 1)


def test_the_comments_overrule_infer_and_warn_of_an_old_guess(project):
    project.write("pic.h", STATUS + getters(NO_OUTPUTS[:3], "No") + getters(OUTPUTS[1:2], "Yes"))
    keys = 'headers = "pic.h"\nsoname = "libpic.so"\ninfer = ["numbers"]\n'
    keys += 'function.picGetNo1 = { returns = ["width"] }\nfunction.picGetNo2 = { returns = ["result"] }  # guess\n'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.library.pic]\n{keys}')
    for command in ("build", "build", "coverage"):
        first, second = (line for line in project.run(command).stderr.splitlines() if "warning" in line)
        assert (
            "`infer` takes 'heights' of picGetNo0 for one output, but by the header it is an array: '[out] Array"
            in first
        )
        assert "a guessed rule takes 'result' of picGetNo2" in second
    functions = project.json("coverage")["libraries"][0]["api"]["functions"]
    assert [function["returns"][1:] for function in functions.values()] == [[], ["width"], ["result"], ["count"]]


@pytest.mark.parametrize(
    ("name", "functions", "prefix"),
    [
        ("picLt", "picLtInit picLtRun picLtEnd", "picLt"),
        ("pic", "picGetA picGetB picGetC", "pic"),
        ("pic", "picx_a picx_b picx_c pic_d", "pic"),
        ("nv_pic_api", "nv_pic_open nv_pic_close", "nv_pic"),
        ("api", "ACME_open ACME_close other_call", "ACME"),
        ("api", "acme_open other_call", None),
    ],
)
def test_the_whole_prefix(project, name, functions, prefix):
    header = "".join(f"int {function}(void);\n" for function in functions.split())
    assert propose(project, header, name=name)[0].get("prefix") == prefix


def test_messages_handles_initialisers_and_stamps(project):
    header = """
    typedef void* picPlan_t;
    typedef struct { size_t structSize; int a; } picOpen_Params;
    typedef struct { size_t structSize; int a, b; } picClose_Params;
    #define picOpen_Params_STRUCT_SIZE 12
    #define picClose_Params_STRUCT_SIZE 16
    typedef struct { unsigned version; } picInfo_t;
    #define PIC_INFO_VERSION 3
    typedef struct { unsigned size; /**< Must be the size of this struct. */ long more; } picHeader_t;
    typedef struct { size_t size; void* data; } picBuffer_t;
    typedef struct { int level; } picConfig_t;
    #define PIC_CONFIG_INITIALIZER { 7 }
    picStatus_t picGetErrorName(picStatus_t status, const char** name);
    picStatus_t picGetErrorText(picStatus_t status, const char** text);
    picStatus_t picCreate(picPlan_t* plan);
    """
    build_library(project, 'int picGetErrorText(int s, char** text) { *text = "too dark"; return 0; }', "libpic.so")
    recipe, said = propose(project, STATUS + textwrap.dedent(header))
    assert recipe["handles"] == ["picPlan_t"]
    assert recipe["struct"]["*"] == {"defaults": {"structSize": "{stem}_STRUCT_SIZE"}}
    code = """
    from project.bindings.pic import *
    print(OpenParams().struct_size, CloseParams().struct_size, Info().version, Header().size, Buffer().size, Config().level)
    print(PicError(1))
    """
    assert project.python(code) == "12 16 3 16 0 7\nBAD (1): too dark"
    assert "does not export 2 of the 3 functions" in said
    declarations = project.json("coverage")["libraries"][0]["declarations"]
    assert [each["c_name"] for each in declarations if each["unexported"]] == ["picCreate", "picGetErrorName"]


def test_a_soname_is_never_invented(project):
    build_library(project, "int other(void) { return 0; }", "libpic.so")
    recipe, said = propose(project, "int picRun(void);\n")
    assert recipe["soname"] is False
    assert "set `soname`" in said
    assert "every call will raise until `soname`" in project.run("build").stderr


def test_an_sdk_beside_the_project(project):
    """Its umbrella header needs two others first, and its library has another name."""
    project.write("../sdk/include/pic.h", '#include "core/open.h"\nuint8_t picDepth(picColour colour);\n')
    project.write("../sdk/include/core/open.h", "int picOpen(void);\nint picClose(void);\n")
    project.write("../sdk/include/colours.h", "typedef enum { PIC_RED } picColour;\n")
    build_library(project, "int picOpen(void) { return 5; }", "../sdk/lib/libimaging.so", "-Wl,-soname,libimaging.so")
    project.run("init", "--header", project.root.parent / "sdk/include/pic.h")
    assert recipe_of(project) == {
        "headers": ["colours.h", "pic.h"],
        "include-first": ["stdint.h"],
        "include-dirs": ["../sdk/include"],
        "soname": "libimaging.so",
        "library-dirs": ["../sdk/lib"],
        "prefix": "pic",
    }
    assert project.python("from project.bindings import pic; print(pic.open(), pic.Colour.RED.name)") == "5 RED"


def test_an_umbrella_in_a_toolkit_claims_only_its_own_headers(project):
    include = project.use_small_toolkit(13) / "include"
    project.write(include / "cuda.h", "int cuInit(int);\n")
    project.write(include / "pic.h", "#include <cuda.h>\n#include <pic_core.h>\n")
    project.write(include / "pic_core.h", "int picOpen(void);\n")
    project.run("init", "--header", include / "pic.h", "--soname", "libpic.so")
    assert recipe_of(project) == {
        "headers": ["pic.h"],
        "toolkit-headers": ["pic.h"],
        "declared-in": ["pic_core.h"],
        "soname": "libpic.so",
        "prefix": "pic",
    }
    assert list(project.json("coverage")["libraries"][0]["api"]["functions"]) == ["picOpen"]


def test_a_header_that_says_what_to_include_first(project):
    project.write("base.h", "#define BASE_H\n")
    header = '#ifndef BASE_H\n#error "Include base.h before pic.h."\n#endif\nint picRun(void);\n'
    assert propose(project, header)[0]["headers"] == ["base.h", "pic.h"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_proposing_again_leaves_what_the_user_wrote(project, line_end):
    propose(project, STATUS + getters(OUTPUTS[:3], "Yes"))
    manifest = project.root / "pyproject.toml"
    project.edit("pyproject.toml", '{ returns = ["count"] }', '{ raw = ["count"], name = "mine" }')
    project.edit("pyproject.toml", 'prefix = "pic"', 'prefix = [\n  "picGet",\n] # mine')
    project.append("pyproject.toml", "\n# The last word.\n[tool.other]\nkey = 1\n")
    manifest.write_bytes(before := manifest.read_text().replace("\n", line_end).encode())

    project.write("pic.h", STATUS + getters(OUTPUTS[:2], "Yes") + getters(OUTPUTS[:1], "New"))
    assert "commented out: picGetYes2" in project.run("add", "--header", "pic.h").stderr
    after = manifest.read_bytes()
    kept = [line.removeprefix(b"# picGetYes2") for line in after.splitlines(True) if not line.startswith(b"picGetNew0")]
    assert kept == [line.removeprefix(b"picGetYes2") for line in before.splitlines(True)]
    assert recipe_of(project)["function"]["picGetNew0"] == {"returns": ["bytes"]}
    project.run("add", "--header", "pic.h")
    assert manifest.read_bytes() == after

    project.write("other/core.h", "")
    assert "already has the library 'pic'" in project.fails("add", "pic", "--header", "other/core.h", status=2)


def test_proposing_again_for_a_recipe_in_dotted_keys(project):
    project.write("pic.h", STATUS + getters(OUTPUTS[:2], "Yes"))
    keys = 'headers = "pic.h"\nsoname = "libpic.so"\nfunction.picGetYes0.raw = "bytes"\n'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.library.pic]\n{keys}')
    project.run("add", "--header", "pic.h")
    assert recipe_of(project)["function"] == {"picGetYes0": {"raw": "bytes"}, "picGetYes1": {"returns": ["count"]}}


def test_a_library_of_one_major_keeps_to_that_line(project):
    build_library(project, "", "other/libcudart.so", "-Wl,-soname,libcudart.so.12")
    build_library(project, "int picRun(void) { return 0; }", "libpic.so", "-Wl,--no-as-needed", "other/libcudart.so")
    recipe = propose(project, "int picRun(void);\n")[0]
    assert (recipe["cuda"], recipe["preload"]) == ([12], ["libcudart.so.12"])
