"""Scores a typed Ascenseur sheet. docs/reference/score-sheets.md describes such files."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from ...model.comparison import Written, differences, in_order
from ...model.readings import Reading, only_sheet
from ...model.sheet import NextEntry, ScoreSheet
from ...model.stamp import read_stamp
from ...support.errors import InvalidInput
from ...support.files import FilePath
from ...support.names import find_name
from ...support.table_files import read_table
from ...support.typed_table import DASHES, TypedRow, as_number
from .attendance import absences, has_result
from .layouts import NEEDED, Arrangement, Round, arrangements, is_heading, is_out
from .paper_rules import check_table_size
from .schedules import MOST_CARDS_ON_PAPER, fitted_rules
from .tally import MAX_NAMES, MAX_PENALTY, OUT, AscenseurTally

_MEANINGS = {"tricks": "the tricks", "score": "each round's scores", "total": "running totals"}
_IF_AWAY = f"if they did not play, write '{OUT}' as their bet"


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Ascenseur sheet, and return it checked and scored."""
    if names is not None:
        raise InvalidInput("an Ascenseur sheet names its own players, so it needs no names")
    table = read_table(path, is_heading, NEEDED)
    options = {**read_stamp(table.titles, "ascenseur")[0], **options}

    def score(arrangement: Arrangement, is_running: bool) -> ScoreSheet:
        return _Scorer(arrangement, options, is_running).sheet(table.notes)

    readings = [
        Reading(_MEANINGS[kind], f"head them '{kind}'", partial(score, arrangement, kind == "total"))
        for arrangement in arrangements(table)
        for kind in _kinds_beside_bets(arrangement)
    ]
    return only_sheet("the columns beside the bets", readings)


def _kinds_beside_bets(arrangement: Arrangement) -> list[str]:
    """Return what may tell how the rounds went. Under a heading such as "points", people keep running totals too."""
    told = {name for found in arrangement.rounds[:1] for row in found.own.values() for name in row.cells}
    if "tricks" in told or not told:
        return ["tricks"]
    return ["total"] if "score" not in told else ["score"] if "total" in told else ["score", "total"]


def _count(row: TypedRow, name: str, most: int) -> int | None:
    return 0 if row.text(name) in DASHES else row.whole(name, 0, most)


