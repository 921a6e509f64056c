"""Today's tool with what earlier releases left behind: editable installs, a saved API, a manifest and a wheel.

tests/saved/README.md describes the files.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import pip
import pytest
from harness import Environment, c_module, changes_in, tree
from provisions import ORCHESTRATE, ROOT

VALUES = "import tiny; from tiny import alpha, helper; print(tiny.CUDA_MAJOR, alpha.VALUE, helper.WORD)"
SETTINGS_FILES = {1: "_orchestrate_acme.py", 2: "_orchestrate_acme/settings.py", 3: "_orchestrate_acme/settings.py"}


class OldInstall(Environment):
    """A new virtual environment with an editable install of that version of the format in it.

    An install rebuilds with its own copy of the tool. Today's tool takes that place, so that no old one need be compiled.
    """

    def __init__(self, project, version):
        super().__init__(project.root.parent / "venv", project.copy_from("tests/saved/editable-v1/project"))
        editable_tools = project.root.parent / "editable-tools"
        places = {"@PROJECT@": project.root, "@EDITABLE_TOOLS@": editable_tools, "@STORE@": project.store}
        places |= {
            "@TOOLKITS@": project.env["ORCHESTRATE_TOOLKITS_DIR"],
            "@TOOLKIT@": project.env["ORCHESTRATE_CUDA13_HOME"],
        }
        for name, content in tree(ROOT / f"tests/saved/editable-v{version}/site-packages").items():
            text = re.sub("@[A-Z_]+@", lambda found: str(places[found[0]]), content.decode())
            project.write(self.site_packages / name.removesuffix(".txt"), text.encode())

        settings = (self.site_packages / SETTINGS_FILES[version]).read_text()
        self.tools = Path(re.search(r"(?:'tools':|TOOLS =) '(.*?)'", settings)[1])
        (self.tools / "bin").mkdir(parents=True)
        for program in ("orchestrate", "orchestrate-scan"):
            shutil.copy(ORCHESTRATE.with_name(program), self.tools / "bin")

        # Of the build that it was installed with, only the mark that makes it the tool's is kept.
        self.old_build = project.write("build/cu13/d9539815382fca33/.orchestrate-build", "").parent
        (self.old_build / "site").mkdir()
        self.link = Path(re.search(r"(?:'link':|LINK =) '(.*?)'", settings)[1])
        self.link.parent.mkdir()
        self.link.symlink_to(self.old_build / "site")


@pytest.fixture(params=SETTINGS_FILES)
def old(project, request):
    return OldInstall(project, request.param)


def test_an_old_editable_imports_rebuilds_and_switches_major(project, old):
    assert old.python(VALUES) == "13 1 one"
    assert (old.link / "tiny/alpha.pyi").is_file()
    project.edit("include/alpha.h", "VALUE 1", "VALUE 2")
    project.edit("src/tiny/helper.py", "one", "three")
    assert old.python(VALUES, ORCHESTRATE_REBUILD=0) == "13 1 three"
    assert old.python(VALUES) == "13 2 three"
    assert old.python(VALUES, ORCHESTRATE_CUDA=12) == "12 2 three"
    assert old.python(VALUES, ORCHESTRATE_CUDA=12, ORCHESTRATE_REBUILD=0) == "12 2 three"
    project.edit("include/alpha.h", "int alphaAdd", "nonsense alphaAdd")
    assert "unknown type name 'nonsense'" in old.python("import tiny", status=1)


def test_todays_commands_keep_an_old_editable_whole(project, old, tmp_path):
    installed = tree(old.site_packages), tree(old.tools)
    project.build("--python", old.executable)
    assert old.link.resolve() == old.old_build / "site"
    project.run("gc")
    assert old.python(VALUES) == "13 1 one"
    project.run("clean")
    assert not old.old_build.exists()
    assert old.python(VALUES) == "13 1 one"
    assert (tree(old.site_packages), tree(old.tools)) == installed

    # Lending the tests' pip is far quicker than installing one.
    (tmp_path / "lent").mkdir()
    (tmp_path / "lent/pip").symlink_to(Path(pip.__file__).parent)
    old.lend(tmp_path / "lent")
    project.env |= {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    project.run("develop", "--python", old.executable, "--cuda", 12)
    assert old.python(VALUES) == "12 1 one"
    assert [str(old.link) in path.read_text() for path in old.site_packages.glob("_orchestrate*.pth")] == [False]
    # Other old installs may share that copy of the tool.
    assert tree(old.tools) == installed[1]


@pytest.fixture
def every_key(project):
    project.copy_from("tests/saved/manifest-v1")
    project.write("kit/src/native.c", c_module("native", '_Static_assert(ANSWER == 42, "");'))
    project.write("kit/src/native_windows.c", "#error this is excluded\n")
    return project


def test_a_manifest_with_every_old_key_builds(every_key):
    code = "from kit import api, native; print(api.MAX_MAJOR, api.Settings(), api.Modes.SILENT.value, api.transfer.__name__)"
    assert every_key.python(code, "-C", "kit", "--python", sys.executable) == "13 Settings(limit=-1) 4 transfer"
    every_key.commit()
    assert "0 4 * * *" in Path(every_key.root, every_key.json("ci")["path"]).read_text()


def test_an_old_saved_api_is_compared_with_todays(every_key):
    against = ["-C", "kit", "diff", "--against", "api.json"]
    comparisons = every_key.json(*against)["comparisons"]
    assert {each["before"]["cuda"]: each["changes"] for each in comparisons} == {12: [], 13: []}

    # Saving one line anew must give the file back, with the other line as it was.
    saved = (every_key.root / "kit/api.json").read_text()
    every_key.run("-C", "kit", "diff", "--save", "api.json", "--cuda", 13)
    assert (every_key.root / "kit/api.json").read_text() == saved

    every_key.edit("kit/include/kit.h", "int rank;", "long rank;")
    result = every_key.run(*against, "--cuda", 13, "--json", status=1)
    assert changes_in(json.loads(result.stdout))["kitNode.rank", "type"]["breaks"] == ["cimport"]


def test_an_old_wheel_that_links_to_torch_passes_verify(project):
    [wheel] = (ROOT / "tests/saved/wheel-facts-v1").iterdir()
    assert project.json("verify", wheel)["wheels"] == [{"path": str(wheel), "problems": []}]
