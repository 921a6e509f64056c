"""The edit-and-import loop of hand-written modules, and what an editable install costs."""

import shutil

import cmake_peer
from harness import Environment
from measuring import let_files_settle, medians, seconds, shuffled_medians
from provisions import ORCHESTRATE


def extensions(bench):
    ours = bench.project("kernels").copy_from("examples/kernels")
    site = shutil.copytree(ours.build()["site"], bench.scratch / "bindings")
    ways = {"ours": [ORCHESTRATE, "run", "--", "python", "-c", "import dense.layers"]}
    for name, options in [("scikit-build-core", ""), ("scikit-build-core without LTO", "NO_EXTRAS")]:
        ways[name] = cmake_peer.install(bench.scratch / f"peer{len(ways)}", ours, site, options)
    imports = {name: lambda _, c=command: seconds(c, ours.root, ours.env) for name, command in ways.items()}

    let_files_settle()
    times = medians(11, imports)
    bench.report("a pybind11 module with nothing edited, to import", times.pop("ours"), "ms", times)
    for source in ("scale.cu", "module.cpp"):

        def edit(run, source=source):
            with open(ours.root / "src" / source, "a") as file:
                return file.write(f"int edit_{source[0]}{run} = 1;\n")

        times = medians(bench.runs, {"edit": edit} | imports)
        del times["edit"]
        bench.report(f"its `{source}` edited, to import", times.pop("ours"), "s", times)


def editable(bench):
    project = bench.project("editable").make_catalogue("cublas").make_installable()
    plain, installed = (Environment(bench.scratch / name, project) for name in ("plain", "installed"))
    installed.pip("install", project.json("wheel", "--editable")["path"])
    installed.python("import acme.bindings.cublas")
    let_files_settle()

    def added(code, plain_env):
        ways = {
            "installed": lambda _: seconds([installed.executable, "-c", code], "/", project.env),
            "plain": lambda _: seconds([plain.executable, "-c", code], "/", plain_env),
        }
        times = shuffled_medians(401, ways)
        return times["installed"] - times["plain"]

    bench.report("what an editable adds to another process", added("pass", project.env), "ms")
    built = project.env | {"PYTHONPATH": project.build()["site"]}
    bench.report("what it adds to an up-to-date import", added("import acme.bindings.cublas", built), "ms")
