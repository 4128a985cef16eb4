"""Walks every way in which a game can go, in compiled code, and writes it down in sequence form.

A *sequence* is a move in an information set, and stands for all that its seat has done to get there. Sequence 0 is the
empty one. An *ending* is a finished deal, with each seat's last sequence. Forced moves are no decisions.
"""

from typing import NamedTuple

import numpy as np

from tricklab.envs.episodes import only_move
from tricklab.envs.rewards import Payout, write_payout
from tricklab.simulator.compiled.bits import count, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array, Struct, assign, field, reserve
from tricklab.simulator.core.contract import apply, legal_word
from tricklab.simulator.core.exact import Signatures, deal_numbered, move_key, sign_view
from tricklab.simulator.core.generic import take_view
from tricklab.simulator.core.state import MAX_PLAYERS, NOBODY, State

DONE, NO_ROOM_FOR_ENDINGS, NO_ROOM_FOR_SETS = range(3)


class InformationSet(Struct):
    """Its sequences are those from `first` up to `stop`."""

    key: int = field(np.int64)
    first: int = field(np.int32)
    stop: int = field(np.int32)
    parent: int = field(np.int32)  # the seat's last sequence before it
    seat: int = field(np.int32)


class Sequence(Struct):
    """A move in an information set, or several that symmetry makes alike."""

    key: int = field(np.int64)
    move: int = field(np.int32)  # in the set's view
    alike: int = field(np.int32)


class Counts(Struct):
    """How much has been written."""

    sets: int = field(np.int64)
    sequences: int = field(np.int64)
    endings: int = field(np.int64)
    decisions: int = field(np.int64)


class Frame(Struct):
    """A node on the path from the deal to the present one."""

    signatures: Signatures = field(Signatures)
    untried: int = field(np.int64)  # its moves
    first: int = field(np.int64)  # of its information set's sequences
    weight: float = field(np.float64)  # for how many paths it stands
    last: Array = field(np.int32, MAX_PLAYERS)  # by seat: the last sequence


class Written(NamedTuple):
    """A tree's arrays. A set comes after the one that holds its parent."""

    sets: Array
    views: Array  # one of each set
    sequences: Array
    lasts: Array  # by [ending, seat]
    payoffs: Array  # likewise: the reward, times the ending's weight and the number of other players


@inlined
def _set_of(state: State, frame: Frame, slots: Array, tree: Written, counts: Counts) -> int:
    """Find the mover's information set in a hash table, or add it. Return its number, or -1 if there is no room."""
    key = frame.signatures.key
    slot = key & len(slots) - 1
    while slots[slot]:
        if tree.sets[slots[slot] - 1].key == key:
            return slots[slot] - 1
        slot = slot + 1 & len(slots) - 1
    if counts.sets == len(tree.sets) or counts.sequences + count(frame.untried) > len(tree.sequences):
        return -1
    new, moves = tree.sets[counts.sets], frame.untried
    new.key, new.first, new.parent, new.seat = key, counts.sequences, frame.last[state.to_move], state.to_move
    take_view(tree.views[counts.sets], state, state.to_move)
    while moves:
        own, place = move_key(state, frame.signatures, lowest(moves)), new.first
        while place < counts.sequences and tree.sequences[place].key != own:
            place += 1
        sequence = tree.sequences[place]
        if place == counts.sequences:
            sequence.key, sequence.move, sequence.alike = own, lowest(moves), 0
            counts.sequences += 1
        sequence.alike, moves = sequence.alike + 1, without_lowest(moves)
    new.stop, counts.sets = counts.sequences, counts.sets + 1
    slots[slot] = counts.sets
    return counts.sets - 1


@inlined
def _write_ending(state: State, frame: Frame, reward: int, tree: Written, counts: Counts) -> None:
    """Rewards are scaled to whole numbers, which float32 holds exactly."""
    payout = reserve(Payout)
    write_payout(state, reward, False, payout)
    for seat in range(state.seats):
        tree.lasts[counts.endings, seat] = frame.last[seat]
        tree.payoffs[counts.endings, seat] = payout.rewards[state.player_at[seat]] * (state.players - 1) * frame.weight
    counts.endings += 1


@inlined
def _descend(state: State, frame: Frame, child: State, below: Frame, sequences: Array) -> None:
    """Make the next untried move. Moves that are alike share their sequence's probability."""
    move, place = lowest(frame.untried), frame.first
    frame.untried, key = without_lowest(frame.untried), move_key(state, frame.signatures, move)
    while sequences[place].key != key:
        place += 1
    assign(child, state)
    assign(below, frame)
    below.last[state.to_move], below.weight = place, frame.weight / sequences[place].alike
    apply(child, move)


@kernel
def walk_deals(
    templates: Array,
    first: int,
    stop: int,
    is_symmetric: bool,
    reward: int,
    states: Array,
    frames: Array,
    slots: Array,
    tree: Written,
    counts: Counts,
) -> int:
    """Add the deals with some numbers to a tree, depth first. `states` and `frames` are a stack of zeros."""
    for number in range(first, stop):
        assign(states[0], templates[0])
        frames[0].weight = deal_numbered(states[0], number, is_symmetric)
        depth, is_new = 0 if frames[0].weight else -1, True
        while depth >= 0:
            state, frame = states[depth], frames[depth]
            if is_new:
                while state.to_move != NOBODY and only_move(state) >= 0:
                    apply(state, only_move(state))
                if state.to_move == NOBODY:
                    if counts.endings == len(tree.lasts):
                        return NO_ROOM_FOR_ENDINGS
                    _write_ending(state, frame, reward, tree, counts)
                    frame.untried = 0
                else:
                    sign_view(state, is_symmetric, frame.signatures)
                    frame.untried, counts.decisions = legal_word(state, 0), counts.decisions + 1
                    found = _set_of(state, frame, slots, tree, counts)
                    if found < 0:
                        return NO_ROOM_FOR_SETS
                    frame.first = tree.sets[found].first
            is_new = frame.untried != 0
            if is_new:
                _descend(state, frame, states[depth + 1], frames[depth + 1], tree.sequences)
            depth += 1 if is_new else -1
    return DONE
