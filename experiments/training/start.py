"""The `train` function: checks what it is given, before torch is loaded."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tricklab.agents import load_agent
from tricklab.agents.neural.agent import network_named
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of, quoted, real_number, whole_number
from tricklab.simulator.support.files import FilePath, as_path, read_toml

from ..support.workers import available_cores, checked_workers
from .config import RunConfig, Settings

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MINUTES = 10


def train(
    game: Game,
    out: FilePath,
    *,
    minutes: float | None = None,
    deals: int | None = None,
    seed: int = 0,
    start: FilePath | None = None,
    config: FilePath | None = None,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Train a network by self-play PPO, or go on with the run that is in `out`. docs/training.md explains the method.

    Args:
        game: The rule set.
        out: The run's folder, which is then an agent's name.
        minutes: The run's length, counted from its beginning; 10 by default.
        deals: Its length in deals, in place of minutes.
        seed: Of the first weights and of the deals.
        start: A network to begin from: a file, a run's folder, or "net".
        config: A TOML file of settings.
        device: "cpu" or "cuda".
        workers: Threads; by default one for each core.
        progress: Whether to print the learning curve as it grows.
        **settings: Hyperparameters such as `gae_lambda` or `ent_coef`. They override those of `config`.

    Returns:
        The learning curve: a row for each evaluation and rival, with the `lead` and its `low` and `high`.

    Raises:
        InvalidInput: A setting is not allowed, `out` holds another run, or torch is not installed.
    """
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    if minutes is not None and deals is not None:
        raise InvalidInput("give minutes or deals, not both")
    if deals is None:
        minutes = real_number("minutes", DEFAULT_MINUTES if minutes is None else minutes, 0.001, 10**6)
    else:
        deals = whole_number("deals", deals, 1, 10**12)
    seed, device = whole_number("seed", seed, 0, MAX_SEED), one_of("device", device, ("cpu", "cuda"))
    network = None if start is None else network_named(start, game)
    shape = {} if network is None else dict(zip(("depth", "width"), network.tensors["biases"].shape, strict=True))
    chosen = Settings.of(game, shape, {} if config is None else read_toml(config), settings)
    for rival in chosen.rivals:
        load_agent(rival, game)
    own_cores = max(available_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)
    threads = own_cores if workers is None else checked_workers(workers)
    if not find_spec("torch") or not find_spec("tensorboard"):
        raise InvalidInput("training needs torch and tensorboard: install tricklab with its extra [train]")

    import pandas as pd
    import torch

    from .checkpoint import CURVE
    from .distributed import joined
    from .loop import run

    users_threads = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with joined(device) as group:
            run(RunConfig(game, chosen, seed, deals, minutes, network, threads), as_path(out), group, progress)
            return group.from_leader(lambda: pd.read_csv(as_path(out) / CURVE))
    finally:
        torch.set_num_threads(users_threads)
