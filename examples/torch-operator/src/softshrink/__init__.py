"""Soft shrinkage as a torch operator, with its gradient."""

from typing import Any

import torch

from . import _C as _C  # Importing it registers the operators.


def softshrink(x: torch.Tensor, by: float = 0.5) -> torch.Tensor:
    """Move each item towards zero by that much, and no further."""
    return torch.ops.softshrink.forward(x, by)


@torch.library.register_fake("softshrink::forward")
def _(x: torch.Tensor, by: float) -> torch.Tensor:
    return x.new_empty(x.shape)


@torch.library.register_fake("softshrink::backward")
def _(gradient: torch.Tensor, x: torch.Tensor, by: float) -> torch.Tensor:
    return x.new_empty(x.shape)


def _keep_inputs(ctx: Any, inputs: tuple[torch.Tensor, float], output: torch.Tensor) -> None:
    ctx.save_for_backward(inputs[0])
    ctx.by = inputs[1]


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
    return torch.ops.softshrink.backward(gradient, ctx.saved_tensors[0], ctx.by), None


torch.library.register_autograd("softshrink::forward", _backward, setup_context=_keep_inputs)
