"""cuSOLVER and cuSPARSE against NumPy, on arrays that have just the items that the recipes ask for.

Each array is an allocation of its own, so under compute-sanitizer a length that is too short shows as an error.
"""

import ctypes

import numpy as np
import pytest

PLAIN, TRANSPOSE = 0, 1
LOWER, LEFT, RIGHT, VECTORS = 0, 0, 1, 1
BY_ROWS, NUMERIC, BASE_ZERO, INDEX_32, INDEX_64, DEFAULT = 0, 1, 0, 2, 3, 0
R_64F, C_64F = 1, 5
# The letter of a routine, and its elements.
PRECISIONS = [("d", "f8"), ("z", "c16")]


class Exact:
    """A vector, a column-major matrix or a stack of those on the device. It ends at its last item, gaps and all.

    With `whole_columns`, it ends after the last column's gap.
    """

    def __init__(self, cupy, values, gap, whole_columns):
        values = np.asarray(values)
        self.shape, self.strides = values.shape, (1,)
        if values.ndim > 1:
            self.ld = values.shape[-2] + gap
            self.stride = self.ld * values.shape[-1]
            self.strides = (self.stride, 1, self.ld)[-values.ndim :]
        last = sum((count - 1) * step for count, step in zip(self.shape, self.strides, strict=True))
        flat = np.zeros(last + 1 + gap * whole_columns, values.dtype)
        self.view(flat)[...] = values
        # A pool would hand out a part of something larger.
        with cupy.cuda.using_allocator(None):
            self.memory = cupy.asarray(flat)

    def view(self, flat):
        return np.lib.stride_tricks.as_strided(flat, self.shape, [step * flat.itemsize for step in self.strides])

    def get(self):
        return self.view(self.memory.get())


class Library:
    """Calls a library's functions by name, with its handle."""

    def __init__(self, module, cupy):
        self.module, self.cupy, self.handle = module, cupy, module.create()
        self.random = np.random.default_rng(0)

    def any(self, shape, dtype="f8"):
        values = self.random.normal(size=shape)
        return values + 1j * self.random.normal(size=shape) if dtype == "c16" else values

    def definite(self, order, dtype="f8"):
        root = self.any((order, order), dtype)
        return root @ root.conj().T + order * np.eye(order)

    def put(self, values, dtype=None, gap=2, whole_columns=False):
        return Exact(self.cupy, np.asarray(values, dtype), gap, whole_columns)

    def room(self, shape, dtype="f8", whole_columns=False):
        return self.put(np.zeros(shape, dtype), whole_columns=whole_columns)

    def unsized(self, count, dtype="u1"):
        """For an array whose length no parameter tells."""
        return self.cupy.zeros(max(count, 1), dtype)

    def query(self, name, *arguments):
        return getattr(self.module, name)(self.handle, *map(memory_of, arguments))

    def exactly(self, function, *arguments):
        """Call it, having seen that the recipe takes no Exact argument with an item less."""
        passed = list(map(memory_of, arguments))
        for position, argument in enumerate(arguments):
            if isinstance(argument, Exact):
                with pytest.raises(ValueError, match="it holds"):
                    function(*passed[:position], shortened(argument.memory), *passed[position + 1 :])
        return function(*passed)

    def __call__(self, name, *arguments):
        return self.exactly(getattr(self.module, name), self.handle, *arguments)


class Solver(Library):
    def work(self, name, dtype, *arguments):
        """The workspace of a typed routine, and its length."""
        count = self.query(f"{name}_buffer_size", *arguments)
        count = max(1, count[-1] if isinstance(count, tuple) else count)
        return self.room(count, dtype), count

    def reporting(self, name, *arguments, then=(), problems=1):
        info = self.room(problems, "i4")
        result = self(name, *arguments, info, *then)
        assert not info.get().any()
        return result

    def typed(self, name, dtype, *arguments, then=(), problems=1):
        """For the routines whose query takes the same arguments."""
        work = self.work(name, dtype, *arguments, *then)
        return self.reporting(name, *arguments, *work, then=then, problems=problems)

    def generic(self, name, *arguments):
        *_, on_device, on_host = self.query(f"{name}_buffer_size", *arguments)
        on_device = max(on_device, 1)
        return self.reporting(name, *arguments, self.room(on_device, "u1"), on_device, bytearray(on_host), on_host)


