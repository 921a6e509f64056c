"""The generated workflow. Its scripts really run; what GitHub's own actions do is done here with files."""

import fnmatch
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from cibuildwheel.options import CommandLineArguments, Options
from harness import Environment, conda_program, script

WORKFLOW = ".github/workflows/orchestrate.yml"


def generate(project):
    project.run("ci")
    subprocess.run([conda_program("actionlint", "actionlint"), WORKFLOW], cwd=project.root, check=True)
    return yaml.safe_load((project.root / WORKFLOW).read_text())


class Runner:
    """Runs one job at a time, in a fresh clone."""

    def __init__(self, project, environment, tool_wheel):
        self.project, self.workflow = project, generate(project)
        self.environment = environment.with_pip()
        self.folder = project.root.parent / "runner"
        self.artifacts = {}
        self.cache = project.root.parent / "cache"
        self.context = {"vars.ORCHESTRATE_WHEEL": next(tool_wheel.glob("*.whl")), "runner.temp": self.folder / "temp"}

    def matrix(self, job):
        return self.workflow["jobs"][job]["strategy"]["matrix"]["include"]

    def run(self, name, row=None, **context):
        context = self.context | context | {f"matrix.{key}": value for key, value in (row or {}).items()}
        context["strategy.job-index"] = len(self.artifacts)

        def expand(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: str(context[found[1]]), str(text))

        shutil.rmtree(self.folder, ignore_errors=True)
        work, outputs = self.folder / "work", self.folder / "outputs"
        work.mkdir(parents=True)
        outputs.touch()
        job, shown = self.workflow["jobs"][name], ""
        for step in job["steps"]:
            action, given = step.get("uses", "").partition("@")[0], step.get("with", {})
            if action == "actions/checkout":
                self.project.git("clone", ".", work)
            elif action == "actions/upload-artifact":
                assert expand(given["name"]) not in self.artifacts
                top = Path(expand(given["path"]))
                files = filter(Path.is_file, top.rglob("*"))
                self.artifacts[expand(given["name"])] = {
                    str(file.relative_to(top)): file.read_bytes() for file in files
                }
            elif action == "actions/download-artifact":
                for artifact in fnmatch.filter(self.artifacts, expand(given["pattern"])):
                    for file, data in self.artifacts[artifact].items():
                        self.project.write(work / expand(given["path"]) / file, data)
            elif action == "actions/cache/save":
                shutil.copytree(self.folder / given["path"].removeprefix("~/"), self.cache)
            elif action == "actions/cache/restore" and self.cache.exists():
                shutil.copytree(self.cache, self.folder / given["path"].removeprefix("~/"))
            elif "run" in step:
                # Not by way of HOME, where pip has its settings.
                script_text = step["run"].replace("~/", f"{self.folder}/")
                stated = self.workflow["env"] | job.get("env", {}) | step.get("env", {})
                shown += self.environment.call(
                    *("env", "-C", work, "bash", "-eo", "pipefail", "-c", script_text),
                    **{key: expand(value) for key, value in stated.items()},
                    PATH=f"{self.environment.root}/bin:{self.project.env['PATH']}",
                    GITHUB_OUTPUT=outputs,
                    RUNNER_TEMP=context["runner.temp"],
                )
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines()) | {"shown": shown}


def test_the_jobs_run(monorepo, environment, tool_wheel, tmp_path):
    runner = Runner(monorepo, environment, tool_wheel)
    since = {"github.event.pull_request.base.sha": monorepo.commit()}
    monorepo.write("core/docs/more.md", "")
    monorepo.commit()
    assert runner.run("plan", **since)["any"] == "false"

    monorepo.edit("core/src/legacy.c", "CLOCK_RATE_OFFSET", "OFFSET")
    monorepo.commit()
    rows = json.loads(runner.run("plan", **since)["matrix"])["include"]
    assert rows == [{"project": "core", "cuda": 12}, {"project": "solver", "cuda": 12}]
    assert [re.search(r"\d+ passed", runner.run("check", row)["shown"])[0] for row in rows] == ["2 passed", "1 passed"]
    runner.run("passed", **{"needs.plan.result": "success", "needs.check.result": "skipped"})
    with pytest.raises(AssertionError):
        runner.run("passed", **{"needs.plan.result": "success", "needs.check.result": "failure"})
    assert "ok   .: CUDA 13 -> 12 -> 13" in runner.run("round-trip", runner.matrix("round-trip")[0])["shown"]

    # core is abi3, so it is built for one Python and tested on both.
    assert [len(runner.matrix(job)) for job in ("gpu", "wheel", "test-wheel")] == [2, 12, 16]
    chosen = [row for row in runner.matrix("wheel") if (row["cuda"], row["python"]) == (12, "3.12")]
    for row in chosen[:3]:
        runner.run("wheel", row)
    assert "1 passed" in runner.run("test-wheel", chosen[2])["shown"]
    assert environment.python("import acme.core.legacy as m; print(m.__file__)").startswith(str(environment.root))

    script(environment.root / "bin/gh", f'echo "$*" >>{tmp_path}/calls; test "$2" != view')
    runner.run("upload", **{"github.token": "token", "github.repository": "acme/acme", "github.ref_name": "v1$(x)"})
    assert re.fullmatch(
        r"release upload --clobber -- v1\$\(x\) release/acme_core_cu12-1.0-cp311-abi3-\S+ release/acme_solver_cu12\S+ debug-wheels.zip",
        (tmp_path / "calls").read_text().splitlines()[2],
    )


