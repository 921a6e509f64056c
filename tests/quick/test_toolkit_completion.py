"""A toolkit that lacks a library's headers is completed from elsewhere, and the folders of NVIDIA's wheels."""

import shutil
import subprocess

import pytest
from harness import script, small_toolkit

MANIFEST = """
[project]
name = "acme"
version = "1.0"

[tool.orchestrate]
package = "acme"

[tool.orchestrate.library.beta]
headers = ["beta.h"]
toolkit-headers = ["beta.h"]
soname = "libbeta.so.1"
soname-hides-major = true
prefix = "beta"
packages = { conda = ["libbeta-dev"], pip = ["cuda-toolkit[beta]"] }
"""


@pytest.fixture
def needy(project, tmp_path):
    """Its named toolkit, CUDA 13.0, lacks its library."""
    project.write("pyproject.toml", MANIFEST)
    project.env["PYTHONPATH"] = str(tmp_path / "site")
    return project


def put_header(tree, mark=1):
    (tree / "include").mkdir(parents=True, exist_ok=True)
    (tree / "include/beta.h").write_text(f"#define BETA_MARK {mark}\nint betaAnswer(void);\n")


def put_library(folder, answer):
    folder.mkdir(parents=True, exist_ok=True)
    source = f"int betaAnswer(void) {{ return {answer}; }}"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libbeta.so.1"]
    subprocess.run(command, input=source, text=True, check=True)


def put_record(site, distribution):
    (site / f"{distribution}-1.0.dist-info").mkdir(parents=True)


def put_conda_pin(prefix, release):
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / f"conda-meta/cuda-version-{release}-h0_0.json").touch()


def verdict(project):
    """What `doctor` says of the toolkit for CUDA 13."""
    process = project.start("doctor", "--cuda", 13)
    return process.communicate()[0].partition("CUDA 13 ")[2]


def test_headers_and_library_come_from_a_wheel(needy, tmp_path):
    put_header(tmp_path / "site/nvidia/beta", mark=7)
    put_library(tmp_path / "site/nvidia/beta/lib64", answer=42)
    put_record(tmp_path / "site", "nvidia_beta_cu13")
    assert needy.python("from acme import beta; print(beta.MARK, beta.answer())") == "7 42"
    assert needy.build()["toolkit"] == needy.env["ORCHESTRATE_CUDA13_HOME"]

    put_header(tmp_path / "small-toolkit-13", mark=8)
    assert needy.python("from acme import beta; print(beta.MARK)") == "8"


@pytest.mark.parametrize(
    ("folder", "records", "serves"),
    [
        ("nvidia/cu13", [], True),
        ("cutensor", ["cutensor_cu13"], True),
        ("cuquantum", ["custatevec_cu13"], True),
        ("nvidia/cu12", [], False),
        ("cutensor", ["cutensor_cu12"], False),
        ("nvidia/beta", ["nvidia_beta_cu12", "nvidia_beta_cu13"], False),
    ],
)
def test_only_wheels_of_the_same_major_serve(needy, tmp_path, folder, records, serves):
    put_header(tmp_path / "site" / folder)
    for record in records:
        put_record(tmp_path / "site", record)
    assert (f"completed from {tmp_path}/site" if serves else "lacks beta.h") in verdict(needy)


def test_a_folder_with_the_core_of_another_release_is_not_mixed_in(needy, tmp_path):
    put_header(small_toolkit(tmp_path / "site/nvidia/cu13", 13, minor=2))
    assert "lacks beta.h" in verdict(needy)
    small_toolkit(tmp_path / "site/nvidia/cu13", 13, minor=0)
    assert "completed from" in verdict(needy)


def test_only_a_conda_environment_of_the_same_major_serves(needy, tmp_path):
    for release, expected in [("12.9", "lacks beta.h"), ("13.1", f"completed from {tmp_path}/13.1")]:
        put_header(tmp_path / release)
        put_conda_pin(tmp_path / release, release)
        needy.env["CONDA_PREFIX"] = str(tmp_path / release)
        assert expected in verdict(needy)


def test_a_whole_toolkit_goes_before_one_that_could_be_completed(needy, tmp_path):
    put_header(tmp_path / "site/nvidia/cu13")
    put_header(small_toolkit(tmp_path / "whole", 13, minor=1))
    needy.env |= {"CUDA_PATH": needy.env.pop("ORCHESTRATE_CUDA13_HOME"), "CUDA_HOME": str(tmp_path / "whole")}
    assert f"13.1 in {tmp_path}/whole, without nvcc\n" in verdict(needy)


