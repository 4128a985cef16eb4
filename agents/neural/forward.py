"""A network's forward pass for one observation, in compiled code and in integers.

Most inputs and most ReLUs are 0, so a layer adds up only the rows of the others. As in the NNUE of chess engines, the
first layer's sums are kept for each seat, and only the inputs that have changed since are added or taken away. Every
column is scaled so that no input can overflow its sum, so a move never depends on a batch or a machine.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tricklab.simulator.compiled.bits import count
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.encoding import ENCODINGS

from ..core.weights import Weights
from .network import Network
from .outlook import Outlook
from .row_sums import COLUMNS, add_rows, list_bits, multiply_rows, sum_of_squares

_LARGEST = 31_000  # in 16 bits, with room for the rounding of thousands of terms
# Euclidean lengths, once scaled. By Cauchy and Schwarz their product bounds a sum, which then loses its low 16 bits.
_ACTIVATIONS_LENGTH, _COLUMN_LENGTH = np.float32(_LARGEST), 2 * _LARGEST


class Layers(NamedTuple):
    """A network's weights as 16-bit integers, with every matrix padded to the same width."""

    first: Array  # by input and column
    later: Array  # by layer, input and column; the head is the last
    scales: Array  # by layer and column: what a weight of 1 stands for
    biases: Array
    width: int  # of the hidden layers, with padding
    known_outputs: Array
    shared_output: int  # that of the next bid
    untrained_inputs: Array  # the places of flags that mean a kind of decision that the network has never met
    heuristic: Weights
    encoding: int
    answers_jumps: bool
    hides_jumps: bool
    observed: int  # how many of the inputs are the observation's. Any others are the `ContextFlags`


class Workspace(NamedTuple):
    """Scratch arrays for one network's forward pass. Each thread needs its own."""

    observation: Array
    inputs: Array  # the observation as bits
    mask: Array
    last_inputs: Array  # by seat, as bits
    first_sums: Array  # by seat: the first layer's, for those inputs
    totals: Array  # a layer's integer sums
    sums: Array  # those as numbers, with the bias; so in the end the head's
    is_active: Array
    rows: Array  # two lists of those that are to be summed
    activations: Array
    factors: Array  # those as integers
    outlook: Outlook