def memory_of(argument):
    return argument.memory if isinstance(argument, Exact) else argument


def shortened(memory):
    """With one item less. An empty array may have a null address, which would stand for no array."""
    interface = memory.__cuda_array_interface__ | {"shape": (memory.size - 1,)}
    return type("Shortened", (), {"__cuda_array_interface__": interface})()


def close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual.get() if hasattr(actual, "get") else actual, expected, atol=tolerance)


def adjoint(matrix):
    return matrix.conj().swapaxes(-1, -2)


def named(letter, real_name, complex_name):
    return letter + (real_name if letter == "d" else complex_name)


@pytest.fixture
def solver(cuda, cupy):
    library = Solver(cuda.cusolverDn, cupy)
    yield library
    library.module.destroy(library.handle)


@pytest.fixture
def sparse(cuda, cupy):
    library = Library(cuda.cusparse, cupy)
    library.layout = library.module.create_mat_descr()
    yield library
    library.module.destroy_mat_descr(library.layout)
    library.module.destroy(library.handle)


@pytest.fixture
def options(solver):
    made = solver.module.create_params()
    yield made
    solver.module.destroy_params(made)


each_precision = pytest.mark.parametrize(("letter", "dtype"), PRECISIONS)


@each_precision
def test_cholesky(solver, letter, dtype):
    matrix, sides = solver.definite(5, dtype), solver.any((5, 2), dtype)
    a, b = solver.put(matrix), solver.put(sides, gap=3)
    solver.typed(f"{letter}potrf", dtype, LOWER, 5, a, a.ld)
    close(np.tril(a.get()), np.linalg.cholesky(matrix))
    solver.reporting(f"{letter}potrs", LOWER, 5, 2, a, a.ld, b, b.ld)
    close(b, np.linalg.solve(matrix, sides))
    solver.typed(f"{letter}potri", dtype, LOWER, 5, a, a.ld)
    close(np.tril(a.get()), np.tril(np.linalg.inv(matrix)))


def test_batched_cholesky(solver):
    matrices, side = [solver.definite(5) for _ in range(3)], solver.any((5, 1))
    factors, sides = [solver.put(each) for each in matrices], [solver.put(side) for _ in matrices]
    a, b = (solver.put([each.memory.data.ptr for each in group], "u8") for group in (factors, sides))
    solver.reporting("dpotrf_batched", LOWER, 5, a, factors[0].ld, then=[3], problems=3)
    solver.reporting("dpotrs_batched", LOWER, 5, 1, a, factors[0].ld, b, sides[0].ld, then=[3])
    close(sides[2], np.linalg.solve(matrices[2], side))


@each_precision
@pytest.mark.parametrize(("m", "n"), [(7, 4), (4, 7), (5, 5)])
def test_lu(solver, letter, dtype, m, n):
    matrix, least = solver.any((m, n), dtype), min(m, n)
    a, pivots = solver.put(matrix), solver.room(least, "i4")
    work, _ = solver.work(f"{letter}getrf", dtype, m, n, a, a.ld)
    solver.reporting(f"{letter}getrf", m, n, a, a.ld, work.memory, pivots)
    product = (np.tril(a.get(), -1) + np.eye(m, n))[:, :least] @ np.triu(a.get())[:least]
    swapped = solver.put(matrix)
    # With fewer pivots than rows, the recipe knows only a lower bound.
    solver(f"{letter}laswp", n, swapped if m == least else swapped.memory, swapped.ld, 1, least, pivots, 1)
    close(swapped, product)
    if m == n:
        sides = solver.any((n, 2), dtype)
        b = solver.put(sides)
        solver.reporting(f"{letter}getrs", PLAIN, n, 2, a, a.ld, pivots, b, b.ld)
        close(b, np.linalg.solve(matrix, sides))


