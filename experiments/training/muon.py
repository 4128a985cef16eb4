"""The Muon optimiser (Jordan and others, 2024, kellerjordan.github.io/posts/muon), in a precision of our choice.

torch's own always multiplies in bf16, which a processor without such units emulates many times more slowly than fp32.
The steps, the defaults and the stored state are the same as there.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.01
_ITERATIONS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315


def _product_of_steps(gram: Tensor) -> Tensor:
    """Each step multiplies by a polynomial of the Gram matrix. For a wide matrix it is quicker to follow that alone."""
    product = None
    for left in reversed(range(_ITERATIONS)):
        step = gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        step.diagonal().add_(_LINEAR)
        product, gram = step if product is None else step @ product, step @ gram @ step if left else gram
    assert product is not None
    return product


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz iteration on the shorter side."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    if matrix.dtype == torch.float32 and matrix.shape[1] > 2 * matrix.shape[0]:
        return _product_of_steps(matrix @ matrix.T) @ matrix
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC), matrix, beta=_LINEAR)
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalised in `dtype`, with decoupled weight decay. For matrices only."""

    def __init__(self, matrices: Iterable[Any], dtype: torch.dtype, spread: Callable[..., Iterable[Any]] = map) -> None:
        """`spread` works as `map` does, and may share the matrices out among threads."""
        super().__init__(matrices, {"lr": 0.0})
        self.dtype, self._spread = dtype, spread

    def step(self) -> None:  # type: ignore[override]
        """Update each matrix by its gradient."""
        rates = {x: group["lr"] for group in self.param_groups for x in group["params"] if x.grad is not None}
        for weights in (weights for weights in rates if not self.state[weights]):
            self.state[weights]["momentum_buffer"] = torch.zeros_like(weights)
        list(self._spread(self._update, rates, rates.values()))

    @torch.no_grad()
    def _update(self, weights: Any, rate: float) -> None:
        momentum = self.state[weights]["momentum_buffer"]
        update = _orthogonalised(
            weights.grad.lerp(momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM).to(self.dtype)
        )
        weights.mul_(1 - rate * _WEIGHT_DECAY).sub_(
            update, alpha=rate * max(weights.shape[0] / weights.shape[1], 1) ** 0.5
        )
