"""Ascenseur's bets."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inner, outlined
from tricklab.simulator.compiled.struct import overlay, reserve
from tricklab.simulator.core.generic import is_legal
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import FIRST_BET, SUIT_LENGTH, SUIT_OF, AscenseurState, beaters_of

from ...core.move_list import MoveList, add_move
from .features import BetFeatures, bet_row
from .strength import HandAssessment, assess_hand


@outlined
def describe_bets(state: AscenseurState, move_list: MoveList) -> None:
    """List every legal bet with its `BetFeatures`."""
    hand, assessment = state.hands[state.to_move], reserve(HandAssessment)
    assess_hand(state, assessment)
    top_trumps = trump_ranks = winners = ranks = 0.0
    rest = hand
    while rest:
        card = lowest(rest)
        rest = without_lowest(rest)
        if has(state.trumps, card):
            top_trumps += assessment.tops[card]
            trump_ranks += assessment.ranks[card]
        else:
            winners += assessment.strengths[card]
            ranks += assessment.ranks[card] ** 3
    trumps, shortness, share = count(hand & state.trumps), 0.0, state.cards / state.seats
    for card in range(0, FIRST_BET, SUIT_LENGTH):
        shortness += 0 if has(state.trumps, card) else max(state.cards / 4 - count(hand & SUIT_OF[card]), 0)
    move_list.row = bet_row(state.seats, state.cards)
    for bet in range(state.cards + 1):
        if not is_legal(state, FIRST_BET + bet):
            continue
        features = overlay(BetFeatures, move_list.features[add_move(move_list, FIRST_BET + bet)])
        features.squared, features.zero, features.tricks = bet * bet, bet == 0, bet
        features.earlier_bets = bet * (state.bet_total - state.to_move * share)
        features.burden, features.below_burden = bet * assessment.burden, max(assessment.burden - bet, 0)
        features.on_lead = bet * (state.to_move == 0)
        features.side_winners_on_lead = bet * winners * (state.to_move == 0)
        if state.trumps:
            features.fair_share, features.side_winners, features.side_ranks = bet * share, bet * winners, bet * ranks
            features.trumps, features.top_trumps, features.trump_ranks = (
                bet * trumps,
                bet * top_trumps,
                bet * trump_ranks,
            )
            features.ruffs = bet * min(trumps, shortness)
        else:
            features.share_without_trumps = bet * share
            features.winners_without_trumps, features.ranks_without_trumps = bet * winners, bet * ranks


@inner
def indian_bet(state: AscenseurState) -> int:
    """Bet on the trick if most of the cards that one might be holding would take it."""
    seat, unseen = state.to_move, unseen_cards(state, state.to_move)
    others, beaters = 0, -1
    for other in range(state.seats):
        if other != seat:
            others |= state.hands[other]
            if beaters & state.hands[other]:
                beaters = beaters_of(state, lowest(state.hands[other]))
    winners, rest = unseen & beaters, unseen
    if seat == 0:
        winners = 0
        while rest:
            winners |= 0 if beaters_of(state, lowest(rest)) & others else bit(lowest(rest))
            rest = without_lowest(rest)
    bet = 1 if 2 * count(winners) >= count(unseen) else 0
    return FIRST_BET + (bet if is_legal(state, FIRST_BET + bet) else 1 - bet)
