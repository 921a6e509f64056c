"""Calls of cuSOLVER and cuSPARSE on stand-ins. test_solver_lengths.py runs these with the bindings built."""

import ctypes
import itertools
import json
import os
import re
import types
import weakref
from pathlib import Path

import numpy as np
import pytest
from acme.bindings import cusolverDn, cusparse
from solver_shapes import SOLVER, SPARSE, UNTOLD, items_in, solver_defaults, sparse_defaults
from stand_in import StandIn

pytestmark = pytest.mark.filterwarnings("error")

HANDLE, ADDRESS = 1, 1 << 20
PLAIN, REAL = cusparse.Operation.NON_TRANSPOSE, cusparse.DataType.R_32F
INDEX = cusparse.IndexType.INDEX_32I


def stand_in(library, file_name):
    (path,) = Path(os.environ["STAND_INS"]).glob(file_name)
    return StandIn(path).activate(library)


FAKE_SOLVER, FAKE_SPARSE = stand_in("cusolverDn", "libcusolver.so.*"), stand_in("cusparse", "libcusparse.so.*")
DESCRIBED = {
    each["library"]: each["api"]["functions"]
    for each in json.loads(Path(os.environ["COVERAGE"]).read_text())["libraries"]
}

# They differ within a call, so that a length that names the wrong one comes out wrong.
NUMBERS = {"nrhs": 2, "rank": 3, "k1": 1, "k2": 3, "incx": 1, "batchSize": 6, "batchCount": 6, "size": 14}
NUMBERS |= {"mb": 6, "nb": 9, "kb": 4, "sizeOfMask": 2, "blockDim": 3, "blockSize": 2, "rowBlockDim": 2}
NUMBERS |= {"colBlockDim": 3, "rowBlockDimA": 3, "colBlockDimA": 7, "rowBlockDimC": 4, "colBlockDimC": 2}
NUMBERS |= {"rows": 10, "cols": 12, "brows": 5, "bcols": 7, "rowBlockSize": 2, "colBlockSize": 4}
NUMBERS |= {"ellBlockSize": 2, "ellCols": 6, "sliceSize": 4}
LARGER = """
    ld lda ldb ldc ldh ldt ldu ldv ldx ldz ldvl ldvr ldvt ldda lddb lddx ldUrand ldVrand nnz nnzA nnzB nnzb bnnz
    sellValuesSize lwork Lwork lwork_bytes workspaceInBytes workspaceInBytesOnDevice workspaceInBytesOnHost
    addOperationBufferSize mulOperationBufferSize epilogueBufferSize
"""
NUMBERS |= {name: number for number, name in enumerate(LARGER.split(), 20)}
NUMBERS |= {f"stride{letter}": 300 + index for index, letter in enumerate("ABSUVW")} | {"batchStride": 19}
BUFFER_SIZES = {number: 100 + number for number in range(1, 6)}
TALL, WIDE = {"m": 7, "n": 5, "M": 7, "N": 5, "k": 4}, {"m": 5, "n": 8, "M": 5, "N": 8, "k": 9}
# Each value of the parameters that choose a job.
JOBS = {
    **dict.fromkeys(["side", "storev", "jobz", "jobvl", "jobvr", "econ", "enable_boost", "copyValues", "dirA"], (0, 1)),
    **dict.fromkeys(["transA", "transB", "transXY"], (0, 1)),
    **dict.fromkeys(["jobu", "jobv", "jobvt"], b"ASON"),
    "range": (1001, 1002, 1003),
    "compz": (10, 11, 12),
    "order": (1, 2),
}

POINTEES = {
    "float": "f4",
    "double": "f8",
    "float2": "c8",
    "double2": "c16",
    "half": "f2",
    "__half": "f2",
    "int": "i4",
    "long": "i8",
    "void": "u1",
}
DATA_TYPES = [("f8", cusparse.DataType.R_64F), ("f4", REAL), ("c16", cusparse.DataType.C_64F)]
INDEX_TYPES = [("i4", INDEX), ("i8", cusparse.IndexType.INDEX_64I)]
# For a `void*`: the parameters that may tell its elements.
TOLD_BY = {
    "vl|vu": "dataTypeW",
    "[DE]": "dataTypeDE",
    "tau": "dataTypeTau",
    r"(?:d_)?([A-Z]\w*)": r"dataType\1",
    "alpha|beta|result": "computeType",
    "values|.*Values?|cs[rc]Val": "valueType valType",
    "indices": "idxType",
    "(coo|ell)...Ind": r"\1IdxType",
    "(.*Ind|.*Offsets)": r"\1Type",
}
ON_THE_HOST = "bufferOnHost|h_R_nrmF|vl|vu|.*(Nvvm|Ltoir)Buffer"
SCALARS = "alpha|beta|threshold|result|position|nnzC|nnzTotalDevHostPtr|[cs]_coeff"
ANYWHERE = "fractionToColor|tol|boost_val"
ONLY_PREPARES = ".*(_preprocess|_analysis|Estimation|estimateMemory|SpGEAM_nnz)"


