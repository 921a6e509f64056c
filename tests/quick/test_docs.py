"""The API reference that `docs` writes."""

import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from harness import tree

HOSTILE = '</script><script>alert(1)</script><img src=x onerror="alert(2)"> &amp; @BODY@ @TITLE@ <!--'
HEADER = f"""
#define ALPHA_MARKUP "</td><b>\\xff"
typedef enum {{ ALPHA_MODE_SLOW, ALPHA_MODE_FAST }} alphaMode_t;
/** Holds {HOSTILE} */
typedef struct {{
  alphaMode_t startMode; /**< Begins {HOSTILE} */
  union {{ int i; float f; }} payload;
}} alphaPlan_t;
extern int alphaLevel; /**< Tells {HOSTILE} */
/** Caf\xe9 {HOSTILE}
 *
 * Further {HOSTILE}
 * @param itemCount Counts {HOSTILE}
 */
int alphaAddUp(const int* items, int itemCount);
int alphaPrint(const char* format, ...);
"""
# A library with the name of the first page.
SECOND_LIBRARY = """
function.alphaAddUp.arrays.items = "itemCount"

[tool.orchestrate.library.index]
headers = "index.h"
include-dirs = "include"
soname = "libindex.so"
prefix = "index"
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.text = ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def searched_names(folder):
    """Map each library to its page and its names."""
    listed = json.loads((folder / "search-index.js").read_text().partition(" = ")[2].rstrip(";\n"))
    return {each["library"]: (each["page"], each["names"]) for each in listed}


@pytest.fixture(scope="module")
def documented(new_project, tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("docs")).make_tiny()
    project.write("include/alpha.h", HEADER.encode("latin-1"))
    project.write("include/index.h", "void indexReset(void);\n")
    project.append("pyproject.toml", SECOND_LIBRARY)
    return project


@pytest.fixture(scope="module")
def folder(documented):
    (reference,) = documented.json("docs", "--cuda", 12)["references"]
    folder = documented.root / "build/docs/cu12"
    pages = {"alpha": str(folder / "alpha.html"), "index": str(folder / "index-library.html")}
    assert reference == {"cuda": 12, "index": str(folder / "index.html"), "pages": pages}
    return folder


def test_a_page_shows_both_names_and_each_role(folder):
    text = Page(folder / "alpha.html").text
    for shown in [
        "add_up(items) -> the result",
        "int alphaAddUp(const int *items, int itemCount)",
        "host array of item_count ints",
        "alphaMode_t startMode",
        "ALPHA_MODE_FAST",
        "alphaPrint",
    ]:
        assert shown in text


def test_a_search_knows_both_names(folder):
    assert {tuple(name[:3]) for name in searched_names(folder)["alpha"][1]} >= {
        ("function", "add_up", "alphaAddUp"),
        ("enum", "Mode", "alphaMode_t"),
        ("member", "Mode.FAST", "ALPHA_MODE_FAST"),
        ("struct", "Plan", "alphaPlan_t"),
        ("field", "Plan.start_mode", "alphaPlan_t.startMode"),
        ("constant", "MARKUP", "ALPHA_MARKUP"),
        ("variable", "level", "alphaLevel"),
        ("left out", "", "alphaPrint"),
    }


def test_every_link_leads_somewhere_in_the_folder(folder):
    pages = {path.name: Page(path) for path in folder.glob("*.html")}
    links = [f"{page}#{name[3]}" for page, names in searched_names(folder).values() for name in names]
    for name, page in pages.items():
        assert len(set(page.values("id"))) == len(page.values("id"))
        assert page.values("src") == ["search-index.js"]
        links += [name + link if link.startswith("#") else link for link in page.values("href")]
    for link in links:
        name, _, anchor = link.partition("#")
        assert anchor in ["", *pages[name].values("id")], link


def test_header_text_stays_text(folder):
    page = Page(folder / "alpha.html")
    for start in ("Caf\ufffd", "Further", "Counts", "Holds", "Begins", "Tells"):
        assert f"{start} {HOSTILE}" in page.text
    assert '"</td><b>\ufffd"' in page.text
    tags = [tag for tag, _ in page.elements]
    assert (tags.count("script"), tags.count("img"), tags.count("b")) == (2, 0, 0)


def test_libraries_and_majors_can_be_chosen(documented, tmp_path):
    printed = documented.run("docs", "alpha", "--cuda", "all", "-o", tmp_path).stdout
    assert sorted(printed.split()) == [str(tmp_path / f"cu{major}/index.html") for major in (12, 13)]
    assert sorted(tree(tmp_path / "cu13")) == ["alpha.html", "index.html", "search-index.js"]
    assert "did you mean 'alpha'" in documented.fails("docs", "alpah", status=2)


def test_only_its_own_files_are_replaced(documented, folder, tmp_path):
    site = shutil.copytree(folder, tmp_path / "site")
    (site / "notes.html").write_text("mine")
    before = tree(site)
    documented.run("docs", "--cuda", 12, "-o", site)
    assert tree(site) == before

    (site / "index.html").unlink()
    (site / "search-index.js").write_text("mine")
    before = tree(site)
    assert "search-index.js is in the way" in documented.fails("docs", "--cuda", 12, "-o", site, status=2)
    assert tree(site) == before

    (site / "search-index.js").unlink()
    (site / "index.html").symlink_to("elsewhere.html")
    assert "index.html is in the way" in documented.fails("docs", "--cuda", 12, "-o", site, status=2)
