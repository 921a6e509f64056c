"""cuFFT's extensions, on a plan from the `cufft` module."""

import numpy as np
import pytest


def test_half_precision_transform(cuda, cupy):
    xt, half, plan = cuda.cufftXt, cuda.cufftXt.DataType.C_16F, cuda.cufft.create()
    pairs = np.random.default_rng(0).random((2, 16, 2)).astype("f2")
    layout = None, 1, 16, half
    with pytest.raises(ValueError, match="rank is 2"):
        xt.xt_make_plan_many(plan, 2, [16], *layout, *layout, 2, half)
    assert xt.xt_make_plan_many(plan, 1, [16], *layout, *layout, 2, half) >= 0
    data = cupy.asarray(pairs)
    xt.xt_exec(plan, data, data, cuda.cufft.FORWARD)
    np.testing.assert_allclose(data.get() @ [1, 1j], np.fft.fft(pairs @ [1, 1j]), atol=0.02)
    cuda.cufft.destroy(plan)
    with pytest.raises(xt.cuFFTError, match="INVALID_PLAN"):
        xt.xt_exec(plan, data, data, cuda.cufft.FORWARD)
