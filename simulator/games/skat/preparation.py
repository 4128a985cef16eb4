"""All that lies between the auction and the first lead: the skat, the declaration, and the house's questions."""

from ...compiled.bits import bit, has, span
from ...compiled.jit import inlined, inner, outlined
from ...core.state import NOBODY, log
from .cards import GRAND, JACKS, LOWEST_TRUMP, RAMSCH, REVOLUTION, SAXON
from .moves import (
    ACCEPT,
    ANNOUNCEMENTS,
    FIRST_BID,
    FIRST_DECLARATION,
    FIRST_NULL,
    GRAND_HAND,
    HAND_DECLARATIONS,
    KIND_DECLARED,
    KONTRA,
    NULL_VALUE,
    OFFER,
    PASS,
    PICKUP,
    PUSH,
    RE,
    REFUSE,
    RUM,
    SCHNEIDER,
    SKAT_SHOWN,
    SPITZE_DECLARATIONS,
    TAKE,
    TERMS_DECLARED,
)
from .queue import is_schieberamsch
from .state import (
    ACCEPTED,
    ANSWERING_OFFER,
    ASKING_KONTRA,
    ASKING_RE,
    CHOOSING,
    DECLARING,
    DISCARDING,
    FOREHAND,
    GRAND_HAND_ROUND,
    HAND_SIZE,
    OFFERING,
    OVER,
    PLAYING,
    POOLING,
    PUSHING,
    REARHAND,
    REFUSED,
    SKAT,
    SKAT_SIZE,
    Rules,
    SkatState,
    first_defender,
    second_defender,
)
from .values import full_terms


@inlined
def _legal_declarations(state: SkatState, word: int) -> int:
    moves: int = state.in_use[word] & span(word, FIRST_DECLARATION, FIRST_BID)
    moves &= HAND_DECLARATIONS[word] if state.phase == CHOOSING else ~HAND_DECLARATIONS[word]
    too_cheap = 0
    for value in NULL_VALUE:
        too_cheap += value < state.bid
    moves &= ~span(word, FIRST_NULL, FIRST_NULL + too_cheap)
    if state.rules.spitze:
        for kind in range(SAXON + 1):
            if not has(state.hands[state.to_move], LOWEST_TRUMP[kind]):
                moves &= ~SPITZE_DECLARATIONS[kind, word]
    return moves


@outlined
def legal_preparations(state: SkatState, word: int) -> int:
    """Return `legal_word` between the auction and the first lead."""
    phase = state.phase
    if phase == DECLARING or phase == CHOOSING:
        takes = span(word, PICKUP, RUM + 1) & state.in_use[word] if phase == CHOOSING else 0
        return takes | _legal_declarations(state, word)
    if phase == GRAND_HAND_ROUND:
        return span(word, PASS, PASS + 1) | span(word, GRAND_HAND, GRAND_HAND + 1)
    if word > 0:
        return 0
    hand: int = state.hands[state.to_move]
    if phase == DISCARDING:
        return hand & ~JACKS if state.kind == RAMSCH else hand
    if phase == POOLING:
        return hand & ~state.laid[state.to_move]
    if phase == PUSHING:
        return bit(TAKE) | bit(PUSH)
    if phase == ANSWERING_OFFER:
        return bit(ACCEPT) | bit(REFUSE)
    return bit(PASS) | bit(KONTRA if phase == ASKING_KONTRA else RE if phase == ASKING_RE else OFFER)


@inlined
def _start_play(state: SkatState) -> None:
    state.phase, state.to_move = PLAYING, FOREHAND


@inlined
def _take_two_cards(state: SkatState) -> None:
    seat = state.to_move
    state.taken[seat] = state.hands[SKAT]
    state.hands[seat] |= state.hands[SKAT]
    state.hands[SKAT] = 0
    state.takers |= bit(seat)
    state.phase, state.owed = DISCARDING, SKAT_SIZE


