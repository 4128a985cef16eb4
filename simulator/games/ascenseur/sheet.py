"""A line of an Ascenseur score sheet."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...drawing.scene import SheetRow
from ...model.internals import spec_of
from ...support.phrases import Phrase
from .engine import hook_bet, round_score
from .state import NO_BET, as_rules

if TYPE_CHECKING:
    from .game import Ascenseur


def weight(cards: int, bet_total: int) -> str:
    """Return "heavy", "light" or "even", as the bets add up to more than the cards, to fewer, or to as many."""
    return "heavy" if bet_total > cards else "light" if bet_total < cards else "even"


def deck_size(game: "Ascenseur") -> int:
    """Return how many cards the deck has under some rules."""
    return game.suits * (game.ranks or game.deck // 4)


def is_hooked(game: "Ascenseur", cards: int) -> bool:
    """Tell whether the dealer's bet is restricted in a round of that many cards."""
    return game.hook == "always" or (game.hook == "not-one-card" and cards > 1)


def is_indian(game: "Ascenseur", cards: int) -> bool:
    """Tell whether a round of that many cards is bet with the card on the forehead."""
    return game.indian and cards == 1


def is_without_trumps(game: "Ascenseur", cards: int, number: int | None) -> bool:
    """Tell whether the options take a round's trumps away. `number` is its place in the schedule from 0, or None."""
    is_named = number is not None and number + 1 in game.no_trump_rounds
    return is_named or (game.no_trump_at_max and cards == game.max_cards)


def turns_card(game: "Ascenseur", cards: int, number: int | None) -> bool:
    """Tell whether a round has trumps, for which a card must be left over too."""
    return cards * game.players < deck_size(game) and not is_without_trumps(game, cards, number)


def forbidden_bet(game: "Ascenseur", cards: int, earlier_bets: int) -> int | None:
    """Return the bet that the dealer may not make, given the sum of the others', or None."""
    bet = hook_bet(is_hooked(game, cards), cards, earlier_bets)
    return None if bet == NO_BET else bet


def working_steps(game: "Ascenseur", bet: int, tricks: int) -> list[Phrase]:
    """Return how a round's score comes about, such as "10 + 3 = 13"."""
    score, off = round_score(as_rules(game), bet, tricks), abs(bet - tricks)
    if not off:
        bonus = game.exact_bonus if bet else game.zero_bonus
        text = f"{bonus} + {f'{game.per_trick} x ' * (game.per_trick != 1)}{bet} = {score}"
        return [
            Phrase(
                text,
                "made" if game.per_trick == 1 else "made_times",
                bonus=bonus,
                n=bet,
                by=game.per_trick,
                value=score,
            )
        ]
    parts = [("taken", tricks, game.per_trick_on_miss), ("off", off, -game.miss_penalty)]
    steps = [Phrase(f"{n} {word} x {by}", word, n=n, by=by) for word, n, by in parts if n * by]
    if not steps:
        return [Phrase("missed, so 0", "missed")]
    return [*steps[:-1], Phrase(f"{steps[-1]} = {score}", f"{steps[-1].code}_is", **steps[-1].values, value=score)]


def round_columns(game: "Ascenseur", number: int, cards: int, dealer: str, bets: Sequence[int]) -> dict[str, Any]:
    """Return the columns that describe round `number`, from 0. The bets are in their order, with the dealer's last."""
    return {
        "round": number + 1,
        "cards": cards,
        "dealer": dealer,
        "forbidden": forbidden_bet(game, cards, sum(bets[:-1])),
        "weight": weight(cards, sum(bets)),
    }


def round_row(
    game: "Ascenseur", number: int, names: Sequence[str], bets: Sequence[int], tricks: Sequence[int]
) -> SheetRow:
    """Return the sheet's line for round `number`, from 0. The bets and tricks are by player."""
    order = spec_of(game).players_in(number)
    about = round_columns(game, number, game.schedule[number], names[order[-1]], [bets[player] for player in order])
    scores = [round_score(as_rules(game), bet, taken) for bet, taken in zip(bets, tricks, strict=True)]
    return SheetRow(about, scores, {"bet": bets, "tricks": tricks})
