"""The shape of each array that cuSOLVER's and cuSPARSE's routines take, as LAPACK and the sparse formats define it.

Each table maps a pattern for routines, without prefix and precision, to a function from the call's numbers to the
arrays' shapes. A shape is a number of items, or a tuple of `(count, stride)` for each axis.
"""

from math import ceil

# An array whose size no parameter tells.
UNTOLD = None
# The values of the libraries' enums.
LEFT, PLAIN, BY_ROWS, COLUMNWISE, COLUMN_MAJOR, BY_VALUE, NO_VECTORS = 0, 0, 0, 0, 1, 1003, 10


def dense(rows, columns, leading, transposed=False):
    return ((columns, 1), (rows, leading)) if transposed else ((rows, 1), (columns, leading))


def square(order, leading):
    return dense(order, order, leading)


def stacked(count, stride, shape):
    return (*(shape if isinstance(shape, tuple) else [(shape, 1)]), (count, stride))


def items_in(shape):
    """How many items a flat array needs to hold every one of the shape."""
    if isinstance(shape, int):
        return shape
    offsets = {0}
    for count, stride in shape:
        offsets = {offset + index * stride for offset in offsets for index in range(count)}
    return max(offsets, default=-1) + 1


def each(names, shape):
    return dict.fromkeys(names.split(), shape)


def order_of_q(a):
    return a.m if a.side == LEFT else a.n


def reflectors_of_bidiagonal_form(a):
    if a.side == LEFT:
        return a.k if a.m >= a.k else a.m - 1
    return a.k if a.k < a.n else a.n - 1


def singular_vectors(job, order, a):
    return {"A": order, "S": min(a.m, a.n)}.get(chr(job), 0)


def jacobi_vectors(order, leading, a):
    return dense(order, a.jobz * (min(a.m, a.n) if a.econ else order), leading)


# What every routine that has such a parameter needs, unless its own entry says otherwise.
def solver_defaults(a):
    return {
        **each("info devInfo d_info", 1),
        **each("work d_work", a.lwork),
        **each("Work Workspace", a.Lwork),
        "dWorkspace": a.lwork_bytes,
        "pBuffer": a.workspaceInBytes,
        "bufferOnDevice": a.workspaceInBytesOnDevice,
        "bufferOnHost": a.workspaceInBytesOnHost,
    }


