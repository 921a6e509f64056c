"""Mistakes in [project] are reported with their file, line and key."""

import email
from pathlib import Path

import pytest

# The table's third line is the seventh of the file.
TABLE = 'name = "acme"\nversion = "1.0"\n'


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ('dependencies = [\n"a",\n"numpy=>2"]', ":9: project.dependencies[1]: "),
        ('authors = ["Jo"]', ":7: project.authors[0]: "),
        ('authors = [{ email = "é@example.com" }]', ":7: project.authors[0].email: "),
        ('license = { path = "COPYING" }', ":7: project.license: as a table it needs either"),
        ('requires-python = "3.11"', ":7: project.requires-python: "),
        ('license = "Apache 2"', ":7: project.license: 'Apache 2' is no SPDX"),
        ('readme = "NONE.md"', ":7: project.readme: cannot read"),
        ('license-files = ["**x"]', ":7: project.license-files: "),
        ('[project.scripts]\ntool = "acme.tool"', ":8: project.scripts.tool: 'acme.tool' names no object"),
        ('optional-dependencies."a b" = []', ":7: project.optional-dependencies.a b: an extra needs a name"),
        ('import-names = "tiny"', ":7: project.import-names: "),
        ('import-names = ["tiny",\n"a-b"]', ":8: project.import-names[1]: 'a-b' is no name"),
        ('import-names = ["tiny.alpha"]', ":7: project.import-names[0]: its parent tiny is not listed"),
        ('import-names = ["a"]\nimport-namespaces = ["a"]', ":7: project.import-names[0]: a is in both"),
    ],
)
def test_a_mistake_is_pointed_at(tiny, lines, complaint):
    assert f"pyproject.toml{complaint}" in tiny.make_installable(TABLE + lines).fails("wheel", "--metadata", status=2)


def test_import_names_are_stated_and_must_be_true(tiny):
    tiny.make_installable(TABLE + 'import-names = ["tiny", "other; private"]')
    fields = email.message_from_string(Path(tiny.json("wheel", "--metadata")["path"], "METADATA").read_text())
    assert (fields["Metadata-Version"], fields.get_all("Import-Name")) == ("2.5", ["tiny", "other; private"])
    assert ":7: project.import-names[1]: the wheel has no other" in tiny.fails("wheel", status=2)
    tiny.edit("pyproject.toml", ', "other; private"', "")
    assert tiny.run("wheel").stdout.endswith(".whl\n")
