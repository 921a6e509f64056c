"""A mistake in a target, a step, a feature or the package's keys is named with its line and a remedy."""

import pytest
from harness import c_module

START = '[project]\nname = "acme"\nversion = "1"\n[tool.orchestrate]\npackage = "acme"\n'
MODULE = '[tool.orchestrate.extension."acme.m"]\nsources = ["m.c"]\n'
GROUP = MODULE + '[[tool.orchestrate.extension."acme.m".group]]\n'
LIBRARY = '[tool.orchestrate.library.ops]\nheaders = ["ops.h"]\nsources = ["ops.c"]\n'
STEP = '[tool.orchestrate.step.tables]\ncommand = ["touch", "{out}/t.h"]\noutputs = ["t.h"]\n'
FEATURE = "[tool.orchestrate.feature.fp8]\n"

# The line that must be named ends in "#".
MISTAKES = [
    (MODULE + 'uses = ["troch"] #', "did you mean 'torch'"),
    (MODULE + 'uses = ["cupy"] #', "use `package-include-dirs` and `package-library-dirs`"),
    (MODULE + 'uses = ["acme.m"] #', "put what both need in a static-library"),
    (MODULE + 'uses = ["cublas"] #\n[tool.orchestrate.library.cublas]', 'write libraries = ["cublas"]'),
    (MODULE + "uses = [3] #", "expected a string"),
    (MODULE + 'when = "fp8" #', "declare one as [tool.orchestrate.feature.fp8]"),
    (FEATURE + GROUP + 'when = "fp9" #', "did you mean 'fp8'"),
    (FEATURE + MODULE + 'when = "fp8 or fp4" #', 'as in "fp8" or "not fp8"'),
    (FEATURE + 'default = "yes" #', "expected true or false"),
    (FEATURE + 'variable = "A B" #', "use letters, digits and underscores"),
    ('[tool.orchestrate.feature."a,b"] #', "only letters, digits, dashes and underscores"),
    (GROUP + 'architecture = ["90"] #', "did you mean 'architectures'"),
    (GROUP.replace("]]", "]] #") + 'sources = ["n.c"]', "no file matches the source 'n.c'"),
    (GROUP.replace("]]", "]] #") + 'sources = ["{tables}/*.c"]\n' + STEP, "which `uses` does not have; add it"),
    (
        '[tool.orchestrate.static-library.a] #\nuses = "b"\n[tool.orchestrate.static-library.b]\nuses = "a"',
        "a -> b -> a",
    ),
    ('[tool.orchestrate.static-library.torch] #\nsources = "m.c"', "is called 'torch' too; rename"),
    ('[tool.orchestrate.static-library.a] #\nsources = "m.pyx"', "give it a table in `extension`"),
    ('[tool.orchestrate.static-library.a] #\ndefines = "A"', "the key 'sources' is missing"),
    ('[tool.orchestrate.shared-library.ops] #\nsources = "m.c"', 'such as "acme/libops.so"'),
    ('[tool.orchestrate.shared-library."../libx.so"] #\nsources = "m.c"', "path in the installed package"),
    ('[tool.orchestrate.shared-library."acme/tool.so"] #\nsources = "m.c"', "put `lib` before its name"),
    ('[tool.orchestrate.device-code."acme/k.bin"] #\nsources = "k.cu"', ".fatbin, .cubin, .ptx or .ltoir"),
    ('[tool.orchestrate.device-code."acme/k.ptx"] #\nsources = "m.c"', "is made of .cu files"),
    ('[tool.orchestrate.device-code."acme/k.ptx"]\nsources = "k.cu"\nlibraries = "m" #', "unknown key 'libraries'"),
    (MODULE.replace('"]\ns', '"] #\ns') + 'uses = "pybind11"\nlimited-api = true', "remove `limited-api`"),
    (LIBRARY.replace("ops]", "ops] #") + 'bundle = "libops.so"', "either built from `sources` or taken from `bundle`"),
    ('[tool.orchestrate.library.ops]\nheaders = "ops.h"\nsoname = "libops.so"\nflags = "-O3" #', "add `sources`"),
    (LIBRARY + 'function.opsRun.stream = "n" #', "a stream is a handle such as cudaStream_t"),
    (LIBRARY + 'function.opsRun.stream = "straem" #', "did you mean 'stream'"),
    (LIBRARY + 'additions = "src/acme/more.py" #', "the dotted name of a module"),
    (LIBRARY.replace("ops]", "ops] #") + 'additions = "acme.more"', "has no other module of that name"),
    (LIBRARY + 'types-from = { "other.cy" = ["CUstream"] } #', "uses no type 'CUstream'"),
    (LIBRARY + 'types-from = { other.cy = ["CUstream"] } #', "expected a module in quotes"),
    (STEP.replace('["touch", "{out}/t.h"]', '"touch {out}/t.h" #'), "expected a list of words"),
    (STEP.replace('"{out}/t.h"]', '"t.h"] #'), "pass it {out}"),
    (STEP.replace('["t.h"]', '["../t.h"] #'), "with no '..'"),
    (STEP + 'inputs = ["/etc/hosts"] #', "is no path within the project"),
    (STEP.replace("tables]", "tables] #") + 'inputs = ["m.cc"]', "did you mean 'm.c'"),
    (STEP.replace("tables]", "tables] #").replace("touch", "./m.c"), "add that to `inputs`"),
    (STEP + 'uses = ["torch"] #', "uses only other steps"),
    (STEP + 'variables = ["A=1"] #', "list names alone"),
    ('files.packages = ["src/acne"] #', "did you mean 'acme'"),
    ('files.packages = ["../acme"] #', "move it inside"),
    ('files.packages = ["src/acme", "acme.py"] #', "by the same name"),
    ('files.include = ["src/acme/*.json"] #', "no file matches"),
    ('files.include = ["*.c"] #', "move it into one"),
    ('version = "1.0" #', "belongs in [project]"),
    ('version.pattern = "v(.*)" #', "needs a `file`"),
    ("dependencies = [12] #", "expected a string"),
]


@pytest.mark.parametrize(("text", "remedy"), MISTAKES, ids=[remedy for _, remedy in MISTAKES])
def test_it_is_named(project, text, remedy):
    if "pybind11" in text:
        project.write("packages/pybind11/__init__.py", "").with_name("include").mkdir()
        project.env["PYTHONPATH"] = str(project.root / "packages")
    for name in ("m.pyx", "k.cu", "ops.c", "acme.py", "src/acme/tool.py"):
        project.write(name, "")
    project.write("m.c", c_module("m"))
    project.write("ops.h", "void opsRun(float* x, int n, void* stream);\n")
    lines = (START + text).splitlines()
    project.write("pyproject.toml", "\n".join(lines))
    said = project.fails("build", status=2)
    line = next(number for number, each in enumerate(lines, 1) if each.endswith("#"))
    assert f"pyproject.toml:{line}: tool.orchestrate." in said
    assert remedy in said