SOLVER = {
    "potr[fsi]|lauum|trtri|getrs|(sy|he)tr[fsi]": lambda a: (
        {"A": square(a.n, a.lda), "B": dense(a.n, a.nrhs, a.ldb)} | each("ipiv devIpiv", a.n)
    ),
    "potr[fs]Batched": lambda a: each("Aarray A B infoArray", a.batchSize),
    "getrf": lambda a: {"A": dense(a.m, a.n, a.lda), "Workspace": UNTOLD} | each("ipiv devIpiv", min(a.m, a.n)),
    "laswp": lambda a: {"A": dense(a.k2, a.n, a.lda), "devIpiv": a.k2},
    "gesv": lambda a: {
        "dA": square(a.n, a.ldda),
        "dB": dense(a.n, a.nrhs, a.lddb),
        "dX": dense(a.n, a.nrhs, a.lddx),
        "dipiv": a.n,
    },
    "gels": lambda a: {
        "dA": dense(a.m, a.n, a.ldda),
        "dB": dense(a.m, a.nrhs, a.lddb),
        "dX": dense(a.n, a.nrhs, a.lddx),
    },
    "IRSXge(sv|ls)": lambda a: each("dA dB dX", UNTOLD),
    "geqrf": lambda a: {"A": dense(a.m, a.n, a.lda)} | each("tau TAU", min(a.m, a.n)),
    "(or|un)gqr": lambda a: {"A": dense(a.m, a.n, a.lda), "tau": a.k},
    "(or|un)mqr": lambda a: {"A": dense(order_of_q(a), a.k, a.lda), "tau": a.k, "C": dense(a.m, a.n, a.ldc)},
    "larft": lambda a: {"V": dense(a.n, a.k, a.ldv, a.storev != COLUMNWISE), "tau": a.k, "T": square(a.k, a.ldt)},
    "gebrd": lambda a: {"A": dense(a.m, a.n, a.lda), "E": min(a.m, a.n) - 1} | each("D TAUQ TAUP", min(a.m, a.n)),
    "(or|un)gbr": lambda a: {"A": dense(a.m, a.n, a.lda), "tau": reflectors_of_bidiagonal_form(a)},
    "(sy|he)trd": lambda a: {"A": square(a.n, a.lda), "d": a.n, "e": a.n - 1, "tau": a.n - 1},
    # Here and in geev and gesvdj, cuSOLVER copies whole columns; tests/gpu/test_solvers.py shows it.
    "(or|un)gtr": lambda a: {"A": a.lda * a.n, "tau": a.n - 1},
    "(or|un)mtr": lambda a: {"A": square(order_of_q(a), a.lda), "tau": order_of_q(a) - 1, "C": dense(a.m, a.n, a.ldc)},
    "(sy|he)[eg]v(d|dx|j)": lambda a: {
        **each("A d_A", square(a.n, a.lda)),
        **each("B d_B", square(a.n, a.ldb)),
        **each("W d_W", a.n),
        **each("vl vu", int(a.range == BY_VALUE)),
    },
    "(sy|he)evj?Batched": lambda a: {
        "A": dense(a.n, a.n * a.batchSize, a.lda),
        "W": a.n * a.batchSize,
        "info": a.batchSize,
    },
    "sygvStridedBatched": lambda a: {
        "A": stacked(a.batchSize, a.strideA, square(a.n, a.lda)),
        "B": stacked(a.batchSize, a.strideB, square(a.n, a.ldb)),
        "W": stacked(a.batchSize, a.strideW, a.n),
    },
    "stedc": lambda a: {"D": a.n, "E": a.n - 1, "Z": square(a.n * (a.compz != NO_VECTORS), a.ldz)},
    "geev": lambda a: {
        "A": a.lda * a.n,
        "W": a.n if a.dtypes["dataTypeW"].kind == "c" else 2 * a.n,
        "VL": a.ldvl * a.n * a.jobvl,
        "VR": a.ldvr * a.n * a.jobvr,
    },
    "gesvd": lambda a: {
        "A": dense(a.m, a.n, a.lda),
        "S": min(a.m, a.n),
        "U": dense(a.m, singular_vectors(a.jobu, a.m, a), a.ldu),
        "VT": dense(singular_vectors(a.jobvt, a.n, a), a.n, a.ldvt),
        "rwork": min(a.m, a.n) - 1,
    },
    "gesvdj": lambda a: {
        "A": dense(a.m, a.n, a.lda),
        "S": min(a.m, a.n),
        "U": a.jobz * a.ldu * a.n if a.econ and a.m >= a.n else jacobi_vectors(a.m, a.ldu, a),
        "V": a.jobz * a.ldv * a.m if a.econ and a.m < a.n else jacobi_vectors(a.n, a.ldv, a),
    },
    "gesvdp": lambda a: {
        "A": dense(a.m, a.n, a.lda),
        "S": min(a.m, a.n),
        "U": jacobi_vectors(a.m, a.ldu, a),
        "V": jacobi_vectors(a.n, a.ldv, a),
    },
    "gesvdjBatched": lambda a: {
        "A": dense(a.m, a.n * a.batchSize, a.lda),
        "S": min(a.m, a.n) * a.batchSize,
        "U": dense(a.m, a.m * a.batchSize * a.jobz, a.ldu),
        "V": dense(a.n, a.n * a.batchSize * a.jobz, a.ldv),
        "info": a.batchSize,
    },
    "gesvdaStridedBatched": lambda a: {
        "d_A": stacked(a.batchSize, a.strideA, dense(a.m, a.n, a.lda)),
        "d_S": stacked(a.batchSize, a.strideS, a.rank),
        "d_U": stacked(a.batchSize, a.strideU, dense(a.m, a.rank * a.jobz, a.ldu)),
        "d_V": stacked(a.batchSize, a.strideV, dense(a.n, a.rank * a.jobz, a.ldv)),
        **each("d_info h_R_nrmF", a.batchSize),
    },
    "gesvdr": lambda a: {
        "A": dense(a.m, a.n, a.lda),
        "Srand": a.k,
        "Urand": dense(a.m, a.k * (chr(a.jobu) == "S"), a.ldUrand),
        "Vrand": dense(a.n, a.k * (chr(a.jobv) == "S"), a.ldVrand),
    },
    "polar": lambda a: {"A": dense(a.M, a.N, a.lda), "H": square(a.N, a.ldh)} | each("d_res_nrm d_A_nrmF d_rcond", 1),
}


