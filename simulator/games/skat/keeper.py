"""Keeps a Skat list that is played with real cards. docs/score-sheets.md describes the columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...model.internals import spec_of
from ...model.sheet import ScoreSheet
from ...support.errors import InvalidInput, quoted, unknown
from ...support.files import FilePath
from ...support.names import checked_names, name_key
from ...support.typed_table import TypedRow, as_number, read_table
from .cards import GRAND, TOTAL_POINTS, is_null
from .declarations import spoken_words
from .game import Skat
from .moves import HAND, SCHNEIDER, SCHWARZ, SPITZE
from .outcome import Outcome, RamschOutcome, checked_game, checked_outcome
from .preparation import may_be_offered
from .queue import is_schieberamsch, next_queue, starts_bock
from .sheet import ListEntry
from .spec import skat_spec_of
from .state import as_rules
from .values import ALL_TRICKS

_REQUIRED = ("player", "game", "result")
_OPTIONAL = ("dealer", "matadors", "hand_matadors", "bid", "tricks", "extras")
_EXTRAS = ("kontra", "re", "refused", "spitze-lost", "push", "maiden")
# Card points and tricks that stand for a result which was not counted out.
_RESULTS = {
    "won": (75, 6),
    "won schneider": (100, 9),
    "won schwarz": (120, 10),
    "lost": (45, 4),
    "lost schneider": (20, 2),
    "lost schwarz": (0, 0),
}
_SOME_TRICKS = 5


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Skat list, and return it checked and scored."""
    typed = read_table(path, _REQUIRED, _OPTIONAL)
    names = checked_names(_names_from_dealers(typed) if names is None else names)
    while typed and not any(typed[-1].text(column) for column in _REQUIRED):
        typed.pop()  # a form may name the dealers of deals that are still to come
    if not 3 <= len(names) <= 6:
        raise InvalidInput(f"Skat is for 3 to 6 players, not {len(names)}")
    if options.get("players", len(names)) != len(names):
        raise InvalidInput(f"the rules say {options['players']} players, but the list has {len(names)}")
    game = Skat(**{**options, "players": len(names)})
    rows, queue = [], 0
    for number, row in enumerate(typed):
        with row.blamed():
            if number == game.match_length:
                raise InvalidInput(f"the list ends after {number} deals; set the rule length for a longer one")
            entry = _TypedDeal(game, names, row, number, queue).entry()
        rows.append(entry.row(as_rules(game), names))
        outcome = entry.outcome
        started = isinstance(outcome, Outcome) and starts_bock(
            outcome.kind, outcome.terms, entry.kontras, outcome.points, outcome.classic_score(as_rules(game))
        )
        queue = next_queue(as_rules(game), queue, started)
    return ScoreSheet(names, rows, len(rows) == game.match_length)


def _names_from_dealers(rows: Sequence[TypedRow]) -> list[str]:
    """The deal goes round the table, so the first round's dealers are the players in their order."""
    dealers: dict[str, str] = {}
    for row in rows:
        if not row.text("dealer") or name_key(row.text("dealer")) in dealers:
            break
        dealers[name_key(row.text("dealer"))] = row.text("dealer")
    if not 3 <= len(dealers) <= 6:
        raise InvalidInput(
            "Skat is for 3 to 6, and the dealer column doesn't show who they are: fill it in for a whole round, "
            "or give the names (--players) clockwise, with the first dealer last"
        )
    first, *others = dealers.values()
    return [*others, first]


