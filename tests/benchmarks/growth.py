"""How time and memory grow with the size of a library, and with the number of libraries."""

import os
import random

from measuring import build_time, cold_peak_memory, forget, medians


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


def make_project(bench, libraries, functions):
    project = bench.project(f"growth-{libraries}-{functions}")
    tables = ['[tool.orchestrate]\npackage = "grown"']
    for name in (f"lib{index}x" for index in range(libraries)):
        project.write(f"{name}.h", header(name, functions))
        tables.append(
            f'library.{name} = {{ headers = "{name}.h", soname = "{name}.so", prefix = "{name}", status.type = "{name}Status" }}'
        )
    project.write("pyproject.toml", "\n".join(tables))
    return project


def growth(bench):
    """The ratios set the large case against ten times the small one, so 1 or more is growth in proportion."""
    for large, small, sizes in [
        ("50,000 functions", "5,000", [(1, 50000), (1, 5000)]),
        ("100 libraries of 200 functions", "10", [(100, 200), (10, 200)]),
    ]:
        projects = [make_project(bench, *size) for size in sizes]
        for what, unit, measure in [
            ("cold build", "s", lambda project: build_time(forget(project))),
            ("the tool's peak memory", "MB", cold_peak_memory),
        ]:
            figures = medians(bench.runs, {each: lambda _, p=each, m=measure: m(p) for each in projects}).values()
            big, little = figures
            bench.report(f"{large}: {what}", big, unit, {f"ten times that of {small}": 10 * little})
        before = os.times()
        wall = build_time(forget(projects[0]))
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"| {large}: cores kept busy | {cpu / wall:.2f} of {len(os.sched_getaffinity(0))} | |", flush=True)
