"""Ascenseur's bets."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inner, outlined
from tricklab.simulator.compiled.struct import overlay, reserve
from tricklab.simulator.core.generic import is_legal
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import FIRST_BET, SUIT_LENGTH, SUIT_OF, AscenseurState, beaters_of

from ...core.move_list import Options, add_option
from .features import BetCues, bet_row
from .strength import Survey, take_survey


@outlined
def describe_bets(state: AscenseurState, options: Options) -> None:
    hand, survey = state.hands[state.to_move], reserve(Survey)
    take_survey(state, survey)
    top_trumps = trump_ranks = winners = ranks = 0.0
    rest = hand
    while rest:
        card = lowest(rest)
        rest = without_lowest(rest)
        if has(state.trumps, card):
            top_trumps += survey.tops[card]
            trump_ranks += survey.ranks[card]
        else:
            winners += survey.strengths[card]
            ranks += survey.ranks[card] ** 3
    trumps, shortness, share = count(hand & state.trumps), 0.0, state.cards / state.seats
    for card in range(0, FIRST_BET, SUIT_LENGTH):
        shortness += 0 if has(state.trumps, card) else max(state.cards / 4 - count(hand & SUIT_OF[card]), 0)
    options.row = bet_row(state.seats, state.cards)
    for bet in range(state.cards + 1):
        if not is_legal(state, FIRST_BET + bet):
            continue
        cues = overlay(BetCues, options.cues[add_option(options, FIRST_BET + bet)])
        cues.squared, cues.zero, cues.tricks = bet * bet, bet == 0, bet
        cues.earlier_bets = bet * (state.bet_total - state.to_move * share)
        cues.burden, cues.below_burden = bet * survey.burden, max(survey.burden - bet, 0)
        cues.on_lead = bet * (state.to_move == 0)
        cues.side_winners_on_lead = bet * winners * (state.to_move == 0)
        if state.trumps:
            cues.fair_share, cues.side_winners, cues.side_ranks = bet * share, bet * winners, bet * ranks
            cues.trumps, cues.top_trumps, cues.trump_ranks = bet * trumps, bet * top_trumps, bet * trump_ranks
            cues.ruffs = bet * min(trumps, shortness)
        else:
            cues.share_without_trumps = bet * share
            cues.winners_without_trumps, cues.ranks_without_trumps = bet * winners, bet * ranks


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
