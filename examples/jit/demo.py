"""Compiles a kernel with NVRTC and links it with nvJitLink. Neither needs a GPU."""

from jit.bindings import CUDA_MAJOR, nvjitlink, nvrtc

SOURCE = """
extern "C" __global__ void scale(float* values, float factor) {
    values[threadIdx.x] *= factor;
}
"""


def compile_to_ptx(source: str) -> bytes:
    program = nvrtc.create_program(source, "scale.cu", 0, [], [])
    try:
        nvrtc.compile_program(program, 1, ["--gpu-architecture=compute_80"])
        return nvrtc.get_ptx(program)
    except nvrtc.nvrtcError as error:
        error.add_note(nvrtc.get_program_log(program).decode())
        raise
    finally:
        nvrtc.destroy_program(program)


def link_to_cubin(ptx: bytes) -> bytes:
    linker = nvjitlink.create(1, ["-arch=sm_80"])
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), "scale.ptx")
        nvjitlink.complete(linker)
        return nvjitlink.get_linked_cubin(linker)
    finally:
        nvjitlink.destroy(linker)


if __name__ == "__main__":
    ptx = compile_to_ptx(SOURCE)
    cubin = link_to_cubin(ptx)
    major, minor = nvrtc.version()
    print(f"CUDA {CUDA_MAJOR} build, NVRTC {major}.{minor}: {len(ptx)} bytes of PTX, linked to a cubin of {len(cubin)}")
