"""A field may be named like anything that the runtime's struct classes have for themselves."""

import ast

import pytest

MANIFEST = """
[tool.orchestrate]
package = "acme"
[tool.orchestrate.library.kit]
headers = "kit.h"
include-dirs = "."
soname = "libkit.so"
style = "{style}"
"""
STRUCTS = """
typedef struct {{ int {name}; int count; const char* title; }} Inner{index};
typedef struct {{ Inner{index} one; Inner{index} two[2]; }} Outer{index};
"""
USES = """
    import copy, pickle
    from acme import kit

    for index, written in enumerate({names}):
        inner, outer = (getattr(kit, f"{{kind}}{{index}}")() for kind in ("Inner", "Outer"))
        name = written if written in vars(type(inner))["_fields"] else written + "_"
        setattr(inner, name, 7)
        inner.title = b"hall"
        outer.one, outer.two = inner, [inner, inner]
        for each in (outer.one, outer.two[1], outer.one[[0]], copy.copy(inner), pickle.loads(pickle.dumps(inner))):
            assert getattr(each, name) == 7 and each.title in ("hall", b"hall"), name
        assert list(inner["count"]) == [0], name
    print(index + 1)
"""


@pytest.mark.parametrize("style", ["pythonic", "nvidia", "classic"])
def test_a_field_hides_nothing_that_the_runtime_needs(project, style):
    project.write("pyproject.toml", MANIFEST.format(style=style))
    project.write("kit.h", STRUCTS.format(name="number", index=0))
    attributes = project.python("from acme import kit; print(*dir(kit.Inner0))").split()
    # The last two are parameters of the classes.
    names = [name for name in attributes if name[0] == "_" and name[1] != "_"] + ["_length", "_ptr"]
    assert "_size" in names

    project.write("kit.h", "".join(STRUCTS.format(name=name, index=index) for index, name in enumerate(names)))
    assert project.python(USES.format(names=names)) == str(len(names))
    stub = (project.site() / "acme/kit.pyi").read_text()
    compile(ast.parse(stub), "kit.pyi", "exec")  # which refuses two parameters of one name
