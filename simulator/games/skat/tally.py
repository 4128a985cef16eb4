"""Keeps a Skat list that is played with real cards, a deal at a time."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

from ...drawing.scene import SheetRow
from ...model.internals import spec_of
from ...model.sheet import NextEntry
from ...model.spec import MAX_MATCH_LENGTH
from ...model.tally import Tally
from ...support.errors import InvalidInput, quoted, unknown, whole_number
from ...support.names import find_name
from ...support.typed_table import TypedRow
from .game import Skat
from .queue import is_bock, is_schieberamsch, next_queue
from .sheet import ListEntry
from .state import HAND_SIZE, as_rules
from .typed_deal import FIELDS, PLAYED_AS, TypedDeal, players_named

BIERLACHS_LIMIT, MOST_LIMIT = 501, 100_000


class _Position(NamedTuple):
    queue: int
    totals: tuple[int, ...]


class SkatTally(Tally):
    """An entry maps some of the FIELDS to their values, or is the word "passed".

    Besides Skat's own options it takes `scoring="bierlachs"` with its `limit`. A row's `source` is its `ListEntry`.
    """

    game: Skat
    position: _Position

    def __init__(self, names: Sequence[str], options: Mapping[str, Any], knows_order: bool = True) -> None:
        super().__init__(names, options)
        if not 3 <= len(names) <= 6:
            raise InvalidInput(f"Skat is for 3 to 6 players, not {len(names)}")
        if options.get("players", len(names)) != len(names):
            raise InvalidInput(f"the rules say {options['players']} players, but the list has {len(names)}")
        rules, self.limit = {**options, "players": len(names)}, None
        if rules.get("scoring") == "bierlachs":
            self.limit = whole_number("limit", rules.pop("limit", BIERLACHS_LIMIT), 1, MOST_LIMIT)
            rules = {"length": MAX_MATCH_LENGTH} | rules | {"scoring": "classic"}
        elif "limit" in rules:
            raise InvalidInput("limit belongs to scoring=bierlachs: set that too, or leave limit out")
        self.game, self.knows_order = Skat(**rules), knows_order
        self._names, self.counts_losses = tuple(names), self.limit is not None
        self.position = _Position(0, (0,) * len(names))

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    @property
    def _is_at_limit(self) -> bool:
        return self.limit is not None and min(self.position.totals) <= -self.limit

    def next_entry(self) -> NextEntry | None:
        number, rules, queue = len(self.rows), as_rules(self.game), self.position.queue
        if number == self.game.match_length or self._is_at_limit:
            return None
        special = ["bock"] * is_bock(rules, queue) + ["schieberamsch"] * is_schieberamsch(rules, queue)
        due = NextEntry("result", number + 1, HAND_SIZE, None, special=tuple(special))
        return self._seated(due) if self.knows_order else due

    def plan(self) -> list[NextEntry]:
        return [self._seated(NextEntry("result", at + 1, HAND_SIZE, None)) for at in range(len(self.names))]

    def _seated(self, due: NextEntry) -> NextEntry:
        number = due.number - 1
        seated = tuple(self.names[player] for player in spec_of(self.game).players_in(number))
        dealer = self.names[(number - 1) % len(self.names)]
        return replace(due, dealer=dealer, playing=seated[: self.game.seats], sitting_out=seated[self.game.seats :])

    def take(self, entry: Any) -> None:
        fields = {"game": entry} if isinstance(entry, str) else entry
        if not isinstance(fields, Mapping):
            raise InvalidInput(
                f"an entry must be a mapping with {', '.join(FIELDS[1:5])} and so on, not {quoted(entry)}"
            )
        for name, value in fields.items():
            if name not in FIELDS:
                raise InvalidInput(unknown("field", name, FIELDS))
            if (
                isinstance(value, bool)
                or not isinstance(value, str | Integral | None)
                or quoted(value).startswith("a huge")
            ):
                raise InvalidInput(f"{name} must be text or a whole number, not {quoted(value)}")
        self.take_row(
            TypedRow(0, cells={name: str(value).strip() for name, value in fields.items() if value is not None})
        )

    def as_played(self, entry: Any, row: SheetRow) -> Any:
        if not self.game.bock_ramsch:
            return entry
        fields, was = {"game": entry} if isinstance(entry, str) else entry, row.about["round"] == "schieberamsch"
        told = str(fields.get("extras") or "").split()
        extras = [word for word in told if word not in PLAYED_AS]
        extras += [PLAYED_AS[was]] * (was != is_schieberamsch(as_rules(self.game), self.position.queue))
        return entry if extras == told else {**fields, "extras": " ".join(extras)}

    def renamed(self, entry: Any, names: Sequence[str]) -> Any:
        if isinstance(entry, str):
            return entry
        people = {key: players_named(str(entry[key]), self.names) for key in ("dealer", "player") if entry.get(key)}
        return {**entry, **{key: " + ".join(names[x] for x in players) for key, players in people.items()}}

    def _read(self, row: TypedRow, bock: bool | None = None) -> ListEntry:
        """Check a row as the next deal, without entering it. `bock` overrules the queue."""
        if (due := self.next_entry()) is None:
            if self._is_at_limit:
                message = f"the list has ended, since a total has reached the limit of {self.limit}"
                raise InvalidInput.coded("at_limit", message, n=self.limit)
            message = f"the list ends after {len(self.rows)} deals; set the rule length for a longer one"
            raise InvalidInput.coded("ended", message, n=len(self.rows))
        if due.dealer and row.text("dealer") and self.names[find_name(row.text("dealer"), self.names)] != due.dealer:
            raise InvalidInput(
                f"{due.dealer} deals this one, not {quoted(row.text('dealer'))}; passed deals need a row too"
            )
        playing = [self.names.index(name) for name in due.playing or self.names]
        return TypedDeal(
            self.game, self.names, playing, row, ListEntry(len(self.rows), self.position.queue, bock=bock)
        ).entry()

    def take_row(self, row: TypedRow, bock: bool | None = None) -> None:
        """Enter a row as the next deal."""
        entry, rules = self._read(row, bock), as_rules(self.game)
        line = entry.row(rules, self.names)
        if self.limit is not None:
            line = replace(line, scores=self._minus_points(line.scores))
        if not self.knows_order:
            del line.about["dealer"]
        self.rows.append(line)
        totals = tuple(map(operator.add, self.position.totals, line.scores))
        self.position = _Position(next_queue(rules, self.position.queue, bool(entry.bock_cause(rules))), totals)

    def typed_rows(self, entries: Sequence[Any]) -> list[dict[str, Any]]:
        told = [{"game": entry} if isinstance(entry, str) else entry for entry in entries]
        used = [name for name in FIELDS[1:] if name in FIELDS[1:5] or any(name in fields for fields in told)]
        return [
            {"deal": row.about["deal"], "dealer": row.about["dealer"]} | {name: fields.get(name) for name in used}
            for row, fields in zip(self.rows, told, strict=True)
        ]

    def _minus_points(self, scores: Sequence[int]) -> list[int]:
        """Return a deal's scores in Bierlachs: what one player wins is written against the two who played them."""
        if (won := max(scores)) <= 0:
            return list(scores)
        playing = spec_of(self.game).players_in(len(self.rows))[: self.game.seats]
        return [-won if player in playing and score != won else 0 for player, score in enumerate(scores)]
