"""Sample calls of the cuBLAS routines of levels 1 to 3, for the tests with and without a GPU.

A call is made up from the function's name and its parameters' names, never from the recipe. How many items it needs
of each array is found by experiment on the reference.
"""

import bisect
import inspect
import itertools
import re

import blas_reference
import numpy as np

ROUTINES = """amax amin asum axpy copy dot dotc dotu nrm2 rot rotm scal swap
gemv gbmv trmv tbmv tpmv trsv tbsv tpsv symv hemv sbmv hbmv spmv hpmv ger geru gerc syr her spr hpr syr2 her2 spr2 hpr2
gemm syrk herk syr2k her2k syrkx herkx symm hemm trsm trmm geam dgmm tpttr trttp"""
NAME = re.compile(
    rf"i?(?P<precision>[sdczh]?|sc|dz|cs|zd|hsh|hss|tst|tss)(?P<routine>{'|'.join(ROUTINES.split())})"
    r"(3m)?(?P<batch>stridedbatched|batched)?(ex)?(?P<wide>64)?"
)

# The types of the inputs, of the output, and of the factors. An Ex routine that names none gets float32.
PRECISIONS = {
    "": ("float32",) * 3,
    "s": ("float32",) * 3,
    "d": ("float64",) * 3,
    "c": ("complex64",) * 3,
    "z": ("complex128",) * 3,
    "h": ("float16",) * 3,
    "sc": ("complex64", "complex64", "float32"),
    "cs": ("complex64", "complex64", "float32"),
    "dz": ("complex128", "complex128", "float64"),
    "zd": ("complex128", "complex128", "float64"),
    "hsh": ("float16", "float16", "float32"),
    "hss": ("float16", "float32", "float32"),
    "tst": ("bfloat16", "bfloat16", "float32"),
    "tss": ("bfloat16", "float32", "float32"),
}
REAL_PART = {"complex64": "float32", "complex128": "float64"}
REAL_FACTORS = {"her": "alpha", "hpr": "alpha", "herk": "alpha beta", "her2k": "beta", "herkx": "beta", "rot": "c"}
DATA_TYPES = {"float32": 0, "float64": 1, "float16": 2, "complex64": 4, "complex128": 5}
CONJUGATE_TRANSPOSE = 2
COMPUTE_32F = 68
DEFAULT_ALGORITHM = -1

# No two numbers are equal, so that a recipe which mixes two up gets another length.
SHAPES = [{"m": 7, "n": 4, "k": 3}, {"m": 3, "n": 8, "k": 5}]
LAYOUT = {"kl": 1, "ku": 2, "lda": 11, "ldb": 12, "ldc": 13, "incx": 2, "incy": -3}
BATCH = {"batchcount": 2, "stridea": 101, "strideb": 110, "stridec": 120, "stridex": 30, "stridey": 40}
SWITCHES = ("trans", "transa", "transb", "uplo", "side", "mode")
FACTORS = {"alpha": 1.5, "beta": 0.25, "c": 0.75, "s": 0.5}
# More items than any call touches.
PLENTY = 256

_lengths = {}


def squashed(name):
    return name.replace("_", "").lower()


def routines_of(cublas):
    """The names of the module's functions that have sample calls."""
    return [name for name in cublas.__all__ if name.islower() and NAME.fullmatch(squashed(name))]


def calls_of(cublas, name):
    """A tall and a wide call for each setting of the routine's switches."""
    function = getattr(cublas, name)
    switches = [each for each in inspect.signature(function).parameters if each in SWITCHES]
    for shape, setting in itertools.product(SHAPES, itertools.product((0, 1), repeat=len(switches))):
        yield Call(function, shape | dict(zip(switches, setting, strict=True)))


def encode(values, type_name):
    """NumPy has no bfloat16, so that is given as bytes."""
    if type_name == "bfloat16":
        return (values.astype("float32").view("uint32") >> 16).astype("uint16").view("uint8")
    return (values if type_name.startswith("complex") else values.real).astype(type_name)


def decode(array, type_name):
    return (array.view("uint16").astype("uint32") << 16).view("float32") if type_name == "bfloat16" else array