class Device:
    """Describes memory on the device, which no stand-in reads."""

    def __init__(self, shape, dtype="float32", strides=None):
        self.__cuda_array_interface__ = {
            "version": 3,
            "data": (ADDRESS, False),
            "shape": shape if isinstance(shape, tuple) else (shape,),
            "typestr": np.dtype(dtype).str,
            "strides": strides,
        }


@pytest.fixture(autouse=True)
def host_pointer_mode():
    FAKE_SOLVER.reset()
    FAKE_SPARSE.reset()
    set_pointer_mode(cusparse.PointerMode.HOST)


def set_pointer_mode(mode):
    FAKE_SPARSE.returns("cusparseGetPointerMode", mode=int(mode))


def is_array(parameter):
    return parameter["role"] == "pointer" and not re.search("FILE|cusparseSpMat", parameter["type"])


class Call:
    """A right call of one function, whose arrays have just the items that solver_shapes.py says."""

    def __init__(self, module, c_name, function, numbers, first_type):
        self.c_name, self.function = c_name, getattr(module, function["name"])
        self.parameters = {each["c_name"]: each for each in function["parameters"] if each["passed"] != "never"}
        self.arrays = [name for name, each in self.parameters.items() if is_array(each)]
        self.numbers, self.told = dict(numbers), {}
        for kind, choices in [("cudaDataType", DATA_TYPES), ("cusparseIndexType_t", INDEX_TYPES)]:
            names = [name for name, each in self.parameters.items() if each["type"].startswith(kind)]
            for position, name in enumerate(names, first_type):
                dtype, self.numbers[name] = choices[position % len(choices)]
                self.told[name] = np.dtype(dtype)
        table, defaults = (SOLVER, solver_defaults) if module is cusolverDn else (SPARSE, sparse_defaults)
        given = types.SimpleNamespace(**self.numbers, dtypes=self.told, buffer_sizes=BUFFER_SIZES)
        self.shapes = defaults(given) | shapes_function(table, c_name)(given)
        self.right_arguments = dict(self.arguments())

    def __repr__(self):
        return f"{self.c_name}({ {name: self.numbers[name] for name in self.parameters if name in self.numbers} })"

    def dtype(self, name):
        pointee = re.sub(r"\b(const|struct) | ?\*$", "", self.parameters[name]["resolved_type"])
        for pattern, tellers in TOLD_BY.items() if pointee == "void" else []:
            if found := re.fullmatch(pattern, name):
                return next((self.told[each] for each in found.expand(tellers).split() if each in self.told), "u1")
        return "u8" if pointee.endswith("*") else POINTEES[pointee]

    def length(self, name):
        return 1 if self.shapes[name] is UNTOLD else items_in(self.shapes[name])

    def array(self, name, fewer=0, dtype=None, elsewhere=False):
        is_on_host = bool(re.fullmatch(f"{ON_THE_HOST}|{SCALARS}|{ANYWHERE}", name)) != elsewhere
        return (np.zeros if is_on_host else Device)(self.length(name) - fewer, dtype or self.dtype(name))

    def arguments(self):
        for name, parameter in self.parameters.items():
            if name in self.arrays:
                yield name, self.array(name) if self.length(name) else None
            elif re.fullmatch(r"bufferSize\d", name):
                yield name, np.array([BUFFER_SIZES[int(name[-1])]], "u8")
            elif parameter["role"] == "struct":
                yield name, (0, 0)
            else:
                yield name, self.numbers.get(name, HANDLE) if parameter["role"] == "value" else None

    def run(self, **changes):
        self.function(*(self.right_arguments | changes).values())

    def refuses(self, name, value):
        try:
            self.run(**{name: value})
        except (TypeError, ValueError) as error:
            return f"argument '{self.parameters[name]['name']}'" in str(error)
        return False

    def sized_arrays(self):
        return [name for name in self.arrays if self.shapes[name] is not UNTOLD and self.length(name)]


