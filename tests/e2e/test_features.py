"""Features switch sources, defines and whole targets."""

import pytest
from harness import c_module, module_with_value, planned

MANIFEST = """
[tool.orchestrate]
package = "acme"

[tool.orchestrate.feature]
fp8 = { variable = "ACME_FP8" }
extra-tools = { default = true, defines = ["TOOLS=100"] }

[tool.orchestrate.static-library.packing]
sources = ["packing.c"]
when = ["fp8", "not extra-tools"]

[tool.orchestrate.extension."acme.m"]
sources = ["src/acme/**/*.c"]
uses = ["packing"]
group = [
  { when = "fp8", sources = ["src/acme/fp8/*.c"] },
  { when = "not fp8", sources = ["src/acme/fallback.c"] },
  { when = "fp8", defines = ["WIDTH=10"] },
]

[tool.orchestrate.extension."acme.tools"]
sources = ["tools.c"]
when = "extra-tools"

[tool.orchestrate.library.extras]
headers = ["extras.h"]
soname = "libextras.so"
when = "fp8"
"""
PREAMBLE = """
#ifndef WIDTH
#define WIDTH 0
#endif
#ifndef TOOLS
#define TOOLS 0
#endif
int kind(void);
__attribute__((weak)) int packed = 0;
"""
REPORT = """
import acme, acme.m, importlib.util
print(acme.m.v, *sorted(acme.FEATURES), *(name for name in ("tools", "extras") if importlib.util.find_spec("acme." + name)))
"""
BY_DEFAULT, WITH_FP8, FP8_ALONE = "102 extra-tools tools", "111 extra-tools fp8 tools extras", "1011 fp8 extras"


@pytest.fixture
def features(project):
    project.write("pyproject.toml", MANIFEST)
    project.write("src/acme/m.c", module_with_value("m", "packed + TOOLS + WIDTH + kind()", PREAMBLE))
    project.write("src/acme/fp8/kind.c", "int kind(void) { return 1; }\n")
    project.write("src/acme/fallback.c", "int kind(void) { return 2; }\n")
    project.write("packing.c", "int packed = 1000;\n")
    project.write("tools.c", c_module("tools"))
    project.write("extras.h", "int extra(void);\n")
    return project.make_installable()


def test_by_flag_variable_and_default(features):
    assert features.python(REPORT) == BY_DEFAULT
    assert features.python(REPORT, "--feature", "fp8") == WITH_FP8
    assert features.python(REPORT, "--feature", "fp8", "--no-feature", "extra-tools") == FP8_ALONE
    features.env["ACME_FP8"] = "ON"
    assert features.executed() == set()
    assert features.python(REPORT) == WITH_FP8
    assert features.python(REPORT, "--no-feature", "fp8") == BY_DEFAULT
    assert not list(features.site("--no-feature", "fp8").rglob("*.c"))
    features.run("check", "--cuda", 13, "--no-feature", "extra-tools")


def test_a_feature_that_changes_no_file_is_still_in_the_key(project):
    project.write("pyproject.toml", '[tool.orchestrate]\nfeature.idle = {}\nextension.m.sources = "m.c"\n')
    project.write("m.c", c_module("m"))
    assert project.build()["key"] != project.build("--feature", "idle")["key"]


def test_a_group_that_is_off_leaves_a_source_that_the_target_lists_alike(project):
    group = 'group = [{ when = "big", sources = "m.c", defines = "TOOLS=5" }]'
    project.write(
        "pyproject.toml", f'[tool.orchestrate]\nfeature.big = {{}}\nextension.m = {{ sources = "m.c", {group} }}\n'
    )
    project.write("m.c", module_with_value("m", "TOOLS", PREAMBLE))
    assert [project.python("import m; print(m.v)", *flags) for flags in ([], ["--feature=big"])] == ["0", "5"]


def test_what_is_not_understood_is_refused(features):
    for command in ("build", "explain", "wheel", "develop", "coverage", "check"):
        assert "no feature 'fp9' (the features are fp8, extra-tools)" in features.fails(
            command, "--feature", "fp9", status=2
        )
    assert "--no-feature: there is no feature" in features.fails("build", "--no-feature", "fp9", status=2)
    assert "both on and off" in features.fails("build", "--feature", "fp8", "--no-feature", "fp8", status=2)
    features.env["ACME_FP8"] = "maybe"
    assert "ACME_FP8 is 'maybe', but it switches the feature fp8; set it to 1 or 0" in features.fails("build", status=2)


def test_pip_takes_them_and_an_editable_remembers_them(features, environment):
    environment.pip("install", "-C", "features=fp8", "-C", "no-features=extra-tools", "-C", "cuda=all", features.root)
    assert environment.python(REPORT, ORCHESTRATE_CUDA=12) == FP8_ALONE

    features.env["ACME_FP8"] = "1"
    environment.pip("install", "-C", "no-features=extra-tools", "--editable", features.root)
    features.edit("packing.c", "1000", "2000")
    assert environment.python(REPORT, ACME_FP8=0) == FP8_ALONE.replace("1011", "2011")


def test_plan_and_sdist_know_what_any_choice_builds(features):
    features.commit()
    features.append("packing.c")
    assert "acme.m" in planned(features)[". 13"]["targets"]
    features.commit()
    for old, new in [("default = true", "default = false"), ('"not fp8"', '"not extra-tools"')]:
        features.edit("pyproject.toml", old, new)
        assert "acme.m" in planned(features)[". 13"]["targets"]
        features.commit()
    features.write(".gitignore", "kind.c\n")
    features.git("rm", "--cached", "src/acme/fp8/kind.c")
    assert "src/acme/fp8/kind.c: the build needs it" in features.fails("sdist")
