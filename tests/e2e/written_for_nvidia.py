"""Uses NVIDIA's bindings where no GPU is needed. A test runs it again with only the import changed."""

import zlib

from cuda.bindings import nvfatbin, nvjitlink, nvvm
from nvmath.bindings import cublasLt

PTX = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry nothing() { ret; }\n"
IR = b"""
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
define i32 @twice(i32 %x) { %y = add i32 %x, %x
  ret i32 %y }
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
"""

print(nvvm.version(), nvvm.ir_version(), nvjitlink.version(), nvfatbin.version())

program = nvvm.create_program()
nvvm.add_module_to_program(program, IR, len(IR), "twice.ll")
try:
    nvvm.compile_program(program, 1, ["-no-such-option"])
except nvvm.nvvmError as error:
    print(int(error.status), error.status == nvvm.Result.ERROR_INVALID_OPTION)
nvvm.compile_program(prog=program, num_options=1, options=["-arch=compute_80"])
compiled = bytearray(nvvm.get_compiled_result_size(program))
nvvm.get_compiled_result(program, compiled)
nvvm.destroy_program(program)
print(len(compiled), zlib.crc32(compiled))

linker = nvjitlink.create(1, ["-arch=sm_80"])
nvjitlink.add_data(linker, nvjitlink.InputType.PTX, PTX, len(PTX), "nothing.ptx")
nvjitlink.complete(linker)
cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
nvjitlink.get_linked_cubin(linker, cubin)
nvjitlink.destroy(linker)
print(len(cubin), zlib.crc32(cubin))

packer = nvfatbin.create(["-compress=false"], 1)
nvfatbin.add_cubin(packer, cubin, len(cubin), "80", "nothing")
fatbin = bytearray(nvfatbin.size(packer))
nvfatbin.get(packer, fatbin)
nvfatbin.destroy(packer)
print(len(fatbin), zlib.crc32(fatbin))

results = cublasLt.MatmulHeuristicResult(3)
print(len(results), cublasLt.get_matmul_desc_attribute_dtype(cublasLt.MatmulDescAttribute.BIAS_BATCH_STRIDE))
