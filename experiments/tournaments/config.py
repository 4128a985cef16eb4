"""All that was asked of a tournament, and so all that it takes to repeat it."""

from dataclasses import dataclass
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import unknown
from tricklab.simulator.support.system import join_command

from .plan import Plan, usual_rivals
from .stopping import Stopping

MAX_AGENTS = 256
MAX_DEALS = 1_000_000_000


@dataclass(frozen=True)
class TournamentConfig:
    """All that was asked of a tournament."""

    plan: Plan
    agents: list[dict[str, Any]]  # each one's `label`, `spec` (None for an object), `version` and `sha256`
    rivals: int
    anchor: str | None
    stopping: Stopping
    timeout: float | None

    def __post_init__(self) -> None:
        if self.anchor is not None and self.anchor not in self.plan.labels:
            raise InvalidInput(unknown("anchor", self.anchor, self.plan.labels))

    def command(self) -> str:
        """Return the command line that repeats it. An agent that was given as an object has a placeholder."""
        plan, asked = self.plan, self.stopping
        words = ["tricklab", "tournament", plan.game.name]
        words += [agent.get("spec") or f"{agent['label']}=MODULE:CLASS" for agent in self.agents]
        for name, value in plan.game.options.items():
            text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()
            words += ["--rule", f"{name}={text}"]
        options: dict[str, Any] = {
            "matches" if plan.by_matches else "deals": plan.observations,
            "seed": plan.seed,
            "cards": plan.cards,
        }
        if plan.seating == "mixed":
            options["seating"] = plan.seating
        elif self.rivals != usual_rivals(len(self.agents)):
            options["rivals"] = self.rivals
        others = {"anchor": self.anchor, "precision": asked.precision, "timeout": self.timeout}
        others |= {"on-fault": "forfeit" if plan.forfeits else None}
        if asked.gap is not None:
            words.append("--until-decided")
            others |= {"gap": asked.gap, "alpha": asked.alpha, "beta": asked.beta}
        for name, value in (options | others).items():
            words += [] if value is None else [f"--{name}", str(value)]
        return join_command(words)
