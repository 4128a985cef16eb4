"""Ascenseur's families of players, and how a book player bets and plays."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import implements, inner, outlined
from tricklab.simulator.compiled.rng import Rng, random_fraction
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.core.generic import is_legal
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import BETTING, FIRST_BET, SUIT_OF, AscenseurState, higher_in_suit

from ...core.contract import book_move, heuristic_move
from ...core.families import BOOK, COMMON_FAMILIES, FITTED, POINTS, TRAINING, TRICKS, Family, Habits, book_habits
from ...core.weights import Weights

FAMILIES = COMMON_FAMILIES | {
    "spoiler": Family(
        TRAINING,
        "plays against the others' bets once its own is lost",
        BOOK,
        book_habits(TRICKS, spite=1, signals=(-1, 1)),
    )
}


@inner
def _points(view: AscenseurState, cards: int) -> float:
    """Four for an ace, down to one for a jack, and two and a half more for a trump."""
    points = 2.5 * count(cards & view.trumps)
    while cards:
        points += max(4 - count(higher_in_suit(lowest(cards))), 0)
        cards = without_lowest(cards)
    return points


@inner
def _likely_tricks(view: AscenseurState, school: float) -> float:
    hand, unseen = view.hands[view.to_move], unseen_cards(view, view.to_move)
    if school == POINTS:
        return _points(view, hand) * count(view.deck) / max(_points(view, view.deck) * view.seats, 1.0)
    elsewhere, tricks, rest = 1 - view.cards * (view.seats - 1) / max(count(unseen), 1), 0.0, hand
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        above, guards = count(higher_in_suit(card) & unseen), count(hand & SUIT_OF[card] & bit(card) - 1)
        if school == TRICKS:
            top = elsewhere ** max(above - 0.5 * guards, 0.5 * above)
            tricks += (
                0.35 + 0.65 * top
                if has(view.trumps, card)
                else top * (0.9 if view.trumps == 0 else 0.55 + 0.045 * view.cards)
            )
        elif has(view.trumps, card):  # a card is a loser unless it has a guard for each higher one
            tricks += 1.0 if above <= guards + 1 else 0.4
        elif above <= min(guards, 1):
            tricks += 0.75 - 0.25 * above
    others_excess = view.bet_total - view.to_move * view.cards / view.seats
    return tricks if school == TRICKS else tricks - 0.25 * others_excess


@inner
def _bet(view: AscenseurState, habits: Habits, rng: Rng, weights: Weights) -> int:
    if habits.school == FITTED or view.indian:
        wanted = heuristic_move(view, weights) - FIRST_BET + 0.8 * (random_fraction(rng) - 0.5)
    else:
        wanted = _likely_tricks(view, habits.school)
        wanted *= wanted > 0.3 + 0.5 * habits.thrift
    wanted += habits.boldness * min(view.cards / 10, 1.0)
    if random_fraction(rng) < habits.bluffs:
        wanted = random_fraction(rng) * (2 * view.cards / view.seats + 1) - 0.5
    best = -1
    for bet in range(view.cards + 1):
        if is_legal(view, FIRST_BET + bet) and (best < 0 or abs(bet - wanted) < abs(best - wanted)):
            best = bet
    return FIRST_BET + best


@inner
def _wants_trick(view: AscenseurState, habits: Habits, rng: Rng) -> bool:
    seat, unseen = view.to_move, unseen_cards(view, view.to_move)
    need, hand = view.bets[seat] - view.tricks[seat], view.hands[seat]
    if need < 0 or need > count(hand):  # it takes a trick that the seat now winning needs, and leaves it any other
        is_needed = view.on_table == 0 or view.bets[view.best_seat] > view.tricks[view.best_seat]
        return is_needed if random_fraction(rng) < habits.spite else habits.eagerness > 0.5
    sure, trumps = 0, hand & view.trumps
    while trumps:
        sure += count(higher_in_suit(lowest(trumps)) & unseen) <= 3 * (1 - habits.eagerness)
        trumps = without_lowest(trumps)
    return bool(need > (sure if habits.eagerness < 0.9 and need < count(hand) else 0))


@inner
def _merit(view: AscenseurState, card: int, wants_trick: bool, habits: Habits) -> float:
    above, is_trump = count(higher_in_suit(card) & unseen_cards(view, view.to_move)), has(view.trumps, card)
    height = 1 - above / 12 + is_trump
    style = (
        0.1 * (0.5 - habits.short_leads) * count(view.hands[view.to_move] & SUIT_OF[card])
        + 1e-4 * habits.signals * card
    )
    if view.on_table == 0:
        return style + (height + (above == 0) + is_trump * (3 * habits.trump_leads - 1.8) if wants_trick else -height)
    is_last = view.on_table == view.seats - 1
    if not has(view.beaters, card):
        return style + (-height if wants_trick else 10 + height)
    if wants_trick:
        return style + 10 + (-height if is_last or not has(view.led, card) else height)
    return style + (height if is_last else -height)


@implements(book_move, AscenseurState)
@outlined
def _book_move(view: AscenseurState, habits: Habits, rng: Rng, weights: Weights) -> int:
    if view.phase == BETTING:
        return _bet(view, habits, rng, weights)
    if habits.by_the_book < 0.5:
        return heuristic_move(view, weights)
    cards, wants_trick, best, best_merit = legal_word(view, 0), _wants_trick(view, habits, rng), 0, -1000.0
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        merit = _merit(view, card, wants_trick, habits)
        best, best_merit = (card, merit) if merit > best_merit else (best, best_merit)
    return best