class Call:
    """Parameters go by their squashed names, and a table of addresses such as `aarray` by its matrices' name, `a`."""

    def __init__(self, function, numbers):
        self.function = function
        parts = NAME.fullmatch(squashed(function.__name__))
        self.routine, self.has_tables = parts["routine"], parts["batch"] == "batched"
        self.keywords = {squashed(each).removesuffix("array"): each for each in inspect.signature(function).parameters}
        inputs, output, factors = PRECISIONS[parts["precision"]]
        self.is_complex = inputs in REAL_PART

        self.factors = [name for name in self.keywords if name in ("alpha", "beta")]
        self.factors += ["c", "s"] if self.routine == "rot" else []
        self.types = {name: inputs for name in self.keywords if name in ("a", "ap", "b", "x", "param")}
        self.types |= {name: output for name in self.keywords if name in ("c", "y")}
        self.types |= dict.fromkeys(self.factors, factors)
        for name in REAL_FACTORS.get(self.routine, "").split():
            self.types[name] = REAL_PART.get(factors, factors)
        if "result" in self.keywords:
            is_index = self.routine in ("amax", "amin")
            self.types["result"] = ("int64" if parts["wide"] else "int32") if is_index else factors
        self.operands = [name for name in self.types if name not in (*self.factors, "param", "result")]

        known = numbers | LAYOUT | BATCH | {"diag": 0}
        self.numbers = {name: known[name] for name in self.keywords if name in known}
        if self.routine == "gemv" and parts["batch"]:
            # A negative step has a meaning in BLAS, which has no batches.
            self.numbers["incy"] = abs(self.numbers["incy"])
        if self.routine == "gbmv":
            # The band may not reach the last items of x. Backwards, its first item shows how long it is.
            self.numbers["incx"] = -self.numbers["incx"]
        if self.routine in ("herk", "her2k", "herkx") and self.numbers["trans"]:
            self.numbers["trans"] = CONJUGATE_TRANSPOSE
        if self.has_tables:
            self.numbers |= {f"stride{name}": BATCH[f"stride{name}"] for name in self.operands}

    def __repr__(self):
        return f"{self.function.__name__} {self.numbers}"

    def values(self):
        """Plenty of items for each pointer, the same each time, in the reference's precision."""
        random = np.random.default_rng(0)
        values = {}
        for name, type_name in self.types.items():
            real, imaginary = random.uniform(0.5, 1, (2, PLENTY))
            if name in self.factors:
                real, imaginary = np.array([FACTORS[name]]), np.array([0.5])
            if name == "param":
                # The flag that makes rotm use all four items after it.
                real[0] = -1
            values[name] = real + 1j * imaginary * (type_name in REAL_PART) if self.is_complex else real
        return values

    def expected(self, values):
        """The same arrays after the reference has run."""
        after = {name: array.copy() for name, array in values.items()}
        known = self.numbers | after
        in_order = {name: known[name] for name in self.keywords if name in known}
        blas_reference.compute(self.routine, self.is_complex, in_order | known)
        return after

    def lengths(self):
        """Map each pointer to the number of items up to the last one that the reference reads or writes."""
        key = (self.routine, *self.numbers.items())
        if key not in _lengths:
            _lengths[key] = {name: self._measure(name) for name in self.types if name not in (*self.factors, "result")}
        return dict.fromkeys(self.types, 1) | _lengths[key]

    def _measure(self, name):
        values = self.values()
        usual = self.expected(values)

        def is_enough(length):
            # A huge and a tiny filler, so that a search for the largest or the smallest item notices too.
            for filler in (1e6, 1e-6):
                changed = values[name].copy()
                changed[length:] = filler
                wanted = usual | {name: np.concatenate([usual[name][:length], changed[length:]])}
                after = self.expected(values | {name: changed})
                if not all(np.array_equal(after[each], wanted[each]) for each in after):
                    return False
            return True

        return bisect.bisect_left(range(PLENTY), True, key=is_enough)

    def table(self, name, address):
        """The addresses of the batch's members, for an operand that starts at this address."""
        step = self.numbers[f"stride{name}"] * encode(np.zeros(1), self.types[name]).nbytes
        return address + step * np.arange(self.numbers["batchcount"], dtype="int64")

    def run(self, handle, pointers):
        """Call the function. A pointer that is not given is left out."""
        given = {"handle": handle, "computetype": COMPUTE_32F, "algo": DEFAULT_ALGORITHM} | self.numbers | pointers
        for name in self.keywords:
            if name.endswith("type") and name not in given:
                owner = {"cstype": "c", "executiontype": "x"}.get(name, name.removesuffix("type"))
                given[name] = DATA_TYPES[self.types[owner]]
        return self.function(**{keyword: given[name] for name, keyword in self.keywords.items() if name in given})
