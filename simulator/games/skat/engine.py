"""The course of a Skat deal, from the shuffle to the last trick."""

from ...compiled.bits import count
from ...compiled.jit import implements, inlined, inner
from ...compiled.rng import Rng, pick_several
from ...compiled.struct import assign, scratch
from ...core.contract import apply, carry_over, deal_cards, legal_word, move_words, restart, rewind
from ...core.state import NOBODY, following, gather_trick, lay_on_trick, take_back_cards
from .auction import call, legal_calls, open_auction
from .cards import ALL_CARDS, BEATERS, SUIT_OF, UNDECIDED, is_null, points_of
from .moves import FIRST_BID, WORDS
from .preparation import legal_preparations, prepare
from .queue import is_schieberamsch, next_queue, starts_bock
from .scoring import counted_points, declarer_score
from .state import (
    BIDDING,
    CHOOSING,
    DECLARING,
    FOREHAND,
    GRAND_HAND_ROUND,
    HAND_SIZE,
    HOLDING,
    OVER,
    PLAYING,
    SKAT,
    SKAT_SIZE,
    SkatState,
)

_WORDS_IN = {BIDDING: WORDS} | dict.fromkeys((CHOOSING, DECLARING, GRAND_HAND_ROUND), -(-FIRST_BID // 64))
_WORDS_BY_PHASE = sum(_WORDS_IN.get(phase, 1) << 4 * phase for phase in range(OVER + 1))  # four bits for each


@inner
def begin(state: SkatState, queue: int) -> None:
    """Get a state ready for its first move, with that many special deals owed."""
    state.queue = queue
    open_auction(state)
    if is_schieberamsch(state.rules, queue):
        state.phase, state.to_move = GRAND_HAND_ROUND, FOREHAND


@implements(deal_cards, SkatState)
@inner
def _deal_cards(state: SkatState, rng: Rng) -> None:
    rest = ALL_CARDS
    for place in range(SKAT, 0, -1):  # forehand gets what is left, which saves the most draws
        cards = pick_several(rng, rest, SKAT_SIZE if place == SKAT else HAND_SIZE)
        state.hands[place] = state.dealt[place] = cards
        rest ^= cards
    state.hands[FOREHAND] = state.dealt[FOREHAND] = rest


@implements(carry_over, SkatState)
@inner
def _carry_over(state: SkatState, previous: SkatState) -> None:
    started = previous.declarer != NOBODY and starts_bock(
        previous.kind,
        previous.terms,
        previous.kontras,
        counted_points(previous),
        declarer_score(previous),
    )
    begin(state, next_queue(state.rules, previous.queue, started))


@implements(move_words, SkatState)
@inlined
def _move_words(state: SkatState) -> int:
    return _WORDS_BY_PHASE >> 4 * state.phase & 15


@implements(legal_word, SkatState)
@inlined
def _legal_word(state: SkatState, word: int) -> int:
    if state.phase == PLAYING:
        return following(state, state.hands[state.to_move & 3])
    return legal_calls(state, word) if state.phase <= HOLDING else legal_preparations(state, word)


@inlined
def _play_card(state: SkatState, card: int) -> None:
    kind = state.kind & 15
    lay_on_trick(state, card, SUIT_OF[kind, card & 31], BEATERS[kind, card & 31])
    if state.on_table == 3:
        state.points[state.best_seat & 3] += points_of(state.trick)
        gather_trick(state)
        null_lost = is_null(kind) and state.best_seat == state.declarer
        if null_lost or count(state.played) == 3 * HAND_SIZE:
            state.phase, state.to_move = OVER, NOBODY


@implements(apply, SkatState)
@inlined
def _apply(state: SkatState, move: int) -> None:
    state.turn += 1
    if state.phase == PLAYING:
        _play_card(state, move)
    elif state.phase <= HOLDING:
        call(state, move)
    else:
        prepare(state, move)


@implements(rewind, SkatState)
@inner
def _rewind(world: SkatState) -> None:
    if world.played:
        take_back_cards(world)
        world.phase, world.points[0], world.points[1], world.points[2] = PLAYING, 0, 0, 0


@implements(restart, SkatState)
@inner
def _restart(world: SkatState) -> None:
    start = scratch(SkatState)
    start.players, start.seats, start.number, start.length = world.players, world.seats, world.number, world.length
    for player in range(world.players):
        start.player_at[player], start.totals[player] = world.player_at[player], world.totals[player]
    for word in range(WORDS):
        start.in_use[word] = world.in_use[word]
    for place in range(SKAT + 1):
        start.hands[place] = start.dealt[place] = world.dealt[place]
    assign(start.rules, world.rules)
    start.viewer, start.declarer, start.kind = NOBODY, NOBODY, UNDECIDED
    begin(start, world.queue)
    assign(world, start)
