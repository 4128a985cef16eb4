"""The result of a game as plain numbers, checked, and the working by which a club would score it."""

from dataclasses import dataclass
from typing import Any, Self

from ...support.errors import InvalidInput, quoted, switch, whole_number
from ...support.phrases import Phrase
from .cards import KIND_NAMES, TOTAL_POINTS, is_null
from .declarations import most_matadors, read_declaration, why_not_in_rules
from .moves import HAND, OUVERT, SCHNEIDER, SCHWARZ, SKAT_SHOWN, SPITZE, declaration_words
from .scoring import counted_points, counted_tricks, declarer_matadors, spitze_made
from .state import ACCEPTED, GIVEN_UP, Rules
from .values import (
    ALL_TRICKS,
    SCHNEIDER_REACHED,
    SCHWARZ_REACHED,
    base_value,
    classic_score,
    counted_levels,
    counted_matadors,
    full_terms,
    game_value,
    levels_reached,
    loss_factor,
    matadors_in_force,
    null_value,
    overbid_value,
    ramsch_score,
)

_MOST_POINTS_IN_SKAT = 22
_LEVEL_WORDS = {
    HAND: "hand",
    SKAT_SHOWN: "rum",
    SCHNEIDER_REACHED: "schneider",
    SCHNEIDER: "announced",
    SCHWARZ_REACHED: "schwarz",
    SCHWARZ: "announced",
    OUVERT: "ouvert",
    SPITZE: "spitze",
}


