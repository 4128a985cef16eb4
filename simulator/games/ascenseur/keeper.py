"""Scores a typed Ascenseur sheet. docs/score-sheets.md describes such files."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...model.comparison import Written, differences, in_order
from ...model.sheet import ScoreSheet
from ...model.stamp import read_stamp
from ...support.errors import InvalidInput
from ...support.files import FilePath
from ...support.names import find_name
from ...support.typed_table import TypedRow, as_number, read_table
from .game import MAX_ROUNDS, ORDERS, schedule_of
from .layouts import NEEDED, Reading, Round, is_heading, readings
from .state import MOST_CARDS
from .tally import AscenseurTally, paper_rules

_DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}")  # written for "none"


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Ascenseur sheet, and return it checked and scored."""
    if names is not None:
        raise InvalidInput("an Ascenseur sheet names its own players, so it needs no names")
    table, errors = read_table(path, is_heading, NEEDED), []
    options = {**read_stamp(table.titles, "ascenseur")[0], **options}
    for reading in readings(table):
        # A lone column beside the bets may hold each round's score, or the running total.
        for is_running in (False, True)[: 1 + (not _has_tricks(reading))]:
            try:
                return _Scorer(reading, options, is_running).sheet(table.notes)
            except InvalidInput as error:
                errors.append(error)
    raise max(
        errors, key=lambda error: as_number(str(error).split()[1].strip(",:")) or 0
    )  # of the one that got furthest


def _has_tricks(reading: Reading) -> bool:
    return any("tricks" in row.cells for found in reading.rounds[:1] for row in found.own.values())


def _count(row: TypedRow, name: str, most: int) -> int | None:
    return 0 if row.text(name) in _DASHES else row.whole(name, 0, most)


