"""Shows how far `hard` should trust each model of the others: `python tools/fit_search.py GAME [--deals N]`.

`net` plays among the validation families. Wherever it has a choice, each candidate move is valued by rollouts under
each model, and is also made in the true deal, which its real players then finish. Those outcomes are regressed on the
models' values. Every candidate of every decision counts, so this needs far fewer deals than a match of two settings.
"""

import argparse
from collections import defaultdict

import numpy as np
import pandas as pd

from tricklab.agents import SearchSettings, families, load_agent, play_out
from tricklab.agents.neural.agent import network_named
from tricklab.agents.neural.kinds import evaluator_of
from tricklab.agents.neural.learned_belief import usual_belief
from tricklab.agents.neural.opponent_models import Opponents
from tricklab.agents.neural.rollouts import BY_BOOK, Mover
from tricklab.experiments.benchmarks.strangers import members_for
from tricklab.experiments.benchmarks.strength import TABLES
from tricklab.experiments.tournaments.ratings import lead_of_player
from tricklab.simulator import DealBatch
from tricklab.simulator.model.internals import states_of

WORLDS, MOST_MOVES, PLAYINGS = 96, 4, 3
COLUMNS = "own", "heuristic", "book", "logit"


def decisions_of(deal, players, seat, rng):
    """Play a deal, and yield it wherever one seat has a choice."""
    while (mover := deal.seat_to_move) is not None:
        if mover == seat and len(deal.legal_moves()) > 1:
            yield deal
        deal.play(players[mover].act(deal.view(mover), rng))


def candidates_in(deal, players, evaluator, key):
    """Return a row for each candidate but the network's own move: by how much it leads that in COLUMNS and in truth."""
    game, seat = deal.game, deal.seat_to_move
    view, settings = states_of(deal.view(seat)), SearchSettings(book_share=0).for_game(game)
    moves, logits = (x[:MOST_MOVES] for x in evaluator.policy(view))
    moves, logits = moves[logits > settings.least_logit], logits[logits > settings.least_logit]
    if len(moves) < 2:
        return []
    opponents = Opponents(evaluator, view, [None, load_agent("heuristic", game)], usual_belief(game), settings)
    own, other = opponents.drawn(key, WORLDS)
    values = [np.average(opponents.payoffs(x, moves, key), 1, x.counts) for x in (own, other)]
    by_book = evaluator.roll_out(other.worlds, moves, [Mover(BY_BOOK)] * game.seats, key=key)[1]
    truth = DealBatch.of([deal]).repeat(len(moves))
    truth.step(moves)
    leads = [lead_of_player(play_out(truth, players, key + again, common=True), seat) for again in range(PLAYINGS)]
    rows = np.column_stack([*values, np.average(by_book, 1, other.counts), logits, np.mean(leads, axis=0)])
    return rows[1:] - rows[0]


def regression(decisions):
    """Return the weight of each column with its 95% margin. The rows of one decision are not independent."""
    rows = np.vstack(decisions)
    inverse = np.linalg.inv(rows[:, :-1].T @ rows[:, :-1])
    weights = inverse @ rows[:, :-1].T @ rows[:, -1]
    slopes = np.array([own[:, :-1].T @ (own[:, -1] - own[:, :-1] @ weights) for own in decisions])
    margins = 1.96 * np.sqrt(np.diag(inverse @ slopes.T @ slopes @ inverse))
    found = {name: f"{x:+.2f} +- {margin:.2f}" for name, x, margin in zip(COLUMNS, weights, margins, strict=True)}
    return {"decisions": len(decisions)} | found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=[game.name for game in TABLES])
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    game, rng = next(game for game in TABLES if game.name == asked.game), np.random.default_rng(asked.seed)
    evaluator, rivals = evaluator_of(game, network_named("net", game)), list(families(game, "validation"))
    usual_belief(game).prepare(game)
    found = defaultdict(list)
    for number, deal in enumerate(game.batch(asked.deals, asked.seed, TABLES[game])):
        players = members_for(game, rivals[number % len(rivals)], range(number, number + 1))
        players[seat := int(rng.integers(game.seats))] = load_agent("net", game)
        for position in decisions_of(deal, players, seat, rng):
            if len(rows := candidates_in(position, players, evaluator, int(rng.integers(2**62)))):
                found["cards" if position.phase == "play" else "contracts"].append(rows)
    print(pd.DataFrame({kind: regression(decisions) for kind, decisions in found.items()}).T.to_string())


if __name__ == "__main__":
    main()
