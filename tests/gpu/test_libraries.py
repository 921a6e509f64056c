"""Each library against NumPy or torch, with torch and CuPy arrays passed as they are."""

import numpy as np
import pytest

ONE, ZERO = np.ones(1, "f4"), np.zeros(1, "f4")


def test_nvrtc_to_launch(cuda, torch, cupy):
    source = """
    struct Pair { float scale; int offset; };
    extern "C" __global__ void combine(float* out, const float* in, double factor, Pair pair) {
      out[threadIdx.x] = in[threadIdx.x] * factor * pair.scale + pair.offset;
    }"""
    program = cuda.nvrtc.create_program(source, None, 0, None, None)
    cuda.nvrtc.compile_program(program, 1, ["-arch=sm_{}{}".format(*torch.cuda.get_device_capability())])
    kernel = cuda.driver.module_get_function(cuda.driver.module_load_data(cuda.nvrtc.get_cubin(program)), "combine")
    out, values = torch.zeros(8, device="cuda"), cupy.arange(8, dtype="f4")
    pair = np.array((3, 1), [("scale", "f4"), ("offset", "i4")])
    cuda.driver.launch_kernel(
        kernel, 1, 1, 1, 8, 1, 1, 0, torch.cuda.current_stream(), (out, values, np.float64(2), pair), None
    )
    assert out.tolist() == [6 * i + 1 for i in range(8)]


def test_cublas(cuda, torch, cupy):
    cublas, plain = cuda.cublas, cuda.cublas.Operation.N
    a, b, c = torch.randn(5, 7, device="cuda"), torch.randn(7, 3, device="cuda"), torch.empty(5, 3, device="cuda")
    handle = cublas.create()
    cublas.sgemm(handle, plain, plain, 3, 5, 7, ONE, b, 3, a, 7, ZERO, c, 3)
    torch.testing.assert_close(c, a @ b)
    norm = np.zeros(1, "f8")
    cublas.dnrm2_64(handle, 2, cupy.array([3.0, 4.0]), 1, norm)
    assert (norm[0], cublas.get_pointer_mode(handle)) == (5, cublas.PointerMode.HOST)
    with pytest.raises(cublas.cuBLASError, match="INVALID_VALUE"):
        cublas.sgemm(handle, plain, plain, -1, 5, 7, ONE, b, 3, a, 7, ZERO, c, 3)
    cublas.destroy(handle)


def test_cublaslt(cuda, torch):
    lt, real = cuda.cublasLt, cuda.cublasLt.DataType.R_32F
    a, b, bias, d = (torch.randn(shape, device="cuda") for shape in [(16, 32), (32, 8), (8,), (16, 8)])
    handle, operation = lt.create(), lt.matmul_desc_create(lt.ComputeType.COMPUTE_32F, real)
    lt.matmul_desc_set_attribute(operation, lt.MatmulDescAttribute.EPILOGUE, lt.Epilogue.RELU_BIAS)
    lt.matmul_desc_set_attribute(operation, lt.MatmulDescAttribute.BIAS_POINTER, bias)
    assert lt.matmul_desc_get_attribute(operation, lt.MatmulDescAttribute.BIAS_POINTER) == bias.data_ptr()
    of_b, of_a, of_d = (
        lt.matrix_layout_create(real, rows, columns, rows) for rows, columns in [(8, 32), (32, 16), (8, 16)]
    )
    best = lt.matmul_algo_get_heuristic(handle, operation, of_b, of_a, of_d, of_d, lt.matmul_preference_create(), 4)[0]
    tiles = lt.matmul_algo_cap_get_attribute(best.algo, lt.MatmulAlgoCapAttribute.TILE_IDS)
    assert lt.matmul_algo_config_get_attribute(best.algo, lt.MatmulAlgoConfigAttribute.TILE_ID) in (tiles or [0])
    lt.matmul(handle, operation, ONE, b, of_b, a, of_a, ZERO, d, of_d, d, of_d, best.algo, None, 0, None)
    torch.testing.assert_close(d, torch.relu(a @ b + bias), atol=1e-4, rtol=1e-4)


def test_cufft(cuda, cupy):
    signal = np.random.default_rng(0).random((2, 16)).astype("c8")
    data = cupy.asarray(signal)
    plan = cuda.cufft.plan_many(1, [16], None, 1, 16, None, 1, 16, cuda.cufft.Type.C2C, 2)
    cuda.cufft.exec_c2c(plan, data, data, cuda.cufft.FORWARD)
    np.testing.assert_allclose(data.get(), np.fft.fft(signal), atol=1e-5)
    assert cuda.cufft.get_size(plan) >= 0
    cuda.cufft.destroy(plan)


