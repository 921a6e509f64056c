"""What each BLAS routine computes, in double precision on the host.

The work is done by the BLAS inside NumPy, whose routines take their arguments in cuBLAS's order. What only cuBLAS
has is composed from those. Arguments are named as in blas_calls.py, and arrays are flat and changed in place.
"""

import ctypes

import numpy as np

NUMPY = ctypes.CDLL(np._core._multiarray_umath.__file__)
LETTERS = {"trans": "NTC", "transa": "NTC", "transb": "NTC", "uplo": "LU", "side": "LR", "diag": "NU"}


class Complex(ctypes.Structure):
    _fields_ = (("real", ctypes.c_double), ("imag", ctypes.c_double))


def fortran(symbol, arguments, result_type=None):
    function = getattr(NUMPY, f"scipy_{symbol}_64_")
    function.restype = result_type
    passed, text_lengths = [], []
    for name, value in arguments.items():
        if name in LETTERS:
            passed.append(LETTERS[name][value].encode())
            text_lengths.append(ctypes.c_size_t(1))
        elif isinstance(value, np.ndarray):
            passed.append(ctypes.c_void_p(value.ctypes.data))
        else:
            passed.append(ctypes.byref(ctypes.c_int64(value)))
    return function(*passed, *text_lengths)


def vector(flat, count, step):
    return flat[:: abs(step)][:count][:: np.sign(step)]


def triangle(uplo, n):
    return (np.tril_indices, np.triu_indices)[uplo](n)


def matrix(flat, rows, columns, leading):
    return flat[: columns * leading].reshape(columns, leading).T[:rows]


def operand(flat, operation, rows, columns, leading):
    """The matrix with that shape after the operation."""
    if operation == 0:
        return matrix(flat, rows, columns, leading)
    transposed = matrix(flat, columns, rows, leading).T
    return transposed.conj() if operation == 2 else transposed


def geam(transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc):
    matrix(c, m, n, ldc)[:] = alpha * operand(a, transa, m, n, lda) + beta * operand(b, transb, m, n, ldb)


def dgmm(mode, m, n, a, lda, x, incx, c, ldc):
    factor = matrix(a, m, n, lda)
    matrix(c, m, n, ldc)[:] = (
        np.diag(vector(x, m, incx)) @ factor if mode == 0 else factor @ np.diag(vector(x, n, incx))
    )


def syr2(uplo, n, alpha, x, incx, y, incy, a, lda):
    """BLAS has no complex form of this."""
    outer = np.outer(vector(x, n, incx), vector(y, n, incy))
    matrix(a, n, n, lda)[triangle(uplo, n)] += alpha * (outer + outer.T)[triangle(uplo, n)]


def syrkx(uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc, conjugate=False):
    right = operand(b, trans, n, k, ldb).T
    product = operand(a, trans, n, k, lda) @ (right.conj() if conjugate else right)
    result = matrix(c, n, n, ldc)
    result[triangle(uplo, n)] = (alpha * product + beta * result)[triangle(uplo, n)]


def herkx(**arguments):
    syrkx(**arguments, conjugate=True)


COMPOSED = {"geam": geam, "dgmm": dgmm, "syr2": syr2, "syrkx": syrkx, "herkx": herkx}


def compute_one(routine, is_complex, arguments):
    precision = "z" if is_complex else "d"
    arguments = dict(arguments)
    result = arguments.pop("result", None)
    if routine in COMPOSED:
        COMPOSED[routine](**arguments)
    elif routine in ("amax", "amin"):
        result[0] = fortran(f"i{precision}{routine}", arguments, ctypes.c_int64)
    elif routine in ("nrm2", "asum"):
        result[0] = fortran(("dz" if is_complex else "d") + routine, arguments, ctypes.c_double)
    elif routine.startswith("dot") and is_complex:
        product = fortran("zdotc" if routine == "dotc" else "zdotu", arguments, Complex)
        result[0] = complex(product.real, product.imag)
    elif routine.startswith("dot"):
        result[0] = fortran("ddot", arguments, ctypes.c_double)
    elif routine == "trmm":
        # cuBLAS writes to a third matrix, where BLAS overwrites the second.
        c, ldc, shape = arguments.pop("c"), arguments.pop("ldc"), (arguments["m"], arguments["n"])
        matrix(c, *shape, ldc)[:] = matrix(arguments["b"], *shape, arguments["ldb"])
        fortran(precision + routine, arguments | {"b": c, "ldb": ldc})
    elif routine in ("tpttr", "trttp"):
        fortran(precision + routine, arguments | {"info": 0})
    else:
        fortran(precision + routine, arguments)


def compute(routine, is_complex, arguments):
    """Run a routine, or a batch of it if there is a `batchcount`."""
    single = {name: value for name, value in arguments.items() if not name.startswith(("stride", "batch"))}
    for index in range(arguments.get("batchcount", 1)):
        moved = {
            name: single[name][index * arguments[f"stride{name}"] :] for name in single if f"stride{name}" in arguments
        }
        compute_one(routine, is_complex, single | moved)
