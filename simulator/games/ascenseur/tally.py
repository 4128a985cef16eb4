"""Keeps the score of an Ascenseur match that is played with real cards, a bet or a round's tricks at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.state import MAX_PLAYERS
from ...model.internals import spec_of
from ...model.sheet import NextEntry
from ...model.tally import Tally
from ...support.errors import InvalidInput, quoted, whole_number
from ...support.names import find_name
from ...support.options import choice
from .engine import round_score
from .game import Ascenseur
from .sheet import forbidden_bet, is_indian, round_row, turns_card, weight
from .state import as_rules

MAX_PLAYERS_ON_PAPER = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class PaperRules(Ascenseur):
    """The same rules for more players than the simulator seats. They are never dealt."""

    players: int = choice(4, 3, *range(5, MAX_PLAYERS_ON_PAPER + 1))


def paper_rules(players: int, options: Mapping[str, Any]) -> Ascenseur:
    """Return the rules for a table of that size."""
    if not 3 <= players <= MAX_PLAYERS_ON_PAPER:
        raise InvalidInput(f"a sheet of Ascenseur is for 3 to {MAX_PLAYERS_ON_PAPER} players, not {players}")
    if options.get("players", players) != players:
        raise InvalidInput(f"the rules say {options['players']} players, but the sheet has {players}")
    return (PaperRules if players > MAX_PLAYERS else Ascenseur)(**{**options, "players": players})


class AscenseurTally(Tally):
    """An entry is the next player's bet, or once all have bet, everyone's tricks: by name, or as a list by player."""

    def __init__(self, names: Sequence[str], options: Mapping[str, Any]) -> None:
        super().__init__(names, options)
        self.game = paper_rules(len(names), options)
        self._bets: dict[int, int] = {}  # of this round, by player

    def next_entry(self) -> NextEntry | None:
        game, number, bets = self.game, len(self.rows), self._bets
        if number == game.match_length:
            return None
        cards, order = game.schedule[number], spec_of(game).players_in(number)
        playing, left = tuple(self.names[player] for player in order), len(order) - len(bets)
        special = {"no trumps": not turns_card(game, cards, number), "indian": is_indian(game, cards)}
        return NextEntry(
            asks="bet" if left else "tricks",
            number=number + 1,
            cards=cards,
            dealer=playing[-1],
            playing=playing,
            player=playing[len(bets)] if left else None,
            bets={self.names[player]: bet for player, bet in bets.items()},
            forbidden_bet=forbidden_bet(game, cards, sum(bets.values())) if left == 1 else None,
            weight=None if left else weight(cards, sum(bets.values())),
            special=tuple(name for name, applies in special.items() if applies),
        )

    def take(self, entry: Any) -> None:
        due = self._due()
        if due.player is not None:
            bet = whole_number(f"{due.player}'s bet", entry, 0, due.cards)
            if bet == due.forbidden_bet:
                why = f"the dealer may not make the bets of round {due.number} add up to {due.cards}"
                raise InvalidInput(f"a bet of {bet} is forbidden: {why}")
            self._bets[self.names.index(due.player)] = bet
            return
        tricks = self._by_player(entry, due.cards)
        if sum(tricks) != due.cards:
            each = ", ".join(f"{name} {taken}" for name, taken in zip(self.names, tricks, strict=True))
            raise InvalidInput(f"the tricks of round {due.number} add up to {sum(tricks)}, not {due.cards} ({each})")
        self._end_round(tricks)

    def take_scores(self, scores: Sequence[int]) -> None:
        """End a round whose tricks were not written down, if some way of taking them gives each player's score."""
        due, rules = self._due(), as_rules(self.game)
        fitting = [
            [tricks for tricks in range(due.cards + 1) if round_score(rules, self._bets[player], tricks) == score]
            for player, score in enumerate(scores)
        ]
        sums = {0}
        for player, counts in enumerate(fitting):
            if not counts:
                raise InvalidInput(
                    f"{self.names[player]} can't score {scores[player]} on a bet of {self._bets[player]}"
                )
            sums = {before + tricks for before in sums for tricks in counts}
        if due.cards not in sums:
            raise InvalidInput(f"no way of taking the {due.cards} tricks of round {due.number} gives these scores")
        self._end_round([counts[0] for counts in fitting])
        known = [counts[0] if len(counts) == 1 else None for counts in fitting]
        self.rows[-1] = replace(self.rows[-1], by_player=self.rows[-1].by_player | {"tricks": known})

    def typed_rows(self, entries: Sequence[Any]) -> list[dict[str, Any]]:
        rounds: list[Any] = [(row.by_player["bet"], row.by_player["tricks"]) for row in self.rows]
        if self._bets:
            rounds.append(([self._bets.get(player) for player in range(len(self.names))], [None] * len(self.names)))
        return [
            {"round": number + 1, "cards": self.game.schedule[number], "player": name, "bet": bet, "tricks": taken}
            for number, (bets, tricks) in enumerate(rounds)
            for name, bet, taken in zip(self.names, bets, tricks, strict=True)
        ]

    def _due(self) -> NextEntry:
        if (due := self.next_entry()) is None:
            raise InvalidInput(f"a match under these rules ends after round {self.game.match_length}")
        return due

    def _by_player(self, tricks: Any, cards: int) -> list[int]:
        """A player whom a mapping leaves out has taken none."""
        if isinstance(tricks, Mapping):
            named = {find_name(str(name), self.names): taken for name, taken in tricks.items()}
            tricks = [named.get(player, 0) for player in range(len(self.names))]
        if not isinstance(tricks, list | tuple) or len(tricks) != len(self.names):
            raise InvalidInput(f"the tricks are due: by name, or as a list of {len(self.names)}, not {quoted(tricks)}")
        return [
            whole_number(f"{name}'s tricks", taken, 0, cards) for name, taken in zip(self.names, tricks, strict=True)
        ]

    def _end_round(self, tricks: Sequence[int]) -> None:
        bets = [self._bets[player] for player in range(len(self.names))]
        self.rows.append(round_row(self.game, len(self.rows), self.names, bets, tricks))
        self._bets = {}
