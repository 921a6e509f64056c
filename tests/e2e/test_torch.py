"""`uses = ["torch"]`, against PyPI's torch for CUDA 13 and conda's for the CPU. tests/gpu runs the example's kernels."""

import json
import re
import shutil
import zipfile

import pytest
from harness import Environment, Wheel, blocks, c_module, conda_program, manual_pages, need_nvcc

MANIFEST = '[tool.orchestrate]\ncuda = [12, 13]\n[tool.orchestrate.extension."acme._C"]\nsources = ["m.cpp"]\nuses = ["torch"]\n'
# The lightest header that still needs a library of torch.
LIGHT = "#include <c10/core/DeviceType.h>\nint cpu_name_size = c10::DeviceTypeName(c10::kCPU).size();\n"


def packages_of(environment):
    return next(conda_program(environment, "python").parent.parent.glob("lib/python3.12/site-packages"))


class TorchEnvironment(Environment):
    """A new environment with links to PyPI's torch, whose version.py can be rewritten to stand in for other builds."""

    def __init__(self, root, project):
        super().__init__(root, project, conda_program("python3.12", "python"))
        real = packages_of("cuda-torch")
        (self.site_packages / "torch").mkdir()
        for entry in [*real.iterdir(), *(real / "torch").iterdir()]:
            link = self.site_packages / entry.relative_to(real)
            if entry.name.startswith("torch-"):
                shutil.copytree(entry, link)
            elif not link.exists() and entry.name != "__pycache__" and link.parts[-2:] != ("torch", "version.py"):
                link.symlink_to(entry)
        self.pose_as("2.11.0+cu130", "13.0")
        project.env["VIRTUAL_ENV"] = str(root)

    def pose_as(self, version, cuda):
        text = (packages_of("cuda-torch") / "torch/version.py").read_text()
        text = re.sub(r"(?m)^(cuda.*= ).*", rf"\1{cuda!r}", re.sub(r"(?m)^(__version__ = ).*", rf"\1{version!r}", text))
        (self.site_packages / "torch/version.py").write_text(text)
        shutil.rmtree(self.site_packages / "torch/__pycache__", ignore_errors=True)


@pytest.fixture
def torch(project, tmp_path):
    return TorchEnvironment(tmp_path / "torch-venv", project)


@pytest.fixture
def light(project):
    project.write("pyproject.toml", MANIFEST + "stubs = false\n")
    project.write("m.cpp", LIGHT)
    return project.make_installable()


def test_the_example_through_pip(project, torch, tool_wheel, tmp_path):
    need_nvcc(13)
    project.copy_from("examples/torch-operator")
    torch.pip("install", "--no-index", "--find-links", tool_wheel, "cuda-orchestrate")
    project.env["TORCH_CUDA_ARCH_LIST"] = "9.0"
    torch.pip("wheel", "--no-build-isolation", "--no-deps", project.root, "--wheel-dir", tmp_path / "wheels")
    wheel = Wheel(*(tmp_path / "wheels").iterdir())
    assert wheel.path.name.startswith("softshrink-1.0+cu13torch2.11-cp312-cp312-manylinux_2_")
    assert wheel.always_required == ["torch==2.11.*"]
    project.run("verify", wheel.path)
    torch.pip("install", "--no-index", wheel.path)
    code = """
        import torch
        from softshrink import softshrink
        x = torch.randn(4, 5, dtype=torch.double, requires_grad=True)
        torch.testing.assert_close(softshrink(x.T, 0.3), torch.nn.functional.softshrink(x.T, 0.3))
        assert torch.autograd.gradcheck(softshrink, (x,))
        print(torch._C._dispatch_has_kernel_for_dispatch_key("softshrink::backward", "CUDA"))
    """
    assert torch.python(code) == "True"


def test_its_major_is_the_default_and_another_is_refused(light, torch):
    assert light.build()["cuda"] == 13
    for command in (["build"], ["explain"], ["wheel"], ["wheel", "--metadata"], ["wheel", "--requirements"]):
        said = light.fails(*command, "--cuda", 12)
        assert (
            "torch 2.11.0+cu130" in said
            and "built for CUDA 13, and this build is for CUDA 12. Build with --cuda 13" in said
        )
    assert "built for CUDA 13" in light.fails("wheel", "--cuda", "all")
    light.edit("pyproject.toml", "[12, 13]", "[12]")
    assert "Add 13 to `cuda`" in light.fails("build")
    light.edit("pyproject.toml", 'uses = ["torch"]', 'package-include-dirs = ["torch/include"]')
    assert "built for CUDA 13" in light.fails("build")


