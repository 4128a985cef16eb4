"""Fits the order in which the open-card solver tries its cards: `python tools/fit_solver.py [--rounds N]`.

Each round walks down the proof trees of fresh deals. Wherever the seat to move can reach its goal, every card is
searched from an empty table, and the merits are fitted to put first the cards that got there in the fewest nodes.
"""

import argparse

import numpy as np
import torch

from tricklab.agents.solver.cards import WORTH, playable, suit_of
from tricklab.agents.solver.ordering import MERITS_FILE, Candidates, list_cards, setting_of
from tricklab.agents.solver.questions import Root, pose
from tricklab.agents.solver.transposition import CONTEXTS, FEATURES, QUESTION_BITS, new_search
from tricklab.agents.solver.trump_search import bound
from tricklab.experiments.benchmarks.solver import contracts
from tricklab.simulator.compiled.bits import bit, count, highest
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Struct, assign, clone, field, scratch
from tricklab.simulator.games.skat.scoring import card_points

MOST_CARDS, FEATURES_EACH = 10, 7
FORKS = 6  # how often a walk may split in two
MERIT_UNIT = 12  # of the table, for one unit of log-odds


class Node(Struct):
    root = field(Root)
    need = field(np.int64)
    turn = field(np.int64)
    table = field(np.int64)
    forks = field(np.int64)


class Sample(Struct):
    listed = field(np.int32)
    nodes = field(np.float32, MOST_CARDS)
    settles = field(np.int8, MOST_CARDS)
    features = field(np.uint8, 16, FEATURES_EACH)


@inner
def restrict(node, card):
    node.root.only &= ~node.root.hands[node.turn] | bit(card)


@inner
def play(search, node, card):
    restrict(node, card)
    root, first, second = node.root, node.table & 31, node.table >> 5
    if node.turn < 2:
        node.table |= card << 5 * node.turn
        node.turn += 1
        return
    trick, before = bit(first) | bit(second) | bit(card), clone(root)
    top = highest(trick & (suit_of(first, search.trumps) | search.trumps))
    winner = (top == second) + 2 * (top == card)
    points = WORTH[search.counting, first] + WORTH[search.counting, second] + WORTH[search.counting, card]
    for turn in range(3):
        root.hands[turn] = before.hands[(winner + turn) % 3] & ~trick
    node.need -= points * (winner == root.place)
    root.left, root.place, root.only = root.left - points, (root.place - winner + 3) % 3, -1
    node.turn = node.table = 0


@inner
def nodes_to_solve(search, node):
    """Negative if the declarer falls short."""
    search.generation += 1
    search.tag += 1 << QUESTION_BITS
    search.nodes, root = 0, node.root
    found = bound(search, root.hands[0], root.hands[1], root.hands[2], root.place, node.need, root.left, root.only)
    return max(search.nodes, 1) * (1 if found >= node.need else -1)


@kernel
def walk(search, states, key, stack, samples):
    rng, taken = scratch(Rng), 0
    rng.key = key
    for row in range(len(states)):
        state, node, height = states[row], stack[0], 1
        pose(search, state, False, False, node.root)
        node.need = (61 if row % 2 else 35 + random_below(rng, 60)) - card_points(state, state.declarer)
        node.turn, node.table, node.forks = 0, 0, FORKS
        while height and taken < len(samples):
            height -= 1
            node, sample, found = clone(stack[height]), samples[taken], scratch(Candidates)
            hands, turn = node.root.hands, node.turn
            if turn == 0 and (count(hands[0]) < 2 or abs(nodes_to_solve(search, node)) == 1):
                continue
            cards = playable(hands[turn], suit_of(node.table & 31, search.trumps) if turn else 0)
            left, right = hands[(turn + 1) % 3], hands[(turn + 2) % 3]
            setting = setting_of(node.root.place, node.need, node.root.left)
            list_cards(search, cards, hands[turn], left, right, turn, setting, node.table, found, sample.features)
            sample.listed, total, best = found.listed, 0.0, -1
            for at in range(found.listed):
                child = clone(node)
                restrict(child, found.ranked[at] & 31)
                nodes = nodes_to_solve(search, child) if found.listed > 1 else 1
                sample.nodes[at], sample.settles[at] = abs(nodes), (nodes > 0) == (turn == node.root.place)
                total += abs(nodes)
                if sample.settles[at] and (best < 0 or found.ranked[at] > found.ranked[best]):
                    best = at
            taken += best >= 0 and found.listed > 1
            splits = best < 0 and found.listed > 1 and node.forks > 0
            node.forks -= splits
            for _ in range(1 + splits):
                at, ticket = max(best, 0), random_fraction(rng) * total
                while best < 0 and at + 1 < found.listed and ticket >= sample.nodes[at]:
                    ticket -= sample.nodes[at]
                    at += 1
                assign(stack[height], node)
                play(search, stack[height], found.ranked[at] & 31)
                height += 1
    return taken


