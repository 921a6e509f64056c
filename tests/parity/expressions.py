"""Small uses of `cuda.bindings` whose results must be the same on NVIDIA's and on ours. See observe.py."""

import ctypes
import pickle

import numpy as np


def scope(driver, modules):
    """`driver` controls the stand-in."""
    d, r, n = modules["driver"], modules["runtime"], modules["nvrtc"]
    word, owners = np.array([5], "u8"), []

    def first_argument(arguments):
        """Return the first four bytes that a kernel gets."""
        seen = []
        driver.on("cuLaunchKernel", lambda call: seen.append(ctypes.string_at(call.read("kernelParams")[0], 4)))
        d.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)
        return seen

    def stored(owner, field, value):
        # What NVIDIA's returns may be a view that does not keep its owner alive.
        owners.append(owner)
        setattr(owner, field, value)
        return getattr(owner, field)

    def compiled(source):
        program = n.nvrtcCreateProgram(source, b"k.cu", 0, None, None)[1]
        status = n.nvrtcCompileProgram(program, 1, (b"-arch=compute_80",))
        log = b" " * n.nvrtcGetProgramLogSize(program)[1]
        ptx = b" " * n.nvrtcGetPTXSize(program)[1]
        got = n.nvrtcGetProgramLog(program, log), n.nvrtcGetPTX(program, ptx)
        return status, got, b"error" in log, b".entry k" in ptx, n.nvrtcDestroyProgram(program), program

    def message(action):
        try:
            return action()
        except Exception as error:
            return type(error).__name__, str(error), int(error.status)

    class Pair(ctypes.Structure):
        _fields_ = (("a", ctypes.c_short), ("b", ctypes.c_short))

    class Foreign:
        def getPtr(self):
            return word.ctypes.data

    driver.returns("cuDeviceGetName", name=b"ab\0")
    return locals() | modules | {"c": ctypes, "np": np, "pickle": pickle}


