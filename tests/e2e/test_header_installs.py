"""`toolkit install --headers-only`, and completing a toolkit, with the real pip and conda."""

import http.server
import os
import re
import threading
import zipfile

import pytest
from harness import need
from provisions import conda

LIBRARY_BYTES = 3_000_000
LIBRARIES = ("curand", "nvrtc")


def write_wheel(folder, name, version, files, requirements=()):
    record = f"{name}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}", *requirements]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
        wheel.writestr(f"{record}/METADATA", "\n".join(metadata) + "\n")
        wheel.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{record}/RECORD", "")


def write_release(folder, minor):
    """Wheels in the shape of NVIDIA's, with noise for libraries."""
    headers = {
        "cudart": {"cuda_runtime_api.h": f"#define CUDART_VERSION {13000 + 10 * minor}\n"},
        "crt": {"crt/host_defines.h": ""},
        "cccl": {"nv/target": ""},
        **{name: {f"{name}.h": f"// 13.{minor}"} for name in LIBRARIES},
    }
    requirements = []
    for extra, texts in headers.items():
        files = {f"nvidia/cu13/include/{name}": text for name, text in texts.items()}
        if extra in LIBRARIES:
            files[f"nvidia/cu13/lib/lib{extra}.so"] = os.urandom(LIBRARY_BYTES)
        write_wheel(folder, f"nvidia_{extra}", f"13.{minor}", files)
        requirements += [f"Provides-Extra: {extra}", f"Requires-Dist: nvidia-{extra}==13.{minor}; extra == '{extra}'"]
    write_wheel(folder, "cuda_toolkit", f"13.{minor}", {}, requirements)


class WheelPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server, status, headers = self.server, 200, {}
        if self.path == "/":
            body = "".join(f'<a href="{path.name}">wheel</a>' for path in server.folder.iterdir()).encode()
            headers["Content-Type"] = "text/html"
        else:
            body = (server.folder / self.path[1:]).read_bytes()
        if server.has_ranges and "Range" in self.headers:
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            status, body = 206, body[first : last + 1]
        server.sent += len(body)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def index(project, tmp_path):
    """The only place where the project's pip finds wheels. `sent` counts its bytes."""
    with http.server.HTTPServer(("127.0.0.1", 0), WheelPage) as server:
        server.folder, server.sent, server.has_ranges = tmp_path / "wheels", 0, True
        server.folder.mkdir()
        write_release(server.folder, 0)
        write_release(server.folder, 1)
        address = f"http://127.0.0.1:{server.server_port}/"
        project.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": address, "PIP_NO_CACHE_DIR": "1", "no_proxy": "*"}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def install(project, version, *options):
    return project.run("toolkit", "install", version, "--via", "pip", *options)


def names_in(tmp_path, pattern):
    return sorted(path.name for path in (tmp_path / "toolkits/cu13").rglob(pattern))


def test_headers_come_without_libraries_until_those_are_asked_for(project, index, tmp_path):
    install(project, "13.0", "--headers-only", "--library", "curand", "--library", "nvrtc")
    assert index.sent < LIBRARY_BYTES / 10
    assert names_in(tmp_path, "*.so") == []
    assert (tmp_path / "toolkits/cu13/nvidia/cu13/include/curand.h").read_text() == "// 13.0"

    install(project, "13.0", "--library", "curand")
    assert names_in(tmp_path, "*.so") == ["libcurand.so"]
    assert names_in(tmp_path, "nvrtc.h") == ["nvrtc.h"]


def test_whole_libraries_stay_and_are_not_fetched_again(project, index, tmp_path):
    install(project, "13.0", "--library", "curand")
    index.sent = 0
    install(project, "13", "--headers-only", "--library", "curand", "--library", "nvrtc")
    assert index.sent < LIBRARY_BYTES / 10
    assert names_in(tmp_path, "*.so") == ["libcurand.so"]
    assert next((tmp_path / "toolkits/cu13").rglob("nvrtc.h")).read_text() == "// 13.0"

    assert "installed CUDA 13.1" in install(project, "13.1", "--headers-only").stdout
    assert names_in(tmp_path, "*.so") == ["libcurand.so"]
    assert next((tmp_path / "toolkits/cu13").rglob("nvrtc.h")).read_text() == "// 13.1"


def test_a_server_without_ranges_sends_whole_wheels(project, index, tmp_path):
    index.has_ranges = False
    said = install(project, "13", "--headers-only", "--library", "curand").stderr
    assert "does not answer range requests, so all of nvidia_curand-13.1-py3-none-any.whl is downloaded" in said
    assert LIBRARY_BYTES < index.sent < 2 * LIBRARY_BYTES
    assert names_in(tmp_path, "*curand.*") == ["curand.h"]


def test_a_release_that_lacks_a_wheel_is_passed_over(project, index):
    next(index.folder.glob("nvidia_curand-13.1-*")).unlink()
    assert "installed CUDA 13.0" in install(project, "13", "--headers-only", "--library", "curand").stdout


def test_a_missing_wheel_changes_nothing(project, index, tmp_path):
    message = project.fails("toolkit", "install", 13, "--via", "pip", "--headers-only", "--library", "cudnn")
    assert "pip finds no wheel for nvidia-cudnn-cu13" in message
    assert not list((tmp_path / "toolkits").rglob("*.h"))


def test_real_headers_build_bindings_in_megabytes(project, tmp_path):
    need(conda(), "micromamba, mamba or conda")
    del project.env["ORCHESTRATE_CUDA12_HOME"]
    # conda has no small package for NCCL, so its header comes out of a wheel.
    project.make_catalogue("curand", "nccl").run("toolkit", "install", "12.4", "--headers-only", "--via", "conda")
    files = [path for path in (tmp_path / "toolkits/cu12").rglob("*") if not path.is_dir()]
    assert sum(path.stat().st_size for path in files) < 40e6
    assert project.build("--cuda", 12)["toolkit_version"] == "12.4"


def test_a_real_library_completes_a_toolkit_and_loads(project, tmp_path):
    root = project.make_catalogue("nvfatbin").use_small_toolkit(12, minor=6)
    assert f"completed CUDA 12.6 in {root} with nvfatbin" in install(project, 12, "--headers-only").stdout
    code = "from acme.bindings._internal import nvfatbin; print(nvfatbin.is_available())"
    assert project.python(code, "--cuda", 12) == "False"
    install(project, 12)
    assert project.python("from acme.bindings import nvfatbin; print(nvfatbin.version())", "--cuda", 12) == "(12, 6)"
    assert not (tmp_path / "toolkits/cu12").exists()
