"""cuSOLVER's sparse routines against NumPy, on the device and on the host."""

import numpy as np
import pytest

N = 6
DENSE = 4 * np.eye(N) - np.eye(N, k=1) - np.eye(N, k=-1)
ROWS, COLUMNS = (each.astype("i4") for each in DENSE.nonzero())
VALUES, OFFSETS = DENSE[ROWS, COLUMNS], np.searchsorted(ROWS, np.arange(N + 1)).astype("i4")
NNZ, B = len(VALUES), np.arange(N, dtype="f8")


@pytest.fixture
def handles(cuda):
    handle, description = cuda.cusolverSp.create(), cuda.cusparse.create_mat_descr()
    yield handle, description
    cuda.cusparse.destroy_mat_descr(description)
    cuda.cusolverSp.destroy(handle)


def test_solve_on_the_device(cuda, cupy, handles):
    solver, (handle, description), x = cuda.cusolverSp, handles, cupy.empty(N)
    system = [cupy.asarray(each) for each in (VALUES, OFFSETS, COLUMNS, B)]
    for solve in (solver.dcsrlsvchol, solver.dcsrlsvqr):
        x.fill(0)
        assert solve(handle, N, NNZ, description, *system, 1e-12, 0, x) == -1
        np.testing.assert_allclose(x.get(), np.linalg.solve(DENSE, B))
    with pytest.raises(ValueError, match="holds 5 items"):
        solver.dcsrlsvqr(handle, N, NNZ, description, *system, 1e-12, 0, x[:5])
    with pytest.raises(TypeError, match="expected host memory"):
        solver.dcsrlsvqr_host(handle, N, NNZ, description, *system, 1e-12, 0, x)


def test_nearest_eigenvalue(cuda, cupy, handles):
    solver, (handle, description) = cuda.cusolverSp, handles
    smallest, start = np.linalg.eigvalsh(DENSE)[0], np.ones(N)
    on_host = solver.dcsreigvsi_host(
        handle, N, NNZ, description, VALUES, OFFSETS, COLUMNS, 2.0, start, 100, 1e-10, np.empty(N)
    )
    matrix, on_device = [cupy.asarray(each) for each in (VALUES, OFFSETS, COLUMNS)], cupy.empty(1)
    solver.dcsreigvsi(handle, N, NNZ, description, *matrix, 2.0, cupy.ones(N), 100, 1e-10, on_device, cupy.empty(N))
    assert [on_host, on_device.item()] == pytest.approx([smallest, smallest])


def test_least_squares_on_the_host(cuda, handles):
    (handle, description), x = handles, np.empty(N)
    rank, pivots, residual = cuda.cusolverSp.dcsrlsqvqr_host(
        handle, N, N, NNZ, description, VALUES, OFFSETS, COLUMNS, B, 1e-12, x
    )
    assert (rank, sorted(pivots), residual) == (N, list(range(N)), pytest.approx(0, abs=1e-9))
    np.testing.assert_allclose(x, np.linalg.solve(DENSE, B))


def test_reordering(cuda, handles):
    solver, (handle, description) = cuda.cusolverSp, handles
    offsets, columns, sources = OFFSETS.copy(), COLUMNS.copy(), np.arange(NNZ, dtype="i4")
    order = solver.xcsrsymamd_host(handle, N, NNZ, description, offsets, columns)
    problem = handle, N, N, NNZ, description, offsets, columns, order, order
    solver.xcsrperm_host(*problem, sources, bytearray(solver.xcsrperm_buffer_size_host(*problem)))
    permuted = np.zeros((N, N))
    permuted[np.repeat(np.arange(N), np.diff(offsets)), columns] = VALUES[sources]
    np.testing.assert_array_equal(permuted, DENSE[np.ix_(order, order)])