def test_lu_without_pivots(solver):
    matrix = solver.definite(5)
    a = solver.put(matrix)
    solver.reporting("dgetrf", 5, 5, a, a.ld, solver.work("dgetrf", "f8", 5, 5, a, a.ld)[0].memory, None)
    close((np.tril(a.get(), -1) + np.eye(5)) @ np.triu(a.get()), matrix)


@pytest.mark.parametrize(("name", "m"), [("ds_gesv", 5), ("ds_gels", 8)])
def test_mixed_precision(solver, name, m):
    matrix, sides = solver.any((m, 5)) + 4 * np.eye(m, 5), solver.any((m, 2))
    a, b, x = solver.put(matrix), solver.put(sides), solver.room((5, 2))
    first = (5, 2, a, a.ld, solver.room(5, "i4")) if m == 5 else (m, 5, 2, a, a.ld)
    size = solver.query(f"{name}_buffer_size", *first, b, b.ld, x, x.ld, None)
    solver.reporting(name, *first, b, b.ld, x, x.ld, solver.room(size, "u1"), size)
    close(x, np.linalg.lstsq(matrix, sides, rcond=None)[0], 1e-6)


@each_precision
def test_qr(solver, letter, dtype):
    matrix = solver.any((7, 4), dtype)
    a, tau = solver.put(matrix), solver.room(4, dtype)
    solver.reporting(f"{letter}geqrf", 7, 4, a, a.ld, tau, *solver.work(f"{letter}geqrf", dtype, 7, 4, a, a.ld))
    upper, multiply = np.triu(a.get()), named(letter, "ormqr", "unmqr")
    c = solver.put(upper)
    solver.typed(multiply, dtype, LEFT, PLAIN, 7, 4, 4, a, a.ld, tau, c, c.ld)
    close(c, matrix)
    c = solver.put(adjoint(matrix))
    solver.typed(multiply, dtype, RIGHT, PLAIN, 4, 7, 4, a, a.ld, tau, c, c.ld)
    close(c, adjoint(upper))
    solver.typed(named(letter, "orgqr", "ungqr"), dtype, 7, 4, 4, a, a.ld, tau)
    close(a.get() @ upper[:4], matrix)


@each_precision
def test_bidiagonal_form(solver, letter, dtype):
    matrix = solver.any((7, 4), dtype)
    a, d, e, tau_q, tau_p = solver.put(matrix), solver.room(4), solver.room(3), *(solver.room(4, dtype) for _ in "qp")
    solver.reporting(f"{letter}gebrd", 7, 4, a, a.ld, d, e, tau_q, tau_p, *solver.work(f"{letter}gebrd", dtype, 7, 4))
    p, generate = solver.put(a.get()[:4]), named(letter, "orgbr", "ungbr")
    solver.typed(generate, dtype, LEFT, 7, 4, 4, a, a.ld, tau_q)
    solver.typed(generate, dtype, RIGHT, 4, 4, 7, p, p.ld, solver.put(tau_p.get()[:3]))
    close(a.get() @ (np.diag(d.get()) + np.diag(e.get(), 1)) @ p.get(), matrix)


@each_precision
def test_tridiagonal_form(solver, letter, dtype):
    matrix, other = solver.definite(5, dtype), solver.any((5, 3), dtype)
    a, d, e, tau = solver.put(matrix), solver.room(5), solver.room(4), solver.room(4, dtype)
    solver.typed(named(letter, "sytrd", "hetrd"), dtype, LOWER, 5, a, a.ld, d, e, tau)
    left, right, multiply = solver.put(other), solver.put(other.T), named(letter, "ormtr", "unmtr")
    solver.typed(multiply, dtype, LEFT, LOWER, PLAIN, 5, 3, a, a.ld, tau, left, left.ld)
    solver.typed(multiply, dtype, RIGHT, LOWER, PLAIN, 3, 5, a, a.ld, tau, right, right.ld)
    a = solver.put(a.get(), whole_columns=True)
    solver.typed(named(letter, "orgtr", "ungtr"), dtype, LOWER, 5, a, a.ld, tau)
    q = a.get()
    close(q @ (np.diag(d.get()) + np.diag(e.get(), 1) + np.diag(e.get(), -1)) @ adjoint(q), matrix)
    close(left, q @ other)
    close(right, other.T @ q)


