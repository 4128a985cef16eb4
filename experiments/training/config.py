"""What can be set about a training run."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.network import StoredNetwork
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, real_number, unknown, whole_number

from ..data.decisions import Selection

_MAX_DECISIONS = 4_000_000  # in an iteration, whose observations are all kept
_MOST_OTHER_SEATS = 0.95


def _setting(default: float, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclasses.dataclass(frozen=True)
class Settings:
    """The trainer's hyperparameters, under CleanRL's names where it has one. docs/training.md explains each.

    A game's recipe overrides these defaults. They must stay, since a stored run that lacks a setting goes on with them.
    """

    width: int = _setting(256, 8, 4096)  # of the policy's hidden layers
    depth: int = _setting(3, 1, 16)  # how many of them
    critic_width: int = _setting(192, 8, 4096)

    num_envs: int = _setting(1024, 1, 100_000)  # tables that are played at once
    num_steps: int = _setting(96, 16, 10_000)  # decisions at each table in an iteration
    minibatch_size: int = _setting(8192, 64, 1_000_000)

    kept_share: float = _setting(1.0, 0.01, 1)  # of the decisions, drawn by how much they matter
    prior: float = _setting(0.0, 0, 100)  # how strongly a new network of ours begins by following the heuristic

    muon_rate: float = _setting(0.01, 0, 1)  # the learning rate of the hidden matrices
    adam_rate: float = _setting(2e-3, 0, 1)  # and of all else
    warm_up: float = _setting(0.0, 0, 1)  # the share of a run in which only the critic learns
    clip_coef: float = _setting(0.2, 0, 1)
    gae_lambda: float = _setting(0.45, 0, 1)  # there is no discount
    vf_coef: float = _setting(1.0, 0, 100)
    ent_coef: float = _setting(0.04, 0, 1)
    barrier: float = _setting(0.001, 0, 1)  # the weight of the log barrier, which keeps every legal move in use
    epsilon: float = _setting(0.1, 0, 1)  # DMC's share of random moves
    temperature: float = _setting(0.1, 1e-4, 100)  # in DMC, the value of a logit of 1, in typical scores
    guidance: float = _setting(0.1, 0, 1)  # the lasting weight of imitating the heuristic's contracts
    shaping: float = _setting(1.5, 0, 100)  # the first weight of a game's `margin` in the reward
    taught_deals: int = _setting(100_000, 0, 10**12)  # over which the imitation of all its moves fades

    solved_tricks: int = _setting(0, 0, 10)  # with at most so many to come, the solver values each card
    solver_coef: float = _setting(0.0, 0, 1000)  # the weight of the policy's expected regret by those values
    location_coef: float = _setting(0.0, 0, 100)  # that of predicting where the hidden cards lie

    heuristic_share: float = _setting(0.1, 0, 1)  # of the seats
    past_share: float = _setting(0.08, 0, 1)  # of the seats, for earlier networks
    odd_share: float = _setting(0.0, 0, 1)  # of the seats, for earlier networks that bid timidly or wildly
    taught_contracts: float = _setting(0.25, 0, 1)  # the share of deals in which the heuristic bids for all
    other_tables: float = _setting(0.0, 0, 1)  # the share of deals at tables of other sizes
    other_rules: float = _setting(0.0, 0, 1)  # the share of deals under random rules

    evaluations: int = _setting(20, 1, 1000)  # points on the learning curve
    evaluation_deals: int = _setting(1000, 2, 10**7)
    rivals: tuple[str, ...] = ("heuristic",)

    @classmethod
    def of(cls, game: Game, *choices: Mapping[str, Any]) -> Self:
        """Return the game's defaults with a user's choices, which are checked. A later mapping overrides an earlier
        one.
        """
        fields = {field.name: field for field in dataclasses.fields(cls)}
        values = {**training_spec_of(game.name).recipe}
        for name, value in (item for chosen in choices for item in chosen.items()):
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
        if settings.num_envs * settings.num_steps > _MAX_DECISIONS:
            raise InvalidInput(f"num_envs times num_steps must not be above {_MAX_DECISIONS:,}")
        if settings.heuristic_share + settings.past_share + settings.odd_share > _MOST_OTHER_SEATS:
            raise InvalidInput(
                f"heuristic_share, past_share and odd_share must not be above {_MOST_OTHER_SEATS} in all"
            )
        return settings


@dataclasses.dataclass(frozen=True)
class RunConfig:
    """All that was asked of a run. Its length is given in `deals` or else in `minutes`."""

    game: Game
    settings: Settings
    seed: int
    deals: int | None
    minutes: float | None
    start: StoredNetwork | None  # to begin from
    threads: int
    algorithm: Any  # a subclass of `Algorithm`
    model: Any  # what makes a user's model, or None for ours
    observation: str
    data: Selection | Agent | None  # to imitate
    opponent: Agent | None  # at all other seats, in place of self-play
    names: Mapping[str, Any]
    """The last five as a run's files name them."""
