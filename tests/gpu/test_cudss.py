"""cuDSS solves sparse systems, which NumPy solves as dense ones."""

import ctypes
import gc

import numpy as np
import pytest

SIZE = 40


def system(seed):
    """Return a sparse, well-conditioned matrix in dense form, and a right-hand side."""
    random = np.random.default_rng(seed)
    matrix = random.random((SIZE, SIZE)) * (random.random((SIZE, SIZE)) < 0.1) + SIZE * np.eye(SIZE)
    return matrix, random.random(SIZE)


def compressed_rows(matrix):
    rows, columns = matrix.nonzero()
    return np.searchsorted(rows, np.arange(SIZE + 1)).astype("i4"), columns.astype("i4"), matrix[rows, columns]


def csr_format(cudss):
    """Return the last arguments of the functions that make a sparse matrix."""
    types = cudss.DataType.R_32I, cudss.DataType.R_32I, cudss.DataType.R_64F
    return *types, cudss.MatrixType.GENERAL, cudss.MatrixViewType.FULL, cudss.IndexBase.ZERO


def sparse(cudss, offsets, columns, values):
    return cudss.matrix_create_csr(SIZE, SIZE, len(values), offsets, None, columns, values, *csr_format(cudss))


def column(cudss, values):
    return cudss.matrix_create_dn(SIZE, 1, SIZE, values, cudss.DataType.R_64F, cudss.Layout.COL_MAJOR)


class Solver:
    def __init__(self, cuda):
        self.cuda, self.handle, self.config = cuda, cuda.cudss.create(), cuda.cudss.config_create()
        self.data = cuda.cudss.data_create(self.handle)

    def solve(self, *matrices):
        cudss = self.cuda.cudss
        for phase in [cudss.Phase.ANALYSIS, cudss.Phase.FACTORIZATION, cudss.Phase.SOLVE]:
            cudss.execute(self.handle, phase, self.config, self.data, *matrices)
        self.cuda.driver.ctx_synchronize()
        for matrix in matrices:
            cudss.matrix_destroy(matrix)

    def get(self, *arguments):
        return self.cuda.cudss.data_get(self.handle, self.data, *arguments)

    def close(self):
        self.cuda.cudss.data_destroy(self.handle, self.data)
        self.cuda.cudss.config_destroy(self.config)
        self.cuda.cudss.destroy(self.handle)


@pytest.fixture
def solver(cuda):
    solver = Solver(cuda)
    yield solver
    solver.close()


def test_a_system_is_solved_from_arrays_that_only_the_matrices_keep(cuda, cupy, solver):
    cudss, (a, b), x = cuda.cudss, system(0), cupy.zeros(SIZE)
    matrices = sparse(cudss, *map(cupy.asarray, compressed_rows(a))), column(cudss, x), column(cudss, cupy.asarray(b))
    # These would take the place of any array that had been freed.
    litter = [cupy.full(length, np.nan) for length in [SIZE, np.count_nonzero(a)] * 4]
    solver.solve(*matrices)
    del litter
    np.testing.assert_allclose(x.get(), np.linalg.solve(a, b))


def test_the_results_of_a_factorisation_are_values_or_fill_memory(cuda, cupy, solver):
    cudss, (a, b) = cuda.cudss, system(1)
    vectors = column(cudss, cupy.zeros(SIZE)), column(cudss, cupy.asarray(b))
    solver.solve(sparse(cudss, *map(cupy.asarray, compressed_rows(a))), *vectors)
    assert solver.get(cudss.DataParam.INFO) == solver.get(cudss.DataParam.IR_N_STEPS) == 0
    assert np.count_nonzero(a) <= solver.get(cudss.DataParam.LU_NNZ) <= SIZE * (SIZE + 1)
    assert SIZE < solver.get(cudss.DataParam.FLOPS) < SIZE**4
    estimates = solver.get(cudss.DataParam.MEMORY_ESTIMATES)
    assert 0 < estimates[0] <= estimates[1]
    order, on_device, written = np.zeros(SIZE, "i4"), cupy.zeros(SIZE, "i4"), np.zeros(1, "u8")
    solver.get(cudss.DataParam.PERM_REORDER_ROW, order)
    assert sorted(order) == list(range(SIZE))
    solver.get(cudss.DataParam.PERM_REORDER_ROW, on_device.data.ptr, on_device.nbytes, written)
    assert (on_device.tolist(), written[0]) == (order.tolist(), order.nbytes)
    with pytest.raises(ValueError, match="pass a buffer"):
        solver.get(cudss.DataParam.PERM_REORDER_ROW)


