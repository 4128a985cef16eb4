"""The rules of Ascenseur as a score keeper takes them, which is more than the simulator plays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from ...support.errors import InvalidInput
from ...support.formulas import Formula
from ...support.options import choice
from .engine import round_score
from .game import Ascenseur
from .state import as_rules

FEWEST_ON_PAPER, MOST_ON_PAPER, MOST_DECKS = 2, 10, 2
OUTCOMES = "made", "over", "under"
SCORINGS: dict[str, dict[str, str]] = {
    "usual": {},
    "tricks-count": {"made": "10 + bet", "over": "tricks", "under": "tricks"},
    "miss-costs-bet": {"made": "10 + bet", "over": "-10 - bet", "under": "-10 - bet"},
    "squares": {"made": "10 + bet * bet", "over": "-5 * off * (off + 1) / 2", "under": "-5 * off * (off + 1) / 2"},
    "rikiki": {"made": "10 + 2 * bet", "over": "-2 * off", "under": "-2 * off"},
    "wizard": {"made": "20 + 10 * bet", "over": "-10 * off", "under": "-10 * off"},
}
_FORMULA_NAMES = "bet", "tricks", "off", "cards"
_TRIED_TRICKS = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class PaperRules(Ascenseur):
    """Rules for real cards. They are never dealt.

    `made`, `over` and `under` are the scores for taking exactly, more or fewer tricks than the bet. One that is left
    out is that of the named `scoring`, or else follows the other options.
    """

    players: int = choice(4, *(n for n in range(FEWEST_ON_PAPER, MOST_ON_PAPER + 1) if n != 4))
    decks: int = choice(1, MOST_DECKS)
    scoring: str = choice(*SCORINGS)
    made: str | int | None = None
    over: str | int | None = None
    under: str | int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for cards in sorted(set(self.schedule))[:3] if self._formulas else ():  # to refuse one now, not in mid-game
            for bet, tricks in product(range(min(cards, _TRIED_TRICKS) + 1), repeat=2):
                self.score(bet, tricks, cards)

    @property
    def _pack(self) -> int:
        return super()._pack * self.decks

    @property
    def _largest_hand(self) -> int:
        return self._pack // self.players

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        texts = SCORINGS[self.scoring] | {name: x for name in OUTCOMES if (x := getattr(self, name)) is not None}
        return {name: Formula(name, text, _FORMULA_NAMES) for name, text in texts.items()}

    def score(self, bet: int, tricks: int, cards: int) -> int:
        """Return a player's score in a round of that many cards."""
        formula = self._formulas.get("made" if tricks == bet else "over" if tricks > bet else "under")
        if formula is None:
            return round_score(as_rules(self), bet, tricks)
        return formula({"bet": bet, "tricks": tricks, "off": abs(bet - tricks), "cards": cards})

    def cards_left(self, cards: int, players: int) -> int:
        """Return how many cards remain once so many players have hands of a size. It is negative if they lack some."""
        return self._pack - cards * players

    def cards_in(self, number: int, players: int) -> int:
        """Return the hands' size in a round, from 0. Once somebody has joined it may be less than the schedule's."""
        return min(self.schedule[number], self._pack // players)


def check_table_size(players: int) -> None:
    """Refuse a table that is too small or too large."""
    if not FEWEST_ON_PAPER <= players <= MOST_ON_PAPER:
        message = f"a sheet of Ascenseur is for {FEWEST_ON_PAPER} to {MOST_ON_PAPER} players, not {players}"
        raise InvalidInput.coded("table_size", message, low=FEWEST_ON_PAPER, high=MOST_ON_PAPER)


def paper_rules(players: int, options: Mapping[str, Any]) -> PaperRules:
    """Return the rules for a table of that size."""
    check_table_size(players)
    if options.get("players", players) != players:
        raise InvalidInput(f"the rules say {options['players']} players, but the sheet has {players}")
    return PaperRules(**{**options, "players": players})