class _Scorer:
    """Feeds one reading of a sheet to a tally."""

    def __init__(self, reading: Reading, options: Mapping[str, Any], is_running: bool) -> None:
        self.reading, self.is_running, self.notes = reading, is_running, list[str]()
        # A form may have been filled in with the rounds that are still to come.
        self.rounds = list(reading.rounds)
        while self.rounds and not any(row.text("bet") or row.text("tricks") for row in self.rounds[-1].own.values()):
            self.rounds.pop()
        self.order, names = list(range(len(reading.names))), reading.names  # the reading's players, as the tally's
        for first in (found.first for found in reading.rounds[:1] if found.first.text("dealer")):
            with first.blamed():
                after = find_name(first.text("dealer"), names) + 1
            self.order = self.order[after:] + self.order[:after]
        self.tally = AscenseurTally([names[player] for player in self.order], {**options, **self._schedule(options)})

    def sheet(self, notes: Sequence[str]) -> ScoreSheet:
        for found in self.rounds:
            self._enter(found)
        return self.tally.sheet([*notes, *self.notes], in_order(self._differences()))

    def _schedule(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options that make the schedule fit the sheet, where the given ones leave that open."""
        game, rounds = paper_rules(len(self.order), options), self.reading.rounds
        if len(rounds) > MAX_ROUNDS:
            raise InvalidInput(f"the sheet has more than the limit of {MAX_ROUNDS} rounds")
        sizes = self._sizes(game.schedule, is_open=not options.keys() & {"order", "max_cards"})
        if sizes == game.schedule[: len(sizes)] or "order" in options:
            return {}
        most = options.get("max_cards") or max(sizes)
        if most <= game.deck // game.players:
            fitting = [order for order in ORDERS if schedule_of(order, most)[: len(sizes)] == sizes]
            if fitting:
                return {"order": min(fitting, key=lambda order: len(schedule_of(order, most))), "max_cards": most}
        return {"order": sizes}

    def _sizes(self, usual: Sequence[int], is_open: bool) -> tuple[int, ...]:
        """Return the hand sizes that the sheet tells: in a column of cards or of rounds, or by its tricks."""
        rounds = self.reading.rounds
        numbers = [as_number(found.first.text("round")) for found in rounds]
        taken = [sum(as_number(row.text("tricks")) or 0 for row in found.own.values()) for found in self.rounds]
        taken = taken[:-1] if taken and not all(row.text("tricks") for row in self.rounds[-1].own.values()) else taken
        is_numbered = all(number in (None, due) for due, number in enumerate(numbers, 1))
        if (
            not any(found.first.text("cards") for found in rounds)
            and not is_numbered
            and taken == numbers[: len(taken)]
            and len(taken) > 1
        ):
            for found in rounds:  # the rounds are named by their cards
                found.first.cells["cards"] = found.first.cells.pop("round")
        sizes = []
        for due, found in enumerate(rounds, 1):
            with found.first.blamed():
                if found.first.whole("round", 1, MAX_ROUNDS) not in (None, due):
                    raise InvalidInput(f"expected round {due} here, not {found.first.text('round')}")
                sizes.append(found.first.whole("cards", 1, MOST_CARDS))
        if sizes and sizes[0] is not None:
            known = tuple(size for size in sizes if size is not None)
            return known if tuple(sizes[: len(known)]) == known else known[: sizes.index(None)]
        # One round that doesn't fit is a slip. More, and in a known pattern, are another schedule.
        strays = sum(tricks != size for tricks, size in zip(taken, usual, strict=False))
        if is_open and strays > 1 and any(schedule_of(x, max(taken))[: len(taken)] == tuple(taken) for x in ORDERS):
            self.notes.append(f"the tricks show hands of {', '.join(map(str, taken))} cards")
            return tuple(taken)
        return ()

    def _enter(self, found: Round) -> None:
        tally, is_last = self.tally, found is self.rounds[-1]
        rows = [found.own.get(player) for player in self.order]
        with found.first.blamed():
            if (due := tally.next_entry()) is None:
                raise InvalidInput(f"a match under these rules ends after round {tally.game.match_length}")
            if found.first.whole("cards", 1, MOST_CARDS) not in (None, due.cards):
                raise InvalidInput(
                    f"under these rules round {due.number} has {due.cards} cards, not {found.first.text('cards')}"
                )
            if (
                found.first.text("dealer")
                and tally.names[find_name(found.first.text("dealer"), tally.names)] != due.dealer
            ):
                self.notes.append(f"row {found.first.number} names another dealer than {due.dealer}, whose turn it is")
        last = max(found.own.values(), key=lambda row: row.number, default=found.first)
        last = found.first if last.number == found.first.number else last
        if None in rows and not is_last:
            with last.blamed():
                absent = ", ".join(name for name, row in zip(tally.names, rows, strict=True) if row is None)
                raise InvalidInput(f"round {due.number} has no row for {absent}")
        typed = [
            row or TypedRow(last.number, cells={"player": name}) for name, row in zip(tally.names, rows, strict=True)
        ]
        bets, tricks = {}, {}
        for row, name in zip(typed, tally.names, strict=True):
            with row.blamed():
                bets[name], tricks[name] = _count(row, "bet", due.cards), _count(row, "tricks", due.cards)
        has_result = any(
            row.text(name)
            for row in typed
            for name in (["tricks"] if _has_tricks(self.reading) else ["score", "total"])
        )
        for name in due.playing:
            row = typed[tally.names.index(name)]
            with row.blamed():
                if bets[name] is None and (
                    tricks[name] is not None or not is_last or (has_result and None not in rows)
                ):
                    raise InvalidInput("bet is empty; if it was 0, write that")
                if bets[name] is None:
                    if has_result or any(bets[later] is not None for later in due.playing[due.playing.index(name) :]):
                        self.notes.append(f"round {due.number} is not counted, since {name} has no bet in it")
                    return
                tally.take(bets[name])
        if has_result or not is_last:
            self._end_round(typed, tricks, due.cards, last, is_last)

    def _end_round(
        self, typed: Sequence[TypedRow], tricks: Mapping[str, int | None], cards: int, last: TypedRow, is_last: bool
    ) -> None:
        if not _has_tricks(self.reading):
            scores = self._written_scores(typed)
            with last.blamed():
                return self.tally.take_scores(scores)
        # A blank is 0 for certain once the others have all the tricks.
        blanks = [row for row, taken in zip(typed, tricks.values(), strict=True) if taken is None]
        if blanks and sum(filter(None, tricks.values())) < cards:
            if is_last:
                number, name = len(self.tally.rows) + 1, blanks[0].text("player")
                return self.notes.append(
                    f"round {number} is not counted, since row {blanks[0].number} has no tricks for {name}"
                )
            with blanks[0].blamed():
                raise InvalidInput(f"tricks is empty, and the others don't have all {cards}")
        with last.blamed():
            return self.tally.take([taken or 0 for taken in tricks.values()])

    def _written_scores(self, typed: Sequence[TypedRow]) -> list[int]:
        """Return a round's scores from a sheet without tricks. A blank or a dash is a round that scored nothing."""
        scores = []
        for player, row in enumerate(typed):
            name = "score" if "score" in row.cells else "total"
            with row.blamed():
                value = None if row.text(name) in _DASHES else row.whole(name, -(10**6), 10**6)
            before = sum(earlier.scores[player] for earlier in self.tally.rows) * self.is_running
            scores.append(0 if value is None else value - before)
        return scores

    def _differences(self) -> list[tuple[int, str]]:
        found, counted = [], len(self.tally.rows)
        for player, (own, name) in enumerate(zip(self.order, self.tally.names, strict=True)):
            scores = [row.scores[player] for row in self.tally.rows]
            rows = [(number, typed.own[own]) for number, typed in enumerate(self.rounds[:counted])]
            for kind in ("score", "total"):
                written = [
                    Written(row.number, number, value, False)
                    for number, row in rows
                    if (value := as_number(row.text(kind))) is not None
                ]
                found += differences(name, written, scores)
            for before, _, row in (entry for entry in self.reading.totals if entry[1] == own):
                if (total := self._total_in(row, player, min(before, counted))) is not None:
                    found += differences(name, [Written(row.number, min(before, counted) - 1, total, True)], scores)
        return found

    def _total_in(self, row: TypedRow, player: int, rounds: int) -> int | None:
        """Return a player's total in a row of totals. Under a bet or the tricks, it may also be just their sum."""
        for kind in ("total", "score", "tricks", "bet"):
            value = as_number(row.text(kind))
            plain_sum = sum(
                earlier.by_player.get(kind, [0] * len(self.order))[player] or 0 for earlier in self.tally.rows[:rounds]
            )
            if value is not None and (kind in ("total", "score") or value != plain_sum):
                return value
        return None