def words_for(flags: int) -> int:
    """Return how many words of 64 bits hold so many flags."""
    return -(-flags // 64)


def _padded(length: int) -> int:
    return -(-length // COLUMNS) * COLUMNS


def _aligned_zeros(rows: int, columns: int) -> Array:
    """A matrix of 16-bit zeros that begins on a line of the processor's cache."""
    memory = np.zeros(2 * rows * columns + 64, np.uint8)
    return np.ndarray((rows, columns), np.int16, memory, -memory.ctypes.data % 64)


def _scales_of(matrix: Array, is_first: bool) -> Array:
    """For each column, the finest step with which its sum can never overflow."""
    if is_first:
        reach = np.maximum(matrix.clip(min=0).sum(axis=0), -matrix.clip(max=0).sum(axis=0)) / _LARGEST
    else:
        reach = np.maximum(np.sqrt((matrix**2).sum(axis=0)) / _COLUMN_LENGTH, np.abs(matrix).max(axis=0) / _LARGEST)
    return reach.clip(min=1e-30).astype(np.float32)


_QUANTISED: WeakKeyDictionary[Network, Layers] = WeakKeyDictionary()


def layers_of(network: Network) -> Layers:
    """Return a network in the form that compiled code takes. It is worked out once for each."""
    if network not in _QUANTISED:
        _QUANTISED[network] = _quantise(network)
    return _QUANTISED[network]


def quantised(matrices: Sequence[Array], biases: Sequence[Array]) -> tuple[Array, Array, Array, Array, int]:
    """Return the first five fields of `Layers` for some matrices, each by input and output."""
    width = _padded(max(len(matrix) for matrix in matrices[1:]))
    inputs, columns = len(matrices[0]), max(width, _padded(max(matrix.shape[1] for matrix in matrices)))
    rows = _aligned_zeros(inputs + (len(matrices) - 1) * width, columns)
    first, later = rows[:inputs], rows[inputs:].reshape(-1, width, columns)
    scales, padded_biases = np.zeros((2, len(matrices), columns), np.float32)
    for depth, (matrix, integers, bias) in enumerate(zip(matrices, (first, *later), biases, strict=True)):
        exact, used = matrix.astype(np.float64, order="C"), slice(matrix.shape[1])
        scales[depth, used], padded_biases[depth, used] = _scales_of(exact, depth == 0), bias
        integers[: len(matrix), used] = np.rint(exact / scales[depth, used])
    return first, later, scales, padded_biases, width


def quantised_stack(tensors: Mapping[str, Array]) -> tuple[Array, Array, Array, Array, int]:
    """Return `quantised` for the layers of a file."""
    return quantised(
        [tensors["first"], *tensors["hidden"], tensors["head"]], [*tensors["biases"], tensors["head_bias"]]
    )


def bare_layers(stack: tuple[Array, Array, Array, Array, int], heuristic: Weights) -> Layers:
    """Return the layers of a network that is no policy, and so is only ever run by `forward`."""
    return Layers(*stack, np.empty(0, np.float32), 0, np.empty(0, np.int64), heuristic, 0, False, False, len(stack[0]))


def _quantise(network: Network) -> Layers:
    tensors = network.tensors
    return Layers(
        *quantised_stack(tensors),
        tensors["known_outputs"],
        network.shared_output,
        network.untrained_inputs,
        network.heuristic,
        ENCODINGS.index(network.encoding),
        network.answers_jumps,
        network.met_random_jumps,
        network.observed,
    )


def new_workspace(layers: Layers, actions: int, outlook: Outlook | None = None) -> Workspace:
    """Allocate a workspace for a network, in a game with that many actions."""
    inputs, columns = layers.first.shape
    return Workspace(
        observation=np.zeros(inputs, np.int8),
        inputs=np.zeros(words_for(inputs), np.int64),
        mask=np.zeros(actions, np.int8),
        last_inputs=np.zeros((MAX_PLAYERS, words_for(inputs)), np.int64),
        first_sums=np.zeros((MAX_PLAYERS, columns), np.int16),
        totals=np.zeros(columns, np.int16),
        sums=np.zeros(columns, np.float32),
        is_active=np.zeros(columns, np.int8),
        rows=np.zeros((2, max(inputs, columns) + 8), np.uint16),
        activations=np.zeros(columns, np.float32),
        factors=np.zeros(columns, np.int16),
        outlook=Outlook.zeroed() if outlook is None else outlook,
    )


@inlined
def read_flags(observation: Array, words: Array) -> None:
    """Turn a row of flags into words of bits."""
    for word in range(len(words)):
        words[word] = gather(observation, 64 * word)


@inlined
def _update_first_layer(layers: Layers, workspace: Workspace, seat: int) -> None:
    """Bring a seat's sums up to date with the inputs, or begin again where that is less work."""
    last, sums, saved = workspace.last_inputs[seat], workspace.first_sums[seat], 0
    for word in range(len(last)):
        saved += count(workspace.inputs[word]) - count(workspace.inputs[word] ^ last[word])
    if saved < 0:
        for column in range(layers.width):
            sums[column] = 0
    gained = lost = 0
    for word in range(len(last)):
        inputs, before = workspace.inputs[word], last[word] * (saved >= 0)
        gained = list_bits(inputs & ~before, 64 * word, workspace.rows[0], gained)
        lost = list_bits(before & ~inputs, 64 * word, workspace.rows[1], lost)
        last[word] = inputs
    for column in range(0, layers.width, COLUMNS):
        add_rows(sums, layers.first, workspace.rows[0], gained, column, 1)
        add_rows(sums, layers.first, workspace.rows[1], lost, column, -1)


@inlined
def _rescale(
    totals: Array, lost: Any, unit: Any, layers: Layers, depth: int, columns: int, workspace: Workspace
) -> None:
    """Turn a layer's integer sums into numbers. `lost` is what rounding down has taken from each, on average."""
    scales, biases, sums = layers.scales[depth], layers.biases[depth], workspace.sums
    for column in range(columns):
        sums[column] = (np.float32(totals[column]) + lost) * unit * scales[column] + biases[column]


@inlined
def _activate(width: int, workspace: Workspace) -> Any:
    """Apply the ReLU to the sums, and write the results as integer factors. Returns what a factor of 1 stands for."""
    sums, activations, factors, is_active = (
        workspace.sums,
        workspace.activations,
        workspace.factors,
        workspace.is_active,
    )
    for column in range(width):
        activations[column] = sums[column] if sums[column] > 0 else np.float32(0)
    steps = _ACTIVATIONS_LENGTH / np.sqrt(sum_of_squares(activations, width) + np.float32(1e-30))
    for column in range(width):
        factors[column] = np.int32(activations[column] * steps + np.float32(0.5))
    for column in range(width):
        is_active[column] = factors[column] > 0
    return np.float32(1) / steps


@inlined
def first_layer(layers: Layers, workspace: Workspace, seat: int) -> None:
    """Write the first layer's `sums` for the workspace's `inputs`, which are `seat`'s."""
    _update_first_layer(layers, workspace, seat)
    _rescale(workspace.first_sums[seat], np.float32(0), np.float32(1), layers, 0, layers.width, workspace)


@inlined
def next_layer(layers: Layers, workspace: Workspace, depth: int, columns: int) -> None:
    """Apply the ReLU to the `sums`, and replace them by the first `columns` of the layer at this depth."""
    unit, listed = _activate(layers.width, workspace) * np.float32(1 << 16), 0
    for start in range(0, layers.width, 64):
        listed = list_bits(gather(workspace.is_active, start), start, workspace.rows[0], listed)
    for column in range(0, columns, COLUMNS):
        multiply_rows(workspace.totals, layers.later[depth - 1], workspace.rows[0], workspace.factors, listed, column)
    _rescale(workspace.totals, np.float32(listed / 2), unit, layers, depth, columns, workspace)


@outlined
def forward(layers: Layers, workspace: Workspace, seat: int, outputs: int) -> None:
    """Run the network on the workspace's observation, which is `seat`'s. `sums` gets the head's first `outputs`."""
    read_flags(workspace.observation, workspace.inputs)
    first_layer(layers, workspace, seat)
    for depth in range(1, len(layers.scales)):
        next_layer(layers, workspace, depth, outputs + 31 & -32 if depth == len(layers.later) else layers.width)