def test_curand(cuda, torch):
    curand, on_device, on_host = cuda.curand, torch.empty(4096, device="cuda"), np.empty(4096, "f4")
    for create, out in [(curand.create_generator, on_device), (curand.create_generator_host, on_host)]:
        generator = create(curand.RngType.PSEUDO_XORWOW)
        curand.set_pseudo_random_generator_seed(generator, 1)
        curand.generate_uniform(generator, out, 4096)
    np.testing.assert_allclose(on_device.cpu(), on_host, rtol=1e-6)
    assert on_host.mean() == pytest.approx(0.5, abs=0.03)
    with pytest.raises(ValueError, match="holds 4096 items"):
        curand.generate_uniform(generator, on_device, 4097)


def test_cusolver(cuda, torch):
    solver = cuda.cusolverDn
    root = torch.randn(6, 6, device="cuda", dtype=torch.float64)
    matrix = root @ root.T + torch.eye(6, device="cuda")
    factor, info, handle = matrix.clone(), torch.ones(1, device="cuda", dtype=torch.int32), solver.create()
    size = solver.dpotrf_buffer_size(handle, solver.FillMode.UPPER, 6, factor, 6)
    solver.dpotrf(
        handle, solver.FillMode.UPPER, 6, factor, 6, torch.empty(size, device="cuda", dtype=torch.float64), size, info
    )
    assert info.item() == 0
    torch.testing.assert_close(factor.tril(), torch.linalg.cholesky(matrix))


def test_cusparse(cuda, cupy):
    sparse, real, index = cuda.cusparse, cuda.cusparse.DataType.R_32F, cuda.cusparse.IndexType.INDEX_32I
    offsets, columns, values = cupy.array([0, 2, 3], "i4"), cupy.array([0, 2, 1], "i4"), cupy.array([1, 2, 3], "f4")
    x, y = cupy.array([10, 20, 30], "f4"), cupy.zeros(2, "f4")
    matrix = sparse.create_csr(2, 3, 3, offsets, columns, values, index, index, sparse.IndexBase.ZERO, real)
    arguments = (
        sparse.create(),
        sparse.Operation.NON_TRANSPOSE,
        ONE,
        matrix,
        sparse.create_dn_vec(3, x, real),
        ZERO,
        sparse.create_dn_vec(2, y, real),
        real,
        sparse.SpMVAlg.DEFAULT,
    )
    sparse.sp_mv(*arguments, cupy.empty(sparse.sp_mv_buffer_size(*arguments), "u1"))
    np.testing.assert_array_equal(y.get(), np.array([[1, 0, 2], [0, 3, 0]]) @ x.get())
    assert sparse.csr_get(matrix)[:4] == (2, 3, 3, offsets.data.ptr)


def test_cudnn(cuda, torch):
    cudnn = cuda.cudnn
    x, y = torch.randn(2, 5, 1, 1, device="cuda"), torch.empty(2, 5, 1, 1, device="cuda")
    layout = cudnn.create_tensor_descriptor()
    cudnn.set_tensor_nd_descriptor(layout, cudnn.DataType.FLOAT, 4, x.shape, x.stride())
    assert cudnn.get_tensor_nd_descriptor(layout) == (cudnn.DataType.FLOAT, list(x.shape), list(x.stride()))
    cudnn.softmax_forward(
        cudnn.create(), cudnn.SoftmaxAlgorithm.ACCURATE, cudnn.SoftmaxMode.CHANNEL, ONE, layout, x, ZERO, layout, y
    )
    torch.testing.assert_close(y, x.softmax(1))


def test_one_rank_nccl(cuda, torch):
    nccl = cuda.nccl
    communicator = nccl.comm_init_rank_config(1, bytes(nccl.get_unique_id()), 0, nccl.Config(blocking=1))
    sent, received = torch.arange(10.0, device="cuda"), torch.zeros(10, device="cuda")
    nccl.all_reduce(sent, received, 10, nccl.DataType.Float32, nccl.RedOp.Sum, communicator, None)
    assert (received.tolist(), nccl.comm_count(communicator)) == (sent.tolist(), 1)
    nccl.comm_destroy(communicator)


def test_nvml(cuda, torch):
    nvml = cuda.nvml
    nvml.init()
    device = nvml.device_get_handle_by_pci_bus_id(cuda.driver.device_get_pci_bus_id(0))
    assert nvml.device_get_name(device) == torch.cuda.get_device_name()
    assert nvml.device_get_cuda_compute_capability(device) == torch.cuda.get_device_capability()
    assert nvml.device_get_memory_info_v2(device).total == nvml.device_get_memory_info(device).total
    assert nvml.device_get_supported_memory_clocks(device)[0] > 0
    assert all(process.pid > 0 for process in nvml.device_get_compute_running_processes(device))
    nvml.shutdown()