@dataclass(frozen=True)
class Outcome:
    """A declared game that is over."""

    kind: int
    terms: int
    matadors: int
    hand_matadors: int
    bid: int
    points: int
    tricks: int
    spitze_made: bool = True
    was_given: bool = False  # by the defenders
    was_given_up: bool = False  # by the declarer

    @classmethod
    def of(cls, state: Any) -> Self:
        """Read the outcome off a state in which a game has been declared."""
        return cls(
            int(state.kind),
            int(state.terms),
            declarer_matadors(state, True),
            declarer_matadors(state, False),
            int(state.bid),
            counted_points(state),
            counted_tricks(state),
            spitze_made(state),
            bool(state.offer == ACCEPTED),
            bool(state.offer == GIVEN_UP),
        )

    def classic_score(self, rules: Rules) -> int:
        """Return the declarer's classic score, before Kontra and Bock."""
        if self.was_given:
            return game_value(rules, self.kind, self.terms, self.matadors)
        counts = self.matadors, self.hand_matadors, self.bid, self.points, self.tricks
        return classic_score(rules, self.kind, self.terms, *counts, self.spitze_made)

    def working(self, rules: Rules) -> list[Phrase]:
        """The steps to the classic score, such as "with 2", "game 3", "hand 4", "x 12 = 48"."""
        kind, terms, score = self.kind, self.terms, self.classic_score(rules)
        if self.was_given:
            return [*_value_steps(rules, kind, terms, self.matadors), Phrase("given", "given")]
        levels = terms | levels_reached(rules, terms, self.points, self.tricks)
        matadors = matadors_in_force(rules, kind, levels, self.matadors, self.hand_matadors, self.bid)
        steps = _value_steps(rules, kind, levels, matadors)
        if game_value(rules, kind, levels, matadors) < self.bid:
            base, owed = base_value(rules, kind, terms), overbid_value(rules, kind, terms, self.bid)
            text = f"overbid at {self.bid}: {owed // base} x {base} = {owed}"
            steps.append(Phrase(text, "overbid", bid=self.bid, n=owed // base, by=base, value=owed))
        if score < 0:
            steps.append(multiplied("given up" if self.was_given_up else "lost", loss_factor(rules, terms), score))
        return steps


def multiplied(why: str, by: int, value: int) -> Phrase:
    """Return a step of a working such as "lost x 2 = -96"."""
    return Phrase(f"{why} x {by} = {value}".strip(), f"{why} x".strip(), by=int(by), value=int(value))


def _counted(word: str, n: int) -> Phrase:
    return Phrase(f"{word} {n}", word, n=int(n))


def _value_steps(rules: Rules, kind: int, levels: int, matadors: int) -> list[Phrase]:
    if is_null(kind):
        return [_counted("fixed value", null_value(kind, levels))]
    run, counted = counted_matadors(rules, matadors), counted_levels(rules, kind, levels)
    words = ["game", *(word for level, word in _LEVEL_WORDS.items() if counted & level)]
    value = base_value(rules, kind, levels) * (run + len(words))
    steps = [_counted("with" if matadors > 0 else "without", run)]
    steps += [_counted(word, multiplier) for multiplier, word in enumerate(words, run + 1)]
    steps.append(multiplied("", base_value(rules, kind, levels), value))
    for level in (SCHNEIDER_REACHED, SCHWARZ_REACHED):
        if levels & level and not counted & level:
            value *= 2
            steps.append(multiplied(_LEVEL_WORDS[level], 2, value))
    return steps


@dataclass(frozen=True)
class WrittenOutcome:
    """A declared game of which a list tells the value, and not how that came about."""

    kind: int  # UNDECIDED if it is not told either
    terms: int
    value: int
    is_won: bool

    def classic_score(self, rules: Rules) -> int:
        """Return the declarer's classic score, before Kontra and Bock."""
        return self.value if self.is_won else -loss_factor(rules, self.terms) * self.value

    def working(self, rules: Rules) -> list[Phrase]:
        """Return the steps to the classic score."""
        lost = [] if self.is_won else [multiplied("lost", loss_factor(rules, self.terms), self.classic_score(rules))]
        return [_counted("value", self.value), *lost]


@dataclass(frozen=True)
class RamschOutcome:
    """A Ramsch that is over."""

    most_points: int
    tricks: int  # of those with the most points
    someone_took_none: bool

    def score(self, rules: Rules, doublings: int) -> int:
        """Return the score of each player with the most points."""
        return ramsch_score(rules, self.most_points, self.tricks, self.someone_took_none, doublings)

    def working(self, rules: Rules) -> list[Phrase]:
        """Return the steps to that score, before pushes and Bock."""
        score = self.score(rules, 0)
        if score >= 0:
            return [
                Phrase(f"durchmarsch = {score}", "durchmarsch", value=score)
                if score
                else Phrase("40 points each", "tie")
            ]
        steps = [
            Phrase(
                f"{self.most_points} points = {-self.most_points}",
                "points",
                n=self.most_points,
                value=-self.most_points,
            )
        ]
        return [*steps, multiplied("a player without a trick", 2, score)] if self.someone_took_none else steps


def checked_game(rules: Rules, declaration: str) -> tuple[int, int]:
    """The kind and the full terms of a game that these rules have."""
    if not isinstance(declaration, str):
        raise InvalidInput(f"a declaration is text such as 'clubs hand', not {quoted(declaration)}")
    kind, spoken = read_declaration(rules, declaration)
    if reason := why_not_in_rules(rules, kind, spoken):
        raise InvalidInput.coded("house_rule", f"{declaration_words(kind, spoken)} cannot be declared: {reason}")
    return kind, full_terms(rules, kind, spoken)


def checked_outcome(
    rules: Rules,
    game: tuple[int, int],
    matadors: object,
    hand_matadors: object,
    bid: int,
    points: object,
    tricks: object,
    spitze_made: bool,
) -> Outcome:
    """Check the numbers that a user gives for a game, and return its outcome."""
    kind, terms = game
    tricks = whole_number("tricks", tricks, 0, ALL_TRICKS)
    points = whole_number("points", 0 if points is None and is_null(kind) else points, 0, TOTAL_POINTS)
    if is_null(kind):
        if null_value(kind, terms) < bid:
            raise InvalidInput(f"this null is worth {null_value(kind, terms)}, less than the bid of {bid}")
        return Outcome(kind, terms, 0, 0, bid, points, tricks)
    if (tricks == ALL_TRICKS and points < TOTAL_POINTS) or (tricks == 0 and points > _MOST_POINTS_IN_SKAT):
        raise InvalidInput(f"a declarer with {tricks} tricks cannot have {points} points")
    on_twelve = _checked_matadors("matadors", kind, matadors)
    on_ten = on_twelve if hand_matadors is None else _checked_matadors("hand_matadors", kind, hand_matadors)
    return Outcome(kind, terms, on_twelve, on_ten, bid, points, tricks, switch("spitze_made", spitze_made or False))


def _checked_matadors(name: str, kind: int, matadors: object) -> int:
    most = most_matadors(kind)
    if matadors is None or matadors == 0:
        raise InvalidInput(f"{KIND_NAMES[kind]} needs {name}: 1 to {most} for with, -1 to -{most} for without")
    return whole_number(f"{name} in {KIND_NAMES[kind]}", matadors, -most, most)
