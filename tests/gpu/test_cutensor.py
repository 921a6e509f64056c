"""cuTENSOR contracts, reduces and permutes tensors, against NumPy."""

import numpy as np
import pytest

EXTENTS = {"i": 6, "j": 5, "k": 8, "l": 3}
ONE, TWO, ZERO = np.ones(1), np.full(1, 2.0), np.zeros(1)


class Planner:
    """Makes the operands and the plans of one handle, for tensors of doubles."""

    def __init__(self, cutensor, cupy):
        self.cutensor, self.cupy, self.handle = cutensor, cupy, cutensor.create()
        self.plain, self.compute = cutensor.Operator.OP_IDENTITY, cutensor.COMPUTE_DESC_64F
        self.random = np.random.default_rng(0)

    def tensor(self, modes):
        """Return a random array, and the descriptor and modes that stand for it in an operation."""
        array = self.cupy.asarray(self.random.random([EXTENTS[mode] for mode in modes]))
        strides = [stride // array.itemsize for stride in array.strides]
        descriptor = self.cutensor.create_tensor_descriptor(self.handle, array.shape, strides, self.cutensor.R_64F, 256)
        return array, (descriptor, [ord(mode) for mode in modes])

    def plan(self, operation):
        """Return a plan and the workspace that it needs."""
        cutensor, handle = self.cutensor, self.handle
        preference = cutensor.create_plan_preference(handle, cutensor.Algo.DEFAULT, cutensor.JitMode.NONE)
        limit = cutensor.estimate_workspace_size(
            handle, operation, preference, cutensor.WorksizePreference.WORKSPACE_DEFAULT
        )
        plan = cutensor.create_plan(handle, operation, preference, limit)
        size = cutensor.plan_get_attribute(handle, plan, cutensor.PlanAttribute.REQUIRED_WORKSPACE)
        return plan, self.cupy.empty(size, "u1")


@pytest.fixture
def planner(cuda, cupy):
    planner = Planner(cuda.cutensor, cupy)
    yield planner
    cuda.cutensor.destroy(planner.handle)


def test_a_contraction(cuda, planner):
    cutensor, handle, plain = cuda.cutensor, planner.handle, planner.plain
    (a, of_a), (b, of_b), (c, of_c) = map(planner.tensor, ["ikl", "lkj", "ji"])
    operation = cutensor.create_contraction(handle, *of_a, plain, *of_b, plain, *of_c, plain, *of_c, planner.compute)
    attribute = cutensor.OperationDescriptorAttribute
    assert cutensor.operation_descriptor_get_attribute(handle, operation, attribute.SCALAR_TYPE) == cutensor.R_64F
    assert cutensor.operation_descriptor_get_attribute(handle, operation, attribute.FLOPS) == 2 * 6 * 5 * 8 * 3
    expected = 2 * np.einsum("ikl,lkj->ji", a.get(), b.get()) + c.get()
    plan, workspace = planner.plan(operation)
    cutensor.contract(handle, plan, TWO, a, b, ONE, c, c, workspace, workspace.size, None)
    np.testing.assert_allclose(c.get(), expected)
    with pytest.raises(ValueError, match="257"):
        cutensor.contract(handle, plan, TWO, a, b, ONE, c, c, planner.cupy.empty(256, "u1"), 257, None)
    with pytest.raises(TypeError, match="host"):
        cutensor.contract(handle, plan, a, a, b, ONE, c, c, workspace, workspace.size, None)


def test_a_contraction_of_three_tensors(cuda, planner):
    cutensor, handle, plain = cuda.cutensor, planner.handle, planner.plain
    (a, of_a), (b, of_b), (c, of_c), (d, of_d) = map(planner.tensor, ["ij", "jk", "kl", "il"])
    inputs = *of_a, plain, *of_b, plain, *of_c, plain, *of_d, plain
    plan, workspace = planner.plan(cutensor.create_contraction_trinary(handle, *inputs, *of_d, planner.compute))
    cutensor.contract_trinary(handle, plan, ONE, a, b, c, ZERO, d, d, workspace, workspace.size, None)
    np.testing.assert_allclose(d.get(), a.get() @ b.get() @ c.get())


def test_a_reduction_to_a_tensor_with_no_modes(cuda, planner):
    cutensor, handle, plain = cuda.cutensor, planner.handle, planner.plain
    (a, of_a), total = planner.tensor("ijk"), planner.cupy.zeros(1)
    of_total = cutensor.create_tensor_descriptor(handle, 0, None, None, cutensor.R_64F, 256), None
    add = cutensor.Operator.OP_ADD
    operation = cutensor.create_reduction(handle, *of_a, plain, *of_total, plain, *of_total, add, planner.compute)
    plan, workspace = planner.plan(operation)
    cutensor.reduce(handle, plan, ONE, a, ZERO, total, total, workspace, workspace.size, None)
    np.testing.assert_allclose(total.get(), a.get().sum())


def test_an_elementwise_operation(cuda, planner):
    cutensor, handle, operator = cuda.cutensor, planner.handle, cuda.cutensor.Operator
    (a, of_a), (c, of_c) = map(planner.tensor, ["ij", "ji"])
    operation = cutensor.create_elementwise_binary(
        handle, *of_a, operator.OP_SQRT, *of_c, planner.plain, *of_c, operator.OP_MAX, planner.compute
    )
    expected = np.maximum(np.sqrt(a.get().T), 2 * c.get())
    cutensor.elementwise_binary_execute(handle, planner.plan(operation)[0], ONE, a, TWO, c, c, None)
    np.testing.assert_allclose(c.get(), expected)


def test_a_permutation_is_padded_through_lists(cuda, cupy, planner):
    cutensor, handle, attribute = cuda.cutensor, planner.handle, cuda.cutensor.OperationDescriptorAttribute
    (a, of_a), b = planner.tensor("ij"), cupy.zeros((7, 8), order="F")
    of_b = cutensor.create_tensor_descriptor(handle, [6, 5], [1, 7], cutensor.R_64F, 256), of_a[1]
    operation = cutensor.create_permutation(handle, *of_a, planner.plain, *of_b, planner.compute)
    cutensor.operation_descriptor_set_attribute(handle, operation, attribute.PADDING_LEFT, [1, 2])
    cutensor.operation_descriptor_set_attribute(handle, operation, attribute.PADDING_RIGHT, [0, 1])
    cutensor.operation_descriptor_set_attribute(handle, operation, attribute.PADDING_VALUE, TWO, TWO.nbytes)
    cutensor.permute(handle, planner.plan(operation)[0], ONE, a, b, None)
    np.testing.assert_array_equal(b.get(), np.pad(a.get(), [(1, 0), (2, 1)], constant_values=2))


def test_block_diagonal_matrices_are_multiplied_from_lists_of_blocks(cuda, cupy, planner):
    cutensor, handle, plain = cuda.cutensor, planner.handle, planner.plain
    a, b, c = ([cupy.asarray(planner.random.random((n, n)), order="F") for n in [4, 6]] for _ in range(3))
    blocks = cutensor.create_block_sparse_tensor_descriptor(
        handle, 2, 2, [2, 2], [4, 6, 4, 6], [0, 0, 1, 1], None, cutensor.R_64F
    )
    inputs = blocks, [0, 1], plain, blocks, [1, 2], plain, blocks, [0, 2], plain
    operation = cutensor.create_block_sparse_contraction(handle, *inputs, blocks, [0, 2], planner.compute)
    plan, workspace = planner.plan(operation)
    cutensor.block_sparse_contract(handle, plan, ONE, a, b, ZERO, c, c, workspace, workspace.size, None)
    for left, right, product in zip(a, b, c, strict=True):
        np.testing.assert_allclose(product.get(), left.get() @ right.get())
    with pytest.raises(ValueError, match="length needed is 4"):
        cutensor.create_block_sparse_tensor_descriptor(handle, 2, 2, [2, 2], [4] * 4, [0, 0], None, cutensor.R_64F)


def test_preferences_and_the_plan_cache(cuda, planner, tmp_path):
    cutensor, handle, rank = cuda.cutensor, planner.handle, cuda.cutensor.PlanPreferenceAttribute.KERNEL_RANK
    preference = cutensor.create_plan_preference(handle, cutensor.Algo.GETT, cutensor.JitMode.NONE)
    cutensor.plan_preference_set_attribute(handle, preference, rank, 3)
    assert cutensor.plan_preference_get_attribute(handle, preference, rank) == 3
    cutensor.handle_write_plan_cache_to_file(handle, tmp_path / "plans")
    assert cutensor.handle_read_plan_cache_from_file(handle, tmp_path / "plans") >= 0


def test_wrong_extents_are_refused(cuda, planner):
    cutensor = cuda.cutensor
    with pytest.raises(ValueError, match="num_modes is 3"):
        cutensor.create_tensor_descriptor(planner.handle, 3, [4, 4], None, cutensor.R_64F, 256)
    with pytest.raises(cutensor.cuTENSORError, match=r"INVALID_VALUE|NOT_SUPPORTED"):
        cutensor.create_tensor_descriptor(planner.handle, 1, [-4], None, cutensor.R_64F, 256)