class _Scorer:
    """Feeds one reading of a sheet to a tally. Players are numbered as in the arrangement."""

    def __init__(self, arrangement: Arrangement, options: Mapping[str, Any], is_running: bool) -> None:
        self.arrangement, self.is_running, self.notes = arrangement, is_running, list[str]()
        names, self.has_tricks = arrangement.names, _kinds_beside_bets(arrangement) == ["tricks"]
        if len(names) > MAX_NAMES:
            check_table_size(len(names))
        # A form may have been filled in with the rounds that are still to come.
        self.rounds = list(arrangement.rounds)
        while self.rounds and not any(map(self._is_begun, self.rounds[-1].own.values())):
            self.rounds.pop()
        self.absent, self.totals = absences(self.rounds, len(names)), [0] * len(names)
        present = [len(names) - len(out) for out in self.absent] or [len(names)]
        present += present[-1:] * (len(arrangement.rounds) - len(present))
        game = fitted_rules(arrangement.rounds, present, self._tricks_taken(), options, self.notes)
        self.tally = AscenseurTally(names, options, game)
        for first in (found.first for found in arrangement.rounds[:1] if found.first.text("dealer")):
            with first.blamed():
                after = find_name(first.text("dealer"), names) + 1
            self.tally.position = self.tally.position._replace(ring=(*range(after, len(names)), *range(after)))

    def sheet(self, notes: Sequence[str]) -> ScoreSheet:
        self._check_signs_of_penalties()
        for found, absent in zip(self.rounds, self.absent, strict=True):
            self._enter(found, absent)
        return self.tally.sheet([*notes, *self.notes, *self._comings_and_goings()], in_order([*self._differences()]))

    @staticmethod
    def _is_begun(row: TypedRow) -> bool:
        return bool(row.text("bet") or row.text("tricks") or as_number(row.text("penalty")))

    def _tricks_taken(self) -> list[int]:
        taken = [sum(as_number(row.text("tricks")) or 0 for row in found.own.values()) for found in self.rounds]
        last = (row for found in self.rounds[-1:] for player, row in found.own.items() if player not in self.absent[-1])
        return taken if all(row.text("tricks") for row in last) else taken[:-1]

    def _check_signs_of_penalties(self) -> None:
        rows = [row for found in self.rounds for row in found.own.values() if as_number(row.text("penalty"))]
        signs = [(as_number(row.text("penalty")) or 0) > 0 for row in rows]
        if len(set(signs)) > 1:
            with rows[signs.index(not signs[0])].blamed():
                raise InvalidInput("a penalty always costs points, so write all with a minus or all without")

    def _comings_and_goings(self) -> Iterator[str]:
        """Yield a note for each absence that the sheet shows only by blanks."""
        for player, name in enumerate(self.tally.names):
            rows = ((at, self.rounds[at].own.get(player)) for at, out in enumerate(self.absent) if player in out)
            if blank := [str(at + 1) for at, row in rows if not (row and is_out(row.text("bet")))]:
                which = f"round{'s' * (len(blank) > 1)} {', '.join(blank)}"
                yield f"{name} has no bet and no tricks in {which}, and is taken not to have played then"

    def _enter(self, found: Round, absent: set[int]) -> None:
        tally, is_last, names = self.tally, found is self.rounds[-1], self.tally.names
        with found.first.blamed():
            tally.seat_all_but(absent)
            due = self._checked_round(found.first)
        last = max(found.own.values(), key=lambda row: row.number, default=found.first)
        last = found.first if last.number == found.first.number else last
        order = [names.index(name) for name in due.playing]
        if (missing := [names[player] for player in sorted(order) if player not in found.own]) and not is_last:
            with last.blamed():
                raise InvalidInput(f"round {due.number} has no row for {', '.join(missing)}; {_IF_AWAY}")
        for player, row in found.own.items():
            with row.blamed():
                if row.text("penalty") not in ("", *DASHES):
                    tally.take({"penalty": {names[player]: row.whole("penalty", -MAX_PENALTY, MAX_PENALTY)}})
                if player in absent and as_number(row.text("tricks")):
                    raise InvalidInput("a player who is not at the table can take no trick")
        typed = {x: found.own.get(x) or TypedRow(last.number, cells={"player": names[x]}) for x in order}
        is_over = any(map(has_result, typed.values()))
        for turn, row in enumerate(typed.values()):
            with row.blamed():
                if (bet := _count(row, "bet", due.cards)) is not None:
                    tally.take(bet)
                    continue
                if row.text("tricks") or not is_last or (is_over and not missing):
                    raise InvalidInput(f"bet is empty; if it was 0, write that, and {_IF_AWAY}")
            if is_over or any(later.text("bet") for later in list(typed.values())[turn:]):
                self.notes.append(f"round {due.number} is not counted, since {row.text('player')} has no bet in it")
            return
        if is_over or not is_last:
            self._end_round(dict(sorted(typed.items())), due, last, is_last)

    def _checked_round(self, row: TypedRow) -> NextEntry:
        if (due := self.tally.next_entry()) is None:
            raise InvalidInput(f"a match under these rules ends after round {self.tally.game.match_length}")
        if row.whole("cards", 1, MOST_CARDS_ON_PAPER) not in (None, due.cards):
            raise InvalidInput(f"under these rules round {due.number} has {due.cards} cards, not {row.text('cards')}")
        if row.text("dealer") and self.tally.names[find_name(row.text("dealer"), self.tally.names)] != due.dealer:
            self.notes.append(f"row {row.number} names another dealer than {due.dealer}, whose turn it is")
        return due

    def _end_round(self, typed: Mapping[int, TypedRow], due: NextEntry, last: TypedRow, is_last: bool) -> None:
        if not self.has_tricks:
            scores = {player: self._written_score(player, row) for player, row in typed.items()}
            with last.blamed():
                self.tally.take_scores(scores)
            self.totals = [total + score for total, score in zip(self.totals, self.tally.rows[-1].scores, strict=True)]
            return None
        tricks = {}
        for player, row in typed.items():
            with row.blamed():
                tricks[player] = _count(row, "tricks", due.cards)
        # A blank is 0 for certain once the others have all the tricks.
        blanks = [typed[player] for player, taken in tricks.items() if taken is None]
        if blanks and sum(filter(None, tricks.values())) < due.cards:
            if is_last:
                why = f"row {blanks[0].number} has no tricks for {blanks[0].text('player')}"
                return self.notes.append(f"round {due.number} is not counted, since {why}")
            with blanks[0].blamed():
                raise InvalidInput(f"tricks is empty, and the others don't have all {due.cards}")
        with last.blamed():
            return self.tally.take([tricks.get(player) or 0 for player in range(len(self.tally.names))])

    def _written_score(self, player: int, row: TypedRow) -> int:
        """Return a round's score from a sheet without tricks. A blank or a dash is a round that scored nothing."""
        name = "score" if "score" in row.cells else "total"
        with row.blamed():
            value = None if row.text(name) in DASHES else row.whole(name, -(10**9), 10**9)
        return 0 if value is None else value - self.totals[player] * self.is_running

    def _differences(self) -> Iterator[tuple[int, str]]:
        counted = self.tally.rows
        for player, name in enumerate(self.tally.names):
            numbers = {
                kind: [row.by_player[kind][player] or 0 if kind in row.by_player else 0 for row in counted]
                for kind in ("bet", "tricks", "penalty")
            }
            scores = [row.scores[player] for row in counted]
            before_penalties = [score - penalty for score, penalty in zip(scores, numbers["penalty"], strict=True)]
            rows = [
                (at, found.own[player]) for at, found in enumerate(self.rounds[: len(counted)]) if player in found.own
            ]
            sums = {kind: [0, *accumulate(values)] for kind, values in numbers.items()}
            for kind, readings in (("score", [scores, before_penalties]), ("total", [scores])):
                cells = ((row.number, at, as_number(row.text(kind))) for at, row in rows)
                yield from differences(
                    name, [Written(*x[:2], x[2], False) for x in cells if x[2] is not None], *readings
                )
            totals = []
            for before, _, row in (entry for entry in self.arrangement.totals if entry[1] == player):
                rounds = min(before, len(counted))
                # Under a bet or the tricks, a row of totals may also have just their sum.
                values = ((kind, as_number(row.text(kind))) for kind in ("total", "score", "tricks", "bet"))
                told = [x for kind, x in values if x is not None and (kind not in sums or x != sums[kind][rounds])]
                totals += [Written(row.number, rounds - 1, value, True) for value in told[:1]]
            yield from differences(name, totals, scores)
