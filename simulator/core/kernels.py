"""The kernels through which Python calls the compiled rules. Each works on an array of states of any one game."""

import numpy as np

from ..compiled.bits import has, lowest, without_lowest
from ..compiled.jit import kernel
from ..compiled.rng import Rng
from ..compiled.struct import Array, clone, scratch
from .contract import apply, constrain, hide, legal_word, move_words, score, typical_score, unlogged_moves
from .generic import (
    continue_match,
    deal_from_template,
    draw_weighted_world,
    draw_world,
    is_legal,
    key_of,
    prepare_sampler,
    rng_key_at,
    take_view,
)
from .sampling import Sampler
from .state import NOBODY
from .weighted_sampling import Weighting, add_chances, weigh_layouts

ALL_LEGAL, BAD_ROWS = -1, -2


@kernel
def deal(states: Array, templates: Array, key: int, indices: Array, number: int) -> None:
    """Deal the cards of (key, index, number) into each state. Index i starts from blank i, in a cycle."""
    for row in range(len(states)):
        deal_from_template(states[row], templates[indices[row] % len(templates)], key, indices[row], number)


@kernel
def continue_matches(states: Array, previous: Array) -> None:
    """Run `continue_match` for each row."""
    for row in range(len(states)):
        continue_match(states[row], previous[row])


@kernel
def play(states: Array, rows: Array, moves: Array) -> int:
    """Make a move in each of some rising rows. If one is illegal, make none and return its position."""
    for i in range(len(rows)):
        if not (rows[i - 1] if i else -1) < rows[i] < len(states):
            return BAD_ROWS
        if not is_legal(states[rows[i]], moves[i]):
            return i
    for i in range(len(rows)):
        apply(states[rows[i]], moves[i])
    return ALL_LEGAL


@kernel
def play_sequence(states: Array, moves: Array) -> int:
    """Make moves in the first state until one is illegal, and count those that were made."""
    for made in range(len(moves)):
        if not is_legal(states[0], moves[made]):
            return made
        apply(states[0], moves[made])
    return len(moves)


@kernel
def mark_legal(states: Array, masks: Array) -> None:
    """Set the legal moves in rows of zeros. A view has none unless its seat is to move."""
    for row in range(len(states)):
        state = states[row]
        if state.to_move != NOBODY and (state.viewer == NOBODY or state.viewer == state.to_move):
            for word in range(move_words(state)):
                moves = legal_word(state, word)
                while moves:
                    masks[row, 64 * word + lowest(moves)] = 1
                    moves = without_lowest(moves)


@kernel
def write_scores(states: Array, scores: Array) -> None:
    """Write the scores of finished deals, by [row, seat]."""
    for row in range(len(states)):
        for seat in range(scores.shape[1]):
            scores[row, seat] = score(states[row], seat)


@kernel
def _write_typical_scores(states: Array, scores: Array) -> None:
    for row in range(len(states)):
        scores[row] = typical_score(states[row])


def typical_scores(states: Array) -> Array:
    """Return the `typical_score` of each of some deals, views or templates."""
    _write_typical_scores(states, scores := np.empty(len(states)))
    return scores


@kernel
def turn_into_views(states: Array, seat: int) -> None:
    """Blank in each state what a seat has not seen."""
    for row in range(len(states)):
        hide(states[row], seat)


@kernel
def gather_views(
    states: Array, players: Array, key: int, indices: Array, rows: Array, views: Array, keys: Array
) -> int:
    """List the rows where one of that row's set of `players` is to move, with the mover's view and dice."""
    found = 0
    for row in range(len(states)):
        state = states[row]
        if state.to_move != NOBODY and has(players[row], state.player_at[state.to_move]):
            take_view(views[found], state, state.to_move)
            keys[found] = rng_key_at(state, key, indices[row])
            rows[found] = row
            found += 1
    return found


@kernel
def write_keys(states: Array, seat: int, keys: Array) -> None:
    """Write the key of a seat's view of each state. With NOBODY it is the mover's, or 0 where the deal is over."""
    for row in range(len(states)):
        view, viewer = clone(states[row]), states[row].to_move if seat == NOBODY else seat
        keys[row] = 0
        if viewer != NOBODY:
            if view.viewer == NOBODY:
                hide(view, viewer)
            keys[row] = key_of(view)


@kernel
def write_places(states: Array, places: Array) -> None:
    """Write the place of each card that lies in one, by [row, card]. The skat or stock comes after the seats."""
    for row in range(len(states)):
        for place in range(len(states[row].hands)):
            cards = states[row].hands[place]
            while cards:
                places[row, lowest(cards)], cards = min(place, states[row].seats), without_lowest(cards)


@kernel
def draw_worlds(views: Array, sampler: Sampler, key: int, worlds: Array) -> bool:
    """Fill `worlds` with deals that fit the first view, and tell whether any does."""
    if not prepare_sampler(views[0], sampler):
        return False
    rng = scratch(Rng)
    rng.key = key
    for row in range(len(worlds)):
        draw_world(worlds[row], views[0], sampler, rng)
    return True


@kernel
def fill_sampler(views: Array, sampler: Sampler) -> None:
    """Write down what the first view knows of the unseen cards."""
    constrain(views[0], sampler)


@kernel
def tabulate_weights(views: Array, weights: Array, sampler: Sampler, weighting: Weighting) -> bool:
    """Prepare for weighted draws, and tell whether any layout has weight. `fill_sampler` comes first."""
    return weigh_layouts(sampler, weighting, weights, len(views[0].hands))


@kernel
def write_chances(views: Array, sampler: Sampler, weighting: Weighting, flows: Array, chances: Array) -> None:
    """Run `add_chances` for the first view."""
    add_chances(sampler, weighting, len(views[0].hands), flows, chances)


@kernel
def draw_weighted_worlds(views: Array, sampler: Sampler, weighting: Weighting, key: int, worlds: Array) -> None:
    """Like `draw_worlds`, with the weights that `tabulate_weights` has been given."""
    rng = scratch(Rng)
    rng.key = key
    for row in range(len(worlds)):
        draw_weighted_world(worlds[row], views[0], sampler, weighting, rng)


@kernel
def hide_from(states: Array, seats: Array) -> None:
    """Turn each state into the view of a seat."""
    for row in range(len(states)):
        hide(states[row], seats[row])


@kernel
def write_history(states: Array, moves: Array, movers: Array) -> int:
    """Write out every move of the first state, and count them."""
    state = states[0]
    early = unlogged_moves(state, moves, movers)
    for entry in range(state.logged):
        moves[early + entry], movers[early + entry] = state.moves[entry], state.movers[entry]
    return early + state.logged