@each_precision
@pytest.mark.parametrize("method", ["evd", "evj", "gvd", "gvj"])
def test_eigenvalues(solver, letter, dtype, method):
    matrix = solver.definite(5, dtype)
    metric = solver.definite(5, dtype) if method[0] == "g" else np.eye(5)
    a, b, w, jacobi = solver.put(matrix), solver.put(metric, gap=3), solver.room(5), solver.module.create_syevj_info()
    problem = (1, VECTORS, LOWER, 5, a, a.ld, b, b.ld, w) if method[0] == "g" else (VECTORS, LOWER, 5, a, a.ld, w)
    solver.typed(named(letter, "sy", "he") + method, dtype, *problem, then=[jacobi] if method[2] == "j" else [])
    close(matrix @ a.get(), metric @ a.get() * w.get())
    close(w, np.sort(np.linalg.eigvals(np.linalg.solve(metric, matrix)).real))
    solver.module.destroy_syevj_info(jacobi)


def test_some_eigenvalues(solver):
    matrix = solver.definite(5)
    a, w = solver.put(matrix), solver.room(5)
    assert solver.typed("dsyevdx", "f8", VECTORS, solver.module.EigRange.I, LOWER, 5, a, a.ld, 0.0, 0.0, 2, 3, w) == 2
    close(w.get()[:2], np.linalg.eigvalsh(matrix)[1:3])


def test_batched_eigenvalues(solver):
    matrices, jacobi = np.stack([solver.definite(5) for _ in range(3)]), solver.module.create_syevj_info()
    a, w = solver.put(matrices), solver.room(15)
    solver.typed("dsyevj_batched", "f8", VECTORS, LOWER, 5, a, a.ld, w, then=[jacobi, 3], problems=3)
    close(w, np.linalg.eigvalsh(matrices).ravel())
    solver.module.destroy_syevj_info(jacobi)


@each_precision
@pytest.mark.parametrize("job", "ASN")
def test_singular_values(solver, letter, dtype, job):
    matrix = solver.any((7, 4), dtype)
    a, s = solver.put(matrix), solver.room(4)
    u, vt = solver.room((7, 7 if job == "A" else 4), dtype), solver.room((4, 4), dtype)
    vectors = (None, u.ld, None, vt.ld) if job == "N" else (u, u.ld, vt, vt.ld)
    work = solver.work(f"{letter}gesvd", dtype, 7, 4)
    solver.reporting(f"{letter}gesvd", ord(job), ord(job), 7, 4, a, a.ld, s, *vectors, *work, solver.room(3))
    close(s, np.linalg.svd(matrix, compute_uv=False))
    if job != "N":
        close(u.get()[:, :4] * s.get() @ vt.get(), matrix)


@pytest.mark.parametrize(("m", "n"), [(7, 4), (4, 7)])
@pytest.mark.parametrize("economy", [0, 1])
def test_singular_values_by_jacobi(solver, m, n, economy):
    matrix, jacobi = solver.any((m, n)), solver.module.create_gesvdj_info()
    a, s = solver.put(matrix), solver.room(4)
    u, v = (solver.room((order, 4 if economy else order), whole_columns=economy and order == 7) for order in (m, n))
    solver.typed("dgesvdj", "f8", VECTORS, economy, m, n, a, a.ld, s, u, u.ld, v, v.ld, then=[jacobi])
    close(u.get()[:, :4] * s.get() @ v.get()[:, :4].T, matrix)
    solver.module.destroy_gesvdj_info(jacobi)


