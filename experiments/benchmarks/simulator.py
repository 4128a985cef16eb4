"""Deals and games a second in the simulator."""

import json
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np

from tricklab.agents import load_agent
from tricklab.simulator import Game, ReplayedGame, Skat, replay, to_iss
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, fold_in
from tricklab.simulator.compiled.struct import Array, assign, clone, scratch
from tricklab.simulator.core.contract import deal_cards, score
from tricklab.simulator.core.generic import play_out_uniformly
from tricklab.simulator.model.internals import spec_of

from ..data.decisions import decisions
from ..support.workers import available_cores
from ..tournaments.plan import seatings
from ..tournaments.run import tournament
from .timing import SETTINGS, Row, Work, has_open_spiel, scaled, timed_row


@kernel
def _play_random_deals(templates: Array, key: int, deals: int, totals: Array) -> int:
    """Shuffle, play and score whole deals, and count those in which a card was played."""
    played, state = 0, clone(templates[0])
    for index in range(deals):
        rng = scratch(Rng)
        rng.key = fold_in(key, index)
        assign(state, templates[0])
        deal_cards(state, rng)
        play_out_uniformly(state, rng)
        for seat in range(state.seats):
            totals[seat] += score(state, seat)
        played += state.played != 0
    return played


def _our_random_deals(game: Game, cards: int | None, deals: int) -> Work:
    templates, totals, rng = (
        spec_of(game).lone_templates(cards),
        np.zeros(game.seats, np.int64),
        np.random.default_rng(0),
    )
    return lambda: _play_random_deals(templates, int(rng.integers(2**63)), deals, totals)


def _open_spiel_random_deals(name: str, parameters: dict[str, int], deals: int) -> Work:
    import pyspiel

    game = pyspiel.load_game(name, parameters)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def work() -> int:  # its rare passed deals count too, which is in its favour
        for seed in range(deals):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return deals

    return work


def _heuristic_tournament(game: Game, cards: int | None, deals: int, workers: int) -> Work:
    def work() -> int:
        result = tournament(game, ["heuristic"] * 2, deals, cards=cards, workers=workers, progress=False)
        passed = result.to_dict()["style"][0].get("passed", 0)
        return round(result.deals * len(seatings(game.players)) * (1 - passed))

    return work


def _write_iss_games(path: Path, games: int) -> None:
    batch = Skat().batch(games, seed=0)
    agent = load_agent("heuristic", batch.game)
    while not batch.is_over:
        rows, views, rng = batch.waiting()
        batch.play(rows, agent.act_codes(views, rng))
    path.write_text("".join(to_iss(deal, game_id=number) + "\n" for number, deal in enumerate(batch)) * 4)


def _replay(path: Path) -> int:
    lines = (json.dumps(game.summary) for game in replay(path) if isinstance(game, ReplayedGame))
    return deque(enumerate(lines, 1), maxlen=1)[0][0]


def bench_simulator(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    rows, has_peer = [], has_open_spiel()
    for game, cards, peer, parameters in SETTINGS:
        theirs = _open_spiel_random_deals(peer, parameters, scaled(10_000, scale)) if has_peer else None
        ours = _our_random_deals(game, cards, scaled(400_000, scale))
        rows.append(timed_row(f"{game.name}-random-deals", ours, theirs))
    for game, cards, _, _ in SETTINGS:
        on_cores = partial(_heuristic_tournament, game, cards, scaled(20_000, scale))
        rows.append(timed_row(f"{game.name}-heuristic-tournament", on_cores(1)))
        if available_cores() > 1:
            rows.append(timed_row(f"{game.name}-heuristic-two-cores", on_cores(2), on_cores(1)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.sgf")
        _write_iss_games(path, scaled(2_000, scale))
        rows.append(timed_row("iss-replay", partial(_replay, path)))
        rows.append(timed_row("iss-decisions", lambda: sum(len(batch.actions) for batch in decisions(path))))
    return rows
