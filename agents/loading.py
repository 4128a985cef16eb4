"""Agents by name."""

import importlib
import inspect
import os
import re
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, unknown
from tricklab.simulator.support.files import as_path

from . import games  # noqa: F401 (importing it registers the games)
from .core.agent import Agent, AgentError
from .core.registry import SUPPORTED
from .heuristic.agents import Heuristic, Random, Uniform
from .neural.agent import Easy, Hard, Learned, Medium, Net
from .programs.external import External
from .search.ismcts import ISMCTS
from .search.monte_carlo import MonteCarlo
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

_LABELLED = re.compile(r"(?P<label>[^:=]*)=(?P<spec>.*)", re.DOTALL)
_USERS_CLASS = re.compile(r"(?P<module>\w[\w.]*):(?P<name>\w+)(:(?P<options>.*))?", re.DOTALL)


def built_in_agents() -> dict[str, type[Agent]]:
    """Return the built-in agents by name, with those of every game that has been registered so far."""
    return _FOR_ANY_GAME | {name: agent for support in SUPPORTED.values() for name, agent in support.agents.items()}


def label_of(spec: str | Agent, agent: Agent | None = None) -> str:
    """Return what results call an agent: the `name` of `name=spec`, else its `label`, else the spec or its class.

    `agent` is the one that was built from a spec in words.
    """
    if not isinstance(spec, str):
        name = next((name for name, kind in built_in_agents().items() if type(spec) is kind), type(spec).__name__)
        return str(getattr(spec, "label", None) or name)
    labelled = _LABELLED.fullmatch(spec)
    return (labelled["label"] if labelled else str(getattr(agent, "label", None) or spec)).strip()


def without_label(spec: str) -> str:
    """Return an agent's name without any "label=" in front."""
    labelled = _LABELLED.fullmatch(spec)
    return (labelled["spec"] if labelled else spec).strip()


def load_agent(spec: str | Agent, game: Game) -> Agent:
    """Return an agent that is ready to play a rule set.

    Args:
        spec: An `Agent`, or a name such as "heuristic", "mc:worlds=200", a run's folder, "mymodule:Mine" or
            "mymodule:Mine:depth=2,greedy=true". Any may have "label=" in front.
        game: The rule set.

    Raises:
        InvalidInput: The name or one of its options is unknown.
        AgentError: The agent can't be made, or declines the game.

    Example:
        >>> from tricklab.simulator import Skat
        >>> load_agent("heuristic", Skat()).act(Skat().view(1, "CJ SJ CA CT CK C9 SA ST H7 D7"), 0)
        '18'
    """
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    agent = build_agent(spec)
    return prepare_agent(agent, label_of(spec, agent), game)


def build_agent(spec: str | Agent) -> Agent:
    """Return the agent that a name stands for, or check one that is an object. It is not yet prepared."""
    if isinstance(spec, str):
        agent = _build(without_label(spec))
    elif isinstance(spec, Agent):
        agent = spec
    else:
        hint = f": write {spec.__name__}()" if isinstance(spec, type) and issubclass(spec, Agent) else ""
        raise InvalidInput(f"an agent is a name or an Agent object, not {quoted(spec)}{hint}")
    if all(getattr(type(agent), name) is getattr(Agent, name) for name in ("act", "act_batch", "act_codes")):
        raise AgentError(f"{type(agent).__name__} must define act(self, view, rng)")
    return agent


def prepare_agent(agent: Agent, label: str, game: Game) -> Agent:
    """Call an agent's `prepare`, and turn any failure into an AgentError with its label."""
    try:
        agent.prepare(game)
    except Exception as error:
        raise AgentError(f"agent {label} cannot play {game!r}: {error}") from error
    return agent


def _build(spec: str) -> Agent:
    name, _, options = spec.partition(":")
    if name == "exec":
        return External(options)
    if name.lower() in (built_in := built_in_agents()):
        return _construct(name, built_in[name.lower()], options)
    path, has_options, options = spec.rpartition(":")
    if spec and os.path.exists(as_path(spec)):  # noqa: PTH110 (Path's raises on a name that is too long)
        return TabularAgent.load(spec) if holds_table(spec) else Learned(spec)
    if has_options and "=" in options and os.path.exists(as_path(path)):  # noqa: PTH110
        return _construct(path, partial(Learned, path), options)
    name, _, options = spec.partition(":")
    users = _USERS_CLASS.fullmatch(spec)
    if users is None:
        raise InvalidInput(
            unknown(
                "agent",
                name if "=" in options else spec,
                [*built_in, "module:Class", "exec:COMMAND", "a trained run's folder"],
            )
        )
    return _construct(users["name"], _import_class(users["module"], users["name"]), users["options"] or "")


def import_named(module_name: str) -> ModuleType:
    """Import a module that a user has named, or raise AgentError."""
    try:
        return importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot import the module {module_name}: {type(error).__name__}: {error}") from error


def _import_class(module_name: str, name: str) -> type[Agent]:
    module = import_named(module_name)
    classes = {
        found: value
        for found, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Agent) and value is not Agent
    }
    if name not in classes:
        others = f"choose from {', '.join(classes)}" if classes else "it has none"
        raise InvalidInput(f"{name} is no subclass of tricklab.agents.Agent in {module_name}; {others}")
    return classes[name]


def _construct(name: str, agent_class: Callable[..., Agent], text: str) -> Agent:
    parameters = inspect.signature(agent_class).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    options = {}
    for item in filter(None, text.split(",")):
        option, has_value, value = (part.strip() for part in item.partition("="))
        if option not in parameters and not takes_any:
            if not parameters:
                raise InvalidInput(f"{name} takes no options, but was given {quoted(item)}")
            raise InvalidInput(unknown(f"option of {name}", option, parameters))
        if not has_value:
            raise InvalidInput(f"the option {option} of {name} needs a value, as in {option}=100")
        options[option] = _value(value)
    try:
        return agent_class(**options)
    except InvalidInput:
        raise
    except Exception as error:
        raise AgentError(f"cannot create {name}: {type(error).__name__}: {error}") from error


def _value(text: str) -> Any:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
