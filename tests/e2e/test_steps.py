"""Steps generate sources, from their declared inputs alone."""

import json
import tarfile

import pytest
from harness import module_with_value, planned, script

MANIFEST = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.step.tables]
command = ["python", "tools/make.py", "{out}"]
inputs = ["tools/make.py", "data/*.txt"]
outputs = ["*.h", "parts/*.c"]
variables = ["ACME_BONUS"]

[tool.orchestrate.extension."acme.m"]
sources = ["m.c"]
include-dirs = ["include"]
uses = ["tables"]
"""
# One source for each file of data, and a header that adds them up.
GENERATOR = """
import os, sys
from pathlib import Path
out = Path(sys.argv[1])
(out / "parts").mkdir()
data = sorted((Path(__file__).resolve().parent.parent / "data").iterdir())
for file in data:
    text = f'// {sys.argv} {__file__}\\n#include "scale.h"\\nint {file.stem} = SCALE * {int(file.read_text())};\\n'
    (out / "parts" / f"{file.stem}.c").write_text(text)
names = [file.stem for file in data]
(out / "total.h").write_text(f"extern int {', '.join(names)};\\n#define TOTAL ({'+'.join(names)})\\n")
(out / "bonus.h").write_text(f"#define BONUS {os.environ.get('ACME_BONUS', os.environ.get('UNDECLARED', 0))}\\n")
"""
VALUE = "import acme.m; print(acme.m.v)"


@pytest.fixture
def tables(project):
    project.write("pyproject.toml", MANIFEST)
    project.write("tools/make.py", GENERATOR)
    project.write("data/one.txt", "1")
    project.write("data/two.txt", "2")
    project.write("data/notes.md", "not an input, and no number")
    project.write("include/scale.h", "#define SCALE 10\n")
    project.write("m.c", module_with_value("m", "TOTAL + BONUS", '#include "total.h"\n#include "bonus.h"'))
    return project


def work_of(project):
    return {label for label in project.executed() if label.startswith(("step", "compile"))}


def test_only_what_changed_is_made_again(tables, tmp_path):
    assert tables.python(VALUE) == "30"
    assert tables.executed() == set()
    assert tables.clone(tmp_path / "elsewhere").executed() == set()

    tables.append("tools/make.py", "# Only a comment.\n")
    assert tables.executed() == {"step tables"}
    tables.write("data/one.txt", "3")
    assert work_of(tables) == {"step tables", "compile acme.m {tables}/parts/one.c"}
    tables.write("data/new.txt", "4")
    assert work_of(tables) == {"step tables", "compile acme.m {tables}/parts/new.c", "compile acme.m m.c"}
    assert tables.python(VALUE) == "90"
    (tables.root / "data/two.txt").unlink()
    assert tables.python(VALUE) == "70"
    tables.write("include/scale.h", "#define SCALE 100\n")
    assert "step tables" not in tables.executed()
    assert tables.python(VALUE) == "700"


def test_it_sees_only_its_inputs_and_variables(tables):
    tables.env["UNDECLARED"] = "5"
    assert tables.python(VALUE) == "30"
    tables.env["ACME_BONUS"] = "7"
    assert tables.python(VALUE) == "37"
    tables.env["LD_PRELOAD"] = "libutil.so.1"
    tables.append("tools/make.py", 'import os\nassert "libutil" not in os.environ.get("LD_PRELOAD", "")\n')

    listing = 'print(sorted(str(path) for path in Path().rglob("*") if not path.is_dir()))\n'
    tables.append("tools/make.py", listing + 'Path("data/one.txt").write_text("spoilt")\n')
    assert "['data/one.txt', 'data/two.txt', 'tools/make.py']" in tables.run("build").stderr
    assert (tables.root / "data/one.txt").read_text() == "1"

    tables.append("tools/make.py", 'open("include/scale.h")\n')
    said = tables.fails("build")
    assert 'File "tools/make.py"' in said and "A step sees only the files in its `inputs`" in said


def test_an_installed_package_that_it_imports_is_in_its_key(tables, tmp_path):
    helper = tables.write(tmp_path / "packages/helper.py", "BONUS = 1\n")
    tables.env["PYTHONPATH"] = str(helper.parent)
    tables.append("tools/make.py", 'import helper\n(out / "bonus.h").write_text(f"#define BONUS {helper.BONUS}")\n')
    assert tables.python(VALUE) == "31"
    helper.write_text("BONUS = 22\n")
    assert tables.python(VALUE) == "52"


def test_outputs_are_held_to_what_is_declared(tables):
    tables.append("tools/make.py", '(out / "log.txt").touch()\n')
    assert "the step also wrote log.txt, which nothing gets" in tables.run("build").stderr
    tables.edit("pyproject.toml", '"*.h"', '"total.h", "bonus.h", "absent.h"')
    assert "pyproject.toml:5: tool.orchestrate.step.tables: the step wrote no absent.h" in tables.fails("build")
    tables.edit("pyproject.toml", '"python"', '"no-such-program"')
    assert "there is no program 'no-such-program' on PATH" in tables.fails("build")


def test_explain_and_plan(tables):
    tables.commit()
    tables.build()
    tables.write("data/one.txt", "3")
    actions = {each["action"]: each for each in tables.json("explain")["builds"][0]["actions"]}
    assert actions["step tables"]["reasons"] == [f"file {tables.root}/data/one.txt changed"]
    assert [action for action, each in actions.items() if each["will_run"]] == ["step tables"]
    assert actions["compile acme.m m.c"]["reasons"] == ["waits for step tables"]
    assert planned(tables)[". 13"]["targets"].keys() == {"tables", "acme.m", "(package)"}

    tables.commit()
    tables.build()
    tables.write("include/scale.h", "#define SCALE 100\n")
    will_run = {each["action"] for each in tables.json("explain")["builds"][0]["actions"] if each["will_run"]}
    assert will_run == {"compile acme.m {tables}/parts/one.c", "compile acme.m {tables}/parts/two.c"}
    assert "generated sources could include it" in planned(tables)[". 13"]["targets"]["acme.m"][0]
    for entry in json.loads((tables.root / "build/compile_commands.json").read_text()):
        assert (tables.root / entry["file"]).is_file()


CHAIN = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.step.numbers]
command = ["./tools/write numbers", "{out}"]
inputs = ["tools"]
outputs = ["number"]

[tool.orchestrate.step.api]
command = ["expand", "{numbers}/number", "{out}"]
uses = ["numbers"]
outputs = ["*"]

[tool.orchestrate.library.ops]
headers = ["ops.h"]
sources = []
uses = ["api"]
exclude = ["{api}/*.pyx"]

[tool.orchestrate.extension."acme.fast"]
uses = ["api"]
exclude = ["{api}/*.c"]
"""
EXPAND = """
number=$(cat "$1")
echo "#define NUMBER $number" > "$2/ops.h"
printf '#ifdef __cplusplus\\nextern "C"\\n#endif\\nint answer(void);\\n' >> "$2/ops.h"
printf '#include "ops.h"\\nint answer(void) { return NUMBER + %s; }\\n' $(extra) > "$2/ops.c"
printf 'from acme cimport cyops\\nv = cyops.answer()\\n' > "$2/fast.pyx"
"""


