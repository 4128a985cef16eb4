"""Plays deals at tables of several agents, for the scripts that fit and check `tricklab rate`."""

import numpy as np

from tricklab.agents import load_agent
from tricklab.experiments.data.sources import Recorded
from tricklab.simulator import DealBatch
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import copy_records
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.model.script import Script, script_of


def seat_at_random(rng, agents, deals, seats):
    """By [deal, seat], the number of an agent. No agent sits twice at a table that there are enough of them for."""
    order = np.argsort(rng.random((deals, agents * -(-seats // agents))), axis=1)
    return order[:, :seats] % agents


def play(batch: DealBatch, specs, seating, seed):
    """Play a batch to its end, and return its states as they were dealt. Rows with the same cards get other dice."""
    starts, agents = copy_records(states_of(batch)), [load_agent(spec, batch.game) for spec in specs]
    batch._addresses = root_key(seed, "dice"), np.arange(len(batch))
    players = 1 << batch.players[: batch.game.seats]
    turns = [(seating == number) @ players for number in range(len(specs))]
    while not batch.is_over:
        for agent, own in zip(agents, turns, strict=True):
            rows, views, dice = batch.waiting(own)
            if len(rows):
                batch.play(rows, agent.act_codes(views, dice))
    return starts


def play_matches(game, specs, matches, seed):
    """Play matches with an agent for each player. Return by deal the starts, the ends with scores, and the players.

    The scores are by [match, seat], and the players by seat.
    """
    batch, starts, ends, seats = game.match_batch(matches, seed), [], [], []
    for number in range(game.match_length):
        seats.append(batch.players)
        starts.append(play(batch, specs, np.tile(batch.players[: game.seats], (matches, 1)), 1000 * seed + number))
        ends.append((copy_records(states_of(batch)), batch.scores[:, batch.players]))
        batch.next_deals()
    return starts, ends, seats


def recorded(game, starts, ends, scores, row, names, with_moves):
    """Return one row of a played batch as `rate` reads it from a file."""
    start = starts[row : row + 1]
    script = script_of(deal_at(game, ends, row), start) if with_moves else Script(start, np.empty(0, np.int64))
    return Recorded(row, game, script, names, [None] * game.seats, scores[row, : game.seats])
