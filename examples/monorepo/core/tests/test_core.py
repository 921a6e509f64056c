from acme.core.bindings import CUDA_MAJOR, runtime, tally


def test_blocks():
    assert tally.blocks((10, 4), tally.Rounding.DOWN) == 2


def test_the_runtime_is_of_this_line():
    assert runtime.runtime_get_version() // 1000 == CUDA_MAJOR


def test_a_gpu_answers():
    assert runtime.get_device_count() > 0
