"""Which of the driver's functions the loader picks."""

import subprocess

import pytest

# As a 12.9 driver does, it answers for any later version with the newest that it has.
OLD_DRIVER = r"""
#include <string.h>
static int batch_with_fail_index(void) { return 1; }
static int elapsed_time(float* milliseconds) { *milliseconds = 2; return 0; }
static int allocate_32_bits(void) { return 1; }
static int allocate(unsigned long long* address) { *address = 4096; return 0; }
static int synchronize(void) { return 0; }
static const struct { const char* name; int since; void* address; } functions[] = {
    {"cuMemcpyBatchAsync", 12080, batch_with_fail_index},
    {"cuEventElapsedTime", 2000, elapsed_time},
    {"cuMemAlloc", 2000, allocate_32_bits},
    {"cuMemAlloc", 3020, allocate},
    {"cuCtxSynchronize", 2000, synchronize},
};
int cuGetProcAddress_v2(const char* name, void** address, int version) {
  *address = 0;
  for (unsigned i = 0; i < sizeof functions / sizeof *functions; ++i) {
    if (strcmp(name, functions[i].name) == 0 && version >= functions[i].since) {
      *address = functions[i].address;
    }
  }
  return 0;
}
"""


@pytest.mark.parametrize("per_thread", ["0", "1"])
def test_an_older_driver_serves_only_the_signatures_that_it_has(catalogue, tmp_path, per_thread):
    library = tmp_path / "libcuda.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library], input=OLD_DRIVER, text=True, check=True)
    project = catalogue("13.0")
    project.env |= {
        "ORCHESTRATE_LIBRARY_DRIVER": str(library),
        "CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM": per_thread,
    }
    code = """
    from acme.bindings import driver
    from acme.bindings._internal import driver as loader, utils
    print(driver.mem_alloc(1), driver.event_elapsed_time(1, 2), driver.ctx_synchronize())
    print(loader._inspect_function_pointer("cuMemcpyBatchAsync"))
    try:
        driver.ctx_synchronize_v2(1)
    except utils.FunctionNotFoundError as error:
        print("newer version" in str(error))
    """
    assert project.python(code).split() == ["4096", "2.0", "None", "0", "True"]
