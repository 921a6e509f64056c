"""The manual's links, commands and schema, against the tool itself."""

import json
import re
import tomllib

import jsonschema
import pytest
from harness import TINY_MANIFEST, blocks, manual_pages
from provisions import ROOT

SCHEMA = json.loads((ROOT / "docs/manifest.schema.json").read_text())
PAGES = manual_pages()


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for target, anchor in re.findall(r"[^[]\]\(([^)#]*)#?([^)]*)\)", text):
            path = (ROOT if name == "README.md" else ROOT / "docs") / (target or name)
            assert path.exists(), (name, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
            assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], (name, anchor)


def test_every_command_is_in_the_reference(project):
    listing = project.run("--help").stdout.partition("Subcommands:")[2].partition("Example")[0]
    commands = re.findall(r"^  (\w+) ", listing, re.M)
    assert len(commands) == 21
    for command in [*commands, "toolkit list", "toolkit install", "ci run"]:
        assert f"Example:\n  orchestrate {command}" in project.run(*command.split(), "--help").stdout
        assert f"`{command}" in PAGES["commands.md"]


def test_the_common_errors_are_messages_that_exist():
    folders = [ROOT / "orchestrator", ROOT / "bindings"]
    source = "".join(
        path.read_text() for top in folders for path in top.rglob("*") if path.suffix in (".cpp", ".h", ".py")
    )
    source = re.sub(r'"\s*\n\s*f?"', "", source)
    messages = re.findall(r"^\| (`+) ?(.*?) ?\1 \|", PAGES["errors.md"], re.M)
    assert len(messages) > 20
    for _, message in messages:
        assert re.search(".{0,20}".join(map(re.escape, message.split("…"))), source), message


def test_the_walk_through_quotes_the_code_as_it_is():
    quoted = [text.splitlines() for _, text in blocks(PAGES["contributing.md"], "c|cpp|toml")]
    assert len(quoted) == 6
    for first, *lines in quoted:
        assert all(line in (ROOT / first.split()[1]).read_text() for line in lines), first


# Each table of the schema, and a key that leads into one like it.
TABLES = {
    "manifest": "",
    "plan": "plan.",
    "check": "check.",
    "ci": "ci.",
    "cython": "cython.",
    "extension": "extension.e.",
    "linked-library": "static-library.s.",
    "device-code": 'device-code."k.ptx".',
    "group": "extension.e.group.",
    "step": "step.s.",
    "feature": "feature.f.",
    "files": "files.",
    "version": "version.",
    "library": "library.x.",
    "status": "library.x.status.",
    "pointer-mode": "library.x.pointer-mode.",
    "packages": "library.x.packages.",
    "variant": "library.x.variant.",
    "proc-address": "library.x.proc-address.",
    "function": "library.x.function.f.",
    "fill": "library.x.function.f.fills.p.",
    "attribute": "library.x.function.f.attribute.",
    "enum": "library.x.enum.e.",
    "struct": "library.x.struct.s.",
}


@pytest.mark.parametrize("table", TABLES)
def test_the_schema_and_the_manual_have_the_keys_that_the_tool_reads(project, table):
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "p"\n{TABLES[table]}qqqqqqqqqqqq = 1\n')
    read = set(re.search(r"the keys here are (.*)", project.fails("build", status=2))[1].split(", "))
    assert SCHEMA["$defs"][table]["properties"].keys() == read
    references = ("manifest", "rules", "extensions", "targets", "steps", "packaging", "release-lines")
    manual = "".join(PAGES[f"{name}.md"] for name in references)
    assert [key for key in read if not re.search(rf"[`{{ .\n]{key}[`, .\]]", manual)] == []


def test_the_schema_accepts_real_manifests_and_refuses_mistakes():
    assert {name for name, entry in SCHEMA["$defs"].items() if "properties" in entry} == TABLES.keys()
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    validator = jsonschema.Draft202012Validator(SCHEMA)
    texts = [path.read_text() for top in ("examples", "tests") for path in (ROOT / top).rglob("pyproject.toml")]
    texts += [text for page in PAGES.values() for _, text in blocks(page, "toml")]
    for text in texts:
        validator.validate(tomllib.loads(text))
    for recipe in (ROOT / "bindings/catalogue").glob("*.toml"):
        validator.validate({"tool": {"orchestrate": {"library": {"x": tomllib.loads(recipe.read_text())}}}})
    for mistake in [
        "prefx = 'a'",
        "defines = 3",
        "infer = ['handels']",
        "function.f.release-gil = 'no'",
        "soname = { 12 = 1 }",
    ]:
        assert not validator.is_valid(tomllib.loads(TINY_MANIFEST.replace('soname = "libalpha.so"', mistake)))
