"""Information-set Monte Carlo tree search in batches: tricklab tournament skat examples.ismcts:BatchedISMCTS ismcts

A wave of simulations goes down the tree together, so Python runs once for each level and not for each simulation. The
nodes are the searcher's information sets, found by their keys. The heuristic plays the other seats and the rollouts.
"""

import numpy as np

from tricklab.agents import Agent, candidate_moves, load_belief, play_on, playout_payoffs


class Node:
    """An information set's moves. For each it has the visits, and the sums of their gains and of their squares."""

    def __init__(self, moves):
        self.moves = moves[moves >= 0]
        self.sums = np.zeros((3, len(self.moves)))

    def bounds(self, width, spread):
        """Return each move's mean gain plus so many standard errors. `spread` stands in for an unknown variance."""
        visits, gains, squares = self.sums[0] + 1e-9, self.sums[1], self.sums[2]
        return (gains + width * np.sqrt((squares - gains**2 / visits).clip(0) + 2 * spread)) / visits

    def best(self, spread):
        """Return the place of the move that looks best. Any but the heuristic's, the first, must lead by a margin."""
        return np.r_[self.bounds(0, spread)[0], self.bounds(-0.6, spread)[1:]].argmax()

    def hopefuls(self, spread):
        """Return the places of the moves that may still turn out best."""
        return np.flatnonzero(self.bounds(2, spread) >= self.bounds(-1, spread).max())


class BatchedISMCTS(Agent):
    """Single-observer ISMCTS. Each result is measured against the heuristic's own in the same world."""

    thread_safe = True

    def __init__(self, simulations=2400, waves=6, visits_to_expand=24, belief="heuristic"):
        self.simulations, self.waves, self.visits_to_expand, self.belief = simulations, waves, visits_to_expand, belief

    def prepare(self, game):
        self.belief = load_belief(self.belief, game)

    def act(self, view, rng):
        root, tree, used = Node(candidate_moves(view)), {}, 0
        if len(root.moves) == 1:
            return view.game.move_words[root.moves[0]]
        worlds = self.belief.sample(view, self.simulations // 4, rng)
        baselines = playout_payoffs(worlds, "heuristic", view)
        spread = baselines.var() / 2 + 1e-6
        for _ in range(self.waves):
            places = root.hopefuls(spread)  # all of them meet the same worlds
            each = self.simulations // self.waves // len(places)
            rows, used = np.tile(np.arange(used, used + each) % len(worlds), len(places)), used + each
            batch = worlds[rows]
            batch.step(root.moves[places.repeat(each)])
            path = [(root, np.arange(len(rows)), places.repeat(each)), *self.descend(batch, view.seat, tree, spread)]
            gains = playout_payoffs(batch, "heuristic", view) - baselines[rows]
            counts = np.ones(len(rows), bool)
            for node, own, chosen in reversed(path):
                best, own, chosen = node.best(spread), own[counts[own]], chosen[counts[own]]
                node.sums += [np.bincount(chosen, gains[own] ** power, len(node.moves)) for power in range(3)]
                counts[own[chosen != best]] = False  # a trial further down says nothing of the moves that led to it
        return view.game.move_words[root.moves[root.best(spread)]]

    def descend(self, batch, seat, tree, spread):
        """Move a batch down the tree. Yield each node on the way, with its rows and the places of their moves."""
        seating = [None if other == seat else "heuristic" for other in range(batch.game.seats)]
        for _ in range(2):
            play_on(batch, seating)
            keys, moves = batch.keys(), np.full(len(batch), -1)
            distinct, visits = np.unique(keys[keys != 0], return_counts=True)
            for key in distinct[visits >= self.visits_to_expand].tolist():
                own = np.flatnonzero(keys == key)
                node = tree[key] = tree.get(key) or Node(candidate_moves(batch[int(own[0])].view(seat)))
                chosen = np.resize([*[node.best(spread)] * len(node.moves), *node.hopefuls(spread)], len(own))
                moves[own] = node.moves[chosen]
                yield node, own, chosen
            if (moves < 0).all():
                return
            batch.step(moves)
