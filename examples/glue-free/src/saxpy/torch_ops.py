"""The kernel as an operator that torch.compile and autograd know. Nothing here is built against torch."""

from typing import Any

import torch

from .bindings import ops


@torch.library.custom_op("saxpy::axpy", mutates_args=())
def axpy(a: float, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    out = x.new_empty(x.shape)
    ops.axpy(a, x.contiguous(), y.contiguous(), out)
    return out


@axpy.register_fake
def _(a: float, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return x.new_empty(x.shape)


def _keep_factor(ctx: Any, inputs: tuple[float, torch.Tensor, torch.Tensor], output: torch.Tensor) -> None:
    ctx.a = inputs[0]


axpy.register_autograd(lambda ctx, gradient: (None, ctx.a * gradient, gradient), setup_context=_keep_factor)
