"""One Skat deal as a person tells it, turned into an entry of the list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...support.errors import InvalidInput, quoted, unknown, whole_number
from ...support.names import find_name, name_key
from ...support.typed_table import TypedRow, as_number
from .cards import GRAND, TOTAL_POINTS, UNDECIDED, is_null
from .declarations import spoken_words
from .game import Skat
from .moves import HAND, SCHNEIDER, SCHWARZ, SPITZE
from .outcome import Outcome, RamschOutcome, WrittenOutcome, checked_game, checked_outcome
from .preparation import may_be_offered
from .queue import is_schieberamsch
from .sheet import ListEntry
from .spec import skat_spec_of
from .state import as_rules
from .values import ALL_TRICKS, POINTS_TO_WIN, base_value, levels_reached, loss_factor, null_value, overbid_value
from .words import game_of, is_foreign, matadors_in, translated

FIELDS = ("dealer", "player", "game", "matadors", "result", "bid", "tricks", "hand_matadors", "extras", "value")
PLAYED_AS = ("as-usual", "as-schieberamsch")  # for a deal that was played otherwise than the queue has it
_EXTRAS = ("kontra", "re", "bock", "refused", "spitze-lost", "push", "maiden", *PLAYED_AS)
_TERMS = ("hand", "ouvert", "rum", "spitze")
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


class Contradiction(InvalidInput):
    """A game that is marked won or lost beside card points that say otherwise."""


def players_named(typed: str, names: Sequence[str]) -> list[int]:
    """Return the player whom a cell names, or those of a tie, which is written as A + B."""
    is_one_name = name_key(typed) in map(name_key, names)
    return sorted({find_name(name, names) for name in ([typed] if is_one_name else typed.split("+")) if name})


class TypedDeal:
    """Reads the FIELDS of a row. `blank` is its place in the list, and `playing` are the players who have cards.

    A word may stand in `game`, `result` or `extras`, whichever people put it in. The exception is schneider or schwarz:
    in `game` it is an announcement, and in the others it was reached in play unless "announced" follows it.
    """

    def __init__(
        self, game: Skat, names: Sequence[str], playing: Sequence[int], row: TypedRow, blank: ListEntry
    ) -> None:
        self.game, self.rules, self.names, self.playing = game, as_rules(game), names, playing
        self.row = row = replace(row, cells=dict(row.cells))
        self.declared: list[str] = []
        self.extras: list[str] = []
        self.reached: list[str] = []
        self.verdict: list[str] = []
        self.points = as_number(row.text("result"))
        for name in ("game", "result", "extras"):
            self._sort_words(name, translated(row.text(name)) if name != "result" or self.points is None else [])
        for queue, word in enumerate(PLAYED_AS):  # a queue ends with its Schieberamsch, so 1 is the last of those
            if word in self.extras and game.bock_ramsch:
                blank, self.extras = replace(blank, queue=queue), [x for x in self.extras if x != word]
        self.blank = replace(blank, bock=True) if "bock" in self.extras else blank
        self.is_schieberamsch = is_schieberamsch(self.rules, blank.queue)

    def _sort_words(self, name: str, words: list[str]) -> None:
        is_ours = not is_foreign(f"{self.row.text('game')} {self.row.text('result')}")
        while words:
            word, *words = words
            if word in ("schneider", "schwarz"):
                is_announced = words[:1] == ["announced"]
                words = words[is_announced:]
                if name == "game" and not is_announced and not is_ours and "hand" in self.declared + words:
                    raise InvalidInput(f"say whether {word} was announced: add that word, or move {word} to the result")
                (self.declared if is_announced or (name == "game" and is_ours) else self.reached).append(word)
            elif word in ("with", "without") and words and words[0].isdecimal() and not self.row.text("matadors"):
                self.row.cells["matadors"] = f"{word} {words.pop(0)}"
            elif word in _EXTRAS:
                self.extras.append(word)
            elif word in ("won", "lost", "given", "durchmarsch", "overbid"):
                self.verdict.append(word)
            elif name == "result" and word.isdecimal() and self.points is None:
                self.points = int(word[:9])
            elif name == "game" or word in (*_TERMS, "passed", "ramsch"):
                self.declared.append(word)
            elif name == "result":
                raise InvalidInput(unknown("result", self.row.text("result"), ["the card points", *_RESULTS, "given"]))
            else:
                raise InvalidInput(unknown("extra", word, _EXTRAS))

    def entry(self) -> ListEntry:
        """Check the deal against the rules, and return it."""
        kinds = set(self.declared)
        if kinds == {"passed"} or not any(self.row.text(name).strip("-0") for name in FIELDS[1:]):
            return self._passed()
        if (kinds and kinds <= {"ramsch", "schieberamsch"}) or (not kinds and "durchmarsch" in self.verdict):
            return self._ramsch()
        return self._declared(game_of(self.declared, self.row.text("game")))

    def _with_cards(self, player: int) -> int:
        if player not in self.playing:
            raise InvalidInput.coded("sits_out", f"{self.names[player]} sits this deal out", name=self.names[player])
        return player

    def _allow_extras(self, allowed: Mapping[str, object]) -> None:
        for extra in (extra for extra in self.extras if extra != "bock" and not allowed.get(extra)):
            rule = {"re": "kontra", "refused": "schenken", "spitze-lost": "spitze", "push": "bock_ramsch"}
            rule |= dict.fromkeys(PLAYED_AS, "bock_ramsch")
            needed = "ramsch" if extra == "maiden" else rule.get(extra, extra)
            why = "has no place in this deal" if getattr(self.game, needed) else f"needs the house rule {needed}"
            raise InvalidInput.coded("no_place" if getattr(self.game, needed) else "house_rule", f"{extra} {why}")

    def _passed(self) -> ListEntry:
        self._allow_extras({})
        if self.game.ramsch or self.is_schieberamsch:
            raise InvalidInput.coded("is_ramsch", "under these rules a deal that nobody wants is played as a Ramsch")
        if self.row.text("player").strip("-") or self.verdict or self.points or self._value():
            raise InvalidInput("a passed deal has no player and no result")
        return self.blank

    def _ramsch(self) -> ListEntry:
        if not self.game.ramsch and not self.is_schieberamsch:
            raise InvalidInput.coded("no_ramsch", "a Ramsch needs the house rule ramsch")
        self._allow_extras({"maiden": True, "push": self.is_schieberamsch})
        losers = list(map(self._with_cards, players_named(self.row.text("player"), self.names)))
        is_sweep = "durchmarsch" in self.verdict
        swept = is_sweep or self.row.whole("tricks", 0, ALL_TRICKS) == ALL_TRICKS
        points = TOTAL_POINTS if is_sweep else self.points
        if points is None or not 40 <= points <= TOTAL_POINTS or (points > 40 and not losers):
            raise InvalidInput(
                "a Ramsch needs the player with the most points, and those points, from 40 to 120, as its result"
            )
        maiden, pushes = swept or "maiden" in self.extras, self.extras.count("push")
        left = TOTAL_POINTS - points * len(losers)
        if points > 40 and not 0 <= left < max(points * (3 - len(losers) - maiden), 1):
            raise InvalidInput.coded(
                "not_most",
                f"{points} points can't be the most for {len(losers)} of the three; write a tie as A + B",
                n=points,
            )
        if pushes > 3 or (swept and points < TOTAL_POINTS) or (maiden and points == 40):
            raise InvalidInput.coded(
                "not_most", "this can't be: a deal has at most 3 pushes, 120 points and 10 tricks", n=points
            )
        outcome = RamschOutcome(points, ALL_TRICKS if swept else _SOME_TRICKS, maiden)
        return replace(self.blank, game="ramsch", outcome=outcome, scorers=losers, pushes=pushes, points=points)

    def _declared(self, declaration: str) -> ListEntry:
        is_named = bool(set(self.declared) - {*_TERMS, "schneider", "schwarz"})
        if not is_named and self._value() is None:
            raise InvalidInput("game is empty: write a declaration such as clubs hand, or passed, or ramsch")
        kind, terms = checked_game(self.rules, declaration) if is_named else (None, HAND * ("hand" in self.declared))
        declarer = self._with_cards(find_name(self.row.text("player"), self.names))
        kontras = 2 if "re" in self.extras else int("kontra" in self.extras)
        if self.is_schieberamsch and (kind, terms) != (GRAND, HAND):
            raise InvalidInput.coded(
                "is_schieberamsch", "this deal is in a Schieberamsch round, so it is a ramsch or a grand hand"
            )
        offerable = kind is not None and may_be_offered(self.rules, kind, terms, kontras, self.blank.queue)
        was_given, kontra = "given" in self.verdict, self.game.kontra
        self._allow_extras(
            {"kontra": kontra, "re": kontra, "refused": offerable and not was_given, "spitze-lost": terms & SPITZE}
        )
        if was_given and not offerable:
            raise InvalidInput.coded(
                "not_given", "only a grand without Kontra or announcement can be given, under the house rule schenken"
            )
        game = "game" if kind is None else spoken_words(self.rules, kind, terms)
        entry = replace(self.blank, game=game, scorers=[declarer], kontras=kontras)
        lacks_matadors = kind is None or not (is_null(kind) or self.row.text("matadors"))
        lacks_result = not self.verdict and self.points is None
        lacks_bid = "overbid" in self.verdict and not self.row.text("bid")
        if kind is None or ((lacks_matadors or lacks_bid) and self._value() is not None):
            return replace(entry, outcome=self._written(kind, terms), points=self.points)
        if lacks_result and self._value() is not None:
            self.verdict.append("won" if self._is_won() else "lost")
        if lacks_bid:
            raise InvalidInput("an overbid game needs its bid, or its value")
        terms |= SCHNEIDER * ("refused" in self.extras)
        points, tricks = self._points_and_tricks(kind, terms)
        spec = skat_spec_of(self.game)
        bid = spec.checked_bid(self.row.whole("bid", 0, 9999) or spec.ladder[0])
        counts = self._matadors("matadors"), self._matadors("hand_matadors"), bid, points, tricks
        outcome = replace(
            checked_outcome(self.rules, (kind, terms), *counts, "spitze-lost" not in self.extras), was_given=was_given
        )
        self._check_verdict(outcome)
        return replace(entry, outcome=outcome, points=None if is_null(kind) else self.points)

    def _check_verdict(self, outcome: Outcome) -> None:
        """Refuse "won" or "lost" beside card points that say otherwise. An overbid game may be called either."""
        is_won = outcome.classic_score(self.rules) > 0
        if is_won and ("lost" in self.verdict or "overbid" in self.verdict):
            raise Contradiction(f"the game is marked {self.verdict[0]}, but its points and its bid make it won")
        if "won" in self.verdict and self.points is not None and replace(outcome, bid=0).classic_score(self.rules) < 0:
            raise Contradiction(f"the game is marked won, but {self.points} card points don't win it")

    def _value(self) -> int | None:
        return self.row.whole("value", -100_000, 100_000)

    def _is_won(self) -> bool:
        """Tell a game's result from the words, else from the card points, else from the sign of its value."""
        value = self._value() or 0
        if self.verdict:
            is_won = "won" in self.verdict or "given" in self.verdict
        elif (
            self.points is None
            and "result" in self.row.cells
            and not self.row.text("value").startswith("+")
            and value > 0
        ):
            raise InvalidInput("result is empty: write won or lost, or give the value its sign")
        else:
            is_won = value > 0 if self.points is None else self.points >= POINTS_TO_WIN
        if is_won and value < 0:
            raise InvalidInput(f"the game is marked won, but its value is {value}")
        return is_won

    def _written(self, kind: int | None, terms: int) -> WrittenOutcome:
        """A value with a minus is what a loss costs. One without is the game's own, which a loss then doubles."""
        written, is_won, factor = self._value() or 0, self._is_won(), loss_factor(self.rules, terms)
        value, rest = divmod(-written, factor) if written < 0 else (written, 0)
        ladder = skat_spec_of(self.game).ladder
        overbids = (overbid_value(self.rules, suit, terms, bid) for suit in range(GRAND + 1) for bid in ladder)
        is_possible = not rest and (value in ladder or (not is_won and value in overbids))
        if kind is not None:
            is_possible &= (
                value == null_value(kind, terms) if is_null(kind) else value % base_value(self.rules, kind, terms) == 0
            )
        if not is_possible:
            what = "twice the value of" if written < 0 and factor == 2 else "the value of"
            raise InvalidInput(
                f"{abs(written)} is not {what} {'any game' if kind is None else 'such a game'}; "
                "leave out Kontra, Bock and any bonus"
            )
        return WrittenOutcome(UNDECIDED if kind is None else kind, terms, value, is_won)

    def _matadors(self, name: str) -> int | None:
        return TypedRow(0, cells={name: matadors_in(self.row.text(name))}).whole(name, -11, 11)

    def _points_and_tricks(self, kind: int, terms: int) -> tuple[int, int]:
        tricks, verdict = self.row.whole("tricks", 0, ALL_TRICKS), set(self.verdict)
        if len(verdict & {"won", "lost"}) > 1:
            raise InvalidInput("the game is marked both won and lost")
        if is_null(kind):
            if not verdict & {"won", "lost"} or (tricks is not None and (tricks == 0) != ("won" in verdict)):
                raise Contradiction(
                    f"the result of a null is won (no trick) or lost, not {quoted(self.row.text('result'))}"
                )
            return 0, int("lost" in verdict)
        if self.points is None:
            if not verdict:
                raise InvalidInput(unknown("result", self.row.text("result"), ["the card points", *_RESULTS, "given"]))
            said = "lost" if "lost" in verdict else "won"
            levels = {
                *self.reached,
                *(
                    ["schneider"] * bool(terms & SCHNEIDER) + ["schwarz"] * bool(terms & SCHWARZ)
                    if said == "won"
                    else []
                ),
            }
            if said == "lost":  # a list ticks the levels that were announced, although they were not reached
                levels -= {"schneider"} if terms & SCHNEIDER else set()
                levels -= {"schwarz"} if terms & SCHWARZ else set()
            said += " schwarz" if "schwarz" in levels else " schneider" * ("schneider" in levels)
            if tricks is not None and (tricks in (0, ALL_TRICKS)) != said.endswith("schwarz"):
                raise InvalidInput(f"{said} doesn't fit {tricks} tricks")
            return _RESULTS[said]
        points = whole_number("result", self.points, 0, TOTAL_POINTS)
        if "schwarz" in self.reached and tricks is None:
            tricks = ALL_TRICKS if points > 60 else 0
        if tricks is None and points in (0, TOTAL_POINTS):
            raise InvalidInput(f"with {points} points the tricks decide whether it was schwarz: fill in tricks")
        tricks = _SOME_TRICKS if tricks is None else tricks
        if self.reached and not levels_reached(self.rules, terms, points, tricks):
            raise InvalidInput(f"{self.reached[0]} doesn't fit {points} card points")
        return points, tricks