@inlined
def _pass_two_cards_on(state: SkatState) -> None:
    if state.to_move == REARHAND:
        _start_play(state)
    else:
        state.phase = PUSHING
        state.to_move += 1


@inlined
def _lay_down(state: SkatState, card: int) -> None:
    seat = state.to_move
    state.secrets |= bit(state.logged - 1)
    state.laid[seat] |= bit(card)
    state.owed -= 1
    if state.phase == POOLING:
        if state.owed == 0:
            partner = second_defender(state)
            state.hands[partner] = state.taken[partner] = state.hands[seat] & ~state.laid[seat]
            state.hands[seat] = state.laid[seat]
            _start_play(state)
        return
    state.hands[seat] &= ~bit(card)
    state.hands[SKAT] |= bit(card)
    if state.owed == 0 and state.kind == RAMSCH:
        _pass_two_cards_on(state)
    elif state.owed == 0:
        state.phase = DECLARING


@inlined
def may_be_offered(rules: Rules, kind: int, terms: int, kontras: int, queue: int) -> bool:
    """Tell whether the defenders may give this game up, under the house rule `schenken`."""
    plain_grand = kind == GRAND and terms & ANNOUNCEMENTS == 0 and kontras == 0
    return rules.schenken and plain_grand and not is_schieberamsch(rules, queue)


@inner
def _after_kontra(state: SkatState) -> None:
    first, second = first_defender(state), second_defender(state)
    if state.kind == REVOLUTION:
        state.taken[first] = state.hands[second]
        state.hands[first] |= state.hands[second]
        state.hands[second] = 0
        state.phase, state.to_move, state.owed = POOLING, first, HAND_SIZE
    elif may_be_offered(state.rules, state.kind, state.terms, state.kontras, state.queue):
        state.phase, state.to_move = OFFERING, first
    else:
        _start_play(state)


@inlined
def _declare(state: SkatState, move: int) -> None:
    state.declarer, state.declaration, state.kind = state.to_move, move, KIND_DECLARED[move]
    state.terms |= full_terms(state.rules, state.kind, TERMS_DECLARED[move])
    if state.rules.kontra:
        state.phase, state.to_move = ASKING_KONTRA, first_defender(state)
    else:
        _after_kontra(state)


@inlined
def _decline(state: SkatState) -> None:
    if state.phase == GRAND_HAND_ROUND and state.to_move == REARHAND:
        state.phase, state.to_move, state.kind = PUSHING, FOREHAND, RAMSCH
    elif state.phase == GRAND_HAND_ROUND:
        state.to_move += 1
    elif state.phase == OFFERING:
        _start_play(state)
    elif state.phase == ASKING_KONTRA and state.to_move == first_defender(state):
        state.to_move = second_defender(state)
    else:
        _after_kontra(state)


@outlined
def prepare(state: SkatState, move: int) -> None:
    """Make a legal move between the auction and the first lead."""
    log(state, move)
    if move < PASS:
        _lay_down(state, move)
    elif move >= FIRST_DECLARATION:
        _declare(state, move)
    elif move == PASS:
        _decline(state)
    elif move == PICKUP or move == RUM or move == TAKE:
        state.terms |= SKAT_SHOWN if move == RUM else 0
        _take_two_cards(state)
    elif move == PUSH:
        state.pushes += 1
        _pass_two_cards_on(state)
    elif move == KONTRA:
        state.kontras, state.phase, state.to_move = 1, ASKING_RE, state.declarer
    elif move == RE:
        state.kontras = 2
        _after_kontra(state)
    elif move == OFFER and state.to_move == first_defender(state):
        state.to_move = second_defender(state)
    elif move == OFFER:
        state.phase, state.to_move = ANSWERING_OFFER, state.declarer
    elif move == ACCEPT:
        state.offer, state.phase, state.to_move = ACCEPTED, OVER, NOBODY
    else:
        state.offer = REFUSED
        state.terms |= SCHNEIDER
        _start_play(state)
