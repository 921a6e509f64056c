"""nvJPEG against Pillow, and nvCOMP against zlib and its own input."""

import gzip
import io
import zlib

import numpy as np
import pytest

HEIGHT, WIDTH = 48, 80
FORMATS = ["ans", "bitcomp", "cascaded", "deflate", "gdeflate", "gzip", "lz4", "snappy", "zstd"]
CHUNKS, CHUNK_BYTES = 3, 1 << 16


@pytest.fixture(scope="module")
def pillow():
    return pytest.importorskip("PIL.Image")


@pytest.fixture
def handle(cuda):
    handle = cuda.nvjpeg.create_simple()
    yield handle
    cuda.nvjpeg.destroy(handle)


def gradient(blue=128):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    return np.dstack([rows * 5, columns * 3, np.full_like(rows, blue)]).astype("u1")


def jpeg_of(pillow, pixels):
    file = io.BytesIO()
    pillow.fromarray(pixels).save(file, "JPEG", quality=95, subsampling=0)
    return file.getvalue()


def interleaved(nvjpeg, pixels):
    return nvjpeg.Image(channel=[pixels.data.ptr], pitch=[3 * WIDTH])


def assert_shows(pillow, jpeg, pixels):
    np.testing.assert_allclose(np.asarray(pillow.open(io.BytesIO(jpeg)), int), pixels, atol=6)


def test_nvjpeg_decodes(cuda, cupy, pillow, handle):
    nvjpeg, jpeg, out = cuda.nvjpeg, jpeg_of(pillow, gradient()), cupy.zeros((HEIGHT, WIDTH, 3), "u1")
    described = 3, nvjpeg.ChromaSubsampling.CSS_444, [WIDTH] * 3 + [0], [HEIGHT] * 3 + [0]
    assert nvjpeg.get_image_info(handle, jpeg, len(jpeg)) == described
    state = nvjpeg.jpeg_state_create(handle)
    nvjpeg.decode(handle, state, jpeg, nvjpeg.OutputFormat.RGBI, interleaved(nvjpeg, out), None)
    assert_shows(pillow, jpeg, out.get())
    nvjpeg.jpeg_state_destroy(state)


def test_nvjpeg_decodes_a_batch(cuda, cupy, pillow, handle):
    nvjpeg, jpegs = cuda.nvjpeg, [jpeg_of(pillow, gradient(blue)) for blue in (20, 220)]
    outs, state = cupy.zeros((2, HEIGHT, WIDTH, 3), "u1"), nvjpeg.jpeg_state_create(handle)
    nvjpeg.decode_batched_initialize(handle, state, 2, 1, nvjpeg.OutputFormat.RGBI)
    nvjpeg.decode_batched(handle, state, jpegs, list(map(len, jpegs)), [interleaved(nvjpeg, out) for out in outs], None)
    for jpeg, out in zip(jpegs, outs.get(), strict=True):
        assert_shows(pillow, jpeg, out)
    nvjpeg.jpeg_state_destroy(state)


@pytest.fixture
def encoded(cuda, cupy, handle):
    """An encoder's state that holds the gradient, and its stream. Once the host has fetched it, the device gets nothing."""
    nvjpeg, pixels, stream = cuda.nvjpeg, cupy.asarray(gradient()), cupy.cuda.Stream()
    state, options = nvjpeg.encoder_state_create(handle, stream), nvjpeg.encoder_params_create(handle, stream)
    nvjpeg.encoder_params_set_quality(options, 95, stream)
    nvjpeg.encoder_params_set_sampling_factors(options, nvjpeg.ChromaSubsampling.CSS_444, stream)
    source = interleaved(nvjpeg, pixels)
    nvjpeg.encode_image(handle, state, options, source, nvjpeg.InputFormat.RGBI, WIDTH, HEIGHT, stream)
    yield state, stream
    nvjpeg.encoder_params_destroy(options)
    nvjpeg.encoder_state_destroy(state)


def test_nvjpeg_encodes_to_bytes(cuda, pillow, handle, encoded):
    assert_shows(pillow, cuda.nvjpeg.encode_retrieve_bitstream(handle, *encoded), gradient())


def test_nvjpeg_encodes_to_the_device(cuda, cupy, pillow, handle, encoded):
    retrieve, (state, stream) = cuda.nvjpeg.encode_retrieve_bitstream_device, encoded
    jpeg = cupy.zeros(retrieve(handle, state, None, 0, stream), "u1")
    with pytest.raises(ValueError, match="holds 8"):
        retrieve(handle, state, jpeg[:8], jpeg.size, stream)
    assert retrieve(handle, state, jpeg, jpeg.size, stream) == jpeg.size
    assert_shows(pillow, jpeg.get(stream).tobytes(), gradient())


