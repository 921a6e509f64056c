"""Manifests, init and add, where a real toolkit takes part. The rest is in tests/quick."""

import re

from harness import TINY_MANIFEST


def test_a_mistake_in_a_rule_for_a_catalogue_library_names_its_place(tiny):
    rule = '[tool.orchestrate.library.nvrtc.function]\nnvrtcGetPTX = { reads = ["pxt"] }\n'
    tiny.write("pyproject.toml", TINY_MANIFEST + rule)
    assert re.match(rf"error: {tiny.root}/pyproject\.toml:11: .*did you mean 'ptx'\?", tiny.fails("build", status=2))


def test_a_catalogue_key_can_be_overridden(project):
    project.make_catalogue("nvrtc")
    project.edit(
        "pyproject.toml", "nvrtc]\n", 'nvrtc]\nstatus.exception = "Oops"\nfunction.nvrtcVersion.name = "release"\n'
    )
    assert project.python("from acme.bindings import nvrtc; print(nvrtc.release(), nvrtc.Oops(0))").startswith(
        "(13, 0) SUCCESS"
    )


def test_init_and_add_keep_what_is_there(project):
    before = b'# mine\r\n[project]\r\nname = "My-App"'
    manifest = project.write("pyproject.toml", before)
    project.run("init", "nvvm")
    project.run("add", "nvrtc")
    assert manifest.read_bytes().startswith(before + b"\r\n")
    assert (
        project.python("from my_app.bindings import nvvm, nvrtc; print(nvvm.version()[0], nvrtc.version())")
        == "2 (13, 0)"
    )
    saved = manifest.read_bytes()
    for arguments, complaint in [
        (["init"], "already has"),
        (["add", "nvvm"], "already has"),
        (["add", "curand", "cublass"], "did you mean 'cublas'"),
    ]:
        assert complaint in project.fails(*arguments, status=2)
    assert manifest.read_bytes() == saved


def test_init_needs_a_toolkit_only_if_the_header_does(project):
    del project.env["ORCHESTRATE_CUDA12_HOME"], project.env["ORCHESTRATE_CUDA13_HOME"]
    project.write("plain.h", "int plainRun(void);\n")
    project.run("init", "--header", "plain.h", "--cuda", 14)
    project.write("needy.h", "#include <cuda_unheard_of.h>\n")
    assert re.search(r"(?s)file not found.*toolkit install 14", project.fails("add", "--header", "needy.h"))
