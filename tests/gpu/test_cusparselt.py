"""cuSPARSELt prunes, compresses and multiplies matrices, which torch multiplies as dense ones."""

import gc

import numpy as np
import pytest

M, N, K = 64, 96, 128


@pytest.fixture
def handle(cuda):
    handle = cuda.cusparseLt.init()
    yield handle
    cuda.cusparseLt.destroy(handle)


def describe(lt, handle, value_type, compute_type):
    """Describe A @ B.T with a sparse A. Only the bindings keep the matrices' descriptors."""
    by_rows, half = lt.Order.ROW, lt.Sparsity.SPARSITY_50_PERCENT
    a = lt.structured_descriptor_init(handle, M, K, K, 16, value_type, by_rows, half)
    b = lt.dense_descriptor_init(handle, N, K, K, 16, value_type, by_rows)
    c = lt.dense_descriptor_init(handle, M, N, N, 16, value_type, by_rows)
    return lt.matmul_descriptor_init(
        handle, lt.Operation.NON_TRANSPOSE, lt.Operation.TRANSPOSE, a, b, c, c, compute_type
    )


def prepare(lt, torch, handle, product, a):
    """Prune `a` in place, and return a plan, the compressed matrix and a workspace."""
    plan = lt.matmul_plan_init(handle, product, lt.matmul_alg_selection_init(handle, product, lt.MatmulAlg.DEFAULT))
    gc.collect()
    lt.sp_mma_prune(handle, product, a, a, lt.PruneAlg.SPMMA_STRIP, None)
    sizes = *lt.sp_mma_compressed_size(handle, plan), lt.matmul_get_workspace(handle, plan)
    compressed, scratch, workspace = (torch.empty(size, dtype=torch.uint8, device="cuda") for size in sizes)
    lt.sp_mma_compress(handle, plan, a, compressed, scratch, None)
    return plan, compressed, workspace


def matrices(torch, dtype):
    """Small whole numbers, whose products are exact in every type."""
    return (torch.randint(-1, 2, shape, device="cuda").to(dtype) for shape in [(M, K), (N, K), (M, N)])


@pytest.mark.parametrize(
    ("dtype", "value_type", "compute_type"),
    [("float16", "R_16F", "COMPUTE_32F"), ("bfloat16", "R_16BF", "COMPUTE_32F"), ("int8", "R_8I", "COMPUTE_32I")],
)
def test_a_pruned_matrix_is_multiplied_with_python_numbers(cuda, torch, handle, dtype, value_type, compute_type):
    lt, (a, b, c) = cuda.cusparseLt, matrices(torch, getattr(torch, dtype))
    product = describe(lt, handle, lt.DataType[value_type], lt.ComputeType[compute_type])
    plan, compressed, workspace = prepare(lt, torch, handle, product, a)
    assert (a.view(-1, 4) != 0).sum(1).max() == 2
    d, expected = torch.empty_like(c), 2 * a.float() @ b.float().T + 3 * c.float()
    lt.matmul(handle, plan, 2.0, compressed, b, 3.0, c, d, workspace, None, 0)
    assert torch.equal(d.float(), expected)
    d.zero_()
    lt.matmul(handle, plan, 2.0, compressed, b, 3.0, c, d, workspace, [torch.cuda.current_stream().cuda_stream])
    assert torch.equal(d.float(), expected)
    lt.matmul_plan_destroy(plan)


def test_attributes_give_a_bias_and_a_bound(cuda, torch, handle):
    lt, (a, b, c) = cuda.cusparseLt, matrices(torch, torch.float16)
    attribute, product = lt.MatmulDescAttribute, describe(lt, handle, lt.DataType.R_16F, lt.ComputeType.COMPUTE_32F)
    bias = torch.arange(M, device="cuda").half()
    lt.matmul_desc_set_attribute(handle, product, attribute.BIAS_POINTER, bias)
    lt.matmul_desc_set_attribute(handle, product, attribute.ACTIVATION_RELU, 1)
    lt.matmul_desc_set_attribute(handle, product, attribute.ACTIVATION_RELU_UPPERBOUND, 40.5)
    assert lt.matmul_desc_get_attribute(handle, product, attribute.BIAS_POINTER) == bias.data_ptr()
    assert lt.matmul_desc_get_attribute(handle, product, attribute.ACTIVATION_RELU_UPPERBOUND) == 40.5
    plan, compressed, workspace = prepare(lt, torch, handle, product, a)
    lt.matmul(handle, plan, 1.0, compressed, b, 0.0, c, c, workspace, None, 0)
    assert torch.equal(c.float(), (a @ b.T + bias[:, None]).float().clamp(0, 40.5))
    lt.matmul_plan_destroy(plan)


def test_a_device_vector_scales_each_row(cuda, torch, handle):
    lt, (a, b, c) = cuda.cusparseLt, matrices(torch, torch.int8)
    product = describe(lt, handle, lt.DataType.R_8I, lt.ComputeType.COMPUTE_32I)
    lt.matmul_desc_set_attribute(handle, product, lt.MatmulDescAttribute.ALPHA_VECTOR_SCALING, 1)
    plan, compressed, workspace = prepare(lt, torch, handle, product, a)
    scales = torch.arange(M, device="cuda") % 3.0
    lt.matmul(handle, plan, scales, compressed, b, 0.0, c, c, workspace, None, 0)
    assert torch.equal(c.float(), scales[:, None] * (a.float() @ b.float().T))
    lt.matmul_plan_destroy(plan)


def test_the_check_of_the_pattern_writes_to_the_device(cuda, torch, handle):
    lt, a = cuda.cusparseLt, torch.ones(M, K, device="cuda").half()
    product = describe(lt, handle, lt.DataType.R_16F, lt.ComputeType.COMPUTE_32F)
    is_too_dense = torch.zeros(1, dtype=torch.int32, device="cuda")
    lt.sp_mma_prune_check(handle, product, a, is_too_dense, None)
    assert is_too_dense.item() == 1
    lt.sp_mma_prune(handle, product, a, a, lt.PruneAlg.SPMMA_TILE, None)
    lt.sp_mma_prune_check(handle, product, a, is_too_dense.zero_(), None)
    assert is_too_dense.item() == 0
    with pytest.raises(ValueError, match="length needed is 1"):
        lt.sp_mma_prune_check(handle, product, a, is_too_dense[:0], None)


def test_wrong_arguments_are_refused(cuda, torch, handle):
    lt, (a, b, c) = cuda.cusparseLt, matrices(torch, torch.float16)
    product = describe(lt, handle, lt.DataType.R_16F, lt.ComputeType.COMPUTE_32F)
    plan, compressed, workspace = prepare(lt, torch, handle, product, a)
    with pytest.raises(TypeError, match="float64"):
        lt.matmul(handle, plan, np.ones(1), compressed, b, 0.0, c, c, workspace, None, 0)
    with pytest.raises(ValueError, match="num_streams is 2"):
        lt.matmul(handle, plan, 1.0, compressed, b, 0.0, c, c, workspace, [0], 2)
    with pytest.raises(lt.cuSPARSELtError, match="INVALID_VALUE"):
        lt.dense_descriptor_init(handle, -1, K, K, 16, lt.DataType.R_16F, lt.Order.ROW)
    lt.matmul_plan_destroy(plan)