def test_nvjpeg_refuses_wrong_input(cuda, cupy, handle):
    with pytest.raises(cuda.nvjpeg.nvJPEGError):
        cuda.nvjpeg.get_image_info(handle, b"no picture", 10)
    with pytest.raises(ValueError, match="holds 10"):
        cuda.nvjpeg.get_image_info(handle, b"no picture", 11)
    with pytest.raises((TypeError, ValueError), match="host"):
        cuda.nvjpeg.get_image_info(handle, cupy.zeros(10, "u1"), 10)


@pytest.fixture(scope="module")
def chunks(cupy):
    """Runs of small numbers, which every format can shorten."""
    numbers = np.random.default_rng(0).integers(0, 16, (CHUNKS, CHUNK_BYTES // 32), "u4").repeat(8, axis=1)
    return cupy.asarray(numbers.view("u1"))


def addresses_of(cupy, rows):
    return cupy.array([row.data.ptr for row in rows], "u8")


def sizes_of(cupy, rows):
    return cupy.full(len(rows), rows.shape[1], "u8")


@pytest.mark.parametrize("name", FORMATS)
def test_nvcomp_round_trip(cuda, cupy, chunks, name):
    def own(suffix):
        return getattr(cuda.nvcomp, f"batched_{name}_{suffix}")

    def workspace(direction, options):
        return cupy.empty(own(f"{direction}_get_temp_size")(CHUNKS, CHUNK_BYTES, options, chunks.nbytes, None), "u1")

    options = own("compress_default_opts")
    room = own("compress_get_max_output_chunk_size")(CHUNK_BYTES, options)
    written_at = own("compress_get_required_alignments")(options).output
    read_at = own("decompress_get_required_alignments")(own("decompress_default_opts")).input
    room += -room % max(written_at, read_at)
    packed, packed_sizes = cupy.zeros((CHUNKS, room), "u1"), cupy.zeros(CHUNKS, "u8")
    sources, sizes, packed_at = addresses_of(cupy, chunks), sizes_of(cupy, chunks), addresses_of(cupy, packed)
    temp, statuses = workspace("compress", options), cupy.full(CHUNKS, -1, "i4")
    own("compress_async")(sources, sizes, CHUNK_BYTES, temp, packed_at, packed_sizes, options, statuses, None)
    assert statuses.tolist() == [cuda.nvcomp.Status.Success] * CHUNKS
    assert all(0 < size < CHUNK_BYTES for size in packed_sizes.tolist())
    if unpack := {"gzip": gzip.decompress, "deflate": lambda data: zlib.decompress(data, -15)}.get(name):
        assert unpack(packed[1, : int(packed_sizes[1])].get().tobytes()) == chunks[1].get().tobytes()

    found_sizes = cupy.zeros(CHUNKS, "u8")
    own("get_decompress_size_async")(packed_at, packed_sizes, found_sizes, None)
    assert found_sizes.tolist() == [CHUNK_BYTES] * CHUNKS

    options, restored = own("decompress_default_opts"), cupy.zeros_like(chunks)
    temp, restored_at = workspace("decompress", options), addresses_of(cupy, restored)
    own("decompress_async")(packed_at, packed_sizes, sizes, found_sizes, temp, restored_at, options, statuses, None)
    assert statuses.tolist() == [cuda.nvcomp.Status.Success] * CHUNKS
    cupy.testing.assert_array_equal(restored, chunks)


def test_nvcomp_checksums(cuda, cupy, chunks):
    nvcomp, sums = cuda.nvcomp, cupy.zeros(CHUNKS, "u4")
    sources, sizes = addresses_of(cupy, chunks), sizes_of(cupy, chunks)
    kernel = nvcomp.batched_crc32_get_heuristic_conf(None, CHUNKS, CHUNK_BYTES, None)
    options = nvcomp.BatchedCRC32Opts(spec=nvcomp.CRC32, kernel_conf=kernel)
    nvcomp.batched_crc32_async(sources, sizes, CHUNKS, sums, options, nvcomp.CRC32SegmentKind.OnlySegment, None, None)
    assert sums.tolist() == [zlib.crc32(chunk) for chunk in chunks.get()]


def test_nvcomp_refuses_wrong_tables(cuda, cupy):
    measure, table = cuda.nvcomp.batched_lz4_get_decompress_size_async, cupy.zeros(CHUNKS, "u8")
    with pytest.raises(ValueError, match="holds 2"):
        measure(table, table, table[:2], CHUNKS, None)
    with pytest.raises(TypeError, match="uint32"):
        measure(table, cupy.zeros(2 * CHUNKS, "u4"), table, CHUNKS, None)
    with pytest.raises(cuda.nvcomp.nvCOMPError, match="ChunkSizeTooLarge"):
        cuda.nvcomp.batched_lz4_compress_get_max_output_chunk_size(
            1 << 30, cuda.nvcomp.batched_lz4_compress_default_opts
        )