def test_the_hybrid_mode_takes_host_arrays(cuda, solver):
    cudss, (a, b), x = cuda.cudss, system(2), np.zeros(SIZE)
    cudss.config_set(solver.config, cudss.ConfigParam.HYBRID_EXECUTE_MODE, 1)
    solver.solve(sparse(cudss, *compressed_rows(a)), column(cudss, x), column(cudss, b))
    np.testing.assert_allclose(x, np.linalg.solve(a, b))


def test_a_batch_is_solved(cuda, cupy, solver):
    cudss, systems = cuda.cudss, [system(3), system(4)]
    parts = [[*map(cupy.asarray, compressed_rows(a)), cupy.zeros(SIZE), cupy.asarray(b)] for a, b in systems]
    offsets, columns, values, *vectors = (
        cupy.array([array.data.ptr for array in arrays], "u8") for arrays in zip(*parts, strict=True)
    )
    sizes, ones = np.full(2, SIZE, "i4"), np.ones(2, "i4")
    counts = np.array([np.count_nonzero(a) for a, _ in systems], "i4")
    dense_format = cudss.DataType.R_32I, cudss.DataType.R_64F, cudss.Layout.COL_MAJOR
    matrix = cudss.matrix_create_batch_csr(2, sizes, sizes, counts, offsets, None, columns, values, *csr_format(cudss))
    assert cudss.matrix_get_format(matrix) == cudss.MatrixFormat.CSR | cudss.MatrixFormat.BATCH
    assert cudss.matrix_get_batch_csr(matrix)[7] == values.data.ptr
    solver.solve(matrix, *(cudss.matrix_create_batch_dn(2, sizes, ones, sizes, at, *dense_format) for at in vectors))
    for (a, b), arrays in zip(systems, parts, strict=True):
        np.testing.assert_allclose(arrays[3].get(), np.linalg.solve(a, b))
    with pytest.raises(ValueError, match="batch_count is 3"):
        cudss.matrix_create_batch_dn(3, sizes, ones, sizes, vectors[0], *dense_format)


def test_python_functions_allocate_the_memory(cuda, cupy, solver):
    cudss, (a, b), x, sizes = cuda.cudss, system(5), cupy.zeros(SIZE), []

    def allocate(_context, address, size, _stream):
        sizes.append(size)
        ctypes.c_void_p.from_address(address).value = cuda.driver.mem_alloc(size) if size else 0
        return 0

    def free(_context, address, _size, _stream):
        cuda.runtime.free(address)
        return 0

    cudss.set_device_mem_handler(
        solver.handle, cudss.DeviceMemHandler(device_alloc=allocate, device_free=free, name="a")
    )
    del allocate, free
    gc.collect()
    solver.solve(
        sparse(cudss, *map(cupy.asarray, compressed_rows(a))), column(cudss, x), column(cudss, cupy.asarray(b))
    )
    np.testing.assert_allclose(x.get(), np.linalg.solve(a, b))
    assert sizes
    assert cudss.get_device_mem_handler(solver.handle).name == "a"


def test_each_setting_has_the_size_that_the_library_gives_it(cuda, solver):
    cudss = cuda.cudss
    for setting in cudss.ConfigParam:
        value, written = np.zeros(1, cudss.get_config_param_dtype(setting)), np.zeros(1, "u8")
        cudss.config_get(solver.config, setting, value, value.nbytes, written)
        assert written[0] == value.nbytes, setting
    cudss.config_set(solver.config, cudss.ConfigParam.PIVOT_EPSILON, 1e-9)
    assert cudss.config_get(solver.config, cudss.ConfigParam.PIVOT_EPSILON) == 1e-9


def test_a_matrix_tells_its_shape_and_refuses_other_elements(cuda, cupy):
    cudss, values = cuda.cudss, cupy.zeros(SIZE)
    matrix = column(cudss, values)
    assert cudss.matrix_get_dn(matrix) == (SIZE, 1, SIZE, values.data.ptr, cudss.DataType.R_64F, cudss.Layout.COL_MAJOR)
    cudss.matrix_destroy(matrix)
    with pytest.raises(TypeError, match="float32"):
        column(cudss, values.astype("f4"))
    offsets, columns, values = map(cupy.asarray, compressed_rows(system(6)[0]))
    with pytest.raises(TypeError, match="int64"):
        sparse(cudss, offsets, columns.astype("i8"), values)
    with pytest.raises(cudss.cuDSSError, match="INVALID_VALUE"):
        cudss.matrix_create_dn(-1, 1, 1, values, cudss.DataType.R_64F, cudss.Layout.COL_MAJOR)
