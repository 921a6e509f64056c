"""A task for each of NPP's parts, against NumPy."""

import numpy as np
import pytest

HEIGHT, WIDTH = 24, 32
SIZE, WHOLE, ORIGIN = (WIDTH, HEIGHT), (0, 0, WIDTH, HEIGHT), (0, 0)
RGB = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), "u1")
GREY = RGB[..., 0].copy()


@pytest.fixture(scope="module")
def context(cuda):
    """The fields of a `StreamContext` for the default stream, which serve every part."""
    device = cuda.runtime.get_device_properties(0)
    return {
        "n_multi_processor_count": device.multi_processor_count,
        "n_max_threads_per_multi_processor": device.max_threads_per_multi_processor,
        "n_max_threads_per_block": device.max_threads_per_block,
        "n_shared_mem_per_block": device.shared_mem_per_block,
        "n_cuda_dev_attr_compute_capability_major": device.major,
        "n_cuda_dev_attr_compute_capability_minor": device.minor,
    }


def image(array):
    """An image as NPP takes it: its memory, and the bytes from one row to the next."""
    return array, array.strides[0]


def neighbourhoods(pixels):
    return np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 1, "edge"), (3, 3))


def test_core_tells_its_version(cuda):
    version = cuda.nppc.LibraryVersion.from_ptr(cuda.nppc.get_lib_version())
    assert version.major == cuda.runtime.runtime_get_version() // 1000


def test_support_allocates_padded_rows(cuda, cupy):
    address, step = cuda.nppisu.malloc_8u_c3(WIDTH, HEIGHT)
    assert step >= 3 * WIDTH
    memory = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(address, step * HEIGHT, None), 0)
    rows = cupy.ndarray((HEIGHT, step), "u1", memory)
    rows.fill(1)
    assert rows.sum() == step * HEIGHT
    cuda.nppisu.free(address)


def test_arithmetic(cuda, cupy, context):
    npp, pixels = cuda.nppial, cupy.asarray(RGB)
    assert npp.add_c_8u_c3ir_sfs_ctx([1, 20, 200], *image(pixels), SIZE, 0, context) == npp.Status.SUCCESS
    np.testing.assert_array_equal(pixels.get(), np.minimum(RGB + np.array([1, 20, 200]), 255))
    with pytest.raises(ValueError, match="needed is 3"):
        npp.add_c_8u_c3ir_sfs_ctx([1, 20], *image(pixels), SIZE, 0, context)
    with pytest.raises(npp.NPPError, match="SIZE_ERROR"):
        npp.add_c_8u_c3ir_sfs_ctx([1, 20, 200], *image(pixels), (-1, 1), 0, context)


def test_a_slice_is_a_region_of_interest(cuda, cupy, context):
    pixels, expected = cupy.asarray(GREY), GREY.copy()
    cuda.nppial.not_8u_c1ir_ctx(*image(pixels[2:6, 8:16]), (8, 4), context)
    expected[2:6, 8:16] ^= 255
    np.testing.assert_array_equal(pixels.get(), expected)


def test_colour_conversion(cuda, cupy, context):
    npp, pixels = cuda.nppicc, cupy.asarray(RGB)
    planes = [cupy.empty((HEIGHT, WIDTH), "u1") for _ in range(3)]
    npp.rgb_to_yuv_8u_c3p3r_ctx(*image(pixels), planes, WIDTH, SIZE, context)
    np.testing.assert_allclose(planes[0].get(), RGB @ [0.299, 0.587, 0.114], atol=1.01)
    reverse = np.eye(3, 4, dtype="f4")[::-1].copy()
    npp.color_twist32f_8u_c3ir_ctx(*image(pixels), SIZE, reverse, context)
    np.testing.assert_array_equal(pixels.get(), RGB[..., ::-1])
    with pytest.raises(TypeError, match="expected host memory"):
        npp.color_twist32f_8u_c3ir_ctx(*image(pixels), SIZE, cupy.asarray(reverse), context)


def test_data_exchange(cuda, cupy, context):
    npp, pixels, planes = cuda.nppidei, cupy.asarray(RGB), cupy.empty((3, HEIGHT, WIDTH), "u1")
    npp.swap_channels_8u_c3ir_ctx(*image(pixels), SIZE, [2, 0, 1], context)
    npp.copy_8u_c3p3r_ctx(*image(pixels), list(planes), WIDTH, SIZE, context)
    np.testing.assert_array_equal(planes.get(), RGB.transpose(2, 0, 1)[[2, 0, 1]])


def test_filter(cuda, cupy, context):
    npp, pixels, out = cuda.nppif, cupy.asarray(GREY, "f4"), cupy.empty((HEIGHT, WIDTH), "f4")
    weights = np.arange(9, dtype="f4").reshape(3, 3)
    kernel = cupy.asarray(weights), (3, 3), (1, 1)
    npp.filter_border_32f_c1r_ctx(
        *image(pixels), SIZE, ORIGIN, *image(out), SIZE, *kernel, npp.BorderType.REPLICATE, context
    )
    np.testing.assert_array_equal(out.get(), (neighbourhoods(GREY) * weights[::-1, ::-1]).sum((2, 3)))