def test_batched_singular_values(solver):
    matrices, jacobi = solver.any((3, 7, 4)), solver.module.create_gesvdj_info()
    expected = np.linalg.svd(matrices, compute_uv=False)
    a, s, u, v = solver.put(matrices), solver.room(12), solver.room((3, 7, 7)), solver.room((3, 4, 4))
    solver.typed("dgesvdj_batched", "f8", VECTORS, 7, 4, a, a.ld, s, u, u.ld, v, v.ld, then=[jacobi, 3], problems=3)
    close(s, expected.ravel())
    solver.module.destroy_gesvdj_info(jacobi)

    a, s, u, v = solver.put(matrices), solver.room(6), solver.room((3, 7, 2)), solver.room((3, 4, 2))
    problem = VECTORS, 2, 7, 4, a, a.ld, a.stride, s, 2, u, u.ld, u.stride, v, v.ld, v.stride
    work = solver.work("dgesvda_strided_batched", "f8", *problem, 3)
    solver.reporting("dgesvda_strided_batched", *problem, *work, then=[np.zeros(3), 3], problems=3)
    close(s, expected[:, :2].ravel(), 1e-5)


def test_generic_linear_systems(solver, options):
    matrix, sides = solver.definite(5, "c16"), solver.any((5, 2), "c16")
    a, b, pivots = solver.put(matrix), solver.put(sides), solver.room(5, "i8")
    *_, on_device, on_host = solver.query("xgetrf_buffer_size", options, 5, 5, C_64F, a, a.ld, C_64F)
    work = solver.unsized(on_device), on_device, bytearray(on_host), on_host
    solver.reporting("xgetrf", options, 5, 5, C_64F, a, a.ld, pivots, C_64F, *work)
    solver.reporting("xgetrs", options, PLAIN, 5, 2, C_64F, a, a.ld, pivots, C_64F, b, b.ld)
    close(b, np.linalg.solve(matrix, sides))
    a = solver.put(matrix)
    solver.generic("xpotrf", options, LOWER, 5, C_64F, a, a.ld, C_64F)
    close(np.tril(a.get()), np.linalg.cholesky(matrix))


def test_generic_spectra(solver, options):
    matrix = solver.definite(5, "c16")
    a, w = solver.put(matrix), solver.room(5)
    solver.generic("xsyevd", options, VECTORS, LOWER, 5, C_64F, a, a.ld, R_64F, w, C_64F)
    close(w, np.linalg.eigvalsh(matrix))

    matrix = solver.any((7, 4), "c16")
    a, s, u, vt = solver.put(matrix), solver.room(4), solver.room((7, 4), "c16"), solver.room((4, 4), "c16")
    factors = R_64F, s, C_64F, u, u.ld, C_64F, vt, vt.ld
    solver.generic("xgesvd", options, ord("S"), ord("S"), 7, 4, C_64F, a, a.ld, *factors, C_64F)
    close(u.get() * s.get() @ vt.get(), matrix)


@pytest.mark.parametrize("as_complex", [False, True])
def test_eigenvalues_of_a_general_matrix(solver, options, as_complex):
    if not hasattr(solver.module, "xgeev"):
        pytest.skip("needs CUDA 12.6")
    matrix = solver.any((5, 5))
    a, right = solver.put(matrix, whole_columns=True), solver.room((5, 5), whole_columns=True)
    w = solver.room(5, "c16") if as_complex else solver.room(10)
    results = C_64F if as_complex else R_64F, w, R_64F, None, 1, R_64F, right, right.ld
    solver.generic("xgeev", options, 0, VECTORS, 5, R_64F, a, a.ld, *results, R_64F)
    close(np.poly(w.get() if as_complex else w.get()[:5] + 1j * w.get()[5:]), np.poly(matrix))


def scattered(library, rows, columns):
    """A matrix with about half of its entries zero, and a strong diagonal."""
    kept = library.random.random((rows, columns)) < 0.5
    return library.any((rows, columns)) * kept + 8 * np.eye(rows, columns)


