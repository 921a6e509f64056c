"""The lengths, places and elements that the recipes of cuBLAS, cuBLASLt, cuFFT and cuRAND state."""

import re
from pathlib import Path

import pytest
from blas_calls import NAME, squashed
from provisions import TOOLKITS

# Functions with no sample call. blas_on_stand_ins.py has a test for each of these families.
TESTED_APART = (
    r"cublas(.?[rR]otm?g|[GS]et(Vector|Matrix)|.(getr[fis]|matinv|geqrf|gels)Batched|.*Grouped|Uint8gemmBias).*"
)
SETTINGS = r"cublas(Create|Destroy|Logger|Xerbla|MigrateComputeType|[GS]et(?!Vector|Matrix)).*"


@pytest.mark.parametrize("name", TOOLKITS)
def test_every_pointer_of_a_cublas_routine_has_a_length_and_a_place(catalogue, name):
    (library,) = (each for each in catalogue(name).json("coverage")["libraries"] if each["library"] == "cublas")
    routines = {
        c_name: each for c_name, each in library["api"]["functions"].items() if not re.fullmatch(SETTINGS, c_name)
    }
    assert len(routines) > 480
    without_length, without_place = set(), set()
    for c_name, function in routines.items():
        assert NAME.fullmatch(squashed(function["name"])) or re.fullmatch(TESTED_APART, c_name), c_name
        for parameter in function["parameters"]:
            if parameter["role"] == "pointer" and not parameter["length_expression"]:
                without_length.add((c_name, parameter["c_name"]))
            if parameter["role"] == "pointer" and not parameter["place"]:
                without_place.add((c_name, parameter["c_name"]))
    grouped = [c_name for c_name in routines if "Grouped" in c_name]
    # These tables are as long as the sum of another array, which no length can say.
    assert without_length == {(c_name, f"{table}array") for c_name in grouped for table in "ABC"}
    assert without_place == set()


@pytest.mark.parametrize("name", ["12.9", "newest"])
def test_calls_on_stand_ins(catalogue, name):
    project = catalogue(name)
    project.run("stub", "cublas", "cublasLt", "cufft", "curand", "-o", "stand-ins")
    project.env["STAND_INS"] = str(project.root / "stand-ins")
    suite = Path(__file__).with_name("blas_on_stand_ins.py")
    assert " passed" in project.run("run", "--", "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", suite).stdout
