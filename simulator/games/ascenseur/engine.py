"""The course of an Ascenseur round, from the shuffle to the score."""

from ...compiled.bits import bit, count, has, span
from ...compiled.jit import implements, inlined, inner
from ...compiled.rng import Rng, pick, pick_several
from ...core.contract import (
    apply,
    deal_cards,
    legal_word,
    move_words,
    outcome,
    rewind,
    score,
    typical_score,
)
from ...core.state import NOBODY, following, gather_trick, lay_on_trick, left_of, log, take_back_cards
from .state import (
    BETTING,
    FIRST_BET,
    NO_BET,
    OVER,
    PLAYING,
    STOCK,
    SUIT_OF,
    AscenseurState,
    Rules,
    beaters_of,
)


@inner
def hook_bet(hooked: bool, cards: int, earlier_bets: int) -> int:
    """The bet that the dealer may not make, given the sum of the others', or NO_BET."""
    return cards - earlier_bets if hooked and earlier_bets <= cards else NO_BET


@inner
def round_score(rules: Rules, bet: int, tricks: int) -> int:
    """Return the score for a bet and the tricks that were taken."""
    if bet != tricks:
        return rules.per_trick_on_miss * tricks - rules.miss_penalty * abs(bet - tricks)
    return rules.exact_bonus + rules.per_trick * bet if bet else int(rules.zero_bonus)


@implements(typical_score, AscenseurState)
@inner
def _typical_score(state: AscenseurState) -> float:
    rules = state.rules
    per_trick = max(rules.per_trick - 2.0, 0.0) + rules.per_trick_on_miss
    return max(max(rules.exact_bonus, rules.zero_bonus) + per_trick + rules.miss_penalty, 1.0)


@inner
def turn_card(state: AscenseurState, card: int) -> None:
    """Turn a card up, which makes its suit trumps."""
    state.turned, state.trumps = card, SUIT_OF[card]


@implements(deal_cards, AscenseurState)
@inner
def _deal_cards(state: AscenseurState, rng: Rng) -> None:
    rest = state.deck
    for seat in range(state.seats):
        state.hands[seat] = pick_several(rng, rest, state.cards)
        rest ^= state.hands[seat]
    if state.turns_card:
        turn_card(state, pick(rng, rest))
        rest ^= bit(state.turned)
    state.hands[STOCK] = rest


@implements(move_words, AscenseurState)
@inlined
def _move_words(state: AscenseurState) -> int:
    return 2 if state.phase == BETTING and FIRST_BET + state.cards >= 64 else 1


@implements(legal_word, AscenseurState)
@inlined
def _legal_word(state: AscenseurState, word: int) -> int:
    if state.phase == PLAYING:
        hand: int = state.hands[state.to_move & 7]
        if state.rules.must_trump and state.on_table > 0 and hand & state.led == 0 and hand & state.trumps:
            return hand & state.trumps
        return following(state, hand)
    bets = span(word, FIRST_BET, FIRST_BET + state.cards + 1)
    forbidden = hook_bet(state.hooked, state.cards, state.bet_total)
    if state.to_move == state.seats - 1 and forbidden != NO_BET:
        bets &= ~span(word, FIRST_BET + forbidden, FIRST_BET + forbidden + 1)
    return bets


@inlined
def _bet(state: AscenseurState, move: int) -> None:
    log(state, move)
    state.bets[state.to_move] = move - FIRST_BET
    state.bet_total += move - FIRST_BET
    state.to_move = left_of(state, state.to_move)
    if state.to_move == 0:
        state.phase = PLAYING


@inlined
def _play_card(state: AscenseurState, card: int) -> None:
    if state.rules.must_trump and state.on_table > 0 and not has(state.led | state.trumps, card):
        state.voids[state.to_move] |= state.trumps
    lay_on_trick(state, card, SUIT_OF[card & 63], beaters_of(state, card))
    if state.on_table == state.seats:
        gather_trick(state)
        if count(state.played_by[0]) == state.cards:
            state.phase, state.to_move = OVER, NOBODY


@implements(apply, AscenseurState)
@inlined
def _apply(state: AscenseurState, move: int) -> None:
    state.turn += 1
    if state.phase == PLAYING:
        _play_card(state, move)
    else:
        _bet(state, move)


@implements(score, AscenseurState)
@inner
def _score(state: AscenseurState, seat: int) -> int:
    return round_score(state.rules, state.bets[seat], state.tricks[seat])


@implements(outcome, AscenseurState)
@inner
def _outcome(state: AscenseurState, seat: int) -> int:
    return 1 if state.bets[seat] == state.tricks[seat] else -1


@implements(rewind, AscenseurState)
@inner
def _rewind(world: AscenseurState) -> None:
    take_back_cards(world)
    world.phase, world.logged, world.turn, world.bet_total = BETTING, 0, 0, 0
    for seat in range(world.seats):
        world.bets[seat] = NO_BET