def test_an_isolated_build_asks_for_a_torch_that_fits(light):
    assert light.json("wheel", "--requirements") == ["torch<2.11"]
    assert light.json("wheel", "--requirements", "--cuda", 13) == ["torch>=2.11"]
    light.edit("pyproject.toml", 'version = "1.0"', 'version = "1.0"\ndependencies = ["Torch ==2.9.*"]')
    assert light.json("wheel", "--requirements") == ["Torch ==2.9.*"]
    assert "acme._C uses torch, which" in light.fails("build")


def rewritten(wheel, folder, old, new):
    """A copy of a wheel with some text replaced."""
    folder.mkdir()
    with zipfile.ZipFile(folder / wheel.path.name, "w") as archive:
        for name, data in wheel.files.items():
            archive.writestr(name, data.replace(old, new))
    return folder / wheel.path.name


def test_a_wheel_finds_torch_beside_it_and_runs_with_no_other(light, torch, tmp_path):
    wheel = light.wheel()
    torch.pip("install", "--no-index", wheel.path)
    assert torch.python("import acme._C, sys; print('torch' in sys.modules)") == "True"
    torch.pose_as("2.12.0+cu130", "13.0")
    assert "acme._C needs torch 2.11, but this is 2.12.0+cu130" in torch.python("import acme._C", status=1)
    torch.pose_as("2.11.1+cu128", "12.8")
    assert "was built for CUDA 13, but this torch for CUDA 12.8" in torch.python("import acme._C", status=1)

    for number, (old, new, problem) in enumerate(
        [
            (b"Requires-Dist: torch", b"Requires-Dist: other", "links to libraries of torch, but does not require it"),
            (b'"cuda_major": 13', b'"cuda_major": 12', "built against one for CUDA 12"),
            (b"$ORIGIN/../torch/lib", b"$ORIGIN/../other/lib", "does not lead to torch/lib/libc10.so"),
            (b'"providers"', b'"nonsense"', "orchestrate.json: it is damaged"),
        ]
    ):
        assert problem in light.run("verify", rewritten(wheel, tmp_path / str(number), old, new), status=1).stdout

    light.edit("pyproject.toml", 'version = "1.0"', 'version = "1.0"\ndependencies = ["torch>=2.12"]')
    assert "requires torch>=2.12, but is built with torch 2.11.1+cu128" in light.fails("wheel", "--metadata", status=2)


def test_an_editable_follows_torch_to_another_release_and_major(light, torch):
    editable = Wheel(light.json("wheel", "--editable")["path"])
    assert editable.always_required == ["torch"]
    torch.pip("install", "--no-index", editable.path)
    code = "import acme._C; print(acme._C.__file__)"
    first = torch.python(code)
    torch.pose_as("2.12.0+cu130", "13.0")
    assert "/cu13/" in first and torch.python(code) != first
    # The build is now for CUDA 12, and sees through the pose.
    torch.pose_as("2.10.0+cu128", "12.8")
    assert re.search(r"it links to (libcu\w+).so.13, and CUDA 12 has \1.so.12", torch.python(code, status=1))


def test_its_architectures_are_spelled_its_way(light, torch):
    need_nvcc(13)
    light.edit("pyproject.toml", '"m.cpp"]', '"k.cu"]\narchitectures = ["75"]')
    light.write("k.cu", "#ifndef __CUDA_NO_HALF_OPERATORS__\n#error\n#endif\n")
    oracle = "from torch.utils.cpp_extension import _get_cuda_arch_flags as flags; print(*flags())"
    light.env["TORCH_CUDA_ARCH_LIST"] = "Ampere 9.0a;10.0+PTX"
    light.build()
    compiles = json.loads((light.root / "build/compile_commands.json").read_text())
    ours = {word for entry in compiles for word in entry["arguments"] if word.startswith("-gencode")}
    assert ours == set(re.findall(r"-gencode\S+", torch.python(oracle)))
    light.env["TORCH_CUDA_ARCH_LIST"] = "6.0"
    assert "TORCH_CUDA_ARCH_LIST: nvcc 13.0 has no architecture '60-real'" in light.fails("build", status=2)


STABLE = """
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/tensor.h>
int64_t count(torch::stable::Tensor x) { return x.numel(); }
STABLE_TORCH_LIBRARY(acme, m) { m.def("count(Tensor x) -> int"); }
STABLE_TORCH_LIBRARY_IMPL(acme, CPU, m) { m.impl("count", TORCH_BOX(&count)); }
"""