def test_flood_fill(cuda, cupy, context):
    npp, pixels = cuda.nppif, cupy.zeros((HEIGHT, WIDTH, 3), "u1")
    pixels[:, 10] = 9
    region, scratch = npp.ConnectedRegion(), cupy.empty(npp.flood_fill_get_buffer_size(SIZE), "u1")
    limits = (0, 0, 0), (5, 5, 5)
    npp.flood_fill_range_8u_c3ir_ctx(
        *image(pixels), (1, 1), *limits, (1, 2, 3), npp.Norm.L1, SIZE, region, scratch, context
    )
    assert (pixels.get() == (1, 2, 3)).all(2).sum() == region.n_connected_pixel_count == 10 * HEIGHT


def test_geometry(cuda, cupy, context):
    npp, pixels, out = cuda.nppig, cupy.asarray(GREY), cupy.zeros((HEIGHT, WIDTH), "u1")
    source, nearest = (pixels, SIZE, WIDTH, WHOLE), npp.InterpolationMode.INTER_NN
    shift, bounds = np.array([[1.0, 0, 3], [0, 1, 2]]), np.zeros((2, 2))
    npp.warp_affine_8u_c1r_ctx(*source, *image(out), WHOLE, shift, nearest, context)
    np.testing.assert_array_equal(out.get()[2:, 3:], GREY[:-2, :-3])
    npp.get_affine_bound(WHOLE, bounds, shift)
    assert bounds[0].tolist() == [3, 2]
    assert npp.get_resize_rect(WHOLE, 2.0, 2.0, 0.0, 0.0, nearest).width == 2 * WIDTH
    with pytest.raises(TypeError, match="float64"):
        npp.get_affine_bound(WHOLE, bounds, shift.astype("f4"))


def test_a_warning_is_returned(cuda, cupy, context):
    npp, pixels, planes = cuda.nppicc, cupy.asarray(RGB), list(cupy.empty((3, HEIGHT, WIDTH), "u1"))
    odd_size = WIDTH - 1, HEIGHT - 1
    status = npp.rgb_to_yuv420_8u_c3p3r_ctx(*image(pixels), planes, [WIDTH] * 3, odd_size, context)
    assert status == npp.Status.DOUBLE_SIZE_WARNING


def test_morphology(cuda, cupy, context):
    npp, pixels, out = cuda.nppim, cupy.asarray(GREY), cupy.empty((HEIGHT, WIDTH), "u1")
    mask = cupy.ones((3, 3), "u1"), (3, 3), (1, 1)
    npp.dilate_border_8u_c1r_ctx(
        *image(pixels), SIZE, ORIGIN, *image(out), SIZE, *mask, npp.BorderType.REPLICATE, context
    )
    np.testing.assert_array_equal(out.get(), neighbourhoods(GREY).max((2, 3)))


def test_statistics(cuda, cupy, context):
    npp, pixels, sums = cuda.nppist, cupy.asarray(RGB), cupy.empty(3, "f8")
    scratch = cupy.empty(npp.sum_get_buffer_host_size_8u_c3r_ctx(SIZE, context), "u1")
    npp.sum_8u_c3r_ctx(*image(pixels), SIZE, scratch, sums, context)
    assert sums.tolist() == RGB.sum((0, 1)).tolist()
    with pytest.raises(ValueError, match="needed is 3"):
        npp.sum_8u_c3r_ctx(*image(pixels), SIZE, scratch, sums[:2], context)


def test_histograms(cuda, cupy, context):
    npp, counts, levels = cuda.nppist, cupy.empty((3, 4), "i4"), [5, 5, 5]
    scratch = cupy.empty(npp.histogram_even_get_buffer_size_8u_c3r_ctx(SIZE, levels, context), "u1")
    npp.histogram_even_8u_c3r_ctx(
        *image(cupy.asarray(RGB)), SIZE, list(counts), levels, [0] * 3, [256] * 3, scratch, context
    )
    edges = npp.even_levels_host_32s(5, 0, 256)
    assert counts.tolist() == [np.histogram(RGB[..., channel], edges)[0].tolist() for channel in range(3)]


def test_thresholds(cuda, cupy, context):
    npp, pixels, below = cuda.nppitc, cupy.asarray(RGB), cupy.empty((HEIGHT, WIDTH), "u1")
    limits = [50, 100, 150]
    npp.threshold_gt_8u_c3ir_ctx(*image(pixels), SIZE, limits, context)
    np.testing.assert_array_equal(pixels.get(), np.minimum(RGB, limits))
    npp.compare_c_8u_c3r_ctx(*image(pixels), limits, *image(below), SIZE, npp.CmpOp.LESS, context)
    np.testing.assert_array_equal(below.get() != 0, np.less(RGB, limits).all(2))


def test_signals(cuda, cupy, context):
    npp, signal, total = cuda.npps, cupy.arange(100, dtype="f4"), cupy.empty(1, "f4")
    npp.sqr_32f_i_ctx(signal, context)
    scratch = cupy.empty(npp.sum_get_buffer_size_32f_ctx(100, context), "u1")
    npp.sum_32f_ctx(signal, 100, total, scratch, context)
    assert total.item() == (np.arange(100) ** 2).sum()
    with pytest.raises(ValueError, match="holds 100 items"):
        npp.sum_32f_ctx(signal, 101, total, scratch, context)
