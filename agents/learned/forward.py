"""A network's forward pass for one observation, in compiled code.

Most inputs and most ReLUs are 0, so a layer adds up only the rows of the others. The weights are held in 16 bits, which
lets them stay in the processor's cache. Sums go in a fixed order, so a move never depends on a batch or a machine.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import Array

from ..quick import WEIGHTS_FILES
from ..weights import Weights
from .network import SYLLABUSES, Network

_LANES = 128  # sums that are held in registers at once
_KINDS_OF_DECISION = ("phase", "kind", "betting")  # parts of the compact observation


class Layers(NamedTuple):
    """Every matrix, the head last, one below the other and padded to the same width."""

    rows: Array
    first_rows: Array  # by layer
    scales: Array
    biases: Array
    width: int  # of the hidden layers, with padding
    known_outputs: Array
    strange_inputs: Array  # the places of flags that mean a kind of decision that the network has never met
    caution: Array
    heuristic: Weights


class Room(NamedTuple):
    """For one thread to work in."""

    observation: Array
    mask: Array
    sums: Array  # of the layer that was worked out last, so in the end of the head
    is_active: Array
    places: Array  # of the active rows
    values: Array


def _padded(length: int) -> int:
    return -(-length // _LANES) * _LANES


def layers_of(network: Network) -> Layers:
    tensors, layout = network.tensors, network.rules.observation_layout("compact")
    matrices, biases = (
        [tensors["first"], *tensors["hidden"], tensors["head"]],
        [*tensors["biases"], tensors["head_bias"]],
    )
    width, outputs = map(_padded, tensors["head"].shape)
    columns, first_rows = max(width, outputs), np.cumsum([0, *map(len, matrices)])
    scales = np.array([max(np.abs(matrix).max(), 1e-30) / 32767 for matrix in matrices], np.float32)
    spare = np.zeros(first_rows[-1] * columns + 32, np.int16)
    rows = spare[-spare.ctypes.data % 64 // 2 :][: len(spare) - 32].reshape(-1, columns)  # on a line of the cache
    for matrix, first, scale in zip(matrices, first_rows, scales, strict=False):
        rows[first : first + len(matrix), : matrix.shape[1]] = np.rint(matrix / scale)
    kinds = np.r_[tuple(layout[part] for part in _KINDS_OF_DECISION if part in layout)]
    return Layers(
        rows,
        first_rows,
        scales,
        np.stack([np.pad(bias, (0, columns - len(bias))) for bias in biases]),
        width,
        tensors["known_outputs"],
        kinds[tensors["known_inputs"][kinds] == 0],
        SYLLABUSES[network.game].caution,
        WEIGHTS_FILES[network.game].weights,
    )


def room_for(layers: Layers, actions: int) -> Room:
    inputs, columns = layers.first_rows[1], layers.rows.shape[1]
    most = max(inputs, columns)
    observation, mask, is_active = (np.zeros(length, np.int8) for length in (inputs, actions, columns))
    sums, values = (np.zeros(length, np.float32) for length in (columns, most))
    return Room(observation, mask, sums, is_active, np.zeros(most, np.int64), values)


def _sum_rows(typing: Any, *kinds: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, bias, rows, places, values = (
            context.make_array(kind)(context, builder, array) for kind, array in zip(kinds[:5], args, strict=False)
        )
        (listed, start), columns = args[5:], builder.extract_value(rows.shape, 1)
        floats, shorts, lane = (
            ir.VectorType(ir.FloatType(), _LANES),
            ir.VectorType(ir.IntType(16), _LANES),
            ir.IntType(32),
        )

        def vector_at(array: Any, offset: Any, kind: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(vector_at(bias, start, floats), align=4))
        with cgutils.for_range(builder, listed) as loop:
            place, value = (builder.load(builder.gep(array.data, [loop.index])) for array in (places, values))
            row = builder.load(vector_at(rows, builder.add(builder.mul(place, columns), start), shorts), align=2)
            first = builder.insert_element(floats(None), value, lane(0))
            factor = builder.shuffle_vector(first, first, ir.VectorType(lane, _LANES)(None))
            builder.store(builder.fadd(builder.load(total), builder.fmul(builder.sitofp(row, floats), factor)), total)
        builder.store(builder.load(total), vector_at(sums, start, floats), align=4)
        return context.get_dummy_value()

    return types.void(*kinds[:5], types.int64, types.int64), emit


if TYPE_CHECKING:
    sum_rows: Callable[[Array, Array, Array, Array, Array, int, int], None]
else:

    @intrinsic
    def sum_rows(typing, sums, bias, rows, places, values, listed, start):
        """In _LANES columns from `start`: the bias, plus the first `listed` rows in `places` times their `values`."""
        return _sum_rows(typing, sums, bias, rows, places, values, listed, start)


@inlined
def _list_active(flags: Array, inputs: Array, length: int, first_row: int, scale: float, room: Room) -> int:
    listed = np.uint64(0)
    for start in range(0, length, 64):
        active = gather(flags, start)
        while active:
            place, active = np.uint64(start + lowest(active)), without_lowest(active)
            room.places[listed], room.values[listed] = first_row + np.int64(place), np.float32(inputs[place]) * scale
            listed += np.uint64(1)
    return np.int64(listed)  # type: ignore[return-value]


@inner
def forward(layers: Layers, room: Room, outputs: int) -> None:
    """From the room's observation to at least the first `outputs` numbers of the head."""
    seen, sums, head = room.observation, room.sums, len(layers.scales) - 1
    listed = _list_active(seen, seen, len(seen), 0, layers.scales[0], room)
    for depth in range(head + 1):
        for start in range(0, outputs if depth == head else layers.width, _LANES):
            sum_rows(sums, layers.biases[depth], layers.rows, room.places, room.values, listed, start)
        if depth < head:
            for place in range(layers.width):
                room.is_active[place] = sums[place] > 0
            first_row, scale = layers.first_rows[depth + 1], layers.scales[depth + 1]
            listed = _list_active(room.is_active, sums, layers.width, first_row, scale, room)
