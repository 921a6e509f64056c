"""What is generated for each C construct and each key of a recipe.

A case is three files in cases/constructs or cases/keys:

    NAME.h          a small header
    NAME.toml       its recipe: the keys of one library's table, with no [section] lines
    NAME.expected   the stub, the .pxd, what is not Pythonic and why, how functions are loaded, and the session

The recipe may leave out what Case.table() fills in. Its comments that start with >>> are a Python session, in which
`kit` is the generated module and `fake` controls a stand-in for the library. In the transcript, [C] marks each call
that reached the stand-in. run_sessions.py has the other names that a session can use.

All cases are libraries of one project, which is compiled and imported. Run with ORCHESTRATE_UPDATE_GOLDEN=1 to write
the .expected files, and read the difference before you commit it.
"""

import json
import os
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from provisions import ROOT

HERE = Path(__file__).parent
DEFINITIONS = json.loads((ROOT / "docs/manifest.schema.json").read_text())["$defs"]


class Case:
    def __init__(self, path):
        self.name = path.stem
        self.folder = path.parent.name
        self.expected = path.with_suffix(".expected")
        self.text = path.read_text()
        self.recipe = tomllib.loads(self.text)
        self.statements = re.findall(r"^# >>> (.*)", self.text, re.M)

    def table(self):
        """The case's part of the manifest."""
        usual = {
            "headers": f"{self.name}.h",
            "include-dirs": self.folder,
            "soname": f"lib{self.name}.so",
            "prefix": "kit",
        }
        filled_in = "".join(f'{key} = "{value}"\n' for key, value in usual.items() if key not in self.recipe)
        return f"[tool.orchestrate.library.{self.name}]\n{filled_in}{self.text}"


CASES = {path.stem: Case(path) for path in sorted(HERE.glob("cases/*/*.toml"))}


@dataclass
class Built:
    package: Path
    # Both by the name of the case.
    coverage: dict
    transcripts: dict


@pytest.fixture(scope="module")
def cases_project(new_project, tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("cases")).copy_from("tests/quick/cases")
    tables = "".join(case.table() for case in CASES.values())
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "cases"\n{tables}')
    return project


@pytest.fixture(scope="module")
def built(cases_project):
    project = cases_project
    site = project.build()["site"]
    coverage = {each["library"]: each for each in project.json("coverage")["libraries"]}

    # A case that names its own library calls the real one.
    callers = [
        case.name
        for case in CASES.values()
        if case.statements and coverage[case.name]["api"]["functions"] and "soname" not in case.recipe
    ]
    made = project.json("stub", *callers, "-o", "stand-ins")["stand_ins"]
    stand_ins = {each["library"]: each["path"] for each in made}
    sessions = {name: {"statements": case.statements, "stand_in": stand_ins.get(name)} for name, case in CASES.items()}
    sessions_file = project.write("sessions.json", json.dumps(sessions))
    transcripts = project.call(
        sys.executable, HERE / "run_sessions.py", sessions_file, PYTHONPATH=f"{site}:{project.root}/stand-ins"
    )
    return Built(package=Path(site, "cases"), coverage=coverage, transcripts=json.loads(transcripts))


def without_opening(path, last_words):
    """Every generated file of a kind opens in the same way, which tests/golden shows once."""
    _, found, rest = path.read_text().partition(last_words)
    assert found, f"{path} no longer has {last_words!r}"
    return rest


def show_pxd(path):
    return 'cdef extern from * nogil:\n    "...' + without_opening(path, r"#define _Bool bool\n#endif\n")


def show_coverage(coverage):
    lines = [
        f"{each['status']} {each['kind']} {each['c_name']}: {each['reason']}"
        for each in coverage["declarations"]
        if each["status"] != "pythonic" or each["reason"]
    ]
    # The line of a rule in the joint manifest changes with every other case.
    rules = [re.sub(r"^.*?toml:\d+: ", "", rule) for rule in coverage["unused_rules"]]
    lines += [f"unused rule: {rule}" for rule in rules]
    return "\n".join(lines)


def show_loading(coverage):
    """What is unusual about how each function is found and called."""
    lines = []
    for name, function in coverage["api"]["functions"].items():
        if not function["symbol"]:
            lines.append(f"{name}: is compiled from the header")
        elif function["symbol"] != name:
            lines.append(f"{name}: the symbol is {function['symbol']}")
        if function["variant_symbol"] != function["symbol"]:
            lines.append(f"{name}: the variant's symbol is {function['variant_symbol']}")
        if function["abi_version"]:
            lines.append(f"{name}: asked for at version {function['abi_version']}")
        if not function["releases_gil"]:
            lines.append(f"{name}: keeps the GIL")
    return "\n".join(lines)


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_what_is_expected(built, name):
    sections = {
        f"{name}.pyi": without_opening(built.package / f"{name}.pyi", "__cuda_major__: int\n"),
        f"cy{name}.pxd": show_pxd(built.package / f"cy{name}.pxd"),
        "coverage": show_coverage(built.coverage[name]),
        "loading": show_loading(built.coverage[name]),
        "session": built.transcripts[name],
    }
    made = "\n".join(f"==> {title} <==\n{text.strip()}\n" for title, text in sections.items() if text.strip())
    if os.environ.get("ORCHESTRATE_UPDATE_GOLDEN"):
        CASES[name].expected.write_text(made)
    assert made == CASES[name].expected.read_text()