class _TypedDeal:
    def __init__(self, game: Skat, names: Sequence[str], row: TypedRow, number: int, queue: int) -> None:
        self.game, self.rules, self.names, self.row = game, as_rules(game), names, row
        self.blank = ListEntry(number, queue)
        self.is_schieberamsch = is_schieberamsch(self.rules, queue)
        self.result = row.text("result").lower()
        self.extras = re.findall(r"[^\s,+]+", row.text("extras").lower().replace("spitze lost", "spitze-lost"))

    def entry(self) -> ListEntry:
        due = self.names[(self.blank.number - 1) % len(self.names)]
        if name_key(self.row.text("dealer") or due) != name_key(due):
            raise InvalidInput(
                f"{due} deals this one, not {quoted(self.row.text('dealer'))}; passed deals need a row too"
            )
        game = self.row.text("game").lower()
        if game in ("passed", "pass"):
            return self._passed()
        return self._ramsch() if game in ("ramsch", "schieberamsch") else self._declared(game)

    def _player(self, name: str) -> int:
        keys = [name_key(known) for known in self.names]
        if name_key(name) not in keys:
            raise InvalidInput(unknown("player", name, self.names))
        player = keys.index(name_key(name))
        if player not in spec_of(self.game).players_in(self.blank.number)[: self.game.seats]:
            raise InvalidInput(f"{self.names[player]} sits this deal out")
        return player

    def _allow_extras(self, allowed: Mapping[str, object]) -> None:
        for extra in self.extras:
            if extra not in _EXTRAS:
                raise InvalidInput(unknown("extra", extra, _EXTRAS))
            if not allowed.get(extra):
                rule = {"re": "kontra", "refused": "schenken", "spitze-lost": "spitze", "push": "bock_ramsch"}
                needed = "ramsch" if extra == "maiden" else rule.get(extra, extra)
                why = "has no place in this deal" if getattr(self.game, needed) else f"needs the house rule {needed}"
                raise InvalidInput(f"{extra} {why}")

    def _passed(self) -> ListEntry:
        self._allow_extras({})
        if self.game.ramsch or self.is_schieberamsch:
            raise InvalidInput("under these rules a deal that nobody wants is played as a Ramsch")
        if self.row.text("player") or self.result:
            raise InvalidInput("a passed deal has no player and no result")
        return self.blank

    def _ramsch(self) -> ListEntry:
        if not self.game.ramsch and not self.is_schieberamsch:
            raise InvalidInput("a Ramsch needs the house rule ramsch")
        self._allow_extras({"maiden": True, "push": self.is_schieberamsch})
        typed = self.row.text("player")
        is_one_name = name_key(typed) in map(name_key, self.names)
        losers = sorted({self._player(name) for name in ([typed] if is_one_name else typed.split("+")) if name})
        swept = self.result == "durchmarsch" or self.row.whole("tricks", 0, ALL_TRICKS) == ALL_TRICKS
        points = TOTAL_POINTS if self.result == "durchmarsch" else self.row.whole("result", 40, TOTAL_POINTS)
        if points is None or (points > 40 and not losers):
            raise InvalidInput("a Ramsch needs the player with the most points, and those points as its result")
        maiden, pushes = swept or "maiden" in self.extras, self.extras.count("push")
        left = TOTAL_POINTS - points * len(losers)
        if points > 40 and not 0 <= left < max(points * (3 - len(losers) - maiden), 1):
            raise InvalidInput(
                f"{points} points can't be the most for {len(losers)} of the three; write a tie as A + B"
            )
        if pushes > 3 or (swept and points < TOTAL_POINTS) or (maiden and points == 40):
            raise InvalidInput("this can't be: a deal has at most 3 pushes, 120 points and 10 tricks")
        outcome = RamschOutcome(points, ALL_TRICKS if swept else _SOME_TRICKS, maiden)
        return replace(self.blank, game="ramsch", outcome=outcome, scorers=losers, pushes=pushes, points=points)

    def _declared(self, declaration: str) -> ListEntry:
        if not declaration:
            raise InvalidInput("game is empty: write a declaration such as clubs hand, or passed, or ramsch")
        kind, terms = checked_game(self.rules, declaration)
        declarer, kontras = (
            self._player(self.row.text("player")),
            2 if "re" in self.extras else int("kontra" in self.extras),
        )
        if self.is_schieberamsch and (kind, terms) != (GRAND, HAND):
            raise InvalidInput("this deal is in a Schieberamsch round, so it is a ramsch or a grand hand")
        offerable = may_be_offered(self.rules, kind, terms, kontras, self.blank.queue)
        was_given = self.result == "given"
        kontra = self.game.kontra
        self._allow_extras(
            {"kontra": kontra, "re": kontra, "refused": offerable and not was_given, "spitze-lost": terms & SPITZE}
        )
        if was_given and not offerable:
            raise InvalidInput(
                "only a grand without Kontra or announcement can be given, under the house rule schenken"
            )
        game = spoken_words(self.rules, kind, terms)
        terms |= SCHNEIDER * ("refused" in self.extras)
        points, tricks = self._points_and_tricks(kind, terms)
        bid = skat_spec_of(self.game).checked_bid(self.row.whole("bid", 0, 9999) or skat_spec_of(self.game).ladder[0])
        counts = self._matadors("matadors"), self._matadors("hand_matadors"), bid, points, tricks
        outcome = checked_outcome(self.rules, (kind, terms), *counts, "spitze-lost" not in self.extras)
        counted = None if is_null(kind) else as_number(self.result)
        outcome = replace(outcome, was_given=was_given)
        return replace(self.blank, game=game, outcome=outcome, scorers=[declarer], kontras=kontras, points=counted)

    def _matadors(self, column: str) -> int | None:
        words = re.fullmatch(r"(with|without) ?(\d{1,2})", self.row.text(column).lower())
        return int(words[2]) * (1 if words[1] == "with" else -1) if words else self.row.whole(column, -11, 11)

    def _points_and_tricks(self, kind: int, terms: int) -> tuple[int, int]:
        tricks = self.row.whole("tricks", 0, ALL_TRICKS)
        if is_null(kind):
            if self.result not in ("won", "lost") or (tricks is not None and (tricks == 0) != (self.result == "won")):
                raise InvalidInput(f"the result of a null is won (no trick) or lost, not {quoted(self.result)}")
            return 0, int(self.result == "lost")
        if as_number(self.result) is None:
            said = "won" if self.result == "given" else self.result
            if said not in _RESULTS:
                raise InvalidInput(unknown("result", said, ["the card points", *_RESULTS, "given"]))
            if said.startswith("won") and terms & SCHNEIDER:  # what was announced was made
                said = "won schwarz" if terms & SCHWARZ or said == "won schwarz" else "won schneider"
            if tricks is not None and (tricks in (0, ALL_TRICKS)) != said.endswith("schwarz"):
                raise InvalidInput(f"{self.result} doesn't fit {tricks} tricks")
            return _RESULTS[said]
        points = self.row.whole("result", 0, TOTAL_POINTS) or 0
        if tricks is None and points in (0, TOTAL_POINTS):
            raise InvalidInput(f"with {points} points the tricks decide whether it was schwarz: fill in tricks")
        return points, _SOME_TRICKS if tricks is None else tricks
