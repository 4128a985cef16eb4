"""From somebody's recorded games to a model of them, and to a bot that is trained against that model."""

import shutil
import sys
from pathlib import Path
from typing import Any

from tricklab.agents import Learned
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import quoted, whole_number
from tricklab.simulator.support.files import FilePath, as_path

from ..data.decisions import Decisions, decisions
from ..tournaments.config import MAX_DEALS
from ..tournaments.run import lead_of
from .best_response import fresh_seed
from .request import checked_length
from .start import train

MODEL, BOT, _IMITATION = "model.safetensors", "bot", "imitation"
_PASSES, _MOST_DEALS = 20, 300_000  # of imitation: over the games, and in all
_DEALS = 20_000

# Few games are soon learned by heart, so the steps are small, and the best of many evaluations is kept.
_IMITATING: dict[str, Any] = {"minibatch_size": 256, "muon_rate": 0.001, "adam_rate": 2e-4, "evaluation_deals": 2}
_RESPONDING: dict[str, Any] = {"num_envs": 2048, "num_steps": 32, "evaluations": 4, "evaluation_deals": 500}


def _count(moves: Decisions, player: str) -> tuple[int, int]:
    """Return how many games there are up to the player's last, and how many of their decisions."""
    games = found = 0
    for batch in moves:
        games, found = int(batch.deals[-1]) + 1, found + len(batch.actions)
    if not found:
        raise InvalidInput(f"{moves.selection.source} has no decisions of a player named {quoted(player)}")
    return games, found


def _keep_best(run: Path, model: Path) -> float:
    """Copy the network of an imitation that predicted the held-out moves best, and return its accuracy."""
    import pandas as pd

    from .checkpoint import ACCURACY, HISTORY

    rows = pd.read_csv(run / ACCURACY)
    sums = rows.assign(right=rows["decisions"] * rows["accuracy"]).groupby("iteration")[["right", "decisions"]].sum()
    accuracies = sums["right"] / sums["decisions"]
    shutil.copyfile(next((run / HISTORY).glob(f"{accuracies.idxmax():07}.*")), model)
    return float(accuracies.max())


def scout(
    game: Game,
    source: FilePath,
    player: str,
    out: FilePath,
    *,
    minutes: float | None = None,
    training_deals: int | None = None,
    deals: int = _DEALS,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Make a model of one player from their games, and train a bot against that model.

    Both start from the network `net`. The model is trained to imitate the player's moves, and the version that predicts
    held-out deals best is kept. The bot then trains in one seat, with the model in all the others. There the model
    draws its moves with the probabilities that it predicts for the player.

    Args:
        game: The rule set.
        source: A file of ISS or tricklab records, or a tournament's folder.
        player: The player's name in those games.
        out: The folder for the results. The paths of `model.safetensors` and `bot` in it can then be used as agents'
            names. If the work is interrupted, the same call continues it.
        minutes: How many minutes to train the bot; 10 by default.
        training_deals: How many deals to train the bot on, in place of `minutes`.
        deals: How many deals the leads are measured on, each played from every seat.
        seed: The seed of the training and of the measurement.
        workers: The number of threads; by default one for each core.
        progress: Whether to print the bot's learning curve as it grows.
        **settings: Hyperparameters of the bot's training, as for `train`.

    Returns:
        A dict with the paths of the `model` and the `bot`, the number of the player's `decisions`, and the model's
        `accuracy` on the held-out ones. Its `leads` has an entry for "bot" and one for "net". Each is that agent's
        `lead` over the model in points per deal, with a 95% interval from `low` to `high`.

    Raises:
        InvalidInput: An argument is not allowed, there are too few of the player's games, or `out` holds another run.
    """
    (training_deals, minutes), folder = checked_length(minutes, training_deals), as_path(out)
    deals, seed = whole_number("deals", deals, 2, MAX_DEALS), whole_number("seed", seed, 0, MAX_SEED)
    if not isinstance(player, str):
        raise InvalidInput(f"player must be a name, not {quoted(player)}")
    games, found = _count(moves := decisions(source, player=player, skip_forced=True), player)
    how: dict[str, Any] = {"start": "net", "seed": seed, "workers": workers, "progress": False}
    if progress:
        print(f"Imitating {found:,} decisions of {player}. That takes up to a few minutes.", file=sys.stderr)
    length = min(_PASSES * games, _MOST_DEALS)
    train(game, folder / _IMITATION, deals=length, algorithm="imitation", data=moves, **how | _IMITATING)
    accuracy, model = _keep_best(folder / _IMITATION, folder / MODEL), Learned(folder / MODEL, temperature=1)
    how["progress"], model.label = progress, "the model"
    train(game, folder / BOT, minutes=minutes, deals=training_deals, opponents=[model], **how | _RESPONDING | settings)
    match = {"game": game, "deals": deals, "seed": fresh_seed(seed), "workers": workers, "progress": progress}
    bots: dict[str, Any] = {"bot": Learned(folder / BOT), "net": "net"}
    leads = {name: lead_of(bot, model, is_alone=True, **match) for name, bot in bots.items()}
    paths = {"model": str(folder / MODEL), "bot": str(folder / BOT)}
    return paths | {"decisions": found, "accuracy": accuracy, "leads": leads}