def test_a_fork_gets_the_tool_from_the_default_branchs_cache(monorepo, environment, tool_wheel):
    runner = Runner(monorepo, environment, tool_wheel)
    fork = {"github.event.pull_request.base.sha": monorepo.commit(), "vars.ORCHESTRATE_WHEEL": ""}
    with pytest.raises(AssertionError, match="Forks get no variables"):
        runner.run("plan", **fork)
    runner.run("keep-tool")
    environment.pip("uninstall", "--yes", "cuda-orchestrate")
    assert runner.run("plan", **fork)["any"] == "false"


def test_no_text_from_outside_reaches_a_script(monorepo):
    odd = 'it\'s: a $(b) "c" @start@'
    monorepo.git("mv", "solver", odd)
    monorepo.edit("pyproject.toml", '"solver"', json.dumps(odd))
    monorepo.edit("pyproject.toml", "configs", 'publish = "pypi"\ntool = "tools/é #1.whl"\nconfigs')
    workflow = generate(monorepo)
    assert workflow["jobs"]["round-trip"]["strategy"]["matrix"]["include"][1] == {"project": odd}
    assert workflow["env"] == {"TOOL": "tools/é #1.whl"}
    scripts = [step["run"] for job in workflow["jobs"].values() for step in job["steps"] if "run" in step]
    assert scripts and not any("${{" in text or "$(b)" in text for text in scripts)
    granted = {name: job["permissions"] for name, job in workflow["jobs"].items() if job.get("permissions")}
    assert workflow["permissions"] == {"contents": "read"}
    assert granted == {"upload": {"contents": "write"}, "publish": {"id-token": "write"}}

    monorepo.git("mv", odd, "${{ x }}")
    monorepo.edit("pyproject.toml", json.dumps(odd), '"${{ x }}"')
    assert "GitHub would evaluate" in monorepo.fails("ci", status=2)


def test_the_cibuildwheel_configuration(monorepo, environment, tool_wheel, tmp_path):
    """cibuildwheel reads it, and its steps run without the container, whose /host is this machine's root."""
    host = {"ORCHESTRATE_CUDA": "12", "HOST_CACHE": str(monorepo.store), "HOST_WHEELS": str(tool_wheel), "OTHER": "1"}
    arguments = CommandLineArguments.defaults()
    arguments.package_dir = monorepo.root / "core"
    options = Options("linux", arguments, host).build_options("cp312-manylinux_x86_64")
    passed = options.environment.as_dictionary({})
    assert passed["ORCHESTRATE_CACHE_DIR"] == f"/host{monorepo.store}" and "OTHER" not in passed
    variables = {name: value.removeprefix("/host") for name, value in passed.items()}
    settings = [f"-C{key}={value}" for key, value in options.config_settings.items()]

    def build(name):
        container = Environment(tmp_path / name, monorepo.clone(tmp_path / f"{name}-copy", tmp_path / f"{name}-cache"))
        shutil.rmtree(container.project.root / "core/lib")
        command = ["env", "-C", container.project.root / "core"]
        container.call(*command, "sh", "-c", options.before_all, **variables)
        return container.call(
            *command, sys.executable, "-m", "pip", "wheel", "-v", "--no-deps", ".", *settings, **variables
        )

    assert not re.search(r"CUDA 12\.\d: 0 ran", build("first"))
    assert re.search(r"CUDA 12\.\d: 0 ran", build("second"))
    with zipfile.ZipFile(next((tmp_path / "second-copy/core").glob("acme_core_cu12-*.whl"))) as wheel:
        assert "acme/core/legacy.abi3.so" in wheel.namelist()


def test_each_platform_is_built_here_and_tested_on_its_own_runner(cross, tool_wheel, tmp_path):
    cross.make_catalogue("nvrtc").make_installable()
    cross.edit("pyproject.toml", "package =", 'cuda = [13]\nplatforms = ["linux-x86_64", "windows"]\npackage =')
    test = '["python", "-c", "from acme.bindings import nvrtc; print(\'NVRTC\', nvrtc.version()[0])"]'
    cross.append("pyproject.toml", f'[tool.orchestrate.ci]\ntest = {test}\nwheel-runner.windows-arm64 = "ours"\n')
    cross.env["PIP_FIND_LINKS"] = str(tool_wheel)
    cross.commit()
    runner = Runner(cross, Environment(tmp_path / "venv", cross), tool_wheel)
    cross.commit()
    rows = runner.matrix("test-wheel")
    assert [row["runner"] for row in rows] == [["ubuntu-24.04"], ["windows-2025"], ["ours"]]
    assert runner.workflow["jobs"]["upload"]["needs"] == "test-wheel"
    for row in runner.matrix("wheel"):
        runner.run("wheel", row)
    tags = [name.rpartition("-")[2] for files in runner.artifacts.values() for name in files if name.endswith(".whl")]
    assert tags == ["manylinux_2_17_x86_64.whl", "win_amd64.whl", "win_arm64.whl"]

    runner.environment.pip("uninstall", "--yes", "cuda-orchestrate")
    assert "NVRTC 13" in runner.run("test-wheel", rows[0])["shown"]
    with pytest.raises(AssertionError, match="acme-cu13"):
        runner.run("test-wheel", rows[1])
