"""Flat Monte Carlo search on public names: tricklab tournament skat examples.monte_carlo:MonteCarlo mc"""

import numpy as np

from tricklab.agents import Agent, candidate_moves, load_belief, playout_payoffs


class MonteCarlo(Agent):
    """Tries each sensible move in the same sampled worlds, and lets the heuristic finish every deal."""

    thread_safe = True

    def __init__(self, worlds=128, belief="auction", caution=0.75):
        self.worlds, self.belief, self.caution = worlds, belief, caution

    def prepare(self, game):
        self.belief = load_belief(self.belief, game)

    def act(self, view, rng):
        moves = candidate_moves(view)  # the heuristic's own move comes first
        if len(moves) == 1:
            return view.game.move_words[moves[0]]
        trials = self.belief.sample(view, self.worlds, rng).repeat(len(moves))
        trials.step(np.tile(moves, self.worlds))
        payoffs = playout_payoffs(trials, "heuristic", view, rng).reshape(self.worlds, len(moves))

        # The best of several noisy means is mostly noise, so a move has to beat the heuristic's by a margin.
        gains = payoffs - payoffs[:, :1]
        bounds = gains.mean(axis=0) - self.caution * gains.std(axis=0) / np.sqrt(self.worlds)
        return view.game.move_words[moves[bounds.argmax()]]