def test_the_error_and_an_isolated_build_ask_for_the_missing_library_alone(needy, tmp_path):
    root = needy.env["ORCHESTRATE_CUDA13_HOME"]
    assert f"Run `orchestrate toolkit install 13` in this project to complete {root}" in needy.fails("build")
    assert f"`ORCHESTRATE_CUDA13_HOME={root} orchestrate toolkit install" in needy.fails("build", "--toolkit", root)
    assert needy.json("wheel", "--requirements") == ["cuda-toolkit[beta]==13.0.*"]


@pytest.mark.parametrize(
    ("old", "new"),
    [('toolkit-headers = ["beta.h"', 'toolkit-headers = ["beta.h", "crt/host_defines.h"'), ("packages = ", "# ")],
)
def test_what_no_library_package_holds_is_not_offered(needy, old, new):
    needy.edit("pyproject.toml", old, new)
    assert "Name a CUDA 13 toolkit" in needy.fails("wheel", "--requirements")


def test_a_release_from_before_a_library_is_not_completed_with_it(project):
    project.make_catalogue("nvfatbin").use_small_toolkit(12, minor=3)
    assert "Name a CUDA 12 toolkit" in project.fails("build", "--cuda", 12)
    project.use_small_toolkit(12, minor=4)
    assert "only the packages with nvFatbin.h" in project.fails("build", "--cuda", 12)


@pytest.mark.parametrize("command", [("toolkit", "install", 13), ("ci", "run", "setup")])
def test_only_the_missing_packages_are_fetched_at_the_toolkits_release(needy, tmp_path, command):
    put_header(tmp_path / "package")
    put_conda_pin(tmp_path / "package", "13.0")
    script(tmp_path / "bin/micromamba", f'echo "$@" >{tmp_path}/asked; cp -r {tmp_path}/package "$5"')
    needy.env["PATH"] = f"{tmp_path}/bin:{needy.env['PATH']}"
    needy.run(*command)
    assert (tmp_path / "asked").read_text().endswith("conda-forge cuda-version=13.0 libbeta-dev\n")
    assert f"completed from {tmp_path}/toolkits/cu13.0-additions" in verdict(needy)
    needy.use_small_toolkit(13, minor=1)
    assert "lacks beta.h" in verdict(needy)


def test_an_editable_keeps_the_wheels_that_completed_its_toolkit(needy, tmp_path):
    site = tmp_path / "pip-build-env-0/site"
    put_header(site / "cutensor")
    put_record(site, "cutensor_cu13")
    needy.env["PYTHONPATH"] = str(site)
    needy.wheel("--editable")
    shutil.rmtree(site)
    needy.env["PYTHONPATH"] = str(next(tmp_path.glob("editable-tools/*/packages")))
    assert "completed from" in verdict(needy)


def test_a_toolkit_has_the_folders_of_libraries_released_apart(project, tmp_path):
    site = tmp_path / "site"
    small_toolkit(site / "nvidia/cuda_runtime", 12, minor=9)
    own = {
        "nvidia/cu12": "nvidia_cudss_cu12",
        "nvidia/cuda_cupti": "nvidia_cuda_cupti_cu12",
        "nvidia/cublasmp/cu12": "nvidia_cublasmp_cu12",
        "cuquantum": "cutensornet_cu12",
    }
    for folder, record in (own | {"cutensor": "cutensor_cu13", "nvidia/nvshmem": "nvidia_nvshmem_cu13"}).items():
        put_header(site / folder)
        put_record(site, record)
    put_header(tmp_path / "small-toolkit-13/extras/CUPTI")
    project.env["ORCHESTRATE_CUDA12_HOME"] = str(site)
    twelve, thirteen, *_ = project.json("toolkit", "list")["toolkits"]
    assert set(twelve["include_dirs"]) == {f"{site}/{folder}/include" for folder in ("nvidia/cuda_runtime", *own)}
    assert f"{tmp_path}/small-toolkit-13/extras/CUPTI/include" in thirteen["include_dirs"]


def test_the_loader_looks_in_the_wheel_folder_and_tells_the_major_by_the_record(needy, tmp_path):
    put_header(tmp_path / "small-toolkit-13")
    needy.append("pyproject.toml", 'wheel-folder = "greek/lib"\n')
    for site, answer, record in [("first", 12, "beta_cu12"), ("second", 13, "greek_cu13")]:
        put_library(tmp_path / site / "greek/lib", answer)
        put_record(tmp_path / site, record)
    needy.env["PYTHONPATH"] = f"{tmp_path}/first:{tmp_path}/second"
    assert needy.python("from acme import beta; print(beta.answer())") == "13"
