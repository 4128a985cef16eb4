"""Compiled steps that work for any game, built on the contract."""

from ..compiled.bits import count, has, nth
from ..compiled.jit import inlined, inner, outlined
from ..compiled.rng import Rng, fold_in, pick, random_below
from ..compiled.struct import assign, scratch, word_of, words_in
from .contract import apply, carry_over, constrain, deal_cards, hide, invent_past, legal_word, move_words, score
from .sampling import Sampler, count_layouts, draw_layout
from .state import NOBODY, State
from .weighted_sampling import Weighting, draw_weighted_layout


@inlined
def is_legal(state: State, move: int) -> bool:
    """Tell whether any integer is a legal move now."""
    if state.to_move == NOBODY or not 0 <= move >> 6 < move_words(state):
        return False
    return has(legal_word(state, move >> 6), move & 63) == 1


@inner
def _uniform_among_words(state: State, rng: Rng) -> int:
    legal = 0
    for word in range(move_words(state)):
        legal += count(legal_word(state, word))
    rank, word = random_below(rng, legal), 0
    while True:
        moves = legal_word(state, word)
        if rank < count(moves):
            return 64 * word + nth(moves, rank)
        rank -= count(moves)
        word += 1


@inlined
def uniform_move(state: State, rng: Rng) -> int:
    """Draw a legal move, all equally likely."""
    return pick(rng, legal_word(state, 0)) if move_words(state) == 1 else _uniform_among_words(state, rng)


@inlined
def play_out_uniformly(state: State, rng: Rng) -> None:
    """Finish a deal with uniformly random moves."""
    while state.to_move != NOBODY:
        apply(state, uniform_move(state, rng))


@inlined
def take_view(view: State, state: State, seat: int) -> None:
    """Overwrite `view` with what a seat knows of a state."""
    assign(view, state)
    hide(view, seat)


@inlined
def key_of(view: State) -> int:
    """Return a hash of a whole view, which has perfect recall: the key of its information set."""
    key = 0
    for place in range(words_in(view)):
        key += fold_in(word_of(view, place), place)
    return key


@inlined
def rng_key_at(state: State, key: int, index: int) -> int:
    """Return the key of the mover's random numbers at this turn of the deal or match `index`."""
    return fold_in(fold_in(fold_in(fold_in(key, index), state.number), state.to_move), state.turn)


@inner
def deal_from_template(state: State, template: State, key: int, index: int, number: int) -> None:
    """Overwrite a state with a template, and deal the cards that (key, index, number) address."""
    assign(state, template)
    rng = scratch(Rng)
    rng.key = fold_in(fold_in(key, index), number)
    deal_cards(state, rng)


@inner
def continue_match(state: State, previous: State) -> None:
    """Carry the totals, and whatever else the game keeps, from a finished deal into the next."""
    for seat in range(previous.players):
        player = previous.player_at[seat]
        state.totals[player] = previous.totals[player] + score(previous, seat)
    carry_over(state, previous)


@inlined
def lead_given_total(own: int, total: int, players: int) -> float:
    """A score less the mean of the others', given the sum of all."""
    return (own * players - total) / (players - 1)


@inner
def lead_over_table(state: State, seat: int) -> float:
    """A seat's score less the mean of the others'. A Skat defender's own classic score is always 0."""
    total = 0
    for other in range(state.players):
        total += score(state, other)
    return lead_given_total(score(state, seat), total, state.players)


@outlined
def prepare_sampler(view: State, sampler: Sampler) -> bool:
    """Get ready to draw worlds for a view, and tell whether any fits it."""
    constrain(view, sampler)
    return count_layouts(sampler)


@outlined
def draw_world(world: State, view: State, sampler: Sampler, rng: Rng) -> None:
    """Draw a determinization: make `world` a whole deal, past included, of which `view` is a view."""
    assign(world, view)
    draw_layout(sampler, world.hands, rng)
    invent_past(world, rng)
    world.viewer = NOBODY


@inner
def draw_weighted_world(world: State, view: State, sampler: Sampler, weighting: Weighting, rng: Rng) -> None:
    """Like `draw_world`, with a weight for each card in each place."""
    assign(world, view)
    draw_weighted_layout(sampler, weighting, world.hands, rng)
    invent_past(world, rng)
    world.viewer = NOBODY