def test_one_stable_wheel_runs_with_a_later_torch(light, torch):
    light.append("pyproject.toml", 'limited-api = true\ndefines = ["TORCH_TARGET_VERSION=0x020a000000000000"]\n')
    light.write("m.cpp", STABLE)
    wheel = light.wheel()
    assert "-cp311-abi3-manylinux_2_" in wheel.path.name and wheel.always_required == ["torch>=2.10"]
    code = "import torch, acme._C; print(torch.__version__[:4], torch.ops.acme.count(torch.ones(3)))"
    torch.pip("install", "--no-index", wheel.path)
    assert torch.python(code) == "2.11 3"
    shutil.unpack_archive(wheel.path, light.root / "unpacked", "zip")
    assert light.call(conda_program("torch", "python"), "-c", code, PYTHONPATH="unpacked") == "2.13 3\n"
    light.edit("pyproject.toml", "0x020a", "0x0263")
    assert "asks for a later release than the installed torch 2.11" in light.fails("build", status=2)


def test_a_module_of_another_name_is_not_taken_for_none(light, torch):
    light.write("m.cpp", c_module("other"))
    assert "no source of acme._C defines PyInit__C" in light.fails("build")


BOUND = """#include <torch/extension.h>
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("twice", [](const torch::Tensor& x) { return x * 2; }); }
"""


def test_a_pybind11_module_with_condas_torch_and_its_header_precompiled(project):
    project.write("pyproject.toml", MANIFEST + 'flags = ["-O0"]\n')
    project.write("m.cpp", BOUND)
    python = ["--python", conda_program("torch", "python")]

    def precompiles(*command):
        actions = project.json("explain", *python, *command)["builds"][0]["actions"]
        return [each["action"][:-9] for each in actions if "torch-extension" in each["action"]]

    assert precompiles() == ["compile torch-extension"]
    project.env["ORCHESTRATE_CACHE_SIZE"] = "1G"
    assert precompiles() == []
    del project.env["ORCHESTRATE_CACHE_SIZE"]
    assert project.python("import acme._C, torch; print(acme._C.twice(torch.ones(1)))", *python) == "tensor([2.])"
    assert "def twice(arg0: torch.Tensor) -> torch.Tensor" in (project.site(*python) / "acme/_C.pyi").read_text()
    shutil.rmtree(project.store)


def test_the_manuals_move_from_cudaextension(project, torch):
    need_nvcc(13)
    project.write("pyproject.toml", blocks(manual_pages()["from-cmake.md"], "toml")[1][1])
    project.write("acme/__init__.py", '__version__ = "3.1"\n')
    project.write("acme/tests/test_it.py", "")
    project.write("include/fp8.h", "#ifdef ACME_FP8\nextern int fp8;\n#endif\n")
    project.write("csrc/api.cpp", f'{LIGHT}#include "fp8.h"\nint* needed = &fp8;\n')
    project.write("csrc/kernel.cu", "__global__ void kernel() {}\n")
    project.write("csrc/fp8/kernel.cu", "int fp8;\n")
    project.env["ACME_FP8"] = "1"
    wheel = project.wheel("--strict")
    assert wheel.path.name.startswith("acme-3.1+cu13torch2.11-")
    assert {name.partition(".")[0] for name in wheel.installed} == {"acme/__init__", "acme/_C"}


LOADED = """#include <ATen/core/Tensor.h>
#include <torch/library.h>
TORCH_LIBRARY(acme, m) { m.def("twice", [](const at::Tensor& x) { return x.mul(2); }); }
"""


def test_a_shared_library_of_operators_is_loaded_by_torch_and_may_not_use_python(project, torch):
    keys = 'sources = "ops.cpp"\nuses = "torch"\nflags = "-O0"\n'
    project.write("pyproject.toml", f'[tool.orchestrate.shared-library."acme/libops.so"]\n{keys}')
    project.write("ops.cpp", LOADED)
    torch.pip("install", "--no-index", project.make_installable().wheel("--strict").path)
    library = str(torch.site_packages / "acme/libops.so")
    code = f"import torch; torch.ops.load_library({library!r}); print(torch.ops.acme.twice(torch.ones(1)))"
    assert torch.python(code).endswith("tensor([2.])")
    project.write("ops.cpp", 'extern "C" int Py_IsInitialized();\nint is_ready = Py_IsInitialized();\n')
    assert "uses Py_IsInitialized of Python, which only a module may. Make it an `extension`" in project.fails("build")