def fit(samples, epochs=12):
    """Least expected log of the work. A card that fails costs its own nodes, and then those of one that settles."""
    is_listed = np.arange(MOST_CARDS) < samples["listed"][:, None]
    nodes, settles = samples["nodes"], (samples["settles"] == 1) & is_listed
    later = np.exp((np.log(nodes.clip(1)) * settles).sum(axis=1) / settles.sum(axis=1))[:, None]
    regret = np.log(np.where(settles, nodes, nodes + later).clip(1) + 1) * is_listed
    regret -= np.where(is_listed, regret, np.inf).min(axis=1, keepdims=True)
    features = samples["features"][:, :MOST_CARDS].astype(np.int32)
    context, features = torch.tensor(features[:, :, :1]), torch.tensor(features[:, :, 1:])
    regret, is_listed = torch.tensor(regret, dtype=torch.float32), torch.tensor(is_listed)

    # Contexts share what they have in common, so that a rare one is not left to its few samples.
    own, by_role, by_play = (torch.zeros(rows, FEATURES, requires_grad=True) for rows in (CONTEXTS, 9, 48))
    rows = torch.arange(CONTEXTS)
    optimiser = torch.optim.Adam([own, by_role, by_play], 0.05)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(samples)).split(8192)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = 0.05 * (1 - step / len(batches))
        table = own + by_role[rows // 16] + by_play[rows // 48 * 16 + rows % 16]
        places = context[batch] * FEATURES + features[batch]
        merits = table.flatten().index_select(0, places.flatten()).view(places.shape).sum(dim=2)
        chances = merits.masked_fill(~is_listed[batch], -1e9).log_softmax(dim=1)
        work = (chances.exp() * regret[batch]).sum(dim=1).mean()
        order = -((-3 * regret[batch]).masked_fill(~is_listed[batch], -1e9).softmax(dim=1) * chances).sum(dim=1).mean()
        optimiser.zero_grad()
        (work + 0.1 * order + 4e-6 * own.square().sum()).backward()
        optimiser.step()
    return (table.detach().numpy() * MERIT_UNIT).round().clip(-127, 127).astype(np.int8), work.item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--deals", type=int, default=10_000, help="in the last round; each earlier one has a fifth")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    merits = np.zeros((CONTEXTS, FEATURES), np.int8)
    for number in range(arguments.rounds):
        deals = arguments.deals // 5 ** (arguments.rounds - 1 - number)
        states, samples = contracts(deals, seed=1000 + number), np.zeros(200 * deals, Sample.dtype)
        taken = walk(new_search(merits), states, number, np.zeros(2 * FORKS + 2, Node.dtype), samples)
        merits, regret = fit(samples[:taken])
        print(f"round {number + 1}: {taken:,} choices, {np.exp(regret):.2f} times the least work at each", flush=True)
        np.savetxt(MERITS_FILE, merits, "%d", header="A row for each context of ordering.py. From tools/fit_solver.py.")


if __name__ == "__main__":
    main()