def sparse_defaults(a):
    return {
        **each("alpha beta threshold fractionToColor result position nnzC nnzTotalDevHostPtr", 1),
        **each("pBuffer pInputBuffer buffer workspace externalBuffer", UNTOLD),
    }


def stored(prefix, suffix, rows, entries, block=1):
    """A matrix in CSR or BSR. With UNTOLD entries, only its offsets say how many it has."""
    return {
        f"{prefix}RowPtr{suffix}": rows + 1,
        f"{prefix}ColInd{suffix}": entries,
        f"{prefix}Val{suffix}": entries and entries * block,
    }


def csr(suffix, rows, entries=UNTOLD):
    return stored("csrSorted", suffix, rows, entries)


def bsr(suffix, rows, entries=UNTOLD, block=1):
    return stored("bsrSorted", suffix, rows, entries, block)


def bsr_product(a):
    return bsr("A", a.mb, a.nnzb, a.blockDim**2) | {"x": a.nb * a.blockDim, "y": a.mb * a.blockDim}


def bsr_descriptor(a, block):
    return {"bsrRowOffsets": a.brows + 1, "bsrColInd": a.bnnz, "bsrValues": a.bnnz * block}


SPARSE = {
    "gemvi": lambda a: {"A": dense(a.m, a.n, a.lda), "y": a.m if a.transA == PLAIN else a.n} | each("xVal xInd", a.nnz),
    "bsrmv": bsr_product,
    "bsrxmv": lambda a: (
        bsr_product(a) | each("bsrSortedRowPtrA bsrSortedEndPtrA", a.mb) | {"bsrSortedMaskPtrA": a.sizeOfMask}
    ),
    "bsrmm": lambda a: {
        **bsr("A", a.mb, a.nnzb, a.blockSize**2),
        "B": dense(a.kb * a.blockSize, a.n, a.ldb, a.transB != PLAIN),
        "C": dense(a.mb * a.blockSize, a.n, a.ldc),
    },
    "bsrsv2_(analysis|solve)": lambda a: bsr("A", a.mb, a.nnzb, a.blockDim**2) | each("f x", a.mb * a.blockDim),
    "bsrsm2_(analysis|solve)": lambda a: {
        **bsr("", a.mb, a.nnzb, a.blockSize**2),
        "B": dense(a.mb * a.blockSize, a.n, a.ldb, a.transXY != PLAIN),
        "X": dense(a.mb * a.blockSize, a.n, a.ldx, a.transXY != PLAIN),
    },
    "bsri(c|lu)02(_analysis)?": lambda a: bsr("", a.mb, a.nnzb, a.blockDim**2),
    "csri(c|lu)02(_analysis)?": lambda a: csr("A", a.m, a.nnz) | {"csrSortedValA_valM": a.nnz},
    ".*_numericBoost": lambda a: each("tol boost_val", a.enable_boost),
    "csrcolor": lambda a: csr("A", a.m, a.nnz) | each("coloring reordering", a.m),
    "gtsv2(_nopivot)?": lambda a: each("dl d du", a.m) | {"B": dense(a.m, a.n, a.ldb)},
    "gtsv2StridedBatch": lambda a: each("dl d du x", stacked(a.batchCount, a.batchStride, a.m)),
    "g[tp]svInterleavedBatch": lambda a: each("ds dl d du dw x", dense(a.batchCount, a.m, a.batchCount)),
    "csrgeam2(Nnz)?": lambda a: csr("A", a.m, a.nnzA) | csr("B", a.m, a.nnzB) | csr("C", a.m),
    "nnz": lambda a: {"A": dense(a.m, a.n, a.lda), "nnzPerRowCol": a.m if a.dirA == BY_ROWS else a.n},
    "nnz_compress": lambda a: csr("A", a.m) | {"nnzPerRow": a.m},
    "csr2csr_compress|prune(Dense|Csr)2csr(Nnz)?(ByPercentage)?": lambda a: {
        **csr("A", a.m, a.nnzA),
        **csr("C", a.m),
        "A": dense(a.m, a.n, a.lda),
        "csrRowPtrC": a.m + 1,
        "nnzPerRow": a.m,
    },
    "coo2csr|csr2coo": lambda a: {"cooRowInd": a.nnz, "csrSortedRowPtr": a.m + 1},
    "csr2bsr(Nnz)?": lambda a: csr("A", a.m) | bsr("C", ceil(a.m / a.blockDim)),
    "csr2gebsr(Nnz)?": lambda a: csr("A", a.m) | bsr("C", ceil(a.m / a.rowBlockDim)),
    "bsr2csr": lambda a: bsr("A", a.mb) | csr("C", a.mb * a.blockDim),
    "gebsr2csr": lambda a: bsr("A", a.mb) | csr("C", a.mb * a.rowBlockDim),
    "gebsr2gebsr(Nnz)?": lambda a: {
        **bsr("A", a.mb, a.nnzb, a.rowBlockDimA * a.colBlockDimA),
        **bsr("C", ceil(a.mb * a.rowBlockDimA / a.rowBlockDimC)),
    },
    "gebsr2gebsc": lambda a: {
        **bsr("", a.mb, a.nnzb),
        **each("bsrSortedVal bscVal", a.nnzb * a.rowBlockDim * a.colBlockDim * a.copyValues),
        "bscRowInd": a.nnzb,
        "bscColPtr": a.nb + 1,
    },
    "Csr2cscEx2": lambda a: {
        **each("csrVal cscVal", a.nnz * a.copyValues),
        **each("csrColInd cscRowInd", a.nnz),
        "csrRowPtr": a.m + 1,
        "cscColPtr": a.n + 1,
    },
    "coosortBy.*": lambda a: each("cooRowsA cooColsA P", a.nnz),
    "csrsort": lambda a: stored("csr", "A", a.m, a.nnz) | {"P": a.nnz},
    "cscsort": lambda a: {"cscColPtrA": a.n + 1} | each("cscRowIndA P", a.nnz),
    "csru2csr|csr2csru": lambda a: stored("csr", "", a.m, a.nnz),
    "CreateIdentityPermutation": lambda a: {"p": a.n},
    "Create(Const)?DnVec": lambda a: {"values": a.size},
    "Create(Const)?DnMat": lambda a: {"values": dense(a.rows, a.cols, a.ld, a.order != COLUMN_MAJOR)},
    "Create(Const)?(SpVec|Coo)": lambda a: each("indices values cooRowInd cooColInd cooValues", a.nnz),
    "Create(Const)?Csr": lambda a: {"csrRowOffsets": a.rows + 1} | each("csrColInd csrValues", a.nnz),
    "Create(Const)?Csc": lambda a: {"cscColOffsets": a.cols + 1} | each("cscRowInd cscValues", a.nnz),
    "CreateBsr": lambda a: bsr_descriptor(a, a.rowBlockSize * a.colBlockSize),
    "CreateConstBsr": lambda a: bsr_descriptor(a, a.rowBlockDim * a.colBlockDim),
    "Create(Const)?BlockedEll": lambda a: {
        "ellColInd": a.rows * a.ellCols // a.ellBlockSize**2,
        "ellValue": a.rows * a.ellCols,
    },
    "Create(Const)?SlicedEll": lambda a: (
        {"sellSliceOffsets": ceil(a.rows / a.sliceSize) + 1} | each("sellColInd sellValues", a.sellValuesSize)
    ),
    "SpMMOp_createPlan": lambda a: {
        **each("addOperationNvvmBuffer addOperationLtoirBuffer", a.addOperationBufferSize),
        **each("mulOperationNvvmBuffer mulOperationLtoirBuffer", a.mulOperationBufferSize),
        **each("epilogueNvvmBuffer epilogueLtoirBuffer", a.epilogueBufferSize),
    },
    "SpGEMM.*": lambda a: {f"externalBuffer{number}": a.buffer_sizes[number] for number in range(1, 6)},
    "Axpby|Rot": lambda a: each("alpha beta c_coeff s_coeff", UNTOLD),
    ".*(SetValues|_updateMatrix)": lambda a: each("values newValues", UNTOLD),
    "CsrSetPointers": lambda a: each("csrRowOffsets csrColInd csrValues", UNTOLD),
    "CscSetPointers": lambda a: each("cscColOffsets cscRowInd cscValues", UNTOLD),
    "CooSetPointers": lambda a: each("cooRows cooColumns cooValues", UNTOLD),
    # These have only scalars and a buffer.
    ".*_zeroPivot|Sp(VV|[MS][VM]|GEAM|MMOp|MatConvert)(_[a-z]+)?|SDDMM.*|SparseToDense|DenseToSparse_.*": lambda a: {},
}
