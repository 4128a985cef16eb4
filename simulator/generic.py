"""Compiled steps that work for any game, built on the contract."""

from .compiled.bits import count, has, nth
from .compiled.dice import Dice, below, pick
from .compiled.jit import inlined, inner
from .compiled.struct import assign
from .contract import apply, constrain, hide, invent_past, legal_word, move_words
from .sampling import Sampler, count_layouts, draw_layout
from .state import NOBODY, State


@inlined
def is_legal(state: State, move: int) -> bool:
    if state.to_move == NOBODY or not 0 <= move >> 6 < move_words(state):
        return False
    return has(legal_word(state, move >> 6), move & 63) == 1


@inner
def _uniform_among_words(state: State, dice: Dice) -> int:
    legal = 0
    for word in range(move_words(state)):
        legal += count(legal_word(state, word))
    rank, word = below(dice, legal), 0
    while True:
        moves = legal_word(state, word)
        if rank < count(moves):
            return 64 * word + nth(moves, rank)
        rank -= count(moves)
        word += 1


@inlined
def uniform_move(state: State, dice: Dice) -> int:
    """Any legal move, all equally likely."""
    return pick(dice, legal_word(state, 0)) if move_words(state) == 1 else _uniform_among_words(state, dice)


@inlined
def play_out_uniformly(state: State, dice: Dice) -> None:
    while state.to_move != NOBODY:
        apply(state, uniform_move(state, dice))


@inlined
def take_view(view: State, state: State, seat: int) -> None:
    assign(view, state)
    hide(view, seat)


@inner
def prepare_sampler(view: State, sampler: Sampler) -> bool:
    """Get ready to draw worlds for a view, and tell whether any fits it."""
    constrain(view, sampler)
    return count_layouts(sampler)


@inner
def draw_world(world: State, view: State, sampler: Sampler, dice: Dice) -> None:
    """Make `world` a whole deal, past included, of which `view` is a view."""
    assign(world, view)
    draw_layout(sampler, world.hands, dice)
    invent_past(world, dice)
    world.viewer = NOBODY
