"""NVSHMEM's host API with one PE, which is its own peer."""

import numpy as np
import pytest


@pytest.fixture(scope="module")
def nvshmem(cuda):
    nvshmem = cuda.nvshmem
    attributes = nvshmem.InitAttr()
    nvshmem.set_attr_uniqueid_args(0, 1, nvshmem.get_uniqueid(), attributes)
    nvshmem.hostlib_init_attr(nvshmem.Flags.INIT_WITH_UNIQUEID, attributes)
    yield nvshmem
    nvshmem.hostlib_finalize()


@pytest.fixture
def symmetric(nvshmem, cupy):
    """Two rows of eight zeros on the symmetric heap."""
    address = nvshmem.calloc(16, 4)
    yield cupy.ndarray((2, 8), "f4", cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(address, 64, None), 0))
    cupy.cuda.Device().synchronize()
    nvshmem.free(address)


def test_numbers_are_not_taken_for_statuses(nvshmem):
    assert (nvshmem.my_pe(), nvshmem.n_pes(), nvshmem.team_n_pes(nvshmem.TeamId.WORLD)) == (0, 1, 1)
    assert nvshmem.init_status() >= nvshmem.InitStatus.IS_INITIALIZED
    assert nvshmem.info_get_version() == (nvshmem.MAJOR_VERSION, nvshmem.MINOR_VERSION)
    assert nvshmem.info_get_name().startswith("NVSHMEM")


def test_put_get_and_reduce(nvshmem, symmetric, cupy):
    first, second = symmetric
    values, back = cupy.arange(8, dtype="f4"), cupy.zeros(8, "f4")
    nvshmem.float_put_on_stream(first, values, 8, 0, None)
    nvshmem.float_sum_reduce_on_stream(nvshmem.TeamId.WORLD, second, first, 8, None)
    nvshmem.barrier_all_on_stream(None)
    nvshmem.getmem_on_stream(back, second, 32, 0, None)
    np.testing.assert_array_equal(back.get(), np.arange(8))
    assert nvshmem.float_g(second[5:], 0) == 5


def test_wrong_memory_is_refused(nvshmem, symmetric, cupy):
    with pytest.raises(ValueError, match="holds 8 items"):
        nvshmem.float_put(symmetric[0], cupy.zeros(9, "f4"), 9, 0)
    with pytest.raises(TypeError, match="float64"):
        nvshmem.float_put(symmetric[0], cupy.zeros(8, "f8"), 8, 0)
