"""When `ci` writes its workflow, and when it refuses. tests/e2e runs the workflow."""

WORKFLOW = ".github/workflows/orchestrate.yml"


def test_drift_fails_the_check(monorepo):
    assert "does not exist; run `orchestrate ci`" in monorepo.fails("ci", "--check")
    monorepo.run("ci")
    monorepo.run("ci", "--check")
    monorepo.edit("solver/pyproject.toml", "depends-on", "cuda = 13\ndepends-on")
    assert "is not what the manifest gives" in monorepo.fails("ci", "--check")
    assert not monorepo.json("ci")["was_current"]
    monorepo.write(WORKFLOW, "name: mine\n")
    assert "was not written by orchestrate" in monorepo.fails("ci", status=2)
    assert (monorepo.root / WORKFLOW).read_text() == "name: mine\n"


def test_whoever_relies_on_the_variable_is_told_about_forks(monorepo):
    assert "Pull requests from forks get no variables" in monorepo.run("ci").stderr
    monorepo.edit("pyproject.toml", "configs", 'tool = "tools/orchestrate.whl"\nconfigs')
    assert monorepo.run("ci").stderr == ""
    assert "vars." not in (monorepo.root / WORKFLOW).read_text()
