"""Finds the parts of a run that a user names: the algorithm, the model, the reward, and the data to imitate."""

import os
from typing import Any

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.names import import_named
from tricklab.agents.identity import HASH_MARK, identity_of
from tricklab.agents.loading import label_of
from tricklab.agents.neural.network import Network
from tricklab.agents.neural.onnx_network import OnnxNetwork
from tricklab.agents.yardsticks import YARDSTICKS
from tricklab.envs.rewards import REWARDS, Reward, reward_code
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, unknown
from tricklab.simulator.support.files import as_path

from ..data.decisions import Decisions, Selection

BELIEF = "belief"  # which trains no bot, and so is no `Algorithm`
ALGORITHMS = {
    "ppo": f"{__package__}.ppo:PPO",
    "dmc": f"{__package__}.dmc:DMC",
    "imitation": f"{__package__}.imitation:Imitation",
}


def _name_of(made: Any) -> str:
    kind = made if hasattr(made, "__qualname__") else type(made)
    return f"{kind.__module__}:{kind.__qualname__}"


def _imported(what: str, spec: str, choices: list[str]) -> Any:
    module_name, _, name = spec.partition(":")
    if not name:
        raise InvalidInput(unknown(what, spec, [*choices, "module:Class"]))
    if not hasattr(module := import_named(module_name), name):
        raise InvalidInput(f"the module {module_name} has no {quoted(name)}")
    return getattr(module, name)


def find_algorithm(spec: Any) -> tuple[Any, str]:
    """Return a subclass of `Algorithm`, and the name under which a run stores it."""
    from .algorithm import Algorithm

    found = (
        _imported("algorithm", ALGORITHMS.get(spec.lower(), spec), [*ALGORITHMS, BELIEF])
        if isinstance(spec, str)
        else spec
    )
    if not isinstance(found, type) or not issubclass(found, Algorithm) or found.__abstractmethods__:
        raise InvalidInput(f"an algorithm must be a subclass of Algorithm that defines loss, not {quoted(found)}")
    return found, {home: name for name, home in ALGORITHMS.items()}.get(_name_of(found), _name_of(found))


def find_model(spec: Any) -> tuple[Any, str | None]:
    """Return what makes a user's model, and its name; or for our own network None twice."""
    if spec is None:
        return None, None
    found = _imported("model", spec, []) if isinstance(spec, str) else spec
    if not callable(found):
        raise InvalidInput(f"a model must be a torch.nn.Module or its class, not {quoted(found)}")
    return found, _name_of(found)


def find_reward(spec: Any) -> tuple[Reward, str]:
    """Return a kind of reward or a user's function, which may be named as "module:function", and its name."""
    found = _imported("reward", spec, []) if isinstance(spec, str) and ":" in spec else spec
    kind = reward_code(found)
    return (found, _name_of(found)) if callable(found) else (REWARDS[kind], REWARDS[kind])


def name_of_agent(spec: Any, agent: Agent) -> str:
    """Return how a run names an agent that it learns from or plays against. New weights make it another."""
    label = label_of(spec, agent)
    return f"{label}@{agent.version}" if agent.version and label.partition(":")[0] not in YARDSTICKS else label


def settings_of_agent(agent: Agent) -> dict[str, Any]:
    """Return what else makes such an agent another: its plain settings, and any code of the user's."""
    found = identity_of(agent)
    plain = {name: text for name, text in found["settings"].items() if not text.startswith(HASH_MARK)}
    return {name: text for name, text in plain.items() if found["code"] or name[0] != "_"} | {"code": found["code"]}


def is_recorded(spec: str) -> bool:
    """Tell whether a name is that of recorded games, and not of an agent."""
    path, networks = as_path(spec), (Network.newest, OnnxNetwork.newest)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
        return not any((path / name).exists() for name in networks)
    return os.path.isfile(path) and path.suffix.lower() not in {as_path(name).suffix for name in networks}  # noqa: PTH113


def find_data(spec: Any, game: Game) -> tuple[Selection | Agent | None, str | None]:
    """Return the recorded games or the agent to imitate, and its name."""
    if spec is None:
        return None, None
    spec = os.fspath(spec) if isinstance(spec, os.PathLike) else spec
    if isinstance(spec, Decisions) or (isinstance(spec, str) and is_recorded(spec)):
        selection = spec.selection if isinstance(spec, Decisions) else Selection(spec)
        filters = [f"{name}={value}" for name, value in list(selection._asdict().items())[1:] if value is not None]
        return selection, " ".join([as_path(selection.source).name, *filters])
    try:
        agent = load_agent(spec, game)
    except InvalidInput as error:
        raise InvalidInput(f"data must be recorded games or an agent, and there is no such file: {error}") from None
    return agent, name_of_agent(spec, agent)
