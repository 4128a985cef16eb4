"""The two layers that torch would multiply mostly by zeros, as compiled code with gradients.

About one flag in eight is on, and about five moves out of hundreds are legal. So the first layer adds up the rows of
the flags that are on, and the head works out the legal moves alone. On a device other than the processor, or with a
width that is no multiple of 32, torch does the same with whole matrices.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import types
from torch import Tensor, nn

from tricklab.agents.core.move_list import MAX_FEATURES, dot
from tricklab.agents.neural.choices import FEATURE_UNIT, FEATURES
from tricklab.agents.neural.row_sums import list_bits
from tricklab.simulator.compiled.jit import handwritten, inlined, kernel
from tricklab.simulator.compiled.numba_internals import Block, Site
from tricklab.simulator.compiled.struct import Array

from .buffer import Choice, Decision, RolloutBuffer

_NARROW, _WIDE = MAX_FEATURES, 2 * MAX_FEATURES  # columns at once; the latter fill half of AVX2's registers
_INDEX = ir.IntType(64)


def _floats(site: Site, array: Block, start: Any, lanes: int) -> Any:
    return site.pointer(array, start, ir.VectorType(ir.FloatType(), lanes), lanes)


def _in_listed_row(site: Site, matrix: Block, rows: Block, index: Any, column: Any, lanes: int) -> Any:
    builder = site.builder
    row = builder.zext(builder.load(site.pointer(rows, index, rows.data.type.pointee, 1)), _INDEX)
    return _floats(site, matrix, builder.add(builder.mul(row, matrix.shape[1]), column), lanes)


def _by_blocks(emit_block: Callable[..., None]) -> Callable[..., None]:
    """Emit code for each wide block of a matrix's columns, and then for a narrow one if that is left."""

    def emit(site: Site, vector: Block, matrix: Block, rows: Block, listed: Any) -> None:
        builder, width = site.builder, matrix.shape[1]
        with site.loop(builder.udiv(width, _INDEX(_WIDE))) as block:
            emit_block(site, vector, matrix, rows, listed, builder.mul(block, _INDEX(_WIDE)), _WIDE)
        with site.loop(builder.udiv(builder.urem(width, _INDEX(_WIDE)), _INDEX(_NARROW))):
            emit_block(site, vector, matrix, rows, listed, builder.sub(width, _INDEX(_NARROW)), _NARROW)

    return emit


@_by_blocks
def _emit_collect(site: Site, vector: Block, matrix: Block, rows: Block, listed: Any, column: Any, lanes: int) -> None:
    builder, target = site.builder, _floats(site, vector, column, lanes)
    total = site.variable(ir.VectorType(ir.FloatType(), lanes)(None))
    with site.loop(listed) as index:
        term = builder.load(_in_listed_row(site, matrix, rows, index, column, lanes), align=4)
        builder.store(builder.fadd(builder.load(total), term), total)
    builder.store(builder.load(total), target, align=4)


@_by_blocks
def _emit_hand_out(site: Site, vector: Block, matrix: Block, rows: Block, listed: Any, column: Any, lanes: int) -> None:
    builder = site.builder
    term = builder.load(_floats(site, vector, column, lanes), align=4)
    with site.loop(listed) as index:
        target = _in_listed_row(site, matrix, rows, index, column, lanes)
        builder.store(builder.fadd(builder.load(target, align=4), term), target, align=4)


@handwritten(lambda *kinds: types.void(*kinds[:3], types.int64), _emit_collect)
def _collect(vector: Array, matrix: Array, rows: Array, listed: int) -> None:
    """Set a vector to the sum of the first `listed` of some rows of a matrix."""
    raise NotImplementedError


@handwritten(lambda *kinds: types.void(*kinds[:3], types.int64), _emit_hand_out)
def _hand_out(vector: Array, matrix: Array, rows: Array, listed: int) -> None:
    """Add a vector to each of those rows."""
    raise NotImplementedError


