"""Agents and beliefs by name."""

from collections.abc import Mapping
from functools import wraps
from typing import Any

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted

from . import games  # noqa: F401 (importing it registers the games)
from .core.agent import Agent, AgentError
from .core.names import BUILDERS, Catalogue, construct, given_label, without_label
from .core.registry import SUPPORTED
from .heuristic.agents import Heuristic, Random, Uniform
from .neural.agent import Easy, Hard, Learned, Medium, Net
from .neural.learned_belief import LearnedBelief, ShippedBelief
from .neural.policy_belief import PolicyBelief
from .programs.external import External
from .search.belief import Belief, UniformBelief, prepare_belief
from .search.heuristic_beliefs import AuctionBelief, HeuristicBelief
from .search.ismcts import ISMCTS
from .search.monte_carlo import MonteCarlo
from .strangers import Stranger
from .tabular import TabularAgent, holds_table
from .yardsticks import YARDSTICKS

_FOR_ANY_GAME: dict[str, type[Agent]] = {
    "random": Random,
    "uniform": Uniform,
    "heuristic": Heuristic,
    "mc": MonteCarlo,
    "ismcts": ISMCTS,
    "easy": Easy,
    "medium": Medium,
    "hard": Hard,
    "net": Net,
    **YARDSTICKS,
}
_BUILT_IN_BELIEFS: dict[str, type[Belief]] = {
    "uniform": UniformBelief,
    "auction": AuctionBelief,
    "heuristic": HeuristicBelief,
    "policy": PolicyBelief,
    "net": ShippedBelief,
}


def built_in_agents() -> dict[str, type[Agent]]:
    """Return the built-in agents by name, with those of every game that has been registered so far."""
    return _FOR_ANY_GAME | {name: agent for support in SUPPORTED.values() for name, agent in support.agents.items()}


@wraps(Learned, updated=())
def _stored_agent(path: str, **options: Any) -> Agent:
    return TabularAgent.load(path) if not options and holds_table(path) else Learned(path, **options)


_AGENTS = Catalogue(
    Agent, built_in_agents, _stored_agent, ["family:NAME", "module:Class", "exec:COMMAND", "a trained run's folder"]
)
_BELIEFS = Catalogue(Belief, lambda: _BUILT_IN_BELIEFS, LearnedBelief, ["module:Class", "a trained belief's folder"])


def label_of(spec: str | Agent | Belief, part: Agent | Belief | None = None) -> str:
    """Return what results call an agent or a belief: the `name` of `name=spec`, its `label`, or the spec or its class.

    `part` is the one that was built from a spec in words.
    """
    if not isinstance(spec, str):
        built_in = *built_in_agents().items(), *_BUILT_IN_BELIEFS.items()
        name = next((name for name, kind in built_in if type(spec) is kind), type(spec).__name__)
        return str(getattr(spec, "label", None) or name)
    given = given_label(spec)
    return str(getattr(part, "label", None) or spec).strip() if given is None else given


def load_agent(spec: str | Agent, game: Game, **options: Any) -> Agent:
    """Return an agent that is ready to play a rule set.

    Args:
        spec: An `Agent`, or a name such as "heuristic", "mc:worlds=200", a run's folder, "mymodule:Mine" or
            "mymodule:Mine:depth=2,greedy=true". Any may have "label=" in front.
        game: The rule set.
        **options: Further options for an agent that is given by name. Use them for values that can't be written as
            text, such as `belief=Mine()`.

    Raises:
        InvalidInput: The name or one of its options is unknown.
        AgentError: The agent can't be made, or declines the game.

    Example:
        >>> from tricklab.simulator import Skat
        >>> load_agent("heuristic", Skat()).act(Skat().view(1, "CJ SJ CA CT CK C9 SA ST H7 D7"), 0)
        '18'
    """
    _check_game(game)
    agent = build_agent(spec, options)
    return prepare_agent(agent, label_of(spec, agent), game)


def load_belief(spec: str | Belief, game: Game, **options: Any) -> Belief:
    """Return a belief that is ready for a rule set.

    Args:
        spec: A `Belief`, or a name: "uniform", "auction", "heuristic", "net", "policy:agent=NAME", the folder of a
            trained belief, or "mymodule:Mine". Options and labels are written as for an agent.
        game: The rule set.
        **options: Further options for a belief that is given by name, for values that can't be written as text.

    Raises:
        InvalidInput: The name or one of its options is unknown, or the belief is for another game.

    Example:
        >>> from tricklab.simulator import Skat
        >>> len(load_belief("net", Skat()).sample(Skat().deal(seed=1).view(0), 100, rng=1))
        100
    """
    _check_game(game)
    return prepare_belief(build_belief(spec, options), game)


def _check_game(game: Game) -> None:
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")


def _check_object(spec: object, base: type, options: Mapping[str, Any] | None) -> None:
    one = "an agent is a name or an Agent" if base is Agent else "a belief is a name or a Belief"
    if not isinstance(spec, base):
        hint = f": write {spec.__name__}()" if isinstance(spec, type) and issubclass(spec, base) else ""
        raise InvalidInput(f"{one} object, not {quoted(spec)}{hint}")
    if options:
        raise InvalidInput(
            f"options go with a name, not with an object: pass them to {type(spec).__name__}(...) itself"
        )


def build_agent(spec: str | Agent, options: Mapping[str, Any] | None = None) -> Agent:
    """Return the agent that a name stands for, or check one that is an object. It is not yet prepared."""
    if isinstance(spec, str):
        agent = _named_agent(without_label(spec), options or {})
    else:
        _check_object(agent := spec, Agent, options)
    if all(getattr(type(agent), name) is getattr(Agent, name) for name in ("act", "act_batch", "act_codes")):
        raise AgentError(f"{type(agent).__name__} must define act(self, view, rng)")
    return agent


def _named_agent(spec: str, options: Mapping[str, Any]) -> Agent:
    name, _, rest = spec.partition(":")
    if name == "exec":
        return construct(name, External, "", {"command": rest, **options}) if options else External(rest)
    if name == "family":
        family, _, text = rest.partition(":")
        return construct(f"family:{family}", Stranger, text, {"family": family, **options})
    return _AGENTS.build(spec, options)


def build_belief(spec: str | Belief, options: Mapping[str, Any] | None = None) -> Belief:
    """Return the belief that a name stands for, or check one that is an object. It is not yet prepared."""
    if isinstance(spec, str):
        belief = _BELIEFS.build(without_label(spec), options or {})
    else:
        _check_object(belief := spec, Belief, options)
    if all(getattr(type(belief), name) is getattr(Belief, name) for name in ("weights", "log_likelihood", "sample")):
        raise InvalidInput(f"{type(belief).__name__} must define weights(view), log_likelihood(view, worlds), or both")
    return belief


def prepare_agent(agent: Agent, label: str, game: Game) -> Agent:
    """Call an agent's `prepare`, and turn any failure into an AgentError with its label."""
    try:
        agent.prepare(game)
    except Exception as error:
        raise AgentError(f"agent {label} cannot play {game!r}: {error}") from error
    return agent


BUILDERS.update({Agent: build_agent, Belief: build_belief})