LINES = """
repr(d.CUstream(5)), repr(d.CUdevice(-1)), repr(d.CUdeviceptr(2**64 - 1)), repr(d.CUhostFn(255)), d.CUstream()
d.CUstream(init_value=5), d.CUstream(d.CUstream(5)), d.CUdeviceptr(np.uint64(5)), d.CUstream(_ptr=word.ctypes.data)
d.CUstream(7, word.ctypes.data).getPtr() == word.ctypes.data
d.CUstream(None)
d.CUstream(-1)
d.CUdevice(2**31)
d.CUstream(5) == d.CUstream(5), d.CUstream(5) != d.CUstream(6), d.CUstream(5) == 5, d.CUstream(5) == d.CUevent(5)
d.CUstream(5) == r.cudaStream_t(5), isinstance(r.cudaStream_t(), d.CUstream), isinstance(d.CUevent(), d.CUstream)
d.CUstream(5) < d.CUstream(6)
d.CUdeviceptr(5) + 1
hash(d.CUstream(5)), bool(d.CUstream(0)), r.cudaStream_t(5).__cuda_stream__(), hex(d.CUevent(16))
str(d.CUresult(1)), f"{d.CUresult(1):d}", d.CUresult(1).name, d.CUresult(1).value, repr(d.CUresult)
d.CUresult(123456)
0 in d.CUresult, -5 in d.CUresult, len(d.CUresult), list(d.CUresult)[:2], d.CUresult(1) | d.CUresult(2)
pickle.loads(pickle.dumps(d.CUresult(1))) is d.CUresult.CUDA_ERROR_INVALID_VALUE
d.CUctx_flags.CU_CTX_BLOCKING_SYNC.name, len(d.CUctx_flags), len(d.CUctx_flags.__members__)
d.sizeof(d.CUuuid), d.sizeof(d.CUstream), d.sizeof(d.CUdevice), r.sizeof(r.cudaDeviceProp)
d.sizeof(int)
repr(d.CUmemAccessDesc()), repr(r.dim3()), repr(r.make_cudaExtent(1, 2, 3))
d.CUmemLocation(type=1)
d.CUmemLocation() == d.CUmemLocation(), d.CUmemLocation(word.ctypes.data).getPtr() == word.ctypes.data
isinstance(d.CUDA_MEMCPY2D(), d.CUDA_MEMCPY2D_st), isinstance(d.CUDA_MEMCPY2D(), d.CUDA_MEMCPY2D_v2)
stored(d.CUmemLocation(), "type", 1), stored(d.CUmemLocation(), "id", d.CUdevice(1))
stored(d.CUmemLocation(), "type", None)
stored(d.CUmemLocation(), "idx", 1)
stored(d.CUmemFabricHandle(), "data", b"a" * 64), stored(r.cudaDeviceProp(), "name", b"ab".ljust(256, b"\\0"))
stored(d.CUDA_TEXTURE_DESC(), "addressMode", [1, 2, 0]), stored(d.CUDA_TEXTURE_DESC(), "borderColor", [1, 2, 0, 4])
stored(d.CUDA_MEMCPY2D(), "srcDevice", 5), stored(d.CUDA_MEMCPY2D(), "srcDevice", None), stored(d.CUDA_MEMCPY2D(), "srcArray", 5)
stored(d.CUDA_MEMCPY2D(), "srcHost", word) == word.ctypes.data, stored(r.cudaPitchedPtr(), "ptr", 9)
stored(d.CUlaunchConfig(), "attrs", [d.CUlaunchAttribute()] * 2), stored(d.CUlaunchConfig(), "attrs", [])
stored(d.CUctxCreateParams(), "cigParams", [d.CUctxCigParam()]), stored(d.CUDA_HOST_NODE_PARAMS(), "fn", 5)
stored(d.CUDA_EXT_SEM_WAIT_NODE_PARAMS(), "extSemArray", [d.CUexternalSemaphore(4)])
stored(d.CUDA_KERNEL_NODE_PARAMS(), "kernelParams", ((1,), (c.c_int,)))
first_argument(((-1,), (c.c_uint,))), first_argument(((c.c_int(4),), (c.c_int,))), first_argument(((7,), (c.c_void_p,)))
first_argument(((1.5,), (c.c_float,))), first_argument(((1,), (c.c_float,))), first_argument(((0.1,), (c.c_double,)))
first_argument(((np.float32(1.5),), (c.c_float,))), first_argument(((np.int32(3),), (c.c_int,)))
first_argument(((True,), (c.c_bool,)))[0][:1], first_argument(((b"a",), (c.c_char,)))[0][:1], first_argument((("a",), (c.c_wchar,)))
first_argument(((c.c_void_p(7),), (c.c_void_p,))), first_argument(((2**63 + 1,), (c.c_size_t,)))
first_argument(((d.CUdeviceptr(7),), (None,))), first_argument(((Foreign(),), (None,))), first_argument(((Pair(1, 2),), (None,)))
first_argument(((r.dim3(),), (None,))), first_argument(((d.CUresult(2),), (None,)))
first_argument(((Foreign(),), (c.c_void_p,))) == [word.ctypes.data.to_bytes(8, "little")[:4]]
first_argument(np.array([word.ctypes.data], "u8")), first_argument((c.c_void_p * 1)(word.ctypes.data))
first_argument(((2**40,), (c.c_int,)))
first_argument(((1, 2), (c.c_int,)))
first_argument(((1,), (c.c_longdouble,)))
first_argument((("x",), (c.c_int,)))
d.cuDeviceGetName(8, 0), d.cuGraphGetNodes(1), d.cuGraphGetNodes(1, 2), d.cuGraphGetEdges(1, numEdges=1)
d.cuLogsDumpToMemory(None, b"    ", 4, 0), d.cuLogsDumpToMemory(d.CUlogIterator(3), bytearray(4), 4, 0)
[type(d.cuPointerGetAttribute(key, 1)[1]).__name__ for key in d.CUpointer_attribute]
[type(each).__name__ for each in d.cuPointerGetAttributes(8, list(d.CUpointer_attribute)[:8], 1)[1]]
[type(d.cuMemPoolGetAttribute(1, key)[1]).__name__ for key in d.CUmemPool_attribute]
[type(d.cuDeviceGetGraphMemAttribute(1, key)[1]).__name__ for key in d.CUgraphMem_attribute]
[type(d.cuCoredumpGetAttribute(key)[1]).__name__ for key in list(d.CUcoredumpSettings)[:7]]
d.cuMemRangeGetAttributes([4, 8], [d.CUmem_range_attribute(1), d.CUmem_range_attribute(3)], 2, 1, 1)
d.cuMemPoolSetAttribute(1, d.CUmemPool_attribute(4), d.cuuint64_t(5)), d.cuMemPoolSetAttribute(1, d.CUmemPool_attribute(1), 1)
d.cuLinkCreate(2, [d.CUjit_option(3), d.CUjit_option(4)], [bytearray(9), 9])[0]
d.cuInit()
d.cuInit("0")
d.cuInit(-1)
d.cuModuleLoadData("text")
d.cuModuleGetFunction(1, "text")
r.cudaGetErrorString(r.cudaError_t(1)), r.cudaGetErrorName(1), n.nvrtcGetErrorString(n.nvrtcResult(1))
r.cudaGetErrorName(None)
compiled(b'extern "C" __global__ void k() { int unused; }')
compiled(b"nonsense")
n.nvrtcCreateProgram("", b"a", 0, [], [])
n.nvrtcCreateProgram(b"", b"a", 1, None, None)
n.nvrtcCreateProgram(b"", b"a", 1, ["a"], ["a"])
n.nvrtcCreateProgram(bytearray(b"a\\0b"), b"a", 0, (), ())[0], n.nvrtcGetPTXSize(None), n.nvrtcDestroyProgram(0)
message(lambda: nvvm.get_program_log_size(0)), message(lambda: nvjitlink.complete(0))
message(lambda: nvml.check_status(6)), message(lambda: nvml.check_status(500)), message(lambda: nvml.check_status_size(2))
nvml.MemoryError.__name__, issubclass(nvml.TimeoutError, nvml.NvmlError), str(cufile.cuFileError(5001))
len(nvml.ProcessInfo(3)[[0, 2]]), nvml.ProcessInfo(3)._data.shape, nvml.ProcessInfo(3).pid.shape, nvml.FieldValue(1).value.ui_val.shape
utils.get_cuda_native_handle(r.cudaStream_t(4)), utils.get_ptx_ver(".version 8.8\\n"), utils.envvar_bool("UNSET", True)
utils.get_minimal_required_cuda_ver_from_ptx_ver("8.8"), utils.get_minimal_required_cuda_ver_from_ptx_ver("7.0")
utils.check_nvvm_compiler_options(["-arch=compute_90"]), utils.check_nvvm_compiler_options(["-nonsense"])
utils.get_cuda_native_handle(4)
utils.get_ptx_ver("")
"""
