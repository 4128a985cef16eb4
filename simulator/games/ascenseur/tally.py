"""Keeps the score of an Ascenseur match that is played with real cards, a bet or a round's tricks at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...drawing.scene import SheetRow
from ...model.sheet import NextEntry
from ...model.tally import Tally
from ...support.errors import InvalidInput, quoted, unknown, whole_number
from ...support.names import checked_names, find_name, name_key
from .paper_rules import PaperRules, check_table_size, paper_rules
from .sheet import forbidden_bet, is_indian, is_without_trumps, round_columns, weight

MAX_PENALTY, MAX_NAMES = 100_000, 30
OUT = "out"  # in a file, in place of the bet of a player who is not at the table
_EXTRAS = "penalty", "leaves", "joins"
_MOST_EXTRAS = 50  # penalties and changes of players in one round


class _Position(NamedTuple):
    """The table, and the round that is due. People are numbered by their places in `names`."""

    names: tuple[str, ...]
    ring: tuple[int, ...]  # everyone clockwise, with those who have left
    absent: frozenset[int] = frozenset()
    last_dealer: int | None = None
    bets: tuple[int, ...] = ()  # in their order
    penalties: tuple[tuple[int, int], ...] = ()  # each with its player
    extras: int = 0

    @property
    def order(self) -> list[int]:
        """Those who play, from the first to bet on. The deal passes to the next who is there."""
        first = 0 if self.last_dealer is None else self.ring.index(self.last_dealer) + 1
        present = [player for player in self.ring[first:] + self.ring[:first] if player not in self.absent]
        return present if self.last_dealer is None else present[1:] + present[:1]

    def penalty_of(self, player: int) -> int:
        """Return what this round has cost a player so far."""
        return sum(points for who, points in self.penalties if who == player)


def _is_extra(entry: Any) -> bool:
    """A player may be called "penalty", but their tricks are a number."""
    return isinstance(entry, Mapping) and any(isinstance(entry.get(x), str | Mapping) for x in _EXTRAS)


class AscenseurTally(Tally):
    """An entry is the next player's bet, or once all have bet, everyone's tricks: by name, or as a list by player.

    It may also be a penalty, or a player who leaves or joins: see `ScoreKeeper`. A reader of files gives the `game`.
    A row's `source` has its players in the order of their bets.
    """

    game: PaperRules
    position: _Position

    def __init__(self, names: Sequence[str], options: Mapping[str, Any], game: PaperRules | None = None) -> None:
        super().__init__(names, options)
        self.game, self.position = (
            game or paper_rules(len(names), options),
            _Position(tuple(names), (*range(len(names)),)),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.position.names

    @property
    def seating(self) -> Any:
        return self.position[:3]

    def next_entry(self) -> NextEntry | None:
        return None if len(self.rows) == self.game.match_length else self._entry_at(len(self.rows), self.position)

    def plan(self) -> list[NextEntry]:
        everyone = frozenset(range(len(self.names)))
        # A finished round began as if its players sat in the order of their bets, and nobody else were there.
        starts = [_Position(self.names, tuple(row.source), everyone - set(row.source)) for row in self.rows]
        position = _Position(*self.position[:4])
        while len(starts) < self.game.match_length:
            starts.append(position)
            position = position._replace(last_dealer=position.order[-1])
        return [self._entry_at(number, start) for number, start in enumerate(starts)]

    def _entry_at(self, number: int, position: _Position) -> NextEntry:
        game = self.game
        playing, bets = tuple(self.names[player] for player in position.order), position.bets
        cards, left = game.cards_in(number, len(playing)), len(playing) - len(bets)
        special = {"no trumps": not game.cards_left(cards, len(playing)) or is_without_trumps(game, cards, number)}
        special |= {"indian": is_indian(game, cards)}
        return NextEntry(
            asks="bet" if left else "tricks",
            number=number + 1,
            cards=cards,
            dealer=playing[-1],
            playing=playing,
            sitting_out=tuple(self.names[player] for player in sorted(position.absent)),
            player=playing[len(bets)] if left else None,
            bets=dict(zip(playing, bets, strict=False)),
            forbidden_bet=forbidden_bet(game, cards, sum(bets)) if left == 1 else None,
            weight=None if left else weight(cards, sum(bets)),
            special=tuple(name for name, applies in special.items() if applies),
            penalties={self.names[player]: position.penalty_of(player) for player, _ in position.penalties},
        )

    def take(self, entry: Any) -> None:
        due = self._due()
        if _is_extra(entry):
            self._take_extra(entry)
        elif due.player is not None:
            bet = whole_number(f"{due.player}'s bet", entry, 0, due.cards)
            if bet == due.forbidden_bet:
                why = f"the dealer may not make the bets of round {due.number} add up to {due.cards}"
                raise InvalidInput.coded(
                    "forbidden_bet", f"a bet of {bet} is forbidden: {why}", name=due.player, n=bet, cards=due.cards
                )
            self.position = self.position._replace(bets=(*self.position.bets, bet))
        else:
            tricks = self._by_player(entry, due.cards)
            if sum(tricks.values()) != due.cards:
                each = ", ".join(f"{self.names[player]} {taken}" for player, taken in sorted(tricks.items()))
                message = f"the tricks of round {due.number} add up to {sum(tricks.values())}, not {due.cards} ({each})"
                raise InvalidInput.coded("tricks_sum", message, sum=sum(tricks.values()), n=due.cards)
            self._end_round(
                due, tricks, {x: self.game.score(bet, tricks[x], due.cards) for x, bet in self._bets.items()}
            )

    def renamed(self, entry: Any, names: Sequence[str]) -> Any:
        def new(name: Any) -> str:
            return names[find_name(str(name), self.names)]

        if not isinstance(entry, Mapping):
            return entry
        if not _is_extra(entry):
            return {new(name): tricks for name, tricks in entry.items()}
        return {key: self.renamed(x, names) if key == "penalty" else x and new(x) for key, x in entry.items()}

    def take_scores(self, scores: Mapping[int, int]) -> None:
        """End a round whose tricks were not written down, if some way of taking them gives each player's score.

        The scores are by player, and after any penalty.
        """
        due, sums, known = self._due(), {0}, dict[int, int]()
        earned = {player: scores[player] + self.position.penalty_of(player) for player in self._bets}
        for player, bet in sorted(self._bets.items()):
            counts = [n for n in range(due.cards + 1) if self.game.score(bet, n, due.cards) == earned[player]]
            if not counts:
                raise InvalidInput(f"{self.names[player]} can't score {scores[player]} on a bet of {bet}")
            sums = {before + tricks for before in sums for tricks in counts}
            known |= {player: counts[0]} if len(counts) == 1 else {}
        if due.cards not in sums:
            raise InvalidInput(f"no way of taking the {due.cards} tricks of round {due.number} gives these scores")
        self._end_round(due, known, earned)

    def seat_all_but(self, absent: Collection[int]) -> None:
        """Say who is not at the table in the round that is due, which must not have begun."""
        check_table_size(len(self.names) - len(absent))
        self.position = self.position._replace(absent=frozenset(absent))

    def sheet_rows(self) -> Sequence[SheetRow]:
        kinds = ["bet", "tricks", *["penalty"] * any("penalty" in row.by_player for row in self.rows)]

        def padded(values: Sequence[Any], filler: Any) -> list[Any]:
            return [*values, *[filler] * (len(self.names) - len(values))]

        return [
            replace(
                row,
                scores=padded(row.scores, 0),
                by_player={x: padded(row.by_player.get(x, ()), 0 if x == "penalty" else None) for x in kinds},
            )
            for row in self.rows
        ]

    def typed_rows(self, entries: Sequence[Any]) -> list[dict[str, Any]]:
        position, everyone = self.position, range(len(self.names))
        rounds: list[tuple[int, Mapping[str, Sequence[Any]]]] = [
            (row.about["cards"], row.by_player | {"bet": [OUT if x is None else x for x in row.by_player["bet"]]})
            for row in self.sheet_rows()
        ]
        if (position.bets or position.extras) and (due := self.next_entry()):
            begun = {"bet": [OUT if x in position.absent else self._bets.get(x) for x in everyone]}
            rounds.append((due.cards, begun | {"penalty": [-position.penalty_of(x) for x in everyone]}))
        kinds = ["bet", "tricks", *["penalty"] * any(any(own.get("penalty", ())) for _, own in rounds)]
        return [
            {"round": number, "cards": cards, "player": self.names[player]}
            | {kind: own[kind][player] if kind in own else None for kind in kinds}
            for number, (cards, own) in enumerate(rounds, 1)
            for player in position.ring
        ]

    @property
    def _bets(self) -> dict[int, int]:
        """Those of this round so far, by player."""
        return dict(zip(self.position.order, self.position.bets, strict=False))

    def _due(self) -> NextEntry:
        if (due := self.next_entry()) is None:
            last = self.game.match_length
            raise InvalidInput.coded("ended", f"a match under these rules ends after round {last}", n=last)
        return due

    def _take_extra(self, entry: Mapping[Any, Any]) -> None:
        kind = next(kind for kind in _EXTRAS if kind in entry)
        keys = [kind, *["after"] * (kind == "joins")]
        for key in (key for key in entry if key not in keys):
            raise InvalidInput(unknown("key", key, keys))
        if self.position.extras == _MOST_EXTRAS:
            raise InvalidInput(f"a round may have {_MOST_EXTRAS} penalties and changes of players at most")
        if kind == "penalty":
            changed = self._with_penalties(entry[kind])
        elif self.position.bets or not self.rows:
            message = "a player can leave or join only after a round, and before the next one's first bet"
            raise InvalidInput.coded("between_rounds", message)
        elif not isinstance(name := entry[kind], str):
            raise InvalidInput(f"{kind} takes a player's name, not {quoted(name)}")
        else:
            changed = self._without(name) if kind == "leaves" else self._with(name, entry.get("after"))
            check_table_size(len(changed.order))
        self.position = changed._replace(extras=changed.extras + 1)

    def _with_penalties(self, told: Any) -> _Position:
        """A penalty always costs, whichever sign it is written with."""
        if not isinstance(told, Mapping):
            raise InvalidInput(f"a penalty gives the points by name, as in {{'Ben': 5}}, and not as {quoted(told)}")
        added = [
            (find_name(str(name), self.names), abs(whole_number("a penalty", points, -MAX_PENALTY, MAX_PENALTY)))
            for name, points in told.items()
        ]
        return self.position._replace(penalties=(*self.position.penalties, *(x for x in added if x[1])))

    def _without(self, name: str) -> _Position:
        if (player := find_name(name, self.names)) in self.position.absent:
            raise InvalidInput.coded("absent", f"{self.names[player]} has left already", name=self.names[player])
        return self.position._replace(absent=self.position.absent | {player})

    def _with(self, name: str, after: Any) -> _Position:
        position, keys = self.position, list(map(name_key, self.names))
        if name_key(name) in keys:
            if (player := keys.index(name_key(name))) not in position.absent:
                raise InvalidInput.coded("same_name", f"{self.names[player]} is at the table already", name=name)
            if after is not None:
                message = f"{self.names[player]} comes back to their old place: leave out 'after'"
                raise InvalidInput.coded("same_name", message, name=name)
            return position._replace(absent=position.absent - {player})
        if len(keys) == MAX_NAMES:
            raise InvalidInput.coded("many_names", f"a sheet has room for {MAX_NAMES} names", n=MAX_NAMES)
        at = len(keys) if after is None else position.ring.index(find_name(str(after), self.names)) + 1
        ring = (*position.ring[:at], len(keys), *position.ring[at:])
        return position._replace(names=checked_names([*self.names, name]), ring=ring)

    def _by_player(self, tricks: Any, cards: int) -> dict[int, int]:
        """Return the tricks of those who play. One whom a mapping leaves out has taken none."""
        if isinstance(tricks, Mapping):
            named = {find_name(str(name), self.names): taken for name, taken in tricks.items()}
            tricks = [named.get(player, 0) for player in range(len(self.names))]
        if not isinstance(tricks, list | tuple) or len(tricks) != len(self.names):
            raise InvalidInput(
                f"the tricks are due: give them by name, or as a list of {len(self.names)}, not {quoted(tricks)}"
            )
        for player in (player for player in self.position.absent if tricks[player] not in (0, None)):
            name = self.names[player]
            raise InvalidInput.coded("absent", f"{name} is not at the table, and can take no trick", name=name)
        return {x: whole_number(f"{self.names[x]}'s tricks", tricks[x], 0, cards) for x in sorted(self.position.order)}

    def _end_round(self, due: NextEntry, tricks: Mapping[int, int], earned: Mapping[int, int]) -> None:
        position, everyone = self.position, range(len(self.names))
        own: dict[str, Sequence[int | None]] = {"bet": [*map(self._bets.get, everyone)]}
        own |= {"tricks": [*map(tricks.get, everyone)]}
        own |= {"penalty": [-position.penalty_of(player) for player in everyone]} if position.penalties else {}
        about = round_columns(self.game, len(self.rows), due.cards, due.playing[-1], position.bets)
        self.rows.append(
            SheetRow(about, [earned.get(x, 0) - position.penalty_of(x) for x in everyone], own, source=position.order)
        )
        self.position = _Position(position.names, position.ring, position.absent, position.order[-1])
