"""The Muon optimiser (Jordan and others, 2024, kellerjordan.github.io/posts/muon), in a precision of our choice.

torch's own always multiplies in bf16, which a processor without such units emulates many times more slowly than fp32.
The steps, the defaults and the stored state are the same as there.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.01
_ITERATIONS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz iteration on the shorter side."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC), matrix, beta=_LINEAR)
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalised in `dtype`, with decoupled weight decay. For matrices only."""

    def __init__(self, matrices: Iterable[Any], dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update each matrix by its gradient."""
        for group in self.param_groups:
            for weights in (weights for weights in group["params"] if weights.grad is not None):
                if not (state := self.state[weights]):
                    state["momentum_buffer"] = torch.zeros_like(weights)
                momentum = state["momentum_buffer"].lerp_(weights.grad, 1 - _MOMENTUM)
                update = _orthogonalised(weights.grad.lerp(momentum, _MOMENTUM).to(self.dtype))
                rate = group["lr"] * max(weights.shape[0] / weights.shape[1], 1) ** 0.5
                weights.mul_(1 - group["lr"] * _WEIGHT_DECAY).sub_(update, alpha=rate)
