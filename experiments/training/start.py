"""The `train` function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tricklab.agents import External
from tricklab.envs.rewards import Reward
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import switch
from tricklab.simulator.support.files import FilePath, as_path

from .parts import BELIEF
from .request import Request, checked_request

if TYPE_CHECKING:
    import pandas as pd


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
    opponents: Any = None,
    reward: Reward | None = None,
    episode: str | None = None,
    callback: Callable[[Mapping[str, float]], Any] | None = None,
    dry_run: bool = False,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Train a network, or go on with the run that is in `out`. docs/methods/training.md explains the methods.

    Args:
        game: The rule set.
        out: The folder of the run. Its path can then be used as an agent's name.
        minutes: How many minutes to train in all, including any that the run has already trained; 10 by default.
        deals: How many deals to train on in all, in place of `minutes`.
        seed: The seed of the initial weights and of the deals.
        start: A network to begin from: a file, a run's folder, or "net".
        config: A TOML file of settings.
        model: Your own network in place of ours: a `torch.nn.Module`, a class that takes the numbers of inputs and
            actions, or "module:Class".
        algorithm: "ppo", "dmc", "imitation", or a subclass of `training.Algorithm`, also as "module:Class". Or
            "belief", to train a belief about the unseen cards in place of a bot: see docs/how-to/beliefs.md.
        data: The moves to imitate: a file of records, a tournament's folder, what `decisions` returns, or an agent.
        observation: The encoding of the network's input. By default it is "standings" if the totals of a match matter
            to the reward. Otherwise it is that of `start`, or "extended" for the built-in Skat network and "compact"
            for any other.
        opponents: A mapping from agents to their shares of all the seats. The learning network takes the rest. A single
            agent or a list takes all the seats but one. In place of an agent you may give "past" for earlier snapshots
            of the network, "odd" for snapshots that bid timidly or wildly, "league" for snapshots chosen by how well
            they do, "families" for the training families, or a `training.League`.
        reward: What the network maximises. "lead", the default, is its score less the mean of the others'. It may also
            be "score", "win", or a function `(deal, seat)`, as in the environments.
        episode: Whether an episode is one "deal", which is the default, or a whole "match".
        callback: Called after each iteration with its row of `log.csv`, as a mapping. Returning True ends the run.
        dry_run: Check everything, train nothing, and return each `setting` with its `value` and its `source`.
        device: Where the network learns: "cpu", "cuda", "mps" or any other device of torch.
        workers: The number of threads; by default one for each core.
        progress: Whether to print the learning curve as it grows.
        **settings: Hyperparameters such as `gae_lambda` or `ent_coef`. They override those of `config`.

    Returns:
        The learning curve, with a row for each evaluation and rival. `lead` is the network's lead in points per deal,
        with a 95% interval from `low` to `high`. After imitation, the frame's `attrs["accuracy"]` has the accuracy on
        held-out deals for each kind of decision.

    Raises:
        InvalidInput: A setting is not allowed, `out` holds another run, the model has the wrong shapes or can't be
            exported, or torch is not installed.
    """
    return run_training(Request(**locals()))


def require_torch() -> None:
    """Raise InvalidInput unless the extra for training is installed."""
    if not find_spec("torch") or not find_spec("tensorboard"):
        raise InvalidInput("training needs torch and tensorboard: install tricklab with its extra [train]")


def run_training(asked: Request) -> pd.DataFrame:
    """Do the work of `train`."""
    require_torch()
    if isinstance(asked.algorithm, str) and asked.algorithm.lower() == BELIEF:
        from .belief_run import train_belief

        return train_belief(asked)

    import pandas as pd

    from .checkpoint import ACCURACY, CURVE, stored_run
    from .distributed import checked_device, joined
    from .loop import check, run

    def results() -> pd.DataFrame:
        curve = pd.read_csv(out / CURVE)
        if config.data is not None:
            newest = pd.read_csv(out / ACCURACY).query("iteration == iteration.max()")
            curve.attrs["accuracy"] = newest[["kind", "decisions", "accuracy"]].to_dict("records")
        return curve

    out = as_path(asked.out)
    with ExitStack() as stack:
        group = stack.enter_context(joined(checked_device(asked.device)))
        config = checked_request(asked, group.from_leader(lambda: stored_run(out)))
        for agent in (agent for opponent in config.opponents for agent in opponent.agents.values()):
            if isinstance(agent, External):
                stack.callback(agent.close)
        if switch("dry_run", asked.dry_run):
            check(config, out, group)
            values = {**config.names, **asdict(config.settings)}
            return pd.DataFrame(
                [(x, values[x], config.sources[x]) for x in values], None, ["setting", "value", "source"]
            )
        run(config, out, group, asked.progress)
        return group.from_leader(results)