def test_cython_accepts_every_pxd(cases_project, built):
    """The C++ that Cython writes is not compiled, since the cases' headers reuse each other's names."""
    source = cases_project.write("user.pyx", "".join(f"from cases cimport cy{name}\n" for name in CASES))
    cases_project.call(sys.executable, "-m", "cython", "--cplus", "-3", "-I", built.package.parent, source)
    written = source.with_suffix(".cpp").read_text()
    assert [name for name, case in CASES.items() if f'#include "{name}.h"' not in written] == []


def test_a_size_call_that_returns_a_struct_is_refused(tiny):
    """A refusal would stop the joint project, so this cannot be a case."""
    tiny.append(
        "include/alpha.h",
        """
        typedef struct { int code, detail; } alphaOutcome;
        alphaOutcome alphaGetLogSize(unsigned long* size);
        alphaOutcome alphaGetLog(char* log);
        """,
    )
    tiny.append("pyproject.toml", 'status = { type = "alphaOutcome", field = "code" }\n')
    tiny.append("pyproject.toml", 'function.alphaGetLog.fills.log.size-call = "{name}Size"\n')
    assert "the size-call of alphaGetLog, 'alphaGetLogSize', returns a struct" in tiny.fails("build", status=2)


def test_no_case_is_hidden_or_half_removed():
    files = [path for path in HERE.glob("cases/*/*") if path.is_file()]
    expected = [f"{name}{suffix}" for name in CASES for suffix in (".expected", ".h", ".toml")]
    assert sorted(path.name for path in files) == sorted(expected)


# Keys that change nothing that a case shows, since they concern only how a library is found, built or packaged.
# Each names the test that covers it.
TESTED_ELSEWHERE = {
    "library.bundle": "e2e/test_main_job.py::test_a_library_from_outside_the_catalogue",
    "library.include-first": "quick/test_hard_headers.py::test_a_header_that_needs_another_first",
    "library.preload": "e2e/test_toolkits.py::test_dependencies_come_from_the_same_wheels",
    "library.soname-hides-major": "e2e/test_toolkits.py::test_the_right_major_is_loaded_where_the_soname_hides_it",
    "library.from-driver": "quick/test_build.py::test_a_library_of_the_driver_is_not_taken_from_the_toolkit",
    "library.packages": "e2e/test_toolkits.py::test_a_later_install_keeps_the_earlier_libraries",
    "library.supported-version-function": "e2e/test_wheels.py::test_the_wheel_of_all_majors_chooses_at_import",
    "library.known-majors": "unit/rules_test.cpp::WarnOfAMajorThatARecipeDoesNotKnow",
    "library.known-platforms": "quick/test_platforms.py::test_a_library_that_a_platform_lacks",
    "library.platforms": "quick/test_platforms.py::test_a_library_that_a_platform_lacks",
    "library.wheel-folder": "unit/rules_test.cpp::FindNvidiasWheelsWhereTheRecipesSay",
    "library.sources": "e2e/test_own_libraries.py::test_init_starts_a_kernel",
    "library.when": "e2e/test_features.py::test_by_flag_variable_and_default",
    "library.additions": "e2e/test_package_contents.py::test_a_generated_module_gains_the_projects_own_functions",
    "library.in-style": "quick/test_styles.py::test_keys_for_one_style",
    "library.supplement": "e2e/test_cuda_bindings.py::test_it_does_what_nvidias_does",
    "library.types-from": "e2e/test_package_contents.py::test_types_come_from_nvidias_own_pxd",
    "function.stream": "e2e/test_own_libraries.py::test_a_stream_that_is_left_out_is_the_arrays_own_on_their_device",
}
# The keys that say how to compile a library's `sources` are those of any target, and are tested as such.
COMPILE_KEYS = {f"library.{key}" for key in DEFINITIONS["linked-library"]["properties"]} - {
    "library.cuda",
    "library.defines",
    "library.include-dirs",
}


def keys_below(table, definitions):
    """Name each key of a table of the schema, and of the tables in it, as in "fill.count"."""
    for key, entry in definitions[table]["properties"].items():
        if f"{table}.{key}" not in TESTED_ELSEWHERE:
            yield f"{table}.{key}"
            if inner := table_of(entry, definitions):
                yield from keys_below(inner, definitions)


def table_of(entry, definitions):
    """The table of the schema that an entry's value is, or that each of its values is. None if there is none."""
    reference = entry.get("additionalProperties", entry).get("$ref", "")
    name = reference.removeprefix("#/$defs/").removesuffix("-or-choice")
    return name if "properties" in definitions.get(name, {}) else None


def keys_used(values, table, definitions):
    """Name each key that a part of a recipe uses, as keys_below does."""
    for key, value in values.items():
        yield f"{table}.{key}"
        entry = definitions[table]["properties"][key]
        if inner := table_of(entry, definitions):
            parts = value.values() if "additionalProperties" in entry else [value]
            for part in parts:
                yield from keys_used(part, inner, definitions)


def test_every_key_of_a_recipe_has_a_case():
    used = {key for case in CASES.values() for key in keys_used(case.recipe, "library", DEFINITIONS)}
    assert used == set(keys_below("library", DEFINITIONS)) - COMPILE_KEYS


@pytest.mark.parametrize("key", TESTED_ELSEWHERE)
def test_a_key_without_a_case_names_a_real_test(key):
    file, test = TESTED_ELSEWHERE[key].split("::")
    assert re.search(rf"^(def |TEST_F\(\w+, ){test}\b", (ROOT / "tests" / file).read_text(), re.M)