def shapes_function(table, c_name):
    name = re.sub("^(cusolverDn|cusparse)", "", c_name)
    # With one type letter, with two, with none, and as CUDA 12's generic routines are spelt.
    spellings = [name[1:], name[2:], name, name[0].lower() + name[1:]]
    found = [shapes for pattern, shapes in table.items() if any(re.fullmatch(pattern, each) for each in spellings)]
    assert found, f"solver_shapes.py lacks {c_name}"
    return found[0]


def functions_with_arrays():
    for module, library in [(cusolverDn, "cusolverDn"), (cusparse, "cusparse")]:
        for c_name, function in DESCRIBED[library].items():
            if any(map(is_array, function["parameters"])):
                yield module, c_name, function


def calls(sizes=(TALL, WIDE), only=None):
    for module, c_name, function in functions_with_arrays():
        if "_bufferSize" not in c_name and only in (None, c_name):
            jobs = [each["c_name"] for each in function["parameters"] if each["c_name"] in JOBS]
            for (first_type, size), choice in itertools.product(
                enumerate(sizes), itertools.product(*map(JOBS.get, jobs))
            ):
                numbers = NUMBERS | size | dict.fromkeys(JOBS, 0) | dict(zip(jobs, choice, strict=True))
                yield Call(module, c_name, function, numbers, first_type)


def test_each_array_needs_just_the_items_of_its_shape():
    routines = set()
    for call in calls():
        call.run()
        assert [name for name in call.sized_arrays() if not call.refuses(name, call.array(name, fewer=1))] == [], call
        routines.add(call.c_name)
    assert len(routines) > 400


def test_each_array_has_its_place():
    for call in calls([TALL]):
        for name in filter(call.length, call.arrays):
            is_free = re.fullmatch(ANYWHERE, name) or (
                re.fullmatch(SCALARS, name) and re.fullmatch(ONLY_PREPARES, call.c_name)
            )
            assert call.refuses(name, call.array(name, elsewhere=True)) == (not is_free), (call, name)


def test_each_array_has_its_elements():
    for call in calls([TALL]):
        for name in call.sized_arrays():
            size = np.dtype(call.dtype(name)).itemsize
            if size > 1:
                # Far more than enough memory, so that only the element can be at fault.
                wrong = call.array(name, fewer=-10000, dtype="i4" if size == 2 else "i2")
                assert call.refuses(name, wrong), (call, name)


def test_a_size_query_takes_no_arrays_at_all():
    queries = [each for each in functions_with_arrays() if "_bufferSize" in each[1]]
    assert len(queries) > 200
    for module, c_name, function in queries:
        passed = [each for each in function["parameters"] if each["passed"] != "never"]
        getattr(module, function["name"])(*(5 if each["role"] == "value" else None for each in passed))
        assert (FAKE_SOLVER if module is cusolverDn else FAKE_SPARSE).calls[-1].name == c_name


@pytest.mark.parametrize(
    ("c_name", "names"),
    [
        ("cusolverDnSgetrf", "devIpiv devInfo"),
        ("cusolverDnZgetrs", "devIpiv"),
        ("cusolverDnXgetrf", "ipiv"),
        ("cusolverDnDgesvd", "rwork"),
        ("cusolverDnSgesvdaStridedBatched", "h_R_nrmF"),
        ("cusparseCreateCsr", "csrRowOffsets csrColInd csrValues"),
        ("cusparseCreateConstBsr", "bsrRowOffsets bsrColInd bsrValues"),
        ("cusparseCreateDnMat", "values"),
        ("cusparseCsr2cscEx2", "csrRowPtr"),
        ("cusparseDcsrilu02_analysis", "csrSortedValA"),
        ("cusparseScsrcolor", "reordering"),
        ("cusparseXcsrgeam2Nnz", "nnzTotalDevHostPtr"),
        ("cusparseSpSV_analysis", "alpha"),
    ],
)
def test_optional_arrays_arrive_as_null(c_name, names):
    next(calls([TALL], only=c_name)).run(**dict.fromkeys(names.split()))
    arrived = (FAKE_SOLVER if "solver" in c_name else FAKE_SPARSE).calls[-1].arguments
    assert {arrived[name] for name in names.split()} == {0}


def test_a_block_of_a_larger_matrix_passes_with_that_matrixs_leading_dimension():
    block, rest = Device((4, 3), strides=(4, 32)), (ADDRESS, Device(3, "i4"), Device(1, "i4"))
    cusolverDn.sgetrf(HANDLE, 4, 3, block, 8, *rest)
    with pytest.raises(ValueError, match="not contiguous"):
        cusolverDn.sgetrf(HANDLE, 4, 3, block, 4, *rest)


