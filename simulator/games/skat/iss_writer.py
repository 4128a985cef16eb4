"""Writes a deal as a record of the International Skat Server."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ...model.internals import state_of
from ...model.position import Deal
from ...support.errors import InvalidInput, quoted
from ...support.names import checked_names
from .cards import DECK, NULL
from .iss_moves import LETTER_OF_CALL, letters_of
from .outcome import Outcome
from .position import SkatDeal
from .scoring import announcement_has_failed
from .state import GIVEN_UP, SEAT_NAMES, SKAT, as_rules
from .values import SCHNEIDER_REACHED, SCHWARZ_REACHED, game_value, levels_reached

_LIST_OPTIONS = {"players", "scoring", "length"}  # they don't change a deal or its classic score


def to_iss(deal: Deal, names: Sequence[str] = SEAT_NAMES, game_id: int = 0) -> str:
    """Return a deal as one line in the format of the International Skat Server (ISS).

    As on the server, the record stops at the trick in which an announced schneider or schwarz has failed.

    Args:
        deal: A Skat deal without house rules, which is over or whose announcement has failed.
        names: The names of the three players, by seat.
        game_id: The record's number.

    Raises:
        InvalidInput: The format can't express this deal, or one of the names.
    """
    if not isinstance(deal, SkatDeal) or not (deal.is_over or announcement_has_failed(state_of(deal))):
        raise InvalidInput("only a finished Skat deal can be written as an ISS record")
    if house_rules := [option for option in deal.game.options if option not in _LIST_OPTIONS]:
        raise InvalidInput(f"an ISS record has no place for house rules: {', '.join(house_rules)}")
    names = checked_names(names)
    if len(names) != len(SEAT_NAMES) or any(mark in name for name in names for mark in "[]\\"):
        raise InvalidInput(f"an ISS record needs three names without brackets or backslashes, not {quoted(names)}")
    deal = _until_decided(deal)
    players = "".join(f"P{seat}[{name}]" for seat, name in enumerate(names))
    return f"(;GM[Skat]PC[tricklab]ID[{int(game_id)}]{players}MV[{_moves(deal)} ]R[{_result(deal)}] ;)"


def _until_decided(deal: SkatDeal) -> SkatDeal:
    """Return the deal as far as the server would have played it: to the trick in which an announcement failed."""
    if announcement_has_failed(state_of(deal)):
        for number in range(len(deal.moves) - 3 * sum(deal.tricks) - len(deal.trick), len(deal.moves), 3):
            if announcement_has_failed(state_of(earlier := deal.before(number + 1))):
                return cast(SkatDeal, earlier)
    return deal


def _moves(deal: SkatDeal) -> str:
    state = state_of(deal)
    tokens = ["w", ".".join(card for cards in state.dealt for card in DECK.words(cards))]
    history = iter(deal.history)
    discards: list[str] = []
    for seat, word in history:
        if word == deal.declaration:
            word = ".".join([letters_of(int(state.declaration)), *discards])
        tokens += [str(seat), LETTER_OF_CALL.get(word, word)]
        if word == "pickup":
            tokens += ["w", ".".join(DECK.words(state.dealt[SKAT]))]
            discards = [next(history)[1], next(history)[1]]
    return " ".join(tokens + [str(deal.declarer), "RE"] * bool(state.offer == GIVEN_UP))


def _result(deal: SkatDeal) -> str:
    if deal.declarer is None:
        return "passed"
    rules, game = as_rules(deal.game), Outcome.of(state_of(deal))
    points, tricks = deal.points, deal.tricks[deal.declarer]
    if not deal.is_over:  # tricks that were never played don't make the declarer schwarz
        game = replace(game, tricks=max(tricks, 1))
    score = game.classic_score(rules)
    reached = 0 if game.kind == NULL else levels_reached(rules, game.terms, game.points, game.tricks)
    is_covered = game_value(rules, game.kind, game.terms | reached, game.matadors) >= game.bid
    # Where the server stops a game early, it marks neither schneider nor schwarz.
    shown = 0 if game.kind == NULL or not deal.is_over else levels_reached(rules, 0, game.points, game.tricks)
    return (
        f"d:{deal.declarer} {'win' if score > 0 else 'loss'} v:{score} m:{game.matadors} "
        f"{'bidok' if is_covered else 'overbid'} p:{points} t:{tricks} "
        f"s:{int(shown & SCHNEIDER_REACHED > 0)} z:{int(shown & SCHWARZ_REACHED > 0)} "
        f"p0:0 p1:0 p2:0 l:-1 to:-1 r:{int(game.was_given_up)}"
    )
