"""Real torch tensors, and another library's, through DLPack's exchange table. tests/gpu has CuPy and JAX."""

import random

import numpy as np
import pytest
from kit import algebra as a

torch = pytest.importorskip("torch")
ml_dtypes = pytest.importorskip("ml_dtypes")
tvm_ffi = pytest.importorskip("tvm_ffi")


def test_no_python_runs_for_a_tensor(monkeypatch):
    x = torch.ones(4)
    assert a.address_of(x) == x.data_ptr()
    for name in ("__dlpack__", "__cuda_array_interface__", "data_ptr"):
        monkeypatch.setattr(torch.Tensor, name, None)
    assert a.dot(4, x, 1, x, 1) == 4


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.bool, torch.cfloat])
def test_every_element_type_is_memory(dtype):
    x = torch.zeros(8, dtype=dtype)[2:]
    assert a.address_of(x) == a.address_of(memory=x) == a.launch((x,)) == a.launch([x]) == x.data_ptr()


def test_narrow_floats_are_told_apart():
    brain = torch.zeros(2, dtype=torch.bfloat16)
    assert a.address_of_brain_floats(brain) == brain.data_ptr()
    for narrow in (brain, torch.zeros(4, dtype=torch.float8_e4m3fn), np.zeros(2, ml_dtypes.bfloat16)):
        with pytest.raises(TypeError, match="but the function takes float32"):
            a.address_of_floats(narrow)


def test_tensors_that_require_gradients():
    x = torch.nn.Parameter(torch.ones(3))
    assert a.dot(x, 1, x * 2, 1) == 6


def test_a_tensor_whose_memory_is_not_its_values():
    z = torch.tensor([1 + 2j, 3 + 4j])
    for lazy, remedy in [
        (z.conj(), "resolve_conj"),
        (z.conj().imag, "resolve_neg"),
        (z[:1].conj().imag, "resolve_neg"),
    ]:
        with pytest.raises(ValueError, match=remedy):
            a.address_of(lazy)
    for empty in (torch.ones(3, device="meta"), torch.ones(3).to_sparse()):
        with pytest.raises((RuntimeError, BufferError, ValueError, TypeError)):
            a.address_of(empty)


def test_another_type_with_an_exchange_table():
    x = np.ones(4, "f4")
    tensor = tvm_ffi.core.DLTensorTestWrapper(tvm_ffi.from_dlpack(x))
    assert hasattr(type(tensor), "__dlpack_c_exchange_api__")
    assert a.address_of_floats(tensor) == x.ctypes.data
    with pytest.raises(ValueError, match="holds 4 items"):
        a.dot(5, tensor, 1, tensor, 1)


def test_the_short_path_agrees_with_the_general_one():
    def outcome(call, base):
        base.zero_()
        try:
            call()
        except (TypeError, ValueError) as error:
            return str(error)
        return base.tolist()

    chance, names, passed = random.Random(1), ["matrices", "rows", "columns", "leading", "count", "stride"], 0
    for _ in range(1000):
        base = torch.zeros(4, 6, dtype=chance.choice([torch.float32] * 4 + [torch.float64]))
        view = chance.choice([base, base.T, base[1:], base[:, :3], base[:, ::2], base[0].expand(2, 6), base[:0]])
        values = [view, *(chance.choice([-1, 0, 1, 1, 2, 3, 6]) for _ in range(5))]
        short = outcome(lambda v=values: a.mark(*v), base)
        assert short == outcome(lambda v=values: a.mark(**dict(zip(names, v, strict=True))), base)
        passed += isinstance(short, list)
    assert 200 < passed < 900
