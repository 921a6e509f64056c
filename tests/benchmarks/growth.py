"""How time and memory grow with the size of a library, and the numbers of libraries, steps, groups and files."""

import random

from harness import c_module
from large_package import write_package
from measuring import build_time, cold_peak_memory, forget, let_files_settle, medians


def header(prefix, functions):
    """Documented functions of two to eight parameters, and for each twenty an enum, a struct and a macro."""
    chance = random.Random(1)
    lines = [
        f"#include <stddef.h>\ntypedef struct {prefix}Context* {prefix}Handle;",
        f"typedef enum {{ {prefix}Success, {prefix}Failure }} {prefix}Status;",
    ]
    for index in range(functions):
        if index % 20 == 0:
            mode, options = f"{prefix}Mode{index}", f"{prefix}Options{index}"
            lines.append(f"typedef enum {{ {mode}Fast, {mode}Exact }} {mode};")
            lines.append(f"typedef struct {{ int count; double scale; void* data; }} {options};")
            lines.append(f"#define {prefix.upper()}_LIMIT_{index} {index}")
        types = ["int", "unsigned", "size_t", "float", "const char*", "void*", "const float*", mode, f"{options}*"]
        parameters = "".join(f", {chance.choice(types)} {name}" for name in "abcdefg"[: chance.randint(1, 7)])
        lines.append(
            f"/** Does step {index}. */\n{prefix}Status {prefix}Step{index}({prefix}Handle handle{parameters});"
        )
    return "\n".join(lines) + "\n"


def with_libraries(project, libraries, functions=200):
    tables = ['[tool.orchestrate]\npackage = "grown"']
    for name in (f"lib{index}x" for index in range(libraries)):
        project.write(f"{name}.h", header(name, functions))
        tables.append(
            f'library.{name} = {{ headers = "{name}.h", soname = "{name}.so", prefix = "{name}", status.type = "{name}Status" }}'
        )
    project.write("pyproject.toml", "\n".join(tables))


def with_functions(project, functions):
    with_libraries(project, 1, functions)


def with_steps(project, steps):
    """Each writes a C source of one module."""
    project.write("module.c", c_module("grown"))
    project.write("write.py", "import sys\nopen(sys.argv[1] + '/made.c', 'w').write(f'int {sys.argv[2]};')\n")
    names = [f"step{index}" for index in range(steps)]
    tables = [f'[tool.orchestrate]\nextension.grown = {{ sources = ["module.c"], uses = {names} }}']
    for name in names:
        tables.append(
            f'step.{name} = {{ command = ["python", "write.py", "{{out}}", "{name}"], inputs = "write.py", outputs = "made.c" }}'
        )
    project.write("pyproject.toml", "\n".join(tables))


def with_groups(project, groups):
    """Each has a C source, and a define of its own."""
    project.write("module.c", c_module("grown"))
    tables = ['[tool.orchestrate.extension.grown]\nsources = ["module.c"]']
    for index in range(groups):
        project.write(f"part{index}.c", f"int part{index} = VALUE;\n")
        tables.append(
            f'[[tool.orchestrate.extension.grown.group]]\nsources = ["part{index}.c"]\ndefines = ["VALUE={index}"]'
        )
    project.write("pyproject.toml", "\n".join(tables))


def with_files(project, files):
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "grown"\n')
    write_package(project, "src/grown", files)


def growth(bench):
    """The ratios set the large case against ten times the usual one, so 1 or more is growth in proportion."""
    for things, usual, fill in [
        ("functions", 5000, with_functions),
        ("libraries of 200 functions", 10, with_libraries),
        ("steps", 20, with_steps),
        ("groups", 50, with_groups),
        ("package files", 2000, with_files),
    ]:
        large, small = (bench.project(f"{fill.__name__}-{size}") for size in (10 * usual, usual))
        fill(large, 10 * usual)
        fill(small, usual)

        def report(what, unit, runs, measure, things=things, usual=usual, large=large, small=small):
            figures = medians(runs, {"large": lambda _: measure(large), "small": lambda _: measure(small)})
            scaled = {f"ten times that of {usual:,}": 10 * figures["small"]}
            bench.report(f"{10 * usual:,} {things}: {what}", figures["large"], unit, scaled)

        report("the tool's peak memory", "MB", 1, cold_peak_memory)
        report("cold build", "s", 1, lambda project: build_time(forget(project)))
        let_files_settle()
        report("no-op", "ms", 11, build_time)
