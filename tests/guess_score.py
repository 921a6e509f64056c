"""Scores `add --header` against the catalogue. Run as a script, it prints the manual's table and each mistake.

Each recipe is cut down to the keys that find its files, rules are proposed for that, and the two are compared.
An output is a pointer that receives one value on the host, and is returned.
"""

import json
import re
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from harness import Project
from provisions import CATALOGUE, ROOT, toolkit

FILE_KEYS = ["headers", "include-first", "toolkit-headers", "declared-in", "defines", "soname"]
COMMENTS = r"(?:/\*(?:(?!\*/).)*\*/\s*|//[^\n]*\n\s*)"


@dataclass
class Score:
    proposed: int = 0
    wrong: list = field(default_factory=list)
    # Of the true outputs that the header describes, and of all.
    documented: int = 0
    missed: list = field(default_factory=list)
    true: int = 0
    found: int = 0

    def __add__(self, other):
        return Score(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def recall(self):
        return 1 - len(self.missed) / self.documented


def for_major(value, major):
    """Also for Linux, where the value differs by platform."""
    while isinstance(value, dict):
        value = value["linux" if "linux" in value else str(major)]
    return value


def propose(project, recipe_file, header_of, major):
    """Return the description of the library under proposed rules."""
    recipe, name = tomllib.loads(recipe_file.read_text()), recipe_file.stem
    keys = {key: for_major(recipe[key], major) for key in FILE_KEYS if key in recipe}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    project.make_catalogue(name).append("pyproject.toml", f"catalogue = false\n{lines}".replace("{cuda}", str(major)))
    project.run("add", name, "--header", header_of(keys["headers"][0]), "--cuda", major)
    return project.json("coverage", "--cuda", major)["libraries"][0]["api"]


def comments_by_function(headers):
    """Map each function's name to the comments right above it. The tool has no part in this."""
    found = {}
    for header in headers:
        text = header.read_text(errors="replace")
        for comment, name in re.findall(
            rf"({COMMENTS}+)(?:#[^\n]*\n\s*)?[^;(){{}}#/]*?(?:\w+\(\w*\)[^;(){{}}#/]*?)?(\w+)\s*\((?!\w*\)\s*\w)",
            text,
            re.S,
        ):
            found[name] = found.get(name, "") + comment
    return found


def is_output(parameter):
    return parameter["role"] == "output" and not parameter["length_expression"]


def could_be_output(parameter):
    """A pointer to one struct stays a parameter under a guess, so both rules make the same call."""
    is_one_struct = parameter["role"] == "pointer" and parameter["class"] and not parameter["length_expression"]
    return is_output(parameter) or (is_one_struct and parameter["place"] != "device")


def score(audited, proposed, comments):
    result = Score()
    for c_name, truth in audited["functions"].items():
        guesses = proposed["functions"].get(c_name, {"parameters": []})["parameters"]
        # What only measures a list or an attribute that the recipe returns is no output of its own.
        measures = {each["length"] for each in truth["parameters"] if each["role"] in ("fill", "attribute")}
        for position, (right, guess) in enumerate(zip(truth["parameters"], guesses, strict=False)):
            where = f"{c_name}.{right['c_name']}"
            is_guessed = guess["role"] == "output"
            result.proposed += is_guessed
            if is_guessed and not could_be_output(right):
                result.wrong.append(where)
            if is_output(right) and position not in measures:
                result.true += 1
                result.found += is_guessed
                described = rf"(param\s*(\[[^]]*\])?|\bOUT)\s+{right['c_name']}\b"
                if re.search(described, comments.get(c_name, "") + comments.get(truth["symbol"], "")):
                    result.documented += 1
                    result.missed += [] if is_guessed else [where]
    return result


def score_libraries(project, names, catalogue_folder, toolkit_folder, major):
    """Map each library's name to its score. The project is overwritten."""
    headers = [path for path in toolkit_folder.rglob("*.h") if "cccl" not in path.parts]
    audited = project.make_catalogue(*names).json("coverage", "--cuda", major)["libraries"]
    comments = comments_by_function(headers)

    def header_of(name):
        return next(path for path in headers if path.match(name))

    return {
        entry["library"]: score(
            entry["api"], propose(project, catalogue_folder / f"{entry['library']}.toml", header_of, major), comments
        )
        for entry in audited
    }


def main(*names):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder, "project"), Path(folder, "store"))
        scores = score_libraries(project, names or CATALOGUE, ROOT / "bindings/catalogue", toolkit("13.0"), 13)
    for name, each in [*scores.items(), ("all", sum(scores.values(), Score()))]:
        found = each.documented - len(each.missed)
        print(
            f"| {name} | {len(each.wrong)} of {each.proposed} | {found} of {each.documented} | {each.found} of {each.true} |"
        )
    for each in scores.values():
        print(
            *(f"wrong {where}\n" for where in each.wrong),
            *(f"missed {where}\n" for where in each.missed),
            sep="",
            end="",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
