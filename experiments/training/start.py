"""The `train` function: checks what it is given."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tricklab.agents import load_agent
from tricklab.agents.core.agent import Agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.agent import SHIPPED_NETWORKS, network_named
from tricklab.agents.neural.network import OUR_ENCODINGS, Network, StoredNetwork
from tricklab.agents.neural.onnx_network import require_onnx
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.encoding import ENCODINGS
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of, quoted, real_number, whole_number
from tricklab.simulator.support.files import FilePath, as_path, read_toml

from ..support.workers import available_cores, checked_workers
from .config import RunConfig, Settings
from .parts import find_algorithm, find_data, find_model

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MINUTES = 10
# A user's model has to learn what ours reads off the heuristic's features, and may be deeper.
_WITHOUT_FEATURES = {"taught_deals": 100_000, "muon_rate": 0.01, "adam_rate": 0.002}
_FINE_TUNING = {"muon_rate": 0.003, "adam_rate": 6e-4, "ent_coef": 0.02}  # the usual ones would undo a trained start


@dataclass(frozen=True, kw_only=True)
class Request:
    """A run as it was asked for, not yet checked: the arguments of `train`, and two more."""

    game: Game
    out: FilePath
    seed: int
    config: FilePath | None
    model: Any
    device: str
    workers: int | None
    progress: bool
    settings: Mapping[str, Any]
    minutes: float | None = None
    deals: int | None = None
    start: FilePath | StoredNetwork | None = None
    algorithm: Any = "ppo"
    data: Any = None
    observation: str | None = None
    opponent: tuple[Agent, str] | None = None  # an agent and its name; without one it is self-play
    defaults: Mapping[str, Any] = field(default_factory=dict)  # settings that the user's override


def train(
    game: Game,
    out: FilePath,
    *,
    minutes: float | None = None,
    deals: int | None = None,
    seed: int = 0,
    start: FilePath | None = None,
    config: FilePath | None = None,
    model: Any = None,
    algorithm: Any = "ppo",
    data: Any = None,
    observation: str | None = None,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Train a network, or go on with the run that is in `out`. docs/training.md explains the methods.

    Args:
        game: The rule set.
        out: The run's folder, which is then an agent's name.
        minutes: The run's length, counted from its beginning; 10 by default.
        deals: Its length in deals, in place of minutes.
        seed: Of the first weights and of the deals.
        start: A network to begin from: a file, a run's folder, or "net".
        config: A TOML file of settings.
        model: Your own network in place of ours: a `torch.nn.Module`, a class that takes the numbers of inputs and
            actions, or "module:Class".
        algorithm: "ppo", "dmc", "imitation", or a subclass of `training.Algorithm`, also as "module:Class".
        data: For imitation: a file of records, a tournament's folder, what `decisions` returns, or an agent.
        observation: The encoding that is read. By default that of `start`, or else "extended" for our Skat network and
            "compact" for any other. Our network may grow from "compact" to "extended".
        device: "cpu" or "cuda".
        workers: Threads; by default one for each core.
        progress: Whether to print the learning curve as it grows.
        **settings: Hyperparameters such as `gae_lambda` or `ent_coef`. They override those of `config`.

    Returns:
        The learning curve: a row for each evaluation and rival, with the `lead` and its `low` and `high`.
        After imitation, its `attrs["accuracy"]` has the accuracy on held-out deals for each kind of decision.

    Raises:
        InvalidInput: A setting is not allowed, `out` holds another run, the model has the wrong shapes or can't be
            exported, or torch is not installed.
    """
    return run_training(Request(**locals()))


def run_training(asked: Request) -> pd.DataFrame:
    """Do the work of `train`."""
    device = one_of("device", asked.device, ("cpu", "cuda"))
    if not find_spec("torch") or not find_spec("tensorboard"):
        raise InvalidInput("training needs torch and tensorboard: install tricklab with its extra [train]")

    import pandas as pd
    import torch

    from .checkpoint import ACCURACY, CURVE, stored_run
    from .distributed import joined
    from .loop import run

    def results() -> pd.DataFrame:
        curve = pd.read_csv(out / CURVE)
        if config.data is not None:
            newest = pd.read_csv(out / ACCURACY).query("iteration == iteration.max()")
            curve.attrs["accuracy"] = newest[["kind", "decisions", "accuracy"]].to_dict("records")
        return curve

    out, users_threads = as_path(asked.out), torch.get_num_threads()
    try:
        with joined(device) as group:
            config = _checked(asked, group.from_leader(lambda: stored_run(out)))
            torch.set_num_threads(config.threads)
            run(config, out, group, asked.progress)
            return group.from_leader(results)
    finally:
        torch.set_num_threads(users_threads)