def test_handles_and_counts_are_still_returned():
    FAKE_SOLVER.returns("cusolverDnCreateSyevjInfo", info=7)
    FAKE_SOLVER.returns("cusolverDnCreateGesvdjInfo", info=8)
    FAKE_SOLVER.returns("cusolverDnSsyevdx", meig=2)
    assert (cusolverDn.create_syevj_info(), cusolverDn.create_gesvdj_info()) == (7, 8)
    arrays = Device(3), Device(9), 9, Device(1, "i4")
    assert cusolverDn.ssyevdx(HANDLE, 0, 1002, 0, 3, Device(9), 3, 0.0, 0.0, 1, 2, *arrays) == 2


def multiply(alpha, compute_type=REAL):
    cusparse.sp_mv(HANDLE, PLAIN, alpha, HANDLE, HANDLE, alpha, HANDLE, compute_type, 0, None)


@pytest.mark.parametrize(("dtype", "compute_type"), [*DATA_TYPES, ("f2", cusparse.DataType.R_16F)])
def test_a_number_arrives_in_the_compute_type(dtype, compute_type):
    expected, seen = np.array(2.5, dtype).tobytes(), []
    FAKE_SPARSE.on("cusparseSpMV", lambda call: seen.append(call.read_bytes("alpha", len(expected))))
    multiply(2.5, compute_type)
    assert seen == [expected]


def test_device_pointer_mode_takes_only_device_scalars():
    set_pointer_mode(cusparse.PointerMode.DEVICE)
    multiply(Device(1))
    cusparse.xcsrilu02_zero_pivot(HANDLE, HANDLE, Device(1, "i4"))
    for alpha in (2.5, np.ones(1, "f4")):
        with pytest.raises(TypeError, match="pointer mode"):
            multiply(alpha)
    with pytest.raises(TypeError, match="pointer mode"):
        cusparse.xcsrilu02_zero_pivot(HANDLE, HANDLE)


def test_scalar_results_may_be_left_out():
    FAKE_SPARSE.returns("cusparseXcsrilu02_zeroPivot", position=-1)
    FAKE_SPARSE.returns("cusparseSnnz", nnzTotalDevHostPtr=4)
    FAKE_SPARSE.returns("cusparseSpVV", result=np.float32(1.5).tobytes())
    assert cusparse.xcsrilu02_zero_pivot(HANDLE, HANDLE) == cusparse.xcsrilu02_zero_pivot(HANDLE, HANDLE, None) == -1
    assert cusparse.snnz(HANDLE, 0, 2, 3, HANDLE, Device(6), 2, Device(2, "i4")) == 4
    assert cusparse.sp_vv(HANDLE, PLAIN, HANDLE, HANDLE, REAL, None) == 1.5


def test_a_descriptor_keeps_its_array_until_it_is_destroyed():
    FAKE_SPARSE.returns("cusparseCreateDnVec", dnVecDescr=77)
    values = Device(3)
    watched, descriptor = weakref.ref(values), cusparse.create_dn_vec(3, values, REAL)
    del values
    assert watched()
    cusparse.destroy_dn_vec(descriptor)
    assert not watched()


@pytest.mark.parametrize(("step", "number"), [("workEstimation", 1), ("compute", 2)])
def test_spgemm_writes_a_size_and_then_reads_it(step, number):
    read = []

    def library(call):
        if call.arguments[f"externalBuffer{number}"]:
            read.extend(call.read(f"bufferSize{number}"))
        else:
            call.write(f"bufferSize{number}", 640)

    FAKE_SPARSE.on(f"cusparseSpGEMM_{step}", library)
    function = getattr(cusparse, DESCRIBED["cusparse"][f"cusparseSpGEMM_{step}"]["name"])
    problem = HANDLE, PLAIN, PLAIN, 1.0, HANDLE, HANDLE, 0.0, HANDLE, REAL, 0, HANDLE
    assert function(*problem, None) == function(*problem, 0) == 640
    assert function(*problem, Device(640, "u1")) == 640

    size = ctypes.c_size_t()
    assert function(*problem, size, None) is None
    assert function(*problem, size, Device(640, "u1")) is None
    assert function(*problem, ctypes.addressof(size), ADDRESS) is None
    assert read == [640] * 3
    with pytest.raises(ValueError, match="639 bytes"):
        function(*problem, size, Device(639, "u1"))
