"""What can be set about a training run."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tricklab.agents.core.agent import Agent
from tricklab.agents.neural.network import MOST_DARING, StoredNetwork
from tricklab.envs.rewards import Reward
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, real_number, switch, unknown, whole_number

from ..data.decisions import Selection

if TYPE_CHECKING:
    from .opponents import Opponent

_MAX_DECISIONS = 4_000_000  # in an iteration, which are all kept in memory


def _setting(default: float, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclasses.dataclass(frozen=True)
class Settings:
    """The trainer's hyperparameters, under CleanRL's names where it has one. docs/reference/training.md explains each.

    These defaults are in force for PPO on our network, from nothing, at Skat. `defaults.py` has what differs elsewhere.
    """

    width: int = _setting(128, 8, 4096)  # of the policy's hidden layers
    depth: int = _setting(3, 1, 16)  # how many of them
    critic_width: int = _setting(128, 8, 4096)
    prior: float = _setting(2.0, 0, 100)  # how strongly a new network of ours begins by following the heuristic
    jumps: bool = False  # whether our network may jump in an auction

    num_envs: int = _setting(1024, 1, 100_000)  # tables that are played at once
    num_steps: int = _setting(96, 16, 10_000)  # the learner's decisions in an iteration, for each table
    kept_share: float = _setting(0.3, 0.01, 1)  # of the decisions, drawn by how much they matter
    minibatch_size: int = _setting(2048, 64, 1_000_000)

    muon_rate: float = _setting(0.01, 0, 1)  # the learning rate of the hidden matrices
    adam_rate: float = _setting(2e-3, 0, 1)  # and of all else
    jump_rate: float = _setting(0.01, 0, 1)  # but the outputs for jumps,
    standings_rate: float = _setting(0.002, 0, 1)  # and the inputs for the standings and the context
    standings_kept: float = _setting(1.0, 0, 1)  # the factor for a starting network's weights for the standings
    critic_pace: float = _setting(1.0, 0, 1000)  # the critic's rates as a multiple of the first two
    warm_up: float = _setting(0.0, 0, 1)  # the share of a run in which only the critic learns
    clip_coef: float = _setting(0.2, 0, 1)
    gae_lambda: float = _setting(0.45, 0, 1)  # there is no discount
    vf_coef: float = _setting(1.0, 0, 100)
    ent_coef: float = _setting(0.04, 0, 1)
    barrier: float = _setting(0.001, 0, 1)  # the weight of the log barrier, which keeps every legal move in use
    exploration: float = _setting(0.0, 0, 1)  # the share of contract decisions in which a rare move is tried
    epsilon: float = _setting(0.1, 0, 1)  # DMC's share of random moves
    temperature: float = _setting(0.1, 1e-4, 100)  # in DMC, the value of a logit of 1, in typical scores

    guidance: float = _setting(0.03, 0, 1)  # the lasting weight of imitating the heuristic's contracts
    shaping: float = _setting(1.5, 0, 100)  # the first weight of a game's `margin` beside the lead
    taught_deals: int = _setting(10_000, 0, 10**12)  # over which the imitation of all its moves fades
    taught_contracts: float = _setting(0.25, 0, 1)  # the share of deals in which the heuristic bids for the learner
    solved_tricks: int = _setting(0, 0, 10)  # with at most so many to come, the solver values each card
    solver_coef: float = _setting(0.0, 0, 1000)  # the weight of the policy's expected regret by those values
    location_coef: float = _setting(0.0, 0, 100)  # that of predicting where the hidden cards lie

    heuristic_share: float = _setting(0.1, 0, 1)  # the usual `opponents`: "heuristic",
    past_share: float = _setting(0.05, 0, 1)  # "past"
    odd_share: float = _setting(0.03, 0, 1)  # and "odd"
    other_tables: float = _setting(0.0, 0, 1)  # the share of deals at tables of other sizes
    other_rules: float = _setting(0.0, 0, 1)  # the share of deals under random rules
    other_scoring: float = _setting(0.0, 0, 1)  # and that under a random scoring
    adapt_share: float = _setting(0.0, 0, 1)  # of the deals with opponents, in which it has impressions of the players
    match_share: float = _setting(0.0, 0, 1)  # of the deals, which are played for first place from drawn standings
    daring: float = _setting(0.0, 0, MOST_DARING)  # in logits: how far the standings move its bids before the last deal

    evaluations: int = _setting(20, 1, 1000)  # points on the learning curve
    evaluation_deals: int = _setting(1000, 2, 10**7)
    rivals: tuple[str, ...] = ("heuristic",)
    nash_conv: bool = False  # whether the learning curve has the policy's exact NashConv too, in a small game

    def __post_init__(self) -> None:
        if self.num_envs * self.num_steps > _MAX_DECISIONS:
            raise InvalidInput(f"num_envs times num_steps must not be above {_MAX_DECISIONS:,}")

    @property
    def need_context(self) -> bool:
        """Whether they train something that only a network with the `ContextFlags` can learn."""
        return bool(self.other_scoring or self.adapt_share or self.match_share)


_FIELDS = {field.name: field for field in dataclasses.fields(Settings)}
SETTINGS = tuple(_FIELDS)


def checked_setting(name: str, value: Any) -> Any:
    """Return a user's value for a setting, or raise InvalidInput."""
    if name not in _FIELDS:
        raise InvalidInput(unknown("setting", name, _FIELDS))
    if (field := _FIELDS[name]).type is bool:
        return switch(name, value)
    if field.metadata:
        return (whole_number if field.type is int else real_number)(name, value, *field.metadata["range"])
    if not isinstance(value, list | tuple) or not all(isinstance(rival, str) for rival in value):
        raise InvalidInput(f"rivals must be a list of agents' names, not {quoted(value)}")
    return tuple(value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunConfig:
    """All that was asked of a run, checked. Its length is given in `deals` or else in `minutes`."""

    game: Game
    settings: Settings
    seed: int
    deals: int | None
    minutes: float | None
    start: StoredNetwork | None  # to begin from
    threads: int
    callback: Callable[[Mapping[str, float]], Any] | None

    algorithm: Any  # a subclass of `Algorithm`
    model: Any  # what makes a user's model, or None for ours
    observation: str
    data: Selection | Agent | None  # to imitate
    opponents: Sequence["Opponent"]  # those that were asked for, without the usual ones
    reward: Reward
    episode: str
    names: Mapping[str, Any]
    """The last seven as a run's files name them."""

    sources: Mapping[str, str]
    """Where each setting's value came from."""
