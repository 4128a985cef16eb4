"""A line of a Skat list."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...drawing.scene import SheetRow
from ...support.phrases import Phrase
from .outcome import Outcome, RamschOutcome, WrittenOutcome, multiplied
from .queue import is_bock, is_schieberamsch, starts_bock
from .state import Rules
from .values import loss_factor, table_score


@dataclass(frozen=True)
class ListEntry:
    """One deal as a list records it. People are player numbers."""

    number: int  # from 0
    queue: int
    game: str = "passed"
    outcome: Outcome | WrittenOutcome | RamschOutcome | None = None
    scorers: Sequence[int] = ()  # the declarer, or those with the most points in a Ramsch
    kontras: int = 0
    pushes: int = 0
    points: int | None = None  # where they were counted
    bock: bool | None = None  # where a list says so itself, and the queue doesn't decide

    def is_bock(self, rules: Rules) -> bool:
        """Tell whether the deal counts double as part of a Bock round."""
        return is_bock(rules, self.queue) if self.bock is None else self.bock

    def _doublings(self, rules: Rules) -> list[str]:
        return ["kontra", "re"][: self.kontras] + ["push"] * self.pushes + ["bock"] * self.is_bock(rules)

    def scores(self, rules: Rules) -> list[int]:
        """Return what the deal writes on the list, by player."""
        doublings, players = len(self._doublings(rules)), range(rules.players)
        if isinstance(self.outcome, Outcome | WrittenOutcome):
            classic = self.outcome.classic_score(rules)
            return [table_score(rules, classic, doublings, player in self.scorers) for player in players]
        score = self.outcome.score(rules, doublings) if self.outcome else 0
        return [score if player in self.scorers else 0 for player in players]

    def values(self, rules: Rules) -> list[int]:
        """Return what a list may write as the deal's value: each step from the game's own value to the score."""
        if not self.scorers or self.outcome is None:
            return [0]
        if isinstance(self.outcome, RamschOutcome):
            steps = [self.outcome.most_points, self.outcome.score(rules, 0)]
        else:
            classic = self.outcome.classic_score(rules)
            steps = [classic // loss_factor(rules, self.outcome.terms) if classic < 0 else classic, classic]
        return [*steps, *(step << len(self._doublings(rules)) for step in steps), self.scores(rules)[self.scorers[0]]]

    def working_steps(self, rules: Rules) -> list[Phrase]:
        """Return how the score comes about, with every doubling and bonus."""
        if self.outcome is None:
            return []
        steps = self.outcome.working(rules)
        value = (
            self.outcome.classic_score(rules)
            if isinstance(self.outcome, Outcome | WrittenOutcome)
            else self.outcome.score(rules, 0)
        )
        for doubling in self._doublings(rules) if value else ():
            value *= 2
            steps.append(multiplied(doubling, 2, value))
        if rules.seeger and isinstance(self.outcome, Outcome | WrittenOutcome):
            scores = self.scores(rules)
            own, others = scores[self.scorers[0]], scores[self.scorers[0] - 1]
            steps.append(
                Phrase(
                    f"{own - value:+} = {own}",
                    "won_bonus" if own > value else "lost_bonus",
                    n=abs(own - value),
                    value=own,
                )
            )
            steps += [Phrase(f"the others {others:+}", "others", n=others)] * bool(others)
        return steps

    def working(self, rules: Rules) -> str:
        """Return those steps as one line."""
        return ", ".join(self.working_steps(rules))

    def bock_cause(self, rules: Rules) -> str | None:
        """Return why the deal queues a Bock round under that house rule, or None if it doesn't."""
        if not isinstance(outcome := self.outcome, Outcome | WrittenOutcome):
            return None
        points = outcome.points if isinstance(outcome, Outcome) else self.points or 0
        alone = {  # each of the things that may do it, without the others
            "split": (0, 0, points),
            "re" if self.kontras == 2 else "kontra": (0, self.kontras, 0),
            "grand hand": (outcome.terms, 0, 0),
        }
        score = outcome.classic_score(rules)
        return next((cause for cause, facts in alone.items() if starts_bock(outcome.kind, *facts, score)), None)

    def row(self, rules: Rules, names: Sequence[str]) -> SheetRow:
        """Return the deal's line on the score sheet. `names` are by player."""
        about: dict[str, object] = {"deal": self.number + 1, "dealer": names[(self.number - 1) % len(names)]}
        if rules.bock:
            is_pushed = is_schieberamsch(rules, self.queue)
            about["round"] = "schieberamsch" if is_pushed else "bock" if self.is_bock(rules) else None
        about["player"] = " + ".join(names[player] for player in sorted(self.scorers)) or None
        about |= {"game": self.game, "points": self.points}
        return SheetRow(about, self.scores(rules), working=self.working(rules), source=self)