def test_steps_use_steps_and_other_programs_and_make_headers_and_cython(project, tmp_path):
    project.write("pyproject.toml", CHAIN)
    script(project.root / "tools/write numbers", 'echo "$ORCHESTRATE_CUDA_MAJOR" > "$1/number"')
    script(tmp_path / "late/expand", EXPAND)
    script(tmp_path / "late/extra", "echo 100")
    project.env["PATH"] = f"{tmp_path}/late:{project.env['PATH']}"
    code = "from acme import fast, ops; print(ops.NUMBER, ops.answer(), fast.v)"
    assert project.python(code) == "13 113 113"
    assert "answer" in project.run("coverage", "--all").stdout

    script(tmp_path / "early/extra", "echo 200")
    project.env["PATH"] = f"{tmp_path}/early:{project.env['PATH']}"
    assert project.python(code) == "13 213 213"


def test_an_sdist_and_an_editable_bring_what_a_step_needs(tables, environment):
    tables.edit("pyproject.toml", 'package = "acme"', 'package = "acme"\nbuild-requires = ["jinja2"]')
    tables.append("tools/make.py", "import jinja2\n")
    sdist = tables.make_installable().json("sdist")["path"]
    with tarfile.open(sdist) as archive:
        assert {"acme-1.0/tools/make.py", "acme-1.0/data/one.txt"} <= set(archive.getnames())
    environment.pip("install", sdist)
    assert environment.python(VALUE) == "30"

    environment.pip("install", "--editable", tables.root)
    assert not list(environment.site_packages.glob("jinja2*"))
    tables.write("data/one.txt", "3")
    assert environment.python(VALUE) == "50"