def compressed(matrix, block=(1, 1)):
    """The values, offsets and columns of CSR, or of BSR with blocks stored by rows."""
    blocks = matrix.reshape(len(matrix) // block[0], block[0], -1, block[1]).swapaxes(1, 2)
    kept = blocks.any(axis=(2, 3))
    return blocks[kept].ravel(), np.append(0, kept.sum(axis=1).cumsum()).astype("i4"), kept.nonzero()[1].astype("i4")


def put_compressed(sparse, matrix, block=(1, 1)):
    """The number of entries or blocks, and the three arrays."""
    values, offsets, columns = compressed(matrix, block)
    return len(columns), sparse.put(values), sparse.put(offsets), sparse.put(columns)


def assert_holds(arrays, matrix, block=(1, 1)):
    for actual, expected in zip(arrays, compressed(matrix, block), strict=True):
        close(actual, expected)


def describe(sparse, matrix):
    """A descriptor, which is all that keeps the arrays alive."""
    count, values, offsets, columns = put_compressed(sparse, matrix)
    types = INDEX_32, INDEX_32, BASE_ZERO, R_64F
    return sparse.exactly(sparse.module.create_csr, *matrix.shape, count, offsets, columns, values, *types)


@pytest.mark.parametrize("by_rows", [False, True])
def test_sparse_times_dense(sparse, by_rows):
    module, matrix, other = sparse.module, scattered(sparse, 6, 4), sparse.any((4, 3))
    order = module.Order.ROW if by_rows else module.Order.COL
    b, c = (sparse.put(each.T if by_rows else each) for each in (other, np.ones((6, 3))))
    dense = [sparse.exactly(module.create_dn_mat, rows, 3, x.ld, x, R_64F, order) for rows, x in [(4, b), (6, c)]]
    problem = PLAIN, PLAIN, 2.0, describe(sparse, matrix), dense[0], -1.0, dense[1], R_64F, DEFAULT
    sparse("sp_mm", *problem, sparse.unsized(sparse.query("sp_mm_buffer_size", *problem)))
    close(c.get().T if by_rows else c, 2 * matrix @ other - 1)


def test_coordinates_with_scalars_on_the_device(sparse):
    module, matrix, vector = sparse.module, scattered(sparse, 6, 4), sparse.any(4)
    (rows, columns), y = matrix.nonzero(), sparse.room(6)
    arrays = sparse.put(rows, "i8"), sparse.put(columns, "i8"), sparse.put(matrix[rows, columns])
    a = sparse.exactly(module.create_coo, 6, 4, len(rows), *arrays, INDEX_64, BASE_ZERO, R_64F)
    dense = [sparse.exactly(module.create_dn_vec, *each, R_64F) for each in [(4, sparse.put(vector)), (6, y)]]
    module.set_pointer_mode(sparse.handle, module.PointerMode.DEVICE)
    problem = a, dense[0], sparse.put([0.0]), dense[1], R_64F, DEFAULT
    buffer = sparse.unsized(sparse.query("sp_mv_buffer_size", PLAIN, sparse.put([3.0]), *problem))
    with pytest.raises(TypeError, match="pointer mode"):
        sparse.query("sp_mv", PLAIN, 3.0, *problem, buffer)
    sparse("sp_mv", PLAIN, sparse.put([3.0]), *problem, buffer)
    close(y, 3 * matrix @ vector)


def test_a_dot_product_is_returned(sparse):
    module, dense = sparse.module, sparse.any(6)
    arrays = sparse.put([1, 4], "i4"), sparse.put([2.0, 3.0])
    x = sparse.exactly(module.create_sp_vec, 6, 2, *arrays, INDEX_32, BASE_ZERO, R_64F)
    y = sparse.exactly(module.create_dn_vec, 6, sparse.put(dense), R_64F)
    buffer = sparse.unsized(sparse.query("sp_vv_buffer_size", PLAIN, x, y, np.zeros(1), R_64F))
    close(sparse("sp_vv", PLAIN, x, y, R_64F, buffer), 2 * dense[1] + 3 * dense[4])


@pytest.mark.parametrize("sizes", ["returned", "in memory"])
def test_sparse_times_sparse(sparse, sizes):
    module, left, right = sparse.module, scattered(sparse, 6, 4), scattered(sparse, 4, 5)
    offsets, plan = sparse.room(7, "i4"), module.sp_gemm_create_descr()
    c = sparse.exactly(module.create_csr, 6, 5, 0, offsets, None, None, INDEX_32, INDEX_32, BASE_ZERO, R_64F)
    problem = PLAIN, PLAIN, 1.0, describe(sparse, left), describe(sparse, right), 0.0, c, R_64F, DEFAULT, plan
    buffers = []
    for step in ("sp_gemm_work_estimation", "sp_gemm_compute"):
        if sizes == "returned":
            buffers.append(sparse.room(sparse.query(step, *problem, None), "u1"))
            sparse.query(step, *problem, buffers[-1])
        else:
            size = ctypes.c_size_t()
            sparse.query(step, *problem, ctypes.addressof(size), None)
            buffers.append(sparse.room(size.value, "u1"))
            sparse(step, *problem, size, buffers[-1])
    count = module.sp_mat_get_size(c)[2]
    values, columns = sparse.room(count), sparse.room(count, "i4")
    module.csr_set_pointers(c, offsets.memory, columns.memory, values.memory)
    sparse("sp_gemm_copy", *problem)
    assert_holds((values, offsets, columns), left @ right)
    module.sp_gemm_destroy_descr(plan)


@pytest.mark.parametrize("operation", [PLAIN, TRANSPOSE])
def test_dense_times_sparse_vector(sparse, operation):
    matrix = sparse.any((6, 4))
    applied = matrix if operation == PLAIN else matrix.T
    a, y, x = sparse.put(matrix), sparse.room(len(applied)), (sparse.put([2.0, 3.0]), sparse.put([0, 3], "i4"))
    buffer = sparse.unsized(sparse.query("dgemvi_buffer_size", operation, 6, 4, 2))
    sparse("dgemvi", operation, 6, 4, 1.0, a, a.ld, 2, *x, 0.0, y, BASE_ZERO, buffer)
    close(y, 2 * applied[:, 0] + 3 * applied[:, 3])


def test_block_products(sparse):
    matrix, other = scattered(sparse, 6, 4), sparse.any((4, 5))
    count, *a = put_compressed(sparse, matrix, (2, 2))
    y = sparse.room(6)
    sparse("dbsrmv", BY_ROWS, PLAIN, 3, 2, count, 2.0, sparse.layout, *a, 2, sparse.put(other[:, 0]), 0.0, y)
    close(y, 2 * matrix @ other[:, 0])
    for operation, stored in [(PLAIN, other), (TRANSPOSE, other.T)]:
        b, c = sparse.put(stored), sparse.room((6, 5))
        sparse("dbsrmm", BY_ROWS, PLAIN, operation, 3, 5, 2, count, 1.0, sparse.layout, *a, 2, b, b.ld, 0.0, c, c.ld)
        close(c, matrix @ other)


def test_incomplete_lu_and_its_zero_pivot(sparse):
    matrix, info = sparse.definite(5), sparse.module.create_csrilu02_info()
    count, *a = put_compressed(sparse, matrix)
    problem = 5, count, sparse.layout, *a, info
    buffer = sparse.unsized(sparse.query("dcsrilu02_buffer_size", *problem))
    sparse("dcsrilu02_analysis", *problem, DEFAULT, buffer)
    sparse("dcsrilu02", *problem, DEFAULT, buffer)
    factors = a[0].get().reshape(5, 5)
    close((np.tril(factors, -1) + np.eye(5)) @ np.triu(factors), matrix)
    assert sparse("xcsrilu02_zero_pivot", info) == -1
    position = sparse.room(1, "i4")
    sparse.module.set_pointer_mode(sparse.handle, sparse.module.PointerMode.DEVICE)
    sparse("xcsrilu02_zero_pivot", info, position)
    close(position, [-1])
    sparse.module.destroy_csrilu02_info(info)


def test_tridiagonal_systems(sparse):
    matrix, sides = np.triu(np.tril(sparse.definite(6), 1), -1), sparse.any((6, 3))
    bands = np.append(0, np.diag(matrix, -1)), np.diag(matrix), np.append(np.diag(matrix, 1), 0)
    expected = np.linalg.solve(matrix, sides)

    def solve(name, *problem):
        sparse(name, *problem, sparse.unsized(sparse.query(f"{name}_buffer_size_ext", *problem)))

    b = sparse.put(sides)
    solve("dgtsv2", 6, 3, *map(sparse.put, bands), b, b.ld)
    close(b, expected)
    x, repeated = sparse.put(sides), [np.tile(band[:, None], 3) for band in bands]
    solve("dgtsv2strided_batch", 6, *map(sparse.put, repeated), x, 3, x.ld)
    close(x, expected)
    x = sparse.put(sides.ravel())
    solve("dgtsv_interleaved_batch", 0, 6, *(sparse.put(band.ravel()) for band in repeated), x, 3)
    close(x, expected.ravel())


def test_a_sum_of_matrices(sparse):
    left, right, layout = scattered(sparse, 6, 4), scattered(sparse, 6, 4), sparse.layout
    (count_a, *a), (count_b, *b) = put_compressed(sparse, left), put_compressed(sparse, right)
    terms, offsets = (6, 4, 1.0, layout, count_a, *a, 2.0, layout, count_b, *b, layout), sparse.room(7, "i4")
    buffer = sparse.unsized(sparse.query("dcsrgeam2_buffer_size_ext", *terms, None, offsets, None))
    count = sparse("xcsrgeam2nnz", 6, 4, layout, count_a, *a[1:], layout, count_b, *b[1:], layout, offsets, buffer)
    c = sparse.unsized(count, "f8"), offsets, sparse.unsized(count, "i4")
    sparse("dcsrgeam2", *terms, *c, buffer)
    assert_holds(c, left + 2 * right)


def test_transposing_and_coordinates(sparse):
    matrix = scattered(sparse, 6, 4)
    count, *a = put_compressed(sparse, matrix)
    transposed = sparse.room(count), sparse.room(5, "i4"), sparse.room(count, "i4")
    problem = 6, 4, count, *a, *transposed, R_64F, NUMERIC, BASE_ZERO, sparse.module.Csr2CscAlg.DEFAULT
    sparse("csr2csc_ex2", *problem, sparse.unsized(sparse.query("csr2csc_ex2_buffer_size", *problem)))
    assert_holds(transposed, matrix.T)

    rows, offsets = sparse.room(count, "i4"), sparse.room(7, "i4")
    sparse("xcsr2coo", a[1], count, 6, rows, BASE_ZERO)
    close(rows, matrix.nonzero()[0])
    sparse("xcoo2csr", rows, count, 6, offsets, BASE_ZERO)
    close(offsets, a[1].get())

    order = sparse.room(count, "i4")
    sparse("create_identity_permutation", count, order)
    buffer = sparse.unsized(sparse.query("xcoosort_buffer_size_ext", 6, 4, count, rows, a[2]))
    sparse("xcoosort_by_column", 6, 4, count, rows, a[2], order, buffer)
    close(a[2], matrix.T.nonzero()[0])


def test_blocks_that_do_not_divide_the_matrix(sparse):
    matrix, layout = scattered(sparse, 7, 5), sparse.layout
    _, values, offsets, columns = put_compressed(sparse, matrix)
    source, block_offsets = (BY_ROWS, 7, 5, layout, values.memory, offsets, columns.memory), sparse.room(5, "i4")
    buffer = sparse.unsized(sparse.query("dcsr2gebsr_buffer_size", *source, 2, 3))
    count = sparse("xcsr2gebsr_nnz", *source[:4], *source[5:], layout, block_offsets, 2, 3, buffer)
    blocks = sparse.unsized(6 * count, "f8"), block_offsets, sparse.unsized(count, "i4")
    sparse("dcsr2gebsr", *source, layout, *blocks, 2, 3, buffer)
    assert_holds(blocks, np.pad(matrix, (0, 1)), (2, 3))


@pytest.mark.parametrize("direction", [0, 1])
def test_counting_entries(sparse, direction):
    matrix = scattered(sparse, 6, 4)
    expected = np.count_nonzero(matrix, axis=1 - direction)
    a, counts = sparse.put(matrix), sparse.room(len(expected), "i4")
    assert sparse("dnnz", direction, 6, 4, sparse.layout, a, a.ld, counts) == expected.sum()
    close(counts, expected)
