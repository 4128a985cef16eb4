"""Compiles kernels ahead of their use, on two cores.

numba compiles in one thread. So as soon as something is missing from the cache, a second process starts on the steps
that this one will come to last, and the two meet in the cache.
"""

import contextlib
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from tricklab.agents import PolicyAgent, candidate_moves, families, load_agent, load_belief, play_out
from tricklab.agents.core.registry import support_of
from tricklab.agents.heuristic.agents import inline_policy_of, take_turns
from tricklab.agents.neural.inference import Manner
from tricklab.agents.neural.outside_evaluators import AgentEvaluator
from tricklab.agents.neural.rollouts import results_of
from tricklab.simulator import Game, ViewBatch, load_game
from tricklab.simulator.compiled import progress
from tricklab.simulator.core import kernels
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.games.registry import GAMES
from tricklab.simulator.model.internals import spec_of, states_of, statistics_of
from tricklab.simulator.records.texts import moves_as_text, piles_as_text

from .workers import available_cores

_NONE = np.empty(0, np.int64)


def _batches(game: Game) -> None:
    batch = game.batch(0)
    batch.play(batch.waiting().rows, _NONE)
    statistics_of(game).facts(states_of(batch))
    kernels.write_scores(states_of(batch), np.empty((0, game.players), np.int64))


def _matches(game: Game) -> None:
    states = states_of(game.batch(0))
    kernels.continue_matches(states, states)


def _texts(game: Game) -> None:
    moves_as_text(game, states_of(game.batch(0)))
    piles_as_text(game, _NONE)


def _positions(game: Game) -> None:
    deal = game.batch(1, seed=0)[0]
    deal.play(deal.legal_moves()[0])
    view = deal.before(2).view(0)
    view.sample(0)
    view.sample(0, np.ones((game.seats + 1, len(spec_of(game).deck.names))))
    view.observation()
    view.sample_batch(1, 0).keys()
    translated(states_of(view)[:0], _NONE, _NONE, are_actions=True)


def _beliefs(game: Game) -> None:
    view = game.batch(1, seed=0).waiting().views[0]
    load_belief("heuristic", game).chances(view, 1)
    candidate_moves(view)


def _heuristic(game: Game) -> None:
    take_turns(game.batch(0), _NONE, inline_policy_of(load_agent("heuristic", game)))


def _advice(game: Game) -> None:
    load_agent("hard", game)
    results_of(states_of(game.batch(0)), 0)


def _logits(game: Game) -> None:
    """A search with a policy that Python runs, and the rollouts that have no network of ours."""
    view = game.batch(1, seed=0).waiting().views[0]
    PolicyAgent(lambda _, masks: masks.astype(float), worlds=1, belief="models").act(view, np.random.default_rng(0))
    AgentEvaluator(game, ViewBatch.masks).choose(states_of(view)[:0], _NONE, Manner(blur=0.5))
    play_out(view.sample_batch(1, 0), "heuristic")


def _families(game: Game) -> None:
    for name in list(families(game))[:1]:
        load_agent(name, game)


def _extras(game: Game) -> None:
    support_of(game.name).compile_extras(game)
    load_agent("timid@1", game)
    for make_reader in GAMES[game.name].foreign_records.values():
        make_reader()


def _environments(game: Game) -> None:
    from tricklab.envs import SelfPlay

    tables = SelfPlay(game, 1)
    tables.reset(seed=0)
    tables.views()
    tables.hidden_cards()


STEPS: dict[str, Callable[[Game], object]] = {
    "heuristic": _heuristic,
    "batches": _batches,
    "positions": _positions,
    "matches": _matches,
    "texts": _texts,
    "mc": partial(load_agent, "mc"),
    "beliefs": _beliefs,
    "environments": _environments,
    "ismcts": partial(load_agent, "ismcts"),
    "net": partial(load_agent, "net"),
    "hard": partial(load_agent, "hard"),
    "advice": _advice,
    "logits": _logits,
    "solver": _extras,
    "families": _families,
}
"""Each runs some of a game's kernels once. With the trainer's and the exact ones, that is all that the library has."""

_STEPS_OF_AGENT = {
    **dict.fromkeys(("uniform", "random", "heuristic"), ("heuristic",)),
    **dict.fromkeys(("easy", "medium", "net", "dmc"), ("net", "heuristic")),
    "mc": ("mc",),
    "family": ("families",),
    "ismcts": ("ismcts", "beliefs"),
    "pimc": ("solver", "mc", "beliefs"),
    "hard": ("hard", "beliefs"),
}


def steps_for(agents: object) -> list[str]:
    """The steps that some agents need, as far as their names tell."""
    names = [re.split("[:@]", spec)[0] for spec in agents if isinstance(spec, str)] if isinstance(agents, list) else []
    return list(dict.fromkeys(step for name in names for step in _STEPS_OF_AGENT.get(name, ())))


@cache
def _run_step(name: str, step: str) -> None:
    STEPS[step](load_game(name))


def compile_steps(game: Game, steps: Sequence[str]) -> None:
    """Compile some of the STEPS, or load them from the cache. The code serves all rules of the game."""
    for step in steps:
        _run_step(game.name, step)


@contextlib.contextmanager
def second_core(game: Game, steps: Sequence[str]) -> Iterator[None]:
    """If the body has anything to compile, let another process work through `steps` from the last to the first."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if not helpers and available_cores() > 1:
            command, nowhere = [sys.executable, "-P", "-m", __name__, game.name, *steps[::-1]], subprocess.DEVNULL
            with contextlib.suppress(OSError):  # which costs time, and nothing else
                helpers.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))

    progress.listeners.append(start)
    try:
        yield
    finally:
        progress.listeners.remove(start)
        for helper in helpers:
            helper.kill()
            helper.wait()


if __name__ == "__main__":
    compile_steps(load_game(sys.argv[1]), sys.argv[2:])