def checked_length(minutes: float | None, deals: int | None) -> tuple[int | None, float | None]:
    """Return a run's length: its deals and its minutes, one of which is None."""
    if minutes is not None and deals is not None:
        raise InvalidInput("give minutes or deals, not both")
    if deals is None:
        return None, real_number("minutes", DEFAULT_MINUTES if minutes is None else minutes, 0.001, 10**6)
    return whole_number("deals", deals, 1, 10**12), None


def _start(asked: Request, stored: Mapping[str, Any]) -> StoredNetwork | None:
    """Return the network to begin from. For a run that goes on, "net" is the one that had that name when it began."""
    if asked.start is None or isinstance(asked.start, StoredNetwork):
        return asked.start
    if asked.start == "net" and stored:
        for name in SHIPPED_NETWORKS:
            if (network := network_named(name, asked.game)).sha256 == stored.get("from"):
                return network
    return network_named(asked.start, asked.game)


def _observation(asked: Request, start: StoredNetwork | None, stored: Mapping[str, Any]) -> str:
    if start:
        usual = start.encoding
    else:  # a user's model may count on the size of its input
        usual = training_spec_of(asked.game.name).encoding if asked.model is None else "compact"
    chosen = stored.get("observation", usual) if asked.observation is None else asked.observation
    observation = one_of("observation", chosen, ENCODINGS)
    grows = isinstance(start, Network) and (usual, observation) == OUR_ENCODINGS
    if observation != usual and start is not None and not grows:
        raise InvalidInput(f"the network to start from reads the observation {usual}, not {observation}")
    if observation == "full" and asked.model is None:
        raise InvalidInput("our network can't read the observation full: that is for a model of your own")
    return observation


def _checked(asked: Request, stored: Mapping[str, Any]) -> RunConfig:
    """`stored` is what a run that goes on was begun with. It overrides the defaults, which may have changed since."""
    if not isinstance(game := asked.game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    length, seed = checked_length(asked.minutes, asked.deals), whole_number("seed", asked.seed, 0, MAX_SEED)
    start = _start(asked, stored)
    observation = _observation(asked, start, stored)
    own_cores = max(available_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)
    threads = own_cores if asked.workers is None else checked_workers(asked.workers)
    if asked.model is not None:
        require_onnx("a model of your own", "onnxscript")

    (algorithm, algorithm_name), (model, model_name) = find_algorithm(asked.algorithm), find_model(asked.model)
    if algorithm.uses_data and asked.data is None:
        raise InvalidInput(f"{algorithm_name} needs data: a file of records, a tournament's folder or an agent's name")
    if asked.data is not None and not algorithm.uses_data:
        raise InvalidInput(
            f"{algorithm_name} learns by playing, and takes no data: that is for the algorithm imitation"
        )
    (data, data_name), (opponent, opponent_name) = find_data(asked.data, game), asked.opponent or (None, None)

    defaults = {**algorithm.recipe(game), **(_WITHOUT_FEATURES if model else {})}
    defaults |= {**(_FINE_TUNING if start else {}), **asked.defaults}
    if isinstance(start, Network):
        defaults |= zip(("depth", "width"), start.tensors["biases"].shape, strict=True)
    if has_agent := isinstance(data, Agent) or opponent is not None:
        defaults |= {"other_tables": 0}
    chosen = {} if asked.config is None else read_toml(asked.config)
    kept = {name: stored[name] for name in asdict(Settings()) if name in stored}
    settings = Settings.of(game, defaults, kept, chosen, asked.settings)
    if has_agent and (settings.other_tables or settings.other_rules):
        raise InvalidInput("other_tables and other_rules must be 0 where an agent plays, since it knows one rule set")
    for rival in settings.rivals:
        load_agent(rival, game)
    names = {"algorithm": algorithm_name, "model": model_name, "observation": observation}
    names |= {"data": data_name, "opponent": opponent_name}
    return RunConfig(
        game, settings, seed, *length, start, threads, algorithm, model, observation, data, opponent, names
    )
