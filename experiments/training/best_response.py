"""How exploitable an agent is: the lead of a best response that is trained against it."""

import math
import sys
from dataclasses import replace
from typing import Any

from tricklab.agents import Agent, Learned, load_agent
from tricklab.agents.core.agent import CompiledAgent, batch_limit_of
from tricklab.agents.neural.agent import network_of
from tricklab.agents.neural.network import Network
from tricklab.simulator import Game, write_records
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import whole_number
from tricklab.simulator.support.files import FilePath, as_path

from ..support.workers import checked_workers
from ..tournaments.config import MAX_DEALS
from ..tournaments.run import lead_of
from .gains import gains_by_kind
from .request import Request, checked_length
from .start import run_training

_DEALS, _DEALS_IF_SLOW = 50_000, 2000
_COPY, _COPYING_SHARE = ".copy", 0.25  # the folder of an imitation of the agent, and its share of the time
_FRESH = 2**62  # added to the seed: the learning curve has other deals, and the tables' seeds lie below it

GAINS = "gains.jsonl"

# It may make every legal move, tries the rare ones, and is little bound to the heuristic's. The agent may be slow, so
# the learning curve is short.
_RECIPE = {"jumps": True, "exploration": 0.2, "prior": 0.3, "evaluations": 4, "evaluation_deals": 500}
_COPYING = {"evaluations": 1}
# Against a slow agent an iteration is small.
_SIZES = {True: {"num_envs": 2048, "num_steps": 32}, False: {"num_envs": 64, "num_steps": 24, "minibatch_size": 512}}


def fresh_seed(seed: int) -> int:
    """Return the seed of deals that a run has neither trained nor been evaluated on."""
    return _FRESH + seed % _FRESH


def exploit(
    game: Game,
    agent: str | Agent,
    out: FilePath,
    *,
    minutes: float | None = None,
    training_deals: int | None = None,
    deals: int | None = None,
    seed: int = 0,
    model: Any = None,
    config: FilePath | None = None,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Train a best response against a frozen agent by PPO, and measure its lead on fresh deals.

    The response has one seat, and the agent all the others. Its lead is a lower bound of the agent's exploitability:
    more time or a better learner may find more. It may make every legal move, and tries rare ones on purpose.

    The response starts from the agent's own network, or from scratch if the agent has none. If that network is stored
    as ONNX, give its `model` too. Otherwise a new network is first trained to imitate the agent.

    Args:
        game: The rule set.
        agent: An agent, or its name.
        out: The folder of the training run. Its path can then be used as the name of the best response as an agent. If
            the run is interrupted, the same call continues it.
        minutes: How many minutes to train; 10 by default.
        training_deals: How many deals to train on, in place of `minutes`. The result is then reproducible.
        deals: How many deals the lead is measured on, each played from every seat. By default 50,000, or 2,000 against
            an agent that searches or is written in Python.
        seed: The seed of the training and of the measurement.
        model: The class of the agent's model, as for `train`.
        config: A TOML file of settings.
        device: The torch device on which the network learns, such as "cpu" or "cuda".
        workers: The number of threads; by default one for each core.
        progress: Whether to print the learning curve as it grows.
        **settings: Hyperparameters, as for `train`.

    Returns:
        A dict. `lead` is the response's lead in points per deal, with a 95% interval from `low` to `high`, and `deals`
        is the number of deals that it was measured on. `start` says what the response began from, which is "its
        network", "an imitation" or "nothing". `gains` shows where the lead comes from, with a row for each `kind` of
        decision in which the response first departs from the agent. A row has the `share` of the deals, the `gain` in
        points per deal with `low` and `high`, and `examples`, whose `deal` is a number in the file `gains.jsonl` in
        `out`.

    Raises:
        InvalidInput: An argument is not allowed, or `out` holds another run.
    """
    frozen = load_agent(agent, game)
    is_quick = isinstance(frozen, CompiledAgent) and not batch_limit_of(frozen)
    deals = whole_number("deals", (_DEALS if is_quick else _DEALS_IF_SLOW) if deals is None else deals, 2, MAX_DEALS)
    (training_deals, minutes), seed = checked_length(minutes, training_deals), whole_number("seed", seed, 0, MAX_SEED)

    def part(share: float) -> Request:
        return Request(
            game=game,
            out=out,
            minutes=minutes and max(share * minutes, 0.001),
            deals=training_deals and math.ceil(share * training_deals),
            seed=seed,
            config=config,
            model=model,
            device=device,
            workers=workers,
            progress=progress,
            settings=settings,
        )

    start: Any = network_of(frozen, game)
    origin, left = "nothing" if start is None else "its network", 1.0
    if start is not None and isinstance(start, Network) != (model is None):
        if progress:
            print("Its network is not of the model that trains, so that first imitates it.", file=sys.stderr)
        start, origin, left = as_path(out) / _COPY, "an imitation", 1 - _COPYING_SHARE
        run_training(replace(part(_COPYING_SHARE), out=start, algorithm="imitation", data=frozen, defaults=_COPYING))
    run_training(replace(part(left), start=start, opponents=[agent], defaults=_RECIPE | _SIZES[is_quick]))
    response, fresh = Learned(out), fresh_seed(seed)
    lead = lead_of(
        response, frozen, is_alone=True, game=game, deals=deals, seed=fresh, workers=workers, progress=progress
    )
    gains, examples = gains_by_kind(game, response, frozen, deals, fresh, checked_workers(workers))
    write_records(as_path(out) / GAINS, examples)
    return lead | {"deals": deals, "start": origin, "gains": gains}
