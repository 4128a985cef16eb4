"""What can be set about a training run."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from tricklab.agents.core.registry import training_spec_of
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, real_number, unknown, whole_number

_MAX_DECISIONS = 4_000_000  # in an iteration, whose observations are all kept


def _setting(default: float, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclasses.dataclass(frozen=True)
class Settings:
    """docs/training.md explains each."""

    width: int = _setting(256, 8, 4096)
    depth: int = _setting(3, 1, 16)
    critic_width: int = _setting(192, 8, 4096)

    tables: int = _setting(1024, 1, 100_000)
    steps: int = _setting(96, 16, 10_000)
    minibatch: int = _setting(8192, 64, 1_000_000)

    muon_rate: float = _setting(0.01, 0, 1)
    adam_rate: float = _setting(2e-3, 0, 1)
    clip: float = _setting(0.2, 0, 1)
    trace: float = _setting(0.45, 0, 1)
    value_weight: float = _setting(1.0, 0, 100)
    entropy: float = _setting(0.04, 0, 1)
    barrier: float = _setting(0.001, 0, 1)
    guidance: float = _setting(0.1, 0, 1)
    shaping: float = _setting(1.5, 0, 100)
    taught_deals: int = _setting(100_000, 0, 10**12)

    heuristic_share: float = _setting(0.1, 0, 1)
    past_share: float = _setting(0.08, 0, 1)
    taught_contracts: float = _setting(0.25, 0, 1)
    other_tables: float = _setting(0.0, 0, 1)
    other_rules: float = _setting(0.0, 0, 1)

    evaluations: int = _setting(20, 1, 1000)
    evaluation_deals: int = _setting(1000, 2, 10**7)
    rivals: tuple[str, ...] = ("heuristic",)

    @classmethod
    def of(cls, game: Game, chosen: Mapping[str, Any]) -> Self:
        """The game's defaults, with a user's choices checked."""
        fields = {field.name: field for field in dataclasses.fields(cls)}
        values = {**training_spec_of(game.name).recipe}
        for name, value in chosen.items():
            if name not in fields:
                raise InvalidInput(unknown("setting", name, fields))
            if name != "rivals":
                check = whole_number if fields[name].type is int else real_number
                values[name] = check(name, value, *fields[name].metadata["range"])
            elif isinstance(value, list | tuple) and value and all(isinstance(rival, str) for rival in value):
                values[name] = tuple(value)
            else:
                raise InvalidInput(f"rivals must be a list of agents' names, not {quoted(value)}")
        settings = cls(**values)
        if settings.tables * settings.steps > _MAX_DECISIONS:
            raise InvalidInput(f"tables times steps must not be above {_MAX_DECISIONS:,}")
        if settings.heuristic_share + settings.past_share > 0.9:
            raise InvalidInput("heuristic_share and past_share must leave the learner a tenth of the seats")
        return settings