@inlined
def _add_scaled(target: Array, source: Array, factor: Any) -> None:
    for column in range(len(target)):
        target[column] += factor * source[column]


@kernel
def _pass_flags(words: Array, numbers: Array, matrix: Array, sums: Array, is_backward: bool, rows: Array) -> None:
    """Write the `sums` from the `matrix`, or backward add their gradients to that of the matrix."""
    for row in range(len(words)):
        listed, number = 0, np.float32(numbers[row])
        for word in range(words.shape[1]):
            listed = list_bits(words[row, word], 64 * word, rows, listed)
        if is_backward:
            _hand_out(sums[row], matrix, rows, listed)
            if number:
                _add_scaled(matrix[len(matrix) - 1], sums[row], number)
        else:
            _collect(sums[row], matrix, rows, listed)
            if number:
                _add_scaled(sums[row], matrix[len(matrix) - 1], number)


@kernel
def _write_logits(
    decisions: Array, choices: Array, embeddings: Array, factors: Array, matrix: Array, biases: Array, logits: Array
) -> None:
    for row in range(len(decisions)):
        embedding, factor = embeddings[row], factors[row]
        for place in range(decisions[row].first, decisions[row].first + decisions[row].listed):
            choice = choices[place]
            total, weights = dot(choice.features, factor), matrix[choice.output]
            for feature in range(MAX_FEATURES, FEATURES):
                total += choice.features[feature] * factor[feature]
            total = total * FEATURE_UNIT + biases[choice.output]
            for column in range(0, len(embedding), _NARROW):
                total += dot(embedding[column:], weights[column:])
            logits[place] = total


@kernel
def _write_gradients(
    decisions: Array,
    choices: Array,
    embeddings: Array,
    matrix: Array,
    of_logits: Array,
    of_embeddings: Array,
    of_factors: Array,
    of_matrix: Array,
    of_biases: Array,
) -> None:
    for row in range(len(decisions)):
        for place in range(decisions[row].first, decisions[row].first + decisions[row].listed):
            choice, gradient = choices[place], of_logits[place]
            _add_scaled(of_embeddings[row], matrix[choice.output], gradient)
            _add_scaled(of_matrix[choice.output], embeddings[row], gradient)
            _add_scaled(of_factors[row], choice.features, gradient * np.float32(FEATURE_UNIT))
            of_biases[choice.output] += gradient


def _as_array(tensor: Tensor) -> Array:
    return tensor.detach().float().contiguous().numpy()


class _FromFlags(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Tensor, words: Array, numbers: Array) -> Tensor:
        sums, rows = torch.empty(len(words), matrix.shape[1]), np.empty(len(matrix) + 8, np.uint16)
        context.given = words, numbers, rows, matrix.shape
        _pass_flags(words, numbers, _as_array(matrix), sums.numpy(), False, rows)
        return sums

    @staticmethod
    def backward(context: Any, of_sums: Tensor) -> Any:
        words, numbers, rows, shape = context.given
        _pass_flags(words, numbers, (of_matrix := torch.zeros(shape)).numpy(), _as_array(of_sums), True, rows)
        return of_matrix, None, None


class _LegalLogits(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, embeddings: Tensor, factors: Tensor, matrix: Tensor, biases: Tensor, buffer: RolloutBuffer
    ) -> Tensor:
        context.buffer, context.arrays = buffer, [_as_array(x) for x in (embeddings, factors, matrix, biases)]
        logits = torch.empty(len(buffer.choices))
        _write_logits(buffer.decisions, buffer.choices, *context.arrays, logits.numpy())  # type: ignore[call-arg]
        return logits

    @staticmethod
    def backward(context: Any, of_logits: Tensor) -> Any:
        buffer, (embeddings, _, matrix, _) = context.buffer, context.arrays
        gradients = [torch.zeros(array.shape) for array in context.arrays]
        given = buffer.decisions, buffer.choices, embeddings, matrix, _as_array(of_logits)
        _write_gradients(*given, *(gradient.numpy() for gradient in gradients))
        return *gradients, None


