"""How fast a search of one's own is, and how fast `hard` finds where the cards lie."""

import random
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tricklab.agents import Agent, SearchSettings, families, load_agent, play_on, play_out
from tricklab.agents.neural.agent import shipped
from tricklab.agents.neural.learned_belief import usual_belief
from tricklab.agents.neural.opponent_models import Opponents
from tricklab.agents.neural.policies import evaluator_of_agent
from tricklab.agents.search.belief import Belief, shares_of_places
from tricklab.simulator import Deal, DealBatch, View
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.model.internals import states_of

from .timing import SETTINGS, Row, Setting, Work, has_open_spiel, scaled, timed_row

_EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
_BATCH = 4096
_FEWER_WORLDS = 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384


def _played(setting: Setting, deals: int, agent: str, seed: int = 0) -> list[Deal]:
    """Return finished deals in which all cards were played."""
    play_on(batch := setting.game.batch(2 * deals + 8, seed, setting.cards), agent, seed)
    return [deal for deal in batch if not any(deal.hands)][:deals]


def _view(deal: Deal) -> View:
    return deal.view(deal.seat_to_move or 0)


def _our_rollouts(setting: Setting, positions: int) -> Work:
    half = 5 * setting.game.seats
    views = [_view(deal.before(len(deal.moves) + 1 - half)) for deal in _played(setting, positions, "heuristic")]
    return lambda: sum(len(play_out(view.sample_batch(_BATCH, 1), "uniform", 1)) for view in views)


def _open_spiel_rollouts(setting: Setting, positions: int) -> Work:
    """It copies the true deal, and so is spared the sampling."""
    import pyspiel

    game, states = pyspiel.load_game(setting.peer, setting.parameters), list[Any]()
    while len(states) < positions:
        history = [game.new_initial_state()]
        while not history[-1].is_terminal():
            history.append(history[-1].child(random.choice(history[-1].legal_actions())))
        if len(history) > 20 * setting.game.seats:  # the cards were dealt and played
            states.append(history[-1 - 5 * setting.game.seats])

    def work() -> int:
        for start in states * 200:
            state = start.clone()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))
            state.returns()
        return 200 * len(states)

    return work


def _decisions(agent: Agent, views: list[View]) -> Work:
    rng = np.random.default_rng(0)
    return lambda: len([agent.act(view, rng) for view in views])


def _example_row(setting: Setting, name: str, file: str, kind: str, positions: int) -> Row:
    """Both agents decide in the same positions, one from each of some deals, with the same number of rollouts."""
    rng, deals = np.random.default_rng(0), _played(setting, positions, "heuristic")
    views = [_view(deal.before(int(rng.integers(len(deal.moves))) + 1)) for deal in deals]
    agents = (load_agent(spec, setting.game) for spec in (runpy.run_path(str(_EXAMPLES / file))[kind](), name))
    return timed_row(f"{setting.game.name}-example-{name}", *(_decisions(agent, views) for agent in agents))


def _worlds_row(setting: Setting, positions: int) -> Row:
    """Time `hard`'s worlds under the belief "models", and as few of its own as place the cards no worse.

    The error is the Brier score of the cards' shares in the worlds, in games of the validation families.
    """
    game, rng, rivals = setting.game, np.random.default_rng(0), families(setting.game, "validation")
    finished = [
        deal
        for seed, rival in enumerate(rivals)
        for deal in _played(setting, -(-positions // len(rivals)), rival, seed)
    ]
    deals = DealBatch.of(deal.before(int(rng.integers(2, len(deal.moves) - game.seats))) for deal in finished)
    views, truths = deals.waiting().views, deals.places[:, None] == np.arange(game.seats + 1)[:, None]
    evaluator, models = evaluator_of_agent(load_agent("net", game), game), [None, load_agent("heuristic", game)]
    settings = SearchSettings().for_game(game)

    def drawing(belief: Belief | None, worlds: int) -> Callable[[], list[Any]]:
        return lambda: [
            Opponents(evaluator, states_of(view), models, belief, settings).drawn(key, worlds)
            for key, view in enumerate(views)
        ]

    def error(draw: Callable[[], list[Any]]) -> float:
        found: list[Array] = [
            shares_of_places(
                view, join_records([x.worlds for x in samples]), np.concatenate([x.counts for x in samples])
            )
            for view, samples in zip(views, draw(), strict=True)
        ]
        return float(((np.array(found) - truths) ** 2).sum())

    former = drawing(None, shipped(game.name, "hard").worlds)
    goal = error(former)
    enough = next((worlds for worlds in _FEWER_WORLDS if error(drawing(usual_belief(game), worlds)) <= goal), None)
    if enough is None:
        return {"name": f"{game.name}-worlds-of-equal-error", "value": None, "baseline": None, "ratio": None}
    ours = drawing(usual_belief(game), enough)
    return timed_row(f"{game.name}-{enough}-worlds-of-equal-error", lambda: len(ours()), lambda: len(former()))


def bench_search(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    rows, has_peer = [], has_open_spiel()
    for setting in SETTINGS:
        theirs = _open_spiel_rollouts(setting, scaled(40, scale)) if has_peer else None
        rows.append(
            timed_row(f"{setting.game.name}-sampled-rollouts", _our_rollouts(setting, scaled(40, scale)), theirs)
        )
    if _EXAMPLES.is_dir():
        rows += [
            _example_row(setting, "mc", "monte_carlo.py", "MonteCarlo", scaled(400, scale)) for setting in SETTINGS
        ]
        rows += [
            _example_row(setting, "ismcts", "ismcts.py", "BatchedISMCTS", scaled(100, scale)) for setting in SETTINGS
        ]
    else:
        print("tricklab: the examples are timed only in a checkout of the source", file=sys.stderr)
    return rows + [_worlds_row(setting, scaled(400, scale)) for setting in SETTINGS]