def is_sparse(weights: Tensor, width: int) -> bool:
    """Tell whether compiled code runs a layer that has this width at its dense side."""
    return weights.device.type == "cpu" and width % _NARROW == 0


def stored_by_input(layer: nn.Linear) -> nn.Linear:
    """Lay out a layer's weights in memory so that those of each input lie together, and return it."""
    layer.weight = nn.Parameter(layer.weight.detach().T.contiguous().T)
    return layer


def as_tensor(values: Array, device: torch.device) -> Tensor:
    """Return an array, or a field of some records, on a device."""
    return torch.from_numpy(values.copy(order="C")).to(device)


def from_flags(weights: Tensor, words: Array, numbers: Array | None = None) -> Tensor:
    """Run a linear layer on flags that are given as words of bits. `numbers` are added to each row's last flag."""
    numbers = np.zeros(len(words), np.int8) if numbers is None else numbers.copy()
    if is_sparse(weights, len(weights)):
        return _FromFlags.apply(weights.T, words, numbers)  # type: ignore[no-untyped-call]
    device = weights.device
    bits = as_tensor(words.view(np.uint8), device)[:, :, None] >> torch.arange(8, dtype=torch.uint8, device=device) & 1
    flags = bits.flatten(1)[:, : weights.shape[1]].float()
    flags[:, -1] += as_tensor(numbers, device)
    return _in_fp32(flags, weights)


def _in_fp32(inputs: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """Run a linear layer as exactly as the compiled ones do. In bf16 a logit of 16 would be off by up to 0.06."""
    with torch.autocast(weights.device.type, enabled=False):
        return nn.functional.linear(inputs.float(), weights, bias)


def owners_of(buffer: RolloutBuffer, device: torch.device) -> Tensor:
    """Return the decision that each choice of a buffer from `take` belongs to."""
    return as_tensor(np.arange(len(buffer.decisions)).repeat(buffer.decisions["listed"]), device)


def of_choices(by_output: Tensor, buffer: RolloutBuffer) -> Tensor:
    """Return the number that each choice's output has, from a row of outputs for each decision."""
    outputs = as_tensor(buffer.choices["output"], by_output.device)
    return by_output.flatten().gather(0, owners_of(buffer, by_output.device) * by_output.shape[1] + outputs).float()


def legal_logits(head: Tensor, head_bias: Tensor, embeddings: Tensor, buffer: RolloutBuffer) -> Tensor:
    """Return the logit of each choice of a buffer from `take`, as `choices.logit_of` has it."""
    (for_features, matrix), (feature_biases, biases) = (x.tensor_split([FEATURES]) for x in (head, head_bias))
    factors = nn.functional.linear(embeddings, for_features, feature_biases).float()
    if is_sparse(head, head.shape[1]):
        return _LegalLogits.apply(embeddings.float(), factors, matrix, biases, buffer)  # type: ignore[no-untyped-call]
    features = as_tensor(buffer.choices["features"], factors.device)
    merits = (factors.index_select(0, owners_of(buffer, factors.device)) * features).sum(1)
    return of_choices(_in_fp32(embeddings, matrix, biases), buffer) + FEATURE_UNIT * merits


def compile_layers() -> None:
    """Run each kernel once, so that compiling doesn't count as training time."""
    decisions, choices = np.empty(0, Decision.dtype), np.empty(0, Choice.dtype)
    matrix, vector = np.empty((0, 0), np.float32), np.empty(0, np.float32)
    _pass_flags(np.empty((0, 0), np.int64), np.empty(0, np.int8), matrix, matrix, False, np.empty(0, np.uint16))
    _write_logits(decisions, choices, matrix, matrix, matrix, vector, vector)
    _write_gradients(decisions, choices, matrix, matrix, vector, matrix, matrix, matrix, vector)
